/* Affine transforms, in double precision. */
#ifndef SCENE_MODEL_TRANSFORM_H
#define SCENE_MODEL_TRANSFORM_H

#include "base/vec.h"

/* Where the three axes and the origin go. */
typedef struct transform {
    vec3 x, y, z, origin;
} transform;

static inline transform transform_scaling(vec3 factors) {
    return (transform){.x = {factors.x, 0, 0}, .y = {0, factors.y, 0}, .z = {0, 0, factors.z}};
}

static inline transform transform_identity(void) {
    return transform_scaling((vec3){1, 1, 1});
}

/* Counter-clockwise, seen from the axis's tip. Quarter turns are exact. */
static inline transform transform_rotation(int axis, double degrees) {
    double c = cos(radians(degrees)), s = sin(radians(degrees));
    if (fmod(degrees, 90) == 0) {
        c = round(c);
        s = round(s);
    }
    if (axis == 0)
        return (transform){.x = {1, 0, 0}, .y = {0, c, s}, .z = {0, -s, c}};
    if (axis == 1)
        return (transform){.x = {c, 0, -s}, .y = {0, 1, 0}, .z = {s, 0, c}};
    return (transform){.x = {c, s, 0}, .y = {-s, c, 0}, .z = {0, 0, 1}};
}

static inline vec3 transform_vector(const transform *map, vec3 v) {
    return vec_madd(vec_madd(vec_scale(map->x, v.x), map->y, v.y), map->z, v.z);
}

static inline vec3 transform_point(const transform *map, vec3 point) {
    return vec_add(transform_vector(map, point), map->origin);
}

/* Applies `first`, then `second`. */
static inline transform transform_then(transform first, transform second) {
    return (transform){transform_vector(&second, first.x), transform_vector(&second, first.y),
                       transform_vector(&second, first.z), transform_point(&second, first.origin)};
}

/* Negative for a map that mirrors. */
static inline double transform_determinant(const transform *map) {
    return vec_dot(vec_cross(map->x, map->y), map->z);
}

/* The inverse transpose times the determinant: it takes a x b to map(a) x map(b). */
static inline transform transform_cofactors(const transform *map) {
    return (transform){.x = vec_cross(map->y, map->z),
                       .y = vec_cross(map->z, map->x),
                       .z = vec_cross(map->x, map->y)};
}

/* The determinant must not be 0. */
static inline transform transform_inverse(const transform *map) {
    transform c = transform_cofactors(map);
    double scale = 1 / transform_determinant(map);
    transform inverse = {.x = vec_scale((vec3){c.x.x, c.y.x, c.z.x}, scale),
                         .y = vec_scale((vec3){c.x.y, c.y.y, c.z.y}, scale),
                         .z = vec_scale((vec3){c.x.z, c.y.z, c.z.z}, scale)};
    inverse.origin = vec_scale(transform_vector(&inverse, map->origin), -1);
    return inverse;
}

/* The length of the axis that grows most. */
static inline double transform_stretch(const transform *map) {
    return greater(vec_length(map->x), greater(vec_length(map->y), vec_length(map->z)));
}

#endif
