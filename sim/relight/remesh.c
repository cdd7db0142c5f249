#include "sim/relight/remesh.h"

#include "scene/changes.h"
#include "sim/transport/mesh_error.h"

/* They are outgrown when their error has grown by this factor, against the least possible. */
#define MOST_MISFIT 1.25

/* Of two coincident fronts an emitter wins, and patches lie on the winner. */
static bool may_have_new_winners(const lambert_solution *s) {
    const mesh *m = &s->mesh;
    bool contested = false;
    for (size_t i = 0; i < m->count; i++)
        contested |= m->attributes[i].coplanar_losses & 1;
    return contested && !same_emitters(s->scene, s->laid_for);
}

static lambert_status misfit_to(lambert_solution *s, const lambert_scene *scene, double *misfit,
                                lambert_error *error) {
    const lambert_scene *own = s->scene;
    s->scene = scene;
    stage step = stage_begin(s, "patches");
    lambert_status status =
        stage_end(&step, patches_misfit(s, misfit, &step.scratch, error), error);
    s->scene = own;
    return status;
}

lambert_status solution_is_outgrown(lambert_solution *s, bool *outgrown, lambert_error *error) {
    *outgrown = may_have_new_winners(s);
    if (*outgrown || s->scene == s->laid_for)
        return LAMBERT_OK;
    double misfit;
    if (s->laid_misfit == 0)
        TRY(misfit_to(s, s->laid_for, &s->laid_misfit, error));
    TRY(misfit_to(s, s->scene, &misfit, error));
    *outgrown = misfit > MOST_MISFIT * s->laid_misfit;
    return LAMBERT_OK;
}
