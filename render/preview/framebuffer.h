/* A preview's picture on the device, with dynamic resolution: as many pixels as its time allows. */
#ifndef RENDER_PREVIEW_FRAMEBUFFER_H
#define RENDER_PREVIEW_FRAMEBUFFER_H

#include "render/kernels/types.h"
#include "sim/relight/progressive.h"

/* The patches' light, smoothed over their neighbours, for pictures with no time for a gather. */
typedef struct blend {
    device_buffer *neighbours, *blurred[2];
    device_buffer *corners; /* four for each patch, between which a pixel interpolates */
} blend;

/* Queues the work that blends the light that `show` has, but for that of the enumerated lights. */
lambert_status blend_update(const job *j, const progressive *light, lambert_show show,
                            const blend *b);

/* The link inspector: where the patch that a user has picked gathers its light from. */
typedef struct inspector {
    uint patch;           /* or NONE */
    device_buffer *marks; /* by node: 1 where a link of the patch ends */
    device_buffer *ends;
    size_t link_count;
    lambert_link links[LINKS_PER_ROW];
} inspector;

/* Lists the links of the patch at a point: none if `spot` is NULL, or before they are cast. */
lambert_status inspector_update(const job *j, const progressive *light, const lambert_spot *spot,
                                inspector *in);

/* Measures a solved world at a picked point. Leaves `lux` alone if the surface there is gone. */
lambert_status measure_spot(job *j, const world *w, const lambert_spot *spot, double *lux);

/* A moving frame fetches about this many pixel_infos at most. On a GPU, fetching one for every
 * pixel would take longer than the picture. */
enum { MOVING_PIXEL_INFOS = 1 << 18 };

/* A progressive solution, with all that drawing it needs. */
typedef struct preview_solution {
    progressive light;
    device_pool pool; /* owns the rest */
    blend blend;
    inspector inspector;
    device_buffer *normals;
    lights drawn;    /* the enumerated lights and the sky of the last picture */
    bool is_judged;  /* whether its finished light will do, or has had its warning */
    bool lacks_room; /* for a second solution beside it */
} preview_solution;

/* Names the kernels that a preview of a scene needs; see device_expect. */
void preview_expect_kernels(lambert_device *device, const lambert_scene *scene);

/* Builds the kernels, and all of a solution that follows its `light`. */
lambert_status prepare_drawing(job *j, preview_solution *m);

/* Start from {.pool = {.device = device}}, and release the pool. */
typedef struct framebuffer {
    device_pool pool;
    size_t capacity; /* pixels */
    device_buffer *pixels, *pixel_infos, *downsampled_infos, *shadows, *colors;

    /* Of the last picture */
    scene_camera camera;
    view view;
    vec3 centre; /* from which the view counts */
    enumerated_lights lights;

    int coarseness; /* of quick pictures: each step is a third of an octave */
    double pixel_seconds;
} framebuffer;

/* Chooses the coarseness at which a picture should take that long. */
int framebuffer_pace(framebuffer *f, const scene_camera *camera, double seconds);

/* Notes how long the last picture took. */
void framebuffer_note_time(framebuffer *f, double seconds);

/* Queues a picture. A coarseness of 0 has the camera's own resolution. */
lambert_status framebuffer_draw(job *j, framebuffer *f, preview_solution *m,
                                const scene_camera *camera, lambert_show show, int coarseness);

/* Makes the next picture cast all its shadow rays again. */
static inline void framebuffer_forget(framebuffer *f) {
    f->camera.width = 0;
}

static inline size_t framebuffer_size(const framebuffer *f) {
    return (size_t)f->view.width * f->view.height;
}

#endif
