/* A scenario is a short program. It is run once as it is, and then for each of its allocations:
 *
 * - with that one failing. The call that reports it is repeated, and must then succeed, and the
 *   scenario must come to the same results;
 * - with that one and all later ones failing. The scenario goes straight to its clean-up.
 *
 * Either way nothing may be left allocated. To be quick, only the first allocation from each call
 * stack is failed, in one of the two ways. $WEFT_TEST_THOROUGH fails all, in both. */
#ifndef TEST_TRIALS_H
#define TEST_TRIALS_H

#include "support/matrices.h"

bool is_thorough(void);
/* Skips a test that takes long in a build with sanitizers. */
void skip_if_slow(void);

/* A new one for each run of a scenario. */
extern weft_queue *queue;

/* `label` names the scenario in messages. */
void fail_each_allocation(const char *label, void (*scenario)(const void *), const void *setting);

/* A call whose allocations may fail. */
#define STEP(...)        \
    for (int tries_ = 0; \
         begin_step() && end_step((__VA_ARGS__), tries_++, #__VA_ARGS__, __FILE__, __LINE__);)
bool begin_step(void);
bool end_step(weft_status status, int tries, const char *call, const char *file, int line);

/* Whether the scenario has been given up, so that it has no results to check. */
bool given_up(void);

/* Results, on the host or the device, that must be the same in every run that is not given up. */
void observe(const void *array, size_t bytes);
void observe_matrix(const weft_matrix *matrix);

/* The tests of the other files. */
#define FAULT_TESTS(X)       \
    X(queues_and_graphs)     \
    X(mirrors_and_views)     \
    X(heaps_and_textures)    \
    X(algorithms)            \
    X(modules)               \
    X(files)                 \
    X(gallery)               \
    X(assembly)              \
    X(vectors)               \
    X(formats)               \
    X(compact_forms)         \
    X(operations)            \
    X(methods)               \
    X(preconditioners)       \
    X(multigrid)             \
    X(direct_solvers)        \
    X(automatic_choice)      \
    X(larger_systems)        \
    X(solves_in_a_loop)      \
    X(threads_solve_at_once) \
    X(solves_within_a_parallel_region)
#define FAULT_TEST(name) void name(void **state __attribute__((unused)))
#define DECLARE(name) FAULT_TEST(name);
FAULT_TESTS(DECLARE)

#endif
