/* Patches cover both sides of every surface, and nothing joins the two sides of a wall. */
#include <stdio.h>

#include "tests/kernels/fixture.h"
#include "tests/kernels/matrix.h"

#define DRAFT "[solver]\nquality = draft\nbounces = 0\n"
#define LAMP "[light lamp]\nposition = 0.7 0.6 0.8\nintensity = 100\n"
/* Patches are fine only where something looks. */
#define CAMERA "[camera]\nposition = 0.2 0.3 0.5\ntarget = 3 2 1\n"

static const patch *read_patches(fixture *f) {
    return DOWNLOAD(f, patch, f->simulation.transport.patch_count, f->simulation.transport.patches);
}

static void assert_both_sides_covered(fixture *f, double area_m2) {
    const patch *patches = read_patches(f);
    double sum_m2 = 0;
    for (uint i = 0; i < f->simulation.transport.patch_count; i++) {
        assert_true(patches[i].area > 0);
        sum_m2 += patches[i].area;
    }
    assert_near(sum_m2, 2 * area_m2, 1e-4 * area_m2);
}

static void patches_cover_flat_shapes(void **state) {
    solve_text(*state, DRAFT LAMP CAMERA
               "[room hall]\nmin = 0 0 0\nmax = 5 4 3\n"
               "[box crate]\nmin = 1 1 1\nmax = 2 1.5 1.25\n"
               "[quad sail]\ncorner = 3 1 1\nedge1 = 1 0.5 1\nedge2 = -0.5 1 0\n");
    assert_both_sides_covered(*state, 94 + 1.75 + 1.5 * sqrt(1.25));
}

static void patches_cover_a_turned_sphere(void **state) {
    const lambert_scene *scene =
        solve_text(*state,
                   DRAFT "[model ball]\nfile = %s/tests/cases/sphere-emitters/model.obj\n"
                         "rotation = 20 35 50\n",
                   SOURCE_DIR)
            ->scene;
    double area_m2 = 0;
    for (size_t i = 0; i < scene->triangle_count; i++) {
        const uint32_t *vertex = scene->triangles[i].vertex;
        vec3 a = scene->positions[vertex[0]], b = scene->positions[vertex[1]];
        area_m2 +=
            vec_length(vec_cross(vec_sub(b, a), vec_sub(scene->positions[vertex[2]], a))) / 2;
    }
    assert_both_sides_covered(*state, area_m2);
}

/* Eight ramps in a zigzag, as in a car park. They join, and all lie within 20 degrees. */
static void patches_cover_ramps_above_each_other(void **state) {
    char ramps[1024];
    for (int i = 0, used = 0; i < 8; i++)
        used += snprintf(ramps + used, sizeof ramps - (size_t)used,
                         "[quad %d]\ncorner = %d 0 %d\nedge1 = %d 0 1\nedge2 = 0 4 0\n", i,
                         i % 2 * 8, i, i % 2 ? -8 : 8);
    solve_text(*state, DRAFT "%s", ramps);
    assert_both_sides_covered(*state, 8 * 4 * sqrt(65));
}

/* A room of 4 by 3 by 2 metres, cut by a thin wall at x = start + y * slant_y + z * slant_z. */
typedef struct wall {
    double start, slant_y, slant_z;
} wall;

enum { OUTSIDE = 1, LEFT = 2, RIGHT = 4 };

static unsigned place_of(vec3 p, wall w) {
    if (p.x < 0 || p.x > 4 || p.y < 0 || p.y > 3 || p.z < 0 || p.z > 2)
        return OUTSIDE;
    return p.x < w.start + p.y * w.slant_y + p.z * w.slant_z ? LEFT : RIGHT;
}

/* For each node of the cluster hierarchy, the places of all its sample points. */
static const unsigned *find_places(fixture *f, wall w) {
    const transport *s = &f->simulation.transport;
    const patch *patches = read_patches(f);
    const parent_link *parent_links =
        DOWNLOAD(f, parent_link, node_count_of(s) - 1, s->parent_links);
    unsigned *places = ARRAY(f, unsigned, node_count_of(s));
    size_t point_count = 0;
    for (uint i = 0; i < s->patch_count; i++)
        point_count = max_size(point_count, patches[i].first_point + patches[i].point_count);
    const surface_point *points = DOWNLOAD(f, surface_point, point_count, s->points);
    for (uint i = 0; i < s->patch_count; i++)
        for (uint k = 0; k < patches[i].point_count; k++) {
            vec3 at = vec_add(f->simulation.geometry.mesh.centre,
                              unpack(points[patches[i].first_point + k].position));
            for (uint node = i; node != NONE; node = parent_links[node].parent)
                places[node] |= place_of(at, w);
        }
    places[node_count_of(s) - 1] = OUTSIDE; /* the sky */
    return places;
}

static void assert_sealed(fixture *f, wall w) {
    const transport *s =
        &solve_text(f,
                    DRAFT LAMP CAMERA
                    "[camera beyond]\nposition = 3.8 0.3 0.5\ntarget = 1 2 1\n"
                    "[room hall]\nmin = 0 0 0\nmax = 4 3 2\n"
                    "[quad wall]\ncorner = %g 0 0\nedge1 = %g 3 0\nedge2 = %g 0 2\n",
                    w.start, 3 * w.slant_y, 2 * w.slant_z)
             ->transport;
    assert_true(s->level_count >= 2);
    const unsigned *places = find_places(f, w);
    for (size_t node = 0; node < node_count_of(s); node++)
        if (places[node] != OUTSIDE && places[node] != LEFT && places[node] != RIGHT)
            fail_msg("node %zu, above %u patches, lies in places %u", node, s->patch_count,
                     places[node]);

    lambert_error error;
    uint *links;
    assert_ok(matrix_read(s, &f->memory.host, &links, &error));
    for (size_t i = 0; i < (size_t)s->patch_count * LINKS_PER_ROW; i++) {
        assert_in_range(links[i], 0, node_count_of(s) - 1);
        assert_int_equal(places[links[i]], places[i / LINKS_PER_ROW]);
    }
}

static void no_patch_cluster_or_link_spans_a_square_wall(void **state) {
    assert_sealed(*state, (wall){2, 0, 0});
    assert_sealed(*state, (wall){1.37, 0, 0});
}

static void no_patch_cluster_or_link_spans_a_slanted_wall(void **state) {
    assert_sealed(*state, (wall){1.6, 0.25, 0});
    assert_sealed(*state, (wall){0.9, 0.3, 0.8});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        kernel_test(patches_cover_flat_shapes),
        kernel_test(patches_cover_a_turned_sphere),
        kernel_test(patches_cover_ramps_above_each_other),
        kernel_test(no_patch_cluster_or_link_spans_a_square_wall),
        kernel_test(no_patch_cluster_or_link_spans_a_slanted_wall),
    };
    return RUN_KERNEL_TESTS(tests);
}
