#include "scene/changes.h"

#include "scene/material/surface.h"

#include <string.h>

/* An edited scene shares its arrays with the original; a reloaded scene has equal copies. */
static bool same_bytes(const void *a, const void *b, size_t size) {
    return a == b || size == 0 || (a && b && memcmp(a, b, size) == 0);
}

static bool same_image(const scene_image *a, const scene_image *b) {
    return a == b ||
           (a && b && a->file_size == b->file_size && same_bytes(a->file, b->file, a->file_size));
}

/* Links walk through these lobes. The reflectance divides them at a translucent sheet, and is part
 * of the specular lobe of a metal or of shares that are scaled to fit. */
static bool same_lobes(const scene_material *a, const scene_material *b) {
    bool weighs_reflectance = material_is_translucent(a) || a->metallic > 0 || a->albedo_limit > 0;
    return same_vec(a->specular, b->specular) && a->roughness == b->roughness &&
           same_vec(a->diffuse_transmittance, b->diffuse_transmittance) &&
           a->is_layered == b->is_layered && a->grazing == b->grazing &&
           a->metallic == b->metallic && a->translucency == b->translucency &&
           a->albedo_limit == b->albedo_limit &&
           (!weighs_reflectance || same_vec(a->reflectance, b->reflectance));
}

static bool same_material_textures(const scene_material *a, const scene_material *b) {
    for (map_kind kind = 0; kind < MAP_KINDS; kind++)
        if (!same_image(a->maps[kind].image, b->maps[kind].image) ||
            !same_sampling(&a->maps[kind], &b->maps[kind]))
            return false;
    return same_lobes(a, b) && a->has_vertex_colors == b->has_vertex_colors &&
           a->has_vertex_alpha == b->has_vertex_alpha && a->transparency == b->transparency &&
           a->cutoff == b->cutoff && same_vec(a->clear_tint, b->clear_tint) &&
           a->is_single_sided == b->is_single_sided &&
           same_vec(a->glass.transmittance, b->glass.transmittance) &&
           a->glass.clear_fraction == b->glass.clear_fraction &&
           same_vec(a->glass.opaque_reflectance, b->glass.opaque_reflectance);
}

/* The scenes must have equally many materials and vertices. */
static bool same_texturing(const lambert_scene *a, const lambert_scene *b) {
    for (size_t i = 0; i < a->material_count; i++)
        if (!same_material_textures(&a->materials[i], &b->materials[i]))
            return false;
    for (size_t set = 0; set < UV_SETS; set++)
        if (!same_bytes(a->uvs[set], b->uvs[set], a->vertex_count * sizeof(texcoord)))
            return false;
    return same_bytes(a->colors, b->colors, a->vertex_count * sizeof *a->colors);
}

static bool same_sky_image(const sky_image *a, const sky_image *b) {
    return a == b || (a && b && same_bytes(&a->digest, &b->digest, sizeof a->digest));
}

bool same_structure(const lambert_scene *a, const lambert_scene *b) {
    return a->solver.quality == b->solver.quality && a->solver.seed == b->solver.seed &&
           a->solver.patch_size_m == b->solver.patch_size_m && same_vec(a->up, b->up) &&
           a->material_count == b->material_count && a->vertex_count == b->vertex_count &&
           a->triangle_count == b->triangle_count &&
           same_bytes(a->positions, b->positions, a->vertex_count * sizeof *a->positions) &&
           same_bytes(a->normals, b->normals, a->vertex_count * sizeof *a->normals) &&
           same_bytes(a->triangles, b->triangles, a->triangle_count * sizeof *a->triangles) &&
           same_bytes(a->exit_sides, b->exit_sides, a->triangle_count) && same_texturing(a, b) &&
           same_sky_image(a->sky_image, b->sky_image) &&
           scene_has_fisheye(a) == scene_has_fisheye(b);
}

bool same_reflectance(const lambert_scene *a, const lambert_scene *b) {
    for (size_t i = 0; i < a->material_count; i++)
        if (!same_vec(a->materials[i].reflectance, b->materials[i].reflectance))
            return false;
    return true;
}

bool same_texel_limits(const lambert_scene *a, const lambert_scene *b) {
    for (size_t i = 0; i < a->material_count; i++)
        if (!same_vec(material_texel_limit(&a->materials[i], MAP_COLOR),
                      material_texel_limit(&b->materials[i], MAP_COLOR)))
            return false;
    return true;
}

bool same_emission(const lambert_scene *a, const lambert_scene *b) {
    for (size_t i = 0; i < a->material_count; i++)
        if (!same_vec(a->materials[i].emission, b->materials[i].emission) ||
            a->materials[i].emits_both_sides != b->materials[i].emits_both_sides)
            return false;
    return true;
}

bool same_emitters(const lambert_scene *a, const lambert_scene *b) {
    for (size_t i = 0; i < a->material_count; i++)
        if ((vec_largest(a->materials[i].emission) > 0) !=
            (vec_largest(b->materials[i].emission) > 0))
            return false;
    return true;
}

bool same_lighting(const lambert_scene *a, const lambert_scene *b) {
    if (a->light_count != b->light_count)
        return false;
    for (size_t i = 0; i < a->light_count; i++)
        if (!same_light(&a->lights[i], &b->lights[i]))
            return false;
    return same_sun(a->sun, b->sun) && same_sky(a->sky, b->sky);
}

static bool same_bounces(const lambert_scene *a, const lambert_scene *b) {
    return same_reflectance(a, b) && a->solver.bounces == b->solver.bounces &&
           a->solver.tolerance == b->solver.tolerance;
}

bool same_radiosity(const lambert_scene *a, const lambert_scene *b) {
    return same_bounces(a, b) && same_emission(a, b) && same_lighting(a, b);
}

bool same_but_brightness(const lambert_scene *a, const lambert_scene *b) {
    for (size_t i = 0; i < a->material_count; i++)
        if (a->materials[i].emits_both_sides != b->materials[i].emits_both_sides)
            return false;
    return same_bounces(a, b) && same_light_shapes(a, b);
}

bool same_light_shapes(const lambert_scene *a, const lambert_scene *b) {
    if (a->light_count != b->light_count)
        return false;
    for (size_t i = 0; i < a->light_count; i++)
        if (!same_light_shape(&a->lights[i], &b->lights[i]))
            return false;
    scene_sun sun = a->sun;
    sun.illuminance = b->sun.illuminance;
    scene_sky sky = b->sky;
    sky.pattern = a->sky.pattern;
    sky.map = a->sky.map;
    return same_sun(sun, b->sun) && same_sky(sky, b->sky);
}

bool same_sun(scene_sun a, scene_sun b) {
    return same_vec(a.direction, b.direction) && same_vec(a.illuminance, b.illuminance) &&
           a.photographed_radius == b.photographed_radius &&
           same_vec(a.picture_centre, b.picture_centre);
}

static bool same_pattern(const sky_pattern *a, const sky_pattern *b) {
    return a->a == b->a && a->b == b->b && a->c == b->c && a->d == b->d && a->e == b->e &&
           same_vec(a->sun, b->sun);
}

bool same_sky_map(const sky_map *a, const sky_map *b) {
    return same_vec(a->centre, b->centre) && a->lends_sun == b->lends_sun &&
           a->has_ground == b->has_ground;
}

bool same_sky(scene_sky a, scene_sky b) {
    return same_vec(a.zenith, b.zenith) && same_vec(a.horizon, b.horizon) &&
           same_vec(a.ground, b.ground) && same_pattern(&a.pattern, &b.pattern) &&
           same_sky_map(&a.map, &b.map);
}

bool same_light_shape(const scene_light *a, const scene_light *b) {
    return same_vec(a->position, b->position) && same_vec(a->direction, b->direction) &&
           a->cos_inner == b->cos_inner && a->cos_outer == b->cos_outer &&
           a->radius_m == b->radius_m && a->table_digest == b->table_digest &&
           same_vec(a->c0, b->c0) && a->opening.length_m == b->opening.length_m &&
           a->opening.width_m == b->opening.width_m;
}

bool same_light(const scene_light *a, const scene_light *b) {
    return same_light_shape(a, b) && same_vec(a->intensity, b->intensity);
}

bool same_view(const scene_camera *a, const scene_camera *b) {
    return same_vec(a->position, b->position) && same_vec(a->forward, b->forward) &&
           same_vec(a->right, b->right) && a->fov_degrees == b->fov_degrees &&
           a->is_fisheye == b->is_fisheye && a->view_height_m == b->view_height_m &&
           a->near_m == b->near_m && a->width == b->width && a->height == b->height;
}

lambert_status camera_is_still(const lambert_scene *scene, size_t camera, bool *is_still,
                               lambert_error *error) {
    *is_still = false;
    for (long step = -1; step <= 1 && !*is_still; step += 2) {
        long frame = scene->frame + step;
        /* Nothing moves outside the key frames, which says nothing of the frames between them. */
        bool is_outside_keys = step < 0
                                   ? scene->frame == scene->key_frames[0]
                                   : scene->frame == scene->key_frames[scene->key_frame_count - 1];
        if (is_outside_keys && scene->key_frame_count > 1)
            continue;
        lambert_scene *posed;
        TRY(scene_at_frame(scene, frame, &posed, error));
        *is_still = same_view(&posed->cameras[camera], &scene->cameras[camera]);
        lambert_scene_destroy(&posed);
    }
    return LAMBERT_OK;
}
