/* A scene as the path tracer's rays meet it. Positions are relative to `centre`. */
#ifndef TESTS_REFERENCE_WORLD_H
#define TESTS_REFERENCE_WORLD_H

#include "scene/material/surface.h"
#include "tests/reference/oracle.h"

typedef struct triangle_attributes {
    vec3 normal; /* of the front; zero without area */
    double area_m2;
    double face_area_m2; /* of the polygon that it was cut from */
    const scene_material *material;
} triangle_attributes;

typedef struct world {
    arena memory;
    const lambert_scene *scene;
    vec3 centre;
    double gap_m;                    /* faces nearer to each other than this coincide */
    vec3 *corners;                   /* three a triangle */
    triangle_attributes *attributes; /* one a triangle */
    oracle rays;
    bool has_glass;

    size_t emitter_count;
    uint32_t *emitters; /* triangles */
    double *running_cd; /* luminance times area, summed up to and with each emitter */
} world;

typedef struct world_hit {
    uint32_t triangle;
    vec3 position;
    vec3 normal; /* of the side that was met */
    bool is_front;
    surface_sample look;
} world_hit;

/* Call world_release afterwards, also if this fails. */
lambert_status world_build(const lambert_scene *scene, world *built, lambert_error *error);
void world_release(world *built);

/* Where to start rays that leave a point on the side of `normal`, clear of all faces there. */
vec3 world_lift(const world *space, vec3 position, vec3 normal);

/* Finds the first surface along a unit direction. Of faces that coincide, it gives the winner.
 * A face that is partly opaque is there or not by chance, which `luck` and the ray decide. */
bool world_cast(const world *space, vec3 origin, vec3 direction, double luck, world_hit *hit);

/* Whether a ray runs its whole length. Faces that its end lies on do not stop it. */
bool world_is_clear(const world *space, oracle_ray ray, double luck);

/* The point of a triangle where its second and third corner weigh u and v. */
vec3 world_point(const world *space, uint32_t triangle, double u, double v);

/* The vertex normals blended at a hit, on the side that was met; else the hit's own normal. */
vec3 world_shading_normal(const world *space, const world_hit *hit);

#endif
