/* An irradiance volume (Greger and others, 1998): a grid of light probes, and its file. */
#include "bake/gltf/axes.h"
#include "bake/probes/probe.h"
#include "bake/visibility.h"
#include "base/api.h"
#include "base/sampling.h"
#include "base/text.h"
#include "base/threads.h"
#include "scene/shape/outline.h"
#include "scene/shape/units.h"
#include "sim/solve.h"

extern const device_source probe_kernels;

/* ---- The grid, in the axes of glTF ---- */

/* The default spacing is smaller in a scene with under MIN_CELLS along its longest side, and larger
 * in one with over MAX_DEFAULT_PROBES. */
#define DEFAULT_SPACING_M 1.0
enum { MIN_CELLS = 4, MAX_DEFAULT_PROBES = 8192, MAX_PROBES = 1000000 };

/* The probes are the centres of the cells that divide the scene's bounds. x runs fastest. */
typedef struct probe_grid {
    transform to_gltf, to_scene;
    vec3 origin, spacing;
    size_t counts[3], count;
} probe_grid;

static double cells_along(double size_m, double spacing_m) {
    return greater(ceil(size_m / spacing_m - 1e-6), 1);
}

static double cells_in(vec3 size, double spacing_m) {
    return cells_along(size.x, spacing_m) * cells_along(size.y, spacing_m) *
           cells_along(size.z, spacing_m);
}

static double default_spacing(vec3 size) {
    double spacing_m = lesser(DEFAULT_SPACING_M, vec_largest(size) / MIN_CELLS);
    while (cells_in(size, spacing_m) > MAX_DEFAULT_PROBES)
        spacing_m *= 1.1;
    return spacing_m;
}

/* A cell is at least as high as the spacing, so that the probes of a flat scene lie above it. */
static lambert_status plan_grid(const lambert_scene *scene, const lambert_probe_options *options,
                                probe_grid *g, lambert_error *error) {
    if (!options->output)
        return FAIL(error, LAMBERT_BAD_INPUT, "light probes need the name of a .json to write");
    if (options->show != LAMBERT_SHOW_LIT && options->show != LAMBERT_SHOW_INDIRECT)
        return FAIL(error, LAMBERT_BAD_INPUT, "light probes hold all light or indirect light");
    if (!(options->spacing >= 0 && isfinite(options->spacing)))
        return FAIL(error, LAMBERT_BAD_INPUT, "the probes' spacing must be a length above 0");
    box3 subject = scene->outline->subject;
    transform to_gltf = to_gltf_axes(scene);
    box3 bounds = box_include(box_include(box_empty(), transform_vector(&to_gltf, subject.min)),
                              transform_vector(&to_gltf, subject.max));
    vec3 size = box_size(bounds);
    if (scene->triangle_count == 0 || !(vec_largest(size) > 0))
        return FAIL(error, LAMBERT_BAD_INPUT, "%s: there is no surface to bake", scene->path);
    double spacing_m = options->spacing > 0 ? options->spacing : default_spacing(size);
    size.y = greater(size.y, lesser(spacing_m, vec_largest(size)));
    if (cells_in(size, spacing_m) > MAX_PROBES)
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "%s: a spacing of %g m gives %.3g probes, past the limit of %d", scene->path,
                    spacing_m, cells_in(size, spacing_m), MAX_PROBES);
    *g = (probe_grid){to_gltf, from_gltf_axes(scene), .count = (size_t)cells_in(size, spacing_m)};
    double steps[3], origin[3];
    for (int axis = 0; axis < 3; axis++) {
        double size_m = vec_axis(size, axis), count = cells_along(size_m, spacing_m);
        g->counts[axis] = (size_t)count;
        steps[axis] = count > 1 ? size_m / count : spacing_m;
        origin[axis] = vec_axis(bounds.min, axis) + size_m / count / 2;
    }
    g->spacing = vec_load(steps);
    g->origin = vec_load(origin);
    return LAMBERT_OK;
}

static size_t stride_of(const probe_grid *g, int axis) {
    return (axis > 0 ? g->counts[0] : 1) * (axis > 1 ? g->counts[1] : 1);
}

static size_t place_along(const probe_grid *g, size_t index, int axis) {
    return index / stride_of(g, axis) % g->counts[axis];
}

/* In the scene's axes. */
static vec3 position_of(const probe_grid *g, size_t index) {
    vec3 place = {(double)place_along(g, index, 0), (double)place_along(g, index, 1),
                  (double)place_along(g, index, 2)};
    return transform_vector(&g->to_scene, vec_add(g->origin, vec_mul(place, g->spacing)));
}

/* ---- Which probes are valid ---- */

/* A probe in a surface would see both of its sides. */
static bool lies_in_surface(const host_bvh *host, vec3 point) {
    double reach = 4 * host->mesh->ray_offset_m;
    for (int axis = 0; axis < 3; axis++) {
        vec3 along = {axis == 0, axis == 1, axis == 2};
        host_hit hit = search_ray(host, vec_madd(point, along, -reach), along);
        if (hit.side != NONE && hit.distance < 2 * reach)
            return true;
    }
    return false;
}

/* A probe nearer to a lamp than this fraction of the spacing is far brighter than its cell. */
#define LAMP_CLEARANCE 0.25

static void exclude_near_lamp(const probe_grid *g, vec3 position, light_probe *probes) {
    vec3 offset = vec_sub(transform_vector(&g->to_gltf, position), g->origin);
    size_t nearest = 0;
    double squares = 0;
    for (int axis = 0; axis < 3; axis++) {
        double exact = vec_axis(offset, axis) / vec_axis(g->spacing, axis);
        double place = clamp(round(exact), 0, (double)g->counts[axis] - 1);
        nearest += (size_t)place * stride_of(g, axis);
        squares += (exact - place) * (exact - place);
    }
    probes[nearest].is_valid &= sqrt(squares) >= LAMP_CLEARANCE;
}

static lambert_status find_valid(job *j, const world *w, const probe_grid *g, light_probe *probes) {
    visibility_map map;
    TRY(visibility_map_build(j, w, false, NULL, &map));
    IN_PARALLEL(256 * g->count)
    for (size_t i = 0; i < g->count; i++) {
        probes[i].position = position_of(g, i);
        vec3 point = mesh_point(map.host.mesh, probes[i].position);
        probes[i].is_valid = !lies_in_surface(&map.host, point) &&
                             visibility_at(&map, point, w->scene->up, MAX_WALKS) == VISIBLE;
    }
    for (size_t i = 0; i < w->scene->light_count; i++)
        exclude_near_lamp(g, w->scene->lights[i].position, probes);
    return LAMBERT_OK;
}

/* ---- Invalid probes ---- */

/* Fills a probe with the mean harmonics of its neighbours in the ring before, and queues its empty
 * ones. */
static void fill_probe(const probe_grid *g, size_t index, light_probe *probes, size_t *queue,
                       size_t *queued) {
    light_probe *own = &probes[index];
    double count = 0;
    for (int i = 0; i < 6; i++) {
        int axis = i / 2;
        if (place_along(g, index, axis) == (i % 2 ? g->counts[axis] - 1 : 0))
            continue;
        size_t next = i % 2 ? index + stride_of(g, axis) : index - stride_of(g, axis);
        if (probes[next].ring == 0) {
            probes[next].ring = own->ring + 1;
            queue[(*queued)++] = next;
        }
        count += probes[next].ring < own->ring;
        vec3 *mean = own->all.coefficients, *other = probes[next].all.coefficients;
        for (int k = 0; k < COEFFICIENTS && probes[next].ring < own->ring; k++)
            mean[k] = vec_madd(mean[k], vec_sub(other[k], mean[k]), 1 / count);
    }
    if (!own->is_valid)
        own->ambient = own->all;
}

/* Spreads the valid probes' light over the others, breadth first. */
static lambert_status fill_invalid(const probe_grid *g, light_probe *probes, arena *scratch,
                                   lambert_error *error) {
    size_t *queue, queued = 0;
    TRY(ALLOCATE(scratch, queue, g->count, error));
    for (size_t i = 0; i < g->count; i++)
        if (probes[i].is_valid) {
            probes[i].ring = 1;
            queue[queued++] = i;
        }
    for (size_t done = 0; done < queued; done++)
        fill_probe(g, queue[done], probes, queue, &queued);
    return LAMBERT_OK;
}

/* ---- The file ---- */

static lambert_status print_harmonics(const char *name, const harmonics *h, arena *memory,
                                      buffer *json, lambert_error *error) {
    TRY(buffer_print(memory, json, error, ",\"%s\":", name));
    for (const vec3 *c = h->coefficients; c < h->coefficients + COEFFICIENTS; c++)
        TRY(buffer_print(memory, json, error, "%c%.4g,%.4g,%.4g", c > h->coefficients ? ',' : '[',
                         c->x, c->y, c->z));
    return buffer_print(memory, json, error, "]");
}

static lambert_status print_probe(const light_probe *p, arena *memory, buffer *json,
                                  lambert_error *error) {
    TRY(buffer_print(memory, json, error, "{\"valid\":%s,\"lights\":[",
                     p->is_valid ? "true" : "false"));
    for (const direction_bin *l = p->lights; l < p->lights + p->light_count; l++)
        TRY(buffer_print(memory, json, error, "%s[%.5f,%.5f,%.5f,%.4g,%.4g,%.4g]",
                         l > p->lights ? "," : "", l->direction.x, l->direction.y, l->direction.z,
                         l->lux.x, l->lux.y, l->lux.z));
    TRY(buffer_print(memory, json, error, "]"));
    TRY(print_harmonics("ambient", &p->ambient, memory, json, error));
    TRY(print_harmonics("sh", &p->all, memory, json, error));
    return buffer_print(memory, json, error, "}");
}

static lambert_status print_grid(const probe_grid *g, const light_probe *probes, arena *memory,
                                 buffer *json, lambert_error *error) {
    vec3 o = g->origin, s = g->spacing;
    TRY(buffer_print(
        memory, json, error,
        "{\"quantity\":\"linear sRGB; sh: all light, in cd/m2; or ambient, in cd/m2, plus "
        "lights: x, y, z towards each, then lx at normal incidence\",\n"
        "\"axes\":\"glTF: metres, y up; x runs fastest, then y\",\n"
        "\"basis\":\"orthonormal: 1, y, z, x, xy, yz, 3zz-1, xz, xx-yy\",\n"
        "\"origin\":[%.12g,%.12g,%.12g],\n\"spacing\":[%.12g,%.12g,%.12g],\n"
        "\"counts\":[%zu,%zu,%zu],\n\"probes\":[\n",
        o.x, o.y, o.z, s.x, s.y, s.z, g->counts[0], g->counts[1], g->counts[2]));
    for (size_t i = 0; i < g->count; i++) {
        TRY(print_probe(&probes[i], memory, json, error));
        TRY(buffer_print(memory, json, error, "%s\n", i + 1 < g->count ? "," : "]}"));
    }
    return LAMBERT_OK;
}

/* ---- The bake ---- */

typedef struct probe_bake {
    job job;
    lambert_probe_options options;
    lambert_scene scene; /* a shallow copy: a still, whose sensors are the probes */
    simulation simulation;
    arena memory;
    probe_grid grid;
    light_probe *probes;
    size_t valid_count;
    light_probe **valid;
} probe_bake;

/* The solution needs the valid probes, so they are found with a geometry of their own. */
static lambert_status list_valid(probe_bake *b) {
    job *j = &b->job;
    geometry g = {0};
    lambert_status status = STAGE(j, "bvh", geometry_build(j, &b->scene, &g));
    if (status == LAMBERT_OK)
        status = STAGE(j, "light_probes",
                       find_valid(j, &(world){&b->scene, .geometry = &g}, &b->grid, b->probes));
    if (status == LAMBERT_OK && !b->options.skip_findings) {
        warn_of_units(&b->scene, &j->listener);
        warn_of_findings(&b->scene, &g.findings, FOR_SURFACES, &j->listener);
    }
    geometry_release(&g);
    TRY(status);
    for (light_probe *p = b->probes; p < b->probes + b->grid.count; p++)
        if (p->is_valid)
            TRY(APPEND(&b->memory, b->valid, b->valid_count, j->error, p));
    return LAMBERT_OK;
}

enum { MAX_FACE_SENSORS = 1 << 14 };

/* A solution for surfaces promises only its mean error, and can be 5 % off at a probe. So the
 * probes' faces, or a sample of them, become the sensors of a solution of their own. */
static lambert_status solve_for_probes(probe_bake *b) {
    job *j = &b->job;
    size_t faces = FACES * b->valid_count, count = min_size(faces, MAX_FACE_SENSORS);
    TRY(ALLOCATE(&b->memory, b->scene.sensors, count, j->error));
    b->scene.sensor_count = count;
    for (size_t i = 0; i < count; i++) {
        size_t face = stratified_index(i, count, faces);
        b->scene.sensors[i] = (scene_sensor){
            b->valid[face / FACES]->position,
            .normal = transform_vector(&b->grid.to_scene, cube_normal(face % FACES))};
    }
    lambert_solve_options options = {.focus = LAMBERT_FOCUS_SENSORS,
                                     .cache_folder = b->options.cache_folder};
    TRY(solve_scene(j, &options, &b->simulation));
    transport_release_points(&b->simulation.transport);
    world w = simulation_world(&b->simulation);
    TRY(STAGE(j, "compile",
              device_prepare(j->device, &probe_kernels, w.geometry->features, j->error)));
    return STAGE(
        j, "light_probes",
        probes_light(j, &w, b->options.show == LAMBERT_SHOW_LIT, b->valid, b->valid_count));
}

/* A probe may have the error of the worst sensor, and that of its fit. */
static void warn_of_errors(const probe_bake *b) {
    quality_preset preset = preset_for(&b->scene.solver);
    double promise = preset.worst_promise + preset.picture_promise;
    const light_probe *worst = b->probes;
    size_t count = 0;
    for (const light_probe *p = b->probes; p < b->probes + b->grid.count; p++) {
        count += p->error > promise;
        worst = p->error > worst->error ? p : worst;
    }
    if (b->valid_count == 0)
        report_warning(&b->job.listener,
                       "%s: no probe is in the open and clear of lamps, so all are black; try a "
                       "smaller spacing",
                       b->options.output);
    if (count > 0)
        report_warning(&b->job.listener,
                       "%s: the limit of work came before the promised error of %g %%: %zu of %zu "
                       "probes may be further off, by up to %.2g %% at %.6g %.6g %.6g",
                       b->options.output, 100 * promise, count, b->valid_count, 100 * worst->error,
                       worst->position.x, worst->position.y, worst->position.z);
}

static lambert_status bake_probes(probe_bake *b) {
    job *j = &b->job;
    buffer json = {0};
    TRY(plan_grid(&b->scene, &b->options, &b->grid, j->error));
    TRY(simulation_begin(j, &b->scene, &b->simulation));
    TRY(ALLOCATE(&b->memory, b->probes, b->grid.count, j->error));
    TRY(list_valid(b));
    if (b->valid_count > 0)
        TRY(solve_for_probes(b));
    if (!is_first_rank(j->device))
        return LAMBERT_OK;
    warn_of_errors(b);
    TRY(fill_invalid(&b->grid, b->probes, &b->memory, j->error));
    TRY(print_grid(&b->grid, b->probes, &b->memory, &json, j->error));
    return lambert_write_file(b->options.output, json.bytes, json.size, j->error);
}

lambert_status lambert_bake_probes_check(const lambert_scene *scene,
                                         const lambert_probe_options *options,
                                         lambert_error *error) {
    lambert_probe_options own;
    TRY(TAKE_OPTIONS(&own, options, error));
    return plan_grid(scene, &own, &(probe_grid){0}, error);
}

lambert_status lambert_bake_probes(lambert_device *device, const lambert_scene *scene,
                                   const lambert_probe_options *options, lambert_stats *stats,
                                   lambert_error *error) {
    probe_bake b = {.scene = *scene};
    lambert_stats work = stats ? *stats : (lambert_stats){0};
    TRY(TAKE_OPTIONS(&b.options, options, error));
    b.job = job_on(device, b.options.listener, &work, error);
    b.scene.is_animated = false;
    b.scene.sensor_count = b.scene.grid_count = 0;
    lambert_status status = bake_probes(&b);
    if (stats)
        *stats = simulation_stats(&b.simulation, device, work);
    simulation_release(&b.simulation);
    arena_release(&b.memory);
    return status;
}
