/* What two scenes have in common, and so which work on one holds for the other. */
#ifndef SCENE_CHANGES_H
#define SCENE_CHANGES_H

#include "scene/scene.h"

/* Whether one mesh with its textures, and patches of the same number and seed, serve both. */
bool same_structure(const lambert_scene *a, const lambert_scene *b);

/* These compare scenes of the same structure. */
bool same_reflectance(const lambert_scene *a, const lambert_scene *b);
bool same_texel_limits(const lambert_scene *a,
                       const lambert_scene *b); /* that limit their paints */
bool same_emission(const lambert_scene *a, const lambert_scene *b);
bool same_emitters(const lambert_scene *a, const lambert_scene *b); /* however bright */
bool same_lighting(const lambert_scene *a, const lambert_scene *b); /* lamps, sun and sky */
bool same_outcome(const lambert_scene *a, const lambert_scene *b);  /* the light on every patch */

bool same_sun(scene_sun a, scene_sun b);
bool same_pattern(const sky_pattern *a, const sky_pattern *b);
bool same_sky(scene_sky a, scene_sky b);
bool same_beam(const scene_light *a, const scene_light *b); /* however bright */
bool same_light(const scene_light *a, const scene_light *b);

/* However exposed. */
bool same_view(const scene_camera *a, const scene_camera *b);

#endif
