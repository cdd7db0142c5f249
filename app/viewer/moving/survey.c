#include "app/viewer/moving/survey.h"

#include "base/sort.h"

enum { COLUMNS = 16, ROWS = 12, SAMPLES = COLUMNS * ROWS };

/* The share of a room's picture that may show what lies beyond its windows and doors. */
static const double OPENINGS = 0.15;

/* Both are shares of the depth in view. */
static const double WALL_ROUGHNESS = 0.01, WALL_CLEARANCE = 0.03;

typedef struct samples {
    lambert_spot spots[SAMPLES];
    size_t count;
} samples;

static double value_at_share(double *values, size_t count, double share) {
    sort_doubles(values, count);
    return count ? quantile(values, count, share) : 0;
}

/* A wall is a surface that has next to nothing behind it. */
static void consider_wall(survey *around, const samples *seen, const lambert_spot *spot) {
    vec3 normal = vec_load(spot->normal);
    for (size_t i = 0; i < around->wall_count; i++)
        if (vec_dot(around->walls[i].normal, normal) > cos(10 * DEGREE))
            return;
    double base = vec_dot(vec_load(spot->position), normal), heights[SAMPLES], behind = 0, upon = 0;
    for (size_t i = 0; i < seen->count; i++) {
        heights[i] = vec_dot(vec_load(seen->spots[i].position), normal);
        behind += heights[i] < base - WALL_ROUGHNESS * around->depth;
        upon += fabs(heights[i] - base) <= WALL_ROUGHNESS * around->depth;
    }
    if (behind > OPENINGS * SAMPLES || upon <= 2 * behind + 2)
        return;
    double clearance = WALL_CLEARANCE * around->depth;
    around->walls[around->wall_count++] = (wall){
        normal, base + clearance, value_at_share(heights, seen->count, 1 - OPENINGS) - clearance};
}

static void find_walls(survey *around, const samples *seen, vec3 up) {
    for (size_t i = 0; i < seen->count && around->wall_count < MAX_WALLS; i++)
        consider_wall(around, seen, &seen->spots[i]);
    if (around->wall_count == 1 && vec_dot(around->walls[0].normal, up) > cos(45 * DEGREE))
        around->wall_count = 0; /* the ground alone makes no room */
}

survey survey_of(const picture *shown, vec3 up) {
    samples seen = {0};
    double depths[SAMPLES], luxes[SAMPLES];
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
                luxes[lit_count++] = spot->lux;
        }
    survey around = {.depth = value_at_share(depths, seen.count, 0.5),
                     .lux = value_at_share(luxes, lit_count, 0.5),
                     .is_dark = (double)lit_count < OPENINGS * (double)seen.count};
    if ((double)seen.count >= (1 - OPENINGS) * SAMPLES)
        find_walls(&around, &seen, up);
    return around;
}

/* Takes back what a move has gone below a limit, or further below it than it began. */
static vec3 keep_above(vec3 normal, double limit, vec3 from, vec3 to) {
    return vec_step(to, normal, fmax(fmin(limit, vec_dot(from, normal)) - vec_dot(to, normal), 0));
}

vec3 survey_confine(const survey *around, vec3 from, vec3 to) {
    for (size_t i = 0; i < around->wall_count; i++)
        to = keep_above(around->walls[i].normal, around->walls[i].start, from, to);
    return to;
}

vec3 survey_confine_warily(const survey *around, vec3 from, vec3 to) {
    for (size_t i = 0; i < around->wall_count; i++)
        to = keep_above(vec_scale(around->walls[i].normal, -1), -around->walls[i].end, from, to);
    return survey_confine(around, from, to);
}

vec3 survey_draw_in(const survey *around, vec3 eye, vec3 from, vec3 to) {
    for (const wall *each = around->walls; each < around->walls + around->wall_count; each++) {
        double limit = fmin(each->start, vec_dot(from, each->normal));
        double room = vec_dot(eye, each->normal) - limit,
               excess = limit - vec_dot(to, each->normal);
        if (room > 0 && excess > 0)
            to = vec_step(to, vec_sub(eye, to), excess / (room + excess));
    }
    return to;
}
