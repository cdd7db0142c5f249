#include "render/frame_cache.h"

#include "image/exposure.h"
#include "scene/changes.h"

/* For the exposure, so many keyed frames are tried until one is not black. Then the ends of the
 * animation's quarters are, the middle first: a day may be keyed at two midnights. */
enum { METERED_KEYS = 4, QUARTERS = 4 };
static const size_t METERED_QUARTERS[QUARTERS] = {2, 1, 3, 4};

/* False colours get their scale from so many frames, of at most so many pixels a side. */
enum { SCALED_FRAMES = 7, THUMBNAIL_SIDE = 64 };

void frame_cache_release(frame_cache *cache) {
    cache->has_view = false;
    cache->run_count = 0;
    cache->runs = NULL;
    lambert_image_destroy(&cache->fixed);
    pass_release(&cache->changing);
}

/* ---- One frame ---- */

static lambert_status store_record_rays(job *j, const world *w, frame_cache *cache,
                                        const irradiance_cache *bounce) {
    render_pass *pass = &cache->changing;
    const cache_record *records = bounce->records;
    size_t count = bounce->count;
    size_t most_batches =
        device_memory_use(j->device).max_buffer_bytes / (BATCH_ENTRIES * sizeof(stored_hit));
    gather_plan plan = plan_for_records(pass_bounce_plan(w, pass));
    plan.flags |= pass->show != LAMBERT_SHOW_INDIRECT ? GATHER_SKY : 0; /* for later frames */
    receiver *receivers;
    TRY(ALLOCATE(&j->scratch.host, receivers, count, j->error));
    for (uint i = 0; i < count; i++)
        receivers[i] = receiver_of(records[i].point, i);

    for (uint first = 0, end = 0; first < count; first = end) {
        uint batches = records[first].batches;
        while (end < count && records[end].batches == batches &&
               (size_t)(end - first + 1) * batches <= most_batches)
            end++;
        TRY(RESERVE(&pass->layers[FRONT_LAYER].bounce.memory, cache->runs, cache->run_count + 1,
                    j->error));
        record_rays *run = &cache->runs[cache->run_count++];
        run->cache = bounce;
        run->records = (index_range){first, end - first};
        gather_request request = {end - first, receivers + first, plan, .batches = batches};
        TRY(gather_store_rays(j, w, &request, &pass->pool, &run->stored));
    }
    return LAMBERT_OK;
}

/* Gives the records of bounced light the world's light, on the device alone. */
static lambert_status relight_records(job *j, const world *w, const frame_cache *cache) {
    for (size_t i = 0; i < cache->run_count; i++) {
        const record_rays *run = &cache->runs[i];
        TRY(stored_rays_evaluate(j, w, w->radiosity->illuminance, &run->stored));
        TRY(RUN_KERNEL(j, "set_record_light", run->records.count, run->stored.means,
                       VALUE(index_range, run->records), run->cache->device_records));
    }
    const picture_layer *layers = cache->changing.layers;
    for (int i = 0; i < LAYERS; i++)
        if (layers[i].is_used)
            TRY(cache_denoise(j, w, &layers[i].gbuffer.view, &layers[i].bounce));
    return LAMBERT_OK;
}

/* Records stand where the mean light of all frames needs them, so every frame gets the same. */
static lambert_status cache_view(job *j, frame_cache *cache, animation *a,
                                 const lambert_scene *frame) {
    frame_cache_release(cache);
    cache->view = frame->cameras[cache->options.camera];
    world w;
    if (a->has_fixed) {
        TRY(animation_solve_fixed(j, a, frame, &w));
        TRY(render_pixels(j, &w, &cache->view, cache->options.show, &cache->fixed));
    }
    if (a->has_changing) {
        TRY(animation_solve_mean(j, a, frame, &w));
        TRY(pass_begin(j, &w, &cache->view, cache->options.show, &cache->changing));
        for (int i = 0; i < LAYERS; i++)
            TRY(STAGE(j, "probes",
                      store_record_rays(j, &w, cache, &cache->changing.layers[i].bounce)));
    }
    cache->has_view = true;
    return LAMBERT_OK;
}

/* Renders a frame as a still, on the shared transport. */
static lambert_status render_alone(job *j, frame_cache *cache, animation *a,
                                   const lambert_scene *frame, lambert_image **image) {
    world w;
    TRY(animation_solve_frame(j, a, frame, &w));
    return render_pixels(j, &w, &frame->cameras[cache->options.camera], cache->options.show, image);
}

/* Stored rays read the patches, and the changing light is seldom corrected. If its brief check has
 * found it biased, the whole frame's light tells whether that matters. */
static lambert_status needs_correction(job *j, animation *a, const world *changing, bool *needs) {
    *needs = changing->radiosity->verdict.link_bias != LINKS_UNBIASED;
    if (!*needs)
        return LAMBERT_OK;
    world whole;
    TRY(animation_solve_frame(j, a, changing->scene, &whole));
    *needs = whole.radiosity->link_bias != LINKS_UNBIASED;
    return LAMBERT_OK;
}

/* The errors of the two pictures are independent, and count by their light. The dimmer one's
 * dark pixels vanish in the other's light. */
static void add_image(lambert_image *to, const lambert_image *other) {
    double own = 0, added = 0;
    for (size_t i = 0; i < 3 * other->width * other->height; i++) {
        own += to->pixels[i];
        added += other->pixels[i];
        to->pixels[i] += other->pixels[i];
    }
    double own_percent = own < added ? to->lit_error_percent : to->error_percent;
    double added_percent = own < added ? other->error_percent : other->lit_error_percent;
    to->error_percent =
        hypot(own * own_percent, added * added_percent) / greater(own + added, 1e-30);
}

/* Stored rays hold the colours of a sky's image, so they cannot serve one that turns. Nor do they
 * tell a sheet's transmitted colour from its reflected one. */
static lambert_status render_fixed_camera(job *j, frame_cache *cache, animation *a,
                                          const lambert_scene *frame, lambert_image **image) {
    bool needs_paths = a->simulation->known_bias != LINKS_UNBIASED ||
                       a->simulation->geometry.features & FEATURE_TRANSLUCENCY;
    if (a->sky_turns || (a->has_changing && needs_paths))
        return render_alone(j, cache, a, frame, image);
    if (!cache->has_view || !same_view(&cache->view, &frame->cameras[cache->options.camera]))
        TRY(cache_view(j, cache, a, frame));
    if (a->has_changing) {
        world w;
        TRY(animation_solve_changing(j, a, frame, &w));
        TRY(needs_correction(j, a, &w, &needs_paths));
        if (needs_paths)
            return render_alone(j, cache, a, frame, image);
        TRY(STAGE(j, "probes", relight_records(j, &w, cache)));
        TRY(pass_cache_sampled_lights(j, &w, &cache->changing));
        TRY(pass_shade(j, &w, &cache->changing, image));
    } else {
        TRY(image_create(cache->view.width, cache->view.height, image, j->error));
    }
    if (cache->fixed)
        add_image(*image, cache->fixed);
    return LAMBERT_OK;
}

static lambert_status render_unexposed(job *j, frame_cache *cache, animation *a,
                                       const lambert_scene *frame, lambert_image **image) {
    bool is_fixed;
    TRY(camera_is_still(frame, cache->options.camera, &is_fixed, j->error));
    return (is_fixed ? render_fixed_camera : render_alone)(j, cache, a, frame, image);
}

/* ---- One exposure or scale for all frames ---- */

static lambert_status meter(const lambert_image *image, double *gain, lambert_error *error) {
    bool is_lit = false;
    for (size_t i = 0; i < image->width * image->height && !is_lit; i++)
        is_lit = luminance(pixel_color(image, i)) > 0;
    arena scratch = {0};
    lambert_status status = is_lit ? automatic_gain(image, &scratch, gain, error) : LAMBERT_OK;
    arena_release(&scratch);
    return status;
}

/* If the frame that gives the gain is number `wanted`, its picture is left in `image`. */
static lambert_status find_gain(job *j, frame_cache *cache, animation *a, long wanted,
                                lambert_image **image) {
    const lambert_scene *keyed = a->simulation->scene;
    size_t keyframes = min_size(keyed->key_frame_count, METERED_KEYS);
    for (size_t i = 0; i < keyframes + QUARTERS && cache->gain == 0; i++) {
        long number = i < keyframes
                          ? keyed->key_frames[i]
                          : sampled_frame(keyed, METERED_QUARTERS[i - keyframes], QUARTERS + 1);
        lambert_scene *frame;
        TRY(scene_at_frame(keyed, number, &frame, j->error));
        lambert_status status = render_unexposed(j, cache, a, frame, image);
        lambert_scene_destroy(&frame);
        TRY(status);
        TRY(meter(*image, &cache->gain, j->error));
        if (number != wanted || cache->gain == 0)
            lambert_image_destroy(image);
    }
    cache->gain = cache->gain > 0 ? cache->gain : 1;
    return LAMBERT_OK;
}

static lambert_status widen_scale(job *j, frame_cache *cache, animation *a,
                                  const lambert_scene *frame) {
    world w;
    TRY(animation_solve_frame(j, a, frame, &w));
    scene_camera camera = frame->cameras[cache->options.camera];
    size_t factor = divide_up(max_size(camera.width, camera.height), THUMBNAIL_SIDE);
    camera.width = (uint32_t)divide_up(camera.width, factor);
    camera.height = (uint32_t)divide_up(camera.height, factor);
    lambert_image *thumbnail = NULL;
    lambert_status status = render_pixels(j, &w, &camera, cache->options.show, &thumbnail);
    if (status == LAMBERT_OK)
        status = false_color_fit_scale(thumbnail, &cache->scale, j->error);
    lambert_image_destroy(&thumbnail);
    return status;
}

/* The first frame alone would not do: a day that starts at dawn would burn out by noon. */
static lambert_status find_scale(job *j, frame_cache *cache, animation *a) {
    const lambert_scene *keyed = a->simulation->scene;
    for (size_t i = 0; i < SCALED_FRAMES; i++) {
        long number = sampled_frame(keyed, i, SCALED_FRAMES);
        if (i > 0 && number == sampled_frame(keyed, i - 1, SCALED_FRAMES))
            continue;
        lambert_scene *frame;
        TRY(scene_at_frame(keyed, number, &frame, j->error));
        lambert_status status = widen_scale(j, cache, a, frame);
        lambert_scene_destroy(&frame);
        TRY(status);
    }
    cache->has_scale = true;
    return LAMBERT_OK;
}

static lambert_status render_exposed(job *j, frame_cache *cache, animation *a,
                                     const lambert_scene *frame, lambert_image **image) {
    bool is_false_color = false_color_unit(cache->options.show);
    if (is_false_color && !cache->has_scale)
        TRY(find_scale(j, cache, a));
    if (!is_false_color && cache->gain == 0 && frame->cameras[cache->options.camera].white == 0)
        TRY(find_gain(j, cache, a, frame->frame, image));
    if (!*image)
        TRY(render_unexposed(j, cache, a, frame, image));
    (*image)->gain = cache->gain;
    (*image)->scale = cache->scale;
    return LAMBERT_OK;
}

lambert_status render_frame(job *j, frame_cache *cache, animation *a, const lambert_scene *frame,
                            lambert_render_options options, lambert_image **image) {
    if (cache->options.camera != options.camera || cache->options.show != options.show) {
        frame_cache_release(cache);
        *cache = (frame_cache){.options = options};
    }
    return finish_image(&frame->cameras[options.camera], options.show, image,
                        render_exposed(j, cache, a, frame, image));
}
