#include "tests/kernels/rays.h"

ray_batch ray_batch_create(fixture *f, size_t count) {
    ray_batch v = {.count = count, .rays = ARRAY(f, ray, count), .limits = ARRAY(f, float, count)};
    for (size_t i = 0; i < count; i++)
        v.limits[i] = INFINITY;
    return v;
}

void ray_batch_trace(fixture *f, ray_batch *v) {
    device_buffer *triangles = UPLOAD(f, uint, v->count, NULL);
    device_buffer *distances = UPLOAD(f, float, v->count, NULL);
    device_buffer *occluded = UPLOAD(f, uint, v->count, NULL);
    device_launch launch = ray_launch(&f->simulation.geometry, "expose_trace", v->count, 2);
    LAUNCH_ARGS(&launch, UPLOAD(f, ray, v->count, v->rays), UPLOAD(f, float, v->count, v->limits),
                triangles, distances, occluded);
    run_exposed(f, &launch);
    v->triangles = DOWNLOAD(f, uint, v->count, triangles);
    v->distances = DOWNLOAD(f, float, v->count, distances);
    v->occluded = DOWNLOAD(f, uint, v->count, occluded);
}
