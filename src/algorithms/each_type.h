/* Includes the file TEMPLATE for the types of BY_TYPE. */
#include "algorithms/each_sum_type.h"

#define ELEMENT int32_t
#include TEMPLATE
#undef ELEMENT

#define ELEMENT int64_t
#include TEMPLATE
#undef ELEMENT
