/* Teams: scratch, barriers, collectives and sub-groups, against serial C. */
#include <weft/kernel.h>
WEFT_MODULE(teams)

WEFT_KERNEL(reverse, (const int *, x), (int *, y), (int, far)) {
    WEFT_TEAMS(team) {
        const int size = weft_team_size();
        int *tile = weft_scratch(int, far);
        WEFT_LANES(lane)
            tile[lane] = x[weft_linear_id()];
        weft_barrier();
        WEFT_LANES(lane)
            y[team * size + lane] = tile[size - 1 - lane];
    }
}

typedef struct {
    int sum, highest, scanned, scan_total, broadcast, shuffled, any, all, count;
} findings;

WEFT_KERNEL(collect, (const int *, x), (findings *, out)) {
    WEFT_TEAMS(team) {
        WEFT_LANE_VAR(int, value);
        WEFT_LANE_VAR(int, scanned);
        WEFT_LANE_VAR(int, next);
        findings found;
        WEFT_LANES(lane) {
            WEFT_LANE(scanned) = WEFT_LANE(value) = x[weft_linear_id()];
            WEFT_LANE(next) = (lane + 1) % weft_team_size();
        }
        weft_team_reduce(found.sum, value, weft_plus);
        weft_team_reduce(found.highest, value, weft_max);
        weft_team_scan(found.scan_total, scanned, weft_plus, 100);
        weft_team_broadcast(found.broadcast, value, weft_team_size() / 2);
        weft_team_any(found.any, value);
        weft_team_all(found.all, value);
        weft_team_count(found.count, value);
        weft_team_shuffle(value, next);
        WEFT_LANES(lane) {
            findings mine = found;
            mine.scanned = WEFT_LANE(scanned);
            mine.shuffled = WEFT_LANE(value);
            out[weft_linear_id()] = mine;
        }
    }
}

/* x -> scale x + shift. Composition is associative but does not commute. */
typedef struct {
    uint64_t scale, shift;
} affine;

static inline affine then(affine a, affine b) {
    const affine both = {a.scale * b.scale, a.shift * b.scale + b.shift};
    return both;
}

WEFT_KERNEL(compose, (const affine *, maps), (affine *, out)) {
    WEFT_TEAMS(team) {
        WEFT_LANE_VAR(affine, map);
        affine all;
        WEFT_LANES(lane)
            WEFT_LANE(map) = maps[weft_linear_id()];
        weft_team_reduce(all, map, then);
        WEFT_LEADER out[team] = all;
    }
}

WEFT_KERNEL(count_in_scratch, (const int *, x), WEFT_SUM(int64_t, odd), WEFT_SUM(int, teams)) {
    WEFT_TEAMS(team) {
        int *counter = weft_scratch(int, 0);
        WEFT_LEADER *counter = 0;
        weft_barrier();
        WEFT_LANES(lane) {
            if (x[weft_linear_id()] % 2 == 0)
                continue;
            weft_atomic_add(counter, 1);
        }
        weft_barrier();
        WEFT_LEADER {
            weft_reduce_sum(odd, *counter);
            weft_reduce_sum(teams, 1);
        }
    }
}

typedef struct {
    int sum, scanned, mirrored, first, any, all;
    uint32_t ballot, match;
} subgroup_findings;

WEFT_KERNEL(use_subgroups, (const int *, x), (subgroup_findings *, out)) {
    WEFT_TEAMS(team)
        WEFT_LANES(lane) {
            const int value = x[weft_linear_id()];
            subgroup_findings found;
            found.sum = found.scanned = value;
            weft_subgroup_reduce(found.sum, weft_plus);
            weft_subgroup_scan(found.scanned, weft_plus);
            found.mirrored = weft_subgroup_shuffle(value, WEFT_SUBGROUP - 1 - weft_subgroup_lane());
            found.first = weft_subgroup_broadcast(value, 0);
            found.any = weft_subgroup_any(value == 3);
            found.all = weft_subgroup_all(value < 6);
            found.ballot = weft_subgroup_ballot(value > 2);
            found.match = weft_subgroup_match(value);
            out[weft_linear_id()] = found;
        }
}
WEFT_END_MODULE

#include "support/device_test.h"

enum { TEAMS = 37 };
static const int sizes[] = {1, 33, 256};

static int *small_numbers(int count) {
    int *x = host_array(count * sizeof *x);
    for (int i = 0; i < count; ++i)
        x[i] = (int)(test_random(i) % 7);
    return x;
}

static void check_reversal(int size, size_t scratch) {
    const size_t bytes = sizeof(int) * TEAMS * size;
    const int *x = small_numbers(TEAMS * size);
    int *y = device_array(bytes);
    assert_ok(reverse(test_queue, weft_teams(TEAMS, size, scratch), to_device(x, bytes), y,
                      (int)(scratch - size * sizeof(int))));
    y = from_device(y, bytes);
    for (int i = 0; i < TEAMS * size; ++i)
        assert_int_equal(y[i], x[i / size * size + size - 1 - i % size]);
}

TEST(scratch_carries_values_across_a_barrier) {
    for (int s = 0; s < 3; ++s)
        check_reversal(sizes[s], sizes[s] * sizeof(int));
}

TEST(the_reported_limits_are_usable_and_no_more) {
    const weft_device_info *device = test_device();
    check_reversal(device->max_team_size, device->max_scratch_bytes / 16 * 16);
    assert_fails(reverse(test_queue, weft_teams(1, device->max_team_size + 1, 0), NULL, NULL, 0),
                 WEFT_INVALID_VALUE, "lanes");
    assert_fails(
        reverse(test_queue, weft_teams(1, 1, device->max_scratch_bytes + 1), NULL, NULL, 0),
        WEFT_INVALID_VALUE, "scratch");
    assert_fails(weft_wait(test_queue), WEFT_INVALID_VALUE, "lanes");
}

static findings serial_findings(const int *team, int size, int lane) {
    findings found = {
        .scanned = 100, .broadcast = team[size / 2], .shuffled = team[(lane + 1) % size]};
    for (int l = 0; l < size; ++l) {
        found.sum += team[l];
        found.highest = weft_max(found.highest, team[l]);
        found.scanned += l < lane ? team[l] : 0;
        found.count += team[l] != 0;
    }
    found.scan_total = 100 + found.sum;
    found.any = found.count > 0;
    found.all = found.count == size;
    return found;
}

TEST(collectives_match_serial_code) {
    for (int s = 0; s < 3; ++s) {
        const int size = sizes[s], n = TEAMS * size;
        const int *x = small_numbers(n);
        findings *out = device_array(n * sizeof *out);
        assert_ok(
            collect(test_queue, weft_teams(TEAMS, size, 0), to_device(x, n * sizeof *x), out));
        out = from_device(out, n * sizeof *out);
        for (int i = 0; i < n; ++i) {
            const findings expected = serial_findings(x + (i - i % size), size, i % size);
            assert_memory_equal(&out[i], &expected, sizeof expected);
        }
    }
}

TEST(a_team_reduction_keeps_the_lanes_order) {
    enum { SIZE = 100 };
    affine maps[SIZE], expected = {1, 0}, *out = device_array(sizeof *out);
    for (int i = 0; i < SIZE; ++i) {
        maps[i] = (affine){test_random(i) | 1, test_random(i + SIZE)};
        expected = then(expected, maps[i]);
    }
    assert_ok(compose(test_queue, weft_teams(1, SIZE, 0), to_device(maps, sizeof maps), out));
    assert_memory_equal(from_device(out, sizeof *out), &expected, sizeof expected);
}

TEST(teams_have_scratch_atomics_and_reductions) {
    const int teams = 9001, size = 40, n = teams * size;
    const int *x = small_numbers(n);
    int64_t odd, expected = 0;
    int seen;
    for (int i = 0; i < n; ++i)
        expected += x[i] % 2;
    assert_ok(count_in_scratch(test_queue, weft_teams(teams, size, sizeof(int)),
                               to_device(x, n * sizeof *x), &odd, &seen));
    assert_int_equal(odd, expected);
    assert_int_equal(seen, teams);
}

TEST(subgroups_match_serial_code) {
    const int n = TEAMS * 64, width = test_device()->subgroup_size;
    const int *x = small_numbers(n);
    subgroup_findings *out = device_array(n * sizeof *out);
    assert_ok(
        use_subgroups(test_queue, weft_teams(TEAMS, 64, 0), to_device(x, n * sizeof *x), out));
    out = from_device(out, n * sizeof *out);
    for (int i = 0; i < n; ++i) {
        const int lane = i % width, *group = x + (i - lane);
        subgroup_findings expected = {
            .mirrored = group[width - 1 - lane], .first = *group, .all = 1};
        for (int l = 0; l < width; ++l) {
            expected.sum += group[l];
            expected.scanned += l <= lane ? group[l] : 0;
            expected.any |= group[l] == 3;
            expected.all &= group[l] < 6;
            expected.ballot |= (uint32_t)(group[l] > 2) << l;
            expected.match |= (uint32_t)(group[l] == x[i]) << l;
        }
        assert_memory_equal(&out[i], &expected, sizeof expected);
    }
}

DEVICE_TESTS(cmocka_unit_test(scratch_carries_values_across_a_barrier),
             cmocka_unit_test(the_reported_limits_are_usable_and_no_more),
             cmocka_unit_test(collectives_match_serial_code),
             cmocka_unit_test(a_team_reduction_keeps_the_lanes_order),
             cmocka_unit_test(teams_have_scratch_atomics_and_reductions),
             cmocka_unit_test(subgroups_match_serial_code))
