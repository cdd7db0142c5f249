#include "sim/geometry/mirrors.h"

#include "scene/material/surface.h"

/* A face that is fewer ray offsets wide than this, as on a chrome ball, starts no mirror. */
enum { MIN_WIDTH_OFFSETS = 300 };

/* An image light takes the plane's normal for that of its triangles. */
#define SAME_NORMAL_COSINE 0.999999

/* Exporters round the normals of flat faces too. */
#define FLAT_COSINE 0.9999

static bool is_curved(const lambert_scene *scene, const mesh *m, size_t triangle) {
    const uint32_t *vertex = scene->triangles[m->triangles[triangle].source].vertex;
    bool found = false;
    for (int i = 0; i < 3 && scene->normals; i++) {
        vec3 own = scene->normals[vertex[i]];
        found |= fabs(vec_dot(own, unpack(m->attributes[triangle].normal))) <
                 FLAT_COSINE * vec_length(own);
    }
    return found;
}

static bool is_unlisted_mirror(const lambert_scene *scene, const triangle_attributes *f) {
    return f->lobes & LOBE_SPECULAR && f->lobes < LOBE_CURVED &&
           material_is_mirror(&scene->materials[f->material]);
}

/* The triangle of the face that mirrors most, or NULL. */
static const triangle_attributes *find_strongest(const lambert_scene *scene, const mesh *m) {
    const triangle_attributes *strongest = NULL;
    double most = 0;
    for (const triangle_attributes *f = m->attributes; f < m->attributes + m->count; f++) {
        if (!is_unlisted_mirror(scene, f) ||
            area_of_face(f) < pow(MIN_WIDTH_OFFSETS * m->ray_offset_m, 2))
            continue;
        double own =
            area_of_face(f) * luminance(material_mean_specular(&scene->materials[f->material]));
        strongest = own > most ? f : strongest;
        most = greater(own, most);
    }
    return strongest;
}

static bool lies_in(const mesh *m, size_t triangle, const triangle_attributes *plane) {
    bool is_near = true;
    for (int i = 0; i < 3; i++)
        is_near &= fabs(plane_distance(plane, mesh_corner(m, triangle, i))) < plane->ray_offset;
    return is_near && fabs(vec_dot(unpack(m->attributes[triangle].normal), unpack(plane->normal))) >
                          SAME_NORMAL_COSINE;
}

static flat_mirror empty_mirror(const triangle_attributes *plane) {
    return (flat_mirror){plane->normal, plane->offset, pack(box_empty().min),
                         .high = pack(box_empty().max)};
}

/* Triangles come in ascending order. */
static void extend_mirror(const mesh *m, uint triangle, flat_mirror *mirror) {
    box3 bounds = box_empty();
    for (int i = 0; i < 3; i++)
        bounds = box_include(bounds, mesh_corner(m, triangle, i));
    bounds = box_join(box_grow(bounds, 2 * m->attributes[triangle].ray_offset),
                      (box3){unpack(mirror->low), unpack(mirror->high)});
    mirror->low = pack(bounds.min);
    mirror->high = pack(bounds.max);
    uint first = mirror->triangles.count > 0 ? mirror->triangles.first : triangle;
    mirror->triangles = (index_range){first, triangle + 1 - first};
}

void mirrors_find(const lambert_scene *scene, mesh *m, mirror_list *list) {
    *list = (mirror_list){0};
    for (size_t i = 0; i < m->count; i++) {
        triangle_attributes *f = &m->attributes[i];
        if ((f->lobes & LOBE_SPECULAR || material_is_glass(&scene->materials[f->material])) &&
            is_curved(scene, m, i))
            f->lobes |= LOBE_CURVED;
    }
    const triangle_attributes *plane;
    while (list->count < MAX_MIRRORS && (plane = find_strongest(scene, m))) {
        flat_mirror *mirror = &list->items[list->count++];
        *mirror = empty_mirror(plane);
        for (uint i = 0; i < m->count; i++) {
            triangle_attributes *f = &m->attributes[i];
            if (f != plane && !(is_unlisted_mirror(scene, f) && lies_in(m, i, plane)))
                continue;
            f->lobes |= (uint8_t)(LOBE_MIRROR * list->count);
            extend_mirror(m, i, mirror);
        }
    }
}

static bool continues_facet(const mesh *m, size_t triangle, index_range facet) {
    const triangle_attributes *first = &m->attributes[facet.first];
    return facet.first + facet.count == triangle && m->attributes[triangle].lobes == first->lobes &&
           lies_in(m, triangle, first);
}

lambert_status mirrors_find_facets(const lambert_scene *scene, const mesh *m, arena *owner,
                                   flat_mirror **facets, size_t *count, lambert_error *error) {
    *facets = NULL;
    *count = 0;
    for (uint i = 0; i < m->count; i++) {
        const triangle_attributes *f = &m->attributes[i];
        const scene_material *own = &scene->materials[f->material];
        if (f->lobes & LOBE_CURVED || !(material_is_mirror(own) || material_is_glass(own)))
            continue;
        if (*count == 0 || !continues_facet(m, i, (*facets)[*count - 1].triangles))
            TRY(APPEND(owner, *facets, *count, error, empty_mirror(f)));
        extend_mirror(m, i, &(*facets)[*count - 1]);
    }
    return LAMBERT_OK;
}
