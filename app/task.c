#include "app/task.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>

#include "app/json.h"
#include "base/clock.h"
#include "base/paths.h"

/* ---- Opening the device in the background ---- */

/* PoCL's compiler replaces the thread's signal stack, and a sanitizer would free the new one as its
 * own when the thread ends. */
static void *open_device(void *user) {
    device_request *request = user;
    stack_t own;
    bool has_stack = sigaltstack(NULL, &own) == 0;
    request->status = lambert_device_open_in_crew(request->choice, request->crew, &request->device,
                                                  &request->error);
    if (has_stack)
        (void)sigaltstack(&own, NULL);
    return NULL;
}

static void device_request_start(device_request *request, const char *choice,
                                 const lambert_crew *crew) {
    *request = (device_request){.choice = choice, .crew = crew};
    request->is_running = pthread_create(&request->thread, NULL, open_device, request) == 0;
    if (!request->is_running)
        open_device(request);
}

/* Waits for the request, and hands over its device or its failure. */
static lambert_status device_request_wait(device_request *request, lambert_device **device,
                                          lambert_error *error) {
    if (request->is_running)
        pthread_join(request->thread, NULL);
    request->is_running = false;
    *device = request->device;
    request->device = NULL;
    if (request->status != LAMBERT_OK)
        *error = request->error;
    return request->status;
}

/* ---- The file of --stats ---- */

static bool add_totals(cJSON *document, const lambert_stats *stats) {
    return cJSON_AddNumberToObject(document, "triangles", (double)stats->triangles) &&
           cJSON_AddNumberToObject(document, "patches", (double)stats->patches) &&
           cJSON_AddNumberToObject(document, "links", (double)stats->links) &&
           cJSON_AddNumberToObject(document, "sweeps", (double)stats->sweeps) &&
           cJSON_AddNumberToObject(document, "probes", (double)stats->probes) &&
           cJSON_AddNumberToObject(document, "residual", stats->residual) &&
           cJSON_AddNumberToObject(document, "interactions_per_second",
                                   stats->interactions_per_second) &&
           cJSON_AddNumberToObject(document, "device_bytes", (double)stats->device_bytes) &&
           cJSON_AddNumberToObject(document, "link_bytes", (double)stats->link_bytes);
}

static bool add_stages(cJSON *document, const command_task *task, const lambert_stats *stats) {
    cJSON *seconds = cJSON_AddObjectToObject(document, "seconds");
    cJSON *rays = cJSON_AddObjectToObject(document, "rays");
    bool added = rays && cJSON_AddNumberToObject(seconds, "load", task->load_seconds);
    for (size_t i = 0; i < stats->stage_count && added; i++) {
        const lambert_stage *stage = &stats->stages[i];
        added = cJSON_AddNumberToObject(seconds, stage->name, stage->seconds) &&
                cJSON_AddNumberToObject(rays, stage->name, (double)stage->rays);
    }
    return added && cJSON_AddNumberToObject(seconds, "write", task->write_seconds) &&
           cJSON_AddNumberToObject(seconds, "total", task->total_seconds);
}

static lambert_status write_stats(const command_task *task, const char *path,
                                  lambert_error *error) {
    const run_stats *stats = &task->stats;
    cJSON *document = cJSON_CreateObject();
    bool complete = json_add_text(document, "device", stats->device.name) &&
                    add_totals(document, &stats->solver) &&
                    add_stages(document, task, &stats->solver);
    if (complete && stats->has_error)
        complete = cJSON_AddNumberToObject(document, "error_percent", stats->error_percent);
    if (complete && stats->has_frames)
        complete = cJSON_AddNumberToObject(document, "frames_per_second", stats->frames_per_second);
    if (complete && stats->has_closure)
        complete = cJSON_AddNumberToObject(document, "row_error_mean", stats->closure.mean) &&
                   cJSON_AddNumberToObject(document, "row_error_worst", stats->closure.worst);
    if (complete && stats->has_balance)
        complete = cJSON_AddNumberToObject(document, "lost_w", stats->balance.lost_w) &&
                   cJSON_AddNumberToObject(document, "gained_w", stats->balance.gained_w) &&
                   cJSON_AddNumberToObject(document, "to_surroundings_w",
                                           stats->balance.to_surroundings_w);
    return json_finish(document, complete, path, error);
}

/* ---- Loading, solving and running ---- */

static lambert_status load_scene(command_task *task, lambert_error *error) {
    const arguments *args = task->args;
    task->settings = calloc(args->flag_count + 1, sizeof *task->settings);
    if (!task->settings)
        return OUT_OF_MEMORY(error);
    lambert_scene_options *options = &task->scene_options;
    options->settings = task->settings;
    options->listener = console_listener(&task->terminal);
    for (size_t i = 0; i < args->flag_count; i++)
        if (args->flags[i].flag == &set_flag)
            task->settings[options->setting_count++] = args->flags[i].value;

    const char *quality = flag_value(args, &quality_flag);
    if (quality) { /* last, so that --quality overrides --set */
        snprintf(task->quality, sizeof task->quality, "solver.quality=%s", quality);
        task->settings[options->setting_count++] = task->quality;
    }
    return lambert_scene_load(args->operands[0], options, &task->scene, error);
}

void task_note(command_task *task, const char *label, const char *text) {
    console_note(&task->terminal, label, text);
}

lambert_status task_open_device(command_task *task, lambert_error *error) {
    TRY(ranks_sync(&task->ranks, device_request_wait(&task->device_request, &task->device, error),
                   NULL, error));
    task_note(task, "device", lambert_device_describe(task->device)->name);
    return LAMBERT_OK;
}

lambert_status task_solve(command_task *task, lambert_focus focus, lambert_error *error) {
    TRY(task_open_device(task, error));
    lambert_solve_options options = lambert_solve_defaults();
    options.lit_once = true;
    options.focus = focus;
    options.cache_folder = flag_value(task->args, &cache_flag);
    options.listener = console_listener(&task->terminal);
    return lambert_solve(task->device, task->scene, &options, &task->solution, error);
}

void task_end_solution(command_task *task) {
    if (!task->solution)
        return;
    double error_percent = lambert_solution_error_percent(task->solution);
    task->stats =
        (run_stats){*lambert_device_describe(task->device), lambert_solution_stats(task->solution),
                    .has_error = !isnan(error_percent), .error_percent = error_percent};
    lambert_solution_destroy(&task->solution);
}

static lambert_status run_stages(command_task *task, task_work *work, lambert_error *error) {
    double start = now_s();
    TRY(load_scene(task, error));
    task->load_seconds = now_s() - start;
    TRY(check_outputs_against_scene(task->args, task->scene, error));
    TRY(work(task, error));
    TRY(flush_results(error));
    task->total_seconds = now_s() - start;
    task_end_solution(task);
    const char *stats_path = flag_value(task->args, &stats_flag);
    return stats_path && !is_secondary_rank() ? write_stats(task, stats_path, error) : LAMBERT_OK;
}

/* FNV-1a, over a text and its terminator. */
static uint64_t hash_text(uint64_t hash, const char *text) {
    do
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    while (*text++);
    return hash;
}

/* Hashes the command line, less --device and --cache, which may differ between ranks. */
static uint64_t hash_command(const arguments *args) {
    uint64_t hash = hash_text(hash_text(0xcbf29ce484222325, args->command_name), args->operands[0]);
    for (const flag_argument *arg = args->flags; arg < args->flags + args->flag_count; arg++)
        if (arg->flag != &device_flag && arg->flag != &cache_flag)
            hash = hash_text(hash_text(hash, arg->flag->name), arg->value);
    return hash;
}

static exit_status run_task(const arguments *args, task_work *work, bool opens_device,
                            bool needs_light) {
    command_task task = {.args = args,
                         .terminal = console_open(flag_value(args, &quiet_flag) != NULL),
                         .scene_options = lambert_scene_defaults()};
    task.scene_options.needs_no_light = !needs_light;
    lambert_error error;
    lambert_status status =
        opens_device ? ranks_start(&task.ranks, hash_command(args), &error) : LAMBERT_OK;
    if (status == LAMBERT_OK && opens_device)
        device_request_start(&task.device_request, flag_value(args, &device_flag),
                             &task.ranks.crew);
    if (status == LAMBERT_OK)
        status = run_stages(&task, work, &error);
    console_erase_bar(&task.terminal);
    status = ranks_sync(&task.ranks, status, NULL, &error);
    exit_status result =
        task.ranks.has_failed && is_secondary_rank() ? EXIT_DONE : report(status, &error);
    if (task.has_busy_threads)
        _Exit((int)result);
    lambert_solution_destroy(&task.solution);
    lambert_heat_destroy(&task.heat);
    lambert_year_destroy(&task.year);
    lambert_device_destroy(&task.device);
    /* A device that the work never took is closed, and a failure to open it is ignored. */
    if (device_request_wait(&task.device_request, &task.device, &error) == LAMBERT_OK)
        lambert_device_destroy(&task.device);
    lambert_scene_destroy(&task.scene);
    free(task.settings);
    ranks_finish(&task.ranks);
    return result;
}

exit_status task_run(const arguments *args, task_work *work) {
    return run_task(args, work, true, true);
}

exit_status task_run_without_device(const arguments *args, task_work *work) {
    return run_task(args, work, false, true);
}

exit_status task_run_unlit_without_device(const arguments *args, task_work *work) {
    return run_task(args, work, false, false);
}

exit_status task_run_unlit(const arguments *args, task_work *work) {
    return run_task(args, work, true, false);
}

/* ---- View factors and heat ---- */

/* The choices are in the order of lambert_grouping. */
const flag surface_kind_flag = {
    .name = "--by",
    .choices = (const char *const[]){"material", "object", "face", NULL},
    .help = "What a surface is. Default: material, but face for a .vs3 file.",
};

lambert_grouping chosen_grouping(const command_task *task) {
    if (flag_value(task->args, &surface_kind_flag))
        return (lambert_grouping)flag_choice(task->args, &surface_kind_flag);
    for (size_t i = 0; lambert_scene_file(task->scene, i); i++)
        if (path_has_extension(lambert_scene_file(task->scene, i), ".vs3"))
            return LAMBERT_BY_FACE;
    return LAMBERT_BY_MATERIAL;
}

static void note_balance(command_task *task) {
    lambert_balance sums = lambert_heat_balance(task->heat);
    task->stats.has_balance = true;
    task->stats.balance = sums;
    char text[256];
    snprintf(text, sizeof text,
             "surfaces lose %.7g W and gain %.7g W, the surroundings %s %.7g W, and %.2g W are "
             "left over",
             sums.lost_w, sums.gained_w, sums.to_surroundings_w < 0 ? "lose" : "gain",
             fabs(sums.to_surroundings_w), sums.lost_w - sums.gained_w - sums.to_surroundings_w);
    task_note(task, "energy balance", text);
}

lambert_status task_solve_heat(command_task *task, bool only_sky_view, lambert_error *error) {
    TRY(task_open_device(task, error));
    lambert_heat_options options = lambert_heat_defaults();
    options.only_sky_view = only_sky_view;
    options.listener = console_listener(&task->terminal);
    TRY(lambert_solve_heat(task->device, task->scene, &options, &task->heat, error));
    task->stats = (run_stats){.device = *lambert_device_describe(task->device),
                              .solver = lambert_heat_stats(task->heat)};
    if (!only_sky_view)
        note_balance(task);
    return LAMBERT_OK;
}
