#include "thermal/viewfactors/coplanar.h"

#include "base/sampling.h"

/* A face covers another only if they overlap by more than this many ray offsets. */
#define MIN_OVERLAP 0.25
/* Parts narrower than this many ray offsets are dropped, as the BVH closes such cracks. */
#define MIN_PART_WIDTH 0.125

#define PARALLEL_COSINE 0.99

static const scene_triangle *source_of(const scene_geometry *s, uint triangle) {
    return &s->scene->triangles[s->world.mesh->triangles[triangle].source];
}

convex exact_triangle(const scene_geometry *s, uint triangle) {
    convex shape = {.count = 3};
    for (int i = 0; i < 3; i++)
        shape.corner[i] =
            mesh_point(s->world.mesh, s->scene->positions[source_of(s, triangle)->vertex[i]]);
    return shape;
}

/* A radiating face covers any other. Otherwise the lower priority number wins, and then the earlier
 * triangle. */
static bool has_priority_over(const scene_geometry *s, uint triangle, uint other) {
    uint32_t face = source_of(s, triangle)->face, other_face = source_of(s, other)->face;
    bool radiates = scene_face_of(s->scene, face).role == FACE_RADIATES;
    if (radiates != (scene_face_of(s->scene, other_face).role == FACE_RADIATES))
        return radiates;
    uint priority = s->world.mesh->attributes[triangle].priority,
         other_priority = s->world.mesh->attributes[other].priority;
    return priority != other_priority ? priority < other_priority : triangle < other;
}

/* ---- Finding covers ---- */

typedef struct cover_search {
    const scene_geometry *scene;
    uint triangle;
    half_space plane;
    double ray_offset;
    volume slab; /* around the triangle; sides 0 to 2 stand on the edges */
    volume_search near;
} cover_search;

static void begin_search(cover_search *c, const scene_geometry *s, uint triangle) {
    convex shape = exact_triangle(s, triangle);
    double ray_offset = s->world.mesh->attributes[triangle].ray_offset;
    box3 box = convex_bounds(&shape);
    c->scene = s;
    c->triangle = triangle;
    c->plane = convex_plane(&shape);
    c->ray_offset = ray_offset;
    c->slab = (volume){{vec_step(box.min, (vec3){1, 1, 1}, -ray_offset),
                        vec_step(box.max, (vec3){1, 1, 1}, ray_offset)},
                       .side_count = 5};
    for (int edge = 0; edge < 3; edge++)
        c->slab.sides[edge] =
            inset(convex_border(&shape, edge, c->plane.normal), MIN_OVERLAP * ray_offset);
    c->slab.sides[3] = inset(c->plane, -ray_offset / 2);
    c->slab.sides[4] = inset(other_half(c->plane), -ray_offset / 2);
    volume_search_begin(&c->near, &s->world, &c->slab);
}

/* Whether a triangle lies in the search's plane, and does not merely cross it at a slight angle. */
static bool is_coplanar(const cover_search *c, uint other) {
    if (vec_dot(unpack(c->scene->world.mesh->attributes[other].normal), c->plane.normal) <
        PARALLEL_COSINE)
        return false;
    convex over = exact_triangle(c->scene, other);
    for (int edge = 0; edge < 3; edge++)
        convex_clip(&over, c->slab.sides[edge]);
    return greater(convex_height(&over, c->plane), convex_height(&over, other_half(c->plane))) <=
           c->ray_offset;
}

static uint next_cover(cover_search *c) {
    for (;;) {
        uint other = volume_search_next(&c->near);
        if (other == NONE ||
            (has_priority_over(c->scene, other, c->triangle) && is_coplanar(c, other)))
            return other;
    }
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
            covers[count].border[edge] = convex_border(&shape, edge, search.plane.normal);
    }
    *parts = (convex_list){0};
    subtraction c = {MIN_PART_WIDTH * search.ray_offset, parts, owner, error};
    return subtract_covers(&c, exact_triangle(s, triangle), covers, count);
}
