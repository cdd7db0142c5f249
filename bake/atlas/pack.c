/* Each island is stretched to whole texels and takes the first place that its padded outline fits,
 * tallest first. The small ones thus fill the bays and windows of the large ones. */
#include "bake/atlas/pack.h"

#include <string.h>

#include "bake/atlas/tiles.h"
#include "base/sort.h"
#include "image/image.h"

#define USUAL_TEXEL_M 0.025
enum { LEAST_USUAL_SIZE = 512, MOST_SIZE_BY_AREA = 2048, MOST_USUAL_SIZE = 4096 };
enum { USUAL_ISLAND_TEXELS = 100 };

/* An island is at least one texel, with padding on both sides. */
enum { LEAST_SIDE = 3 };

/* An atlas that is less full is stretched along each axis by itself. */
#define GOOD_FILL 0.7
#define MOST_STRETCH 16

/* An island is sparse if it covers less than this of its rectangle. */
#define SPARSE_SHARE 0.9

/* In an atlas that stays less full than this, sparse islands over a share of the whole are halved.
 */
#define LEAST_FILL 0.65
#define LARGE_SHARE 0.01
enum { MOST_HALVINGS = 8 };

/* So many islands search the whole atlas; later ones go on from the last one of their size. */
enum { THOROUGH_ISLANDS = 64 };

typedef struct packer {
    sheet *sheet;
    arena scratch;
    tile *tiles;
    double area_m2; /* of all tiles */
    keyed *order;
    bitmap room, stencil;
    outline shape;
    lambert_error *error;
} packer;

static size_t least_size(const sheet *s) {
    return LEAST_SIDE * (size_t)ceil(sqrt((double)s->island_count));
}

size_t pack_usual_size(const sheet *s) {
    double area_m2 = 0;
    for (const face *f = s->faces; f < s->faces + s->face_count; f++)
        area_m2 += face_area(s, f) * pow(s->islands[f->island].density, 2);
    double by_area = lesser(sqrt(area_m2) / USUAL_TEXEL_M, MOST_SIZE_BY_AREA);
    double by_count = lesser(sqrt(USUAL_ISLAND_TEXELS * (double)s->island_count), MOST_USUAL_SIZE);
    double wanted = greater(greater(by_area, by_count), 1.5 * (double)least_size(s));
    size_t size = LEAST_USUAL_SIZE;
    while ((double)size < wanted && size < IMAGE_MAX_SIDE)
        size *= 2;
    return size;
}

lambert_status pack_check_size(const sheet *s, lambert_error *error) {
    if (s->size >= least_size(s))
        return LAMBERT_OK;
    return FAIL(error, LAMBERT_BAD_INPUT,
                "%s: its %zu charts do not fit into an atlas of size %zu; try %zu", s->scene->path,
                s->island_count, s->size, pack_usual_size(s));
}

/* ---- One try, with `scale` texels a metre ---- */

static cursor extent_of(const tile *t, point2 scale) {
    return (cursor){(size_t)clamp(round(t->size.x * scale.x), 1, IMAGE_MAX_SIDE),
                    (size_t)clamp(round(t->size.y * scale.y), 1, IMAGE_MAX_SIDE)};
}

static void stretch_face(const face *f, cursor extent, const tile *t, point2 at[3]) {
    for (int k = 0; k < 3; k++)
        at[k] = (point2){(double)t->place.x + 1 + fabs(t->turned - f->at[k].x) * (double)extent.x,
                         (double)t->place.y + 1 + fabs(t->turned - f->at[k].y) * (double)extent.y};
}

/* It reaches a little further than the padding will, to allow for rounding. */
static lambert_status trace_island(packer *p, const island *own, cursor extent) {
    bitmap *map = &p->stencil;
    const double reach = PADDING_REACH + 0.01;
    TRY(bitmap_reset(map, extent.x + 2, extent.y + 2, &p->scratch, p->error));
    for (size_t i = own->first; i < own->first + own->count; i++) {
        point2 t[3];
        stretch_face(&p->sheet->faces[i], extent, &(tile){0}, t);
        for (run y = rows_reached(t, reach, map->height); y.first < y.end; y.first++)
            bitmap_set(map, y.first, columns_reached(t, y.first, reach, map->width));
    }
    return outline_trace(map, &p->shape, &p->scratch, p->error);
}

static bool is_sparse(const tile *t) {
    return t->area_m2 < SPARSE_SHARE * t->size.x * t->size.y;
}

/* A sparse outline is also tried upside down, so that triangles interlock. */
static bool place_outline(packer *p, tile *t, cursor *at) {
    cursor other = *at;
    bool found = room_find(&p->room, &p->shape, SIZE_MAX, at);
    t->turned = false;
    if (is_sparse(t)) {
        outline_turn(&p->shape);
        t->turned = room_find(&p->room, &p->shape, at->y + 1, &other) &&
                    (!found || other.y < at->y || other.x < at->x);
        if (t->turned)
            *at = other;
        else
            outline_turn(&p->shape);
    }
    t->place = *at;
    if (found || t->turned)
        room_take(&p->room, &p->shape, *at);
    return found || t->turned;
}

/* Ascends as islands get smaller. The upper half is a class of like sizes. */
static uint64_t order_key(cursor extent) {
    uint64_t by_height = (uint64_t)(64 - 3 * log2((double)extent.y + 2));
    uint64_t by_width = (uint64_t)(64 - log2((double)extent.x + 2));
    return by_height << 40 | by_width << 32 | (IMAGE_MAX_SIDE - extent.y) << 16 |
           (IMAGE_MAX_SIDE - extent.x);
}

static lambert_status try_scale(packer *p, point2 scale, bool *fits) {
    const sheet *s = p->sheet;
    *fits = true;
    for (uint32_t i = 0; i < s->island_count; i++) {
        cursor extent = extent_of(&p->tiles[i], scale);
        *fits &= max_size(extent.x, extent.y) + 2 <= s->size;
        p->order[i] = (keyed){order_key(extent), i};
    }
    TRY(sort_keyed(p->order, s->island_count, p->error));
    TRY(bitmap_reset(&p->room, s->size, s->size, &p->scratch, p->error));
    cursor at = {0, 0};
    for (size_t i = 0; i < s->island_count && *fits; i++) {
        uint32_t index = p->order[i].value;
        if (i < THOROUGH_ISLANDS || p->order[i].key >> 32 != p->order[i - 1].key >> 32)
            at = (cursor){0, 0};
        TRY(trace_island(p, &s->islands[index], extent_of(&p->tiles[index], scale)));
        *fits = place_outline(p, &p->tiles[index], &at);
    }
    return LAMBERT_OK;
}

/* ---- The search ---- */

/* Moves a scale that fits towards one that does not, until they are within 2 %. */
static lambert_status bisect(packer *p, point2 *scale, point2 beyond) {
    for (int i = 0; i < 16 && (beyond.x > 1.02 * scale->x || beyond.y > 1.02 * scale->y); i++) {
        point2 middle = {(scale->x + beyond.x) / 2, (scale->y + beyond.y) / 2};
        bool fits;
        TRY(try_scale(p, middle, &fits));
        *(fits ? scale : &beyond) = middle;
    }
    return LAMBERT_OK;
}

static lambert_status find_scale(packer *p, point2 *scale) {
    double full = (double)p->sheet->size / sqrt(p->area_m2);
    *scale = (point2){0, 0};
    TRY(bisect(p, scale, (point2){full, full}));
    if (scale->x * scale->y >= GOOD_FILL * full * full || scale->x == 0)
        return LAMBERT_OK;
    TRY(bisect(p, scale,
               (point2){scale->x, lesser(full * full / scale->x, MOST_STRETCH * scale->x)}));
    return bisect(p, scale,
                  (point2){lesser(full * full / scale->y, MOST_STRETCH * scale->y), scale->y});
}

static lambert_status make_tiles(packer *p) {
    const sheet *s = p->sheet;
    TRY(ALLOCATE(&p->scratch, p->tiles, s->island_count, p->error));
    TRY(ALLOCATE(&p->scratch, p->order, s->island_count, p->error));
    p->area_m2 = 0;
    for (size_t i = 0; i < s->island_count; i++) {
        p->tiles[i] = tile_make(s, &s->islands[i]);
        p->area_m2 += p->tiles[i].area_m2;
    }
    return LAMBERT_OK;
}

/* Makes a new island of the faces in the right half of one, unless those are all or none. */
static lambert_status halve(sheet *s, size_t index, lambert_error *error) {
    island own = s->islands[index];
    size_t moved = 0;
    for (face *f = &s->faces[own.first]; f < &s->faces[own.first + own.count]; f++)
        if (f->at[0].x + f->at[1].x + f->at[2].x > 1.5 && moved + 1 < own.count) {
            f->island = (uint32_t)s->island_count;
            moved++;
        }
    TRY(RESERVE(s->memory, s->islands, s->island_count + 1, error));
    s->islands[s->island_count] = own;
    s->island_count += moved > 0;
    return LAMBERT_OK;
}

/* Rings and ragged islands leave holes that the others may be too large to fill. Every other one is
 * halved, for a mix of sizes. */
static lambert_status halve_sparse_islands(packer *p) {
    sheet *s = p->sheet;
    size_t count = s->island_count, seen = 0;
    for (size_t i = count; i-- > 0 && least_size(s) + LEAST_SIDE <= s->size;) {
        const tile *t = &p->tiles[i];
        if (is_sparse(t) && t->size.x * t->size.y > LARGE_SHARE * p->area_m2 && seen++ % 2 == 0)
            TRY(halve(s, i, p->error));
    }
    return s->island_count > count ? sheet_sort(s, p->error) : LAMBERT_OK;
}

/* Gives `packed` a copy of the islands, and of the faces in their places. */
static lambert_status settle(packer *p, point2 scale, sheet *packed) {
    const sheet *s = p->sheet;
    bool fits;
    TRY(try_scale(p, scale, &fits));
    *packed = *s;
    TRY(ALLOCATE(s->memory, packed->faces, s->face_count, p->error));
    TRY(ALLOCATE(s->memory, packed->islands, s->island_count, p->error));
    memcpy(packed->islands, s->islands, s->island_count * sizeof *s->islands);
    for (size_t i = 0; i < s->face_count; i++) {
        const tile *t = &p->tiles[s->faces[i].island];
        packed->faces[i] = s->faces[i];
        stretch_face(&s->faces[i], extent_of(t, scale), t, packed->faces[i].at);
    }
    return LAMBERT_OK;
}

static lambert_status pack_all(packer *p) {
    sheet *s = p->sheet, best = *s;
    TRY(pack_check_size(s, p->error));
    double best_fill = -1;
    for (int round = 0;; round++) {
        point2 scale;
        TRY(make_tiles(p));
        TRY(find_scale(p, &scale));
        double fill = scale.x * scale.y * p->area_m2 / (double)(s->size * s->size);
        if (fill > best_fill)
            TRY(settle(p, scale, &best));
        best_fill = greater(best_fill, fill);
        size_t count = s->island_count;
        if (best_fill < LEAST_FILL && round < MOST_HALVINGS)
            TRY(halve_sparse_islands(p));
        if (s->island_count == count)
            break;
    }
    *s = best;
    return LAMBERT_OK;
}

lambert_status pack_islands(sheet *s, lambert_error *error) {
    packer p = {.sheet = s, .error = error};
    lambert_status status = pack_all(&p);
    arena_release(&p.scratch);
    return status;
}
