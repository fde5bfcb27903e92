static sig_atomic_t interrupted;
