#include "render/preview/model.h"

#include <stdlib.h>

#include "render/camera.h"

extern const device_source preview_kernels;

static lambert_status equip(lit_model *m, workspace *scratch, lambert_error *error) {
    lambert_solution *s = m->light.solution;
    TRY(blend_create(&m->blend, s, error));
    TRY(tracer_create(&m->tracer, s, error));
    return upload_normals(s, &m->normals, &s->kept.device, &scratch->host, error);
}

lambert_status lit_model_create(lambert_device *device, const lambert_scene *scene,
                                const lambert_listener *listener, bool cancellable,
                                lit_model **created, lambert_error *error) {
    lit_model *m = *created = calloc(1, sizeof *m);
    if (!m)
        return FAIL(error, LAMBERT_OUT_OF_MEMORY, "out of memory");
    lambert_listener while_laying = *listener;
    while_laying.cancelled = cancellable ? listener->cancelled : NULL;
    TRY(live_create(&m->light, device, scene, &while_laying, error));
    m->light.listener = *listener;
    lambert_solution *s = m->light.solution;
    TRY(solution_compile(s, &preview_kernels, error));
    stage step = stage_begin(s, "patches");
    return stage_end(&step, equip(m, &step.scratch, error), error);
}

void lit_model_destroy(lit_model **doomed, lambert_stats *spent) {
    lit_model *m = *doomed;
    if (!m)
        return;
    if (m->light.solution)
        stages_add(spent, &m->light.solution->stats);
    live_release(&m->light);
    free(m);
    *doomed = NULL;
}
