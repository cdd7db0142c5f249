#include "app/thermal.h"

#include <math.h>

#include "base/paths.h"

/* In the order of lambert_grouping. */
const flag surface_kind_flag = {
    .name = "--by",
    .choices = (const char *const[]){"material", "object", "face", NULL},
    .help = "What a surface is. Default: material, but face for a .vs3 file.",
};

lambert_grouping chosen_grouping(const job *task) {
    if (flag_value(task->given, &surface_kind_flag))
        return (lambert_grouping)flag_choice(task->given, &surface_kind_flag);
    for (size_t i = 0; lambert_scene_file(task->scene, i); i++)
        if (path_has_extension(lambert_scene_file(task->scene, i), ".vs3"))
            return LAMBERT_BY_FACE;
    return LAMBERT_BY_MATERIAL;
}

static void note_balance(job *task) {
    lambert_balance sums = lambert_heat_balance(task->heat);
    task->figures.has_balance = true;
    task->figures.balance = sums;
    char text[256];
    snprintf(text, sizeof text,
             "surfaces lose %.7g W and gain %.7g W, the surroundings %s %.7g W, and %.2g W are "
             "left over",
             sums.lost_w, sums.gained_w, sums.to_surroundings_w < 0 ? "lose" : "gain",
             fabs(sums.to_surroundings_w), sums.lost_w - sums.gained_w - sums.to_surroundings_w);
    job_note(task, "energy balance", text);
}

lambert_status job_solve_heat(job *task, bool only_sky_view, lambert_error *error) {
    TRY(job_open_device(task, error));
    lambert_heat_options options = lambert_heat_defaults();
    options.only_sky_view = only_sky_view;
    options.listener = console_listener(&task->screen);
    TRY(lambert_solve_heat(task->device, task->scene, &options, &task->heat, error));
    task->figures = (figures){.device = *lambert_device_describe(task->device),
                              .stats = lambert_heat_stats(task->heat)};
    if (!only_sky_view)
        note_balance(task);
    return LAMBERT_OK;
}
