#include "render/preview/inspector.h"

#include "sim/receivers/sensors.h"
#include "sim/transport/links.h"
#include "sim/transport/queries.h"

/* A frame's depths are too coarse to stand on, so its ray is cast again. */
static lambert_status find_again(const lambert_solution *solution, const lambert_spot *spot,
                                 ray_result *found, lambert_error *error) {
    vec3 from = vec_load(spot->seen_from);
    ray gbuffer_sample = {pack(mesh_point(&solution->mesh, from)),
                          pack(vec_unit(vec_sub(vec_load(spot->position), from)))};
    return query_rays(solution, &gbuffer_sample, 1, found, error);
}

lambert_status tracer_create(tracer *t, lambert_solution *s, lambert_error *error) {
    *t = (tracer){.patch = NONE};
    TRY(BUFFER_CREATE(&s->kept.device, &t->marks, uint, node_count_of(s), NULL, error));
    return BUFFER_CREATE(&s->kept.device, &t->ends, link_end, LINKS_PER_ROW, NULL, error);
}

static lambert_status list_links(tracer *t, const live *light, lambert_error *error) {
    const lambert_solution *s = light->solution;
    TRY(buffer_clear(t->marks, error));
    device_launch launch = {.kernel = "list_links"};
    LAUNCH_ARGS(&launch, s->patches, s->points, s->first_members, s->members,
                light->solver.exitance, VALUE(uint, s->patch_count),
                VALUE(uint, (uint)node_count_of(s) - 1), VALUE(uint, t->patch), t->marks, t->ends);
    TRY(links_follow(s, &launch, error));
    link_end ends[LINKS_PER_ROW];
    TRY(buffer_read(t->ends, 0, LINKS_PER_ROW, ends, error));
    for (const link_end *end = ends; end < ends + LINKS_PER_ROW; end++) {
        vec3 at = vec_add(unpack(end->position), s->mesh.centre);
        if (end->lux >= 0)
            t->links[t->link_count++] = (lambert_link){{at.x, at.y, at.z}, end->lux};
    }
    return LAMBERT_OK;
}

lambert_status tracer_update(tracer *t, const live *light, const lambert_spot *spot,
                             lambert_error *error) {
    ray_result found = {.patch = NONE};
    if (spot && live_is_linked(light))
        TRY(find_again(light->solution, spot, &found, error));
    t->patch = found.patch;
    t->link_count = 0;
    return t->patch == NONE ? LAMBERT_OK : list_links(t, light, error);
}

lambert_status measure_spot(lambert_solution *solution, const lambert_spot *spot, double *lux,
                            lambert_error *error) {
    ray_result found;
    TRY(find_again(solution, spot, &found, error));
    if (found.point.side == NONE)
        return LAMBERT_OK;
    scene_sensor sensor = {.position = vec_add(unpack(found.point.position), solution->mesh.centre),
                           .normal = mesh_side_normal(&solution->mesh, found.point.side)};
    lambert_reading reading;
    TRY(sensors_read(solution, &sensor, 1, &reading, error));
    *lux = reading.lux;
    return LAMBERT_OK;
}
