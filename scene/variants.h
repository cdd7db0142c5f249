/* Variants of a scene that a method solves on the way to its result. They share all else with the
 * scene, which they keep alive. They are still, and cannot be edited or saved. */
#ifndef SCENE_VARIANTS_H
#define SCENE_VARIANTS_H

#include "scene/scene.h"

/* A variant that differs in nothing yet. */
lambert_status variant_create(const lambert_scene *scene, lambert_scene **variant,
                              lambert_error *error);

/* The only light is a white sky of 1 cd/m2, over a ground of `ground_cd_m2`. */
lambert_status scene_under_uniform_sky(const lambert_scene *scene, double ground_cd_m2,
                                       lambert_scene **variant, lambert_error *error);

/* The sources have other colours; see scene_color. Dark lamps are left out. */
lambert_status scene_with_colors(const lambert_scene *scene, const vec3 *colors,
                                 lambert_scene **variant, lambert_error *error);

#endif
