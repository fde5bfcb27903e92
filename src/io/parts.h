/* Files that several ranks read or write, each a part. All ranks make these calls. */
#ifndef WEFT_IO_PARTS_H
#define WEFT_IO_PARTS_H

#include "sparse/host_assembly.h"
#include "sparse/ranks/transport.h"

typedef struct {
    bool wants_dense; /* set by the caller. Otherwise the zeros of a dense file are dropped. */
    weft_host_triplets entries; /* a share of them, in any rows. Free them even after a failure. */
    bool has_both_triangles;    /* and a symmetry, so the caller must see that none is in both */
} weft_file_part;

WEFT_BEGIN_API /* for libweft_mpi */

weft_status weft_read_part(weft_transport *transport, const char *path, weft_file_part *part);

/* Adds the mirror images that the list implies. */
weft_status weft_spell_out_images(weft_host_triplets *list);

/* The ranks encode their rows at the same time, and rank 0 stores one part after another. */
weft_status weft_write_parts(weft_transport *transport, const char *path,
                             const weft_host_dense *part);

WEFT_END_API

#endif
