/* A scene's findings, from rays and searches on the host. `check` lists them all, and every solve
 * looks briefly for those that change its result. */
#ifndef SIM_GEOMETRY_FINDINGS_H
#define SIM_GEOMETRY_FINDINGS_H

#include "sim/geometry/search.h"

typedef struct finding_list {
    size_t count;
    lambert_finding *items; /* with room for LAMBERT_MAX_FINDINGS */
} finding_list;

typedef struct scene_check {
    const lambert_scene *scene;
    const host_bvh *host;
    finding_list *findings;
    bool is_brief; /* tests only a sample of the lights, and the overlaps that change the light */
    const lambert_scene *before; /* if not NULL, its lamps need no second test */
    size_t overlays;             /* set by check_mesh_faces */
} scene_check;

/* Adds a finding with a count of 1, or counts one more if there is one of the same kind.
 * `kind` must be static. */
lambert_finding *report_finding(finding_list *list, const char *kind, const char *advice,
                                vec3 position, const char *where, ...) PRINTF_LIKE(5, 6);

/* Adds all findings that need the mesh. */
lambert_status check_geometry(scene_check *in, arena *scratch, lambert_error *error);

/* The parts of check_geometry, in placement.c and faces.c. */
void check_placement(const scene_check *in);
lambert_status check_mesh_faces(scene_check *in, arena *scratch, lambert_error *error);

/* Whether a lamp or a sensor of an edit or another frame is not as it was before. */
bool has_moves(const lambert_scene *scene, const lambert_scene *before);

/* What a run yields, as bits. */
enum { FOR_PICTURES = 1, FOR_SENSORS = 2, FOR_SURFACES = 4 };

unsigned results_of(lambert_focus focus);

/* Warns of the findings that change any of those results. */
void warn_of_findings(const lambert_scene *scene, const finding_list *findings, unsigned results,
                      const lambert_listener *listener);

#endif
