#include "report/year/sheets.h"

#include "report/year/year.h"
#include "scene/shape/triangle_tree.h"

#define STOREY_SPAN_M 2.0 /* sensors less far above a storey's lowest belong to it */
#define CUT_ABOVE_M 0.6   /* walls are cut this far above a sensor, so mostly through windows */
#define WALL_REACH_M 3.0  /* a plan shows the walls this far around its sensors */
#define LARGE_M 30.0      /* a longer sheet takes the page's whole width */

#define HEIGHT_PER_WIDTH 0.54 /* three rows of small sheets fit a page */
#define PIXELS_PER_UNIT 2.0
#define DOT_PIXELS 9.0 /* the radius of a sensor that has no cell */

/* ---- The cells of a grid ---- */

typedef struct grid_shape {
    vec3 edges[2]; /* of a cell of 1 m2; zero if the sensors have no areas or no common plane */
    bool is_apart; /* its cells do not face up, so it has a sheet of its own */
} grid_shape;

static bool has_cells(const scene_sensor *sensors, size_t count) {
    bool is_flat = true;
    for (const scene_sensor *s = sensors; s < sensors + count; s++)
        is_flat &= s->area_m2 > 0 && vec_dot(s->normal, sensors->normal) > SAME_NORMAL_COSINE;
    return is_flat;
}

/* A list gives no cells. Its rows come one after another, so the median step between neighbours in
 * the list is an edge of theirs. Zero if there is none. */
static vec3 median_step(const scene_sensor *sensors, size_t count, double *lengths) {
    for (size_t i = 0; i + 1 < count; i++)
        lengths[i] = vec_length(vec_sub(sensors[i + 1].position, sensors[i].position));
    sort_doubles(lengths, count - 1);
    for (size_t i = 0; i + 1 < count; i++) {
        vec3 step = vec_sub(sensors[i + 1].position, sensors[i].position);
        if (vec_length(step) <= 1.001 * lengths[(count - 2) / 2] &&
            vec_length(step) >= lengths[(count - 2) / 2])
            return vec_madd(step, sensors->normal, -vec_dot(step, sensors->normal));
    }
    return (vec3){0};
}

/* The direction that is to the right for someone who faces a surface. */
static vec3 right_of(const lambert_scene *scene, vec3 normal) {
    vec3 level = vec_cross(scene->up, normal);
    return vec_length(level) > 1e-3 ? vec_unit(level) : (vec3){1, 0, 0};
}

static grid_shape shape_of(const lambert_scene *scene, const scene_grid *grid, double *scratch) {
    const double max_aspect = 3;
    const scene_sensor *first = scene->sensors + grid->first;
    if (grid->count == 0 || !has_cells(first, grid->count))
        return (grid_shape){0};
    double side_m = sqrt(first->area_m2);
    grid_shape shape = {.is_apart = !faces_up(scene, first)};
    if (grid->columns > 0) {
        shape.edges[0] = vec_scale(grid->edge1, 1 / side_m / (double)grid->columns);
        shape.edges[1] = vec_scale(grid->edge2, 1 / side_m / (double)grid->rows);
        return shape;
    }
    vec3 edge = vec_scale(median_step(first, grid->count, scratch), 1 / side_m);
    if (fabs(log(vec_dot(edge, edge))) > log(max_aspect))
        edge = right_of(scene, first->normal);
    shape.edges[0] = edge;
    shape.edges[1] = vec_scale(vec_cross(first->normal, edge), 1 / vec_dot(edge, edge));
    return shape;
}

/* ---- The queue ---- */

static double height_of(const lambert_scene *scene, uint32_t sensor) {
    return vec_dot(scene->sensors[sensor].position, scene->up);
}

static bool has_dots(const sheet_queue *q, uint32_t grid) {
    return vec_length(q->shapes[grid].edges[0]) == 0;
}

/* Each storey's cells come before its dots, which they would hide. Grids that are apart come last.
 */
static lambert_status sort_by_sheet(sheet_queue *q, lambert_error *error) {
    double lowest = HUGE_VAL, floor_m = -HUGE_VAL;
    for (keyed *item = q->sensors; item < q->sensors + q->count; item++)
        lowest = lesser(lowest, height_of(q->scene, item->value));
    for (keyed *item = q->sensors; item < q->sensors + q->count; item++)
        item->key = (uint64_t)(1000 * (height_of(q->scene, item->value) - lowest));
    TRY(sort_keyed(q->sensors, q->count, error));
    uint64_t storeys = 0;
    for (keyed *item = q->sensors; item < q->sensors + q->count; item++) {
        uint32_t grid = q->grids[item->value];
        bool is_apart = q->shapes[grid].is_apart;
        if (!is_apart && height_of(q->scene, item->value) >= floor_m + STOREY_SPAN_M) {
            floor_m = height_of(q->scene, item->value);
            storeys++;
        }
        uint64_t number = is_apart ? 2 * (q->count + 1) + grid : 2 * storeys + has_dots(q, grid);
        item->key = number << 32 | item->value;
    }
    return sort_keyed(q->sensors, q->count, error);
}

lambert_status sheet_queue_fill(const lambert_scene *scene, sheet_queue *queue, arena *memory,
                                lambert_error *error) {
    double *scratch;
    *queue = (sheet_queue){.scene = scene};
    TRY(ALLOCATE(memory, scratch, scene->sensor_count, error));
    TRY(ALLOCATE(memory, queue->shapes, scene->grid_count, error));
    TRY(ALLOCATE(memory, queue->grids, scene->sensor_count, error));
    TRY(ALLOCATE(memory, queue->sensors, scene->sensor_count, error));
    for (uint32_t i = 0; i < scene->grid_count; i++) {
        const scene_grid *grid = &scene->grids[i];
        queue->shapes[i] = shape_of(scene, grid, scratch);
        for (size_t k = 0; k < grid->count && !is_tabulated(scene, grid); k++) {
            queue->grids[grid->first + k] = i;
            queue->sensors[queue->count++].value = (uint32_t)(grid->first + k);
        }
    }
    return sort_by_sheet(queue, error);
}

/* ---- A sheet's extent ---- */

/* A sensor's cell in a sheet's axes; `u` and `v` reach from its middle to its sides. */
typedef struct cell {
    vec3 middle, u, v;
} cell;

static vec3 flatten(const sheet *s, vec3 point) {
    return (vec3){vec_dot(point, s->right), vec_dot(point, s->top), 0};
}

static cell cell_of(const sheet_queue *q, const sheet *s, uint32_t index) {
    const scene_sensor *sensor = &q->scene->sensors[index];
    const vec3 *edges = q->shapes[q->grids[index]].edges;
    double half = sqrt(sensor->area_m2) / 2;
    return (cell){flatten(s, sensor->position), vec_scale(flatten(s, edges[0]), half),
                  vec_scale(flatten(s, edges[1]), half)};
}

static vec3 reach_of(cell c) {
    return (vec3){fabs(c.u.x) + fabs(c.v.x), fabs(c.u.y) + fabs(c.v.y), 0};
}

static box3 widened(box3 box, double margin) {
    vec3 reach = {margin, margin, 0};
    return (box3){vec_sub(box.min, reach), vec_add(box.max, reach)};
}

static vec3 clamped(vec3 point, box3 box) {
    return (vec3){clamp(point.x, box.min.x, box.max.x), clamp(point.y, box.min.y, box.max.y), 0};
}

static void include_walls(const lambert_scene *scene, storey *s) {
    box3 near = widened(s->extent, WALL_REACH_M);
    vec3 ends[2];
    for (size_t i = 0; i < scene->triangle_count; i++) {
        if (!storey_section(s, scene, i, ends))
            continue;
        vec3 from = clamped(ends[0], near), to = clamped(ends[1], near);
        bool is_outside =
            (from.x == to.x && from.x != ends[0].x) || (from.y == to.y && from.y != ends[0].y);
        if (!is_outside)
            s->extent = box_include(box_include(s->extent, from), to);
    }
}

/* Sets the axes and the extent for the queue's first `count` sensors. */
static void frame_sheet(const sheet_queue *q, size_t count, sheet *s) {
    const lambert_scene *scene = q->scene;
    uint32_t first = q->sensors->value;
    s->is_plan = !q->shapes[q->grids[first]].is_apart;
    vec3 normal = s->is_plan ? scene->up : scene->sensors[first].normal;
    s->right = right_of(scene, normal);
    s->top = vec_cross(normal, s->right);
    box3 extent = box_empty();
    for (size_t i = 0; i < count; i++) {
        cell c = cell_of(q, s, q->sensors[i].value);
        extent = box_join(extent,
                          (box3){vec_sub(c.middle, reach_of(c)), vec_add(c.middle, reach_of(c))});
    }
    s->storey = (storey){.viewpoint.z = height_of(scene, first) + CUT_ABOVE_M, .extent = extent};
    if (s->is_plan)
        include_walls(scene, &s->storey);
    double length_m = vec_largest(box_size(s->storey.extent));
    s->storey.extent = widened(s->storey.extent, length_m > 1e-3 ? length_m / 40 : 1);
    s->width = length_m > LARGE_M ? PAGE_WIDTH : PAGE_WIDTH / 2;
}

/* ---- A sheet's pixels ---- */

/* A point of the sheet in pixels from its top left corner. */
static vec3 in_pixels(const sheet *s, vec3 point) {
    const box3 *extent = &s->storey.extent;
    vec3 size = box_size(*extent);
    return (vec3){(point.x - extent->min.x) / size.x * (double)s->columns,
                  (extent->max.y - point.y) / size.y * (double)s->rows, 0};
}

static size_t pixel_index(double position, size_t count) {
    return (size_t)clamp(position, 0, (double)count - 1);
}

/* Whether an offset from a cell's middle is inside it, or so near that no gap may show. */
static bool covers(cell c, vec3 offset) {
    double area = fabs(vec_cross(c.u, c.v).z);
    if (area == 0)
        return vec_length(offset) <= DOT_PIXELS;
    return fabs(vec_cross(offset, c.v).z) <= area + vec_length(c.v) / 2 &&
           fabs(vec_cross(offset, c.u).z) <= area + vec_length(c.u) / 2;
}

/* Where cells overlap, a pixel shows the nearest sensor. */
static void paint(sheet *s, cell c, uint32_t sensor, float *distances) {
    vec3 middle = in_pixels(s, c.middle);
    c = (cell){middle, vec_sub(in_pixels(s, vec_add(c.middle, c.u)), middle),
               vec_sub(in_pixels(s, vec_add(c.middle, c.v)), middle)};
    double margin = vec_cross(c.u, c.v).z == 0 ? DOT_PIXELS : 1;
    box3 box = widened((box3){vec_sub(middle, reach_of(c)), vec_add(middle, reach_of(c))}, margin);
    size_t left = pixel_index(box.min.x, s->columns), right = pixel_index(box.max.x, s->columns);
    for (size_t y = pixel_index(box.min.y, s->rows); y <= pixel_index(box.max.y, s->rows); y++)
        for (size_t x = left; x <= right; x++) {
            size_t at = y * s->columns + x;
            vec3 offset = vec_sub((vec3){(double)x + 0.5, (double)y + 0.5, 0}, middle);
            float distance = (float)vec_dot(offset, offset);
            if (covers(c, offset) && (s->sensors[at] == NO_SENSOR || distance < distances[at])) {
                s->sensors[at] = sensor;
                distances[at] = distance;
            }
        }
}

/* Whether over a quarter of some sensors lie where the sheet shows others. */
static bool are_covered(const sheet_queue *q, const sheet *s, const keyed *items, size_t count) {
    size_t covered = 0;
    for (size_t i = 0; i < count; i++) {
        vec3 at = in_pixels(s, flatten(s, q->scene->sensors[items[i].value].position));
        covered +=
            s->sensors[pixel_index(at.y, s->rows) * s->columns + pixel_index(at.x, s->columns)] !=
            NO_SENSOR;
    }
    return 4 * covered > count;
}

/* Paints sensors of one grid. Its label goes to the one nearest to their centre, which in an
 * L-shaped room is outside. */
static void add_grid(const sheet_queue *q, sheet *s, const keyed *items, size_t count,
                     float *distances) {
    vec3 centre = {0}, label = {HUGE_VAL, 0, 0};
    for (size_t i = 0; i < count; i++)
        centre = vec_madd(centre, cell_of(q, s, items[i].value).middle, 1 / (double)count);
    for (size_t i = 0; i < count; i++) {
        cell c = cell_of(q, s, items[i].value);
        paint(s, c, items[i].value, distances);
        if (vec_length(vec_sub(c.middle, centre)) < 0.999 * vec_length(vec_sub(label, centre)))
            label = c.middle;
        s->lowest_m = lesser(s->lowest_m, height_of(q->scene, items[i].value));
        s->highest_m = greater(s->highest_m, height_of(q->scene, items[i].value));
    }
    uint32_t grid = q->grids[items->value];
    label = on_drawing(&s->drawing, label);
    label.y -= has_dots(q, grid) ? DOT_PIXELS : 0;
    s->labels[s->label_count++] = (sheet_label){grid, label};
}

lambert_status sheet_take(sheet_queue *queue, FILE *out, sheet *s, arena *memory,
                          lambert_error *error) {
    keyed *items = queue->sensors;
    size_t count = 1, kept = 0;
    while (count < queue->count && items[count].key >> 32 == items->key >> 32)
        count++;
    *s = (sheet){.lowest_m = HUGE_VAL, .highest_m = -HUGE_VAL};
    frame_sheet(queue, count, s);
    s->drawing = drawing_fit(out, queue->scene, &s->storey, s->width, HEIGHT_PER_WIDTH * s->width);
    s->columns = (size_t)ceil(PIXELS_PER_UNIT * s->drawing.box.width);
    s->rows = (size_t)ceil(PIXELS_PER_UNIT * s->drawing.box.height);
    float *distances;
    TRY(ALLOCATE(memory, distances, s->columns * s->rows, error));
    TRY(ALLOCATE(memory, s->sensors, s->columns * s->rows, error));
    TRY(ALLOCATE(memory, s->labels, queue->scene->grid_count, error));
    memset(s->sensors, 0xFF, s->columns * s->rows * sizeof *s->sensors);

    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && queue->grids[items[end].value] == queue->grids[items[first].value])
            end++;
        if (!are_covered(queue, s, items + first, end - first)) {
            add_grid(queue, s, items + first, end - first, distances);
            continue;
        }
        memmove(items + kept, items + first, (end - first) * sizeof *items);
        kept += end - first;
    }
    queue->sensors = memmove(items + count - kept, items, kept * sizeof *items);
    queue->count -= count - kept;
    return LAMBERT_OK;
}
