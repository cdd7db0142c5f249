/* Photometric luminaires: lookup in C-gamma intensity tables, and Gauss quadrature over the
 * luminous opening. A luminaire's frame has x towards C0, y towards C90 and z along its axis. */

/* The most quadrature points along a side of an opening, or around a round one. */
#define MAX_OPENING_POINTS 32

/* A side shorter than POINT_SIZE takes one quadrature point, and a longer one two for each
 * PAIR_SIZE. Both are relative to the receiver's distance, for a beam as wide as a diffuse one, and
 * keep the error near 0.1 %. */
#define POINT_SIZE 0.08F
#define PAIR_SIZE 0.5F

/* That holds for a smooth table, but a kink can leave a few percent. So a receiver with many
 * samples shifts the points at random, which leaves no bias. Where it sums a lamp just once, it
 * takes this many times the points along each side. */
#define SUMMING_FINENESS 8

/* Where the two-point Gauss rule has its first point, in its half of the interval. */
#define GAUSS_SHIFT 0.4226497F

/* A receiver is kept this fraction of the opening's size away, or single quadrature points would
 * show as bright spots. */
#define MIN_OPENING_DISTANCE 0.05F

static inline bool is_photometric(__global const lamp *l) {
    return HAS(FEATURE_LUMINAIRES) && l->table != NONE;
}

static inline float3 c90_of(__global const lamp *l) {
    return cross(unpack(l->c0), unpack(l->direction));
}

static inline float3 in_frame(__global const lamp *l, float3 v) {
    return (float3)(dot(v, unpack(l->c0)), dot(v, c90_of(l)), dot(v, unpack(l->direction)));
}

/* The fraction of a lamp's light on a patch that photons bring; shadow rays bring the rest. Photons
 * take over where one patch catches so much of the beam that its few points would misjudge it.
 * `solid_angle` is the patch's, times the table's value in that direction if any. */
static inline float photon_fraction(const world *w, __global const lamp *l, float solid_angle) {
    float least = GREATER(0.002F, 16.0F / w->setup->photons_per_lamp);
    return saturate(solid_angle / l->steradians / least - 1);
}

/* ---- Tables ---- */

/* The interval of an ascending list that holds `wanted`, and the position in it from 0 to 1. */
static inline uint find_interval(__global const float *list, uint count, float wanted, float *t) {
    uint low = 0;
    for (uint steps = count - 1; steps > 1; steps -= steps / 2)
        low += list[low + steps / 2] <= wanted ? steps / 2 : 0;
    *t = saturate((wanted - list[low]) / GREATER(list[low + 1] - list[low], FLT_MIN));
    return low;
}

/* The intensity, relative to the peak, along a vector in the luminaire's frame. */
static inline float table_value(const world *w, __global const lamp *l, float3 direction) {
    __global const float *rings = w->tables + l->table;
    __global const float *planes = rings + 3 * l->ring_count, *values = planes + l->plane_count;
    float gamma = angle_of((float2)(direction.z, sqrt(dot(direction.xy, direction.xy)))), outward,
          around;
    if (gamma < rings[0] || gamma > rings[l->ring_count - 1])
        return 0;
    values += find_interval(rings, l->ring_count, gamma, &outward);
    if (l->plane_count == 1)
        return mix(values[0], values[1], outward);
    values +=
        find_interval(planes, l->plane_count, angle_of(direction.xy), &around) * l->ring_count;
    __global const float *next = values + l->ring_count;
    return mix(mix(values[0], values[1], outward), mix(next[0], next[1], outward), around);
}

/* Draws a versine from the table's envelope. `steradians` is the inverse of its density. */
static inline float draw_versine(const world *w, __global const lamp *l, float u,
                                 float *steradians) {
    __global const float *versines = w->tables + l->table + l->ring_count;
    __global const float *within = versines + l->ring_count;
    float t;
    uint ring = find_interval(within, l->ring_count, u, &t);
    float band = versines[ring + 1] - versines[ring];
    *steradians = 2 * M_PI_F * band / (within[ring + 1] - within[ring]);
    return versines[ring] + band * t;
}

/* ---- Openings ----
 * The unit square maps to an opening with uniform density. Its coordinates run along the sides or,
 * for a round opening, are the squared radius and the angle in turns. */

static inline bool has_opening(__global const lamp *l) {
    return HAS(FEATURE_LUMINAIRES) && l->half_size[0] + l->half_size[1] > 0;
}

static inline bool has_size(__global const lamp *l) {
    return l->radius > 0 || has_opening(l);
}

static inline float2 half_size_of(__global const lamp *l) {
    return (float2)(l->half_size[0], l->half_size[1]);
}

static inline float2 opening_point(__global const lamp *l, float2 uv) {
    return half_size_of(l) * (l->is_round ? in_disc(uv) : 2 * uv - 1);
}

/* The offset of an opening's point from the lamp's position, in world axes. */
static inline float3 opening_offset(__global const lamp *l, float2 uv) {
    float2 point = opening_point(l, uv);
    return unpack(l->c0) * point.x + c90_of(l) * point.y;
}

/* Maps the unit disc to an opening's unit square, preserving area, centre and rim. */
static inline float2 disc_to_opening(__global const lamp *l, float2 disc) {
    return l->is_round ? (float2)(LESSER(dot(disc, disc), 1.0F), angle_of(disc) / (2 * M_PI_F))
                       : disc_to_square(disc);
}

/* A shading point in a luminaire's frame, and the size of its quadrature grid over the opening. */
typedef struct opening_quadrature {
    float3 position, normal;
    float patch_area;
    uint rows, columns;
    bool is_point; /* the opening's centre stands for all of it */
    float2 shift;  /* of the first point in its row and column, from 0 to 1 */
} opening_quadrature;

static inline uint quadrature_order(float size) {
    float pairs = LESSER(size / PAIR_SIZE, MAX_OPENING_POINTS / 2 - 1.0F);
    return size < POINT_SIZE ? 1 : 2 + 2 * (uint)pairs;
}

static inline void choose_quadrature(__global const lamp *l, float fineness,
                                     opening_quadrature *v) {
    float2 size = 2 * half_size_of(l), beside = fdim(fabs(v->position.xy), half_size_of(l));
    float longest = GREATER(size.x, size.y), beside2 = dot(beside, beside);
    float distance2 =
        GREATER(beside2 + square(v->position.z), square(MIN_OPENING_DISTANCE * longest));
    if (distance2 > beside2 + square(v->position.z))
        v->position.z = copysign(sqrt(distance2 - beside2), v->position.z);
    float scale = fineness * rsqrt(distance2 * LESSER(l->steradians / M_PI_F, 1.0F) + 1e-18F);
    v->rows = quadrature_order(scale * (l->is_round ? longest : size.x));
    v->columns = quadrature_order(scale * size.y);
    if (l->is_round && v->rows > 1) {
        v->columns = min(2 * v->rows, (uint)MAX_OPENING_POINTS);
        v->rows = v->rows > 2 ? v->rows : 1;
    }
    v->is_point = v->rows * v->columns == 1;
    v->shift = (float2)(v->rows > 1 ? GAUSS_SHIFT : 0.5F,
                        v->columns > 1 && !l->is_round ? GAUSS_SHIFT : 0.5F);
}

/* Node `index` of `count` in 0..1. The two nodes of a pair mirror each other. */
static inline float quadrature_node(uint index, uint count, float shift) {
    return (index + (index & 1 ? 1 - shift : shift)) / count;
}

/* Lux for each cd of the peak, if all the light came from `point` of the opening. */
static inline float point_illuminance(const world *w, __global const lamp *l,
                                      const opening_quadrature *v, float2 point) {
    float3 direction = v->position - (float3)(point, 0);
    float inverse = rsqrt(dot(direction, direction) + 1e-18F);
    float geometry = -dot(v->normal, direction) * inverse * inverse * inverse;
    if (geometry <= 0)
        return 0;
    float lux = table_value(w, l, direction) * geometry;
    return v->patch_area > 0 ? lux * (1 - photon_fraction(w, l, v->patch_area * lux)) : lux;
}

/* Stores the illuminance from each quadrature point of a row in `lux`, and returns the sum. */
OUT_OF_LINE float row_illuminance(const world *w, __global const lamp *l,
                                  const opening_quadrature *v, uint row, float *lux) {
    float sum = 0;
    for (uint i = 0; i < v->columns; i++) {
        float2 uv = (float2)(quadrature_node(row, v->rows, v->shift.x),
                             quadrature_node(i, v->columns, v->shift.y));
        sum += lux[i] = point_illuminance(w, l, v, v->is_point ? 0 : opening_point(l, uv));
    }
    return sum;
}

/* Warps a uniform `u` to the piecewise constant density that `weights` give. */
static inline float warp(const float *weights, uint count, float sum, float u) {
    float left = clamp(u, 1e-5F, 1 - 1e-5F) * sum;
    uint i = 0;
    for (; i + 1 < count && left > weights[i]; i++)
        left -= weights[i];
    return (i + LESSER(left / GREATER(weights[i], FLT_MIN), BELOW_ONE)) / count;
}

/* Unshadowed illuminance in lx for each cd of the peak. If the lamp has an opening
 * and `disc` is not null, `disc` becomes a point of the opening's unit square, drawn in proportion
 * to its contribution. */
OUT_OF_LINE float luminaire_light(const world *w, __global const lamp *l, float3 position,
                                  float3 normal, float patch_area, float2 *disc) {
    opening_quadrature v = {in_frame(l, position - unpack(l->position)), in_frame(l, normal),
                            patch_area};
    if (dot(v.normal, v.position) >= dot(fabs(v.normal.xy), half_size_of(l)) ||
        (v.position.z < 0 && l->versine <= 1))
        return 0;
    choose_quadrature(l, w->has_many_samples && !disc ? SUMMING_FINENESS : 1, &v);
    bool has_target = disc && has_opening(l), is_shifted = has_target && w->has_many_samples;
    float2 u = has_target ? disc_to_opening(l, *disc) : 0, gauss_shift = v.shift;
    float rows[MAX_OPENING_POINTS], columns[MAX_OPENING_POINTS], lux = 0, sum = 0, row_sum = 0;
    /* The target follows from `u` too, so it takes the weights of a second, unshifted pass. */
    uint passes = is_shifted && v.rows * v.columns > 1 ? 2 : 1;
    v.is_point &= !is_shifted;
#pragma unroll 1
    for (uint pass = 0; pass < passes; pass++) {
        v.shift = is_shifted && pass == 0 ? u : gauss_shift;
        sum = 0;
        for (uint row = 0; row < v.rows; row++)
            sum += rows[row] = row_sum = row_illuminance(w, l, &v, row, columns);
        lux = pass == 0 ? sum / (v.rows * v.columns) : lux;
    }
    if (has_target && sum > 0) {
        u.x = warp(rows, v.rows, sum, u.x);
        uint row = min((uint)(u.x * v.rows), v.rows - 1);
        if (row + 1 < v.rows && v.columns > 1)
            row_sum = row_illuminance(w, l, &v, row, columns);
        u.y = v.columns > 1 ? warp(columns, v.columns, row_sum, u.y) : u.y;
    }
    if (has_target)
        *disc = u;
    return lux;
}
