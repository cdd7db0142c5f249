#include "bake/atlas/outskirts.h"

#include "bake/atlas/knife.h"
#include "base/sort.h"

/* A giant is one of the few largest islands, with this many times the area of all the rest. */
enum { FEW_ISLANDS = 8, GIANT_SHARES = 8 };

/* Its outskirts begin this share of the rest's size away from that, beyond most shadows, */
#define MARGIN_SHARE 0.5
/* and get this share of the rest's texels. */
#define OUTSKIRTS_SHARE 0.5

typedef struct town {
    box3 bounds;
    double area_m2;
} town;

static double area_of(const sheet *s, face_list part) {
    double area_m2 = 0;
    for (size_t i = 0; i < part.count; i++)
        area_m2 += face_area(s, &part.faces[i]);
    return area_m2;
}

/* All but the few largest islands. Its area is 0 if there is no giant. */
static lambert_status find_town(knife *k, town *t) {
    const sheet *s = k->whole;
    double *areas;
    TRY(ALLOCATE(&k->scratch, areas, s->island_count, k->error));
    for (size_t i = 0; i < s->island_count; i++)
        areas[i] = area_of(s, island_faces(s, &s->islands[i]));
    sort_doubles(areas, s->island_count);
    for (const island *own = s->islands; own < s->islands + s->island_count; own++) {
        face_list part = island_faces(s, own);
        if (area_of(s, part) > areas[s->island_count - 1 - FEW_ISLANDS])
            continue;
        t->area_m2 += area_of(s, part);
        for (size_t i = 0; i < 3 * part.count; i++)
            t->bounds = box_include(t->bounds, face_corner(s, &part.faces[i / 3], (int)(i % 3)));
    }
    t->area_m2 *= areas[s->island_count - 1] > GIANT_SHARES * t->area_m2;
    return LAMBERT_OK;
}

/* One of the six sides of the town with its margin, facing out. */
static plane border_of(const town *t, int side) {
    double sign = side % 2 ? 1 : -1, margin = MARGIN_SHARE * vec_largest(box_size(t->bounds));
    vec3 normal = vec_scale((vec3){side / 2 == 0, side / 2 == 1, side / 2 == 2}, sign);
    return (plane){normal, vec_dot(normal, side % 2 ? t->bounds.max : t->bounds.min) + margin,
                   1e-3 * margin};
}

static lambert_status trim(knife *k, const town *t, const island *own) {
    face_list halves[2] = {island_faces(k->whole, own)};
    double area_m2 = area_of(k->whole, halves[0]);
    for (int side = 0; side < 6 && area_m2 > GIANT_SHARES * t->area_m2; side++) {
        island outskirts = *own;
        outskirts.density *= sqrt(OUTSKIRTS_SHARE * t->area_m2 / area_m2);
        TRY(knife_cut(k, halves[0], border_of(t, side), halves));
        TRY(knife_keep(k, halves[1], outskirts));
    }
    return knife_keep(k, halves[0], *own);
}

static lambert_status trim_all(knife *k, sheet *cut) {
    town t = {box_empty(), 0};
    if (k->whole->island_count > 2 * FEW_ISLANDS)
        TRY(find_town(k, &t));
    if (t.area_m2 == 0)
        return LAMBERT_OK;
    for (size_t i = 0; i < k->whole->island_count; i++)
        TRY(trim(k, &t, &k->whole->islands[i]));
    *cut = knife_result(k);
    return LAMBERT_OK;
}

lambert_status cut_off_outskirts(const sheet *s, sheet *cut, lambert_error *error) {
    knife k = {.whole = s, .error = error};
    *cut = *s;
    lambert_status status = trim_all(&k, cut);
    arena_release(&k.scratch);
    return status;
}
