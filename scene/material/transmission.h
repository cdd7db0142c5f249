/* glTF's transmission: a mix of thin glass and an opaque surface. Glass has no textures, so the mix
 * takes the means of the material's maps over its triangles, or its transmission map as an alpha
 * mask. */
#ifndef SCENE_MATERIAL_TRANSMISSION_H
#define SCENE_MATERIAL_TRANSMISSION_H

#include "scene/model/model.h"

/* The maps of a model's material, once loaded. */
typedef struct transmission_maps {
    scene_texture of_kind[MAP_KINDS], transmission;
} transmission_maps;

/* Integrals over a material's triangles, in m2. Each but the first is weighted by opacity. */
typedef struct transmission_sums {
    double area, opaque, glass;
    double roughness;                /* over the glass */
    vec3 glass_color, surface_color; /* over the glass, and over the rest */
    bool is_textured;

    /* For the squared error of a mix. Its products of colours are summed over the channels. */
    double glass_squares;  /* of the glass's fraction times its colour */
    double passed_squares; /* of that and what opacity lets pass, over the whole area */
    double map_sum, map_squares, map_times_glass;
    scene_texture map; /* of the transmission */
} transmission_sums;

void transmission_add_triangle(const lambert_scene *scene, size_t triangle,
                               const model_material *own, const transmission_maps *maps,
                               transmission_sums *sums);

/* Sets a material's glass. One that glass cannot show, since it `emits`, is frosted or is mostly a
 * textured surface, gets none: `own` then gains a partial opacity and a diffuse transmission that
 * pass as much light. A `roughness` that is not negative replaces the model's. Returns false if the
 * mix loses much of the pattern or colour of that light. */
bool transmission_mix(const transmission_sums *sums, double roughness, bool emits,
                      model_material *own, scene_material *m);

#endif
