/* A lighting on the device: lamps, emitting triangles, sun and sky. Kernels see the lights that
 * their launch is given, so any number of lightings can exist side by side. */
#ifndef SIM_LIGHTS_LIGHTS_H
#define SIM_LIGHTS_LIGHTS_H

#include "sim/transport/transport.h"

/* Any choice of light sources, on the host. */
typedef struct lighting {
    const scene_light *lamps;
    size_t lamp_count;
    scene_sun sun;
    scene_sky sky;
    bool has_emitters;   /* whether the scene's emitting materials shine */
    bool is_for_patches; /* alone, which need no sharp shadows */
} lighting;

/* All of a scene's sources. */
lighting lighting_of(const lambert_scene *scene);

/* The emitting triangles, in a light tree. Zeroed, the set is ready for emitters_upload. */
typedef struct emitter_set {
    device_pool pool;
    const lambert_scene *scene; /* retained: the one whose emitters these are, or NULL */
    arena memory;
    uint space_count, *own_nodes; /* see light_tree */
    device_buffer *triangles, *tree;
    device_buffer *leaves; /* see EMITTER_SUBDIVIDED; NULL until the upload is complete */
} emitter_set;

/* Replaces the set by a scene's emitters, or by none if `scene` is NULL. A set that already has the
 * same emission is kept, since its tree is slow to build. */
lambert_status emitters_upload(job *j, const lambert_scene *scene, const geometry *g,
                               const transport *t, emitter_set *set);
void emitters_release(emitter_set *set);

/* The photons of a lighting that specular lobes reflect; see sim/receivers/caustics.h. */
typedef struct caustics {
    caustic_plan plan;
    device_buffer *sunlit, *source_starts, *strata; /* NULL until they are aimed */
    uint batches;                                   /* in the maps, of CELL_POINTS */
    device_buffer *all, *unimaged;        /* maps, by node: with and without the image lights */
    device_buffer *texel_starts, *texels; /* see caustic_texels; NULL if there are none */
    device_buffer *dropped;               /* of the first photons; see dropped_photons.h */
} caustics;

/* Zeroed, it is empty and ready for lights_upload. */
typedef struct lights {
    device_pool pool;
    unsigned features; /* that kernels need for these lights */
    light_setup header;
    device_buffer *setup; /* the device's copy of the header */
    device_buffer *lamps, *tables, *lamp_tree;
    emitter_set emitters;
    device_buffer *own_lights; /* by space: its nodes in the two trees */
    caustics caustics;

    /* By space: boxes through which much of this light arrives; see sim/receivers/portals.h */
    device_buffer *portals;
    bool has_portals;
    double unguided_variance; /* of one ray, relative, in the space that needs its portals most */
} lights;

/* Replaces the lights, and forgets their portals. Lamps that are off are left out. */
lambert_status lights_upload(job *j, const lambert_scene *scene, const geometry *g,
                             const transport *t, lighting sources, lights *l);
void lights_release(lights *l);

/* Appends the arguments that LIGHT_ARGS declares. */
void launch_lights(device_launch *launch, const geometry *g, const lights *l);

bool has_sky(const lights *l);

/* Whether there is a sun, or lamps that are evaluated one by one. */
bool has_enumerated_lights(const lights *l);

/* Whether there are emitting surfaces, or lamps that are drawn at random. */
bool has_sampled_lights(const lights *l);

#endif
