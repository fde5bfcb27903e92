#include <weft/io.h>

#include "io/formats.h"
#include "support/output_file.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

enum { FREE_PLACES = 1 << 24, PLACES_PER_ENTRY = 16 };

/* Whatever these do not claim is taken for Matrix Market. */
static const weft_file_format *const binary_formats[] = {&weft_petsc_format,
                                                         &weft_rocalution_format, NULL};

weft_status weft_check_filled(int64_t places, const char *what, int64_t entries) {
    if ((places - FREE_PLACES + PLACES_PER_ENTRY - 1) / PLACES_PER_ENTRY <= entries)
        return WEFT_OK;
    return weft_fail(WEFT_BAD_FILE,
                     "%" PRId64 " %s are too many for %" PRId64
                     " stored entries: the limit is %d, and %d more for each entry",
                     places, what, entries, FREE_PLACES, PLACES_PER_ENTRY);
}

/* Names the files that people mistake for a matrix that Weft reads. */
static weft_status refuse_foreign(const weft_input *input) {
    static const struct {
        size_t offset;
        const char *magic, *advice;
    } kinds[] = {
        {257, "ustar", "a tar archive; unpack it and give the .mtx file inside"},
        {0, "PK\3\4", "a zip archive or NumPy .npz file; give a Matrix Market file"},
        {0, "BZh", "compressed with bzip2; decompress it first"},
        {1, "7zXZ", "compressed with xz; decompress it first"},
        {0, "\x28\xb5\x2f\xfd", "compressed with zstd; decompress it first"},
        {0, "\x1f\x8b", "compressed twice; decompress it first"},
        {0, "\xff\xfe", "UTF-16 text; save it as UTF-8 or ASCII"},
        {0, "\xfe\xff", "UTF-16 text; save it as UTF-8 or ASCII"},
        {0, "MATLAB ", "a MATLAB file; export the matrix as Matrix Market"},
        {0, "ROCSPARSEIO", "a rocsparseio file; export the matrix with WriteFileCSR"},
        {0, "version https://git-lfs", "a Git LFS pointer; fetch the data with git lfs pull"},
    };
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (weft_input_shows(input, kinds[i].offset, kinds[i].magic, strlen(kinds[i].magic)))
            return weft_fail(WEFT_BAD_FILE, "this is %s", kinds[i].advice);
    return input->ahead_count ? WEFT_OK : weft_fail(WEFT_BAD_FILE, "the file is empty");
}

weft_status weft_recognise_format(const weft_input *input, const weft_file_format **format) {
    const weft_file_format *const *binary = binary_formats;
    while (*binary && !(*binary)->recognises(input))
        binary++;
    *format = *binary ? *binary : &weft_market_format;
    return *binary ? WEFT_OK : refuse_foreign(input);
}

weft_status weft_blame_file(weft_status status, const char *path, int64_t line) {
    if (!status)
        return WEFT_OK;
    status = status == WEFT_INVALID_VALUE ? WEFT_BAD_FILE : status; /* the values are the file's */
    return line ? weft_fail(status, "%s:%" PRId64 ": %s", path, line, weft_message())
                : weft_fail(status, "%s: %s", path, weft_message());
}

static weft_status make_dense(const weft_host_csr *sparse, weft_host_dense *dense) {
    const int64_t places = sparse->rows * sparse->cols;
    const size_t size = weft_scalar_size(sparse->scalar);
    WEFT_TRY(weft_check_filled(places, "dense values", sparse->offsets[sparse->rows]));
    char *values = weft_host_resize(NULL, places, size);
    if (!values)
        return WEFT_OUT_OF_MEMORY;
    memset(values, 0, (size_t)places * size);
    for (int64_t row = 0; row < sparse->rows; row++)
        for (int64_t k = sparse->offsets[row]; k < sparse->offsets[row + 1]; k++)
            memcpy(values + (size_t)(row + sparse->columns[k] * sparse->rows) * size,
                   (const char *)sparse->values + (size_t)k * size, size);
    *dense = (weft_host_dense){sparse->rows, sparse->cols, sparse->scalar, values};
    return WEFT_OK;
}

/* Counts the nonzeros of a dense row and, if `sparse` has room for them, stores them. */
static int64_t gather_row(const weft_host_dense *dense, int64_t row, weft_host_csr *sparse) {
    const int parts = weft_scalar_parts(dense->scalar);
    int64_t count = 0;
    for (int32_t column = 0; column < dense->cols; column++) {
        const double *value = (const double *)dense->values + (row + column * dense->rows) * parts;
        if (value[0] == 0 && value[parts - 1] == 0)
            continue;
        if (sparse->values) {
            const int64_t slot = sparse->offsets[row] + count;
            sparse->columns[slot] = column;
            memcpy((double *)sparse->values + slot * parts, value, (size_t)parts * sizeof *value);
        }
        count++;
    }
    return count;
}

static weft_status make_sparse(const weft_host_dense *dense, weft_host_csr *sparse) {
    WEFT_TRY(weft_check_filled(dense->rows, "rows", dense->rows * dense->cols));
    *sparse = (weft_host_csr){.rows = dense->rows, .cols = dense->cols, .scalar = dense->scalar};
    sparse->offsets = weft_host_resize(NULL, dense->rows + 1, sizeof *sparse->offsets);
    if (!sparse->offsets)
        return WEFT_OUT_OF_MEMORY;
    const bool large = dense->rows * dense->cols > WEFT_HOST_PARALLEL_ITEMS;
#pragma omp parallel for if (large)
    for (int64_t row = 0; row < dense->rows; row++)
        sparse->offsets[row + 1] = gather_row(dense, row, sparse);
    weft_host_lengths_to_offsets(sparse->offsets, sparse->rows);
    WEFT_TRY(weft_host_csr_reserve(sparse, sparse->offsets[sparse->rows]));
#pragma omp parallel for if (large)
    for (int64_t row = 0; row < dense->rows; row++)
        gather_row(dense, row, sparse);
    return WEFT_OK;
}

static weft_status convert_as_wanted(weft_file_matrix *matrix) {
    if (matrix->dense.values)
        return matrix->wants_dense ? WEFT_OK : make_sparse(&matrix->dense, &matrix->sparse);
    return matrix->wants_dense ? make_dense(&matrix->sparse, &matrix->dense) : WEFT_OK;
}

/* Leaves only the form that is wanted, and nothing after a failure. */
static weft_status read_file(const char *path, weft_file_matrix *matrix) {
    if (!path)
        return weft_fail(WEFT_INVALID_VALUE, "the path to read is NULL");
    weft_input input;
    weft_status status = weft_input_open(&input, path);
    const weft_file_format *format;
    status = status ? status : weft_recognise_format(&input, &format);
    status = status ? status : format->read(&input, matrix);
    weft_input_close(&input);
    if (!status)
        status = convert_as_wanted(matrix);
    if (status || matrix->wants_dense)
        weft_host_csr_free(&matrix->sparse);
    if (status || !matrix->wants_dense)
        weft_host_dense_free(&matrix->dense);
    return weft_blame_file(status, path, input.line);
}

weft_status weft_read_matrix(const char *path, weft_host_csr *out) {
    if (!out)
        return weft_fail(WEFT_INVALID_VALUE, "weft_read_matrix needs a matrix to fill");
    weft_file_matrix matrix = {.wants_dense = false};
    const weft_status status = read_file(path, &matrix);
    *out = matrix.sparse;
    return status;
}

weft_status weft_read_dense(const char *path, weft_host_dense *out) {
    if (!out)
        return weft_fail(WEFT_INVALID_VALUE, "weft_read_dense needs a matrix to fill");
    weft_file_matrix matrix = {.wants_dense = true};
    const weft_status status = read_file(path, &matrix);
    *out = matrix.dense;
    return status;
}

typedef struct {
    const char *path;
    const weft_host_csr *sparse;
    const weft_host_dense *dense;
} write_request;

/* Tells whether the first `length` characters of `path` end in `suffix`, and if so drops it. */
static bool drop_suffix(const char *path, size_t *length, const char *suffix) {
    const size_t count = strlen(suffix);
    if (*length < count || strncasecmp(path + *length - count, suffix, count) != 0)
        return false;
    *length -= count;
    return true;
}

static weft_status name_file(weft_status status, const char *path) {
    return status ? weft_fail(status, "%s: %s", path, weft_message()) : WEFT_OK;
}

const weft_file_format *weft_format_named(const char *path, bool *compressed) {
    size_t length = strlen(path);
    *compressed = drop_suffix(path, &length, ".gz");
    const weft_file_format *const *named = binary_formats;
    while (*named && !drop_suffix(path, &length, (*named)->extension))
        named++;
    return *named ? *named : &weft_market_format;
}

static weft_status write_contents(FILE *stream, const void *contents) {
    const write_request *request = contents;
    weft_output output = {.stream = stream};
    const weft_file_format *format = weft_format_named(request->path, &output.compressed);
    if (request->sparse)
        return name_file(format->write_sparse(&output, request->sparse), request->path);
    WEFT_TRY(name_file(format->write_dense_header(&output, request->dense), request->path));
    return name_file(format->write_dense_values(&output, request->dense), request->path);
}

weft_status weft_write_matrix(const char *path, const weft_host_csr *matrix) {
    if (!path || !matrix)
        return weft_fail(WEFT_INVALID_VALUE, "weft_write_matrix needs a path and a matrix");
    WEFT_TRY(name_file(weft_host_csr_check(matrix), path));
    return weft_replace_file(path, write_contents, &(write_request){path, .sparse = matrix});
}

weft_status weft_write_dense(const char *path, const weft_host_dense *matrix) {
    if (!path || !matrix)
        return weft_fail(WEFT_INVALID_VALUE, "weft_write_dense needs a path and a matrix");
    WEFT_TRY(name_file(weft_host_dense_check(matrix), path));
    return weft_replace_file(path, write_contents, &(write_request){path, .dense = matrix});
}
