/* The scene's triangles as rays see them: recentred, welded, and without duplicates or slivers. */
#ifndef SIM_GEOMETRY_MESH_H
#define SIM_GEOMETRY_MESH_H

#include "base/convex.h"
#include "scene/scene.h"
#include "sim/kernels/coplanar.h"
#include "sim/kernels/host_types.h"

typedef struct mesh_triangle {
    uint vertex[3];
    uint source; /* the scene's triangle, whose corners are in the same order */
    float area_m2;
    bool open;       /* has an edge that no other triangle shares: a boundary or a T-junction */
    bool non_opaque; /* glass, or has an alpha mask */
} mesh_triangle;

enum { TRIANGLE_SLIVER, TRIANGLE_REPEATED, TRIANGLE_KEPT, TRIANGLE_STATUS_COUNT };

typedef struct mesh {
    vec3 centre;         /* in the scene; positions are relative to this, for precision */
    double ray_offset_m; /* the typical ray offset; each triangle has its own */
    size_t vertex_count, count, mapping_count;
    xyz *positions;
    mesh_triangle *triangles;
    triangle_attributes *attributes;
    uint8_t *statuses; /* by triangle of the scene: TRIANGLE_KEPT, or why it was dropped */
} mesh;

lambert_status mesh_build(const lambert_scene *scene, mesh *m, arena *kept, arena *scratch,
                          lambert_error *error);

static inline vec3 mesh_corner(const mesh *m, size_t triangle, int corner) {
    return unpack(m->positions[m->triangles[triangle].vertex[corner]]);
}

static inline void mesh_polygon(const mesh *m, size_t triangle, convex *shape) {
    shape->count = 3;
    for (int i = 0; i < 3; i++)
        shape->corner[i] = mesh_corner(m, triangle, i);
}

/* Whether a triangle's front hides the coplanar front of `other`. */
static inline bool mesh_front_hides(const mesh *m, uint triangle, uint other) {
    return side_hides(2 * triangle, m->attributes[triangle].priority, 2 * other,
                      m->attributes[other].priority);
}

/* The area in m2 of the whole face that a triangle is part of. */
static inline float area_of_face(const triangle_attributes *f) {
    union {
        uint bits;
        float area_m2;
    } priority = {f->priority & ~PRIORITY_OF_NON_EMITTER};
    return priority.area_m2;
}

/* The signed distance of a point from a triangle's plane; negative behind the plane. */
static inline double plane_distance(const triangle_attributes *f, vec3 point) {
    return vec_dot(unpack(f->normal), point) - f->offset;
}

static inline bool mesh_is_translucent(const mesh *m, size_t triangle) {
    return m->attributes[triangle].lobes & LOBE_TRANSMISSION;
}

/* The normal of a side, which is 2 * triangle, + 1 for the back. */
static inline vec3 mesh_side_normal(const mesh *m, uint side) {
    return vec_scale(unpack(m->attributes[side / 2].normal), side & 1 ? -1 : 1);
}

static inline receiver receiver_on(const mesh *m, surface_point at, uint seed) {
    return receiver_at(at.position, pack(mesh_side_normal(m, at.side)), seed);
}

/* A point of the scene, relative to the mesh's centre. */
static inline vec3 mesh_point(const mesh *m, vec3 point) {
    return vec_sub(point, m->centre);
}

/* A point one ray offset above the front; uniform by area for uniform `u` and `v` in [0, 1]. */
vec3 mesh_point_on(const mesh *m, size_t triangle, double u, double v);

/* The same for either side. */
vec3 mesh_point_on_side(const mesh *m, uint side, double u, double v);

/* The lumens that a side emits, by its material's mean. */
double mesh_side_flux(const lambert_scene *scene, const mesh *m, uint side);

/* The origin of a sensor's rays, offset from any surface on which the sensor lies. */
vec3 mesh_sensor_point(const mesh *m, const scene_sensor *sensor);

#endif
