/* A tile is halved until each piece is wholly in view or wholly hidden, and the pieces in view are
 * joined again where they can be. */
#include "app/viewer/drawing/tiles.h"

#include <stdlib.h>

#include "app/viewer/drawing/text.h"
#include "base/sort.h"

/* Of its cell's sides. The gaps show the room below. */
static const double TILE_SHARE = 0.7;

/* The tile of a point from a list. */
static const double POINT_DOTS = 5;

/* A piece of the first size is judged by its corners, if they agree; of the second, by its middle.
 */
static const double SMALL_DOTS = 7, LEAST_DOTS = 1.2;

enum { MOST_HALVINGS = 20 };

/* A parallelogram in the scene; `u` and `v` reach from its middle to its sides. */
typedef struct piece {
    vec3 middle, u, v;
} piece;

typedef struct shard {
    point corners[4];
    double depth;
    ink color;
    double lux; /* to be written on it; else negative */
} shard;

typedef struct tiler {
    tiling *tiles;
    const picture *shown;
    double near;
    ink color;
} tiler;

static vec3 corner_of(piece p, int corner) {
    return vec_step(vec_step(p.middle, p.u, corner % 3 ? 1 : -1), p.v, corner / 2 ? 1 : -1);
}

static bool is_in_view(const tiler *t, vec3 position) {
    return picture_depth(t->shown, position) >= t->near && !picture_hides(t->shown, position);
}

/* Returns how many of the corners are in front of the camera. */
static int project(const tiler *t, piece p, shard *flat) {
    int ahead = 0;
    *flat = (shard){.depth = picture_depth(t->shown, p.middle), .color = t->color, .lux = -1};
    for (int i = 0; i < 4; i++)
        ahead += picture_project(t->shown, corner_of(p, i), &flat->corners[i]);
    return ahead;
}

static bool is_outside(const shard *flat, box area) {
    int left = 0, right = 0, above = 0, below = 0;
    for (const point *at = flat->corners; at < flat->corners + 4; at++) {
        left += at->x < area.x;
        right += at->x > area.x + area.width;
        above += at->y < area.y;
        below += at->y > area.y + area.height;
    }
    return left == 4 || right == 4 || above == 4 || below == 4;
}

/* Without memory for it, it is left out. */
static bool keep(tiling *tiles, const shard *flat) {
    if (tiles->count == tiles->capacity) {
        size_t capacity = 2 * tiles->capacity + 256;
        shard *more = realloc(tiles->shards, capacity * sizeof *more);
        if (!more)
            return false;
        tiles->shards = more;
        tiles->capacity = capacity;
    }
    tiles->shards[tiles->count++] = *flat;
    return true;
}

static int corners_in_view(const tiler *t, piece p) {
    int count = 0;
    for (int i = 0; i < 4; i++)
        count += is_in_view(t, corner_of(p, i));
    return count;
}

/* Returns whether all of it shows, and is then one shard. */
static bool lay_piece(const tiler *t, piece p, int halvings) {
    shard flat;
    int ahead = project(t, p, &flat);
    if (ahead == 0 || (ahead == 4 && is_outside(&flat, t->shown->area)))
        return false;
    double u_size = ahead == 4 ? gap(flat.corners[0], flat.corners[1]) : vec_length(p.u);
    double v_size = ahead == 4 ? gap(flat.corners[1], flat.corners[2]) : vec_length(p.v);
    double dots = ahead == 4 ? fmax(u_size, v_size) : HUGE_VAL;
    if (dots <= (halvings ? LEAST_DOTS : SMALL_DOTS / 2) || halvings == MOST_HALVINGS)
        return ahead == 4 && is_in_view(t, p.middle) && keep(t->tiles, &flat);
    int in_view = dots <= SMALL_DOTS ? corners_in_view(t, p) : 1;
    if (in_view % 4 == 0)
        return in_view && keep(t->tiles, &flat);

    vec3 *longer = u_size > v_size ? &p.u : &p.v;
    *longer = vec_scale(*longer, 0.5);
    size_t before = t->tiles->count;
    bool is_whole = true;
    for (int side = -1; side <= 1; side += 2)
        is_whole &=
            lay_piece(t, (piece){vec_step(p.middle, *longer, side), p.u, p.v}, halvings + 1);
    if (is_whole)
        t->tiles->count = before;
    return is_whole && keep(t->tiles, &flat);
}

static ink color_of(const lambert_frame *frame, double lux) {
    double share = log(lux / frame->least_lux) / log(frame->most_lux / frame->least_lux);
    return frame->legend[lround(clamp(share, 0, 1) * (LAMBERT_LEGEND_COLORS - 1))];
}

/* A point of a list has no cell, and faces the camera. */
static piece tile_of(const picture *shown, const lambert_grid *grid, vec3 position) {
    if (grid->columns > 0)
        return (piece){position,
                       vec_scale(vec_load(grid->edge1), TILE_SHARE / 2 / (double)grid->columns),
                       vec_scale(vec_load(grid->edge2), TILE_SHARE / 2 / (double)grid->rows)};
    double half = POINT_DOTS / 2 * picture_dot_metres(shown, picture_depth(shown, position));
    return (piece){position, vec_scale(vec_load(shown->camera.right), half),
                   vec_scale(vec_load(shown->camera.up), half)};
}

static void lay_grid(tiler *t, const lambert_grid *grid) {
    const lambert_frame *frame = t->shown->frame;
    for (size_t i = grid->first; i < grid->first + grid->count; i++) {
        const lambert_reading *reading = &frame->readings[i];
        if (reading->buried)
            continue;
        t->color = color_of(frame, reading->lux);
        piece tile = tile_of(t->shown, grid, vec_load(reading->position));
        shard flat;
        bool is_whole = grid->columns > 0
                            ? lay_piece(t, tile, 0)
                            : is_in_view(t, tile.middle) && project(t, tile, &flat) == 4 &&
                                  keep(t->tiles, &flat);
        if (is_whole)
            t->tiles->shards[t->tiles->count - 1].lux = reading->lux;
    }
}

static int farther_first(const void *a, const void *b) {
    return compare_doubles(&((const shard *)b)->depth, &((const shard *)a)->depth);
}

void tiles_lay(tiling *tiles, const picture *shown, double near) {
    if (tiles->is_current)
        return;
    tiles->is_current = true;
    tiles->count = 0;
    if (!shown->frame || !shown->frame->readings)
        return;
    tiler t = {tiles, shown, .near = near};
    lambert_grid grid;
    for (size_t i = 0; lambert_scene_grid(shown->frame->scene, i, &grid); i++)
        lay_grid(&t, &grid);
    if (tiles->count > 1)
        qsort(tiles->shards, tiles->count, sizeof *tiles->shards, farther_first);
}

/* Whether a box lies within a shard, whichever way round its corners run. */
static bool holds(const shard *flat, box area) {
    int turns = 0;
    for (int i = 0; i < 16; i++) {
        point from = flat->corners[i / 4], to = flat->corners[(i / 4 + 1) % 4];
        point at = {area.x + (i & 1 ? area.width : 0), area.y + (i & 2 ? area.height : 0)};
        turns += (to.x - from.x) * (at.y - from.y) > (to.y - from.y) * (at.x - from.x);
    }
    return turns % 16 == 0;
}

/* It asks for the room of three digits at least, so that neighbours do not come and go. */
static void write_reading(const canvas *screen, const shard *flat) {
    const double digit_dots = 7, three_digits_dots = 17;
    const point *c = flat->corners;
    if (flat->lux < 0 || gap(c[0], c[2]) < three_digits_dots)
        return;
    phrase words = flat->lux < 9999.5 ? phrase_of(flat->lux < 9.95 ? "%.1f" : "%.0f", flat->lux)
                                      : phrase_of("%.0fk", flat->lux / 1000);
    point middle = {(c[0].x + c[1].x + c[2].x + c[3].x) / 4,
                    (c[0].y + c[1].y + c[2].y + c[3].y) / 4};
    double width = text_width(words.text), room = fmax(width, three_digits_dots);
    bool is_pale = (flat->color >> 8 & 0xFF) > 0x80;
    if (holds(flat, (box){middle.x - room / 2, middle.y - digit_dots / 2, room, digit_dots}))
        text_draw(screen, (point){middle.x - width / 2 + 0.5, middle.y - digit_dots / 2 - 1}, width,
                  words.text, is_pale ? INK_DARK : INK_TEXT);
}

void tiles_draw(const tiling *tiles, const canvas *screen) {
    for (size_t i = 0; i < tiles->count; i++) {
        canvas_quad(screen, tiles->shards[i].corners, tiles->shards[i].color);
        write_reading(screen, &tiles->shards[i]);
    }
}

void tiles_release(tiling *tiles) {
    free(tiles->shards);
    *tiles = (tiling){0};
}
