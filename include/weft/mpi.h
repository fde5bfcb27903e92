/* Matrices whose rows are spread over the ranks of an MPI communicator. Link with -lweft_mpi.
 *
 * Rank 0 owns the first rows, rank 1 the next, and so on; a rank may own none. A distributed matrix
 * is a weft_matrix, which solvers take like any other. A distributed vector is a weft_vector of the
 * rank's own rows. Global indices have 64 bits.
 *
 * Unless it says otherwise, each call here is made by all ranks, in the same order, and so are the
 * calls of a solver. They give every rank the same status and message. */
#ifndef WEFT_MPI_H
#define WEFT_MPI_H

#include <mpi.h>

#include <weft/assembly.h>

WEFT_BEGIN_API

/* ---- The ranks ---- */

/* The ranks of a communicator, each with a queue. It is for one thread at a time. */
typedef struct weft_mpi weft_mpi;

/* Joins the ranks, on copies of the communicator. `device` is as in weft_queue_create; if it has no
 * number, the ranks of a machine take its GPUs in turn. Unless OMP_NUM_THREADS is set, the calling
 * thread's OpenMP team becomes this rank's share of the cores that it may run on. */
weft_status weft_mpi_create(MPI_Comm comm, const char *device, weft_mpi **mpi);

/* The same on the caller's queue, which must outlive it. The threads are left alone. */
weft_status weft_mpi_adopt(MPI_Comm comm, weft_queue *queue, weft_mpi **mpi);

/* Before MPI_Finalize, and after all that was made with it. NULL is accepted. */
void weft_mpi_destroy(weft_mpi *mpi);

/* This rank's queue. No other rank takes part. */
weft_queue *weft_mpi_queue(const weft_mpi *mpi);

/* Gives every rank the status and message of the lowest one that failed, if any did. A rank that
 * fails may come straight here: the others' next call that needs it fails, and they follow. */
weft_status weft_mpi_agree(weft_mpi *mpi, weft_status status);

/* Replace numbers on the host with their sums, or their maxima, over the ranks. After a failure of
 * these, of a product or of an exchange, call weft_mpi_agree to learn its cause and to go on. */
weft_status weft_mpi_sum(weft_mpi *mpi, double *values, int count);
weft_status weft_mpi_max(weft_mpi *mpi, double *values, int count);

typedef struct {
    int64_t messages, bytes; /* sent to single ranks */
    int64_t reductions;      /* steps in which all ranks took part */
    int most_neighbours;     /* in one exchange */
    bool device_buffers;     /* whether MPI is handed the device's memory, or a copy on the host */
} weft_mpi_traffic;

/* What this rank has sent so far. No other rank takes part. */
weft_mpi_traffic weft_mpi_count_traffic(const weft_mpi *mpi);

/* ---- Matrices ---- */

/* Where each entry of a rank's list went. */
typedef struct weft_mpi_assembly weft_mpi_assembly;

/* Makes a square matrix, as weft_matrix_assemble does. `entries->rows` is how many rows this rank
 * owns, and `entries->cols` the rows of all ranks, or 0. Indices are global. Triplets may lie in
 * any rank's rows, and are added there; offsets describe the rank's own. `assembly` may be NULL. */
weft_status weft_mpi_assemble(weft_mpi *mpi, const weft_entries *entries, weft_matrix **matrix,
                              weft_mpi_assembly **assembly);

/* Gives the matrix new values, one for each entry of the rank's list. If one on any rank is NaN or
 * infinite, the matrix keeps its old ones. */
weft_status weft_mpi_assembly_update(weft_mpi_assembly *assembly, const void *values);

/* No other rank takes part. NULL is accepted. */
void weft_mpi_assembly_destroy(weft_mpi_assembly *assembly);

/* Makes a matrix that is spread as `model` is, on the caller's arrays: see weft_matrix_borrow. They
 * have the sizes and the numbering of weft_matrix_csr(model). */
weft_status weft_mpi_borrow_like(const weft_matrix *model, weft_scalar scalar, const weft_csr *csr,
                                 weft_matrix **matrix);

/* Makes a matrix-free matrix. `op` has this rank's rows, and as many columns: its function gets the
 * rank's part of x, and fetches what else it needs with a halo. */
weft_status weft_mpi_from_operator(weft_mpi *mpi, const weft_operator *op, weft_matrix **matrix);

/* A rank numbers its own rows and columns from 0. Its other columns, the ghosts, follow in the
 * order of their global numbers. The x of weft_matrix_apply needs room for them. */
typedef struct {
    int64_t first, rows; /* this rank's */
    int64_t ghosts;
    int64_t total; /* the rows of all ranks */
} weft_mpi_rows;

/* No other rank takes part. */
weft_mpi_rows weft_mpi_rows_of(const weft_matrix *matrix);

/* Fills a host array with the global number, from 0, of each of this rank's ghosts. */
weft_status weft_mpi_ghost_columns(const weft_matrix *matrix, int64_t *columns);

/* ---- Vectors, on the device ---- */

/* Adds row i of `values` to the global row indices[i] of x, whoever owns it, in a fixed order.
 * Indices count from 0. They and the values may be on the host or the device. */
weft_status weft_mpi_add_to_vector(weft_mpi *mpi, weft_vector x, const int64_t *indices,
                                   weft_vector values);

/* weft_vector_dot and weft_vector_norm2 over all ranks, with their results on the host. */
weft_status weft_mpi_dot(weft_mpi *mpi, weft_vector x, weft_vector y, weft_c128 *results);
weft_status weft_mpi_norm2(weft_mpi *mpi, weft_vector x, double *results);

/* ---- Files and model problems, of which each rank handles a part ---- */

/* For `rows` below, on all ranks: equal shares. */
enum { WEFT_MPI_EVEN = -1 };

/* weft_read_matrix and weft_gallery, of which this rank gets `rows` rows. */
weft_status weft_mpi_read_matrix(weft_mpi *mpi, const char *path, int64_t rows,
                                 weft_matrix **matrix);
weft_status weft_mpi_gallery(weft_mpi *mpi, const char *name, int64_t size, int64_t rows,
                             weft_matrix **matrix);

/* weft_read_dense, of which this rank gets `rows` rows. A file of one row is taken for a column if
 * it has that length. */
weft_status weft_mpi_read_dense(weft_mpi *mpi, const char *path, int64_t rows,
                                weft_host_dense *part);

/* weft_write_dense, of the ranks' rows one after another. */
weft_status weft_mpi_write_dense(weft_mpi *mpi, const char *path, const weft_host_dense *part);

/* ---- Halos, for your own kernels ---- */

typedef struct weft_mpi_halo weft_mpi_halo;

/* The element at `place` in this rank's array is a copy of that at `source` in the array of `rank`,
 * which may be this one. */
typedef struct {
    int64_t place, source;
    int rank;
} weft_mpi_ghost;

/* Plans the exchange for arrays of `length` elements. `ghosts` is on the host, in any order. */
weft_status weft_mpi_halo_create(weft_mpi *mpi, int64_t length, const weft_mpi_ghost *ghosts,
                                 int64_t count, weft_mpi_halo **halo);

/* Fills in the ghosts of a device array, whose elements have `size` bytes. Only neighbours wait for
 * each other. */
weft_status weft_mpi_halo_exchange(weft_mpi_halo *halo, void *array, size_t size);

/* The same in two halves. The first takes the sources and the second writes the ghosts, so kernels
 * launched between them run while the messages travel. No other exchange may come between. */
weft_status weft_mpi_halo_begin(weft_mpi_halo *halo, void *array, size_t size);
weft_status weft_mpi_halo_end(weft_mpi_halo *halo);

/* No other rank takes part. NULL is accepted. */
void weft_mpi_halo_destroy(weft_mpi_halo *halo);

WEFT_END_API

#endif
