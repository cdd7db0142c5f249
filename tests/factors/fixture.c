#include "tests/factors/fixture.h"

#include <string.h>

drawing drawing_begin(void) {
    drawing d = {fopen("model.obj", "w"), .divisions = 1};
    assert_non_null(d.file);
    return d;
}

void drawing_end(drawing *d) {
    assert_int_equal(fclose(d->file), 0);
}

void draw_face(const drawing *d, const char *name, int count, const vec3 *corners) {
    for (int i = 0; i < count; i++) {
        vec3 p = d->map_point ? d->map_point(corners[i]) : corners[i];
        fprintf(d->file, "v %.6f %.6f %.6f\n", p.x, p.y, p.z);
    }
    fprintf(d->file, "usemtl %s\nf", name);
    for (int i = count; i > 0; i--)
        fprintf(d->file, " -%d", i);
    fputc('\n', d->file);
}

void draw_quad(const drawing *d, const char *name, vec3 corner, vec3 edge1, vec3 edge2) {
    vec3 a = vec_scale(edge1, 1.0 / d->divisions), b = vec_scale(edge2, 1.0 / d->divisions);
    for (int i = 0; i < d->divisions; i++)
        for (int k = 0; k < d->divisions; k++) {
            vec3 p = vec_madd(vec_madd(corner, a, i), b, k);
            draw_face(d, name, 4,
                      (vec3[]){p, vec_add(p, a), vec_add(vec_add(p, a), b), vec_add(p, b)});
        }
}

void draw_room(const drawing *d, vec3 size, unsigned missing, unsigned reversed) {
    static const char *const names[] = {"west", "east", "south", "north", "floor", "ceiling"};
    vec3 edges[] = {{size.x, 0, 0}, {0, size.y, 0}, {0, 0, size.z}};
    for (unsigned i = 0; i < 6; i++) {
        unsigned axis = i / 2, is_swapped = (i ^ reversed >> i) & 1;
        if (!(missing >> i & 1))
            draw_quad(d, names[i], vec_scale(edges[axis], i % 2),
                      edges[(axis + 1 + is_swapped) % 3], edges[(axis + 2 - is_swapped) % 3]);
    }
}

static void keep_warning(void *user, const char *message) {
    factor_table *t = user;
    size_t used = strlen(t->warnings);
    snprintf(t->warnings + used, sizeof t->warnings - used, "%s\n", message);
}

static void assert_reciprocity_and_closure(const factor_table *t) {
    for (size_t from = 0; from < t->count; from++) {
        double sum = 0, area_m2 = t->surfaces[from].area_m2;
        for (size_t to = 0; to < t->count + LAMBERT_LOSSES; to++) {
            double factor = factor_of(t, from, to);
            assert_true(factor >= 0 && factor <= 1);
            if (to < t->count)
                assert_near(area_m2 * factor, t->surfaces[to].area_m2 * factor_of(t, to, from),
                            1e-6 * area_m2 * factor);
            sum += factor;
        }
        assert_near(sum, area_m2 > 0, 1e-6);
    }
}

const factor_table *find_factors(const fixture *f, lambert_grouping by) {
    static arena memory;
    static factor_table t;
    arena_release(&memory);
    t = (factor_table){0};
    lambert_error error;
    lambert_factor_options options = lambert_factor_defaults();
    options.by = by;
    options.listener = (lambert_listener){.warning = keep_warning, .user = &t};
    lambert_factors *factors;
    assert_ok(lambert_view_factors(f->device, f->scene, &options, &factors, &error));
    const lambert_radiator *surfaces = lambert_factors_surfaces(factors, &t.count);
    size_t columns = t.count + LAMBERT_LOSSES;
    lambert_factor *row;
    assert_ok(ALLOCATE(&memory, row, columns, &error));
    assert_ok(ALLOCATE(&memory, t.surfaces, t.count, &error));
    assert_ok(ALLOCATE(&memory, t.factors, t.count * columns, &error));
    for (size_t from = 0; from < t.count; from++) {
        t.surfaces[from] = surfaces[from];
        for (size_t i = 0, count = lambert_factors_row(factors, from, row); i < count; i++)
            t.factors[from * columns + row[i].to] = row[i].factor;
    }
    t.closure = lambert_factors_closure(factors);
    t.stats = lambert_factors_stats(factors);
    lambert_factors_destroy(&factors);
    assert_reciprocity_and_closure(&t);
    return &t;
}
