#include "thermal/heat/contacts.h"

#include "thermal/viewfactors/shape/volume.h"

/* A face is a wall if it rises at over 25 degrees. Flatter ones continue a curve. */
#define WALL_COSINE 0.9
#define OPPOSITE_COSINE (-0.99)

/* In lifts: walls are sliced at this height, which clears their rounding. */
#define SLICE_HEIGHT 2

/* The rest of a glance's rays graze the plane, and so find the rim of a thin plate. */
enum { GLANCE_RAYS = 16, STEEP_RAYS = 12 };

/* ---- Contacts ---- */

typedef struct finder {
    const layered_scene *layers;
    contact_list *list;
    arena *owner;
    lambert_error *error;
} finder;

static lambert_status add_contact(const finder *f, contact found) {
    TRY(RESERVE(f->owner, f->list->contacts, f->list->count + 1, f->error));
    f->list->contacts[f->list->count++] = found;
    return LAMBERT_OK;
}

static lambert_status slice_wall(const finder *f, const convex *wall, half_space level,
                                 bool is_behind) {
    vec3 ends[3];
    int count = 0;
    for (int i = 0; i < 3; i++) {
        double here = height_over(level, wall->corner[i]);
        double next = height_over(level, wall->corner[(i + 1) % 3]);
        if ((here > 0) != (next > 0))
            ends[count++] = vec_step(wall->corner[i], convex_edge(wall, i), here / (here - next));
    }
    return count == 2 ? add_contact(f, (contact){ends[0], ends[1], is_behind}) : LAMBERT_OK;
}

/* Whether the triangle before or after it has the same edge, as the halves of a quad do. */
static bool is_inner_edge(const mesh *m, uint triangle, int edge) {
    const uint *own = m->triangles[triangle].vertex;
    for (uint other = triangle - (triangle > 0); other <= triangle + 1 && other < m->count; other++)
        for (int i = 0; i < 3; i++)
            if (m->triangles[other].vertex[i] == own[(edge + 1) % 3] &&
                m->triangles[other].vertex[(i + 1) % 3] == own[edge])
                return true;
    return false;
}

static lambert_status add_triangle(const finder *f, uint triangle, half_space plane,
                                   double ray_offset) {
    const mesh *m = f->layers->world.mesh;
    convex other = layered_triangle(f->layers, triangle);
    double cosine = vec_dot(unpack(m->attributes[triangle].normal), plane.normal);
    if (fabs(cosine) < WALL_COSINE) {
        TRY(slice_wall(f, &other, inset(plane, -SLICE_HEIGHT * ray_offset), false));
        return slice_wall(f, &other, inset(other_half(plane), -SLICE_HEIGHT * ray_offset), true);
    }
    /* A closed face's outline is found by its walls. */
    for (int i = 0; i < 3 && cosine < OPPOSITE_COSINE && m->triangles[triangle].open; i++)
        if (!is_inner_edge(m, triangle, i))
            TRY(add_contact(f, (contact){other.corner[i], other.corner[(i + 1) % 3], true}));
    return LAMBERT_OK;
}

lambert_status contacts_find(const layered_scene *layers, const convex *shape, double ray_offset,
                             contact_list *list, arena *owner, lambert_error *error) {
    double margin = CONTACT_MARGIN * ray_offset;
    half_space plane = convex_plane(shape);
    box3 box = convex_bounds(shape);
    volume slab = {.bounds = {vec_step(box.min, (vec3){1, 1, 1}, -margin),
                              vec_step(box.max, (vec3){1, 1, 1}, margin)}};
    slab.sides[slab.side_count++] = inset(plane, -SLICE_HEIGHT * ray_offset);
    slab.sides[slab.side_count++] = inset(other_half(plane), -SLICE_HEIGHT * ray_offset);
    for (int i = 0; i < shape->count; i++)
        slab.sides[slab.side_count++] = inset(convex_border(shape, i, plane.normal), -margin);
    finder f = {layers, list, owner, error};
    volume_search search;
    volume_search_begin(&search, &layers->world, &slab);
    list->count = 0;
    for (uint triangle; (triangle = volume_search_next(&search)) != NONE;)
        TRY(add_triangle(&f, triangle, plane, ray_offset));
    return LAMBERT_OK;
}

/* ---- Backings ---- */

typedef enum outlook { SEES_ONLY_BACKS, SEES_NO_FRONT, SEES_A_FRONT } outlook;

/* The triangle that lies back to back with a front at a point on it, or NONE. */
static uint twin_at(const host_bvh *world, vec3 point, vec3 normal, double ray_offset) {
    host_hit hit = search_ray(world, vec_step(point, normal, -ray_offset), normal);
    return hit.side != NONE && hit.side % 2 == 0 && hit.distance <= 2 * ray_offset ? hit.side / 2
                                                                                   : NONE;
}

/* What a few rays from one point meet. */
typedef struct glance {
    uint met[GLANCE_RAYS];  /* a side, or NONE */
    uint back[GLANCE_RAYS]; /* the triangle whose back that is, or hides; or NONE */
} glance;

/* `out` and `along` are unit vectors at right angles. */
static glance glance_from(const host_bvh *world, vec3 point, vec3 out, vec3 along) {
    const double golden_angle = 2.399963229728653;
    glance g;
    for (int i = 0; i < GLANCE_RAYS; i++) {
        double spread = lesser((i + 0.5) / STEEP_RAYS, 1 - 1e-8), turn = golden_angle * i;
        vec3 aside = vec_step(vec_scale(along, cos(turn)), vec_cross(out, along), sin(turn));
        host_hit hit = search_ray(world, point,
                                  vec_step(vec_scale(out, sqrt(1 - spread)), aside, sqrt(spread)));
        g.met[i] = hit.side;
        g.back[i] = hit.side == NONE ? NONE : hit.side / 2;
        if (hit.side != NONE && hit.side % 2 == 0) {
            double ray_offset = world->mesh->attributes[hit.side / 2].ray_offset;
            g.back[i] = twin_at(world, vec_step(hit.position, hit.normal, -ray_offset), hit.normal,
                                ray_offset);
        }
    }
    return g;
}

/* Where something touches a solid, a ray from inside meets that thing's front. It still counts as
 * a back if it hides one of the same material as a back in plain view. */
static bool counts_as_back(const triangle_attributes *attributes, const glance *g, int index) {
    for (int i = 0; i < GLANCE_RAYS && g->back[index] != NONE; i++)
        if (g->met[i] != NONE && g->met[i] % 2 == 1 &&
            attributes[g->back[i]].material == attributes[g->back[index]].material)
            return true;
    return false;
}

static outlook outlook_of(const host_bvh *world, const glance *g) {
    outlook seen = SEES_ONLY_BACKS;
    for (int i = 0; i < GLANCE_RAYS; i++)
        if (g->met[i] == NONE)
            seen = SEES_NO_FRONT;
        else if (!counts_as_back(world->mesh->attributes, g, i))
            return SEES_A_FRONT;
    return seen;
}

/* Its node, so that solids of one name stay apart. */
static uint object_of(const layered_scene *layers, uint triangle) {
    return (uint)scene_part_of(layers->scene, layers->world.mesh->triangles[triangle].source)->node;
}

/* The object whose back, hidden or not, every ray meets; or NONE. */
static uint object_around(const layered_scene *layers, const glance *g) {
    for (int i = 0; i < GLANCE_RAYS; i++)
        if (g->back[i] == NONE || object_of(layers, g->back[i]) != object_of(layers, g->back[0]))
            return NONE;
    return object_of(layers, g->back[0]);
}

/* The floor under a box looks into the box. The box's bottom has the box behind it, and would
 * otherwise look out through the floor. A solid that others touch all round shows no back, and so
 * looks like a room of two-sided sheets, but there each of the two faces is inside the other's
 * object. */
static backing backing_at(const layered_scene *layers, const convex *shape, vec3 point,
                          double ray_offset) {
    const host_bvh *world = &layers->world;
    vec3 normal = convex_plane(shape).normal, along = vec_unit(convex_edge(shape, 0));
    vec3 reversed = vec_scale(normal, -1);
    uint twin = twin_at(world, point, normal, ray_offset);
    if (twin == NONE)
        return BACKING_NONE;
    glance ahead = glance_from(world, vec_step(point, normal, ray_offset), normal, along);
    outlook seen = outlook_of(world, &ahead);
    if (seen == SEES_ONLY_BACKS)
        return BACKING_PRESSED;
    uint other = object_of(layers, twin);
    if (seen == SEES_A_FRONT && object_around(layers, &ahead) != other)
        return BACKING_FACE;
    glance behind = glance_from(world, vec_step(point, normal, -ray_offset), reversed, along);
    uint own = twin_at(world, point, reversed, ray_offset);
    bool is_pressed = seen == SEES_NO_FRONT
                          ? outlook_of(world, &behind) == SEES_ONLY_BACKS
                          : own != NONE && object_of(layers, own) != other &&
                                object_around(layers, &behind) == object_of(layers, own);
    return is_pressed ? BACKING_PRESSED : BACKING_FACE;
}

/* A shape that was too small to cut may be pressed in part, and must then stay in view. */
backing backing_of(const layered_scene *layers, const convex *shape, double ray_offset) {
    const double reach = 0.8;
    vec3 middle = convex_middle(shape);
    backing found = backing_at(layers, shape, middle, ray_offset);
    for (int i = 0; i < shape->count && found == BACKING_PRESSED; i++) {
        vec3 point = vec_step(middle, vec_sub(shape->corner[i], middle), reach);
        if (backing_at(layers, shape, point, ray_offset) == BACKING_NONE)
            found = BACKING_FACE;
    }
    return found;
}
