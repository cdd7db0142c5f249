/* lambert bake: a scene's light, stored with its model. */
#include <stdlib.h>
#include <string.h>

#include "app/task.h"
#include "base/paths.h"

static const flag output_flag = {
    .name = "--output",
    .value = "FILE.glb",
    .help = "The model to write: unlit, with its light in its texture, for any glTF viewer.",
    .is_output = true,
};
static const flag lightmap_flag = {
    .name = "--lightmap",
    .value = "FILE",
    .help = "Write the light here instead, for an engine: an .exr in lx, or an 8-bit .png with a "
            "scale. The model then keeps its materials and gains TEXCOORD_1.",
    .is_output = true,
};
static const flag half_flag = {
    .name = "--half",
    .help = "Write the .exr in half floats, with a scale.",
};
static const flag probes_flag = {
    .name = "--probes",
    .value = "FILE.json",
    .help = "Write a grid of light probes, for things that move.",
    .is_output = true,
};
static const flag spacing_flag = {
    .name = "--spacing",
    .value = "METRES",
    .help = "The most between two probes. Default: 1, or to suit the scene.",
};
static const flag size_flag = {
    .name = "--size",
    .value = "PIXELS",
    .help = "The width and height of the texture or lightmap. Default: to suit the scene.",
};

enum { UV_PACK, UV_KEEP };
static const flag uv_flag = {
    .name = "--uv",
    .choices = (const char *const[]){[UV_PACK] = "pack", [UV_KEEP] = "keep", NULL},
    .help = "Pack a new atlas (the default), or use the model's own second UV set.",
};
static const flag show_flag = {
    .name = "--show",
    .choices = (const char *const[]){"lit", "indirect", NULL},
    .help = "All light (the default), or bounced light alone.",
};

static lambert_status read_size(const char *text, size_t *size, lambert_error *error) {
    if (!text)
        return LAMBERT_OK;
    *size = strtoul(text, NULL, 10);
    if (*size > 0 && text[strspn(text, "0123456789")] == '\0')
        return LAMBERT_OK;
    return FAIL(error, LAMBERT_BAD_INPUT,
                "--size takes a whole number of pixels, such as 1024, not '%s'", text);
}

static lambert_status read_spacing(const char *text, double *spacing_m, lambert_error *error) {
    char *end;
    if (!text || ((*spacing_m = strtod(text, &end)) > 0 && *end == '\0'))
        return LAMBERT_OK;
    return FAIL(error, LAMBERT_BAD_INPUT, "--spacing takes metres above 0, such as 0.5, not '%s'",
                text);
}

static bool is_png(const char *path) {
    return path && path_has_extension(path, ".png");
}

static lambert_status write_model(command_task *task, const lambert_bake_options *options,
                                  lambert_error *error) {
    bool is_scaled = flag_value(task->args, &half_flag) || is_png(options->lightmap);
    double scale_lux;
    TRY(task_solve(task, LAMBERT_FOCUS_SURFACES, error));
    TRY(is_scaled ? lambert_bake_scaled(task->solution, options, &scale_lux, error)
                  : lambert_bake(task->solution, options, error));
    task_note(task, "wrote", options->output);
    if (options->lightmap)
        task_note(task, "wrote", options->lightmap);
    if (is_scaled) {
        char text[64];
        snprintf(text, sizeof text, "a texel of 1 is %.9g lx", scale_lux);
        task_note(task, "lightmap scale", text);
    }
    return LAMBERT_OK;
}

static lambert_status write_probes(command_task *task, lambert_probe_options *options,
                                   lambert_error *error) {
    options->skip_findings = task->solution != NULL;
    task_end_solution(task);
    options->listener = console_listener(&task->terminal);
    options->cache_folder = flag_value(task->args, &cache_flag);
    task->stats.device = *lambert_device_describe(task->device);
    TRY(lambert_bake_probes(task->device, task->scene, options, &task->stats.solver, error));
    task_note(task, "wrote", options->output);
    return LAMBERT_OK;
}

static lambert_status bake(command_task *task, lambert_error *error) {
    const arguments *args = task->args;
    lambert_bake_options options = lambert_bake_defaults();
    lambert_probe_options probes = lambert_probe_defaults();
    options.output = flag_value(args, &output_flag);
    options.lightmap = flag_value(args, &lightmap_flag);
    options.keep_uvs = flag_choice(args, &uv_flag) == UV_KEEP;
    options.show = flag_choice(args, &show_flag) ? LAMBERT_SHOW_INDIRECT : LAMBERT_SHOW_LIT;
    probes.output = flag_value(args, &probes_flag);
    probes.show = options.show;
    TRY(read_size(flag_value(args, &size_flag), &options.size, error));
    TRY(read_spacing(flag_value(args, &spacing_flag), &probes.spacing, error));
    if (options.output)
        TRY(lambert_bake_check(task->scene, &options, error));
    if (probes.output)
        TRY(lambert_bake_probes_check(task->scene, &probes, error));

    TRY(options.output ? write_model(task, &options, error) : task_open_device(task, error));
    return probes.output ? write_probes(task, &probes, error) : LAMBERT_OK;
}

static lambert_status check_flags(const arguments *args, lambert_error *error) {
    const char *lightmap = flag_value(args, &lightmap_flag),
               *probes = flag_value(args, &probes_flag);
    if (!flag_value(args, &output_flag) && (lightmap || !probes))
        return FAIL(error, LAMBERT_BAD_INPUT, "bake needs --output FILE.glb");
    if (flag_value(args, &half_flag) && (!lightmap || is_png(lightmap)))
        return FAIL(error, LAMBERT_BAD_INPUT, "--half needs --lightmap FILE.exr");
    if (flag_value(args, &spacing_flag) && !probes)
        return FAIL(error, LAMBERT_BAD_INPUT, "--spacing needs --probes FILE.json");
    return LAMBERT_OK;
}

static exit_status run(const arguments *args) {
    lambert_error error;
    lambert_status status = check_flags(args, &error);
    return status == LAMBERT_OK ? task_run(args, bake) : report(status, &error);
}

const command bake_command = {
    .name = "bake",
    .operands = {"SCENE"},
    .summary = "Store a scene's light with its model, for a viewer or an engine.",
    .flags =
        (const flag *const[]){&output_flag, &lightmap_flag, &half_flag, &size_flag, &uv_flag,
                              &probes_flag, &spacing_flag, &show_flag, &quality_flag, &device_flag,
                              &set_flag, &cache_flag, &stats_flag, &quiet_flag, NULL},
    .uses_all_ranks = true,
    .run = run,
};
