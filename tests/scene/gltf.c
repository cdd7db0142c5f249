/* glTF's meshes, nodes, materials and extensions. Expected values follow from the specifications.
 */
#include "base/file.h"
#include "scene/material/surface.h"
#include "tests/images.h"
#include "tests/scene/fixture.h"

#include <meshoptimizer.h>
#include <stdio.h>

/* The formatter cannot lay out JSON that is joined from macros. */
/* clang-format off */

#define MODELS SOURCE_DIR "/tests/cases/models/"

#define ONE_NODE "'nodes':[{'mesh':0}]"
#define MESH(primitive) "'meshes':[{'primitives':[{" primitive "}]}]"
#define POSITIONS "'attributes':{'POSITION':0}"
#define ACCESSOR(offset, component, count, type)                                                   \
    "{'bufferView':0,'byteOffset':" #offset ",'componentType':" #component ",'count':" #count      \
    ",'type':'" #type "'"
#define VERTICES(component, count) ",'accessors':[" ACCESSOR(0, component, count, VEC3) "}]"
#define CORNERS ACCESSOR(0, 5126, 3, VEC3) "}"
#define TRIANGLE MESH(POSITIONS) VERTICES(5126, 3)

static const float triangle[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};

/* Writes a file whose view 0 holds all the data, and has the further members `view`. */
static void write_with_view(const void *data, size_t size, const char *view, const char *members) {
    char json[4096];
    snprintf(json, sizeof json,
             "{'asset':{'version':'2.0'},'buffers':[{'uri':'model.bin','byteLength':%zu},"
             "{'byteLength':1000000}],'bufferViews':[{%s'buffer':0,'byteLength':%zu}],%s}",
             size, view, size, members);
    write_json("model.gltf", json);
    write_bytes("model.bin", data, size);
}

#define WRITE(data, members) write_with_view(&(data), sizeof(data), "", members)
#define LOAD(f, data, members) (WRITE(data, members), load_file(f, "model.gltf", NULL))
#define REFUSE(f, data, members, message)                                                          \
    (WRITE(data, members), refuse_file(f, "model.gltf", NULL, message))

static vec3 corner_of(const lambert_scene *scene, size_t index, int corner) {
    return scene->positions[scene->triangles[index].vertex[corner]];
}

/* ---- Meshes ---- */

static void quantized_attributes_may_be_interleaved(void **state) {
    static const struct {
        int16_t position[4];
        int8_t normal[4];
        uint8_t color[4];
        uint16_t uv[2];
    } data[] = {{{-300, 0, 0}, {0, 0, -128}, {255, 51, 0}, {0, 0}},
                {{200, 0, 0}, {0, 0, -127}, {255, 51, 0}, {65535, 13107}},
                {{0, 100, 0}, {0, 0, -127}, {255, 51, 0}, {0, 0}}};
    write_with_view(data, sizeof data, "'byteStride':20,",
                    "'extensionsRequired':['KHR_mesh_quantization'],"
                    "'nodes':[{'mesh':0,'scale':[0.01,0.01,0.01]}],"
                    MESH("'attributes':{'POSITION':0,'NORMAL':1,'COLOR_0':2,'TEXCOORD_0':3}")
                    ",'accessors':[" ACCESSOR(0, 5122, 3, VEC3) "},"
                    ACCESSOR(8, 5120, 3, VEC3) ",'normalized':true},"
                    ACCESSOR(12, 5121, 3, VEC3) ",'normalized':true},"
                    ACCESSOR(16, 5123, 3, VEC2) ",'normalized':true}]");
    const lambert_scene *scene = load_file(*state, "model.gltf", NULL);
    assert_vec(corner_of(scene, 0, 0), -3, 0, 0, 1e-12);
    assert_vec(area_vector(scene, 0), 0, 0, 2.5, 1e-12);
    assert_vec(scene->normals[0], 0, 0, -1, 1e-12);
    assert_near(scene->colors[1].g, 0.2, 1e-7);
    assert_near(scene->uvs[0][1].v, 0.2, 1e-7);
}

static void strips_and_fans_keep_their_winding(void **state) {
    static const float data[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0, 0, 2, 0};
    const lambert_scene *scene =
        LOAD(*state, data,
             ONE_NODE "," MESH(POSITIONS ",'mode':5") VERTICES(5126, 5));
    assert_int_equal(scene->triangle_count, 3);
    for (size_t i = 0; i < 3; i++)
        assert_vec(area_vector(scene, i), 0, 0, 0.5, 0);
    static const float fan[] = {0, 0, 0, 1, 0, 0, 1, 1, 0, -1, 1, 0};
    scene = LOAD(*state, fan,
                 ONE_NODE "," MESH(POSITIONS ",'mode':6") VERTICES(5126, 4));
    assert_vec(area_vector(scene, 0), 0, 0, 0.5, 0);
    assert_vec(area_vector(scene, 1), 0, 0, 1, 0);
}

static void primitives_take_only_their_own_vertices(void **state) {
    static const struct {
        float positions[15];
        uint8_t indices[8];
    } data = {{0, 0, 0, NAN, 0, 0, 2, 0, 0, 0, 2, 0, 2, 2, 0}, {0, 2, 3, 4, 3, 2}};
    const lambert_scene *scene =
        LOAD(*state, data,
             ONE_NODE ","
             MESH(POSITIONS ",'indices':1},{'attributes':{}},{" POSITIONS ",'indices':2")
             ",'accessors':[" ACCESSOR(0, 5126, 5, VEC3) "}," ACCESSOR(60, 5121, 3, SCALAR) "},"
             ACCESSOR(63, 5121, 3, SCALAR) "}]");
    assert_int_equal(scene->vertex_count, 6);
    assert_vec(corner_of(scene, 1, 0), 2, 2, 0, 0);
    assert_near(total_area(scene), 4, 0);
}

static void morph_targets_take_the_weights_of_the_node_or_the_mesh(void **state) {
    static const struct {
        float positions[9], displacement[3];
        uint32_t index;
    } data = {{0, 0, 0, 1, 0, 0, 0, 1, 0}, {0, 4, 0}, 2};
    const lambert_scene *scene = LOAD(
        *state, data,
        "'nodes':[{'mesh':0},{'mesh':0,'weights':[1,1]},{'mesh':0}],'meshes':[{'weights':[0,0.25],"
        "'primitives':[{" POSITIONS ",'targets':[{},{'POSITION':1}]}]}],'accessors':[" CORNERS
        ",{'componentType':5126,'count':3,'type':'VEC3','sparse':{'count':1,"
        "'values':{'bufferView':0,'byteOffset':36},"
        "'indices':{'bufferView':0,'byteOffset':48,'componentType':5125}}}]");
    assert_vec(corner_of(scene, 0, 2), 0, 2, 0, 0);
    assert_vec(corner_of(scene, 1, 2), 0, 5, 0, 0);
    assert_vec(corner_of(scene, 2, 2), 0, 2, 0, 0);
    assert_near(total_area(scene), 4.5, 0);
}

/* ---- Skins ---- */

#define SKINNED(nodes, joints)                                                                     \
    "'scenes':[{'nodes':[0]}],'nodes':[{'name':'body','mesh':0,'skin':0,'scale':[0,0,0]}," nodes   \
    "],'skins':[{'joints':" joints ",'inverseBindMatrices':3}],"                                   \
    MESH("'attributes':{'POSITION':0,'JOINTS_0':1,'WEIGHTS_0':2}")                                 \
    ",'accessors':[" CORNERS "," ACCESSOR(164, 5121, 3, VEC4) "},"                                 \
    ACCESSOR(176, 5121, 3, VEC4) ",'normalized':true}," ACCESSOR(36, 5126, 2, MAT4) "}]"

static void a_skin_blends_its_joints_and_ignores_its_node(void **state) {
    static const struct {
        float positions[9], matrices[2][16];
        uint8_t joints[3][4], weights[3][4];
    } data = {{0, 0, 0, 1, 0, 0, 0, 1, 0},
              {{1, [5] = 1, [10] = 1, [15] = 1}, {1, [5] = 1, [10] = 1, [13] = -1, [15] = 1}},
              {{0, 9}, {0, 1}, {1}},
              {{255}, {127, 127}, {255}}};
    const lambert_scene *scene = LOAD(
        *state, data,
        SKINNED("{'translation':[1e6,0,0],'children':[2]},{'translation':[0,3,0]}", "[1,2]"));
    assert_vec(corner_of(scene, 0, 0), 1e6, 0, 0, 1e-9);
    assert_vec(corner_of(scene, 0, 1), 1e6 + 1, 1, 0, 1e-9);
    assert_vec(corner_of(scene, 0, 2), 1e6, 3, 0, 1e-9);
    assert_true(scene->triangles[0].rounding_m < 1e-6);
    assert_string_equal(material_of(scene, 0)->name, "body");

    scene = LOAD(*state, data,
                 SKINNED("{'scale':[-1,1,1],'children':[2]},{'translation':[0,1,0]}", "[1,2]"));
    assert_vec(area_vector(scene, 0), 0, 0, 0.5, 1e-12);
    REFUSE(*state, data, SKINNED("{}", "[1]"), "a vertex uses joint 1, but its skin has only 1");
    REFUSE(*state, data, SKINNED("{}", "[1,1,1]"), "3 joints, but only 2 inverse bind matrices");

    scene = load_file(*state, MODELS "skinned.gltf", NULL);
    assert_vec(box_size(bounds_of(scene)), 1, 0, 1, 1e-6);
}

/* ---- Nodes ---- */

#define INSTANCED(attributes, accessors)                                                           \
    "'nodes':[{'mesh':0,'translation':[0,0,5],'extensions':{'EXT_mesh_gpu_instancing':{"           \
    "'attributes':{" attributes "}}}}]," MESH(POSITIONS) ",'accessors':[" CORNERS "," accessors "]"

static void instances_are_scaled_turned_and_moved_before_their_node(void **state) {
    static const struct {
        float positions[9], translations[6], scales[6];
        int16_t rotations[8];
    } data = {{0, 0, 0, 1, 0, 0, 0, 1, 0},
              {10, 0, 0, 20, 0, 0},
              {2, 1, 1, -1, 1, 1},
              {0, 0, 23170, 23170, 0, 0, 0, 32767}};
    const lambert_scene *scene =
        LOAD(*state, data,
             INSTANCED("'TRANSLATION':1,'SCALE':2,'ROTATION':3",
                       ACCESSOR(36, 5126, 2, VEC3) "}," ACCESSOR(60, 5126, 2, VEC3) "},"
                       ACCESSOR(84, 5122, 2, VEC4) ",'normalized':true}"));
    assert_int_equal(scene->triangle_count, 2);
    assert_vec(corner_of(scene, 0, 1), 10, 2, 5, 1e-12);
    assert_vec(area_vector(scene, 1), 0, 0, 0.5, 1e-12);
    REFUSE(*state, data,
           INSTANCED("'TRANSLATION':1,'SCALE':2",
                     ACCESSOR(36, 5126, 2, VEC3) "}," ACCESSOR(60, 5126, 1, VEC3) "}"),
           "a node has 2 instances, but its SCALE has only 1");
    REFUSE(*state, data, INSTANCED("'SCALE':1", "{'componentType':5126,'count':6e7,'type':'VEC3'}"),
           "past the limit of 50000000 triangles");
}

static void a_hidden_node_hides_its_meshes_and_lights_but_not_its_cameras(void **state) {
    const lambert_scene *scene = LOAD(
        *state, triangle,
        "'nodes':[{'mesh':0},{'children':[2],"
        "'extensions':{'KHR_node_visibility':{'visible':false}}},"
        "{'name':'eye','mesh':0,'camera':0,'extensions':{'KHR_node_visibility':{'visible':true},"
        "'KHR_lights_punctual':{'light':0}}}],'cameras':[{'perspective':{'yfov':1}}],"
        "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'point'}]}}," TRIANGLE);
    assert_int_equal(scene->triangle_count, 1);
    assert_int_equal(scene->light_count, 0);
    assert_string_equal(scene->cameras[0].name, "eye");
}

static void the_default_scene_is_shown(void **state) {
#define TWO_NODES "'nodes':[{'mesh':0},{'mesh':0,'scale':[2,2,2]}]," TRIANGLE
#define TWO_SCENES "'scenes':[{'nodes':[0]},{'nodes':[1]},{}]," TWO_NODES
    assert_near(total_area(LOAD(*state, triangle, TWO_SCENES)), 0.5, 0);
    assert_near(total_area(LOAD(*state, triangle, "'scene':1," TWO_SCENES)), 2, 0);
    assert_near(total_area(LOAD(*state, triangle, TWO_NODES)), 2.5, 0);
    REFUSE(*state, triangle, "'scene':2," TWO_SCENES, "its scene shows no mesh");
    REFUSE(*state, triangle, "'scene':3," TWO_SCENES, "it uses scene 3, which is not there");
}

static void nodes_may_be_shared_but_not_form_a_circle(void **state) {
    const lambert_scene *scene = LOAD(*state, triangle,
                                      "'scenes':[{'nodes':[2,0,1]}],'nodes':[{'children':[2]},"
                                      "{'children':[2],'scale':[2,2,2]},{'mesh':0}]," TRIANGLE);
    assert_near(total_area(scene), 2.5, 0);
    REFUSE(*state, triangle,
           "'scenes':[{'nodes':[0]}],'nodes':[{'children':[1]},{'children':[0]}]," TRIANGLE,
           "in a circle");

    /* Both nodes of each level have both of the next as their children. */
    char members[2048] = TRIANGLE ",'scenes':[{'nodes':[0]}],'nodes':[";
    for (int i = 0; i < 60; i++)
        snprintf(members + strlen(members), 32, "{'children':[%d,%d]},", i / 2 * 2 + 2,
                 i / 2 * 2 + 3);
    snprintf(members + strlen(members), 32, "{},{}]");
    REFUSE(*state, triangle, members, "past the limit of 1000000 copies of shared nodes");
}

/* ---- Materials ---- */

#define WITH_MATERIAL(material)                                                                    \
    ONE_NODE ",'materials':[{" material "}],'images':[{'uri':'grey.png'},{'uri':'a.ktx2'}],"       \
    "'textures':[{'source':0},{'extensions':{'KHR_texture_basisu':{'source':1}}},"                 \
    "{'source':0,'extensions':{'KHR_texture_basisu':{'source':1}}}],"                              \
    MESH("'material':0,'attributes':{'POSITION':0,'TEXCOORD_0':1,'TEXCOORD_7':2}")                 \
    ",'accessors':[" CORNERS "," ACCESSOR(0, 5126, 3, VEC2) "}," ACCESSOR(12, 5126, 3, VEC2) "}]"

static void other_shading_models_give_their_diffuse_colour(void **state) {
    const lambert_scene *scene =
        LOAD(*state, triangle,
             WITH_MATERIAL("'pbrMetallicRoughness':{'baseColorFactor':[0,0,0,1]},'extensions':{"
                           "'KHR_materials_pbrSpecularGlossiness':"
                           "{'diffuseFactor':[0.1,0.2,0.3,1]}}"));
    assert_vec(scene->materials->reflectance, 0.1, 0.2, 0.3, 0);
    scene = LOAD(*state, triangle,
                 WITH_MATERIAL("'pbrMetallicRoughness':{'baseColorFactor':[0.4,0.5,0.6,1]},"
                               "'emissiveFactor':[1,1,1],'extensions':{'KHR_materials_unlit':{}}"));
    assert_vec(scene->materials->reflectance, 0.4, 0.5, 0.6, 0);
    assert_vec(scene->materials->emission, 0, 0, 0, 0);
}

static void a_texture_may_use_any_set_of_coordinates(void **state) {
    write_checker("grey.png", 1, 0x808080ff, 0);
    const lambert_scene *scene =
        LOAD(*state, triangle,
             WITH_MATERIAL("'emissiveTexture':{'index':0,'texCoord':3},"
                           "'pbrMetallicRoughness':{'baseColorTexture':{'index':0,'texCoord':7}}"));
    texcoord corners[3];
    assert_true(surface_corners(scene, 0, &scene->materials->maps[MAP_COLOR], corners));
    assert_true(corners[0].u == 1 && corners[2].u == 1 && corners[1].u == 0);
    assert_false(surface_corners(scene, 0, &scene->materials->maps[MAP_EMISSION], corners));
}

#define NEEDS_KTX2 "'extensionsRequired':['KHR_texture_basisu'],"

static void ktx2_gives_way_to_its_fallback_or_the_factor(void **state) {
    fixture *f = *state;
    write_checker("grey.png", 1, 0x808080ff, 0);
    LOAD(f, triangle,
         NEEDS_KTX2 WITH_MATERIAL("'emissiveFactor':[1,1,1],'emissiveTexture':{'index':1},"
                                  "'pbrMetallicRoughness':{'baseColorFactor':[0.2,0.2,0.2,1],"
                                  "'baseColorTexture':{'index':1}}"));
    assert_vec(f->scene->materials->reflectance, 0.2, 0.2, 0.2, 0);
    assert_vec(f->scene->materials->emission, 0, 0, 0, 0);
    assert_contains(f->warnings, "KHR_texture_basisu (KTX2 textures)");
    assert_int_equal(f->warning_count, 1);
    LOAD(f, triangle,
         NEEDS_KTX2 WITH_MATERIAL("'pbrMetallicRoughness':{'baseColorTexture':{'index':2}}"));
    assert_non_null(f->scene->materials->maps[MAP_COLOR].image);
}

static void webp_is_a_texture_of_any_format(void **state) {
    fixture *f = *state;
    load_file(f, MODELS "webp.gltf", NULL);
    const scene_image *image = f->scene->materials->maps[MAP_COLOR].image;
    assert_true(image && image->width == 4 && image->height == 4 && !image->has_alpha);
    assert_memory_equal(&image->texels[15], ((uint8_t[]){200, 20, 20, 255}), 4);
    unsigned char file[64];
    size_t size = image->file_size;
    memcpy(file, image->file, size);
    const char *ini = "[box]\nmin = 0 0 0\nmax = 1 1 1\n[material box]\ntexture = a.webp\n";
    write_bytes("a.webp", file, size);
    assert_non_null(load(f, ini)->materials->maps[MAP_COLOR].image);
    for (size_t cut = 4; cut < size; cut++) {
        write_bytes("a.webp", file, cut);
        refuse(f, ini, "a.webp: not a whole WebP picture");
    }
}

/* ---- Extensions and versions ---- */

static void what_is_left_out_is_named_once(void **state) {
    fixture *f = *state;
    LOAD(f, triangle,
         "'extensionsRequired':['KHR_materials_sheen'],'extensionsUsed':['KHR_materials_sheen',"
         "'KHR_materials_variants','KHR_texture_transform','ACME_fog']," ONE_NODE ","
         MESH(POSITIONS "},{" POSITIONS ",'mode':0},{" POSITIONS ",'mode':3") VERTICES(5126, 3));
    assert_contains(f->warnings, "left out: KHR_materials_sheen, ACME_fog, points and lines\n");
    assert_int_equal(f->warning_count, 1);
    REFUSE(f, triangle, "'extensionsRequired':['ACME_fog']," ONE_NODE "," TRIANGLE,
           "it needs the extension ACME_fog");
    REFUSE(f, triangle, ONE_NODE "," MESH(POSITIONS ",'mode':0") VERTICES(5126, 3),
           "it has no faces; left out: points and lines");
    REFUSE(f, triangle, ONE_NODE "," MESH(POSITIONS) ",'accessors':[{'count':1.4e8}]",
           "meshes whose accessors have no data");
}

static void other_versions_and_contents_are_named(void **state) {
    static const char *const files[][2] = {
        {"{\"asset\":{\"version\":\"3.0\"}}", "it is glTF 3.0"},
        {"{\"asset\":{\"version\":0.8}}", "it is glTF 0.8"},
        {"{\"meshes\":{},\"extensionsUsed\":[\"WEB3D_quantized_attributes\"]}", "needs the extension WEB3D"},
        {"{\"metadata\":1}", "it is not glTF 2"},
        {"<model>", "it is neither glTF's JSON nor a GLB"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        write_text("model.gltf", files[i][0]);
        refuse_file(*state, "model.gltf", NULL, files[i][1]);
    }
    write_bytes("model.glb", "glTF\3\0\0\0\26\0\0\0\2\0\0\0\0\0\0\0{}", 22);
    refuse_file(*state, "model.glb", NULL, "it is glTF 3.0");
}

#define VERSION_1(buffer)                                                                          \
    "{'asset':{'version':'1.0'},'extensionsUsed':['KHR_binary_glTF','KHR_materials_common'],"      \
    "'scene':'s','scenes':{'other':{},'s':{'nodes':['top']}},'nodes':{"                            \
    "'n':{'meshes':['a','b'],'translation':[0,0,2]},'top':{'children':['n'],'scale':[2,2,2]}},"    \
    "'meshes':{'b':{'primitives':[{'attributes':{'POSITION':'q'},'material':'common'}]},"          \
    "'a':{'primitives':[{'attributes':{'POSITION':'p','TEXCOORD_0':'uv'},'material':'shaded'}]}}," \
    "'accessors':{'p':{'bufferView':'v','byteStride':24,'componentType':5126,'count':3,"           \
    "'type':'VEC3'},'q':{'bufferView':'v','byteOffset':12,'byteStride':24,'componentType':5126,"   \
    "'count':3,'type':'VEC3'},'uv':{'bufferView':'v','byteStride':24,'componentType':5126,"        \
    "'count':3,'type':'VEC2'}},'bufferViews':{'v':{'buffer':'" buffer "','byteLength':72}},"       \
    "'buffers':{'file':{'uri':'model.bin'},'binary_glTF':{'uri':'data:,'}},"                       \
    "'images':{'i':{'uri':'map.png'}},'textures':{'t':{'source':'i'}},"                            \
    "'techniques':{'t':{'states':{'enable':[2884]}}},'materials':{"                                \
    "'shaded':{'technique':'t','values':{'diffuse':'t','emission':[0.5,0,0,1]}},"                  \
    "'common':{'extensions':{'KHR_materials_common':{'values':{'diffuse':[0.2,0.3,0.4,1],"         \
    "'transparent':true,'transparency':0.25,'doubleSided':true}}}}}}"

static void version_1_is_read_as_text_and_as_glb(void **state) {
    static const float data[] = {0, 0, 0, 0, 0, 1, 1, 0, 0, 3, 0, 1, 0, 1, 0, 0, 3, 1};
    char text[] = VERSION_1("file"), content[] = VERSION_1("binary_glTF");
    write_checker("map.png", 2, 0x808080FF, 0x808080FF);
    write_bytes("model.bin", data, sizeof data);
    write_json("model.gltf", text);
    write_json("model.glb", content); /* turns the quotes */
    struct {
        uint32_t header[5];
        char content[(sizeof content + 3) / 4 * 4];
        char body[sizeof data];
    } glb = {.header = {0x46546C67, 1, sizeof glb, sizeof glb.content, 0}};
    memcpy(memset(glb.content, ' ', sizeof glb.content), content, sizeof content - 1);
    memcpy(glb.body, data, sizeof data);
    write_bytes("model.glb", &glb, sizeof glb);
    for (int is_glb = 0; is_glb < 2; is_glb++) {
        const lambert_scene *scene = load_file(*state, is_glb ? "model.glb" : "model.gltf", NULL);
        const scene_material *shaded = material_of(scene, 0), *common = material_of(scene, 1);
        assert_int_equal(scene->triangle_count, 2);
        assert_vec(corner_of(scene, 0, 1), 2, 0, 4, 0);
        assert_vec(corner_of(scene, 1, 2), 0, 6, 6, 0);
        assert_true(shaded->maps[MAP_COLOR].image && shaded->is_single_sided);
        assert_vec(shaded->emission, 0.5, 0, 0, 0);
        assert_vec(common->reflectance, 0.2, 0.3, 0.4, 0);
        assert_near(common->transparency, 0.75, 0);
        assert_false(common->is_single_sided);
    }
}

#define MAP ",'textures':[{'source':0}],'images':[{'uri':'map.png'}]"

static void the_drafts_of_version_2_keep_the_materials_of_version_1(void **state) {
    write_checker("map.png", 2, 0x808080FF, 0x808080FF);
    const lambert_scene *scene = LOAD(*state, triangle,
        "'extensionsRequired':['KHR_technique_webgl','KHR_materials_common'],'techniques':[{}],"
        "'materials':[{'technique':0,'values':{'diffuse':[0]}},{'extensions':{"
        "'KHR_materials_common':{'transparent':true,'values':{'diffuse':[0.2,0.3,0.4,1],"
        "'transparency':[0.25]}}}}]," ONE_NODE ","
        MESH(POSITIONS ",'material':0},{" POSITIONS ",'material':1") VERTICES(5126, 3) MAP);
    assert_non_null(material_of(scene, 0)->maps[MAP_COLOR].image);
    assert_vec(material_of(scene, 1)->reflectance, 0.2, 0.3, 0.4, 0);
    assert_near(material_of(scene, 1)->transparency, 0.75, 0);
}

static void black_vertices_do_not_blank_a_texture(void **state) {
#define BLACK(surface)                                                                             \
    "'materials':[{'pbrMetallicRoughness':{" surface "}}]," ONE_NODE ","                           \
    MESH("'attributes':{'POSITION':0,'COLOR_0':1},'material':0")                                   \
    ",'accessors':[" CORNERS "," ACCESSOR(36, 5126, 3, VEC3) "}]" MAP
    static const float data[18] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    write_checker("map.png", 2, 0x808080FF, 0x808080FF);
    assert_near(LOAD(*state, data, BLACK("'baseColorTexture':{'index':0}"))->colors->g, 1, 0);
    assert_near(LOAD(*state, data, BLACK(""))->colors->g, 0, 0);
}

static void an_attribute_without_elements_is_absent(void **state) {
    assert_int_equal(LOAD(*state, triangle, ONE_NODE ","
                          MESH("'attributes':{'POSITION':0,'TEXCOORD_0':1}")
                          ",'accessors':[" CORNERS "," ACCESSOR(0, 5126, 0, VEC2) "}]")
                         ->triangle_count, 1);
}

/* ---- Compression ---- */

/* The model is a level square of 2 m, in 260 x 260 cells. */
static void draco_takes_32_bit_indices_and_is_checked(void **state) {
    const lambert_scene *scene = load_file(*state, MODELS "draco-32-bit.glb", NULL);
    assert_int_equal(scene->triangle_count, 2 * 260 * 260);
    assert_near(total_area(scene), 4, 1e-3);
    assert_vec(scene->normals[68000], 0, 1, 0, 1e-2);

    arena memory = {0};
    lambert_error error;
    buffer glb;
    assert_ok(file_read(&memory, MODELS "draco-32-bit.glb", SIZE_MAX, &glb, &error));
    const char *const changes[][3] = {{"405600", "     3", "far more than its accessors say"},
                                      {"50299", "  999", "Draco mesh in buffer view 0 cannot be"}};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        char *place = strstr(glb.bytes + 20, changes[i][0]);
        size_t length = strlen(changes[i][0]);
        memcpy(place, changes[i][1], length);
        write_bytes("model.glb", glb.bytes, glb.size);
        refuse_file(*state, "model.glb", NULL, changes[i][2]);
        memcpy(place, changes[i][0], length);
    }
    arena_release(&memory);
}

/* Writes a file whose view 0 is compressed, and lies in a fallback buffer without data. */
static void write_meshopt(const char *vendor, const void *data, size_t size, const char *layout,
                          const char *members) {
    char view[256];
    snprintf(view, sizeof view,
             "'buffer':1,'extensions':{'%s_meshopt_compression':{'buffer':0,'byteLength':%zu,%s}},",
             vendor, size, layout);
    write_with_view(data, size, view, members);
}

static void meshopt_decodes_what_the_library_encodes(void **state) {
    enum { COUNT = 600 }; /* more than two blocks */
    float positions[COUNT][3], filtered[COUNT][3];
    unsigned char encoded[3 * sizeof positions];
    for (int i = 0; i < 3 * COUNT; i++)
        positions[i / 3][i % 3] = (float)(i % 3 ? i * i % (i % 3 == 1 ? 7 : 1009) : i) / 4;
    meshopt_encodeFilterExp(filtered, COUNT, sizeof *filtered, 16, *positions);
    size_t size =
        meshopt_encodeVertexBuffer(encoded, sizeof encoded, filtered, COUNT, sizeof *filtered);
    const char *layout = "'mode':'ATTRIBUTES','filter':'EXPONENTIAL','count':600,'byteStride':12";
    const char *members = ONE_NODE "," MESH(POSITIONS) VERTICES(5126, 600);
    write_meshopt("EXT", encoded, size, layout, members);
    const lambert_scene *scene = load_file(*state, "model.gltf", NULL);
    for (int i = 0; i < COUNT; i++)
        assert_vec(scene->positions[i], positions[i][0], positions[i][1], positions[i][2], 0);

    write_meshopt("EXT", encoded, size - 1, layout, members);
    refuse_file(*state, "model.gltf", NULL, "the meshopt data of buffer view 0 is damaged");
    write_meshopt("EXT", encoded, size, "'mode':'ATTRIBUTES','count':1e12,'byteStride':12",
                  members);
    refuse_file(*state, "model.gltf", NULL, "the meshopt data of buffer view 0 is damaged");
}

/* Three elements of three channels, one in each mode, assembled from the extension's text. */
static void meshopt_reads_version_1_and_the_colour_filter(void **state) {
    static const uint8_t stream[] = {
        0xA1, 0xAB, 0xA9, 0xAB,      /* controls: one byte a channel has data, the rest are zeros */
        0x00, 0x14, 0x13,            /* x, literal: 0, +10, -10 */
        0x00, 0x04, 0x00, 0x04,      /* y, in one bit each: the third is a sentinel for +2 */
        0x00, 0x30, 0x00,            /* z, literal: 0x30 rotated right by 4 is 3 */
        0,    0,    0,    0,    0, 0, 0, 0, 0,       /* padding */
        1,    0,    0,    0,    0xFF, 0, 0, 0, 2, 0, 0, 0, /* the baseline */
        0x00, 0x01, 0x42};                           /* the channel modes */
    write_meshopt("KHR", stream, sizeof stream, "'mode':'ATTRIBUTES','count':3,'byteStride':12",
                  ONE_NODE "," MESH(POSITIONS) VERTICES(5125, 3));
    const lambert_scene *scene = load_file(*state, "model.gltf", NULL);
    assert_vec(scene->positions[0], 1, 255, 2, 0);
    assert_vec(scene->positions[1], 11, 255, 1, 0);
    assert_vec(scene->positions[2], 1, 257, 1, 0);

    /* In 4 bits, Y Co Cg of 8 -2 3 are the RGB 3 11 7. */
    static const uint8_t colors[26] = {0xA1, 0xAA, [21] = 8, 0xFE, 3, 15};
    write_meshopt("KHR", colors, sizeof colors,
                  "'mode':'ATTRIBUTES','filter':'COLOR','count':3,'byteStride':4",
                  ONE_NODE "," MESH("'attributes':{'POSITION':0,'COLOR_0':0}")
                  ",'accessors':[" ACCESSOR(0, 5121, 3, VEC4) ",'normalized':true}]");
    scene = load_file(*state, "model.gltf", NULL);
    assert_vec(scene->positions[2], 3 / 15., 11 / 15., 7 / 15., 1e-12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantized_attributes_may_be_interleaved),
        cmocka_unit_test(strips_and_fans_keep_their_winding),
        cmocka_unit_test(primitives_take_only_their_own_vertices),
        cmocka_unit_test(morph_targets_take_the_weights_of_the_node_or_the_mesh),
        cmocka_unit_test(a_skin_blends_its_joints_and_ignores_its_node),
        cmocka_unit_test(instances_are_scaled_turned_and_moved_before_their_node),
        cmocka_unit_test(a_hidden_node_hides_its_meshes_and_lights_but_not_its_cameras),
        cmocka_unit_test(the_default_scene_is_shown),
        cmocka_unit_test(nodes_may_be_shared_but_not_form_a_circle),
        cmocka_unit_test(other_shading_models_give_their_diffuse_colour),
        cmocka_unit_test(a_texture_may_use_any_set_of_coordinates),
        cmocka_unit_test(ktx2_gives_way_to_its_fallback_or_the_factor),
        cmocka_unit_test(webp_is_a_texture_of_any_format),
        cmocka_unit_test(what_is_left_out_is_named_once),
        cmocka_unit_test(other_versions_and_contents_are_named),
        cmocka_unit_test(version_1_is_read_as_text_and_as_glb),
        cmocka_unit_test(the_drafts_of_version_2_keep_the_materials_of_version_1),
        cmocka_unit_test(black_vertices_do_not_blank_a_texture),
        cmocka_unit_test(an_attribute_without_elements_is_absent),
        cmocka_unit_test(draco_takes_32_bit_indices_and_is_checked),
        cmocka_unit_test(meshopt_decodes_what_the_library_encodes),
        cmocka_unit_test(meshopt_reads_version_1_and_the_colour_filter),
    };
    return RUN_WITH_FIXTURE(tests);
}
