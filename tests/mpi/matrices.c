/* Assembly, products, vectors and halos. */
#include "group.h"
#include "mpi/context.h"

enum { ROWS = 90 };

static int some_entries(int64_t row) {
    return row % 7 == 3 ? 0 : 6;
}

static int scalars_to_test(void) {
    return on_backend("opencl") ? 1 : 4;
}

/* Each entry is listed as two halves, by ranks that have nothing to do with its row. */
static weft_entries scatter_halves(const weft_host_csr *a) {
    const int64_t most = 2 * a->offsets[a->rows];
    int64_t *rows = host_array(most * sizeof *rows), *columns = host_array(most * sizeof *columns);
    void *values = host_array(most * weft_scalar_size(a->scalar));
    int64_t count = 0;
    for (int64_t row = a->rows - 1; row >= 0; --row)
        for (int64_t half = 2 * a->offsets[row]; half < 2 * a->offsets[row + 1]; ++half)
            if ((int)(test_random(half) % ranks) == rank) {
                rows[count] = row + 1;
                columns[count] = a->columns[half / 2] + 1;
                set_value(a->scalar, values, count++,
                          get_value(a->scalar, a->values, half / 2) / 2);
            }
    return (weft_entries){own_rows(a->rows),         0,        count,   a->scalar,
                          to_device(rows, most * 8), NULL,     columns, values,
                          .index_bytes = 8,          .base = 1};
}

RANKS_TEST(scattered_entries_reach_their_rows, 1) {
    for (int s = 0; s < scalars_to_test(); ++s) {
        weft_host_csr a = random_matrix(all_scalars[s], ROWS, ROWS, some_entries, 1);
        const weft_entries list = scatter_halves(&a);
        weft_matrix *matrix;
        weft_mpi_assembly *assembly;
        assert_ok(weft_mpi_assemble(mpi, &list, &matrix, &assembly));
        assert_int_equal(weft_mpi_rows_of(matrix).first, first_row(ROWS, rank));
        check_rows(matrix, &a);

        a.values = random_values(a.scalar, a.offsets[ROWS], 2);
        void *values = (void *)scatter_halves(&a).values;
        assert_ok(weft_mpi_assembly_update(assembly, values));
        check_rows(matrix, &a);
        set_value(a.scalar, values, 0, rank == ranks - 1 ? NAN : 1);
        assert_all_fail(weft_mpi_assembly_update(assembly, values), WEFT_INVALID_VALUE, "NaN");
        check_rows(matrix, &a);
        weft_mpi_assembly_destroy(assembly);
        weft_matrix_destroy(matrix);
    }
}

static void check_distributed_product(const weft_host_csr *a) {
    weft_matrix *matrix = distribute(a);
    check_rows(matrix, a);
    const weft_mpi_rows own = weft_mpi_rows_of(matrix);
    const weft_scalar scalar = a->scalar;
    const size_t size = weft_scalar_size(scalar);
    const char *x = random_values(scalar, a->rows, 3), *y = random_values(scalar, a->rows, 4);
    void *own_x = device_array((own.rows + own.ghosts) * size);
    void *own_y = to_device(y + own.first * size, own.rows * size);
    assert_ok(weft_copy(test_queue, own_x, x + own.first * size, own.rows * size));
    const weft_mpi_traffic before = weft_mpi_count_traffic(mpi);
    assert_ok(weft_matrix_apply_add(
        matrix, weft_complex(2, 0), weft_vector_wrap(scalar, own_x, own.rows + own.ghosts, 1),
        weft_complex(-1, 0), weft_vector_wrap(scalar, own_y, own.rows, 1)));
    const weft_mpi_traffic after = weft_mpi_count_traffic(mpi);
    const void *got = from_device(own_y, own.rows * size);
    for (int64_t i = 0; i < own.rows; ++i) {
        double terms;
        const exact wanted =
            2 * row_product(a, x, own.first + i, &terms) - get_value(scalar, y, own.first + i);
        assert_true(cabsl(get_value(scalar, got, i) - wanted) <=
                    16 * epsilon_of(scalar) * (terms + 1));
    }
    /* Just the ghosts have travelled, and no step involved all ranks. */
    double unexplained = (double)(after.bytes - before.bytes - own.ghosts * (int64_t)size);
    assert_int_equal(after.reductions, before.reductions);
    assert_true(own.rows || after.messages == before.messages);
    assert_ok(weft_mpi_sum(mpi, &unexplained, 1));
    assert_true(unexplained == 0);
    weft_matrix_destroy(matrix);
}

RANKS_TEST(products_match_serial_ones, 1) {
    for (int s = 0; s < scalars_to_test(); ++s) {
        const weft_host_csr a = random_matrix(all_scalars[s], ROWS, ROWS, some_entries, 5);
        check_distributed_product(&a);
    }
    /* Large enough to overlap the exchange, and for a CPU's compact forms. */
    const weft_host_csr stencil = gallery_matrix("porous7", 24, ranks % 2 ? WEFT_F64 : WEFT_C64);
    check_distributed_product(&stencil);
}

RANKS_TEST(vectors_take_contributions, 1) {
    const int64_t rows = own_rows(ROWS);
    int64_t indices[ROWS];
    weft_c128 values[2 * ROWS], got[2 * ROWS], dots[2];
    for (int i = 0; i < ROWS; ++i) {
        indices[i] = ROWS - 1 - i;
        values[i] = weft_complex((double)indices[i], 1);
        values[ROWS + i] = weft_complex(1e200, 0);
    }
    const weft_vector x = weft_vector_wrap(WEFT_C128, device_array(sizeof got), rows, 2);
    assert_ok(weft_vector_fill(test_queue, weft_complex(0, 1), x));
    assert_ok(
        weft_mpi_add_to_vector(mpi, x, indices, weft_vector_wrap(WEFT_C128, values, ROWS, 2)));
    assert_ok(weft_copy(test_queue, got, x.values, sizeof got));
    for (int64_t i = 0; i < rows; ++i)
        assert_true(got[i].re == (double)(ranks * (first_row(ROWS, rank) + i)) &&
                    got[i].im == ranks + 1);
    double squares = 0, norms[2];
    for (int i = 0; i < ROWS; ++i)
        squares += ranks * i * ranks * i + (ranks + 1) * (ranks + 1);
    assert_ok(weft_mpi_dot(mpi, weft_vector_column(x, 0), weft_vector_column(x, 0), dots));
    assert_ok(weft_mpi_norm2(mpi, x, norms));
    assert_true(dots[0].re == squares && fabs(norms[0] / sqrt(squares) - 1) < 1e-14);
    assert_true(fabs(norms[1] / (1e200 * ranks * sqrt(ROWS)) - 1) < 1e-14);
}

/* No test can hold that many rows, but the numbering of a space needs none of them. */
RANKS_TEST(indices_pass_32_bits, 2) {
    const int64_t each = 2000000000, last = each * ranks - 1;
    weft_space *bare, *space = NULL;
    assert_ok(weft_space_create(&mpi->transport, each, &bare));
    const int64_t indices[] = {last, each * rank + 7, 5};
    int32_t *local = NULL;
    assert_ok(
        weft_mpi_localise(bare, (weft_global_indices){"row", indices, 3, 8, 0}, &space, &local));
    const int32_t *got = from_device(local, 3 * sizeof *got);
    const bool is_first = rank == 0, is_last = rank == ranks - 1;
    assert_int_equal(got[0], is_last ? each - 1 : each + !is_first);
    assert_int_equal(got[1], 7);
    assert_int_equal(got[2], is_first ? 5 : each);
    assert_int_equal(space->names[space->ghosts - 1],
                     is_last ? weft_name_of(0, 5) : weft_name_of(ranks - 1, each - 1));
    weft_free(test_queue, local);
    weft_space_release(space);
    weft_space_release(bare);
}

static void check_halo(weft_mpi_halo *halo, const weft_mpi_ghost *ghosts, int count, size_t size) {
    uint8_t *array = host_array(2 * count * size);
    for (size_t byte = 0; byte < 2 * count * size; ++byte)
        array[byte] = (uint8_t)test_random(byte * ranks + rank);
    void *on_device = to_device(array, 2 * count * size);
    assert_ok(weft_mpi_halo_begin(halo, on_device, size));
    assert_fails(weft_mpi_halo_begin(halo, on_device, size), WEFT_INVALID_VALUE, "not ended");
    assert_ok(weft_mpi_halo_end(halo));
    for (const weft_mpi_ghost *ghost = ghosts; ghost < ghosts + count; ++ghost)
        for (size_t byte = 0; byte < size; ++byte)
            array[ghost->place * size + byte] =
                (uint8_t)test_random((ghost->source * size + byte) * ranks + ghost->rank);
    assert_memory_equal(from_device(on_device, 2 * count * size), array, 2 * count * size);
}

RANKS_TEST(halos_fill_their_ghosts, 1) {
    enum { COUNT = 20 };
    weft_mpi_ghost ghosts[COUNT];
    for (int i = 0; i < COUNT; ++i)
        ghosts[i] = (weft_mpi_ghost){2 * (COUNT - i) - 1, 2 * (int)(test_random(i + rank) % 8),
                                     (int)(test_random(i) % ranks)};
    weft_mpi_halo *halo;
    assert_ok(weft_mpi_halo_create(mpi, 2 * COUNT, ghosts, COUNT, &halo));
    const size_t sizes[] = {3, 4, 8, 40};
    for (int i = 0; i < 4; ++i)
        check_halo(halo, ghosts, COUNT, sizes[i]);
    assert_fails(weft_mpi_halo_end(halo), WEFT_INVALID_VALUE, "not begun");
    weft_mpi_halo_destroy(halo);

    ghosts[0].source = rank ? 0 : 2 * COUNT;
    assert_all_fail(weft_mpi_halo_create(mpi, 2 * COUNT, ghosts, COUNT, &halo), WEFT_INVALID_VALUE,
                    "has the source 40");
    ghosts[0].rank = rank ? 0 : ranks;
    assert_all_fail(weft_mpi_halo_create(mpi, 2 * COUNT, ghosts, COUNT, &halo), WEFT_INVALID_VALUE,
                    "ghost 0 is out of range");
    ghosts[0] = ghosts[1];
    assert_all_fail(weft_mpi_halo_create(mpi, 2 * COUNT, ghosts, COUNT, &halo), WEFT_INVALID_VALUE,
                    "same place");
    assert_null(halo);
}
