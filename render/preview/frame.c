#include "render/preview/frame.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "image/image.h"

struct frame_pool {
    atomic_size_t users;
    _Atomic(frame *) spare;
};

lambert_status frame_pool_create(frame_pool **pool, lambert_error *error) {
    *pool = malloc(sizeof **pool);
    if (!*pool)
        return FAIL(error, LAMBERT_OUT_OF_MEMORY, "out of memory");
    atomic_init(&(*pool)->users, 1);
    atomic_init(&(*pool)->spare, NULL);
    return LAMBERT_OK;
}

void frame_pool_release(frame_pool *pool) {
    if (pool && atomic_fetch_sub(&pool->users, 1) == 1) {
        free(atomic_load(&pool->spare));
        free(pool);
    }
}

/* Room for at least `bytes`, which is set to what there is. */
static frame *take_memory(frame_pool *pool, size_t *bytes) {
    frame *spare = atomic_exchange(&pool->spare, NULL);
    if (spare && spare->bytes >= *bytes) {
        *bytes = spare->bytes;
        return spare;
    }
    free(spare);
    return malloc(*bytes);
}

static lambert_status fetch_pixel_infos(const job *j, const framebuffer *c, frame *f,
                                        size_t count) {
    if (f->stride == 1)
        return buffer_read(c->pixel_infos, 0, count, f->pixel_infos, j->error);
    TRY(RUN_KERNEL(j, "thin_pixel_infos", count, c->pixel_infos, VALUE(uint, c->view.width),
                   VALUE(uint, c->view.height), VALUE(uint, f->stride), c->thinned));
    return buffer_read(c->thinned, 0, count, f->pixel_infos, j->error);
}

lambert_status frame_create(const job *j, frame_pool *pool, const framebuffer *c,
                            const preview_model *m, bool moving, frame **created) {
    size_t pixels = framebuffer_size(c);
    uint stride = moving ? (uint)ceil(sqrt((double)pixels / MOVING_PIXEL_INFOS)) : 1;
    size_t count = divide_up(c->view.width, stride) * divide_up(c->view.height, stride);
    size_t bytes = sizeof(frame) + count * sizeof(pixel_info) + pixels * sizeof(uint32_t);
    frame *f = *created = take_memory(pool, &bytes);
    if (!f)
        return FAIL(j->error, LAMBERT_OUT_OF_MEMORY, "out of memory for a frame");
    atomic_fetch_add(&pool->users, 1);
    *f = (frame){.pool = pool,
                 .bytes = bytes,
                 .view = c->view,
                 .centre = c->centre,
                 .pixels = (uint32_t *)(f->pixel_infos + count),
                 .stride = stride};
    memcpy(f->links, m->inspector.links, sizeof f->links);
    f->shown = (lambert_frame){.width = c->view.width,
                               .height = c->view.height,
                               .pixels = f->pixels,
                               .link_count = m->inspector.link_count,
                               .links = f->links,
                               .scene = scene_retain(m->light.simulation.scene),
                               .sky_lux = scene_sky_lux(m->light.simulation.scene)};
    return fetch_pixel_infos(j, c, f, count);
}

lambert_status frame_finish(frame *f, const lambert_image *image, lambert_error *error) {
    TRY(image_create(image->width, image->height, &f->image, error));
    memcpy(f->image->pixels, image->pixels, 3 * sizeof(float) * image->width * image->height);
    f->shown.image = f->image;
    return LAMBERT_OK;
}

lambert_status frame_add_readings(frame *f, const live_sensors *g, lambert_error *error) {
    if (!g->can_be_shown)
        return LAMBERT_OK;
    size_t size = g->scene->sensor_count * sizeof *f->readings;
    f->readings = malloc(size);
    if (!f->readings)
        return FAIL(error, LAMBERT_OUT_OF_MEMORY, "out of memory for a frame");
    f->shown.readings = memcpy(f->readings, g->readings, size);
    f->shown.is_measured = g->is_measured;
    return LAMBERT_OK;
}

void lambert_frame_destroy(lambert_frame **shown) {
    frame *f = (frame *)*shown;
    if (!f)
        return;
    lambert_image_destroy(&f->image);
    scene_release(&f->shown.scene);
    free(f->readings);
    frame_pool *pool = f->pool;
    free(atomic_exchange(&pool->spare, f));
    frame_pool_release(pool);
    *shown = NULL;
}

bool lambert_frame_pick(const lambert_frame *shown, double x, double y, lambert_spot *spot) {
    const frame *f = (const frame *)shown;
    const view *v = &f->view;
    if (!(x >= 0 && x < 1 && y >= 0 && y < 1))
        return false;
    size_t left = (size_t)(x * v->width) / f->stride, top = (size_t)(y * v->height) / f->stride;
    const pixel_info *g = &f->pixel_infos[top * divide_up(v->width, f->stride) + left];
    double column = (double)min_size(left * f->stride + f->stride / 2, v->width - 1);
    double row = (double)min_size(top * f->stride + f->stride / 2, v->height - 1);
    if (isinf(g->distance))
        return false;
    vec3 sum = vec_step(vec_step(unpack(v->corner), unpack(v->right), column + 0.5),
                        unpack(v->down), row + 0.5);
    vec3 eye = vec_step(vec_add(f->centre, unpack(v->position)), sum, v->parallel);
    vec3 through = v->parallel ? unpack(v->axis) : sum;
    vec3 start = vec_step(eye, through, v->near);
    *spot = (lambert_spot){.lux = g->lux, .material = shown->scene->materials[g->material].name};
    vec_store(start, spot->seen_from);
    vec_store(vec_step(start, vec_unit(through), g->distance), spot->position);
    vec_store(vec_unit((vec3){g->normal[0], g->normal[1], g->normal[2]}), spot->normal);
    return true;
}
