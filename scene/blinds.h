/* Groups of blinds. A closed one is a sheet just inside the glass that it covers. */
#ifndef SCENE_BLINDS_H
#define SCENE_BLINDS_H

#include "scene/shape/triangle_tree.h"

#define NO_BLINDS SIZE_MAX

/* The group whose glass a ray crosses first within `length_m`, or NO_BLINDS. */
size_t first_blinds_crossed(const lambert_scene *scene, vec3 origin, vec3 direction,
                            double length_m);

/* The variant of a scene in which some groups are closed; see scene/variants.h. */
lambert_status scene_with_blinds(const lambert_scene *scene, const bool *closed,
                                 lambert_scene **variant, lambert_error *error);

#endif
