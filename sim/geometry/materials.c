/* The materials on the device: their colours, glass and textures, and how those lie on the
 * triangles. */
#include "sim/geometry/geometry.h"

#include "scene/material/surface.h"
#include "sim/geometry/textures.h"

/* Whole repeats are taken off, which keeps the precision of what is left. */
static float near_origin(float coordinate, texture_wrap wrap) {
    return wrap == WRAP_CLAMP ? coordinate : coordinate - 2 * floorf(coordinate / 2);
}

static void lay_map(const lambert_scene *scene, uint source, map_kind kind, texture_mapping *p) {
    const scene_texture *texture = &scene->materials[p->material].maps[kind];
    texcoord at[3];
    if (!texture->image || !surface_corners(scene, source, texture, at)) {
        p->unmapped |= 1U << kind;
        return;
    }
    float *to = p->in_image[kind];
    *to++ = near_origin(at[0].u, texture->wrap[0]);
    *to++ = near_origin(at[0].v, texture->wrap[1]);
    for (int i = 1; i < 3; i++) {
        *to++ = at[i].u - at[0].u;
        *to++ = at[i].v - at[0].v;
    }
}

static void lay_tints(const lambert_scene *scene, uint source, texture_mapping *p) {
    unsigned short *to = p->vertex_colors;
    for (int i = 0; i < 3; i++) {
        color4 tint = surface_vertex_color(scene, &scene->materials[p->material],
                                           scene->triangles[source].vertex[i]);
        const float channels[] = {tint.r, tint.g, tint.b, tint.a};
        for (size_t k = 0; k < COUNT_OF(channels); k++)
            *to++ = (unsigned short)lroundf(channels[k] * VERTEX_COLOR_STEPS);
    }
}

static texture_mapping paint_of(const lambert_scene *scene, const mesh *m, size_t triangle) {
    vec3 corner = mesh_corner(m, triangle, 0);
    vec3 a = vec_sub(mesh_corner(m, triangle, 1), corner);
    vec3 b = vec_sub(mesh_corner(m, triangle, 2), corner);
    vec3 normal = vec_cross(a, b);
    normal = vec_scale(normal, 1 / vec_dot(normal, normal));
    texture_mapping p = {.corner = pack(corner),
                         .gradient = {pack(vec_cross(b, normal)), pack(vec_cross(normal, a))},
                         .material = m->attributes[triangle].material};
    for (map_kind kind = 0; kind < MAP_KINDS; kind++)
        lay_map(scene, m->triangles[triangle].source, kind, &p);
    lay_tints(scene, m->triangles[triangle].source, &p);
    return p;
}

static glazing glazing_of(const scene_material *m) {
    if (!material_is_glass(m))
        return (glazing){0};
    const double darkest = 1e-30;
    vec3 t = m->glass.internal_transmittance;
    return (glazing){
        .index = (float)GLASS_INDEX,
        .depth = pack((vec3){-log(t.x + darkest), -log(t.y + darkest), -log(t.z + darkest)}),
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
            mappings[m->attributes[i].mapping] = paint_of(scene, m, i);
    TRY(BUFFER_CREATE(&g->material_pool, &g->mappings, texture_mapping, m->mapping_count, mappings,
                      j->error));
    TRY(BUFFER_CREATE(&g->material_pool, &g->materials, material, scene->material_count, NULL,
                      j->error));
    TRY(materials_update_colors(j, scene, g));
    return upload_textures(j, scene, g);
}
