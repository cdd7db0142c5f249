/* The reference tracer's geometry: ray casting with coplanar priority, alpha masks and thin glass.
 * Positions are relative to `centre`. */
#ifndef TESTS_REFERENCE_WORLD_H
#define TESTS_REFERENCE_WORLD_H

#include "scene/material/surface.h"
#include "tests/reference/bsdf.h"
#include "tests/reference/oracle.h"

typedef struct triangle_attributes {
    vec3 normal; /* of the front; zero without area */
    double area_m2;
    double face_area_m2; /* of the polygon that it was cut from */
    double ray_offset_m; /* enough for this triangle alone; at most the world's */
    const scene_material *material;
} triangle_attributes;

typedef struct world {
    arena memory;
    const lambert_scene *scene;
    vec3 centre;
    double radius_m;                 /* of the bounding sphere */
    double ray_offset_m;             /* faces nearer to each other than this coincide */
    vec3 *corners;                   /* three a triangle */
    triangle_attributes *attributes; /* one a triangle */
    oracle rays;
    bool has_glass, has_mirrors;

    size_t emitter_count;
    uint32_t *emitters;    /* triangles */
    double *cumulative_cd; /* luminance times area, summed up to and with each emitter */
} world;

typedef struct world_hit {
    uint32_t triangle;
    vec3 position;
    vec3 normal; /* of the side that was hit */
    double ray_offset_m;
    bool is_front;
    bool is_tint;           /* the clear share of a tinted sheet: glass that reflects nothing */
    surface_sample surface; /* with the emission of the side that was hit */
} world_hit;

/* A point that receives light. */
typedef struct receiver {
    vec3 origin; /* with the ray offset */
    vec3 normal;
} receiver;

/* A point where a walk scatters. */
typedef struct vertex {
    vec3 origin, back_origin; /* with the ray offset, on the normal's side and on the other */
    vec3 from;                /* the direction back along the walk */
    bsdf lobes;
} vertex;

static inline vertex white_vertex(receiver at) {
    return (vertex){at.origin, at.origin, at.normal, {.normal = at.normal, .diffuse = WHITE}};
}

static inline vec3 vertex_origin(const vertex *v, vec3 direction) {
    return vec_dot(direction, v->lobes.normal) < 0 ? v->back_origin : v->origin;
}

/* The cd/m2 that a path's vertex scatters, of each lux that falls across a ray from `to_light`. */
static inline vec3 vertex_response(const vertex *v, vec3 to_light) {
    return vec_scale(bsdf_value(&v->lobes, v->from, to_light),
                     fabs(vec_dot(to_light, v->lobes.normal)));
}

/* Call world_release afterwards, also if this fails. */
lambert_status world_build(const lambert_scene *scene, world *built, lambert_error *error);
void world_release(world *built);

/* The origin for rays that leave a point on the side of `normal`, clear of all faces there. */
vec3 world_offset(const world *w, vec3 position, vec3 normal);
receiver world_sensor(const world *w, vec3 position, vec3 normal);

/* The receiver at a hit. Its offset is the least that the faces there need: that of wide ground
 * would bias the light between slats. */
receiver world_receiver(const world_hit *hit);

/* The origin for a ray that continues behind a hit. */
vec3 world_step_past(const world_hit *hit);

/* Finds the first surface along a unit direction; of coplanar faces, the one with priority.
 * A partly opaque face is hit at random, as `alpha_seed` and the ray decide. */
bool world_cast(const world *w, vec3 origin, vec3 direction, double alpha_seed, world_hit *hit);

/* As world_cast, but passes glass and multiplies `weight` by its transmittance. Given `rng`, the
 * ray may stop at a pane to be reflected, and `weight` is divided by each choice's probability. */
bool world_cast_through_glass(const world *w, vec3 origin, vec3 direction, double alpha_seed,
                              sampler *rng, vec3 *weight, world_hit *hit);

/* The fraction of light that runs a ray's whole length. Faces at the ray's end do not stop it. */
vec3 world_transmittance(const world *w, oracle_ray ray, double alpha_seed);

/* The vertex at a hit of a ray along `direction`. */
vertex world_vertex(const world *w, const world_hit *hit, vec3 direction);

/* The fraction of a ray's light that goes straight on at a hit: 0 except for glass. */
vec3 world_clear_share(const world *w, const world_hit *hit, vec3 direction);

static inline bool world_is_glass(const world *w, const world_hit *hit) {
    return hit->is_tint || material_is_glass(w->attributes[hit->triangle].material);
}

/* Whether any point of a material is a mirror, or has a narrow glossy lobe. */
bool world_may_mirror(const scene_material *m);

/* Where a ray through a point starts, outside the scene, if it comes from the unit `towards`. */
static inline vec3 world_entry(const world *w, vec3 point, vec3 towards) {
    return vec_madd(perpendicular_part(point, towards), towards, 1.01 * w->radius_m);
}

/* The point of a triangle where its second and third corner weigh u and v. */
vec3 world_point(const world *w, uint32_t triangle, double u, double v);

/* The vertex normals blended at a hit, on the side that was hit; else the hit's own normal. */
vec3 world_shading_normal(const world *w, const world_hit *hit);

#endif
