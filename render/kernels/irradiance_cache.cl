/* An irradiance cache (Ward, Rubinstein and Clear, 1988) in screen space. A lookup fits a plane, by
 * weighted least squares, to the nearby records on a similar surface. */

typedef struct irradiance_cache {
    __global const cache_record *records;
    __global const uint *first_entries; /* by bin */
    __global const uint *entries;
} irradiance_cache;

#define CACHE_ARGS(name)                                                                           \
    INPUT(cache_record, name##_records), INPUT(uint, name##_first_entries),                        \
        INPUT(uint, name##_entries)
#define CACHE(name) ((irradiance_cache){name##_records, name##_first_entries, name##_entries})

/* A record's weight falls to 0 where the normals differ by 18 degrees. */
#define MAX_NORMAL_VERSINE 0.05F
/* A record's weight falls to 0 where the point is off its plane by a sixth of their distance. */
#define MAX_PLANE_SINE2 0.03F

/* A lookup whose interpolation weights sum to less than this is a cache miss. */
#define MIN_CACHE_WEIGHT 0.02F

/* Samples of one pixel and surface share a lookup if their normals are this close. */
#define MEMOIZED_COSINE 0.995F

/* A record's weight, from 1 at the record to 0. `apart2` is the squared distance in pixels. */
static inline float interpolation_weight(__global const cache_record *p, const shading_point *s,
                                         float pixel_size, float apart2) {
    float3 offset = unpack(p->point.position) - s->position;
    float distance2 = dot(offset, offset);
    float height = 0.5F * dot(offset, s->geometric_normal + unpack(p->point.geometric_normal));
    float3 reach = (float3)(p->support, p->radius, p->min_support);
    float4 ratios =
        (float4)(apart2, distance2, apart2, square(height)) /
        (float4)(reach * reach, MAX_PLANE_SINE2 * distance2 + square(0.5F * pixel_size));
    float far = GREATER(ratios.x, LESSER(ratios.y, ratios.z)), step = ratios.w;
    float turn = (1 - dot(s->normal, unpack(p->point.normal))) * (1 / MAX_NORMAL_VERSINE);
    return far < 1 && turn < 1 && step < 1 ? square(1 - far) * (1 - turn) * (1 - step) : 0;
}

typedef struct cache_fit {
    float3 lux;
    float interpolation_weight; /* summed over the records */
    float coverage;             /* the sum, discounting records that heavier ones outweigh */
    float residual; /* lx: RMS residual of the fit beyond the noise, in the worst colour */
    float variance; /* lx2: of `lux`, from the records' noise and that residual */
    float noise_sample, noise_square; /* the fit of the noise samples, and their mean square */
    float noise_fraction;             /* of the records' spread about the fit */
} cache_fit;

/* Weighted sums of the records' picture offsets and values. A value is lux and a noise sample. */
typedef struct moments {
    float interpolation_weight, weight, weight2, support, variance;
    float squared_weights, squared_variance; /* weighted by the weights' squares */
    float2 offset;
    float3 covariance; /* xx, xy, yy */
    float4 value, value_x, value_y, squares;
} moments;

static inline void add_record(moments *m, __global const cache_record *p, float2 d,
                              float similarity) {
    float weight = similarity * p->weight;
    float4 value = (float4)(unpack(p->lux), p->noise_sample);
    m->interpolation_weight += similarity;
    m->weight += weight;
    m->weight2 += weight * p->weight;
    m->support += weight * p->support;
    m->variance += weight * p->variance;
    m->squared_weights += square(weight);
    m->squared_variance += square(weight) * p->variance;
    m->offset += weight * d;
    m->covariance += weight * d.xxy * d.xyy;
    m->value += weight * value;
    m->value_x += weight * d.x * value;
    m->value_y += weight * d.y * value;
    m->squares += weight * value * value;
}

/* Slopes are damped where the records lie within this fraction of their reach of a line. */
#define SLOPE_DAMPING 0.08F

/* A rare bright ray spreads the records and their noise samples alike, and so is never taken for
 * detail. Other noise spreads them differently by chance, so denoising allows for this ratio. */
#define NOISE_SPREADS 2.5F

static inline cache_fit fit_plane(const moments *m) {
    float scale = 1 / m->weight;
    float2 centre = m->offset * scale;
    float4 mean = m->value * scale;
    float damping = square(SLOPE_DAMPING * m->support * scale);
    float3 covariance =
        m->covariance * scale - centre.xxy * centre.xyy + (float3)(damping, 0, damping);
    float4 with_x = m->value_x * scale - centre.x * mean;
    float4 with_y = m->value_y * scale - centre.y * mean;
    float determinant = covariance.x * covariance.z - covariance.y * covariance.y;
    float4 slope_x = (covariance.z * with_x - covariance.y * with_y) / determinant;
    float4 slope_y = (covariance.x * with_y - covariance.y * with_x) / determinant;
    float4 value = mean - slope_x * centre.x - slope_y * centre.y;
    float4 explained =
        slope_x * (with_x + damping * slope_x) + slope_y * (with_y + damping * slope_y);
    float4 spread = m->squares * scale - mean * mean - explained;
    float excess = largest(spread.xyz) - GREATER(m->variance * scale, spread.w);
    float leverage =
        1 + dot(covariance.zyx * (float3)(1, -2, 1), centre.xxy * centre.xyy) / determinant;
    float noise = m->squared_variance + m->squared_weights * positive(excess);
    return (cache_fit){
        clamp(value.xyz, 0.5F * mean.xyz, 2 * mean.xyz),
        m->interpolation_weight,
        square(m->weight) / m->weight2,
        sqrt(positive(excess)),
        leverage * noise * square(scale),
        value.w,
        m->squares.w * scale,
        saturate(NOISE_SPREADS * spread.w / GREATER(luminance(spread.xyz), FLT_MIN))};
}

OUT_OF_LINE cache_fit interpolate(irradiance_cache f, const view *v, float2 at,
                                  const shading_point *s, float pixel_size) {
    uint bin_size = BIN_POSITIONS * v->step,
         columns = (v->columns + BIN_POSITIONS - 1) / BIN_POSITIONS;
    uint bin = min((uint)at.y, v->height - 1) / bin_size * columns +
               min((uint)at.x, v->width - 1) / bin_size;
    moments m = {0};
    for (uint i = f.first_entries[bin]; i < f.first_entries[bin + 1]; i++) {
        __global const cache_record *p = f.records + f.entries[i];
        float2 d = (float2)(p->x, p->y) - at;
        if (dot(d, d) >= square(p->support))
            continue;
        float similarity = interpolation_weight(p, s, pixel_size, dot(d, d));
        if (similarity > 0)
            add_record(&m, p, d, similarity);
    }
    return m.interpolation_weight > 1e-6F ? fit_plane(&m) : (cache_fit){(float3)(0), 0, 0, 0};
}
