#include "sim/geometry/findings.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/locale.h"
#include "base/sampling.h"
#include "base/text.h"
#include "scene/config/config.h"
#include "scene/material/surface.h"

lambert_finding *report_finding(finding_list *list, const char *kind, const char *advice,
                                vec3 position, const char *where, ...) {
    for (lambert_finding *known = list->items; known < list->items + list->count; known++) {
        if (strcmp(known->kind, kind) == 0) {
            known->count++;
            return known;
        }
    }
    lambert_finding *finding = &list->items[list->count++];
    *finding = (lambert_finding){.kind = kind, .count = 1};
    vec_store(position, finding->position);
    snprintf(finding->advice, sizeof finding->advice, "%s", advice);
    va_list values;
    va_start(values, where);
    plain_vprint(finding->where, sizeof finding->where, where, values);
    va_end(values);
    return finding;
}

/* ---- Transparent models ---- */

enum { OPACITY_SAMPLES = 1024 };

/* The clearest pane stops twice this fraction of the light, by reflection alone. */
#define MIN_OPACITY 0.04

static bool is_transparent(const lambert_scene *scene, size_t first, size_t count) {
    uint64_t random = 0;
    for (size_t i = 0; i < max_size(count, OPACITY_SAMPLES); i++) {
        double root = sqrt(next_random(&random)), along = next_random(&random);
        if (surface_at(scene, first + i % count, root * along, root * (1 - along)).opacity >=
            MIN_OPACITY)
            return false;
    }
    return true;
}

/* A section's nodes follow its root, and so do their parts. */
static void check_transparency(const scene_check *in) {
    const lambert_scene *scene = in->scene;
    for (size_t root = 0, next = 1, part = 0, first = 0; root < scene->node_count; root = next++) {
        while (next < scene->node_count && scene->nodes[next].parent != NO_PARENT)
            next++;
        while (part < scene->part_count && scene->parts[part].node < next)
            part++;
        size_t end =
            part < scene->part_count ? scene->parts[part].first_triangle : scene->triangle_count;
        const char *name = scene->nodes[root].name;
        if (end > first &&
            names_find_exact(&scene->config->names[SECTION_MODEL], name) != NAME_MISSING &&
            is_transparent(scene, first, end - first))
            report_finding(in->findings, "transparent_models",
                           "Nothing of it shows or casts a shadow. Its exporter may have swapped "
                           "opacity and transparency; give its materials transmittance = 0.",
                           scene->positions[scene->triangles[first].vertex[0]], "model \"%.100s\"",
                           name);
        first = end;
    }
}

lambert_status check_geometry(scene_check *in, arena *scratch, lambert_error *error) {
    check_transparency(in);
    check_placement(in);
    return check_mesh_faces(in, scratch, error);
}

/* ---- Warnings ---- */

enum { FOR_ALL = FOR_PICTURES | FOR_SENSORS | FOR_SURFACES };

unsigned results_of(lambert_focus focus) {
    static const unsigned results[] = {[LAMBERT_FOCUS_ALL] = FOR_ALL,
                                       [LAMBERT_FOCUS_CAMERAS] = FOR_PICTURES,
                                       [LAMBERT_FOCUS_SENSORS] = FOR_SENSORS,
                                       [LAMBERT_FOCUS_SURFACES] = FOR_SURFACES};
    return results[focus];
}

static unsigned results_changed_by(const char *kind) {
    return text_after(kind, "cameras") ? FOR_PICTURES
           : text_after(kind, "grids") ? FOR_SENSORS
           : text_after(kind, "rooms") ? FOR_SURFACES
                                       : FOR_ALL;
}

void warn_of_findings(const lambert_scene *scene, const finding_list *findings, unsigned results,
                      const lambert_listener *listener) {
    char frame[40] = "";
    if (scene->is_animated)
        snprintf(frame, sizeof frame, " in frame %ld", scene->frame);
    for (const lambert_finding *f = findings->items; f < findings->items + findings->count; f++)
        if (results & results_changed_by(f->kind))
            report_warning(listener, "%s: %s%s: %s%s. %s", scene->path, f->kind, frame, f->where,
                           f->count > 1 ? " and others, which check counts" : "", f->advice);
}
