/* The error of a cell grows with its size and with the visits that it gets. For a given number of
 * cells, the sum of those errors is least when their size goes as the cube root of the area a
 * visit: a wall that is reached a thousand times less often than another gets cells ten times as
 * wide. */
#include "sim/transport/grids.h"

#include "base/sort.h"
#include "base/threads.h"
#include "scene/preset.h"

/* A rectangle is forked only on the evidence of this many visits, */
#define FORK_VISITS 256
/* and only if somewhere they are this many times as dense as its mean. */
#define FORK_CONTRAST 3
#define FORK_DEPTH 40

/* What a side that no walk reached counts as. */
#define UNSEEN_VISITS 0.3

/* With a set patch size, cells still grow where they would be this many times the usual size. */
#define FAR_COARSENESS 4

/* One work-item goes through all the triangles of a cell. */
#define TRIANGLES_PER_CELL 2048

/* The host's view of a grid. */
typedef struct sheet {
    double low[2], size[2];
    double visits;     /* their weight */
    double fill;       /* the share of its chart's outline that is surface */
    double coarseness; /* proportional to the size that its cells should have */
    double widest_m;   /* that they may have */
    uint side;
    uint fork; /* its first child, or 0 */
    int fork_axis;
} sheet;

typedef struct sheet_list {
    size_t count;
    sheet *sheets;
} sheet_list;

typedef struct mark {
    float at[2], weight;
} mark;

/* Moves the marks below `limit` to the front, and counts them. */
static size_t partition(mark *marks, size_t count, int axis, double limit) {
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        mark held = marks[i];
        marks[i] = marks[below];
        marks[below] = held;
        below += held.at[axis] < limit;
    }
    return below;
}

/* Halves a sheet as long as that isolates dense visits. Gives the highest density found in it.
 * The list has room: only sheets with FORK_VISITS are halved. */
static double fork_sheet(sheet_list *list, size_t index, mark *marks, // NOLINT(misc-no-recursion)
                         size_t count, int depth) {
    sheet *whole = &list->sheets[index];
    whole->visits = 0;
    for (size_t i = 0; i < count; i++)
        whole->visits += marks[i].weight;
    double density = whole->visits / (whole->size[0] * whole->size[1]);
    if (count < FORK_VISITS || depth == FORK_DEPTH)
        return density;
    int axis = whole->size[1] > whole->size[0];
    size_t first = list->count;
    sheet *halves = &list->sheets[first];
    list->count += 2;
    halves[0] = *whole;
    halves[0].size[axis] /= 2;
    halves[1] = halves[0];
    halves[1].low[axis] += halves[0].size[axis];
    size_t below = partition(marks, count, axis, halves[1].low[axis]);
    double peak = fork_sheet(list, first, marks, below, depth + 1);
    peak = greater(peak, fork_sheet(list, first + 1, marks + below, count - below, depth + 1));
    if (peak < FORK_CONTRAST * density) {
        list->count = first;
    } else {
        whole->fork = (uint)first;
        whole->fork_axis = axis;
    }
    return peak;
}

static sheet whole_side(const chart_set *charts, size_t side) {
    const chart *frame = &charts->frames[side / 2];
    const chart_content *content = &charts->contents[side / 2];
    vec3 size = vec_sub(unpack(frame->high), unpack(frame->low));
    return (sheet){
        .low = {frame->low.x, frame->low.y},
        .size = {greater(size.x, frame->ray_offset), greater(size.y, frame->ray_offset)},
        .fill = lesser(content->area_m2 / (size.x * size.y), 1),
        .widest_m = content->triangles > TRIANGLES_PER_CELL
                        ? sqrt(content->area_m2 * TRIANGLES_PER_CELL / (double)content->triangles)
                        : HUGE_VAL,
        .side = (uint)side};
}

/* The visits, sorted by the side of the chart that they are on. */
static lambert_status sort_visits(const mesh *m, const chart_set *charts,
                                  const importance_list *visits, keyed *order, mark *marks,
                                  lambert_error *error) {
    IN_PARALLEL(visits->count)
    for (size_t i = 0; i < visits->count; i++) {
        uint side = visits->samples[i].point.side;
        const triangle_attributes *f = &m->attributes[side / 2];
        bool flipped = vec_dot(unpack(f->normal), unpack(charts->frames[f->chart].normal)) < 0;
        order[i] = (keyed){2 * f->chart + ((side & 1) ^ flipped), (uint)i};
    }
    TRY(sort_keyed(order, visits->count, error));
    IN_PARALLEL(visits->count)
    for (size_t i = 0; i < visits->count; i++) {
        const importance_sample *v = &visits->samples[order[i].value];
        vec3 at = chart_coordinates(&charts->frames[order[i].key / 2], unpack(v->point.position));
        marks[i] = (mark){{(float)at.x, (float)at.y}, v->weight};
    }
    return LAMBERT_OK;
}

static lambert_status find_sheets(const mesh *m, const chart_set *charts,
                                  const importance_list *visits, sheet_list *list, arena *memory,
                                  lambert_error *error) {
    keyed *order;
    mark *marks;
    list->count = 2 * charts->count;
    TRY(ALLOCATE(memory, list->sheets, list->count, error));
    TRY(ALLOCATE_UNSET(memory, order, visits->count, error));
    TRY(ALLOCATE_UNSET(memory, marks, visits->count, error));
    TRY(sort_visits(m, charts, visits, order, marks, error));
    for (size_t side = 0, end = 0; side < 2 * charts->count; side++) {
        size_t first = end;
        while (end < visits->count && order[end].key == side)
            end++;
        size_t most_forks = (end - first) / FORK_VISITS * FORK_DEPTH;
        TRY(RESERVE(memory, list->sheets, list->count + 2 * most_forks, error));
        list->sheets[side] = whole_side(charts, side);
        fork_sheet(list, side, marks + first, end - first, 0);
    }
    IN_PARALLEL(list->count)
    for (sheet *s = list->sheets; s < list->sheets + list->count; s++)
        s->coarseness = cbrt(s->size[0] * s->size[1] * s->fill / (s->visits + UNSEEN_VISITS));
    return LAMBERT_OK;
}

/* The geometric mean over the visits. */
static double usual_coarseness(const sheet_list *list) {
    double sum = 0, weight = 0;
    for (const sheet *s = list->sheets; s < list->sheets + list->count; s++) {
        double visits = s->fork ? 0 : s->visits + 1e-6;
        sum += visits * log(s->coarseness);
        weight += visits;
    }
    return weight > 0 ? exp(sum / weight) : 1;
}

/* Cells are `scale` times a sheet's coarseness wide, but no less than `least_m`. */
typedef struct sizing {
    double scale, least_m;
} sizing;

static double cells_along(const sheet *s, int axis, sizing rule) {
    double size = lesser(greater(rule.scale * s->coarseness, rule.least_m), s->widest_m);
    return greater(floor(s->size[axis] / size + 0.7), 1);
}

static double cells_of(const sheet *s, sizing rule) {
    return cells_along(s, 0, rule) * cells_along(s, 1, rule);
}

/* The cells that a sheet has at any budget are free, or many small parts would starve the walls.
 * Empty cells get no patch, but still cost a little. */
static double count_patches(const sheet_list *list, sizing rule) {
    double counts[MAX_CHUNKS] = {0};
    IN_PARALLEL(list->count)
    for (size_t chunk = 0; chunk < chunk_count(list->count); chunk++) {
        double count = 0;
        FOR_CHUNK (i, list->count, chunk) {
            const sheet *s = &list->sheets[i];
            if (!s->fork)
                count += (cells_of(s, rule) - cells_of(s, (sizing){HUGE_VAL, 0})) *
                         greater(s->fill, 0.25);
        }
        counts[chunk] = count;
    }
    return sum_chunks(counts);
}

static sizing fit_budget(const sheet_list *list, double budget) {
    double low = 1e-6, high = 1e6;
    while (high > 1.01 * low) {
        double middle = sqrt(low * high);
        *(count_patches(list, (sizing){middle, 0}) > budget ? &low : &high) = middle;
    }
    return (sizing){high, 0};
}

static grid grid_of(const sheet *s, sizing rule, double *cell_count) {
    if (s->fork)
        return (grid){.rows = (uint)s->fork_axis,
                      .first = s->fork,
                      .low = {(float)(s->low[s->fork_axis] + s->size[s->fork_axis] / 2)}};
    double columns = cells_along(s, 0, rule), rows = cells_along(s, 1, rule), first = *cell_count;
    *cell_count += columns * rows;
    if (*cell_count > NONE)
        return (grid){0}; /* the caller refuses this many */
    return (grid){.columns = (uint)columns,
                  .rows = (uint)rows,
                  .first = (uint)first,
                  .side = s->side,
                  .low = {(float)s->low[0], (float)s->low[1]},
                  .cell_size = {(float)(s->size[0] / columns), (float)(s->size[1] / rows)}};
}

lambert_status grids_lay(const lambert_scene *scene, const mesh *m, const chart_set *charts,
                         const importance_list *visits, grid_set *laid, arena *memory,
                         lambert_error *error) {
    sheet_list list;
    TRY(find_sheets(m, charts, visits, &list, memory, error));
    double usual = usual_coarseness(&list), set_size = scene->solver.patch_size_m;
    sizing rule = set_size > 0 ? (sizing){set_size / (FAR_COARSENESS * usual), set_size}
                               : fit_budget(&list, (double)preset_for(&scene->solver).patches);
    *laid = (grid_set){.count = list.count, .cell_size_m = greater(rule.scale * usual, set_size)};
    TRY(ALLOCATE(memory, laid->grids, list.count, error));
    for (size_t i = 0; i < list.count; i++)
        laid->grids[i] = grid_of(&list.sheets[i], rule, &laid->cell_count);
    return LAMBERT_OK;
}
