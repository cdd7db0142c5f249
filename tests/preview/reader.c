#include "tests/preview/reader.h"

#include "image/image.h"

static vec3 between(vec3 a, vec3 b, double fraction) {
    return vec_madd(a, vec_sub(b, a), fraction);
}

/* `x` and `y` are in pixels from the corner. */
static vec3 interpolate(const xyz *pixels, const view *v, double x, double y) {
    x = clamp(x - 0.5, 0, v->width - 1);
    y = clamp(y - 0.5, 0, v->height - 1);
    const xyz *above = pixels + (size_t)y * v->width, *below = pixels + (size_t)ceil(y) * v->width;
    size_t left = (size_t)x, right = (size_t)ceil(x);
    return between(between(unpack(above[left]), unpack(above[right]), x - floor(x)),
                   between(unpack(below[left]), unpack(below[right]), x - floor(x)), y - floor(y));
}

static lambert_status stretch(const framebuffer *c, lambert_image **image, arena *scratch,
                              lambert_error *error) {
    xyz *pixels;
    TRY(ALLOCATE(scratch, pixels, framebuffer_size(c), error));
    TRY(buffer_read(c->pixels, 0, framebuffer_size(c), pixels, error));
    TRY(image_create(c->camera.width, c->camera.height, image, error));
    float *next = (*image)->pixels;
    for (uint y = 0; y < c->camera.height; y++) {
        for (uint x = 0; x < c->camera.width; x++) {
            vec3 color = interpolate(pixels, &c->view, (x + 0.5) * c->view.width / c->camera.width,
                                     (y + 0.5) * c->view.height / c->camera.height);
            for (int channel = 0; channel < 3; channel++)
                *next++ = (float)vec_axis(color, channel);
        }
    }
    return LAMBERT_OK;
}

lambert_status read_framebuffer(const lambert_preview *preview, lambert_image **image,
                                lambert_error *error) {
    arena scratch = {0};
    lambert_status status = stretch(&preview->framebuffer, image, &scratch, error);
    arena_release(&scratch);
    return status;
}

lambert_status read_patch_lux(const lambert_preview *preview, double **lux, arena *memory,
                              lambert_error *error) {
    const progressive *light = &preview->current->light;
    const device_buffer *parts[] = {light->interactive.direct, light->interactive.solver.received};
    size_t count = light->simulation.transport.patch_count;
    float4 *values;
    TRY(ALLOCATE(memory, values, count, error));
    TRY(ALLOCATE(memory, *lux, count, error));
    for (size_t part = 0; part < COUNT_OF(parts); part++) {
        TRY(buffer_read(parts[part], 0, count, values, error));
        for (size_t i = 0; i < count; i++)
            (*lux)[i] += luminance((vec3){values[i].x, values[i].y, values[i].z});
    }
    return LAMBERT_OK;
}

double patch_error(const lambert_preview *preview, const double *lux, const double *expected) {
    double sum = 0, lit = 0;
    for (size_t i = 0; i < preview->current->light.simulation.transport.patch_count; i++) {
        if (expected[i] <= 0)
            continue;
        sum += fabs(lux[i] / expected[i] - 1);
        lit++;
    }
    return lit > 0 ? 100 * sum / lit : 0;
}
