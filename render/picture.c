#include "render/picture.h"

#include "image/exposure.h"
#include "image/false_color.h"
#include "image/image.h"
#include "render/placement.h"

extern const device_source render_kernels;

/* A pixel that the caches do not serve gathers this many samples of each kind of light, spread over
 * its own samples; a draft takes fewer of bounced light. */
enum { UNCACHED_SAMPLES = 128 };

/* In a picture of fewer pixels than this, each matters more, and twice the samples cost little. */
enum { SMALL_PICTURE = 1 << 17 };

/* Below this many, a pixel is too wide for one record, so the picture is taken larger and shrunk.
 */
enum { TINY_PICTURE = 1 << 15, MOST_ENLARGEMENT = 4 };

/* The upsampling grid's step, in least spacings: less than the narrowest usual record reaches. */
#define UPSAMPLING_SPACINGS 1.4

shading pass_shading(const world *w, const render_pass *pass) {
    uint samples = w->preset.edge_samples;
    samples *= (size_t)pass->camera.width * pass->camera.height < SMALL_PICTURE ? 2 : 1;
    uint rays = (uint)divide_up(UNCACHED_SAMPLES, max_size(samples, 16));
    uint light_samples = (uint)divide_up(UNCACHED_SAMPLES, samples);
    bool gathers = pass->show != LAMBERT_SHOW_PATCHES, direct = pass->show != LAMBERT_SHOW_INDIRECT;
    uint flags =
        (direct ? GATHER_SKY : 0) | (pass->show != LAMBERT_SHOW_DIRECT ? GATHER_REFLECTED : 0);
    return (shading){
        .direct = direct,
        .patches = !gathers,
        .incident = pass->show == LAMBERT_SHOW_ILLUMINANCE,
        .samples = samples,
        .sampled = {.sampled =
                        gathers && direct && has_sampled_lights(w->lights) ? light_samples : 0,
                    .seed = stream_seed(w->scene, STREAM_SAMPLED_LIGHTS)},
        .bounce = plan_rays(w, gathers ? flags : 0, rays, STREAM_BOUNCED_LIGHT),
    };
}

/* ---- The caches ---- */

static lambert_status fill_bounce_cache(job *j, const world *w, render_pass *pass) {
    TRY(device_build(j->device, &render_kernels, w->geometry->features | w->lights->features,
                     j->error));
    TRY(gbuffer_trace(j, w, &pass->camera, &pass->pool, &pass->gbuffer));
    TRY(cache_upload(j, &pass->gbuffer.view, &pass->bounce));
    TRY(cache_upload(j, &pass->gbuffer.view, &pass->sampled));
    gather_plan plan = pass_shading(w, pass).bounce;
    return plan.rays
               ? place_bounce_records(j, w, &pass->gbuffer, plan, &pass->sampled, &pass->bounce)
               : LAMBERT_OK;
}

lambert_status pass_begin(job *j, const world *w, const scene_camera *camera, lambert_show show,
                          render_pass *pass) {
    double wanted = sqrt(TINY_PICTURE / ((double)camera->width * camera->height));
    *pass = (render_pass){.pool = {.device = j->device},
                          .camera = *camera,
                          .enlargement = (uint)clamp(round(wanted), 1, MOST_ENLARGEMENT),
                          .show = show};
    pass->camera.width *= pass->enlargement;
    pass->camera.height *= pass->enlargement;
    return STAGE(j, "probes", fill_bounce_cache(j, w, pass));
}

void pass_release(render_pass *pass) {
    cache_release(&pass->sampled);
    cache_release(&pass->bounce);
    pool_release(&pass->pool);
}

static lambert_status fill_sampled_cache(job *j, const world *w, gather_plan plan,
                                         render_pass *pass) {
    pass->sampled.count = 0;
    TRY(cache_upload(j, &pass->gbuffer.view, &pass->sampled));
    return place_sampled_records(j, w, &pass->gbuffer, plan, &pass->bounce, &pass->sampled);
}

/* ---- The pixels ---- */

static lambert_status fill_upsampling_grid(job *j, const world *w, const render_pass *pass,
                                           shading *plan, device_buffer **nodes) {
    const view *v = &pass->gbuffer.view;
    uint step = (uint)lround(UPSAMPLING_SPACINGS * least_spacing(w, v));
    if (step > 1 && plan->bounce.rays)
        plan->upsampling = (upsampling_grid){step, v->width / step + 2, v->height / step + 2};
    size_t count = (size_t)plan->upsampling.columns * plan->upsampling.rows;
    TRY(BUFFER_CREATE(&j->scratch.device, nodes, upsampling_node, count, NULL, j->error));
    device_launch launch = ray_launch(w->geometry, "fill_upsampling_grid", count, 8);
    LAUNCH_ARGS(&launch, pass->gbuffer.normals);
    launch_cache(&launch, &pass->bounce);
    LAUNCH_ARGS(&launch, VALUE(view, *v), VALUE(upsampling_grid, plan->upsampling), *nodes);
    return run_on_ranks(&launch, *nodes, j->error);
}

static lambert_status shade_pixels(job *j, const world *w, const render_pass *pass, shading plan,
                                   lambert_image *image) {
    size_t width = image->width, height = image->height,
           rows = min_size(BAND_PIXELS / width, height);
    device_buffer *nodes, *corners, *pixels;
    TRY(fill_upsampling_grid(j, w, pass, &plan, &nodes));
    TRY(BUFFER_CREATE(&j->scratch.device, &corners, pixel_corner, (width + 1) * (rows + 1), NULL,
                      j->error));
    TRY(BUFFER_CREATE(&j->scratch.device, &pixels, xyz, width * rows, NULL, j->error));
    double sample_cost = 4 + plan_cost(w, &(gather_plan){.enumerated = 1});
    for (size_t top = 0; top < height; top += rows) {
        job_progress(j, (double)top / (double)height);
        row_range band = {(uint)top, (uint)min_size(rows, height - top)};
        device_launch launch =
            world_launch(w, "shade_corners", (width + 1) * (band.count + 1), sample_cost);
        LAUNCH_ARGS(&launch, pass->gbuffer.normals);
        launch_cache(&launch, &pass->sampled);
        launch_cache(&launch, &pass->bounce);
        LAUNCH_ARGS(&launch, nodes, VALUE(view, pass->gbuffer.view), VALUE(shading, plan),
                    VALUE(row_range, band), corners);
        TRY(run_on_ranks(&launch, corners, j->error));

        launch.kernel = "shade_pixels";
        launch.items = width * band.count;
        launch.rays_per_item = sample_cost * plan.samples / 2 + UNCACHED_SAMPLES;
        LAUNCH_ARGS(&launch, pixels);
        TRY(run_on_ranks(&launch, pixels, j->error));
        TRY(buffer_read(pixels, 0, launch.items, image->pixels + 3 * width * top, j->error));
    }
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

lambert_status pass_shade(job *j, const world *w, render_pass *pass, lambert_image **image) {
    shading plan = pass_shading(w, pass);
    TRY(image_create(pass->camera.width, pass->camera.height, image, j->error));
    if (plan.sampled.sampled)
        TRY(STAGE(j, "probes", fill_sampled_cache(j, w, plan.sampled, pass)));
    j->stats->probes = pass->sampled.count + pass->bounce.count;
    TRY(STAGE(j, "pixels", shade_pixels(j, w, pass, plan, *image)));
    if (pass->enlargement > 1)
        shrink(*image, pass->enlargement);
    return LAMBERT_OK;
}

/* ---- Whole pictures ---- */

lambert_status render_pixels(job *j, const world *w, const scene_camera *camera, lambert_show show,
                             lambert_image **image) {
    render_pass pass;
    lambert_status status = pass_begin(j, w, camera, show, &pass);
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
    done->exposure_stops = camera->exposure_stops;
    done->white = camera->white;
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
