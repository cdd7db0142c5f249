#include "bake/sheet.h"

#include <float.h>

static vec3 doubled_normal(const vec3 corner[3]) {
    return vec_cross(vec_sub(corner[1], corner[0]), vec_sub(corner[2], corner[0]));
}

double face_area(const sheet *s, const face *f) {
    vec3 corner[] = {face_corner(s, f, 0), face_corner(s, f, 1), face_corner(s, f, 2)};
    return vec_length(doubled_normal(corner)) / 2;
}

vec3 face_normal(const sheet *s, const face *f) {
    const vec3 *p = s->scene->positions;
    const uint32_t *v = s->scene->triangles[f->triangle].vertex;
    return vec_scale(vec_unit(doubled_normal((vec3[]){p[v[0]], p[v[1]], p[v[2]]})),
                     f->back ? -1 : 1);
}

vec3 face_shading_normal(const sheet *s, const face *f, vec3 share) {
    vec3 flat = face_normal(s, f);
    vec3 smooth = s->scene->normals ? blend_vertices(s, f, s->scene->normals, share) : flat;
    if (vec_length(smooth) < 1e-3)
        return flat;
    return vec_scale(vec_unit(smooth), vec_dot(smooth, flat) < 0 ? -1 : 1);
}

const scene_part *face_part(const sheet *s, const face *f) {
    return scene_part_of(s->scene, f->triangle);
}

/* One that is no wider than its rounding has no area, and its normal is noise. */
static bool has_area(const sheet *s, const face *f) {
    double longest = 0;
    for (int i = 0; i < 3; i++)
        longest = greater(
            longest, vec_length(vec_sub(face_corner(s, f, i), face_corner(s, f, (i + 1) % 3))));
    double least_m =
        clamp(s->scene->triangles[f->triangle].rounding_m, FLT_EPSILON * longest, 0.01 * longest);
    return 2 * face_area(s, f) > longest * least_m;
}

lambert_status sheet_begin(sheet *s, lambert_error *error) {
    TRY(ALLOCATE(s->memory, s->faces, s->scene->triangle_count, error));
    for (uint32_t i = 0; i < s->scene->triangle_count; i++) {
        face *f = &s->faces[s->face_count];
        *f = (face){.triangle = i, .share = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
        s->face_count += has_area(s, f);
    }
    if (s->face_count == 0)
        return FAIL(error, LAMBERT_BAD_INPUT, "%s: there is no surface to bake", s->scene->path);
    return LAMBERT_OK;
}

lambert_status sheet_sort(sheet *s, lambert_error *error) {
    face *sorted;
    TRY(ALLOCATE(s->memory, sorted, s->face_count, error));
    for (size_t i = 0; i < s->island_count; i++)
        s->islands[i].count = 0;
    for (size_t i = 0; i < s->face_count; i++)
        s->islands[s->faces[i].island].count++;
    for (size_t i = 0, first = 0; i < s->island_count; i++) {
        s->islands[i].first = first;
        first += s->islands[i].count;
        s->islands[i].count = 0;
    }
    for (size_t i = 0; i < s->face_count; i++) {
        island *own = &s->islands[s->faces[i].island];
        sorted[own->first + own->count++] = s->faces[i];
    }
    s->faces = sorted;
    return LAMBERT_OK;
}
