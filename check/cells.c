/* How many patches a cell gets: none without surface, and more than one where its points do not all
 * see one anchor. This follows the sample_cells kernel, but for faces that cover others. */
#include "check/cells.h"

#include "base/sampling.h"

enum { MOST_TRIANGLES = 8192, MOST_CORNERS = 8 };

/* In a chart's frame. */
typedef struct outline {
    int count;
    vec3 corner[MOST_CORNERS];
} outline;

typedef struct cell_view {
    const host_bvh *world;
    const chart *frame;
    const grid *grid;
    box3 column; /* in the chart's frame */

    int point_count;
    vec3 points[CELL_POINTS], normals[CELL_POINTS];
} cell_view;

static vec3 from_chart(const chart *frame, vec3 at) {
    vec3 level =
        vec_step(vec_step(unpack(frame->origin), unpack(frame->u), at.x), unpack(frame->v), at.y);
    return vec_step(level, unpack(frame->normal), at.z);
}

/* Keeps what lies above a limit along an axis or, with a negative sign, below it. */
static outline clipped(const outline *whole, int axis, double limit, double sign) {
    outline kept = {0};
    for (int i = 0; i < whole->count && kept.count < MOST_CORNERS - 1; i++) {
        vec3 from = whole->corner[i], to = whole->corner[(i + 1) % whole->count];
        double a = sign * (vec_axis(from, axis) - limit), b = sign * (vec_axis(to, axis) - limit);
        if (a >= 0)
            kept.corner[kept.count++] = from;
        if (a * b < 0)
            kept.corner[kept.count++] = vec_step(from, vec_sub(to, from), a / (a - b));
    }
    return kept;
}

static outline piece_in_cell(const cell_view *cell, uint triangle) {
    outline piece = {.count = 3};
    for (int i = 0; i < 3; i++)
        piece.corner[i] =
            chart_coordinates(cell->frame, mesh_corner(cell->world->mesh, triangle, i));
    for (int axis = 0; axis < 2; axis++) {
        piece = clipped(&piece, axis, vec_axis(cell->column.min, axis), 1);
        piece = clipped(&piece, axis, vec_axis(cell->column.max, axis), -1);
    }
    return piece;
}

/* Each point moves onto a piece of the surface with the chance of its share of the area so far. */
static void scatter_over(cell_view *cell, uint triangle, double *area, uint64_t *random) {
    const triangle_attributes *f = &cell->world->mesh->attributes[triangle];
    bool flipped = vec_dot(unpack(f->normal), unpack(cell->frame->normal)) < 0;
    vec3 normal = vec_scale(unpack(f->normal), (cell->grid->side & 1) == flipped ? 1 : -1);
    outline piece = piece_in_cell(cell, triangle);
    for (int k = 2; k < piece.count; k++) {
        vec3 one = vec_sub(piece.corner[k - 1], piece.corner[0]);
        vec3 other = vec_sub(piece.corner[k], piece.corner[0]);
        double fan = vec_length(vec_cross(one, other));
        *area += fan;
        for (int i = 0; i < CELL_POINTS; i++) {
            if (next_random(random) * *area >= fan)
                continue;
            double far = sqrt(next_random(random)), across = next_random(random);
            vec3 at =
                vec_step(vec_step(piece.corner[0], one, far * (1 - across)), other, far * across);
            cell->points[i] = vec_step(from_chart(cell->frame, at), normal, f->ray_offset);
            cell->normals[i] = normal;
            cell->point_count = CELL_POINTS;
        }
    }
}

static void scatter_points(cell_view *cell, uint64_t *random) {
    box3 box = box_empty(), own = cell->column;
    for (int i = 0; i < 8; i++)
        box = box_include(box, from_chart(cell->frame, (vec3){i & 1 ? own.max.x : own.min.x,
                                                              i & 2 ? own.max.y : own.min.y,
                                                              i & 4 ? own.max.z : own.min.z}));
    uint near[MOST_TRIANGLES];
    size_t count = search_box(cell->world, box, near, MOST_TRIANGLES);
    double area = 0;
    for (size_t i = 0; i < count; i++)
        if (cell->world->mesh->attributes[near[i]].chart == cell->grid->side / 2)
            scatter_over(cell, near[i], &area, random);
}

/* Above the point with the most room, and then the most central one. */
static vec3 find_anchor(const cell_view *cell, const double *room, const int *among, int count) {
    vec3 centre = {0}, anchor = {0};
    for (int i = 0; i < count; i++)
        centre = vec_step(centre, cell->points[among[i]], 1.0 / count);
    double best = -HUGE_VAL;
    for (const int *i = among; i < among + count; i++) {
        double score = 16 * room[*i] - vec_length(vec_sub(cell->points[*i], centre));
        if (score > best)
            anchor = vec_step(cell->points[*i], cell->normals[*i], room[*i]);
        best = greater(best, score);
    }
    return anchor;
}

static double free_length(const cell_view *cell, int point, vec3 direction) {
    host_hit hit = search_ray(cell->world, cell->points[point], direction);
    return hit.side == NONE ? HUGE_VAL : hit.distance;
}

static int count_parts(const cell_view *cell) {
    double height =
        VISIBILITY_POINT_HEIGHT * greater(cell->grid->cell_size[0], cell->grid->cell_size[1]);
    double room[CELL_POINTS];
    int left[CELL_POINTS], count = cell->point_count, parts = 0;
    for (int i = 0; i < count; i++) {
        left[i] = i;
        room[i] = lesser(height, free_length(cell, i, cell->normals[i]) / 2);
    }
    for (; count > 0 && parts < MAX_SUB_PATCHES; parts++) {
        vec3 anchor = find_anchor(cell, room, left, count);
        int blind = 0;
        for (int i = 0; i < count; i++) {
            vec3 way = vec_sub(anchor, cell->points[left[i]]);
            if (free_length(cell, left[i], vec_unit(way)) < vec_length(way))
                left[blind++] = left[i];
        }
        count = blind;
    }
    return parts;
}

int cell_patch_count(const host_bvh *world, const chart_set *charts, const grid *g, uint index,
                     uint64_t *random) {
    const chart *frame = &charts->frames[g->side / 2];
    uint column = index % g->columns, row = index / g->columns;
    vec3 low = {g->low[0] + (double)column * g->cell_size[0],
                g->low[1] + (double)row * g->cell_size[1], frame->low.z - frame->ray_offset};
    vec3 high = {low.x + g->cell_size[0], low.y + g->cell_size[1],
                 frame->high.z + frame->ray_offset};
    cell_view cell = {.world = world, .frame = frame, .grid = g, .column = {low, high}};
    scatter_points(&cell, random);
    return count_parts(&cell);
}
