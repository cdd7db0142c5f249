#include "sim/receivers/pilot_photons.h"

#include "base/sampling.h"
#include "scene/material/surface.h"
#include "scene/shape/outline.h"

/* The narrow lamps share this many photons, and so do the wide lamps and the emitters. The sun has
 * at least as many. */
enum { CLASS_PHOTONS = 1 << 14, MAX_LAMP_PHOTONS = 1 << 12, MIN_NARROW_PHOTONS = 64 };

/* The sun's photons for each edge that find a gap, and that outline it; and the most at once. */
enum { FINDING_PHOTONS = 2, OUTLINING_PHOTONS = 16, MAX_SUN_PHOTONS = 1 << 20 };

enum { MAX_PANES = 4, EDGE_OCTAVES = 8 };

typedef struct photon {
    vec3 origin, direction;
    double width;  /* the angle of its source's beam */
    double near_m; /* the beam starts this far along */
} photon;

typedef struct photon_list {
    job *job;
    const world *world;
    uint64_t random;
    size_t count;
    photon *items;
} photon_list;

static lambert_status add_photon(photon_list *p, vec3 origin, vec3 direction, double width,
                                 double near_m) {
    return APPEND(&p->job->scratch.host, p->items, p->count, p->job->error,
                  (photon){origin, direction, width, near_m});
}

static lambert_status shoot_from_lamps(photon_list *p) {
    const lambert_scene *scene = p->world->scene;
    const scene_light *end = scene->lights + scene->light_count;
    const mesh *m = &p->world->geometry->mesh;
    size_t counts[2] = {0};
    for (const scene_light *light = scene->lights; light < end; light++)
        counts[light_is_narrow(light)] += luminance(light->intensity) > 0;
    for (const scene_light *light = scene->lights; light < end; light++) {
        if (luminance(light->intensity) <= 0)
            continue;
        size_t count = min_size(CLASS_PHOTONS / counts[light_is_narrow(light)], MAX_LAMP_PHOTONS);
        count = light_is_narrow(light) ? max_size(count, MIN_NARROW_PHOTONS) : count;
        for (size_t i = 0; i < count; i++) {
            double u = ((double)i + 0.5) / (double)count;
            double cosine = light->luminaire ? luminaire_cosine_at(light->luminaire, u)
                                             : 1 - u * (1 - light->cos_outer);
            vec3 direction = cone_direction(light->direction, cosine, (double)i * GOLDEN_TURN);
            TRY(add_photon(p, vec_madd(mesh_point(m, light->position), direction, m->ray_offset_m),
                           direction, sqrt(light_steradians(light)), 0));
        }
    }
    return LAMBERT_OK;
}

static lambert_status shoot_from_emitters(photon_list *p) {
    const lambert_scene *scene = p->world->scene;
    const mesh *m = &p->world->geometry->mesh;
    double total = 0, owed = 0.5;
    for (uint side = 0; side < 2 * m->count; side++)
        total += mesh_side_flux(scene, m, side);
    for (uint side = 0; side < 2 * m->count && total > 0; side++) {
        owed += CLASS_PHOTONS * mesh_side_flux(scene, m, side) / total;
        size_t count = (size_t)owed;
        owed -= (double)count;
        for (size_t k = 0; k < count; k++) {
            double u = next_random(&p->random);
            vec3 origin = mesh_point_on_side(m, side, u, next_random(&p->random));
            TRY(add_photon(p, origin, draw_cosine(mesh_side_normal(m, side), &p->random), sqrt(PI),
                           0));
        }
    }
    return LAMBERT_OK;
}

/* An edge's hash, and whether the sun sees its triangle to the left of it. */
static uint64_t hash_edge(const mesh *m, size_t edge, vec3 sun, bool *is_left) {
    const mesh_triangle *t = &m->triangles[edge / 3];
    uint64_t from = t->vertex[edge % 3], to = t->vertex[(edge + 1) % 3];
    *is_left = (from < to) == (vec_dot(unpack(m->attributes[edge / 3].normal), sun) > 0);
    return hash_bits((from < to ? from << 32 | to : to << 32 | from) * 2 + t->non_opaque);
}

/* An edge with a like triangle on either side cancels in a table of signed hashes. Collisions keep
 * a few more edges than needed. */
lambert_status silhouette_edges(job *j, const world *w, edge_list *edges) {
    const mesh *m = &w->geometry->mesh;
    size_t count = luminance(w->scene->sun.illuminance) > 0 ? 3 * m->count : 0;
    uint *sums;
    bool is_left;
    *edges = (edge_list){0};
    TRY(ALLOCATE(&j->scratch.host, sums, count, j->error));
    for (size_t i = 0; i < count; i++) {
        uint64_t hash = hash_edge(m, i, w->scene->sun.direction, &is_left);
        sums[hash % count] += is_left ? (uint)(hash >> 32) : -(uint)(hash >> 32);
    }
    for (uint i = 0; i < count; i++)
        if (sums[hash_edge(m, i, w->scene->sun.direction, &is_left) % count] != 0)
            TRY(APPEND(&j->scratch.host, edges->items, edges->count, j->error, i));
    return LAMBERT_OK;
}

/* A narrow sunbeam comes through a small gap, and a small gap lies beside edges. So the sun's
 * photons pass just outside the edges, each as likely as any other, at distances of every scale.
 * They count only well past the edge. */
static lambert_status shoot_from_sun(photon_list *p, edge_list edges, size_t each_edge) {
    const lambert_scene *scene = p->world->scene;
    const mesh *m = &p->world->geometry->mesh;
    vec3 sun = scene->sun.direction;
    double reach_m = vec_length(box_size(scene->outline->bounds));
    size_t count = max_size(min_size(each_edge * edges.count, MAX_SUN_PHOTONS), CLASS_PHOTONS);
    for (size_t i = 0; i < count && edges.count > 0; i++) {
        double place = ((double)i + next_random(&p->random)) / (double)count;
        uint edge = edges.items[min_size((size_t)(place * (double)edges.count), edges.count - 1)];
        vec3 from = mesh_corner(m, edge / 3, (int)(edge % 3));
        vec3 along = vec_sub(mesh_corner(m, edge / 3, (int)((edge + 1) % 3)), from);
        vec3 point = vec_madd(from, along, next_random(&p->random));
        vec3 aside =
            vec_scale(vec_cross(along, sun), exp2(-EDGE_OCTAVES * next_random(&p->random)));
        point = vec_madd(point, aside,
                         copysign(1, vec_dot(unpack(m->attributes[edge / 3].normal), sun)));
        TRY(add_photon(p, vec_madd(point, sun, reach_m), vec_scale(sun, -1),
                       2 * sun_radius(&scene->sun),
                       reach_m + 4 * vec_length(aside) + m->ray_offset_m));
    }
    return LAMBERT_OK;
}

/* Traces the photons, and keeps those that go on through glass. */
static lambert_status trace_to_surfaces(photon_list *p, ray *rays, ray_result *results,
                                        photon_hits *hits) {
    const world *w = p->world;
    const mesh *m = &w->geometry->mesh;
    for (size_t i = 0; i < p->count; i++)
        rays[i] = (ray){pack(p->items[i].origin), pack(p->items[i].direction)};
    TRY(query_rays(p->job, w->geometry, w->transport, rays, p->count, results));
    size_t kept = 0;
    for (size_t i = 0; i < p->count; i++) {
        photon own = p->items[i];
        surface_point hit = results[i].point;
        if (hit.side == NONE)
            continue;
        double length_m = vec_length(vec_sub(unpack(hit.position), own.origin)) - own.near_m;
        if (length_m > 0)
            TRY(APPEND(&p->job->scratch.host, hits->items, hits->count, p->job->error,
                       (photon_hit){results[i], own.width * length_m}));
        const triangle_attributes *f = &m->attributes[hit.side / 2];
        if (!material_is_glass(&w->scene->materials[f->material]))
            continue;
        vec3 beyond =
            vec_madd(unpack(hit.position), mesh_side_normal(m, hit.side), -2 * f->ray_offset);
        p->items[kept++] = (photon){beyond, own.direction, own.width, -length_m};
    }
    p->count = kept;
    return LAMBERT_OK;
}

static lambert_status trace_photons(photon_list *p, photon_hits *hits) {
    ray *rays;
    ray_result *results;
    *hits = (photon_hits){0};
    TRY(ALLOCATE_UNSET(&p->job->scratch.host, rays, p->count, p->job->error));
    TRY(ALLOCATE_UNSET(&p->job->scratch.host, results, p->count, p->job->error));
    for (int panes = 0; panes <= MAX_PANES; panes++)
        TRY(trace_to_surfaces(p, rays, results, hits));
    return LAMBERT_OK;
}

ray draw_diffuse_ray(const world *w, surface_point lit, uint64_t *random) {
    const mesh *m = &w->geometry->mesh;
    const triangle_attributes *f = &m->attributes[lit.side / 2];
    vec3 origin = unpack(lit.position), normal = mesh_side_normal(m, lit.side);
    if (mesh_is_translucent(m, lit.side / 2)) {
        const scene_material *own = &w->scene->materials[f->material];
        double passed = luminance(material_mean_diffuse_transmittance(own));
        if (next_random(random) * (passed + luminance(material_mean_reflectance(own))) < passed) {
            normal = vec_scale(normal, -1);
            origin = vec_madd(origin, normal, 2 * f->ray_offset);
        }
    }
    return (ray){pack(origin), pack(draw_cosine(normal, random))};
}

lambert_status photons_of_all_lights(job *j, const world *w, photon_hits *hits) {
    photon_list p = {j, w, .random = stream_seed(w->scene, STREAM_PHOTONS)};
    edge_list edges;
    TRY(silhouette_edges(j, w, &edges));
    TRY(shoot_from_lamps(&p));
    TRY(shoot_from_emitters(&p));
    TRY(shoot_from_sun(&p, edges, OUTLINING_PHOTONS));
    return trace_photons(&p, hits);
}

lambert_status photons_of_sun(job *j, const world *w, edge_list edges, photon_hits *hits) {
    photon_list p = {j, w, .random = stream_seed(w->scene, STREAM_PHOTONS)};
    TRY(shoot_from_sun(&p, edges, FINDING_PHOTONS));
    return trace_photons(&p, hits);
}
