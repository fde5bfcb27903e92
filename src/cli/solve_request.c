/* The options of `weft solve`: its own, and then the solver's table. */
#include "solve.h"

weft_status parse_request(int argc, char **argv, request *wanted) {
    const char *repeat = NULL, *values[MAX_OPTIONS] = {0};
    cli_option options[MAX_OPTIONS + 1] = {
        {"rhs", 0, "FILE", "b, with any number of columns (all ones)", .value = &wanted->rhs},
        {"guess", 0, "FILE", "the x to start from (zero)", .value = &wanted->guess},
        {"output", 'o', "FILE", "where to write x", .value = &wanted->output},
        {"device", 0, "NAME", "auto, cpu, cuda[:N] or opencl[:N] ($WEFT_DEVICE, or auto)",
         .value = &wanted->device},
        {"repeat", 0, "N", "set up and solve N times, and report the median run", .value = &repeat},
        {"explain", 0, NULL, "say what was chosen and why, and describe the preconditioner",
         .value = &wanted->explain},
        {"history", 0, "FILE", "write the residual of each iteration as CSV",
         .value = &wanted->history},
        {"plot", 0, "FILE", "draw those residuals as SVG", .value = &wanted->plot},
        {"json", 0, NULL, "print one JSON object", .value = &wanted->json},
    };
    int own = 0;
    while (options[own].name)
        ++own;
    for (int i = 0; weft_option_name(i); ++i)
        options[own + i] =
            (cli_option){weft_option_name(i), 0,          weft_option_choices(i) ? "NAME" : "N",
                         weft_option_help(i), &values[i], weft_option_choices(i)};
    WEFT_TRY(parse_arguments(argc, argv, "solve FILE|gallery:NAME:SIZE [options]", options,
                             &wanted->source, 1));
    wanted->options.warm_start = wanted->guess != NULL;
    for (int i = 0; weft_option_name(i); ++i)
        if (values[i])
            WEFT_TRY(weft_options_set(&wanted->options, weft_option_name(i), values[i]));
    return parse_count("--repeat", repeat, 1, &wanted->repeat);
}
