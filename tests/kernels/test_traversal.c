/* The engine's nearest hits and shadow rays against Embree's. */
#include <float.h>

#include "tests/kernels/rays.h"
#include "tests/reference/oracle.h"

enum { RAYS = 40000 };

/* What single precision may move a hit by, as a fraction of the distances involved. */
#define ROUNDING 2e-6

/* Where a ray meets a triangle's plane, in double precision. Lengths are the ray's own. */
typedef struct crossing {
    double distance, slack; /* the slack is what rounding may add to the distance, or take off */
    bool grazes_an_edge;
} crossing;

static crossing cross_triangle(const mesh *m, uint triangle, ray r) {
    vec3 direction = unpack(r.direction), corner[3];
    double rounding_m = 0, longest_m = 0;
    for (int i = 0; i < 3; i++) {
        corner[i] = vec_sub(mesh_corner(m, triangle, i), unpack(r.origin));
        rounding_m = greater(rounding_m, ROUNDING * vec_length(corner[i]));
    }
    for (int i = 0; i < 3; i++)
        longest_m = greater(longest_m, vec_length(vec_sub(corner[(i + 1) % 3], corner[i])));
    /* The distance is a mean of the corners', by weights that are uncertain in a sliver. */
    double sliding_m = FLT_EPSILON * pow(longest_m, 3) / m->triangles[triangle].area_m2;

    vec3 normal = vec_unit(vec_cross(vec_sub(corner[1], corner[0]), vec_sub(corner[2], corner[0])));
    double descent = vec_dot(normal, direction);
    crossing c = {vec_dot(normal, corner[0]) / descent, (rounding_m + sliding_m) / fabs(descent),
                  false};
    /* The engine grows a triangle with an open edge, to close the cracks at T-junctions. */
    double grown_m = m->triangles[triangle].open ? m->attributes[triangle].ray_offset / 8 : 0;
    for (int i = 0; i < 3; i++) {
        vec3 between = vec_unit(vec_cross(direction, vec_sub(corner[(i + 1) % 3], corner[i])));
        c.grazes_an_edge |= fabs(vec_dot(between, corner[i])) <= rounding_m + grown_m;
    }
    return c;
}

/* Whether a hit may be lost to rounding by a traversal that then goes on to `instead`. */
static bool may_miss(crossing c, crossing instead) {
    return c.grazes_an_edge || c.distance <= c.slack ||
           c.distance >= instead.distance - instead.slack - c.slack;
}

/* Returns whether the ray hit anything. */
static bool check_ray(const mesh *m, const oracle *embree, const ray_batch *v, size_t i) {
    ray r = v->rays[i];
    oracle_hit found;
    oracle_ray query = {unpack(r.origin), unpack(r.direction), v->limits[i]};
    uint ours = v->triangles[i];
    uint theirs = oracle_closest(embree, query, &found) ? found.triangle : NONE;
    crossing end = {.distance = v->limits[i]};
    crossing a = ours == NONE ? end : cross_triangle(m, ours, r);
    crossing b = theirs == NONE ? end : cross_triangle(m, theirs, r);
    if (ours != theirs && !(a.distance < b.distance ? may_miss(a, b) : may_miss(b, a)))
        fail_msg("ray %zu meets triangle %d at %.9g; Embree's meets %d at %.9g", i, (int)ours,
                 a.distance, (int)theirs, b.distance);
    if (ours != NONE)
        assert_near(v->distances[i], a.distance, a.slack);
    assert_int_equal(v->occluded[i], ours != NONE);
    return ours != NONE;
}

/* Directions of any length. A quarter run along a plane or an axis, with zeros of both signs. */
static vec3 random_edge_case_direction(rng *d) {
    vec3 direction = random_direction(d);
    uint64_t dropped = random_bits(d) % 28;
    if (dropped < 7)
        direction = (vec3){direction.x * !(dropped & 1), direction.y * !(dropped & 2),
                           direction.z * !(dropped & 4)};
    return vec_scale(direction, pow(10, random_uniform(d, -2, 2)));
}

/* Fires rays from in and around the mesh, half of them with a limit. Returns how many hit. */
static size_t check_against_embree(fixture *f, rng *d) {
    const mesh *m = &f->simulation.geometry.mesh;
    vec3 *corners = ARRAY(f, vec3, 3 * m->count + 1); /* an empty mesh leaves the origin */
    for (size_t i = 0; i < 3 * m->count; i++)
        corners[i] = mesh_corner(m, i / 3, (int)(i % 3));

    ray_batch v = ray_batch_create(f, RAYS);
    for (size_t i = 0; i < RAYS; i++) {
        vec3 near = corners[(size_t)random_uniform(d, 0, 3 * (double)m->count)];
        vec3 origin = vec_add(near, random_point(d, 1)), direction = random_edge_case_direction(d);
        v.rays[i] = (ray){pack(origin), pack(direction)};
        if (i % 2)
            v.limits[i] = (float)(random_uniform(d, 0, 2) / vec_length(direction));
    }
    ray_batch_trace(f, &v);

    lambert_error error;
    oracle embree;
    size_t hits = 0;
    assert_ok(oracle_build(corners, m->count, &embree, &error));
    for (size_t i = 0; i < RAYS; i++)
        hits += check_ray(m, &embree, &v, i);
    oracle_release(&embree);
    return hits;
}

static void nothing_is_hit_in_an_empty_scene(void **state) {
    rng d = 1;
    upload_triangles(*state, NULL, 0);
    assert_int_equal(check_against_embree(*state, &d), 0);
}

/* The counts lie about a full leaf and a full node. */
static void triangle_soups_agree(void **state) {
    static const size_t counts[] = {1, 2, 4, 5, 32, 33, 1000, 20000};
    rng d = 2;
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        double size = 1 / cbrt((double)counts[i]);
        upload_triangles(*state, random_triangles(*state, &d, counts[i], size), counts[i]);
        assert_in_range(check_against_embree(*state, &d), 50, RAYS - 50);
    }
}

/* Every box overlaps every other, so the stack fills. */
static void large_tangled_triangles_agree(void **state) {
    rng d = 3;
    upload_triangles(*state, random_triangles(*state, &d, 600, 2), 600);
    assert_in_range(check_against_embree(*state, &d), RAYS / 4, RAYS - 50);
}

/* Each triangle is a little smaller and nearer to one point than the last: the deepest kind of
 * tree. */
static void nested_triangles_agree(void **state) {
    enum { COUNT = 2000 };
    rng d = 4;
    vec3 *corners = random_triangles(*state, &d, COUNT, 0.5);
    for (size_t i = 0; i < 3 * COUNT; i++)
        corners[i] = vec_scale(corners[i], pow(0.998, (double)(i - i % 3)) * 100);
    upload_triangles(*state, corners, COUNT);
    assert_in_range(check_against_embree(*state, &d), 1000, RAYS - 50);
}

static void buildings_agree(void **state) {
    static const char *const paths[] = {SOURCE_DIR "/configs/gallery.ini",
                                        SOURCE_DIR "/configs/lounge.ini",
                                        SOURCE_DIR "/tests/cases/office-sun/scene.ini"};
    rng d = 5;
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        upload_file(*state, paths[i]);
        assert_in_range(check_against_embree(*state, &d), RAYS / 4, RAYS - 50);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        kernel_test(nothing_is_hit_in_an_empty_scene),
        kernel_test(triangle_soups_agree),
        kernel_test(large_tangled_triangles_agree),
        kernel_test(nested_triangles_agree),
        kernel_test(buildings_agree),
    };
    return RUN_KERNEL_TESTS(tests);
}
