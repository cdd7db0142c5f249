/* View factors by counting Embree's rays, with nothing of the engine's: starts and directions come
 * from Halton's sequence, in double precision. Faces must not coincide where they are in view. */
#ifndef TESTS_REFERENCE_FACTORS_H
#define TESTS_REFERENCE_FACTORS_H

#include "scene/scene.h"
#include "tests/reference/oracle.h"

typedef struct factor_reference {
    const lambert_scene *scene;
    arena memory;
    vec3 *corners; /* from the scene's middle */
    double ray_offset_m;
    oracle rays;
} factor_reference;

/* Call factor_reference_release afterwards, also if this fails. */
lambert_status factor_reference_build(const lambert_scene *scene, factor_reference *r,
                                      lambert_error *error);
void factor_reference_release(factor_reference *r);

/* The factors from one face or material, by its index in the scene, to all `count` of them and then
 * to the sky, the ground and backs. `row` lasts as long as `r`. */
lambert_status factor_reference_row(factor_reference *r, lambert_grouping by, size_t from,
                                    size_t count, size_t rays, double **row, lambert_error *error);

#endif
