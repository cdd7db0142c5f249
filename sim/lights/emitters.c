/* A triangle with an emission map is cut into equal pieces, each a light of its own, so that the
 * tree leads to the bright parts. */
#include "sim/lights/emitters.h"

#include "scene/changes.h"
#include "scene/material/surface.h"
#include "sim/lights/tree.h"

/* Pieces along a triangle's edge, pieces in the scene, and looks at the maps for their brightness.
 */
enum { MOST_CUTS = 32, PIECE_BUDGET = 1 << 15, LOOK_BUDGET = 1 << 20 };

/* A piece counts for at least this share of its map's mean, as the looks may miss a bright speck.
 */
#define LEAST_SHARE 0.01

typedef struct emitter_list {
    const lambert_scene *scene;
    const mesh *mesh;
    double thinning; /* of the cuts, to keep the budget */
    size_t looks_per_piece;
    uint count;
    emitter *emitters;
    light_bounds *bounds;
    size_t *slots; /* by emitter: its place in `leaves` */
    size_t leaf_count;
    uint *leaves; /* see EMITTER_CUT */
} emitter_list;

static const scene_material *material_of(const emitter_list *list, size_t triangle) {
    return &list->scene->materials[list->mesh->attributes[triangle].material];
}

static double mean_luminance(const emitter_list *list, size_t triangle) {
    return luminance(material_mean_emission(material_of(list, triangle)));
}

/* The texels of its emission map that a triangle covers; 0 without one. */
static double texels_in(const emitter_list *list, size_t triangle) {

    const scene_texture *map = &material_of(list, triangle)->maps[MAP_EMISSION];
    texcoord t[3];
    if (!map->image ||
        !surface_corners(list->scene, list->mesh->triangles[triangle].source, map, t))
        return 0;
    double doubled = (t[1].u - t[0].u) * (t[2].v - t[0].v) - (t[1].v - t[0].v) * (t[2].u - t[0].u);
    return fabs(doubled) / 2 * map->image->width * map->image->height;
}

/* 0 if it does not emit. */
static uint cuts_of(const emitter_list *list, size_t triangle) {
    if (mean_luminance(list, triangle) <= 0)
        return 0;
    double wanted = lesser(ceil(2 * sqrt(texels_in(list, triangle))), MOST_CUTS);
    return (uint)greater(wanted * list->thinning, 1);
}

static void count_pieces(emitter_list *list) {
    list->count = 0;
    list->leaf_count = list->mesh->count;
    for (size_t i = 0; i < list->mesh->count; i++) {
        uint cuts = cuts_of(list, i);
        list->count += cuts * cuts;
        list->leaf_count += cuts > 1 ? 1 + 2 * cuts * cuts : 0;
    }
}

/* A corner's barycentric weights, and the length of both edges in them: negative if upside down. */
typedef struct piece {
    double x, y, size;
} piece;

/* Texels blend into their neighbours, so the looks cover this many more around a piece. */
#define MARGIN_TEXELS 1.5

/* About its centroid. */
static piece enlarged(piece p, double factor) {
    double shift = (1 - factor) * p.size / 3;
    return (piece){p.x + shift, p.y + shift, factor * p.size};
}

static double piece_luminance(const emitter_list *list, uint triangle, piece p, uint cuts) {
    double mean = mean_luminance(list, triangle), sum = 0;
    if (!material_of(list, triangle)->maps[MAP_EMISSION].image)
        return mean;
    double texels = texels_in(list, triangle) / (cuts * cuts);
    double growth = lesser(1 + 3 * MARGIN_TEXELS / sqrt(2 * texels + 1), 2);
    size_t looks = (size_t)clamp(2 * texels * growth * growth, 4, (double)list->looks_per_piece);
    p = enlarged(p, growth);
    for (size_t i = 0; i < looks; i++) {
        double reach = p.size * sqrt(((double)i + 0.5) / (double)looks);
        double turn = fmod(0.5 + (double)i * (sqrt(5) - 1) / 2, 1);
        surface_sample look = surface_at(list->scene, list->mesh->triangles[triangle].source,
                                         p.x + reach * (1 - turn), p.y + reach * turn);
        sum += luminance(look.emission) * look.opacity;
    }
    return greater(sum / (double)looks, LEAST_SHARE * mean);
}

static void add_piece(emitter_list *list, uint triangle, piece p, uint cuts, size_t slot) {
    const mesh *m = list->mesh;
    vec3 a = mesh_corner(m, triangle, 0);
    vec3 b = vec_sub(mesh_corner(m, triangle, 1), a), c = vec_sub(mesh_corner(m, triangle, 2), a);
    a = vec_step(vec_step(a, b, p.x), c, p.y);
    b = vec_scale(b, p.size);
    c = vec_scale(c, p.size);
    float area = m->triangles[triangle].area_m2 / (float)(cuts * cuts);
    list->emitters[list->count] = (emitter){pack(a), {pack(b), pack(c)}, area, triangle};
    list->bounds[list->count] =
        (light_bounds){box_include(box_include((box3){a, a}, vec_add(a, b)), vec_add(a, c)),
                       unpack(m->attributes[triangle].normal), 0,
                       .intensity = piece_luminance(list, triangle, p, cuts) * area};
    list->slots[list->count++] = slot;
}

static void add_pieces(emitter_list *list, uint triangle, uint cuts) {
    list->leaves[triangle] = EMITTER_CUT + (uint)list->leaf_count;
    list->leaves[list->leaf_count++] = cuts;
    double size = 1.0 / cuts;
    for (uint y = 0; y < cuts; y++) {
        for (uint x = 0; x + y < cuts; x++) {
            size_t slot = list->leaf_count + 2 * (size_t)(y * cuts + x);
            add_piece(list, triangle, (piece){x * size, y * size, size}, cuts, slot);
            if (x + y + 1 < cuts)
                add_piece(list, triangle, (piece){(x + 1) * size, (y + 1) * size, -size}, cuts,
                          slot + 1);
        }
    }
    list->leaf_count += 2 * (size_t)(cuts * cuts);
}

static lambert_status list_emitters(emitter_list *list, arena *scratch, lambert_error *error) {
    count_pieces(list);
    if (list->count > PIECE_BUDGET) {
        list->thinning = sqrt((double)PIECE_BUDGET / list->count);
        count_pieces(list);
    }
    if (list->count == 0) {
        list->leaf_count = 0;
        return LAMBERT_OK;
    }
    list->looks_per_piece = max_size(LOOK_BUDGET / list->count, 4);
    TRY(ALLOCATE(scratch, list->emitters, list->count, error));
    TRY(ALLOCATE(scratch, list->bounds, list->count, error));
    TRY(ALLOCATE(scratch, list->slots, list->count, error));
    TRY(ALLOCATE(scratch, list->leaves, list->leaf_count, error));
    list->count = 0;
    list->leaf_count = list->mesh->count;
    for (uint i = 0; i < list->mesh->count; i++) {
        uint cuts = cuts_of(list, i);
        if (cuts == 1)
            add_piece(list, i, (piece){0, 0, 1}, 1, i);
        else if (cuts > 1)
            add_pieces(list, i, cuts);
    }
    return LAMBERT_OK;
}

void emitters_release(emitter_set *set) {
    pool_release(&set->pool);
    scene_release(&set->scene);
    set->leaves = NULL;
}

lambert_status emitters_upload(job *j, const lambert_scene *scene, const mesh *m,
                               emitter_set *set) {
    if (set->leaves &&
        (scene && set->scene ? same_emission(scene, set->scene) : scene == set->scene))
        return LAMBERT_OK;
    emitters_release(set);
    *set = (emitter_set){.pool = {.device = j->device}, .scene = scene_retain(scene)};

    emitter_list list = {scene, m, .thinning = 1};
    light_node *tree;
    if (scene)
        TRY(list_emitters(&list, &j->scratch.host, j->error));
    TRY(light_tree_build(list.bounds, list.count, &tree, &j->scratch.host, j->error));
    size_t nodes = light_tree_size(list.count);
    for (uint i = 0; i < nodes; i++)
        if (tree[i].second == NONE)
            list.leaves[list.slots[tree[i].light]] = i;

    TRY(BUFFER_CREATE(&set->pool, &set->triangles, emitter, list.count, list.emitters, j->error));
    TRY(BUFFER_CREATE(&set->pool, &set->tree, light_node, nodes, tree, j->error));
    return BUFFER_CREATE(&set->pool, &set->leaves, uint, list.leaf_count, list.leaves, j->error);
}
