/* What a material does to light: merges a model's values with the keys of its section, and keeps
 * every surface from returning all the light that it gets. */
#include "scene/build.h"

#include "scene/material/surface.h"

#include <stdio.h>

/* The least linear value that rounds to 255 in 8-bit sRGB. Exporters write white as 0.999999 too.
 */
#define LEAST_WHITE 0.9956

static bool gives_above_zero(const config_section *section, key_id key) {
    return config_given(section, key) && vec_largest(config_vector(section, key)) > 0;
}

/* Whether a section replaces all of a model's lobes. */
static bool gives_lobes(const config_section *section) {
    return config_given(section, MATERIAL_REFLECTANCE) ||
           config_given(section, MATERIAL_SPECULAR) ||
           config_given(section, MATERIAL_DIFFUSE_TRANSMITTANCE);
}

static bool has_lost_map(const model_material *own, const scene_material *m, map_kind kind) {
    return own->maps[kind].source && !m->maps[kind].image;
}

/* ---- A model's values ---- */

/* Rounds a factor that is nearly white up to white, which limit_of_factor then limits. */
static vec3 round_white(vec3 factor) {
    double largest = vec_largest(factor);
    return largest < LEAST_WHITE
               ? factor
               : (vec3){factor.x / largest, factor.y / largest, factor.z / largest};
}

/* The reflectance that a model gives, limited to below 1. With a map or vertex colours it is only a
 * factor and may be white; see material_reflectance_limit. A white factor of a missing map becomes
 * grey. */
static vec3 own_reflectance(const model_material *own, const scene_material *m, bool *is_limited) {
    bool had_map = own->maps[MAP_COLOR].source, has_map = m->maps[MAP_COLOR].image;
    vec3 grey = config_vector(NULL, MATERIAL_REFLECTANCE);
    if (had_map && has_map && (own->map_replaces_color || !own->has_color))
        return WHITE;
    if (!own->has_color)
        return own->has_vertex_colors ? WHITE : grey;
    double largest = vec_largest(own->reflectance);
    if (largest < LEAST_WHITE)
        return own->reflectance;
    if (has_map || own->has_vertex_colors)
        return round_white(own->reflectance);
    if (had_map)
        return vec_scale(own->reflectance, grey.x / largest);
    *is_limited = own->transparency < 1;
    return vec_scale(own->reflectance, LIMITED_REFLECTANCE / largest);
}

/* The emission that a model gives. Without its map, a factor would light up the whole surface. */
static vec3 own_emission(const model_material *own, const scene_material *m) {
    return has_lost_map(own, m, MAP_EMISSION) ? (vec3){0} : own->emission;
}

/* A factor without its map is mostly white, so such a material becomes a plain dielectric. */
static void take_own_lobes(const model_material *own, scene_material *m) {
    m->specular = has_lost_map(own, m, MAP_SPECULAR)
                      ? color_limited(own->specular, reflectance_of_index(USUAL_INDEX))
                      : round_white(own->specular);
    m->diffuse_transmittance = round_white(own->diffuse_transmittance);
    m->grazing = own->grazing;
    m->metallic = has_lost_map(own, m, MAP_METALLIC) ? 0 : own->metallic;
    m->roughness = material_is_specular(m) ? own->roughness : 0;
    m->translucency = own->translucency;
    m->is_layered = own->is_layered && (material_is_specular(m) || m->translucency > 0);
}

/* ---- A section's lobes ---- */

static void drop_maps_from(scene_material *m, map_kind first) {
    for (map_kind kind = first; kind < MAP_KINDS; kind++)
        m->maps[kind] = (scene_texture){0};
}

static vec3 sum_of_lobes(const scene_material *m) {
    return vec_add(m->reflectance, vec_add(m->specular, m->diffuse_transmittance));
}

/* Names each share in the channel that is too high. A setting is blamed, or else the last line. */
static lambert_status fail_sum(const config_section *section, const scene_material *m, vec3 sum,
                               bool has_default, lambert_error *error) {
    static const key_id keys[] = {MATERIAL_REFLECTANCE, MATERIAL_SPECULAR,
                                  MATERIAL_DIFFUSE_TRANSMITTANCE, MATERIAL_TRANSMITTANCE};
    double most = vec_largest(sum);
    int axis = sum.x == most ? 0 : sum.y == most ? 1 : 2, length = 0;
    config_place place = section->place;
    char terms[160] = "", advice[80] = "";
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const config_entry *given = config_given(section, keys[i]);
        double share = vec_axis(config_vector(section, keys[i]), axis);
        if (share > 0 && (given || has_default))
            length += snprintf(terms + length, sizeof terms - (size_t)length, "%s%s %.4g%s",
                               length ? " + " : "", key_specs[keys[i]].name, share,
                               given ? "" : " (the default)");
        if (given && share > 0 &&
            (given->place.line == 0 || (place.line > 0 && given->place.line > place.line)))
            place = given->place;
    }
    if (has_default)
        snprintf(advice, sizeof advice,
                 "; give a reflectance below %.4g, or 0 for no diffuse share",
                 1 - most + vec_axis(m->reflectance, axis));
    static const char *const channels[] = {" in red", " in green", " in blue"};
    return FAIL_AT(
        error, place,
        "the shares of material \"%.100s\" must add up to less than 1, but %s = %.4g%s%s", m->name,
        terms, most, same_vec(sum, vec_scale(WHITE, most)) ? "" : channels[axis], advice);
}

/* A sheet's clear share is a partial opacity with a tint. The opacity passes the share's luminance,
 * or less if the lobes of some channel need more of the surface. */
static void mix_clear_share(scene_material *m, vec3 clear) {
    double least = lesser(clear.x, lesser(clear.y, clear.z));
    double room = LIMITED_REFLECTANCE * (1 - vec_largest(sum_of_lobes(m)));
    double passed = greater(least, lesser(luminance(clear), room));
    if (least < vec_largest(clear))
        m->clear_tint = vec_scale(clear, 1 / passed);
    vec3 *shares[] = {&m->reflectance, &m->specular, &m->diffuse_transmittance, &m->emission};
    for (size_t i = 0; i < COUNT_OF(shares); i++)
        *shares[i] = vec_scale(*shares[i], 1 / (1 - passed));
    m->transparency = passed;
    m->cutoff = 0;
}

/* The section's shares hold as they are given. A model's colour is scaled to fit beside them. */
static lambert_status take_given_lobes(const model_material *own, const config_section *section,
                                       scene_material *m, lambert_error *error) {
    /* Decimal shares that add up to 1 may fall short of it in binary. */
    const double one = 1 - 1e-12;
    m->specular = config_vector(section, MATERIAL_SPECULAR);
    m->diffuse_transmittance = config_vector(section, MATERIAL_DIFFUSE_TRANSMITTANCE);
    drop_maps_from(m, material_is_specular(m) ? MAP_NORMAL + 1 : MAP_NORMAL);
    if (!material_is_specular(m) && !material_is_translucent(m))
        return LAMBERT_OK;
    bool is_given = config_given(section, MATERIAL_REFLECTANCE);
    bool is_own =
        !is_given && (own->has_color || own->maps[MAP_COLOR].source || own->has_vertex_colors);
    vec3 clear = config_vector(section, MATERIAL_TRANSMITTANCE);
    vec3 others = vec_add(clear, vec_add(m->specular, m->diffuse_transmittance));
    vec3 sum = vec_add(others, m->reflectance);
    if (vec_largest(others) >= one && !is_given)
        return fail_sum(section, m, others, false, error);
    if (vec_largest(sum) >= one && !is_own)
        return fail_sum(section, m, sum, !is_given, error);
    if (vec_largest(sum) >= one) {
        double scale = 1;
        for (int k = 0; k < 3; k++)
            scale = lesser(scale,
                           (1 - vec_axis(others, k)) / greater(vec_axis(m->reflectance, k), 1e-12));
        m->reflectance = vec_scale(m->reflectance, LIMITED_REFLECTANCE * scale);
    }
    if (vec_largest(clear) > 0)
        mix_clear_share(m, clear);
    return LAMBERT_OK;
}

/* ---- Glass ---- */

/* Sets a material's glass, and adapts `own` to it. A section's transmittance replaces the model's
 * transmission and its partial opacity. */
static lambert_status set_glass(const transmission_sums *sums, const config_section *section,
                                model_material *own, scene_material *m, bool *is_lossy,
                                lambert_error *error) {
    const config_entry *given = config_given(section, MATERIAL_TRANSMITTANCE);
    const config_entry *emission = config_given(section, MATERIAL_EMISSION);
    bool emits = vec_largest(emission ? emission->value.numbers : own_emission(own, m)) > 0;
    bool is_sheet = gives_above_zero(section, MATERIAL_DIFFUSE_TRANSMITTANCE);
    bool mirrors = gives_above_zero(section, MATERIAL_SPECULAR);
    if (!given) {
        double roughness = gives_lobes(section) ? 0
                           : config_given(section, MATERIAL_ROUGHNESS)
                               ? config_number(section, MATERIAL_ROUGHNESS)
                               : -1;
        if (!is_sheet && !mirrors)
            *is_lossy = !transmission_mix(sums, roughness, emits, own, m);
        return LAMBERT_OK;
    }
    if (own->cutoff == 0)
        own->transparency = 0;
    if (is_sheet || vec_largest(given->value.numbers) == 0)
        return LAMBERT_OK;
    if (emits)
        return FAIL_AT(error, given->place,
                       "glass cannot emit; give \"%.100s\" emission = 0, or no transmittance",
                       m->name);
    key_id key = mirrors ? MATERIAL_SPECULAR : MATERIAL_ROUGHNESS;
    if (gives_above_zero(section, key))
        return FAIL_AT(error, config_given(section, key)->place,
                       "\"%.100s\" is clear glass, which mirrors by Fresnel's equations and takes "
                       "no %s; for frosted glass or a sheet, add a diffuse_transmittance",
                       m->name, key_specs[key].name);
    m->glass = glass_of(given->value.numbers, 1, (vec3){0});
    return LAMBERT_OK;
}

/* The reflectance of the light that glass does not transmit. Glass that absorbs nothing would reach
 * 1, at which the solver's error bound fails. */
static vec3 glass_reflectance(const scene_glass *glass) {
    return color_limited(vec_scale(glass->reflectance, 1 / glass->stopped), 0.99);
}

/* ---- The whole material ---- */

lambert_status optics_resolve(const material_slot *slot, const config_section *section,
                              scene_material *m, bool losses[LOSS_KINDS], lambert_error *error) {
    model_material own = slot->own;
    const config_entry *reflectance = config_given(section, MATERIAL_REFLECTANCE);
    const config_entry *emission = config_given(section, MATERIAL_EMISSION);
    TRY(set_glass(&slot->transmission, section, &own, m, &losses[LOSS_GLASS], error));
    m->emission = emission ? emission->value.numbers : own_emission(&own, m);
    m->emits_both_sides = own.emits_both_sides && vec_largest(own.emission) > 0;
    m->has_vertex_colors = own.has_vertex_colors;
    m->has_vertex_alpha = own.has_vertex_alpha;
    m->transparency = own.transparency;
    m->cutoff = own.cutoff;
    if (material_is_glass(m)) {
        m->reflectance = glass_reflectance(&m->glass);
        drop_maps_from(m, MAP_NORMAL);
        return LAMBERT_OK;
    }
    m->is_single_sided = own.is_single_sided;
    m->reflectance =
        reflectance ? reflectance->value.numbers : own_reflectance(&own, m, &losses[LOSS_WHITE]);
    if (gives_lobes(section))
        TRY(take_given_lobes(&own, section, m, error));
    else
        take_own_lobes(&own, m);
    if (config_given(section, MATERIAL_ROUGHNESS)) {
        m->roughness = config_number(section, MATERIAL_ROUGHNESS);
        m->maps[MAP_ROUGHNESS] = (scene_texture){0};
    }
    if (!material_is_specular(m) && !material_is_translucent(m) && !m->is_layered)
        drop_maps_from(m, MAP_NORMAL + 1);
    else if (!gives_lobes(section) && !m->is_layered && vec_largest(sum_of_lobes(m)) >= LEAST_WHITE)
        m->albedo_limit = LIMITED_REFLECTANCE;
    return LAMBERT_OK;
}
