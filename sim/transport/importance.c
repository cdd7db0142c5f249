/* A patch sends its light out evenly. In a gap no wider than the patch, that carries light from the
 * bright inside to the mouth at every bounce: a lamp in its housing, or the sun on blinds, would
 * come out a fifth too bright. So a visit in a gap or a corner weighs more, by how narrow
 * that is. Only where much of the light squeezes through gaps does it add weight of its own; any
 * other lighting gets the same patches, and so can use the same links. */
#include "sim/transport/importance.h"

#include <string.h>

#include "base/sort.h"
#include "base/threads.h"
#include "scene/changes.h"
#include "scene/material/surface.h"
#include "sim/relight/animation.h"
#include "sim/transport/host_walks.h"
#include "sim/transport/starts.h"

enum { WALK_STEPS = 6 };

/* A gap begins where the steps to and from a point are both below this share of the free path. */
#define GAP_SHARE 0.25
#define MOST_GAP_WEIGHT 300

/* The share of a gap's weight that a visit gets. More would starve the room of patches. */
#define GAP_STRESS 0.5
/* Light squeezes if its mean gap weight is over 1 plus this many times that of the viewpoints. */
#define SQUEEZE_FACTOR 2

/* An animation's lights are followed at this many frames. */
enum { LIGHT_POSES = 5 };

typedef struct walks {
    size_t count;
    ray *starts;
    surface_point *points; /* WALK_STEPS a walk */
    float *sunlit;         /* for each point: the cosine to the sun, or 0 in shadow */
    double *steps_m; /* for each point: the length of the step to it; infinite if it escaped */
    double *light;   /* for each point: its share of the light that the walks carry */
} walks;

static lambert_status trace_walks(const lambert_solution *solution, const walks *w, vec3 sun,
                                  device_pool *pool, lambert_error *error) {
    if (solution->host) {
        walk_on_host(solution->host, w->starts, w->count, WALK_STEPS, sun, w->points, w->sunlit);
        return LAMBERT_OK;
    }
    size_t total = w->count * WALK_STEPS;
    device_buffer *starts, *points, *sunlit;
    TRY(BUFFER_CREATE(pool, &starts, ray, w->count, w->starts, error));
    TRY(BUFFER_CREATE(pool, &points, surface_point, total, NULL, error));
    TRY(BUFFER_CREATE(pool, &sunlit, float, total, NULL, error));
    device_launch launch = {.kernel = "walk", .items = w->count, .rays_per_item = 2 * WALK_STEPS};
    launch_geometry(&launch, solution);
    LAUNCH_ARGS(&launch, starts, VALUE(uint, (uint)w->count), VALUE(uint, WALK_STEPS),
                VALUE(xyz, pack(sun)), VALUE(uint, solution_seed(solution, STREAM_WALKS)), points,
                sunlit);
    TRY(run_rank_part(solution->device, &launch, error));
    TRY(all_gather_output(&launch, points, WALK_STEPS, NULL, error));
    TRY(all_gather_output(&launch, sunlit, WALK_STEPS, NULL, error));
    TRY(buffer_read(sunlit, 0, total, w->sunlit, error));
    return buffer_read(points, 0, total, w->points, error);
}

static double step_to(const walks *w, size_t point) {
    xyz from =
        point % WALK_STEPS ? w->points[point - 1].position : w->starts[point / WALK_STEPS].origin;
    if (w->points[point].side == NONE)
        return HUGE_VAL;
    return vec_length(vec_sub(unpack(w->points[point].position), unpack(from)));
}

static lambert_status take_walks(const lambert_solution *solution, const walks *w, vec3 sun,
                                 device_pool *pool, lambert_error *error) {
    TRY(trace_walks(solution, w, sun, pool, error));
    IN_PARALLEL(w->count * WALK_STEPS)
    for (size_t i = 0; i < w->count * WALK_STEPS; i++)
        w->steps_m[i] = step_to(w, i);
    return LAMBERT_OK;
}

/* The mean is geometric, so that far ground does not dominate it. */
static double find_free_path(const mesh *m, const walks *w) {
    size_t total = w->count * WALK_STEPS;
    double sums[MAX_CHUNKS] = {0}, counts[MAX_CHUNKS] = {0};
    IN_PARALLEL(total)
    for (size_t chunk = 0; chunk < chunk_count(total); chunk++) {
        double sum = 0, count = 0;
        FOR_CHUNK (i, total, chunk) {
            if (i % WALK_STEPS == 0 || w->points[i].side == NONE)
                continue;
            sum += log(w->steps_m[i] + m->ray_offset_m);
            count++;
        }
        sums[chunk] = sum;
        counts[chunk] = count;
    }
    return sum_chunks(counts) > 0 ? exp(sum_chunks(sums) / sum_chunks(counts)) : 1;
}

static double reflectance_at(const lambert_solution *solution, surface_point point) {
    uint index = solution->mesh.attributes[point.side / 2].material;
    return luminance(material_mean_reflectance(&solution->scene->materials[index]));
}

/* A walk from a viewpoint runs against the light: each point passes on the sun and sky that it and
 * the later ones meet. */
static void carry_daylight(const lambert_solution *solution, const lambert_scene *scene,
                           const walks *w) {
    double sun_lux = luminance(scene->sun.illuminance), sky_lux = PI * luminance(scene->sky.zenith);
    IN_PARALLEL(w->count * WALK_STEPS)
    for (size_t first = 0; first < w->count * WALK_STEPS; first += WALK_STEPS) {
        double lux = 0;
        for (size_t i = first + WALK_STEPS; i-- > first;) {
            bool escaped = w->points[i].side == NONE;
            lux = escaped ? sky_lux
                          : reflectance_at(solution, w->points[i]) * (lux + sun_lux * w->sunlit[i]);
            w->light[i] = escaped ? 0 : lux;
        }
    }
}

static void carry_lamplight(const lambert_solution *solution, const walks *w) {
    IN_PARALLEL(w->count * WALK_STEPS)
    for (size_t first = 0; first < w->count * WALK_STEPS; first += WALK_STEPS) {
        double share = 1;
        for (size_t i = first; i < first + WALK_STEPS; i++)
            w->light[i] = share *=
                w->points[i].side == NONE ? 0 : reflectance_at(solution, w->points[i]);
    }
}

static double gap_weight(const walks *w, size_t point, double mean_free_path_m) {
    if (point % WALK_STEPS == WALK_STEPS - 1)
        return 0;
    double narrowness =
        GAP_SHARE * mean_free_path_m / (greater(w->steps_m[point], w->steps_m[point + 1]) + 1e-30);
    return clamp(narrowness * narrowness - 1, 0, MOST_GAP_WEIGHT);
}

/* Gives the mean gap weight. */
static double add_views(visit_list *list, const walks *w) {
    size_t total = w->count * WALK_STEPS, chunks = chunk_count(total);
    uint firsts[MAX_CHUNKS];
    double sums[MAX_CHUNKS] = {0};
    IN_PARALLEL(total)
    for (size_t chunk = 0; chunk < chunks; chunk++) {
        uint count = 0;
        FOR_CHUNK (i, total, chunk)
            count += w->points[i].side != NONE;
        firsts[chunk] = count;
    }
    list->viewed_count = list->count = exclusive_prefix_sum(firsts, chunks);
    IN_PARALLEL(total)
    for (size_t chunk = 0; chunk < chunks; chunk++) {
        visit *next = list->visits + firsts[chunk];
        double sum = 0;
        FOR_CHUNK (i, total, chunk) {
            if (w->points[i].side == NONE)
                continue;
            double gap = gap_weight(w, i, list->mean_free_path_m);
            *next++ = (visit){w->points[i], (float)(1 + GAP_STRESS * gap)};
            sum += gap;
        }
        sums[chunk] = sum;
    }
    return sum_chunks(sums) / (double)max_size(list->count, 1);
}

/* The visits so far, and the walks that find more. */
typedef struct survey {
    const lambert_solution *solution;
    visit_list *list;
    walks walks;
    ray *viewpoints;
    double usual_gap;
    workspace *memory;
} survey;

/* Adds the gaps, by the light that passes, if it squeezes. The light is scaled to a mean of 1. */
static lambert_status add_squeezes(const survey *s, lambert_error *error) {
    const walks *w = &s->walks;
    visit_list *list = s->list;
    size_t total = w->count * WALK_STEPS;
    double lights[MAX_CHUNKS] = {0}, squeezes[MAX_CHUNKS] = {0};
    IN_PARALLEL(total)
    for (size_t chunk = 0; chunk < chunk_count(total); chunk++) {
        double all = 0, in_gaps = 0;
        FOR_CHUNK (i, total, chunk) {
            all += w->light[i];
            in_gaps += w->light[i] > 0 ? w->light[i] * gap_weight(w, i, list->mean_free_path_m) : 0;
        }
        lights[chunk] = all;
        squeezes[chunk] = in_gaps;
    }
    double light = 1e-300 + sum_chunks(lights), squeezed = sum_chunks(squeezes);
    if (squeezed / light <= 1 + SQUEEZE_FACTOR * s->usual_gap)
        return LAMBERT_OK;
    TRY(RESERVE(&s->memory->host, list->visits, list->count + total, error));
    for (size_t i = 0; i < total; i++) {
        double gap = w->light[i] > 0 ? gap_weight(w, i, list->mean_free_path_m) : 0;
        if (gap > 0)
            list->visits[list->count++] = (visit){
                w->points[i], (float)(GAP_STRESS * gap * w->light[i] / light * (double)total)};
    }
    return LAMBERT_OK;
}

static vec3 sun_of(const lambert_scene *scene) {
    return luminance(scene->sun.illuminance) > 0 ? scene->sun.direction : (vec3){0};
}

static lambert_status walk_from_viewpoints(survey *s, const lambert_scene *scene,
                                           lambert_error *error) {
    memcpy(s->walks.starts, s->viewpoints, s->walks.count * sizeof *s->viewpoints);
    return take_walks(s->solution, &s->walks, sun_of(scene), &s->memory->device, error);
}

/* The walks are those from the viewpoints, under the sun of this scene. */
static lambert_status follow_light(survey *s, const lambert_scene *scene, lambert_error *error) {
    carry_daylight(s->solution, scene, &s->walks);
    TRY(add_squeezes(s, error));
    if (!start_at_lights(s->solution, scene, s->walks.starts, s->walks.count))
        return LAMBERT_OK;
    TRY(take_walks(s->solution, &s->walks, (vec3){0}, &s->memory->device, error));
    carry_lamplight(s->solution, &s->walks);
    return add_squeezes(s, error);
}

static lambert_status follow_later_lights(survey *s, lambert_error *error) {
    const lambert_scene *scene = s->solution->scene;
    lambert_status status = LAMBERT_OK;
    for (size_t i = 1; i < LIGHT_POSES && status == LAMBERT_OK; i++) {
        lambert_scene *posed;
        TRY(scene_at_frame(scene, sampled_frame(scene, i, LIGHT_POSES), &posed, error));
        bool differs = !same_lighting(posed, scene);
        status = differs ? walk_from_viewpoints(s, posed, error) : LAMBERT_OK;
        if (differs && status == LAMBERT_OK)
            status = follow_light(s, posed, error);
        lambert_scene_destroy(&posed);
    }
    return status;
}

lambert_status visits_find(const lambert_solution *solution, visit_list *list, workspace *memory,
                           lambert_error *error) {
    survey s = {solution, list, {.count = solution->preset.walks}, .memory = memory};
    size_t total = s.walks.count * WALK_STEPS;
    *list = (visit_list){0};
    TRY(ALLOCATE_UNSET(&memory->host, list->visits, total, error));
    TRY(ALLOCATE_UNSET(&memory->host, s.viewpoints, s.walks.count, error));
    TRY(ALLOCATE_UNSET(&memory->host, s.walks.starts, s.walks.count, error));
    TRY(ALLOCATE(&memory->host, s.walks.points, total, error));
    TRY(ALLOCATE(&memory->host, s.walks.sunlit, total, error));
    TRY(ALLOCATE_UNSET(&memory->host, s.walks.steps_m, total, error));
    TRY(ALLOCATE_UNSET(&memory->host, s.walks.light, total, error));

    TRY(start_at_viewpoints(solution, s.viewpoints, s.walks.count, error));
    TRY(walk_from_viewpoints(&s, solution->scene, error));
    list->mean_free_path_m = find_free_path(&solution->mesh, &s.walks);
    s.usual_gap = add_views(list, &s.walks);
    TRY(follow_light(&s, solution->scene, error));
    return solution->scene->is_animated ? follow_later_lights(&s, error) : LAMBERT_OK;
}
