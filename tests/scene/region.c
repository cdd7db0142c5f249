/* Polygons with holes and cutouts, against a count of crossings at random points. */
#include "scene/model/region.h"
#include "base/convex.h"
#include "base/sampling.h"
#include "tests/scene/fixture.h"

enum { SHAPES = 4, MAX_RING = 9 };

typedef struct ring {
    size_t count;
    vec3 corners[MAX_RING];
} ring;

static bool is_within(const ring *r, vec3 p) {
    bool is_odd = false;
    for (size_t i = 0; i < r->count; i++) {
        vec3 a = r->corners[i], b = r->corners[(i + 1) % r->count];
        is_odd ^= (a.y > p.y) != (b.y > p.y) && p.x < a.x + (p.y - a.y) / (b.y - a.y) * (b.x - a.x);
    }
    return is_odd;
}

/* Fills the first ring less the others, which lie in z = 0, after turning them. */
static void fill(arena *memory, const ring *rings, size_t count, const transform *turn,
                 model *result) {
    lambert_error error;
    model_source source = {memory, memory, "rings", .error = &error};
    static model_material material;
    *result = (model){&material, .material_count = 1};
    model_builder builder = {.source = &source, .result = result};
    region r = {.builder = &builder};
    assert_ok(model_begin_part(&builder, 0, 0));
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            region_begin_cutout(&r);
        for (size_t k = 0; k < rings[i].count; k++)
            assert_ok(region_add_corner(&r, transform_point(turn, rings[i].corners[k])));
        region_end_ring(&r);
    }
    assert_ok(region_fill(&r, turn->z, "rings"));
    if (builder.face_count > 0)
        assert_ok(model_finish(&builder));
}

static int triangles_over(const model *m, const transform *turn, vec3 point) {
    const model_mesh *mesh = m->instance_count ? m->instances->mesh : &(model_mesh){0};
    transform back = transform_inverse(turn);
    int count = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        ring triangle = {.count = 3};
        vec3 *c = triangle.corners;
        for (int k = 0; k < 3; k++)
            c[k] = transform_point(&back, mesh->positions[mesh->triangles[i].vertex[k]]);
        assert_true(vec_cross(vec_sub(c[1], c[0]), vec_sub(c[2], c[0])).z > -1e-9);
        count += is_within(&triangle, point);
    }
    return count;
}

/* Corners on a coarse lattice touch, coincide and cross in every way. */
static void random_rings_are_covered_exactly_once(void **state) {
    (void)state;
    uint64_t random = 1;
    for (int trial = 0; trial < 400; trial++) {
        ring rings[SHAPES];
        double steps = trial % 2 ? 5 : 1000;
        for (ring *r = rings; r < rings + SHAPES; r++) {
            r->count = 3 + (size_t)(next_random(&random) * (r == rings ? MAX_RING - 2 : 2));
            for (size_t k = 0; k < r->count; k++) {
                double x = round(next_random(&random) * steps) / steps;
                r->corners[k] = (vec3){x, round(next_random(&random) * steps) / steps, 0};
            }
        }
        rings[1] = (ring){3, {{0.2, 0.2, 0}, {0.4, 0.2, 0}, {0.2, 0.6, 0}}};
        if (fabs(area_vector_of(rings->corners, rings->count).z) < 1e-3)
            continue;
        transform turn = transform_then(transform_rotation(2, trial), transform_rotation(0, trial));
        turn.origin = (vec3){100, 200, 30};
        arena memory = {0};
        model m;
        fill(&memory, rings, SHAPES, &turn, &m);
        for (int i = 0; i < 50; i++) {
            double x = next_random(&random);
            vec3 point = {x, next_random(&random), 0};
            bool is_filled = is_within(rings, point);
            for (size_t k = 1; k < SHAPES; k++)
                is_filled = is_filled && !is_within(&rings[k], point);
            assert_int_equal(triangles_over(&m, &turn, point), is_filled);
        }
        arena_release(&memory);
    }
}

#define RECTANGLE(x0, y0, x1, y1)                                                                  \
    {                                                                                              \
        4, {                                                                                       \
            {x0, y0, 0}, {x1, y0, 0}, {x1, y1, 0}, {                                               \
                x0, y1, 0                                                                          \
            }                                                                                      \
        }                                                                                          \
    }

static void a_wall_is_cut_into_few_faces(void **state) {
    (void)state;
    const ring rings[] = {RECTANGLE(0, 0, 8, 3), RECTANGLE(1, 1, 2, 2), RECTANGLE(5, 0, 6, 2)};
    const size_t faces[] = {1, 4, 6};
    transform turn = transform_then(transform_rotation(0, 90), transform_rotation(2, 37));
    for (size_t i = 0; i < COUNT_OF(faces); i++) {
        arena memory = {0};
        model m;
        fill(&memory, rings, i + 1, &turn, &m);
        assert_in_range(m.instances->mesh->face_count, 1, faces[i]);
        arena_release(&memory);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_rings_are_covered_exactly_once),
        cmocka_unit_test(a_wall_is_cut_into_few_faces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
