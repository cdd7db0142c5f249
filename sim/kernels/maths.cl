/* Vector helpers, hashed random numbers and a rank-1 lattice sequence for quasi-Monte Carlo. */

/* Tells a CPU's compiler that every kernel is vector code already, so that it does not merge
 * work-items. Intel's runtime 2026.2 does that wrongly: it stores the work-items' float3 values 12
 * bytes apart and loads them 16 apart. */
#if !DEVICE_IS_GPU
#define __kernel __kernel __attribute__((vec_type_hint(float4)))
#endif

/* fmin and fmax are single instructions on a GPU; on a CPU their rules for NaN cost several. */
#if DEVICE_IS_GPU
#define LESSER(a, b) fmin(a, b)
#define GREATER(a, b) fmax(a, b)
#else
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#endif

/* Marks a large function with many callers. Inlining it only slows a CPU's compiler, but with real
 * calls NVIDIA's driver 580 builds kernels that fault on valid input. */
#if DEVICE_IS_GPU
#define OUT_OF_LINE static inline
#else
#define OUT_OF_LINE static __attribute__((noinline))
#endif

/* Marks a cold loop that is inlined often: unrolled, it would only slow a GPU's compiler. */
#if DEVICE_IS_GPU
#define UNROLL_ON_CPU _Pragma("unroll 1")
#else
#define UNROLL_ON_CPU _Pragma("unroll")
#endif

/* A branch hint, which keeps a CPU's registers for the usual case. */
#if DEVICE_IS_GPU
#define UNLIKELY(condition) (condition)
#else
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#endif

#define BELOW_ONE 0x1.fffffep-1F
#define GOLDEN_FRACTION 0.618034F

static inline float3 unpack(xyz a) {
    return (float3)(a.x, a.y, a.z);
}

static inline xyz pack(float3 a) {
    return (xyz){a.x, a.y, a.z};
}

static inline float square(float a) {
    return a * a;
}

static inline float positive(float a) {
    return GREATER(a, 0.0F);
}

static inline float saturate(float a) {
    return LESSER(positive(a), 1.0F);
}

static inline float largest(float3 a) {
    float xy = GREATER(a.x, a.y);
    return GREATER(xy, a.z);
}

static inline float sum4(float4 a) {
    return (a.x + a.y) + (a.z + a.w);
}

static inline float norm(float3 a) {
    return sqrt(dot(a, a));
}

static inline float3 unit(float3 a) {
    return a * rsqrt(dot(a, a));
}

static inline float luminance(float3 color) {
    return dot(color, (float3)(0.2126F, 0.7152F, 0.0722F));
}

/* The fractional part of a number that is not negative. */
static inline float fraction(float a) {
    return a - (float)(int)a;
}

/* Two unit vectors perpendicular to `normal` (Duff and others, 2017). */
static inline void tangents(float3 normal, float3 *u, float3 *v) {
    float side = normal.z < 0 ? -1.0F : 1.0F;
    float a = -1 / (side + normal.z), b = normal.x * normal.y * a;
    *u = (float3)(1 + side * normal.x * normal.x * a, side * b, -side * normal.x);
    *v = (float3)(b, side + normal.y * normal.y * a, -normal.y);
}

/* The vector with coordinates `planar` in the plane perpendicular to `normal`. */
static inline float3 across(float3 normal, float2 planar) {
    float3 u, v;
    tangents(normal, &u, &v);
    return u * planar.x + v * planar.y;
}

/* The point on the unit circle at `turn`, from 0 to 1: a series for a quarter of the angle, doubled
 * twice. Good to 1e-6, and many times as fast as sincos on a CPU. */
static inline float2 on_circle(float turn) {
    float x = (turn - 0.5F) * M_PI_2_F, xx = x * x;
    float s = x * (1 + xx * (-1.0F / 6 + xx * (1.0F / 120 - xx * (1.0F / 5080))));
    float c = 1 + xx * (-0.5F + xx * (1.0F / 24 + xx * (-1.0F / 720 + xx * (1.0F / 40320))));
    float s2 = 2 * s * c, c2 = 1 - 2 * s * s;
    return (float2)(1 - 2 * s2 * s2, 2 * s2 * c2);
}

/* The angle of a vector from 0 to 2 pi, by Hastings's polynomial for the first eighth of a turn.
 * Good to 2e-5, and many times as fast as atan2 on a CPU. */
static inline float angle_of(float2 v) {
    float2 size = fabs(v);
    float t = LESSER(size.x, size.y) / GREATER(GREATER(size.x, size.y), FLT_MIN), tt = t * t;
    float a = t * (0.999866F +
                   tt * (-0.3302995F + tt * (0.180141F + tt * (-0.085133F + tt * 0.0208351F))));
    a = size.y > size.x ? M_PI_2_F - a : a;
    a = v.x < 0 ? M_PI_F - a : a;
    return v.y < 0 ? 2 * M_PI_F - a : a;
}

static inline float2 in_disc(float2 u) {
    return on_circle(u.y) * sqrt(u.x);
}

/* Maps the unit disc to the unit square, preserving area, centre and rim: the inverse of Shirley
 * and Chiu's concentric map. */
static inline float2 disc_to_square(float2 disc) {
    float eighths = angle_of(fabs(disc)) / M_PI_4_F;
    float2 size = (float2)(LESSER(2 - eighths, 1.0F), LESSER(eighths, 1.0F)) *
                  sqrt(LESSER(dot(disc, disc), 1.0F));
    return 0.5F + 0.5F * copysign(size, disc);
}

/* A direction whose density is cos / pi. */
static inline float3 cosine_direction(float3 normal, float2 u) {
    return across(normal, in_disc(u)) + normal * sqrt(1 - u.x);
}

/* A uniformly distributed point in the triangle spanned by two edges. */
static inline float3 in_triangle(float3 edge0, float3 edge1, float2 u) {
    return sqrt(u.x) * (edge0 + (edge1 - edge0) * u.y);
}

static inline uint hash_bits(uint x) {
    x = (x ^ (x >> 16)) * 0x7feb352dU;
    x = (x ^ (x >> 15)) * 0x846ca68bU;
    return x ^ (x >> 16);
}

/* The seed of an independent stream, numbered `stream`, derived from `seed`. */
static inline uint reseed(uint seed, uint stream) {
    return hash_bits(seed + 0x9e3779b9U * (stream + 1));
}

static inline float to_unit(uint bits) {
    return (float)(bits >> 8) * 0x1p-24F;
}

static inline float2 random2(uint seed) {
    return (float2)(to_unit(reseed(seed, 0)), to_unit(reseed(seed, 1)));
}

static inline uint lowest_bit(uint bits) {
    return popcount((bits - 1) & ~bits);
}

/* Point `index` of a rank-1 lattice sequence in the unit square, shifted at random by `seed`. Every
 * aligned run of 2^m points is a lattice too; the generator maximises spacing up to m = 20. */
static inline float2 lattice(uint index, uint seed) {
    uint x = reverse_bits(index);
    return (float2)(to_unit(x + reseed(seed, 0)), to_unit(x * 554011U + reseed(seed, 1)));
}
