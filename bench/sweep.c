/* Times the public C API on the default device, each call beside the time that its bytes need.
 *
 *     bench_sweep [-f FAMILIES] [-i INPUTS] [-t TYPES] [-n ROWS] [-k PATTERNS] [-c SECONDS] [-w N]
 *
 * Lists are separated by spaces. -n has the matrices' rows, ascending; arrays are 16 times as long.
 * -k has shell patterns for INPUT/TYPE/CASE, and one that starts with ! leaves cases out. A
 * preconditioner's stages need its set-up, and reading needs writing. A case is not run at a size
 * where it is expected to take longer than -c, and is ended after ten times that. -w is the number
 * of worst cases to list.
 *
 * The floor is the time to copy a case's bytes, or that of one launch. Growth is that of the time
 * over that of the size, so 1 is linear. */
#include "sweep/sweep.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const SCALARS[] = {"f64", "f32", "c128", "c64", NULL};
static const char *const NUMBERS[] = {"i32", "u32", "i64", "u64", "f32", "f64", NULL};

static const struct {
    const char *name;
    void (*run)(const subject *s);
    const char *const *types;
    bool takes_matrix;
} FAMILIES[] = {
    {"algorithms", sweep_algorithms, NUMBERS, false}, {"views", sweep_views, SCALARS, false},
    {"vectors", sweep_vectors, SCALARS, false},       {"matrices", sweep_matrices, SCALARS, true},
    {"solvers", sweep_solvers, SCALARS, true},        {"files", sweep_files, SCALARS, true},
};

typedef struct {
    const char *families, *inputs, *types, *rows;
} request;

/* NULL lists everything. */
static bool is_listed(const char *list, const char *name) {
    char word[WORD];
    while (list && next_word(&list, word))
        if (!strcmp(word, name))
            return true;
    return !list;
}

static void run_families(const request *r, subject s, int64_t rows, bool on_matrix) {
    weft_host_csr a = {0};
    for (size_t f = 0; f < sizeof FAMILIES / sizeof *FAMILIES; ++f) {
        if (FAMILIES[f].takes_matrix != on_matrix || !is_listed(r->families, FAMILIES[f].name))
            continue;
        for (s.type = 0; (s.type_name = FAMILIES[f].types[s.type]); ++s.type) {
            if (!is_listed(r->types, s.type_name))
                continue;
            if (on_matrix && (!a.offsets || a.scalar != (weft_scalar)s.type)) {
                weft_host_csr_free(&a);
                make_input(s.input, rows, (weft_scalar)s.type, &a);
            }
            s.host = on_matrix ? &a : NULL;
            s.size = on_matrix ? a.offsets[a.rows] : 16 * rows;
            FAMILIES[f].run(&s);
            free_scratch(s.queue);
        }
    }
    weft_host_csr_free(&a);
}

/* `passes` counts those that are complete, for a process that takes over from this one. */
static void work(const request *r, int *passes) {
    weft_queue *queue;
    MUST(weft_queue_create(NULL, &queue));
    calibrate(queue);
    char inputs[512], input[WORD], rows[WORD];
    snprintf(inputs, sizeof inputs, "array %s", r->inputs);
    int pass = 0;
    for (const char *names = inputs; next_word(&names, input);)
        for (const char *sizes = r->rows; next_word(&sizes, rows);)
            if (pass++ == *passes) {
                const subject s = {.queue = queue, .input = input};
                run_families(r, s, (int64_t)strtod(rows, NULL), strcmp(input, "array") != 0);
                ++*passes;
            }
    weft_queue_destroy(queue);
}

/* The cases run in a child, so that one that is too slow can be ended. Another goes on from there.
 * Returns the number that crashed. */
static int supervise(const request *r) {
    int *passes = shared_zeros(sizeof *passes);
    for (int crashes = 0;;) {
        const pid_t child = fork();
        if (!child) {
            work(r, passes);
            exit(0);
        }
        int status = 0;
        if (child < 0 || waitpid(child, &status, 0) < 0)
            return crashes + 1;
        if (!status)
            return crashes;
        const bool slow = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
        if (!abandon_case(slow ? "TOO SLOW" : "CRASHED"))
            return crashes + 1;
        crashes += !slow;
    }
}

int main(int argc, char **argv) {
    request r = {.inputs = "porous7 cloud elastic powerlaw chain arrow", .rows = "1e3 3e4 3e5"};
    sweep_limits limits = {"*", 1};
    int worst = 25;
    for (int option; (option = getopt(argc, argv, "f:i:t:n:k:c:w:")) != -1;) {
        switch (option) {
        case 'f':
            r.families = optarg;
            break;
        case 'i':
            r.inputs = optarg;
            break;
        case 't':
            r.types = optarg;
            break;
        case 'n':
            r.rows = optarg;
            break;
        case 'k':
            limits.patterns = optarg;
            break;
        case 'c':
            limits.cap = strtod(optarg, NULL);
            break;
        case 'w':
            worst = (int)strtol(optarg, NULL, 10);
            break;
        default:
            return 2;
        }
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    open_table(limits);
    const int crashes = supervise(&r);
    return print_worst(worst) + crashes > 0;
}
