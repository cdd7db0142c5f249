#include "scene/material/transmission.h"

#include "base/sampling.h"
#include "base/srgb.h"
#include "scene/material/surface.h"

enum { TRIANGLE_SAMPLES = 16 };

/* What clear glass transmits. A material that passed all light could not emit. */
#define MAX_CLEAR_FRACTION 0.92

static void add_sample(const lambert_scene *scene, size_t triangle, const model_material *own,
                       const transmission_maps *maps, const double weights[3], double area_m2,
                       transmission_sums *sums) {
    color4 vertex = surface_vertex_color_at(scene, triangle, own->has_vertex_colors,
                                            own->has_vertex_alpha, weights);
    color4 texel = surface_texel(scene, triangle, &maps->color, weights, NO_LIMIT);
    vec3 factor = own->has_color ? own->reflectance : (vec3){1, 1, 1};
    vec3 color = color_limited(color_times(color_times(factor, vertex), texel), 1);
    double opacity = (1 - own->transparency) * vertex.a *
                     surface_texel(scene, triangle, &maps->opacity, weights, NO_LIMIT).a;
    double opaque_m2 = area_m2 * (own->cutoff > 0 ? opacity >= own->cutoff : opacity);

    /* These two maps hold plain numbers, which were decoded as if they were sRGB. */
    float transmission = surface_texel(scene, triangle, &maps->transmission, weights, NO_LIMIT).r;
    float metallic = surface_texel(scene, triangle, &maps->metallic, weights, NO_LIMIT).b;
    double glass = own->transmission * (transmission < 1 ? linear_to_srgb(transmission) : 1) *
                   (1 - own->metallic * (metallic < 1 ? linear_to_srgb(metallic) : 1));
    sums->area += area_m2;
    sums->opaque += opaque_m2;
    sums->glass += opaque_m2 * glass;
    sums->glass_color = vec_madd(sums->glass_color, color, opaque_m2 * glass);
    sums->surface_color = vec_madd(sums->surface_color, color, opaque_m2 * (1 - glass));
}

void transmission_add_triangle(const lambert_scene *scene, size_t triangle,
                               const model_material *own, const transmission_maps *maps,
                               transmission_sums *sums) {
    sums->is_textured = maps->color.image || maps->opacity.image || maps->transmission.image ||
                        maps->metallic.image || own->has_vertex_colors;
    size_t count = sums->is_textured ? TRIANGLE_SAMPLES : 1;
    double area_m2 = vec_length(scene_area_vector(scene, triangle)) / (double)count;
    for (size_t i = 0; i < count; i++) {
        double root = sqrt(((double)i + 0.5) / (double)count);
        double aside = fmod(0.5 + (double)i * GOLDEN_TURN, 1);
        const double weights[] = {1 - root, root * (1 - aside), root * aside};
        add_sample(scene, triangle, own, maps, weights, area_m2, sums);
    }
}

static void mix_by_opacity(const transmission_sums *sums, model_material *own) {
    double clear = lesser(luminance(sums->glass_color) / sums->opaque, MAX_CLEAR_FRACTION);
    own->transparency = 1 - (1 - own->transparency) * (1 - clear);
    own->reflectance = vec_scale(own->reflectance, (1 - sums->glass / sums->opaque) / (1 - clear));
    own->emission = vec_scale(own->emission, 1 / (1 - clear));
}

scene_glass transmission_mix(const transmission_sums *sums, bool emits, model_material *own) {
    if (sums->glass == 0)
        return (scene_glass){0};
    if (emits || (sums->is_textured && sums->glass < sums->opaque / 2)) {
        if (own->cutoff == 0) /* an alpha mask's threshold leaves no partial opacity */
            mix_by_opacity(sums, own);
        return (scene_glass){0};
    }
    /* What opacity leaves uncovered counts as glass that absorbs nothing. */
    double uncovered = sums->area - sums->opaque, glass = uncovered + sums->glass;
    vec3 passed = vec_madd(sums->glass_color, (vec3){1, 1, 1}, uncovered);
    double limit = LIMITED_REFLECTANCE * (1 - glass / sums->area);
    return glass_of(
        color_limited(vec_scale(passed, 1 / glass), 1), lesser(glass / sums->area, 1),
        color_limited(vec_scale(sums->surface_color, 1 / sums->area), greater(limit, 0)));
}
