/* The texel-to-face map: faces are rasterised with padding, and the nearest wins each texel. */
#include "bake/lightmap_mesh.h"

#include <stdatomic.h>
#include <string.h>

#include "bake/atlas/atlas.h"
#include "base/threads.h"

/* How far a texel's sample point stays from the edges of its face, in texels. */
#define INSET 0.05

/* Shrinks a face about its incentre. Returns the fraction of INSET that there was room for. */
static double shrink(const face *f, point2 inner[3]) {
    point2 centre = {0, 0};
    double perimeter = 1e-300;
    for (int i = 0; i < 3; i++) {
        double opposite = distance2d(f->uv[(i + 1) % 3], f->uv[(i + 2) % 3]);
        centre = (point2){centre.x + opposite * f->uv[i].x, centre.y + opposite * f->uv[i].y};
        perimeter += opposite;
    }
    double radius = fabs(doubled_area(f->uv[0], f->uv[1], f->uv[2])) / perimeter;
    double moved = lesser(INSET / radius, 0.5);
    for (int i = 0; i < 3; i++)
        inner[i] = (point2){f->uv[i].x + moved * (centre.x / perimeter - f->uv[i].x),
                            f->uv[i].y + moved * (centre.y / perimeter - f->uv[i].y)};
    return moved * radius / INSET;
}

vec3 face_barycentrics(const face *f, point2 at) {
    vec3 bary = barycentrics(f->uv, at);
    bool inside = fabs(bary.x) + fabs(bary.y) + fabs(bary.z) < 1.001;
    return interpolate(f->bary, inside ? bary : (vec3){1.0 / 3, 1.0 / 3, 1.0 / 3});
}

vec3 inset_barycentrics(const face *f, point2 at) {
    point2 inner[3];
    shrink(f, inner);
    return face_barycentrics(f, nearest_point(inner, at));
}

/* ---- Rasterising, in bands of rows ---- */

enum { BANDS = 64 };

typedef struct rasteriser {
    const lightmap_mesh *mesh;
    size_t size;
    double scale; /* of the image over the atlas */
    span *rows;   /* by face */
    uint32_t *face_of;
    float *distances; /* by texel: to its face */
} rasteriser;

static void scale_face(const rasteriser *r, const face *f, point2 t[3]) {
    for (int i = 0; i < 3; i++)
        t[i] = (point2){f->uv[i].x * r->scale, f->uv[i].y * r->scale};
}

/* A sliver's points are all close to an edge, so a sliver yields to a wider face nearby. */
static void rasterise_face(const rasteriser *r, uint32_t index, span y) {
    const face *f = &r->mesh->faces[index];
    point2 inner[3], t[3];
    double penalty = 4 * INSET * (1 - shrink(f, inner));
    scale_face(r, f, t);
    for (; y.first < y.end; y.first++)
        for (span x = columns_reached(t, y.first, PADDING_REACH * r->scale, r->size);
             x.first < x.end; x.first++) {
            size_t texel = y.first * r->size + x.first;
            if (r->distances[texel] <= penalty)
                continue;
            point2 at = texel_centre(r->mesh, r->size, x.first, y.first);
            float distance = (float)(distance2d(at, nearest_point(f->uv, at)) + penalty);
            if (r->face_of[texel] == NONE || distance < r->distances[texel]) {
                r->face_of[texel] = index;
                r->distances[texel] = distance;
            }
        }
}

static void rasterise_band(const rasteriser *r, span band) {
    for (size_t i = band.first * r->size; i < band.end * r->size; i++) {
        r->face_of[i] = NONE;
        r->distances[i] = INFINITY;
    }
    for (uint32_t i = 0; i < r->mesh->face_count; i++) {
        span y = {max_size(r->rows[i].first, band.first), min_size(r->rows[i].end, band.end)};
        if (y.first < y.end)
            rasterise_face(r, i, y);
    }
}

static lambert_status rasterise(rasteriser *r, arena *scratch, lambert_error *error) {
    TRY(ALLOCATE_UNSET(scratch, r->distances, r->size * r->size, error));
    TRY(ALLOCATE_UNSET(scratch, r->rows, r->mesh->face_count, error));
    for (size_t i = 0; i < r->mesh->face_count; i++) {
        point2 t[3];
        scale_face(r, &r->mesh->faces[i], t);
        r->rows[i] = rows_reached(t, PADDING_REACH * r->scale, r->size);
    }
    IN_PARALLEL(r->size * r->size)
    for (size_t i = 0; i < BANDS; i++)
        rasterise_band(r, (span){r->size * i / BANDS, r->size * (i + 1) / BANDS});
    return LAMBERT_OK;
}

lambert_status face_map_build(const lightmap_mesh *lm, size_t size, uint32_t *face_of,
                              lambert_error *error) {
    arena scratch = {0};
    rasteriser r = {lm, size, .scale = (double)size / (double)lm->size};
    r.face_of = face_of;
    lambert_status status = rasterise(&r, &scratch, error);
    arena_release(&scratch);
    return status;
}

/* ---- Dilation ---- */

enum { NO_RING = 255 };

/* Gives an empty texel the value of a neighbour in the ring before, on an axis if it can. */
static void fill_from_ring(size_t size, size_t x, size_t y, unsigned char ring, atomic_uchar *rings,
                           float *values) {
    static const int steps[][2] = {{-1, 0},  {1, 0},  {0, -1}, {0, 1},
                                   {-1, -1}, {1, -1}, {-1, 1}, {1, 1}};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        size_t column = x + (size_t)steps[i][0], row = y + (size_t)steps[i][1];
        if (column < size && row < size && rings[row * size + column] < ring) {
            memcpy(&values[3 * (y * size + x)], &values[3 * (row * size + column)],
                   3 * sizeof *values);
            atomic_store_explicit(&rings[y * size + x], ring, memory_order_relaxed);
            return;
        }
    }
}

lambert_status face_map_dilate(const uint32_t *face_of, size_t size, float *values, arena *scratch,
                               lambert_error *error) {
    atomic_uchar *rings;
    TRY(ALLOCATE_UNSET(scratch, rings, size * size, error));
    IN_PARALLEL(size * size)
    for (size_t i = 0; i < size * size; i++)
        atomic_init(&rings[i], face_of[i] == NONE ? NO_RING : 0);
    for (int ring = 1; ring <= DILATED_RINGS; ring++) {
        IN_PARALLEL(size * size)
        for (size_t y = 0; y < size; y++)
            for (size_t x = 0; x < size; x++)
                if (rings[y * size + x] == NO_RING)
                    fill_from_ring(size, x, y, (unsigned char)ring, rings, values);
    }
    return LAMBERT_OK;
}
