#include "render/preview/sensor_indirect.h"

/* Grids have about so many gather points, and all points share at most so many batches of rays. */
enum { GRID_POINTS = 1024, ALL_BATCHES = 24000, MOST_BATCHES = 128 };

/* ---- The gather points ---- */

/* One axis of a section's sensors. Every `stride`th is a gather point, and so is the last. */
typedef struct grid_axis {
    size_t cells, stride, points;
} grid_axis;

static grid_axis axis_of(size_t cells, size_t stride) {
    return (grid_axis){cells, stride, cells ? divide_up(cells - 1, stride) + 1 : 0};
}

static size_t cell_of(grid_axis axis, size_t point) {
    return min_size(point * axis.stride, axis.cells - 1);
}

/* A list counts as one row, whose points need not be neighbours. */
static grid_axis along_rows(const indirect_readings *in, const scene_grid *section) {
    return section->columns ? axis_of(section->columns, in->stride) : axis_of(section->count, 1);
}

static grid_axis across_rows(const indirect_readings *in, const scene_grid *section) {
    return axis_of(max_size(section->rows, 1), in->stride);
}

static void choose_points(const lambert_scene *scene, indirect_readings *in) {
    size_t in_grids = 0;
    for (size_t i = 0; i < scene->grid_count; i++)
        in_grids += scene->grids[i].columns * scene->grids[i].rows;
    in->stride = max_size((size_t)ceil(sqrt((double)in_grids / GRID_POINTS)), 1);
    for (const scene_grid *section = scene->grids; section < scene->grids + scene->grid_count;
         section++) {
        grid_axis u = along_rows(in, section), v = across_rows(in, section);
        for (size_t i = 0; i < u.points * v.points; i++)
            in->sensors[in->count++] =
                section->first + cell_of(v, i / u.points) * u.cells + cell_of(u, i % u.points);
    }
}

lambert_status indirect_readings_create(job *j, const world *w, const receiver *receivers,
                                        workspace *memory, indirect_readings *in) {
    *in = (indirect_readings){.had_sky = has_sky(w->lights)};
    TRY(ALLOCATE(&memory->host, in->sensors, w->scene->sensor_count, j->error));
    choose_points(w->scene, in);

    receiver *chosen;
    TRY(ALLOCATE(&j->scratch.host, chosen, in->count, j->error));
    for (size_t i = 0; i < in->count; i++)
        chosen[i] = receivers[in->sensors[i]];

    /* The plan has no near field, where a stored hit would keep the reflectance that an edit may
     * change.
     */
    gather_plan plan = {.flags = GATHER_SKY | GATHER_REFLECTED | GATHER_MULTIPLE_BOUNCES |
                                 guiding_flag(w->lights),
                        .cluster_angle = LINK_CLUSTER_ANGLE,
                        .seed = stream_seed(w->scene, STREAM_SENSORS)};
    gather_request request = {in->count, chosen, plan, .batches = MOST_BATCHES};
    while (request.batches > 1 && request.batches * in->count > ALL_BATCHES)
        request.batches /= 2;
    return gather_store_rays(j, w, &request, &memory->device, &in->stored);
}

/* ---- Their light ---- */

/* The cells of the gather points on either side of a cell, and their weights. */
typedef struct linear_taps {
    size_t cells[2];
    double weights[2];
} linear_taps;

static linear_taps taps_at(grid_axis axis, size_t cell) {
    size_t before = cell_of(axis, cell / axis.stride),
           after = cell_of(axis, cell / axis.stride + 1);
    double fraction = after > before ? (double)(cell - before) / (double)(after - before) : 0;
    return (linear_taps){{before, after}, {1 - fraction, fraction}};
}

/* Bilinear. A sensor whose gather points are all buried takes the light of the sensor before it. */
static void interpolate(grid_axis u, grid_axis v, lambert_reading *cells) {
    double last = 0;
    for (size_t i = 0; i < u.cells * v.cells; i++) {
        linear_taps x = taps_at(u, i % u.cells), y = taps_at(v, i / u.cells);
        double lux = 0, total = 0;
        for (int corner = 0; corner < 4; corner++) {
            const lambert_reading *point =
                &cells[y.cells[corner / 2] * u.cells + x.cells[corner % 2]];
            bool counts = !point->buried || point == &cells[i];
            double weight = counts ? x.weights[corner % 2] * y.weights[corner / 2] : 0;
            lux += weight * point->lux;
            total += weight;
        }
        cells[i].lux = total > 0 ? lux / total : last;
        last = cells[i].buried ? last : cells[i].lux;
    }
}

lambert_status indirect_readings_evaluate(job *j, const world *w, const indirect_readings *in,
                                          const device_buffer *illuminance,
                                          lambert_reading *readings) {
    estimate *means;
    TRY(ALLOCATE(&j->scratch.host, means, in->count, j->error));
    TRY(stored_rays_evaluate(j, w, illuminance, &in->stored));
    TRY(buffer_read(in->stored.means, 0, in->count, means, j->error));
    for (size_t i = 0; i < in->count; i++)
        readings[in->sensors[i]].lux = luminance(unpack(means[i].lux));
    for (const scene_grid *section = w->scene->grids;
         section < w->scene->grids + w->scene->grid_count; section++)
        interpolate(along_rows(in, section), across_rows(in, section), readings + section->first);
    return LAMBERT_OK;
}
