/* Puts the scene's materials, lamps, emitting triangles, sun and sky on the device. */
#ifndef SIM_LIGHTS_LIGHTS_H
#define SIM_LIGHTS_LIGHTS_H

#include "sim/solution.h"

/* Materials, and the triangles that emit. Sources must be selected anew afterwards. */
lambert_status surfaces_upload(lambert_solution *solution, lambert_error *error);

/* Sends the materials again, which is enough if only reflectances have changed. */
lambert_status materials_update(const lambert_solution *solution, lambert_error *error);

/* What shines. */
typedef struct sources {
    const scene_light *lights;
    size_t light_count;
    scene_sun sun;
    scene_sky sky;
    bool emitters;
} sources;

static inline sources sources_of(const lambert_scene *scene) {
    return (sources){scene->lights, scene->light_count, scene->sun, scene->sky, true};
}

/* Later kernels see these sources alone. Lamps that are off are left out. */
lambert_status sources_select(lambert_solution *solution, const sources *chosen,
                              lambert_error *error);

/* Both, with all of the scene's sources. */
lambert_status sources_upload(lambert_solution *solution, lambert_error *error);

bool has_sky(const lambert_solution *solution);

/* The sun, or lamps few enough to be evaluated one by one. */
bool has_enumerated_lights(const lambert_solution *solution);

/* Emitting surfaces, or so many lamps that they are sampled. */
bool has_sampled_lights(const lambert_solution *solution);

#endif
