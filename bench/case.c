/* A scene whose answer is known: the time of each stage, and the error. */
#include "bench/bench.h"
#include "tests/cases/cases.h"

typedef struct case_run {
    test_case expected;
    lambert_scene *scene;
    lambert_image *stored;
    timed_job timed_job;
} case_run;

/* If there are fewer expected values than sensors, they belong to sensors at even steps. */
static lambert_status check_sensors(case_run *run, report *r, lambert_error *error) {
    size_t count = lambert_scene_sensor_count(run->scene), known = run->expected.sensor_count;
    if (known > count)
        return FAIL(error, LAMBERT_BAD_INPUT, "%s has %zu expected values for %zu sensors",
                    run->expected.name, known, count);
    for (size_t i = 0; i < known; i++)
        run->timed_job.readings[i] = run->timed_job.readings[i * count / known];
    lux_errors found = case_lux_errors(&run->expected, run->timed_job.readings);
    report_add(r, "sensors", (double)count, "");
    report_add(r, "error_percent", found.mean_percent, "the mean, against lux.csv");
    report_add(r, "worst_error_percent", found.worst_percent, "");
    return LAMBERT_OK;
}

static lambert_status check_picture(case_run *run, report *r, lambert_error *error) {
    lambert_difference found;
    TRY(lambert_image_load(run->expected.image_path, &run->stored, error));
    TRY(lambert_image_compare(run->timed_job.image, run->stored, &found, NULL, error));
    report_add(r, "error_percent", found.mean_percent, "the mean, against image.pfm");
    report_add(r, "p95_error_percent", found.p95_percent, "");
    return LAMBERT_OK;
}

static lambert_status run_case(case_run *run, lambert_device *device,
                               const lambert_scene_options *options, report *r,
                               lambert_error *error) {
    bool is_picture = run->expected.image_path;
    run->timed_job.task = is_picture ? TASK_RENDER : TASK_MEASURE;
    TRY(lambert_scene_load(run->expected.scene_path, options, &run->scene, error));
    TRY(timed_job_run(&run->timed_job, device, run->scene, error));
    report_stages(r, &run->timed_job.stats);
    report_add(r, "total_s", run->timed_job.seconds, "all stages");
    return is_picture ? check_picture(run, r, error) : check_sensors(run, r, error);
}

lambert_status bench_case(lambert_device *device, const char *folder,
                          const lambert_scene_options *options, size_t runs, report *r,
                          lambert_error *error) {
    case_run run = {.timed_job = {.runs = runs}};
    lambert_status status = case_open(folder, &run.expected, error);
    if (status == LAMBERT_OK)
        status = run_case(&run, device, options, r, error);
    timed_job_release(&run.timed_job);
    lambert_image_destroy(&run.stored);
    lambert_scene_destroy(&run.scene);
    case_release(&run.expected);
    return status;
}
