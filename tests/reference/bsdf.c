#include "tests/reference/bsdf.h"

#include <pthread.h>

static vec3 mix(vec3 a, vec3 b, double fraction) {
    return vec_madd(a, vec_sub(b, a), fraction);
}

/* The weight of the grazing reflectance in Schlick's approximation of Fresnel's term. */
static double schlick_weight(double cosine) {
    return pow(1 - lesser(fabs(cosine), 1), 5);
}

/* ---- The glossy lobe ---- */

/* The density of microfacet normals, per steradian and unit of the surface's area. */
static double distribution(const bsdf *b, vec3 facet) {
    vec3 across = perpendicular_part(facet, b->normal);
    double along = vec_dot(facet, b->normal), alpha2 = b->alpha * b->alpha;
    double stretched = vec_dot(across, across) / alpha2 + along * along;
    return 1 / (PI * alpha2 * stretched * stretched);
}

/* The fraction of the microfacets facing a direction that no others hide from it. */
static double masking(const bsdf *b, double cosine) {
    double tangent2 = greater(1 / (cosine * cosine) - 1, 0);
    return 2 / (1 + sqrt(1 + b->alpha * b->alpha * tangent2));
}

/* The density of `to` when `from` is mirrored in one of the microfacets that it sees. */
static double glossy_pdf(const bsdf *b, vec3 from, vec3 to) {
    double cosine = fabs(vec_dot(from, b->normal));
    return distribution(b, vec_unit(vec_add(from, to))) * masking(b, cosine) / (4 * cosine);
}

/* Stretched to an alpha of 1, the microfacets form a hemisphere, which mirrors a direction
 * uniformly into a spherical cap (Dupuy and Benyoub 2023). */
static vec3 sample_glossy(const bsdf *b, vec3 from, pair random) {
    vec3 n = b->normal;
    vec3 stretched =
        vec_unit(vec_madd(vec_scale(perpendicular_part(from, n), b->alpha), n, vec_dot(from, n)));
    vec3 half = vec_add(stretched, sample_cone(n, -vec_dot(stretched, n), random));
    vec3 facet =
        vec_unit(vec_madd(vec_scale(perpendicular_part(half, n), b->alpha), n, vec_dot(half, n)));
    return reflect(vec_scale(from, -1), facet);
}

/* ---- Layered surfaces ---- */

/* A specular lobe's albedo is f0 head_on + f90 grazing. */
typedef struct albedo_terms {
    double head_on, grazing;
} albedo_terms;

enum { TABLE_STEPS = 48, TABLE_SAMPLES = 512 };

/* By roughness, and by the root of the viewer's cosine; and each row's cosine-weighted mean. */
static albedo_terms albedo_table[TABLE_STEPS + 1][TABLE_STEPS + 1], mean_albedos[TABLE_STEPS + 1];

static albedo_terms integrate_albedo(double roughness, double cosine) {
    bsdf b = {.normal = {0, 0, 1}, .alpha = roughness * roughness};
    vec3 from = {sqrt(1 - cosine * cosine), 0, cosine};
    albedo_terms sum = {0, 0};
    for (int i = 0; i < TABLE_SAMPLES; i++) {
        pair lattice = {(i + 0.5) / TABLE_SAMPLES, fmod(i * (sqrt(5) - 1) / 2, 1)};
        vec3 to = sample_glossy(&b, from, lattice);
        double unmasked = to.z > 0 ? masking(&b, to.z) / TABLE_SAMPLES : 0;
        double weight = schlick_weight(vec_dot(from, vec_unit(vec_add(from, to))));
        sum.head_on += unmasked * (1 - weight);
        sum.grazing += unmasked * weight;
    }
    return sum;
}

static void add_terms(albedo_terms *sum, albedo_terms more, double weight) {
    sum->head_on += weight * more.head_on;
    sum->grazing += weight * more.grazing;
}

static void fill_albedo_table(void) {
    for (int i = 0; i <= TABLE_STEPS; i++) {
        albedo_terms *row = albedo_table[i];
        for (int j = 0; j <= TABLE_STEPS; j++)
            row[j] = integrate_albedo(greater(i, 0.1) / TABLE_STEPS,
                                      pow(greater(j, 0.1) / TABLE_STEPS, 2));
        for (int j = 0; j < TABLE_STEPS; j++) {
            double weight = (pow(j + 1, 4) - pow(j, 4)) / pow(TABLE_STEPS, 4);
            add_terms(&mean_albedos[i], row[j], weight / 2);
            add_terms(&mean_albedos[i], row[j + 1], weight / 2);
        }
    }
}

static albedo_terms specular_albedo(double roughness, double cosine) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (bsdf_alpha(roughness) == 0)
        return (albedo_terms){1 - schlick_weight(cosine), schlick_weight(cosine)};
    pthread_once(&once, fill_albedo_table);
    double x = lesser(roughness, 1 - 1e-9) * TABLE_STEPS;
    double y = sqrt(lesser(cosine, 1 - 1e-9)) * TABLE_STEPS;
    albedo_terms sum = {0, 0};
    for (int i = 0; i < 4; i++) {
        int row = (int)x + i % 2, column = (int)y + i / 2;
        add_terms(&sum, albedo_table[row][column], (1 - fabs(x - row)) * (1 - fabs(y - column)));
    }
    return sum;
}

/* What the diffuse lobes get of light at this cosine, relative to even light. */
static double beam_factor(top_layer top, double cosine) {
    if (top.f0 + top.f90 == 0)
        return 1;
    albedo_terms own = specular_albedo(top.roughness, cosine), mean = {20.0 / 21, 1.0 / 21};
    if (bsdf_alpha(top.roughness) > 0) {
        double x = lesser(top.roughness, 1 - 1e-9) * TABLE_STEPS;
        mean = (albedo_terms){0, 0};
        for (int row = (int)x; row <= (int)x + 1; row++)
            add_terms(&mean, mean_albedos[row], 1 - fabs(x - row));
    }
    return greater(1 - top.f0 * own.head_on - top.f90 * own.grazing, 0) /
           greater(1 - top.f0 * mean.head_on - top.f90 * mean.grazing, 1e-6);
}

static vec3 divide(vec3 a, vec3 b) {
    return (vec3){b.x > 0 ? a.x / b.x : 0, b.y > 0 ? a.y / b.y : 0, b.z > 0 ? a.z / b.z : 0};
}

/* Follows the formulas at surface_sample. */
static void apply_layers(const surface_sample *s, double cosine, bsdf *b) {
    albedo_terms e = specular_albedo(s->roughness, cosine);
    vec3 f0 = mix(s->specular, s->reflectance, s->metallic);
    vec3 f90 = mix(vec_scale(WHITE, s->grazing), WHITE, s->metallic);
    double entering =
        (1 - s->metallic) * (1 - vec_largest(s->specular) * e.head_on - s->grazing * e.grazing);
    double masked = s->metallic * greater(1 - e.head_on - e.grazing, 0);
    b->diffuse = vec_scale(s->reflectance, entering * (1 - s->translucency) + masked);
    b->transmitted = vec_scale(s->diffuse_transmittance, entering);
    b->glossy = vec_madd(vec_scale(f0, e.head_on), f90, e.grazing);
    b->f0 = divide(f0, b->glossy);
    b->f90 = divide(f90, b->glossy);
    b->top = (top_layer){vec_largest(mix(s->specular, WHITE, s->metallic)), f90.x, s->roughness};
}

/* ---- All lobes ---- */

bsdf bsdf_of(const surface_sample *surface, vec3 normal, vec3 to_viewer) {
    bsdf b = {.normal = normal,
              .diffuse = surface->reflectance,
              .transmitted = surface->diffuse_transmittance,
              .glossy = surface->specular,
              .alpha = bsdf_alpha(surface->roughness),
              .f0 = WHITE,
              .f90 = WHITE};
    if (surface->is_layered)
        apply_layers(surface, fabs(vec_dot(to_viewer, normal)), &b);
    if (b.alpha == 0) {
        b.mirror = b.glossy;
        b.glossy = BLACK;
    }
    return b;
}

vec3 bsdf_value(const bsdf *b, vec3 to_viewer, vec3 to_light) {
    double cos_viewer = vec_dot(to_viewer, b->normal), cos_light = vec_dot(to_light, b->normal);
    double entering = beam_factor(b->top, fabs(cos_light)) / PI;
    if (cos_viewer * cos_light <= 0)
        return vec_scale(b->transmitted, entering);
    vec3 diffuse = vec_scale(b->diffuse, entering);
    if (vec_largest(b->glossy) == 0)
        return diffuse;
    double weight = schlick_weight(vec_dot(to_viewer, vec_unit(vec_add(to_viewer, to_light))));
    return vec_madd(diffuse, vec_mul(b->glossy, mix(b->f0, b->f90, weight)),
                    glossy_pdf(b, to_viewer, to_light) * masking(b, cos_light) / fabs(cos_light));
}

static double lobe_total(const bsdf *b) {
    return vec_largest(b->diffuse) + vec_largest(b->transmitted) + vec_largest(b->glossy) +
           vec_largest(b->mirror);
}

bool bsdf_scatter(const bsdf *b, vec3 from, double choice, pair random, bsdf_sample *sample) {
    double total = lobe_total(b), left = choice * total;
    *sample = (bsdf_sample){0};
    if (total == 0)
        return false;
    if (left < vec_largest(b->mirror)) {
        *sample =
            (bsdf_sample){reflect(vec_scale(from, -1), b->normal), vec_largest(b->mirror) / total};
        return true;
    }
    left -= vec_largest(b->mirror);
    if (left < vec_largest(b->glossy)) {
        sample->direction = sample_glossy(b, from, random);
        return vec_dot(sample->direction, b->normal) > 0;
    }
    bool crosses = left - vec_largest(b->glossy) < vec_largest(b->transmitted);
    sample->direction = sample_cosine(vec_scale(b->normal, crosses ? -1 : 1), 1, random);
    return true;
}

double bsdf_pdf(const bsdf *b, vec3 from, vec3 to) {
    double cosine = vec_dot(to, b->normal);
    double pdf = vec_largest(cosine > 0 ? b->diffuse : b->transmitted) * fabs(cosine) / PI;
    if (cosine > 0 && vec_largest(b->glossy) > 0)
        pdf += vec_largest(b->glossy) * glossy_pdf(b, from, to);
    return pdf > 0 ? pdf / lobe_total(b) : 0;
}
