/* Hidden-surface removal by area subdivision (Warnock 1969). A sensor's quad is halved until each
 * part is wholly visible or wholly hidden, and visible halves are joined again. */
#include "app/viewer/sensor_map.h"

#include <stdlib.h>

#include "base/sort.h"

/* The fraction of a grid cell's side that its quad covers. The gaps show the scene. */
static const double CELL_FRACTION = 0.7;

/* The width of the quad of a sensor from a list of points. */
static const double POINT_DOTS = 5;

/* A part up to SMALL_DOTS wide is tested at its corners, if they agree; one up to MIN_DOTS wide, at
 * its middle. */
static const double SMALL_DOTS = 7, MIN_DOTS = 1.2;

enum { MAX_SUBDIVISIONS = 20 };

/* A parallelogram in the scene; `u` and `v` reach from its middle to its sides. */
typedef struct quad {
    vec3 middle, u, v;
} quad;

typedef struct fragment {
    point corners[4];
    double depth;
    argb color;
    double value; /* the label; negative for none */
} fragment;

typedef struct tessellator {
    sensor_map *map;
    const picture *shown;
    shown_values values;
    double near;
    argb color;
} tessellator;

static vec3 corner_of(quad p, int corner) {
    return vec_madd(vec_madd(p.middle, p.u, corner % 3 ? 1 : -1), p.v, corner / 2 ? 1 : -1);
}

static bool is_in_view(const tessellator *t, vec3 position) {
    return picture_depth(t->shown, position) >= t->near && !picture_hides(t->shown, position);
}

/* Returns how many of the corners are in front of the camera. */
static int project(const tessellator *t, quad p, fragment *part) {
    int in_front = 0;
    *part = (fragment){.depth = picture_depth(t->shown, p.middle), .color = t->color, .value = -1};
    for (int i = 0; i < 4; i++)
        in_front += picture_project(t->shown, corner_of(p, i), &part->corners[i]);
    return in_front;
}

static bool is_outside(const fragment *part, rect area) {
    int left = 0, right = 0, above = 0, below = 0;
    for (const point *at = part->corners; at < part->corners + 4; at++) {
        left += at->x < area.x;
        right += at->x > area.x + area.width;
        above += at->y < area.y;
        below += at->y > area.y + area.height;
    }
    return left == 4 || right == 4 || above == 4 || below == 4;
}

/* Appends a fragment. If memory runs out, drops the fragment and returns false. */
static bool append(sensor_map *map, const fragment *part) {
    if (map->count == map->capacity) {
        size_t capacity = 2 * map->capacity + 256;
        fragment *more = realloc(map->fragments, capacity * sizeof *more);
        if (!more)
            return false;
        map->fragments = more;
        map->capacity = capacity;
    }
    map->fragments[map->count++] = *part;
    return true;
}

static int corners_in_view(const tessellator *t, quad p) {
    int count = 0;
    for (int i = 0; i < 4; i++)
        count += is_in_view(t, corner_of(p, i));
    return count;
}

/* Adds the visible parts of a quad. True if the whole quad is visible, and so is one fragment. */
static bool add_visible_parts(const tessellator *t, quad p, int depth) {
    fragment part;
    int in_front = project(t, p, &part);
    if (in_front == 0 || (in_front == 4 && is_outside(&part, t->shown->area)))
        return false;
    double u_size =
        in_front == 4 ? point_distance(part.corners[0], part.corners[1]) : vec_length(p.u);
    double v_size =
        in_front == 4 ? point_distance(part.corners[1], part.corners[2]) : vec_length(p.v);
    double dots = in_front == 4 ? fmax(u_size, v_size) : HUGE_VAL;
    if (dots <= (depth ? MIN_DOTS : SMALL_DOTS / 2) || depth == MAX_SUBDIVISIONS)
        return in_front == 4 && is_in_view(t, p.middle) && append(t->map, &part);
    int in_view = dots <= SMALL_DOTS ? corners_in_view(t, p) : 1;
    if (in_view % 4 == 0)
        return in_view && append(t->map, &part);

    vec3 *longer = u_size > v_size ? &p.u : &p.v;
    *longer = vec_scale(*longer, 0.5);
    size_t before = t->map->count;
    bool is_whole = true;
    for (int side = -1; side <= 1; side += 2)
        is_whole &=
            add_visible_parts(t, (quad){vec_madd(p.middle, *longer, side), p.u, p.v}, depth + 1);
    if (is_whole)
        t->map->count = before;
    return is_whole && append(t->map, &part);
}

static argb color_of(const tessellator *t, double value) {
    const lambert_year_map *scale = &t->values.scale;
    double fraction = scale->step > 0 ? (value - scale->least) / (scale->most - scale->least)
                                      : log(value / scale->least) / log(scale->most / scale->least);
    return t->shown->frame->legend[lround(clamp(fraction, 0, 1) * (LAMBERT_LEGEND_COLORS - 1))];
}

static double value_of(const tessellator *t, size_t sensor) {
    const lambert_year *year = t->values.year;
    return year
               ? lambert_year_map_value(&lambert_year_readings(year)[sensor].metrics, t->values.map)
               : t->shown->frame->readings[sensor].lux;
}

/* The quad of a sensor. A point from a list has no cell, so its quad faces the camera. */
static quad sensor_quad(const picture *shown, const lambert_grid *grid, vec3 position) {
    if (grid->columns > 0)
        return (quad){position,
                      vec_scale(vec_load(grid->edge1), CELL_FRACTION / 2 / (double)grid->columns),
                      vec_scale(vec_load(grid->edge2), CELL_FRACTION / 2 / (double)grid->rows)};
    double half = POINT_DOTS / 2 * picture_dot_metres_at(shown, position);
    return (quad){position, vec_scale(vec_load(shown->camera.right), half),
                  vec_scale(vec_load(shown->camera.up), half)};
}

static void add_grid(tessellator *t, const lambert_grid *grid) {
    const lambert_frame *frame = t->shown->frame;
    for (size_t i = grid->first; i < grid->first + grid->count; i++) {
        const lambert_reading *reading = &frame->readings[i];
        if (reading->buried)
            continue;
        t->color = color_of(t, value_of(t, i));
        quad whole = sensor_quad(t->shown, grid, vec_load(reading->position));
        fragment part;
        bool is_whole = grid->columns > 0
                            ? add_visible_parts(t, whole, 0)
                            : is_in_view(t, whole.middle) && project(t, whole, &part) == 4 &&
                                  append(t->map, &part);
        if (is_whole)
            t->map->fragments[t->map->count - 1].value = value_of(t, i);
    }
}

static int farther_first(const void *a, const void *b) {
    return compare_doubles(&((const fragment *)b)->depth, &((const fragment *)a)->depth);
}

void sensor_map_update(sensor_map *map, const picture *shown, shown_values values, double near) {
    if (map->is_current)
        return;
    map->is_current = true;
    map->count = 0;
    if (!shown->frame || !shown->frame->readings)
        return;
    tessellator t = {map, shown, values, .near = near};
    lambert_grid grid;
    for (size_t i = 0; lambert_scene_grid(shown->frame->scene, i, &grid); i++)
        add_grid(&t, &grid);
    if (map->count > 1)
        qsort(map->fragments, map->count, sizeof *map->fragments, farther_first);
}

/* Whether a rectangle lies within a fragment of either winding. */
static bool contains_rect(const fragment *part, rect area) {
    int turns = 0;
    for (int i = 0; i < 16; i++) {
        point from = part->corners[i / 4], to = part->corners[(i / 4 + 1) % 4];
        point at = {area.x + (i & 1 ? area.width : 0), area.y + (i & 2 ? area.height : 0)};
        turns += (to.x - from.x) * (at.y - from.y) > (to.y - from.y) * (at.x - from.x);
    }
    return turns % 16 == 0;
}

/* Labels a fragment that has room for the label and for at least three digits, so that neighbours
 * get their labels together. */
static void draw_reading(const canvas *screen, const fragment *part) {
    const double digit_dots = 7, three_digits_dots = 17;
    const point *c = part->corners;
    if (part->value < 0 || point_distance(c[0], c[2]) < three_digits_dots)
        return;
    short_string label = part->value < 9999.5
                             ? string_format(part->value < 9.95 ? "%.1f" : "%.0f", part->value)
                             : string_format("%.0fk", part->value / 1000);
    point middle = {(c[0].x + c[1].x + c[2].x + c[3].x) / 4,
                    (c[0].y + c[1].y + c[2].y + c[3].y) / 4};
    double width = text_width(label.text), room = fmax(width, three_digits_dots);
    bool is_pale = (part->color >> 8 & 0xFF) > 0x80;
    if (contains_rect(part,
                      (rect){middle.x - room / 2, middle.y - digit_dots / 2, room, digit_dots}))
        text_draw(screen, (point){middle.x - width / 2 + 0.5, middle.y - digit_dots / 2 - 1}, width,
                  label.text, is_pale ? COLOR_DARK : COLOR_TEXT);
}

void sensor_map_draw(const sensor_map *map, const canvas *screen) {
    for (size_t i = 0; i < map->count; i++) {
        canvas_quad(screen, map->fragments[i].corners, map->fragments[i].color);
        draw_reading(screen, &map->fragments[i]);
    }
}

void sensor_map_release(sensor_map *map) {
    free(map->fragments);
    *map = (sensor_map){0};
}
