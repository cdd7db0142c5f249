/* lambert check: what a scene holds, what a run will take, and what looks wrong. */

#include "app/json.h"
#include "app/task.h"
#include "base/vec.h"

/* The text lists no more materials or lights than this; the JSON has all. */
enum { MAX_LISTED = 30 };

typedef struct summary {
    const lambert_scene *scene;
    const lambert_checkup *report;
    size_t light_count, camera_count;
    double size[3];
    double sun_lux[3], sky_lux[3]; /* 0 without a [sun] or a [sky] */
} summary;

static summary summarise(const lambert_scene *scene, const lambert_checkup *report) {
    summary info = {.scene = scene, .report = report};
    for (lambert_light light; lambert_scene_light(scene, info.light_count, &light);)
        info.light_count++;
    for (lambert_camera camera; lambert_scene_camera(scene, info.camera_count, &camera);)
        info.camera_count++;
    for (int axis = 0; axis < 3; axis++)
        info.size[axis] = report->max[axis] - report->min[axis];
    lambert_scene_value(scene, "sun.illuminance", info.sun_lux);
    lambert_scene_value(scene, "sky.illuminance", info.sky_lux);
    return info;
}

static double luminance_of(const double color[3]) {
    return luminance(vec_load(color));
}

/* ---- Text ---- */

/* Prints six digits, or down to the millimetre for large coordinates such as a map's. */
static void print_point(const char *before, const double point[3]) {
    for (int axis = 0; axis < 3; axis++) {
        int digits = fabs(point[axis]) < 1000 ? 6 : 4 + (int)log10(fabs(point[axis]));
        printf("%s%.*g", axis ? " " : before, digits, point[axis] + 0.0);
    }
}

static void print_unlisted(size_t count) {
    if (count > MAX_LISTED)
        printf("  and %zu more; --json lists all\n", count - MAX_LISTED);
}

static void print_materials(const lambert_checkup *report) {
    printf("materials: %zu\n", report->material_count);
    for (size_t i = 0; i < report->material_count && i < MAX_LISTED; i++) {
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

static void print_lights(const summary *info) {
    printf("lights: %zu\n", info->light_count);
    lambert_light light;
    for (size_t i = 0; i < MAX_LISTED && lambert_scene_light(info->scene, i, &light); i++) {
        printf("  ");
        print_text(stdout, light.name);
        printf(": %.6g cd", luminance_of(light.intensity));
        print_point(" at ", light.position);
        putchar('\n');
    }
    print_unlisted(info->light_count);
    printf("sun: %.6g lx\nsky: %.6g lx\n", info->sun_lux[0], info->sky_lux[0]);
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

static void print_summary(const summary *info) {
    const lambert_checkup *report = info->report;
    printf("size: %.6g x %.6g x %.6g m", info->size[0], info->size[1], info->size[2]);
    print_point(", from ", report->min);
    print_point(" to ", report->max);
    printf("\ntriangles: %zu\n", report->triangles);
    if (report->overlays > 0)
        printf("overlays: %zu, each used instead of a larger coincident face\n", report->overlays);
    print_materials(report);
    print_lights(info);
    printf("cameras: %zu\nsensors: %zu\n", info->camera_count,
           lambert_scene_sensor_count(info->scene));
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

/* Appends an object to a list. NULL if memory ran out, or `list` is NULL. */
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

static bool add_lists(cJSON *document, const summary *info) {
    const lambert_checkup *report = info->report;
    cJSON *materials = cJSON_AddArrayToObject(document, "materials");
    cJSON *lights = cJSON_AddArrayToObject(document, "lights");
    cJSON *findings = cJSON_AddArrayToObject(document, "findings");
    bool added = materials && lights && findings;
    for (size_t i = 0; added && i < report->material_count; i++)
        added = add_material(add_entry(materials), &report->materials[i]);
    lambert_light light;
    for (size_t i = 0; added && lambert_scene_light(info->scene, i, &light); i++)
        added = add_light(add_entry(lights), &light);
    for (size_t i = 0; added && i < report->finding_count; i++)
        added = add_finding(add_entry(findings), &report->findings[i]);
    return added;
}

static lambert_status print_json(const summary *info, lambert_error *error) {
    const lambert_checkup *report = info->report;
    cJSON *document = cJSON_CreateObject();
    bool complete = add_triple(document, "size", info->size) &&
                    add_triple(document, "min", report->min) &&
                    add_triple(document, "max", report->max) &&
                    cJSON_AddNumberToObject(document, "triangles", (double)report->triangles) &&
                    cJSON_AddNumberToObject(document, "overlays", (double)report->overlays) &&
                    cJSON_AddNumberToObject(document, "sun_lux", info->sun_lux[0]) &&
                    cJSON_AddNumberToObject(document, "sky_lux", info->sky_lux[0]) &&
                    cJSON_AddNumberToObject(document, "cameras", (double)info->camera_count) &&
                    cJSON_AddNumberToObject(document, "sensors",
                                            (double)lambert_scene_sensor_count(info->scene)) &&
                    add_cost(document, report->render) &&
                    (report->measure.device_bytes == 0 ||
                     add_cost(cJSON_AddObjectToObject(document, "measure"), report->measure)) &&
                    add_lists(document, info);
    return json_finish(document, complete, NULL, error);
}

static lambert_status check(command_task *task, lambert_error *error) {
    lambert_checkup *report;
    TRY(lambert_check(task->scene, &report, error));
    summary info = summarise(task->scene, report);
    lambert_status status = LAMBERT_OK;
    if (flag_value(task->args, &json_flag))
        status = print_json(&info, error);
    else
        print_summary(&info);
    lambert_free(report);
    return status;
}

static exit_status run(const arguments *args) {
    return task_run_unlit_without_device(args, check); /* darkness is a finding */
}

const command check_command = {
    .name = "check",
    .operands = {"SCENE"},
    .summary = "Describe a scene, what a run will take, and what looks wrong. Needs no device.",
    .flags = (const flag *const[]){&json_flag, &quality_flag, &set_flag, &quiet_flag, NULL},
    .run = run,
};
