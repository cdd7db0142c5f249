/* Takes the atlas from the scene's second UV set, if that set can hold a lightmap. */
#include "bake/atlas/atlas.h"

#define ADVICE "; --uv pack makes a new set"

/* Exporters round, and may leave a few small faces without an area. */
#define UV_TOLERANCE 1e-4
#define MAX_COLLAPSED_FRACTION 0.01

/* The name of a face's node, or of the nearest ancestor that has a name. */
static const char *name_of(const lightmap_mesh *lm, const face *f) {
    const scene_node *node = &lm->scene->nodes[face_part(lm, f)->node];
    while (!node->name)
        node = &lm->scene->nodes[node->parent];
    return node->name;
}

static lambert_status read_face(const lightmap_mesh *lm, face *f, lambert_error *error) {
    const texcoord *set = lm->scene->uvs[1];
    for (int i = 0; i < 3; i++) {
        texcoord at = set ? set[lm->scene->triangles[f->triangle].vertex[i]] : NO_UV;
        if (isnan(at.u + at.v))
            return FAIL(error, LAMBERT_BAD_INPUT, "%s: \"%.100s\" has no second UV set" ADVICE,
                        lm->scene->path, name_of(lm, f));
        if (greater(fabs(at.u - 0.5), fabs(at.v - 0.5)) > 0.5 + UV_TOLERANCE)
            return FAIL(error, LAMBERT_BAD_INPUT,
                        "%s: the second UV set of \"%.100s\" reaches %g %g, outside 0 to 1" ADVICE,
                        lm->scene->path, name_of(lm, f), at.u, at.v);
        f->uv[f->back ? (3 - i) % 3 : i] = (point2){at.u, at.v};
    }
    return LAMBERT_OK;
}

static lambert_status check_areas(const lightmap_mesh *lm, lambert_error *error) {
    double area_m2 = 0, collapsed_m2 = 0;
    const face *collapsed = lm->faces;
    for (const face *f = lm->faces; f < lm->faces + lm->face_count; f++) {
        area_m2 += face_area(lm, f);
        if (doubled_area(f->uv[0], f->uv[1], f->uv[2]) == 0)
            collapsed_m2 += face_area(lm, collapsed = f);
    }
    if (collapsed_m2 <= MAX_COLLAPSED_FRACTION * area_m2)
        return LAMBERT_OK;
    return FAIL(error, LAMBERT_BAD_INPUT,
                "%s: the second UV set gives faces of \"%.100s\" no area" ADVICE, lm->scene->path,
                name_of(lm, collapsed));
}

static lambert_status check_overlaps(const lightmap_mesh *lm, lambert_error *error) {
    uint32_t *under;
    TRY(ALLOCATE(lm->memory, under, lm->face_count, error));
    TRY(overlaps_find(lm->faces, lm->face_count, under, error));
    for (size_t i = 0; i < lm->face_count; i++) {
        const face *f = &lm->faces[i];
        if (under[i] != i)
            return FAIL(error, LAMBERT_BAD_INPUT,
                        "%s: in the second UV set \"%.100s\" overlaps \"%.100s\" near %.3f %.3f, "
                        "but each face and instance needs texels of its own" ADVICE,
                        lm->scene->path, name_of(lm, f), name_of(lm, &lm->faces[under[i]]),
                        (f->uv[0].x + f->uv[1].x + f->uv[2].x) / 3,
                        (f->uv[0].y + f->uv[1].y + f->uv[2].y) / 3);
    }
    return LAMBERT_OK;
}

lambert_status existing_uvs_read(lightmap_mesh *lm, lambert_error *error) {
    for (size_t i = 0; i < lm->face_count; i++)
        TRY(read_face(lm, &lm->faces[i], error));
    TRY(ALLOCATE(lm->memory, lm->islands, lm->island_count = 1, error));
    *lm->islands = (island){.count = lm->face_count, .density = 1};
    TRY(check_areas(lm, error));
    return check_overlaps(lm, error);
}

void existing_uvs_scale(lightmap_mesh *lm) {
    for (size_t i = 0; i < 3 * lm->face_count; i++) {
        point2 *at = &lm->faces[i / 3].uv[i % 3];
        *at = (point2){at->x * (double)lm->size, at->y * (double)lm->size};
    }
}
