#include "sim/lights/lights.h"

#include <float.h>
#include <string.h>

#include "scene/preset.h"
#include "sim/lights/tree.h"

/* ---- Lamps, with their light tree and the intensity tables of luminaires ---- */

/* A lamp's photon count is a power of two between these limits, chosen so that all lamps together
 * shoot about PHOTONS_PER_PATCH for each patch. */
enum { MIN_PHOTONS = 64, MAX_PHOTONS = 1 << 16, PHOTONS_PER_PATCH = 32 };

typedef struct stored_table {
    const luminaire *source;
    uint first;
} stored_table;

/* Each luminaire's table once, however many lamps have it. */
typedef struct table_store {
    arena *memory;
    stored_table *tables;
    size_t table_count;
    float *numbers;
    size_t number_count;
} table_store;

static double envelope_steradians(const luminaire *l) {
    return l->envelope[l->table.rings.count - 1];
}

/* Appends a luminaire's intensity table, in the layout that the type `lamp` describes. */
static lambert_status append_table(table_store *store, const luminaire *l, lambert_error *error) {
    const intensity_table *table = &l->table;
    size_t rings = table->rings.count, planes = table->planes.count, first = store->number_count;
    store->number_count += 3 * rings + planes + rings * planes;
    TRY(RESERVE(store->memory, store->numbers, store->number_count, error));
    float *to = store->numbers + first;
    for (size_t i = 0; i < rings; i++) {
        double gamma = radians(table->rings.degrees[i]);
        to[i] = (float)gamma;
        to[rings + i] = (float)(1 - cos(gamma));
        to[2 * rings + i] = (float)(l->envelope[i] / envelope_steradians(l));
    }
    to += 3 * rings;
    for (size_t i = 0; i < planes; i++)
        *to++ = (float)radians(table->planes.degrees[i]);
    for (size_t i = 0; i < rings * planes; i++)
        *to++ = (float)table->values[i];
    return LAMBERT_OK;
}

/* The search runs backwards, since the lamps of an array follow each other. */
static lambert_status find_table(table_store *store, const luminaire *l, uint *first,
                                 lambert_error *error) {
    for (size_t i = store->table_count; i-- > 0;) {
        *first = store->tables[i].first;
        if (store->tables[i].source == l)
            return LAMBERT_OK;
    }
    *first = (uint)store->number_count;
    TRY(APPEND(store->memory, store->tables, store->table_count, error, (stored_table){l, *first}));
    return append_table(store, l, error);
}

static lamp lamp_of(const mesh *m, const scene_light *light) {
    vec3 position = mesh_point(m, light->position);
    return (lamp){
        .position = pack(position),
        .direction = pack(light->direction),
        .intensity = pack(light->intensity),
        .versine = (float)(1 - light->cos_outer),
        .steepness = (float)(1 / greater(light->cos_inner - light->cos_outer, 1e-20)),
        .steradians = (float)(2 * PI * (1 - light->cos_outer)),
        .radius = (float)light->radius_m,
        .clearance = (float)(2 * m->ray_offset_m + 16 * FLT_EPSILON * vec_largest(position)),
        .table = NONE,
    };
}

static lambert_status make_photometric(table_store *store, const scene_light *light, lamp *packed,
                                       lambert_error *error) {
    const luminaire *l = light->luminaire;
    packed->steradians = (float)envelope_steradians(l);
    packed->ring_count = (uint)l->table.rings.count;
    packed->plane_count = (uint)l->table.planes.count;
    packed->c0 = pack(light->c0);
    packed->half_size[0] = (float)(light->opening.length_m / 2);
    packed->half_size[1] = (float)(light->opening.width_m / 2);
    packed->is_round = l->is_round;
    return find_table(store, l, &packed->table, error);
}

/* A lamp's greatest intensity beyond an angle (given as 1 - cosine), as a fraction of its peak. */
static double max_intensity_beyond(const scene_light *light, double versine) {
    const luminaire *l = light->luminaire;
    if (!l) {
        double inside =
            (1 - versine - light->cos_outer) / greater(light->cos_inner - light->cos_outer, 1e-20);
        return pow(clamp(inside, 0, 1), 2);
    }
    double degrees = acos(1 - versine) * 180 / PI;
    size_t ring = 0;
    while (ring + 1 < l->table.rings.count && l->table.rings.degrees[ring + 1] <= degrees)
        ring++;
    return l->most_beyond[ring];
}

static light_bounds bounds_of(const scene_light *light, vec3 at) {
    vec3 along = vec_scale(light->c0, light->opening.length_m / 2);
    vec3 across = vec_scale(vec_cross(light->c0, light->direction), light->opening.width_m / 2);
    vec3 extent = {fabs(along.x) + fabs(across.x), fabs(along.y) + fabs(across.y),
                   fabs(along.z) + fabs(across.z)};
    light_bounds bounds = {{vec_sub(at, extent), vec_add(at, extent)},
                           light->direction,
                           acos(light->cos_outer),
                           .intensity = luminance(light->intensity)};
    for (int i = 0; i < PROFILE_STEPS; i++)
        bounds.profile[i] = (float)max_intensity_beyond(light, (double)i / PROFILE_STEPS);
    return bounds;
}

static void plan_photons(light_setup *setup, double flux_lm, size_t patch_budget) {
    setup->photons_per_lamp = MAX_PHOTONS;
    while (setup->photons_per_lamp > MIN_PHOTONS &&
           (size_t)setup->photons_per_lamp * setup->lamp_count > PHOTONS_PER_PATCH * patch_budget)
        setup->photons_per_lamp /= 2;
    setup->units_per_lumen = (float)(0x1p31 / greater(flux_lm, 1e-20));
}

static uint move_enumerated_first(lamp *lamps, light_bounds *bounds, uint count) {
    uint moved = 0;
    for (uint i = 0; i < count; i++) {
        if (!bounds[i].is_enumerated)
            continue;
        lamp own = lamps[i];
        light_bounds own_bounds = bounds[i];
        lamps[i] = lamps[moved];
        bounds[i] = bounds[moved];
        lamps[moved] = own;
        bounds[moved++] = own_bounds;
    }
    return moved;
}

/* Creates the lamps' buffers of `l`, and fills in what its header says of lamps and photons. */
static lambert_status upload_lamps(job *j, const lambert_scene *scene, const geometry *g,
                                   const transport *t, lighting sources, lights *l) {
    arena *scratch = &j->scratch.host;
    lamp *lamps;
    light_bounds *bounds;
    table_store store = {.memory = scratch};
    TRY(ALLOCATE(scratch, lamps, sources.lamp_count, j->error));
    TRY(ALLOCATE(scratch, bounds, sources.lamp_count, j->error));
    uint lit = 0;
    double max_flux_lm = 0; /* in any one colour */
    for (size_t i = 0; i < sources.lamp_count; i++) {
        const scene_light *light = &sources.lamps[i];
        if (luminance(light->intensity) <= 0)
            continue;
        lamp *packed = &lamps[lit];
        *packed = lamp_of(&g->mesh, light);
        if (light->luminaire) {
            l->features |= FEATURE_LUMINAIRES;
            TRY(make_photometric(&store, light, packed, j->error));
        }
        bounds[lit++] = bounds_of(light, unpack(packed->position));
        max_flux_lm += vec_largest(light->intensity) * packed->steradians;
    }
    l->header.lamp_count = lit;
    plan_photons(&l->header, max_flux_lm, preset_scaled(&scene->solver, t->scale).patches);

    light_tree tree;
    uint2 *own;
    TRY(find_light_spaces(j, g, t, bounds, lit));
    if (lit > ENUMERATED_LAMPS && !sources.is_for_patches)
        TRY(choose_enumerated_lamps(j, g, t, bounds, lit));
    l->header.enumerated_count =
        lit <= ENUMERATED_LAMPS ? lit : move_enumerated_first(lamps, bounds, lit);
    TRY(light_tree_build(j, t, bounds, lit, &tree));
    l->header.sampled_node = tree.sampled_node;
    TRY(ALLOCATE_UNSET(scratch, own, t->space_count, j->error));
    for (size_t i = 0; i < t->space_count; i++)
        own[i] = (uint2){tree.own_nodes[i], l->emitters.own_nodes[i]};
    TRY(BUFFER_CREATE(&l->pool, &l->own_lights, uint2, t->space_count, own, j->error));
    TRY(BUFFER_CREATE(&l->pool, &l->lamps, lamp, lit, lamps, j->error));
    TRY(BUFFER_CREATE(&l->pool, &l->tables, float, store.number_count, store.numbers, j->error));
    return BUFFER_CREATE(&l->pool, &l->lamp_tree, light_node, light_tree_size(lit), tree.nodes,
                         j->error);
}

/* ---- All sources ---- */

lighting lighting_of(const lambert_scene *scene) {
    bool emits = false;
    for (size_t i = 0; i < scene->material_count; i++)
        emits |= vec_largest(scene->materials[i].emission) > 0;
    return (lighting){scene->lights, scene->light_count, scene->sun, scene->sky,
                      .has_emitters = emits};
}

static sky_shape shape_of(const sky_pattern *p) {
    return (sky_shape){.a = (float)p->a,
                       .b = (float)p->b,
                       .base = (float)(p->scale * p->base),
                       .c = (float)(p->scale * p->c),
                       .d = (float)p->d,
                       .e = (float)(p->scale * p->e),
                       .sun = pack(p->sun)};
}

static sky_layout layout_of(const sky_map *map, vec3 up) {
    const sky_image *image = map->image;
    if (!image)
        return (sky_layout){0};
    const sky_table *table = sky_map_table(map);
    return (sky_layout){.centre = pack(map->centre),
                        .has_ground = map->has_ground,
                        .sun = pack(sky_map_sun(map, up)),
                        .sun_cosine = map->lends_sun ? (float)cos(image->sun.reach) : 2,
                        .columns = (uint)image->columns,
                        .rows = (uint)image->rows,
                        .first_cell = map->lends_sun ? (uint)sky_cell_count(image) : 0,
                        .mean = (float)table->mean,
                        .density = table->excess > 0 ? (float)(1 / table->excess) : 0,
                        .width = (uint)image->width,
                        .height = (uint)image->height,
                        .first_texel =
                            4 * (uint)(2 * sky_cell_count(image) + sun_cell_count(image)),
                        .texel_unit = (float)image->texel_unit};
}

static void photograph_sun(const sky_image *image, vec3 centre, light_setup *header) {
    const sky_sun *sun = &image->sun;
    header->sun_radius = (float)tan(sun->extent);
    header->sun_pixels = (sky_window){pack(centre),       2 * (uint)sky_cell_count(image),
                                      (uint)sun->left,    (uint)sun->top,
                                      (uint)sun->columns, (uint)sun->rows,
                                      (uint)image->width, (uint)image->height};
}

lambert_status lights_upload(job *j, const lambert_scene *scene, const geometry *g,
                             const transport *t, lighting sources, lights *l) {
    pool_release(&l->pool);
    *l = (lights){.pool = {.device = j->device}, .emitters = l->emitters};
    TRY(emitters_upload(j, sources.has_emitters ? scene : NULL, g, t, &l->emitters));
    l->header = (light_setup){.up = pack(scene->up),
                              .sky_zenith = pack(sources.sky.zenith),
                              .sky_horizon = pack(sources.sky.horizon),
                              .ground = pack(sources.sky.ground),
                              .sky = shape_of(&sources.sky.pattern),
                              .image = layout_of(&sources.sky.map, scene->up),
                              .sun_direction = pack(sources.sun.direction),
                              .sun_illuminance = pack(sources.sun.illuminance),
                              .sun_radius = (float)tan(sun_radius(&sources.sun)),
                              .emitter_count = (uint)l->emitters.triangles->count,
                              .space_count = t->space_count};
    if (sources.sun.photographed_radius > 0)
        photograph_sun(scene->sky_image, sources.sun.picture_centre, &l->header);
    memcpy(l->header.mirrors, g->mirrors.items, sizeof l->header.mirrors);
    TRY(upload_lamps(j, scene, g, t, sources, l));
    l->header.mirror_count =
        has_enumerated_lights(l) && scene->solver.bounces != 0 ? g->mirrors.count : 0;
    TRY(BUFFER_CREATE(&l->pool, &l->portals, portal_set, t->space_count, NULL, j->error));
    return BUFFER_CREATE(&l->pool, &l->setup, light_setup, 1, &l->header, j->error);
}

void lights_release(lights *l) {
    pool_release(&l->pool);
    emitters_release(&l->emitters);
}

void launch_lights(device_launch *launch, const geometry *g, const lights *l) {
    launch->features |= l->features;
    LAUNCH_ARGS(launch, l->setup, g->materials, l->lamps, l->tables, l->lamp_tree,
                l->emitters.triangles, l->emitters.tree, l->emitters.leaves, l->own_lights,
                l->portals, g->sky_image);
}

static bool shines(xyz color) {
    return luminance(unpack(color)) > 0;
}

bool has_sky(const lights *l) {
    return shines(l->header.sky_zenith) || shines(l->header.sky_horizon) ||
           shines(l->header.ground);
}

bool has_enumerated_lights(const lights *l) {
    return shines(l->header.sun_illuminance) || l->header.enumerated_count > 0;
}

bool has_sampled_lights(const lights *l) {
    return l->header.emitter_count > 0 || l->header.lamp_count > l->header.enumerated_count;
}
