#include "tests/bake/reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <stb_image.h>

#include "base/file.h"
#include "base/srgb.h"
#include "scene/model/transform.h"

const cJSON *json_at(const cJSON *from, const char *path) {
    while (*path) {
        char step[64];
        size_t length = strcspn(path, "/");
        snprintf(step, sizeof step, "%.*s", (int)length, path);
        from = cJSON_IsArray(from) ? cJSON_GetArrayItem(from, (int)strtol(step, NULL, 10))
                                   : cJSON_GetObjectItemCaseSensitive(from, step);
        path += length + (path[length] == '/');
    }
    return from;
}

static size_t size_at(const cJSON *from, const char *path) {
    assert_true(cJSON_IsNumber(json_at(from, path)));
    return (size_t)json_at(from, path)->valuedouble;
}

const cJSON *baked_item(const baked *b, const char *table, const cJSON *index) {
    const cJSON *item = cJSON_GetArrayItem(json_at(b->json, table), (int)size_at(index, ""));
    assert_non_null(item);
    return item;
}

static const char *read_view(const baked *b, const cJSON *owner, size_t *size) {
    const cJSON *view = baked_item(b, "bufferViews", json_at(owner, "bufferView"));
    size_t offset = size_at(view, "byteOffset");
    *size = size_at(view, "byteLength");
    assert_true(offset % 4 == 0 && offset + *size <= size_at(b->json, "buffers/0/byteLength"));
    return b->binary + offset;
}

const char *baked_image(const baked *b, const cJSON *texture, size_t *size) {
    const cJSON *source = json_at(baked_item(b, "textures", json_at(texture, "index")), "source");
    return read_view(b, baked_item(b, "images", source), size);
}

/* ---- Triangles ---- */

static void read_element(const baked *b, const cJSON *index, size_t element, void *to,
                         size_t bytes) {
    const cJSON *accessor = baked_item(b, "accessors", index);
    size_t size;
    const char *data = read_view(b, accessor, &size);
    assert_true(element < size_at(accessor, "count") && size == size_at(accessor, "count") * bytes);
    memcpy(to, data + element * bytes, bytes);
}

static vec3 read_vector(const baked *b, const cJSON *index, size_t element, size_t width) {
    float v[3] = {0};
    if (index)
        read_element(b, index, element, v, 4 * width);
    return (vec3){v[0], v[1], v[2]};
}

static void read_primitive(baked *b, const cJSON *primitive, const transform *to_world) {
    static const char *const sets[] = {"TEXCOORD_0", "TEXCOORD_1", "TEXCOORD_2"};
    const cJSON *indices = json_at(primitive, "indices"), *from = json_at(primitive, "attributes");
    size_t corners = size_at(baked_item(b, "accessors", indices), "count");
    b->triangles = test_realloc(b->triangles, (b->count + corners / 3) * sizeof *b->triangles);
    for (size_t i = 0; i < corners; i++) {
        uint32_t vertex;
        read_element(b, indices, i, &vertex, sizeof vertex);
        baked_triangle *t = &b->triangles[b->count + i / 3];
        size_t k = (transform_determinant(to_world) < 0 ? 2 * i : i) % 3;
        t->corner[k] =
            transform_point(to_world, read_vector(b, json_at(from, "POSITION"), vertex, 3));
        for (size_t set = 0; set < READ_SETS; set++)
            t->uv[set][k] = read_vector(b, json_at(from, sets[set]), vertex, 2);
        t->material = baked_item(b, "materials", json_at(primitive, "material"));
    }
    b->count += corners / 3;
}

static transform read_matrix(const cJSON *matrix) {
    double m[16] = {[0] = 1, [5] = 1, [10] = 1};
    for (int i = 0; matrix && i < 16; i++)
        m[i] = cJSON_GetArrayItem(matrix, i)->valuedouble;
    return (transform){
        {m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void read_nodes(baked *b, const cJSON *indices, transform above) {
    const cJSON *index, *primitive;
    cJSON_ArrayForEach(index, indices) {
        const cJSON *node = baked_item(b, "nodes", index), *mesh = json_at(node, "mesh");
        transform to_world = transform_then(read_matrix(json_at(node, "matrix")), above);
        const cJSON *primitives =
            mesh ? json_at(baked_item(b, "meshes", mesh), "primitives") : NULL;
        cJSON_ArrayForEach(primitive, primitives) {
            read_primitive(b, primitive, &to_world);
        }
        read_nodes(b, json_at(node, "children"), to_world);
    }
}

/* ---- Files ---- */

static void read_model(baked *b, const char *path) {
    FILE *file = fopen(path, "rb");
    uint32_t header[5] = {0};
    assert_true(file && fread(header, sizeof header, 1, file) == 1);
    assert_true(memcmp(header, "glTF", 4) == 0 && header[1] == 2 && header[3] % 4 == 0);
    b->bytes = test_malloc(header[2]);
    assert_int_equal(fread(b->bytes, 1, header[2], file), header[2] - sizeof header);
    assert_int_equal(fclose(file), 0);
    b->json = cJSON_ParseWithLength(b->bytes, header[3]);
    b->binary = b->bytes + header[3] + 8;
    assert_int_equal(size_at(b->json, "buffers/0/byteLength"), header[2] - header[3] - 28);
    read_nodes(b, json_at(b->json, "scenes/0/nodes"), transform_rotation(0, 90));
}

static void read_lightmap(baked *b, const char *path) {
    lambert_error error;
    lambert_image *image;
    size_t height;
    assert_ok(lambert_image_load(path, &image, &error));
    const float *pixels = lambert_image_pixels(image, &b->size, &height);
    assert_int_equal(b->size, height);
    float scale = (float)number_at(b->json, "extras/lightmapScale");
    b->texels = test_calloc(4 * b->size * b->size, sizeof *b->texels);
    for (size_t i = 0; i < b->size * b->size; i++)
        for (size_t k = 0; k < 3; k++)
            b->texels[4 * i + k] = pixels[3 * i + k] * scale;
    lambert_image_destroy(&image);
    b->set = 1;
}

static void read_texture(baked *b) {
    size_t size;
    int width, height, channels;
    const char *png = baked_image(
        b, json_at(b->json, "materials/0/pbrMetallicRoughness/baseColorTexture"), &size);
    stbi_uc *srgb =
        stbi_load_from_memory((const stbi_uc *)png, (int)size, &width, &height, &channels, 4);
    assert_true(srgb && width == height);
    b->size = (size_t)width;
    b->texels = test_calloc(4 * b->size * b->size, sizeof *b->texels);
    for (size_t i = 0; i < 4 * b->size * b->size; i++)
        b->texels[i] = (float)(i % 4 == 3 ? srgb[i] / 255.0 : srgb_to_linear(srgb[i] / 255.0));
    stbi_image_free(srgb);
}

baked bake_and_read(fixture *f, lambert_bake_options options) {
    lambert_error error;
    baked b = {0};
    options.struct_size = sizeof options;
    options.output = "baked.glb";
    solve(f, LAMBERT_FOCUS_SURFACES);
    assert_ok(lambert_bake(f->solution, &options, &error));
    read_model(&b, options.output);
    if (options.lightmap)
        read_lightmap(&b, options.lightmap);
    else
        read_texture(&b);
    return b;
}

baked bake_scaled_and_read(fixture *f, lambert_bake_options options) {
    lambert_error error;
    baked b = {0};
    double scale;
    options.struct_size = sizeof options;
    options.output = "baked.glb";
    assert_ok(lambert_bake_scaled(f->solution, &options, &scale, &error));
    read_model(&b, options.output);
    read_lightmap(&b, options.lightmap);
    assert_close(number_at(b.json, "extras/lightmapScale"), scale, 1e-9);
    return b;
}

void baked_halve(baked *b) {
    size_t size = b->size /= 2;
    for (size_t i = 0; i < 4 * size * size; i++) {
        const float *t = &b->texels[16 * size * (i / 4 / size) + 8 * (i / 4 % size) + i % 4];
        b->texels[i] = (t[0] + t[4] + t[8 * size] + t[8 * size + 4]) / 4;
    }
}

void baked_save(baked *b, const char *path) {
    lambert_error error;
    cJSON_AddStringToObject(cJSON_GetArrayItem(json_at(b->json, "buffers"), 0), "uri", "baked.bin");
    char *text = cJSON_Print(b->json);
    assert_ok(lambert_write_file(path, text, strlen(text), &error));
    assert_ok(lambert_write_file("baked.bin", b->binary, size_at(b->json, "buffers/0/byteLength"),
                                 &error));
    cJSON_free(text);
}

void baked_release(baked *b) {
    cJSON_Delete(b->json);
    test_free(b->bytes);
    test_free(b->triangles);
    test_free(b->texels);
}

/* ---- Looking things up ---- */

static vec3 area_normal(const vec3 *t) {
    return vec_cross(vec_sub(t[1], t[0]), vec_sub(t[2], t[0]));
}

/* Finds the barycentric coordinates of a point projected on a triangle, and returns the least. */
static double find_weights(const vec3 *t, vec3 p, double weights[3]) {
    vec3 normal = area_normal(t);
    for (int i = 0; i < 3; i++)
        weights[i] = vec_dot(area_normal((vec3[]){p, t[(i + 1) % 3], t[(i + 2) % 3]}), normal) /
                     vec_dot(normal, normal);
    return lesser(weights[0], lesser(weights[1], weights[2]));
}

static void filter(const baked *b, baked_sample *sample) {
    double last = (double)b->size - 1;
    double x = sample->uv[b->set].x * (double)b->size - 0.5;
    double y = sample->uv[b->set].y * (double)b->size - 0.5;
    for (int down = 0; down < 2; down++)
        for (int right = 0; right < 2; right++) {
            double column = floor(x) + right, row = floor(y) + down;
            double weight = (1 - fabs(x - column)) * (1 - fabs(y - row));
            const float *t = &b->texels[4 * ((size_t)clamp(row, 0, last) * b->size +
                                             (size_t)clamp(column, 0, last))];
            sample->value = vec_madd(sample->value, (vec3){t[0], t[1], t[2]}, weight);
            sample->alpha += weight * t[3];
        }
}

baked_sample baked_at(const baked *b, vec3 point, vec3 normal) {
    baked_sample sample = {0};
    double highest = -0.002, weights[3];
    for (const baked_triangle *t = b->triangles; t < b->triangles + b->count; t++) {
        double height = vec_dot(vec_sub(t->corner[0], point), normal);
        if (vec_dot(vec_unit(area_normal(t->corner)), normal) < 0.999 || height <= highest ||
            height > 0.002 || find_weights(t->corner, point, weights) < -1e-9)
            continue;
        highest = height;
        sample = (baked_sample){.triangle = t};
        for (int i = 0; i < 3 * READ_SETS; i++)
            sample.uv[i / 3] = vec_madd(sample.uv[i / 3], t->uv[i / 3][i % 3], weights[i % 3]);
    }
    if (!sample.triangle)
        fail_msg("there is no front at %g %g %g", point.x, point.y, point.z);
    filter(b, &sample);
    return sample;
}

static void cover(const baked *b, const vec3 *uv, bool *covered) {
    box3 bounds = box_include(box_include(box_include(box_empty(), uv[0]), uv[1]), uv[2]);
    assert_true(bounds.min.x >= 0 && bounds.min.y >= 0 && bounds.max.x < 1 && bounds.max.y < 1);
    double size = (double)b->size, weights[3];
    for (size_t y = (size_t)(bounds.min.y * size); y <= (size_t)(bounds.max.y * size); y++)
        for (size_t x = (size_t)(bounds.min.x * size); x <= (size_t)(bounds.max.x * size); x++) {
            vec3 at = {((double)x + 0.43) / size, ((double)y + 0.59) / size, 0};
            if (!(find_weights(uv, at, weights) > 1e-4))
                continue;
            assert_false(covered[y * b->size + x]);
            covered[y * b->size + x] = true;
        }
}

double baked_fill(const baked *b) {
    bool *covered = test_calloc(b->size * b->size, sizeof *covered);
    double area = 0;
    for (const baked_triangle *t = b->triangles; t < b->triangles + b->count; t++) {
        cover(b, t->uv[b->set], covered);
        area += vec_length(area_normal(t->uv[b->set])) / 2;
    }
    test_free(covered);
    return area;
}

/* ---- Light probes ---- */

cJSON *bake_probes_and_read(fixture *f, lambert_probe_options options) {
    lambert_error error;
    mapped_file file;
    options.struct_size = sizeof options;
    options.output = "probes.json";
    assert_ok(lambert_bake_probes(f->device, f->scene, &options, NULL, &error));
    assert_ok(file_map(options.output, &file, &error));
    cJSON *json = cJSON_ParseWithLength((const char *)file.bytes, file.size);
    file_unmap(&file);
    assert_non_null(json);
    return json;
}

static vec3 vector_at(const cJSON *array, int first) {
    double v[3];
    for (int i = 0; i < 3; i++)
        v[i] = cJSON_GetNumberValue(cJSON_GetArrayItem(array, first + i));
    return vec_load(v);
}

vec3 probe_position(const cJSON *file, int index) {
    int columns = (int)size_at(file, "counts/0"), rows = (int)size_at(file, "counts/1");
    div_t line = div(index, columns), layer = div(line.quot, rows);
    vec3 place = {line.rem, layer.rem, layer.quot};
    return vec_add(vector_at(json_at(file, "origin"), 0),
                   vec_mul(place, vector_at(json_at(file, "spacing"), 0)));
}

vec3 harmonics_lux(const cJSON *sh, vec3 n) {
    const double weights[] = {0.886227,
                              1.023328 * n.y,
                              1.023328 * n.z,
                              1.023328 * n.x,
                              0.858086 * n.x * n.y,
                              0.858086 * n.y * n.z,
                              0.247708 * (3 * n.z * n.z - 1),
                              0.858086 * n.x * n.z,
                              0.429043 * (n.x * n.x - n.y * n.y)};
    vec3 lux = {0};
    for (int i = 0; i < 9; i++)
        lux = vec_madd(lux, vector_at(sh, 3 * i), weights[i]);
    return lux;
}

vec3 probe_lux(const cJSON *file, int index, vec3 normal) {
    const cJSON *probe = cJSON_GetArrayItem(json_at(file, "probes"), index), *light;
    vec3 lux = harmonics_lux(json_at(probe, "ambient"), normal);
    cJSON_ArrayForEach(light, json_at(probe, "lights")) {
        lux = vec_madd(lux, vector_at(light, 3), greater(vec_dot(vector_at(light, 0), normal), 0));
    }
    return lux;
}
