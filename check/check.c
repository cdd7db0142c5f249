#include "check/check.h"

#include "base/locale.h"
#include "scene/shape/outline.h"
#include "scene/shape/units.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

lambert_finding *report_finding(inspection *in, const char *kind, const char *advice, vec3 position,
                                const char *where, ...) {
    lambert_finding *finding = &in->checkup->findings[in->checkup->finding_count];
    if (in->checkup->finding_count > 0 && strcmp(finding[-1].kind, kind) == 0) {
        finding[-1].count++;
        return &finding[-1];
    }
    in->checkup->finding_count++;
    *finding = (lambert_finding){.kind = kind, .count = 1};
    vec_store(position, finding->position);
    snprintf(finding->advice, sizeof finding->advice, "%s", advice);
    va_list values;
    va_start(values, where);
    plain_vprint(finding->where, sizeof finding->where, where, values);
    va_end(values);
    return finding;
}

static void describe(const inspection *in) {
    const lambert_scene *scene = in->scene;
    lambert_checkup *checkup = in->checkup;
    vec_store(scene->outline->bounds.min, checkup->min);
    vec_store(scene->outline->bounds.max, checkup->max);
    checkup->triangles = scene->triangle_count;
    checkup->material_count = scene->material_count;
    for (size_t i = 0; i < scene->material_count; i++) {
        checkup->materials[i].name = scene->materials[i].name;
        vec_store(material_mean_reflectance(&scene->materials[i]),
                  checkup->materials[i].reflectance);
        vec_store(material_mean_emission(&scene->materials[i]), checkup->materials[i].emission);
        vec_store(scene->materials[i].glass.transmittance, checkup->materials[i].transmittance);
    }
    const mesh *m = &in->mesh;
    for (size_t i = 0; i < m->count; i++)
        checkup->materials[m->attributes[i].material].area_m2 += m->triangles[i].area_m2;
}

static void check_whole(inspection *in) {
    const lambert_scene *scene = in->scene;
    units_warning warning;
    if (units_look_wrong(scene, &warning))
        report_finding(in, "wrong_units", warning.advice, box_centre(scene->main_object.bounds),
                       "%s", warning.reason);
    if (!scene_has_light(scene))
        report_finding(in, "no_light", "Add " ANY_LIGHT ".", box_centre(scene->outline->bounds),
                       "nothing in the scene gives light");
}

static lambert_status inspect(inspection *in) {
    TRY(mesh_build(in->scene, &in->mesh, &in->kept, &in->scratch, in->error));
    arena_release(&in->scratch);
    in->world.mesh = &in->mesh;
    TRY(bvh_build(&in->mesh, &in->world.tree, &in->kept, in->error));
    describe(in);
    check_whole(in);
    check_solids(in);
    check_uplight(in);
    TRY(check_faces(in));
    return forecast_run(in);
}

lambert_status lambert_check(const lambert_scene *scene, lambert_checkup **checkup,
                             lambert_error *error) {
    *checkup = calloc(1, sizeof **checkup + scene->material_count * sizeof *(*checkup)->materials);
    if (!*checkup)
        return FAIL(error, LAMBERT_OUT_OF_MEMORY, "out of memory");
    (*checkup)->materials = (lambert_material *)(void *)(*checkup + 1);
    inspection in = {.scene = scene, .checkup = *checkup, .error = error};
    lambert_status status = inspect(&in);
    arena_release(&in.scratch);
    arena_release(&in.kept);
    if (status != LAMBERT_OK) {
        free(*checkup);
        *checkup = NULL;
    }
    return status;
}
