/* Closest hits of stored rays: the engine's traversal on the device, and Embree's on the host. */
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "bench/bench.h"
#include "bench/timing.h"
#include "tests/reference/oracle.h"

enum { CPU_RAYS = 1 << 20, GPU_RAYS = 1 << 23, RAYS_PER_CHUNK = 1024 };

/* As in sim/kernels/trace.cl. */
typedef struct hit {
    float distance;
    uint triangle;
} hit;

typedef struct embree_run {
    oracle tree;
    size_t ray_count, thread_count;
    ray *rays;
    hit *hits;
    pthread_t *threads;
    atomic_size_t next_ray;
} embree_run;

static void *trace_chunks(void *work) {
    embree_run *embree = work;
    for (size_t first;
         (first = atomic_fetch_add(&embree->next_ray, RAYS_PER_CHUNK)) < embree->ray_count;)
        for (size_t i = first; i < min_size(first + RAYS_PER_CHUNK, embree->ray_count); i++) {
            oracle_ray query = {unpack(embree->rays[i].origin), unpack(embree->rays[i].direction),
                                HUGE_VAL};
            oracle_hit found;
            bool has_hit = oracle_closest(&embree->tree, query, &found);
            embree->hits[i] = (hit){(float)found.distance, has_hit ? found.triangle : NONE};
        }
    return NULL;
}

static lambert_status run_embree(void *work, lambert_error *error) {
    embree_run *embree = work;
    atomic_store(&embree->next_ray, 0);
    size_t started = 0;
    while (started < embree->thread_count &&
           pthread_create(&embree->threads[started], NULL, trace_chunks, embree) == 0)
        started++;
    for (size_t i = 0; i < started; i++)
        pthread_join(embree->threads[i], NULL);
    if (started < embree->thread_count)
        return FAIL(error, LAMBERT_OUT_OF_MEMORY, "cannot start %zu threads", embree->thread_count);
    return LAMBERT_OK;
}

static lambert_status prepare_embree(embree_run *embree, const mesh *m, const device_buffer *rays,
                                     arena *memory, lambert_error *error) {
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    embree->thread_count = cores > 1 ? (size_t)cores : 1;
    vec3 *corners;
    TRY(ALLOCATE(memory, embree->threads, embree->thread_count, error));
    TRY(ALLOCATE(memory, embree->rays, embree->ray_count, error));
    TRY(ALLOCATE(memory, embree->hits, embree->ray_count, error));
    TRY(ALLOCATE(memory, corners, 3 * m->count, error));
    TRY(buffer_read(rays, 0, embree->ray_count, embree->rays, error));
    for (size_t i = 0; i < 3 * m->count; i++)
        corners[i] = mesh_corner(m, i / 3, (int)(i % 3));
    return oracle_build(corners, m->count, &embree->tree, error);
}

static lambert_status make_rays(const simulation *s, size_t count, device_pool *pool,
                                device_buffer **rays, lambert_error *error) {
    TRY(BUFFER_CREATE(pool, rays, ray, count, NULL, error));
    device_launch launch = ray_launch(&s->geometry, "make_diffuse_rays", count, 0);
    LAUNCH_ARGS(&launch, s->transport.patches, s->transport.points,
                VALUE(uint, s->transport.patch_count), VALUE(uint, (uint)count), *rays);
    return device_run(pool->device, &launch, error);
}

/* Where faces coincide or meet, either triangle is right. */
static void compare_hits(const hit *ours, const hit *embree, size_t count, double tolerance_m,
                         report *r) {
    size_t escaped = 0, tied = 0, different = 0;
    for (size_t i = 0; i < count; i++) {
        escaped += embree[i].triangle == NONE;
        if (ours[i].triangle == embree[i].triangle)
            continue;
        bool is_tie = fabsf(ours[i].distance - embree[i].distance) <= tolerance_m;
        tied += is_tie;
        different += !is_tie;
    }
    report_add(r, "rays", (double)count, "diffuse, from all patches in turn");
    report_add(r, "rays_escaped", (double)escaped, "");
    report_add(r, "rays_tied", (double)tied, "another triangle than Embree's, equally far");
    report_add(r, "rays_differing", (double)different, "another triangle, at another distance");
}

static lambert_status compare_with_embree(const simulation *s, embree_run *embree,
                                          workspace *memory, report *r, lambert_error *error) {
    size_t count = embree->ray_count;
    device_buffer *rays, *hits;
    TRY(make_rays(s, count, &memory->device, &rays, error));
    TRY(prepare_embree(embree, &s->geometry.mesh, rays, &memory->host, error));
    TRY(BUFFER_CREATE(&memory->device, &hits, hit, count, NULL, error));
    single_launch tracing = {memory->device.device,
                             ray_launch(&s->geometry, "trace_stored_rays", count, 0)};
    LAUNCH_ARGS(&tracing.launch, rays, VALUE(uint, (uint)count), hits);

    timed_work works[] = {{.run = run_single_launch, .work = &tracing},
                          {.run = run_embree, .work = embree}};
    TRY(time_interleaved(memory->device.device, works, COUNT_OF(works), error));

    hit *ours;
    TRY(ALLOCATE(&memory->host, ours, count, error));
    TRY(buffer_read(hits, 0, count, ours, error));
    compare_hits(ours, embree->hits, count, s->geometry.mesh.ray_offset_m, r);
    double ours_s = median(works[0].wall_s), embree_s = median(works[1].wall_s);
    report_add(r, "mrays_per_s", 1e-6 * (double)count / ours_s, "closest hits, wall clock");
    report_add(r, "embree_mrays_per_s", 1e-6 * (double)count / embree_s,
               "rtcIntersect1, in its watertight mode");
    report_add(r, "embree_threads", (double)embree->thread_count, "one a host core");
    report_add(r, "rays_vs_embree", embree_s / ours_s, "mrays_per_s / embree_mrays_per_s");
    return LAMBERT_OK;
}

/* A solved still has released its sample points, so the patches are built again. */
lambert_status bench_rays(job *j, const simulation *solved, workspace *memory, report *r) {
    embree_run embree = {.ray_count = device_is_gpu(j->device) ? GPU_RAYS : CPU_RAYS};
    simulation s = {0};
    lambert_status status = lay_patches(j, solved->scene, &s);
    if (status == LAMBERT_OK)
        status = compare_with_embree(&s, &embree, memory, r, j->error);
    oracle_release(&embree.tree);
    simulation_release(&s);
    return status;
}
