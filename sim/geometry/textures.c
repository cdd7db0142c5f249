#include "sim/geometry/textures.h"

#include "base/deduplicate.h"
#include "scene/material/surface.h"

_Static_assert(MAP_COLOR == COLOR_MAP && MAP_EMISSION == EMISSION_MAP && MAP_OPACITY == OPACITY_MAP,
               "the kernels number the maps as the scene does");
_Static_assert(WRAP_REPEAT == TEXTURE_REPEATS && WRAP_MIRROR == TEXTURE_MIRRORS,
               "and the ways to wrap");
_Static_assert(MAX_IMAGE_SIDE == 1 << (TEXTURE_LEVELS - 1), "the last level is one texel");

/* Textures leave the rest of the device's memory to the patches. */
#define MOST_MEMORY_SHARE 0.5

/* An image as one kind of map reads it. */
typedef struct sheet {
    const scene_image *image;
    bool of_opacity;
    float ceiling;
    texture_map stored; /* its size and levels */
} sheet;

typedef struct sheet_list {
    sheet *sheets;
    size_t count;
    const sheet **of_map; /* by material, then kind; NULL where there is no image */
} sheet_list;

typedef struct level {
    uint width, height;
    uint *texels;
} level;

/* ---- Levels ---- */

static uint root_of(double value) {
    return (uint)(sqrt(value) * TEXEL_STEPS + 0.5);
}

static uint texel_of(uint red, uint green, uint blue) {
    return red | green << TEXEL_BITS | blue << 2 * TEXEL_BITS;
}

static vec3 color_of(uint texel) {
    double r = texel & TEXEL_STEPS, g = texel >> TEXEL_BITS & TEXEL_STEPS;
    double b = texel >> 2 * TEXEL_BITS;
    return vec_scale((vec3){r * r, g * g, b * b}, 1.0 / (TEXEL_STEPS * TEXEL_STEPS));
}

static void fill_finest(const sheet *s, uint *texels) {
    const scene_image *image = s->image;
    uint roots[COUNT_OF(image->linear)];
    for (size_t code = 0; code < COUNT_OF(roots); code++)
        roots[code] = root_of(lesser(image->linear[code], s->ceiling));
    for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
        image_texel t = image->texels[i];
        texels[i] = s->of_opacity ? root_of(texel_value(image, t).a)
                                  : texel_of(roots[t.r], roots[t.g], roots[t.b]);
    }
}

static level halved(level fine) {
    return (level){fine.width > 1 ? fine.width / 2 : 1, fine.height > 1 ? fine.height / 2 : 1,
                   fine.texels};
}

/* The share of coarse texel `outer` that fine texel `inner` covers. Odd sizes make thirds. */
static double overlap(uint inner, uint fine_size, uint outer, uint coarse_size) {
    double ratio = (double)coarse_size / fine_size;
    return lesser((inner + 1) * ratio, outer + 1) - greater(inner * ratio, outer);
}

static uint mean_under(level fine, level coarse, uint x, uint y) {
    vec3 sum = {0};
    for (uint row = 2 * y; row < fine.height && row < 2 * y + 2 + fine.height % 2; row++) {
        double share = overlap(row, fine.height, y, coarse.height);
        for (uint i = 2 * x; i < fine.width && i < 2 * x + 2 + fine.width % 2; i++)
            sum = vec_step(sum, color_of(fine.texels[(size_t)row * fine.width + i]),
                           share * overlap(i, fine.width, x, coarse.width));
    }
    return texel_of(root_of(sum.x), root_of(sum.y), root_of(sum.z));
}

/* In place: no texel is written before it is read. */
static level shrink(level fine) {
    level coarse = halved(fine);
    for (uint y = 0; y < coarse.height; y++)
        for (uint x = 0; x < coarse.width; x++)
            coarse.texels[(size_t)y * coarse.width + x] = mean_under(fine, coarse, x, y);
    return coarse;
}

static lambert_status write_sheet(device_buffer *texels, const sheet *s, uint *room,
                                  lambert_error *error) {
    level l = {s->image->width, s->image->height, room};
    fill_finest(s, room);
    while (l.width > s->stored.width || l.height > s->stored.height)
        l = shrink(l);
    for (uint i = 0; i < s->stored.level_count; i++, l = shrink(l))
        TRY(buffer_write(texels, s->stored.levels[i], (size_t)l.width * l.height, room, error));
    return LAMBERT_OK;
}

/* ---- Layout ---- */

/* Gives every level with no side above `longest` a place, and returns the number of texels. */
static uint64_t lay_out(const sheet_list *list, uint longest) {
    uint64_t total = 0;
    for (sheet *s = list->sheets; s < list->sheets + list->count; s++) {
        level l = {s->image->width, s->image->height, NULL};
        while (l.width > longest || l.height > longest)
            l = halved(l);
        s->stored = (texture_map){.width = l.width, .height = l.height};
        for (bool is_last = false; !is_last; l = halved(l)) {
            s->stored.levels[s->stored.level_count++] = (uint)total;
            total += (uint64_t)l.width * l.height;
            is_last = s->of_opacity || l.width * l.height == 1;
        }
    }
    return total;
}

static size_t fit(const job *j, const sheet_list *list) {
    device_memory memory = device_memory_use(j->device);
    double bytes =
        lesser((double)memory.max_buffer_bytes, MOST_MEMORY_SHARE * (double)memory.free_bytes);
    uint64_t room = (uint64_t)lesser(bytes / sizeof(uint), UINT32_MAX);
    uint longest = MAX_IMAGE_SIDE;
    while (longest > 1 && lay_out(list, longest) > room)
        longest /= 2;
    if (longest < MAX_IMAGE_SIDE)
        report_warning(&j->listener,
                       "the textures do not fit on the device; they are reduced to at most %u "
                       "pixels a side",
                       longest);
    return (size_t)lay_out(list, longest);
}

/* `s` is NULL if there is no image. Smaller levels would mix in the colours of a cut-out's holes.
 */
static texture_map map_from(const sheet *s, const scene_material *m, map_kind kind) {
    texture_map map = s ? s->stored : (texture_map){0};
    color4 mean = material_map_mean(m, kind);
    map.mean = kind == MAP_OPACITY ? (xyz){mean.a, 0, 0} : (xyz){mean.r, mean.g, mean.b};
    map.wrap[0] = m->maps[kind].wrap[0];
    map.wrap[1] = m->maps[kind].wrap[1];
    map.is_nearest = m->maps[kind].is_nearest;
    if (s && m->maps[MAP_OPACITY].image)
        map.level_count = 1;
    return map;
}

/* What tells sheets apart, without padding. */
typedef struct sheet_key {
    uint64_t image;
    uint32_t of_opacity;
    float ceiling;
} sheet_key;

static lambert_status list_sheets(const lambert_scene *scene, sheet_list *list, arena *scratch,
                                  lambert_error *error) {
    size_t map_count = MAP_KINDS * scene->material_count;
    sheet_key *keys;
    uint32_t *first;
    *list = (sheet_list){0};
    TRY(ALLOCATE(scratch, list->sheets, map_count, error));
    TRY(ALLOCATE(scratch, list->of_map, map_count, error));
    TRY(ALLOCATE(scratch, keys, map_count, error));
    TRY(ALLOCATE(scratch, first, map_count, error));
    for (size_t i = 0; i < map_count; i++) {
        const scene_material *m = &scene->materials[i / MAP_KINDS];
        map_kind kind = i % MAP_KINDS;
        keys[i] = (sheet_key){(uintptr_t)m->maps[kind].image, kind == MAP_OPACITY,
                              material_texel_limit(m, kind)};
    }
    TRY(find_duplicates(keys, sizeof *keys, map_count, first, error));
    for (size_t i = 0; i < map_count; i++) {
        const scene_image *image = scene->materials[i / MAP_KINDS].maps[i % MAP_KINDS].image;
        if (image && first[i] == i) {
            list->sheets[list->count] =
                (sheet){image, keys[i].of_opacity, .ceiling = keys[i].ceiling};
            list->of_map[i] = &list->sheets[list->count++];
        }
        list->of_map[i] = list->of_map[first[i]];
    }
    return LAMBERT_OK;
}

lambert_status texels_count(const lambert_scene *scene, uint64_t *count, arena *scratch,
                            lambert_error *error) {
    sheet_list list;
    TRY(list_sheets(scene, &list, scratch, error));
    *count = lay_out(&list, MAX_IMAGE_SIDE);
    return LAMBERT_OK;
}

lambert_status texels_upload(job *j, const lambert_scene *scene, material_textures *textures,
                             geometry *g) {
    const scene_material *materials = scene->materials;
    sheet_list list;
    TRY(list_sheets(scene, &list, &j->scratch.host, j->error));
    size_t total = fit(j, &list);
    for (size_t i = 0; i < MAP_KINDS * scene->material_count; i++)
        textures[i / MAP_KINDS].maps[i % MAP_KINDS] =
            map_from(list.of_map[i], &materials[i / MAP_KINDS], i % MAP_KINDS);

    TRY(BUFFER_CREATE(&g->material_pool, &g->texels, uint, total, NULL, j->error));
    uint *room = NULL;
    for (const sheet *s = list.sheets; s < list.sheets + list.count; s++) {
        TRY(RESERVE(&j->scratch.host, room, (size_t)s->image->width * s->image->height, j->error));
        TRY(write_sheet(g->texels, s, room, j->error));
    }
    return LAMBERT_OK;
}
