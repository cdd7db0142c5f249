/* A patch has one radiosity, so a patch that a wall stands on would carry heat under the wall.
 * Elements are therefore cut along contacts first, and then halved down to their size. */
#include "thermal/heat/elements.h"

#include <float.h>
#include <string.h>

#include "base/sampling.h"
#include "base/sort.h"
#include "base/union_find.h"

/* A piece is cut along a contact that spans LONG_CONTACT of its width. Until then the piece is
 * halved, but not below MIN_PIECE of its target size. */
#define LONG_CONTACT 0.25
#define MIN_PIECE 0.125

/* Above MIN_PIECE, a piece is no wider than this many times the longest wall that it touches. */
#define MAX_WALL_LENGTHS 3

/* A triangle is obtuse if the cosine of a turn in its outline exceeds this. */
#define OBTUSE_COSINE 0.25

/* A piece narrower than this many ray offsets is not cut into strips. */
#define MIN_STRIP_WIDTH 8

static int longest_edge(const convex *shape) {
    int longest = 0;
    for (int i = 1; i < shape->count; i++)
        if (vec_length(convex_edge(shape, i)) > vec_length(convex_edge(shape, longest)))
            longest = i;
    return longest;
}

vec3 element_centre(const element *e) {
    convex shape = polygon_shape(&e->polygon, (vec3){0});
    return convex_centre(&shape);
}

double element_longest_edge(const element *e) {
    convex shape = polygon_shape(&e->polygon, (vec3){0});
    return vec_length(convex_edge(&shape, longest_edge(&shape)));
}

typedef struct subdivision {
    const scene_geometry *geometry;
    bool adds_backs;
    element_list *cut;
    arena *owner;
    lambert_error *error;

    const element *whole; /* the element being subdivided */
    vec3 normal;
    double ray_offset;
    contact_list near;
} subdivision;

/* ---- Keeping pieces ---- */

static double distance_to(contact line, vec3 point) {
    vec3 span = vec_sub(line.to, line.from), offset = vec_sub(point, line.from);
    double along = clamp(vec_dot(offset, vec_unit(span)), 0, vec_length(span));
    return vec_length(vec_madd(offset, vec_unit(span), -along));
}

static lambert_status add_element(const subdivision *c, const convex *shape, element_kind kind,
                                  bool reversed, size_t contact_count) {
    vec3 centre = c->geometry->host.mesh->centre;
    element e = *c->whole;
    e.kind = kind;
    e.polygon.corner_count = shape->count;
    for (int i = 0; i < shape->count; i++)
        e.polygon.corner[i] = vec_add(shape->corner[reversed ? shape->count - 1 - i : i], centre);
    e.meets_walls = false;
    memset(e.is_at_wall, 0, sizeof e.is_at_wall);
    for (const contact *line = c->near.contacts; line < c->near.contacts + contact_count; line++) {
        if (line->is_behind != reversed)
            continue;
        e.meets_walls = true;
        for (int i = 0; i < shape->count; i++)
            e.is_at_wall[i] |= distance_to(*line, vec_sub(e.polygon.corner[i], centre)) <
                               CONTACT_MARGIN * c->ray_offset;
    }
    return APPEND(c->owner, c->cut->items, c->cut->count, c->error, e);
}

static lambert_status keep_piece(const subdivision *c, const convex *shape, size_t contact_count) {
    element_kind kind = c->whole->kind;
    if (kind == ELEMENT_BACK)
        return add_element(c, shape, kind, false, contact_count);
    back_class behind = classify_back(c->geometry, shape, c->ray_offset);
    if (kind != ELEMENT_OBSTRUCTION)
        kind = behind == BACK_IN_CONTACT ? ELEMENT_IN_CONTACT : ELEMENT_FRONT;
    TRY(add_element(c, shape, kind, false, contact_count));
    bool has_back = (c->adds_backs || c->whole->is_shield) && behind == BACK_BARE;
    c->cut->items[c->cut->count - 1].is_shield &= has_back;
    return has_back ? add_element(c, shape, ELEMENT_BACK, true, contact_count) : LAMBERT_OK;
}

/* ---- Choosing cuts ---- */

/* The length of the part of a contact that lies over `depth` inside a shape, or -1 if none does. */
static double length_inside(const subdivision *c, const convex *shape, contact line, double depth) {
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
static size_t keep_near(const subdivision *c, const convex *shape, size_t count) {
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

typedef struct cut_line {
    half_space side;
    double length; /* within the piece; 0 if no contact crosses the piece */
} cut_line;

/* Prefers a long and central contact, which divides the other contacts evenly. */
static cut_line best_cut_line(const subdivision *c, const convex *shape, size_t count) {
    cut_line best = {0};
    double best_score = -HUGE_VAL;
    for (const contact *line = c->near.contacts; line < c->near.contacts + count; line++) {
        double length = length_inside(c, shape, *line, CONTACT_MARGIN * c->ray_offset);
        vec3 across = vec_unit(vec_cross(vec_sub(line->to, line->from), c->normal));
        half_space side = {across, vec_dot(across, line->from)};
        double score = length - fabs(height_over(side, convex_centre(shape))) / 2;
        if (length > c->ray_offset && score > best_score) {
            best = (cut_line){side, length};
            best_score = score;
        }
    }
    return best;
}

/* The fraction of a length after which about half of the elements along it lie. */
static double middle_fraction(double elements) {
    elements = greater(ceil(elements - 1e-3), 2);
    return floor(elements / 2) / elements;
}

/* Splits an edge at a fraction of its length, and with it the opposite edge of a quad. A triangle
 * is cut parallel to its edge `base`, or through the opposite corner if that is `edge` itself. */
static void halve(const convex *shape, int edge, int base, double fraction, convex halves[2]) {
    int n = shape->count;
    vec3 a = shape->corner[edge], b = shape->corner[(edge + 1) % n];
    vec3 c = shape->corner[(edge + 2) % n], d = shape->corner[(edge + n - 1) % n];
    bool is_tip_first = n == 3 && base == (edge + 1) % n;
    bool is_tip_last = n == 3 && base == (edge + 2) % n;
    d = is_tip_first ? a : d;
    c = is_tip_last ? b : c;
    vec3 near = vec_madd(a, vec_sub(b, a), fraction), far = vec_madd(d, vec_sub(c, d), fraction);
    halves[0] = (convex){is_tip_last ? 4 : n, {a, near, far, d}};
    halves[1] = (convex){is_tip_first ? 4 : n, {near, b, is_tip_last ? far : c, far}};
}

/* Halves the longest edge. Unless it is obtuse, a triangle is cut parallel to its other edges, so
 * that the two triangles of a rectangle give rectangles, which suit strips. */
static void split_longest_edge(const convex *shape, double size_m, convex parts[3]) {
    int edge = longest_edge(shape), base = edge;
    double fraction = middle_fraction(vec_length(convex_edge(shape, edge)) / size_m);
    vec3 next = convex_edge(shape, (edge + 1) % 3), last = convex_edge(shape, (edge + 2) % 3);
    if (shape->count == 3 && vec_dot(vec_unit(next), vec_unit(last)) < OBTUSE_COSINE)
        base = (edge + (vec_length(next) > size_m && vec_length(last) <= size_m ? 2 : 1)) % 3;
    halve(shape, edge, base, fraction, parts);
    if (base != edge && lesser(vec_length(next), vec_length(last)) > size_m) {
        vec3 *trapezoid = parts[1].corner, cut = vec_madd(trapezoid[1], next, 1 - fraction);
        parts[2] = (convex){3, {trapezoid[0], trapezoid[1], cut}};
        trapezoid[1] = cut;
    }
}

/* A cut through a corner may duplicate that corner. */
static void drop_short_edges(convex *shape, double shortest) {
    int count = 0;
    for (int i = 0; i < shape->count; i++)
        if (vec_length(convex_edge(shape, i)) > shortest)
            shape->corner[count++] = shape->corner[i];
    shape->count = count;
}

/* Splits a piece with an edge that crosses more than one strip. Cuts follow the piece's edges
 * rather than the strips, which leaves no slivers. */
static bool split_into_strips(const subdivision *c, const convex *shape, convex parts[2]) {
    int edge = 0, base = 0;
    double strips[4] = {0};
    for (int i = 0; i < shape->count; i++) {
        strips[i] = fabs(vec_dot(c->whole->strips_per_m, convex_edge(shape, i)));
        edge = strips[i] > strips[edge] ? i : edge;
        base = strips[i] < strips[base] ? i : base;
    }
    halve(shape, edge, base, middle_fraction(round(strips[edge])), parts);
    return round(strips[edge]) > 1 && convex_width(shape) > MIN_STRIP_WIDTH * c->ray_offset;
}

/* Small objects on a wide ground need small patches around them, which a coarse pass would miss. */
static bool is_large_beside_walls(const subdivision *c, double width, size_t count) {
    double longest = 0;
    for (const contact *line = c->near.contacts; line < c->near.contacts + count; line++)
        if (!line->is_behind)
            longest = greater(longest, vec_length(vec_sub(line->to, line->from)));
    return longest > 0 && width > MAX_WALL_LENGTHS * longest;
}

/* Splits a piece in two or three, or returns false if the piece is to stay whole. */
static bool split_piece(const subdivision *c, const convex *shape, size_t count, convex parts[3]) {
    const vec3 *corner = shape->corner;
    if (shape->count > 4) {
        parts[0] = (convex){3, {corner[0], corner[shape->count - 2], corner[shape->count - 1]}};
        parts[1] = *shape;
        parts[1].count--;
        return true;
    }
    double size_m = c->whole->size_m, width = vec_length(convex_edge(shape, longest_edge(shape)));
    bool may_shrink = width > MIN_PIECE * size_m;
    cut_line cut = may_shrink ? best_cut_line(c, shape, count) : (cut_line){0};
    if (cut.length > LONG_CONTACT * width) {
        for (int i = 0; i < 2; i++) {
            parts[i] = *shape;
            convex_clip(&parts[i], i ? other_half(cut.side) : cut.side);
            drop_short_edges(&parts[i], 1e-3 * c->ray_offset);
        }
        return true;
    }
    if (cut.length == 0 && width <= 1.001 * size_m &&
        !(may_shrink && is_large_beside_walls(c, width, count)))
        return split_into_strips(c, shape, parts);
    split_longest_edge(shape, size_m, parts);
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): each call has a smaller piece, or fewer contacts in it */
static lambert_status cut_piece(const subdivision *c, const convex *shape, size_t count) {
    convex parts[3];
    parts[2].count = 0;
    count = keep_near(c, shape, count);
    if (!split_piece(c, shape, count, parts))
        return keep_piece(c, shape, count);
    for (int i = 0; i < 3; i++)
        if (parts[i].count >= 3)
            TRY(cut_piece(c, &parts[i], count));
    return LAMBERT_OK;
}

static lambert_status subdivide_element(subdivision *c, const element *whole, arena *scratch) {
    const mesh *m = c->geometry->host.mesh;
    convex shape = polygon_shape(&whole->polygon, m->centre);
    double rounding = greater(c->geometry->scene->triangles[whole->polygon.triangle].rounding_m,
                              FLT_EPSILON * vec_largest(shape.corner[0]));
    c->whole = whole;
    c->normal = element_normal(whole);
    c->ray_offset = greater(m->ray_offset_m, 8 * rounding);
    if (whole->kind == ELEMENT_MASKED)
        return add_element(c, &shape, ELEMENT_MASKED, false, 0);
    TRY(contacts_find(c->geometry, &shape, c->ray_offset, &c->near, scratch, c->error));
    return cut_piece(c, &shape, c->near.count);
}

lambert_status elements_subdivide(const scene_geometry *geometry, const element_list *whole,
                                  bool adds_backs, element_list *cut, arena *owner, arena *scratch,
                                  lambert_error *error) {
    *cut = (element_list){0};
    subdivision c = {
        .geometry = geometry, .adds_backs = adds_backs, .cut = cut, .owner = owner, .error = error};
    for (size_t i = 0; i < whole->count; i++)
        if (!is_shield_back(&whole->items[i]))
            TRY(subdivide_element(&c, &whole->items[i], scratch));
    return LAMBERT_OK;
}

/* ---- Patches ---- */

typedef struct corner_key {
    xyz position;
    uint material, orientation, tag[2];
} corner_key;

/* An element's kind and its normal, quantised to 26 directions, as one number. */
static uint orientation_of(const element *e) {
    uint orientation = e->kind;
    for (int axis = 0; axis < 3; axis++)
        orientation = 3 * orientation + (uint)lround(1 + 1.3 * vec_axis(element_normal(e), axis));
    return orientation;
}

lambert_status elements_weld(const lambert_scene *scene, const element_list *list,
                             const uint64_t *tags, uint **first, arena *owner,
                             lambert_error *error) {
    corner_key *keys;
    TRY(ALLOCATE(owner, keys, 4 * list->count, error));
    TRY(ALLOCATE(owner, *first, 4 * list->count, error));
    for (size_t i = 0; i < list->count; i++) {
        const polygon *p = &list->items[i].polygon;
        uint64_t tag = tags ? tags[i] : 0;
        corner_key key = {.material = scene->triangles[p->triangle].material,
                          .orientation = orientation_of(&list->items[i]),
                          .tag = {(uint)tag, (uint)(tag >> 32)}};
        for (int k = 0; k < 4; k++) {
            xyz at = pack(vec_sub(p->corner[k % p->corner_count], list->items->polygon.corner[0]));
            key.position = (xyz){at.x + 0.0F, at.y + 0.0F, at.z + 0.0F}; /* -0 becomes 0 */
            keys[4 * i + (size_t)k] = key;
        }
    }
    return find_duplicates(keys, sizeof *keys, 4 * list->count, *first, error);
}

/* A fine mesh has more faces than the matrix has room for, so union-find joins connected elements
 * in one voxel that face about the same way. A shield's backs are joined as its fronts are. */
static lambert_status join_small(const lambert_scene *scene, const element_list *list,
                                 uint *parents, arena *scratch, lambert_error *error) {
    uint64_t *tags;
    uint *first;
    TRY(ALLOCATE(scratch, tags, list->count, error));
    for (size_t i = 0; i < list->count; i++) {
        const element *e = &list->items[i];
        double size_m = e->size_m;
        bool may_join = is_exposed(e) && !e->meets_walls && element_area(e) < size_m * size_m / 3;
        may_join &= vec_length(e->strips_per_m) == 0;
        may_join &= !e->is_shield || (e->kind == ELEMENT_FRONT && !e[1].meets_walls);
        vec3 position = vec_sub(element_centre(e), list->items->polygon.corner[0]);
        uint64_t salt = hash_bits(2 * (uint64_t)(1e9 * size_m) + e->is_shield);
        tags[i] = may_join ? morton_code(position, size_m) ^ salt : ~i;
    }
    TRY(elements_weld(scene, list, tags, &first, scratch, error));
    for (size_t i = 0; i < 4 * list->count; i++)
        unite(parents, (uint)(i / 4), first[i] / 4);
    for (uint i = 0; i < list->count; i++)
        if (is_shield_back(&list->items[i]))
            parents[i] = find_root(parents, i - 1) + 1;
    return LAMBERT_OK;
}

/* Numbers the exposed patches, or the others. A root precedes the other elements of its set. */
static void number_patches(element_list *list, uint *parents, bool exposed) {
    for (uint i = 0; i < list->count; i++) {
        element *e = &list->items[i];
        uint root = find_root(parents, i);
        if (is_exposed(e) == exposed)
            e->polygon.surface =
                root == i ? (uint)list->patch_count++ : list->items[root].polygon.surface;
    }
}

lambert_status elements_assign_patches(const lambert_scene *scene, element_list *list,
                                       size_t max_patches, arena *scratch, lambert_error *error) {
    uint *parents;
    TRY(ALLOCATE(scratch, parents, list->count, error));
    for (uint i = 0; i < list->count; i++) {
        const element *e = &list->items[i];
        bool continues_mask = i > 0 && e->kind == ELEMENT_MASKED && e[-1].kind == ELEMENT_MASKED &&
                              scene->triangles[e->polygon.triangle].face ==
                                  scene->triangles[e[-1].polygon.triangle].face;
        parents[i] = i - continues_mask;
    }
    if (list->count > max_patches)
        TRY(join_small(scene, list, parents, scratch, error));
    list->patch_count = 0;
    number_patches(list, parents, true);
    list->exposed_count = list->patch_count;
    number_patches(list, parents, false);
    return LAMBERT_OK;
}
