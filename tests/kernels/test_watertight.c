/* No ray leaves a closed surface, even one aimed at where its triangles meet. */
#include "tests/kernels/rays.h"
#include "tests/scene/vox_writer.h"

#include <string.h>

/* Too narrow a margin around slivers lets one ray in a million through. */
enum { FACES = 6, RAYS = 200000, SLIVER_RAYS = 3000000 };

typedef struct shape {
    int cuts[FACES]; /* squares along each face of a cube; unequal ones make T-junctions */
    bool is_bumpy;   /* blown up into a lumpy ball */
    bool is_turned;
} shape;

/* Faces compute a shared vertex from the same numbers, so it is the same to the last bit. */
static vec3 vertex_of(const shape *s, int face, int column, int row) {
    double p[3];
    p[face / 2] = face % 2 ? 1 : -1;
    p[(face / 2 + 1) % 3] = 2.0 * column / s->cuts[face] - 1;
    p[(face / 2 + 2) % 3] = 2.0 * row / s->cuts[face] - 1;
    vec3 point = {p[0], p[1], p[2]};
    if (s->is_bumpy)
        point = vec_scale(vec_unit(point), 1.2 + 0.2 * sin(9 * p[0] + 5 * p[1]) * cos(7 * p[2]));
    if (!s->is_turned)
        return point;
    vec3 u = vec_unit((vec3){3, 1, 2}), v = vec_unit(vec_cross(u, (vec3){1, 7, -2}));
    return (vec3){vec_dot(point, u), vec_dot(point, v), vec_dot(point, vec_cross(u, v))};
}

static const mesh *upload_shape(fixture *f, const shape *s) {
    static const int steps[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    size_t count = 0;
    for (int face = 0; face < FACES; face++)
        count += 2 * (size_t)s->cuts[face] * (size_t)s->cuts[face];
    vec3 *corners = ARRAY(f, vec3, 3 * count), *next = corners;
    for (int face = 0; face < FACES; face++)
        for (int square = 0, cuts = s->cuts[face]; square < cuts * cuts; square++)
            for (int i = 0; i < 6; i++)
                *next++ =
                    vertex_of(s, face, square % cuts + steps[i][0], square / cuts + steps[i][1]);
    return &upload_triangles(f, corners, count)->geometry.mesh;
}

/* From near the origin: a third of the rays go at a vertex, and the rest at a point on an edge. */
static void assert_watertight(fixture *f, const mesh *m, size_t rays) {
    rng d = 1;
    ray_batch v = ray_batch_create(f, rays);
    for (size_t i = 0; i < rays; i++) {
        size_t triangle = random_bits(&d) % m->count;
        int corner = (int)(random_bits(&d) % 3);
        vec3 a = mesh_corner(m, triangle, corner), b = mesh_corner(m, triangle, (corner + 1) % 3);
        vec3 target = vec_madd(a, vec_sub(b, a), i % 3 ? random_uniform(&d, 0, 1) : 0);
        xyz origin = pack(mesh_point(m, random_point(&d, 0.5)));
        v.rays[i] = (ray){origin, pack(vec_sub(target, unpack(origin)))};
    }
    ray_batch_trace(f, &v);
    size_t escaped = 0, unblocked = 0;
    for (size_t i = 0; i < rays; i++) {
        escaped += v.triangles[i] == NONE;
        unblocked += !v.occluded[i];
    }
    if (escaped || unblocked)
        fail_msg("of %zu rays, %zu escape, and %zu as shadow rays", rays, escaped, unblocked);
}

static void assert_nothing_escapes(fixture *f, const shape *s) {
    assert_watertight(f, upload_shape(f, s), RAYS);
}

/* An upright cube's triangles lie in the faces of their bounding boxes. */
static void an_upright_cube_is_watertight(void **state) {
    assert_nothing_escapes(*state, &(shape){.cuts = {7, 7, 7, 7, 7, 7}});
}

static void a_turned_cube_is_watertight(void **state) {
    assert_nothing_escapes(*state, &(shape){.cuts = {7, 7, 7, 7, 7, 7}, .is_turned = true});
}

static void a_turned_lumpy_ball_is_watertight(void **state) {
    shape ball = {.cuts = {24, 24, 24, 24, 24, 24}, .is_bumpy = true, .is_turned = true};
    assert_nothing_escapes(*state, &ball);
}

static void upright_t_junctions_are_watertight(void **state) {
    assert_nothing_escapes(*state, &(shape){.cuts = {1, 2, 3, 4, 5, 7}});
}

static void turned_t_junctions_are_watertight(void **state) {
    assert_nothing_escapes(*state, &(shape){.cuts = {1, 2, 3, 4, 5, 7}, .is_turned = true});
}

/* Stripes as long as a model can be, between rows of short pieces. */
static int striped(int x, int y, int z) {
    return (y + z) % 2 ? 8 : 9 + (int)(hash_bits((unsigned)(x / 3 + 256 * (y + 16 * z))) % 3);
}

static void merged_voxel_faces_are_watertight(void **state) {
    static const char *const scenes[] = {
        "[model]\nfile = beam.vox\n",
        "[model]\nfile = beam.vox\nrotation = 11 37 23\n",
        "[model]\nfile = beam.vox\nrotation = 0 30 0\nscale = 10\n",
    };
    lambert_error error;
    vox_writer w = {0};
    vox_model(&w, 256, 20, 20, striped);
    vox_transform(&w, 0, 1, "");
    vox_shape(&w, 1, 0);
    vox_save(&w, "beam.vox", 150);
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        assert_ok(lambert_write_file("beam.ini", scenes[i], strlen(scenes[i]), &error));
        assert_watertight(*state, &upload_file(*state, "beam.ini")->geometry.mesh, SLIVER_RAYS);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        kernel_test(an_upright_cube_is_watertight),
        kernel_test(a_turned_cube_is_watertight),
        kernel_test(a_turned_lumpy_ball_is_watertight),
        kernel_test(upright_t_junctions_are_watertight),
        kernel_test(turned_t_junctions_are_watertight),
        kernel_test(merged_voxel_faces_are_watertight),
    };
    return RUN_KERNEL_TESTS(tests);
}
