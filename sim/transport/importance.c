/* A patch emits uniformly. In a gap no wider than the patch, that moves light from the bright
 * inside to the mouth at every bounce: a lamp in its housing, or the sun on blinds, would come out
 * a fifth too bright. So a sample in a gap or a corner weighs more, the narrower the gap. A
 * lighting adds samples of its own only if much of its light passes through gaps; all other
 * lightings get the same patches, and so can use the same links. */
#include "sim/transport/importance.h"

#include <string.h>

#include "base/sort.h"
#include "base/threads.h"
#include "scene/changes.h"
#include "scene/material/surface.h"
#include "scene/preset.h"
#include "sim/transport/starts.h"

enum { WALK_STEPS = 6 };

/* A gap begins where the steps to and from a point are both below this fraction of the free
 * path. */
#define GAP_FRACTION 0.25
#define MAX_GAP_WEIGHT 300

/* The fraction of a gap's weight that a sample gets. More would leave too few patches for the
 * room. */
#define GAP_WEIGHT_SCALE 0.5
/* A lighting adds samples if its mean gap weight exceeds 1 plus this many times the viewpoints'. */
#define GAP_THRESHOLD 2

/* An animation's lighting is sampled at this many frames. */
enum { LIGHT_FRAMES = 5 };

typedef struct walks {
    const lambert_scene *scene;
    const geometry *geometry;
    size_t count;
    ray *starts;
    surface_point *points; /* WALK_STEPS a walk */
    float *sunlit;         /* for each point: the cosine to the sun, or 0 in shadow */
    double *steps_m; /* for each point: the length of the step to it; infinite if it escaped */
    double *light;   /* for each point: its part of the light that the walks carry */
} walks;

static lambert_status trace_walks(job *j, const walks *w, vec3 sun) {
    size_t total = w->count * WALK_STEPS;
    device_buffer *starts, *points, *sunlit;
    TRY(BUFFER_CREATE(&j->scratch.device, &starts, ray, w->count, w->starts, j->error));
    TRY(BUFFER_CREATE(&j->scratch.device, &points, surface_point, total, NULL, j->error));
    TRY(BUFFER_CREATE(&j->scratch.device, &sunlit, float, total, NULL, j->error));
    device_launch launch = ray_launch(w->geometry, "trace_random_walks", w->count, 2 * WALK_STEPS);
    LAUNCH_ARGS(&launch, starts, VALUE(uint, (uint)w->count), VALUE(uint, WALK_STEPS),
                VALUE(xyz, pack(sun)), VALUE(uint, stream_seed(w->scene, STREAM_WALKS)), points,
                sunlit);
    TRY(run_rank_part(j->device, &launch, j->error));
    TRY(all_gather_output(&launch, points, WALK_STEPS, NULL, j->error));
    TRY(all_gather_output(&launch, sunlit, WALK_STEPS, NULL, j->error));
    TRY(buffer_read(sunlit, 0, total, w->sunlit, j->error));
    return buffer_read(points, 0, total, w->points, j->error);
}

static double step_to(const walks *w, size_t point) {
    xyz from =
        point % WALK_STEPS ? w->points[point - 1].position : w->starts[point / WALK_STEPS].origin;
    if (w->points[point].side == NONE)
        return HUGE_VAL;
    return vec_length(vec_sub(unpack(w->points[point].position), unpack(from)));
}

static lambert_status run_walks(job *j, const walks *w, vec3 sun) {
    TRY(trace_walks(j, w, sun));
    IN_PARALLEL(w->count * WALK_STEPS)
    for (size_t i = 0; i < w->count * WALK_STEPS; i++)
        w->steps_m[i] = step_to(w, i);
    return LAMBERT_OK;
}

/* The mean is geometric, so that far ground does not dominate it. */
static double mean_free_path(const mesh *m, const walks *w) {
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

static double reflectance_at(const walks *w, surface_point point) {
    uint index = w->geometry->mesh.attributes[point.side / 2].material;
    return luminance(material_mean_reflectance(&w->scene->materials[index]));
}

/* A walk from a viewpoint runs against the light: each point reflects the sun and sky that reach it
 * directly or by way of the walk's later points. */
static void propagate_daylight(const lambert_scene *scene, const walks *w) {
    double sun_lux = luminance(scene->sun.illuminance), sky_lux = PI * luminance(scene->sky.zenith);
    IN_PARALLEL(w->count * WALK_STEPS)
    for (size_t first = 0; first < w->count * WALK_STEPS; first += WALK_STEPS) {
        double lux = 0;
        for (size_t i = first + WALK_STEPS; i-- > first;) {
            bool escaped = w->points[i].side == NONE;
            lux = escaped ? sky_lux
                          : reflectance_at(w, w->points[i]) * (lux + sun_lux * w->sunlit[i]);
            w->light[i] = escaped ? 0 : lux;
        }
    }
}

static void propagate_lamplight(const walks *w) {
    IN_PARALLEL(w->count * WALK_STEPS)
    for (size_t first = 0; first < w->count * WALK_STEPS; first += WALK_STEPS) {
        double throughput = 1;
        for (size_t i = first; i < first + WALK_STEPS; i++)
            w->light[i] = throughput *=
                w->points[i].side == NONE ? 0 : reflectance_at(w, w->points[i]);
    }
}

static double gap_weight(const walks *w, size_t point, double mean_free_path_m) {
    if (point % WALK_STEPS == WALK_STEPS - 1)
        return 0;
    double narrowness = GAP_FRACTION * mean_free_path_m /
                        (greater(w->steps_m[point], w->steps_m[point + 1]) + 1e-30);
    return clamp(narrowness * narrowness - 1, 0, MAX_GAP_WEIGHT);
}

/* Adds a sample for each point of the walks from the viewpoints. Returns their mean gap weight. */
static double add_view_samples(importance_list *list, const walks *w) {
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
        importance_sample *next = list->samples + firsts[chunk];
        double sum = 0;
        FOR_CHUNK (i, total, chunk) {
            if (w->points[i].side == NONE)
                continue;
            double gap = gap_weight(w, i, list->mean_free_path_m);
            *next++ = (importance_sample){w->points[i], (float)(1 + GAP_WEIGHT_SCALE * gap)};
            sum += gap;
        }
        sums[chunk] = sum;
    }
    return sum_chunks(sums) / (double)max_size(list->count, 1);
}

typedef struct importance_sampler {
    importance_list *list;
    walks walks;
    ray *viewpoints;
    double mean_gap_weight;
} importance_sampler;

/* Adds a sample at each point in a gap, if GAP_THRESHOLD is passed. Each is weighted by the light
 * there, scaled to a mean of 1. */
static lambert_status add_gap_samples(job *j, const importance_sampler *s) {
    const walks *w = &s->walks;
    importance_list *list = s->list;
    size_t total = w->count * WALK_STEPS;
    double lights[MAX_CHUNKS] = {0}, gap_lights[MAX_CHUNKS] = {0};
    IN_PARALLEL(total)
    for (size_t chunk = 0; chunk < chunk_count(total); chunk++) {
        double all = 0, in_gaps = 0;
        FOR_CHUNK (i, total, chunk) {
            all += w->light[i];
            in_gaps += w->light[i] > 0 ? w->light[i] * gap_weight(w, i, list->mean_free_path_m) : 0;
        }
        lights[chunk] = all;
        gap_lights[chunk] = in_gaps;
    }
    double light = 1e-300 + sum_chunks(lights), gap_light = sum_chunks(gap_lights);
    if (gap_light / light <= 1 + GAP_THRESHOLD * s->mean_gap_weight)
        return LAMBERT_OK;
    TRY(RESERVE(&j->scratch.host, list->samples, list->count + total, j->error));
    for (size_t i = 0; i < total; i++) {
        double gap = w->light[i] > 0 ? gap_weight(w, i, list->mean_free_path_m) : 0;
        if (gap > 0)
            list->samples[list->count++] =
                (importance_sample){w->points[i], (float)(GAP_WEIGHT_SCALE * gap * w->light[i] /
                                                          light * (double)total)};
    }
    return LAMBERT_OK;
}

static vec3 sun_of(const lambert_scene *scene) {
    return luminance(scene->sun.illuminance) > 0 ? scene->sun.direction : (vec3){0};
}

static lambert_status walk_from_viewpoints(job *j, importance_sampler *s,
                                           const lambert_scene *frame) {
    memcpy(s->walks.starts, s->viewpoints, s->walks.count * sizeof *s->viewpoints);
    return run_walks(j, &s->walks, sun_of(frame));
}

/* `s->walks` must hold the walks from the viewpoints, under this frame's sun. */
static lambert_status sample_lighting(job *j, importance_sampler *s, const lambert_scene *frame) {
    propagate_daylight(frame, &s->walks);
    TRY(add_gap_samples(j, s));
    if (!start_at_lights(frame, &s->walks.geometry->mesh, s->walks.starts, s->walks.count))
        return LAMBERT_OK;
    TRY(run_walks(j, &s->walks, (vec3){0}));
    propagate_lamplight(&s->walks);
    return add_gap_samples(j, s);
}

static lambert_status sample_later_frames(job *j, importance_sampler *s) {
    const lambert_scene *scene = s->walks.scene;
    lambert_status status = LAMBERT_OK;
    for (size_t i = 1; i < LIGHT_FRAMES && status == LAMBERT_OK; i++) {
        lambert_scene *frame;
        TRY(scene_at_frame(scene, sampled_frame(scene, i, LIGHT_FRAMES), &frame, j->error));
        bool differs = !same_lighting(frame, scene);
        status = differs ? walk_from_viewpoints(j, s, frame) : LAMBERT_OK;
        if (differs && status == LAMBERT_OK)
            status = sample_lighting(j, s, frame);
        lambert_scene_destroy(&frame);
    }
    return status;
}

lambert_status importance_sample_scene(job *j, const lambert_scene *scene, lambert_focus focus,
                                       const geometry *g, importance_list *list) {
    importance_sampler s = {list, .walks = {scene, g, .count = preset_for(&scene->solver).walks}};
    size_t total = s.walks.count * WALK_STEPS;
    arena *scratch = &j->scratch.host;
    *list = (importance_list){0};
    TRY(ALLOCATE_UNSET(scratch, list->samples, total, j->error));
    TRY(ALLOCATE_UNSET(scratch, s.viewpoints, s.walks.count, j->error));
    TRY(ALLOCATE_UNSET(scratch, s.walks.starts, s.walks.count, j->error));
    TRY(ALLOCATE(scratch, s.walks.points, total, j->error));
    TRY(ALLOCATE(scratch, s.walks.sunlit, total, j->error));
    TRY(ALLOCATE_UNSET(scratch, s.walks.steps_m, total, j->error));
    TRY(ALLOCATE_UNSET(scratch, s.walks.light, total, j->error));

    TRY(start_at_viewpoints(scene, focus, &g->mesh, s.viewpoints, s.walks.count, j->error));
    TRY(walk_from_viewpoints(j, &s, scene));
    list->mean_free_path_m = mean_free_path(&g->mesh, &s.walks);
    s.mean_gap_weight = add_view_samples(list, &s.walks);
    TRY(sample_lighting(j, &s, scene));
    return scene->is_animated ? sample_later_frames(j, &s) : LAMBERT_OK;
}
