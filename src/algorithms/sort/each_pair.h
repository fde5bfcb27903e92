/* Includes the file TEMPLATE for each size of key and value. */
#define KEY uint32_t
#define VALUE_SIZE 0
#include TEMPLATE
#undef VALUE_SIZE
#define VALUE_SIZE 4
#include TEMPLATE
#undef VALUE_SIZE
#define VALUE_SIZE 8
#include TEMPLATE
#undef VALUE_SIZE
#undef KEY

#define KEY uint64_t
#define VALUE_SIZE 0
#include TEMPLATE
#undef VALUE_SIZE
#define VALUE_SIZE 4
#include TEMPLATE
#undef VALUE_SIZE
#define VALUE_SIZE 8
#include TEMPLATE
#undef VALUE_SIZE
#undef KEY
