#include "render/animation.h"

#include "image/exposure.h"
#include "image/false_color.h"
#include "render/rows.h"
#include "scene/changes.h"

/* For the exposure, so many keyed frames are tried until one is not black. Then the ends of the
 * animation's quarters are, the middle first: a day may be keyed at two midnights. */
enum { METERED_KEYS = 4, QUARTERS = 4 };
static const size_t METERED_QUARTERS[QUARTERS] = {2, 1, 3, 4};

/* False colours get their scale from so many frames, of at most so many pixels a side. */
enum { SCALED_FRAMES = 7, THUMBNAIL_SIDE = 64 };

typedef struct reel {
    lambert_render_options options; /* for which the rest holds */
    double gain;                    /* the automatic exposure; 0 until it is known */
    bool has_scale;
    color_scale scale;

    bool is_set_up; /* for a camera that stands in this view */
    scene_camera view;
    lambert_image *still; /* or NULL */
    shoot moving;
    kept_rows rows;
} reel;

static void strike_set(reel *r) {
    r->is_set_up = false;
    lambert_image_destroy(&r->still);
    shoot_close(&r->moving);
}

/* Probes stand where the mean light of all frames needs them, so every frame gets the same. */
static lambert_status set_up(reel *r, lambert_solution *solution, lambert_error *error) {
    const animation *a = solution->animation;
    strike_set(r);
    r->view = solution->scene->cameras[r->options.camera];
    if (a->has_still) {
        TRY(animation_light(solution, PART_STILL, error));
        TRY(shoot_picture(solution, &r->view, r->options.show, &r->still, error));
    }
    if (a->has_moving) {
        TRY(animation_light(solution, PART_MEAN, error));
        TRY(shoot_open(&r->moving, solution, &r->view, r->options.show, error));
        TRY(shoot_place_bounce(&r->moving, error));
        TRY(rows_record(&r->rows, &r->moving, error));
    }
    r->is_set_up = true;
    return LAMBERT_OK;
}

static lambert_status take_standing(reel *r, lambert_solution *solution, lambert_image **image,
                                    lambert_error *error) {
    const animation *a = solution->animation;
    if (!r->is_set_up || !same_view(&r->view, &solution->scene->cameras[r->options.camera]))
        TRY(set_up(r, solution, error));
    if (a->has_moving) {
        TRY(animation_light(solution, PART_MOVING, error));
        TRY(rows_replay(&r->rows, &r->moving, a->direct, error));
        TRY(shoot_expose(&r->moving, image, error));
    } else {
        TRY(image_create(r->view.width, r->view.height, image, error));
    }
    for (size_t i = 0; r->still && i < 3 * r->still->width * r->still->height; i++)
        (*image)->pixels[i] += r->still->pixels[i];
    return LAMBERT_OK;
}

static lambert_status take(reel *r, lambert_solution *solution, lambert_image **image,
                           lambert_error *error) {
    bool stands;
    TRY(camera_stands(solution->scene, r->options.camera, &stands, error));
    if (stands)
        return take_standing(r, solution, image, error);
    TRY(animation_light(solution, PART_ALL, error));
    return shoot_picture(solution, &solution->scene->cameras[r->options.camera], r->options.show,
                         image, error);
}

static lambert_status meter(reel *r, const lambert_image *image, lambert_error *error) {
    bool is_lit = false;
    for (size_t i = 0; i < image->width * image->height && !is_lit; i++)
        is_lit = luminance(pixel_color(image, i)) > 0;
    arena scratch = {0};
    lambert_status status = is_lit ? automatic_gain(image, &scratch, &r->gain, error) : LAMBERT_OK;
    arena_release(&scratch);
    return status;
}

/* Leaves the solution at some frame, and `image` a picture of it. */
static lambert_status find_gain(reel *r, lambert_solution *solution, lambert_image **image,
                                lambert_error *error) {
    const lambert_scene *keyed = solution->animation->keyed;
    size_t keys = min_size(keyed->key_frame_count, METERED_KEYS);
    for (size_t i = 0; i < keys + QUARTERS && r->gain == 0; i++) {
        long frame = i < keys ? keyed->key_frames[i]
                              : sampled_frame(keyed, METERED_QUARTERS[i - keys], QUARTERS + 1);
        lambert_image_destroy(image);
        TRY(lambert_solution_seek(solution, frame, error));
        TRY(take(r, solution, image, error));
        TRY(meter(r, *image, error));
    }
    r->gain = r->gain > 0 ? r->gain : 1;
    return LAMBERT_OK;
}

static lambert_status take_metered(reel *r, lambert_solution *solution, lambert_image **image,
                                   lambert_error *error) {
    long frame = solution->scene->frame;
    lambert_status status = find_gain(r, solution, image, error);
    if (solution->scene->frame == frame)
        return status;
    lambert_image_destroy(image);
    TRY(lambert_solution_seek(solution, frame, error));
    return status == LAMBERT_OK ? take(r, solution, image, error) : status;
}

static lambert_status widen_scale(reel *r, lambert_solution *solution, long frame,
                                  lambert_error *error) {
    TRY(lambert_solution_seek(solution, frame, error));
    TRY(animation_light(solution, PART_ALL, error));
    scene_camera camera = solution->scene->cameras[r->options.camera];
    size_t factor = divide_up(max_size(camera.width, camera.height), THUMBNAIL_SIDE);
    camera.width = (uint32_t)divide_up(camera.width, factor);
    camera.height = (uint32_t)divide_up(camera.height, factor);
    lambert_image *thumbnail = NULL;
    lambert_status status = shoot_picture(solution, &camera, r->options.show, &thumbnail, error);
    if (status == LAMBERT_OK)
        status = false_color_fit_scale(thumbnail, &r->scale, error);
    lambert_image_destroy(&thumbnail);
    return status;
}

/* The first frame alone would not do: a day that starts at dawn would burn out by noon. */
static lambert_status find_scale(reel *r, lambert_solution *solution, lambert_error *error) {
    const lambert_scene *keyed = solution->animation->keyed;
    long frame = solution->scene->frame;
    lambert_status status = LAMBERT_OK;
    for (size_t i = 0; i < SCALED_FRAMES && status == LAMBERT_OK; i++) {
        long sampled = sampled_frame(keyed, i, SCALED_FRAMES);
        if (i == 0 || sampled != solution->scene->frame)
            status = widen_scale(r, solution, sampled, error);
    }
    r->has_scale = status == LAMBERT_OK;
    TRY(lambert_solution_seek(solution, frame, error));
    return status;
}

lambert_status reel_render(lambert_solution *solution, lambert_render_options options,
                           lambert_image **image, lambert_error *error) {
    animation *a = solution->animation;
    if (!a->reel)
        TRY(ALLOCATE(&solution->kept.host, a->reel, 1, error));
    a->release_reel = strike_set;
    reel *r = a->reel;
    if (r->options.camera != options.camera || r->options.show != options.show) {
        strike_set(r);
        *r = (reel){.options = options};
    }
    bool is_chart = false_color_unit(options.show);
    if (is_chart && !r->has_scale)
        TRY(find_scale(r, solution, error));
    bool needs_gain =
        !is_chart && r->gain == 0 && solution->scene->cameras[options.camera].white == 0;
    TRY(needs_gain ? take_metered(r, solution, image, error) : take(r, solution, image, error));
    (*image)->gain = r->gain;
    (*image)->scale = r->scale;
    return LAMBERT_OK;
}
