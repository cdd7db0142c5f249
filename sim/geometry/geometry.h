/* The scene as rays see it: the mesh, its BVH and its materials, on the device. */
#ifndef SIM_GEOMETRY_GEOMETRY_H
#define SIM_GEOMETRY_GEOMETRY_H

#include "sim/device/job.h"
#include "sim/geometry/findings.h"
#include "sim/geometry/mirrors.h"

typedef struct geometry {
    workspace memory;
    mesh mesh;
    unsigned features; /* that kernels need for this scene: FEATURE_TEXTURES and the like */
    device_buffer *nodes, *leaves, *attributes;
    device_buffer *normals; /* NULL unless photons may be reflected about them */
    mirror_list mirrors;
    const lambert_scene *checked; /* the one that it was built for, until geometry_check_moves */
    finding_list findings;        /* of that check */
    bvh tree;                     /* on the host; empty until something moves */

    device_pool material_pool; /* owns the rest, which an edit of the materials replaces */
    device_buffer *materials, *textures; /* by material */
    device_buffer *mappings;             /* by textured triangle */
    device_buffer *texels;
    device_buffer *sky_image; /* like textures, it serves all lightings */
} geometry;

/* The FEATURE_ bits with which a scene's kernels are built. */
unsigned features_of(const lambert_scene *scene);

/* Fills a zeroed geometry, which needs geometry_release even on failure. */
lambert_status geometry_build(job *j, const lambert_scene *scene, geometry *g);
void geometry_release(geometry *g);

/* Warns of what an edit or another frame has misplaced, if that changes any of the `results` and
 * the last check did not find the same. */
lambert_status geometry_check_moves(const job *j, const lambert_scene *scene, unsigned results,
                                    geometry *g);

static inline bool has_lobes(const geometry *g) {
    return g->features & LOBE_FEATURES;
}

/* Gives each triangle's smooth_triangle, or none if the scene has no vertex normals. The buffer is
 * the geometry's own, or else new in `pool`. */
lambert_status geometry_normals(job *j, const lambert_scene *scene, const geometry *g,
                                device_pool *pool, device_buffer **normals);

/* Uploads the mesh's triangle attributes again, after the host has changed them. */
lambert_status geometry_update_attributes(const job *j, const geometry *g);

/* Starts a launch of a kernel whose first parameters are GEOMETRY_ARGS. */
device_launch ray_launch(const geometry *g, const char *kernel, size_t items, double rays_per_item);

/* Creates or replaces the materials with their textures. */
lambert_status materials_upload(job *j, const lambert_scene *scene, geometry *g);

/* Uploads only the materials' reflectance and emission. */
lambert_status materials_update_colors(job *j, const lambert_scene *scene, const geometry *g);

/* Counts the texels of all mipmaps at full size. */
lambert_status texels_count(const lambert_scene *scene, uint64_t *count, arena *scratch,
                            lambert_error *error);

#endif
