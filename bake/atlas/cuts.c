#include "bake/atlas/cuts.h"

#include "bake/atlas/knife.h"
#include "base/sort.h"

/* A wall is thin if the surface comes out from under it within this many texels, */
enum { THIN_TEXELS = 5 };
/* and is worth a seam if this many rows or columns cross it. */
enum { LEAST_CROSSINGS = 8 };

enum { TRIED_WALLS = 32, MOST_DEPTH = 200 };

/* Of the angle between a wall's normal and its island's, and between two parts of one wall. */
#define STANDING_COSINE 0.95
#define SAME_WALL_COSINE 0.9999

/* Two texels of one island with a wall between them. Positions are the mesh's. */
typedef struct crossing {
    xyz from, to;
    uint wall; /* a facet */
} crossing;

typedef struct cutter {
    knife knife;
    const mesh *mesh;
    size_t count;
    crossing *crossings;
    keyed *order; /* of the crossings, by island */
} cutter;

/* ---- Crossings ---- */

static bool is_exposed(const texel_map *map, size_t index) {
    return !pocket_at(map, index)->enclosed && !map->surveys[index].covered;
}

/* The first exposed texel beyond a barred way, or `index` if the wall is thick. */
static size_t find_far_side(const texel_map *map, size_t index, int axis) {
    size_t next = index;
    for (int i = 0; i < THIN_TEXELS && map->surveys[next].way[axis] != WAY_APART; i++) {
        next += texel_stride(map, axis);
        if (is_exposed(map, next))
            return next;
    }
    return index;
}

static lambert_status note_crossing(cutter *c, const texel_map *map, size_t index, int axis) {
    uint wall = map->surveys[index].way[axis];
    if (!way_is_barred(wall) || !is_exposed(map, index))
        return LAMBERT_OK;
    const texel *from = &map->texels[index], *to = &map->texels[find_far_side(map, index, axis)];
    uint32_t own = c->knife.whole->faces[from->face].island;
    double slant =
        vec_dot(unpack(c->mesh->attributes[wall].normal), c->knife.whole->islands[own].normal);
    if (to == from || c->knife.whole->faces[to->face].island != own ||
        fabs(slant) > STANDING_COSINE)
        return LAMBERT_OK;
    TRY(RESERVE(&c->knife.scratch, c->crossings, c->count + 1, c->knife.error));
    TRY(RESERVE(&c->knife.scratch, c->order, c->count + 1, c->knife.error));
    c->order[c->count] = (keyed){own, (uint32_t)c->count};
    c->crossings[c->count++] = (crossing){from->position, to->position, wall};
    return LAMBERT_OK;
}

/* 1 or -1 if both ends lie on that side of a wall; 0 if it parts them. */
static int side_of(const triangle_attributes *wall, const crossing *x) {
    return (plane_distance(wall, unpack(x->from)) > 0) - (plane_distance(wall, unpack(x->to)) <= 0);
}

/* Of a few walls, the one that most crossings pass; NULL if none is worth a cut. */
static const triangle_attributes *choose_wall(const cutter *c, const keyed *items, size_t count) {
    const triangle_attributes *best = NULL;
    size_t most = LEAST_CROSSINGS - 1, tried = min_size(count, TRIED_WALLS);
    for (size_t i = 0; i < tried; i++) {
        const triangle_attributes *wall =
            &c->mesh->attributes[c->crossings[items[i * count / tried].value].wall];
        size_t passing = 0;
        for (size_t k = 0; k < count; k++) {
            const crossing *x = &c->crossings[items[k].value];
            double cosine =
                vec_dot(unpack(wall->normal), unpack(c->mesh->attributes[x->wall].normal));
            passing += fabs(cosine) > SAME_WALL_COSINE && side_of(wall, x) == 0;
        }
        if (passing > most) {
            most = passing;
            best = wall;
        }
    }
    return best;
}

/* Moves the crossings on one side of a wall to the front, and counts them. */
static size_t gather_side(const cutter *c, keyed *items, size_t count,
                          const triangle_attributes *wall, int side) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        if (side_of(wall, &c->crossings[items[i].value]) == side) {
            keyed held = items[found];
            items[found++] = items[i];
            items[i] = held;
        }
    return found;
}

/* ---- Cutting ---- */

/* NOLINTNEXTLINE(misc-no-recursion) */
static lambert_status divide(cutter *c, face_list part, const island *like, keyed *items,
                             size_t count, int depth) {
    const triangle_attributes *wall = depth < MOST_DEPTH ? choose_wall(c, items, count) : NULL;
    if (!wall)
        return knife_keep(&c->knife, part, *like);
    vec3 normal = unpack(wall->normal);
    plane blade = {normal, wall->offset + vec_dot(normal, c->mesh->centre), wall->ray_offset / 2};
    face_list halves[2];
    TRY(knife_cut(&c->knife, part, blade, halves));
    for (int i = 0; i < 2; i++)
        TRY(divide(c, halves[i], like, items, gather_side(c, items, count, wall, 2 * i - 1),
                   depth + 1));
    return LAMBERT_OK;
}

static lambert_status cut_all(cutter *c, const texel_map *map, sheet *cut) {
    const sheet *s = c->knife.whole;
    for (size_t i = 0; i < 2 * map->count; i++)
        TRY(note_crossing(c, map, i / 2, (int)(i % 2)));
    if (c->count == 0)
        return LAMBERT_OK;
    TRY(sort_keyed(c->order, c->count, c->knife.error));
    for (size_t i = 0, end = 0; i < s->island_count; i++) {
        size_t first = end;
        while (end < c->count && c->order[end].key == i)
            end++;
        const island *own = &s->islands[i];
        TRY(divide(c, island_faces(s, own), own, c->order + first, end - first, 0));
    }
    *cut = knife_result(&c->knife);
    return LAMBERT_OK;
}

lambert_status cut_at_walls(const sheet *s, const texel_map *map, sheet *cut,
                            lambert_error *error) {
    cutter c = {{.whole = s, .error = error}, .mesh = &map->solution->mesh};
    *cut = *s;
    lambert_status status = cut_all(&c, map, cut);
    arena_release(&c.knife.scratch);
    return status;
}
