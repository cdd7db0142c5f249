#include "tests/reference/mirrors.h"

#include <string.h>

enum { MAX_CHAIN = 256, MAX_TRIALS = 1 << 22 };

/* Rays that look for chains: from the sun, from all lamps together, and from each at least. */
enum { SUN_RAYS = 1 << 16, LAMP_RAYS = 1 << 18, MIN_LAMP_RAYS = 1 << 12 };

/* Room for the keys of the chains that have been tried, and the points of a source to try. */
enum { TRIED_SLOTS = 1 << 21, SOURCE_POINTS = 8 };

/* An image that adds less than this fraction to a list is left to chance. A sample takes about as
 * many of a list's images as the next number says. */
static const double MIN_LISTED_FRACTION = 1e-4, IMAGES_A_SAMPLE = 16;

typedef struct mirror_plane {
    vec3 normal; /* of the side that mirrors */
    double height_m;
    double alpha; /* above 0 for a glossy lobe that is taken for a mirror */
    uint64_t key; /* equal for faces in one plane, but for rare ones that rounding sets apart */
} mirror_plane;

/* Mirrors in their order from the lit point to the source. */
typedef struct chain {
    const mirror_plane *planes;
    int length;
} chain;

typedef struct source_image {
    struct source_image *next;
    size_t source;
    chain mirrors;
    uint64_t key;
    double lux;     /* roughly */
    vec3 direction; /* from the sensor */
    double width;   /* of a highlight, in radians */
} source_image;

static mirror_plane plane_of(const world *w, const world_hit *hit) {
    double height_m = vec_dot(hit->normal, w->corners[3 * (size_t)hit->triangle]);
    double alpha = world_is_glass(w, hit) ? 0 : bsdf_alpha(hit->surface.roughness);
    uint64_t key = hash_whole(1 + (alpha > 0), round(height_m / w->ray_offset_m));
    return (mirror_plane){hit->normal, height_m, alpha, hash_vector(key, hit->normal, 1e5)};
}

static vec3 plane_reflectance(const world *w, const world_hit *hit, vec3 direction) {
    bsdf lobes = world_vertex(w, hit, direction).lobes;
    return lobes.alpha < NARROW_ALPHA ? vec_add(lobes.mirror, lobes.glossy) : BLACK;
}

static uint64_t image_key(size_t source, chain c) {
    uint64_t key = source + 1;
    for (int i = 0; i < c.length; i++)
        key = hash_whole(key, 0) ^ c.planes[i].key;
    return key;
}

static bool exceeds_bounces(const world *w, int bounces) {
    return w->scene->solver.bounces >= 0 && bounces > w->scene->solver.bounces;
}

/* ---- The path along a chain ---- */

static vec3 mirror_point(vec3 point, const mirror_plane *p) {
    return vec_madd(point, p->normal, 2 * (p->height_m - vec_dot(point, p->normal)));
}

static void mirror_vertex(vertex *v, const mirror_plane *p) {
    v->origin = mirror_point(v->origin, p);
    v->back_origin = mirror_point(v->back_origin, p);
    v->from = reflect(v->from, p->normal);
    v->lobes.normal = reflect(v->lobes.normal, p->normal);
}

static vertex image_of(vertex v, chain c) {
    for (int i = 0; i < c.length; i++)
        mirror_vertex(&v, &c.planes[i]);
    return v;
}

/* The direction in which a path enters a chain, to leave it along `last`. */
static vec3 first_direction(chain c, vec3 last) {
    for (int i = c.length - 1; i >= 0; i--)
        last = reflect(last, c.planes[i].normal);
    return last;
}

/* The fraction of a source's light that arrives along a chain. `light` is as the vertex's image
 * receives it. */
static vec3 chain_transmittance(const world *w, const vertex *at, chain c, light_sample light) {
    vec3 direction = light.direction, fraction = WHITE;
    if (vec_dot(direction, c.planes[c.length - 1].normal) <= 0)
        return BLACK;
    direction = first_direction(c, direction);
    vec3 origin = vertex_origin(at, direction);
    for (int i = 0; i < c.length;) {
        world_hit hit;
        if (!world_cast(w, origin, direction, light.random.v, &hit))
            return BLACK;
        if (plane_of(w, &hit).key == c.planes[i].key) {
            fraction = vec_mul(fraction, plane_reflectance(w, &hit, direction));
            origin = world_receiver(&hit).origin;
            direction = reflect(direction, c.planes[i++].normal);
        } else {
            fraction = vec_mul(fraction, world_clear_share(w, &hit, direction));
            origin = world_step_past(&hit);
        }
        if (vec_largest(fraction) == 0)
            return BLACK;
    }
    if (vec_dot(source_direction(w, light.source, origin, light.random), direction) <= 0)
        return BLACK; /* the source lies behind the last mirror */
    return vec_mul(fraction, source_visibility(w, light.source, origin, light.random));
}

static vec3 image_light(const world *w, const vertex *at, size_t source, chain c, pair random) {
    vertex image = image_of(*at, c);
    light_sample light = sample_source(w, &image, source, random);
    if (luminance(light.scattered) <= 0)
        return BLACK;
    return vec_mul(light.scattered, chain_transmittance(w, at, c, light));
}

vec3 mirrors_listed_light(const world *w, const vertex *at, image_list listed, sampler *rng) {
    vec3 sum = BLACK;
    double left = sampler_next(rng).u; /* systematic sampling */
    for (const source_image *image = listed.first; image; image = image->next) {
        double probability = lesser(IMAGES_A_SAMPLE * image->lux / listed.lux, 1);
        sampler own = sampler_branch(rng);
        left -= probability;
        if (left >= 0)
            continue;
        left += 1;
        sum = vec_madd(sum, image_light(w, at, image->source, image->mirrors, sampler_next(&own)),
                       1 / probability);
    }
    return sum;
}

/* Directions about a highlight have the long tails of GGX: tan^2 = width^2 u / (1 - u). */
vec3 mirrors_sample_highlight(image_list highlights, sampler *rng) {
    const source_image *image = highlights.first;
    if (!image)
        return BLACK;
    for (double left = sampler_next(rng).u * highlights.lux; image->next && left >= image->lux;
         image = image->next)
        left -= image->lux;
    pair random = sampler_next(rng);
    return vec_unit(vec_madd(image->direction, sample_disc(image->direction, random),
                             image->width / sqrt(1 - random.u)));
}

double mirrors_highlight_pdf(image_list highlights, vec3 direction) {
    double pdf = 0;
    for (const source_image *image = highlights.first; image; image = image->next) {
        double cosine = vec_dot(direction, image->direction), width2 = image->width * image->width;
        double stretched = (1 - cosine * cosine) / width2 + cosine * cosine;
        pdf += image->lux / highlights.lux * greater(cosine, 0) /
               (PI * width2 * stretched * stretched);
    }
    return pdf;
}

/* ---- Random chains ---- */

typedef struct chain_walk {
    vec3 origin, direction;
    double survival;
} chain_walk;

/* Goes on to the next mirror. A pane is as likely to be passed as to be taken for one. */
static bool next_mirror(const world *w, chain_walk *k, sampler *rng, mirror_plane *plane) {
    if (k->survival < 1 && sampler_next(rng).u >= k->survival)
        return false;
    world_hit hit;
    for (; world_cast(w, k->origin, k->direction, k->direction.x, &hit);
         k->origin = world_step_past(&hit)) {
        double mirrored = vec_largest(plane_reflectance(w, &hit, k->direction));
        if (world_is_glass(w, &hit) && (mirrored == 0 || sampler_next(rng).u < 0.5))
            continue;
        *plane = plane_of(w, &hit);
        *k = (chain_walk){world_receiver(&hit).origin, reflect(k->direction, hit.normal),
                          lesser(sqrt(mirrored), 0.99)};
        return mirrored > 0;
    }
    return false;
}

static chain_walk start_walk(const vertex *at, sampler *rng) {
    bsdf spread = at->lobes;
    spread.mirror = BLACK;
    bsdf_sample ray;
    double choice = sampler_next(rng).u;
    bool is_valid = bsdf_scatter(&spread, at->from, choice, sampler_next(rng), &ray);
    return (chain_walk){vertex_origin(at, ray.direction), ray.direction, is_valid};
}

static double count_trials(const world *w, const vertex *at, chain c, sampler *rng) {
    for (int trials = 1;; trials++) {
        chain_walk k = start_walk(at, rng);
        int matched = 0;
        mirror_plane plane;
        while (matched < c.length && next_mirror(w, &k, rng, &plane) &&
               plane.key == c.planes[matched].key)
            matched++;
        if (matched == c.length || trials == MAX_TRIALS)
            return trials;
    }
}

static bool is_listed(image_list listed, size_t source, chain c) {
    uint64_t key = listed.first ? image_key(source, c) : 0;
    for (const source_image *image = listed.first; image; image = image->next)
        if (image->key == key)
            return true;
    return false;
}

static vec3 unlisted_image_light(const world *w, const vertex *at, image_list listed, chain c,
                                 light_sample light, sampler *rng) {
    if (luminance(light.scattered) <= 0 || is_listed(listed, light.source, c))
        return BLACK;
    vec3 fraction = chain_transmittance(w, at, c, light);
    /* Long chains are many and take many trials, so they play Russian roulette first. */
    double survival = lesser(2 * vec_largest(fraction) / (c.length * c.length), 1);
    if (sampler_next(rng).u >= survival)
        return BLACK;
    return vec_scale(vec_mul(light.scattered, fraction), count_trials(w, at, c, rng) / survival);
}

vec3 mirrors_unlisted_light(const world *w, const vertex *at, image_list listed, int bounces,
                            sampler *rng) {
    vec3 sum = BLACK;
    if (!w->has_mirrors || (w->scene->light_count == 0 && !has_sun(w)))
        return sum;
    sampler own = sampler_branch(rng);
    chain_walk k = start_walk(at, &own);
    vertex image = *at;
    mirror_plane planes[MAX_CHAIN];
    for (chain c = {planes, 1};
         c.length <= MAX_CHAIN && !exceeds_bounces(w, bounces + c.length) &&
         next_mirror(w, &k, &own, &planes[c.length - 1]) && planes[c.length - 1].alpha == 0;
         c.length++) {
        mirror_vertex(&image, &planes[c.length - 1]);
        light_sample sun = sample_source(w, &image, SUN_SOURCE, sampler_next(&own));
        sum = vec_add(sum, unlisted_image_light(w, at, listed, c, sun, &own));
        light_sample lamp = sample_lamps(w, &image, &own);
        sum = vec_add(sum, unlisted_image_light(w, at, listed, c, lamp, &own));
    }
    return sum;
}

/* ---- The sensors' lists ---- */

typedef struct image_search {
    world *w;
    const receiver *sensors;
    size_t count, tried_count;
    image_list *images, *highlights;
    uint64_t *tried; /* an open-addressed set of keys */
} image_search;

static bool is_new(image_search *s, uint64_t key) {
    size_t slot = key % TRIED_SLOTS;
    while (s->tried[slot] != 0 && s->tried[slot] != key)
        slot = (slot + 1) % TRIED_SLOTS;
    if (s->tried[slot] == key || s->tried_count > TRIED_SLOTS / 2)
        return false;
    s->tried[slot] = key;
    s->tried_count++;
    return true;
}

/* Completes an image as a sensor sees it. */
static void view_image(const world *w, receiver sensor, source_image *image) {
    vertex at = white_vertex(sensor);
    bool is_point = image->source != SUN_SOURCE && lamp_is_point(&w->scene->lights[image->source]);
    uint32_t points = is_point ? 1 : SOURCE_POINTS;
    image->lux = 0;
    for (uint32_t i = 0; i < points; i++) {
        sampler rng = sampler_start(0, 0, i);
        vec3 light = image_light(w, &at, image->source, image->mirrors, sampler_next(&rng));
        image->lux += PI * luminance(light) / points;
    }
    vec3 origin = image_of(at, image->mirrors).origin;
    image->direction = first_direction(
        image->mirrors, source_direction(w, image->source, origin, (pair){0.5, 0.5}));
}

/* Adds an image to a sensor's list, if it matters and is not there yet. */
static lambert_status offer_image(image_search *s, size_t sensor, source_image found,
                                  lambert_error *error) {
    for (int i = 0; i < found.mirrors.length; i++)
        found.width = hypot(found.width, 2 * found.mirrors.planes[i].alpha);
    image_list *list = found.width > 0 ? &s->highlights[sensor] : &s->images[sensor];
    if (found.lux <= MIN_LISTED_FRACTION * list->lux ||
        is_listed(*list, found.source, found.mirrors))
        return LAMBERT_OK;
    mirror_plane *kept;
    TRY(ALLOCATE(&s->w->memory, kept, (size_t)found.mirrors.length, error));
    found.mirrors.planes =
        memcpy(kept, found.mirrors.planes, (size_t)found.mirrors.length * sizeof *kept);
    found.next = list->first;
    TRY(ALLOCATE(&s->w->memory, list->first, 1, error));
    *list->first = found;
    list->lux += found.lux;
    return LAMBERT_OK;
}

/* The mirrors that a sensor meets along a direction, which go into `planes`. */
static chain chain_in_view(const world *w, receiver sensor, vec3 direction, sampler *rng,
                           mirror_plane planes[MAX_CHAIN]) {
    chain_walk k = {sensor.origin, direction, 1};
    chain c = {planes, 0};
    for (; c.length < MAX_CHAIN && !exceeds_bounces(w, c.length + 1) &&
           next_mirror(w, &k, rng, &planes[c.length]);
         c.length++)
        k.survival = 1;
    return c;
}

/* The points of view_image miss a sliver of a source. But parallel mirrors, such as slats, show it
 * in one direction by many chains. So for each of those a sensor looks at one more point, by
 * whatever chain lies that way. */
static lambert_status offer_sliver(image_search *s, size_t sensor, const source_image *like,
                                   lambert_error *error) {
    sampler rng = sampler_start(2, like->key, 0);
    pair random = sampler_next(&rng);
    vertex at = white_vertex(s->sensors[sensor]);
    vec3 towards = source_direction(s->w, like->source, image_of(at, like->mirrors).origin, random);
    mirror_plane planes[MAX_CHAIN];
    source_image found = {.source = like->source};
    found.mirrors = chain_in_view(s->w, s->sensors[sensor], first_direction(like->mirrors, towards),
                                  &rng, planes);
    if (found.mirrors.length == 0)
        return LAMBERT_OK;
    double lux = PI * luminance(image_light(s->w, &at, found.source, found.mirrors, random));
    if (lux <= 0)
        return LAMBERT_OK;
    found.key = image_key(found.source, found.mirrors);
    view_image(s->w, s->sensors[sensor], &found);
    found.lux = greater(found.lux, lux / SOURCE_POINTS);
    return offer_image(s, sensor, found, error);
}

static lambert_status list_image(image_search *s, source_image found, lambert_error *error) {
    for (size_t i = 0; i < s->count; i++) {
        view_image(s->w, s->sensors[i], &found);
        TRY(offer_image(s, i, found, error));
        if (found.lux == 0)
            TRY(offer_sliver(s, i, &found, error));
    }
    return LAMBERT_OK;
}

/* A ray from a source meets a chain's mirrors from the last to the first. */
static lambert_status follow_source_ray(image_search *s, size_t source, chain_walk k, sampler *rng,
                                        lambert_error *error) {
    mirror_plane planes[MAX_CHAIN];
    for (int length = 1; length <= MAX_CHAIN && !exceeds_bounces(s->w, length) &&
                         next_mirror(s->w, &k, rng, &planes[MAX_CHAIN - length]);
         length++) {
        chain c = {&planes[MAX_CHAIN - length], length};
        source_image found = {.source = source, .mirrors = c, .key = image_key(source, c)};
        if (is_new(s, found.key))
            TRY(list_image(s, found, error));
    }
    return LAMBERT_OK;
}

/* Each mirroring triangle gets as many rays, so that small ones are found. */
static lambert_status search_from_sun(image_search *s, lambert_error *error) {
    const world *w = s->w;
    size_t mirror_count = 0;
    for (size_t i = 0; i < w->scene->triangle_count; i++)
        mirror_count += world_may_mirror(w->attributes[i].material);
    for (uint32_t triangle = 0; triangle < w->scene->triangle_count; triangle++) {
        if (!world_may_mirror(w->attributes[triangle].material))
            continue;
        for (uint32_t i = 0; i <= SUN_RAYS / mirror_count; i++) {
            sampler rng = sampler_start(0, triangle, i);
            vec3 point = sample_triangle(w, triangle, sampler_next(&rng));
            vec3 towards = sample_sun(&w->scene->sun, sampler_next(&rng));
            chain_walk k = {world_entry(w, point, towards), vec_scale(towards, -1), 1};
            TRY(follow_source_ray(s, SUN_SOURCE, k, &rng, error));
        }
    }
    return LAMBERT_OK;
}

static lambert_status search_from_lamp(image_search *s, size_t source, lambert_error *error) {
    const scene_light *lamp = &s->w->scene->lights[source];
    for (uint32_t i = 0; i < MIN_LAMP_RAYS + LAMP_RAYS / s->w->scene->light_count; i++) {
        sampler rng = sampler_start(1, source, i);
        vec3 direction = sample_cone(lamp->direction, lamp->cos_outer, sampler_next(&rng));
        chain_walk k = {lamp_point(s->w, lamp, sampler_next(&rng)), direction, 1};
        k.origin = world_offset(s->w, k.origin, direction);
        TRY(follow_source_ray(s, source, k, &rng, error));
    }
    return LAMBERT_OK;
}

lambert_status mirrors_list_images(world *w, const receiver *sensors, size_t count,
                                   image_list *images, image_list *highlights,
                                   lambert_error *error) {
    image_search s = {
        .w = w, .sensors = sensors, .count = count, .images = images, .highlights = highlights};
    if (!w->has_mirrors)
        return LAMBERT_OK;
    TRY(ALLOCATE(&w->memory, s.tried, TRIED_SLOTS, error));
    for (size_t i = 0; i < w->scene->light_count; i++)
        TRY(search_from_lamp(&s, i, error));
    return has_sun(w) ? search_from_sun(&s, error) : LAMBERT_OK;
}
