/* To first order, the error of a flow is the sum over the patches of area times reflectance times
 * the covariance of two irradiations: that of the solution, and that of the flow's adjoint, in
 * which only its material emits. With the solution as its own adjoint, the sum is the error of the
 * network's energy, which also covers temperatures that follow from fluxes. */
#include "thermal/heat/refine.h"

#include "base/sampling.h"
#include "base/threads.h"

/* Field 0 is the solution, and the others are adjoints. More materials than that share adjoints,
 * which then give the sum of their errors. */
enum { MAX_FIELDS = 9 };
#define ADJOINT_TOLERANCE 1e-3

/* Differences below this fraction of a radiosity are rounding error. */
#define ROUNDING 1e-10

/* A patch is sampled at its corners and its centre. Over a linear function, the variance of these
 * samples is 12 / 5 of the patch's. */
enum { CORNERS = 4, POINTS = 5 };
#define VARIANCE_RATIO (5.0 / 12)

/* The ray directions of all patches together, and the bounds for one patch. */
enum { ALL_DIRECTIONS = 1 << 16, MIN_DIRECTIONS = 32, MAX_DIRECTIONS = 256 };

/* A pass cuts a patch into at most this many parts each way. */
enum { MAX_PARTS = 4 };

typedef struct patch_samples {
    vec3 point[POINTS], normal[POINTS];
    size_t element_count;
    double radiosity[MAX_FIELDS], irradiation[MAX_FIELDS];
    double covariance[MAX_FIELDS]; /* of the solution with each field, times the area */
} patch_samples;

/* What one patch's rays found, for each half of the directions. */
typedef struct ray_record {
    uint seen[2][MAX_DIRECTIONS / 2 * POINTS]; /* patches; NONE for the surroundings */
    double deviation[2][POINTS];               /* of the irradiation from its mean */
} ray_record;

typedef struct estimator {
    enclosure *enc;
    layout layout;
    int field_count, directions;
    double scale[MAX_FIELDS]; /* turns a covariance into a relative error */
    patch_samples *samples;
    patch_error *patches;
} estimator;

/* ---- The fields ---- */

static lambert_status solve_adjoints(job *j, estimator *s, const double *flows_w, double floor_w) {
    const enclosure *enc = s->enc;
    network adjoint = {.matrix = &enc->matrix};
    int *field_of, count = 0;
    TRY(ALLOCATE(&s->enc->memory, adjoint.nodes, enc->matrix.count, j->error));
    TRY(ALLOCATE(&s->enc->memory, field_of, enc->scene->material_count, j->error));
    for (size_t i = 0; i < enc->scene->material_count; i++)
        if (flows_w[i] != 0 && enc->scene->materials[i].thermal.temperature_k >= 0)
            field_of[i] = 1 + count++ % (MAX_FIELDS - 1);
    for (; s->field_count <= count && s->field_count < MAX_FIELDS; s->field_count++) {
        for (size_t i = 0; i < enc->matrix.count; i++) {
            uint32_t own = element_material(enc->scene, enc->first_elements[i]);
            double flow_w = copysign(greater(fabs(flows_w[own]), floor_w), flows_w[own]);
            adjoint.nodes[i] = enc->net.nodes[i];
            adjoint.nodes[i].source_w = 0;
            adjoint.nodes[i].emissive_power = field_of[own] == s->field_count ? 1 / flow_w : 0;
        }
        TRY(network_solve(j, &adjoint, ADJOINT_TOLERANCE));
        for (size_t i = 0; i < enc->matrix.count; i++)
            s->samples[i].radiosity[s->field_count] = adjoint.nodes[i].radiosity;
        s->scale[s->field_count] = 1;
    }
    return LAMBERT_OK;
}

/* Radiosities are stored less that of the surroundings, so that an escaping ray brings 0. */
static lambert_status solve_fields(job *j, estimator *s) {
    const enclosure *enc = s->enc;
    double *flows_w, energy = 0, rounding_w = 0, total_w = 0, flow_count = 0;
    TRY(ALLOCATE(&s->enc->memory, flows_w, enc->scene->material_count, j->error));
    for (size_t i = 0; i < enc->matrix.count; i++) {
        const network_node *node = &enc->net.nodes[i];
        double drop = node->emissive_power - node->radiosity, least = ROUNDING * node->radiosity;
        s->samples[i].radiosity[0] = node->radiosity - enc->net.surroundings;
        energy += node->outflow_w * s->samples[i].radiosity[0] + node->surface_m2 * drop * drop +
                  enc->matrix.area_m2[i] * least * least;
        rounding_w += enc->matrix.area_m2[i] * fabs(least);
        if (node->surface_m2 > 0 || node->source_w != 0)
            flows_w[element_material(enc->scene, enc->first_elements[i])] += node->outflow_w;
    }
    for (size_t i = 0; i < enc->scene->material_count; i++) {
        total_w += fabs(flows_w[i]);
        flow_count += flows_w[i] != 0;
    }
    s->scale[s->field_count++] = energy > 0 ? 1 / energy : 0;
    return total_w > rounding_w
               ? solve_adjoints(j, s, flows_w, MIN_FLOW_FRACTION * total_w / flow_count)
               : LAMBERT_OK;
}

/* ---- Sampling the irradiation ---- */

/* A patch of several elements is sampled at its outermost corners. Points keep clear of the
 * element's plane and edges. A triangle's fourth corner is the middle of an edge. */
static void place_points(const estimator *s, const element *e) {
    patch_samples *own = &s->samples[element_patch(e)];
    const polygon *p = &e->polygon;
    vec3 normal = element_normal(e), centre = element_centre(e);
    double offset = s->layout.mesh.ray_offset_m, edge_m = element_longest_edge(e);
    double inward = lesser(2 * offset * edge_m / element_area(e), 0.5);
    vec3 origin = vec_madd(mesh_point(&s->layout.mesh, centre), normal, offset);
    bool is_first = own->element_count++ == 0;
    if (is_first) {
        own->point[CORNERS] = origin;
        own->normal[CORNERS] = normal;
    }
    for (int i = 0; i < CORNERS; i++) {
        vec3 corner = i < p->corner_count ? p->corner[i]
                                          : vec_scale(vec_add(p->corner[2], p->corner[0]), 0.5);
        vec3 point = vec_madd(origin, vec_sub(corner, centre), 1 - inward);
        for (int k = 0; k < CORNERS; k++)
            if (is_first
                    ? k == i
                    : vec_dot(vec_sub(point, own->point[k]),
                              cone_direction(own->normal[CORNERS], 0, (k + 0.5) / CORNERS)) > 0) {
                own->point[k] = point;
                own->normal[k] = normal;
            }
    }
    double *span_m = &s->patches[element_patch(e)].span_m;
    double reach_m = edge_m + vec_length(vec_sub(origin, own->point[CORNERS]));
    *span_m = lesser(greater(*span_m, reach_m), e->size_m);
}

/* Direction `index` of a cosine-weighted spiral, which `seed` and `half` shift at random. */
static vec3 spiral_direction(vec3 normal, size_t seed, int half, int index, int count) {
    uint64_t random = hash_bits(2 * seed + (size_t)half);
    double height = (index + next_random(&random)) / count;
    return cone_direction(normal, sqrt(1 - height), next_random(&random) + index * GOLDEN_TURN);
}

/* The patch that a ray hit, NULL for the surroundings, or `source` where no radiation passes. */
static patch_samples *patch_at(const estimator *s, host_hit hit, patch_samples *source) {
    if (hit.side == NONE)
        return s->enc->is_closed ? source : NULL;
    uint index = layout_polygon(&s->layout, hit.side / 2)->surface;
    return hit.side & 1 || index == NONE || s->enc->net.nodes[index].is_floating
               ? source
               : &s->samples[index];
}

/* Finds the gradient by Green's theorem, if that explains most of the samples' variance. */
static void fit_gradient(const patch_samples *own, const element *e, const double deviation[POINTS],
                         patch_error *fit) {
    vec3 area = area_vector_of(own->point, CORNERS), gradient = {0};
    for (int i = 0; i < CORNERS; i++) {
        int next = (i + 1) % CORNERS;
        vec3 outward = vec_cross(vec_sub(own->point[next], own->point[i]), area);
        double mean = (deviation[i] + deviation[next]) / 2;
        gradient = vec_madd(gradient, outward, mean / vec_dot(area, area));
    }
    double explained = 0, least = HUGE_VAL, most = 0;
    for (int i = 0; i < POINTS; i++) {
        double rest = deviation[i] - vec_dot(gradient, vec_sub(own->point[i], own->point[CORNERS]));
        explained += deviation[i] * deviation[i] / 2 - rest * rest;
    }
    const polygon *p = &e->polygon;
    for (int i = 0; i < p->corner_count; i++) {
        vec3 edge = vec_sub(p->corner[(i + 1) % p->corner_count], p->corner[i]);
        least = lesser(least, fabs(vec_dot(gradient, edge)));
        most = greater(most, fabs(vec_dot(gradient, edge)));
    }
    bool is_linear = explained > 0 && own->element_count == 1;
    fit->gradient = is_linear ? vec_scale(gradient, 1 / most) : (vec3){0};
    fit->cross_slope = is_linear ? least / most : 1;
}

/* All points use the same directions, so that their differences have little noise. A covariance
 * multiplies two independent halves of the directions, so that noise does not raise it. `record`
 * may be NULL. */
static void sample_patch(const estimator *s, size_t index, ray_record *record) {
    patch_samples *own = &s->samples[index];
    double sums[2][MAX_FIELDS][POINTS] = {0}, deviation[POINTS];
    int count = s->directions / 2;
    for (int half = 0; half < 2; half++)
        for (int i = 0; i < count * POINTS; i++) {
            int point = i % POINTS;
            vec3 direction = spiral_direction(own->normal[point], index, half, i / POINTS, count);
            const patch_samples *seen =
                patch_at(s, search_ray(&s->layout.host, own->point[point], direction), own);
            if (record)
                record->seen[half][i] = seen ? (uint)(seen - s->samples) : NONE;
            for (int k = 0; seen && k < s->field_count; k++)
                sums[half][k][point] += seen->radiosity[k] / count;
        }
    double weight = VARIANCE_RATIO * s->enc->matrix.area_m2[index] / POINTS / 2;
    for (int k = 0; k < s->field_count; k++)
        for (int half = 0; half < 2; half++) {
            double *values = sums[half][k], mean = 0;
            for (int i = 0; i < POINTS; i++)
                mean += values[i] / POINTS;
            for (int i = 0; i < POINTS; i++)
                values[i] -= mean;
            own->irradiation[k] += mean / 2;
        }
    for (int i = 0; i < POINTS; i++) {
        deviation[i] = (sums[0][0][i] + sums[1][0][i]) / 2;
        for (int half = 0; record && half < 2; half++)
            record->deviation[half][i] = sums[half][0][i];
        for (int k = 0; k < s->field_count; k++)
            own->covariance[k] +=
                weight * (sums[0][0][i] * sums[1][k][i] + sums[1][0][i] * sums[0][k][i]);
    }
    fit_gradient(own, s->enc->first_elements[index], deviation, &s->patches[index]);
}

/* An insulated patch re-radiates all that it receives, as if its reflectance were 1. */
static double reflectance_of(const enclosure *enc, size_t index) {
    double area_m2 = enc->matrix.area_m2[index];
    return area_m2 > 0 ? area_m2 / (area_m2 + enc->net.nodes[index].surface_m2) : 0;
}

/* Runs over those rays of a small patch that hit a wide patch nearby. */
typedef struct near_field_ray {
    size_t from;
    int number;
    uint64_t random; /* for what the caller does at the hits */
    host_hit hit;
    patch_samples *wide;
} near_field_ray;

static near_field_ray near_field_of(size_t index) {
    return (near_field_ray){index, .number = -1, .random = hash_bits(~index)};
}

static bool next_near_field_ray(const estimator *s, near_field_ray *r) {
    const double *area_m2 = s->enc->matrix.area_m2;
    patch_samples *own = &s->samples[r->from];
    while (++r->number < s->directions) {
        vec3 direction =
            spiral_direction(own->normal[CORNERS], r->from, 0, r->number, s->directions);
        r->hit = search_ray(&s->layout.host, own->point[CORNERS], direction);
        r->wide = patch_at(s, r->hit, own);
        double least_m2 =
            MAX_PARTS * MAX_PARTS * greater(area_m2[r->from], r->hit.distance * r->hit.distance);
        if (r->wide && area_m2[r->wide - s->samples] >= least_m2)
            return true;
    }
    return false;
}

/* The points of a wide patch miss what a small one nearby sends to it. So rays from the small
 * patch choose the points, and a second ray from each samples the fields there. */
static void sample_near_field(const estimator *s, size_t index) {
    const double *area_m2 = s->enc->matrix.area_m2;
    patch_samples *own = &s->samples[index];
    for (near_field_ray r = near_field_of(index); next_near_field_ray(s, &r);) {
        patch_samples *wide = r.wide;
        host_hit hit =
            search_ray(&s->layout.host, r.hit.position, draw_cosine(r.hit.normal, &r.random));
        const patch_samples *seen = patch_at(s, hit, wide);
        double sent_w = area_m2[index] / s->directions * (own->radiosity[0] - wide->irradiation[0]);
        for (int k = 0; k < s->field_count; k++)
            wide->covariance[k] +=
                sent_w * ((seen ? seen->radiosity[k] : 0) - wide->irradiation[k]);
    }
}

/* ---- The estimate ---- */

static void sum_errors(const estimator *s, error_estimate *errors) {
    const enclosure *enc = s->enc;
    double by_field[MAX_FIELDS] = {0}, sum = 0, root_sum = 0;
    for (size_t i = 0; i < enc->elements.exposed_count; i++) {
        for (int k = 0; k < s->field_count; k++) {
            double error = reflectance_of(enc, i) * s->samples[i].covariance[k] * s->scale[k];
            by_field[k] += error;
            s->patches[i].error = greater(s->patches[i].error, fabs(error));
        }
        s->patches[i].variation = fabs(s->samples[i].covariance[0]);
        sum += s->patches[i].error;
        if (s->patches[i].error > s->patches[errors->worst_patch].error)
            errors->worst_patch = i;
    }
    for (int k = 0; k < s->field_count; k++)
        errors->error = greater(errors->error, fabs(by_field[k]));
    for (size_t i = 0; i < enc->elements.exposed_count && sum > 0; i++) {
        s->patches[i].error *= errors->error / sum;
        root_sum += sqrt(s->patches[i].error);
    }
    errors->patches_for_unit_error = root_sum * root_sum;
}

static bool is_sampled(const enclosure *enc, size_t index) {
    return enc->matrix.area_m2[index] > 0 && !enc->net.nodes[index].is_floating;
}

static lambert_status place_all_points(estimator *s, lambert_error *error) {
    enclosure *enc = s->enc;
    size_t count = enc->elements.exposed_count;
    TRY(layout_build(enc->scene, &enc->exposed, &s->layout, &enc->memory, error));
    s->directions = (int)clamp(ALL_DIRECTIONS / (double)count, MIN_DIRECTIONS, MAX_DIRECTIONS);
    for (size_t i = 0; i < enc->elements.count; i++)
        place_points(s, &enc->elements.items[i]);
    return LAMBERT_OK;
}

static lambert_status sample_patches(estimator *s, lambert_error *error) {
    const enclosure *enc = s->enc;
    size_t count = enc->elements.exposed_count;
    TRY(place_all_points(s, error));
    IN_PARALLEL(64 * count * (size_t)s->directions)
    for (size_t i = 0; i < count; i++)
        if (is_sampled(enc, i))
            sample_patch(s, i, NULL);
    for (size_t i = 0; i < count; i++)
        if (is_sampled(enc, i))
            sample_near_field(s, i);
    return LAMBERT_OK;
}

lambert_status refine_estimate(job *j, enclosure *enc, error_estimate *errors) {
    estimator s = {.enc = enc};
    TRY(ALLOCATE(&enc->memory, s.samples, enc->matrix.count, j->error));
    TRY(ALLOCATE(&enc->memory, s.patches, enc->matrix.count, j->error));
    TRY(solve_fields(j, &s));
    TRY(STAGE(j, "patches", sample_patches(&s, j->error)));
    *errors = (error_estimate){.patches = s.patches};
    sum_errors(&s, errors);
    return LAMBERT_OK;
}

/* ---- The error of every patch's flux ----
 * Adjoints serve a few flows. For all at once, the radiation that the solution misplaces becomes a
 * source in the network, whose response is the error. */

/* Beyond this many patches, a random part of them is sampled. */
enum { MAX_SAMPLED_PATCHES = 1 << 13, BLOCK_PATCHES = 1 << 9 };

/* The scatter of Sobol's points, relative to that of random ones; measured, and rounded up. */
#define QUASI_RANDOM_SCATTER 0.5

typedef struct error_sources {
    double power_w[ERROR_REPLICAS];
} error_sources;

/* The replicas alternate between the halves of the samples. */
static void add_source(error_sources *sources, uint index, int half, double power_w) {
    for (int replica = half; index != NONE && replica < ERROR_REPLICAS; replica += 2)
        sources[index].power_w[replica] += power_w;
}

/* A patch truly sends more than its mean from the points that receive more. */
static void add_variation(const estimator *s, size_t index, const ray_record *record, double weight,
                          error_sources *sources) {
    int rays = s->directions / 2 * POINTS;
    weight *= reflectance_of(s->enc, index) * VARIANCE_RATIO * s->enc->matrix.area_m2[index] / rays;
    for (int half = 0; half < 2; half++)
        for (int i = 0; i < rays; i++)
            add_source(sources, record->seen[half][i], half,
                       weight * record->deviation[1 - half][i % POINTS]);
}

static uint patch_seen(const estimator *s, patch_samples *from, vec3 point, vec3 direction) {
    const patch_samples *seen = patch_at(s, search_ray(&s->layout.host, point, direction), from);
    return seen ? (uint)(seen - s->samples) : NONE;
}

/* A wide patch truly reflects a small one's radiation where it arrives, and not from all over. */
static void add_near_field(const estimator *s, size_t index, double weight,
                           error_sources *sources) {
    const enclosure *enc = s->enc;
    for (near_field_ray r = near_field_of(index); next_near_field_ray(s, &r);) {
        patch_samples *wide = r.wide;
        size_t at = (size_t)(wide - s->samples);
        const network_node *node = &enc->net.nodes[at];
        double irradiation = node->radiosity - node->outflow_w / enc->matrix.area_m2[at];
        double sent_w = 2 * weight * reflectance_of(enc, at) * enc->matrix.area_m2[index] /
                        s->directions * (enc->net.nodes[index].radiosity - irradiation);
        int point = (int)(POINTS * next_random(&r.random));
        uint64_t same = r.random;
        vec3 truly = draw_cosine(r.hit.normal, &r.random),
             solved = draw_cosine(wide->normal[point], &same);
        add_source(sources, patch_seen(s, wide, r.hit.position, truly), r.number & 1, sent_w);
        add_source(sources, patch_seen(s, wide, wide->point[point], solved), r.number & 1, -sent_w);
    }
}

/* Small patches are many, so a patch's chance to be sampled grows with its area. */
static double sampling_chance(const enclosure *enc, size_t index, double area_m2) {
    double fraction =
        enc->matrix.area_m2[index] / area_m2 + 1 / (double)enc->elements.exposed_count;
    double chance = lesser(MAX_SAMPLED_PATCHES * fraction, 1);
    uint64_t random = hash_bits(index) ^ enc->scene->solver.seed;
    return is_sampled(enc, index) && next_random(&random) < chance ? chance : 0;
}

static lambert_status add_mesh_errors(job *j, estimator *s, error_sources *sources) {
    const enclosure *enc = s->enc;
    size_t count = enc->elements.exposed_count;
    double area_m2 = 0;
    ray_record *records;
    TRY(ALLOCATE_UNSET(&j->scratch.host, records, BLOCK_PATCHES, j->error));
    TRY(place_all_points(s, j->error));
    for (size_t i = 0; i < count; i++)
        area_m2 += enc->matrix.area_m2[i];
    for (size_t first = 0; first < count; first += BLOCK_PATCHES) {
        size_t end = min_size(first + BLOCK_PATCHES, count);
        IN_PARALLEL(64 * (end - first) * (size_t)s->directions)
        for (size_t i = first; i < end; i++)
            if (sampling_chance(enc, i, area_m2) > 0)
                sample_patch(s, i, &records[i - first]);
        for (size_t i = first; i < end; i++) {
            double chance = sampling_chance(enc, i, area_m2);
            if (chance == 0)
                continue;
            add_variation(s, i, &records[i - first], 1 / chance, sources);
            add_near_field(s, i, 1 / chance, sources);
        }
    }
    return LAMBERT_OK;
}

/* Adds the flow through a link's standard error, with signs that are the bits of `signs`. */
static void add_noise(error_sources *own, double variance_m4, double drop, uint64_t signs) {
    double power_w = QUASI_RANDOM_SCATTER * sqrt(greater(variance_m4, 0)) * drop;
    for (int replica = 0; replica < ERROR_REPLICAS; replica++)
        own->power_w[replica] += signs >> replica & 1 ? power_w : -power_w;
}

/* A link is a count of rays, whose variance is that count. Links that were integrated have none,
 * but are not told apart. */
static lambert_status add_ray_noise(job *j, estimator *s, factor_settings rays,
                                    error_sources *sources) {
    const enclosure *enc = s->enc;
    const factor_matrix *m = &enc->matrix;
    bool *is_exact;
    double *density; /* in rays/m2 */
    TRY(ALLOCATE(&j->scratch.host, is_exact, s->layout.row_count, j->error));
    TRY(ALLOCATE(&j->scratch.host, density, m->count, j->error));
    TRY(layout_assign_rays(enc->scene, rays, is_exact, &s->layout, &j->scratch.host, j->error));
    for (const layout_row *row = s->layout.rows; row < s->layout.rows + s->layout.row_count; row++)
        if (row->rays > 0)
            density[row->surface] += row->rays / m->area_m2[row->surface];
    IN_PARALLEL(m->starts[m->count])
    for (uint64_t i = 0; i < m->count; i++) {
        const element *e = enc->first_elements[i];
        const network_node *node = &enc->net.nodes[i];
        if (density[i] == 0 || node->is_floating)
            continue;
        add_noise(&sources[i],
                  node->ambient_m2 * (1 - node->ambient_m2 / m->area_m2[i]) / density[i],
                  node->radiosity - enc->net.surroundings, hash_bits(~i));
        uint other_side = e->is_shield ? element_patch(shield_other_side(e)) : NONE;
        for (size_t link = m->starts[i]; link < m->starts[i + 1]; link++) {
            uint64_t k = m->columns[link];
            if (k != other_side && density[k] > 0)
                add_noise(&sources[i], m->exchange_m2[link] / (density[i] + density[k]),
                          node->radiosity - enc->net.nodes[k].radiosity,
                          hash_bits(i < k ? i << 32 | k : k << 32 | i));
        }
    }
    return LAMBERT_OK;
}

static lambert_status solve_response(job *j, const enclosure *enc, const error_sources *sources,
                                     int replica, network *response, heat_patch *patches) {
    for (size_t i = 0; i < enc->matrix.count; i++) {
        const network_node *node = &enc->net.nodes[i];
        response->nodes[i] = (network_node){.surface_m2 = node->surface_m2,
                                            .ambient_m2 = node->ambient_m2,
                                            .source_w = sources[i].power_w[replica]};
    }
    TRY(network_solve(j, response, ADJOINT_TOLERANCE));
    for (size_t i = 0; i < enc->matrix.count; i++) {
        const network_node *node = &response->nodes[i];
        if (node->surface_m2 > 0)
            patches[i].flux_errors[replica] =
                (float)((node->outflow_w - node->source_w) / enc->matrix.area_m2[i]);
    }
    return LAMBERT_OK;
}

lambert_status estimate_flux_errors(job *j, enclosure *enc, factor_settings rays,
                                    heat_patch *patches, size_t *worst_patch) {
    size_t count = enc->matrix.count;
    estimator s = {.enc = enc, .field_count = 1, .scale = {1}};
    network response = {.matrix = &enc->matrix};
    error_sources *sources;
    TRY(ALLOCATE(&enc->memory, s.samples, count, j->error));
    TRY(ALLOCATE(&enc->memory, s.patches, count, j->error));
    TRY(ALLOCATE(&enc->memory, response.nodes, count, j->error));
    TRY(ALLOCATE(&enc->memory, sources, count, j->error));
    for (size_t i = 0; i < count; i++)
        s.samples[i].radiosity[0] = enc->net.nodes[i].radiosity - enc->net.surroundings;
    TRY(STAGE(j, "patches", add_mesh_errors(j, &s, sources)));
    TRY(STAGE(j, "patches", add_ray_noise(j, &s, rays, sources)));
    error_estimate errors = {.patches = s.patches};
    sum_errors(&s, &errors);
    *worst_patch = errors.worst_patch;

    lambert_stats solved = *j->stats;
    for (int replica = 0; replica < ERROR_REPLICAS; replica++)
        TRY(solve_response(j, enc, sources, replica, &response, patches));
    j->stats->sweeps = solved.sweeps;
    j->stats->residual = solved.residual;
    j->stats->interactions_per_second = solved.interactions_per_second;
    return LAMBERT_OK;
}

/* ---- Choosing sizes ---- */

/* The parts along a patch's steepest edge that minimise the number of pieces plus `multiplier`, a
 * Lagrange multiplier, times the error. The error falls as the square of the parts, and the pieces
 * grow in proportion to them until the other edges need cutting too. */
static double best_parts(const patch_error *p, double multiplier) {
    double strips = cbrt(2 * multiplier * p->error);
    return greater(round(strips * p->cross_slope > 2
                             ? sqrt(sqrt(multiplier * p->error / p->cross_slope))
                             : strips),
                   1);
}

/* A shield is cut as its side with the greater error asks. */
static const patch_error *error_of(const error_estimate *errors, const element *e) {
    const patch_error *own = &errors->patches[element_patch(e)];
    const patch_error *other =
        e->is_shield ? &errors->patches[element_patch(shield_other_side(e))] : own;
    return other->error > own->error ? other : own;
}

void refine_for_flows(const enclosure *enc, const error_estimate *errors, double goal,
                      double max_patches) {
    double multiplier = 1 / errors->error;
    for (double error = HUGE_VAL, count = 0; error > goal && count < max_patches;) {
        multiplier *= 1.1;
        error = count = 0;
        for (size_t i = 0; i < enc->elements.exposed_count; i++) {
            const patch_error *p = error_of(errors, enc->first_elements[i]);
            error += errors->patches[i].error / pow(best_parts(p, multiplier), 2);
            double parts = lesser(best_parts(p, multiplier), MAX_PARTS);
            count += parts * greater(round(parts * p->cross_slope), 1);
        }
    }
    for (element *e = enc->elements.items; e < enc->elements.items + enc->elements.count; e++) {
        const patch_error *p = error_of(errors, e);
        double parts = lesser(best_parts(p, multiplier), MAX_PARTS);
        if (parts > 1 && vec_length(p->gradient) > 0)
            e->strips_per_m = vec_scale(p->gradient, parts);
        else if (parts > 1)
            e->size_m = (float)(p->span_m / parts);
    }
}

/* For a given number of parts, the sum of the variations is least if each patch gets parts in
 * proportion to the root of its own. */
void refine_for_pictures(const enclosure *enc, const error_estimate *errors, double target,
                         double widest_m) {
    double total = 0;
    for (size_t i = 0; i < enc->matrix.count; i++)
        total += sqrt(errors->patches[i].variation);
    for (element *e = enc->elements.items; e < enc->elements.items + enc->elements.count; e++) {
        const patch_error *p = error_of(errors, e);
        double fraction = total > 0 ? sqrt(p->variation) / total : 0;
        double parts = lesser(round(sqrt(fraction * target)), MAX_PARTS);
        double size_m = parts > 1 ? p->span_m / parts : e->size_m;
        e->size_m = (float)(e->kind == ELEMENT_BACK ? size_m : lesser(size_m, widest_m));
    }
}
