#include "thermal/viewfactors/coplanar.h"

#include "base/sampling.h"
#include "scene/config/config.h"

/* A face covers another only if they overlap by more than this many ray offsets. */
#define MIN_OVERLAP 0.25
/* Parts narrower than this many ray offsets are dropped, as the BVH closes such cracks. */
#define MIN_PART_WIDTH 0.125

static const scene_triangle *source_of(const scene_geometry *s, uint triangle) {
    return &s->scene->triangles[s->host.mesh->triangles[triangle].source];
}

convex exact_triangle(const scene_geometry *s, uint triangle) {
    convex shape = {.count = 3};
    for (int i = 0; i < 3; i++)
        shape.corner[i] =
            mesh_point(s->host.mesh, s->scene->positions[source_of(s, triangle)->vertex[i]]);
    return shape;
}

/* A root node has its section's name. A [quad] may have the same name, but only two triangles. */
bool is_box_or_room(const lambert_scene *scene, size_t triangle) {
    const scene_part *part = scene_part_of(scene, triangle);
    const scene_node *node = &scene->nodes[part->node];
    size_t third = part->first_triangle + 2;
    return node->parent == NO_PARENT && third < scene->triangle_count &&
           scene_part_of(scene, third) == part &&
           (names_find_exact(&scene->config->names[SECTION_BOX], node->name) != NAME_MISSING ||
            names_find_exact(&scene->config->names[SECTION_ROOM], node->name) != NAME_MISSING);
}

/* ---- Finding covers ---- */

static bool radiates(const scene_geometry *s, uint triangle) {
    return scene_face_of(s->scene, source_of(s, triangle)->face).role == FACE_RADIATES;
}

typedef struct cover_search {
    const scene_geometry *scene;
    uint triangle;
    coplanar_slab slab;
    volume_search near;
} cover_search;

static void begin_search(cover_search *c, const scene_geometry *s, uint triangle) {
    convex shape = exact_triangle(s, triangle);
    c->scene = s;
    c->triangle = triangle;
    c->slab = slab_around(&shape, s->host.mesh->attributes[triangle].ray_offset, MIN_OVERLAP);
    volume_search_begin(&c->near, &s->host, &c->slab.space);
}

/* Whether a promoted face overrides the priority of `other`. If both have conditions, one must be
 * lost: that of a box or a room, or else the earlier. */
static bool overrides(const scene_geometry *s, uint triangle, uint other) {
    const scene_triangle *a = source_of(s, triangle), *b = source_of(s, other);
    if (!s->is_promoted || !s->is_promoted[a->face] || s->is_promoted[b->face] ||
        a->material == b->material)
        return false;
    if (!has_boundary_condition(s->scene, b->material))
        return true;
    bool yields = is_box_or_room(s->scene, s->host.mesh->triangles[triangle].source);
    bool other_yields = is_box_or_room(s->scene, s->host.mesh->triangles[other].source);
    return yields != other_yields ? other_yields : triangle > other;
}

/* A radiating face covers a mask or an obstruction, whatever their priorities. */
static uint next_cover(cover_search *c) {
    const mesh *m = c->scene->host.mesh;
    for (uint other; (other = volume_search_next(&c->near)) != NONE;) {
        bool covers = radiates(c->scene, other);
        if (covers == radiates(c->scene, c->triangle))
            covers = overrides(c->scene, other, c->triangle) ||
                     (mesh_front_hides(m, other, c->triangle) &&
                      !overrides(c->scene, c->triangle, other));
        if (covers && lies_in_slab(m, other, &c->slab))
            return other;
    }
    return NONE;
}

bool is_covered(const scene_geometry *s, uint triangle) {
    cover_search search;
    begin_search(&search, s, triangle);
    return next_cover(&search) != NONE;
}

/* ---- Subtracting covers ---- */

typedef struct cover {
    half_space border[3];
} cover;

typedef struct subtraction {
    double narrowest_m;
    convex_list *parts;
    arena *owner;
    lambert_error *error;
} subtraction;

/* Moves the covers that overlap a shape to the front, and counts them. */
static size_t keep_overlapping(const subtraction *c, const convex *shape, cover *covers,
                               size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        convex common = *shape;
        cover each = covers[i];
        for (int edge = 0; edge < 3; edge++)
            convex_clip(&common, each.border[edge]);
        if (convex_width(&common) > c->narrowest_m) {
            covers[i] = covers[kept];
            covers[kept++] = each;
        }
    }
    return kept;
}

/* Splits a shape along the edges of one cover, and recurses into the parts outside that cover.
 * Choosing the cover at random keeps the recursion shallow, as in a randomised BSP tree. */
// NOLINTNEXTLINE(misc-no-recursion)
static lambert_status subtract_covers(const subtraction *c, convex shape, cover *covers,
                                      size_t count) {
    if (convex_width(&shape) <= c->narrowest_m)
        return LAMBERT_OK;
    count = keep_overlapping(c, &shape, covers, count);
    if (count == 0) {
        TRY(RESERVE(c->owner, c->parts->shapes, c->parts->count + 1, c->error));
        c->parts->shapes[c->parts->count++] = shape;
        return LAMBERT_OK;
    }
    for (; shape.count + 3 > MAX_CORNERS; shape.count--) {
        convex ear = {
            3, {shape.corner[0], shape.corner[shape.count - 2], shape.corner[shape.count - 1]}};
        TRY(subtract_covers(c, ear, covers, count));
    }
    size_t chosen = hash_bits(count) % count;
    cover splitter = covers[chosen];
    covers[chosen] = covers[--count];
    covers[count] = splitter;
    for (int edge = 0; edge < 3; edge++) {
        convex beyond = shape;
        convex_clip(&beyond, other_half(splitter.border[edge]));
        TRY(subtract_covers(c, beyond, covers, count));
        convex_clip(&shape, splitter.border[edge]);
    }
    return LAMBERT_OK;
}

lambert_status uncovered_parts(const scene_geometry *s, uint triangle, convex_list *parts,
                               arena *owner, lambert_error *error) {
    cover_search search;
    cover *covers = NULL;
    size_t count = 0;
    begin_search(&search, s, triangle);
    for (uint other; (other = next_cover(&search)) != NONE; count++) {
        convex shape = exact_triangle(s, other);
        TRY(RESERVE(owner, covers, count + 1, error));
        for (int edge = 0; edge < 3; edge++)
            covers[count].border[edge] = convex_border(&shape, edge, search.slab.plane.normal);
    }
    *parts = (convex_list){0};
    subtraction c = {MIN_PART_WIDTH * search.slab.ray_offset, parts, owner, error};
    return subtract_covers(&c, exact_triangle(s, triangle), covers, count);
}
