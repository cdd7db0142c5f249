/* Turns Radiance's surfaces into faces. All but polygons are surfaces of revolution. */
#include "base/sampling.h"
#include "scene/radiance/rad.h"

/* Faces round an axis, and bands from pole to pole. A sphere then lacks 0.8 % of its area. */
enum { SEGMENTS = 32, SPHERE_BANDS = SEGMENTS / 2 };

/* A circle of a surface of revolution, and the surface's normal there. */
typedef struct parallel {
    double height, radius;
    double normal_along, normal_out;
} parallel;

/* Its front is to the right of the way from one parallel to the next, with the axis pointing up and
 * the radius to the right. */
typedef struct revolution {
    vec3 origin, axis;
    size_t count;
    parallel parallels[SPHERE_BANDS + 1];
} revolution;

static revolution sphere_of(const double *reals) {
    revolution sphere = {vec_load(reals), {0, 0, 1}, .count = SPHERE_BANDS + 1};
    for (size_t i = 0; i < sphere.count; i++) {
        double angle = PI * (double)i / SPHERE_BANDS, radius = fabs(reals[3]);
        double along = -cos(angle), out = i % SPHERE_BANDS ? sin(angle) : 0;
        sphere.parallels[i] = (parallel){radius * along, radius * out, along, out};
    }
    return sphere;
}

static revolution frustum_of(vec3 origin, vec3 axis, double height, double first, double second) {
    return (revolution){
        origin,
        vec_unit(axis),
        2,
        {{0, first, first - second, height}, {height, second, first - second, height}}};
}

static revolution revolution_of(primitive_kind kind, const double *reals) {
    if (kind == PRIMITIVE_SPHERE)
        return sphere_of(reals);
    vec3 origin = vec_load(reals), axis = vec_sub(vec_load(reals + 3), origin);
    double first = fabs(reals[6]), second = kind == PRIMITIVE_CYLINDER ? first : fabs(reals[7]);
    return kind == PRIMITIVE_RING ? frustum_of(origin, vec_load(reals + 3), 0,
                                               greater(first, second), lesser(first, second))
                                  : frustum_of(origin, axis, vec_length(axis), first, second);
}

static lambert_status add_point(model_builder *builder, const revolution *shape, size_t index,
                                size_t segment, const transform *map, bool is_inward) {
    const parallel *p = &shape->parallels[index];
    segment %= SEGMENTS;
    vec3 out = cone_direction(shape->axis, 0, (double)segment / SEGMENTS);
    vec3 position = vec_madd(vec_madd(shape->origin, shape->axis, p->height), out, p->radius);
    vec3 normal = vec_madd(vec_scale(shape->axis, p->normal_along), out, p->normal_out);
    position = transform_point(map, position);
    normal = transform_vector(map, vec_scale(normal, is_inward ? -1 : 1));
    return model_add_corner(
        builder, &(face_corner){index * SEGMENTS + segment, &position, .normal = &normal});
}

static lambert_status revolve(model_builder *builder, const revolution *shape, const transform *map,
                              bool is_inward) {
    bool is_reversed = is_inward != (transform_determinant(map) < 0);
    for (size_t face = 0; face < (shape->count - 1) * SEGMENTS; face++) {
        size_t band = face / SEGMENTS;
        if (shape->parallels[band].radius + shape->parallels[band + 1].radius == 0)
            continue;
        for (size_t k = 0; k < 4; k++) {
            size_t corner = is_reversed ? 3 - k : k, index = band + corner / 2;
            bool is_ahead = corner == 1 || corner == 2;
            if (!is_ahead || shape->parallels[index].radius > 0)
                TRY(add_point(builder, shape, index, face + is_ahead, map, is_inward));
        }
        TRY(model_end_face(builder));
    }
    return LAMBERT_OK;
}

static lambert_status add_polygon(region *r, const rad_statement *polygon, const double *reals,
                                  const transform *map, bool is_inverted) {
    for (size_t i = 0; i < polygon->real_count; i += 3)
        TRY(region_add_corner(r, transform_point(map, vec_load(reals + i))));
    region_end_ring(r);
    double side = is_inverted != (transform_determinant(map) < 0) ? -1 : 1;
    return region_fill(r, vec_scale(region_area_vector(r), side), polygon->name);
}

size_t surface_triangle_count(const rad_statement *surface) {
    switch (surface->type->kind) {
    case PRIMITIVE_POLYGON:
        return triangles_of_face(surface->real_count / 3);
    case PRIMITIVE_SPHERE:
        return (size_t)2 * SEGMENTS * (SPHERE_BANDS - 1);
    default:
        return surface->type->kind == PRIMITIVE_CYLINDER ? 2 * SEGMENTS : SEGMENTS;
    }
}

lambert_status surface_add(region *r, const rad_statement *surface, const double *reals,
                           const transform *to_model, bool is_inverted) {
    const primitive_type *type = surface->type;
    if (type->kind == PRIMITIVE_POLYGON)
        return add_polygon(r, surface, reals, to_model, is_inverted);
    revolution shape = revolution_of(type->kind, reals);
    if (vec_length(shape.axis) == 0)
        return LAMBERT_OK;
    /* Negative radii turn a surface inside out. */
    bool is_negative = reals[type->reals - 1] < 0 || (type->kind == PRIMITIVE_CONE && reals[6] < 0);
    return revolve(r->builder, &shape, to_model, (type->is_inward != is_negative) != is_inverted);
}
