/* glTF, PLY, STL, FBX and 3DS. Each file holds the triangle (0 0 0), (2 0 0), (0 3 0). */
#include "tests/scene/fixture.h"

#include <float.h>
#include <stdio.h>

typedef struct bytes {
    unsigned char data[4096];
    size_t size;
} bytes;

static void put_text(bytes *to, const char *text) {
    memcpy(to->data + to->size, text, strlen(text));
    to->size += strlen(text);
}

static void put_uint(bytes *to, size_t value, size_t size) {
    for (size_t i = 0; i < size; i++)
        to->data[to->size++] = (unsigned char)(value >> 8 * i);
}

static void put_corners(bytes *to) {
    const float corners[9] = {0, 0, 0, 2, 0, 0, 0, 3, 0};
    uint32_t bits[9];
    memcpy(bits, corners, sizeof bits);
    for (size_t i = 0; i < COUNT_OF(bits); i++)
        put_uint(to, bits[i], 4);
}

/* ---- glTF ---- */

/* The triangle twice, by the six indices that follow its corners in the buffer. */
static bytes gltf_json(const char *uri, const char *nodes, const char *material) {
    bytes json = {0};
    json.size = (size_t)snprintf(
        (char *)json.data, sizeof json.data,
        "{'asset':{'version':'2.0'},'scenes':[{'nodes':[0]}],'scene':0,'nodes':[%s],"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'indices':1%s}]}],'materials':[{%s}]"
        ","
        "'extensionsUsed':['KHR_materials_emissive_strength'],"
        "'textures':[{'source':0}],'images':[{'uri':'absent.png'}],"
        "'accessors':[{'bufferView':0,'componentType':5126,'count':3,'type':'VEC3'},"
        "{'bufferView':0,'byteOffset':36,'componentType':5123,'count':6,'type':'SCALAR'}],"
        "'bufferViews':[{'buffer':0,'byteLength':48}],'buffers':[{%s'byteLength':48}]}",
        nodes, material ? ",'material':0" : "", material ? material : "", uri);
    for (size_t i = 0; i < json.size; i++)
        json.data[i] = json.data[i] == '\'' ? '"' : json.data[i];
    return json;
}

static void put_gltf_buffer(bytes *to, size_t last_index) {
    put_corners(to);
    for (size_t i = 0; i < 6; i++)
        put_uint(to, i < 5 ? i % 3 : last_index, 2);
}

static void write_gltf(const char *nodes, const char *material, size_t last_index) {
    bytes json = gltf_json("'uri':'my%20data.bin',", nodes, material), data = {0};
    put_gltf_buffer(&data, last_index);
    write_bytes("model.gltf", json.data, json.size);
    write_bytes("my data.bin", data.data, data.size);
}

static void gltf_nodes_place_their_instances(void **state) {
    write_gltf("{'translation':[1000000,0,0],'children':[1,2]},{'mesh':0,'name':'far',"
               "'translation':[0.015625,0,0]},{'mesh':0,'scale':[-1,1,1]}",
               NULL, 2);
    const lambert_scene *scene = load_file(*state, "model.gltf", SETTINGS("scene.up=z"));
    assert_int_equal(scene->triangle_count, 4);
    assert_vec(bounds_of(scene).max, 1000002.015625, 0, 3, 0); /* no float holds this */
    assert_vec(area_vector(scene, 0), 0, -3, 0, 0);
    assert_vec(area_vector(scene, 2), 0, -3, 0, 0);
    assert_near(scene->triangles[0].rounding_m, FLT_EPSILON / 2 * 3, 1e-12);
    assert_string_equal(material_of(scene, 0)->name, "far");
    assert_string_equal(material_of(scene, 2)->name, "model");
    assert_vec(material_of(scene, 0)->reflectance, 0.5, 0.5, 0.5, 0);
    assert_null(scene->normals);
}

static void gltf_emission_has_its_strength_but_needs_its_texture(void **state) {
    write_gltf("{'mesh':0}",
               "'emissiveFactor':[1,0.5,0],"
               "'extensions':{'KHR_materials_emissive_strength':{'emissiveStrength':20}}",
               2);
    const scene_material *material = load_file(*state, "model.gltf", NULL)->materials;
    assert_string_equal(material->name, "material0");
    assert_vec(material->emission, 20, 10, 0, 0);
    assert_vec(material->reflectance, 0.9, 0.9, 0.9, 1e-12);

    write_gltf("{'mesh':0}", "'emissiveFactor':[1,1,1],'emissiveTexture':{'index':0}", 2);
    assert_vec(load_file(*state, "model.gltf", NULL)->materials->emission, 0, 0, 0, 0);
}

static void gltf_faults_are_errors(void **state) {
    write_gltf("{'mesh':0}", NULL, 3);
    refuse_file(*state, "model.gltf", NULL, "a face uses vertex 3, but POSITION has only 3");
    write_gltf("{'children':[1,1]},{'mesh':0}", NULL, 2);
    refuse_file(*state, "model.gltf", NULL, "node 1 is missing, or listed twice");
    write_gltf("{'mesh':0}", NULL, 2);
    remove("my data.bin");
    refuse_file(*state, "model.gltf", NULL, "data.bin: cannot be read");
    write_text("model.gltf",
               "{\"asset\":{\"version\":\"2.0\"},\"scenes\":[{\"nodes\":[0,1]}],\"nodes\":[{\"mesh"
               "\":0},{\"mesh\":0}],\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0}}"
               "]}],\"accessors\":[{\"count\":90000000}]}");
    refuse_file(*state, "model.gltf", NULL, "past the limit of 50000000 triangles");
}

static void reads_glb(void **state) {
    bytes json = gltf_json("", "{'mesh':0}", NULL), glb = {0};
    while (json.size % 4)
        put_text(&json, " ");
    put_text(&glb, "glTF");
    put_uint(&glb, 2, 4);
    put_uint(&glb, 28 + json.size + 48, 4);
    put_uint(&glb, json.size, 4);
    put_text(&glb, "JSON");
    put_text(&glb, (const char *)json.data);
    put_uint(&glb, 48, 4);
    put_uint(&glb, 'B' | 'I' << 8 | 'N' << 16, 4);
    put_gltf_buffer(&glb, 2);
    write_bytes("model.glb", glb.data, glb.size);
    assert_near(total_area(load_file(*state, "model.glb", NULL)), 6, 0);
    refuse_every_cut(*state, "model.glb", glb.data, glb.size, 0);
}

/* ---- PLY ---- */

#define PLY_ELEMENTS                                                                               \
    " 1.0\ncomment a test\nelement vertex 3\nproperty float x\nproperty float y\n"                 \
    "property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n"

static void reads_text_ply(void **state) {
    const char *text = "ply\nformat ascii" PLY_ELEMENTS "0 0 0\r\n\r\n  2 0 0\n0\t3 0\n3 0 1 2";
    write_text("model.ply", text);
    const lambert_scene *scene = load_file(*state, "model.ply", NULL);
    assert_vec(area_vector(scene, 0), 0, 0, 3, 0);
    assert_string_equal(scene->materials[0].name, "model");
    refuse_every_cut(*state, "model.ply", text, strlen(text), 0);

    write_text("model.ply", "ply\nformat ascii" PLY_ELEMENTS "0 0 0\n2 0 0\n0 3 0\n3 0 1 7\n");
    refuse_file(*state, "model.ply", NULL, "a face uses vertex 7");
    write_text("model.ply", "ply\nformat ascii" PLY_ELEMENTS "0 0 0\n2 0 0\n0 nan 0\n3 0 1 2\n");
    refuse_file(*state, "model.ply", NULL, "NaN");
}

static void reads_binary_ply_whatever_its_first_byte(void **state) {
    bytes ply = {0};
    put_text(&ply, "ply\nformat binary_little_endian" PLY_ELEMENTS);
    size_t body = ply.size;
    put_corners(&ply);
    put_uint(&ply, 3, 1);
    for (size_t i = 0; i < 3; i++)
        put_uint(&ply, i, 4);
    for (int first = 0; first <= ' '; first++) {
        ply.data[body] = (unsigned char)first;
        write_bytes("model.ply", ply.data, ply.size);
        assert_near(total_area(load_file(*state, "model.ply", NULL)), 3, 1e-12);
    }
    refuse_every_cut(*state, "model.ply", ply.data, ply.size, 0);
}

/* ---- STL ---- */

#define FACET                                                                                      \
    "FACET NORMAL 1 0 0\n OUTER LOOP\n  VERTEX 0 0 0\n  VERTEX 2 0 0\n  vertex 0 .3E1 0\n"         \
    " ENDLOOP\nENDFACET\n"

static void text_stl_has_named_solids_and_no_vertex_normals(void **state) {
    write_text("model.STL", "solid left wall\n" FACET "endsolid\nSOLID\n" FACET "ENDSOLID\n");
    const lambert_scene *scene = load_file(*state, "model.STL", NULL);
    assert_vec(area_vector(scene, 0), 0, 0, 3, 1e-6);
    assert_string_equal(material_of(scene, 0)->name, "left wall");
    assert_string_equal(material_of(scene, 1)->name, "model");
    assert_null(scene->normals);
    const char *text = "solid a\n" FACET FACET "endsolid";
    refuse_every_cut(*state, "model.stl", text, strlen(text), 0);
}

static void binary_stl_may_start_with_solid_and_end_in_padding(void **state) {
    bytes stl = {0};
    put_text(&stl, "solid");
    stl.size = 80;
    put_uint(&stl, 1, 4);
    stl.size += 12;
    put_corners(&stl);
    stl.size += 2 + 10;
    write_bytes("model.stl", stl.data, stl.size);
    assert_vec(area_vector(load_file(*state, "model.stl", NULL), 0), 0, 0, 3, 0);
    refuse_every_cut(*state, "model.stl", stl.data, stl.size, 10);
}

/* ---- FBX and 3DS ---- */

static void fbx_has_its_own_unit_and_axes(void **state) {
    write_text(
        "model.fbx",
        "FBXHeaderExtension: {\nFBXVersion: 7400\n}\nGlobalSettings: {\nProperties70: {\n"
        "P: \"UpAxis\", \"int\", \"Integer\", \"\",2\n"
        "P: \"FrontAxis\", \"int\", \"Integer\", \"\",1\n"
        "P: \"FrontAxisSign\", \"int\", \"Integer\", \"\",-1\n"
        "P: \"UnitScaleFactor\", \"double\", \"Number\", \"\",10\n}\n}\n"
        "Objects: {\nGeometry: 1, \"Geometry::\", \"Mesh\" {\n"
        "Vertices: *9 {\na: 0,0,0,2,0,0,0,3,0\n}\nPolygonVertexIndex: *3 {\na: 0,1,-3\n}\n}\n"
        "Model: 2, \"Model::slab\", \"Mesh\" {\nVersion: 232\n}\n}\n"
        "Connections: {\nC: \"OO\",2,0\nC: \"OO\",1,2\n}\n");
    const lambert_scene *scene = load_file(*state, "model.fbx", NULL);
    assert_vec(box_size(bounds_of(scene)), 0.2, 0, 0.3, 1e-12);
    assert_vec(area_vector(scene, 0), 0, 0.03, 0, 1e-12);
    assert_string_equal(scene->materials[0].name, "slab");
    scene = load_file(*state, "model.fbx", SETTINGS("model.units=m", "model.up=y"));
    assert_vec(bounds_of(scene).max, 2, 3, 0, 0);
}

/* Each chunk here runs to the end of the file, except the vertices'. */
static void put_chunk(bytes *to, size_t id, size_t end) {
    size_t length = end - to->size;
    put_uint(to, id, 2);
    put_uint(to, length, 4);
}

/* The triangle and, if `folded`, a second one at a right angle to it. There are no smoothing
 * groups. */
static bytes write_3ds(bool folded) {
    size_t size = 89 + (folded ? 20 : 0);
    bytes file = {0};
    put_chunk(&file, 0x4D4D, size);
    put_chunk(&file, 0x3D3D, size);
    put_chunk(&file, 0x4000, size);
    put_text(&file, "slab");
    put_uint(&file, 0, 1);
    put_chunk(&file, 0x4100, size);
    put_chunk(&file, 0x4110, file.size + 44 + (folded ? 12 : 0));
    put_uint(&file, 3U + folded, 2);
    put_corners(&file);
    static const size_t one_up[] = {0, 0, 0x3F800000};
    for (size_t i = 0; folded && i < COUNT_OF(one_up); i++)
        put_uint(&file, one_up[i], 4);
    put_chunk(&file, 0x4120, size);
    put_uint(&file, 1U + folded, 2);
    static const size_t corners_and_flags[] = {0, 1, 2, 0, 1, 0, 3, 0};
    for (size_t i = 0; i < (folded ? 8 : 4); i++)
        put_uint(&file, corners_and_flags[i], 2);
    write_bytes("model.3ds", file.data, file.size);
    return file;
}

static void a_sharp_edge_stays_sharp_in_3ds(void **state) {
    write_3ds(true);
    const lambert_scene *scene = load_file(*state, "model.3ds", NULL);
    assert_int_equal(scene->triangle_count, 2);
    for (size_t i = 0; i < 6; i++) {
        vec3 normal = scene->normals[scene->triangles[i / 3].vertex[i % 3]];
        assert_near(vec_dot(normal, vec_unit(area_vector(scene, i / 3))), 1, 1e-6);
    }
}

static void z_is_up_in_3ds(void **state) {
    bytes file = write_3ds(false);
    const lambert_scene *scene = load_file(*state, "model.3ds", NULL);
    assert_vec(area_vector(scene, 0), 0, 3, 0, 0);
    assert_string_equal(scene->materials[0].name, "model");
    scene = load_file(*state, "model.3ds", SETTINGS("model.up=z", "scene.up=z"));
    assert_vec(area_vector(scene, 0), 0, 0, 3, 0);
    refuse_every_cut(*state, "model.3ds", file.data, file.size, 0);
}

/* ---- Every format ---- */

static void a_failed_download_is_named(void **state) {
    static const char *const paths[] = {"a.obj", "a.ply", "a.stl", "a.glb", "a.vox", "a.fbx"};
    static const char *const texts[][2] = {
        {"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n", "Git LFS pointer"},
        {"\n<!DOCTYPE html>\n<html></html>\n", "it is a web page"},
        {"", "the file is empty"}};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        for (size_t k = 0; k < COUNT_OF(texts); k++) {
            write_text(paths[i], texts[k][0]);
            refuse_file(*state, paths[i], NULL, texts[k][1]);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gltf_nodes_place_their_instances),
        cmocka_unit_test(gltf_emission_has_its_strength_but_needs_its_texture),
        cmocka_unit_test(gltf_faults_are_errors),
        cmocka_unit_test(reads_glb),
        cmocka_unit_test(reads_text_ply),
        cmocka_unit_test(reads_binary_ply_whatever_its_first_byte),
        cmocka_unit_test(text_stl_has_named_solids_and_no_vertex_normals),
        cmocka_unit_test(binary_stl_may_start_with_solid_and_end_in_padding),
        cmocka_unit_test(fbx_has_its_own_unit_and_axes),
        cmocka_unit_test(z_is_up_in_3ds),
        cmocka_unit_test(a_sharp_edge_stays_sharp_in_3ds),
        cmocka_unit_test(a_failed_download_is_named),
    };
    return RUN_WITH_FIXTURE(tests);
}
