/* Emitters are drawn as often as the estimate assumes, and none that gives light is left out. */
#include "tests/kernels/fixture.h"

enum { DRAWS = 1 << 16, SHADING_POINTS = 12 };

static const float *find_probabilities(fixture *f, oriented_point at, uint own) {
    const emitter_set *s = &f->simulation.lights.emitters;
    size_t count = s->triangles->count;
    device_buffer *probabilities = UPLOAD(f, float, count, NULL);
    device_launch launch = {.kernel = "expose_emitter_probability", .items = count};
    LAUNCH_ARGS(&launch, s->tree, s->triangles, s->leaves, VALUE(oriented_point, at),
                VALUE(uint, own), probabilities);
    run_exposed(f, &launch);
    return DOWNLOAD(f, float, count, probabilities);
}

/* Returns the fraction of draws that found no emitter. */
static double assert_draws_match(fixture *f, oriented_point at, uint own,
                                 const float *probabilities) {
    device_buffer *chosen = UPLOAD(f, uint, DRAWS, NULL), *claims = UPLOAD(f, float, DRAWS, NULL);
    device_launch launch = {.kernel = "expose_draw_light", .items = DRAWS};
    LAUNCH_ARGS(&launch, f->simulation.lights.emitters.tree, VALUE(oriented_point, at),
                VALUE(uint, own), chosen, claims);
    run_exposed(f, &launch);

    const uint *drawn = DOWNLOAD(f, uint, DRAWS, chosen);
    const float *claimed = DOWNLOAD(f, float, DRAWS, claims);
    size_t count = f->simulation.lights.header.emitter_count;
    double *times = ARRAY(f, double, count), dead_ends = 0;
    for (size_t i = 0; i < DRAWS; i++) {
        if (drawn[i] == NONE) {
            dead_ends++;
            continue;
        }
        assert_in_range(drawn[i], 0, count - 1);
        assert_near(claimed[i], probabilities[drawn[i]], 1e-4 * claimed[i]);
        times[drawn[i]]++;
    }
    /* An emitter owns one interval of the evenly spaced numbers. */
    for (size_t i = 0; i < count; i++)
        assert_near(times[i], probabilities[i] * DRAWS, 1.1);
    return dead_ends / DRAWS;
}

/* Every other point favours the lights of some node, as those of its own space. */
static uint own_node(const fixture *f, rng *d, int point) {
    return point % 2 ? (uint)random_uniform(d, 0, (double)f->simulation.lights.emitters.tree->count)
                     : 0;
}

static double sum_of(const float *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

static bool gives_light(const emitter *e, oriented_point at) {
    vec3 offset = vec_sub(unpack(e->corner), unpack(at.position)), normal = unpack(at.normal);
    vec3 a = unpack(e->edge[0]), b = unpack(e->edge[1]);
    double rise =
        vec_dot(offset, normal) + greater(greater(vec_dot(a, normal), vec_dot(b, normal)), 0);
    return rise > 0 && vec_dot(offset, vec_cross(a, b)) < 0;
}

static void probabilities_sum_to_one_under_a_ceiling_of_emitters(void **state) {
    static const size_t counts[] = {1, 2, 3, 100, 1500};
    fixture *f = *state;
    rng d = 1;
    for (size_t c = 0; c < COUNT_OF(counts); c++) {
        vec3 *corners = ARRAY(f, vec3, 3 * counts[c]);
        for (vec3 *t = corners; t < corners + 3 * counts[c]; t += 3) {
            t[0] = random_point(&d, 1);
            t[1] = vec_add(t[0], (vec3){0, random_uniform(&d, 0.01, 0.3), 0});
            t[2] = vec_add(t[0], (vec3){random_uniform(&d, 0.01, 0.3), 0, 0});
        }
        const mesh *m = &upload_triangles(f, corners, counts[c])->geometry.mesh;
        for (int point = 0; point < SHADING_POINTS; point++) {
            vec3 below = vec_add(random_point(&d, 2), (vec3){0, 0, -3.1});
            oriented_point at = {pack(mesh_point(m, below)), {0, 0, 1}, {0, 0, 1}};
            uint own = own_node(f, &d, point);
            const float *probabilities = find_probabilities(f, at, own);
            assert_near(sum_of(probabilities, counts[c]), 1, 1e-5);
            assert_near(assert_draws_match(f, at, own, probabilities), 0, 0);
        }
    }
}

/* A draw may end at a node whose children both turn out to face away. */
static void probabilities_and_dead_ends_sum_to_one(void **state) {
    fixture *f = *state;
    rng d = 2;
    const emitter_set *s =
        &upload_triangles(f, random_triangles(f, &d, 300, 0.1), 300)->lights.emitters;
    size_t count = s->triangles->count;
    const emitter *emitters = DOWNLOAD(f, emitter, count, s->triangles);
    for (int point = 0; point < 4 * SHADING_POINTS; point++) {
        xyz position = pack(random_point(&d, 1.5)), normal = pack(random_direction(&d));
        oriented_point at = {position, normal, normal};
        uint own = own_node(f, &d, point);
        const float *probabilities = find_probabilities(f, at, own);
        double dead_ends = assert_draws_match(f, at, own, probabilities);
        assert_near(sum_of(probabilities, count) + dead_ends, 1, sqrt((double)count) * 2 / DRAWS);
        for (size_t i = 0; i < count; i++)
            assert_true(probabilities[i] > 0 || !gives_light(&emitters[i], at));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        kernel_test(probabilities_sum_to_one_under_a_ceiling_of_emitters),
        kernel_test(probabilities_and_dead_ends_sum_to_one),
    };
    return RUN_KERNEL_TESTS(tests);
}
