#include "bench/csr.h"

#include <stdlib.h>
#include <string.h>

#include "base/output.h"
#include "base/sort.h"
#include "sim/transport/transport.h"
#include "tests/kernels/matrix.h"

typedef struct csr_matrix {
    bool merged;
    uint *permutation, *row_starts, *columns;
    float *weights; /* zero at first */
    uint entry_count;
} csr_matrix;

static void append_row(csr_matrix *m, const uint *links, uint sky) {
    uint sorted[LINKS_PER_ROW];
    memcpy(sorted, links, sizeof sorted);
    qsort(sorted, LINKS_PER_ROW, sizeof *sorted, compare_ids);
    for (size_t i = 0; i < LINKS_PER_ROW && sorted[i] != sky; i++) {
        if (!m->merged || i == 0 || sorted[i] != sorted[i - 1])
            m->columns[m->entry_count++] = sorted[i];
        m->weights[m->entry_count - 1] += 1.0F / LINKS_PER_ROW;
    }
}

/* The columns overwrite the links, which they never overtake. */
static lambert_status convert(const transport *t, csr_matrix *m, arena *memory,
                              lambert_error *error) {
    size_t rows = t->patch_count;
    if (rows > UINT32_MAX / LINKS_PER_ROW)
        return FAIL(error, LAMBERT_BAD_INPUT, "%zu rows overflow the classic kernel's offsets",
                    rows);
    TRY(matrix_read(t, memory, &m->columns, error));
    TRY(ALLOCATE(memory, m->weights, rows * LINKS_PER_ROW, error));
    TRY(ALLOCATE(memory, m->row_starts, rows + 1, error));
    TRY(ALLOCATE(memory, m->permutation, rows, error));
    for (size_t row = 0; row < rows; row++) {
        append_row(m, m->columns + row * LINKS_PER_ROW, (uint)node_count_of(t) - 1);
        m->row_starts[row + 1] = m->entry_count;
        m->permutation[row] = (uint)row;
    }
    return LAMBERT_OK;
}

lambert_status csr_start(const job *j, const simulation *s, bool merged, workspace *memory,
                         csr_sweeper *csr) {
    const transport *t = &s->transport;
    lambert_error *error = j->error;
    csr_matrix m = {.merged = merged};
    TRY(convert(t, &m, &memory->host, error));

    size_t rows = t->patch_count;
    device_pool *pool = &memory->device;
    device_buffer *permutation, *row_starts, *columns, *weights;
    TRY(BUFFER_CREATE(pool, &permutation, uint, rows, m.permutation, error));
    TRY(BUFFER_CREATE(pool, &row_starts, uint, rows + 1, m.row_starts, error));
    TRY(BUFFER_CREATE(pool, &columns, uint, m.entry_count, m.columns, error));
    TRY(BUFFER_CREATE(pool, &weights, float, m.entry_count, m.weights, error));

    device_buffer *from, *to;
    TRY(BUFFER_CREATE(pool, &from, float4, node_count_of(t), NULL, error));
    TRY(BUFFER_CREATE(pool, &to, float4, node_count_of(t), NULL, error));
    *csr = (csr_sweeper){j, t, {.kernel = "csr_sweep", .items = rows}, m.entry_count};
    LAUNCH_ARGS(&csr->launch, from, to, t->reflectance, s->radiosity.direct, permutation,
                row_starts, columns, weights, VALUE(uint, (uint)rows));
    return buffer_copy(from, s->radiosity.direct, rows, error);
}

lambert_status csr_step(csr_sweeper *csr, lambert_error *error) {
    TRY(clusters_sum(csr->job, csr->transport, csr->launch.arguments[0].buffer));
    TRY(device_run(csr->job->device, &csr->launch, error));
    launch_swap(&csr->launch, 0, 1);
    return LAMBERT_OK;
}

static lambert_status append_arrays(atomic_file *file, const transport *t, const csr_matrix *m,
                                    lambert_error *error) {
    size_t rows = t->patch_count;
    uint sizes[] = {(uint)rows, (uint)node_count_of(t), m->entry_count};
    TRY(atomic_file_append(file, sizes, sizeof sizes, error));
    TRY(atomic_file_append(file, m->row_starts, (rows + 1) * sizeof *m->row_starts, error));
    TRY(atomic_file_append(file, m->columns, m->entry_count * sizeof *m->columns, error));
    return atomic_file_append(file, m->weights, m->entry_count * sizeof *m->weights, error);
}

lambert_status csr_save(const transport *t, const char *path, arena *memory, lambert_error *error) {
    csr_matrix m = {.merged = true};
    atomic_file file;
    TRY(convert(t, &m, memory, error));
    TRY(atomic_file_begin(&file, path, error));
    return atomic_file_end(&file, append_arrays(&file, t, &m, error), error);
}
