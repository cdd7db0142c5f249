#include "render/preview/framebuffer.h"

#include "render/camera.h"
#include "scene/changes.h"

/* The first picture is of this many pixels, and none is of fewer than the least. */
enum { FIRST_PIXELS = 40000, LEAST_PIXELS = 10000 };

static uint shrunk(uint pixels, int coarseness) {
    return (uint)ceil(pixels * exp2(-coarseness / 3.0));
}

static double pixels_at(const scene_camera *camera, int coarseness) {
    return (double)shrunk(camera->width, coarseness) * shrunk(camera->height, coarseness);
}

/* A change of resolution shows, and loses the kept shadows, so a small misfit is left alone. */
int canvas_pace(canvas *c, const scene_camera *camera, double seconds) {
    double wanted = c->pixel_seconds > 0 ? seconds / c->pixel_seconds : FIRST_PIXELS;
    wanted = greater(wanted, LEAST_PIXELS);
    while (pixels_at(camera, c->coarseness) > 1.25 * wanted)
        c->coarseness++;
    while (c->coarseness > 0 && pixels_at(camera, c->coarseness - 1) < 0.9 * wanted)
        c->coarseness--;
    return c->coarseness;
}

/* One slow picture, such as the first, whose kernels were still being loaded, counts for little. */
void canvas_note_time(canvas *c, double seconds) {
    double each = seconds / (double)canvas_size(c), usual = c->pixel_seconds;
    c->pixel_seconds = usual > 0 && each > usual / 2 ? sqrt(usual * lesser(each, 3 * usual)) : each;
}

static lambert_status make_room(canvas *c, size_t pixels, lambert_error *error) {
    if (pixels <= c->capacity)
        return LAMBERT_OK;
    pool_release(&c->pool);
    c->capacity = 0;
    TRY(BUFFER_CREATE(&c->pool, &c->pixels, xyz, pixels, NULL, error));
    TRY(BUFFER_CREATE(&c->pool, &c->pixel_infos, pixel_info, pixels, NULL, error));
    size_t thinned =
        min_size(pixels, (size_t)2 * MOVING_PIXEL_INFOS); /* with room for rounding up */
    TRY(BUFFER_CREATE(&c->pool, &c->thinned, pixel_info, thinned, NULL, error));
    TRY(BUFFER_CREATE(&c->pool, &c->shadows, shadows, pixels, NULL, error));
    TRY(BUFFER_CREATE(&c->pool, &c->colors, uint, pixels, NULL, error));
    c->capacity = pixels;
    return LAMBERT_OK;
}

/* Fewer pixels over the same field. */
static view coarsen(view v, int coarseness) {
    uint width = shrunk(v.width, coarseness), height = shrunk(v.height, coarseness);
    v.right = pack(vec_scale(unpack(v.right), (double)v.width / width));
    v.down = pack(vec_scale(unpack(v.down), (double)v.height / height));
    v.width = width;
    v.height = height;
    return v;
}

/* With the bits of `shadows`. */
static uint unmoved_lights(const hard_lights *now, const hard_lights *before) {
    uint bits = 0;
    for (size_t i = 0; i < min_size(now->lamp_count, before->lamp_count); i++)
        bits |= (uint)same_beam(&now->lamps[i], &before->lamps[i]) << i;
    if (now->lamp_count == before->lamp_count &&
        same_vec(now->sun.direction, before->sun.direction))
        bits |= 1U << now->lamp_count;
    return bits;
}

static lambert_status select_lights(lambert_solution *s, const hard_lights *enumerated,
                                    lambert_error *error) {
    sources chosen = {enumerated->lamps, enumerated->lamp_count, enumerated->sun, s->scene->sky,
                      false};
    return sources_select(s, &chosen, error);
}

lambert_status canvas_sketch(canvas *c, const lit_model *m, const scene_camera *camera,
                             lambert_show show, int coarseness, lambert_error *error) {
    lambert_solution *s = m->light.solution;
    view v = coarsen(view_of(s, camera), coarseness);
    hard_lights lights = layers_hard_lights(&m->light.layers);
    bool stands =
        same_view(camera, &c->camera) && v.width == c->view.width && v.height == c->view.height;
    draw_options plan = {.direct = show != LAMBERT_SHOW_INDIRECT,
                         .patches = show == LAMBERT_SHOW_PATCHES,
                         .incident = show == LAMBERT_SHOW_ILLUMINANCE,
                         .traced = m->tracer.patch,
                         .known = stands ? unmoved_lights(&lights, &c->lights) : 0};
    canvas_forget(c);
    TRY(make_room(c, (size_t)camera->width * camera->height, error));
    TRY(select_lights(s, &lights, error));
    device_launch launch = {.kernel = "draw_pixels",
                            .items = (size_t)v.width * v.height,
                            .rays_per_item = 3 + (double)lights.lamp_count};
    launch_world(&launch, s);
    LAUNCH_ARGS(&launch, m->normals, m->blend.corners, m->light.source, m->light.solver.received,
                m->tracer.marks, VALUE(view, v), VALUE(draw_options, plan), c->shadows, c->pixels,
                c->pixel_infos);
    TRY(device_run(s->device, &launch, error));
    c->camera = *camera;
    c->view = v;
    c->centre = s->mesh.centre;
    c->lights = lights;
    return LAMBERT_OK;
}
