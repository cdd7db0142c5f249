#include "render/reflections.h"

#include "image/exposure.h"

extern const device_source reflection_kernels;

/* The filter's steps are 1, 2, 4, ... pixels, up to this. The last only judges the one before. */
enum { WIDEST_STEP = 32 };

/* A band has at most this many pixels, and rows of its neighbours for the filter to read. */
enum { REFLECTION_BAND_PIXELS = 1 << 20, MARGIN_ROWS = WIDEST_STEP };

/* A pixel's reflections may have this fraction of a cache record's noise, since a lookup averages
 * several records. */
#define NOISE_FRACTION 0.33

/* A picture's paths, beside the pilots, as a fraction of the samples of one level of records. Past
 * the preset's positions they grow as the picture's width, since only its edges need more. */
#define BUDGET_FRACTION 0.7

/* The cost of a path that also casts a guided ray, over that of one without. */
#define GUIDED_COST 1.5

/* The plan counts on the filter to average this fraction of the picture at most. A wider mean
 * would show as blur, or its noise as blotches. */
#define MOST_SHARING_FRACTION 2.5e-4

/* Reflections take up to this many times a pixel's usual samples at edges, which include penumbras.
 */
enum { EDGE_FACTOR = 4 };

/* About the rays of one path. */
enum { PATH_RAYS = 8 };

/* Starts a launch of a kernel whose first parameters are PATH_TRACER_ARGS. */
static device_launch path_launch(const world *w, const char *kernel, size_t items,
                                 reflection_options options, const picture_layer *layer) {
    device_launch launch = world_launch(w, kernel, items, PATH_RAYS);
    LAUNCH_ARGS(&launch, layer->gbuffer.normals, w->transport->patches, w->radiosity->direct);
    launch_cache(&launch, &layer->sampled);
    launch_cache(&launch, &layer->bounce);
    LAUNCH_ARGS(&launch, VALUE(view, layer->gbuffer.view), VALUE(reflection_options, options));
    return launch;
}

lambert_status reflections_survey(job *j, const world *w, reflection_options options,
                                  device_pool *pool, picture_layer *layer) {
    gbuffer *g = &layer->gbuffer;
    size_t positions = (size_t)g->view.columns * g->view.rows;
    TRY(device_prepare(j->device, &reflection_kernels, w->geometry->features | w->lights->features,
                       j->error));
    TRY(BUFFER_CREATE(pool, &g->samples, gbuffer_sample, positions, NULL, j->error));
    device_launch launch = path_launch(w, "trace_reflected_gbuffer", positions, options, layer);
    LAUNCH_ARGS(&launch, g->samples);
    return run_on_ranks(&launch, g->samples, j->error);
}

/* ---- One band ---- */

typedef struct reflection_band {
    index_range rows; /* with the margins */
    uint width;
    size_t pixels;
    device_launch paths; /* up to the band */
    device_buffer *guides, *reflections, *tiles, *needs;
    device_buffer *result; /* one of those below: each pixel's reflections and their variance */
    device_buffer *incoming[2], *energies[2]; /* the filter goes back and forth */
} reflection_band;

static lambert_status create_band(job *j, reflection_band *b) {
    device_pool *pool = &j->scratch.device;
    size_t tiles = divide_up(b->width, PILOT_TILE) * divide_up(b->rows.count, PILOT_TILE);
    TRY(BUFFER_CREATE(pool, &b->guides, lobe_guide, b->pixels, NULL, j->error));
    TRY(BUFFER_CREATE(pool, &b->reflections, pixel_reflection, b->pixels, NULL, j->error));
    TRY(BUFFER_CREATE(pool, &b->tiles, pilot_summary, tiles, NULL, j->error));
    for (int i = 0; i < 2; i++) {
        TRY(BUFFER_CREATE(pool, &b->incoming[i], float4, b->pixels, NULL, j->error));
        TRY(BUFFER_CREATE(pool, &b->energies[i], detail_energy, b->pixels, NULL, j->error));
    }
    return LAMBERT_OK;
}

/* Takes the pilots or, once the band has its needs, `samples` paths a pixel on average. */
static lambert_status trace_band(const job *j, const reflection_band *b, uint limit,
                                 double samples) {
    device_launch launch = b->paths;
    launch.rays_per_item *= samples;
    LAUNCH_ARGS(&launch, OPTIONAL(uint, b->needs), b->tiles, VALUE(uint, limit), b->guides,
                b->incoming[0], b->reflections);
    TRY(run_on_ranks(&launch, b->guides, j->error));
    TRY(all_gather_output(&launch, b->incoming[0], 1, NULL, j->error));
    return all_gather_output(&launch, b->reflections, 1, NULL, j->error);
}

/* `image` has the diffuse light. */
static lambert_status plan_band(job *j, const world *w, reflection_band *b,
                                const lambert_image *image, uint edge_samples) {
    const float *diffuse = image->pixels + (size_t)3 * b->rows.first * b->width;
    double noise = NOISE_FRACTION * w->preset.record_noise;
    double sharing = greater(MOST_SHARING_FRACTION * (double)(image->width * image->height), 1);
    device_buffer *pixels;
    TRY(BUFFER_CREATE(&j->scratch.device, &pixels, xyz, b->pixels, diffuse, j->error));
    TRY(BUFFER_CREATE(&j->scratch.device, &b->needs, uint, b->pixels, NULL, j->error));
    TRY(RUN_KERNEL(j, "summarise_pilots", b->tiles->count, b->guides, b->incoming[0],
                   VALUE(uint, b->width), VALUE(uint, b->rows.count), b->tiles));
    return RUN_KERNEL(j, "plan_reflections", b->pixels, b->guides, b->reflections, b->tiles, pixels,
                      VALUE(uint, b->width), VALUE(uint, b->rows.count), VALUE(float, (float)noise),
                      VALUE(uint, EDGE_FACTOR * edge_samples), VALUE(float, (float)sharing),
                      b->needs);
}

/* Meets the needs as far as `budget` paths a pixel allow. */
static lambert_status refine_band(job *j, const reflection_band *b, double budget) {
    uint *needs;
    size_t counts[MAX_NEED + 1] = {0};
    TRY(ALLOCATE_UNSET(&j->scratch.host, needs, b->pixels, j->error));
    TRY(buffer_read(b->needs, 0, b->pixels, needs, j->error));
    for (size_t i = 0; i < b->pixels; i++)
        counts[needs[i]]++;
    for (uint limit = 2 * MAX_NEED;; limit--) {
        double samples = 0;
        for (uint need = 0; need <= MAX_NEED; need++) {
            uint granted = granted_samples(need, limit);
            samples += granted > 1 ? (double)(granted * counts[need]) / (double)b->pixels : 0;
        }
        if (samples <= budget)
            return trace_band(j, b, limit, 1 + samples);
    }
}

static lambert_status filter_band(const job *j, reflection_band *b) {
    const device_buffer *width = VALUE(uint, b->width), *rows = VALUE(uint, b->rows.count);
    int from = 1;
    for (uint step = 1; step <= WIDEST_STEP; step *= 2) {
        from = !from;
        TRY(RUN_KERNEL(j, "filter_reflections", b->pixels, b->guides, b->tiles, b->incoming[from],
                       b->energies[from], width, rows, VALUE(uint, step), b->incoming[!from],
                       b->energies[!from], b->reflections));
    }
    b->result = b->incoming[from];
    TRY(RUN_KERNEL(j, "resolve_reflections", b->pixels, b->guides, b->tiles, b->incoming[from],
                   b->reflections, width, rows, b->incoming[!from]));
    return RUN_KERNEL(j, "remove_grain", b->pixels, b->incoming[!from], width, rows, b->result);
}

/* ---- The picture ---- */

typedef struct noise_sums {
    double relative, count, absolute, light;
} noise_sums;

/* Adds some of a filtered band's rows to the image. */
static lambert_status add_rows(job *j, const reflection_band *b, index_range rows,
                               lambert_image *image, noise_sums *noise) {
    size_t count = (size_t)rows.count * b->width, first = (size_t)rows.first * b->width;
    float4 *resolved;
    TRY(ALLOCATE_UNSET(&j->scratch.host, resolved, count, j->error));
    TRY(buffer_read(b->result, (size_t)(rows.first - b->rows.first) * b->width, count, resolved,
                    j->error));
    for (size_t i = 0; i < count; i++) {
        float *pixel = image->pixels + 3 * (first + i);
        pixel[0] += resolved[i].x;
        pixel[1] += resolved[i].y;
        pixel[2] += resolved[i].z;
        double light = luminance(pixel_color(image, first + i)), error = sqrtf(resolved[i].w);
        if (light > 0)
            *noise = (noise_sums){noise->relative + lesser(error / light, 1), noise->count + 1,
                                  noise->absolute + error, noise->light + light};
    }
    return LAMBERT_OK;
}

lambert_status reflections_add(job *j, const world *w, reflection_options options,
                               const picture_layer *layer, uint edge_samples, lambert_image *image,
                               reflection_noise *noise) {
    const quality_preset *preset = &w->preset;
    uint width = (uint)image->width, height = (uint)image->height;
    uint most_rows = REFLECTION_BAND_PIXELS / width;
    double pixels = (double)width * height;
    double budget = BUDGET_FRACTION * preset->level_samples /
                    sqrt(pixels * lesser(pixels, (double)preset->picture_positions));
    budget /= options.guiding & GATHER_GUIDED ? GUIDED_COST : 1;
    noise_sums sums = {0};
    for (uint top = 0; top < height; top += most_rows) {
        index_range rows = {top, (uint)min_size(most_rows, height - top)};
        uint first = top - (uint)min_size(top, MARGIN_ROWS);
        reflection_band b = {
            {first, (uint)min_size(top + rows.count + MARGIN_ROWS, height) - first},
            .width = width};
        b.pixels = (size_t)b.rows.count * width;
        b.paths = path_launch(w, "trace_reflections", b.pixels, options, layer);
        LAUNCH_ARGS(&b.paths, VALUE(index_range, b.rows));
        TRY(create_band(j, &b));
        TRY(trace_band(j, &b, 0, 1));
        TRY(plan_band(j, w, &b, image, edge_samples));
        TRY(refine_band(j, &b, budget));
        TRY(filter_band(j, &b));
        TRY(add_rows(j, &b, rows, image, &sums));
        workspace_release(&j->scratch);
    }
    *noise = (reflection_noise){sums.relative / greater(sums.count, 1),
                                sums.absolute / greater(sums.light, 1e-30)};
    return LAMBERT_OK;
}
