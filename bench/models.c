#include "bench/models.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>

#include "base/sampling.h"
#include "base/text.h"
#include "thermal/viewfactors/polygons.h"

/* ---- A heightfield ---- */

#define LENGTH_M 20.0
#define WIDTH_M 10.0

static void print_heightfield(FILE *file, int columns, int rows) {
    for (int row = 0; row <= rows; row++) {
        for (int column = 0; column <= columns; column++) {
            double x = LENGTH_M * column / columns, y = WIDTH_M * row / rows;
            (void)fprintf(file, "v %.6f %.6f %.6f\n", x, y, 0.1 + 0.05 * sin(3 * x) * cos(2 * y));
        }
    }
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++) {
            int near = 1 + row * (columns + 1) + column, far = near + columns + 1;
            (void)fprintf(file, "f %d %d %d\nf %d %d %d\n", near, near + 1, far + 1, near, far + 1,
                          far);
        }
    }
}

lambert_status heightfield_write(const char *path, double triangles, lambert_error *error) {
    FILE *file = fopen(path, "w");
    if (!file)
        return FAIL(error, LAMBERT_WRITE_FAILED, "cannot write %s", path);
    int rows = (int)round(sqrt(triangles / 4));
    print_heightfield(file, 2 * rows, rows);
    bool has_failed = ferror(file);
    if (fclose(file) != 0 || has_failed)
        return FAIL(error, LAMBERT_WRITE_FAILED, "cannot write %s", path);
    return LAMBERT_OK;
}

/* ---- Lists of quads ---- */

enum { MAX_QUADS = 1024 };

/* A quad's front faces along edge[0] x edge[1]. */
typedef struct quad {
    vec3 corner, edge[2];
    const char *material;
} quad;

typedef struct quad_list {
    size_t count;
    quad quads[MAX_QUADS];
} quad_list;

static void add_quad(quad_list *list, quad added) {
    assert(list->count < MAX_QUADS);
    list->quads[list->count++] = added;
}

/* ---- Tiles ---- */

static size_t tiles_along(vec3 edge, double size_m) {
    return (size_t)greater(round(vec_length(edge) / size_m), 1);
}

/* The largest tile size that gives at least `faces` tiles. */
static double size_for(const quad_list *list, size_t faces) {
    double small_m = 1e-3, large_m = 1e3;
    for (int step = 0; step < 40; step++) {
        double size_m = sqrt(small_m * large_m);
        size_t count = 0;
        for (const quad *each = list->quads; each < list->quads + list->count; each++)
            count += tiles_along(each->edge[0], size_m) * tiles_along(each->edge[1], size_m);
        *(count >= faces ? &small_m : &large_m) = size_m;
    }
    return small_m;
}

static lambert_status print_tiles(const quad *whole, double size_m, buffer *text, arena *owner,
                                  lambert_error *error) {
    size_t columns = tiles_along(whole->edge[0], size_m),
           rows = tiles_along(whole->edge[1], size_m);
    TRY(buffer_print(owner, text, error, "usemtl %s\n", whole->material));
    for (size_t tile = 0; tile < rows * columns; tile++) {
        for (size_t corner = 0; corner < 4; corner++) {
            size_t column = tile % columns + (corner == 1 || corner == 2);
            size_t row = tile / columns + (corner >= 2);
            vec3 p = vec_madd(whole->corner, whole->edge[0], (double)column / (double)columns);
            p = vec_madd(p, whole->edge[1], (double)row / (double)rows);
            TRY(buffer_print(owner, text, error, "v %.6f %.6f %.6f\n", p.x, p.y, p.z));
        }
        TRY(buffer_print(owner, text, error, "f -4 -3 -2 -1\n"));
    }
    return LAMBERT_OK;
}

static lambert_status write_tiles(const quad_list *list, const char *path, size_t faces,
                                  lambert_error *error) {
    arena memory = {0};
    buffer text = {0};
    double size_m = size_for(list, faces);
    lambert_status status = LAMBERT_OK;
    for (size_t i = 0; i < list->count && status == LAMBERT_OK; i++)
        status = print_tiles(&list->quads[i], size_m, &text, &memory, error);
    if (status == LAMBERT_OK)
        status = lambert_write_file(path, text.bytes, text.size, error);
    arena_release(&memory);
    return status;
}

/* ---- The street ---- */

static void add_ground(quad_list *list, double x, double y, vec3 size, const char *name) {
    add_quad(list, (quad){{x, y, 0}, {{size.x, 0, 0}, {0, size.y, 0}}, name});
}

/* A block that stands on the ground has no bottom face. */
static void add_block(quad_list *list, vec3 low, vec3 size, const char *sides, const char *top) {
    vec3 x = {size.x, 0, 0}, y = {0, size.y, 0}, z = {0, 0, size.z};
    add_quad(list, (quad){low, {x, z}, sides});
    add_quad(list, (quad){low, {z, y}, sides});
    add_quad(list, (quad){vec_add(low, x), {y, z}, sides});
    add_quad(list, (quad){vec_add(low, y), {z, x}, sides});
    add_quad(list, (quad){vec_add(low, z), {x, y}, top});
    if (low.z > 0)
        add_quad(list, (quad){low, {y, x}, sides});
}

/* A plot is 20 m along the street and 20 m deep: a pavement of 4 m, then a house beside a yard. */
static void add_plot(quad_list *list, double x, bool is_north, uint64_t *random) {
    double kerb = is_north ? 5 : -9, back = is_north ? 9 : -25;
    double height = 9 + 3 * floor(5 * next_random(random));
    add_ground(list, x, kerb, (vec3){20, 4, 0}, "pavement");
    add_ground(list, x + 16, back, (vec3){4, 16, 0}, "yard");
    add_block(list, (vec3){x, back, 0}, (vec3){16, 16, height}, "facade", "roof");
    add_block(list, (vec3){x + 2 + 12 * next_random(random), is_north ? 4 : -8, 3}, (vec3){4, 4, 5},
              "tree", "tree");
    add_block(list, (vec3){x + 15 * next_random(random), is_north ? 3 : -4.8, 0.3},
              (vec3){4.4, 1.8, 1.2}, "car", "car");
}

lambert_status street_write(const char *path, size_t faces, lambert_error *error) {
    quad_list list = {0};
    uint64_t random = 0;
    add_ground(&list, -65, -5, (vec3){130, 10, 0}, "road");
    add_ground(&list, -5, 5, (vec3){10, 20, 0}, "road");
    add_ground(&list, -5, -25, (vec3){10, 20, 0}, "road");
    for (int plot = 0; plot < 6; plot++)
        for (int side = 0; side < 2; side++)
            add_plot(&list, 20 * plot - (plot < 3 ? 65 : 55), side, &random);
    return write_tiles(&list, path, faces, error);
}

/* ---- The office ---- */

static lambert_status tile_scene(const lambert_scene *scene, const char *path, size_t faces,
                                 arena *memory, lambert_error *error) {
    quad_list list = {0};
    polygon_list polygons;
    TRY(polygons_build(scene, &polygons, memory, error));
    for (const polygon *p = polygons.items; p < polygons.items + polygons.count; p++) {
        assert(p->corner_count == 4);
        const vec3 *c = p->corner;
        add_quad(&list, (quad){c[0],
                               {vec_sub(c[1], c[0]), vec_sub(c[3], c[0])},
                               scene->materials[scene->triangles[p->triangle].material].name});
    }
    return write_tiles(&list, path, faces, error);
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
