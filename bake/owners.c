#include "bake/owners.h"

#include "bake/atlas/pack.h"
#include "sim/kernels/records.h"

/* In texels. */
#define INSET 0.05

/* Shrinks a face about the centre of its inscribed circle. Returns the share of INSET that there
 * was room for. */
static double shrink(const face *f, point2 inner[3]) {
    point2 centre = {0, 0};
    double around = 1e-300;
    for (int i = 0; i < 3; i++) {
        double opposite = distance2d(f->at[(i + 1) % 3], f->at[(i + 2) % 3]);
        centre = (point2){centre.x + opposite * f->at[i].x, centre.y + opposite * f->at[i].y};
        around += opposite;
    }
    double radius = fabs(doubled_area(f->at[0], f->at[1], f->at[2])) / around;
    double moved = lesser(INSET / radius, 0.5);
    for (int i = 0; i < 3; i++)
        inner[i] = (point2){f->at[i].x + moved * (centre.x / around - f->at[i].x),
                            f->at[i].y + moved * (centre.y / around - f->at[i].y)};
    return moved * radius / INSET;
}

vec3 face_share(const face *f, point2 at) {
    vec3 share = shares_of(f->at, at);
    bool sound = fabs(share.x) + fabs(share.y) + fabs(share.z) < 1.001;
    return blend(f->share, sound ? share : (vec3){1.0 / 3, 1.0 / 3, 1.0 / 3});
}

vec3 anchor_share(const face *f, point2 at) {
    point2 inner[3];
    shrink(f, inner);
    return face_share(f, nearest_point(inner, at));
}

/* A sliver's points are all close to an edge, so it yields to a wider face nearby. */
static void claim(const sheet *s, uint32_t index, size_t size, uint32_t *owners, float *distances) {
    const face *f = &s->faces[index];
    double zoom = (double)size / (double)s->size, reach = PADDING_REACH * zoom;
    point2 inner[3], t[3];
    double handicap = INSET * (1 - shrink(f, inner));
    for (int i = 0; i < 3; i++)
        t[i] = (point2){f->at[i].x * zoom, f->at[i].y * zoom};
    for (run y = rows_reached(t, reach, size); y.first < y.end; y.first++)
        for (run x = columns_reached(t, y.first, reach, size); x.first < x.end; x.first++) {
            size_t texel = y.first * size + x.first;
            point2 at = texel_centre(s, size, x.first, y.first);
            float distance = (float)(distance2d(at, nearest_point(f->at, at)) + 4 * handicap);
            if (owners[texel] == NONE || distance < distances[texel]) {
                owners[texel] = index;
                distances[texel] = distance;
            }
        }
}

lambert_status owners_find(const sheet *s, size_t size, uint32_t *owners, lambert_error *error) {
    arena scratch = {0};
    float *distances;
    TRY(ALLOCATE(&scratch, distances, size * size, error));
    for (size_t i = 0; i < size * size; i++)
        owners[i] = NONE;
    for (uint32_t i = 0; i < s->face_count; i++)
        claim(s, i, size, owners, distances);
    arena_release(&scratch);
    return LAMBERT_OK;
}
