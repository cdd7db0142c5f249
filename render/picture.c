#include "render/picture.h"

#include "image/exposure.h"
#include "image/false_color.h"
#include "image/image.h"
#include "render/reflections.h"

extern const device_source render_kernels, reflection_kernels;

/* A pixel that the caches do not serve gathers this many samples of each kind of light, spread over
 * its own samples; a draft takes fewer of bounced light. */
enum { UNCACHED_SAMPLES = 128 };

/* In a picture of fewer pixels than this, each matters more, and twice the samples cost little. */
enum { SMALL_PICTURE = 1 << 17 };

/* In a picture of far fewer pixels than this, a pixel is too wide for one record. It is enlarged by
 * the whole factor that comes nearest to this size, and shrunk afterwards. */
enum { TINY_PICTURE = 1 << 15, MOST_ENLARGEMENT = 4 };

/* The upsampling grid's step over the least spacing of cache records. It stays below the support of
 * most records, so that interpolation loses no detail. */
#define UPSAMPLING_SPACINGS 1.4

/* A band's deferred samples are gathered so many at a time: enough to keep a GPU busy, in 10 MB. */
enum { DEFERRED_SAMPLES = 1 << 17 };

/* The G-buffer of reflections has this many times fewer positions. What is too small for them reads
 * the patches. */
enum { REFLECTED_SPARSITY = 4 };

/* The samples of a pixel that may hold an edge. */
static uint pixel_samples(const world *w, const render_pass *pass) {
    bool is_small = (size_t)pass->camera.width * pass->camera.height < SMALL_PICTURE;
    return w->preset.edge_samples * (is_small ? 2 : 1);
}

gather_plan pass_bounce_plan(const world *w, const render_pass *pass) {
    uint flags = (pass->show != LAMBERT_SHOW_INDIRECT ? GATHER_SKY : 0) |
                 (pass->show != LAMBERT_SHOW_DIRECT ? GATHER_REFLECTED : 0);
    uint rays = (uint)divide_up(UNCACHED_SAMPLES, max_size(pixel_samples(w, pass), 16));
    return plan_rays(w, pass->show == LAMBERT_SHOW_PATCHES ? 0 : flags, rays, STREAM_BOUNCED_LIGHT);
}

static bool shows_sampled_lights(const world *w, const render_pass *pass) {
    return pass->show != LAMBERT_SHOW_PATCHES && pass->show != LAMBERT_SHOW_INDIRECT &&
           has_sampled_lights(w->lights);
}

/* ---- The caches ---- */

static reflection_options reflection_options_of(const world *w, const render_pass *pass) {
    gather_plan plan = pass_bounce_plan(w, pass);
    return (reflection_options){.direct = pass->show != LAMBERT_SHOW_INDIRECT,
                                .indirect = pass->show != LAMBERT_SHOW_DIRECT,
                                .past_fine = plan.flags & GATHER_PAST_FINE,
                                .guiding = guiding_flag(w->lights) | GATHER_SKY,
                                .has_records = pass->show != LAMBERT_SHOW_PATCHES,
                                .has_sampled = shows_sampled_lights(w, pass),
                                .has_bounce = plan.rays > 0,
                                .seed = ~plan.seed};
}

/* The layer's G-buffer has its view and normals. */
static lambert_status fill_bounce_cache(job *j, const world *w, render_pass *pass, int index) {
    picture_layer *layer = &pass->layers[index];
    layer->is_used = true;
    TRY(cache_upload(j, &layer->gbuffer.view, &layer->bounce));
    TRY(cache_upload(j, &layer->gbuffer.view, &layer->sampled));
    TRY(index == REFLECTED_LAYER
            ? reflections_survey(j, w, reflection_options_of(w, pass), &pass->gbuffer_pool, layer)
            : gbuffer_trace(j, w, false, &pass->gbuffer_pool, &layer->gbuffer));
    gather_plan plan = pass_bounce_plan(w, pass);
    return plan.rays ? place_bounce_records(j, w, plan, layer) : LAMBERT_OK;
}

static lambert_status fill_bounce_caches(job *j, const world *w, render_pass *pass) {
    unsigned features = w->geometry->features | w->lights->features;
    TRY(device_prepare(j->device, &render_kernels, features, j->error));
    gbuffer front = {.view = view_of(w, &pass->camera)};
    view_widen_rim(&front.view, pass->enlargement);
    TRY(geometry_normals(j, w->scene, w->geometry, &pass->pool, &front.normals));
    for (int i = 0; i < LAYERS; i++)
        pass->layers[i].gbuffer = front;
    pass->layers[BACK_LAYER].gbuffer.view.shows_backs = true;
    view_set_positions(&pass->layers[REFLECTED_LAYER].gbuffer.view,
                       w->preset.picture_positions / REFLECTED_SPARSITY);

    TRY(fill_bounce_cache(j, w, pass, FRONT_LAYER));
    if (pass->show == LAMBERT_SHOW_ILLUMINANCE)
        return LAMBERT_OK;
    if (features & FEATURE_TRANSLUCENCY)
        TRY(fill_bounce_cache(j, w, pass, BACK_LAYER));
    if (features & MIRRORING_FEATURES)
        TRY(fill_bounce_cache(j, w, pass, REFLECTED_LAYER));
    return LAMBERT_OK;
}

lambert_status pass_begin(job *j, const world *w, const scene_camera *camera, lambert_show show,
                          render_pass *pass) {
    double wanted = sqrt(TINY_PICTURE / ((double)camera->width * camera->height));
    size_t most =
        min_size(MOST_ENLARGEMENT, IMAGE_MAX_SIDE / max_size(camera->width, camera->height));
    *pass = (render_pass){.pool = {.device = j->device},
                          .gbuffer_pool = {.device = j->device},
                          .camera = *camera,
                          .enlargement = (uint)clamp(round(wanted), 1, (double)most),
                          .show = show};
    pass->camera.width *= pass->enlargement;
    pass->camera.height *= pass->enlargement;
    return STAGE(j, "probes", fill_bounce_caches(j, w, pass));
}

void pass_release(render_pass *pass) {
    for (int i = 0; i < LAYERS; i++) {
        cache_release(&pass->layers[i].sampled);
        cache_release(&pass->layers[i].bounce);
    }
    pool_release(&pass->gbuffer_pool);
    pool_release(&pass->pool);
}

lambert_status pass_cache_sampled_lights(job *j, const world *w, render_pass *pass) {
    if (!shows_sampled_lights(w, pass))
        return LAMBERT_OK;
    gather_plan plan = {.seed = stream_seed(w->scene, STREAM_SAMPLED_LIGHTS)};
    for (picture_layer *layer = pass->layers; layer < pass->layers + LAYERS; layer++) {
        if (!layer->is_used)
            continue;
        layer->sampled.count = 0;
        TRY(cache_upload(j, &layer->gbuffer.view, &layer->sampled));
        TRY(STAGE(j, "probes", place_sampled_records(j, w, plan, layer)));
    }
    return LAMBERT_OK;
}

/* ---- The pixels ---- */

/* The buffers and settings for shading a picture's bands. */
typedef struct shader {
    const picture_layer *layer;
    shading shading;
    gather_plan deferred; /* for one sample that the caches do not serve */
    device_buffer *upsampling, *corners, *edges, *pixels, *noise;
    device_buffer *queue_length, *queued, *receivers, *weights, *estimates; /* see deferred_queue */
} shader;

static lambert_status fill_upsampling_grid(job *j, const world *w, shader *s) {
    gbuffer corners = s->layer->gbuffer;
    const view *v = &s->layer->gbuffer.view;
    upsampling_grid *layout = &s->shading.upsampling;
    double spacing =
        min_record_spacing(w, v) * (s->shading.has_sampled ? SAMPLED_SPACING_FRACTION : 1);
    uint step = (uint)lround(UPSAMPLING_SPACINGS * spacing);
    if (step <= 1 || !(s->shading.has_bounce || s->shading.has_sampled))
        return LAMBERT_OK;
    *layout = (upsampling_grid){step, v->width / step + 2, v->height / step + 2};
    corners.view.step = step;
    corners.view.columns = layout->columns;
    corners.view.rows = layout->rows;
    TRY(gbuffer_trace(j, w, true, &j->scratch.device, &corners));
    TRY(BUFFER_CREATE(&j->scratch.device, &s->upsampling, upsampling_node, corners.samples->count,
                      NULL, j->error));
    device_launch launch = {.kernel = "fill_upsampling_grid",
                            .features = w->geometry->features,
                            .items = corners.samples->count,
                            .rays_per_item = 8};
    LAUNCH_ARGS(&launch, corners.samples);
    launch_cache(&launch, &s->layer->sampled);
    launch_cache(&launch, &s->layer->bounce);
    LAUNCH_ARGS(&launch, VALUE(view, *v), VALUE(shading, s->shading), s->upsampling);
    return run_on_ranks(&launch, s->upsampling, j->error);
}

static size_t edge_tiles(size_t width, size_t rows) {
    return divide_up(width, EDGE_TILE) * divide_up(rows, EDGE_TILE);
}

static lambert_status create_shader(job *j, const world *w, const render_pass *pass,
                                    const picture_layer *layer, size_t band_rows, shader *s) {
    uint samples = pixel_samples(w, pass);
    *s = (shader){layer, .deferred = pass_bounce_plan(w, pass)};
    s->deferred.sampled =
        shows_sampled_lights(w, pass) ? (uint)divide_up(UNCACHED_SAMPLES, samples) : 0;
    s->shading = (shading){.direct = pass->show != LAMBERT_SHOW_INDIRECT,
                           .patches = pass->show == LAMBERT_SHOW_PATCHES,
                           .incident = pass->show == LAMBERT_SHOW_ILLUMINANCE,
                           .samples = samples,
                           .has_sampled = s->deferred.sampled > 0,
                           .has_bounce = s->deferred.rays > 0,
                           .seed = s->deferred.seed};
    TRY(fill_upsampling_grid(j, w, s));

    device_pool *pool = &j->scratch.device;
    size_t width = pass->camera.width;
    size_t slots = min_size(DEFERRED_SAMPLES, width * band_rows * samples);
    TRY(BUFFER_CREATE(pool, &s->corners, pixel_corner, (width + 1) * (band_rows + 1), NULL,
                      j->error));
    TRY(BUFFER_CREATE(pool, &s->edges, tile_edges, edge_tiles(width, band_rows), NULL, j->error));
    TRY(BUFFER_CREATE(pool, &s->pixels, xyz, width * band_rows, NULL, j->error));
    TRY(BUFFER_CREATE(pool, &s->noise, row_noise, band_rows, NULL, j->error));
    TRY(BUFFER_CREATE(pool, &s->queue_length, uint, 1, NULL, j->error));
    TRY(BUFFER_CREATE(pool, &s->queued, uint, slots / samples, NULL, j->error));
    TRY(BUFFER_CREATE(pool, &s->receivers, receiver, slots, NULL, j->error));
    TRY(BUFFER_CREATE(pool, &s->weights, xyz, slots, NULL, j->error));
    return BUFFER_CREATE(pool, &s->estimates, estimate, slots, NULL, j->error);
}

/* Gathers the light of the queued pixels, and empties the queue. `overflowed` tells whether more
 * pixels are waiting. */
static lambert_status gather_deferred(const job *j, const world *w, const shader *s,
                                      bool *overflowed) {
    uint length, samples = s->shading.samples;
    TRY(buffer_read(s->queue_length, 0, 1, &length, j->error));
    *overflowed = length > s->queued->count;
    length = (uint)min_size(length, s->queued->count);
    if (length == 0)
        return LAMBERT_OK;
    receiver_set deferred = {(size_t)length * samples,
                             s->receivers,
                             {0, 1},
                             .estimates = s->estimates,
                             .is_local = true};
    TRY(gather(j, w, &deferred, s->deferred));
    TRY(RUN_KERNEL(j, "add_deferred_light", length, s->queued, s->weights, s->estimates,
                   VALUE(uint, length), VALUE(uint, samples), s->pixels));
    TRY(buffer_clear(s->estimates, j->error));
    return buffer_clear(s->queue_length, j->error);
}

static lambert_status shade_band(const job *j, const world *w, const shader *s, index_range band) {
    const picture_layer *layer = s->layer;
    size_t width = layer->gbuffer.view.width;
    double sample_cost = 4 + plan_cost(w, &(gather_plan){.enumerated = 1});
    device_launch launch =
        world_launch(w, "shade_corners", (width + 1) * (band.count + 1), sample_cost);
    LAUNCH_ARGS(&launch, layer->gbuffer.normals);
    launch_cache(&launch, &layer->sampled);
    launch_cache(&launch, &layer->bounce);
    LAUNCH_ARGS(&launch, OPTIONAL(upsampling_node, s->upsampling), VALUE(view, layer->gbuffer.view),
                VALUE(shading, s->shading), VALUE(index_range, band), s->corners);
    TRY(run_on_ranks(&launch, s->corners, j->error));

    device_launch edges = world_launch(w, "find_edges", edge_tiles(width, band.count),
                                       EDGE_TILE * EDGE_TILE * sample_cost);
    LAUNCH_ARGS(&edges, s->corners, VALUE(view, layer->gbuffer.view), VALUE(index_range, band),
                VALUE(uint, s->shading.samples), VALUE(float, (float)w->preset.record_tolerance),
                s->edges);
    TRY(run_on_ranks(&edges, s->edges, j->error));

    launch.kernel = "shade_pixels";
    launch.items = width * band.count;
    LAUNCH_ARGS(&launch, s->edges, s->queue_length, VALUE(uint, (uint)s->queued->count), s->queued,
                s->receivers, s->weights, s->pixels);
    bool is_pending = true;
    for (uint attempt = 0; is_pending; attempt++) {
        device_launch own = launch;
        size_t sampled = attempt == 0 ? launch.items / 2 : s->queued->count; /* a guess */
        own.rays_per_item =
            sample_cost * s->shading.samples * (double)sampled / (double)launch.items;
        LAUNCH_ARGS(&own, VALUE(uint, attempt));
        TRY(run_rank_part(j->device, &own, j->error));
        TRY(gather_deferred(j, w, s, &is_pending));
    }
    return all_gather_output(&launch, s->pixels, 1, NULL, j->error);
}

/* Adds the noise of the band that was last shaded to `total`. */
static lambert_status add_noise(job *j, const shader *s, uint rows, row_noise *total) {
    row_noise *found;
    TRY(ALLOCATE(&j->scratch.host, found, rows, j->error));
    TRY(RUN_KERNEL(j, "estimate_noise", rows, s->corners, s->edges,
                   VALUE(view, s->layer->gbuffer.view), VALUE(uint, rows),
                   VALUE(uint, s->shading.samples), VALUE(float, 1 / sqrtf(UNCACHED_SAMPLES)),
                   s->noise));
    TRY(buffer_read(s->noise, 0, rows, found, j->error));
    for (uint i = 0; i < rows; i++)
        *total = (row_noise){total->sum + found[i].sum, total->count + found[i].count,
                             total->noise_lux + found[i].noise_lux, total->lux + found[i].lux};
    return LAMBERT_OK;
}

/* Adds a layer's diffuse light and highlights to the image, and their noise to `noise`. */
static lambert_status shade_layer(job *j, const world *w, const render_pass *pass, int index,
                                  lambert_image *image, row_noise *noise) {
    size_t width = image->width, height = image->height,
           rows = min_size(BAND_PIXELS / width, height);
    shader s;
    float *added = NULL;
    TRY(create_shader(j, w, pass, &pass->layers[index], rows, &s));
    if (index != FRONT_LAYER)
        TRY(ALLOCATE_UNSET(&j->scratch.host, added, 3 * width * rows, j->error));
    for (size_t top = 0; top < height; top += rows) {
        job_progress(j, (double)top / (double)height);
        index_range band = {(uint)top, (uint)min_size(rows, height - top)};
        float *pixels = image->pixels + 3 * width * top;
        TRY(shade_band(j, w, &s, band));
        TRY(buffer_read(s.pixels, 0, width * band.count, added ? added : pixels, j->error));
        for (size_t i = 0; added && i < 3 * width * band.count; i++)
            pixels[i] += added[i];
        TRY(add_noise(j, &s, band.count, noise));
    }
    return LAMBERT_OK;
}

static lambert_status shade_layers(job *j, const world *w, const render_pass *pass,
                                   lambert_image *image) {
    row_noise noise = {0};
    reflection_noise reflected = {0};
    for (int i = FRONT_LAYER; i <= BACK_LAYER && pass->layers[i].is_used; i++) {
        TRY(shade_layer(j, w, pass, i, image, &noise));
        workspace_release(&j->scratch);
    }
    if (pass->layers[REFLECTED_LAYER].is_used)
        TRY(reflections_add(j, w, reflection_options_of(w, pass), &pass->layers[REFLECTED_LAYER],
                            pixel_samples(w, pass), image, &reflected));
    image->error_percent =
        error_percent_of(w, hypot(noise.sum / greater(noise.count, 1), reflected.mean));
    image->lit_error_percent =
        error_percent_of(w, hypot(noise.noise_lux / greater(noise.lux, 1e-30), reflected.by_light));
    return LAMBERT_OK;
}

/* Averages squares of `factor` pixels a side, in place: no pixel is written before it is read. */
static void shrink(lambert_image *image, size_t factor) {
    size_t wide = image->width;
    image->width /= factor;
    image->height /= factor;
    for (size_t i = 0; i < 3 * image->width * image->height; i++) {
        size_t x = i / 3 % image->width * factor, y = i / 3 / image->width * factor;
        float sum = 0;
        for (size_t k = 0; k < factor * factor; k++)
            sum += image->pixels[3 * ((y + k / factor) * wide + x + k % factor) + i % 3];
        image->pixels[i] = sum / (float)(factor * factor);
    }
}

lambert_status pass_shade(job *j, const world *w, const render_pass *pass, lambert_image **image) {
    TRY(image_create(pass->camera.width, pass->camera.height, image, j->error));
    j->stats->probes = 0;
    for (int i = 0; i < LAYERS; i++)
        j->stats->probes += pass->layers[i].sampled.count + pass->layers[i].bounce.count;
    TRY(STAGE(j, "pixels", shade_layers(j, w, pass, *image)));
    if (pass->enlargement > 1)
        shrink(*image, pass->enlargement);
    if (pass->camera.is_fisheye)
        blacken_outside_circle(*image);
    return LAMBERT_OK;
}

/* ---- Whole pictures ---- */

void pictures_expect_kernels(lambert_device *device, const lambert_scene *scene) {
    static const char *const diffuse[] = {"find_edges", "trace_gbuffer", "shade_corners",
                                          "shade_pixels"};
    static const char *const specular[] = {"trace_reflections", "trace_reflected_gbuffer",
                                           "filter_reflections"};
    unsigned features = features_of(scene);
    for (size_t i = 0; i < COUNT_OF(diffuse); i++)
        device_expect(device, &render_kernels, features, diffuse[i]);
    for (size_t i = 0; i < COUNT_OF(specular) && features & MIRRORING_FEATURES; i++)
        device_expect(device, &reflection_kernels, features, specular[i]);
}

lambert_status render_pixels(job *j, const world *w, const scene_camera *camera, lambert_show show,
                             lambert_image **image) {
    render_pass pass;
    lambert_status status = pass_begin(j, w, camera, show, &pass);
    if (status == LAMBERT_OK)
        status = pass_cache_sampled_lights(j, w, &pass);
    pool_release(&pass.gbuffer_pool); /* makes room for the pixels */
    if (status == LAMBERT_OK)
        status = pass_shade(j, w, &pass, image);
    pass_release(&pass);
    return status;
}

lambert_status finish_image(const scene_camera *camera, lambert_show show, lambert_image **image,
                            lambert_status status) {
    if (status != LAMBERT_OK) {
        lambert_image_destroy(image);
        return status;
    }
    lambert_image *done = *image;
    camera_describe_image(camera, done);
    done->unit = false_color_unit(show);
    for (size_t i = 0; done->unit && i < done->width * done->height; i++) {
        float *pixel = &done->pixels[3 * i];
        pixel[0] = pixel[1] = pixel[2] = (float)luminance(pixel_color(done, i));
    }
    return LAMBERT_OK;
}

lambert_status render_still(job *j, const world *w, lambert_render_options options,
                            lambert_image **image) {
    const scene_camera *camera = &w->scene->cameras[options.camera];
    lambert_status status = render_pixels(j, w, camera, options.show, image);
    if (status == LAMBERT_OK && false_color_unit(options.show))
        status = false_color_fit_scale(*image, &(*image)->scale, j->error);
    return finish_image(camera, options.show, image, status);
}
