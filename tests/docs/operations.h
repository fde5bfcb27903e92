static weft_matrix *a, *p;
#define BEFORE a = p = A
