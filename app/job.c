#include "app/job.h"
#include "base/clock.h"

#include <stdlib.h>

#include "app/outputs.h"
#include "app/stats.h"

const flag camera_flag = {
    .name = "--camera",
    .value = "NAME",
    .help = "The camera to look through. Default: the first.",
};
const flag quality_flag = {
    .name = "--quality",
    .choices = (const char *const[]){"draft", "normal", "final", NULL},
    .help = "Trade time for accuracy. Default: the scene's, else normal.",
};
const flag device_flag = {
    .name = "--device",
    .value = "DEVICE",
    .help = "cpu, gpu, or a number or part of a name from 'lambert devices'. Default: the best "
            "GPU, else the CPU.",
};
const flag set_flag = {
    .name = "--set",
    .value = "SECTION.KEY=VALUE",
    .help = "Override a key of the scene; see 'lambert help keys'. May repeat.",
};
const flag cache_flag = {
    .name = "--cache",
    .value = "DIR",
    .help = "Keep the light's links (form factors) in this folder, and reuse them when they would "
            "be the same.",
};
const flag stats_flag = {
    .name = "--stats",
    .value = "FILE",
    .help = "Write sizes, rays and times as JSON.",
    .names_output = true,
};

static lambert_status load_scene(job *task, lambert_error *error) {
    const arguments *given = task->given;
    task->settings = calloc(given->use_count + 1, sizeof *task->settings);
    if (!task->settings)
        return OUT_OF_MEMORY(error);
    lambert_scene_options *options = &task->reading;
    options->settings = task->settings;
    options->listener = console_listener(&task->screen);
    for (size_t i = 0; i < given->use_count; i++)
        if (given->uses[i].flag == &set_flag)
            task->settings[options->setting_count++] = given->uses[i].value;

    const char *quality = flag_value(given, &quality_flag);
    if (quality) { /* comes last, because a flag beats --set */
        snprintf(task->quality, sizeof task->quality, "solver.quality=%s", quality);
        task->settings[options->setting_count++] = task->quality;
    }
    return lambert_scene_load(given->operands[0], options, &task->scene, error);
}

void job_note(job *task, const char *label, const char *text) {
    console_note(&task->screen, label, text);
}

lambert_status job_open_device(job *task, lambert_error *error) {
    TRY(ranks_agree(&task->ranks, opener_take(&task->opening, &task->device, error), NULL, error));
    job_note(task, "device", lambert_device_describe(task->device)->name);
    return LAMBERT_OK;
}

lambert_status job_solve(job *task, lambert_focus focus, lambert_error *error) {
    TRY(job_open_device(task, error));
    lambert_solve_options options = lambert_solve_defaults();
    options.lit_once = true;
    options.focus = focus;
    options.cache_folder = flag_value(task->given, &cache_flag);
    options.listener = console_listener(&task->screen);
    return lambert_solve(task->device, task->scene, &options, &task->solution, error);
}

static lambert_status run_stages(job *task, job_work *work, lambert_error *error) {
    double start = now_s();
    TRY(load_scene(task, error));
    task->load_seconds = now_s() - start;
    TRY(check_outputs_spare(task->given, task->scene, error));
    TRY(work(task, error));
    TRY(flush_results(error));
    task->total_seconds = now_s() - start;
    if (task->solution)
        task->figures = (figures){.device = *lambert_device_describe(task->device),
                                  .stats = lambert_solution_stats(task->solution)};
    const char *stats_path = flag_value(task->given, &stats_flag);
    return stats_path && !is_follower() ? write_stats(task, stats_path, error) : LAMBERT_OK;
}

/* FNV-1a, over the text and its end. */
static uint64_t mix_in(uint64_t hash, const char *text) {
    do
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    while (*text++);
    return hash;
}

/* Each rank may have its own device and cache. */
static uint64_t errand_of(const arguments *given) {
    uint64_t hash = mix_in(mix_in(0xcbf29ce484222325, given->command_name), given->operands[0]);
    for (const flag_use *use = given->uses; use < given->uses + given->use_count; use++)
        if (use->flag != &device_flag && use->flag != &cache_flag)
            hash = mix_in(mix_in(hash, use->flag->name), use->value);
    return hash;
}

static exit_status run(const arguments *given, job_work *work, bool opens_device,
                       bool needs_light) {
    job task = {.given = given,
                .screen = console_open(flag_value(given, &quiet_flag) != NULL),
                .reading = lambert_scene_defaults()};
    task.reading.needs_no_light = !needs_light;
    lambert_error error;
    lambert_status status =
        opens_device ? ranks_start(&task.ranks, errand_of(given), &error) : LAMBERT_OK;
    if (status == LAMBERT_OK && opens_device)
        opener_start(&task.opening, flag_value(given, &device_flag), &task.ranks.crew);
    if (status == LAMBERT_OK)
        status = run_stages(&task, work, &error);
    console_erase_bar(&task.screen);
    status = ranks_agree(&task.ranks, status, NULL, &error);
    exit_status result =
        task.ranks.has_failed && is_follower() ? EXIT_DONE : report(status, &error);
    if (task.has_busy_threads)
        _Exit((int)result);
    lambert_solution_destroy(&task.solution);
    lambert_heat_destroy(&task.heat);
    lambert_device_destroy(&task.device);
    opener_abandon(&task.opening);
    lambert_scene_destroy(&task.scene);
    free(task.settings);
    ranks_finish(&task.ranks);
    return result;
}

exit_status job_run(const arguments *given, job_work *work) {
    return run(given, work, true, true);
}

exit_status job_run_without_device(const arguments *given, job_work *work) {
    return run(given, work, false, true);
}

exit_status job_run_unlit(const arguments *given, job_work *work) {
    return run(given, work, true, false);
}
