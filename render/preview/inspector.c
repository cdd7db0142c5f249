#include "render/preview/inspector.h"

#include "sim/receivers/sensors.h"

/* A frame's depths are too coarse to place a sensor, so the picking ray is cast again. */
static lambert_status pick_again(const job *j, const geometry *g, const transport *t,
                                 const lambert_spot *spot, ray_result *found) {
    vec3 from = vec_load(spot->seen_from);
    ray picking = {pack(mesh_point(&g->mesh, from)),
                   pack(vec_unit(vec_sub(vec_load(spot->position), from)))};
    return query_rays(j, g, t, &picking, 1, found);
}

lambert_status inspector_create(const job *j, const transport *t, device_pool *pool,
                                inspector *in) {
    *in = (inspector){.patch = NONE};
    TRY(BUFFER_CREATE(pool, &in->marks, uint, node_count_of(t), NULL, j->error));
    return BUFFER_CREATE(pool, &in->ends, link_end, LINKS_PER_ROW, NULL, j->error);
}

static lambert_status list_links(const job *j, const progressive *light, inspector *in) {
    const transport *t = &light->simulation.transport;
    TRY(buffer_clear(in->marks, j->error));
    device_launch launch = {.kernel = "list_links"};
    LAUNCH_ARGS(&launch, t->patches, t->points, t->first_members, t->members,
                light->interactive.solver.exitance, VALUE(uint, t->patch_count),
                VALUE(uint, (uint)node_count_of(t) - 1), VALUE(uint, in->patch), in->marks,
                in->ends);
    TRY(links_run(j, t, &launch));

    link_end ends[LINKS_PER_ROW];
    TRY(buffer_read(in->ends, 0, LINKS_PER_ROW, ends, j->error));
    for (const link_end *end = ends; end < ends + LINKS_PER_ROW; end++) {
        vec3 at = vec_add(unpack(end->position), light->simulation.geometry.mesh.centre);
        if (end->lux >= 0)
            in->links[in->link_count++] = (lambert_link){{at.x, at.y, at.z}, end->lux};
    }
    return LAMBERT_OK;
}

lambert_status inspector_update(const job *j, const progressive *light, const lambert_spot *spot,
                                inspector *in) {
    ray_result found = {.patch = NONE};
    if (spot && progressive_is_linked(light))
        TRY(pick_again(j, &light->simulation.geometry, &light->simulation.transport, spot, &found));
    in->patch = found.patch;
    in->link_count = 0;
    return in->patch == NONE ? LAMBERT_OK : list_links(j, light, in);
}

lambert_status measure_spot(job *j, const world *w, const lambert_spot *spot, double *lux) {
    ray_result found;
    TRY(pick_again(j, w->geometry, w->transport, spot, &found));
    if (found.point.side == NONE)
        return LAMBERT_OK;
    const mesh *m = &w->geometry->mesh;
    scene_sensor sensor = {.position = vec_add(unpack(found.point.position), m->centre),
                           .normal = mesh_side_normal(m, found.point.side)};
    lambert_reading reading;
    TRY(sensors_measure(j, w, &sensor, 1, &reading));
    *lux = reading.lux;
    return LAMBERT_OK;
}
