/* Includes the file TEMPLATE for the types of BY_WORD. */
#define ELEMENT uint8_t
#include TEMPLATE
#undef ELEMENT

#define ELEMENT uint16_t
#include TEMPLATE
#undef ELEMENT

#define ELEMENT uint32_t
#include TEMPLATE
#undef ELEMENT

#define ELEMENT uint64_t
#include TEMPLATE
#undef ELEMENT
