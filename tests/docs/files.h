#define BEFORE CHECK(!weft_write_matrix("bcsstk15.mtx.gz", &csr))
#define AFTER CHECK(!weft_read_matrix("bcsstk15.petsc", &csr) && csr.rows == n)
