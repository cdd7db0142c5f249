/* lambert bake: a scene's light, stored with its model. */
#include <stdlib.h>
#include <string.h>

#include "app/task.h"

static const flag output_flag = {
    .name = "--output",
    .value = "FILE.glb",
    .help = "The model to write: unlit, with its light in its texture, for any glTF viewer.",
    .is_output = true,
};
static const flag lightmap_flag = {
    .name = "--lightmap",
    .value = "FILE.exr",
    .help = "Write the light here instead, in lx, for an engine. The model then keeps its "
            "materials and gains TEXCOORD_1.",
    .is_output = true,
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

static lambert_status bake(command_task *task, lambert_error *error) {
    const arguments *args = task->args;
    lambert_bake_options options = lambert_bake_defaults();
    options.output = flag_value(args, &output_flag);
    options.lightmap = flag_value(args, &lightmap_flag);
    options.keep_uvs = flag_choice(args, &uv_flag) == UV_KEEP;
    options.show = flag_choice(args, &show_flag) ? LAMBERT_SHOW_INDIRECT : LAMBERT_SHOW_LIT;
    TRY(read_size(flag_value(args, &size_flag), &options.size, error));
    TRY(lambert_bake_check(task->scene, &options, error));

    TRY(task_solve(task, LAMBERT_FOCUS_SURFACES, error));
    TRY(lambert_bake(task->solution, &options, error));
    task_note(task, "wrote", options.output);
    if (options.lightmap)
        task_note(task, "wrote", options.lightmap);
    return LAMBERT_OK;
}

static exit_status run(const arguments *args) {
    if (flag_value(args, &output_flag))
        return task_run(args, bake);
    return report(LAMBERT_BAD_INPUT, &(lambert_error){"bake needs --output FILE.glb"});
}

const command bake_command = {
    .name = "bake",
    .operands = {"SCENE"},
    .summary = "Store a scene's light with its model, for a viewer or an engine.",
    .flags = (const flag *const[]){&output_flag, &lightmap_flag, &size_flag, &uv_flag, &show_flag,
                                   &quality_flag, &device_flag, &set_flag, &cache_flag, &stats_flag,
                                   &quiet_flag, NULL},
    .uses_all_ranks = true,
    .run = run,
};
