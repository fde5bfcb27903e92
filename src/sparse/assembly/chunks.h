/* Walking a CSR matrix in chunks of entries, so that long rows hold nothing up and the search for
 * an entry's row is paid at most once a chunk. */
#ifndef WEFT_SPARSE_CHUNKS_H
#define WEFT_SPARSE_CHUNKS_H

#include <weft/kernel/csr.h>
WEFT_EMBED("sparse/assembly/chunks.h")

enum { CHUNK_ENTRIES = 16 };

#define CHUNK_COUNT(entries) (((entries) + CHUNK_ENTRIES - 1) / CHUNK_ENTRIES)
#define ENTRY_CHUNKS(entries) weft_with_cost(weft_range(CHUNK_COUNT(entries)), 4 * CHUNK_ENTRIES)

/* The row of `entry`, from the row of any entry before it, or from -1. */
WEFT_INLINE int64_t advance_row(weft_csr csr, int64_t row, int64_t entry) {
    if (entry < weft_csr_start(csr, row + 1))
        return row;
    return entry < weft_csr_start(csr, row + 2) ? row + 1 : weft_csr_row_of(csr, entry);
}

/* The loop over a launch's chunks. A thread meets its own in ascending order, so it keeps `row`
 * from one to the next. On a CPU, where they adjoin, that leaves one search a tile. */
#define FOR_CHUNKS(chunk, row)                          \
    for (int64_t row = -1, once_ = 1; once_; once_ = 0) \
        WEFT_FOR(chunk)

/* Within that, runs a statement for each entry `k` of the chunk, with its `row`. */
#define FOR_CHUNK(csr, chunk, row, k)                                  \
    for (int64_t k = (chunk)*CHUNK_ENTRIES;                            \
         k < weft_min(((chunk) + 1) * CHUNK_ENTRIES, (csr).entries) && \
         (row = advance_row(csr, row, k), true);                       \
         ++k)

#endif
