/* Contacts between a polygon and other faces: the lines on which walls stand, found by slicing, and
 * what lies against its back, found by test rays. Points are relative to the mesh's centre. */
#include "thermal/heat/elements.h"

#include "sim/geometry/surroundings.h"

/* A face is a wall if it rises at over 25 degrees. Flatter faces continue a curved surface. */
#define WALL_COSINE 0.9
#define OPPOSITE_COSINE (-0.99)

/* Walls are sliced this many ray offsets from the plane, which clears their rounding error. */
#define SLICE_HEIGHT 2

/* The ring of test rays finds the rim of a thin plate. */
enum { DOME_RAYS = 12, RING_RAYS = 4, TEST_RAYS = DOME_RAYS + RING_RAYS };

/* ---- Contacts ---- */

typedef struct contact_search {
    const scene_geometry *geometry;
    contact_list *list;
    arena *owner;
    lambert_error *error;
} contact_search;

static lambert_status add_contact(const contact_search *f, contact found) {
    return APPEND(f->owner, f->list->contacts, f->list->count, f->error, found);
}

static lambert_status slice_wall(const contact_search *f, const convex *wall, half_space level,
                                 bool is_behind) {
    vec3 ends[3];
    int count = 0;
    for (int i = 0; i < 3; i++) {
        double here = height_over(level, wall->corner[i]);
        double next = height_over(level, wall->corner[(i + 1) % 3]);
        if ((here > 0) != (next > 0))
            ends[count++] = vec_madd(wall->corner[i], convex_edge(wall, i), here / (here - next));
    }
    return count == 2 ? add_contact(f, (contact){ends[0], ends[1], is_behind}) : LAMBERT_OK;
}

/* Whether the previous or the next triangle shares an edge, as the halves of a quad do. */
static bool is_inner_edge(const mesh *m, uint triangle, int edge) {
    const uint *own = m->triangles[triangle].vertex;
    for (uint other = triangle - (triangle > 0); other <= triangle + 1 && other < m->count; other++)
        for (int i = 0; i < 3; i++)
            if (m->triangles[other].vertex[i] == own[(edge + 1) % 3] &&
                m->triangles[other].vertex[(i + 1) % 3] == own[edge])
                return true;
    return false;
}

static lambert_status add_triangle(const contact_search *f, uint triangle, half_space plane,
                                   double ray_offset) {
    const mesh *m = f->geometry->host.mesh;
    convex other = exact_triangle(f->geometry, triangle);
    double cosine = vec_dot(unpack(m->attributes[triangle].normal), plane.normal);
    if (fabs(cosine) < WALL_COSINE) {
        TRY(slice_wall(f, &other, inset(plane, -SLICE_HEIGHT * ray_offset), false));
        return slice_wall(f, &other, inset(other_half(plane), -SLICE_HEIGHT * ray_offset), true);
    }
    /* A face of a closed solid needs no outline here, as the solid's walls give one. */
    for (int i = 0; i < 3 && cosine < OPPOSITE_COSINE && m->triangles[triangle].open; i++)
        if (!is_inner_edge(m, triangle, i))
            TRY(add_contact(f, (contact){other.corner[i], other.corner[(i + 1) % 3], true}));
    return LAMBERT_OK;
}

lambert_status contacts_find(const scene_geometry *geometry, const convex *shape, double ray_offset,
                             contact_list *list, arena *owner, lambert_error *error) {
    double margin = CONTACT_MARGIN * ray_offset;
    half_space plane = convex_plane(shape);
    volume slab = {.bounds = box_grow(convex_bounds(shape), margin)};
    slab.sides[slab.side_count++] = inset(plane, -SLICE_HEIGHT * ray_offset);
    slab.sides[slab.side_count++] = inset(other_half(plane), -SLICE_HEIGHT * ray_offset);
    for (int i = 0; i < shape->count; i++)
        slab.sides[slab.side_count++] = inset(convex_border(shape, i, plane.normal), -margin);
    contact_search f = {geometry, list, owner, error};
    volume_search search;
    volume_search_begin(&search, &geometry->host, &slab);
    list->count = 0;
    for (uint triangle; (triangle = volume_search_next(&search)) != NONE;)
        TRY(add_triangle(&f, triangle, plane, ray_offset));
    return LAMBERT_OK;
}

/* ---- Classifying backs ---- */

typedef enum view_class { SEES_ONLY_BACKS, SEES_NO_FRONT, SEES_A_FRONT } view_class;

/* The hits of a few rays from one point. */
typedef struct test_rays {
    host_hit hit[TEST_RAYS];
    uint back[TEST_RAYS]; /* the triangle whose back is at the hit, even if hidden; or NONE */
} test_rays;

/* A front may be that of a solid which reaches into the one around the ray's origin. Returns the
 * back at which the ray has left more solids than it entered, or else the first hit. */
static host_hit skip_intruding_solids(const host_bvh *host, vec3 origin, host_hit first) {
    const int max_crossings = 8;
    host_hit hit = first;
    vec3 direction = {0};
    for (int i = 0, depth = 0; i < max_crossings && hit.side != NONE; i++) {
        depth += is_back(hit.side) ? -1 : back_at_hit(host, hit) == NONE;
        if (depth < 0)
            return hit;
        double ray_offset = host->mesh->attributes[hit.side / 2].ray_offset;
        vec3 beyond = vec_madd(hit.position, hit.normal, -2 * ray_offset);
        direction = i == 0 ? vec_unit(vec_sub(beyond, origin)) : direction;
        hit = search_ray(host, beyond, direction);
    }
    return first;
}

static test_rays cast_test_rays(const host_bvh *host, vec3 point, vec3 normal, double ray_offset) {
    test_rays rays;
    hemisphere h = {DOME_RAYS, RING_RAYS, vec_madd(point, normal, ray_offset), .axis = normal};
    surroundings_trace(host, h, rays.hit);
    for (int i = 0; i < TEST_RAYS; i++) {
        if (back_at_hit(host, rays.hit[i]) == NONE)
            rays.hit[i] = skip_intruding_solids(host, h.origin, rays.hit[i]);
        rays.back[i] = back_at_hit(host, rays.hit[i]);
    }
    return rays;
}

/* A hidden back counts only if some directly visible back has the same material. */
static bool counts_as_back(const triangle_attributes *attributes, const test_rays *rays,
                           int index) {
    for (int i = 0; i < TEST_RAYS && rays->back[index] != NONE; i++)
        if (is_back(rays->hit[i].side) &&
            attributes[rays->back[i]].material == attributes[rays->back[index]].material)
            return true;
    return false;
}

static view_class classify_view(const host_bvh *host, const test_rays *rays) {
    view_class seen = SEES_ONLY_BACKS;
    for (int i = 0; i < TEST_RAYS; i++)
        if (rays->hit[i].side == NONE)
            seen = SEES_NO_FRONT;
        else if (!counts_as_back(host->mesh->attributes, rays, i))
            return SEES_A_FRONT;
    return seen;
}

/* Objects are identified by node, so that solids of one name stay distinct. */
static uint object_of(const scene_geometry *geometry, uint triangle) {
    return (uint)scene_part_of(geometry->scene, geometry->host.mesh->triangles[triangle].source)
        ->node;
}

/* The object whose back, hidden or not, every ray hits; or NONE. */
static uint object_around(const scene_geometry *geometry, const test_rays *rays) {
    for (int i = 0; i < TEST_RAYS; i++)
        if (rays->back[i] == NONE ||
            object_of(geometry, rays->back[i]) != object_of(geometry, rays->back[0]))
            return NONE;
    return object_of(geometry, rays->back[0]);
}

/* Tells contact from a two-sided sheet. The floor under a box sees only the box's backs ahead, and
 * the box's bottom sees them behind. A solid that others touch all round shows no backs, like a
 * room of two-sided sheets, but each face and its opposite lie inside each other's object. */
static back_class classify_back_at(const scene_geometry *geometry, vec3 point, vec3 normal,
                                   double ray_offset) {
    const host_bvh *host = &geometry->host;
    vec3 reversed = vec_scale(normal, -1);
    uint opposite = opposite_triangle(host, point, normal, ray_offset);
    if (opposite == NONE)
        return BACK_BARE;
    test_rays ahead = cast_test_rays(host, point, normal, ray_offset);
    view_class seen = classify_view(host, &ahead);
    if (seen == SEES_ONLY_BACKS)
        return BACK_IN_CONTACT;
    uint other = object_of(geometry, opposite);
    if (seen == SEES_A_FRONT && object_around(geometry, &ahead) != other)
        return BACK_TWO_SIDED;
    test_rays behind = cast_test_rays(host, point, reversed, ray_offset);
    uint own = opposite_triangle(host, point, reversed, ray_offset);
    bool is_in_contact = seen == SEES_NO_FRONT
                             ? classify_view(host, &behind) == SEES_ONLY_BACKS
                             : own != NONE && object_of(geometry, own) != other &&
                                   object_around(geometry, &behind) == object_of(geometry, own);
    return is_in_contact ? BACK_IN_CONTACT : BACK_TWO_SIDED;
}

/* A shape too small to subdivide may be only partly in contact, and must then stay exposed. */
back_class classify_back(const scene_geometry *geometry, const convex *shape, double ray_offset) {
    const double reach = 0.8;
    vec3 middle = convex_centre(shape), normal = convex_plane(shape).normal;
    back_class found = classify_back_at(geometry, middle, normal, ray_offset);
    for (int i = 0; i < shape->count && found == BACK_IN_CONTACT; i++) {
        vec3 point = vec_madd(middle, vec_sub(shape->corner[i], middle), reach);
        if (opposite_triangle(&geometry->host, point, normal, ray_offset) == NONE)
            found = BACK_TWO_SIDED;
    }
    return found;
}
