/* Lists of a fixed length on the host: making, sorting and searching them. */
#ifndef WEFT_SUPPORT_LISTS_H
#define WEFT_SUPPORT_LISTS_H

#include <weft/status.h>

#include <stddef.h>
#include <stdint.h>

void weft_sort_numbers(int64_t *numbers, int64_t count);

WEFT_BEGIN_API /* for libweft_mpi */

/* Allocates `count` elements of zeros, and stores their address as weft_alloc does. */
weft_status weft_host_alloc(int64_t count, size_t size, void *pointer);
#define weft_new_host(pointer, count) weft_host_alloc(count, sizeof **(pointer), pointer)

/* Sorts numbers, drops repeats, and returns how many are left. */
int64_t weft_sort_distinct(int64_t *numbers, int64_t count);

/* The place of the first of the ascending numbers that is at least `number`. */
int64_t weft_place_among(const int64_t *numbers, int64_t count, int64_t number);

WEFT_END_API

#endif
