#include "tests/reference/photon.h"

#include "tests/reference/lights.h"
#include "tests/reference/reference.h"

/* The weight window: a photon that expects a score outside these multiples of the mean is brought
 * back to them. The limits after it bound the harm of a wrong importance. */
static const double WINDOW_LOW = 0.25, WINDOW_HIGH = 0.75;
static const double MIN_SURVIVAL = 0.1, MAX_COPIES = 16;

/* This fraction of the photons is dealt evenly among the sources, whatever they have scored. */
static const double EVEN_FRACTION = 0.15;

/* Sun and sky shine on a disc as wide as the scene, and on ever smaller ones about the receivers.
 */
enum { DISC_COUNT = 6 };

/* The sky shines through a portal in cones about its normal, the narrow ones for deep shafts. */
enum { CONE_COUNT = 3 };
static const double CONE_SINES[CONE_COUNT] = {1, 0.45, 0.15};

enum { PILOT_ROUNDS = 5 };

typedef enum source_kind { SOURCE_LAMP, SOURCE_EMITTER, SOURCE_SUN, SOURCE_SKY } source_kind;

typedef struct photon_source {
    source_kind kind;
    size_t index;         /* of a lamp, a triangle or a disc */
    const portal *portal; /* for sun and sky, in place of a disc */
    double cone_sine;     /* for the sky through a portal */
    double probability, cumulative;
    double score; /* of the pilot photons */
} photon_source;

typedef struct walk {
    const photon_tracer *tracer;
    const world *w;
    double *lux;
    sampler *rng;
    bool is_pilot;
} walk;

typedef struct photon {
    vec3 flux; /* RGB lumens */
    int bounces;
    double survival; /* at the next surface, if the importance there is unknown */
} photon;

/* The cosines at both ends over the squared distance, per m2; 0 if the hit lies behind the
 * receiver, or the receiver behind a hit that passes no light. */
static double geometry_term(receiver at, const world_hit *hit, bool is_translucent) {
    vec3 offset = vec_sub(hit->position, at.origin);
    double ahead = vec_dot(offset, at.normal), back = -vec_dot(offset, hit->normal);
    double distance2 = vec_dot(offset, offset);
    return greater(ahead, 0) * (is_translucent ? fabs(back) : greater(back, 0)) /
           greater(distance2 * distance2, 1e-300);
}

void photon_leave_rest(receiver at, const world_hit *hit, double near_field_m, bsdf *lobes) {
    if (isinf(near_field_m))
        return;
    double rest = 1 - 1 / greater(geometry_term(at, hit, false) * near_field_m * near_field_m, 1);
    lobes->diffuse = vec_scale(lobes->diffuse, rest);
    lobes->transmitted = vec_scale(lobes->transmitted, rest);
    if (lobes->alpha >= NARROW_ALPHA)
        lobes->glossy = vec_scale(lobes->glossy, rest);
}

/* ---- The random walk. Each function returns the score that it made. ---- */

/* The BSDF for a photon that leaves along `to`, where the viewer is. */
static vec3 adjoint_value(const world_hit *hit, const vertex *v, vec3 to) {
    if (!hit || !hit->surface.is_layered)
        return bsdf_value(&v->lobes, to, v->from);
    bsdf lobes = bsdf_of(&hit->surface, hit->normal, to);
    if (vec_largest(v->lobes.glossy) == 0)
        lobes.glossy = BLACK;
    return bsdf_value(&lobes, to, v->from);
}

/* A connection that could add less than a mean photon does plays Russian roulette. */
static double connect_receivers(const walk *k, const world_hit *hit, vertex v, vec3 flux,
                                double random) {
    const photon_tracer *t = k->tracer;
    if (v.lobes.alpha < NARROW_ALPHA)
        v.lobes.glossy = BLACK;
    double reflected = luminance(vec_mul(flux, bsdf_spread_albedo(&v.lobes)));
    double score = 0, max_geometry = 1 / (t->near_field_m * t->near_field_m);
    double worth = reflected / PI * (double)t->receiver_count / greater(t->mean_score, 1e-100);
    double left = random; /* systematic sampling: a connection is made at each whole number */
    bool is_translucent = vec_largest(v.lobes.transmitted) > 0;
    for (size_t i = 0; worth > 0 && i < t->receiver_count; i++) {
        receiver at = t->receivers[i];
        double geometry = lesser(geometry_term(at, hit, is_translucent), max_geometry);
        double probability = lesser(worth * geometry * t->score_per_lux[i], 1);
        left -= probability;
        if (left >= 0)
            continue;
        left += 1;
        vec3 to_receiver = vec_unit(vec_sub(at.origin, hit->position));
        vec3 offset = vec_sub(vertex_origin(&v, to_receiver), at.origin);
        oracle_ray ray = {at.origin, vec_unit(offset), vec_length(offset)};
        if (vec_dot(to_receiver, hit->normal) < 0) /* only the light's way passes a solid's exit */
            ray =
                (oracle_ray){vec_add(at.origin, offset), vec_scale(ray.direction, -1), ray.length};
        vec3 arriving = vec_mul(vec_mul(flux, adjoint_value(hit, &v, to_receiver)),
                                world_transmittance(k->w, ray, random));
        double lux = luminance(arriving) * geometry / probability;
        k->lux[i] += lux;
        score += lux * t->score_per_lux[i];
    }
    return score;
}

/* The expected number of photons that go on in place of one. */
static double expected_copies(const walk *k, const importance_estimate *place, photon p) {
    if (!place->is_known || k->tracer->mean_score == 0)
        return p.survival;
    double ratio = luminance(p.flux) * place->score_per_lumen / k->tracer->mean_score;
    return clamp(ratio / clamp(ratio, WINDOW_LOW, WINDOW_HIGH), MIN_SURVIVAL, MAX_COPIES);
}

static double arrive(const walk *k, const world_hit *hit, vec3 direction, photon p);

static double fly(const walk *k, vec3 origin, vec3 direction, photon p) {
    world_hit hit;
    if (luminance(p.flux) <= 0 ||
        !world_cast_through_glass(k->w, origin, direction, direction.x, k->rng, &p.flux, &hit))
        return 0;
    return arrive(k, &hit, direction, p);
}

/* The fraction of a photon's flux that goes on along a sample, by the balance heuristic. */
static vec3 sample_weight(const world_hit *hit, const vertex *v, const portal_choice *portals,
                          bsdf_sample ray) {
    if (ray.mirror_probability > 0)
        return vec_scale(v->lobes.mirror, 1 / ray.mirror_probability);
    double pdf = bsdf_pdf(&v->lobes, v->from, ray.direction);
    if (pdf <= 0)
        return BLACK;
    return vec_scale(adjoint_value(hit, v, ray.direction),
                     fabs(vec_dot(ray.direction, v->lobes.normal)) /
                         (pdf + portal_pdf(portals, ray.direction)));
}

/* Sends one ray by the BSDF and one at a portal. The two survivals sum to less than 1, so a walk
 * ends. An emitter is a white vertex without a hit. */
static double leave(const walk *k, const world_hit *hit, const vertex *v, photon p) {
    bool is_emitted = !hit;
    portal_choice portals;
    bool is_translucent = vec_largest(v->lobes.transmitted) > 0;
    portal_choose(&k->tracer->portals,
                  (receiver){v->origin, is_translucent ? BLACK : v->lobes.normal}, &portals);
    double score = 0, survival = clamp(vec_largest(bsdf_albedo(&v->lobes)), 0.5, 0.97);
    bool is_diffuse = vec_largest(vec_sub(bsdf_albedo(&v->lobes), v->lobes.diffuse)) == 0;
    double choice = is_diffuse ? 0 : sampler_next(k->rng).u;
    for (int is_aimed = 0; is_aimed <= !portals.is_empty; is_aimed++) {
        bsdf_sample ray = {0};
        if (is_aimed)
            ray.direction = portal_sample(&portals, k->rng);
        else if (!bsdf_scatter(&v->lobes, v->from, choice, sampler_next(k->rng), &ray))
            continue;
        photon next = {vec_mul(p.flux, sample_weight(hit, v, &portals, ray)),
                       p.bounces + !is_emitted,
                       is_emitted ? 1
                       : is_aimed ? 0.9 * (1 - survival)
                                  : survival};
        score += fly(k, vertex_origin(v, ray.direction), ray.direction, next);
    }
    return score;
}

static double arrive(const walk *k, const world_hit *hit, vec3 direction, photon p) {
    double lumens = luminance(p.flux), later_score = 0;
    if (lumens <= 0 || p.bounces == k->w->scene->solver.bounces)
        return 0;
    pair random = sampler_next(k->rng);
    vertex v = world_vertex(k->w, hit, direction);
    double score = connect_receivers(k, hit, v, p.flux, random.v);

    bool learns = k->is_pilot && k->tracer->mean_score > 0;
    importance_estimate place = importance_find(k->tracer->importance, k->w, hit, learns);
    double expected = expected_copies(k, &place, p);
    int copies = (int)(expected + random.u);
    p.flux = vec_scale(p.flux, 1 / expected);
    for (int i = 0; i < copies; i++)
        later_score += leave(k, hit, &v, p);
    if (learns)
        importance_record(&place, lumens, later_score, copies > 0);
    return score + later_score;
}

/* ---- Emission ---- */

/* A lamp's radius softens its shadows and leaves its rays alone, so a surface behind the first may
 * be lit too. Every surface along the ray therefore starts a photon, scaled by a shadow test. */
static double follow_lamp_ray(const walk *k, size_t lamp, pair on_lamp, oracle_ray ray, vec3 flux) {
    double score = 0;
    world_hit hit;
    for (vec3 origin = ray.origin; world_cast(k->w, origin, ray.direction, ray.direction.x, &hit);
         origin = world_step_past(&hit)) {
        receiver at = world_receiver(&hit);
        if (vec_dot(vec_sub(ray.origin, at.origin), at.normal) <= 0)
            continue; /* the lamp lies on the face */
        vec3 visible = source_visibility(k->w, lamp, at.origin, on_lamp);
        score += arrive(k, &hit, ray.direction, (photon){vec_mul(flux, visible), 0, 1});
        const scene_material *material = k->w->attributes[hit.triangle].material;
        if (lamp_is_point(&k->w->scene->lights[lamp]) && !material_passes_light(material))
            break;
    }
    return score;
}

static double emit_from_lamp(const walk *k, const photon_source *source) {
    const scene_light *lamp = &k->w->scene->lights[source->index];
    pair on_lamp = sampler_next(k->rng);
    vec3 origin = lamp_point(k->w, lamp, on_lamp);
    portal_choice portals;
    portal_choose(&k->tracer->portals, (receiver){.origin = origin}, &portals);
    double score = 0;
    for (int is_aimed = 0; is_aimed <= !portals.is_empty; is_aimed++) {
        vec3 direction = is_aimed
                             ? portal_sample(&portals, k->rng)
                             : sample_cone(lamp->direction, lamp->cos_outer, sampler_next(k->rng));
        /* The cone's density is right wherever the intensity is not 0. */
        double pdf = 1 / (2 * PI * (1 - lamp->cos_outer)) + portal_pdf(&portals, direction);
        vec3 flux = vec_scale(lamp_intensity(lamp, direction), 1 / (pdf * source->probability));
        if (luminance(flux) > 0)
            score += follow_lamp_ray(k, source->index, on_lamp,
                                     (oracle_ray){origin, direction, HUGE_VAL}, flux);
    }
    return score;
}

static double emit_from_emitter(const walk *k, const photon_source *source) {
    uint32_t triangle = (uint32_t)source->index;
    const triangle_attributes *emitter = &k->w->attributes[triangle];
    pair random = sampler_next(k->rng);
    unsigned sides =
        scene_exit_sides(k->w->scene, triangle) ? 2 : material_emitting_sides(emitter->material);
    vec3 normal = vec_scale(emitter->normal, sides > 1 && sampler_next(k->rng).u < 0.5 ? -1 : 1);
    vec3 origin = world_offset(k->w, sample_triangle(k->w, triangle, random), normal);
    /* The point emits only if it passes the alpha test and has coplanar priority. */
    world_hit hit;
    if (!world_cast(k->w, origin, vec_scale(normal, -1), random.v, &hit) ||
        hit.triangle != triangle)
        return 0;
    vec3 flux =
        vec_scale(hit.surface.emission, sides * PI * emitter->area_m2 / source->probability);
    vertex v = white_vertex(world_receiver(&hit));
    return leave(k, NULL, &v, (photon){flux, 0, 1});
}

static vec3 disc_centre(const photon_tracer *t, size_t disc) {
    return disc == 0 ? BLACK : t->focus;
}

static double disc_radius_m(const photon_tracer *t, size_t disc) {
    return t->w->radius_m / (1 << disc);
}

/* The density with which one source of sun or sky chooses a ray: per m2 across the ray, and for the
 * sky per steradian too. */
static double distant_pdf(const photon_tracer *t, const photon_source *source, vec3 origin,
                          vec3 direction) {
    bool is_sky = source->kind == SOURCE_SKY;
    const portal *p = source->portal;
    if (!p) {
        vec3 aside = perpendicular_part(vec_sub(origin, disc_centre(t, source->index)), direction);
        double radius2 = pow(disc_radius_m(t, source->index), 2);
        return vec_dot(aside, aside) <= radius2 ? 1 / (PI * radius2 * (is_sky ? 4 * PI : 1)) : 0;
    }
    double cosine = vec_dot(direction, p->normal), sine2 = source->cone_sine * source->cone_sine;
    if (1 - cosine * cosine > sine2)
        return 0;
    /* A ray from afar passes a portal outside the scene before its origin. */
    vec3 before = vec_madd(origin, direction,
                           vec_dot(vec_sub(p->corner, origin), direction) - vec_length(p->edge1) -
                               vec_length(p->edge2) - 1);
    if (portal_distance(p, before, direction) == 0)
        return 0;
    return 1 / (p->area_m2 * (is_sky ? PI * sine2 : cosine));
}

static double emit_from_afar(const walk *k, const photon_source *source) {
    const photon_tracer *t = k->tracer;
    const lambert_scene *scene = k->w->scene;
    const portal *p = source->portal;
    pair for_direction = sampler_next(k->rng), for_point = sampler_next(k->rng);
    vec3 towards, light;
    if (source->kind == SOURCE_SUN) {
        towards = sample_sun(&scene->sun, for_direction);
        light = vec_scale(scene->sun.illuminance, 1 / vec_dot(towards, scene->sun.direction));
    } else {
        towards = p ? sample_cosine(vec_scale(p->normal, -1), source->cone_sine, for_direction)
                    : sample_cone(scene->up, -1, for_direction);
        light = sky_luminance(scene, towards);
    }
    if (p && vec_dot(towards, p->normal) >= 0)
        return 0;
    vec3 point = p ? portal_point(p, for_point)
                   : vec_madd(disc_centre(t, source->index), sample_disc(towards, for_point),
                              disc_radius_m(t, source->index));
    vec3 origin = world_entry(k->w, point, towards);
    vec3 direction = vec_scale(towards, -1);
    double pdf = 0;
    for (size_t i = t->first_distant_source; i < t->source_count; i++)
        if (t->sources[i].kind == source->kind)
            pdf += t->sources[i].probability * distant_pdf(t, &t->sources[i], origin, direction);
    return pdf > 0 ? fly(k, origin, direction, (photon){vec_scale(light, 1 / pdf), 0, 1}) : 0;
}

static photon_source *sample_sources(const photon_tracer *t, double choice) {
    size_t low = 0, high = t->source_count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (t->sources[middle].cumulative > choice)
            high = middle;
        else
            low = middle + 1;
    }
    return &t->sources[low];
}

static void emit(const walk *k) {
    if (k->tracer->source_count == 0)
        return;
    photon_source *source = sample_sources(k->tracer, sampler_next(k->rng).u);
    double score = source->kind == SOURCE_LAMP      ? emit_from_lamp(k, source)
                   : source->kind == SOURCE_EMITTER ? emit_from_emitter(k, source)
                                                    : emit_from_afar(k, source);
    if (k->is_pilot)
        source->score += score;
}

void photon_trace(const photon_tracer *tracer, double *lux, sampler *rng) {
    emit(&(walk){tracer, tracer->w, lux, rng, false});
}

/* ---- Learning ---- */

static void add_distant_sources(photon_tracer *t, source_kind kind) {
    for (size_t i = 0; i < DISC_COUNT; i++)
        t->sources[t->source_count++] = (photon_source){.kind = kind, .index = i};
    for (size_t i = 0; i < t->portals.count; i++)
        for (int cone = 0; cone < (kind == SOURCE_SKY ? CONE_COUNT : 1); cone++)
            t->sources[t->source_count++] = (photon_source){
                .kind = kind, .portal = &t->portals.portals[i], .cone_sine = CONE_SINES[cone]};
}

static void list_sources(photon_tracer *t) {
    const lambert_scene *scene = t->w->scene;
    const scene_sky *sky = &scene->sky;
    if (scene->triangle_count == 0)
        return;
    for (size_t i = 0; i < scene->light_count; i++)
        t->sources[t->source_count++] = (photon_source){.kind = SOURCE_LAMP, .index = i};
    for (size_t i = 0; i < t->w->emitter_count; i++)
        t->sources[t->source_count++] =
            (photon_source){.kind = SOURCE_EMITTER, .index = t->w->emitters[i]};
    t->first_distant_source = t->source_count;
    if (has_sun(t->w))
        add_distant_sources(t, SOURCE_SUN);
    if (luminance(sky->zenith) + luminance(sky->horizon) + luminance(sky->ground) > 0)
        add_distant_sources(t, SOURCE_SKY);
}

/* Sources are sampled in proportion to their scores, once each has had enough photons. */
static void weigh_sources(photon_tracer *t, uint32_t photons) {
    double count = (double)t->source_count, total = 0, cumulative = 0;
    for (size_t i = 0; i < t->source_count; i++)
        total += t->sources[i].score;
    double even = total > 0 ? clamp(16 * count / photons, EVEN_FRACTION, 1) : 1;
    for (size_t i = 0; i < t->source_count; i++) {
        photon_source *source = &t->sources[i];
        source->probability = even / count + (total > 0 ? (1 - even) * source->score / total : 0);
        source->cumulative = cumulative += source->probability;
        source->score = 0;
    }
}

/* `lux` is the sum of all the pilot's `photons` so far. */
static void weigh_receivers(photon_tracer *t, const double *other_lux, const double *lux,
                            double photons) {
    double mean_lux = 0;
    for (size_t i = 0; i < t->receiver_count; i++)
        mean_lux += (other_lux[i] + lux[i] / photons) / (double)t->receiver_count;
    t->mean_score = 0;
    for (size_t i = 0; mean_lux > 0 && i < t->receiver_count; i++) {
        t->score_per_lux[i] =
            1 / greater(other_lux[i] + lux[i] / photons, REFERENCE_DARKNESS * mean_lux);
        t->mean_score += t->score_per_lux[i] * lux[i] / photons;
    }
}

/* The pilot runs on one thread, so that what it learns is the same in every run. Each round has
 * twice the photons of the one before. */
lambert_status photon_prepare(photon_tracer *tracer, const double *other_lux,
                              uint32_t pilot_photons, arena *memory, lambert_error *error) {
    const world *w = tracer->w;
    size_t most_sources = w->scene->light_count + w->emitter_count +
                          2 * (DISC_COUNT + CONE_COUNT * tracer->portals.count);
    double *lux, traced = 0;
    TRY(ALLOCATE(memory, tracer->sources, most_sources, error));
    TRY(ALLOCATE(memory, tracer->importance, IMPORTANCE_CELLS, error));
    TRY(ALLOCATE(memory, tracer->score_per_lux, tracer->receiver_count, error));
    TRY(ALLOCATE(memory, lux, tracer->receiver_count, error));
    for (size_t i = 0; i < tracer->receiver_count; i++) {
        tracer->focus = vec_madd(tracer->focus, tracer->receivers[i].origin,
                                 1 / (double)tracer->receiver_count);
        tracer->score_per_lux[i] = 1;
    }
    list_sources(tracer);
    weigh_sources(tracer, 1);
    for (uint32_t round = 0; round < PILOT_ROUNDS; round++) {
        uint32_t photons = 1 + (pilot_photons >> (PILOT_ROUNDS - round));
        for (uint32_t i = 0; i < photons; i++) {
            sampler rng = sampler_start(w->scene->solver.seed, UINT64_MAX - round, i);
            emit(&(walk){tracer, w, lux, &rng, true});
        }
        traced += photons;
        weigh_sources(tracer, round == 0 ? 1 : photons); /* the first scores are in lux */
        weigh_receivers(tracer, other_lux, lux, traced);
        importance_decay(tracer->importance);
    }
    return LAMBERT_OK;
}
