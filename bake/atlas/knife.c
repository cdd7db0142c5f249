#include "bake/atlas/knife.h"

static lambert_status append(arena *owner, face_list *list, const face *f, lambert_error *error) {
    TRY(RESERVE(owner, list->faces, list->count + 1, error));
    list->faces[list->count++] = *f;
    return LAMBERT_OK;
}

/* Appends the part of a face whose heights have the sign of `side`. */
static lambert_status clip(knife *k, const face *f, const double *heights, int side,
                           face_list *to) {
    vec3 kept[4];
    int count = 0;
    for (int i = 0; i < 3; i++) {
        int next = (i + 1) % 3;
        if (side * heights[i] >= 0)
            kept[count++] = f->share[i];
        if (heights[i] * heights[next] < 0)
            kept[count++] = vec_step(f->share[i], vec_sub(f->share[next], f->share[i]),
                                     heights[i] / (heights[i] - heights[next]));
    }
    for (int i = 2; i < count; i++) {
        face piece = {f->triangle, f->island, f->back, .share = {kept[0], kept[i - 1], kept[i]}};
        TRY(append(&k->scratch, to, &piece, k->error));
    }
    return LAMBERT_OK;
}

lambert_status knife_cut(knife *k, face_list part, plane blade, face_list halves[2]) {
    halves[0] = halves[1] = (face_list){0};
    for (size_t i = 0; i < part.count; i++) {
        const face *f = &part.faces[i];
        double heights[3];
        for (int c = 0; c < 3; c++) {
            heights[c] = vec_dot(blade.normal, face_corner(k->whole, f, c)) - blade.offset;
            heights[c] *= fabs(heights[c]) > blade.slack_m;
        }
        if (heights[0] < 0 || heights[1] < 0 || heights[2] < 0)
            TRY(clip(k, f, heights, -1, &halves[0]));
        TRY(clip(k, f, heights, 1, &halves[1]));
    }
    return LAMBERT_OK;
}

lambert_status knife_keep(knife *k, face_list part, island like) {
    if (part.count == 0)
        return LAMBERT_OK;
    like.first = k->faces.count;
    like.count = part.count;
    for (size_t i = 0; i < part.count; i++) {
        face kept = part.faces[i];
        kept.island = (uint32_t)k->island_count;
        TRY(append(k->whole->memory, &k->faces, &kept, k->error));
    }
    TRY(RESERVE(k->whole->memory, k->islands, k->island_count + 1, k->error));
    k->islands[k->island_count++] = like;
    return LAMBERT_OK;
}

sheet knife_result(const knife *k) {
    sheet result = *k->whole;
    result.face_count = k->faces.count;
    result.faces = k->faces.faces;
    result.island_count = k->island_count;
    result.islands = k->islands;
    return result;
}
