/* A picture of the patches' temperatures, heat fluxes or sky view factors. Back sides are left
 * out, so a camera outside an enclosure looks into it. */
#include "base/options.h"
#include "base/sort.h"
#include "image/image.h"
#include "thermal/heat/heat.h"
#include "thermal/output/raster.h"

enum { SAMPLES = 4, SCALED_PIXELS = 1 << 16 };

/* Neighbouring tiles whose normals differ by more, about 30 degrees, get a line between them. */
#define CREASE_BEND 0.55
#define LINE_SHADE 0.3F

typedef struct painter {
    const lambert_heat *heat;
    lambert_thermal quantity;
    lambert_image *image;
    arena scratch;
    lambert_error *error;
    double *amounts; /* at corner k of tile i, in place 4 i + k */
    raster raster;
    unsigned char *hits; /* by pixel: its samples that met a tile */
} painter;

/* NAN if it is not drawn. An obstruction has an amount too. */
static double amount_of(const painter *p, const tile *t) {
    bool is_drawn = t->kind == TILE_FRONT || t->kind == TILE_OBSTRUCTION;
    return is_drawn ? patch_amount(&p->heat->patches[t->panel.element], p->quantity) : NAN;
}

/* ---- Amounts at corners ---- */

/* Each corner takes the mean of the tiles that share it, the nearer ones weighing more. Where a
 * wall stands, the tiles on its two sides keep apart. */
static lambert_status blend_corners(painter *p) {
    const tile_list *list = &p->heat->tiles;
    uint *first;
    double *sums, *weights;
    TRY(tiles_weld(p->heat->scene, list, NULL, &first, &p->scratch, p->error));
    TRY(ALLOCATE(&p->scratch, p->amounts, 4 * list->count, p->error));
    TRY(ALLOCATE(&p->scratch, sums, 4 * list->count, p->error));
    TRY(ALLOCATE(&p->scratch, weights, 4 * list->count, p->error));
    for (size_t i = 0; i < 4 * list->count; i++) {
        const tile *t = &list->tiles[i / 4];
        int corner = (int)(i % 4);
        p->amounts[i] = amount_of(p, t);
        if (corner == t->panel.corner_count || isnan(p->amounts[i]) || t->is_at_wall[corner])
            continue;
        double weight = 1 / vec_length(vec_sub(t->panel.corner[corner], tile_middle(t)));
        sums[first[i]] += weight * p->amounts[i];
        weights[first[i]] += weight;
    }
    for (size_t i = 0; i < 4 * list->count; i++)
        if (weights[first[i]] > 0 && !isnan(p->amounts[i]))
            p->amounts[i] = sums[first[i]] / weights[first[i]];
    return LAMBERT_OK;
}

/* ---- Pixels ---- */

static bool has_line_between(const painter *p, uint a, uint b) {
    if (a == b || b == NONE)
        return false;
    const tile *own = &p->heat->tiles.tiles[a], *other = &p->heat->tiles.tiles[b];
    vec3 normal = tile_normal(own), way = vec_unit(vec_sub(tile_middle(other), tile_middle(own)));
    /* On one curve, the way between them leaves the plane by less than the normals differ. */
    double bend = vec_length(vec_sub(normal, tile_normal(other)));
    return bend > CREASE_BEND || fabs(vec_dot(normal, way)) > bend + 0.02;
}

static void add_samples(const painter *p) {
    lambert_image *image = p->image;
    const raster_sample *samples = p->raster.samples;
    for (size_t i = 0, count = image->width * image->height; i < count; i++) {
        uint own = samples[i].tile;
        if (own == NONE)
            continue;
        bool is_line =
            ((i + 1) % image->width > 0 && has_line_between(p, own, samples[i + 1].tile)) ||
            (i + image->width < count && has_line_between(p, own, samples[i + image->width].tile));
        float *pixel = &image->pixels[3 * i];
        pixel[0] = pixel[1] = pixel[2] =
            *pixel + (samples[i].amount - *pixel) / (float)++p->hits[i];
        image->shading[i] += (is_line ? LINE_SHADE : 1) / SAMPLES;
    }
}

static void draw_tiles(painter *p) {
    static const double places[SAMPLES][2] = {
        {0.375, 0.125}, {0.875, 0.375}, {0.125, 0.625}, {0.625, 0.875}};
    const tile_list *list = &p->heat->tiles;
    for (int sample = 0; sample < SAMPLES; sample++) {
        p->raster.within[0] = places[sample][0];
        p->raster.within[1] = places[sample][1];
        raster_clear(&p->raster);
        for (size_t i = 0; i < list->count; i++)
            if (!isnan(p->amounts[4 * i]))
                raster_draw(&p->raster, &list->tiles[i], (uint)i, &p->amounts[4 * i]);
        add_samples(p);
    }
}

/* Around all but the last few pixels. */
static lambert_status choose_scale(painter *p) {
    lambert_image *image = p->image;
    size_t pixels = image->width * image->height, stride = divide_up(pixels, SCALED_PIXELS) | 1;
    size_t count = 0;
    double *shown;
    TRY(ALLOCATE(&p->scratch, shown, SCALED_PIXELS, p->error));
    for (size_t i = 0; i < pixels; i += stride)
        if (p->hits[i] > 0)
            shown[count++] = image->pixels[3 * i];
    sort_doubles(shown, count);
    image->scale = p->quantity == LAMBERT_SKY_VIEW ? scale_between(0, 1)
                                                   : scale_between(quantile(shown, count, 0.005),
                                                                   quantile(shown, count, 0.995));
    return LAMBERT_OK;
}

static lambert_status draw(painter *p, const scene_camera *camera) {
    static const char *const units[] = {
        [LAMBERT_TEMPERATURE] = "K", [LAMBERT_HEAT_FLUX] = "W/m2", [LAMBERT_SKY_VIEW] = "sky view"};
    size_t pixels = (size_t)camera->width * camera->height;
    TRY(image_create(camera->width, camera->height, &p->image, p->error));
    p->image->unit = units[p->quantity];
    p->raster.camera = camera;
    TRY(ALLOCATE(&p->image->memory, p->image->shading, pixels, p->error));
    TRY(ALLOCATE(&p->scratch, p->raster.samples, pixels, p->error));
    TRY(ALLOCATE(&p->scratch, p->hits, pixels, p->error));
    TRY(blend_corners(p));
    draw_tiles(p);
    return choose_scale(p);
}

lambert_status lambert_heat_render(const lambert_heat *heat, size_t camera,
                                   lambert_thermal quantity, lambert_image **image,
                                   lambert_error *error) {
    *image = NULL;
    TRY(options_check_choice("quantity", quantity, LAMBERT_SKY_VIEW, error));
    TRY(scene_check_camera(heat->scene, camera, error));
    if (quantity != LAMBERT_SKY_VIEW)
        TRY(heat_check_solved(heat, error));
    painter p = {.heat = heat, .quantity = quantity, .error = error};
    lambert_status status = draw(&p, &heat->scene->cameras[camera]);
    arena_release(&p.scratch);
    if (status != LAMBERT_OK)
        lambert_image_destroy(&p.image);
    *image = p.image;
    return status;
}
