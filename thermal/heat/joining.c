/* A fine mesh has more faces than the matrix has room for. Those in one voxel that hang together
 * and face about the same way then share a patch. */
#include "thermal/heat/tiles.h"

#include "base/deduplicate.h"
#include "base/morton.h"
#include "base/sampling.h"

typedef struct corner_key {
    xyz position;
    uint material, look, tag[2];
} corner_key;

/* Its kind, and one of 26 directions. */
static uint look_of(const tile *t) {
    uint look = t->kind;
    for (int axis = 0; axis < 3; axis++)
        look = 3 * look + (uint)lround(1 + 1.3 * vec_axis(tile_normal(t), axis));
    return look;
}

lambert_status tiles_weld(const lambert_scene *scene, const tile_list *list, const uint64_t *tags,
                          uint **first, arena *owner, lambert_error *error) {
    corner_key *keys;
    TRY(ALLOCATE(owner, keys, 4 * list->count, error));
    TRY(ALLOCATE(owner, *first, 4 * list->count, error));
    for (size_t i = 0; i < list->count; i++) {
        const panel *p = &list->tiles[i].panel;
        uint64_t tag = tags ? tags[i] : 0;
        corner_key key = {.material = scene->triangles[p->triangle].material,
                          .look = look_of(&list->tiles[i]),
                          .tag = {(uint)tag, (uint)(tag >> 32)}};
        for (int k = 0; k < 4; k++) {
            xyz at = pack(vec_sub(p->corner[k % p->corner_count], list->tiles->panel.corner[0]));
            key.position = (xyz){at.x + 0.0F, at.y + 0.0F, at.z + 0.0F}; /* -0 becomes 0 */
            keys[4 * i + (size_t)k] = key;
        }
    }
    return find_duplicates(keys, sizeof *keys, 4 * list->count, *first, error);
}

static uint leader_of(uint *leaders, uint member) {
    while (leaders[member] != member)
        member = leaders[member] = leaders[leaders[member]];
    return member;
}

static void unite(uint *leaders, uint a, uint b) {
    a = leader_of(leaders, a);
    b = leader_of(leaders, b);
    leaders[a > b ? a : b] = a > b ? b : a;
}

static lambert_status join_small(const lambert_scene *scene, const tile_list *list, uint *leaders,
                                 arena *scratch, lambert_error *error) {
    uint64_t *tags;
    uint *first;
    TRY(ALLOCATE(scratch, tags, list->count, error));
    for (size_t i = 0; i < list->count; i++) {
        const tile *t = &list->tiles[i];
        double size_m = t->size_m;
        bool may_join = is_open(t) && !t->meets_walls && tile_area(t) < size_m * size_m / 3;
        vec3 place = vec_sub(tile_middle(t), list->tiles->panel.corner[0]);
        tags[i] = may_join ? morton_code(place, size_m) ^ hash_bits((uint64_t)(1e9 * size_m)) : ~i;
    }
    TRY(tiles_weld(scene, list, tags, &first, scratch, error));
    for (size_t i = 0; i < 4 * list->count; i++)
        unite(leaders, (uint)(i / 4), first[i] / 4);
    return LAMBERT_OK;
}

/* A leader comes before those that it leads. */
static void number_patches(tile_list *list, uint *leaders, bool open) {
    for (uint i = 0; i < list->count; i++) {
        tile *t = &list->tiles[i];
        uint leader = leader_of(leaders, i);
        if (is_open(t) == open)
            t->panel.element =
                leader == i ? (uint)list->patch_count++ : list->tiles[leader].panel.element;
    }
}

static lambert_status join(const lambert_scene *scene, tile_list *list, size_t most, arena *scratch,
                           lambert_error *error) {
    uint *leaders;
    TRY(ALLOCATE(scratch, leaders, list->count, error));
    for (uint i = 0; i < list->count; i++) {
        const tile *t = &list->tiles[i];
        bool continues_mask =
            i > 0 && t->kind == TILE_MASKED && t[-1].kind == TILE_MASKED &&
            scene->triangles[t->panel.triangle].face == scene->triangles[t[-1].panel.triangle].face;
        leaders[i] = i - continues_mask;
    }
    if (list->count > most)
        TRY(join_small(scene, list, leaders, scratch, error));
    list->patch_count = 0;
    number_patches(list, leaders, true);
    list->open_count = list->patch_count;
    number_patches(list, leaders, false);
    return LAMBERT_OK;
}

lambert_status tiles_join(const lambert_scene *scene, tile_list *list, size_t most,
                          lambert_error *error) {
    arena scratch = {0};
    lambert_status status = join(scene, list, most, &scratch, error);
    arena_release(&scratch);
    return status;
}
