#include "bake/baked_texture.h"

#include <string.h>

#include "base/threads.h"
#include "scene/material/surface.h"
#include "sim/kernels/host_types.h"

/* Where a material's map is finer than the baked texture, a pixel is supersampled. The limit for
 * one pixel is this budget over the number of pixels, within the bounds below. */
#define SAMPLE_BUDGET 0x1p26
enum { MIN_SAMPLE_LIMIT = 16, MAX_SAMPLE_LIMIT = 256 };

typedef struct texture_renderer {
    baked_texture texture;
    double glow_gain;
    uint32_t *face_of;
    uint16_t *samples; /* the samples a pixel, by face */
    lambert_image image;
    unsigned char *alpha; /* NULL if every material is opaque */
} texture_renderer;

static bool any_face(const lightmap_mesh *lm, bool (*test)(const scene_material *material)) {
    for (const face *f = lm->faces; f < lm->faces + lm->face_count; f++)
        if (test(face_material(lm, f)))
            return true;
    return false;
}

bool has_textured_faces(const lightmap_mesh *lm) {
    return any_face(lm, material_is_textured);
}

/* How many of a map's texels lie in one pixel of the baked texture. */
static double footprint(const baked_texture *t, const face *f, const scene_texture *map) {
    texcoord uv[3];
    if (!map->image || !surface_corners(t->mesh->scene, f->triangle, map, uv))
        return 0;
    point2 at[3];
    for (int i = 0; i < 3; i++) {
        vec3 corner = interpolate(
            (vec3[]){{uv[0].u, uv[0].v, 0}, {uv[1].u, uv[1].v, 0}, {uv[2].u, uv[2].v, 0}},
            f->bary[i]);
        at[i] = (point2){corner.x * map->image->width, corner.y * map->image->height};
    }
    double scale = (double)t->size / (double)t->mesh->size;
    return fabs(doubled_area(at[0], at[1], at[2])) /
           (scale * scale * fabs(doubled_area(f->uv[0], f->uv[1], f->uv[2])) + 1e-30);
}

static uint16_t samples_for(const baked_texture *t, const face *f) {
    double allowed =
        clamp(SAMPLE_BUDGET / (double)(t->size * t->size), MIN_SAMPLE_LIMIT, MAX_SAMPLE_LIMIT);
    double texels = 0;
    for (int kind = 0; kind < MAP_KINDS; kind++)
        texels = greater(texels, footprint(t, f, &face_material(t->mesh, f)->maps[kind]));
    return (uint16_t)clamp(ceil(texels), 1, allowed);
}

/* What a surface shows in an unlit model, for light from its own side and from the other. */
typedef struct shown_surface {
    vec3 reflectance, transmittance, emission;
    double opacity;
} shown_surface;

/* A texture cannot follow the viewer, so the specular lobe's light counts as diffuse. A metal then
 * has the colour that it has under an even sky. */
static shown_surface surface_shown(surface_sample s) {
    double dielectric = 1 - s.metallic;
    double entering = s.is_layered ? dielectric * (1 - vec_largest(s.specular)) : 1;
    vec3 base = vec_scale(s.reflectance, entering * (1 - s.translucency) + s.metallic);
    return (shown_surface){vec_madd(base, s.specular, dielectric),
                           vec_scale(s.diffuse_transmittance, entering), s.emission, s.opacity};
}

/* The mean of a pixel's samples. Colours are weighted by opacity, but a transparent pixel keeps a
 * colour, which filtering reads at the edge of a hole. */
static shown_surface mean_surface(const texture_renderer *r, uint32_t index, point2 centre) {
    const lightmap_mesh *lm = r->texture.mesh;
    const face *f = &lm->faces[index];
    if (!material_is_textured(face_material(lm, f)))
        return surface_shown(surface_at(lm->scene, f->triangle, 0, 0));
    size_t count = r->samples[index];
    double step = (double)lm->size / (double)r->texture.size, weights = 0;
    shown_surface sum = {0};
    for (size_t i = 0; i < count; i++) {
        point2 within = lattice_point(i, count);
        point2 at = {centre.x + (within.x - 0.5) * step, centre.y + (within.y - 0.5) * step};
        vec3 bary = face_barycentrics(f, nearest_point(f->uv, at));
        shown_surface surface = surface_shown(surface_at(lm->scene, f->triangle, bary.y, bary.z));
        double weight = surface.opacity + 1e-6;
        sum = (shown_surface){vec_madd(sum.reflectance, surface.reflectance, weight),
                              vec_madd(sum.transmittance, surface.transmittance, weight),
                              vec_madd(sum.emission, surface.emission, weight),
                              sum.opacity + surface.opacity / (double)count};
        weights += weight;
    }
    return (shown_surface){vec_scale(sum.reflectance, 1 / weights),
                           vec_scale(sum.transmittance, 1 / weights),
                           vec_scale(sum.emission, 1 / weights), sum.opacity};
}

static vec3 bilinear_lux(const xyz *lux, size_t size, point2 at) {
    double x = clamp(at.x - 0.5, 0, (double)size - 1), y = clamp(at.y - 0.5, 0, (double)size - 1);
    size_t left = (size_t)x, top = (size_t)y;
    double across = x - (double)left, down = y - (double)top;
    vec3 sum = {0};
    for (size_t i = 0; i < 4; i++) {
        size_t index = min_size(top + i / 2, size - 1) * size + min_size(left + i % 2, size - 1);
        sum = vec_madd(sum, unpack(lux[index]),
                       (i % 2 ? across : 1 - across) * (i / 2 ? down : 1 - down));
    }
    return sum;
}

static void render_pixel(const texture_renderer *r, size_t index) {
    const baked_texture *t = &r->texture;
    const face *f = &t->mesh->faces[r->face_of[index]];
    point2 centre = texel_centre(t->mesh, t->size, index % t->size, index / t->size);
    shown_surface surface = mean_surface(r, r->face_of[index], centre);
    point2 at = t->size == t->mesh->size ? centre : nearest_point(f->uv, centre);
    vec3 exitance = vec_mul(bilinear_lux(t->lux, t->mesh->size, at), surface.reflectance);
    if (t->lux_behind)
        exitance = vec_add(exitance, vec_mul(bilinear_lux(t->lux_behind, t->mesh->size, at),
                                             surface.transmittance));
    bool emits = t->emission && side_emits(t->mesh->scene, f->triangle, f->back);
    vec3 leaving =
        vec_madd(vec_scale(exitance, 1 / PI), surface.emission, emits ? r->glow_gain : 0);
    if (scene_exit_sides(t->mesh->scene, f->triangle) >> f->back & 1)
        surface.opacity = 0;
    xyz shown = pack(tone_apply(t->tone, leaving));
    memcpy(&r->image.pixels[3 * index], &shown, sizeof shown);
    if (r->alpha)
        r->alpha[index] = (unsigned char)lround(255 * clamp(surface.opacity, 0, 1));
}

static lambert_status render_srgb(texture_renderer *r, arena *scratch, unsigned char *srgb,
                                  lambert_error *error) {
    const lightmap_mesh *lm = r->texture.mesh;
    size_t size = r->texture.size, count = size * size;
    r->image = (lambert_image){.width = size, .height = size, .white = 1, .display_referred = true};
    TRY(ALLOCATE(scratch, r->image.pixels, 3 * count, error));
    TRY(ALLOCATE_UNSET(scratch, r->face_of, count, error));
    TRY(ALLOCATE(scratch, r->samples, lm->face_count, error));
    TRY(face_map_build(lm, size, r->face_of, error));
    for (size_t i = 0; i < lm->face_count; i++)
        r->samples[i] = samples_for(&r->texture, &lm->faces[i]);
    IN_PARALLEL(count)
    for (size_t i = 0; i < count; i++)
        if (r->face_of[i] != NONE)
            render_pixel(r, i);
    TRY(face_map_dilate(r->face_of, size, r->image.pixels, scratch, error));
    return tone_map(&r->image, scratch, srgb, error);
}

lambert_status baked_texture_encode(const baked_texture *t, arena *memory, byte_span *png,
                                    lambert_error *error) {
    size_t count = t->size * t->size;
    texture_renderer r = {.texture = *t, .glow_gain = scene_glow_gain(t->mesh->scene)};
    unsigned char *srgb;
    TRY(ALLOCATE(memory, srgb, 4 * count, error));
    if (any_face(t->mesh, material_passes_light))
        TRY(ALLOCATE(memory, r.alpha, count, error));
    arena scratch = {0};
    lambert_status status = render_srgb(&r, &scratch, srgb, error);
    arena_release(&scratch);
    TRY(status);
    for (size_t i = count; r.alpha && i-- > 0;) {
        memmove(&srgb[4 * i], &srgb[3 * i], 3);
        srgb[4 * i + 3] = r.alpha[i];
    }
    return encode_png_srgb8(srgb, t->size, t->size, r.alpha != NULL, memory, png, error);
}
