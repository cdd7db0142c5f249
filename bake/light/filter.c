/* Lightmap filters: diffusion blur, denoising from two half estimates, seam stitching and dilation.
 * A blur moves light only between connected texels, and conserves it. */
#include "bake/light/light.h"

#include <stdatomic.h>
#include <string.h>

#include "base/sort.h"
#include "base/threads.h"

/* ---- Blur ----
 * An implicit step of diffusion along a line is a tridiagonal system, so its cost does not depend
 * on the width. A few steps are close to a Gaussian. */

enum { BLUR_STEPS = 2 };

/* The denoiser tries wider blurs, each twice the last. A blur is judged over twice its width, and
 * is accepted in full where it changes the light by at most NOISE_MARGIN times the noise's
 * variance. */
enum { WIDER_BLURS = 2 };
#define NOISE_MARGIN 1.5

enum { MAX_LINES = 64 };

/* The lines that one thread solves together: a few rows hide each other's latency, and many columns
 * fill whole cache lines. */
static const size_t LINES_AT_ONCE[2] = {4, MAX_LINES};

/* Adding and subtracting this turns a subnormal number, which is slow, into 0. */
#define FLUSH 1e-30F

lambert_status filter_init(texel_filter *f, const texel_map *map, lambert_error *error) {
    f->map = map;
    TRY(ALLOCATE(&f->memory, f->widths, map->count, error));
    TRY(ALLOCATE_UNSET(&f->memory, f->light, map->count, error));
    TRY(ALLOCATE_UNSET(&f->memory, f->pairs, map->count, error));
    TRY(ALLOCATE_UNSET(&f->memory, f->weights, map->count, error));
    TRY(ALLOCATE_UNSET(&f->memory, f->joins, map->count, error));
    TRY(ALLOCATE_UNSET(&f->memory, f->factors, map->count, error));
    IN_PARALLEL(map->count)
    for (size_t i = 0; i < map->count; i++)
        f->joins[i] = (unsigned char)(is_connected(map, i, 0) | is_connected(map, i, 1) << 1);
    return LAMBERT_OK;
}

static inline void add_scaled(float *to, const float *from, float weight, float scale,
                              size_t channels) {
    float sum[4];
    for (size_t c = 0; c < channels; c++)
        sum[c] = (to[c] + weight * from[c]) * scale + FLUSH - FLUSH;
    memcpy(to, sum, channels * sizeof *sum);
}

/* Solves some lines along an axis. The conductance between two texels is their squared width. */
static inline void diffuse(const texel_filter *f, int axis, span lines, float rate, float *values,
                           size_t channels) {
    size_t size = f->map->size, count = lines.end - lines.first;
    size_t along = texel_stride(f->map, axis), across = texel_stride(f->map, !axis);
    const float *widths = f->widths;
    const unsigned char *joins = f->joins;
    float *factors = f->factors, conductances[MAX_LINES] = {0}, kept[MAX_LINES] = {0};
    for (size_t k = 0; k < size; k++)
        for (size_t l = 0, i = lines.first * across + k * along; l < count; l++, i += across) {
            float before = conductances[l], after = 0;
            if (joins[i] >> axis & 1) {
                float width = widths[i] < widths[i + along] ? widths[i] : widths[i + along];
                after = rate * width * width;
            }
            float scale = 1 / (1 + after + before * kept[l]);
            factors[i] = after * scale;
            kept[l] = 1 - after * scale;
            conductances[l] = after;
            add_scaled(&values[channels * i], &values[channels * (k ? i - along : i)], before,
                       scale, channels);
        }
    for (size_t k = size - 1; k-- > 0;)
        for (size_t l = 0, i = lines.first * across + k * along; l < count; l++, i += across)
            add_scaled(&values[channels * i], &values[channels * (i + along)], factors[i], 1,
                       channels);
}

/* Each number of channels gets code of its own. */
static void blur(const texel_filter *f, double factor, bool is_light) {
    float rate = (float)(factor * factor / (2 * BLUR_STEPS));
    for (int step = 0; step < 2 * BLUR_STEPS; step++) {
        size_t size = f->map->size, at_once = LINES_AT_ONCE[step % 2];
        IN_PARALLEL(f->map->count)
        for (size_t first = 0; first < size; first += at_once) {
            span lines = {first, min_size(first + at_once, size)};
            if (is_light)
                diffuse(f, step % 2, lines, rate, &f->light->x, 4);
            else
                diffuse(f, step % 2, lines, rate, &f->pairs->x, 2);
        }
    }
}

void blur_light(const texel_filter *f, double factor) {
    blur(f, factor, true);
}

void blur_pairs(const texel_filter *f, double factor) {
    blur(f, factor, false);
}

/* ---- Denoising ----
 * The filter's weights are what is left for wider blurs. */

static void add_part(float4 part, float weight, xyz *lux, float *noise) {
    *lux = (xyz){lux->x + weight * part.x, lux->y + weight * part.y, lux->z + weight * part.z};
    *noise += weight * part.w;
}

/* Doubles the width of the blur, from `factor` times the widths, and adds the sharper light to
 * `lux` where the wider blur loses detail. The pairs are its squared changes to light and noise. */
static void widen(const texel_filter *f, double factor, float4 *sharper, xyz *lux, float *noise) {
    size_t count = f->map->count;
    IN_PARALLEL(count)
    for (size_t i = 0; i < count; i++)
        sharper[i] = f->light[i];
    blur_light(f, sqrt(3) * factor);
    IN_PARALLEL(count)
    for (size_t i = 0; i < count; i++) {
        float wider = luminance_of(f->light[i]), inverse = 1 / (wider + FLUSH);
        float change = (luminance_of(sharper[i]) - wider) * inverse;
        float noise_change = (sharper[i].w - f->light[i].w) * inverse;
        f->pairs[i] = (value_pair){change * change, noise_change * noise_change};
    }
    blur_pairs(f, 4 * factor);
    IN_PARALLEL(count)
    for (size_t i = 0; i < count; i++) {
        double detail = 1 - NOISE_MARGIN * f->pairs[i].y / (f->pairs[i].x + FLUSH);
        float weight = f->weights[i] * (float)clamp(detail, 0, 1);
        add_part(sharper[i], weight, &lux[i], &noise[i]);
        f->weights[i] -= weight;
    }
}

lambert_status filter_add_denoised(const texel_filter *f, xyz *lux, float *noise,
                                   lambert_error *error) {
    size_t count = f->map->count;
    arena scratch = {0};
    float4 *sharper;
    TRY(ALLOCATE_UNSET(&scratch, sharper, count, error));
    IN_PARALLEL(count)
    for (size_t i = 0; i < count; i++)
        f->weights[i] = 1;
    blur_light(f, 1);
    for (int i = 0; i < WIDER_BLURS; i++)
        widen(f, 1 << i, sharper, lux, noise);
    IN_PARALLEL(count)
    for (size_t i = 0; i < count; i++)
        add_part(f->light[i], f->weights[i], &lux[i], &noise[i]);
    arena_release(&scratch);
    return LAMBERT_OK;
}

/* ---- Seams ---- */

/* A step across a seam above this fraction of the sum may be a wall's doing, and not the blur's. */
#define MAX_STEP 0.06

/* The most that the shading normals on the two sides of a seam differ, in radians. */
#define SMOOTH_TURN 0.2

/* The correction fades where less than this fraction of a texel's surroundings is seam. */
#define FADING_FRACTION 0.03

enum { MAX_PARTNERS = 8 };

/* The filter's pairs are each texel's sum of relative changes, and their number. */
typedef struct stitcher {
    const texel_filter *filter;
    const texel_map *map;
    xyz *lux;
    arena scratch;
    double voxel_m, shift;
    bool *is_border;         /* by texel: at the edge of its island */
    atomic_bool *has_border; /* a hash table of voxels, with a slot for each texel */
    bool *is_near;           /* by texel: in such a voxel */
    keyed *near;             /* those texels, by voxel */
} stitcher;

static bool is_on_border(const texel_map *map, size_t index) {
    bool apart = false;
    for (int axis = 0; axis < 2; axis++) {
        size_t stride = texel_stride(map, axis);
        apart |= index < stride || map->info[index].adjacency[axis] == ADJACENCY_NONE ||
                 map->info[index - stride].adjacency[axis] == ADJACENCY_NONE;
    }
    return apart;
}

/* Adds the change that would bring texel `a` to its mean with `b`. */
static void compare(const stitcher *t, uint a, uint b) {
    if (t->map->component_of[a] == t->map->component_of[b] || !(t->is_border[a] || t->is_border[b]))
        return;
    double first = luminance(unpack(t->lux[a])), second = luminance(unpack(t->lux[b]));
    const signed char *p = t->map->info[a].normal, *q = t->map->info[b].normal;
    if (vec_length((vec3){p[0] - q[0], p[1] - q[1], p[2] - q[2]}) > SMOOTH_TURN * BYTE_STEPS ||
        fabs(second - first) >= MAX_STEP * (first + second))
        return;
    t->filter->pairs[a].x += (float)((second - first) / (first + second));
    t->filter->pairs[a].y++;
}

static uint64_t voxel_of(const stitcher *t, size_t index) {
    vec3 position = unpack(t->map->texels[index].position);
    return morton_code(vec_madd(position, (vec3){1, 1, 1}, t->shift * t->voxel_m), t->voxel_m);
}

static atomic_bool *slot_of(const stitcher *t, size_t index) {
    return &t->has_border[(hash_bits(voxel_of(t, index)) >> 32) * t->map->count >> 32];
}

static lambert_status list_near_borders(stitcher *t, size_t *count, lambert_error *error) {
    size_t texels = t->map->count, chunks = chunk_count(texels);
    uint firsts[MAX_CHUNKS];
    memset(t->has_border, 0, texels * sizeof *t->has_border);
    IN_PARALLEL(texels)
    for (size_t i = 0; i < texels; i++)
        if (t->is_border[i])
            atomic_store_explicit(slot_of(t, i), true, memory_order_relaxed);
    IN_PARALLEL(texels)
    for (size_t chunk = 0; chunk < chunks; chunk++) {
        uint found = 0;
        FOR_CHUNK (i, texels, chunk)
            found += t->is_near[i] =
                t->is_border[i] || (texel_step(t->map, i) > 0 && *slot_of(t, i));
        firsts[chunk] = found;
    }
    *count = exclusive_prefix_sum(firsts, chunks);
    TRY(RESERVE(&t->scratch, t->near, *count, error));
    IN_PARALLEL(texels)
    for (size_t chunk = 0; chunk < chunks; chunk++) {
        keyed *next = t->near + firsts[chunk];
        FOR_CHUNK (i, texels, chunk)
            if (t->is_near[i])
                *next++ = (keyed){hash_bits(voxel_of(t, i)) >> 24, (uint)i};
    }
    return sort_keyed(t->near, *count, error);
}

static lambert_status compare_in_voxels(stitcher *t, lambert_error *error) {
    size_t count;
    TRY(list_near_borders(t, &count, error));
    IN_PARALLEL(count)
    for (size_t i = 0; i < count; i++)
        for (size_t k = i - min_size(i, MAX_PARTNERS); k < min_size(count, i + 1 + MAX_PARTNERS);
             k++)
            if (k != i && t->near[k].key == t->near[i].key)
                compare(t, t->near[i].value, t->near[k].value);
    return LAMBERT_OK;
}

/* The geometric mean of the sides of some texels; 0 if none has an area. */
static double typical_step(const texel_map *map) {
    size_t samples = min_size(map->count, 1 << 14);
    double logs = 0, count = 0;
    for (size_t i = 0; i < samples; i++) {
        double step_m = texel_step(map, stratified_index(i, samples, map->count));
        logs += step_m > 0 ? log(step_m) : 0;
        count += step_m > 0;
    }
    return count > 0 ? exp(logs / count) : 0;
}

/* Border texels are paired by voxel with those of another island: of its border where two islands
 * abut, and of its inside where they overlap. A seam may run along the voxels' sides, so a second
 * grid is shifted by half a voxel. */
static lambert_status stitch(stitcher *t, lambert_error *error) {
    size_t count = t->map->count;
    value_pair *changes = t->filter->pairs;
    TRY(ALLOCATE_UNSET(&t->scratch, t->is_border, count, error));
    TRY(ALLOCATE_UNSET(&t->scratch, t->is_near, count, error));
    TRY(ALLOCATE_UNSET(&t->scratch, t->has_border, count, error));
    IN_PARALLEL(count)
    for (size_t i = 0; i < count; i++) {
        t->is_border[i] = texel_step(t->map, i) > 0 && is_on_border(t->map, i);
        changes[i] = (value_pair){0};
    }
    for (int set = 0; set < 2 && t->voxel_m > 0; set++) {
        t->shift = 0.5 * set;
        TRY(compare_in_voxels(t, error));
    }
    blur_pairs(t->filter, 1);
    IN_PARALLEL(count)
    for (size_t i = 0; i < count; i++)
        t->lux[i] =
            pack(vec_scale(unpack(t->lux[i]), 1 + changes[i].x / (changes[i].y + FADING_FRACTION)));
    return LAMBERT_OK;
}

lambert_status filter_stitch(const texel_filter *f, xyz *lux, lambert_error *error) {
    stitcher t = {f, f->map, lux, .voxel_m = typical_step(f->map)};
    lambert_status status = stitch(&t, error);
    arena_release(&t.scratch);
    return status;
}

/* ---- Dilation and leaks ---- */

/* A wall separates light from dark if one side has this many times the light of the other. */
#define WALL_CONTRAST 16

/* The texel one step along an axis on the same surface, or NONE. */
static uint neighbour(const texel_map *map, uint index, int axis, int step) {
    if (index == NONE || step == 0)
        return index;
    size_t stride = texel_stride(map, axis), next = step > 0 ? index + stride : index - stride;
    bool joined =
        next < map->count && map->info[min_size(index, next)].adjacency[axis] != ADJACENCY_NONE;
    return joined ? (uint)next : NONE;
}

/* Fills a hidden texel from its neighbours in earlier rings. `rings` is 0 for a texel that is still
 * hidden, and 1 for a texel that never was. */
static void fill_texel(const texel_map *map, uint index, uint8_t ring, atomic_uchar *rings,
                       xyz *lux) {
    vec3 sum = {0};
    double weights = 0;
    for (int i = 0; i < 9; i++) {
        uint other = neighbour(map, neighbour(map, index, 0, i % 3 - 1), 1, i / 3 - 1);
        uint8_t earlier = other == NONE ? 0 : rings[other];
        if (earlier == 0 || earlier == ring)
            continue;
        double weight = i % 2 ? 4 : 1;
        sum = vec_madd(sum, unpack(lux[other]), weight);
        weights += weight;
    }
    if (weights > 0) {
        lux[index] = pack(vec_scale(sum, 1 / weights));
        rings[index] = ring;
    }
}

static void dilate(const texel_map *map, atomic_uchar *rings, xyz *lux) {
    IN_PARALLEL(map->count)
    for (size_t i = 0; i < map->count; i++)
        atomic_init(&rings[i], !is_inside_solid(component_at(map, i)) && !map->info[i].covered);
    for (int ring = 2; ring < 2 + DILATED_RINGS; ring++) {
        IN_PARALLEL(map->count)
        for (size_t i = 0; i < map->count; i++)
            if (rings[i] == 0)
                fill_texel(map, (uint)i, (uint8_t)ring, rings, lux);
    }
}

/* Where a wall separates a bright texel from a dark one, darkens the texels that filtering would
 * mix with the dark side. */
static void fix_leak(const texel_map *map, uint index, int axis, const xyz *before, xyz *lux) {
    uint ends[] = {index, neighbour(map, index, axis, 1)};
    double first = luminance(unpack(before[ends[0]])), second = luminance(unpack(before[ends[1]]));
    double limit = WALL_CONTRAST * lesser(first, second);
    if (greater(first, second) <= limit)
        return;
    for (int i = 0; i < 6; i++) {
        uint other = neighbour(map, ends[i % 2], !axis, i / 2 - 1);
        if (other != NONE && luminance(unpack(lux[other])) > limit)
            lux[other] = before[ends[second < first]];
    }
}

lambert_status texels_fix_leaks(const texel_map *map, xyz *lux, arena *scratch,
                                lambert_error *error) {
    atomic_uchar *rings;
    xyz *before;
    uint32_t *face_of;
    TRY(ALLOCATE_UNSET(scratch, rings, map->count, error));
    TRY(ALLOCATE_UNSET(scratch, before, map->count, error));
    TRY(ALLOCATE_UNSET(scratch, face_of, map->count, error));
    dilate(map, rings, lux);
    IN_PARALLEL(map->count)
    for (size_t i = 0; i < map->count; i++) {
        before[i] = lux[i];
        face_of[i] = map->texels[i].face;
    }
    for (uint i = 0; i < map->count; i++)
        for (int axis = 0; axis < 2; axis++)
            if (is_blocked(map->info[i].adjacency[axis]) && rings[i] &&
                rings[i + texel_stride(map, axis)])
                fix_leak(map, i, axis, before, lux);
    return face_map_dilate(face_of, map->size, &lux->x, scratch, error);
}
