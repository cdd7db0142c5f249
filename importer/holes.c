/* Joins a polygon's holes to its outline by bridges without width, which leaves one ring for ear
 * clipping (Eberly, "Triangulation by Ear Clipping"). */
#include "base/sort.h"
#include "importer/importer.h"

#include <stdlib.h>
#include <string.h>

/* The plane in which the outline runs counter-clockwise. */
typedef struct projection {
    const struct aiVector3D *vertices;
    int axis;
    double side;
} projection;

typedef struct ring {
    double max_x;
    const unsigned *corners;
    size_t count, rightmost;
} ring;

static vec3 project(const projection *plane, unsigned vertex) {
    vec3 at = vec_of(plane->vertices[vertex]);
    return (vec3){vec_axis(at, (plane->axis + 1) % 3),
                  vec_axis(at, (plane->axis + 2) % 3) * plane->side, 0};
}

static bool is_left_of(vec3 point, vec3 start, vec3 end) {
    return vec_cross(vec_sub(end, start), vec_sub(point, start)).z >= 0;
}

static vec3 area_vector(const struct aiVector3D *vertices, const ring *r) {
    vec3 first = vec_of(vertices[r->corners[0]]), sum = {0};
    for (size_t i = 2; i < r->count; i++)
        sum = vec_add(sum, vec_cross(vec_sub(vec_of(vertices[r->corners[i - 1]]), first),
                                     vec_sub(vec_of(vertices[r->corners[i]]), first)));
    return sum;
}

/* The length of the ring that some corners start by running through twice; 0 if there is none. */
static size_t doubled_length(const struct aiVector3D *vertices, const unsigned *corners,
                             size_t count) {
    for (size_t length = 1; 2 * length <= count; length++) {
        size_t same = 0;
        while (same < length && vec_largest(vec_sub(vec_of(vertices[corners[same]]),
                                                    vec_of(vertices[corners[length + same]]))) == 0)
            same++;
        if (same == length && length >= 3)
            return length;
    }
    return 0;
}

/* Whether a point lies within the angle at a corner. Each end of a bridge is two corners, of which
 * only one faces the point. */
static bool faces_point(const projection *plane, const struct aiFace *face, size_t corner,
                        vec3 point) {
    size_t count = face->mNumIndices;
    vec3 before = project(plane, face->mIndices[(corner + count - 1) % count]);
    vec3 at = project(plane, face->mIndices[corner]);
    vec3 after = project(plane, face->mIndices[(corner + 1) % count]);
    int sides = is_left_of(point, before, at) + is_left_of(point, at, after);
    return sides > is_left_of(after, before, at);
}

/* A corner that a point within the face sees to its right; SIZE_MAX if the point is outside. */
static size_t find_visible_corner(const projection *plane, const struct aiFace *face, vec3 from) {
    size_t count = face->mNumIndices, best = SIZE_MAX;
    vec3 low = {0}, high = {0};
    double nearest_x = HUGE_VAL, least_slope = HUGE_VAL;
    for (size_t i = 0; i < count; i++) {
        vec3 a = project(plane, face->mIndices[i]);
        vec3 b = project(plane, face->mIndices[(i + 1) % count]);
        if (a.y > from.y || b.y < from.y || a.y == b.y)
            continue;
        double x = a.x + (b.x - a.x) * (from.y - a.y) / (b.y - a.y);
        if (x >= from.x && x < nearest_x) {
            nearest_x = x;
            low = a;
            high = b;
        }
    }
    /* Of the corners before the edge that the ray meets, none hides the one closest to the ray. */
    double side = high.x > low.x ? 1 : -1;
    for (size_t i = 0; i < count && nearest_x < HUGE_VAL; i++) {
        vec3 at = project(plane, face->mIndices[i]), offset = vec_sub(at, from);
        double slope = offset.y == 0 ? 0 : side * offset.y / offset.x;
        if (offset.x >= 0 && slope >= 0 && is_left_of(at, low, high) &&
            (slope < least_slope || (slope == least_slope && at.x < nearest_x)) &&
            faces_point(plane, face, i, from)) {
            best = i;
            least_slope = slope;
            nearest_x = at.x;
        }
    }
    return best;
}

/* Goes out over a bridge, clockwise round the hole, and back. */
static void join_hole(const projection *plane, struct aiFace *face, const ring *hole) {
    size_t start = find_visible_corner(plane, face, project(plane, hole->corners[hole->rightmost]));
    if (start == SIZE_MAX)
        return;
    unsigned *at = face->mIndices + start;
    memmove(at + hole->count + 2, at, (face->mNumIndices - start) * sizeof *at);
    bool is_clockwise = vec_axis(area_vector(plane->vertices, hole), plane->axis) * plane->side < 0;
    for (size_t i = 0; i <= hole->count; i++)
        at[1 + i] =
            hole->corners[(hole->rightmost + (is_clockwise ? i : hole->count - i)) % hole->count];
    face->mNumIndices += (unsigned)hole->count + 2;
}

static int by_falling_x(const void *a, const void *b) {
    return compare_doubles(&((const ring *)b)->max_x, &((const ring *)a)->max_x);
}

lambert_status bridge_holes(importer *im, const struct aiMesh *mesh, struct aiFace *face) {
    size_t count = face->mNumIndices, ring_count = 0;
    if (doubled_length(mesh->mVertices, face->mIndices, count) == 0)
        return LAMBERT_OK;
    unsigned *corners;
    ring *rings;
    TRY(ALLOCATE(im->memory, corners, count, im->error));
    TRY(ALLOCATE(im->memory, rings, count / 6, im->error));
    memcpy(corners, face->mIndices, count * sizeof *corners);
    for (size_t i = 0, length; (length = doubled_length(mesh->mVertices, corners + i, count - i));
         i += 2 * length)
        rings[ring_count++] = (ring){-HUGE_VAL, corners + i, .count = length};

    vec3 normal = area_vector(mesh->mVertices, rings);
    int axis = vec_main_axis(normal);
    projection plane = {mesh->mVertices, axis, copysign(1, vec_axis(normal, axis))};
    for (ring *hole = rings + 1; hole < rings + ring_count; hole++)
        for (size_t i = 0; i < hole->count; i++)
            if (project(&plane, hole->corners[i]).x > hole->max_x) {
                hole->max_x = project(&plane, hole->corners[i]).x;
                hole->rightmost = i;
            }
    /* From right to left, no bridge can cross a hole that is yet to be joined. */
    qsort(rings + 1, ring_count - 1, sizeof *rings, by_falling_x);
    face->mNumIndices = (unsigned)rings->count;
    for (size_t i = 1; i < ring_count; i++)
        join_hole(&plane, face, &rings[i]);
    return LAMBERT_OK;
}
