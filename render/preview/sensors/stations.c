#include "render/preview/sensors/stations.h"

#include "render/kernels/types.h"
#include "sim/receivers/portals.h"

/* The stations of grids are about so many, and all share at most so many batches of links. */
enum { GRID_STATIONS = 1024, ALL_BATCHES = 24000, MOST_BATCHES = 128 };

/* ---- Where they stand ---- */

/* One way across a section's sensors. Stations stand at every `stride`th, and at the last. */
typedef struct line {
    size_t cells, stride, stations;
} line;

static line line_of(size_t cells, size_t stride) {
    return (line){cells, stride, cells ? divide_up(cells - 1, stride) + 1 : 0};
}

static size_t cell_of(line l, size_t station) {
    return min_size(station * l.stride, l.cells - 1);
}

/* A list counts as one row, whose points need not be neighbours. */
static line along_rows(const station_set *set, const scene_grid *section) {
    return section->columns ? line_of(section->columns, set->stride) : line_of(section->count, 1);
}

static line across_rows(const station_set *set, const scene_grid *section) {
    return line_of(max_size(section->rows, 1), set->stride);
}

static lambert_status place(station_set *set, const lambert_scene *scene, arena *memory,
                            lambert_error *error) {
    size_t in_grids = 0;
    for (size_t i = 0; i < scene->grid_count; i++)
        in_grids += scene->grids[i].columns * scene->grids[i].rows;
    set->stride = max_size((size_t)ceil(sqrt((double)in_grids / GRID_STATIONS)), 1);
    TRY(ALLOCATE(memory, set->sensors, scene->sensor_count, error));
    for (const scene_grid *section = scene->grids; section < scene->grids + scene->grid_count;
         section++) {
        line u = along_rows(set, section), v = across_rows(set, section);
        for (size_t i = 0; i < u.stations * v.stations; i++)
            set->sensors[set->count++] =
                section->first + cell_of(v, i / u.stations) * u.cells + cell_of(u, i % u.stations);
    }
    return LAMBERT_OK;
}

lambert_status stations_create(station_set *set, const lambert_solution *s,
                               const receiver *receivers, workspace *memory, workspace *scratch,
                               lambert_error *error) {
    *set = (station_set){.batches = MOST_BATCHES, .knew_sky = has_sky(s)};
    TRY(place(set, s->scene, &memory->host, error));
    while (set->batches > 1 && set->batches * set->count > ALL_BATCHES)
        set->batches /= 2;
    receiver *chosen;
    TRY(ALLOCATE(&scratch->host, chosen, set->count, error));
    for (size_t i = 0; i < set->count; i++)
        chosen[i] = receivers[set->sensors[i]];

    size_t batches = set->count * set->batches;
    device_buffer *stations;
    TRY(BUFFER_CREATE(&scratch->device, &stations, receiver, set->count, chosen, error));
    TRY(BUFFER_CREATE(&memory->device, &set->links, station_link, batches * BATCH_SAMPLES, NULL,
                      error));
    TRY(BUFFER_CREATE(&memory->device, &set->sums, float, batches, NULL, error));
    gather_plan plan = {.flags = GATHER_REFLECTED | aims_flag(s),
                        .spread = LINK_SPREAD,
                        .seed = solution_seed(s, STREAM_SENSORS)};
    device_launch launch = {
        .kernel = "link_stations", .items = batches, .rays_per_item = 2 * BATCH_SAMPLES};
    launch_world(&launch, s);
    LAUNCH_ARGS(&launch, stations, VALUE(uint, (uint)set->count), VALUE(uint, set->batches),
                VALUE(gather_plan, plan), set->links);
    return device_run(s->device, &launch, error);
}

/* ---- What they read ---- */

static lambert_status follow_links(const station_set *set, const live *light,
                                   lambert_reading *readings, arena *scratch,
                                   lambert_error *error) {
    const lambert_solution *s = light->solution;
    device_launch launch = {.kernel = "read_stations", .items = set->count * set->batches};
    LAUNCH_ARGS(&launch, s->setup, light->solver.exitance, set->links,
                VALUE(uint, light->bounces != 0), VALUE(uint, (uint)launch.items), set->sums);
    TRY(device_run(s->device, &launch, error));
    float *sums;
    TRY(ALLOCATE(scratch, sums, launch.items, error));
    TRY(buffer_read(set->sums, 0, launch.items, sums, error));
    for (size_t i = 0; i < set->count; i++) {
        double lux = 0;
        for (uint batch = 0; batch < set->batches; batch++)
            lux += *sums++;
        readings[set->sensors[i]].lux = lux / set->batches;
    }
    return LAMBERT_OK;
}

/* The cells of the stations on either side of a cell, and their shares of it. */
typedef struct span {
    size_t cells[2];
    double shares[2];
} span;

static span span_around(line l, size_t cell) {
    size_t before = cell_of(l, cell / l.stride), after = cell_of(l, cell / l.stride + 1);
    double share = after > before ? (double)(cell - before) / (double)(after - before) : 0;
    return (span){{before, after}, {1 - share, share}};
}

/* Among buried stations alone, a sensor takes the light of the one before it. */
static void interpolate(line u, line v, lambert_reading *cells) {
    double last = 0;
    for (size_t i = 0; i < u.cells * v.cells; i++) {
        span x = span_around(u, i % u.cells), y = span_around(v, i / u.cells);
        double lux = 0, total = 0;
        for (int corner = 0; corner < 4; corner++) {
            const lambert_reading *station =
                &cells[y.cells[corner / 2] * u.cells + x.cells[corner % 2]];
            bool speaks = !station->buried || station == &cells[i];
            double weight = speaks ? x.shares[corner % 2] * y.shares[corner / 2] : 0;
            lux += weight * station->lux;
            total += weight;
        }
        cells[i].lux = total > 0 ? lux / total : last;
        last = cells[i].buried ? last : cells[i].lux;
    }
}

lambert_status stations_read(const station_set *set, const live *light, lambert_reading *readings,
                             arena *scratch, lambert_error *error) {
    TRY(follow_links(set, light, readings, scratch, error));
    const lambert_scene *scene = light->solution->scene;
    for (const scene_grid *section = scene->grids; section < scene->grids + scene->grid_count;
         section++)
        interpolate(along_rows(set, section), across_rows(set, section), readings + section->first);
    return LAMBERT_OK;
}
