/* A patch has one radiosity, so one that a wall stands on would carry heat under the wall. Tiles
 * are therefore cut along contacts first, and then halved down to their size. */
#include "thermal/heat/tiles.h"

#include <float.h>
#include <string.h>

#include "thermal/heat/contacts.h"

/* A contact is cut along once it spans this share of a piece. Until then the piece is halved, but
 * not below this share of its size. */
#define LONG_CONTACT 0.25
#define FINEST_PIECE 0.125

/* Down to there, a piece is no wider than so many times the longest wall that it touches. */
#define WALLS_ACROSS 3

static convex shape_of(const tile *t, vec3 origin) {
    convex shape = {.count = t->panel.corner_count};
    for (int i = 0; i < shape.count; i++)
        shape.corner[i] = vec_sub(t->panel.corner[i], origin);
    return shape;
}

static int longest_edge(const convex *shape) {
    int longest = 0;
    for (int i = 1; i < shape->count; i++)
        if (vec_length(convex_edge(shape, i)) > vec_length(convex_edge(shape, longest)))
            longest = i;
    return longest;
}

vec3 tile_middle(const tile *t) {
    convex shape = shape_of(t, (vec3){0});
    return convex_middle(&shape);
}

double tile_longest_edge(const tile *t) {
    convex shape = shape_of(t, (vec3){0});
    return vec_length(convex_edge(&shape, longest_edge(&shape)));
}

typedef struct tile_cutter {
    const layered_scene *layers;
    bool adds_backs;
    tile_list *cut;
    arena *owner;
    lambert_error *error;

    const tile *whole; /* that is being cut */
    vec3 normal;
    double ray_offset;
    contact_list near;
} tile_cutter;

/* ---- Keeping pieces ---- */

static double distance_to(contact line, vec3 point) {
    vec3 way = vec_sub(line.to, line.from), offset = vec_sub(point, line.from);
    double along = clamp(vec_dot(offset, vec_unit(way)), 0, vec_length(way));
    return vec_length(vec_step(offset, vec_unit(way), -along));
}

static lambert_status add_tile(const tile_cutter *c, const convex *shape, tile_kind kind,
                               bool reversed, size_t contact_count) {
    vec3 centre = c->layers->world.mesh->centre;
    tile t = *c->whole;
    t.kind = kind;
    t.panel.corner_count = shape->count;
    for (int i = 0; i < shape->count; i++)
        t.panel.corner[i] = vec_add(shape->corner[reversed ? shape->count - 1 - i : i], centre);
    t.meets_walls = false;
    memset(t.is_at_wall, 0, sizeof t.is_at_wall);
    for (const contact *line = c->near.contacts; line < c->near.contacts + contact_count; line++) {
        if (line->is_behind != reversed)
            continue;
        t.meets_walls = true;
        for (int i = 0; i < shape->count; i++)
            t.is_at_wall[i] |= distance_to(*line, vec_sub(t.panel.corner[i], centre)) <
                               CONTACT_MARGIN * c->ray_offset;
    }
    TRY(RESERVE(c->owner, c->cut->tiles, c->cut->count + 1, c->error));
    c->cut->tiles[c->cut->count++] = t;
    return LAMBERT_OK;
}

static lambert_status keep_piece(const tile_cutter *c, const convex *shape, size_t contact_count) {
    tile_kind kind = c->whole->kind;
    if (kind == TILE_BACK)
        return add_tile(c, shape, kind, false, contact_count);
    backing behind = backing_of(c->layers, shape, c->ray_offset);
    if (kind != TILE_OBSTRUCTION)
        kind = behind == BACKING_PRESSED ? TILE_PRESSED : TILE_FRONT;
    TRY(add_tile(c, shape, kind, false, contact_count));
    return c->adds_backs && behind == BACKING_NONE
               ? add_tile(c, shape, TILE_BACK, true, contact_count)
               : LAMBERT_OK;
}

/* ---- Choosing cuts ---- */

/* The length of a contact that lies over `depth` inside a shape, or -1 if none does. */
static double length_inside(const tile_cutter *c, const convex *shape, contact line, double depth) {
    double first = 0, last = 1;
    for (int i = 0; i < shape->count; i++) {
        half_space border = inset(convex_border(shape, i, c->normal), depth);
        double from = height_over(border, line.from), to = height_over(border, line.to);
        if (from > 0 && to > 0)
            return -1;
        if (from > 0)
            first = greater(first, from / (from - to));
        if (to > 0)
            last = lesser(last, from / (from - to));
    }
    return first <= last ? (last - first) * vec_length(vec_sub(line.to, line.from)) : -1;
}

/* Moves the contacts that reach a shape to the front of the list, and counts them. */
static size_t keep_near(const tile_cutter *c, const convex *shape, size_t count) {
    contact *contacts = c->near.contacts;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        contact each = contacts[i];
        if (length_inside(c, shape, each, -CONTACT_MARGIN * c->ray_offset) >= 0) {
            contacts[i] = contacts[kept];
            contacts[kept++] = each;
        }
    }
    return kept;
}

typedef struct blade {
    half_space side;
    double length; /* within the piece; 0 if no contact crosses it */
} blade;

/* Long and central, so that it divides the other contacts evenly. */
static blade best_blade(const tile_cutter *c, const convex *shape, size_t count) {
    blade best = {0};
    double best_score = -HUGE_VAL;
    for (const contact *line = c->near.contacts; line < c->near.contacts + count; line++) {
        double length = length_inside(c, shape, *line, CONTACT_MARGIN * c->ray_offset);
        vec3 across = vec_unit(vec_cross(vec_sub(line->to, line->from), c->normal));
        half_space side = {across, vec_dot(across, line->from)};
        double score = length - fabs(height_over(side, convex_middle(shape))) / 2;
        if (length > c->ray_offset && score > best_score) {
            best = (blade){side, length};
            best_score = score;
        }
    }
    return best;
}

/* Divides the longest edge, and in a quad the opposite one, after about half of their tiles. */
static void halve(const convex *shape, double size_m, convex halves[2]) {
    int n = shape->count, edge = longest_edge(shape);
    double tiles = greater(ceil(vec_length(convex_edge(shape, edge)) / size_m - 1e-3), 2);
    double share = floor(tiles / 2) / tiles;
    vec3 a = shape->corner[edge], b = shape->corner[(edge + 1) % n];
    vec3 c = shape->corner[(edge + 2) % n], d = shape->corner[(edge + n - 1) % n];
    vec3 near = vec_step(a, vec_sub(b, a), share), far = vec_step(d, vec_sub(c, d), share);
    halves[0] = (convex){n, {a, near, far, d}};
    halves[1] = (convex){n, {near, b, c, far}};
}

/* A cut through a corner may leave that corner twice. */
static void drop_short_edges(convex *shape, double shortest) {
    int count = 0;
    for (int i = 0; i < shape->count; i++)
        if (vec_length(convex_edge(shape, i)) > shortest)
            shape->corner[count++] = shape->corner[i];
    shape->count = count;
}

/* Small things on a wide ground need small patches around them, which a coarse round would miss. */
static bool dwarfs_its_walls(const tile_cutter *c, double width, size_t count) {
    double longest = 0;
    for (const contact *line = c->near.contacts; line < c->near.contacts + count; line++)
        if (!line->is_behind)
            longest = greater(longest, vec_length(vec_sub(line->to, line->from)));
    return longest > 0 && width > WALLS_ACROSS * longest;
}

/* False if the piece is to stay whole. */
static bool divide(const tile_cutter *c, const convex *shape, size_t count, convex parts[2]) {
    const vec3 *corner = shape->corner;
    if (shape->count > 4) {
        parts[0] = (convex){3, {corner[0], corner[shape->count - 2], corner[shape->count - 1]}};
        parts[1] = *shape;
        parts[1].count--;
        return true;
    }
    double size_m = c->whole->size_m, width = vec_length(convex_edge(shape, longest_edge(shape)));
    bool may_shrink = width > FINEST_PIECE * size_m;
    blade cut = may_shrink ? best_blade(c, shape, count) : (blade){0};
    if (cut.length > LONG_CONTACT * width) {
        for (int i = 0; i < 2; i++) {
            parts[i] = *shape;
            convex_clip(&parts[i], i ? other_half(cut.side) : cut.side);
            drop_short_edges(&parts[i], 1e-3 * c->ray_offset);
        }
        return true;
    }
    halve(shape, size_m, parts);
    return cut.length > 0 || width > 1.001 * size_m ||
           (may_shrink && dwarfs_its_walls(c, width, count));
}

/* NOLINTNEXTLINE(misc-no-recursion): each call has a smaller piece, or fewer contacts in it */
static lambert_status cut_piece(const tile_cutter *c, const convex *shape, size_t count) {
    convex parts[2];
    count = keep_near(c, shape, count);
    if (!divide(c, shape, count, parts))
        return keep_piece(c, shape, count);
    for (int i = 0; i < 2; i++)
        if (parts[i].count >= 3)
            TRY(cut_piece(c, &parts[i], count));
    return LAMBERT_OK;
}

static lambert_status cut_tile(tile_cutter *c, const tile *whole, arena *scratch) {
    const mesh *m = c->layers->world.mesh;
    convex shape = shape_of(whole, m->centre);
    double rounding = greater(c->layers->scene->triangles[whole->panel.triangle].rounding_m,
                              FLT_EPSILON * vec_largest(shape.corner[0]));
    c->whole = whole;
    c->normal = tile_normal(whole);
    c->ray_offset = greater(m->ray_offset_m, 8 * rounding);
    if (whole->kind == TILE_MASKED)
        return add_tile(c, &shape, TILE_MASKED, false, 0);
    TRY(contacts_find(c->layers, &shape, c->ray_offset, &c->near, scratch, c->error));
    return cut_piece(c, &shape, c->near.count);
}

lambert_status tiles_cut(const layered_scene *layers, const tile_list *whole, bool adds_backs,
                         tile_list *cut, arena *owner, lambert_error *error) {
    *cut = (tile_list){0};
    tile_cutter c = {
        .layers = layers, .adds_backs = adds_backs, .cut = cut, .owner = owner, .error = error};
    arena scratch = {0};
    lambert_status status = LAMBERT_OK;
    for (size_t i = 0; i < whole->count && status == LAMBERT_OK; i++)
        status = cut_tile(&c, &whole->tiles[i], &scratch);
    arena_release(&scratch);
    return status;
}
