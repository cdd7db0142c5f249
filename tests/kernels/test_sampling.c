/* Sample patterns against double precision, and gather directions against known integrals. */
#include "tests/kernels/fixture.h"

enum { LATTICE_BITS = 16, SAMPLES = 1 << LATTICE_BITS };

/* The turn starts at (-1, 0). */
static void on_circle_is_good_to_a_millionth(void **state) {
    fixture *f = *state;
    float *turns = ARRAY(f, float, SAMPLES + 1);
    for (size_t i = 0; i <= SAMPLES; i++)
        turns[i] = (float)i / SAMPLES;
    device_buffer *found = UPLOAD(f, xyz, SAMPLES + 1, NULL);
    device_launch launch = {.kernel = "expose_on_circle", .items = SAMPLES + 1};
    LAUNCH_ARGS(&launch, UPLOAD(f, float, SAMPLES + 1, turns), found);
    run_exposed(f, &launch);
    const xyz *points = DOWNLOAD(f, xyz, SAMPLES + 1, found);
    for (size_t i = 0; i <= SAMPLES; i++) {
        assert_near(points[i].x, -cos(2 * PI * turns[i]), 1e-6);
        assert_near(points[i].y, -sin(2 * PI * turns[i]), 1e-6);
    }
}

static const xyz *find_lattice(fixture *f, uint seed) {
    device_buffer *found = UPLOAD(f, xyz, SAMPLES, NULL);
    device_launch launch = {.kernel = "expose_lattice", .items = SAMPLES};
    LAUNCH_ARGS(&launch, VALUE(uint, seed), found);
    run_exposed(f, &launch);
    return DOWNLOAD(f, xyz, SAMPLES, found);
}

static double radical_inverse(size_t index) {
    double sum = 0;
    for (int bit = 1; index; index /= 2, bit++)
        sum += ldexp((double)(index % 2), -bit);
    return sum;
}

/* Point i lies radical_inverse(i) times point 2^15's step from the first, around the torus. */
static void the_lattice_is_a_shifted_one_of_rank_one(void **state) {
    const xyz *p = find_lattice(*state, 1), *other = find_lattice(*state, 2);
    assert_true(p[0].x != other[0].x && p[0].y != other[0].y);
    double generator = ((double)p[SAMPLES / 2].y - p[0].y) * SAMPLES;
    for (size_t i = 0; i < SAMPLES; i++) {
        assert_true(p[i].x >= 0 && p[i].x < 1 && p[i].y >= 0 && p[i].y < 1);
        assert_near(remainder(p[0].x + radical_inverse(i) - p[i].x, 1), 0, 0x1p-24);
        assert_near(remainder(p[0].y + radical_inverse(i) * generator - p[i].y, 1), 0, 0x1p-24);
    }
}

/* A square grid's points are 1 / sqrt(count) apart; random ones come as close as 1 / count. */
static void every_aligned_run_of_the_lattice_is_even(void **state) {
    const xyz *points = find_lattice(*state, 3);
    for (size_t count = 2; count <= SAMPLES; count *= 2)
        for (const xyz *run = points; run < points + SAMPLES; run += count) {
            double nearest = 1;
            for (size_t i = 1; i < count; i++)
                nearest = lesser(nearest, hypot(remainder((double)run[i].x - run[0].x, 1),
                                                remainder((double)run[i].y - run[0].y, 1)));
            assert_true(nearest * sqrt((double)count) >= 0.5);
        }
}

/* Portals in sizes from slits to rooms. Portals past `count` have no weight. */
static portal_set random_portals(rng *d, int count) {
    portal_set portals;
    for (int i = 0; i < PORTAL_COUNT; i++) {
        portals.weight.s[i] = i < count ? (float)random_uniform(d, 0.1, 1) : 0;
        for (int axis = 0; axis < 3; axis++) {
            double centre = random_uniform(d, -2, 2), reach = pow(10, random_uniform(d, -2, 0.3));
            portals.low[axis].s[i] = (float)(centre - reach);
            portals.high[axis].s[i] = (float)(centre + reach);
        }
    }
    return portals;
}

/* Under a luminance of 1 the illuminance is pi; under one of 1 + g . d, it is 2 pi g . n / 3 more.
 */
static void assert_integrals(fixture *f, const portal_set *portals, oriented_point at, uint flags,
                             uint seed) {
    device_buffer *found = UPLOAD(f, float4, SAMPLES, NULL);
    device_launch launch = {.kernel = "expose_draw_direction", .items = SAMPLES};
    LAUNCH_ARGS(&launch, UPLOAD(f, portal_set, 1, portals), VALUE(oriented_point, at),
                VALUE(uint, flags), VALUE(uint, seed), found);
    run_exposed(f, &launch);

    const float4 *drawn = DOWNLOAD(f, float4, SAMPLES, found);
    double constant = 0;
    vec3 linear = {0, 0, 0};
    for (size_t i = 0; i < SAMPLES; i++) {
        vec3 direction = {drawn[i].x, drawn[i].y, drawn[i].z};
        assert_true(drawn[i].w >= 0);
        assert_near(vec_length(direction), 1, 1e-5);
        constant += (double)drawn[i].w / SAMPLES;
        linear = vec_madd(linear, direction, (double)drawn[i].w / SAMPLES);
    }
    assert_near(constant, PI, 2e-3 * PI);
    assert_near(vec_length(vec_madd(linear, unpack(at.normal), -2 * PI / 3)), 0, 2e-3 * PI);
}

static oriented_point random_receiver(rng *d, vec3 position) {
    xyz normal = pack(random_direction(d));
    return (oriented_point){pack(position), normal, normal};
}

static void cosine_directions_integrate_to_pi(void **state) {
    static const xyz poles[] = {{0, 0, 1}, {0, 0, -1}, {1, 0, 0}, {0, -1, 0}};
    rng d = 1;
    portal_set portals = random_portals(&d, PORTAL_COUNT);
    for (uint i = 0; i < COUNT_OF(poles); i++) {
        assert_integrals(*state, &portals, (oriented_point){{0, 0, 0}, poles[i], poles[i]}, 0, i);
        assert_integrals(*state, &portals, random_receiver(&d, (vec3){0, 0, 0}), 0, i);
    }
}

static void guided_directions_integrate_to_pi(void **state) {
    rng d = 2;
    for (int count = 0; count <= PORTAL_COUNT; count++) {
        portal_set portals = random_portals(&d, count);
        assert_integrals(*state, &portals, random_receiver(&d, random_point(&d, 3)), GATHER_GUIDED,
                         1);
    }
}

static void guided_directions_integrate_to_pi_from_within_a_portal(void **state) {
    rng d = 3;
    for (int count = 1; count <= PORTAL_COUNT; count++) {
        portal_set portals = random_portals(&d, count);
        double within[3];
        for (int axis = 0; axis < 3; axis++)
            within[axis] = random_uniform(&d, portals.low[axis].s[0], portals.high[axis].s[0]);
        oriented_point at = random_receiver(&d, (vec3){within[0], within[1], within[2]});
        assert_integrals(*state, &portals, at, GATHER_GUIDED, 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        kernel_test(on_circle_is_good_to_a_millionth),
        kernel_test(the_lattice_is_a_shifted_one_of_rank_one),
        kernel_test(every_aligned_run_of_the_lattice_is_even),
        kernel_test(cosine_directions_integrate_to_pi),
        kernel_test(guided_directions_integrate_to_pi),
        kernel_test(guided_directions_integrate_to_pi_from_within_a_portal),
    };
    return RUN_KERNEL_TESTS(tests);
}
