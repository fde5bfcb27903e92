/* cusparseSpGEMM, for bench/multiply.c. From the root of a built tree:
 *
 *     cc -O2 -Iinclude -c bench/multiply.c -o build/multiply.o
 *     nvcc -O2 -Iinclude build/multiply.o bench/peers/multiply_cusparse.cu -Lbuild -lweft \
 *         -lcusparse -o build/multiply_cusparse
 *     LD_LIBRARY_PATH=build:$LD_LIBRARY_PATH WEFT_DEVICE=cuda build/multiply_cusparse poisson7:128
 *
 * It gets 32-bit offsets, a warm memory pool and the fastest of its algorithms that succeeds. */
#include <weft/host_matrix.h>
#include <weft/queue.h>

#include <algorithm>
#include <cstdio>
#include <cusparse.h>
#include <vector>

namespace {

void must(int status) {
    if (status)
        throw status;
}

/* Device memory that lasts as long as this does. */
struct Arena {
    std::vector<void *> blocks;
    void *take(size_t bytes, const void *contents = nullptr) {
        void *block;
        must(cudaMallocAsync(&block, bytes + 1, 0));
        blocks.push_back(block);
        if (contents)
            must(cudaMemcpy(block, contents, bytes, cudaMemcpyHostToDevice));
        return block;
    }
    ~Arena() {
        for (void *block : blocks)
            cudaFreeAsync(block, 0);
    }
};

struct Matrix {
    cusparseSpMatDescr_t handle;
    Matrix(int64_t rows, int64_t cols, int64_t entries, void *offsets, void *columns,
           void *values) {
        must(cusparseCreateCsr(&handle, rows, cols, entries, offsets, columns, values,
                               CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                               CUDA_R_64F));
    }
    ~Matrix() {
        cusparseDestroySpMat(handle);
    }
};

Matrix upload(Arena &arena, const weft_host_csr *a) {
    const std::vector<int32_t> offsets(a->offsets, a->offsets + a->rows + 1);
    const int64_t entries = a->offsets[a->rows];
    return Matrix(a->rows, a->cols, entries, arena.take(4 * offsets.size(), offsets.data()),
                  arena.take(4 * entries, a->columns), arena.take(8 * entries, a->values));
}

struct Plan {
    cusparseSpGEMMDescr_t handle;
    Plan() {
        must(cusparseSpGEMM_createDescr(&handle));
    }
    ~Plan() {
        cusparseSpGEMM_destroyDescr(handle);
    }
};

int64_t multiply(cusparseHandle_t library, const Matrix &a, const Matrix &b, int64_t rows,
                 int64_t cols, cusparseSpGEMMAlg_t algorithm) {
    const double one = 1, zero = 0;
    Arena arena;
    void *offsets = arena.take(4 * (rows + 1));
    const Matrix c(rows, cols, 0, offsets, nullptr, nullptr);
    const Plan plan;
    const auto call = [&](auto function, auto... rest) {
        must(function(library, CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE,
                      &one, a.handle, b.handle, &zero, c.handle, CUDA_R_64F, algorithm, plan.handle,
                      rest...));
    };
    size_t first = 0, second = 0, third = 0;
    call(cusparseSpGEMM_workEstimation, &first, nullptr);
    call(cusparseSpGEMM_workEstimation, &first, arena.take(first));
    if (algorithm == CUSPARSE_SPGEMM_ALG1)
        call(cusparseSpGEMM_compute, &second, nullptr);
    else {
        call(cusparseSpGEMM_estimateMemory, 0.2F, &third, nullptr, nullptr);
        call(cusparseSpGEMM_estimateMemory, 0.2F, &third, arena.take(third), &second);
    }
    call(cusparseSpGEMM_compute, &second, arena.take(second));
    int64_t entries;
    must(cusparseSpMatGetSize(c.handle, &rows, &cols, &entries));
    must(cusparseCsrSetPointers(c.handle, offsets, arena.take(4 * entries),
                                arena.take(8 * entries)));
    call(cusparseSpGEMM_copy);
    must(cudaDeviceSynchronize());
    return entries;
}

} // namespace

extern "C" double cusparse_multiply(const weft_host_csr *a, const weft_host_csr *b,
                                    int64_t *entries) {
    static cusparseHandle_t library;
    cudaMemPool_t pool;
    uint64_t keep = UINT64_MAX;
    if (!library)
        must(cusparseCreate(&library));
    must(cudaDeviceGetDefaultMemPool(&pool, 0));
    must(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep));
    Arena arena;
    const Matrix left = upload(arena, a), right = upload(arena, b);
    double best = 0;
    for (const auto algorithm :
         {CUSPARSE_SPGEMM_ALG1, CUSPARSE_SPGEMM_ALG2, CUSPARSE_SPGEMM_ALG3}) {
        double seconds[4];
        try {
            for (double &sample : seconds) {
                const double start = weft_seconds();
                *entries = multiply(library, left, right, a->rows, b->cols, algorithm);
                sample = weft_seconds() - start;
            }
        } catch (int status) {
            fprintf(stderr, "cuSPARSE's algorithm %d gave status %d\n", (int)algorithm, status);
            cudaGetLastError();
            continue;
        }
        std::sort(seconds + 1, seconds + 4);
        best = best > 0 ? std::min(best, seconds[2]) : seconds[2];
    }
    must(cudaDeviceSynchronize());
    must(cudaMemPoolTrimTo(pool, 0));
    return best;
}
