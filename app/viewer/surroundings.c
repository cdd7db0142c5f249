/* The depth, brightness and walls around the camera, estimated from samples of the frame. The walls
 * keep a moved camera or light inside its room. */
#include "app/viewer/camera.h"

#include "base/sort.h"

enum { COLUMNS = 16, ROWS = 12, SAMPLES = COLUMNS * ROWS };

/* The fraction of a room's picture that may show what lies beyond its windows and doors. */
static const double OPENING_FRACTION = 0.15;

/* Fractions of the median depth in view. */
static const double WALL_TOLERANCE = 0.01, WALL_CLEARANCE = 0.03;

typedef struct samples {
    lambert_spot spots[SAMPLES];
    size_t count;
} samples;

static double sorted_quantile(double *values, size_t count, double fraction) {
    sort_doubles(values, count);
    return count ? quantile(values, count, fraction) : 0;
}

/* Adds a sample's plane as a wall if almost no other sample lies behind it. */
static void consider_wall(surroundings *around, const samples *seen, const lambert_spot *spot) {
    vec3 normal = vec_load(spot->normal);
    for (size_t i = 0; i < around->wall_count; i++)
        if (vec_dot(around->walls[i].normal, normal) > cos(10 * DEGREE))
            return;
    double base = vec_dot(vec_load(spot->position), normal), heights[SAMPLES], behind = 0,
           on_plane = 0;
    for (size_t i = 0; i < seen->count; i++) {
        heights[i] = vec_dot(vec_load(seen->spots[i].position), normal);
        behind += heights[i] < base - WALL_TOLERANCE * around->depth;
        on_plane += fabs(heights[i] - base) <= WALL_TOLERANCE * around->depth;
    }
    if (behind > OPENING_FRACTION * SAMPLES || on_plane <= 2 * behind + 2)
        return;
    double clearance = WALL_CLEARANCE * around->depth;
    around->walls[around->wall_count++] =
        (wall){normal, base + clearance,
               sorted_quantile(heights, seen->count, 1 - OPENING_FRACTION) - clearance};
}

static void find_walls(surroundings *around, const samples *seen, vec3 up) {
    for (size_t i = 0; i < seen->count && around->wall_count < MAX_WALLS; i++)
        consider_wall(around, seen, &seen->spots[i]);
    if (around->wall_count == 1 && vec_dot(around->walls[0].normal, up) > cos(45 * DEGREE))
        around->wall_count = 0; /* the ground alone makes no room */
}

surroundings find_surroundings(const picture *shown, vec3 up) {
    samples seen = {0};
    double depths[SAMPLES], illuminances[SAMPLES];
    size_t lit_count = 0;
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++) {
            point at = {(column + 0.5) / COLUMNS * shown->area.width,
                        (row + 0.5) / ROWS * shown->area.height};
            lambert_spot *spot = &seen.spots[seen.count];
            if (!picture_pick(shown, at, spot))
                continue;
            depths[seen.count++] = picture_depth(shown, vec_load(spot->position));
            if (spot->lux > 0)
                illuminances[lit_count++] = spot->lux;
        }
    surroundings around = {.depth = sorted_quantile(depths, seen.count, 0.5),
                           .lux = sorted_quantile(illuminances, lit_count, 0.5),
                           .is_dark = (double)lit_count < OPENING_FRACTION * (double)seen.count};
    if ((double)seen.count >= (1 - OPENING_FRACTION) * SAMPLES)
        find_walls(&around, &seen, up);
    return around;
}

/* Limits a move's height along a normal to `limit`, or to its starting height if that is lower. */
static vec3 keep_above(vec3 normal, double limit, vec3 from, vec3 to) {
    return vec_madd(to, normal, fmax(fmin(limit, vec_dot(from, normal)) - vec_dot(to, normal), 0));
}

vec3 confine_to_walls(const surroundings *around, vec3 from, vec3 to) {
    for (size_t i = 0; i < around->wall_count; i++)
        to = keep_above(around->walls[i].normal, around->walls[i].start, from, to);
    return to;
}

vec3 confine_to_room(const surroundings *around, vec3 from, vec3 to) {
    for (size_t i = 0; i < around->wall_count; i++)
        to = keep_above(vec_scale(around->walls[i].normal, -1), -around->walls[i].end, from, to);
    return confine_to_walls(around, from, to);
}

vec3 pull_inside_walls(const surroundings *around, vec3 eye, vec3 from, vec3 to) {
    for (const wall *each = around->walls; each < around->walls + around->wall_count; each++) {
        double limit = fmin(each->start, vec_dot(from, each->normal));
        double clearance = vec_dot(eye, each->normal) - limit,
               excess = limit - vec_dot(to, each->normal);
        if (clearance > 0 && excess > 0)
            to = vec_madd(to, vec_sub(eye, to), excess / (clearance + excess));
    }
    return to;
}
