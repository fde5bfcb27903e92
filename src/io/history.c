/* The residuals of a solve, as a table and as a plot. */
#include "io/decimal.h"
#include "support/output_file.h"

#include <weft/choice.h>

enum { WIDTH = 640, HEIGHT = 380, LEFT = 70, TOP = 40, RIGHT = 30, BOTTOM = 50 };

typedef struct {
    const weft_solver *solver;
    const char *title;
    int64_t last;  /* iteration */
    int low, high; /* powers of ten */
} plot;

static weft_status write_table(FILE *stream, const void *solver) {
    fputs("column,iteration,residual\n", stream);
    const double *residuals;
    for (int64_t column = 0, count; (residuals = weft_solver_history(solver, column, &count));
         ++column)
        for (int64_t i = 0; i < count; ++i) {
            char number[WEFT_DECIMAL_MAX_REAL + 1] = "inf";
            if (isfinite(residuals[i]))
                *weft_decimal_print_real(number, residuals[i]) = 0;
            fprintf(stream, "%" PRId64 ",%" PRId64 ",%s\n", column, i, number);
        }
    return WEFT_OK;
}

static void measure(plot *self) {
    const double *residuals;
    for (int64_t column = 0, count; (residuals = weft_solver_history(self->solver, column, &count));
         ++column)
        for (int64_t i = 0; i < count; ++i) {
            self->last = weft_max(self->last, i);
            if (residuals[i] > 0 && isfinite(residuals[i])) {
                self->low = weft_min(self->low, (int)floor(log10(residuals[i])));
                self->high = weft_max(self->high, (int)ceil(log10(residuals[i])));
            }
        }
}

static long x_of(const plot *self, int64_t iteration) {
    return LEFT + lround((double)WIDTH * (double)iteration / (double)self->last);
}

/* 0 is drawn at the bottom, and what is not finite at the top. */
static long y_of(const plot *self, double power) {
    const double height = (power - self->low) / (self->high - self->low);
    return TOP + lround(HEIGHT * (1 - fmax(fmin(height, 1), 0)));
}

static void draw_axes(FILE *stream, const plot *self) {
    for (int power = self->high; power >= self->low; power -= 1 + (self->high - self->low) / 12)
        fprintf(stream,
                "<path d=\"M%d %ldh%d\" stroke=\"#ddd\"/>"
                "<text x=\"%d\" y=\"%ld\" text-anchor=\"end\">1e%d</text>\n",
                LEFT, y_of(self, power), WIDTH, LEFT - 8, y_of(self, power) + 4, power);
    int64_t step = 1;
    for (int i = 0; self->last / step > 10; ++i)
        step = i % 3 == 1 ? step * 5 / 2 : step * 2;
    for (int64_t iteration = 0; iteration <= self->last; iteration += step)
        fprintf(stream,
                "<path d=\"M%ld %dv%d\" stroke=\"#ddd\"/>"
                "<text x=\"%ld\" y=\"%d\">%" PRId64 "</text>\n",
                x_of(self, iteration), TOP, HEIGHT, x_of(self, iteration), TOP + HEIGHT + 18,
                iteration);
    fprintf(stream,
            "<text x=\"%d\" y=\"%d\">iteration</text>\n"
            "<text transform=\"translate(16 %d) rotate(-90)\">relative residual</text>\n",
            LEFT + WIDTH / 2, TOP + HEIGHT + 40, TOP + HEIGHT / 2);
}

static void draw_curves(FILE *stream, const plot *self) {
    static const char *const colours[] = {"#123c69", "#d55e00", "#009e73",
                                          "#cc79a7", "#e69f00", "#56b4e9"};
    const double *residuals;
    for (int64_t column = 0, count; (residuals = weft_solver_history(self->solver, column, &count));
         ++column) {
        fprintf(stream,
                "<polyline fill=\"none\" stroke-width=\"2\" stroke-linejoin=\"round\" "
                "stroke=\"%s\" points=\"",
                colours[column % (sizeof colours / sizeof *colours)]);
        for (int64_t i = 0; i < count; ++i)
            fprintf(stream, "%ld,%ld ", x_of(self, i), y_of(self, log10(residuals[i])));
        fprintf(stream, "\"><title>column %" PRId64 "</title></polyline>\n", column);
    }
}

static weft_status write_plot(FILE *stream, const void *contents) {
    const plot *self = contents;
    fprintf(stream,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "font-family=\"sans-serif\" font-size=\"13\" text-anchor=\"middle\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n<text x=\"%d\" y=\"24\">",
            LEFT + WIDTH + RIGHT, TOP + HEIGHT + BOTTOM, LEFT + WIDTH / 2);
    weft_write_xml_text(stream, self->title ? self->title : "");
    fputs("</text>\n", stream);
    draw_axes(stream, self);
    draw_curves(stream, self);
    fputs("</svg>\n", stream);
    return WEFT_OK;
}

static weft_status check(const weft_solver *solver, const char *path) {
    return solver && path ? WEFT_OK
                          : weft_fail(WEFT_INVALID_VALUE, "the solver or the path is NULL");
}

weft_status weft_write_history(const char *path, const weft_solver *solver) {
    WEFT_TRY(check(solver, path));
    WEFT_TRY(weft_decimal_prepare());
    return weft_replace_file(path, write_table, solver);
}

weft_status weft_plot_history(const char *path, const weft_solver *solver, const char *title) {
    WEFT_TRY(check(solver, path));
    plot self = {solver, title, .last = 1, .low = -1};
    measure(&self);
    return weft_replace_file(path, write_plot, &self);
}
