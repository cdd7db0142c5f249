/* Decides when an edited scene needs new patches. Patches are fine where the cameras looked, and
 * where light passed narrow gaps, when they were laid out. */
#ifndef SIM_TRANSPORT_REMESH_H
#define SIM_TRANSPORT_REMESH_H

#include "sim/transport/transport.h"

/* Whether patches laid out for `scene`, which has the same structure, would be clearly better. Runs
 * stages of its own. */
lambert_status transport_needs_remeshing(job *j, const lambert_scene *scene, const geometry *g,
                                         transport *t, bool *needs);

#endif
