/* lambert compare: how far a picture is from a reference. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "app/command.h"
#include "app/json.h"
#include "base/paths.h"

static const flag tolerance_flag = {
    .name = "--tolerance",
    .value = "PERCENT",
    .help = "Exit with status 1 if the mean error is above this. Default: 1.",
};
static const flag diff_flag = {
    .name = "--diff",
    .value = "FILE.png",
    .help = "Write a map of the errors: black up to 0.1 %, blue at 1 %, red at 10 %, yellow at "
            "100 %.",
    .is_output = true,
    .is_image = true,
};

typedef struct comparison {
    lambert_image *image, *reference, *map;
    lambert_difference difference;
    double tolerance_percent;
    bool is_within;
} comparison;

static lambert_status parse_tolerance(const char *text, double *percent, lambert_error *error) {
    char *end;
    *percent = strtod(text, &end);
    if (end == text || (*end && strcmp(end, "%") != 0) || !isfinite(*percent) || *percent < 0)
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "--tolerance takes a percentage of 0 or more, such as 0.5, not '%s'", text);
    return LAMBERT_OK;
}

static void print_summary(const comparison *result) {
    printf("mean error:       %.3g %% (%s the tolerance of %g %%)\n"
           "95th percentile:  %.3g %%\n"
           "error of the sum: %.3g %%\n",
           result->difference.mean_percent, result->is_within ? "within" : "above",
           result->tolerance_percent, result->difference.p95_percent,
           result->difference.energy_percent);
}

static lambert_status print_json(const comparison *result, lambert_error *error) {
    cJSON *document = cJSON_CreateObject();
    bool complete =
        cJSON_AddNumberToObject(document, "mean_percent", result->difference.mean_percent) &&
        cJSON_AddNumberToObject(document, "p95_percent", result->difference.p95_percent) &&
        cJSON_AddNumberToObject(document, "energy_percent", result->difference.energy_percent) &&
        cJSON_AddNumberToObject(document, "tolerance_percent", result->tolerance_percent) &&
        cJSON_AddBoolToObject(document, "within_tolerance", result->is_within);
    return json_finish(document, complete, NULL, error);
}

static lambert_status compare(const arguments *args, comparison *result, lambert_error *error) {
    const char *tolerance = flag_value(args, &tolerance_flag);
    const char *map_path = flag_value(args, &diff_flag);
    TRY(parse_tolerance(tolerance ? tolerance : "1", &result->tolerance_percent, error));
    TRY(lambert_image_load(args->operands[0], &result->image, error));
    TRY(lambert_image_load(args->operands[1], &result->reference, error));

    lambert_error cause;
    lambert_status status =
        lambert_image_compare(result->image, result->reference, &result->difference,
                              map_path ? &result->map : NULL, &cause);
    if (status != LAMBERT_OK)
        return FAIL(error, status, "%s: %s", args->operands[0], cause.message);
    result->is_within = result->difference.mean_percent <= result->tolerance_percent;

    console terminal = console_open(flag_value(args, &quiet_flag));
    if (path_has_extension(args->operands[0], ".png") !=
        path_has_extension(args->operands[1], ".png"))
        console_warn(&terminal,
                     "a PNG is exposed and tone mapped, so it compares only with another");

    if (map_path)
        TRY(lambert_image_save(result->map, map_path, error));
    if (flag_value(args, &json_flag))
        return print_json(result, error);
    print_summary(result);
    return LAMBERT_OK;
}

static exit_status run(const arguments *args) {
    comparison result = {0};
    lambert_error error;
    lambert_status status = compare(args, &result, &error);
    lambert_image_destroy(&result.map);
    lambert_image_destroy(&result.reference);
    lambert_image_destroy(&result.image);
    return status == LAMBERT_OK && !result.is_within ? EXIT_DIFFERENT : report(status, &error);
}

const command compare_command = {
    .name = "compare",
    .operands = {"IMAGE", "REFERENCE"},
    .summary = "Print a picture's relative error against another.",
    .flags = (const flag *const[]){&tolerance_flag, &diff_flag, &json_flag, &quiet_flag, NULL},
    .run = run,
};
