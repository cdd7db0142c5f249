/* The host's polygon clipping against closed forms, and its BVH queries against brute force. */
#include "sim/geometry/search.h"
#include "tests/kernels/fixture.h"

enum { TRIANGLES = 600, QUERIES = 300 };

static const convex UNIT_SQUARE = {4, {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}}};

/* The square's part with x + y <= t, from nothing through a triangle and a pentagon to the whole.
 */
static void clips_a_square_to_its_known_area(void **state) {
    (void)state;
    static const int corners[] = {0, 0, 3, 3, 5, 4, 4};
    for (int i = 0; i < 7; i++) {
        double t = (i - 1) / 2.0, within = clamp(t, 0, 2);
        double area = within <= 1 ? within * within / 2 : 1 - (2 - within) * (2 - within) / 2;
        convex below = UNIT_SQUARE, above = UNIT_SQUARE;
        convex_clip(&below, (half_space){{1, 1, 0}, t});
        convex_clip(&above, other_half((half_space){{1, 1, 0}, t}));
        assert_int_equal(below.count, corners[i]);
        assert_near(convex_area_vector(&below).z, area, 1e-15);
        assert_near(convex_area_vector(&above).z, 1 - area, 1e-15);
    }
}

static void halves_a_polygon_of_many_corners(void **state) {
    (void)state;
    enum { COUNT = 100 };
    vec3 corners[COUNT], kept[2 * COUNT];
    double heights[COUNT];
    for (int i = 0; i < COUNT; i++) {
        corners[i] = (vec3){cos(2 * PI * i / COUNT), sin(2 * PI * i / COUNT), 0};
        heights[i] = corners[i].x + 0.3 * corners[i].y;
    }
    size_t count = clip_by_heights(corners, heights, COUNT, kept);
    assert_int_equal(count, COUNT / 2 + 2);
    assert_near(area_vector_of(kept, count).z, COUNT * sin(2 * PI / COUNT) / 4, 1e-13);
}

static host_bvh build_bvh(fixture *f, const vec3 *corners, size_t count) {
    host_bvh scene = {.mesh = &upload_triangles(f, corners, count)->geometry.mesh};
    fixture_check(f, bvh_build(scene.mesh, &scene.tree, &f->memory.host, &f->error));
    assert_int_equal(scene.mesh->count, count);
    return scene;
}

/* The distance to a triangle, or infinity (Moller and Trumbore, 1997). */
static double distance_to(const mesh *m, uint triangle, vec3 origin, vec3 direction) {
    vec3 corner = mesh_corner(m, triangle, 0), from = vec_sub(origin, corner);
    vec3 a = vec_sub(mesh_corner(m, triangle, 1), corner),
         b = vec_sub(mesh_corner(m, triangle, 2), corner);
    vec3 p = vec_cross(direction, b), q = vec_cross(from, a);
    double scale = 1 / vec_dot(p, a);
    double u = scale * vec_dot(p, from), v = scale * vec_dot(q, direction),
           t = scale * vec_dot(q, b);
    return u >= 0 && v >= 0 && u + v <= 1 && t > 0 ? t : HUGE_VAL;
}

static void rays_find_the_nearest_triangle(void **state) {
    rng d = 1;
    host_bvh scene = build_bvh(*state, random_triangles(*state, &d, TRIANGLES, 0.3), TRIANGLES);
    size_t hits = 0;
    for (int i = 0; i < QUERIES; i++) {
        vec3 origin = random_point(&d, 1.5), direction = random_direction(&d);
        double nearest = HUGE_VAL;
        for (uint k = 0; k < TRIANGLES; k++)
            nearest = lesser(nearest, distance_to(scene.mesh, k, origin, direction));
        host_hit hit = search_ray(&scene, origin, direction);
        assert_int_equal(hit.side != NONE, isfinite(nearest));
        if (hit.side == NONE)
            continue;
        hits++;
        assert_near(hit.distance, nearest, 1e-4);
        assert_true(vec_dot(hit.normal, direction) < 0);
    }
    assert_in_range(hits, QUERIES / 10, QUERIES - 1);
}

static bool intersects(const mesh *m, uint triangle, const volume *space) {
    convex part;
    mesh_polygon(m, triangle, &part);
    for (int i = 0; i < space->side_count; i++)
        convex_clip(&part, space->sides[i]);
    return part.count > 0;
}

/* A cube, with up to six more sides that cut off its corners. */
static volume random_volume(rng *d) {
    vec3 centre = random_point(d, 1);
    double reach = random_uniform(d, 0.05, 1);
    volume space = {.bounds = box_grow((box3){centre, centre}, reach),
                    .side_count = 6 + (int)(random_bits(d) % 7)};
    for (int i = 0; i < space.side_count; i++) {
        vec3 axis = vec_scale((vec3){i / 2 == 0, i / 2 == 1, i / 2 == 2}, i % 2 ? -1 : 1);
        vec3 normal = i < 6 ? axis : random_direction(d);
        space.sides[i] = (half_space){normal, vec_dot(normal, centre) + reach};
    }
    return space;
}

static void volumes_find_each_triangle_once(void **state) {
    rng d = 2;
    host_bvh scene = build_bvh(*state, random_triangles(*state, &d, TRIANGLES, 0.3), TRIANGLES);
    size_t total = 0;
    for (int i = 0; i < QUERIES; i++) {
        volume space = random_volume(&d);
        int in_volume[TRIANGLES] = {0}, in_box[TRIANGLES] = {0};
        volume_search search;
        volume_search_begin(&search, &scene, &space);
        for (uint triangle; (triangle = volume_search_next(&search)) != NONE; total++)
            in_volume[triangle]++;
        volume box = {.bounds = space.bounds};
        volume_search_begin(&search, &scene, &box);
        for (uint triangle; (triangle = volume_search_next(&search)) != NONE;)
            in_box[triangle]++;
        for (uint k = 0; k < TRIANGLES; k++) {
            assert_int_equal(in_volume[k], intersects(scene.mesh, k, &space));
            assert_in_range(in_box[k], in_volume[k], 1);
        }
    }
    assert_true(total > QUERIES);
}

static void tells_coplanar_triangles_from_others(void **state) {
    static const vec3 corners[][3] = {
        {{0, 0, 0}, {4, 0, 0}, {0, 4, 0}},
        {{1, 1, 0}, {2, 1, 0}, {1, 2, 0}},          /* lies on the first */
        {{1, 1, 0}, {1, 2, 0}, {2, 1, 0}},          /* faces the other way */
        {{4, 0, 0}, {4, 4, 0}, {0, 4, 0}},          /* only shares an edge */
        {{1, 1, 0.01}, {2, 1, 0.01}, {1, 2, 0.01}}, /* floats above */
        {{1, 1, -0.01}, {2, 1, 0.01}, {1, 2, 0}},   /* crosses at a slight angle */
    };
    host_bvh scene = build_bvh(*state, (const vec3 *)corners, COUNT_OF(corners));
    const mesh *m = scene.mesh;
    convex floor;
    mesh_polygon(m, 0, &floor);
    coplanar_slab slab = slab_around(&floor, m->attributes[0].ray_offset, 1);
    for (uint i = 1; i < m->count; i++)
        assert_int_equal(lies_in_slab(m, i, &slab), i == 1);
    assert_true(mesh_front_hides(m, 1, 0) && !mesh_front_hides(m, 0, 1));
    /* From below, the one front that faces down hides two backs. */
    assert_int_equal(search_ray(&scene, mesh_point(m, (vec3){1.7, 1.1, -1}), (vec3){0, 0, 1}).side,
                     2 * 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        kernel_test(clips_a_square_to_its_known_area),
        kernel_test(halves_a_polygon_of_many_corners),
        kernel_test(rays_find_the_nearest_triangle),
        kernel_test(volumes_find_each_triangle_once),
        kernel_test(tells_coplanar_triangles_from_others),
    };
    return RUN_KERNEL_TESTS(tests);
}
