/* Cluster sums, sweeps and the solver against double precision, on the device's own matrix. */
#include "sim/device/internal.h"
#include "sim/radiosity/radiosity.h"
#include "tests/kernels/fixture.h"
#include "tests/kernels/matrix.h"

/* The relative error of a few sums of a hundred positive floats. */
#define ROUNDING 2e-6

/* A hall that a lamp lights at one end. Light reaches the other end only through a gap over a wall,
 * and a crate stands outside under the sky. */
static transport *solve_hall(fixture *f, const char *reflectance, double patch_size_m) {
    return &solve_text(f,
                       "[solver]\nquality = draft\npatch_size = %g\n"
                       "[material paint]\nreflectance = %s\n"
                       "[material tint]\nreflectance = 0.2 0.5 0.7\n"
                       "[room hall]\nmin = 0 0 0\nmax = 6 2 2\n"
                       "floor = paint\nwalls = paint\nceiling = paint\n"
                       "[quad wall]\ncorner = 2.2 0 0\nedge1 = 0 1.8 0\nedge2 = 0 0 2\n"
                       "material = paint\n"
                       "[box crate]\nmin = 1 0 2.5\nmax = 2 1 3\nmaterial = tint\n"
                       "[light lamp]\nposition = 1 0.5 1\nintensity = 100\ncolor = 1 0.8 0.3\n"
                       "[camera]\nposition = 0.2 1 1\ntarget = 2 1.9 1\n"
                       "[sky]\n",
                       patch_size_m, reflectance)
                ->transport;
}

/* ---- The same on the host ---- */

typedef struct host_system {
    size_t patch_count, node_count;
    uint *links;
    const patch *patches;
    const parent_link *parent_links;
    const float4 *reflectance, *source;
    double *areas_m2; /* by node */
} host_system;

static vec3 color_of(float4 channels) {
    return (vec3){channels.x, channels.y, channels.z};
}

static host_system read_system(fixture *f) {
    lambert_error error;
    const transport *s = &f->simulation.transport;
    host_system h = {.patch_count = s->patch_count,
                     .node_count = node_count_of(s),
                     .patches = DOWNLOAD(f, patch, s->patch_count, s->patches),
                     .parent_links =
                         DOWNLOAD(f, parent_link, node_count_of(s) - 1, s->parent_links),
                     .reflectance = DOWNLOAD(f, float4, s->patch_count, s->reflectance),
                     .source = DOWNLOAD(f, float4, s->patch_count, f->simulation.radiosity.direct),
                     .areas_m2 = ARRAY(f, double, node_count_of(s))};
    assert_ok(matrix_read(s, &f->memory.host, &h.links, &error));
    for (uint i = 0; i < h.patch_count; i++)
        for (uint node = i; node != NONE; node = h.parent_links[node].parent)
            h.areas_m2[node] += h.patches[i].area;
    return h;
}

/* Straight from the patches and their ancestors, not from the kernel's lists of members. */
static void sum_clusters(const host_system *h, vec3 *nodes) {
    for (size_t node = h->patch_count; node < h->node_count; node++)
        nodes[node] = (vec3){0, 0, 0};
    for (size_t i = 0; i < h->patch_count; i++)
        for (uint node = h->parent_links[i].parent; node != NONE;
             node = h->parent_links[node].parent)
            nodes[node] = vec_madd(nodes[node], nodes[i], h->areas_m2[i] / h->areas_m2[node]);
}

static vec3 reflect(const host_system *h, size_t i, vec3 gathered) {
    vec3 rho = color_of(h->reflectance[i]), lux = vec_add(color_of(h->source[i]), gathered);
    return (vec3){rho.x * lux.x, rho.y * lux.y, rho.z * lux.z};
}

static void sweep(const host_system *h, vec3 *from, vec3 *to) {
    sum_clusters(h, from);
    for (size_t i = 0; i < h->patch_count; i++) {
        vec3 sum = {0, 0, 0};
        for (size_t k = 0; k < LINKS_PER_ROW; k++)
            sum = vec_add(sum, from[h->links[i * LINKS_PER_ROW + k]]);
        to[i] = reflect(h, i, vec_scale(sum, 1.0 / LINKS_PER_ROW));
    }
}

static double sum_of_sizes(vec3 color) {
    return fabs(color.x) + fabs(color.y) + fabs(color.z);
}

/* Each patch's error is relative to its own light, summed over the colours. */
static double largest_error(const vec3 *values, const vec3 *expected, size_t count) {
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        double off = sum_of_sizes(vec_sub(values[i], expected[i]));
        assert_true(isfinite(off));
        if (off > 0)
            largest = greater(largest, off / sum_of_sizes(expected[i]));
    }
    return largest;
}

static const vec3 *solve_exactly(fixture *f, const host_system *h) {
    vec3 *even = ARRAY(f, vec3, h->node_count), *odd = ARRAY(f, vec3, h->node_count);
    do {
        sweep(h, even, odd);
        sweep(h, odd, even);
    } while (largest_error(odd, even, h->patch_count) > 1e-9);
    return even;
}

static vec3 *read_colors(fixture *f, const device_buffer *buffer, size_t count) {
    const float4 *channels = DOWNLOAD(f, float4, count, buffer);
    vec3 *colors = ARRAY(f, vec3, count);
    for (size_t i = 0; i < count; i++)
        colors[i] = color_of(channels[i]);
    return colors;
}

/* Runs the solver again, and returns the illuminance that it adds to the direct light. */
static vec3 *solve_for_reflected_light(fixture *f) {
    radiosity *r = &f->simulation.radiosity;
    size_t count = r->transport->patch_count;
    const float4 *direct = DOWNLOAD(f, float4, count, r->direct);
    fixture_check(f, radiosity_reset(&f->job, r->transport, r));
    fixture_check(f, buffer_write(r->direct, 0, count, direct, &f->error));
    assert_stage(f, radiosity_solve(&f->job, goal_for_gather(f->scene), NO_DEADLINE, r));
    return read_colors(f, r->solver.received, count);
}

/* ---- Tests ---- */

static void clusters_hold_the_mean_of_their_patches(void **state) {
    fixture *f = *state;
    const transport *s = solve_hall(f, "0.5", 0.1);
    assert_true(s->level_count >= 3);
    host_system h = read_system(f);
    rng d = 1;
    float4 *values = ARRAY(f, float4, h.node_count);
    vec3 *expected = ARRAY(f, vec3, h.node_count);
    for (size_t i = 0; i < h.node_count - 1; i++) {
        xyz value = pack(vec_add(random_point(&d, 1), (vec3){1, 2, 3}));
        values[i] = (float4){value.x, value.y, value.z, 0};
        expected[i] = unpack(value);
    }
    device_buffer *nodes = UPLOAD(f, float4, h.node_count, values);
    assert_stage(f, clusters_sum(&f->job, s, nodes));
    sum_clusters(&h, expected);
    assert_near(largest_error(read_colors(f, nodes, h.node_count), expected, h.node_count), 0,
                ROUNDING);
}

static void limited_bounces_are_added_one_by_one(void **state) {
    fixture *f = *state;
    solve_hall(f, "0.8 0.6 0.3", 0.15);
    host_system h = read_system(f);
    vec3 *exitance[2] = {ARRAY(f, vec3, h.node_count), ARRAY(f, vec3, h.node_count)};
    for (int i = 0; i <= 3; i++) {
        sweep(&h, exitance[i % 2], exitance[1 - i % 2]);
        f->scene->solver.bounces = i + 1;
        vec3 *found = solve_for_reflected_light(f);
        for (size_t k = 0; k < h.patch_count; k++)
            found[k] = reflect(&h, k, found[k]);
        assert_near(largest_error(found, exitance[1 - i % 2], h.patch_count), 0, ROUNDING);
    }
}

/* Three sweeps, so that each buffer is both read and written. A value is rounded to 8 bits at the
 * start, in each level of clusters and in each sweep. */
static void each_sweep_adds_one_bounce(void **state) {
    fixture *f = *state;
    const transport *s = solve_hall(f, "0.8 0.6 0.3", 0.15);
    host_system h = read_system(f);
    vec3 *exitance[2] = {ARRAY(f, vec3, h.node_count), ARRAY(f, vec3, h.node_count)};
    float4 *first = ARRAY(f, float4, h.patch_count);
    for (size_t i = 0; i < h.patch_count; i++) {
        xyz value = pack(reflect(&h, i, (vec3){0, 0, 0}));
        first[i] = (float4){value.x, value.y, value.z, 0};
    }
    jacobi engine;
    assert_stage(f, jacobi_create(&f->job, s, &f->memory.device, &engine));
    assert_stage(f, jacobi_start(&f->job, &engine, UPLOAD(f, float4, h.patch_count, first)));
    for (size_t i = 0; i <= 3; i++) {
        sweep(&h, exitance[i % 2], exitance[1 - i % 2]);
        device_buffer *applied = UPLOAD(f, float4, h.patch_count, NULL);
        assert_stage(f, jacobi_apply(&f->job, &engine, applied));
        double roundings = (double)(1 + i * (s->level_count + 1));
        assert_near(largest_error(read_colors(f, applied, h.patch_count), exitance[1 - i % 2],
                                  h.patch_count),
                    0, roundings * 0x1p-8);
        assert_stage(f, jacobi_sweep(&f->job, &engine));
    }
}

static void the_residual_bounds_the_error(void **state) {
    static const char *const reflectances[] = {"0.3", "0.8", "0.95", "0.5 0.7 0.96", "0.98"};
    static const double tolerances[] = {5e-2, 1e-2, 2e-3, 1e-4};
    fixture *f = *state;
    for (size_t r = 0; r < COUNT_OF(reflectances); r++) {
        solve_hall(f, reflectances[r], 0.4);
        host_system h = read_system(f);
        const vec3 *exact = solve_exactly(f, &h);
        for (size_t t = 0; t < COUNT_OF(tolerances); t++) {
            f->scene->solver.tolerance = tolerances[t];
            vec3 *found = solve_for_reflected_light(f);
            for (size_t i = 0; i < h.patch_count; i++)
                found[i] = reflect(&h, i, found[i]);
            double off = largest_error(found, exact, h.patch_count), bound = f->stats.residual;
            if (!(bound <= tolerances[t] && off <= bound + ROUNDING))
                fail_msg("at reflectance %s and tolerance %g, the bound is %g and the error %g",
                         reflectances[r], tolerances[t], bound, off);
        }
    }
}

/* A noisy correction can make a whole white cavity negative. */
static void a_source_term_of_either_sign_converges(void **state) {
    fixture *f = *state;
    size_t count = solve_hall(f, "0.9", 0.4)->patch_count;
    radiosity *r = &f->simulation.radiosity;
    float4 *source = DOWNLOAD(f, float4, count, r->direct);
    for (size_t i = count / 2; i < count; i++)
        source[i] = (float4){.x = -30, .y = -30, .z = -30};
    host_system h = read_system(f);
    h.source = source;
    solve_for_reflected_light(f);
    assert_stage(f, radiosity_begin_correction(&f->job, r));
    fixture_check(f, buffer_write(r->source_term, 0, count, source, &f->error));
    assert_stage(f, radiosity_solve(&f->job, goal_for_gather(f->scene), NO_DEADLINE, r));
    assert_in_range(r->sweeps, 1, 200);
    const vec3 *exitance = read_colors(f, r->solver.exitance, count), *exact = solve_exactly(f, &h);
    for (size_t i = 0; i < count; i++)
        assert_true(sum_of_sizes(vec_sub(exitance[i], exact[i])) < 0.01 * 30);
}

static void blocks_of_links_give_the_same_bits_as_one(void **state) {
    fixture *f = *state;
    transport *s = solve_hall(f, "0.8 0.6 0.3", 0.25);
    assert_int_equal(s->block_count, 1);
    const uint *whole = read_system(f).links;
    const vec3 *expected = solve_for_reflected_light(f);

    uint64_t *limit = &f->device->info.max_buffer_bytes, real_limit = *limit;
    *limit = sizeof(uint) * LINKS_PER_ROW * s->patch_count * 2 / 7;
    lambert_status status =
        STAGE(&f->job, "links", links_build(&f->job, &f->simulation.geometry, NULL, s));
    *limit = real_limit;
    fixture_check(f, status);
    assert_int_equal(s->block_count, 4);
    assert_memory_equal(read_system(f).links, whole, sizeof(uint) * LINKS_PER_ROW * s->patch_count);
    assert_memory_equal(solve_for_reflected_light(f), expected, sizeof(vec3) * s->patch_count);
}

/* As when a preview's finishing is cancelled again and again. */
static void an_abandoned_lighting_keeps_no_more_memory(void **state) {
    fixture *f = *state;
    const transport *t = solve_hall(f, "0.5", 0.5);
    radiosity *r = &f->simulation.radiosity;
    uint64_t used_bytes[2];
    for (size_t i = 0; i < COUNT_OF(used_bytes); i++) {
        fixture_check(f, radiosity_reset(&f->job, t, r));
        assert_stage(f, radiosity_solve(&f->job, goal_for_gather(f->scene), NO_DEADLINE, r));
        fixture_check(f, radiosity_begin_correction(&f->job, r));
        used_bytes[i] = device_memory_use(f->job.device).used_bytes;
    }
    assert_int_equal(used_bytes[1], used_bytes[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        kernel_test(clusters_hold_the_mean_of_their_patches),
        kernel_test(limited_bounces_are_added_one_by_one),
        kernel_test(each_sweep_adds_one_bounce),
        kernel_test(the_residual_bounds_the_error),
        kernel_test(an_abandoned_lighting_keeps_no_more_memory),
        kernel_test(a_source_term_of_either_sign_converges),
        kernel_test(blocks_of_links_give_the_same_bits_as_one),
    };
    return RUN_KERNEL_TESTS(tests);
}
