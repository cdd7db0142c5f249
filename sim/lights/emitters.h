/* The emitting triangles on the device, in a light tree. */
#ifndef SIM_LIGHTS_EMITTERS_H
#define SIM_LIGHTS_EMITTERS_H

#include "sim/geometry/geometry.h"

/* Zeroed, it is ready for emitters_upload. */
typedef struct emitter_set {
    device_pool pool;
    const lambert_scene *scene; /* retained: the one whose emitters these are, or NULL */
    device_buffer *triangles, *tree;
    device_buffer *leaves; /* see EMITTER_SUBDIVIDED; NULL until the upload is complete */
} emitter_set;

/* Replaces the set by a scene's emitters, or by none if `scene` is NULL. A set that already has the
 * same emission is kept, since its tree is slow to build. */
lambert_status emitters_upload(job *j, const lambert_scene *scene, const mesh *m, emitter_set *set);
void emitters_release(emitter_set *set);

#endif
