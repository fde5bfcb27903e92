/* Tests on several ranks.
 * Each knows the whole problem, and checks its own rows against serial C. */
#ifndef TEST_GROUP_H
#define TEST_GROUP_H

#include "support/matrices.h"

#include <weft/mpi.h>

/* The ranks that a test is running on. */
extern MPI_Comm comm;
extern weft_mpi *mpi;
extern int rank, ranks;

/* Defines a test whose body runs on the first `least` ranks, then on one more, and so on. */
#define RANKS_TEST(name, least)            \
    static void name##_body(void);         \
    void name(void **state) {              \
        (void)state;                       \
        run_on_groups(name##_body, least); \
    }                                      \
    static void name##_body(void)
void run_on_groups(void (*body)(void), int least);

/* Where a rank's rows start. Shares are uneven, and from three ranks on one is empty. */
int64_t first_row(int64_t total, int of_rank);
int64_t own_rows(int64_t total);

/* Each rank gives its own rows. The matrix has the type of `a`. */
weft_matrix *distribute_nodes(const weft_host_csr *a, int unknowns);
#define distribute(a) distribute_nodes(a, 1)

/* The matrix's rows are those of `a`, bit for bit. */
void check_rows(const weft_matrix *matrix, const weft_host_csr *a);

/* The ranks' parts of a host vector, one after another. */
void *whole_vector(weft_scalar scalar, const void *own, int64_t rows, int64_t total);

/* All ranks have the same status and message. */
void check_same_outcome(weft_status status);
#define assert_all_fail(call, status, text) \
    do {                                    \
        assert_fails(call, status, text);   \
        check_same_outcome(status);         \
    } while (0)

#define ALL_TESTS(X)                            \
    X(scattered_entries_reach_their_rows)       \
    X(products_match_serial_ones)               \
    X(vectors_take_contributions)               \
    X(indices_pass_32_bits)                     \
    X(halos_fill_their_ghosts)                  \
    X(gallery_parts_make_up_the_whole)          \
    X(files_are_read_in_parts)                  \
    X(shared_files_read_as_on_one_rank)         \
    X(files_are_written_in_parts)               \
    X(gallery_problems_are_solved)              \
    X(every_method_works)                       \
    X(preconditioners_reach_across_ranks)       \
    X(every_coarsening_works)                   \
    X(systems_keep_their_nodes)                 \
    X(an_operator_is_solved)                    \
    X(a_thread_that_may_not_use_mpi_is_refused) \
    X(bad_input_on_one_rank_fails_on_all)       \
    X(a_full_device_on_one_rank_fails_on_all)   \
    X(a_failed_allocation_on_one_rank_fails_on_all)

#define DECLARE_TEST(name) void name(void **state);
ALL_TESTS(DECLARE_TEST)

#endif
