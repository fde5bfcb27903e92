/* Includes the file TEMPLATE for the types of BY_SUM_TYPE. */
#define ELEMENT uint32_t
#include TEMPLATE
#undef ELEMENT

#define ELEMENT uint64_t
#include TEMPLATE
#undef ELEMENT

#define ELEMENT float
#include TEMPLATE
#undef ELEMENT

#define ELEMENT double
#include TEMPLATE
#undef ELEMENT
