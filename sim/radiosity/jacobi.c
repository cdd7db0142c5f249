#include "sim/radiosity/jacobi.h"

#include "sim/transport/clusters.h"
#include "sim/transport/links.h"

lambert_status jacobi_create(const job *j, const transport *t, device_pool *pool, jacobi *it) {
    *it = (jacobi){.transport = t, .sweep = {.kernel = "sweep"}};
    device_buffer *from, *to;
    TRY(BUFFER_CREATE(pool, &from, uint2, node_count_of(t), NULL, j->error));
    TRY(BUFFER_CREATE(pool, &to, uint2, node_count_of(t), NULL, j->error));
    TRY(BUFFER_CREATE(pool, &it->residual, uint2, t->patch_count, NULL, j->error));
    LAUNCH_ARGS(&it->sweep, from, to, t->reflectance, it->residual);
    return LAMBERT_OK;
}

static const device_buffer *correction_of(const jacobi *it) {
    return it->sweep.arguments[0].buffer;
}

lambert_status jacobi_start(const job *j, const jacobi *it, const device_buffer *residual) {
    uint count = it->transport->patch_count;
    return RUN_KERNEL(j, "start_sweeps", count, residual, VALUE(uint, count), it->residual,
                      correction_of(it));
}

lambert_status jacobi_sweep(const job *j, jacobi *it) {
    TRY(clusters_run(j, it->transport, "sum_corrections", correction_of(it)));
    TRY(links_run(j, it->transport, &it->sweep));
    launch_swap(&it->sweep, 0, 1);
    return all_gather(correction_of(it), it->transport->patch_count, j->error);
}

lambert_status jacobi_apply(const job *j, const jacobi *it, const device_buffer *iterate) {
    uint count = it->transport->patch_count;
    return RUN_KERNEL(j, "apply_sweeps", count, correction_of(it), VALUE(uint, count), iterate);
}
