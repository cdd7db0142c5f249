/* lambert check: what a scene holds, what a run will take, and what looks wrong. */
#include <math.h>
#include <stdlib.h>

#include "app/job.h"
#include "app/json.h"
#include "base/vec.h"

/* The text lists no more materials or lights than this; the JSON has all. */
enum { MOST_LISTED = 30 };

typedef struct summary {
    const lambert_scene *scene;
    const lambert_checkup *report;
    size_t light_count, camera_count;
    double size[3];
    double sun_lux[3], sky_lux[3]; /* as the keys give them; 0 without the section */
} summary;

static summary summarise(const lambert_scene *scene, const lambert_checkup *report) {
    summary all = {.scene = scene, .report = report};
    for (lambert_light light; lambert_scene_light(scene, all.light_count, &light);)
        all.light_count++;
    for (lambert_camera camera; lambert_scene_camera(scene, all.camera_count, &camera);)
        all.camera_count++;
    for (int axis = 0; axis < 3; axis++)
        all.size[axis] = report->max[axis] - report->min[axis];
    lambert_scene_value(scene, "sun.illuminance", all.sun_lux);
    lambert_scene_value(scene, "sky.illuminance", all.sky_lux);
    return all;
}

static double luminance_of(const double color[3]) {
    return luminance(vec_load(color));
}

/* ---- Text ---- */

/* With six digits, but to the millimetre in a map's coordinates. */
static void print_point(const char *before, const double point[3]) {
    for (int axis = 0; axis < 3; axis++) {
        int digits = fabs(point[axis]) < 1000 ? 6 : 4 + (int)log10(fabs(point[axis]));
        printf("%s%.*g", axis ? " " : before, digits, point[axis] + 0.0);
    }
}

static void print_unlisted(size_t count) {
    if (count > MOST_LISTED)
        printf("  and %zu more; --json lists all\n", count - MOST_LISTED);
}

static void print_materials(const lambert_checkup *report) {
    printf("materials: %zu\n", report->material_count);
    for (size_t i = 0; i < report->material_count && i < MOST_LISTED; i++) {
        const lambert_material *material = &report->materials[i];
        printf("  ");
        print_text(stdout, material->name);
        printf(": %.4g m2, reflects %.2g", material->area_m2, luminance_of(material->reflectance));
        if (luminance_of(material->transmittance) > 0)
            printf(", transmits %.2g", luminance_of(material->transmittance));
        if (luminance_of(material->emission) > 0)
            printf(", emits %.6g cd/m2", luminance_of(material->emission));
        putchar('\n');
    }
    print_unlisted(report->material_count);
}

static void print_lights(const summary *all) {
    printf("lights: %zu\n", all->light_count);
    lambert_light light;
    for (size_t i = 0; i < MOST_LISTED && lambert_scene_light(all->scene, i, &light); i++) {
        printf("  ");
        print_text(stdout, light.name);
        printf(": %.6g cd", luminance_of(light.intensity));
        print_point(" at ", light.position);
        putchar('\n');
    }
    print_unlisted(all->light_count);
    printf("sun: %.6g lx\nsky: %.6g lx\n", all->sun_lux[0], all->sky_lux[0]);
}

static void print_cost(const char *run, lambert_cost cost) {
    printf("to %s: about %.0f patches and %.0f MiB of device memory\n", run, cost.patches,
           cost.device_bytes / (1 << 20));
}

static void print_finding(const lambert_finding *finding) {
    printf("  ");
    for (const char *c = finding->kind; *c; c++)
        putchar(*c == '_' ? ' ' : *c);
    printf(": %zu%s", finding->count, finding->count > 1 ? "; the first is " : "; ");
    print_text(stdout, finding->where);
    print_point(", at ", finding->position);
    printf("\n    %s\n", finding->advice);
}

static void print_summary(const summary *all) {
    const lambert_checkup *report = all->report;
    printf("size: %.6g x %.6g x %.6g m", all->size[0], all->size[1], all->size[2]);
    print_point(", from ", report->min);
    print_point(" to ", report->max);
    printf("\ntriangles: %zu\n", report->triangles);
    if (report->overlays > 0)
        printf("overlays: %zu, each used instead of a larger coincident face\n", report->overlays);
    print_materials(report);
    print_lights(all);
    printf("cameras: %zu\nsensors: %zu\n", all->camera_count,
           lambert_scene_sensor_count(all->scene));
    print_cost("render", report->render);
    if (report->measure.device_bytes > 0)
        print_cost("measure", report->measure);
    printf("findings: %zu\n", report->finding_count);
    for (size_t i = 0; i < report->finding_count; i++)
        print_finding(&report->findings[i]);
}

/* ---- JSON ---- */

static bool add_triple(cJSON *object, const char *key, const double numbers[3]) {
    cJSON *array = cJSON_AddArrayToObject(object, key);
    for (int i = 0; i < 3; i++)
        if (!array || !cJSON_AddItemToArray(array, cJSON_CreateNumber(numbers[i] + 0.0)))
            return false;
    return true;
}

/* NULL if there is no memory, or no list. */
static cJSON *add_entry(cJSON *list) {
    cJSON *entry = list ? cJSON_CreateObject() : NULL;
    return cJSON_AddItemToArray(list, entry) ? entry : NULL;
}

static bool add_cost(cJSON *object, lambert_cost cost) {
    return cJSON_AddNumberToObject(object, "patches", cost.patches) &&
           cJSON_AddNumberToObject(object, "device_bytes", cost.device_bytes);
}

static bool add_material(cJSON *entry, const lambert_material *material) {
    return json_add_text(entry, "name", material->name) &&
           cJSON_AddNumberToObject(entry, "area_m2", material->area_m2) &&
           add_triple(entry, "reflectance", material->reflectance) &&
           add_triple(entry, "transmittance", material->transmittance) &&
           add_triple(entry, "emission", material->emission);
}

static bool add_light(cJSON *entry, const lambert_light *light) {
    return json_add_text(entry, "name", light->name) &&
           add_triple(entry, "position", light->position) &&
           cJSON_AddNumberToObject(entry, "intensity", luminance_of(light->intensity));
}

static bool add_finding(cJSON *entry, const lambert_finding *finding) {
    return json_add_text(entry, "kind", finding->kind) &&
           cJSON_AddNumberToObject(entry, "count", (double)finding->count) &&
           json_add_text(entry, "where", finding->where) &&
           add_triple(entry, "position", finding->position) &&
           json_add_text(entry, "advice", finding->advice);
}

static bool add_lists(cJSON *document, const summary *all) {
    const lambert_checkup *report = all->report;
    cJSON *materials = cJSON_AddArrayToObject(document, "materials");
    cJSON *lights = cJSON_AddArrayToObject(document, "lights");
    cJSON *findings = cJSON_AddArrayToObject(document, "findings");
    bool added = materials && lights && findings;
    for (size_t i = 0; added && i < report->material_count; i++)
        added = add_material(add_entry(materials), &report->materials[i]);
    lambert_light light;
    for (size_t i = 0; added && lambert_scene_light(all->scene, i, &light); i++)
        added = add_light(add_entry(lights), &light);
    for (size_t i = 0; added && i < report->finding_count; i++)
        added = add_finding(add_entry(findings), &report->findings[i]);
    return added;
}

static lambert_status print_json(const summary *all, lambert_error *error) {
    const lambert_checkup *report = all->report;
    cJSON *document = cJSON_CreateObject();
    bool complete = add_triple(document, "size", all->size) &&
                    add_triple(document, "min", report->min) &&
                    add_triple(document, "max", report->max) &&
                    cJSON_AddNumberToObject(document, "triangles", (double)report->triangles) &&
                    cJSON_AddNumberToObject(document, "overlays", (double)report->overlays) &&
                    cJSON_AddNumberToObject(document, "sun_lux", all->sun_lux[0]) &&
                    cJSON_AddNumberToObject(document, "sky_lux", all->sky_lux[0]) &&
                    cJSON_AddNumberToObject(document, "cameras", (double)all->camera_count) &&
                    cJSON_AddNumberToObject(document, "sensors",
                                            (double)lambert_scene_sensor_count(all->scene)) &&
                    add_cost(document, report->render) &&
                    (report->measure.device_bytes == 0 ||
                     add_cost(cJSON_AddObjectToObject(document, "measure"), report->measure)) &&
                    add_lists(document, all);
    return json_finish(document, complete, NULL, error);
}

static lambert_status check(job *task, lambert_error *error) {
    lambert_checkup *report;
    TRY(lambert_check(task->scene, &report, error));
    summary all = summarise(task->scene, report);
    lambert_status status = LAMBERT_OK;
    if (flag_value(task->given, &json_flag))
        status = print_json(&all, error);
    else
        print_summary(&all);
    lambert_free(report);
    return status;
}

static exit_status run(const arguments *given) {
    return job_run_without_device(given, check);
}

const command check_command = {
    .name = "check",
    .operands = {"SCENE"},
    .summary = "Describe a scene, what a run will take, and what looks wrong. Needs no device.",
    .flags = (const flag *const[]){&json_flag, &quality_flag, &set_flag, &quiet_flag, NULL},
    .run = run,
};
