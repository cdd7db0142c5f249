#include "bake/atlas/kept.h"

#include "bake/atlas/overlaps.h"

#define ADVICE "; --uv pack makes a new set"

/* Exporters round, and may leave a few small faces without an area. */
#define OVERHANG 1e-4
#define MOST_COLLAPSED_SHARE 0.01

/* That of its node, or else of the nearest one above it that has a name. */
static const char *name_of(const sheet *s, const face *f) {
    const scene_node *node = &s->scene->nodes[face_part(s, f)->node];
    while (!node->name)
        node = &s->scene->nodes[node->parent];
    return node->name;
}

static lambert_status read_face(const sheet *s, face *f, lambert_error *error) {
    const texcoord *set = s->scene->uvs[1];
    for (int i = 0; i < 3; i++) {
        texcoord at = set ? set[s->scene->triangles[f->triangle].vertex[i]] : NO_UV;
        if (isnan(at.u + at.v))
            return FAIL(error, LAMBERT_BAD_INPUT, "%s: \"%.100s\" has no second UV set" ADVICE,
                        s->scene->path, name_of(s, f));
        if (greater(fabs(at.u - 0.5), fabs(at.v - 0.5)) > 0.5 + OVERHANG)
            return FAIL(error, LAMBERT_BAD_INPUT,
                        "%s: the second UV set of \"%.100s\" reaches %g %g, outside 0 to 1" ADVICE,
                        s->scene->path, name_of(s, f), at.u, at.v);
        f->at[i] = (point2){at.u, at.v};
    }
    return LAMBERT_OK;
}

static lambert_status check_areas(const sheet *s, lambert_error *error) {
    double area_m2 = 0, collapsed_m2 = 0;
    const face *collapsed = s->faces;
    for (const face *f = s->faces; f < s->faces + s->face_count; f++) {
        area_m2 += face_area(s, f);
        if (doubled_area(f->at[0], f->at[1], f->at[2]) == 0)
            collapsed_m2 += face_area(s, collapsed = f);
    }
    if (collapsed_m2 <= MOST_COLLAPSED_SHARE * area_m2)
        return LAMBERT_OK;
    return FAIL(error, LAMBERT_BAD_INPUT,
                "%s: the second UV set gives faces of \"%.100s\" no area" ADVICE, s->scene->path,
                name_of(s, collapsed));
}

static lambert_status check_overlaps(const sheet *s, lambert_error *error) {
    uint32_t *under;
    TRY(ALLOCATE(s->memory, under, s->face_count, error));
    TRY(overlaps_find(s->faces, s->face_count, under, error));
    for (size_t i = 0; i < s->face_count; i++) {
        const face *f = &s->faces[i];
        if (under[i] != i)
            return FAIL(error, LAMBERT_BAD_INPUT,
                        "%s: in the second UV set \"%.100s\" overlaps \"%.100s\" near %.3f %.3f, "
                        "but each face and instance needs texels of its own" ADVICE,
                        s->scene->path, name_of(s, f), name_of(s, &s->faces[under[i]]),
                        (f->at[0].x + f->at[1].x + f->at[2].x) / 3,
                        (f->at[0].y + f->at[1].y + f->at[2].y) / 3);
    }
    return LAMBERT_OK;
}

lambert_status kept_places_read(sheet *s, lambert_error *error) {
    for (size_t i = 0; i < s->face_count; i++)
        TRY(read_face(s, &s->faces[i], error));
    TRY(ALLOCATE(s->memory, s->islands, s->island_count = 1, error));
    *s->islands = (island){.count = s->face_count, .density = 1};
    TRY(check_areas(s, error));
    return check_overlaps(s, error);
}

void kept_places_scale(sheet *s) {
    for (size_t i = 0; i < 3 * s->face_count; i++) {
        point2 *at = &s->faces[i / 3].at[i % 3];
        *at = (point2){at->x * (double)s->size, at->y * (double)s->size};
    }
}
