/* Writes OBJ models face by face, and finds their view factors as a dense table. */
#ifndef TESTS_FACTORS_FIXTURE_H
#define TESTS_FACTORS_FIXTURE_H

#include <stdio.h>

#include "base/memory.h"
#include "tests/engine/fixture.h"

#define DRAFT "[solver]\nquality = draft\n"
#define MODEL "[model]\nfile = model.obj\n"

/* A writer of model.obj. */
typedef struct drawing {
    FILE *file;
    vec3 (*map_point)(vec3 point); /* transforms each vertex; may be NULL */
    int divisions;                 /* subdivisions along each edge of a quad */
} drawing;

drawing drawing_begin(void);
void drawing_end(drawing *d);
void draw_face(const drawing *d, const char *name, int count, const vec3 *corners);

/* Writes a parallelogram whose normal is edge1 x edge2. */
void draw_quad(const drawing *d, const char *name, vec3 corner, vec3 edge1, vec3 edge2);

/* Writes the walls of a room from the origin to `size`, in the order -x, +x, -y, +y, floor,
 * ceiling. `missing` and `reversed` have a bit for each wall. */
void draw_room(const drawing *d, vec3 size, unsigned missing, unsigned reversed);

typedef struct factor_table {
    size_t count;
    lambert_radiator *surfaces;
    double *factors;
    lambert_closure closure;
    lambert_stats stats;
    char warnings[2048];
} factor_table;

/* Finds the view factors of the fixture's scene, and asserts reciprocity and closure. The table is
 * valid until the next call. */
const factor_table *find_factors(const fixture *f, lambert_grouping by);

/* `to` may be the count of surfaces plus a loss. */
static inline double factor_of(const factor_table *t, size_t from, size_t to) {
    return t->factors[from * (t->count + LAMBERT_LOSSES) + to];
}

static inline double loss_of(const factor_table *t, size_t from, size_t loss) {
    return factor_of(t, from, t->count + loss);
}

#endif
