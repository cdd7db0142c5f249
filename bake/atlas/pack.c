/* Atlas packing by first fit on an occupancy bitmap, with a secant search for the scale. Each
 * island is stretched to whole texels and takes the first place where its padded mask fits, tallest
 * first, so small islands fill the holes of large ones. */
#include <string.h>

#include "bake/atlas/atlas.h"
#include "base/sort.h"
#include "base/threads.h"
#include "image/image.h"

#define DEFAULT_TEXEL_M 0.025
enum { MIN_DEFAULT_SIZE = 512, MAX_SIZE_BY_AREA = 2048, MAX_DEFAULT_SIZE = 4096 };
enum { DEFAULT_ISLAND_TEXELS = 100 };

/* An island is at least one texel, with padding on both sides. */
enum { MIN_SIDE = 3 };

/* The margin around each island is 1 texel, or as much as bilinear filtering of the first or second
 * mipmap reads. Multisampling needs the first too, since it shades a pixel's centre even beyond an
 * edge. In an atlas of a default size, the first may take this fraction, and the second half of it.
 */
#define MIPMAP_FRACTION 0.3
enum { MIPMAP_MARGIN = 3 };

/* An atlas that is less full than GOOD_FILL is stretched along each axis separately. */
#define GOOD_FILL 0.7
#define MAX_STRETCH 16

/* Where islands with their margins take these fractions of an atlas's texels and rows, it is full
 * however wide the margins are. The search for the scale starts there. */
#define FULL_OCCUPANCY 0.85
#define FULL_ROWS 0.94

/* An island is sparse if it covers less than this fraction of its rectangle. */
#define SPARSE_FRACTION 0.9

/* While an atlas is less full than MIN_FILL, sparse islands above LARGE_FRACTION of the total area
 * are halved. */
#define MIN_FILL 0.65
#define LARGE_FRACTION 0.01
enum { MAX_HALVINGS = 8 };

/* The first islands search the whole atlas; later ones resume from the last of their size class. */
enum { FULL_SEARCH_ISLANDS = 64 };

/* ---- The occupancy bitmap ---- */

/* One bit a texel, set where the texel is occupied. */
typedef struct bitmap {
    size_t width, height, row_words;
    uint64_t *words;
} bitmap;

typedef struct row_span {
    size_t row;
    span columns;
} row_span;

/* The texels that an island needs, run-length encoded. */
typedef struct island_mask {
    size_t width, height, count;
    row_span *spans;
} island_mask;

typedef struct point2i {
    size_t x, y;
} point2i;

/* Each row ends with words that stay empty, so that a search may read past its last texel. */
static bitmap bitmap_of(size_t width, size_t height, size_t spare_words) {
    return (bitmap){width, height, .row_words = divide_up(width, 64) + spare_words};
}

static size_t word_count(const bitmap *map) {
    return map->row_words * map->height;
}

static void bitmap_set(bitmap *map, size_t row, span columns) {
    for (size_t x = columns.first; x < columns.end; x = (x | 63) + 1) {
        size_t count = min_size(columns.end - x, 64);
        map->words[row * map->row_words + x / 64] |= UINT64_MAX >> (64 - count) << x % 64;
    }
}

/* The first of the columns whose bit is `wanted`, or `columns.end`. */
static size_t find_bit(const bitmap *map, size_t row, span columns, bool wanted) {
    const uint64_t *words = &map->words[row * map->row_words];
    for (size_t x = columns.first; x < columns.end; x = (x | 63) + 1) {
        uint64_t bits = (wanted ? words[x / 64] : ~words[x / 64]) >> x % 64;
        if (bits)
            return min_size(x + (size_t)__builtin_ctzll(bits), columns.end);
    }
    return columns.end;
}

static lambert_status mask_from_bitmap(const bitmap *map, island_mask *mask, arena *memory,
                                       lambert_error *error) {
    *mask = (island_mask){map->width, map->height, 0, mask->spans};
    for (size_t row = 0; row < map->height; row++)
        for (size_t x = 0; (x = find_bit(map, row, (span){x, map->width}, true)) < map->width;) {
            size_t end = find_bit(map, row, (span){x, map->width}, false);
            TRY(APPEND(memory, mask->spans, mask->count, error, (row_span){row, {x, end}}));
            x = end;
        }
    return LAMBERT_OK;
}

static void rotate_mask(island_mask *mask) {
    for (row_span *part = mask->spans; part < mask->spans + mask->count; part++)
        *part = (row_span){mask->height - 1 - part->row,
                           {mask->width - part->columns.end, mask->width - part->columns.first}};
}

static span shifted(const row_span *part, size_t x) {
    return (span){part->columns.first + x, part->columns.end + x};
}

enum { SEARCH_WORDS = 2 };

/* Sets bit i if a span would meet an occupied texel with its mask i columns to the right of `at`.
 */
static uint64_t add_collisions(const bitmap *occupied, const row_span *part, point2i at,
                               uint64_t found) {
    const uint64_t *row = &occupied->words[(at.y + part->row) * occupied->row_words];
    span columns = shifted(part, at.x);
    for (size_t x = columns.first; x < columns.end && ~found; x += 64) {
        const uint64_t *words = row + x / 64;
        uint64_t low = words[0] >> x % 64 | words[1] << 1 << (63 - x % 64);
        uint64_t high = words[1] >> x % 64 | words[2] << 1 << (63 - x % 64);
        size_t count = low | high ? min_size(columns.end - x, 64) : 0;
        for (size_t done = 1; done < count && ~low;) {
            size_t step = min_size(done, count - done);
            low |= low >> step | high << (64 - step);
            high |= high >> step;
            done += step;
        }
        found |= low;
    }
    return found;
}

/* Tries 64 columns at once. Spans far apart rule out most, so they are taken from both ends. */
static bool find_in_row(const bitmap *occupied, const island_mask *mask, point2i *at) {
    for (; at->x + mask->width <= occupied->width; at->x += 64) {
        size_t places = occupied->width - mask->width - at->x + 1;
        uint64_t taken = places < 64 ? UINT64_MAX << places : 0;
        for (size_t i = 0; i < mask->count && ~taken; i++)
            taken = add_collisions(occupied, &mask->spans[i % 2 ? mask->count - 1 - i / 2 : i / 2],
                                   *at, taken);
        if (~taken) {
            at->x += (size_t)__builtin_ctzll(~taken);
            return true;
        }
    }
    return false;
}

/* Advances `at`, in reading order, to the first place before row `end` where a mask fits. */
static bool find_place(const bitmap *occupied, const island_mask *mask, size_t end, point2i *at) {
    for (; at->y < end && at->y + mask->height <= occupied->height; *at = (point2i){0, at->y + 1})
        if (find_in_row(occupied, mask, at))
            return true;
    return false;
}

static void occupy(bitmap *occupied, const island_mask *mask, point2i at) {
    for (const row_span *part = mask->spans; part < mask->spans + mask->count; part++)
        bitmap_set(occupied, at.y + part->row, shifted(part, at.x));
}

/* ---- Bounding rectangles ---- */

typedef struct island_rect {
    point2 size;    /* m, times the island's density */
    double area_m2; /* of the faces, times the square of the density */
} island_rect;

/* The edges of this many faces are tried as an island's horizontal axis. */
enum { TRIED_FACES = 8 };

static box3 project_island(const lightmap_mesh *lm, const island *own, const projection *axes) {
    box3 bounds = box_empty();
    for (face *f = &lm->faces[own->first]; f < &lm->faces[own->first + own->count]; f++)
        for (int k = 0; k < 3; k++) {
            f->uv[k] = project(axes, face_corner(lm, f, k));
            bounds = box_include(bounds, (vec3){f->uv[k].x, f->uv[k].y, 0});
        }
    return bounds;
}

/* The projection that gives the smallest rectangle, with the long side horizontal. */
static projection choose_projection(const lightmap_mesh *lm, const island *own) {
    projection best = {0};
    double least = HUGE_VAL;
    size_t tried = min_size(own->count, TRIED_FACES);
    for (size_t i = 0; i < 3 * tried; i++) {
        const face *f = &lm->faces[own->first + i / 3 * own->count / tried];
        projection axes = projection_along(lm, f, (int)(i % 3), own->normal);
        vec3 size = box_size(project_island(lm, own, &axes));
        if (size.x * size.y >= 0.999 * least)
            continue;
        least = size.x * size.y;
        best = size.x >= size.y ? axes
                                : (projection){axes.origin, axes.down, vec_scale(axes.right, -1)};
    }
    return best;
}

/* Finds an island's rectangle, and sets the faces' UVs to run from 0 to 1 across it. */
static island_rect find_rect(const lightmap_mesh *lm, const island *own) {
    projection axes = choose_projection(lm, own);
    box3 bounds = project_island(lm, own, &axes);
    vec3 size = vec_add(box_size(bounds), (vec3){1e-30, 1e-30, 0});
    island_rect rect = {.size = {size.x * own->density, size.y * own->density}};
    for (face *f = &lm->faces[own->first]; f < &lm->faces[own->first + own->count]; f++) {
        for (point2 *p = f->uv; p < f->uv + 3; p++)
            *p = (point2){(p->x - bounds.min.x) / size.x, (p->y - bounds.min.y) / size.y};
        rect.area_m2 +=
            fabs(doubled_area(f->uv[0], f->uv[1], f->uv[2])) / 2 * rect.size.x * rect.size.y;
    }
    return rect;
}

/* ---- The size of the atlas ---- */

static size_t smallest_size(const lightmap_mesh *lm) {
    return MIN_SIDE * (size_t)ceil(sqrt((double)lm->island_count));
}

size_t pack_default_size(const lightmap_mesh *lm) {
    double area_m2 = 0, least_texels = 0;
    for (const island *own = lm->islands; own < lm->islands + lm->island_count; own++)
        least_texels += own->density > LOW_DENSITY ? DEFAULT_ISLAND_TEXELS : MIN_SIDE * MIN_SIDE;
    for (const face *f = lm->faces; f < lm->faces + lm->face_count; f++)
        area_m2 += face_area(lm, f) * pow(lm->islands[f->island].density, 2);
    double by_area = lesser(sqrt(area_m2) / DEFAULT_TEXEL_M, MAX_SIZE_BY_AREA);
    double by_count = lesser(sqrt(least_texels), MAX_DEFAULT_SIZE);
    double wanted = greater(greater(by_area, by_count), 1.5 * (double)smallest_size(lm));
    size_t size = MIN_DEFAULT_SIZE;
    while ((double)size < wanted && size < IMAGE_MAX_SIDE)
        size *= 2;
    return size;
}

lambert_status pack_check_size(const lightmap_mesh *lm, lambert_error *error) {
    if (lm->size >= smallest_size(lm))
        return LAMBERT_OK;
    return FAIL(error, LAMBERT_BAD_INPUT,
                "%s: its %zu islands do not fit into an atlas of size %zu; try %zu",
                lm->scene->path, lm->island_count, lm->size, pack_default_size(lm));
}

/* ---- One trial ----
 * The islands go into a strip as wide as the atlas, so that the rows they take tell how far off the
 * scale is. */

enum { STRIP_ATLASES = 2 };

typedef struct placement {
    point2i corner;
    bool rotated; /* by 180 degrees */
} placement;

typedef struct layout {
    point2 scale;          /* texels a metre */
    size_t rows, texels;   /* that the masks take */
    placement *placements; /* by island */
} layout;

typedef struct packer {
    lightmap_mesh *mesh;
    arena scratch;
    island_rect *rects;
    double area_m2; /* of all islands */
    point2 sides_m; /* the sums of the rectangles' sides */
    size_t margin;  /* texels on each side of an island */
    keyed *order;
    bitmap occupied;
    bitmap *stencils; /* by island */
    uint64_t *stencil_words;
    island_mask mask;
    layout trial, fitting; /* the latter has no rows until one fits */
    lambert_error *error;
} packer;

static point2i extent_of(const island_rect *rect, point2 scale) {
    return (point2i){(size_t)clamp(round(rect->size.x * scale.x), 1, IMAGE_MAX_SIDE),
                     (size_t)clamp(round(rect->size.y * scale.y), 1, IMAGE_MAX_SIDE)};
}

static void stretch_face(const packer *p, const face *f, point2i extent, placement place,
                         point2 at[3]) {
    for (int k = 0; k < 3; k++)
        at[k] = (point2){(double)(place.corner.x + p->margin) +
                             fabs(place.rotated - f->uv[k].x) * (double)extent.x,
                         (double)(place.corner.y + p->margin) +
                             fabs(place.rotated - f->uv[k].y) * (double)extent.y};
}

/* Rasterises an island's mask, a little wider than its margin to allow for rounding. */
static void rasterise_island(const packer *p, const island *own, bitmap *map) {
    double reach = PADDING_REACH + (double)(p->margin - 1) + 0.01;
    point2i extent = {map->width - 2 * p->margin, map->height - 2 * p->margin};
    memset(map->words, 0, word_count(map) * sizeof *map->words);
    for (size_t i = own->first; i < own->first + own->count; i++) {
        point2 uv[3];
        stretch_face(p, &p->mesh->faces[i], extent, (placement){0}, uv);
        for (span y = rows_reached(uv, reach, map->height); y.first < y.end; y.first++)
            bitmap_set(map, y.first, columns_reached(uv, y.first, reach, map->width));
    }
}

static lambert_status rasterise_islands(packer *p) {
    const lightmap_mesh *lm = p->mesh;
    size_t words = 0;
    for (size_t i = 0; i < lm->island_count; i++)
        words += word_count(&p->stencils[i]);
    TRY(RESERVE(&p->scratch, p->stencil_words, words, p->error));
    for (size_t i = 0, first = 0; i < lm->island_count; first += word_count(&p->stencils[i++]))
        p->stencils[i].words = p->stencil_words + first;
    IN_PARALLEL(32 * lm->face_count)
    for (size_t i = 0; i < lm->island_count; i++) {
        size_t last = lm->island_count - 1 - i; /* the early islands have the most faces */
        rasterise_island(p, &lm->islands[last], &p->stencils[last]);
    }
    return LAMBERT_OK;
}

static bool is_sparse(const island_rect *rect) {
    return rect->area_m2 < SPARSE_FRACTION * rect->size.x * rect->size.y;
}

/* A sparse island is also tried upside down, so that triangles interlock. */
static bool place_island(packer *p, size_t index, point2i *at) {
    point2i other = *at;
    bool found = find_place(&p->occupied, &p->mask, SIZE_MAX, at), rotated = false;
    if (is_sparse(&p->rects[index])) {
        rotate_mask(&p->mask);
        rotated = find_place(&p->occupied, &p->mask, at->y + 1, &other) &&
                  (!found || other.y < at->y || other.x < at->x);
        if (rotated)
            *at = other;
        else
            rotate_mask(&p->mask);
    }
    if (!found && !rotated)
        return false;
    occupy(&p->occupied, &p->mask, *at);
    p->trial.placements[index] = (placement){*at, rotated};
    p->trial.rows = max_size(p->trial.rows, at->y + p->mask.height);
    for (const row_span *part = p->mask.spans; part < p->mask.spans + p->mask.count; part++)
        p->trial.texels += part->columns.end - part->columns.first;
    return true;
}

/* The key grows as islands get smaller. Its upper 32 bits are the size class. */
static uint64_t order_key(point2i extent) {
    uint64_t by_height = (uint64_t)(64 - 3 * log2((double)extent.y + 2));
    uint64_t by_width = (uint64_t)(64 - log2((double)extent.x + 2));
    return by_height << 40 | by_width << 32 | (IMAGE_MAX_SIDE - extent.y) << 16 |
           (IMAGE_MAX_SIDE - extent.x);
}

/* Fills the packer's `trial`. Islands that do not fit even into the strip take all its rows. */
static lambert_status try_scale(packer *p, point2 scale) {
    const lightmap_mesh *lm = p->mesh;
    bool fits = true;
    p->trial = (layout){scale, .placements = p->trial.placements};
    for (uint32_t i = 0; i < lm->island_count; i++) {
        point2i extent = extent_of(&p->rects[i], scale);
        fits &= max_size(extent.x, extent.y) + 2 * p->margin <= lm->size;
        p->stencils[i] = bitmap_of(extent.x + 2 * p->margin, extent.y + 2 * p->margin, 0);
        p->order[i] = (keyed){order_key(extent), i};
    }
    TRY(sort_keyed(p->order, lm->island_count, p->error));
    if (fits)
        TRY(rasterise_islands(p));
    memset(p->occupied.words, 0, word_count(&p->occupied) * sizeof *p->occupied.words);
    point2i at = {0, 0};
    for (size_t i = 0; i < lm->island_count && fits; i++) {
        if (i < FULL_SEARCH_ISLANDS || p->order[i].key >> 32 != p->order[i - 1].key >> 32)
            at = (point2i){0, 0};
        TRY(mask_from_bitmap(&p->stencils[p->order[i].value], &p->mask, &p->scratch, p->error));
        fits = place_island(p, p->order[i].value, &at);
    }
    p->trial.rows = fits ? p->trial.rows : p->occupied.height;
    return LAMBERT_OK;
}

/* ---- The search ---- */

/* The search ends with a full atlas, or within this factor of a scale that does not fit. */
#define SCALE_STEP 1.02
enum { MAX_TRIALS = 16 };

/* About the texels that the islands take with their margins. */
static double padded_texels(const packer *p, point2 scale) {
    double margins = 2 * (double)p->margin;
    return p->area_m2 * scale.x * scale.y +
           margins * (p->sides_m.x * scale.x + p->sides_m.y * scale.y) +
           margins * margins * (double)p->mesh->island_count;
}

static bool is_full(const packer *p) {
    double size = (double)p->mesh->size;
    return (double)p->fitting.texels > FULL_OCCUPANCY * size * size &&
           (double)p->fitting.rows > FULL_ROWS * size;
}

static point2 midway(point2 a, point2 b) {
    return (point2){(a.x + b.x) / 2, (a.y + b.y) / 2};
}

static bool exceeds(point2 a, point2 b, double factor) {
    return a.x > factor * b.x || a.y > factor * b.y;
}

/* The scale between two others at which the islands would take so many texels. */
static point2 scale_for(const packer *p, double texels, point2 low, point2 high) {
    for (int i = 0; i < 32; i++)
        *(padded_texels(p, midway(low, high)) < texels ? &low : &high) = midway(low, high);
    return low;
}

/* Raises the fitting scale towards one that does not fit. Each trial tells the texels that the
 * atlas can hold, and aims a little lower. Where that gives no new scale, the search bisects. */
static lambert_status raise_scale(packer *p, point2 beyond) {
    double size = (double)p->mesh->size, texels = SCALE_STEP * FULL_OCCUPANCY * size * size;
    for (int i = 0; i < MAX_TRIALS && !is_full(p) && exceeds(beyond, p->fitting.scale, SCALE_STEP);
         i++) {
        point2 scale = scale_for(p, texels, p->fitting.scale, beyond);
        if (!exceeds(scale, p->fitting.scale, sqrt(SCALE_STEP)) || !exceeds(beyond, scale, 1.002))
            scale = midway(p->fitting.scale, beyond);
        TRY(try_scale(p, scale));
        double rows = (double)p->trial.rows;
        texels = padded_texels(p, scale) * size / rows / sqrt(SCALE_STEP);
        if (rows > size) {
            beyond = scale;
            continue;
        }
        layout spare = p->fitting;
        p->fitting = p->trial;
        p->trial = spare;
    }
    return LAMBERT_OK;
}

/* The fraction of the atlas that the faces cover. */
static double fill_of(const packer *p) {
    point2 scale = p->fitting.scale;
    return scale.x * scale.y * p->area_m2 / (double)(p->mesh->size * p->mesh->size);
}

static lambert_status find_layout(packer *p) {
    double full = (double)p->mesh->size / sqrt(p->area_m2);
    const point2 *scale = &p->fitting.scale;
    p->fitting = (layout){.placements = p->fitting.placements};
    TRY(raise_scale(p, (point2){full, full}));
    if (p->fitting.rows == 0) {
        TRY(try_scale(p, *scale));
        p->fitting = p->trial;
        return LAMBERT_OK;
    }
    if (fill_of(p) >= GOOD_FILL)
        return LAMBERT_OK;
    TRY(raise_scale(p, (point2){scale->x, lesser(full * full / scale->x, MAX_STRETCH * scale->x)}));
    return raise_scale(p,
                       (point2){lesser(full * full / scale->y, MAX_STRETCH * scale->y), scale->y});
}

static size_t choose_margin(const packer *p) {
    double size = (double)p->mesh->size;
    double perimeter = 2 * (p->sides_m.x + p->sides_m.y) * size / sqrt(p->area_m2);
    for (size_t level = 2; level > 0 && size >= MIN_DEFAULT_SIZE; level--) {
        size_t margin = MIPMAP_MARGIN * level;
        double corners = 4 * (double)(margin * margin * p->mesh->island_count);
        if (perimeter * (double)(margin - 1) + corners <
            MIPMAP_FRACTION / (double)level * size * size)
            return margin;
    }
    return 1;
}

static lambert_status find_rects(packer *p) {
    const lightmap_mesh *lm = p->mesh;
    TRY(ALLOCATE(&p->scratch, p->rects, lm->island_count, p->error));
    TRY(ALLOCATE(&p->scratch, p->order, lm->island_count, p->error));
    TRY(ALLOCATE(&p->scratch, p->stencils, lm->island_count, p->error));
    TRY(ALLOCATE(&p->scratch, p->trial.placements, lm->island_count, p->error));
    TRY(ALLOCATE(&p->scratch, p->fitting.placements, lm->island_count, p->error));
    IN_PARALLEL(32 * lm->face_count)
    for (size_t i = 0; i < lm->island_count; i++) {
        size_t last = lm->island_count - 1 - i;
        p->rects[last] = find_rect(lm, &lm->islands[last]);
    }
    p->area_m2 = p->sides_m.x = p->sides_m.y = 0;
    for (const island_rect *rect = p->rects; rect < p->rects + lm->island_count; rect++) {
        p->area_m2 += rect->area_m2;
        p->sides_m = (point2){p->sides_m.x + rect->size.x, p->sides_m.y + rect->size.y};
    }
    p->margin = choose_margin(p);
    return LAMBERT_OK;
}

/* Moves the faces in the right half of an island to a new island. At least one face stays. */
static lambert_status halve(lightmap_mesh *lm, size_t index, lambert_error *error) {
    island own = lm->islands[index];
    size_t moved = 0;
    for (face *f = &lm->faces[own.first]; f < &lm->faces[own.first + own.count]; f++)
        if (f->uv[0].x + f->uv[1].x + f->uv[2].x > 1.5 && moved + 1 < own.count) {
            f->island = (uint32_t)lm->island_count;
            moved++;
        }
    TRY(RESERVE(lm->memory, lm->islands, lm->island_count + 1, error));
    lm->islands[lm->island_count] = own;
    lm->island_count += moved > 0;
    return LAMBERT_OK;
}

/* Rings and ragged islands leave holes that other islands may be too large to fill. Every second
 * such island is halved, for a mix of sizes. */
static lambert_status halve_sparse_islands(packer *p) {
    lightmap_mesh *lm = p->mesh;
    size_t count = lm->island_count, seen = 0;
    for (size_t i = count; i-- > 0 && smallest_size(lm) + MIN_SIDE <= lm->size;) {
        const island_rect *rect = &p->rects[i];
        if (is_sparse(rect) && rect->size.x * rect->size.y > LARGE_FRACTION * p->area_m2 &&
            seen++ % 2 == 0)
            TRY(halve(lm, i, p->error));
    }
    return lm->island_count > count ? lightmap_mesh_sort(lm, p->error) : LAMBERT_OK;
}

/* Writes a copy of the mesh to `packed`, with the faces' final UVs. */
static lambert_status apply_layout(packer *p, lightmap_mesh *packed) {
    const lightmap_mesh *lm = p->mesh;
    *packed = *lm;
    TRY(ALLOCATE(lm->memory, packed->faces, lm->face_count, p->error));
    TRY(ALLOCATE(lm->memory, packed->islands, lm->island_count, p->error));
    memcpy(packed->islands, lm->islands, lm->island_count * sizeof *lm->islands);
    IN_PARALLEL(lm->face_count)
    for (size_t i = 0; i < lm->face_count; i++) {
        size_t own = lm->faces[i].island;
        packed->faces[i] = lm->faces[i];
        stretch_face(p, &lm->faces[i], extent_of(&p->rects[own], p->fitting.scale),
                     p->fitting.placements[own], packed->faces[i].uv);
    }
    return LAMBERT_OK;
}

static lambert_status pack_all(packer *p) {
    lightmap_mesh *lm = p->mesh, best = *lm;
    TRY(pack_check_size(lm, p->error));
    p->occupied = bitmap_of(lm->size, STRIP_ATLASES * lm->size, SEARCH_WORDS);
    TRY(ALLOCATE(&p->scratch, p->occupied.words, word_count(&p->occupied), p->error));
    double best_fill = -1;
    for (int round = 0;; round++) {
        TRY(find_rects(p));
        TRY(find_layout(p));
        if (fill_of(p) > best_fill)
            TRY(apply_layout(p, &best));
        best_fill = greater(best_fill, fill_of(p));
        size_t count = lm->island_count;
        if (best_fill < MIN_FILL && !is_full(p) && round < MAX_HALVINGS)
            TRY(halve_sparse_islands(p));
        if (lm->island_count == count)
            break;
    }
    *lm = best;
    return LAMBERT_OK;
}

lambert_status pack_islands(lightmap_mesh *lm, lambert_error *error) {
    packer p = {.mesh = lm, .error = error};
    lambert_status status = pack_all(&p);
    arena_release(&p.scratch);
    return status;
}
