/* Uploads the materials: their colours, glass and textures, and each textured triangle's texture
 * coordinates and vertex colours. */
#include "sim/geometry/geometry.h"

#include "scene/material/surface.h"
#include "sim/geometry/textures.h"

/* Subtracts whole periods from a texture coordinate, to keep precision. A mirrored texture has a
 * period of 2. */
static float remove_repeats(float coordinate, texture_wrap wrap) {
    return wrap == WRAP_CLAMP ? coordinate : coordinate - 2 * floorf(coordinate / 2);
}

static void set_texcoords(const lambert_scene *scene, uint source, map_kind kind,
                          texture_mapping *mapping) {
    const scene_texture *texture = &scene->materials[mapping->material].maps[kind];
    texcoord at[3];
    if (!texture->image || !surface_corners(scene, source, texture, at)) {
        mapping->unmapped |= 1U << kind;
        return;
    }
    float *to = mapping->uv[kind];
    *to++ = remove_repeats(at[0].u, texture->wrap[0]);
    *to++ = remove_repeats(at[0].v, texture->wrap[1]);
    for (int i = 1; i < 3; i++) {
        *to++ = at[i].u - at[0].u;
        *to++ = at[i].v - at[0].v;
    }
}

static void set_vertex_colors(const lambert_scene *scene, uint source, texture_mapping *mapping) {
    unsigned short *to = mapping->vertex_colors;
    for (int i = 0; i < 3; i++) {
        color4 color = surface_vertex_color(scene, &scene->materials[mapping->material],
                                            scene->triangles[source].vertex[i]);
        const float channels[] = {color.r, color.g, color.b, color.a};
        for (size_t k = 0; k < COUNT_OF(channels); k++)
            *to++ = (unsigned short)lroundf(channels[k] * VERTEX_COLOR_STEPS);
    }
}

static texture_mapping mapping_of(const lambert_scene *scene, const mesh *m, size_t triangle) {
    vec3 corner = mesh_corner(m, triangle, 0);
    vec3 a = vec_sub(mesh_corner(m, triangle, 1), corner);
    vec3 b = vec_sub(mesh_corner(m, triangle, 2), corner);
    vec3 normal = vec_cross(a, b);
    normal = vec_scale(normal, 1 / vec_dot(normal, normal));
    texture_mapping mapping = {.corner = pack(corner),
                               .gradient = {pack(vec_cross(b, normal)), pack(vec_cross(normal, a))},
                               .material = m->attributes[triangle].material};
    for (map_kind kind = 0; kind < MAP_KINDS; kind++)
        set_texcoords(scene, m->triangles[triangle].source, kind, &mapping);
    set_vertex_colors(scene, m->triangles[triangle].source, &mapping);
    return mapping;
}

static glazing glazing_of(const scene_material *m) {
    if (!material_is_glass(m))
        return (glazing){0};
    const double min_transmittance = 1e-30;
    vec3 t = m->glass.internal_transmittance;
    return (glazing){.index = (float)GLASS_INDEX,
                     .depth =
                         pack((vec3){-log(t.x + min_transmittance), -log(t.y + min_transmittance),
                                     -log(t.z + min_transmittance)}),
                     .gain = pack(m->glass.gain),
                     .reflectance = pack(m->reflectance)};
}

static lambert_status upload_textures(job *j, const lambert_scene *scene, geometry *g) {
    material_textures *textures;
    TRY(ALLOCATE(&j->scratch.host, textures, scene->material_count, j->error));
    for (size_t i = 0; i < scene->material_count; i++) {
        textures[i].has_alpha = material_has_alpha(&scene->materials[i]);
        textures[i].opacity = (float)(1 - scene->materials[i].transparency);
        textures[i].glass = glazing_of(&scene->materials[i]);
        textures[i].cutoff = (float)scene->materials[i].cutoff;
    }
    TRY(texels_upload(j, scene, textures, g));
    return BUFFER_CREATE(&g->material_pool, &g->textures, material_textures, scene->material_count,
                         textures, j->error);
}

lambert_status materials_update_colors(job *j, const lambert_scene *scene, const geometry *g) {
    material *materials;
    TRY(ALLOCATE(&j->scratch.host, materials, scene->material_count, j->error));
    for (size_t i = 0; i < scene->material_count; i++)
        materials[i] =
            (material){pack(scene->materials[i].reflectance), pack(scene->materials[i].emission)};
    return buffer_write(g->materials, 0, scene->material_count, materials, j->error);
}

lambert_status materials_upload(job *j, const lambert_scene *scene, geometry *g) {
    const mesh *m = &g->mesh;
    pool_release(&g->material_pool);
    texture_mapping *mappings;
    TRY(ALLOCATE(&j->scratch.host, mappings, m->mapping_count, j->error));
    for (size_t i = 0; i < m->count; i++)
        if (m->attributes[i].mapping != NONE)
            mappings[m->attributes[i].mapping] = mapping_of(scene, m, i);
    TRY(BUFFER_CREATE(&g->material_pool, &g->mappings, texture_mapping, m->mapping_count, mappings,
                      j->error));
    TRY(BUFFER_CREATE(&g->material_pool, &g->materials, material, scene->material_count, NULL,
                      j->error));
    TRY(materials_update_colors(j, scene, g));
    return upload_textures(j, scene, g);
}
