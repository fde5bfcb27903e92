/* While `weft solve` runs: a progress line on a terminal, and Ctrl-C. */
#include "solve.h"

#include <signal.h>
#include <unistd.h>

static const double QUIET_SECONDS = 0.5, REDRAW_SECONDS = 0.1;

static volatile sig_atomic_t interrupted;
static struct {
    bool wanted, shown;
    double start, next;
} line;

static void on_interrupt(int signal) {
    (void)signal;
    interrupted = true;
}

static int on_iteration(void *user, int64_t column, int64_t iteration, double residual) {
    (void)user;
    const double now = line.wanted ? weft_seconds() : 0;
    if (now > line.next) {
        fputc('\r', stderr);
        if (column)
            fprintf(stderr, "column %" PRId64 ", ", column);
        fprintf(stderr, "iteration %" PRId64 ", residual %.2e, %.1f s\033[K", iteration, residual,
                now - line.start);
        line.shown = true;
        line.next = now + REDRAW_SECONDS;
    }
    return interrupted;
}

void start_watching(const solve_front *front, weft_options *options) {
    options->progress = on_iteration;
    line.wanted = front->prints && isatty(STDERR_FILENO);
    line.start = weft_seconds();
    line.next = line.start + QUIET_SECONDS;
    /* A second Ctrl-C ends the program at once, as does the first under a launcher of several. */
    if (!front->agree)
        sigaction(
            SIGINT,
            &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_RESETHAND | SA_RESTART},
            NULL);
}

bool was_interrupted(void) {
    return interrupted;
}

void stop_watching(void) {
    if (line.shown)
        fputs("\r\033[K", stderr);
}
