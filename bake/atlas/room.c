#include "bake/atlas/room.h"

#include <string.h>

lambert_status bitmap_reset(bitmap *map, size_t width, size_t height, arena *memory,
                            lambert_error *error) {
    *map = (bitmap){width, height, divide_up(width, 64), map->words};
    TRY(RESERVE(memory, map->words, map->row_words * height, error));
    memset(map->words, 0, map->row_words * height * sizeof *map->words);
    return LAMBERT_OK;
}

void bitmap_set(bitmap *map, size_t row, run columns) {
    for (size_t x = columns.first; x < columns.end; x = (x | 63) + 1) {
        size_t count = min_size(columns.end - x, 64);
        map->words[row * map->row_words + x / 64] |= UINT64_MAX >> (64 - count) << x % 64;
    }
}

/* The first of the columns whose bit is `wanted`, or their end. */
static size_t find_bit(const bitmap *map, size_t row, run columns, bool wanted) {
    const uint64_t *words = &map->words[row * map->row_words];
    for (size_t x = columns.first; x < columns.end; x = (x | 63) + 1) {
        uint64_t bits = (wanted ? words[x / 64] : ~words[x / 64]) >> x % 64;
        if (bits)
            return min_size(x + (size_t)__builtin_ctzll(bits), columns.end);
    }
    return columns.end;
}

lambert_status outline_trace(const bitmap *map, outline *shape, arena *memory,
                             lambert_error *error) {
    *shape = (outline){map->width, map->height, 0, shape->stripes};
    for (size_t row = 0; row < map->height; row++)
        for (size_t x = 0; (x = find_bit(map, row, (run){x, map->width}, true)) < map->width;) {
            size_t end = find_bit(map, row, (run){x, map->width}, false);
            TRY(RESERVE(memory, shape->stripes, shape->count + 1, error));
            shape->stripes[shape->count++] = (stripe){row, {x, end}};
            x = end;
        }
    return LAMBERT_OK;
}

void outline_turn(outline *shape) {
    for (stripe *s = shape->stripes; s < shape->stripes + shape->count; s++)
        *s = (stripe){shape->height - 1 - s->row,
                      {shape->width - s->columns.end, shape->width - s->columns.first}};
}

static run shifted(const stripe *s, size_t x) {
    return (run){s->columns.first + x, s->columns.end + x};
}

/* How far a stripe must move to the right to clear the first thing in its way; 0 if it is free. */
static size_t step_past(const bitmap *room, const stripe *s, cursor at) {
    run columns = shifted(s, at.x);
    size_t taken = find_bit(room, at.y + s->row, columns, true);
    if (taken == columns.end)
        return 0;
    return find_bit(room, at.y + s->row, (run){taken, room->width}, false) - columns.first;
}

/* The stripe that was last in the way is tried first. */
static bool find_in_row(const bitmap *room, const outline *shape, cursor *at, size_t *blocked) {
    for (size_t clear = 0; at->x + shape->width <= room->width;) {
        size_t step = step_past(room, &shape->stripes[*blocked], *at);
        at->x += step;
        clear = step ? 0 : clear + 1;
        if (clear == shape->count)
            return true;
        *blocked = (*blocked + !step) % shape->count;
    }
    return false;
}

bool room_find(const bitmap *room, const outline *shape, size_t end, cursor *at) {
    size_t blocked = 0;
    for (; at->y < end && at->y + shape->height <= room->height; *at = (cursor){0, at->y + 1})
        if (find_in_row(room, shape, at, &blocked))
            return true;
    return false;
}

void room_take(bitmap *room, const outline *shape, cursor at) {
    for (const stripe *s = shape->stripes; s < shape->stripes + shape->count; s++)
        bitmap_set(room, at.y + s->row, shifted(s, at.x));
}
