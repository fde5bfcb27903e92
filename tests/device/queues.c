/* Devices, several queues, events, the guard flag, graphs and threads. */
#include <weft/kernel.h>
WEFT_MODULE(queues)

/* The steps do not commute, so the result shows their order. */
static inline uint32_t stepped(uint32_t x, uint32_t by) {
    return 3 * x + by;
}

WEFT_KERNEL(advance, (uint32_t *, x), (uint32_t, by)) {
    WEFT_FOR(i)
        x[i] = stepped(x[i], by);
}

WEFT_KERNEL(survey, (const uint32_t *, x), (uint32_t, limit), WEFT_ANY(over),
            WEFT_SUM(uint32_t, total)) {
    WEFT_FOR(i) {
        weft_assert(x[i] != UINT32_MAX, "unset");
        weft_reduce_any(over, x[i] > limit);
        weft_reduce_sum(total, x[i]);
    }
}
WEFT_END_MODULE

#include "support/device_test.h"

#include <pthread.h>

enum { N = 20000, BYTES = N * sizeof(uint32_t) };

static void expect_all(const uint32_t *on_device, uint32_t expected) {
    const uint32_t *x = from_device(on_device, BYTES);
    for (int i = 0; i < N; ++i)
        assert_int_equal(x[i], expected);
}

TEST(devices_are_listed_and_found_by_id) {
    weft_device *listed, *found;
    const int count = weft_device_count();
    for (int index = 0; index < count; ++index) {
        assert_ok(weft_device_get(index, &listed));
        assert_ok(weft_device_find(weft_device_describe(listed)->id, &found));
        assert_ptr_equal(found, listed);
    }
    size_t available;
    assert_ok(weft_device_free_memory(weft_queue_device(test_queue), &available));
    assert_in_range(available, 1, test_device()->memory_bytes);
    assert_fails(weft_device_get(count, &found), WEFT_INVALID_DEVICE, "there is no device");
    assert_fails(weft_device_find("cpu:1", &found), WEFT_INVALID_DEVICE, "there is no cpu:1");
    assert_fails(weft_device_find("cuda:x", &found), WEFT_INVALID_DEVICE, "unknown device");
    weft_queue *queue;
    assert_fails(weft_queue_adopt("cpu", NULL, &queue), WEFT_UNSUPPORTED, "cannot adopt");
}

static void hand_over(weft_queue *from, weft_queue *to) {
    weft_event *event;
    assert_ok(weft_event_record(from, &event));
    assert_ok(weft_queue_after(to, event));
    weft_event_destroy(event);
}

TEST(events_order_two_queues) {
    weft_queue *other;
    assert_ok(weft_queue_create(NULL, &other));
    uint32_t *x = device_array(BYTES), expected = 0;
    for (uint32_t turn = 0; turn < 20; ++turn) {
        assert_ok(advance(test_queue, weft_range(N), x, turn));
        hand_over(test_queue, other);
        assert_ok(advance(other, weft_range(N), x, 100));
        hand_over(other, test_queue);
        expected = stepped(stepped(expected, turn), 100);
    }
    expect_all(x, expected);
    weft_queue_destroy(other);
}

TEST(an_event_hands_shared_memory_to_the_cpu) {
    weft_queue *cpu;
    uint32_t *x;
    assert_ok(weft_queue_create("cpu", &cpu));
    assert_ok(weft_new_shared(test_queue, &x, N));
    assert_ok(weft_memset(test_queue, x, 0, BYTES));
    assert_ok(advance(test_queue, weft_range(N), x, 1));
    hand_over(test_queue, cpu);
    assert_ok(advance(cpu, weft_range(N), x, 2));
    hand_over(cpu, test_queue);
    assert_ok(advance(test_queue, weft_range(N), x, 4));
    expect_all(x, stepped(stepped(1, 2), 4));
    assert_ok(weft_free(test_queue, x));
    weft_queue_destroy(cpu);
}

TEST(the_times_between_events_add_up) {
    weft_event *events[3];
    uint32_t *x = device_array(BYTES);
    for (int e = 0; e < 3; ++e) {
        assert_ok(advance(test_queue, weft_range(N), x, 1));
        assert_ok(weft_event_record(test_queue, &events[e]));
    }
    double first, second, both;
    assert_ok(weft_event_seconds(events[0], events[1], &first));
    assert_ok(weft_event_seconds(events[1], events[2], &second));
    assert_ok(weft_event_seconds(events[0], events[2], &both));
    assert_true(first >= 0 && second >= 0 && both > 0 && fabs(first + second - both) < 1e-5);
    for (int e = 0; e < 3; ++e)
        weft_event_destroy(events[e]);
}

/* 0, 1, 4, 13, 40, 121: the fifth step passes 100. */
static void step_until_past_100(uint32_t *x, int32_t *stop) {
    assert_ok(advance(test_queue, weft_range(N), x, 1));
    assert_ok(survey(test_queue, weft_range(N), x, 100, stop, NULL));
}

TEST(the_guard_stops_a_loop_that_was_queued_ahead) {
    uint32_t *x = device_array(BYTES), total;
    int32_t *stop = device_array(sizeof *stop);
    assert_null(weft_queue_guard(test_queue, stop));
    for (int turn = 0; turn < 12; ++turn)
        step_until_past_100(x, stop);
    /* A result that the host waits for is computed all the same. */
    assert_ok(survey(test_queue, weft_range(N), x, 0, NULL, &total));
    assert_int_equal(total, 121 * N);
    assert_ptr_equal(weft_queue_guard(test_queue, NULL), stop);
    assert_ok(advance(test_queue, weft_range(N), x, 0));
    expect_all(x, 363);
}

TEST(a_guard_in_host_memory_is_refused) {
    if (!test_device()->wide)
        skip();
    const int32_t on_host = 0;
    weft_queue_guard(test_queue, &on_host);
    assert_null(weft_queue_guard(test_queue, NULL));
    assert_fails(weft_wait(test_queue), WEFT_INVALID_VALUE, "weft_queue_guard");
}

/* ---- Graphs ---- */

static weft_graph *recorded(void) {
    weft_graph *graph;
    assert_ok(weft_graph_end(test_queue, &graph));
    return graph;
}

TEST(a_graph_replays_launches_copies_and_fills) {
    uint32_t *x = device_array(BYTES), *y = device_array(BYTES), *total = device_array(4);
    assert_ok(weft_graph_begin(test_queue));
    for (uint32_t by = 1; by <= 2; ++by)
        assert_ok(advance(test_queue, weft_range(N), x, by));
    assert_ok(weft_copy(test_queue, y, x, BYTES));
    assert_ok(weft_memset(test_queue, y, 0, BYTES / 2));
    assert_ok(survey(test_queue, weft_range(N), y, 0, NULL, total));
    weft_graph *graph = recorded();
    uint32_t expected = 0;
    for (int turn = 0; turn < 4; ++turn) {
        expect_all(x, expected);
        assert_int_equal(*(uint32_t *)from_device(total, 4), expected * (N / 2));
        assert_ok(weft_graph_launch(graph));
        expected = stepped(stepped(expected, 1), 2);
    }
    weft_graph_destroy(graph);
    expect_all(x, expected);
}

TEST(a_graph_keeps_its_guard_and_nests) {
    uint32_t *x = device_array(BYTES);
    int32_t *stop = device_array(sizeof *stop);
    weft_queue_guard(test_queue, stop);
    assert_ok(weft_graph_begin(test_queue));
    step_until_past_100(x, stop);
    weft_graph *inner = recorded();
    weft_queue_guard(test_queue, NULL);
    assert_ok(weft_graph_begin(test_queue));
    for (int turn = 0; turn < 3; ++turn)
        assert_ok(weft_graph_launch(inner));
    weft_graph *outer = recorded();
    weft_graph_destroy(inner);
    assert_ok(weft_graph_launch(outer));
    expect_all(x, 13);
    assert_ok(weft_graph_launch(outer));
    expect_all(x, 121);
    weft_graph_destroy(outer);
}

TEST(a_graph_copies_from_the_host_afresh_and_raises_errors) {
    uint32_t *x = device_array(4), value;
    assert_ok(weft_graph_begin(test_queue));
    assert_ok(weft_copy_async(test_queue, x, &value, sizeof value));
    assert_ok(survey(test_queue, weft_range(1), x, 0, NULL, NULL));
    weft_graph *graph = recorded();
    for (int turn = 0; turn < 4; ++turn) {
        value = turn % 2 ? UINT32_MAX : 0;
        assert_int_equal(raised(weft_graph_launch(graph)), value ? WEFT_KERNEL_ERROR : WEFT_OK);
    }
    weft_graph_destroy(graph);
}

TEST(memory_freed_while_recording_lasts_as_long_as_the_graph) {
    uint32_t *temporary, *x = device_array(BYTES);
    assert_ok(weft_graph_begin(test_queue));
    assert_ok(weft_new(test_queue, &temporary, N));
    assert_ok(weft_memset(test_queue, temporary, 1, BYTES));
    assert_ok(weft_copy(test_queue, x, temporary, BYTES));
    assert_ok(weft_free(test_queue, temporary));
    assert_fails(weft_free(test_queue, temporary), WEFT_INVALID_VALUE, "not a live allocation");
    assert_fails(weft_free(test_queue, x + 1), WEFT_INVALID_VALUE, "not a live allocation");
    weft_graph *graph = recorded();
    const uint32_t *later = device_array(BYTES);
    assert_ok(weft_graph_launch(graph));
    expect_all(x, 0x01010101);
    expect_all(later, 0);
    weft_graph_destroy(graph);
}

TEST(what_would_wait_is_not_recorded) {
    uint32_t *x = device_array(BYTES), total;
    weft_graph *graph;
    weft_event *event;
    const char *cause = "cannot be recorded";
    assert_fails(weft_graph_end(test_queue, &graph), WEFT_INVALID_VALUE, "not recording");
    assert_ok(weft_graph_begin(test_queue));
    assert_fails(weft_graph_begin(test_queue), WEFT_INVALID_VALUE, cause);
    assert_fails(weft_wait(test_queue), WEFT_INVALID_VALUE, cause);
    assert_fails(weft_copy(test_queue, &total, x, 4), WEFT_INVALID_VALUE, cause);
    assert_fails(weft_event_record(test_queue, &event), WEFT_INVALID_VALUE, cause);
    assert_fails(survey(test_queue, weft_range(N), x, 0, NULL, &total), WEFT_INVALID_VALUE, cause);
    assert_fails(weft_graph_end(test_queue, &graph), WEFT_INVALID_VALUE, "kernel survey");
    assert_null(graph);

    assert_ok(weft_graph_begin(test_queue));
    graph = recorded();
    assert_ok(weft_graph_launch(graph));
    weft_graph_destroy(graph);
}

/* ---- Threads ---- */

typedef struct {
    pthread_t thread;
    uint32_t by;
    int right;
} worker;

enum { ROUNDS = 25 };

static void *work(void *argument) {
    worker *self = argument;
    weft_queue *queue;
    if (weft_queue_create(NULL, &queue))
        return NULL;
    for (int round = 0; round < ROUNDS; ++round) {
        uint32_t *x, total;
        self->right += !weft_new(queue, &x, N) && !weft_memset(queue, x, 0, BYTES) &&
                       !advance(queue, weft_range(N), x, self->by) &&
                       !survey(queue, weft_range(N), x, 0, NULL, &total) &&
                       !advance(queue, weft_range(N), x, 1) && !weft_free(queue, x) &&
                       total == self->by * N;
    }
    weft_queue_destroy(queue);
    return NULL;
}

/* It comes first, so that the threads also race to compile the module. */
TEST(threads_use_their_own_queues_at_once) {
    worker workers[4] = {{.by = 1}, {.by = 2}, {.by = 3}, {.by = 4}};
    for (int w = 0; w < 4; ++w)
        assert_int_equal(pthread_create(&workers[w].thread, NULL, work, &workers[w]), 0);
    for (int w = 0; w < 4; ++w)
        pthread_join(workers[w].thread, NULL);
    for (int w = 0; w < 4; ++w)
        assert_int_equal(workers[w].right, ROUNDS);
}

DEVICE_TESTS(cmocka_unit_test(threads_use_their_own_queues_at_once),
             cmocka_unit_test(devices_are_listed_and_found_by_id),
             cmocka_unit_test(events_order_two_queues),
             cmocka_unit_test(an_event_hands_shared_memory_to_the_cpu),
             cmocka_unit_test(the_times_between_events_add_up),
             cmocka_unit_test(the_guard_stops_a_loop_that_was_queued_ahead),
             cmocka_unit_test(a_guard_in_host_memory_is_refused),
             cmocka_unit_test(a_graph_replays_launches_copies_and_fills),
             cmocka_unit_test(a_graph_keeps_its_guard_and_nests),
             cmocka_unit_test(a_graph_copies_from_the_host_afresh_and_raises_errors),
             cmocka_unit_test(memory_freed_while_recording_lasts_as_long_as_the_graph),
             cmocka_unit_test(what_would_wait_is_not_recorded))
