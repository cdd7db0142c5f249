/* PLY in every encoding, with the elements and properties that exporters write. */
#include "tests/images.h"
#include "tests/scene/fixture.h"

#include <stdio.h>
#include <stdlib.h>

#define GREY_128 0.2158605 /* by the sRGB standard's formula */

#define XYZ "property float x\nproperty float y\nproperty float z\n"
#define CORNERS "property list uchar int vertex_indices\n"
#define RGB(type) "property " type " red\nproperty " type " green\nproperty " type " blue\n"

static const char *const encodings[] = {"ascii", "binary_little_endian", "binary_big_endian"};

static void put_binary(FILE *file, char type, double value, bool is_big_endian) {
    uint64_t bits = type == 'f' || type == 'd' ? 0 : (uint64_t)(int64_t)value;
    uint32_t single;
    memcpy(&single, &(float){(float)value}, sizeof single);
    if (type == 'd')
        memcpy(&bits, &value, sizeof bits);
    size_t size = type == 'b' ? 1 : type == 's' ? 2 : type == 'i' || type == 'f' ? 4 : 8;
    for (size_t i = 0; i < size; i++)
        fputc((unsigned char)((type == 'f' ? single : bits) >>
                              8 * (is_big_endian ? size - 1 - i : i)),
              file);
}

/* In the body, a letter gives the size of the numbers that follow it in a binary file: byte, short,
 * int, long, float or double. */
static void write_ply(const char *encoding, const char *header, const char *body) {
    FILE *file = fopen("model.ply", "wb");
    assert_non_null(file);
    fprintf(file, "ply\nformat %s 1.0\n%send_header\n", encoding, header);
    bool is_text = encoding == encodings[0];
    char type = 0;
    for (char *end; *body; body = end) {
        double value = strtod(body, &end);
        if (*body == ' ' || *body == '\n' || end == body)
            end = (char *)body + 1;
        else if (!is_text)
            put_binary(file, type, value, encoding == encodings[2]);
        if (*body >= 'a')
            type = *body;
        else if (is_text)
            fwrite(body, 1, (size_t)(end - body), file);
    }
    assert_false(fclose(file));
}

/* Loads a file in each encoding, which must all give the same triangles. */
static const lambert_scene *load_ply(fixture *f, const char *header, const char *body) {
    double areas[COUNT_OF(encodings)];
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        write_ply(encodings[i], header, body);
        areas[i] = total_area(load_file(f, "model.ply", NULL));
        assert_near(areas[i], areas[0], 1e-9);
    }
    return f->scene;
}

static color4 color_at(const lambert_scene *scene, size_t triangle, int corner) {
    assert_non_null(scene->colors);
    return scene->colors[scene->triangles[triangle].vertex[corner]];
}

static void every_type_is_read(void **state) {
    static const char *const types[][2] = {
        {"char", "b -100"},    {"int8", "b -100"},    {"uchar", "b 200"},    {"uint8", "b 200"},
        {"short", "s -30000"}, {"int16", "s -30000"}, {"ushort", "s 60000"}, {"uint16", "s 60000"},
        {"int", "i -70000"},   {"int32", "i -70000"}, {"uint", "i 70000"},   {"uint32", "i 70000"},
        {"int64", "l -70000"}, {"uint64", "l 70000"}, {"float", "f -0.5"},   {"float32", "f 1e3"},
        {"double", "d 0.1"},   {"FLOAT64", "d -0.1"}};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        char header[256], body[128];
        const char *type = types[i][0], *value = types[i][1];
        snprintf(header, sizeof header,
                 "element vertex 3\nproperty %s z\nproperty %s y\nproperty %s x\nelement face 1\n"
                 "property list %s %s vertex_index\n",
                 type, type, type, type, type);
        snprintf(body, sizeof body, "%s 0 0\n%s 0 2\n%s 3 0\n3 0 1 2\n", value, value, value);
        const lambert_scene *scene = load_ply(*state, header, body);
        assert_vec(area_vector(scene, 0), 0, 0, 3, 0);
        assert_near(scene->positions[0].z, strtod(value + 1, NULL), 0);
    }
}

static void elements_and_properties_come_in_any_order(void **state) {
    const lambert_scene *scene = load_ply(
        *state,
        "element camera 1\n" XYZ "element face 3\nproperty list uchar short flags\n" CORNERS
        "property float quality\nelement edge 1\nproperty int vertex1\nelement vertex 4\n"
        "property list uchar int faces\n" XYZ "property float nz\nproperty float nx\n",
        "f 7 7 7\nb 2 s 9 9 b 4 i 0 1 2 3 f 1\nb 0 2 i 0 1 f 1\nb 0 3 i 2 1 0 f 1\ni 0\n"
        "b 0 f 0 0 0 1 0\nb 1 i 5 f 2 0 0 1 0\nb 0 f 2 3 0 1 0\nb 0 f 0 3 0 1 0\n");
    assert_int_equal(scene->triangle_count, 3);
    assert_near(total_area(scene), 9, 0);
    assert_int_equal(scene->triangles[2].face, 1);
    assert_vec(scene->normals[0], 0, 0, 1, 0);
}

static void strips_keep_their_winding(void **state) {
    const lambert_scene *scene = load_ply(
        *state,
        "element vertex 6\n" XYZ "element tristrips 1\nproperty list int int vertex_indices\n",
        "f 0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 2 0\n1 2 0\ni 14 0 1 2 -1 2 1 3 3 2 2 2 3 4 5\n");
    assert_int_equal(scene->triangle_count, 4);
    for (size_t i = 0; i < scene->triangle_count; i++)
        assert_vec(area_vector(scene, i), 0, 0, 0.5, 0);
}

static void colours_have_any_type_and_name(void **state) {
    static const char *const colors[][2] = {
        {RGB("uchar") "property uchar alpha\n", "b 128 255 0 0"},
        {RGB("char"), "b -128 -1 0"},
        {RGB("ushort"), "s 32896 65535 0"},
        {RGB("ushort"), "s 128 255 0"},
        {RGB("int"), "i 128 255 0"},
        {RGB("float"), "f 128 255 0"},
        {"property double b\nproperty double g\nproperty double r\n", "d 0 1 0.50196078"},
        {"property uchar diffuse_red\nproperty uchar diffuse_green\nproperty uchar diffuse_blue\n",
         "b 128 255 0"}};
    for (size_t i = 0; i < 3 * COUNT_OF(colors); i++) {
        const char *names = colors[i / 3][0], *c = colors[i / 3][1];
        char header[512], body[256];
        if (i % 3 == 0) {
            snprintf(header, sizeof header, "element vertex 3\n" XYZ "%selement face 1\n" CORNERS,
                     names);
            snprintf(body, sizeof body, "f 0 0 0 %s\nf 1 0 0 %s\nf 0 1 0 %s\nb 3 i 0 1 2\n", c, c,
                     c);
        } else {
            const char *table =
                i % 3 == 1 ? "" : "property int material_index\nelement material 1\n";
            snprintf(header, sizeof header,
                     "element vertex 3\n" XYZ "element face 1\n" CORNERS "%s%s", table, names);
            snprintf(body, sizeof body, "f 0 0 0\n1 0 0\n0 1 0\nb 3 i 0 1 2 %s%s\n",
                     *table ? "0\n" : "", c);
        }
        color4 color = color_at(load_ply(*state, header, body), 0, 2);
        assert_near(color.r, GREY_128, 1e-6);
        assert_true(color.g == 1 && color.b == 0 && color.a == 1);
    }
}

static void faces_keep_their_own_colours_and_images(void **state) {
    write_image("left wall.png", 1, 1, (const uint32_t[]){0xff0000ff});
    write_image("model_1.png", 2, 1, (const uint32_t[]){0x00ff00ff, 0x00ff00ff});
    const lambert_scene *scene =
        load_ply(*state,
                 "comment TextureFile left wall.png\ncomment TextureFile <this>_1.png\n"
                 "element vertex 4\n" XYZ "element face 4\n" CORNERS
                 "property list uchar float texcoord\nproperty int texnumber\n" RGB("uchar"),
                 "f 0 0 0\n1 0 0\n1 1 0\n0 1 0\n"
                 "b 3 i 0 1 2 b 6 f 0 0 1 0 1 1 i 1 b 255 1 1\n"
                 "b 3 i 0 2 3 b 6 f 0.5 0.25 1 1 0 1 i 0 b 0 255 0\n"
                 "b 3 i 3 2 0 b 0 i -1 b 0 0 255\n"
                 "b 3 i 2 1 0 b 0 i 0 b 0 0 255\n");
    assert_int_equal(material_of(scene, 0)->maps[MAP_COLOR].image->width, 2);
    assert_int_equal(material_of(scene, 1)->maps[MAP_COLOR].image->width, 1);
    assert_ptr_equal(material_of(scene, 3), material_of(scene, 1));
    assert_null(material_of(scene, 2)->maps[MAP_COLOR].image);
    assert_true(same_texcoord(scene->uvs[0][scene->triangles[0].vertex[0]], (texcoord){0, 1}));
    assert_true(
        same_texcoord(scene->uvs[0][scene->triangles[1].vertex[0]], (texcoord){0.5F, 0.75F}));
    assert_true(color_at(scene, 0, 0).r == 1 && color_at(scene, 1, 0).r == 0);
}

static void what_is_not_read_is_named(void **state) {
    fixture *f = *state;
    const char *header =
        "element vertex 3\n" XYZ "element face 1\n" CORNERS RGB("uchar") "property uchar alpha\n";
    load_ply(f, header, "f 0 0 0\n1 0 0\n0 1 0\nb 3 i 0 1 2 b 9 9 9 255\n");
    assert_string_equal(f->warnings, "");
    load_ply(f, header, "f 0 0 0\n1 0 0\n0 1 0\nb 3 i 0 1 2 b 9 9 9 128\n");
    assert_contains(f->warnings, "model.ply: left out: the alpha of colours\n");
    load_ply(f,
             "element vertex 3\n" XYZ "element face 1\n" CORNERS
             "element multi_texture_vertex 1\nproperty float u\n",
             "f 0 0 0\n1 0 0\n0 1 0\nb 3 i 0 1 2\nf 0\n");
    assert_contains(f->warnings, "left out: multi_texture elements\n");
}

static void doubles_keep_map_coordinates(void **state) {
    const lambert_scene *scene = load_ply(
        *state,
        "element vertex 3\nproperty double x\nproperty double y\nproperty double z\nelement face "
        "1\n" CORNERS,
        "d 500000.1 5400000.2 1\n500001.1 5400000.2 1\n500000.1 5400001.2 1\nb 3 i 0 1 2\n");
    assert_vec(scene->positions[0], 500000.1, 5400000.2, 1, 0);
    assert_true(scene->triangles[0].rounding_m < 1e-6);
}

static void text_is_read_as_people_save_it(void **state) {
    write_text(
        "model.ply",
        "\uFEFF\r\nPLY\r\nFormat ASCII 1.0\r\nobj_info a scan\r\nElement\u00A0Vertex 3\r\n" XYZ
        "property float nx\relement face 1\r" CORNERS "end_header\r\n\r\n0 0 0 -nan(ind)\r"
        "comment a note\n  +2,0\t0. .0 1.#QNAN\n0\u00A00.3D+01 \u22120 0 # a note\n3 0 1 2");
    assert_vec(area_vector(load_file(*state, "model.ply", NULL), 0), 0, 0, 3, 0);
}

static void faults_name_their_cause(void **state) {
    static const char *const faults[][3] = {
        {"element vertex 1\n" XYZ, "0 0 0\n", "it is a point cloud"},
        {"element vertex 1\n" XYZ "element face 0\n" CORNERS, "0 0 0\n", "it is a point cloud"},
        {"element vertex 1\n" RGB("uchar"), "", "element \"vertex\" has no x y z"},
        {"element vertex 1\n" XYZ "element face 1\n" XYZ, "", "has no list \"vertex_indices\""},
        {"element vertex 1\nproperty half x\n", "", "model.ply:4: a property needs"},
        {"element vertex 2\n" XYZ "element face 1\n" CORNERS, "0 0 0\n\n1 0\n3 0 1 1\n",
         "model.ply:12: too few numbers for a vertex"},
        {"element vertex 1\n" XYZ "element face 1\n" CORNERS, "0 X 0\n",
         "model.ply:10: \"X\" is not a number"},
        {"element vertex 1\n" XYZ "element face 1\n" CORNERS, "0 0 0\n3 0 0 -1\n",
         "model.ply:11: a face uses vertex -1"},
        {"element vertex 1\n" XYZ "element face 99999999999\n" CORNERS, "0 0 0\n3 0 0 0\n",
         "cut short at face 2 of 99999999999"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        write_ply(encodings[0], faults[i][0], faults[i][1]);
        refuse_file(*state, "model.ply", NULL, faults[i][2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_is_read),
        cmocka_unit_test(elements_and_properties_come_in_any_order),
        cmocka_unit_test(strips_keep_their_winding),
        cmocka_unit_test(colours_have_any_type_and_name),
        cmocka_unit_test(faces_keep_their_own_colours_and_images),
        cmocka_unit_test(what_is_not_read_is_named),
        cmocka_unit_test(doubles_keep_map_coordinates),
        cmocka_unit_test(text_is_read_as_people_save_it),
        cmocka_unit_test(faults_name_their_cause),
    };
    return RUN_WITH_FIXTURE(tests);
}
