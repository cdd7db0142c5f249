#include "bake/paint.h"

#include <string.h>

#include "bake/owners.h"
#include "scene/material/surface.h"
#include "sim/kernels/records.h"

/* Where a map is finer than the painting, a pixel averages this many samples of it at most: more in
 * a small painting. */
#define SAMPLE_BUDGET 0x1p26
enum { LEAST_ALLOWED = 16, MOST_ALLOWED = 256 };

typedef struct easel {
    painting job;
    uint32_t *owners;
    uint16_t *samples; /* by face */
    lambert_image image;
    unsigned char *alpha; /* NULL without cut-outs */
} easel;

static bool any_face(const sheet *s, bool (*test)(const scene_material *material)) {
    for (const face *f = s->faces; f < s->faces + s->face_count; f++)
        if (test(face_material(s, f)))
            return true;
    return false;
}

bool paint_has_detail(const sheet *s) {
    return any_face(s, material_is_textured);
}

/* How many of a map's texels lie in one pixel of the painting. */
static double footprint(const painting *p, const face *f, const scene_texture *map) {
    texcoord uv[3];
    if (!map->image || !surface_corners(p->sheet->scene, f->triangle, map, uv))
        return 0;
    point2 at[3];
    for (int i = 0; i < 3; i++) {
        vec3 corner =
            blend((vec3[]){{uv[0].u, uv[0].v, 0}, {uv[1].u, uv[1].v, 0}, {uv[2].u, uv[2].v, 0}},
                  f->share[i]);
        at[i] = (point2){corner.x * map->image->width, corner.y * map->image->height};
    }
    double zoom = (double)p->size / (double)p->sheet->size;
    return fabs(doubled_area(at[0], at[1], at[2])) /
           (zoom * zoom * fabs(doubled_area(f->at[0], f->at[1], f->at[2])) + 1e-30);
}

static uint16_t samples_for(const painting *p, const face *f) {
    double allowed =
        clamp(SAMPLE_BUDGET / (double)(p->size * p->size), LEAST_ALLOWED, MOST_ALLOWED);
    double texels = 0;
    for (int kind = 0; kind < MAP_KINDS; kind++)
        texels = greater(texels, footprint(p, f, &face_material(p->sheet, f)->maps[kind]));
    return (uint16_t)clamp(ceil(texels), 1, allowed);
}

/* Colours count by their opacity, but a hole keeps its own for the filter at its rim. */
static surface_sample mean_look(const easel *e, uint32_t index, point2 centre) {
    const sheet *s = e->job.sheet;
    const face *f = &s->faces[index];
    if (!material_is_textured(face_material(s, f)))
        return surface_at(s->scene, f->triangle, 0, 0);
    size_t count = e->samples[index];
    double step = (double)s->size / (double)e->job.size, weights = 0;
    surface_sample sum = {0};
    for (size_t i = 0; i < count; i++) {
        point2 within = even_point(i, count);
        point2 at = {centre.x + (within.x - 0.5) * step, centre.y + (within.y - 0.5) * step};
        vec3 share = face_share(f, nearest_point(f->at, at));
        surface_sample look = surface_at(s->scene, f->triangle, share.y, share.z);
        double weight = look.opacity + 1e-6;
        sum = (surface_sample){vec_step(sum.reflectance, look.reflectance, weight),
                               vec_step(sum.emission, look.emission, weight),
                               sum.opacity + look.opacity / (double)count};
        weights += weight;
    }
    return (surface_sample){vec_scale(sum.reflectance, 1 / weights),
                            vec_scale(sum.emission, 1 / weights), sum.opacity};
}

static vec3 filtered_lux(const painting *p, point2 at) {
    size_t size = p->sheet->size;
    double x = clamp(at.x - 0.5, 0, (double)size - 1), y = clamp(at.y - 0.5, 0, (double)size - 1);
    size_t left = (size_t)x, top = (size_t)y;
    double across = x - (double)left, down = y - (double)top;
    vec3 sum = {0};
    for (size_t i = 0; i < 4; i++) {
        size_t index = min_size(top + i / 2, size - 1) * size + min_size(left + i % 2, size - 1);
        sum = vec_step(sum, unpack(p->lux[index]),
                       (i % 2 ? across : 1 - across) * (i / 2 ? down : 1 - down));
    }
    return sum;
}

static void paint_pixel(const easel *e, size_t index) {
    const painting *p = &e->job;
    const face *f = &p->sheet->faces[e->owners[index]];
    point2 centre = texel_centre(p->sheet, p->size, index % p->size, index / p->size);
    surface_sample look = mean_look(e, e->owners[index], centre);
    vec3 lux = filtered_lux(p, p->size == p->sheet->size ? centre : nearest_point(f->at, centre));
    vec3 reflected = {lux.x * look.reflectance.x, lux.y * look.reflectance.y,
                      lux.z * look.reflectance.z};
    vec3 leaving = vec_step(vec_scale(reflected, 1 / PI), look.emission, p->emission && !f->back);
    xyz shown = pack(tone_apply(p->tone, leaving));
    memcpy(&e->image.pixels[3 * index], &shown, sizeof shown);
    if (e->alpha)
        e->alpha[index] = (unsigned char)lround(255 * clamp(look.opacity, 0, 1));
}

static lambert_status paint_all(easel *e, arena *scratch, unsigned char *codes,
                                lambert_error *error) {
    const sheet *s = e->job.sheet;
    size_t size = e->job.size, count = size * size;
    e->image = (lambert_image){.width = size, .height = size, .white = 1, .display_referred = true};
    TRY(ALLOCATE(scratch, e->image.pixels, 3 * count, error));
    TRY(ALLOCATE(scratch, e->owners, count, error));
    TRY(ALLOCATE(scratch, e->samples, s->face_count, error));
    TRY(owners_find(s, size, e->owners, error));
    for (size_t i = 0; i < s->face_count; i++)
        e->samples[i] = samples_for(&e->job, &s->faces[i]);
    for (size_t i = 0; i < count; i++)
        if (e->owners[i] != NONE)
            paint_pixel(e, i);
    return tone_map(&e->image, scratch, codes, error);
}

lambert_status paint_atlas(const painting *p, arena *memory, byte_span *png, lambert_error *error) {
    size_t count = p->size * p->size;
    easel e = {.job = *p};
    unsigned char *codes;
    TRY(ALLOCATE(memory, codes, 4 * count, error));
    if (any_face(p->sheet, material_passes_light))
        TRY(ALLOCATE(memory, e.alpha, count, error));
    arena scratch = {0};
    lambert_status status = paint_all(&e, &scratch, codes, error);
    arena_release(&scratch);
    TRY(status);
    for (size_t i = count; e.alpha && i-- > 0;) {
        memmove(&codes[4 * i], &codes[3 * i], 3);
        codes[4 * i + 3] = e.alpha[i];
    }
    return encode_png_srgb8(codes, p->size, p->size, e.alpha != NULL, memory, png, error);
}
