/* How time and memory grow with the job. Each size runs in a subprocess, for its own peak memory.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "bench/bench.h"
#include "bench/edits.h"
#include "bench/models.h"

/* ---- Subprocesses ---- */

typedef struct child_status {
    lambert_status status;
    lambert_error error;
} child_status;

typedef lambert_status subprocess_work(const void *input, void *result, lambert_error *error);

static _Noreturn void run_child(subprocess_work *work, const void *input, void *result,
                                size_t result_bytes, FILE *reply) {
    child_status outcome = {0};
    outcome.status = work(input, result, &outcome.error);
    bool is_sent = fwrite(&outcome, sizeof outcome, 1, reply) == 1 &&
                   fwrite(result, result_bytes, 1, reply) == 1 && fflush(reply) == 0;
    _exit(!is_sent);
}

static lambert_status read_reply(pid_t child, FILE *reply, void *result, size_t result_bytes,
                                 lambert_error *error) {
    child_status outcome;
    if (child < 0 || waitpid(child, NULL, 0) < 0)
        return FAIL(error, LAMBERT_OUT_OF_MEMORY, "cannot run a process: %s", strerror(errno));
    if (fseek(reply, 0, SEEK_SET) != 0 || fread(&outcome, sizeof outcome, 1, reply) != 1 ||
        fread(result, result_bytes, 1, reply) != 1)
        return FAIL(error, LAMBERT_DEVICE_FAILED, "a process ended without a result");
    *error = outcome.error;
    return outcome.status;
}

/* Forks, so the caller must have no threads. `result` comes back as plain bytes. */
static lambert_status run_in_subprocess(subprocess_work *work, const void *input, void *result,
                                        size_t result_bytes, lambert_error *error) {
    FILE *reply = tmpfile();
    if (!reply)
        return FAIL(error, LAMBERT_WRITE_FAILED, "no temporary file: %s", strerror(errno));
    pid_t child = fork();
    if (child == 0)
        run_child(work, input, result, result_bytes, reply);
    lambert_status status = read_reply(child, reply, result, result_bytes, error);
    (void)fclose(reply);
    return status;
}

/* ---- One size ---- */

#define ROOM SOURCE_DIR "/bench/room.ini"

/* The smaller sizes; the patches' depends on the device. */
enum { CPU_PATCHES = 40000, GPU_PATCHES = 1000000, MIN_TRIANGLES = 100000 };
enum { MAX_SETTINGS = 4 };

typedef enum quantity { PATCHES, TRIANGLES, SENSORS, PIXELS, LAMPS } quantity;

typedef struct scaling_case {
    const char *group, *key;
    quantity scaled;
    task task;
    const char *settings[2][MAX_SETTINGS]; /* of the smaller problem and the larger */
} scaling_case;

/* The same total flux as the lamps of room.ini. */
#define THOUSAND_LAMPS                                                                             \
    {                                                                                              \
        "light.position=0.2 0.25 2.9", "light.count=50 20 1", "light.spacing=0.4 0.5 0",           \
            "light.flux=100"                                                                       \
    }

static const scaling_case cases[] = {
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
    const bench_options *given;
    const scaling_case *which;
    bool is_larger;
} problem;

typedef struct cost {
    lambert_device_info device;
    double size, seconds, device_bytes, process_bytes;
    double error_percent; /* only of lamps */
} cost;

/* The state of one problem. Its process ends with it, so only the files need to be removed. */
typedef struct scaling_run {
    const problem *problem;
    arena memory;
    char *folder;
    buffer model_path;
    lambert_device *device;
    lambert_scene *scene;
    timed_job timed_job;
} scaling_run;

static lambert_status add_heightfield(scaling_run *s, const char **setting, lambert_error *error) {
    const char *temporary = getenv("TMPDIR");
    buffer folder = {0}, text = {0};
    TRY(buffer_print(&s->memory, &folder, error, "%s/lambert-bench-XXXXXX",
                     temporary && *temporary ? temporary : "/tmp"));
    if (!(s->folder = mkdtemp(folder.bytes)))
        return FAIL(error, LAMBERT_WRITE_FAILED, "cannot make %s", folder.bytes);
    TRY(buffer_print(&s->memory, &s->model_path, error, "%s/heightfield.obj", s->folder));
    TRY(heightfield_write(s->model_path.bytes, MIN_TRIANGLES * (s->problem->is_larger ? 10 : 1),
                          error));
    TRY(buffer_print(&s->memory, &text, error, "model.file=%s", s->model_path.bytes));
    *setting = text.bytes;
    return LAMBERT_OK;
}

static lambert_status load(scaling_run *s, double *seconds, lambert_error *error) {
    lambert_scene_options options = s->problem->given->scene_options;
    const char **settings, *const *own = s->problem->which->settings[s->problem->is_larger];
    TRY(ALLOCATE(&s->memory, settings, options.setting_count + MAX_SETTINGS + 1, error));
    memcpy(settings, options.settings, options.setting_count * sizeof *settings);
    options.settings = settings;
    for (size_t i = 0; i < MAX_SETTINGS && own[i]; i++)
        settings[options.setting_count++] = own[i];
    if (s->problem->which->scaled == TRIANGLES)
        TRY(add_heightfield(s, &settings[options.setting_count++], error));
    double started_s = now_s();
    TRY(lambert_scene_load(ROOM, &options, &s->scene, error));
    *seconds = now_s() - started_s;
    return LAMBERT_OK;
}

static lambert_status choose_patches(scaling_run *s, lambert_error *error) {
    size_t patches = s->problem->given->patches;
    double compile_s;
    if (patches == 0)
        patches = device_is_gpu(s->device) ? GPU_PATCHES : CPU_PATCHES;
    return set_patch_count(s->device, &s->scene, patches * (s->problem->is_larger ? 10 : 1),
                           &compile_s, error);
}

static double size_of(const scaling_run *s) {
    const lambert_scene *scene = s->scene;
    size_t sizes[] = {[PATCHES] = s->timed_job.stats.patches,
                      [TRIANGLES] = scene->triangle_count,
                      [SENSORS] = scene->sensor_count,
                      [PIXELS] = (size_t)scene->cameras->width * scene->cameras->height,
                      [LAMPS] = scene->light_count};
    return (double)sizes[s->problem->which->scaled];
}

static double mean_error(const lambert_reading *found, const lambert_reading *reference,
                         size_t count) {
    double sum = 0, lit = 0;
    for (size_t i = 0; i < count; i++) {
        if (reference[i].buried || reference[i].lux <= 0)
            continue;
        sum += fabs(found[i].lux / reference[i].lux - 1);
        lit++;
    }
    return lit > 0 ? 100 * sum / lit : 0;
}

static lambert_status find_error(const timed_job *t, const timed_job *reference, double *percent,
                                 lambert_error *error) {
    if (t->readings) {
        *percent = mean_error(t->readings, reference->readings,
                              t->solution->simulation.scene->sensor_count);
        return LAMBERT_OK;
    }
    lambert_difference difference;
    TRY(lambert_image_compare(t->image, reference->image, &difference, NULL, error));
    *percent = difference.mean_percent;
    return LAMBERT_OK;
}

/* Takes the lowest quality whose mean difference from final quality, with other rays, is within
 * the limit of the test cases. */
static lambert_status run_within_error_limit(scaling_run *s, double *percent,
                                             lambert_error *error) {
    static const char *const qualities[] = {"draft", "normal", "final"};
    double limit = s->timed_job.task == TASK_MEASURE ? 1 : 2;
    uint32_t seed = s->scene->solver.seed;
    timed_job reference = {.task = s->timed_job.task, .runs = 1};
    TRY(edit_scene(&s->scene, error, "solver.quality=final"));
    TRY(edit_scene(&s->scene, error, "solver.seed=%u", seed ^ 1));
    TRY(timed_job_run(&reference, s->device, s->scene, error));
    lambert_solution_destroy(&reference.solution);
    TRY(edit_scene(&s->scene, error, "solver.seed=%u", seed));
    *percent = HUGE_VAL;
    for (size_t i = 0; i < COUNT_OF(qualities) && *percent > limit; i++) {
        timed_job_release(&s->timed_job);
        TRY(edit_scene(&s->scene, error, "solver.quality=%s", qualities[i]));
        TRY(timed_job_run(&s->timed_job, s->device, s->scene, error));
        TRY(find_error(&s->timed_job, &reference, percent, error));
    }
    return LAMBERT_OK;
}

static lambert_status run_problem(scaling_run *s, cost *found, lambert_error *error) {
    quantity scaled = s->problem->which->scaled;
    double load_s;
    TRY(lambert_device_open(s->problem->given->device_choice, &s->device, error));
    TRY(load(s, &load_s, error));
    if (scaled == PATCHES)
        TRY(choose_patches(s, error));
    TRY(scaled == LAMPS ? run_within_error_limit(s, &found->error_percent, error)
                        : timed_job_run(&s->timed_job, s->device, s->scene, error));
    found->device = *lambert_device_describe(s->device);
    found->size = size_of(s);
    found->seconds = load_s + s->timed_job.seconds;
    found->device_bytes = (double)s->timed_job.stats.device_bytes;
    found->process_bytes = peak_resident_bytes();
    return LAMBERT_OK;
}

static lambert_status find_cost(const void *work, void *found, lambert_error *error) {
    const problem *p = work;
    scaling_run s = {.problem = p, .timed_job = {.task = p->which->task, .runs = p->given->runs}};
    lambert_status status = run_problem(&s, found, error);
    if (s.model_path.bytes)
        (void)remove(s.model_path.bytes);
    if (s.folder)
        (void)rmdir(s.folder);
    return status;
}

/* ---- Ratios ---- */

static lambert_status compare_sizes(const bench_options *given, const scaling_case *which,
                                    report *r, lambert_error *error) {
    cost small = {0}, large = {0};
    TRY(run_in_subprocess(find_cost, &(problem){given, which, false}, &small, sizeof small, error));
    TRY(run_in_subprocess(find_cost, &(problem){given, which, true}, &large, sizeof large, error));
    r->device = small.device;
    r->prefix = which->key;
    report_add(r, "small", small.size, "");
    report_add(r, "large", large.size, "");
    report_add(r, "small_s", small.seconds, "from the file to the answer");
    report_add(r, "large_s", large.seconds, "");
    report_add(r, "time_ratio", large.seconds / small.seconds, "");
    if (which->scaled == LAMPS) {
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

lambert_status bench_scaling(const bench_options *given, report *r, lambert_error *error) {
    r->scene = ROOM;
    for (const scaling_case *which = cases; which < cases + COUNT_OF(cases); which++)
        if (strcmp(given->subject, "all") == 0 || strcmp(given->subject, which->group) == 0)
            TRY(compare_sizes(given, which, r, error));
    if (r->count == 0)
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "--scaling takes patches, triangles, sensors, pixels, lamps or all");
    return LAMBERT_OK;
}
