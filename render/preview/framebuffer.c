#include "render/preview/framebuffer.h"

#include "render/camera.h"
#include "render/picture.h"
#include "scene/changes.h"
#include "sim/receivers/sensors.h"

/* ---- The link inspector ---- */

/* A frame's depths are too coarse to place a sensor, so the picking ray is cast again. */
static lambert_status pick_again(const job *j, const geometry *g, const transport *t,
                                 const lambert_spot *spot, ray_result *found) {
    vec3 from = vec_load(spot->seen_from);
    ray picking = {pack(mesh_point(&g->mesh, from)),
                   pack(vec_unit(vec_sub(vec_load(spot->position), from)))};
    return query_rays(j, g, t, &picking, 1, found);
}

static lambert_status inspector_create(const job *j, const transport *t, device_pool *pool,
                                       inspector *in) {
    *in = (inspector){.patch = NONE};
    TRY(BUFFER_CREATE(pool, &in->marks, uint, node_count_of(t), NULL, j->error));
    return BUFFER_CREATE(pool, &in->ends, link_end, LINKS_PER_ROW, NULL, j->error);
}

static lambert_status list_links(const job *j, const progressive *light, inspector *in) {
    const transport *t = &light->simulation.transport;
    TRY(buffer_clear(in->marks, j->error));
    device_launch launch = {.kernel = "list_links"};
    LAUNCH_ARGS(&launch, t->patches, t->points, t->first_members, t->members,
                light->interactive.solver.exitance, VALUE(uint, t->patch_count),
                VALUE(uint, (uint)node_count_of(t) - 1), VALUE(uint, in->patch), in->marks,
                in->ends);
    TRY(links_run(j, t, &launch));

    link_end ends[LINKS_PER_ROW];
    TRY(buffer_read(in->ends, 0, LINKS_PER_ROW, ends, j->error));
    for (const link_end *end = ends; end < ends + LINKS_PER_ROW; end++) {
        vec3 at = vec_add(unpack(end->position), light->simulation.geometry.mesh.centre);
        if (end->lux >= 0)
            in->links[in->link_count++] = (lambert_link){{at.x, at.y, at.z}, end->lux};
    }
    return LAMBERT_OK;
}

lambert_status inspector_update(const job *j, const progressive *light, const lambert_spot *spot,
                                inspector *in) {
    ray_result found = {.patch = NONE};
    if (spot && progressive_is_linked(light))
        TRY(pick_again(j, &light->simulation.geometry, &light->simulation.transport, spot, &found));
    in->patch = found.patch;
    in->link_count = 0;
    return in->patch == NONE ? LAMBERT_OK : list_links(j, light, in);
}

lambert_status measure_spot(job *j, const world *w, const lambert_spot *spot, double *lux) {
    ray_result found;
    TRY(pick_again(j, w->geometry, w->transport, spot, &found));
    if (found.point.side == NONE)
        return LAMBERT_OK;
    const mesh *m = &w->geometry->mesh;
    scene_sensor sensor = {.position = vec_add(unpack(found.point.position), m->centre),
                           .normal = mesh_side_normal(m, found.point.side)};
    lambert_reading reading;
    world brief = *w; /* since this cannot be cancelled */
    brief.preset.most_batches = (uint)max_size(w->preset.most_batches / LATE_BATCH_FACTOR, 1);
    TRY(sensors_measure(j, &brief, &sensor, 1, &reading));
    *lux = reading.lux;
    return LAMBERT_OK;
}

/* ---- Blending ---- */

static lambert_status blend_create(const job *j, const simulation *s, device_pool *pool, blend *b) {
    const transport *t = &s->transport;
    size_t count = t->patch_count;
    TRY(BUFFER_CREATE(pool, &b->neighbours, uint, NEIGHBOURS * count, NULL, j->error));
    for (size_t i = 0; i < COUNT_OF(b->blurred); i++)
        TRY(BUFFER_CREATE(pool, &b->blurred[i], float4, count, NULL, j->error));
    TRY(BUFFER_CREATE(pool, &b->corners, float4, 4 * count, NULL, j->error));
    device_launch launch = ray_launch(&s->geometry, "find_neighbours", NEIGHBOURS * count, 4);
    launch_patch_lookup(&launch, t);
    LAUNCH_ARGS(&launch, t->patches, t->points, VALUE(uint, t->patch_count), b->neighbours);
    return device_run(j->device, &launch, j->error);
}

static lambert_status blur(const job *j, const blend *b, const device_buffer *from,
                           const device_buffer *to) {
    return RUN_KERNEL(j, "blur_patches", to->count, b->neighbours, from,
                      VALUE(uint, (uint)to->count), to);
}

/* Bounced light has the links' noise and no edges, so it is blurred thrice, direct light once. */
lambert_status blend_update(const job *j, const progressive *light, lambert_show show,
                            const blend *b) {
    uint count = light->simulation.transport.patch_count;
    TRY(blur(j, b, light->interactive.solver.received, b->blurred[0]));
    TRY(blur(j, b, b->blurred[0], b->blurred[1]));
    TRY(RUN_KERNEL(j, "combine_light", count, light->sampled_direct,
                   VALUE(float, show != LAMBERT_SHOW_INDIRECT),
                   VALUE(float, show != LAMBERT_SHOW_DIRECT), VALUE(uint, count), b->blurred[1]));
    TRY(blur(j, b, b->blurred[1], b->blurred[0]));
    return RUN_KERNEL(j, "blend_corners", b->corners->count, b->neighbours, b->blurred[0],
                      VALUE(uint, count), b->corners);
}

/* ---- Drawing ---- */

extern const device_source preview_kernels;

/* The first picture has this many pixels, and none has fewer than the least. */
enum { FIRST_PIXELS = 40000, LEAST_PIXELS = 10000 };

void preview_expect_kernels(lambert_device *device, const lambert_scene *scene) {
    static const char *const kernels[] = {"tone_map_pixels", "draw_pixels", "blend_corners"};
    for (size_t i = 0; i < COUNT_OF(kernels); i++)
        device_expect(device, &preview_kernels, features_of(scene), kernels[i]);
    pictures_expect_kernels(device, scene);
}

lambert_status prepare_drawing(job *j, preview_solution *m) {
    simulation *s = &m->light.simulation;
    world w = simulation_world(s);
    TRY(device_prepare(j->device, &preview_kernels, s->geometry.features, j->error));
    TRY(blend_create(j, s, &m->pool, &m->blend));
    TRY(inspector_create(j, &s->transport, &m->pool, &m->inspector));
    return geometry_normals(j, w.scene, w.geometry, &m->pool, &m->normals);
}

static uint shrunk(uint pixels, int coarseness) {
    return (uint)ceil(pixels * exp2(-coarseness / 3.0));
}

static double pixels_at(const scene_camera *camera, int coarseness) {
    return (double)shrunk(camera->width, coarseness) * shrunk(camera->height, coarseness);
}

/* A change of resolution is visible and loses the kept shadows, so there is hysteresis. */
int framebuffer_pace(framebuffer *f, const scene_camera *camera, double seconds) {
    double wanted = f->pixel_seconds > 0 ? seconds / f->pixel_seconds : FIRST_PIXELS;
    wanted = greater(wanted, LEAST_PIXELS);
    while (pixels_at(camera, f->coarseness) > 1.25 * wanted)
        f->coarseness++;
    while (f->coarseness > 0 && pixels_at(camera, f->coarseness - 1) < 0.9 * wanted)
        f->coarseness--;
    return f->coarseness;
}

/* One slow picture, such as the first, whose kernels were still being loaded, counts for little. */
void framebuffer_note_time(framebuffer *f, double seconds) {
    double each = seconds / (double)framebuffer_size(f), usual = f->pixel_seconds;
    f->pixel_seconds = usual > 0 && each > usual / 2 ? sqrt(usual * lesser(each, 3 * usual)) : each;
}

static lambert_status reserve(framebuffer *f, size_t pixels, lambert_error *error) {
    if (pixels <= f->capacity)
        return LAMBERT_OK;
    pool_release(&f->pool);
    f->capacity = 0;
    size_t downsampled_infos =
        min_size(pixels, (size_t)2 * MOVING_PIXEL_INFOS); /* room to round up */
    TRY(BUFFER_CREATE(&f->pool, &f->pixels, xyz, pixels, NULL, error));
    TRY(BUFFER_CREATE(&f->pool, &f->pixel_infos, pixel_info, pixels, NULL, error));
    TRY(BUFFER_CREATE(&f->pool, &f->downsampled_infos, pixel_info, downsampled_infos, NULL, error));
    TRY(BUFFER_CREATE(&f->pool, &f->shadows, shadows, pixels, NULL, error));
    TRY(BUFFER_CREATE(&f->pool, &f->colors, uint, pixels, NULL, error));
    f->capacity = pixels;
    return LAMBERT_OK;
}

/* Fewer pixels over the same field of view. */
static view coarsen(view v, int coarseness) {
    uint width = shrunk(v.width, coarseness), height = shrunk(v.height, coarseness);
    v.right = pack(vec_scale(unpack(v.right), (double)v.width / width));
    v.down = pack(vec_scale(unpack(v.down), (double)v.height / height));
    v.width = width;
    v.height = height;
    return v;
}

/* A bit for each light, as in `shadows`. */
static uint unmoved_lights(const enumerated_lights *now, const enumerated_lights *before) {
    uint bits = 0;
    for (size_t i = 0; i < min_size(now->lamp_count, before->lamp_count); i++)
        bits |= (uint)same_light_shape(&now->lamps[i], &before->lamps[i]) << i;
    if (now->lamp_count == before->lamp_count &&
        same_vec(now->sun.direction, before->sun.direction))
        bits |= 1U << now->lamp_count;
    return bits;
}

lambert_status framebuffer_draw(job *j, framebuffer *f, preview_solution *m,
                                const scene_camera *camera, lambert_show show, int coarseness) {
    world w = progressive_world(&m->light, &m->drawn);
    view v = coarsen(view_of(&w, camera), coarseness);
    enumerated_lights shown = basis_enumerated_lights(&m->light.basis, w.scene);
    bool is_fixed =
        same_view(camera, &f->camera) && v.width == f->view.width && v.height == f->view.height;
    draw_options options = {.direct = show != LAMBERT_SHOW_INDIRECT,
                            .patches = show == LAMBERT_SHOW_PATCHES,
                            .incident = show == LAMBERT_SHOW_ILLUMINANCE,
                            .inspected = m->inspector.patch,
                            .known = is_fixed ? unmoved_lights(&shown, &f->lights) : 0};
    framebuffer_forget(f);
    TRY(reserve(f, (size_t)camera->width * camera->height, j->error));
    TRY(lights_upload(j, w.scene, w.geometry, w.transport,
                      (lighting){shown.lamps, shown.lamp_count, shown.sun, .sky = w.scene->sky},
                      w.lights));

    device_launch launch =
        world_launch(&w, "draw_pixels", (size_t)v.width * v.height, 3 + (double)shown.lamp_count);
    LAUNCH_ARGS(&launch, m->normals, m->blend.corners, w.radiosity->direct,
                w.radiosity->solver.received, m->inspector.marks, VALUE(view, v),
                VALUE(draw_options, options), f->shadows, f->pixels, f->pixel_infos);
    TRY(device_run(j->device, &launch, j->error));
    f->camera = *camera;
    f->view = v;
    f->centre = w.geometry->mesh.centre;
    f->lights = shown;
    return LAMBERT_OK;
}
