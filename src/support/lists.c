#include "support/lists.h"
#include "support/array.h"

#include <stdlib.h>
#include <string.h>

weft_status weft_host_alloc(int64_t count, size_t size, void *pointer) {
    void *array = calloc(count + 1, size);
    memcpy(pointer, &array, sizeof array);
    return array ? WEFT_OK : weft_no_host_memory();
}

static int ascending(const void *a, const void *b) {
    const int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

void weft_sort_numbers(int64_t *numbers, int64_t count) {
    qsort(numbers, count, sizeof *numbers, ascending);
}

int64_t weft_sort_distinct(int64_t *numbers, int64_t count) {
    weft_sort_numbers(numbers, count);
    int64_t kept = 0;
    for (int64_t i = 0; i < count; ++i)
        if (!kept || numbers[i] != numbers[kept - 1])
            numbers[kept++] = numbers[i];
    return kept;
}

int64_t weft_place_among(const int64_t *numbers, int64_t count, int64_t number) {
    int64_t low = 0;
    while (low < count) {
        const int64_t middle = low + (count - low) / 2;
        if (numbers[middle] < number)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}
