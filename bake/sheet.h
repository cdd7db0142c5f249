/* The surfaces that a bake writes, and their places in a square atlas. */
#ifndef BAKE_SHEET_H
#define BAKE_SHEET_H

#include "bake/flat.h"
#include "scene/scene.h"

/* One side of a scene's triangle, or a piece of that. Corners run counter-clockwise on that side.
 */
typedef struct face {
    uint32_t triangle;
    uint32_t island;
    bool back;
    vec3 share[3]; /* each corner as a blend of the triangle's */
    point2 at[3];  /* in texels from the atlas's top left corner */
} face;

/* A chart: a run of faces that is laid flat in one piece, by looking along `normal`. */
typedef struct island {
    size_t first, count;
    vec3 normal;
    double density; /* of its texels along a metre, as a share of the usual one */
    double raise_m; /* parts it from coincident faces in a viewer */
} island;

typedef struct sheet {
    const lambert_scene *scene;
    arena *memory;
    size_t size; /* texels a side */
    size_t face_count, island_count;
    face *faces;
    island *islands;
} sheet;

/* A face for the front of each triangle that has an area. There are no islands yet. */
lambert_status sheet_begin(sheet *s, lambert_error *error);

/* The part of the scene that holds a face. */
const scene_part *face_part(const sheet *s, const face *f);

/* Sorts the faces by island, and sets the islands' runs. */
lambert_status sheet_sort(sheet *s, lambert_error *error);

static inline vec3 blend(const vec3 corner[3], vec3 share) {
    return vec_step(vec_step(vec_scale(corner[0], share.x), corner[1], share.y), corner[2],
                    share.z);
}

/* A blend of the values at a face's triangle's vertices. */
static inline vec3 blend_vertices(const sheet *s, const face *f, const vec3 *values, vec3 share) {
    const uint32_t *v = s->scene->triangles[f->triangle].vertex;
    return blend((vec3[]){values[v[0]], values[v[1]], values[v[2]]}, share);
}

static inline vec3 face_corner(const sheet *s, const face *f, int corner) {
    return blend_vertices(s, f, s->scene->positions, f->share[corner]);
}

static inline const scene_material *face_material(const sheet *s, const face *f) {
    return &s->scene->materials[s->scene->triangles[f->triangle].material];
}

double face_area(const sheet *s, const face *f);

/* Of the face's own side. */
vec3 face_normal(const sheet *s, const face *f);

/* The same at a blend of the triangle's corners, but following its vertex normals. */
vec3 face_shading_normal(const sheet *s, const face *f, vec3 share);

#endif
