/* What `weft solve` prints at the end. */
#include "solve.h"

/* Several columns are summed up by the first that failed, and the most iterations and residual. */
weft_report overall_report(const job *work) {
    weft_report all = work->reports[0];
    for (const weft_report *report = work->reports; report < work->reports + work->b.cols;
         ++report) {
        all.ending = all.ending ? all.ending : report->ending;
        all.iterations = weft_max(all.iterations, report->iterations);
        all.residual = weft_max(all.residual, report->residual);
    }
    return all;
}

static const char *chosen(const weft_report *report, const char *name, char value[32]) {
    return weft_options_get(&report->chosen, name, value, 32) ? "?" : value;
}

static void print_json(const job *work, const weft_report *report, const timing *spent) {
    weft_device *device = weft_queue_device(work->queue);
    const weft_device_info *info = weft_device_describe(device);
    char value[32];
    json_open(NULL, '{');
    json_string("status", weft_ending_name(report->ending));
    json_integer("iterations", report->iterations);
    json_real("residual", report->residual);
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
    json_string("format", work->format);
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

static void print_text(const job *work, const weft_report *report, const timing *spent) {
    const weft_device_info *info = weft_device_describe(weft_queue_device(work->queue));
    char solver[32], precond[32];
    printf("matrix   %" PRId64 " rows, %" PRId64 " entries, stored as %s\n", work->rows,
           work->entries, work->format);
    printf("device   %s (%s)%s%s\n", info->id, info->name, work->device_reason ? ": " : "",
           work->device_reason ? work->device_reason : "");
    if (work->ranks)
        printf("ranks    %d\n", work->ranks);
    printf("method   --solver %s --precond %s\n", chosen(report, "solver", solver),
           chosen(report, "precond", precond));
    printf("result   %s after %" PRId64 " iterations, true residual %.3g\n",
           weft_ending_name(report->ending), report->iterations, report->residual);
    printf("time     set-up %.3g s, solve %.3g s (apart: read %.3g s, upload %.3g s, compile %.3g "
           "s)\n",
           spent->setup_seconds, spent->solve_seconds, work->read_seconds, work->upload_seconds,
           weft_compile_seconds());
}

void print_report(const request *wanted, const job *work) {
    const weft_report report = overall_report(work);
    (wanted->json ? print_json : print_text)(work, &report,
                                             &work->timings[(wanted->repeat - 1) / 2]);
}
