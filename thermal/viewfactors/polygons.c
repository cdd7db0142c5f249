#include "thermal/viewfactors/polygons.h"

#include <string.h>

#include "base/sampling.h"
#include "base/threads.h"
#include "scene/config/config.h"
#include "sim/geometry/groups.h"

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

/* ---- Finding covers ----
 * Where two fronts coincide, the one with priority covers the other, as a rug covers the floor. */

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
    if (!s->overrides_priority || !s->overrides_priority[a->face] ||
        s->overrides_priority[b->face] || a->material == b->material)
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

static bool is_covered(const scene_geometry *s, uint triangle) {
    cover_search search;
    begin_search(&search, s, triangle);
    return next_cover(&search) != NONE;
}

/* ---- Subtracting covers ---- */

typedef struct convex_list {
    size_t count;
    convex *shapes;
} convex_list;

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
    if (count == 0)
        return APPEND(c->owner, c->parts->shapes, c->parts->count, c->error, shape);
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

/* The parts of a triangle that nothing covers. */
static lambert_status uncovered_parts(const scene_geometry *s, uint triangle, convex_list *parts,
                                      arena *owner, lambert_error *error) {
    cover_search search;
    cover *covers = NULL;
    size_t count = 0;
    TRY(RESERVE(owner, covers, 1, error)); /* so that even an empty list is not NULL */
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

/* ---- Polygons ---- */

/* Two triangles form a quad only if its corners lie within this many ray offsets of one plane. */
#define MAX_WARP 0.125

typedef struct polygon_builder {
    scene_geometry geometry;
    bool *covered; /* by mesh triangle */
    polygon_list *list;
    arena *owner;
    lambert_error *error;
} polygon_builder;

static uint32_t face_of(const polygon_builder *b, size_t triangle) {
    return source_of(&b->geometry, (uint)triangle)->face;
}

static bool has_surface(const polygon_builder *b, size_t triangle) {
    return scene_face_of(b->geometry.scene, face_of(b, triangle)).role != FACE_OBSTRUCTS;
}

/* Appends a shape as a fan of quads, and a triangle if one is left over. */
static lambert_status add_shape(polygon_builder *b, const convex *shape, size_t triangle) {
    const mesh *m = b->geometry.host.mesh;
    for (int first = 1; first + 1 < shape->count; first += 2) {
        polygon p = {.corner_count = first + 2 < shape->count ? 4 : 3,
                     .triangle = m->triangles[triangle].source,
                     .surface = has_surface(b, triangle) ? face_of(b, triangle) : NONE};
        for (int i = 0; i < p.corner_count; i++)
            p.corner[i] = vec_add(shape->corner[i ? first + i - 1 : 0], m->centre);
        TRY(APPEND(b->owner, b->list->items, b->list->count, b->error, p));
    }
    return LAMBERT_OK;
}

static bool is_flat_and_convex(const convex *quad, double ray_offset) {
    half_space plane = convex_plane(quad);
    for (int i = 0; i < 4; i++) {
        vec3 turn = vec_cross(convex_edge(quad, i), convex_edge(quad, (i + 1) % 4));
        if (vec_dot(vec_unit(turn), plane.normal) < 0.9999 ||
            fabs(height_over(plane, quad->corner[i])) > MAX_WARP * ray_offset)
            return false;
    }
    return true;
}

/* Whether a triangle and the next form a quad. Their common edge becomes its diagonal from corner 0
 * to corner 2. */
static bool join_with_next(const polygon_builder *b, uint triangle, convex *quad) {
    const mesh *m = b->geometry.host.mesh;
    uint next = triangle + 1;
    if (next == m->count || b->covered[next] || face_of(b, next) != face_of(b, triangle))
        return false;
    const uint *own = m->triangles[triangle].vertex, *other = m->triangles[next].vertex;
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 3; k++) {
            if (own[i] != other[k] || own[(i + 2) % 3] != other[(k + 1) % 3])
                continue;
            convex first = exact_triangle(&b->geometry, triangle),
                   second = exact_triangle(&b->geometry, next);
            *quad = (convex){4,
                             {first.corner[i], first.corner[(i + 1) % 3], first.corner[(i + 2) % 3],
                              second.corner[(k + 2) % 3]}};
            return is_flat_and_convex(quad, m->attributes[triangle].ray_offset);
        }
    return false;
}

static lambert_status add_uncovered(polygon_builder *b, uint triangle) {
    arena scratch = {0};
    convex_list parts;
    lambert_status status = uncovered_parts(&b->geometry, triangle, &parts, &scratch, b->error);
    for (size_t i = 0; status == LAMBERT_OK && i < parts.count; i++)
        status = add_shape(b, &parts.shapes[i], triangle);
    arena_release(&scratch);
    return status;
}

static lambert_status add_triangles(polygon_builder *b) {
    IN_PARALLEL(64 * b->geometry.host.mesh->count)
    for (size_t i = 0; i < b->geometry.host.mesh->count; i++)
        b->covered[i] = is_covered(&b->geometry, (uint)i);
    b->list->count = 0;
    for (uint i = 0; i < b->geometry.host.mesh->count; i++) {
        convex shape;
        if (b->covered[i]) {
            TRY(add_uncovered(b, i));
        } else if (join_with_next(b, i, &shape)) {
            TRY(add_shape(b, &shape, i++));
        } else {
            shape = exact_triangle(&b->geometry, i);
            TRY(add_shape(b, &shape, i));
        }
    }
    return LAMBERT_OK;
}

static bool has_radiating_face(const polygon_builder *b) {
    for (size_t i = 0; i < b->geometry.host.mesh->count; i++)
        if (has_surface(b, i))
            return true;
    return false;
}

/* Promotes the faces that have a condition but got no polygon. Returns whether there are any. */
static bool promote_lost_faces(const polygon_builder *b) {
    const lambert_scene *scene = b->geometry.scene;
    const mesh *m = b->geometry.host.mesh;
    bool *overrides_priority = b->geometry.overrides_priority;
    for (size_t i = 0; i < m->count; i++)
        overrides_priority[face_of(b, i)] =
            has_boundary_condition(scene, m->attributes[i].material);
    for (size_t i = 0; i < b->list->count; i++)
        overrides_priority[scene->triangles[b->list->items[i].triangle].face] = false;
    return memchr(overrides_priority, true, b->list->surface_count) != NULL;
}

static lambert_status build_polygons(polygon_builder *b, mesh *m, arena *scratch) {
    const lambert_scene *scene = b->geometry.scene;
    TRY(mesh_build(scene, m, scratch, scratch, b->error));
    if (!has_radiating_face(b))
        return FAIL(b->error, LAMBERT_BAD_INPUT, "%s: there are no faces to exchange radiation",
                    scene->path);
    b->list->surface_count = (size_t)scene->triangles[scene->triangle_count - 1].face + 1;
    TRY(bvh_build(m, &b->geometry.host.tree, scratch, b->error));
    TRY(ALLOCATE(scratch, b->covered, m->count, b->error));
    TRY(add_triangles(b));
    TRY(ALLOCATE(scratch, b->geometry.overrides_priority, b->list->surface_count, b->error));
    return promote_lost_faces(b) ? add_triangles(b) : LAMBERT_OK;
}

lambert_status polygons_build(const lambert_scene *scene, polygon_list *list, arena *owner,
                              lambert_error *error) {
    *list = (polygon_list){0};
    arena scratch = {0};
    mesh m;
    polygon_builder b = {{scene, .host.mesh = &m}, .list = list, .owner = owner, .error = error};
    lambert_status status = build_polygons(&b, &m, &scratch);
    arena_release(&scratch);
    return status;
}

/* ---- Grouping into surfaces ---- */

static lambert_status group_by_face(const lambert_scene *scene, polygon_list *list,
                                    lambert_radiator **surfaces, arena *owner,
                                    lambert_error *error) {
    uint32_t faces = scene->triangles[scene->triangle_count - 1].face + 1;
    uint *rows, count = 0;
    TRY(ALLOCATE(owner, rows, faces, error));
    TRY(ALLOCATE(owner, *surfaces, faces, error));
    for (uint32_t i = 0; i < faces; i++) {
        scene_face face = scene_face_of(scene, i);
        if (face.role == FACE_OBSTRUCTS)
            continue;
        rows[i] = face.joins == i ? count++ : rows[face.joins];
        if (face.joins == i)
            (*surfaces)[rows[i]] = (lambert_radiator){.name = face.name, .face = i + 1};
    }
    for (polygon *p = list->items; p < list->items + list->count; p++)
        if (p->surface != NONE)
            p->surface = rows[scene->triangles[p->triangle].face];
    list->surface_count = count;
    return LAMBERT_OK;
}

/* groups_build takes a mesh, so a proxy mesh gets one triangle for each radiating polygon. */
static lambert_status group_by_name(const lambert_scene *scene, lambert_grouping by,
                                    polygon_list *list, lambert_radiator **surfaces, arena *owner,
                                    lambert_error *error) {
    mesh proxy = {0};
    size_t *polygons;
    TRY(ALLOCATE(owner, proxy.triangles, list->count, error));
    TRY(ALLOCATE(owner, polygons, list->count, error));
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].surface != NONE) {
            polygons[proxy.count] = i;
            proxy.triangles[proxy.count++].source = list->items[i].triangle;
        }
    triangle_groups groups;
    TRY(groups_build(scene, &proxy, by, &groups, owner, error));
    TRY(ALLOCATE(owner, *surfaces, groups.count, error));
    for (size_t group = 0; group < groups.count; group++) {
        (*surfaces)[group].name = groups.surfaces[group].name;
        for (size_t i = groups.starts[group]; i < groups.starts[group + 1]; i++)
            list->items[polygons[groups.members[i].value]].surface = (uint)group;
    }
    list->surface_count = groups.count;
    return LAMBERT_OK;
}

/* Updates an area-weighted running mean, which stays exact if all its terms are equal. */
static void add_to_mean(double mean[3], vec3 term, double fraction) {
    vec_store(vec_madd(vec_load(mean), vec_sub(term, vec_load(mean)), fraction), mean);
}

static void add_triangle(lambert_radiator *surface, double emissivity, vec3 a, vec3 b, vec3 c) {
    vec3 doubled = vec_cross(vec_sub(b, a), vec_sub(c, a));
    double area_m2 = vec_length(doubled) / 2;
    if (area_m2 == 0)
        return;
    surface->area_m2 += area_m2;
    double fraction = area_m2 / surface->area_m2;
    surface->emissivity += (emissivity - surface->emissivity) * fraction;
    add_to_mean(surface->centre, vec_madd(a, vec_add(vec_sub(b, a), vec_sub(c, a)), 1.0 / 3),
                fraction);
    add_to_mean(surface->normal, vec_unit(doubled), fraction);
}

lambert_status polygons_group(const lambert_scene *scene, lambert_grouping by, polygon_list *list,
                              lambert_radiator **surfaces, arena *owner, lambert_error *error) {
    TRY(by == LAMBERT_BY_FACE ? group_by_face(scene, list, surfaces, owner, error)
                              : group_by_name(scene, by, list, surfaces, owner, error));
    for (const polygon *p = list->items; p < list->items + list->count; p++)
        for (int i = 2; i < p->corner_count && p->surface != NONE; i++)
            add_triangle(
                &(*surfaces)[p->surface],
                scene->materials[scene->triangles[p->triangle].material].thermal.emissivity,
                p->corner[0], p->corner[i - 1], p->corner[i]);
    return LAMBERT_OK;
}
