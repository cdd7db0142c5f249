/* A photon is a function of one number, whose range the sources divide among them. A few pilot
 * photons in each stratum of that range show which strata bring caustics to small patches, and so
 * into view. The other photons go there, by importance sampling in primary sample space. */
#include "sim/receivers/caustics.h"

#include "base/sampling.h"
#include "scene/material/surface.h"

enum { PHOTONS_PER_PILOT = 8, MAX_PILOTS = 1 << 18, PHOTONS_PER_PATCH = 16, MAX_PHOTONS = 1 << 24 };

/* ---- Sources ---- */

typedef struct source_list {
    size_t count, sunlit_count;
    double *weights;
    emitter *sunlit;
    double flux_lm; /* less that of far sources, which get few photons */
} source_list;

static lambert_status add_source(job *j, source_list *list, double weight, double flux_lm) {
    list->flux_lm += flux_lm;
    return APPEND(&j->scratch.host, list->weights, list->count, j->error, weight);
}

static lambert_status add_lamps_and_emitters(job *j, const world *w, source_list *list) {
    const lights *l = w->lights;
    const mesh *m = &w->geometry->mesh;
    lamp *lamps;
    emitter *emitters;
    TRY(ALLOCATE_UNSET(&j->scratch.host, lamps, l->header.lamp_count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, emitters, l->header.emitter_count, j->error));
    TRY(buffer_read(l->lamps, 0, l->header.lamp_count, lamps, j->error));
    TRY(buffer_read(l->emitters.triangles, 0, l->header.emitter_count, emitters, j->error));
    for (const lamp *own = lamps; own < lamps + l->header.lamp_count; own++) {
        double flux_lm = luminance(unpack(own->intensity)) * own->steradians;
        TRY(add_source(j, list, flux_lm, flux_lm));
    }
    for (const emitter *e = emitters; e < emitters + l->header.emitter_count; e++) {
        double flux_lm =
            mesh_side_flux(w->scene, m, e->side) * e->area / m->triangles[e->side / 2].area_m2;
        TRY(add_source(j, list, flux_lm, flux_lm));
    }
    return LAMBERT_OK;
}

static double specular_albedo(const scene_material *m) {
    if (material_is_glass(m))
        return greater(luminance(vec_sub(m->glass.reflectance, m->glass.opaque_reflectance)), 0);
    return material_is_specular(m) ? luminance(material_mean_specular(m)) : 0;
}

/* A sphere around most of the sensors and the points in view. */
typedef struct vicinity {
    vec3 centre;
    double radius_m;
} vicinity;

enum { VICINITY_POINTS = 64, VICINITY_STEPS = 8 };

/* The centre is the geometric median, by Weiszfeld's iteration, and the radius a harmonic mean, so
 * that far ground moves neither. */
static vicinity find_vicinity(const world *w) {
    const transport *t = w->transport;
    size_t sensors = t->focus == LAMBERT_FOCUS_CAMERAS ? 0 : w->scene->sensor_count, count = 0;
    vec3 points[2 * VICINITY_POINTS];
    for (size_t i = 0; i < VICINITY_POINTS; i++) {
        if (sensors > 0)
            points[count++] = mesh_point(&w->geometry->mesh,
                                         w->scene->sensors[i * sensors / VICINITY_POINTS].position);
        if (t->viewed_point_count > 0)
            points[count++] = unpack(
                t->viewed_points[i * t->viewed_point_count / VICINITY_POINTS].point.position);
    }
    vicinity near = {count > 0 ? points[0] : (vec3){0}, t->mean_free_path_m};
    for (int step = 0; step < VICINITY_STEPS && count > 0; step++) {
        vec3 sum = {0};
        double weights = 0;
        for (const vec3 *p = points; p < points + count; p++) {
            double weight = 1 / (vec_length(vec_sub(*p, near.centre)) + t->mean_free_path_m);
            sum = vec_madd(sum, *p, weight);
            weights += weight;
        }
        near = (vicinity){vec_scale(sum, 1 / weights), 2 * (double)count / weights};
    }
    return near;
}

/* Adds a triangle on which the sun's photons start, bisected until it is no longer than its
 * distance from the vicinity. It weighs as the root of what it could reflect, over that distance,
 * or a wide ground would leave the building on it no pilots. */
static lambert_status add_sunlit(job *j, vicinity near, const vec3 corner[3], uint side,
                                 double exitance, source_list *list) {
    int longest = 0;
    double length_m = 0;
    for (int i = 0; i < 3; i++) {
        double own = vec_length(vec_sub(corner[(i + 1) % 3], corner[i]));
        longest = own > length_m ? i : longest;
        length_m = greater(own, length_m);
    }
    vec3 a = corner[longest], b = corner[(longest + 1) % 3], c = corner[(longest + 2) % 3];
    vec3 middle = vec_scale(vec_add(a, b), 0.5);
    double distance_m = greater(vec_length(vec_sub(middle, near.centre)), near.radius_m);
    if (length_m > distance_m) {
        TRY(add_sunlit(j, near, (vec3[]){a, middle, c}, side, exitance, list));
        return add_sunlit(j, near, (vec3[]){middle, b, c}, side, exitance, list);
    }
    double area_m2 = vec_length(vec_cross(vec_sub(b, a), vec_sub(c, a))) / 2;
    TRY(APPEND(
        &j->scratch.host, list->sunlit, list->sunlit_count, j->error,
        (emitter){pack(a), {pack(vec_sub(b, a)), pack(vec_sub(c, a))}, (float)area_m2, side}));
    double nearness = near.radius_m / distance_m,
           flux_lm = exitance * area_m2 * nearness * nearness;
    return add_source(j, list, sqrt(flux_lm), flux_lm);
}

static lambert_status add_sunlit_sides(job *j, const world *w, source_list *list) {
    const light_setup *header = &w->lights->header;
    const mesh *m = &w->geometry->mesh;
    double sun_lux = luminance(unpack(header->sun_illuminance));
    vicinity near = find_vicinity(w);
    for (uint i = 0; i < m->count && sun_lux > 0; i++) {
        const triangle_attributes *f = &m->attributes[i];
        double cosine = vec_dot(unpack(f->normal), unpack(header->sun_direction));
        double albedo = specular_albedo(&w->scene->materials[f->material]);
        if (albedo * cosine == 0)
            continue;
        TRY(add_sunlit(j, near,
                       (vec3[]){mesh_corner(m, i, 0), mesh_corner(m, i, 1), mesh_corner(m, i, 2)},
                       2 * i + (cosine < 0), sun_lux * fabs(cosine) * albedo, list));
    }
    return LAMBERT_OK;
}

static double sum_of(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

static void normalise(double *values, size_t count) {
    double sum = sum_of(values, count);
    for (size_t i = 0; i < count; i++)
        values[i] = sum > 0 ? values[i] / sum : 1 / (double)count;
}

/* Divides CAUSTIC_RANGE by the weights, into intervals that are not empty. */
static lambert_status write_starts(job *j, const double *weights, size_t count,
                                   const device_buffer *buffer) {
    uint *starts;
    TRY(ALLOCATE_UNSET(&j->scratch.host, starts, count + 1, j->error));
    double scale = (double)(CAUSTIC_RANGE - count) / sum_of(weights, count), passed = 0;
    for (size_t i = 0; i < count; i++) {
        starts[i] = (uint)i + (uint)(passed * scale);
        passed += weights[i];
    }
    starts[count] = CAUSTIC_RANGE;
    return buffer_write(buffer, 0, count + 1, starts, j->error);
}

/* The sun gets as many pilots as all other sources. */
static lambert_status upload_sources(job *j, const world *w, caustics *c) {
    source_list list = {0};
    device_pool *pool = &w->lights->pool;
    TRY(add_lamps_and_emitters(j, w, &list));
    size_t others = list.count;
    TRY(add_sunlit_sides(j, w, &list));
    if (list.count == 0)
        return LAMBERT_OK;
    normalise(list.weights, others);
    normalise(list.weights + others, list.sunlit_count);
    c->plan =
        (caustic_plan){(uint)list.count, (float)greater(list.flux_lm, 1e-20),
                       (float)w->transport->cell_size_m, stream_seed(w->scene, STREAM_CAUSTICS)};
    TRY(BUFFER_CREATE(pool, &c->sunlit, emitter, list.sunlit_count, list.sunlit, j->error));
    TRY(BUFFER_CREATE(pool, &c->source_starts, uint, list.count + 1, NULL, j->error));
    return write_starts(j, list.weights, list.count, c->source_starts);
}

/* ---- Aiming ---- */

/* The photons so far have missed much. So a stratum keeps its even weight, and adds the means of
 * ever longer runs around it. */
static const size_t POOLED_STRATA[] = {1, 4, 16, 128};

lambert_status caustics_aim(job *j, const device_buffer *importance, const device_buffer *strata) {
    double *weights, *found;
    uint *sums;
    TRY(ALLOCATE(&j->scratch.host, weights, CAUSTIC_STRATA, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, found, CAUSTIC_STRATA, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, sums, importance->count, j->error));
    TRY(buffer_read(importance, 0, importance->count, sums, j->error));
    for (size_t i = 0; i < CAUSTIC_STRATA; i++)
        found[i] = fixed_value(sums + 2 * i);
    normalise(weights, CAUSTIC_STRATA);
    normalise(found, CAUSTIC_STRATA);
    for (const size_t *run = POOLED_STRATA; run < POOLED_STRATA + COUNT_OF(POOLED_STRATA); run++)
        for (size_t first = 0; first < CAUSTIC_STRATA; first += *run) {
            double mean = sum_of(found + first, *run) / (double)*run;
            for (size_t i = first; i < first + *run; i++)
                weights[i] += mean;
        }
    return write_starts(j, weights, CAUSTIC_STRATA, strata);
}

static uint length_of(const device_buffer *list) {
    return list ? (uint)list->count : 0;
}

lambert_status caustics_trace(const job *j, const world *w, const photon_run *run) {
    const caustics *c = &w->lights->caustics;
    const image_search *images = &run->images;
    caustic_plan plan = c->plan;
    plan.seed = run->stream ? (uint)hash_bits((uint64_t)run->stream << 32 | plan.seed) : plan.seed;
    photon_lists lengths = {length_of(run->discs),     length_of(run->disc_tree) / 2,
                            length_of(images->facets), length_of(images->known_keys),
                            length_of(images->names),  length_of(run->dropped)};
    device_launch launch = world_launch(w, "trace_caustics", run->photons.count, 6);
    LAUNCH_ARGS(&launch, OPTIONAL(smooth_triangle, w->geometry->normals), c->sunlit,
                c->source_starts, run->strata, VALUE(caustic_plan, plan),
                VALUE(index_range, run->photons), OPTIONAL(uint, run->importance),
                OPTIONAL(uint, run->patch_sums), OPTIONAL(uint, c->texel_starts),
                OPTIONAL(uint, run->texel_sums), VALUE(photon_lists, lengths),
                OPTIONAL(disc_bounds, run->disc_tree), OPTIONAL(sensor_disc, run->discs),
                OPTIONAL(uint, run->disc_sums), OPTIONAL(flat_mirror, images->facets),
                OPTIONAL(uint, images->facet_starts), OPTIONAL(uint, images->known_keys),
                OPTIONAL(image_name, images->names), OPTIONAL(light_image, images->described),
                OPTIONAL(uint, images->sequences), OPTIONAL(photon_leg, run->legs),
                OPTIONAL(dropped_photon, run->dropped));
    return device_run(j->device, &launch, j->error);
}

static lambert_status aim_at_patches(job *j, const world *w, caustics *c) {
    uint pilots = (uint)min_size(caustic_photons(w) / PHOTONS_PER_PILOT, MAX_PILOTS);
    device_buffer *importance;
    TRY(BUFFER_CREATE(&j->scratch.device, &importance, uint, 2 * CAUSTIC_STRATA, NULL, j->error));
    TRY(BUFFER_CREATE(&w->lights->pool, &c->strata, uint, CAUSTIC_STRATA + 1, NULL, j->error));
    TRY(caustics_aim(j, importance, c->strata));
    TRY(caustics_trace(j, w, &(photon_run){{0, pilots}, c->strata, .importance = importance}));
    c->plan.seed = (uint)hash_bits(c->plan.seed); /* later photons must not repeat the pilots */
    return caustics_aim(j, importance, c->strata);
}

/* ---- The maps ---- */

/* Panes and coats alone give faint caustics, which need fewer photons for the same noise. */
#define MIN_PHOTON_FRACTION 0.25

uint caustic_photons(const world *w) {
    double fraction = MIN_PHOTON_FRACTION;
    for (size_t i = 0; i < w->scene->material_count; i++)
        fraction = greater(lesser(1.5 * specular_albedo(&w->scene->materials[i]), 1), fraction);
    uint count = CELL_POINTS;
    while (count < MAX_PHOTONS && count < fraction * PHOTONS_PER_PATCH * (double)w->preset.patches)
        count *= 2;
    return count;
}

/* The first photons are a stratified sample of all. So many report where they find no patch. */
enum { WATCHED_PHOTONS = 1 << 16 };

/* A texel's bias falls with its area. Among specular slats, 64 leave a two-hundredth of the
 * patch's. Very many fine patches get fewer each, which bounds the memory. */
enum { TEXELS_PER_PATCH = 64, MAX_TEXELS = 1 << 23 };

static lambert_status create_texels(job *j, const transport *t, device_pool *pool, caustics *c) {
    size_t nodes = node_count_of(t), fine_count = 0;
    uint *starts, each = TEXELS_PER_PATCH;
    for (size_t i = 0; i < t->patch_count; i++)
        fine_count += t->host_patches[i].is_fine;
    while (each * fine_count > MAX_TEXELS)
        each /= 4;
    if (each <= 1 || fine_count == 0)
        return LAMBERT_OK;
    TRY(ALLOCATE(&j->scratch.host, starts, nodes + 1, j->error));
    for (size_t i = 0; i < nodes; i++)
        starts[i + 1] = starts[i] + (i < t->patch_count && t->host_patches[i].is_fine ? each : 0);
    TRY(BUFFER_CREATE(pool, &c->texel_starts, uint, nodes + 1, starts, j->error));
    return BUFFER_CREATE(pool, &c->texels, float, starts[nodes], NULL, j->error);
}

static lambert_status begin(job *j, const world *w, caustics *c) {
    size_t nodes = node_count_of(w->transport);
    if (c->unimaged) {
        TRY(buffer_clear(c->dropped, j->error));
        TRY(buffer_clear(c->all, j->error));
        if (c->texels)
            TRY(buffer_clear(c->texels, j->error));
        return buffer_clear(c->unimaged, j->error);
    }
    TRY(upload_sources(j, w, c));
    if (c->plan.sources > 0)
        TRY(aim_at_patches(j, w, c));
    if (w->geometry->features & FEATURE_SPECULAR)
        TRY(create_texels(j, w->transport, &w->lights->pool, c));
    TRY(BUFFER_CREATE(&w->lights->pool, &c->dropped, dropped_photon,
                      min_size(caustic_photons(w), WATCHED_PHOTONS), NULL, j->error));
    TRY(BUFFER_CREATE(&w->lights->pool, &c->all, float4, nodes, NULL, j->error));
    return BUFFER_CREATE(&w->lights->pool, &c->unimaged, float4, nodes, NULL, j->error);
}

static lambert_status finish(const job *j, const transport *t, uint batches, caustics *c) {
    TRY(clusters_sum(j, t, c->all));
    TRY(clusters_sum(j, t, c->unimaged));
    c->batches = batches;
    return LAMBERT_OK;
}

static lambert_status add_texels(const job *j, const transport *t, const caustic_part *part,
                                 const caustics *c) {
    static const vec3 primaries[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const vec3 *colors = part->colors ? part->colors : primaries;
    vec3 luminances = {luminance(colors[0]), luminance(colors[1]), luminance(colors[2])};
    return RUN_KERNEL(j, "add_texels", t->patch_count, c->texel_starts, part->maps->all,
                      part->maps->texels, VALUE(xyz, pack(luminances)), VALUE(uint, t->patch_count),
                      c->texels);
}

lambert_status caustics_sum(job *j, const world *w, const caustic_part *parts, size_t count) {
    caustics *c = &w->lights->caustics;
    TRY(begin(j, w, c));
    for (const caustic_part *part = parts; part < parts + count; part++) {
        if (part->maps->batches == 0)
            continue;
        TRY(add_light(j, w->transport, part->maps->all, part->colors, 1, c->all));
        TRY(add_light(j, w->transport, part->maps->unimaged, part->colors, 1, c->unimaged));
        if (c->texels)
            TRY(add_texels(j, w->transport, part, c));
    }
    return finish(j, w->transport, CELL_POINTS, c);
}

static lambert_status collect_texels(const job *j, const world *w, const device_buffer *sums) {
    const transport *t = w->transport;
    const caustics *c = &w->lights->caustics;
    device_launch launch = ray_launch(w->geometry, "collect_texels", t->patch_count, 0);
    launch_patch_lookup(&launch, t);
    LAUNCH_ARGS(&launch, t->patches, t->points, c->texel_starts, sums,
                VALUE(float, c->plan.unit_lm / (float)caustic_photons(w)),
                VALUE(uint, t->patch_count), c->texels);
    return device_run(j->device, &launch, j->error);
}

lambert_status caustics_add(job *j, const world *w, index_range batches, const device_buffer *lux) {
    const transport *t = w->transport;
    caustics *c = &w->lights->caustics;
    if (!has_caustics(w))
        return LAMBERT_OK;
    c->batches = 0;
    if (batches.first == 0)
        TRY(begin(j, w, c));
    device_buffer *sums, *texel_sums = NULL;
    uint all = caustic_photons(w), each = c->plan.sources > 0 ? all / CELL_POINTS : 0;
    TRY(BUFFER_CREATE(&j->scratch.device, &sums, uint, 16 * (size_t)t->patch_count, NULL,
                      j->error));
    if (c->texels)
        TRY(BUFFER_CREATE(&j->scratch.device, &texel_sums, uint, 2 * c->texels->count, NULL,
                          j->error));
    if (each > 0)
        TRY(caustics_trace(j, w,
                           &(photon_run){{batches.first * each, batches.count * each},
                                         c->strata,
                                         .patch_sums = sums,
                                         .texel_sums = texel_sums,
                                         .dropped = c->dropped}));
    TRY(RUN_KERNEL(j, "collect_caustics", t->patch_count, t->patches, sums,
                   VALUE(float, c->plan.unit_lm / (float)all), VALUE(uint, t->patch_count),
                   OPTIONAL(float4, lux), c->all, c->unimaged));
    if (c->texels)
        TRY(collect_texels(j, w, texel_sums));
    return finish(j, t, batches.first + batches.count, c);
}
