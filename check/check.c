/* lambert_check: a scene's summary, and findings about its units and the places of its lights and
 * cameras. Rays on the host tell what lies inside a solid. */
#include "check/check.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/locale.h"
#include "base/sampling.h"
#include "scene/shape/outline.h"
#include "scene/shape/units.h"
#include "sim/geometry/surroundings.h"

lambert_finding *report_finding(inspection *in, const char *kind, const char *advice, vec3 position,
                                const char *where, ...) {
    lambert_finding *finding = &in->checkup->findings[in->checkup->finding_count];
    if (in->checkup->finding_count > 0 && strcmp(finding[-1].kind, kind) == 0) {
        finding[-1].count++;
        return &finding[-1];
    }
    in->checkup->finding_count++;
    *finding = (lambert_finding){.kind = kind, .count = 1};
    vec_store(position, finding->position);
    snprintf(finding->advice, sizeof finding->advice, "%s", advice);
    va_list values;
    va_start(values, where);
    plain_vprint(finding->where, sizeof finding->where, where, values);
    va_end(values);
    return finding;
}

/* ---- Lights and cameras inside solids ----
 * A point near one face sees little else, so the space around the point is examined from the hits
 * of the point's own rays. A room with outward faces is enclosed as a solid is, and differs by its
 * size and by what stands around it. */

enum { DOME_RAYS = 12, RING_RAYS = 4, POINT_RAYS = DOME_RAYS + RING_RAYS };
enum { HIT_RAYS = 12, ROOF_RAYS = 32, MAX_LAYERS = 4 };

/* In a small scene, a room's mean free path need only be this fraction of the bounding box's. */
#define ROOM_PATH_FRACTION 0.7

typedef struct cavity {
    box3 bounds;
    double mean_free_path_m, back_fraction;
} cavity;

static bool blocks_light(const mesh *m, host_hit hit) {
    return hit.side != NONE && !m->triangles[hit.side / 2].non_opaque;
}

/* Adds the view from one hit. Returns false if light gets out there, or if the view has only
 * fronts, as in the room that a lamp on a wall shines into. */
static bool add_view(const host_bvh *host, host_hit from, double weight, cavity *space) {
    if (!blocks_light(host->mesh, from))
        return false;
    host_hit hits[HIT_RAYS];
    hemisphere h = {HIT_RAYS, 0, from.position, .axis = from.normal};
    surroundings s = surroundings_trace(host, h, hits);
    if (s.dome.backs == 0 && !is_back(from.side))
        return false;
    space->mean_free_path_m += weight * s.mean_m;
    for (const host_hit *hit = hits; hit < hits + HIT_RAYS; hit++) {
        if (!blocks_light(host->mesh, *hit))
            return false;
        space->bounds = box_include(space->bounds, hit->position);
        space->back_fraction += weight / HIT_RAYS * (back_at_hit(host, *hit) != NONE);
    }
    return true;
}

/* The ring's rays only look for a way out: they favour a slab's rim, whose view is too long. */
static bool is_in_cavity(const inspection *in, vec3 point, cavity *space) {
    *space = (cavity){.bounds = box_empty()};
    for (int sign = -1; sign <= 1; sign += 2) {
        host_hit hits[POINT_RAYS];
        hemisphere h = {DOME_RAYS, RING_RAYS, point, vec_scale(in->scene->up, sign),
                        4 * in->mesh.ray_offset_m};
        surroundings_trace(&in->host, h, hits);
        for (int i = 0; i < POINT_RAYS; i++)
            if (!add_view(&in->host, hits[i], i < DOME_RAYS ? 0.5 / DOME_RAYS : 0, space))
                return false;
    }
    return is_enclosed(space->back_fraction);
}

/* Whether nearly all upward rays from a point leave through back faces and then hit a front. */
static bool is_indoors(const inspection *in, vec3 point) {
    const mesh *m = &in->mesh;
    uint64_t random = 0;
    int fronts = 0;
    for (int i = 0; i < ROOF_RAYS; i++) {
        vec3 direction = draw_in_cone(in->scene->up, 0.5, &random);
        host_hit hit = search_ray(&in->host, point, direction);
        int layers = 0;
        for (; is_back(hit.side) && layers < MAX_LAYERS; layers++) {
            vec3 beyond =
                vec_madd(hit.position, hit.normal, -2 * m->attributes[hit.side / 2].ray_offset);
            hit = search_ray(&in->host, beyond, direction);
        }
        fronts += layers > 0 && hit.side != NONE && !is_back(hit.side);
    }
    return fronts > 0.9 * ROOF_RAYS;
}

static bool is_room(const inspection *in, vec3 point, const cavity *space) {
    vec3 size = box_size(in->scene->outline->bounds);
    double scene_path_m = 2 / (1 / size.x + 1 / size.y + 1 / size.z);
    return space->mean_free_path_m >= lesser(ROOM_PATH_M, ROOM_PATH_FRACTION * scene_path_m) &&
           !is_indoors(in, point);
}

static bool box_contains(box3 box, vec3 point, double margin) {
    vec3 offset = vec_sub(point, box_centre(box)), half = vec_scale(box_size(box), 0.5);
    return fabs(offset.x) <= half.x + margin && fabs(offset.y) <= half.y + margin &&
           fabs(offset.z) <= half.z + margin;
}

/* The box around all lamps and emitters, in the mesh's coordinates; empty if there are none. */
static box3 source_bounds(const inspection *in) {
    const lambert_scene *scene = in->scene;
    const mesh *m = &in->mesh;
    box3 box = box_empty();
    for (size_t i = 0; i < scene->light_count; i++)
        box = box_include(box, mesh_point(m, scene->lights[i].position));
    for (size_t i = 0; i < m->count; i++)
        if (vec_largest(scene->materials[m->attributes[i].material].emission) > 0)
            box = box_include(box, mesh_corner(m, i, 0));
    return box;
}

/* A large cavity that daylight alone would have to reach is a hill rather than a room. */
static bool may_be_lit(const inspection *in, box3 sources, const cavity *space) {
    if (sources.min.x > sources.max.x)
        return !scene_has_light(in->scene);
    vec3 middle = box_centre(space->bounds);
    vec3 nearest = {clamp(middle.x, sources.min.x, sources.max.x),
                    clamp(middle.y, sources.min.y, sources.max.y),
                    clamp(middle.z, sources.min.z, sources.max.z)};
    return box_contains(space->bounds, nearest, 0.1 * space->mean_free_path_m);
}

static void check_lights(inspection *in) {
    for (size_t i = 0; i < in->scene->light_count; i++) {
        const scene_light *light = &in->scene->lights[i];
        vec3 point = mesh_point(&in->mesh, light->position);
        cavity space;
        if (luminance(light->intensity) == 0 || !is_in_cavity(in, point, &space) ||
            is_room(in, point, &space))
            continue;
        report_finding(in, "lights_inside_solids",
                       "No light gets out. Move each into the open, or delete the "
                       "faces around it.",
                       light->position, "light \"%.100s\"", light->name);
    }
}

/* A camera's view starts at its `near` distance. */
static void check_cameras(inspection *in) {
    box3 sources = source_bounds(in);
    for (size_t i = 0; i < in->scene->camera_count; i++) {
        const scene_camera *camera = &in->scene->cameras[i];
        vec3 point =
            vec_madd(mesh_point(&in->mesh, camera->position), camera->forward, camera->near_m);
        cavity space;
        if (!is_in_cavity(in, point, &space) ||
            (is_room(in, point, &space) && may_be_lit(in, sources, &space)))
            continue;
        report_finding(in, "cameras_inside_solids",
                       "Each sees only the solid's inside. Move it, or set near to "
                       "cut the solid away.",
                       camera->position, "camera \"%.100s\"", camera->name);
    }
}

static void check_partitions(inspection *in) {
    for (size_t i = 0; i < in->scene->light_count; i++) {
        const scene_light *light = &in->scene->lights[i];
        if (light->is_in_partition && luminance(light->intensity) > 0)
            report_finding(in, "lights_in_surfaces",
                           "Each lies in a wall with two fronts, and lights both sides. Move it "
                           "1 cm into its room.",
                           in->scene->given_lights[i].position, "light \"%.100s\"", light->name);
    }
}

/* ---- The whole check ---- */

/* Reports wrong units, a scene without light, and misplaced lights and cameras. */
static void check_setup(inspection *in) {
    const lambert_scene *scene = in->scene;
    units_warning warning;
    if (units_look_wrong(scene, &warning))
        report_finding(in, "wrong_units", warning.advice, box_centre(scene->main_object.bounds),
                       "%s", warning.reason);
    if (!scene_has_light(scene))
        report_finding(in, "no_light", "Add " ANY_LIGHT ".", box_centre(scene->outline->bounds),
                       "nothing in the scene gives light");
    check_lights(in);
    check_cameras(in);
    check_partitions(in);
}

static void describe(const inspection *in) {
    const lambert_scene *scene = in->scene;
    lambert_checkup *checkup = in->checkup;
    vec_store(scene->outline->bounds.min, checkup->min);
    vec_store(scene->outline->bounds.max, checkup->max);
    checkup->triangles = scene->triangle_count;
    checkup->material_count = scene->material_count;
    for (size_t i = 0; i < scene->material_count; i++) {
        checkup->materials[i].name = scene->materials[i].name;
        vec_store(material_mean_reflectance(&scene->materials[i]),
                  checkup->materials[i].reflectance);
        vec_store(material_mean_emission(&scene->materials[i]), checkup->materials[i].emission);
        vec_store(scene->materials[i].glass.transmittance, checkup->materials[i].transmittance);
    }
    const mesh *m = &in->mesh;
    for (size_t i = 0; i < m->count; i++)
        checkup->materials[m->attributes[i].material].area_m2 += m->triangles[i].area_m2;
}

static lambert_status inspect(inspection *in) {
    TRY(mesh_build(in->scene, &in->mesh, &in->kept, &in->scratch, in->error));
    arena_release(&in->scratch);
    in->host.mesh = &in->mesh;
    TRY(bvh_build(&in->mesh, &in->host.tree, &in->kept, in->error));
    describe(in);
    check_setup(in);
    TRY(check_faces(in));
    return forecast_costs(in);
}

lambert_status lambert_check(const lambert_scene *scene, lambert_checkup **checkup,
                             lambert_error *error) {
    *checkup = calloc(1, sizeof **checkup + scene->material_count * sizeof *(*checkup)->materials);
    if (!*checkup)
        return OUT_OF_MEMORY(error);
    (*checkup)->materials = (lambert_material *)(void *)(*checkup + 1);
    inspection in = {.scene = scene, .checkup = *checkup, .error = error};
    lambert_status status = inspect(&in);
    arena_release(&in.scratch);
    arena_release(&in.kept);
    if (status != LAMBERT_OK) {
        free(*checkup);
        *checkup = NULL;
    }
    return status;
}
