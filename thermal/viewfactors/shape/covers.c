#include "thermal/viewfactors/shape/covers.h"

#include "base/sampling.h"

/* In lifts: faces must overlap by more than this, */
#define RIM 0.25
/* and narrower parts are dropped, as the BVH closes such cracks. */
#define NARROWEST_PART 0.125

#define PARALLEL_COSINE 0.99

static const scene_triangle *source_of(const layered_scene *s, uint triangle) {
    return &s->scene->triangles[s->world.mesh->triangles[triangle].source];
}

convex layered_triangle(const layered_scene *s, uint triangle) {
    convex shape = {.count = 3};
    for (int i = 0; i < 3; i++)
        shape.corner[i] =
            mesh_point(s->world.mesh, s->scene->positions[source_of(s, triangle)->vertex[i]]);
    return shape;
}

/* What only obstructs loses; else the lower rank wins, then the earlier face. */
static bool beats(const layered_scene *s, uint triangle, uint other) {
    uint32_t face = source_of(s, triangle)->face, other_face = source_of(s, other)->face;
    bool radiates = scene_face_of(s->scene, face).role == FACE_RADIATES;
    if (radiates != (scene_face_of(s->scene, other_face).role == FACE_RADIATES))
        return radiates;
    uint rank = s->world.mesh->attributes[triangle].priority,
         rival = s->world.mesh->attributes[other].priority;
    return rank != rival ? rank < rival : triangle < other;
}

/* ---- Finding covers ---- */

typedef struct cover_search {
    const layered_scene *scene;
    uint triangle;
    half_space plane;
    double ray_offset;
    volume slab; /* its first three sides stand on the triangle's edges */
    volume_search near;
} cover_search;

static void begin_search(cover_search *c, const layered_scene *s, uint triangle) {
    convex shape = layered_triangle(s, triangle);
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
        c->slab.sides[edge] = inset(convex_border(&shape, edge, c->plane.normal), RIM * ray_offset);
    c->slab.sides[3] = inset(c->plane, -ray_offset / 2);
    c->slab.sides[4] = inset(other_half(c->plane), -ray_offset / 2);
    volume_search_begin(&c->near, &s->world, &c->slab);
}

/* Not if it only passes through the plane at a slight angle. */
static bool lies_flat(const cover_search *c, uint rival) {
    if (vec_dot(unpack(c->scene->world.mesh->attributes[rival].normal), c->plane.normal) <
        PARALLEL_COSINE)
        return false;
    convex over = layered_triangle(c->scene, rival);
    for (int edge = 0; edge < 3; edge++)
        convex_clip(&over, c->slab.sides[edge]);
    return greater(convex_height(&over, c->plane), convex_height(&over, other_half(c->plane))) <=
           c->ray_offset;
}

static uint next_cover(cover_search *c) {
    for (;;) {
        uint rival = volume_search_next(&c->near);
        if (rival == NONE || (beats(c->scene, rival, c->triangle) && lies_flat(c, rival)))
            return rival;
    }
}

bool is_covered(const layered_scene *s, uint triangle) {
    cover_search search;
    begin_search(&search, s, triangle);
    return next_cover(&search) != NONE;
}

/* ---- Cutting them away ---- */

typedef struct cover {
    half_space border[3];
} cover;

typedef struct cutter {
    double narrowest_m;
    convex_list *parts;
    arena *owner;
    lambert_error *error;
} cutter;

/* Moves the covers that overlap a shape to the front, and counts them. */
static size_t keep_overlapping(const cutter *c, const convex *shape, cover *covers, size_t count) {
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

/* The edges of one cover divide the rest among the parts beyond them. It is drawn at random, which
 * keeps the recursion shallow. */
// NOLINTNEXTLINE(misc-no-recursion)
static lambert_status cut(const cutter *c, convex shape, cover *covers, size_t count) {
    if (convex_width(&shape) <= c->narrowest_m)
        return LAMBERT_OK;
    count = keep_overlapping(c, &shape, covers, count);
    if (count == 0) {
        TRY(RESERVE(c->owner, c->parts->shapes, c->parts->count + 1, c->error));
        c->parts->shapes[c->parts->count++] = shape;
        return LAMBERT_OK;
    }
    for (; shape.count + 3 > MOST_CORNERS; shape.count--) {
        convex ear = {
            3, {shape.corner[0], shape.corner[shape.count - 2], shape.corner[shape.count - 1]}};
        TRY(cut(c, ear, covers, count));
    }
    size_t drawn = hash_bits(count) % count;
    cover blade = covers[drawn];
    covers[drawn] = covers[--count];
    covers[count] = blade;
    for (int edge = 0; edge < 3; edge++) {
        convex beyond = shape;
        convex_clip(&beyond, other_half(blade.border[edge]));
        TRY(cut(c, beyond, covers, count));
        convex_clip(&shape, blade.border[edge]);
    }
    return LAMBERT_OK;
}

lambert_status uncovered_parts(const layered_scene *s, uint triangle, convex_list *parts,
                               arena *owner, lambert_error *error) {
    cover_search search;
    cover *covers = NULL;
    size_t count = 0;
    begin_search(&search, s, triangle);
    for (uint rival; (rival = next_cover(&search)) != NONE; count++) {
        convex shape = layered_triangle(s, rival);
        TRY(RESERVE(owner, covers, count + 1, error));
        for (int edge = 0; edge < 3; edge++)
            covers[count].border[edge] = convex_border(&shape, edge, search.plane.normal);
    }
    *parts = (convex_list){0};
    cutter c = {NARROWEST_PART * search.ray_offset, parts, owner, error};
    return cut(&c, layered_triangle(s, triangle), covers, count);
}
