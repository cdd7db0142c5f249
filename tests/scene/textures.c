/* How formats lay textures, colours and opacity on the triangle (0 0 0), (1 0 0), (0 1 0). */
#include "scene/material/surface.h"
#include "tests/images.h"
#include "tests/scene/fixture.h"

#include <stdio.h>

#define GREY_128 0.2158605 /* by the sRGB standard's formula */

#define EMBEDDED_GREY "'bufferView':1,'mimeType':'image/png'"

#define CORNERS "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
#define MAPPED CORNERS "vt 0 0\nvt 1\nvt 0 1 0\nusemtl a\nf 1/1 2/2 3/-1\n"

#define assert_at(texcoord, eu, ev)                                                                \
    (assert_float_equal((texcoord).u, eu, 1e-6), assert_float_equal((texcoord).v, ev, 1e-6))

/* Red and green above, blue and a half clear white below. */
static void write_quarters(void) {
    write_image("a.png", 2, 2, (const uint32_t[]){0xff0000ff, 0x00ff00ff, 0x0000ffff, 0xffffff66});
}

static const lambert_scene *load_obj(fixture *f, const char *material, const char *body) {
    char text[512];
    write_quarters();
    snprintf(text, sizeof text, "newmtl a\n%s", material);
    write_text("model.mtl", text);
    snprintf(text, sizeof text, "mtllib model.mtl\n%s", body);
    write_text("model.obj", text);
    return load_file(f, "model.obj", NULL);
}

/* Its first set of coordinates is x y, its second y x; its colours are a quarter grey. */
static void write_gltf(const char *attributes, const char *material, const char *second_image) {
    static const float data[] = {0,     0,     0,     1,     0,     0,     0,     1,     0,
                                 0,     0,     1,     0,     0,     1,     0,     0,     0,
                                 1,     1,     0,     0.25F, 0.25F, 0.25F, 0.25F, 0.25F, 0.25F,
                                 0.25F, 0.25F, 0.25F, 0.25F, 0.25F, 0.25F};
    char json[2048];
    snprintf(
        json, sizeof json,
        "{'asset':{'version':'2.0'},'scenes':[{'nodes':[0]}],'nodes':[{'mesh':0}],"
        "'extensionsUsed':['KHR_texture_transform'],'materials':[{%s}],'meshes':[{'primitives':"
        "[{'attributes':{'POSITION':0,'TEXCOORD_0':1,'TEXCOORD_1':2%s},'material':0}]}],"
        "'textures':[{'source':0},{'source':0,'sampler':0},{'source':1}],"
        "'samplers':[{'magFilter':9728,'wrapS':33071,'wrapT':33648}],"
        "'images':[{'uri':'%%61.png'},{%s}],'accessors':["
        "{'bufferView':0,'componentType':5126,'count':3,'type':'VEC3'},"
        "{'bufferView':0,'byteOffset':36,'componentType':5126,'count':3,'type':'VEC2'},"
        "{'bufferView':0,'byteOffset':60,'componentType':5126,'count':3,'type':'VEC2'},"
        "{'bufferView':0,'byteOffset':84,'componentType':5126,'count':3,'type':'VEC3'},"
        "{'bufferView':0,'byteOffset':84,'componentType':5126,'count':3,'type':'VEC4'},"
        "{'bufferView':0,'componentType':5123,'normalized':true,'count':3,'type':'VEC2'}],"
        "'bufferViews':[{'buffer':0,'byteLength':132},{'buffer':1,'byteLength':70}],"
        "'buffers':[{'uri':'data.bin','byteLength':132},{'uri':'grey.png','byteLength':70}]}",
        material, attributes, second_image);
    write_quarters();
    write_checker("grey.png", 1, 0x808080ff, 0);
    write_bytes("data.bin", data, sizeof data);
    write_json("model.gltf", json);
}

static const lambert_scene *load_gltf(fixture *f, const char *attributes, const char *material) {
    write_gltf(attributes, material, EMBEDDED_GREY);
    return load_file(f, "model.gltf", NULL);
}

static void obj_counts_v_from_the_bottom_and_gltf_from_the_top(void **state) {
    const lambert_scene *scene = load_obj(*state, "Kd 0.5\nmap_Kd a.png\n", MAPPED);
    assert_vec(surface_at(scene, 0, 0.25, 0.25).reflectance, 0, 0, 0.5, 1e-6);
    assert_vec(surface_at(scene, 0, 0.25, 0.75).reflectance, 0.5, 0, 0, 1e-6);
    scene = load_gltf(*state, "", "'pbrMetallicRoughness':{'baseColorTexture':{'index':0}}");
    assert_vec(surface_at(scene, 0, 0.25, 0.25).reflectance, 0.9, 0, 0, 1e-6);
    assert_vec(surface_at(scene, 0, 0.75, 0.25).reflectance, 0, 0.9, 0, 1e-6);
}

static void only_the_whitest_texels_are_limited(void **state) {
    fixture *f = *state;
    const lambert_scene *scene =
        load_gltf(f, "", "'pbrMetallicRoughness':{'baseColorTexture':{'index':2}}");
    assert_near(surface_at(scene, 0, 0, 0).reflectance.x, GREY_128, 1e-6);
    scene = load_obj(f, "Kd 3\nmap_Kd a.png\n", MAPPED);
    assert_vec(surface_at(scene, 0, 0.75, 0.25).reflectance, 0.9, 0.9, 0.9, 1e-6);
    assert_int_equal(f->warning_count, 0);
}

static void mtl_options_scale_shift_and_clamp(void **state) {
    const lambert_scene *scene =
        load_obj(*state, "map_Kd -s 2 3 1 -clamp on -o .5 -1 a.png\n", MAPPED);
    const scene_texture *map = scene->materials->maps;
    texcoord corners[3];
    assert_true(surface_corners(scene, 0, map, corners));
    assert_at(corners[1], 2.5, 2);
    assert_at(corners[2], 0.5, -1);
    assert_int_equal(map->wrap[1], WRAP_CLAMP);
}

/* The extension's matrix is translation * rotation * scale; a quarter turn takes u to -v. */
static void gltf_transforms_a_chosen_set_of_coordinates(void **state) {
    const lambert_scene *scene =
        load_gltf(*state, "",
                  "'pbrMetallicRoughness':{'baseColorTexture':{'index':0,'extensions':{'KHR_"
                  "texture_transform':"
                  "{'offset':[0.125,0.25],'scale':[2,3],'rotation':1.57079632679,'texCoord':1}}}}");
    texcoord corners[3];
    assert_true(surface_corners(scene, 0, scene->materials->maps, corners));
    assert_at(corners[0], 0.125, 0.25);
    assert_at(corners[1], 3.125, 0.25);
    assert_at(corners[2], 0.125, -1.75);
}

static void gltf_samplers_clamp_mirror_and_keep_texels_square(void **state) {
    const lambert_scene *scene =
        load_gltf(*state, "", "'emissiveFactor':[1,1,1],'emissiveTexture':{'index':1}");
    assert_vec(surface_at(scene, 0, 0.45, 0.05).emission, 1, 0, 0, 0);
    assert_vec(surface_at(scene, 0, 1.2, 0.2).emission, 0, 1, 0, 0);
    assert_vec(surface_at(scene, 0, -0.2, 1.2).emission, 0, 0, 1, 0);
    assert_vec(surface_at(scene, 0, -0.2, 1.7).emission, 1, 0, 0, 0);
}

static void gltf_with_a_malformed_transform_is_refused(void **state) {
    static const char *const keys[] = {"'offset':[]", "'scale':[2]", "'offset':[0,null]",
                                       "'scale':['2',2]"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        char material[256];
        snprintf(material, sizeof material,
                 "'%sTexture':{'index':0,'extensions':{'KHR_texture_transform':{%s}}}",
                 i % 2 ? "normal" : "emissive", keys[i]);
        write_gltf("", material, EMBEDDED_GREY);
        refuse_file(*state, "model.gltf", NULL, "in material 0, a texture's offset or scale");
    }
}

static void gltf_images_go_by_their_signature_not_their_media_type(void **state) {
    write_gltf("", "'pbrMetallicRoughness':{'baseColorTexture':{'index':2}}",
               "'bufferView':1,'mimeType':'jpg'");
    assert_near(surface_at(load_file(*state, "model.gltf", NULL), 0, 0, 0).reflectance.x, GREY_128,
                1e-6);
    write_gltf("", "'pbrMetallicRoughness':{'baseColorTexture':{'index':2}}",
               "'uri':'data:png;base64,AAA/'");
    refuse_file(*state, "model.gltf", NULL, "model.gltf: image 1: it is no PNG");
}

static void gltf_tells_a_file_from_an_embedded_namesake(void **state) {
    write_gltf("",
               "'pbrMetallicRoughness':{'baseColorTexture':{'index':0}},"
               "'emissiveFactor':[1,1,1],'emissiveTexture':{'index':2}",
               EMBEDDED_GREY ",'name':'%61.png'");
    surface_sample look = surface_at(load_file(*state, "model.gltf", NULL), 0, 0.25, 0.25);
    assert_vec(look.reflectance, 0.9, 0, 0, 1e-6);
    assert_near(look.emission.x, GREY_128, 1e-6);
}

static double gltf_opacity(fixture *f, const char *attributes, const char *mode) {
    char material[256];
    snprintf(
        material, sizeof material,
        "%s,'pbrMetallicRoughness':{'baseColorFactor':[1,1,1,0.5],'baseColorTexture':{'index':0}}",
        mode);
    return surface_at(load_gltf(f, attributes, material), 0, 0.75, 0.75).opacity;
}

static void alpha_counts_as_the_format_says(void **state) {
    assert_near(gltf_opacity(*state, "", "'alphaMode':'OPAQUE'"), 1, 0);
    assert_near(gltf_opacity(*state, "", "'alphaMode':'MASK'"), 0, 0);
    assert_near(gltf_opacity(*state, "", "'alphaMode':'MASK','alphaCutoff':0.1"), 1, 0);
    assert_near(gltf_opacity(*state, ",'COLOR_0':3", "'alphaMode':'BLEND'"), 0.2, 1e-6);
    assert_near(gltf_opacity(*state, ",'COLOR_0':4", "'alphaMode':'BLEND'"), 0.05, 1e-6);
    assert_near(surface_at(load_obj(*state, "map_Kd a.png\n", MAPPED), 0, 0.75, 0.25).opacity, 0.4,
                1e-6);
    write_checker("mask.png", 1, 0x333333ff, 0);
    assert_near(surface_at(load_obj(*state, "map_d mask.png\n", MAPPED), 0, 0, 0).opacity, 0.2,
                1e-6);
}

static void vertex_colors_are_srgb_but_in_gltf(void **state) {
    fixture *f = *state;
    assert_near(surface_at(load_gltf(f, ",'COLOR_0':3", ""), 0, 0, 0).reflectance.y, 0.25, 1e-6);
    write_text("model.ply", "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\n"
                            "property float y\nproperty float z\nproperty uchar red\n"
                            "property uchar green\nproperty uchar blue\nelement face 1\n"
                            "property list uchar int vertex_indices\nend_header\n"
                            "0 0 0 128 0 255\n1 0 0 0 0 0\n0 1 0 0 0 0\n3 0 1 2\n");
    assert_vec(surface_at(load_file(f, "model.ply", NULL), 0, 0.5, 0).reflectance, GREY_128 / 2, 0,
               0.5, 1e-6);
    static const char *const objs[] = {"v 0 0 0\nv 1 0 0 .50196078 0 1\nv 0 1 0\nf 1 2 3\n",
                                       "v 0 0 0\nv 1 0 0 128 0 255\nv 0 1 0 1\nf 1 2 3\n"};
    for (size_t i = 0; i < COUNT_OF(objs); i++)
        assert_vec(surface_at(load_obj(f, "", objs[i]), 0, 1, 0).reflectance, GREY_128, 0, 0.9,
                   1e-6);
}

static void without_coordinates_a_texture_gives_its_mean(void **state) {
    fixture *f = *state;
    const lambert_scene *scene =
        load_obj(f, "map_Ke a.png\n", CORNERS "vn 0 0 1\nusemtl a\nf 1/7/1 2/8/1 3/9/1\n");
    assert_vec(surface_at(scene, 0, 0, 0).emission, 0.5, 0.5, 0.5, 1e-6);
    assert_contains(f->warnings, "no texture coordinates");
    load_gltf(f, ",'TEXCOORD_3':5", "'emissiveTexture':{'index':0,'texCoord':2}");
    assert_contains(f->warnings, "no texture coordinates");
}

/* A 24-bit TGA of one grey pixel takes 21 bytes, which need no padding. */
static void write_fbx(const char *base64_end) {
    char text[1024];
    snprintf(text, sizeof text,
             "FBXHeaderExtension: {\nFBXVersion: 7400\n}\nObjects: {\n"
             "Geometry: 1, \"Geometry::\", \"Mesh\" {\nVertices: *9 {\na: 0,0,0,1,0,0,0,1,0\n}\n"
             "PolygonVertexIndex: *3 {\na: 0,1,-3\n}\nLayerElementMaterial: 0 {\n"
             "MappingInformationType: \"AllSame\"\nReferenceInformationType: \"IndexToDirect\"\n"
             "Materials: *1 {\na: 0\n}\n}\nLayer: 0 {\nLayerElement: {\n"
             "Type: \"LayerElementMaterial\"\nTypedIndex: 0\n}\n}\n}\n"
             "Model: 2, \"Model::a\", \"Mesh\" {\n}\nMaterial: 3, \"Material::a\", \"\" {\n}\n"
             "Texture: 4, \"Texture::a\", \"\" {\nRelativeFilename: \"old/a.tga\"\n}\n"
             "Video: 5, \"Video::a\", \"Clip\" {\nRelativeFilename: \"old/a.tga\"\n"
             "Content: ,\n \"AAACAAAAAAAAAAAAAQABABgA%s\"\n}\n}\nConnections: {\nC: \"OO\",2,0\n"
             "C: \"OO\",1,2\nC: \"OO\",3,2\nC: \"OO\",5,4\nC: \"OP\",4,3,\"DiffuseColor\"\n}\n",
             base64_end);
    write_text("model.fbx", text);
}

static void fbx_embeds_images_that_may_be_damaged(void **state) {
    static const char *const valid[] = {"gICA", "gICA===="}, *const damaged[] = {"gI?A", "gIC",
                                                                                 "g==="};
    for (size_t i = 0; i < COUNT_OF(valid); i++) {
        write_fbx(valid[i]);
        assert_near(surface_at(load_file(*state, "model.fbx", NULL), 0, 0, 0).reflectance.x,
                    GREY_128, 1e-6);
    }
    for (size_t i = 0; i < COUNT_OF(damaged); i++) {
        write_fbx(damaged[i]);
        refuse_file(*state, "model.fbx", NULL, "model.fbx: an embedded image is cut short");
    }
    write_fbx("gA==");
    refuse_file(*state, "model.fbx", NULL, "model.fbx: image a.tga: it is cut short");
}

/* Seen from the front, u runs to the right of -v; on a wall, v runs down. */
static void shapes_show_a_texture_upright_and_unmirrored(void **state) {
    static const char *const ups[] = {"scene.up=y", "scene.up=z"};
    write_text("scene.ini",
               "[sky]\n[room]\nmin = 0 0 0\nmax = 3 4 5\n[box]\nmin = 1 1 1\nmax = 2 2 2\n");
    for (size_t k = 0; k < COUNT_OF(ups); k++) {
        const lambert_scene *scene = load_file(*state, "scene.ini", SETTINGS(ups[k]));
        for (size_t i = 0; i < scene->triangle_count; i++) {
            const uint32_t *vertex = scene->triangles[i].vertex;
            texcoord t[3];
            assert_true(surface_corners(scene, i, &PLAIN_TEXTURE, t));
            assert_near((t[1].u - t[0].u) * (t[2].v - t[0].v) -
                            (t[1].v - t[0].v) * (t[2].u - t[0].u),
                        -1, 0);
            vec3 diagonal =
                vec_sub(scene->positions[vertex[2 - i % 2]], scene->positions[vertex[0]]);
            double rise = vec_dot(diagonal, scene->up);
            assert_true(rise != 0 ? rise * (t[2 - i % 2].v - t[0].v) < 0
                                  : diagonal.x * (t[2 - i % 2].u - t[0].u) > 0);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(obj_counts_v_from_the_bottom_and_gltf_from_the_top),
        cmocka_unit_test(only_the_whitest_texels_are_limited),
        cmocka_unit_test(mtl_options_scale_shift_and_clamp),
        cmocka_unit_test(gltf_transforms_a_chosen_set_of_coordinates),
        cmocka_unit_test(gltf_samplers_clamp_mirror_and_keep_texels_square),
        cmocka_unit_test(gltf_with_a_malformed_transform_is_refused),
        cmocka_unit_test(gltf_images_go_by_their_signature_not_their_media_type),
        cmocka_unit_test(gltf_tells_a_file_from_an_embedded_namesake),
        cmocka_unit_test(alpha_counts_as_the_format_says),
        cmocka_unit_test(vertex_colors_are_srgb_but_in_gltf),
        cmocka_unit_test(without_coordinates_a_texture_gives_its_mean),
        cmocka_unit_test(fbx_embeds_images_that_may_be_damaged),
        cmocka_unit_test(shapes_show_a_texture_upright_and_unmirrored),
    };
    return RUN_WITH_FIXTURE(tests);
}
