/* With round numbers, a grid's point falls exactly into the side of a cupboard. Half of its rays
 * would then start inside, so short rays feel for such walls from four sides. */
#include "sim/receivers/sensor_offset.h"

#include "sim/transport/queries.h"

enum { FEELERS = 8 };

/* How far from its sensor a feeler starts, in the sensor's lifts. */
#define REACH_LIFTS 4

/* In pairs that pass on either side of the sensor, since it may lie in an edge. */
static void send_feelers(const mesh *m, const scene_sensor *sensor, ray feelers[FEELERS]) {
    vec3 point = mesh_sensor_point(m, sensor), normal = sensor->normal;
    double reach = REACH_LIFTS * vec_length(vec_sub(point, mesh_point(m, sensor->position)));
    vec3 way =
        vec_unit(vec_cross(normal, fabs(normal.x) < 0.5 ? (vec3){1, 0, 0} : (vec3){0, 1, 0}));
    for (ray *pair = feelers; pair < feelers + FEELERS; pair += 2) {
        vec3 start = vec_step(point, way, -reach), aside = vec_cross(normal, way);
        pair[0] = (ray){pack(vec_step(start, aside, reach / 4)), pack(way)};
        pair[1] = (ray){pack(vec_step(start, aside, -reach / 4)), pack(way)};
        way = aside;
    }
}

/* The largest front that the point lies in, or NULL. So the back of a cupboard gives way to the
 * wall behind it. */
static const triangle_attributes *wall_through(const mesh *m, vec3 point, vec3 normal,
                                               const ray_result *felt) {
    const triangle_attributes *largest = NULL;
    for (const ray_result *end = felt; end < felt + FEELERS; end++) {
        if (end->point.side == NONE || end->point.side & 1)
            continue;
        const triangle_attributes *f = &m->attributes[end->point.side / 2];
        bool is_wall = fabs(vec_dot(unpack(f->normal), normal)) < 0.5;
        if (is_wall && fabs(plane_distance(f, point)) < f->ray_offset / 2 &&
            (!largest || area_of_face(f) > area_of_face(largest)))
            largest = f;
    }
    return largest;
}

static receiver step_out(const mesh *m, const scene_sensor *sensor, const ray_result *felt) {
    vec3 point = mesh_sensor_point(m, sensor);
    const triangle_attributes *wall;
    for (int i = 0; i < FEELERS && (wall = wall_through(m, point, sensor->normal, felt)); i++)
        point =
            vec_step(point, unpack(wall->normal), wall->ray_offset - plane_distance(wall, point));
    return (receiver){pack(point), pack(sensor->normal), pack(sensor->normal)};
}

static lambert_status feel(const lambert_solution *solution, const scene_sensor *sensors,
                           size_t count, receiver *receivers, arena *scratch,
                           lambert_error *error) {
    ray *feelers;
    ray_result *felt;
    TRY(ALLOCATE(scratch, feelers, FEELERS * count, error));
    TRY(ALLOCATE(scratch, felt, FEELERS * count, error));
    for (size_t i = 0; i < count; i++)
        send_feelers(&solution->mesh, &sensors[i], feelers + FEELERS * i);
    TRY(query_rays(solution, feelers, FEELERS * count, felt, error));
    for (size_t i = 0; i < count; i++)
        receivers[i] = step_out(&solution->mesh, &sensors[i], felt + FEELERS * i);
    return LAMBERT_OK;
}

lambert_status footing_find(const lambert_solution *solution, const scene_sensor *sensors,
                            size_t count, receiver *receivers, lambert_error *error) {
    arena scratch = {0};
    lambert_status status = feel(solution, sensors, count, receivers, &scratch, error);
    arena_release(&scratch);
    return status;
}
