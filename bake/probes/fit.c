/* Fits a probe with spherical harmonics up to order 2 and a few directional lights. Harmonics alone
 * (Ramamoorthi and Hanrahan, 2001) miss a small source's terminator by 9 % of its light, which can
 * be many times the light of the shade, and each higher order gains little. A directional light has
 * that terminator exactly.
 *
 * The fit is by least squares of the relative error over many normals. The lights are chosen one at
 * a time from the brighter bins, by orthogonal least squares (Chen, Billings and Luo, 1989). */
#include "bake/probes/probe.h"

/* A bin is a candidate if it has more than one part in MAX_CANDIDATES of the light. */
enum { MAX_CANDIDATES = 1024 };

/* Fewer normals would miss the narrow peaks of the error along a bright lamp's terminator. */
enum { NORMALS = 2048, MAX_TERMS = COEFFICIENTS + MAX_PROBE_LIGHTS };

/* ---- Harmonics ---- */

static double harmonic(size_t index, vec3 n) {
    double zero = sqrt(1 / (4 * PI)), one = sqrt(3) * zero, two = sqrt(15) * zero;
    const double values[COEFFICIENTS] = {zero,
                                         one * n.y,
                                         one * n.z,
                                         one * n.x,
                                         two * n.x * n.y,
                                         two * n.y * n.z,
                                         two * (3 * n.z * n.z - 1) / sqrt(12),
                                         two * n.x * n.z,
                                         two * (n.x * n.x - n.y * n.y) / 2};
    return values[index];
}

/* The factor by which a clamped cosine scales a harmonic, from luminance to illuminance. */
static double cosine_lobe(size_t index) {
    return index == 0 ? PI : index < 4 ? 2 * PI / 3 : PI / 4;
}

/* ---- Least squares, by modified Gram-Schmidt ---- */

/* A bin that may become a light. Its column is the weighted clamped cosine. */
typedef struct candidate {
    vec3 direction;
    double squares;     /* of the column's part that the terms do not span */
    double correlation; /* of the column with the residuals' luminance */
} candidate;

struct fit {
    vec3 normals[NORMALS];
    double weights[NORMALS]; /* 1 / lx */
    vec3 residuals[NORMALS]; /* weighted */
    size_t term_count, candidate_count;
    double q[MAX_TERMS][NORMALS], r[MAX_TERMS][MAX_TERMS]; /* the factors of the terms' columns */
    vec3 projections[MAX_TERMS];                           /* of the light onto the rows of q */
    candidate candidates[MAX_CANDIDATES];
};

lambert_status fit_create(arena *memory, fit **f, lambert_error *error) {
    return ALLOCATE_UNSET(memory, *f, 1, error);
}

static double light_column(const fit *f, vec3 direction, size_t normal) {
    return f->weights[normal] * greater(vec_dot(direction, f->normals[normal]), 0);
}

static double dot_columns(const double *a, const double *b) {
    double sum = 0;
    for (size_t i = 0; i < NORMALS; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Adds the term whose column stands in the next row of q. */
static void add_term(fit *f) {
    size_t term = f->term_count++;
    double *column = f->q[term];
    for (size_t k = 0; k < term; k++) {
        f->r[k][term] = dot_columns(f->q[k], column);
        for (size_t i = 0; i < NORMALS; i++)
            column[i] -= f->r[k][term] * f->q[k][i];
    }
    f->r[term][term] = sqrt(dot_columns(column, column));
    vec3 projection = {0};
    for (size_t i = 0; i < NORMALS; i++) {
        column[i] /= f->r[term][term];
        projection = vec_madd(projection, f->residuals[i], column[i]);
    }
    f->projections[term] = projection;
    for (size_t i = 0; i < NORMALS; i++)
        f->residuals[i] = vec_madd(f->residuals[i], projection, -column[i]);
    for (candidate *c = f->candidates; c < f->candidates + f->candidate_count; c++) {
        double along = 0;
        for (size_t i = 0; i < NORMALS; i++)
            along += column[i] * light_column(f, c->direction, i);
        c->squares -= along * along;
        c->correlation -= along * luminance(projection);
    }
}

/* The coefficient of each term, by back substitution. */
static void solve(const fit *f, vec3 *coefficients) {
    for (size_t term = f->term_count; term-- > 0;) {
        vec3 sum = f->projections[term];
        for (size_t k = term + 1; k < f->term_count; k++)
            sum = vec_madd(sum, coefficients[k], -f->r[term][k]);
        coefficients[term] = vec_scale(sum, 1 / f->r[term][term]);
    }
}

/* ---- The choice of lights ---- */

/* A bin counts for at most the harmonic mean illuminance, or the sun would leave the shade no
 * candidates. */
static void list_candidates(fit *f, const incident_light *light) {
    double sum_weights = 0, sum_lux = 0;
    for (size_t i = 0; i < NORMALS; i++)
        sum_weights += f->weights[i];
    double most_lux = NORMALS / sum_weights;
    for (size_t i = 0; i < BIN_COUNT; i++)
        sum_lux += lesser(luminance(light->bins[i].lux), most_lux);
    for (const direction_bin *bin = light->bins; bin < light->bins + BIN_COUNT; bin++) {
        if (lesser(luminance(bin->lux), most_lux) <= sum_lux / MAX_CANDIDATES)
            continue;
        candidate c = {.direction = vec_unit(bin->direction)};
        for (size_t i = 0; i < NORMALS; i++) {
            double value = light_column(f, c.direction, i);
            c.squares += value * value;
            c.correlation += value * luminance(f->residuals[i]);
        }
        f->candidates[f->candidate_count++] = c;
    }
}

/* Less is left of a column that the terms span, by rounding. */
#define MIN_SQUARES 1e-9

/* The candidate that would add light and lower the squared error most, or NULL. `unit_lux` makes
 * the columns' squares pure numbers. */
static const candidate *best_candidate(const fit *f, double unit_lux) {
    const candidate *best = NULL;
    double most = 0;
    for (const candidate *c = f->candidates; c < f->candidates + f->candidate_count; c++)
        if (c->squares * unit_lux * unit_lux > MIN_SQUARES &&
            c->correlation / sqrt(c->squares) > most) {
            most = c->correlation / sqrt(c->squares);
            best = c;
        }
    return best;
}

static double worst_error(const fit *f) {
    double worst = 0;
    for (size_t i = 0; i < NORMALS; i++)
        worst = greater(worst, fabs(luminance(f->residuals[i])));
    return worst;
}

/* Finds the illuminance for each normal, and projects that onto the harmonics. Returns its mean. */
static double evaluate(fit *f, const incident_light *light, harmonics *all) {
    double mean_lux = 0;
    incident_lux(light, NORMALS, f->normals, f->residuals);
    for (size_t i = 0; i < NORMALS; i++) {
        mean_lux += luminance(f->residuals[i]) / NORMALS;
        for (size_t k = 0; k < COEFFICIENTS; k++)
            all->coefficients[k] =
                vec_madd(all->coefficients[k], f->residuals[i],
                         4 * PI / NORMALS * harmonic(k, f->normals[i]) / cosine_lobe(k));
    }
    return mean_lux;
}

double probe_fit(fit *f, const incident_light *light, double tolerance, light_probe *probe) {
    f->term_count = f->candidate_count = 0;
    double mean_lux = evaluate(f, light, &probe->all);
    if (!(mean_lux > 0))
        return 0;
    for (size_t i = 0; i < NORMALS; i++) {
        f->weights[i] = 1 / greater(luminance(f->residuals[i]), DARKNESS_FRACTION * mean_lux);
        f->residuals[i] = vec_scale(f->residuals[i], f->weights[i]);
    }
    list_candidates(f, light);
    for (size_t k = 0; k < COEFFICIENTS; k++) {
        for (size_t i = 0; i < NORMALS; i++)
            f->q[k][i] = f->weights[i] * cosine_lobe(k) * harmonic(k, f->normals[i]);
        add_term(f);
    }
    const candidate *best;
    while (f->term_count < MAX_TERMS && worst_error(f) > tolerance &&
           (best = best_candidate(f, mean_lux))) {
        probe->lights[probe->light_count++].direction = best->direction;
        for (size_t i = 0; i < NORMALS; i++)
            f->q[f->term_count][i] = light_column(f, best->direction, i);
        add_term(f);
    }
    vec3 coefficients[MAX_TERMS] = {{0}};
    solve(f, coefficients);
    for (size_t k = 0; k < COEFFICIENTS; k++)
        probe->ambient.coefficients[k] = coefficients[k];
    for (size_t k = 0; k < probe->light_count; k++)
        probe->lights[k].lux = coefficients[COEFFICIENTS + k];
    return worst_error(f);
}
