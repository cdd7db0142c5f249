#include "bake/light/seal.h"

#include <string.h>

/* One more ring than filtering needs. */
enum { FILLED_RINGS = 2 };

/* A wall parts light from dark if one side has this many times the light of the other. */
#define WALL_CONTRAST 16

/* The texel that is a step along an axis away on the same surface, or NONE. */
static uint neighbour(const texel_map *map, uint index, int axis, int step) {
    if (index == NONE || step == 0)
        return index;
    size_t stride = texel_stride(map, axis), next = step > 0 ? index + stride : index - stride;
    bool joined = next < map->count && map->surveys[min_size(index, next)].way[axis] != WAY_APART;
    return joined ? (uint)next : NONE;
}

/* `rings` is 0 for a texel that is still hidden, and 1 for one that never was. */
static void fill_texel(const texel_map *map, uint index, uint8_t ring, uint8_t *rings, xyz *lux) {
    vec3 sum = {0};
    double weights = 0;
    for (int i = 0; i < 9; i++) {
        uint other = neighbour(map, neighbour(map, index, 0, i % 3 - 1), 1, i / 3 - 1);
        if (other == NONE || rings[other] == 0 || rings[other] == ring)
            continue;
        double weight = i % 2 ? 4 : 1;
        sum = vec_step(sum, unpack(lux[other]), weight);
        weights += weight;
    }
    if (weights > 0) {
        lux[index] = pack(vec_scale(sum, 1 / weights));
        rings[index] = ring;
    }
}

static void fill_hidden(const texel_map *map, uint8_t *rings, xyz *lux) {
    for (size_t i = 0; i < map->count; i++)
        rings[i] = !pocket_is_buried(pocket_at(map, i)) && !map->surveys[i].covered;
    for (int ring = 2; ring < 2 + FILLED_RINGS; ring++)
        for (uint i = 0; i < map->count; i++)
            if (rings[i] == 0)
                fill_texel(map, i, (uint8_t)ring, rings, lux);
}

/* Darkens the texels that are mixed with both ends of a barred way. */
static void shut_way(const texel_map *map, uint index, int axis, const xyz *before, xyz *lux) {
    uint ends[] = {index, neighbour(map, index, axis, 1)};
    double first = luminance(unpack(before[ends[0]])), second = luminance(unpack(before[ends[1]]));
    double limit = WALL_CONTRAST * lesser(first, second);
    if (greater(first, second) <= limit)
        return;
    for (int i = 0; i < 6; i++) {
        uint other = neighbour(map, ends[i % 2], !axis, i / 2 - 1);
        if (other != NONE && luminance(unpack(lux[other])) > limit)
            lux[other] = before[ends[second < first]];
    }
}

lambert_status texels_seal(const texel_map *map, xyz *lux, arena *scratch, lambert_error *error) {
    uint8_t *rings;
    xyz *before;
    TRY(ALLOCATE(scratch, rings, map->count, error));
    TRY(ALLOCATE(scratch, before, map->count, error));
    fill_hidden(map, rings, lux);
    memcpy(before, lux, map->count * sizeof *lux);
    for (uint i = 0; i < map->count; i++)
        for (int axis = 0; axis < 2; axis++)
            if (way_is_barred(map->surveys[i].way[axis]) && rings[i] &&
                rings[i + texel_stride(map, axis)])
                shut_way(map, i, axis, before, lux);
    return LAMBERT_OK;
}
