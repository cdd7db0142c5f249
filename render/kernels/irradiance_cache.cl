/* Light between probes: a plane fitted, over the picture, to those nearby on a like surface. */

typedef struct irradiance_cache {
    __global const cache_record *records;
    __global const uint *first_entries; /* by bin */
    __global const uint *entries;
} irradiance_cache;

#define CACHE_ARGS(name)                                                                           \
    INPUT(cache_record, name##_probes), INPUT(uint, name##_first_entries),                         \
        INPUT(uint, name##_entries)
#define CACHE(name) ((irradiance_cache){name##_probes, name##_first_entries, name##_entries})

/* A probe's say falls to nothing where the normal has turned by 18 degrees, */
#define MAX_TURN 0.05F
/* or where the surface has stepped off its plane by a sixth of the distance. */
#define MAX_STEP2 0.03F

/* Probes with less kinship than this, together, do not serve a point. */
#define LEAST_WEIGHT 0.02F

/* From 1 at the probe to 0. `apart2` is the squared distance in the picture. */
static inline float interpolation_weight(__global const cache_record *p, const shading_point *s,
                                         float pixel_size, float apart2) {
    float3 offset = unpack(p->surface.position) - s->position;
    float distance2 = dot(offset, offset);
    float by_world = distance2 / square(p->radius), by_least = apart2 / square(p->least_reach);
    float far = GREATER(apart2 / square(p->reach), LESSER(by_world, by_least));
    float turn = (1 - dot(s->normal, unpack(p->surface.normal))) / MAX_TURN;
    float step = square(0.5F * dot(offset, s->facing + unpack(p->surface.facing))) /
                 (MAX_STEP2 * distance2 + square(0.5F * pixel_size));
    return square(positive(1 - far)) * positive(1 - turn) * positive(1 - step);
}

typedef struct fit {
    float3 lux;
    float interpolation_weight; /* summed over the probes */
    float cover;                /* the same, but a probe that is outvoted counts for less */
    float
        misfit; /* lx: how far they stray from the plane beyond their noise, in the worst colour */
} fit;

/* Weighted sums of the probes' places and values. */
typedef struct moments {
    float interpolation_weight, weight, authority, reach, variance;
    float2 place;
    float3 spread; /* xx, xy, yy */
    float3 value, value_x, value_y, squares;
} moments;

static inline void add_probe(moments *m, __global const cache_record *p, float2 d, float kin) {
    float weight = kin * p->weight;
    float3 value = unpack(p->lux);
    m->interpolation_weight += kin;
    m->weight += weight;
    m->authority += weight * p->weight;
    m->reach += weight * p->reach;
    m->variance += weight * p->variance;
    m->place += weight * d;
    m->spread += weight * d.xxy * d.xyy;
    m->value += weight * value;
    m->value_x += weight * d.x * value;
    m->value_y += weight * d.y * value;
    m->squares += weight * value * value;
}

/* Slopes are damped where the probes lie within this share of their reach of a line. */
#define SLOPE_DAMPING 0.08F

static inline fit fit_plane(const moments *m) {
    float scale = 1 / m->weight;
    float2 centre = m->place * scale;
    float3 mean = m->value * scale;
    float damping = square(SLOPE_DAMPING * m->reach * scale);
    float3 spread = m->spread * scale - centre.xxy * centre.xyy + (float3)(damping, 0, damping);
    float3 with_x = m->value_x * scale - centre.x * mean;
    float3 with_y = m->value_y * scale - centre.y * mean;
    float determinant = spread.x * spread.z - spread.y * spread.y;
    float3 slope_x = (spread.z * with_x - spread.y * with_y) / determinant;
    float3 slope_y = (spread.x * with_y - spread.y * with_x) / determinant;
    float3 value = clamp(mean - slope_x * centre.x - slope_y * centre.y, 0.5F * mean, 2 * mean);
    float3 explained =
        slope_x * (with_x + damping * slope_x) + slope_y * (with_y + damping * slope_y);
    float stray = largest(m->squares * scale - mean * mean - explained) - m->variance * scale;
    return (fit){value, m->interpolation_weight, square(m->weight) / m->authority,
                 sqrt(positive(stray))};
}

SHARED fit interpolate(irradiance_cache f, const view *v, float2 at, const shading_point *s,
                       float pixel_size) {
    uint bin_size = BIN_POSITIONS * v->step,
         columns = (v->columns + BIN_POSITIONS - 1) / BIN_POSITIONS;
    uint bin = min((uint)at.y, v->height - 1) / bin_size * columns +
               min((uint)at.x, v->width - 1) / bin_size;
    moments m = {0};
    for (uint i = f.first_entries[bin]; i < f.first_entries[bin + 1]; i++) {
        __global const cache_record *p = f.records + f.entries[i];
        float2 d = (float2)(p->x, p->y) - at;
        if (dot(d, d) >= square(p->reach))
            continue;
        float kin = interpolation_weight(p, s, pixel_size, dot(d, d));
        if (kin > 0)
            add_probe(&m, p, d, kin);
    }
    return m.interpolation_weight > 1e-6F ? fit_plane(&m) : (fit){(float3)(0), 0, 0, 0};
}
