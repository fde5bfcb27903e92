enum { nodes = n };
static double xyz[3 * nodes];
