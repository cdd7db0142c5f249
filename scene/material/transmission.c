#include "scene/material/transmission.h"

#include "base/sampling.h"
#include "scene/material/surface.h"

enum { TRIANGLE_SAMPLES = 16 };

/* What clear glass transmits. A material that passed all light could not emit. */
#define MAX_CLEAR_FRACTION 0.92

/* Glass with a narrower lobe, as alpha, counts as clear. */
#define MIN_FROSTED_ALPHA 0.1

/* An error of transmittance that is worth the loss of Fresnel's reflection, which is about as
 * large. */
#define MAX_ERROR 0.1

static void add_sample(const lambert_scene *scene, size_t triangle, const model_material *own,
                       const transmission_maps *maps, const double weights[3], double area_m2,
                       transmission_sums *sums) {
    color4 vertex = surface_vertex_color_at(scene, triangle, own->has_vertex_colors,
                                            own->has_vertex_alpha, weights);
    color4 texels[MAP_METALLIC + 1];
    for (size_t kind = 0; kind < COUNT_OF(texels); kind++)
        texels[kind] = surface_texel(scene, triangle, &maps->of_kind[kind], weights, NO_LIMIT);
    vec3 factor = own->has_color ? own->reflectance : WHITE;
    vec3 color = color_limited(color_times(color_times(factor, vertex), texels[MAP_COLOR]), 1);
    double opacity = (1 - own->transparency) * vertex.a * texels[MAP_OPACITY].a;
    opacity = own->cutoff > 0 ? opacity >= own->cutoff : opacity;
    double opaque_m2 = area_m2 * opacity;
    double map = surface_texel(scene, triangle, &maps->transmission, weights, NO_LIMIT).r;
    double glass = own->transmission * (1 - own->metallic * texels[MAP_METALLIC].r) * map;
    sums->area += area_m2;
    sums->opaque += opaque_m2;
    sums->glass += opaque_m2 * glass;
    sums->roughness += opaque_m2 * glass * own->roughness * texels[MAP_ROUGHNESS].r;
    sums->glass_color = vec_madd(sums->glass_color, color, opaque_m2 * glass);
    sums->surface_color = vec_madd(sums->surface_color, color, opaque_m2 * (1 - glass));

    vec3 through = vec_scale(color, glass);
    vec3 passed = vec_madd(vec_scale(through, opacity), WHITE, 1 - opacity);
    sums->glass_squares += opaque_m2 * vec_dot(through, through);
    sums->passed_squares += area_m2 * vec_dot(passed, passed);
    sums->map_sum += opaque_m2 * map;
    sums->map_squares += opaque_m2 * map * map;
    sums->map_times_glass += opaque_m2 * map * vec_dot(through, WHITE);
}

void transmission_add_triangle(const lambert_scene *scene, size_t triangle,
                               const model_material *own, const transmission_maps *maps,
                               transmission_sums *sums) {
    sums->map = maps->transmission;
    sums->is_textured = maps->transmission.image || own->has_vertex_colors ||
                        maps->of_kind[MAP_COLOR].image || maps->of_kind[MAP_OPACITY].image ||
                        maps->of_kind[MAP_METALLIC].image;
    size_t count = sums->is_textured || maps->of_kind[MAP_ROUGHNESS].image ? TRIANGLE_SAMPLES : 1;
    double area_m2 = vec_length(scene_area_vector(scene, triangle)) / (double)count;
    for (size_t i = 0; i < count; i++) {
        double root = sqrt(((double)i + 0.5) / (double)count);
        double aside = fmod(0.5 + (double)i * GOLDEN_TURN, 1);
        const double weights[] = {1 - root, root * (1 - aside), root * aside};
        add_sample(scene, triangle, own, maps, weights, area_m2, sums);
    }
}

/* ---- The error of each mix, as the root mean square of its transmittance ---- */

static double root_mean(double squares, double area_m2) {
    return sqrt(greater(squares, 0) / (3 * area_m2));
}

/* What opacity leaves uncovered counts as glass that absorbs nothing. */
static vec3 passed_color(const transmission_sums *sums) {
    return vec_madd(sums->glass_color, WHITE, sums->area - sums->opaque);
}

static double error_of_glass(const transmission_sums *sums) {
    vec3 passed = passed_color(sums);
    return root_mean(sums->passed_squares - vec_dot(passed, passed) / sums->area, sums->area);
}

static double error_of_opacity(const transmission_sums *sums, bool is_tinted) {
    vec3 sum = sums->glass_color, taken = is_tinted ? sum : vec_scale(WHITE, luminance(sum));
    double explained = (2 * vec_dot(taken, sum) - vec_dot(taken, taken)) / sums->opaque;
    return root_mean(sums->glass_squares - explained, sums->area);
}

/* What passes where the transmission map is 1. */
static double passed_by_mask(const transmission_sums *sums) {
    return lesser(luminance(sums->glass_color) / sums->map_sum, MAX_CLEAR_FRACTION);
}

static double error_of_mask(const transmission_sums *sums) {
    double passed = passed_by_mask(sums);
    double explained = passed * (2 * sums->map_times_glass - 3 * passed * sums->map_squares);
    return root_mean(sums->glass_squares - explained, sums->area);
}

/* ---- The mixes ---- */

/* Makes the fraction `clear` of the glass a partial opacity. */
static void mix_by_opacity(const transmission_sums *sums, double clear, bool is_tinted,
                           model_material *own, scene_material *m) {
    double passed = clear * lesser(luminance(sums->glass_color) / sums->opaque, MAX_CLEAR_FRACTION);
    double uncovered = own->transparency, tinted = (1 - uncovered) * passed;
    own->transparency = uncovered + tinted;
    own->reflectance =
        vec_scale(own->reflectance, (1 - clear * sums->glass / sums->opaque) / (1 - passed));
    own->emission = vec_scale(own->emission, 1 / (1 - passed));
    vec3 color = sums->glass_color;
    if (is_tinted && tinted > 0 && (color.x != color.y || color.y != color.z))
        m->clear_tint =
            vec_scale(vec_madd(vec_scale(WHITE, uncovered), color, tinted / luminance(color)),
                      1 / own->transparency);
}

/* Makes the rest of the glass a diffuse transmission of the base colour. The fraction `kept` of
 * that colour is left on the surface where the transmission map is 1. */
static void mix_by_translucency(const transmission_sums *sums, double clear, double kept,
                                model_material *own, scene_material *m) {
    if (clear == 1)
        return;
    own->translucency = own->transmission * (1 - clear) / kept;
    own->diffuse_transmittance = vec_scale(color_limited(own->reflectance, 1), own->translucency);
    m->maps[MAP_DIFFUSE_TRANSMITTANCE] = m->maps[MAP_COLOR];
    m->maps[MAP_TRANSLUCENCY] = sums->map;
}

/* Lets light pass by the transmission map, as for a window and its frame in one material. */
static void mix_by_mask(const transmission_sums *sums, double clear, model_material *own,
                        scene_material *m) {
    double passed = clear * passed_by_mask(sums);
    model_map mask = {.layout = sums->map};
    map_set_inverted(&mask, passed);
    m->maps[MAP_OPACITY] = mask.layout;
    mix_by_translucency(sums, clear, 1 - passed, own, m);
}

static scene_glass mix_by_glass(const transmission_sums *sums) {
    double glass = sums->area - sums->opaque + sums->glass;
    double limit = LIMITED_REFLECTANCE * (1 - glass / sums->area);
    return glass_of(
        color_limited(vec_scale(passed_color(sums), 1 / glass), 1), lesser(glass / sums->area, 1),
        color_limited(vec_scale(sums->surface_color, 1 / sums->area), greater(limit, 0)));
}

/* A clear and a diffuse share in the ratio 1 - 2 alpha to 2 alpha turn light about as far aside, in
 * the mean of the cosine, as a thin wall's GGX lobe does. An alpha mask's threshold leaves no
 * partial opacity, so rough glass with one is wholly diffuse. */
bool transmission_mix(const transmission_sums *sums, double roughness, bool emits,
                      model_material *own, scene_material *m) {
    if (sums->glass == 0)
        return true;
    double alpha = pow(roughness < 0 ? sums->roughness / sums->glass : roughness, 2);
    double clear = alpha < MIN_FROSTED_ALPHA ? 1 : greater(1 - 2 * alpha, 0);
    bool is_glass = clear == 1 && !emits && !(sums->is_textured && sums->glass < sums->opaque / 2);
    if (!is_glass && own->cutoff > 0) {
        if (clear < 1)
            mix_by_translucency(sums, 0, 1, own, m);
        return clear < 1 || root_mean(sums->glass_squares, sums->area) <= MAX_ERROR;
    }
    bool has_mask = m->maps[MAP_OPACITY].image || own->has_vertex_alpha || own->cutoff > 0;
    bool is_tinted = clear < 1 && !has_mask; /* only a translucent sheet can tint */
    double error = clear * (is_glass ? error_of_glass(sums) : error_of_opacity(sums, is_tinted));
    double mask_error = clear * error_of_mask(sums);
    if (error > MAX_ERROR && mask_error < error && sums->map.image && !has_mask && !emits) {
        mix_by_mask(sums, clear, own, m);
        return mask_error <= MAX_ERROR;
    }
    if (is_glass) {
        m->glass = mix_by_glass(sums);
    } else {
        mix_by_opacity(sums, clear, is_tinted, own, m);
        mix_by_translucency(sums, clear, 1 - own->transmission * clear, own, m);
    }
    return error <= MAX_ERROR;
}
