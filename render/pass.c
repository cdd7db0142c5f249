#include "render/pass.h"

#include "image/image.h"
#include "render/placement.h"
#include "sim/lights/lights.h"
#include "sim/receivers/gather.h"

extern const device_source render_kernels;

/* A pixel that no probe serves spreads this many samples of each kind over its own; a draft
 * fewer of bounced light. */
enum { UNSERVED_SAMPLES = 128 };

/* In a small picture each pixel matters more, and more samples cost little. */
enum { SMALL_PICTURE = 1 << 17 };

/* In a tiny one a pixel is too wide for one probe, so it is taken larger and then shrunk. */
enum { TINY_PICTURE = 1 << 15, MOST_ENLARGEMENT = 4 };

static shading shading_for(const lambert_solution *solution, const scene_camera *camera,
                           lambert_show show) {
    uint samples = solution->preset.edge_samples;
    samples *= (size_t)camera->width * camera->height < SMALL_PICTURE ? 2 : 1;
    uint each = (uint)divide_up(UNSERVED_SAMPLES, max_size(samples, 16));
    uint each_soft = (uint)divide_up(UNSERVED_SAMPLES, samples);
    bool probed = show != LAMBERT_SHOW_PATCHES, direct = show != LAMBERT_SHOW_INDIRECT;
    uint flags = (direct ? GATHER_SKY : 0) | (show != LAMBERT_SHOW_DIRECT ? GATHER_REFLECTED : 0);
    return (shading){
        .direct = direct,
        .patches = !probed,
        .incident = show == LAMBERT_SHOW_ILLUMINANCE,
        .samples = samples,
        .sampled = {.sampled = probed && direct && has_sampled_lights(solution) ? each_soft : 0,
                    .seed = solution_seed(solution, STREAM_SAMPLED_LIGHTS)},
        .bounce = plan_rays(solution, probed ? flags : 0, each, STREAM_BOUNCED_LIGHT),
    };
}

/* Knots lie closer than the narrowest probe of the usual spacing reaches. */
static lambert_status fill_upsampling_grid(shoot *s, device_pool *pool, lambert_error *error) {
    const studio *t = &s->studio;
    uint step = (uint)lround(1.4 * least_spacing(t));
    upsampling_grid *upsampling = &s->shading.upsampling;
    if (step > 1 && s->shading.bounce.rays)
        *upsampling = (upsampling_grid){step, t->view.width / step + 2, t->view.height / step + 2};
    device_launch launch = {.kernel = "fill_upsampling_grid",
                            .items = (size_t)upsampling->columns * upsampling->rows,
                            .rays_per_item = 8};
    TRY(BUFFER_CREATE(pool, &s->upsampling, upsampling_node, launch.items, NULL, error));
    launch_geometry(&launch, t->solution);
    LAUNCH_ARGS(&launch, t->smooth);
    launch_cache(&launch, &s->bounce);
    LAUNCH_ARGS(&launch, VALUE(view, t->view), VALUE(upsampling_grid, *upsampling), s->upsampling);
    return run_on_ranks(&launch, s->upsampling, error);
}

static lambert_status shade_band(const shoot *s, row_range band, const device_buffer *corners,
                                 const device_buffer *pixels, lambert_image *image,
                                 lambert_error *error) {
    const studio *t = &s->studio;
    size_t width = t->view.width;
    double sample_cost = 4 + plan_cost(t->solution, &(gather_plan){.enumerated = 1});
    device_launch launch = {.kernel = "shade_corners",
                            .items = (width + 1) * (band.count + 1),
                            .rays_per_item = sample_cost};
    launch_world(&launch, t->solution);
    LAUNCH_ARGS(&launch, t->smooth);
    launch_cache(&launch, &s->sampled);
    launch_cache(&launch, &s->bounce);
    LAUNCH_ARGS(&launch, s->upsampling, VALUE(view, t->view), VALUE(shading, s->shading),
                VALUE(row_range, band), corners);
    TRY(run_on_ranks(&launch, corners, error));

    launch.kernel = "shade_pixels";
    launch.items = width * band.count;
    launch.rays_per_item = sample_cost * s->shading.samples / 2 + UNSERVED_SAMPLES;
    LAUNCH_ARGS(&launch, pixels);
    TRY(run_on_ranks(&launch, pixels, error));
    return buffer_read(pixels, 0, launch.items, image->pixels + 3 * width * band.first, error);
}

static lambert_status shade_bands(shoot *s, lambert_image *image, device_pool *scratch,
                                  lambert_error *error) {
    size_t width = image->width, height = image->height;
    size_t rows = min_size(BAND_PIXELS / width, height);
    device_buffer *corners, *pixels;
    TRY(fill_upsampling_grid(s, scratch, error));
    TRY(BUFFER_CREATE(scratch, &corners, pixel_corner, (width + 1) * (rows + 1), NULL, error));
    TRY(BUFFER_CREATE(scratch, &pixels, xyz, width * rows, NULL, error));
    for (size_t top = 0; top < height; top += rows) {
        report_progress(&s->studio.solution->options.listener, "pixels",
                        (double)top / (double)height);
        row_range band = {(uint)top, (uint)min_size(rows, height - top)};
        TRY(shade_band(s, band, corners, pixels, image, error));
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

static uint enlargement_for(const scene_camera *camera) {
    double wanted = sqrt(TINY_PICTURE / ((double)camera->width * camera->height));
    return (uint)clamp(round(wanted), 1, MOST_ENLARGEMENT);
}

static lambert_status prepare(shoot *s, lambert_error *error) {
    TRY(studio_prepare(&s->studio, &s->camera, error));
    TRY(cache_upload(&s->bounce, &s->studio, error));
    return cache_upload(&s->sampled, &s->studio, error);
}

lambert_status shoot_open(shoot *s, lambert_solution *solution, const scene_camera *camera,
                          lambert_show show, lambert_error *error) {
    device_pool empty = {.device = solution->device};
    *s = (shoot){.studio = {.solution = solution, .memory = {.device = empty}},
                 .camera = *camera,
                 .enlargement = enlargement_for(camera),
                 .show = show,
                 .sampled = {.pool = empty},
                 .bounce = {.pool = empty}};
    s->camera.width *= s->enlargement;
    s->camera.height *= s->enlargement;
    TRY(solution_compile(solution, &render_kernels, error));
    stage step = stage_begin(solution, "probes");
    return stage_end(&step, prepare(s, error), error);
}

void shoot_close(shoot *s) {
    pool_release(&s->sampled.pool);
    pool_release(&s->bounce.pool);
    workspace_release(&s->studio.memory);
}

lambert_status shoot_place_bounce(shoot *s, lambert_error *error) {
    s->shading = shading_for(s->studio.solution, &s->camera, s->show);
    if (!s->shading.bounce.rays)
        return LAMBERT_OK;
    stage step = stage_begin(s->studio.solution, "probes");
    return stage_end(
        &step, place_bounce_probes(&s->studio, s->shading.bounce, &s->bounce, &s->sampled, error),
        error);
}

static lambert_status place_soft(shoot *s, lambert_error *error) {
    s->sampled.count = 0;
    TRY(cache_upload(&s->sampled, &s->studio, error));
    return place_soft_probes(&s->studio, s->shading.sampled, &s->sampled, &s->bounce, error);
}

lambert_status shoot_expose(shoot *s, lambert_image **image, lambert_error *error) {
    lambert_solution *solution = s->studio.solution;
    s->shading = shading_for(solution, &s->camera, s->show);
    TRY(image_create(s->camera.width, s->camera.height, image, error));
    stage step = stage_begin(solution, "probes");
    TRY(stage_end(&step, s->shading.sampled.sampled ? place_soft(s, error) : LAMBERT_OK, error));
    solution->stats.probes = s->sampled.count + s->bounce.count;
    step = stage_begin(solution, "pixels");
    TRY(stage_end(&step, shade_bands(s, *image, &step.scratch.device, error), error));
    if (s->enlargement > 1)
        shrink(*image, s->enlargement);
    return LAMBERT_OK;
}

lambert_status shoot_picture(lambert_solution *solution, const scene_camera *camera,
                             lambert_show show, lambert_image **image, lambert_error *error) {
    shoot s;
    lambert_status status = shoot_open(&s, solution, camera, show, error);
    if (status == LAMBERT_OK)
        status = shoot_place_bounce(&s, error);
    if (status == LAMBERT_OK)
        status = shoot_expose(&s, image, error);
    shoot_close(&s);
    return status;
}
