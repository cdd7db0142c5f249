#include "bench/scaling.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "bench/apart.h"
#include "bench/bench.h"
#include "bench/edit.h"
#include "bench/relief.h"

#define ROOM SOURCE_DIR "/bench/room.ini"

/* The smaller sizes; the patches' depends on the device. */
enum { CPU_PATCHES = 40000, GPU_PATCHES = 1000000, LEAST_TRIANGLES = 100000 };
enum { MOST_SETTINGS = 4 };

typedef enum growth { PATCHES, TRIANGLES, SENSORS, PIXELS, LAMPS } growth;

typedef struct row {
    const char *group, *key;
    growth grows;
    task task;
    const char *settings[2][MOST_SETTINGS]; /* of the smaller problem and the larger */
} row;

/* The same flux in all. */
#define THOUSAND_LAMPS                                                                             \
    {                                                                                              \
        "light.position=0.2 0.25 2.9", "light.count=50 20 1", "light.spacing=0.4 0.5 0",           \
            "light.flux=100"                                                                       \
    }

static const row rows[] = {
    {"patches", "patches", PATCHES, TASK_SOLVE, {{0}}},
    {"triangles", "triangles", TRIANGLES, TASK_RENDER, {{0}}},
    {"sensors",
     "sensors",
     SENSORS,
     TASK_MEASURE,
     {{"sensors.spacing=0.4"}, {"sensors.spacing=0.127"}}},
    {"pixels",
     "pixels",
     PIXELS,
     TASK_RENDER,
     {{"camera.width=1280", "camera.height=720"}, {"camera.width=4048", "camera.height=2277"}}},
    {"lamps", "lamps_measure", LAMPS, TASK_MEASURE, {{0}, THOUSAND_LAMPS}},
    {"lamps", "lamps_render", LAMPS, TASK_RENDER, {{0}, THOUSAND_LAMPS}},
};

typedef struct problem {
    const request *asked;
    const row *row;
    bool is_larger;
} problem;

typedef struct cost {
    lambert_device_info device;
    double size, seconds, device_bytes, process_bytes;
    double error_percent; /* only of lamps */
} cost;

/* What one problem holds. Its process ends with it, so only the files need to be removed. */
typedef struct site {
    const problem *problem;
    arena memory;
    char *folder;
    buffer relief_path;
    lambert_device *device;
    lambert_scene *scene;
    trial trial;
} site;

/* ---- One size, in its own process ---- */

static lambert_status add_relief(site *s, const char **setting, lambert_error *error) {
    const char *temporary = getenv("TMPDIR");
    buffer folder = {0}, text = {0};
    TRY(buffer_print(&s->memory, &folder, error, "%s/lambert-bench-XXXXXX",
                     temporary && *temporary ? temporary : "/tmp"));
    if (!(s->folder = mkdtemp(folder.bytes)))
        return FAIL(error, LAMBERT_WRITE_FAILED, "cannot make %s", folder.bytes);
    TRY(buffer_print(&s->memory, &s->relief_path, error, "%s/relief.obj", s->folder));
    TRY(relief_write(s->relief_path.bytes, LEAST_TRIANGLES * (s->problem->is_larger ? 10 : 1),
                     error));
    TRY(buffer_print(&s->memory, &text, error, "model.file=%s", s->relief_path.bytes));
    *setting = text.bytes;
    return LAMBERT_OK;
}

static lambert_status load(site *s, double *seconds, lambert_error *error) {
    lambert_scene_options options = s->problem->asked->scene_options;
    const char **settings, *const *own = s->problem->row->settings[s->problem->is_larger];
    TRY(ALLOCATE(&s->memory, settings, options.setting_count + MOST_SETTINGS + 1, error));
    memcpy(settings, options.settings, options.setting_count * sizeof *settings);
    options.settings = settings;
    for (size_t i = 0; i < MOST_SETTINGS && own[i]; i++)
        settings[options.setting_count++] = own[i];
    if (s->problem->row->grows == TRIANGLES)
        TRY(add_relief(s, &settings[options.setting_count++], error));
    double started_s = now_s();
    TRY(lambert_scene_load(ROOM, &options, &s->scene, error));
    *seconds = now_s() - started_s;
    return LAMBERT_OK;
}

static lambert_status choose_patches(site *s, lambert_error *error) {
    size_t patches = s->problem->asked->patches;
    double compile_s;
    if (patches == 0)
        patches = device_is_gpu(s->device) ? GPU_PATCHES : CPU_PATCHES;
    return size_patches(s->device, &s->scene, patches * (s->problem->is_larger ? 10 : 1),
                        &compile_s, error);
}

static double size_of(const site *s) {
    const lambert_scene *scene = s->scene;
    size_t sizes[] = {[PATCHES] = s->trial.stats.patches,
                      [TRIANGLES] = scene->triangle_count,
                      [SENSORS] = scene->sensor_count,
                      [PIXELS] = (size_t)scene->cameras->width * scene->cameras->height,
                      [LAMPS] = scene->light_count};
    return (double)sizes[s->problem->row->grows];
}

static double mean_error(const lambert_reading *found, const lambert_reading *better,
                         size_t count) {
    double sum = 0, lit = 0;
    for (size_t i = 0; i < count; i++) {
        if (better[i].buried || better[i].lux <= 0)
            continue;
        sum += fabs(found[i].lux / better[i].lux - 1);
        lit++;
    }
    return lit > 0 ? 100 * sum / lit : 0;
}

static lambert_status find_error(const trial *t, const trial *better, double *percent,
                                 lambert_error *error) {
    if (t->readings) {
        *percent =
            mean_error(t->readings, better->readings, t->solution->simulation.scene->sensor_count);
        return LAMBERT_OK;
    }
    lambert_difference difference;
    TRY(lambert_image_compare(t->image, better->image, &difference, NULL, error));
    *percent = difference.mean_percent;
    return LAMBERT_OK;
}

/* Takes the lowest quality whose mean difference from final quality, with other rays, is within
 * the limit of the test cases. */
static lambert_status reach_limit(site *s, double *percent, lambert_error *error) {
    static const char *const qualities[] = {"draft", "normal", "final"};
    double limit = s->trial.task == TASK_MEASURE ? 1 : 2;
    uint32_t seed = s->scene->solver.seed;
    trial better = {.task = s->trial.task, .runs = 1};
    TRY(edit_scene(&s->scene, error, "solver.quality=final"));
    TRY(edit_scene(&s->scene, error, "solver.seed=%u", seed ^ 1));
    TRY(trial_run(&better, s->device, s->scene, error));
    lambert_solution_destroy(&better.solution);
    TRY(edit_scene(&s->scene, error, "solver.seed=%u", seed));
    *percent = HUGE_VAL;
    for (size_t i = 0; i < COUNT_OF(qualities) && *percent > limit; i++) {
        trial_release(&s->trial);
        TRY(edit_scene(&s->scene, error, "solver.quality=%s", qualities[i]));
        TRY(trial_run(&s->trial, s->device, s->scene, error));
        TRY(find_error(&s->trial, &better, percent, error));
    }
    return LAMBERT_OK;
}

static lambert_status work_on(site *s, cost *found, lambert_error *error) {
    growth grows = s->problem->row->grows;
    double load_s;
    TRY(lambert_device_open(s->problem->asked->device_choice, &s->device, error));
    TRY(load(s, &load_s, error));
    if (grows == PATCHES)
        TRY(choose_patches(s, error));
    TRY(grows == LAMPS ? reach_limit(s, &found->error_percent, error)
                       : trial_run(&s->trial, s->device, s->scene, error));
    found->device = *lambert_device_describe(s->device);
    found->size = size_of(s);
    found->seconds = load_s + s->trial.seconds;
    found->device_bytes = (double)s->trial.stats.device_bytes;
    found->process_bytes = peak_resident_bytes();
    return LAMBERT_OK;
}

static lambert_status find_cost(const void *work, void *found, lambert_error *error) {
    const problem *j = work;
    site s = {.problem = j, .trial = {.task = j->row->task, .runs = j->asked->runs}};
    lambert_status status = work_on(&s, found, error);
    if (s.relief_path.bytes)
        (void)remove(s.relief_path.bytes);
    if (s.folder)
        (void)rmdir(s.folder);
    return status;
}

/* ---- Ratios ---- */

static lambert_status compare_sizes(const request *asked, const row *grown, report *r,
                                    lambert_error *error) {
    cost small = {0}, large = {0};
    TRY(run_apart(find_cost, &(problem){asked, grown, false}, &small, sizeof small, error));
    TRY(run_apart(find_cost, &(problem){asked, grown, true}, &large, sizeof large, error));
    r->device = small.device;
    r->prefix = grown->key;
    report_add(r, "small", small.size, "");
    report_add(r, "large", large.size, "");
    report_add(r, "small_s", small.seconds, "from the file to the answer");
    report_add(r, "large_s", large.seconds, "");
    report_add(r, "time_ratio", large.seconds / small.seconds, "");
    if (grown->grows == LAMPS) {
        report_add(r, "small_error_percent", small.error_percent, "against final quality");
        report_add(r, "large_error_percent", large.error_percent, "");
        return LAMBERT_OK;
    }
    report_add(r, "large_device_mib", large.device_bytes / (1 << 20), "at the peak");
    report_add(r, "device_memory_ratio", large.device_bytes / small.device_bytes, "");
    report_add(r, "process_memory_ratio", large.process_bytes / small.process_bytes,
               "resident, with the driver");
    return LAMBERT_OK;
}

lambert_status bench_scaling(const request *asked, report *r, lambert_error *error) {
    r->scene = ROOM;
    for (const row *grown = rows; grown < rows + COUNT_OF(rows); grown++)
        if (strcmp(asked->subject, "all") == 0 || strcmp(asked->subject, grown->group) == 0)
            TRY(compare_sizes(asked, grown, r, error));
    if (r->count == 0)
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "--scaling takes patches, triangles, sensors, pixels, lamps or all");
    return LAMBERT_OK;
}
