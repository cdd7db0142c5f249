/* Splits UV islands by planes, to save texels on a wide ground and stop leaks under thin walls. */
#include "bake/atlas/atlas.h"
#include "bake/light/texels.h"
#include "base/convex.h"
#include "base/sort.h"

/* ---- Clipping ---- */

typedef struct face_list {
    size_t count;
    face *faces;
} face_list;

/* The scene's points p with normal . p = offset, to within `tolerance_m`. */
typedef struct plane {
    vec3 normal;
    double offset, tolerance_m;
} plane;

/* Builds a new mesh from pieces of the islands of `whole`. */
typedef struct splitter {
    const lightmap_mesh *whole;
    lambert_error *error;
    arena scratch;
    face_list faces;
    size_t island_count;
    island *islands;
} splitter;

static face_list island_faces(const lightmap_mesh *lm, const island *own) {
    return (face_list){own->count, &lm->faces[own->first]};
}

static lambert_status append(arena *owner, face_list *list, const face *f, lambert_error *error) {
    return APPEND(owner, list->faces, list->count, error, *f);
}

/* Appends the part of a face where the heights, given at its corners, are at most 0. */
static lambert_status clip(splitter *sp, const face *f, const double heights[3], face_list *to) {
    vec3 kept[6];
    size_t count = clip_by_heights(f->bary, heights, 3, kept);
    for (size_t i = 2; i < count; i++) {
        face piece = {f->triangle, f->island, f->back, .bary = {kept[0], kept[i - 1], kept[i]}};
        TRY(append(&sp->scratch, to, &piece, sp->error));
    }
    return LAMBERT_OK;
}

/* Splits faces into what lies below a plane, and what lies on or above it. */
static lambert_status split_faces(splitter *sp, face_list part, plane by, face_list halves[2]) {
    halves[0] = halves[1] = (face_list){0};
    for (size_t i = 0; i < part.count; i++) {
        const face *f = &part.faces[i];
        double heights[3], depths[3];
        for (int k = 0; k < 3; k++) {
            heights[k] = vec_dot(by.normal, face_corner(sp->whole, f, k)) - by.offset;
            heights[k] *= fabs(heights[k]) > by.tolerance_m;
            depths[k] = -heights[k];
        }
        if (heights[0] < 0 || heights[1] < 0 || heights[2] < 0)
            TRY(clip(sp, f, heights, &halves[0]));
        TRY(clip(sp, f, depths, &halves[1]));
    }
    return LAMBERT_OK;
}

/* Makes an island of the faces in `part`, if any, with the normal, density and offset of `like`. */
static lambert_status add_island(splitter *sp, face_list part, island like) {
    if (part.count == 0)
        return LAMBERT_OK;
    like.first = sp->faces.count;
    like.count = part.count;
    for (size_t i = 0; i < part.count; i++) {
        face kept = part.faces[i];
        kept.island = (uint32_t)sp->island_count;
        TRY(append(sp->whole->memory, &sp->faces, &kept, sp->error));
    }
    return APPEND(sp->whole->memory, sp->islands, sp->island_count, sp->error, like);
}

static lightmap_mesh split_mesh(const splitter *sp) {
    lightmap_mesh result = *sp->whole;
    result.face_count = sp->faces.count;
    result.faces = sp->faces.faces;
    result.island_count = sp->island_count;
    result.islands = sp->islands;
    return result;
}

/* ---- The far parts of oversized islands ---- */

/* An island is oversized if it is among the few largest, and has this many times the area of the
 * core: all islands but those few. */
enum { FEW_ISLANDS = 8, OVERSIZED_RATIO = 8 };

/* An oversized island's far part begins this fraction of the core's size out, past most shadows. */
#define MARGIN_FRACTION 0.5
/* The far part gets this fraction of the core's texels. */
#define FAR_FRACTION 0.5

typedef struct scene_core {
    box3 bounds;
    double area_m2;
} scene_core;

static double area_of(const lightmap_mesh *lm, face_list part) {
    double area_m2 = 0;
    for (size_t i = 0; i < part.count; i++)
        area_m2 += face_area(lm, &part.faces[i]);
    return area_m2;
}

/* Measures the core. Its area is left at 0 if no island is oversized. */
static lambert_status find_core(splitter *sp, scene_core *core) {
    const lightmap_mesh *lm = sp->whole;
    double *areas;
    TRY(ALLOCATE(&sp->scratch, areas, lm->island_count, sp->error));
    for (size_t i = 0; i < lm->island_count; i++)
        areas[i] = area_of(lm, island_faces(lm, &lm->islands[i]));
    sort_doubles(areas, lm->island_count);
    for (const island *own = lm->islands; own < lm->islands + lm->island_count; own++) {
        face_list part = island_faces(lm, own);
        if (area_of(lm, part) > areas[lm->island_count - 1 - FEW_ISLANDS])
            continue;
        core->area_m2 += area_of(lm, part);
        for (size_t i = 0; i < 3 * part.count; i++)
            core->bounds =
                box_include(core->bounds, face_corner(lm, &part.faces[i / 3], (int)(i % 3)));
    }
    core->area_m2 *= areas[lm->island_count - 1] > OVERSIZED_RATIO * core->area_m2;
    return LAMBERT_OK;
}

/* One of the six sides of the core's box with its margin, facing out. */
static plane core_side(const scene_core *core, int side) {
    double sign = side % 2 ? 1 : -1, margin = MARGIN_FRACTION * vec_largest(box_size(core->bounds));
    vec3 normal = vec_scale((vec3){side / 2 == 0, side / 2 == 1, side / 2 == 2}, sign);
    return (plane){normal, vec_dot(normal, side % 2 ? core->bounds.max : core->bounds.min) + margin,
                   1e-3 * margin};
}

static lambert_status split_if_oversized(splitter *sp, const scene_core *core, const island *own) {
    face_list halves[2] = {island_faces(sp->whole, own)};
    double area_m2 = area_of(sp->whole, halves[0]);
    for (int side = 0; side < 6 && area_m2 > OVERSIZED_RATIO * core->area_m2; side++) {
        island far_part = *own;
        far_part.density *= sqrt(FAR_FRACTION * core->area_m2 / area_m2);
        TRY(split_faces(sp, halves[0], core_side(core, side), halves));
        TRY(add_island(sp, halves[1], far_part));
    }
    return add_island(sp, halves[0], *own);
}

static lambert_status split_all_oversized(splitter *sp, lightmap_mesh *split) {
    scene_core core = {box_empty(), 0};
    if (sp->whole->island_count > 2 * FEW_ISLANDS)
        TRY(find_core(sp, &core));
    if (core.area_m2 == 0)
        return LAMBERT_OK;
    for (size_t i = 0; i < sp->whole->island_count; i++)
        TRY(split_if_oversized(sp, &core, &sp->whole->islands[i]));
    *split = split_mesh(sp);
    return LAMBERT_OK;
}

lambert_status split_oversized_islands(const lightmap_mesh *lm, lightmap_mesh *split,
                                       lambert_error *error) {
    splitter sp = {.whole = lm, .error = error};
    *split = *lm;
    lambert_status status = split_all_oversized(&sp, split);
    arena_release(&sp.scratch);
    return status;
}

/* ---- Thin walls ---- */

/* A wall is thin if the surface emerges from under it within this many texels. */
enum { THIN_TEXELS = 5 };
/* A wall is worth a seam if this many rows or columns of texels cross it. */
enum { MIN_CROSSINGS = 8 };

enum { TRIED_WALLS = 32, MAX_DEPTH = 200 };

/* Bounds on the cosine between the normals of a wall and its island, and of one wall's parts. */
#define STANDING_COSINE 0.95
#define SAME_WALL_COSINE 0.9999

/* Two texels of one island with a wall between them, in the solver's coordinates. */
typedef struct crossing {
    xyz from, to;
    xyz before_to; /* the texel before `to`, which lies under the wall unless it is `from` */
    uint wall;     /* a triangle of the solver's mesh */
} crossing;

typedef struct wall_splitter {
    splitter splitter;
    const mesh *mesh;
    size_t count;
    crossing *crossings;
    keyed *order; /* of the crossings, by island */
} wall_splitter;

static bool is_exposed(const texel_map *map, size_t index) {
    return !component_at(map, index)->enclosed && !map->info[index].covered;
}

/* The first exposed texel beyond a blocked adjacency, or `index` if the wall is thick. */
static size_t find_far_side(const texel_map *map, size_t index, int axis) {
    size_t next = index;
    for (int i = 0; i < THIN_TEXELS && map->info[next].adjacency[axis] != ADJACENCY_NONE; i++) {
        next += texel_stride(map, axis);
        if (is_exposed(map, next))
            return next;
    }
    return index;
}

static lambert_status add_crossing(wall_splitter *w, const texel_map *map, size_t index, int axis) {
    uint wall = map->info[index].adjacency[axis];
    const texel *from = &map->texels[index], *to = &map->texels[find_far_side(map, index, axis)];
    uint32_t own = w->splitter.whole->faces[from->face].island;
    double slant =
        vec_dot(unpack(w->mesh->attributes[wall].normal), w->splitter.whole->islands[own].normal);
    if (to == from || w->splitter.whole->faces[to->face].island != own ||
        fabs(slant) > STANDING_COSINE)
        return LAMBERT_OK;
    TRY(RESERVE(&w->splitter.scratch, w->crossings, w->count + 1, w->splitter.error));
    TRY(RESERVE(&w->splitter.scratch, w->order, w->count + 1, w->splitter.error));
    w->order[w->count] = (keyed){own, (uint32_t)w->count};
    w->crossings[w->count++] =
        (crossing){from->position, to->position, (to - texel_stride(map, axis))->position, wall};
    return LAMBERT_OK;
}

/* 1 or -1 if both ends of a crossing lie on that side of a wall; 0 if the wall separates them. */
static int side_of(const triangle_attributes *wall, const crossing *x) {
    return (plane_distance(wall, unpack(x->from)) > 0) - (plane_distance(wall, unpack(x->to)) <= 0);
}

/* Of a few walls, the one with the most crossings; NULL if none is worth a seam. */
static const triangle_attributes *choose_wall(const wall_splitter *w, const keyed *items,
                                              size_t count) {
    const triangle_attributes *best = NULL;
    size_t most = MIN_CROSSINGS - 1, tried = min_size(count, TRIED_WALLS);
    for (size_t i = 0; i < tried; i++) {
        const triangle_attributes *wall =
            &w->mesh->attributes[w->crossings[items[i * count / tried].value].wall];
        size_t passing = 0;
        for (size_t k = 0; k < count; k++) {
            const crossing *x = &w->crossings[items[k].value];
            double cosine =
                vec_dot(unpack(wall->normal), unpack(w->mesh->attributes[x->wall].normal));
            passing += fabs(cosine) > SAME_WALL_COSINE && side_of(wall, x) == 0;
        }
        if (passing > most) {
            most = passing;
            best = wall;
        }
    }
    return best;
}

/* A depth behind a wall's face that is about the middle of the wall, or less. A cut along the face
 * would bring the far side's light to its foot, where a rasteriser shows it as a line. */
static double depth_of_cut(const wall_splitter *w, const keyed *items, size_t count,
                           const triangle_attributes *wall) {
    double least_m = HUGE_VAL;
    for (size_t i = 0; i < count; i++) {
        const crossing *x = &w->crossings[items[i].value];
        if (side_of(wall, x) == 0)
            least_m = lesser(least_m, -plane_distance(wall, unpack(x->before_to)));
    }
    return greater(least_m, 0) / 2;
}

/* Moves the crossings on one side of a wall to the front, and counts them. */
static size_t partition_side(const wall_splitter *w, keyed *items, size_t count,
                             const triangle_attributes *wall, int side) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        if (side_of(wall, &w->crossings[items[i].value]) == side) {
            keyed swapped = items[found];
            items[found++] = items[i];
            items[i] = swapped;
        }
    return found;
}

/* Splits part of an island along its walls, as a BSP tree does. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static lambert_status split_recursively(wall_splitter *w, face_list part, const island *like,
                                        keyed *items, size_t count, int depth) {
    const triangle_attributes *wall = depth < MAX_DEPTH ? choose_wall(w, items, count) : NULL;
    if (!wall)
        return add_island(&w->splitter, part, *like);
    vec3 normal = unpack(wall->normal);
    plane by = {normal,
                wall->offset + vec_dot(normal, w->mesh->centre) -
                    depth_of_cut(w, items, count, wall),
                COPLANAR_GAP * wall->ray_offset};
    face_list halves[2];
    TRY(split_faces(&w->splitter, part, by, halves));
    for (int i = 0; i < 2; i++)
        TRY(split_recursively(w, halves[i], like, items,
                              partition_side(w, items, count, wall, 2 * i - 1), depth + 1));
    return LAMBERT_OK;
}

static lambert_status split_all_at_walls(wall_splitter *w, const texel_map *map,
                                         lightmap_mesh *split) {
    const lightmap_mesh *lm = w->splitter.whole;
    for (size_t i = 0; i < map->count; i++)
        for (int axis = 0; axis < 2; axis++)
            if (is_blocked(map->info[i].adjacency[axis]) && is_exposed(map, i))
                TRY(add_crossing(w, map, i, axis));
    if (w->count == 0)
        return LAMBERT_OK;
    TRY(sort_keyed(w->order, w->count, w->splitter.error));
    for (size_t i = 0, end = 0; i < lm->island_count; i++) {
        size_t first = end;
        while (end < w->count && w->order[end].key == i)
            end++;
        const island *own = &lm->islands[i];
        TRY(split_recursively(w, island_faces(lm, own), own, w->order + first, end - first, 0));
    }
    *split = split_mesh(&w->splitter);
    return LAMBERT_OK;
}

lambert_status split_at_walls(const lightmap_mesh *lm, const texel_map *map, lightmap_mesh *split,
                              lambert_error *error) {
    wall_splitter w = {{.whole = lm, .error = error}, .mesh = &map->world->geometry->mesh};
    *split = *lm;
    lambert_status status = split_all_at_walls(&w, map, split);
    arena_release(&w.splitter.scratch);
    return status;
}
