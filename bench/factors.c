/* View factors by face: their time, their memory, and their error beside Embree's rays. */
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "bench/bench.h"
#include "bench/models.h"
#include "bench/timing.h"
#include "tests/reference/factors.h"

enum { STREET_FACES = 22000, OFFICE_FACES = 3700, CHECKED_FACES = 16 };

/* From each material and face that it checks, the reference casts this many rays per scene face. */
enum { MATERIAL_RAYS = 1024, FACE_RAYS = 64, MAX_COUNTED_FACES = 4096 };

typedef struct factor_bench {
    lambert_scene *scene;
    lambert_factors *factors;
    factor_reference reference;
    arena memory;
    size_t count;
    const lambert_radiator *faces;
    lambert_factor *row;
    report *report;
    lambert_error *error;
} factor_bench;

static lambert_status time_runs(factor_bench *b, lambert_device *device, size_t runs) {
    lambert_factor_options options = lambert_factor_defaults();
    options.by = LAMBERT_BY_FACE;
    double seconds[MAX_RUNS], cpu_seconds[MAX_RUNS];
    lambert_stats stats = {0};
    for (size_t run = 0; run < runs; run++) {
        lambert_factors_destroy(&b->factors);
        double started_s = now_s();
        clock_t started = clock();
        TRY(lambert_view_factors(device, b->scene, &options, &b->factors, b->error));
        stats = lambert_factors_stats(b->factors);
        seconds[run] = now_s() - started_s - stage_seconds(&stats, "compile");
        cpu_seconds[run] = (double)(clock() - started) / CLOCKS_PER_SEC;
    }
    double rays = 0;
    for (size_t i = 0; i < stats.stage_count; i++)
        rays += (double)stats.stages[i].rays;
    report *r = b->report;
    report_add(r, "faces", (double)stats.patches, "");
    report_add(r, "rays", rays, "");
    report_add(r, "factors", (double)stats.links, "between faces, and not zero");
    report_stages(r, &stats);
    report_add(r, "factors_s", median_of(seconds, runs), "all stages");
    report_add(r, "factors_cpu_s", median_of(cpu_seconds, runs), "of all threads together");
    report_add(r, "device_mib", (double)stats.device_bytes / (1 << 20), "at the peak");
    report_add(r, "process_mib", peak_resident_bytes() / (1 << 20), "at the peak, with the driver");
    return LAMBERT_OK;
}

static size_t rays_for(const factor_bench *b, size_t per_face) {
    return per_face * min_size(b->count, MAX_COUNTED_FACES);
}

static void check_rows(const factor_bench *b) {
    double worst = 0;
    for (size_t from = 0; from < b->count; from++) {
        double sum = 0;
        for (size_t i = 0, count = lambert_factors_row(b->factors, from, b->row); i < count; i++)
            sum += b->row[i].factor;
        worst = greater(worst, fabs(sum - 1));
    }
    lambert_closure before = lambert_factors_closure(b->factors);
    report_add(b->report, "row_error_mean", before.mean, "of the sums, before they are adjusted");
    report_add(b->report, "row_error_worst", before.worst, "");
    report_add(b->report, "row_error_left", worst, "the worst, afterwards");
}

static lambert_status check_faces(factor_bench *b) {
    double worst = 0;
    for (size_t i = 0; i < CHECKED_FACES; i++) {
        size_t from = (2 * i + 1) * b->count / (2 * CHECKED_FACES);
        double *errors;
        TRY(factor_reference_row(&b->reference, LAMBERT_BY_FACE, from, b->count,
                                 rays_for(b, FACE_RAYS), &errors, b->error));
        for (size_t k = 0, count = lambert_factors_row(b->factors, from, b->row); k < count; k++)
            errors[b->row[k].to] -= b->row[k].factor;
        for (size_t to = 0; to < b->count + LAMBERT_LOSSES; to++)
            worst = greater(worst, fabs(errors[to]));
    }
    report_add(b->report, "face_error", worst, "the worst factor in the rows of 16 faces");
    return LAMBERT_OK;
}

/* `material_of` has the losses' columns too. */
static lambert_status check_material(factor_bench *b, const size_t *material_of, size_t group,
                                     double *worst) {
    size_t materials = b->scene->material_count;
    double area_m2 = 0, *errors;
    for (size_t face = 0; face < b->count; face++)
        area_m2 += material_of[face] == group ? b->faces[face].area_m2 : 0;
    if (area_m2 == 0)
        return LAMBERT_OK;
    TRY(factor_reference_row(&b->reference, LAMBERT_BY_MATERIAL, group, materials,
                             rays_for(b, MATERIAL_RAYS), &errors, b->error));
    for (size_t face = 0; face < b->count; face++) {
        size_t count =
            material_of[face] == group ? lambert_factors_row(b->factors, face, b->row) : 0;
        for (size_t i = 0; i < count; i++)
            errors[material_of[b->row[i].to]] -=
                b->row[i].factor * b->faces[face].area_m2 / area_m2;
    }
    for (size_t to = 0; to < materials + LAMBERT_LOSSES; to++)
        *worst = greater(*worst, fabs(errors[to]));
    return LAMBERT_OK;
}

static lambert_status check_materials(factor_bench *b) {
    const lambert_scene *scene = b->scene;
    size_t *material_of;
    TRY(ALLOCATE(&b->memory, material_of, b->count + LAMBERT_LOSSES, b->error));
    for (size_t i = 0; i < scene->triangle_count; i++)
        material_of[scene->triangles[i].face] = scene->triangles[i].material;
    for (size_t loss = 0; loss < LAMBERT_LOSSES; loss++)
        material_of[b->count + loss] = scene->material_count + loss;
    double worst = 0;
    for (size_t group = 0; group < scene->material_count; group++)
        TRY(check_material(b, material_of, group, &worst));
    report_add(b->report, "group_error", worst, "the worst factor, once summed by material");
    return LAMBERT_OK;
}

static lambert_status load_model(factor_bench *b, const bench_options *given) {
    if (given->mode == MODE_STREET)
        TRY(street_write(given->subject, given->patches ? given->patches : STREET_FACES, b->error));
    else
        TRY(office_write(given->subject, given->patches ? given->patches : OFFICE_FACES, b->error));
    lambert_scene_options options = given->scene_options;
    const char **settings;
    TRY(ALLOCATE(&b->memory, settings, options.setting_count + 1, b->error));
    memcpy(settings, options.settings, options.setting_count * sizeof *settings);
    settings[options.setting_count++] = "scene.up=z";
    options.settings = settings;
    return lambert_scene_load(given->subject, &options, &b->scene, b->error);
}

static lambert_status measure(factor_bench *b, lambert_device *device, const bench_options *given) {
    TRY(load_model(b, given));
    TRY(time_runs(b, device, given->runs));
    b->faces = lambert_factors_surfaces(b->factors, &b->count);
    TRY(ALLOCATE(&b->memory, b->row, b->count + LAMBERT_LOSSES, b->error));
    TRY(factor_reference_build(b->scene, &b->reference, b->error));
    check_rows(b);
    TRY(check_faces(b));
    return check_materials(b);
}

lambert_status bench_factors(lambert_device *device, const bench_options *given, report *r,
                             lambert_error *error) {
    factor_bench b = {.report = r, .error = error};
    r->scene = given->subject;
    lambert_status status = measure(&b, device, given);
    factor_reference_release(&b.reference);
    lambert_factors_destroy(&b.factors);
    lambert_scene_destroy(&b.scene);
    arena_release(&b.memory);
    return status;
}
