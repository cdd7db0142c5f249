#include "render/preview/framebuffer.h"

#include "render/camera.h"
#include "scene/changes.h"

/* The first picture has this many pixels, and none has fewer than the least. */
enum { FIRST_PIXELS = 40000, LEAST_PIXELS = 10000 };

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
    size_t thinned =
        min_size(pixels, (size_t)2 * MOVING_PIXEL_INFOS); /* with room for rounding up */
    TRY(BUFFER_CREATE(&f->pool, &f->pixels, xyz, pixels, NULL, error));
    TRY(BUFFER_CREATE(&f->pool, &f->pixel_infos, pixel_info, pixels, NULL, error));
    TRY(BUFFER_CREATE(&f->pool, &f->thinned, pixel_info, thinned, NULL, error));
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
    TRY(lights_upload(j, w.scene, w.geometry,
                      (lighting){shown.lamps, shown.lamp_count, shown.sun, w.scene->sky, false},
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
