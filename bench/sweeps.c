/* One sweep: the engine's beside the classic kernel's, and beside a plain copy. */
#include <float.h>

#include "bench/bench.h"
#include "bench/csr.h"
#include "bench/timing.h"
#include "sim/radiosity/radiosity.h"

enum { CHECKED_SWEEPS = 3 };

/* The engine rounds a correction to 8 bits when it starts, in each level and in each sweep. */
static double rounding(const transport *t) {
    return (1 + CHECKED_SWEEPS * ((double)t->level_count + 1)) * 0x1p-8;
}

/* Larger than caches, so that it is memory that is measured. */
#define COPY_BYTES ((size_t)512 << 20)

static double relative_difference(double a, double b) {
    return isfinite(a + b) ? fabs(a - b) / (greater(fabs(a), fabs(b)) + FLT_MIN) : HUGE_VAL;
}

static double largest_difference(const float4 *a, const float4 *b, size_t count) {
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        largest = greater(largest, relative_difference(a[i].x, b[i].x));
        largest = greater(largest, relative_difference(a[i].y, b[i].y));
        largest = greater(largest, relative_difference(a[i].z, b[i].z));
        largest = greater(largest, relative_difference(a[i].w, b[i].w));
    }
    return largest;
}

/* The classic kernel on each form of the matrix. */
enum { BY_LINK, MERGED, FORMS };

static lambert_status check_agreement(const job *j, jacobi *ours, csr_sweeper classic[FORMS],
                                      workspace *memory, report *r, lambert_error *error) {
    size_t count = ours->transport->patch_count;
    float4 *results;
    device_buffer *applied;
    TRY(ALLOCATE(&memory->host, results, 2 * count, error));
    TRY(BUFFER_CREATE(&memory->device, &applied, float4, count, NULL, error));
    for (int i = 0; i < CHECKED_SWEEPS; i++)
        TRY(jacobi_sweep(j, ours));
    TRY(jacobi_apply(j, ours, applied));
    TRY(buffer_read(applied, 0, count, results, error));
    double difference = 0;
    for (int form = 0; form < FORMS; form++) {
        for (int i = 0; i < CHECKED_SWEEPS; i++)
            TRY(csr_step(&classic[form], error));
        TRY(buffer_read(classic[form].launch.arguments[0].buffer, 0, count, results + count,
                        error));
        difference = greater(difference, largest_difference(results, results + count, count));
    }
    if (difference > rounding(ours->transport))
        return FAIL(error, LAMBERT_DEVICE_FAILED,
                    "the sweep and the classic kernel disagree by %.3g of a patch's light",
                    difference);
    report_add(r, "csr_entries", (double)classic[BY_LINK].entry_count,
               "one a link, the sky dropped");
    report_add(r, "merged_csr_entries", (double)classic[MERGED].entry_count,
               "a row's repeats merged too");
    report_add(r, "csr_difference", difference,
               "the largest after three sweeps: their 8-bit rounding");
    return LAMBERT_OK;
}

typedef struct engine_sweeper {
    const job *job;
    jacobi *sweeps;
} engine_sweeper;

static lambert_status run_ours(void *work, lambert_error *error) {
    (void)error; /* the job has it */
    const engine_sweeper *ours = work;
    return jacobi_sweep(ours->job, ours->sweeps);
}

static lambert_status run_classic(void *work, lambert_error *error) {
    return csr_step(work, error);
}

typedef struct copy {
    device_buffer *from, *to;
    size_t count;
    single_launch by_kernel;
} copy;

static lambert_status run_driver_copy(void *work, lambert_error *error) {
    const copy *c = work;
    return buffer_copy(c->to, c->from, c->count, error);
}

static lambert_status prepare_copy(copy *c, device_pool *pool, lambert_error *error) {
    device_memory room = device_memory_use(pool->device);
    size_t bytes = min_size(COPY_BYTES, min_size(room.max_buffer_bytes, room.free_bytes / 2));
    c->count = bytes / sizeof(float4);
    TRY(BUFFER_CREATE(pool, &c->from, float4, c->count, NULL, error));
    TRY(BUFFER_CREATE(pool, &c->to, float4, c->count, NULL, error));
    c->by_kernel = (single_launch){pool->device, {.kernel = "copy_memory", .items = c->count}};
    LAUNCH_ARGS(&c->by_kernel.launch, c->from, c->to, VALUE(uint, (uint)c->count));
    return LAMBERT_OK;
}

enum { OURS, CLASSIC, CLASSIC_MERGED, DRIVER_COPY, KERNEL_COPY };

static void add_times(const timed_work *works, report *r) {
    double ours_s = median(works[OURS].kernel_s[1]), whole_s = median(works[OURS].wall_s);
    double classic_s = median(works[CLASSIC].kernel_s[1]);
    double merged_s = median(works[CLASSIC_MERGED].kernel_s[1]);
    report_add(r, "sweep_ms", 1e3 * ours_s, "the kernel, device time");
    report_add(r, "csr_ms", 1e3 * classic_s, "the kernel, device time");
    report_add(r, "merged_csr_ms", 1e3 * merged_s, "the kernel, device time");
    report_add(r, "sweep_vs_csr", classic_s / ours_s, "");
    report_add(r, "sweep_vs_merged_csr", merged_s / ours_s, "");
    report_add(r, "cluster_sums_ms", 1e3 * median(works[OURS].kernel_s[0]),
               "device time; every kernel above needs them");
    report_add(r, "step_ms", 1e3 * whole_s, "cluster sums and sweep, wall clock");
    report_add(r, "step_vs_csr", median(works[CLASSIC].wall_s) / whole_s,
               "both with their cluster sums");
}

lambert_status bench_sweeps(job *j, const simulation *s, workspace *memory, report *r) {
    lambert_error *error = j->error;
    jacobi ours;
    csr_sweeper classic[FORMS];
    copy c;
    TRY(jacobi_create(j, &s->transport, &memory->device, &ours));
    TRY(jacobi_start(j, &ours, s->radiosity.direct));
    for (int form = 0; form < FORMS; form++)
        TRY(csr_start(j, s, form == MERGED, memory, &classic[form]));
    TRY(check_agreement(j, &ours, classic, memory, r, error));
    TRY(prepare_copy(&c, &memory->device, error));

    timed_work works[] = {
        [OURS] = {.run = run_ours,
                  .work = &(engine_sweeper){j, &ours},
                  .kernels = {"sum_corrections", "sweep"}},
        [CLASSIC] = {.run = run_classic,
                     .work = &classic[BY_LINK],
                     .kernels = {"sum_clusters", "csr_sweep"}},
        [CLASSIC_MERGED] = {.run = run_classic,
                            .work = &classic[MERGED],
                            .kernels = {"sum_clusters", "csr_sweep"}},
        [DRIVER_COPY] = {.run = run_driver_copy, .work = &c},
        [KERNEL_COPY] = {.run = run_single_launch, .work = &c.by_kernel},
    };
    TRY(time_interleaved(j->device, works, COUNT_OF(works), error));
    add_times(works, r);

    double copy_s = lesser(median(works[DRIVER_COPY].wall_s), median(works[KERNEL_COPY].wall_s));
    double bandwidth = 2.0 * (double)(c.count * sizeof(float4)) / copy_s;
    double link_bytes = (double)s->transport.patch_count * LINKS_PER_ROW * sizeof(uint);
    report_add(r, "copy_gb_per_s", 1e-9 * bandwidth,
               "read plus written, by the driver or a kernel: the faster");
    report_add(r, "sweep_share_of_copy_bandwidth",
               link_bytes / median(works[OURS].kernel_s[1]) / bandwidth,
               "the links' bytes alone, over sweep_ms");
    return LAMBERT_OK;
}
