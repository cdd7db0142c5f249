#include "bench/tilings.h"

#include <assert.h>

#include "base/sampling.h"
#include "base/text.h"
#include "thermal/viewfactors/polygons.h"

enum { MAX_SLABS = 1024 };

/* Its front faces edge[0] x edge[1]. */
typedef struct slab {
    vec3 corner, edge[2];
    const char *material;
} slab;

typedef struct sketch {
    size_t count;
    slab slabs[MAX_SLABS];
} sketch;

static void add_slab(sketch *s, slab added) {
    assert(s->count < MAX_SLABS);
    s->slabs[s->count++] = added;
}

/* ---- Tiles ---- */

static size_t tiles_along(vec3 edge, double size_m) {
    return (size_t)greater(round(vec_length(edge) / size_m), 1);
}

/* The largest size that gives as many. */
static double size_for(const sketch *s, size_t faces) {
    double small_m = 1e-3, large_m = 1e3;
    for (int step = 0; step < 40; step++) {
        double size_m = sqrt(small_m * large_m);
        size_t count = 0;
        for (const slab *each = s->slabs; each < s->slabs + s->count; each++)
            count += tiles_along(each->edge[0], size_m) * tiles_along(each->edge[1], size_m);
        *(count >= faces ? &small_m : &large_m) = size_m;
    }
    return small_m;
}

static lambert_status print_tiles(const slab *whole, double size_m, buffer *text, arena *owner,
                                  lambert_error *error) {
    size_t columns = tiles_along(whole->edge[0], size_m),
           rows = tiles_along(whole->edge[1], size_m);
    TRY(buffer_print(owner, text, error, "usemtl %s\n", whole->material));
    for (size_t tile = 0; tile < rows * columns; tile++) {
        for (size_t corner = 0; corner < 4; corner++) {
            size_t column = tile % columns + (corner == 1 || corner == 2);
            size_t row = tile / columns + (corner >= 2);
            vec3 p = vec_step(whole->corner, whole->edge[0], (double)column / (double)columns);
            p = vec_step(p, whole->edge[1], (double)row / (double)rows);
            TRY(buffer_print(owner, text, error, "v %.6f %.6f %.6f\n", p.x, p.y, p.z));
        }
        TRY(buffer_print(owner, text, error, "f -4 -3 -2 -1\n"));
    }
    return LAMBERT_OK;
}

static lambert_status write_tiles(const sketch *s, const char *path, size_t faces,
                                  lambert_error *error) {
    arena memory = {0};
    buffer text = {0};
    double size_m = size_for(s, faces);
    lambert_status status = LAMBERT_OK;
    for (size_t i = 0; i < s->count && status == LAMBERT_OK; i++)
        status = print_tiles(&s->slabs[i], size_m, &text, &memory, error);
    if (status == LAMBERT_OK)
        status = lambert_write_file(path, text.bytes, text.size, error);
    arena_release(&memory);
    return status;
}

/* ---- The street ---- */

static void add_ground(sketch *s, double x, double y, vec3 size, const char *name) {
    add_slab(s, (slab){{x, y, 0}, {{size.x, 0, 0}, {0, size.y, 0}}, name});
}

/* One that stands on the ground has no bottom. */
static void add_block(sketch *s, vec3 low, vec3 size, const char *sides, const char *top) {
    vec3 x = {size.x, 0, 0}, y = {0, size.y, 0}, z = {0, 0, size.z};
    add_slab(s, (slab){low, {x, z}, sides});
    add_slab(s, (slab){low, {z, y}, sides});
    add_slab(s, (slab){vec_add(low, x), {y, z}, sides});
    add_slab(s, (slab){vec_add(low, y), {z, x}, sides});
    add_slab(s, (slab){vec_add(low, z), {x, y}, top});
    if (low.z > 0)
        add_slab(s, (slab){low, {y, x}, sides});
}

/* A plot is 20 m along the street and 20 m deep: a pavement of 4 m, then a house beside a yard. */
static void add_plot(sketch *s, double x, bool is_north, uint64_t *random) {
    double kerb = is_north ? 5 : -9, back = is_north ? 9 : -25;
    double height = 9 + 3 * floor(5 * next_random(random));
    add_ground(s, x, kerb, (vec3){20, 4, 0}, "pavement");
    add_ground(s, x + 16, back, (vec3){4, 16, 0}, "yard");
    add_block(s, (vec3){x, back, 0}, (vec3){16, 16, height}, "facade", "roof");
    add_block(s, (vec3){x + 2 + 12 * next_random(random), is_north ? 4 : -8, 3}, (vec3){4, 4, 5},
              "tree", "tree");
    add_block(s, (vec3){x + 15 * next_random(random), is_north ? 3 : -4.8, 0.3},
              (vec3){4.4, 1.8, 1.2}, "car", "car");
}

lambert_status street_write(const char *path, size_t faces, lambert_error *error) {
    sketch s = {0};
    uint64_t random = 0;
    add_ground(&s, -65, -5, (vec3){130, 10, 0}, "road");
    add_ground(&s, -5, 5, (vec3){10, 20, 0}, "road");
    add_ground(&s, -5, -25, (vec3){10, 20, 0}, "road");
    for (int plot = 0; plot < 6; plot++)
        for (int side = 0; side < 2; side++)
            add_plot(&s, 20 * plot - (plot < 3 ? 65 : 55), side, &random);
    return write_tiles(&s, path, faces, error);
}

/* ---- The office ---- */

static lambert_status tile_scene(const lambert_scene *scene, const char *path, size_t faces,
                                 arena *memory, lambert_error *error) {
    sketch s = {0};
    polygon_list list;
    TRY(polygons_build(scene, &list, memory, error));
    for (const polygon *p = list.items; p < list.items + list.count; p++) {
        assert(p->corner_count == 4);
        const vec3 *c = p->corner;
        add_slab(&s, (slab){c[0],
                            {vec_sub(c[1], c[0]), vec_sub(c[3], c[0])},
                            scene->materials[scene->triangles[p->triangle].material].name});
    }
    return write_tiles(&s, path, faces, error);
}

lambert_status office_write(const char *path, size_t faces, lambert_error *error) {
    lambert_scene *scene = NULL;
    arena memory = {0};
    TRY(lambert_scene_load(SOURCE_DIR "/tests/cases/office-lamps/scene.ini", NULL, &scene, error));
    lambert_status status = tile_scene(scene, path, faces, &memory, error);
    arena_release(&memory);
    lambert_scene_destroy(&scene);
    return status;
}
