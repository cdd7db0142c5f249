/* lambert-reference: the tests' path tracer as a program, to make expected values for a scene. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene/scene.h"
#include "tests/reference/reference.h"

static const char USAGE[] =
    "usage: lambert-reference SCENE --samples N [--set SECTION.KEY=VALUE]...\n"
    "                         [--photons N | --output IMAGE [--camera NAME] [--stride N]]\n"
    "       lambert-reference SCENE --error PERCENT [--seconds S] [--portals FILE] [--set ...]...\n"
    "       lambert-reference SCENE --error PERCENT --heat [--seconds S] [--set ...]...\n"
    "Path traces a picture with N samples a pixel or, without --output, prints the scene's\n"
    "sensors as CSV with N samples each.\n"
    "  --photons N      traces the sensors' reflected light from the lights, for hidden lamps\n"
    "  --stride N       keeps only the middle pixel of each square of N by N\n"
    "  --error PERCENT  traces paths and photons until a typical sensor has this standard error\n"
    "  --seconds S      stops sooner, after this much processor time (60)\n"
    "  --portals FILE   aims photons at windows and gaps: a corner and two edges on each line,\n"
    "                   where light passes along the edges' cross product\n"
    "  --heat           prints the heat flow of each material that has a temperature\n";

typedef struct request {
    arena memory;
    const char *scene_path, *image_path, *camera, *portals_path;
    const char **settings;
    size_t setting_count;
    uint32_t samples, photons, stride;
    double error_percent, seconds;
    bool is_heat;
} request;

static lambert_status read_count(const char *flag, const char *text, uint32_t *value,
                                 lambert_error *error) {
    char *end;
    long long count = strtoll(text, &end, 10);
    if (*end != '\0' || count < 1 || count > INT32_MAX)
        return FAIL(error, LAMBERT_BAD_INPUT, "%s takes a whole number from 1 to %d", flag,
                    INT32_MAX);
    *value = (uint32_t)count;
    return LAMBERT_OK;
}

static lambert_status read_positive(const char *flag, const char *text, double *value,
                                    lambert_error *error) {
    char *end;
    *value = strtod(text, &end);
    if (*end != '\0' || !isfinite(*value) || *value <= 0)
        return FAIL(error, LAMBERT_BAD_INPUT, "%s takes a number above 0", flag);
    return LAMBERT_OK;
}

static lambert_status read_flag(const char *flag, const char *value, request *args,
                                lambert_error *error) {
    if (strcmp(flag, "--samples") == 0)
        return read_count(flag, value, &args->samples, error);
    if (strcmp(flag, "--photons") == 0)
        return read_count(flag, value, &args->photons, error);
    if (strcmp(flag, "--stride") == 0)
        return read_count(flag, value, &args->stride, error);
    if (strcmp(flag, "--error") == 0)
        return read_positive(flag, value, &args->error_percent, error);
    if (strcmp(flag, "--seconds") == 0)
        return read_positive(flag, value, &args->seconds, error);
    if (strcmp(flag, "--set") == 0)
        args->settings[args->setting_count++] = value;
    else if (strcmp(flag, "--output") == 0)
        args->image_path = value;
    else if (strcmp(flag, "--portals") == 0)
        args->portals_path = value;
    else if (strcmp(flag, "--camera") == 0)
        args->camera = value;
    else
        return FAIL(error, LAMBERT_BAD_INPUT, "unknown flag %s\n%s", flag, USAGE);
    return LAMBERT_OK;
}

static lambert_status read_arguments(int argc, char **argv, request *args, lambert_error *error) {
    TRY(ALLOCATE(&args->memory, args->settings, (size_t)argc, error));
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i];
        if (strcmp(word, "--heat") == 0)
            args->is_heat = true;
        else if (word[0] == '-' && i + 1 < argc)
            TRY(read_flag(word, argv[++i], args, error));
        else if (word[0] != '-' && !args->scene_path)
            args->scene_path = word;
        else
            return FAIL(error, LAMBERT_BAD_INPUT, "cannot use '%s'\n%s", word, USAGE);
    }
    if (!args->scene_path || (args->samples > 0) == (args->error_percent > 0))
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "a scene and either --samples or --error are needed\n%s", USAGE);
    if (args->samples ? args->portals_path || args->is_heat : args->photons || args->image_path)
        return FAIL(
            error, LAMBERT_BAD_INPUT,
            "--portals and --heat go with --error, and --photons and --output with --samples");
    if (args->photons && args->image_path)
        return FAIL(error, LAMBERT_BAD_INPUT, "--photons is for sensors, not pictures");
    return LAMBERT_OK;
}

/* Reads a line of nine numbers. */
static bool parse_portal(const char *line, reference_portal *portal) {
    double *vectors[] = {portal->corner, portal->edge1, portal->edge2};
    for (int i = 0; i < 9; i++) {
        char *end;
        vectors[i / 3][i % 3] = strtod(line, &end);
        if (end == line)
            return false;
        line = end;
    }
    return line[strspn(line, " \t\r\n")] == '\0';
}

static lambert_status read_portals(request *args, reference_goal *goal, lambert_error *error) {
    reference_portal *portals;
    TRY(ALLOCATE(&args->memory, portals, REFERENCE_MAX_PORTALS, error));
    goal->portals = portals;
    FILE *file = fopen(args->portals_path, "r");
    if (!file)
        return FAIL(error, LAMBERT_BAD_INPUT, "cannot open %s", args->portals_path);
    char line[512];
    bool is_valid = true;
    while (is_valid && fgets(line, sizeof line, file))
        is_valid = goal->portal_count < REFERENCE_MAX_PORTALS &&
                   parse_portal(line, &portals[goal->portal_count++]);
    (void)fclose(file);
    if (!is_valid)
        return FAIL(error, LAMBERT_BAD_INPUT, "%s must have at most %d lines of nine numbers",
                    args->portals_path, REFERENCE_MAX_PORTALS);
    return LAMBERT_OK;
}

static reference_goal goal_of(const request *args) {
    return (reference_goal){.relative_error = args->error_percent / 100,
                            .processor_seconds = args->seconds};
}

static lambert_status flush_output(lambert_error *error) {
    if (fflush(stdout) != 0 || ferror(stdout))
        return FAIL(error, LAMBERT_WRITE_FAILED, "cannot write to standard output");
    return LAMBERT_OK;
}

static lambert_status print_flows(const lambert_scene *scene, request *args, lambert_error *error) {
    reference_goal goal = goal_of(args);
    reference_flow *flows;
    TRY(ALLOCATE(&args->memory, flows, scene->material_count, error));
    TRY(reference_heat(scene, &goal, flows, error));
    puts("surface,heat_flow_w,standard_error_w");
    for (size_t i = 0; i < scene->material_count; i++)
        if (scene->materials[i].thermal.temperature_k >= 0)
            printf("%s,%.7g,%.3g\n", scene->materials[i].name, flows[i].watts,
                   flows[i].standard_error_w);
    return flush_output(error);
}

static lambert_status print_readings(const lambert_scene *scene, request *args,
                                     lambert_error *error) {
    if (scene->sensor_count == 0)
        return FAIL(error, LAMBERT_BAD_INPUT, "%s has no sensors; --output renders it",
                    scene->path);
    reference_reading *readings;
    TRY(ALLOCATE(&args->memory, readings, scene->sensor_count, error));
    reference_goal goal = goal_of(args);
    if (args->portals_path)
        TRY(read_portals(args, &goal, error));
    if (args->samples)
        TRY(reference_measure_with_photons(scene, args->samples, args->photons, readings, error));
    else
        TRY(reference_measure_to_goal(scene, &goal, readings, error));
    puts("lux,standard_error_lux");
    for (size_t i = 0; i < scene->sensor_count; i++)
        printf("%.7g,%.3g\n", readings[i].lux, readings[i].standard_error_lux);
    return flush_output(error);
}

static lambert_status save_picture(const lambert_scene *scene, const request *args,
                                   lambert_error *error) {
    size_t camera;
    lambert_image *image = NULL;
    TRY(lambert_image_check_name(args->image_path, error));
    TRY(lambert_scene_find_camera(scene, args->camera, &camera, error));
    TRY(reference_render(scene, camera, args->samples, args->stride, &image, error));
    lambert_status status = lambert_image_save(image, args->image_path, error);
    lambert_image_destroy(&image);
    return status;
}

static void print_warning(void *user, const char *message) {
    (void)user;
    (void)fprintf(stderr, "warning: %s\n", message);
}

static lambert_status run(request *args, lambert_error *error) {
    lambert_scene_options options = lambert_scene_defaults();
    options.settings = args->settings;
    options.setting_count = args->setting_count;
    options.listener.warning = print_warning;
    lambert_scene *scene = NULL;
    TRY(lambert_scene_load(args->scene_path, &options, &scene, error));
    lambert_status status = args->image_path ? save_picture(scene, args, error)
                            : args->is_heat  ? print_flows(scene, args, error)
                                             : print_readings(scene, args, error);
    lambert_scene_destroy(&scene);
    return status;
}

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "--help") == 0)
        return fputs(USAGE, stdout) == EOF;
    request args = {.stride = 1, .seconds = 60};
    lambert_error error;
    lambert_status status = read_arguments(argc, argv, &args, &error);
    if (status == LAMBERT_OK)
        status = run(&args, &error);
    arena_release(&args.memory);
    if (status == LAMBERT_OK)
        return 0;
    (void)fprintf(stderr, "lambert-reference: %s\n", error.message);
    return status == LAMBERT_BAD_INPUT ? 2 : 3;
}
