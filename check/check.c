/* lambert_check: a scene's summary, its findings, and the cost of a run. */
#include "check/check.h"

#include "scene/shape/outline.h"

#include <stdlib.h>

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

static lambert_status inspect(inspection *in) {
    TRY(mesh_build(in->scene, &in->mesh, &in->kept, &in->scratch, in->error));
    arena_release(&in->scratch);
    in->host.mesh = &in->mesh;
    TRY(bvh_build(&in->mesh, &in->host.tree, &in->kept, in->error));
    describe(in);
    check_setup(in);
    TRY(check_faces(in));
    return forecast_costs(in);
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
