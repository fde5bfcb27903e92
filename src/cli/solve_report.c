/* What `weft solve` prints at the end. */
#include "solve.h"

typedef struct {
    const char *reasons;
    char replay[2048], summary[4096];
} explanation;

/* Several columns are summed up by the first that failed, the most iterations and residual, and the
 * last one's method. */
static weft_report overall_report(const job *work) {
    weft_report all = work->reports[0];
    for (const weft_report *report = work->reports; report < work->reports + work->b.cols;
         ++report) {
        all.ending = all.ending ? all.ending : report->ending;
        all.iterations = weft_max(all.iterations, report->iterations);
        all.residual = weft_max(all.residual, report->residual);
        all.backward_error = weft_max(all.backward_error, report->backward_error);
        all.chosen = report->chosen;
    }
    return all;
}

static const char *chosen(const weft_report *report, const char *name, char value[32]) {
    return weft_options_get(&report->chosen, name, value, 32) ? "?" : value;
}

static void print_json(const job *work, const weft_report *report, const timing *spent,
                       const explanation *why) {
    weft_device *device = weft_queue_device(work->queue);
    const weft_device_info *info = weft_device_describe(device);
    char value[32];
    json_open(NULL, '{');
    json_string("status", weft_ending_name(report->ending));
    json_integer("iterations", report->iterations);
    json_real("residual", report->residual);
    json_real("backward_error", report->backward_error);
    json_integer("rows", work->rows);
    json_integer("nonzeros", work->entries);
    if (work->ranks)
        json_integer("ranks", work->ranks);
    json_string("device", info->id);
    json_string("device_name", info->name);
    if (work->device_reason)
        json_string("device_reason", work->device_reason);
    json_string("solver", chosen(report, "solver", value));
    json_string("precond", chosen(report, "precond", value));
    json_real("tol", report->chosen.tol);
    json_integer("max_iter", report->chosen.max_iter);
    if (why) {
        json_string("reasons", why->reasons);
        json_string("precond_summary", why->summary);
        json_string("replay", why->replay);
    }
    json_string("format", weft_matrix_format_name(work->matrix));
    json_real("read_seconds", work->read_seconds);
    json_real("upload_seconds", work->upload_seconds);
    json_real("compile_seconds", weft_compile_seconds());
    json_real("setup_seconds", spent->setup_seconds);
    json_real("solve_seconds", spent->solve_seconds);
    /* The CPU works on the host's own copy of the matrix, which the pool does not count. */
    const int64_t in_place =
        8 * work->csr.rows + work->csr.entries * (4 + weft_scalar_size(work->a.scalar));
    json_integer("peak_bytes",
                 (int64_t)weft_memory_usage(device).peak + (info->wide ? 0 : in_place));
    json_close('}');
}

static void print_lines(const char *label, const char *text) {
    for (; *text; label = "") {
        const int length = (int)strcspn(text, "\n");
        printf("%-8s %.*s\n", label, length, text);
        text += length + (text[length] != 0);
    }
}

static void print_text(const job *work, const weft_report *report, const timing *spent,
                       const explanation *why) {
    const weft_device_info *info = weft_device_describe(weft_queue_device(work->queue));
    char solver[32], precond[32];
    printf("matrix   %" PRId64 " rows, %" PRId64 " entries, stored as %s\n", work->rows,
           work->entries, weft_matrix_format_name(work->matrix));
    printf("device   %s (%s)%s%s\n", info->id, info->name, work->device_reason ? ": " : "",
           work->device_reason ? work->device_reason : "");
    if (work->ranks)
        printf("ranks    %d\n", work->ranks);
    printf("method   --solver %s --precond %s\n", chosen(report, "solver", solver),
           chosen(report, "precond", precond));
    if (why) {
        print_lines("why", why->reasons);
        print_lines("precond", why->summary);
        print_lines("replay", why->replay);
    }
    printf("result   %s after %" PRId64 " iterations, true residual %.3g\n",
           weft_ending_name(report->ending), report->iterations, report->residual);
    printf("time     set-up %.3g s, solve %.3g s (apart: read %.3g s, upload %.3g s, compile %.3g "
           "s)\n",
           spent->setup_seconds, spent->solve_seconds, work->read_seconds, work->upload_seconds,
           weft_compile_seconds());
}

weft_status report_outcome(const request *wanted, const job *work) {
    if (wanted->history)
        WEFT_TRY(weft_write_history(wanted->history, work->solver));
    if (wanted->plot)
        WEFT_TRY(weft_plot_history(wanted->plot, work->solver, wanted->source));
    const weft_report report = overall_report(work);
    explanation why = {.reasons = weft_solver_reasons(work->solver)};
    WEFT_TRY(weft_options_format(&report.chosen, why.replay, sizeof why.replay));
    WEFT_TRY(weft_solver_describe(work->solver, why.summary, sizeof why.summary));
    (wanted->json ? print_json : print_text)(work, &report, &work->timings[(work->runs - 1) / 2],
                                             wanted->explain ? &why : NULL);
    return WEFT_OK;
}
