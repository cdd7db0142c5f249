#include "bake/light/seams.h"

#include "bake/light/blur.h"
#include "base/morton.h"
#include "base/sort.h"

/* A larger difference, as a share of the sum, is no fault of the blur: a wall may stand there. */
#define MOST_STEP 0.06
#define SMOOTH_COSINE 0.98

/* Where less than this share of a texel's surroundings is seam, the change fades. */
#define FADING_SHARE 0.03

enum { MOST_PARTNERS = 8 };

typedef struct stitcher {
    const texel_map *map;
    xyz *lux;
    arena scratch;
    size_t count;
    keyed *rim;   /* the texels at the edges of islands, by voxel */
    xyz *changes; /* by texel: the sum of relative changes, and their number */
} stitcher;

static bool is_on_rim(const texel_map *map, size_t index) {
    bool apart = false;
    for (int axis = 0; axis < 2; axis++) {
        size_t stride = texel_stride(map, axis);
        apart |= index < stride || map->surveys[index].way[axis] == WAY_APART ||
                 map->surveys[index - stride].way[axis] == WAY_APART;
    }
    return apart && map->texels[index].face != NONE;
}

static void compare(const stitcher *t, uint a, uint b) {
    double first = luminance(unpack(t->lux[a])), second = luminance(unpack(t->lux[b]));
    double cosine = vec_dot(unpack(t->map->surveys[a].normal), unpack(t->map->surveys[b].normal));
    if (t->map->pocket_of[a] == t->map->pocket_of[b] || cosine < SMOOTH_COSINE ||
        fabs(second - first) >= MOST_STEP * (first + second))
        return;
    double step = (second - first) / (first + second);
    t->changes[a] = pack(vec_add(unpack(t->changes[a]), (vec3){step, 1, 0}));
    t->changes[b] = pack(vec_add(unpack(t->changes[b]), (vec3){-step, 1, 0}));
}

static lambert_status pair_up(const stitcher *t, double voxel_m, double shift,
                              lambert_error *error) {
    for (keyed *k = t->rim; k < t->rim + t->count; k++) {
        vec3 position = unpack(t->map->texels[k->value].position);
        k->key = morton_code(vec_step(position, (vec3){1, 1, 1}, shift * voxel_m), voxel_m);
    }
    TRY(sort_keyed(t->rim, t->count, error));
    for (size_t i = 0; i < t->count; i++)
        for (size_t k = i + 1;
             k < min_size(t->count, i + 1 + MOST_PARTNERS) && t->rim[k].key == t->rim[i].key; k++)
            compare(t, t->rim[i].value, t->rim[k].value);
    return LAMBERT_OK;
}

/* A seam may run along the side of the voxels, but not in two sets of them. */
static lambert_status stitch(stitcher *t, const float *widths, lambert_error *error) {
    const texel_map *map = t->map;
    double logs = 0;
    TRY(ALLOCATE(&t->scratch, t->rim, map->used, error));
    TRY(ALLOCATE(&t->scratch, t->changes, map->count, error));
    for (uint i = 0; i < map->count; i++)
        if (is_on_rim(map, i) && map->surveys[i].step > 0) {
            t->rim[t->count++].value = i;
            logs += logf(map->surveys[i].step);
        }
    for (int set = 0; set < 2 && t->count > 0; set++)
        TRY(pair_up(t, exp(logs / (double)t->count), 0.5 * set, error));
    TRY(texels_blur(map, widths, t->changes, error));
    for (size_t i = 0; i < map->count; i++)
        t->lux[i] = pack(
            vec_scale(unpack(t->lux[i]), 1 + t->changes[i].x / (t->changes[i].y + FADING_SHARE)));
    return LAMBERT_OK;
}

lambert_status texels_stitch(const texel_map *map, const float *widths, xyz *lux,
                             lambert_error *error) {
    stitcher t = {.map = map, .lux = lux};
    lambert_status status = stitch(&t, widths, error);
    arena_release(&t.scratch);
    return status;
}
