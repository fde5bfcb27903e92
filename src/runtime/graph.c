/* Graphs: a recorded list of commands, replayed natively where the back end can. */
#include "runtime/runtime.h"

#include <stdlib.h>
#include <string.h>

struct weft_graph {
    weft_queue *queue;
    WEFT_ARRAY(weft_command) commands; /* launches own their arguments */
    void *native;
};

weft_status weft_graph_begin(weft_queue *queue) {
    WEFT_TRY(weft_may_wait(queue, "another recording"));
    queue->recording = calloc(1, sizeof *queue->recording);
    if (!queue->recording)
        return weft_no_host_memory();
    queue->recording->queue = queue;
    return WEFT_OK;
}

weft_status weft_record(weft_graph *graph, const weft_command *command) {
    weft_command kept = *command;
    void *arguments = NULL;
    if (command->kind == WEFT_LAUNCH) {
        const size_t bytes = command->launch.kernel->argument_bytes;
        if (posix_memalign(&arguments, 128, bytes))
            return weft_no_host_memory();
        kept.launch.arguments = memcpy(arguments, command->launch.arguments, bytes);
    }
    if (weft_push(&graph->commands, kept))
        return WEFT_OK;
    free(arguments);
    return weft_no_host_memory();
}

static weft_status lower(weft_graph *graph) {
    const weft_backend *backend = graph->queue->device->backend;
    const weft_settings *settings = weft_get_settings();
    /* These tools look at launches one by one. */
    if (!backend->lower_graph || settings->debug || settings->profile || settings->verify ||
        !graph->commands.count)
        return WEFT_OK;
    return backend->lower_graph(graph->queue, graph->commands.items, graph->commands.count,
                                &graph->native);
}

weft_status weft_graph_end(weft_queue *queue, weft_graph **graph) {
    WEFT_TRY(weft_check_queue(queue));
    if (!graph)
        return weft_fail(WEFT_INVALID_VALUE, "the place for the graph is NULL");
    weft_graph *recorded = queue->recording;
    *graph = queue->recording = NULL;
    if (!recorded)
        return weft_fail(WEFT_INVALID_VALUE, "the queue is not recording");
    const weft_status status = queue->refusal ? weft_take_error(queue) : lower(recorded);
    if (status)
        weft_graph_destroy(recorded);
    else
        *graph = recorded;
    return status;
}

weft_status weft_graph_launch(weft_graph *graph) {
    if (!graph)
        return weft_fail(WEFT_INVALID_VALUE, "the graph is NULL");
    weft_queue *queue = graph->queue;
    if (graph->native && !queue->recording) {
        ++queue->submitted;
        return queue->device->backend->launch_graph(queue, graph->native);
    }
    const bool debug = weft_get_settings()->debug;
    for (size_t i = 0; i < graph->commands.count; ++i) {
        WEFT_TRY(weft_submit(queue, &graph->commands.items[i]));
        WEFT_TRY(debug ? weft_debug_wait(queue) : WEFT_OK);
    }
    return WEFT_OK;
}

void weft_graph_destroy(weft_graph *graph) {
    if (!graph)
        return;
    if (graph->queue->recording == graph)
        graph->queue->recording = NULL;
    if (graph->native)
        graph->queue->device->backend->destroy_graph(graph->queue, graph->native);
    for (size_t i = 0; i < graph->commands.count; ++i)
        if (graph->commands.items[i].kind == WEFT_LAUNCH)
            free(graph->commands.items[i].launch.arguments);
    weft_pool_give_kept(graph->queue, graph);
    free(graph->commands.items);
    free(graph);
}
