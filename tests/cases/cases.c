#include "tests/cases/cases.h"

#include <cJSON.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *const case_names[CASE_COUNT] = {
    "cornell",    "furnace",    "sealed",          "office-lamps",     "office-panels",
    "office-sky", "office-sun", "sphere-emitters", "sphere-near-lamp", "sphere-spot",
};

static const case_limits DEFAULT_LIMITS = {
    .lux_mean = 1, .lux_worst = 3, .image_mean = 2, .image_p95 = 6, .image_energy = 2};

/* `path` becomes NULL if the case has no such file. */
static lambert_status find_file(test_case *loaded, const char *folder, const char *file,
                                const char **path, lambert_error *error) {
    size_t size = strlen(folder) + sizeof "/" + strlen(file);
    char *joined;
    TRY(ALLOCATE(&loaded->memory, joined, size, error));
    (void)snprintf(joined, size, "%s/%s", folder, file);
    *path = access(joined, F_OK) == 0 ? joined : NULL;
    return LAMBERT_OK;
}

static lambert_status read_text(const char *path, char *text, size_t capacity,
                                lambert_error *error) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL(error, LAMBERT_BAD_INPUT, "%s: cannot be opened", path);
    text[fread(text, 1, capacity - 1, file)] = '\0';
    bool is_whole = feof(file);
    (void)fclose(file);
    return is_whole ? LAMBERT_OK
                    : FAIL(error, LAMBERT_BAD_INPUT, "%s: unreadable or too long", path);
}

static lambert_status read_limits(const char *path, case_limits *limits, lambert_error *error) {
    char text[1024];
    TRY(read_text(path, text, sizeof text, error));
    const struct {
        const char *key;
        double *value;
    } fields[] = {{"lux_mean", &limits->lux_mean},
                  {"lux_worst", &limits->lux_worst},
                  {"image_mean", &limits->image_mean},
                  {"image_p95", &limits->image_p95},
                  {"image_energy", &limits->image_energy}};
    cJSON *json = cJSON_Parse(text);
    int known = 0;
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const cJSON *item = cJSON_GetObjectItemCaseSensitive(json, fields[i].key);
        if (cJSON_IsNumber(item)) {
            *fields[i].value = item->valuedouble;
            known++;
        }
    }
    bool is_understood = cJSON_IsObject(json) && cJSON_GetArraySize(json) == known;
    cJSON_Delete(json);
    return is_understood ? LAMBERT_OK
                         : FAIL(error, LAMBERT_BAD_INPUT, "%s: not a set of known limits", path);
}

static lambert_status read_lux(const char *path, test_case *loaded, lambert_error *error) {
    char text[16384], *rest;
    TRY(read_text(path, text, sizeof text, error));
    const char *line = strtok_r(text, "\r\n", &rest);
    if (!line || (strcmp(line, "lux") != 0 && strncmp(line, "lux,", 4) != 0))
        return FAIL(error, LAMBERT_BAD_INPUT, "%s: the first column must be lux", path);
    while ((line = strtok_r(NULL, "\r\n", &rest))) {
        char *end;
        double lux = strtod(line, &end);
        if (end == line || (*end != ',' && *end != '\0'))
            return FAIL(error, LAMBERT_BAD_INPUT, "%s: '%s' is not a reading", path, line);
        TRY(RESERVE(&loaded->memory, loaded->lux, loaded->sensor_count + 1, error));
        loaded->lux[loaded->sensor_count++] = lux;
    }
    return LAMBERT_OK;
}

lambert_status case_open(const char *folder, test_case *loaded, lambert_error *error) {
    *loaded = (test_case){.name = folder, .limits = DEFAULT_LIMITS};
    const char *limits_path, *lux_path;
    TRY(find_file(loaded, folder, "scene.ini", &loaded->scene_path, error));
    TRY(find_file(loaded, folder, "image.pfm", &loaded->image_path, error));
    TRY(find_file(loaded, folder, "limits.json", &limits_path, error));
    TRY(find_file(loaded, folder, "lux.csv", &lux_path, error));
    if (!loaded->scene_path || (!loaded->image_path && !lux_path))
        return FAIL(error, LAMBERT_BAD_INPUT, "%s is not a case", folder);
    if (limits_path)
        TRY(read_limits(limits_path, &loaded->limits, error));
    return lux_path ? read_lux(lux_path, loaded, error) : LAMBERT_OK;
}

lambert_status case_load(const char *name, test_case *loaded, lambert_error *error) {
    char folder[sizeof CASES_DIR + 64];
    (void)snprintf(folder, sizeof folder, "%s/%s", CASES_DIR, name);
    lambert_status status = case_open(folder, loaded, error);
    loaded->name = name;
    return status;
}

void case_release(test_case *loaded) {
    arena_release(&loaded->memory);
}

lux_errors case_lux_errors(const test_case *expected, const lambert_reading *readings) {
    double mean_lux = 0;
    for (size_t i = 0; i < expected->sensor_count; i++)
        mean_lux += expected->lux[i] / (double)expected->sensor_count;

    mean_lux = mean_lux > 0 ? mean_lux : 100;

    double lit_sum = 0, lit_count = 0, worst = 0;
    for (size_t i = 0; i < expected->sensor_count; i++) {
        double lux = expected->lux[i];
        double percent = 100 * fabs(readings[i].lux - lux) / (lux > 0 ? lux : mean_lux / 300);
        worst = isfinite(percent) ? fmax(worst, percent) : HUGE_VAL;
        if (lux > 0) {
            lit_sum += percent;
            lit_count++;
        }
    }
    return (lux_errors){lit_sum / fmax(lit_count, 1), worst};
}
