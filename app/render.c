/* lambert render: a picture of a scene. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "app/frames.h"
#include "app/job.h"
#include "app/outputs.h"
#include "app/saver.h"
#include "app/thermal.h"
#include "base/clock.h"
#include "base/paths.h"

/* The choices of --show are those of lambert_show, and then those of lambert_thermal. */
enum { FIRST_THERMAL = LAMBERT_SHOW_LUMINANCE + 1 };

static const flag output_flag = {
    .name = "--output",
    .value = "FILE",
    .help = "A .png, or an .exr, .pfm or .hdr in cd/m2. May repeat. With --frames, a run of # "
            "takes the frame's number. Default: the scene's name as .png, in the current folder.",
    .names_output = true,
    .names_picture = true,
};
static const flag show_flag = {
    .name = "--show",
    .choices = (const char *const[]){[LAMBERT_SHOW_LIT] = "lit",
                                     [LAMBERT_SHOW_DIRECT] = "direct",
                                     [LAMBERT_SHOW_INDIRECT] = "indirect",
                                     [LAMBERT_SHOW_PATCHES] = "patches",
                                     [LAMBERT_SHOW_ILLUMINANCE] = "illuminance",
                                     [LAMBERT_SHOW_LUMINANCE] = "luminance",
                                     [FIRST_THERMAL + LAMBERT_TEMPERATURE] = "temperature",
                                     [FIRST_THERMAL + LAMBERT_HEAT_FLUX] = "heat_flux",
                                     [FIRST_THERMAL + LAMBERT_SKY_VIEW] = "sky_view",
                                     NULL},
    .help = "All light (the default), direct or bounced light alone, the solver's patches, or "
            "an amount, which a .png shows in false colour: lx, cd/m2, and for radiant heat K, "
            "W/m2 lost or the sky view factor.",
};
static const flag skip_flag = {
    .name = "--skip-existing",
    .help = "Leave outputs that exist as they are, and render only the frames that lack one.",
};

typedef struct shoot {
    job *task;
    frame_range frames;
    lambert_render_options options;
    char default_name[PATH_MAX];
    saver saver;
} shoot;

/* The name of output number `index`, before it takes a frame's number; NULL past the last. */
static const char *output_name(const shoot *s, size_t index) {
    const arguments *given = s->task->given;
    if (!flag_value(given, &output_flag))
        return index == 0 ? s->default_name : NULL;
    return flag_value_at(given, &output_flag, index);
}

/* The path of one of a frame's outputs, or "" if it is to be skipped. An empty file never is: a
 * power cut may leave that of a picture. */
static lambert_status path_to_write(const shoot *s, size_t frame, size_t output,
                                    char path[PATH_MAX], lambert_error *error) {
    TRY(frame_path(&s->frames, frame, output_name(s, output), path, error));
    struct stat info;
    if (flag_value(s->task->given, &skip_flag) && !stat(path, &info) && S_ISREG(info.st_mode) &&
        info.st_size > 0)
        path[0] = '\0';
    return LAMBERT_OK;
}

/* Checks those of a frame's outputs that are to be written, and tells whether there are any. */
static lambert_status check_frame(const shoot *s, size_t frame, bool *wanted,
                                  lambert_error *error) {
    *wanted = false;
    for (size_t i = 0; output_name(s, i); i++) {
        char path[PATH_MAX];
        TRY(path_to_write(s, frame, i, path, error));
        *wanted |= *path != '\0';
        if (*path)
            TRY(check_made_name(s->task->given, &output_flag, s->task->scene, path, error));
    }
    return LAMBERT_OK;
}

/* In the form that the saver takes. They are to be freed on failure too. */
static lambert_status list_paths(const shoot *s, size_t frame, char **paths, lambert_error *error) {
    char *next = *paths = calloc(s->task->given->use_count + 2, PATH_MAX);
    if (!next)
        return OUT_OF_MEMORY(error);
    for (size_t i = 0; output_name(s, i); i++) {
        TRY(path_to_write(s, frame, i, next, error));
        next += *next ? strlen(next) + 1 : 0;
    }
    *next = '\0';
    return LAMBERT_OK;
}

static void note_written(void *task, const char *path) {
    job_note(task, "wrote", path);
}

static bool shows_heat(const arguments *given) {
    return flag_choice(given, &show_flag) >= FIRST_THERMAL;
}

/* The scene is solved for the first frame that needs it. */
static lambert_status take_picture(const shoot *s, size_t frame, lambert_image **image,
                                   lambert_error *error) {
    job *task = s->task;
    if (shows_heat(task->given)) {
        lambert_thermal quantity =
            (lambert_thermal)(flag_choice(task->given, &show_flag) - FIRST_THERMAL);
        TRY(job_solve_heat(task, quantity == LAMBERT_SKY_VIEW, error));
        return lambert_heat_render(task->heat, s->options.camera, quantity, image, error);
    }
    if (!task->solution)
        TRY(job_solve(task, LAMBERT_FOCUS_CAMERAS, error));
    TRY(frame_seek(&s->frames, frame, task->solution, error));
    return lambert_render(task->solution, &s->options, image, error);
}

static lambert_status render_frame(shoot *s, size_t frame, lambert_error *error) {
    job *task = s->task;
    lambert_image *image = NULL;
    char *paths = NULL;
    lambert_status status = list_paths(s, frame, &paths, error);
    if (status == LAMBERT_OK)
        status = take_picture(s, frame, &image, error);
    if (status != LAMBERT_OK || is_follower()) {
        lambert_image_destroy(&image);
        free(paths);
        return status;
    }
    double start = now_s();
    status = saver_add(&s->saver, image, paths, error);
    task->write_seconds += now_s() - start;
    return status;
}

/* Each is looked at again when its turn comes: another run may have made it since. */
static lambert_status render_frames(shoot *s, lambert_error *error) {
    for (size_t frame = 0; frame < s->frames.count; frame++) {
        bool wanted;
        lambert_status status = check_frame(s, frame, &wanted, error);
        wanted |= is_follower();
        TRY(ranks_agree(&s->task->ranks, status, &wanted, error));
        if (wanted)
            TRY(render_frame(s, frame, error));
    }
    return LAMBERT_OK;
}

static lambert_status render(job *task, lambert_error *error) {
    const arguments *given = task->given;
    shoot s = {.task = task,
               .options = lambert_render_defaults(),
               .saver = {.wrote = note_written, .user = task}};
    TRY(frames_parse(given, &s.frames, error));
    path_stem_with(given->operands[0], s.frames.numbered ? "-####.png" : ".png", s.default_name);
    if (!shows_heat(given))
        s.options.show = (lambert_show)flag_choice(given, &show_flag);
    else if (flag_value(given, &frames_flag))
        return FAIL(error, LAMBERT_BAD_INPUT, "--show %s is a steady state, and takes no --frames",
                    flag_value(given, &show_flag));
    TRY(lambert_scene_find_camera(task->scene, flag_value(given, &camera_flag), &s.options.camera,
                                  error));
    bool wanted;
    for (size_t frame = 0; frame < s.frames.count; frame++)
        TRY(check_frame(&s, frame, &wanted, error));

    lambert_status status = render_frames(&s, error);
    double start = now_s();
    TRY(saver_finish(&s.saver, status, error));
    task->write_seconds += now_s() - start;
    if (!task->device)
        job_note(task, "skipped", "every output exists");
    return LAMBERT_OK;
}

static exit_status run(const arguments *given) {
    return shows_heat(given) ? job_run_unlit(given, render) : job_run(given, render);
}

const command render_command = {
    .name = "render",
    .operands = {"SCENE"},
    .summary = "Make a picture of a scene.",
    .flags = (const flag *const[]){&output_flag, &camera_flag, &show_flag, &frames_flag, &skip_flag,
                                   &quality_flag, &device_flag, &set_flag, &cache_flag, &stats_flag,
                                   &quiet_flag, NULL},
    .is_shared = true,
    .run = run,
};
