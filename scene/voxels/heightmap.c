/* Meshes a height map in two passes: the first only counts, so that the limit is checked before
 * memory is allocated. Coordinates are whole cells and grey levels until the end, so that edges
 * meet exactly. */
#include "scene/model/model.h"

#include "base/file.h"
#include "scene/model/source.h"
#include "scene/texture/decode.h"
#include "scene/voxels/rectangles.h"

#include <string.h>

/* ---- The height image ---- */

enum { WHITE_LEVEL = UINT16_MAX };

/* Rows run from south to north. A border of black cells surrounds them. */
typedef struct height_image {
    size_t size[2];    /* west to east, and south to north */
    size_t strides[2]; /* to the next cell in those directions */
    grid_cell *first;
} height_image;

static inline grid_cell *height_cell(const height_image *map, size_t x, size_t y) {
    return map->first + x + y * map->strides[1];
}

/* Unless faces merge, a pixel makes at least two triangles. */
enum { MAX_PIXELS = MAX_TRIANGLES / 2 };

static lambert_status check_limits(const image_file *file, size_t width, size_t height) {
    if (width > MAX_IMAGE_SIDE || height > MAX_IMAGE_SIDE || width * height > MAX_PIXELS)
        return FAIL_IN_IMAGE(
            file,
            "%zu x %zu pixels are past a height map's limits: %d a side and %d in all, "
            "which make %d triangles",
            width, height, MAX_IMAGE_SIDE, MAX_PIXELS, MAX_TRIANGLES);
    return LAMBERT_OK;
}

static lambert_status read_height_image(const model_source *source, height_image *map) {
    buffer png;
    TRY(file_read(source->memory, source->path, SIZE_MAX, &png, source->error));
    image_file file = {source->path, (const unsigned char *)png.bytes, png.size, source->error,
                       check_limits};
    raster image;
    TRY(raster_from_png(source->memory, &file, SAMPLES_16_BIT, &image));

    size_t width = image.width, height = image.height;
    *map = (height_image){.size = {width, height}, .strides = {1, width + 2}};
    TRY(ALLOCATE(source->memory, map->first, (width + 2) * (height + 2), source->error));
    map->first = height_cell(map, 1, 1);
    const unsigned char *pixel = image.samples;
    for (size_t y = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++, pixel += image.pixel_size) {
            if (memcmp(pixel, pixel + 2, image.pixel_size - 2) != 0)
                return FAIL_IN(source, "a height map must be grey, but pixel %zu, %zu is not", x,
                               y);
            height_cell(map, x, height - 1 - y)->value = (uint16_t)(pixel[0] << 8 | pixel[1]);
        }
    }
    return LAMBERT_OK;
}

/* ---- The terrain ---- */

enum { LEVEL = 1 }; /* the pending bit of a cell whose top is level */

typedef struct terrain {
    height_image map;
    bool smooth;
    model_mesh *mesh; /* NULL while counting */
    size_t quad_count;
    uint32_t *vertices; /* by pixel, for slopes: its vertex in the mesh + 1, or 0 */
} terrain;

/* Smooth terrain has a vertex at each pixel, so a cell less each way. */
static size_t cells_along(const terrain *t, int axis) {
    return t->map.size[axis] - t->smooth;
}

static void add_quad(terrain *t, vec3 corner, vec3 edge1, vec3 edge2) {
    t->quad_count++;
    if (t->mesh)
        quad_add(t->mesh, corner, edge1, edge2);
}

/* ---- Slopes ---- */

static uint32_t vertex_at(const terrain *t, size_t x, size_t y) {
    uint32_t *number = &t->vertices[x + y * t->map.size[0]];
    if (*number == 0) {
        t->mesh->positions[t->mesh->vertex_count] =
            (vec3){(double)x, (double)y, height_cell(&t->map, x, y)->value};
        *number = (uint32_t)++t->mesh->vertex_count;
    }
    return *number - 1;
}

/* The cell folds along the diagonal that rises less, which keeps ridges and valleys whole. */
static void add_slope(terrain *t, size_t x, size_t y) {
    t->quad_count++;
    model_mesh *mesh = t->mesh;
    if (!mesh)
        return;
    uint32_t corners[4];
    double z[4];
    for (size_t i = 0; i < 4; i++) {
        corners[i] = vertex_at(t, x + (i == 1 || i == 2), y + i / 2);
        z[i] = mesh->positions[corners[i]].z;
    }
    int first = fabs(z[1] - z[3]) < fabs(z[0] - z[2]);
    for (int i = first + 1; i <= first + 2; i++)
        mesh->triangles[mesh->triangle_count++] =
            (model_triangle){.vertex = {corners[first], corners[i], corners[(i + 1) % 4]},
                             .face = (uint32_t)mesh->face_count++};
}

/* ---- Level tops ---- */

static bool is_level(const terrain *t, const grid_cell *cell) {
    const grid_cell *north = cell + t->map.strides[1];
    return !t->smooth || (cell[1].value == cell->value && north[0].value == cell->value &&
                          north[1].value == cell->value);
}

/* Adds the slopes of a smooth terrain, and marks all other cells for add_tops. */
static void classify_cells(terrain *t) {
    for (size_t y = 0; y < cells_along(t, 1); y++) {
        for (size_t x = 0; x < cells_along(t, 0); x++) {
            grid_cell *cell = height_cell(&t->map, x, y);
            if (is_level(t, cell))
                cell->pending = LEVEL;
            else
                add_slope(t, x, y);
        }
    }
}

static void add_tops(terrain *t) {
    for (size_t y = 0; y < cells_along(t, 1); y++) {
        for (size_t x = 0; x < cells_along(t, 0); x++) {
            grid_cell *cell = height_cell(&t->map, x, y);
            if (!cell->pending)
                continue;
            size_t size[2];
            rectangle_take(cell, LEVEL, t->map.strides, size);
            add_quad(t, (vec3){(double)x, (double)y, cell->value}, (vec3){(double)size[0], 0, 0},
                     (vec3){0, (double)size[1], 0});
        }
    }
}

/* ---- The walls of blocks ---- */

/* Follows one line of the grid along an axis. Its wall reaches from the height on its right to that
 * on its left, and so faces the lower one. */
static void add_walls(terrain *t, int axis, size_t line) {
    const height_image *map = &t->map;
    const grid_cell *after = map->first + line * map->strides[!axis];
    const grid_cell *before = after - map->strides[!axis];
    const grid_cell *left = axis == 0 ? after : before, *right = axis == 0 ? before : after;
    vec3 along = {axis == 0, axis == 1, 0};
    vec3 start = {axis == 1 ? (double)line : 0, axis == 0 ? (double)line : 0, 0};
    for (size_t first = 0, end = 0, step = map->strides[axis]; first < map->size[axis];
         first = end) {
        uint16_t from = right[first * step].value, to = left[first * step].value;
        while (end < map->size[axis] && right[end * step].value == from &&
               left[end * step].value == to)
            end++;
        start.z = from;
        if (from != to)
            add_quad(t, vec_madd(start, along, (double)first),
                     vec_scale(along, (double)(end - first)), (vec3){0, 0, to - from});
    }
}

/* ---- Building the mesh ---- */

static void emit_quads(terrain *t) {
    classify_cells(t);
    add_tops(t);
    for (int axis = 0; axis < 2 && !t->smooth; axis++)
        for (size_t line = 0; line <= t->map.size[!axis]; line++)
            add_walls(t, axis, line);
}

/* Scales the vertices to metres, and maps a texture once over the terrain, pixel on pixel. */
static void finish_vertices(const terrain *t, heightmap_options options) {
    double inset = t->smooth ? 0.5 : 0;
    for (size_t i = 0; i < t->mesh->vertex_count; i++) {
        vec3 at = t->mesh->positions[i];
        t->mesh->uvs[0][i] = (texcoord){(float)((at.x + inset) / (double)t->map.size[0]),
                                        (float)(1 - (at.y + inset) / (double)t->map.size[1])};
        t->mesh->positions[i] = (vec3){at.x * options.cell_m, at.y * options.cell_m,
                                       at.z / WHITE_LEVEL * options.white_m};
    }
}

static lambert_status build_mesh(arena *owner, const model_source *source,
                                 heightmap_options options, model_mesh *mesh) {
    terrain t = {.smooth = options.smooth};
    TRY(read_height_image(source, &t.map));
    emit_quads(&t);
    if (t.quad_count == 0)
        return FAIL_IN(source, "smooth terrain needs at least 2 x 2 pixels");
    if (2 * t.quad_count > MAX_TRIANGLES)
        return FAIL_IN(source, "it makes %zu triangles, past the limit of %d", 2 * t.quad_count,
                       MAX_TRIANGLES);
    TRY(quads_allocate(owner, mesh, t.quad_count, source->error));
    if (t.smooth)
        TRY(ALLOCATE(source->memory, t.vertices, t.map.size[0] * t.map.size[1], source->error));
    t.mesh = mesh;
    emit_quads(&t);
    TRY(ALLOCATE(owner, mesh->uvs[0], mesh->vertex_count, source->error));
    finish_vertices(&t, options);
    return LAMBERT_OK;
}

lambert_status heightmap_read(arena *owner, const char *path, heightmap_options options,
                              model *result, lambert_error *error) {
    *result = (model){.material_count = 1,
                      .instance_count = 1,
                      .unit_m = 1,
                      .knows_up = true,
                      .to_y_up = transform_rotation(0, -90)};
    model_mesh *mesh;
    TRY(ALLOCATE(owner, mesh, 1, error));
    TRY(ALLOCATE(owner, result->materials, 1, error));
    TRY(ALLOCATE(owner, result->instances, 1, error));
    *result->instances = (model_instance){.mesh = mesh, .to_file = transform_identity()};

    arena scratch = {0};
    model_source source = {.memory = &scratch, .path = path, .error = error};
    lambert_status status = build_mesh(owner, &source, options, mesh);
    arena_release(&scratch);
    result->vertex_count = mesh->vertex_count;
    result->triangle_count = mesh->triangle_count;
    return status;
}
