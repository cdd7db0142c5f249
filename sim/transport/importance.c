#include "sim/transport/importance.h"

#include <string.h>

#include "base/sampling.h"
#include "base/sort.h"
#include "base/threads.h"
#include "scene/changes.h"
#include "scene/material/surface.h"
#include "scene/preset.h"

/* ---- The walks' first rays ---- */

enum { CAMERA_FRAMES = 64 };

static ray ray_from_surface(vec3 point, vec3 normal, uint64_t *random) {
    return (ray){pack(point), pack(draw_cosine(normal, random))};
}

static ray ray_from_side(const mesh *m, uint side, uint64_t *random) {
    double u = next_random(random), v = next_random(random);
    return ray_from_surface(mesh_point_on_side(m, side, u, v), mesh_side_normal(m, side), random);
}

static ray ray_from_camera(const mesh *m, const scene_camera *camera, uint64_t *random) {
    double u = next_random(random), v = next_random(random);
    vec3 origin, direction;
    camera_sample_ray(camera, u, v, &origin, &direction);
    return (ray){pack(mesh_point(m, origin)), pack(direction)};
}

/* In an animation, the rays are divided equally among frames from the first key to the last. */
static lambert_status start_at_cameras(const lambert_scene *scene, const mesh *m, ray *starts,
                                       size_t count, uint64_t *random, lambert_error *error) {
    size_t frames = scene->is_animated ? CAMERA_FRAMES : 1;
    for (size_t frame = 0; frame < frames; frame++) {
        lambert_scene *at_frame = NULL;
        if (scene->is_animated)
            TRY(scene_at_frame(scene, sampled_frame(scene, frame, frames), &at_frame, error));
        const scene_camera *cameras = (at_frame ? at_frame : scene)->cameras;
        for (size_t i = frame * count / frames; i < (frame + 1) * count / frames; i++)
            starts[i] = ray_from_camera(m, &cameras[i % scene->camera_count], random);
        lambert_scene_destroy(&at_frame);
    }
    return LAMBERT_OK;
}

/* Each triangle's front gets rays in proportion to a power of its area. */
static void start_on_triangles(const mesh *m, double power, ray *starts, size_t count,
                               uint64_t *random) {
    double total = 0, cumulative = 0;
    for (size_t i = 0; i < m->count; i++)
        total += pow(m->triangles[i].area_m2, power);
    for (size_t i = 0, next = 0; i < m->count; i++) {
        cumulative += pow(m->triangles[i].area_m2, power);
        while (next < count && ((double)next + 0.5) / (double)count * total <= cumulative)
            starts[next++] = ray_from_side(m, 2 * (uint)i, random);
    }
}

static size_t walks_from_sensors(const lambert_scene *scene, lambert_focus focus, size_t count) {
    return scene->sensor_count == 0         ? 0
           : focus == LAMBERT_FOCUS_SENSORS ? count
           : focus == LAMBERT_FOCUS_ALL     ? count / 2
                                            : 0;
}

lambert_status start_at_viewpoints(const lambert_scene *scene, lambert_focus focus, const mesh *m,
                                   ray *starts, size_t count, lambert_error *error) {
    size_t from_sensors = walks_from_sensors(scene, focus, count);
    uint64_t random = (uint64_t)stream_seed(scene, STREAM_WALKS) << 32;
    if (focus == LAMBERT_FOCUS_SURFACES && m->count > 0) {
        /* By area alone, a wide ground would leave no rays for the building on it. */
        start_on_triangles(m, 1, starts, count / 2, &random);
        start_on_triangles(m, 0.5, starts + count / 2, count - count / 2, &random);
        return LAMBERT_OK;
    }
    for (size_t i = 0; i < from_sensors; i++) {
        const scene_sensor *sensor = &scene->sensors[i * scene->sensor_count / from_sensors];
        starts[i] = ray_from_surface(mesh_sensor_point(m, sensor), sensor->normal, &random);
    }
    return start_at_cameras(scene, m, starts + from_sensors, count - from_sensors, &random, error);
}

/* Approximate: ignores a spot light's falloff, and a luminaire's variation between C-planes. */
static double lamp_flux(const scene_light *light) {
    double steradians =
        light->luminaire ? light_steradians(light) : 2 * PI * (1 - light->cos_outer);
    return luminance(light->intensity) * steradians;
}

static vec3 draw_lamp_direction(const scene_light *light, uint64_t *random) {
    if (!light->luminaire)
        return draw_in_cone(light->direction, light->cos_outer, random);
    return draw_on_cone(light->direction,
                        luminaire_cosine_at(light->luminaire, next_random(random)), random);
}

/* Sources are the scene's lamps, then the sides of the mesh's triangles. */
static double source_flux(const lambert_scene *scene, const mesh *m, size_t source) {
    if (source < scene->light_count)
        return lamp_flux(&scene->lights[source]);
    return mesh_side_flux(scene, m, (uint)(source - scene->light_count));
}

static ray ray_from_source(const lambert_scene *scene, const mesh *m, size_t source,
                           uint64_t *random) {
    if (source < scene->light_count) {
        const scene_light *light = &scene->lights[source];
        vec3 direction = draw_lamp_direction(light, random);
        return (ray){pack(vec_madd(mesh_point(m, light->position), direction, m->ray_offset_m)),
                     pack(direction)};
    }
    return ray_from_side(m, (uint)(source - scene->light_count), random);
}

/* Draws rays from the lamps and emitting triangles, by their flux; false if there are none. */
static bool start_at_lights(const lambert_scene *scene, const mesh *m, ray *starts, bool *is_narrow,
                            size_t count) {
    size_t source_count = scene->light_count + 2 * m->count, next = 0;
    double total = 0, cumulative = 0;
    for (size_t i = 0; i < source_count; i++)
        total += source_flux(scene, m, i);
    uint64_t random = (uint64_t)~stream_seed(scene, STREAM_WALKS) << 32;
    for (size_t i = 0; i < source_count; i++) {
        cumulative += source_flux(scene, m, i);
        while (next < count && ((double)next + 0.5) / (double)count * total < cumulative) {
            is_narrow[next] = i < scene->light_count && light_is_narrow(&scene->lights[i]);
            starts[next++] = ray_from_source(scene, m, i, &random);
        }
    }
    return next == count;
}

/* ---- Walks and their samples ----
 * A patch emits uniformly. In a gap no wider than the patch, that moves light from the bright
 * inside to the mouth at every bounce: a lamp in its housing, or the sun on blinds, would come out
 * a fifth too bright. So a sample in a gap or a corner weighs more, the narrower the gap. A
 * lighting adds samples of its own only if it has narrow beams or much of its light passes through
 * gaps; all other lightings get the same patches, and so can use the same links. */

enum { WALK_STEPS = 6 };

/* A point is in a gap if the steps to and from it are both below this fraction of the free path. */
#define GAP_FRACTION 0.25
#define MAX_GAP_WEIGHT 300

/* A sample gets this fraction of a gap's weight. More would leave the room too few patches. */
#define GAP_WEIGHT_SCALE 0.5
/* A lighting adds samples if its mean gap weight exceeds 1 plus this many times the viewpoints'. */
#define GAP_THRESHOLD 2

/* An animation's lighting is sampled at this many frames. */
enum { LIGHT_FRAMES = 5 };

typedef struct walks {
    const lambert_scene *scene;
    const geometry *geometry;
    double *albedos;        /* by material */
    importance_list *list;  /* that receives the samples */
    double view_gap_weight; /* the mean, over the walks from the viewpoints */
    size_t count, point_count;
    size_t first_camera;      /* of the viewpoints; the earlier ones are not cameras */
    ray *viewpoints, *starts; /* the first rays from the viewpoints, and of the present walks */
    bool *is_narrow;          /* by walk from a light: whether it starts in a narrow beam */

    /* By point, WALK_STEPS a walk */
    surface_point *points;
    float *sunlit;   /* the cosine to the sun, or 0 in shadow */
    double *steps_m; /* the length of the step to the point; infinite if the walk escaped */
    double *light;   /* the point's part of the light that the walks carry */
} walks;

static double step_to(const walks *w, size_t point) {
    xyz from =
        point % WALK_STEPS ? w->points[point - 1].position : w->starts[point / WALK_STEPS].origin;
    if (w->points[point].side == NONE)
        return HUGE_VAL;
    return vec_length(vec_sub(unpack(w->points[point].position), unpack(from)));
}

static lambert_status run_walks(job *j, const walks *w, size_t first_camera, vec3 sun) {
    device_buffer *starts, *points, *sunlit;
    TRY(BUFFER_CREATE(&j->scratch.device, &starts, ray, w->count, w->starts, j->error));
    TRY(BUFFER_CREATE(&j->scratch.device, &points, surface_point, w->point_count, NULL, j->error));
    TRY(BUFFER_CREATE(&j->scratch.device, &sunlit, float, w->point_count, NULL, j->error));
    device_launch launch = ray_launch(w->geometry, "trace_random_walks", w->count, 2 * WALK_STEPS);
    LAUNCH_ARGS(&launch, w->geometry->materials, starts, VALUE(uint, (uint)w->count),
                VALUE(uint, (uint)first_camera), VALUE(uint, WALK_STEPS), VALUE(xyz, pack(sun)),
                VALUE(uint, stream_seed(w->scene, STREAM_WALKS)), points, sunlit);
    TRY(run_rank_part(j->device, &launch, j->error));
    TRY(all_gather_output(&launch, points, WALK_STEPS, NULL, j->error));
    TRY(all_gather_output(&launch, sunlit, WALK_STEPS, NULL, j->error));
    TRY(buffer_read(sunlit, 0, w->point_count, w->sunlit, j->error));
    TRY(buffer_read(points, 0, w->point_count, w->points, j->error));
    IN_PARALLEL(w->point_count)
    for (size_t i = 0; i < w->point_count; i++)
        w->steps_m[i] = step_to(w, i);
    return LAMBERT_OK;
}

/* The mean is geometric, so that far ground does not dominate it. */
static double mean_free_path(const walks *w) {
    double sums[MAX_CHUNKS] = {0}, counts[MAX_CHUNKS] = {0};
    IN_PARALLEL(w->point_count)
    for (size_t chunk = 0; chunk < chunk_count(w->point_count); chunk++) {
        double sum = 0, count = 0;
        FOR_CHUNK (i, w->point_count, chunk) {
            if (i % WALK_STEPS == 0 || w->points[i].side == NONE)
                continue;
            sum += log(w->steps_m[i] + w->geometry->mesh.ray_offset_m);
            count++;
        }
        sums[chunk] = sum;
        counts[chunk] = count;
    }
    return sum_chunks(counts) > 0 ? exp(sum_chunks(sums) / sum_chunks(counts)) : 1;
}

static double reflectance_at(const walks *w, surface_point point) {
    return w->albedos[w->geometry->mesh.attributes[point.side / 2].material];
}

static double albedo_of(const scene_material *m) {
    return luminance(vec_add(vec_add(material_mean_reflectance(m), material_mean_specular(m)),
                             m->diffuse_transmittance));
}

/* A walk from a viewpoint runs against the light: each point reflects the sun and sky that reach it
 * directly or by way of the walk's later points. */
static void propagate_daylight(const lambert_scene *scene, const walks *w) {
    double sun_lux = luminance(scene->sun.illuminance), sky_lux = PI * luminance(scene->sky.zenith);
    IN_PARALLEL(w->point_count)
    for (size_t first = 0; first < w->point_count; first += WALK_STEPS) {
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
    IN_PARALLEL(w->point_count)
    for (size_t first = 0; first < w->point_count; first += WALK_STEPS) {
        double throughput = 1;
        for (size_t i = first; i < first + WALK_STEPS; i++)
            w->light[i] = throughput *=
                w->points[i].side == NONE ? 0 : reflectance_at(w, w->points[i]);
    }
}

static double gap_weight(const walks *w, size_t point) {
    if (point % WALK_STEPS == WALK_STEPS - 1)
        return 0;
    double narrowness = GAP_FRACTION * w->list->mean_free_path_m /
                        (greater(w->steps_m[point], w->steps_m[point + 1]) + 1e-30);
    return clamp(narrowness * narrowness - 1, 0, MAX_GAP_WEIGHT);
}

/* Adds a sample for each point of the walks from the viewpoints. Returns their mean gap weight. */
static double add_view_samples(const walks *w) {
    importance_list *list = w->list;
    size_t chunks = chunk_count(w->point_count);
    uint firsts[MAX_CHUNKS];
    double sums[MAX_CHUNKS] = {0};
    IN_PARALLEL(w->point_count)
    for (size_t chunk = 0; chunk < chunks; chunk++) {
        uint count = 0;
        FOR_CHUNK (i, w->point_count, chunk)
            count += w->points[i].side != NONE;
        firsts[chunk] = count;
    }
    list->viewed_count = list->count = exclusive_prefix_sum(firsts, chunks);
    IN_PARALLEL(w->point_count)
    for (size_t chunk = 0; chunk < chunks; chunk++) {
        importance_sample *next = list->samples + firsts[chunk];
        double sum = 0;
        FOR_CHUNK (i, w->point_count, chunk) {
            if (w->points[i].side == NONE)
                continue;
            double gap = gap_weight(w, i);
            *next++ = (importance_sample){w->points[i], (float)(1 + GAP_WEIGHT_SCALE * gap)};
            sum += gap;
        }
        sums[chunk] = sum;
    }
    return sum_chunks(sums) / (double)max_size(list->count, 1);
}

/* Adds a sample at each point in a gap, if GAP_THRESHOLD is passed. Each is weighted by the light
 * there, scaled to a mean of 1. */
static lambert_status add_gap_samples(job *j, const walks *w) {
    importance_list *list = w->list;
    double lights[MAX_CHUNKS] = {0}, gap_lights[MAX_CHUNKS] = {0};
    IN_PARALLEL(w->point_count)
    for (size_t chunk = 0; chunk < chunk_count(w->point_count); chunk++) {
        double all = 0, in_gaps = 0;
        FOR_CHUNK (i, w->point_count, chunk) {
            all += w->light[i];
            in_gaps += w->light[i] > 0 ? w->light[i] * gap_weight(w, i) : 0;
        }
        lights[chunk] = all;
        gap_lights[chunk] = in_gaps;
    }
    double light = 1e-300 + sum_chunks(lights), gap_light = sum_chunks(gap_lights);
    if (gap_light / light <= 1 + GAP_THRESHOLD * w->view_gap_weight)
        return LAMBERT_OK;
    TRY(RESERVE(&j->scratch.host, list->samples, list->count + w->point_count, j->error));
    for (size_t i = 0; i < w->point_count; i++) {
        double gap = w->light[i] > 0 ? gap_weight(w, i) : 0;
        double weight = GAP_WEIGHT_SCALE * gap * w->light[i] / light * (double)w->point_count;
        if (gap > 0)
            list->samples[list->count++] = (importance_sample){w->points[i], (float)weight};
    }
    return LAMBERT_OK;
}

/* A narrow beam's spot is a light of its own, and should be wider than its patches. If all the
 * light is in such beams, this weight gives them a twentieth of the importance. */
#define BEAM_WEIGHT (WALK_STEPS / 20.0F)

static lambert_status add_beam_samples(job *j, const walks *w) {
    for (size_t i = 0; i < w->count; i++)
        if (w->is_narrow[i] && w->points[i * WALK_STEPS].side != NONE)
            TRY(APPEND(&j->scratch.host, w->list->samples, w->list->count, j->error,
                       (importance_sample){w->points[i * WALK_STEPS], BEAM_WEIGHT}));
    return LAMBERT_OK;
}

static lambert_status walk_from_viewpoints(job *j, const walks *w, const lambert_scene *frame) {
    memcpy(w->starts, w->viewpoints, w->count * sizeof *w->starts);
    bool has_sun = luminance(frame->sun.illuminance) > 0;
    return run_walks(j, w, w->first_camera, has_sun ? frame->sun.direction : (vec3){0});
}

/* `w` must hold the walks from the viewpoints, under this frame's sun. */
static lambert_status sample_lighting(job *j, const walks *w, const lambert_scene *frame) {
    propagate_daylight(frame, w);
    TRY(add_gap_samples(j, w));
    if (!start_at_lights(frame, &w->geometry->mesh, w->starts, w->is_narrow, w->count))
        return LAMBERT_OK;
    TRY(run_walks(j, w, NONE, (vec3){0}));
    TRY(add_beam_samples(j, w));
    propagate_lamplight(w);
    return add_gap_samples(j, w);
}

static lambert_status sample_later_frames(job *j, const walks *w) {
    for (size_t i = 1; i < LIGHT_FRAMES; i++) {
        lambert_scene *frame;
        TRY(scene_at_frame(w->scene, sampled_frame(w->scene, i, LIGHT_FRAMES), &frame, j->error));
        bool differs = !same_lighting(frame, w->scene);
        lambert_status status = differs ? walk_from_viewpoints(j, w, frame) : LAMBERT_OK;
        if (differs && status == LAMBERT_OK)
            status = sample_lighting(j, w, frame);
        lambert_scene_destroy(&frame);
        TRY(status);
    }
    return LAMBERT_OK;
}

lambert_status importance_sample_scene(job *j, const lambert_scene *scene, lambert_focus focus,
                                       size_t count, const geometry *g, importance_list *list) {
    walks w = {scene, g, .list = list, .count = count, .point_count = count * WALK_STEPS};
    w.first_camera =
        focus == LAMBERT_FOCUS_SURFACES ? count : walks_from_sensors(scene, focus, count);
    arena *scratch = &j->scratch.host;
    *list = (importance_list){0};
    TRY(RESERVE(scratch, list->samples, w.point_count, j->error));
    TRY(ALLOCATE_UNSET(scratch, w.viewpoints, count, j->error));
    TRY(ALLOCATE_UNSET(scratch, w.starts, count, j->error));
    TRY(ALLOCATE_UNSET(scratch, w.is_narrow, count, j->error));
    TRY(ALLOCATE(scratch, w.points, w.point_count, j->error));
    TRY(ALLOCATE(scratch, w.sunlit, w.point_count, j->error));
    TRY(ALLOCATE_UNSET(scratch, w.steps_m, w.point_count, j->error));
    TRY(ALLOCATE_UNSET(scratch, w.light, w.point_count, j->error));
    TRY(ALLOCATE_UNSET(scratch, w.albedos, scene->material_count, j->error));
    for (size_t i = 0; i < scene->material_count; i++)
        w.albedos[i] = albedo_of(&scene->materials[i]);

    TRY(start_at_viewpoints(scene, focus, &g->mesh, w.viewpoints, count, j->error));
    TRY(walk_from_viewpoints(j, &w, scene));
    list->mean_free_path_m = mean_free_path(&w);
    w.view_gap_weight = add_view_samples(&w);
    TRY(ALLOCATE_UNSET(scratch, list->viewed_points, count, j->error));
    for (size_t i = walks_from_sensors(scene, focus, count); i < count; i++)
        if (w.points[i * WALK_STEPS].side != NONE)
            list->viewed_points[list->viewed_point_count++] = w.points[i * WALK_STEPS];
    TRY(sample_lighting(j, &w, scene));
    return scene->is_animated ? sample_later_frames(j, &w) : LAMBERT_OK;
}

lambert_status importance_add_far_sides(importance_list *list, const mesh *m, arena *memory,
                                        lambert_error *error) {
    for (size_t i = 0; i < list->viewed_count; i++) {
        importance_sample far = list->samples[i];
        far.point.side ^= 1;
        if (mesh_is_translucent(m, far.point.side / 2))
            TRY(APPEND(memory, list->samples, list->count, error, far));
    }
    return LAMBERT_OK;
}

static double total_weight(const importance_list *list) {
    double sum = 0;
    for (size_t i = 0; i < list->count; i++)
        sum += list->samples[i].weight;
    return sum;
}

lambert_status importance_add(importance_list *list, const importance_list *more, arena *memory,
                              lambert_error *error) {
    if (more->count == 0)
        return LAMBERT_OK;
    double factor = list->count > 0 ? total_weight(list) / (total_weight(more) + 1e-30) : 1;
    TRY(RESERVE(memory, list->samples, list->count + more->count, error));
    for (const importance_sample *s = more->samples; s < more->samples + more->count; s++)
        list->samples[list->count++] = (importance_sample){s->point, (float)(factor * s->weight)};
    return LAMBERT_OK;
}
