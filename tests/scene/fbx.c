/* FBX as exporters write it. Geometry 1 is the triangle (0 0 0), (2 0 0), (0 3 0), in metres. */
#include "scene/model/model.h"
#include "tests/images.h"
#include "tests/scene/fixture.h"

#include <stdio.h>
#include <zlib.h>

#define P(name, type, values) "P: \"" name "\", \"" type "\", \"\", \"A\"," values "\n"
#define NUMBER(name, value) P(name, "Number", #value)
#define VECTOR(name, x, y, z) P(name, "Vector3D", #x "," #y "," #z)

#define OBJECT(class, id, name, type, content)                                                     \
    class ": " #id ", \"" class "::" name "\", \"" type "\" {\n" content "}\n"
#define PROPERTIES(list) "Properties70: {\n" list "}\n"
#define MODEL(id, name, list) OBJECT("Model", id, name, "Mesh", PROPERTIES(list))
#define MATERIAL(id, name, list) OBJECT("Material", id, name, "", PROPERTIES(list))
#define GEOMETRY(vertices, corners)                                                                \
    OBJECT("Geometry", 1, "", "Mesh",                                                              \
           "Vertices: *9 {\na: " vertices "\n}\nPolygonVertexIndex: *3 {\na: " corners "\n}\n"     \
           "LayerElementMaterial: 0 {\nMappingInformationType: \"AllSame\"\n"                      \
           "ReferenceInformationType: \"IndexToDirect\"\nMaterials: *1 {\na: 0\n}\n}\n"            \
           "Layer: 0 {\nLayerElement: {\nType: \"LayerElementMaterial\"\nTypedIndex: 0\n}\n}\n")
#define TRIANGLE GEOMETRY("0,0,0,2,0,0,0,3,0", "0,1,-3")

#define LINK(from, to) "C: \"OO\"," #from "," #to "\n"
#define SHOWN(model, parent) LINK(model, parent) LINK(1, model)

static void write_fbx(const char *objects, const char *connections) {
    char text[4096];
    snprintf(text, sizeof text,
             "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n"
             "GlobalSettings: {\n%s}\nObjects: {\n%s}\nConnections: {\n%s}\n",
             PROPERTIES(NUMBER("UnitScaleFactor", 100)), objects, connections);
    write_text("model.fbx", text);
}

static const lambert_scene *load_fbx(fixture *f, const char *objects, const char *connections) {
    write_fbx(objects, connections);
    return load_file(f, "model.fbx", NULL);
}

static vec3 corner(const lambert_scene *scene, size_t triangle, int index) {
    return scene->positions[scene->triangles[triangle].vertex[index]];
}

/* ---- Materials ---- */

static const scene_material *load_material(fixture *f, const char *properties) {
    char objects[2048];
    snprintf(objects, sizeof objects, TRIANGLE MODEL(2, "a", "") MATERIAL(3, "m", "%s"),
             properties);
    return material_of(load_fbx(f, objects, SHOWN(2, 0) LINK(3, 2)), 0);
}

#define CLEAR(color, factor)                                                                       \
    VECTOR("TransparentColor", color, color, color) NUMBER("TransparencyFactor", factor)

static void each_exporter_has_its_opacity(void **state) {
    static const struct {
        const char *properties;
        double transparency;
    } cases[] = {
        {CLEAR(0.2, 0.7) NUMBER("Opacity", 0.3), 0.7}, /* Blender: the colour is the base colour */
        {CLEAR(1, 0.7), 0.7},                          /* 3ds Max */
        {NUMBER("TransparencyFactor", 0.7), 0.7},      /* its physical material */
        {CLEAR(0.7, 1), 0.7},                          /* Maya */
        {CLEAR(0, 1), 0},
        {NUMBER("TransparencyFactor", 1), 0},
        {CLEAR(1, 1) NUMBER("Opacity", 1), 0},
        {VECTOR("TransparentColor", 1, 1, 1), 0},
        {VECTOR("Maya|transmissionColor", 1, 1, 1) NUMBER("Maya|transmission", 0.7), 0.7},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_near(load_material(*state, cases[i].properties)->transparency, cases[i].transparency,
                    1e-9);
}

static void colours_have_factors(void **state) {
    const scene_material *m =
        load_material(*state, VECTOR("DiffuseColor", 1, 0.5, 0) NUMBER("DiffuseFactor", 0.8)
                                  VECTOR("EmissiveColor", 0, 0.5, 1) NUMBER("EmissiveFactor", 40));
    assert_vec(m->reflectance, 0.8, 0.4, 0, 1e-9);
    assert_vec(m->emission, 0, 20, 40, 1e-9);
    m = load_material(*state, VECTOR("EmissiveColor", 1, 1, 1) NUMBER("EmissiveFactor", 0));
    assert_vec(m->emission, 0, 0, 0, 0);
}

#define PHONG                                                                                      \
    VECTOR("SpecularColor", 0.8, 0.4, 0)                                                           \
    NUMBER("SpecularFactor", 0.25) NUMBER("Shininess", 30) NUMBER("ReflectionFactor", 0.7)

static void each_exporter_has_its_gloss(void **state) {
    const scene_material *m = load_material(*state, PHONG);
    assert_vec(m->specular, 0.2, 0.1, 0, 1e-9);
    assert_near(m->roughness, 0.5, 1e-9);
    assert_false(m->is_layered);
    m = load_material(*state, NUMBER("Maya|metalness", 0.6) NUMBER("Maya|specularRoughness", 0.2));
    assert_true(m->is_layered && m->metallic == 0.6 && m->roughness == 0.2);
    m = load_fbx(*state,
                 TRIANGLE MODEL(2, "a", "") OBJECT("Material", 3, "m", "",
                                                   "ShadingModel: \"lambert\"\n" PROPERTIES(PHONG)),
                 SHOWN(2, 0) LINK(3, 2))
            ->materials;
    assert_vec(m->specular, 0, 0, 0, 0);

    write_text(
        "model.fbx",
        "FBXHeaderExtension: {\nFBXVersion: 7400\nCreator: \"Blender (stable FBX IO) - 4.2.0\"\n}\n"
        "Objects: {\n" TRIANGLE MODEL(2, "a", "")
            MATERIAL(3, "m", PHONG) "}\nConnections: {\n" SHOWN(2, 0) LINK(3, 2) "}\n");
    m = load_file(*state, "model.fbx", NULL)->materials;
    assert_true(m->is_layered && m->metallic == 0.7);
    assert_vec(m->specular, 0.04, 0.04, 0.04, 1e-9);
    assert_near(m->roughness, 1 - sqrt(0.3), 1e-9);
}

static void instances_keep_their_own_materials(void **state) {
    const lambert_scene *scene =
        load_fbx(*state,
                 TRIANGLE MODEL(2, "a", "") MODEL(3, "b", "") MODEL(4, "c", "")
                     MATERIAL(5, "dark", VECTOR("DiffuseColor", 0.1, 0.1, 0.1))
                         MATERIAL(6, "light", VECTOR("DiffuseColor", 0.8, 0.8, 0.8)),
                 SHOWN(2, 0) SHOWN(3, 0) SHOWN(4, 0) LINK(5, 2) LINK(6, 3) LINK(5, 4));
    for (size_t i = 0; i < 3; i++)
        assert_near(material_of(scene, i)->reflectance.x, i == 1 ? 0.8 : 0.1, 1e-9);
}

#define TEXTURED(paths)                                                                            \
    TRIANGLE MODEL(2, "a", "") MATERIAL(3, "m", "") OBJECT("Texture", 4, "t", "", paths)

static void textures_are_found_by_paths_of_another_machine(void **state) {
    static const char *const objects[] = {
        TEXTURED("FileName: \"C:\\Users\\a\\oak.png\"\n"),
        TEXTURED("FileName: \"C:/a/oak.png\"\nRelativeFilename: \"\"\n"),
        TEXTURED("FileName: \"/home/a/oak.png\"\nRelativeFilename: \"..\\..\\a\\oak.png\"\n")};
    write_checker("oak.png", 2, 0x202020ff, 0xc0c0c0ff);
    for (size_t i = 0; i < COUNT_OF(objects); i++) {
        const lambert_scene *scene =
            load_fbx(*state, objects[i], SHOWN(2, 0) LINK(3, 2) "C: \"OP\",4,3,\"DiffuseColor\"\n");
        assert_non_null(material_of(scene, 0)->maps[MAP_COLOR].image);
    }
}

static void highlights_and_normals_have_maps(void **state) {
    write_checker("map.png", 1, 0x8080ffff, 0);
    const scene_material *m =
        load_fbx(*state, TEXTURED("RelativeFilename: \"map.png\"\n"),
                 SHOWN(2, 0)
                     LINK(3, 2) "C: \"OP\",4,3,\"SpecularColor\"\nC: \"OP\",4,3,\"NormalMap\"\n"
                                "C: \"OP\",4,3,\"ShininessExponent\"\n")
            ->materials;
    assert_true(m->maps[MAP_SPECULAR].image && m->maps[MAP_NORMAL].image &&
                m->maps[MAP_ROUGHNESS].image);
    assert_vec(m->specular, 1, 1, 1, 0);
}

static void a_colour_map_without_alpha_stays_opaque(void **state) {
    write_checker("oak.jpg", 2, 0x202020ff, 0xc0c0c0ff);
    const lambert_scene *scene = load_fbx(
        *state, TEXTURED("RelativeFilename: \"oak.jpg\"\n"),
        SHOWN(2, 0)
            LINK(3, 2) "C: \"OP\",4,3,\"DiffuseColor\"\nC: \"OP\",4,3,\"TransparentColor\"\n");
    assert_non_null(material_of(scene, 0)->maps[MAP_COLOR].image);
    assert_null(material_of(scene, 0)->maps[MAP_OPACITY].image);
}

#define CHANNEL(percent)                                                                           \
    OBJECT("Deformer", 5, "smile", "BlendShapeChannel", "DeformPercent: " #percent "\n")
#define OAK "RelativeFilename: \"oak.png\"\n"

static void what_is_not_read_is_named(void **state) {
    fixture *f = *state;
    const char *links = SHOWN(2, 0) LINK(3, 2) "C: \"OP\",4,3,\"DiffuseColor\"\n";
    write_checker("oak.png", 2, 0x202020ff, 0xc0c0c0ff);
    load_fbx(f, TEXTURED(OAK PROPERTIES(VECTOR("Rotation", 0, 0, 0))) CHANNEL(0), links);
    assert_null(strstr(f->warnings, "left out"));
    load_fbx(f,
             TEXTURED(OAK PROPERTIES(VECTOR("Rotation", 0, 0, 30))) CHANNEL(50)
                 OBJECT("Geometry", 6, "", "Mesh", "Smoothness: 2\n"),
             links);
    assert_contains(f->warnings, "model.fbx: left out: the weights of morph targets, subdivision, "
                                 "the rotation of textures\n");
    load_fbx(f,
             TEXTURED(OAK) OBJECT("Texture", 5, "u", "", OAK)
                 OBJECT("LayeredTexture", 6, "l", "", "BlendModes: 1\n"),
             SHOWN(2, 0) LINK(3, 2) LINK(4, 6) LINK(5, 6) "C: \"OP\",6,3,\"DiffuseColor\"\n");
    assert_contains(f->warnings, "left out: all but the first layer of a texture\n");
}

static void a_mesh_without_material_indices_has_the_first(void **state) {
    const lambert_scene *scene = load_fbx(
        *state,
        OBJECT("Geometry", 1, "", "Mesh",
               "Vertices: *9 {\na: 0,0,0,2,0,0,0,3,0\n}\nPolygonVertexIndex: *3 {\na: 0,1,-3\n}\n")
            MODEL(2, "a", "") MATERIAL(3, "m", VECTOR("DiffuseColor", 0.1, 0.2, 0.3)),
        SHOWN(2, 0) LINK(3, 2));
    assert_vec(material_of(scene, 0)->reflectance, 0.1, 0.2, 0.3, 1e-9);
}

/* ---- Nodes ---- */

#define INVISIBLE P("Visibility", "Visibility", "0")
#define AT(x) P("Lcl Translation", "Lcl Translation", #x ",0,0")

static void hidden_nodes_are_left_out(void **state) {
    const lambert_scene *scene = load_fbx(
        *state,
        TRIANGLE MODEL(2, "a", INVISIBLE) MODEL(3, "inherits", "")
            MODEL(4, "own", AT(10) P("Visibility Inheritance", "Visibility Inheritance", "0"))
                MODEL(5, "a", P("Show", "bool", "0")) MODEL(6, "child", AT(20))
                    MODEL(7, "layered", "")
                        OBJECT("CollectionExclusive", 8, "layer", "DisplayLayer",
                               PROPERTIES(P("Show", "bool", "0"))),
        SHOWN(2, 0) SHOWN(3, 2) SHOWN(4, 2) SHOWN(5, 0) SHOWN(6, 5) SHOWN(7, 0) LINK(7, 8));
    assert_int_equal(scene->triangle_count, 2);
    assert_near(corner(scene, 0, 0).x, 10, 0);
    assert_near(corner(scene, 1, 0).x, 20, 0);
    write_fbx(TRIANGLE MODEL(2, "a", INVISIBLE), SHOWN(2, 0));
    refuse_file(*state, "model.fbx", NULL, "model.fbx: all of its objects are hidden");
}

static void only_the_finest_level_of_detail_is_shown(void **state) {
    const lambert_scene *scene = load_fbx(*state,
                                          TRIANGLE OBJECT("Model", 2, "group", "LodGroup", "")
                                              MODEL(3, "fine", AT(5)) MODEL(4, "coarse", ""),
                                          LINK(2, 0) SHOWN(3, 2) SHOWN(4, 2));
    assert_int_equal(scene->triangle_count, 1);
    assert_near(corner(scene, 0, 0).x, 5, 0);
}

#define TURNED P("Lcl Rotation", "Lcl Rotation", "0,0,90")

static void pivots_move_children_but_geometric_transforms_do_not(void **state) {
    const lambert_scene *scene = load_fbx(
        *state,
        TRIANGLE MODEL(2, "a",
                       AT(10) TURNED VECTOR("RotationPivot", 1, 0, 0) VECTOR(
                           "GeometricTranslation", 0, 0, 5) VECTOR("GeometricScaling", 2, 2, 2))
            MODEL(3, "b", VECTOR("PreRotation", 90, 0, 0) VECTOR("PostRotation", 0, 0, 90)),
        SHOWN(2, 0) SHOWN(3, 2));
    assert_vec(corner(scene, 0, 1), 11, 3, 5, 0);
    assert_vec(corner(scene, 1, 1), 11, -1, -2, 0);
    assert_int_equal(scene->node_count, 3);
}

static void a_node_may_ignore_its_parents_scale(void **state) {
    const lambert_scene *scene =
        load_fbx(*state,
                 TRIANGLE MODEL(2, "a", P("Lcl Scaling", "Lcl Scaling", "4,1,1"))
                     MODEL(3, "b", AT(1) P("InheritType", "enum", "2"))
                         MODEL(4, "c", TURNED P("InheritType", "enum", "0")),
                 LINK(2, 0) SHOWN(3, 2) SHOWN(4, 2));
    assert_vec(corner(scene, 0, 1), 6, 0, 0, 0);
    assert_vec(corner(scene, 1, 1), 0, 8, 0, 0);
}

#define MATRIX(name, x) name ": *16 {\na: 1,0,0,0,0,1,0,0,0,0,1,0," #x ",0,0,1\n}\n"

/* The bone was bound at x = 1, and the file leaves it at x = 5. It holds only the second corner. */
static void a_skinned_mesh_follows_its_bones(void **state) {
    const lambert_scene *scene = load_fbx(
        *state,
        TRIANGLE MODEL(2, "a", "") OBJECT("Model", 3, "bone", "LimbNode", PROPERTIES(AT(5)))
            OBJECT("Deformer", 4, "", "Skin", "")
                OBJECT("Deformer", 5, "", "Cluster",
                       "Indexes: *1 {\na: 1\n}\nWeights: *1 {\na: 1\n}\n" MATRIX("Transform", -1)
                           MATRIX("TransformLink", 1)),
        SHOWN(2, 0) LINK(3, 0) LINK(4, 1) LINK(5, 4) LINK(3, 5));
    assert_vec(corner(scene, 0, 0), 0, 0, 0, 0);
    assert_vec(corner(scene, 0, 1), 6, 0, 0, 0);
}

/* ---- Map coordinates ---- */

#define FAR_CORNERS "500000.125,0,5400000.01,500002.125,0,5400000.01,500000.125,3,5400000.02"

static void assert_far_corners(const fixture *f) {
    assert_vec(corner(f->scene, 0, 0), 500000.125, 0, 5400000.01, 1e-6);
    assert_vec(corner(f->scene, 0, 2), 500000.125, 3, 5400000.02, 1e-6);
    assert_true(f->scene->triangles->rounding_m < 1e-6);
    assert_int_equal(f->warning_count, 0);
}

static void far_vertices_and_nodes_keep_their_digits(void **state) {
    load_fbx(*state, GEOMETRY(FAR_CORNERS, "0,1,-3") MODEL(2, "a", ""), SHOWN(2, 0));
    assert_far_corners(*state);
    load_fbx(*state,
             GEOMETRY("0,0,0,2,0,0,0,3,0.01", "0,1,-3")
                 MODEL(2, "a", P("Lcl Translation", "Lcl Translation", "500000.125,0,5400000.01")),
             SHOWN(2, 0));
    assert_far_corners(*state);
}

static void put_uint(FILE *file, uint64_t value, size_t size) {
    for (size_t i = 0; i < size; i++)
        fputc((int)(value >> 8 * i & 0xFF), file);
}

/* Returns where the record starts, for end_record. */
static long begin_record(FILE *file, const char *name, size_t count, const void *values,
                         size_t size) {
    long start = ftell(file);
    put_uint(file, count << 32, 8);
    put_uint(file, size, 4);
    fprintf(file, "%c%s", (int)strlen(name), name);
    fwrite(values, 1, size, file);
    return start;
}

static void end_record(FILE *file, long start, bool has_children) {
    fwrite((char[13]){0}, 1, has_children ? 13 : 0, file);
    long end = ftell(file);
    fseek(file, start, SEEK_SET);
    put_uint(file, (uint64_t)end, 4);
    fseek(file, end, SEEK_SET);
}

#define BEGIN(name, count, values) begin_record(file, name, count, values, sizeof(values) - 1)
#define LEAF(name, count, values) end_record(file, BEGIN(name, count, values), false)
#define ID(byte) "L" byte "\0\0\0\0\0\0\0"

static void write_binary(bool deflates) {
    static const double corners[] = {50000012.5, 0,          540000001, 50000212.5, 0,
                                     540000001,  50000012.5, 300,       540000002};
    unsigned char array[128] = {'d', COUNT_OF(corners), [5] = deflates};
    uLongf size = deflates ? sizeof array - 13 : sizeof corners;
    memcpy(array + 13, corners, sizeof corners);
    if (deflates)
        assert_int_equal(compress(array + 13, &size, (const Bytef *)corners, sizeof corners), Z_OK);
    array[9] = (unsigned char)size;

    FILE *file = fopen("model.fbx", "wb");
    fputs("Kaydara FBX Binary  ", file);
    put_uint(file, 0x1A00 | 7400ULL << 24, 7);
    long section = BEGIN("FBXHeaderExtension", 0, "");
    LEAF("FBXVersion", 1, "I\xE8\x1C\0\0");
    end_record(file, section, true);
    section = BEGIN("Objects", 0, "");
    long object = BEGIN("Geometry", 3, ID("\1") "S\0\0\0\0S\4\0\0\0Mesh");
    end_record(file, begin_record(file, "Vertices", 1, array, 13 + size), false);
    LEAF("PolygonVertexIndex", 1, "i\3\0\0\0\0\0\0\0\14\0\0\0\0\0\0\0\1\0\0\0\xFD\xFF\xFF\xFF");
    end_record(file, object, true);
    object = BEGIN("Model", 3, ID("\2") "S\10\0\0\0a\0\1ModelS\4\0\0\0Mesh");
    LEAF("Version", 1, "I\xE8\0\0\0");
    end_record(file, object, true);
    end_record(file, section, true);
    section = BEGIN("Connections", 0, "");
    LEAF("C", 3, "S\2\0\0\0OO" ID("\2") ID("\0"));
    LEAF("C", 3, "S\2\0\0\0OO" ID("\1") ID("\2"));
    end_record(file, section, true);
    fwrite((char[13]){0}, 1, 13, file);
    assert_int_equal(fclose(file), 0);
}

static void far_vertices_keep_their_digits_in_binary_files(void **state) {
    for (int deflates = 0; deflates < 2; deflates++) {
        write_binary(deflates);
        load_file(*state, "model.fbx", NULL);
        assert_far_corners(*state);
    }
}

/* ---- Version 6 ---- */

#define OLD_HEAD "FBXHeaderExtension: {\nFBXVersion: 6100\n}\n"
#define OLD(class, name, type, content)                                                            \
    class ": \"" class "::" name "\", \"" type "\" {\n" content "}\n"
#define OLD_PROPERTY(name, type, values)                                                           \
    "Properties60: {\nProperty: \"" name "\", \"" type "\", \"A+\"," values "\n}\n"
#define OLD_LINK(from, to) "Connect: \"OO\", \"" from "\", \"" to "\"\n"

/* Three triangles of 3 square units. The second has the texture, and the third another material. */
#define OLD_MESH                                                                                   \
    "Vertices: 0,0,0,2,0,0,0,3,0\n ,0,0,1,2,0,1,0,3,1,0,0,2,2,0,2,0,3,2\n"                         \
    "PolygonVertexIndex: 0,1,-3,3,4,-6,6,7,-9\n"                                                   \
    "LayerElementUV: 0 {\nMappingInformationType: \"ByPolygonVertex\"\n"                           \
    "ReferenceInformationType: \"IndexToDirect\"\nUV: 0.25,0.5\nUVIndex: 0,0,0,0,0,0,0,0,0\n}\n"   \
    "LayerElementMaterial: 0 {\nMaterials: 0,0,1\n}\n"                                             \
    "LayerElementTexture: 0 {\nTextureId: -1,0,-1\n}\n"
#define OLD_OBJECTS                                                                                \
    OLD("Model", "group", "Null", OLD_PROPERTY("Lcl Translation", "Lcl Translation", "10,0,0"))    \
    OLD("Model", "a", "Mesh", OLD_MESH)                                                            \
    OLD("Model", "hidden", "Mesh", OLD_PROPERTY("Visibility", "Visibility", "0") OLD_MESH)         \
    OLD("Model", "lamp", "Light", "")                                                              \
    OLD("Material", "red", "", OLD_PROPERTY("DiffuseColor", "ColorRGB", "0.5,0,0"))                \
    OLD("Material", "glass", "", OLD_PROPERTY("Opacity", "double", "0.25"))                        \
    OLD("Texture", "oak", "TextureVideoClip", "RelativeFilename: \"oak.png\"\n")
#define OLD_LINKS                                                                                  \
    OLD_LINK("Model::group", "Model::Scene")                                                       \
    OLD_LINK("Model::a", "Model::group")                                                           \
    OLD_LINK("Model::hidden", "Model::Scene")                                                      \
    OLD_LINK("Model::lamp", "Model::Scene")                                                        \
    OLD_LINK("Material::red", "Model::a")                                                          \
    OLD_LINK("Material::glass", "Model::a") OLD_LINK("Texture::oak", "Model::a")
#define OLD_SECTIONS "Objects: {\n" OLD_OBJECTS "}\nConnections: {\n" OLD_LINKS "}"

static void version_6_gives_textures_to_polygons(void **state) {
    fixture *f = *state;
    static const char text[] = OLD_HEAD OLD_SECTIONS;
    write_checker("oak.png", 2, 0x202020ff, 0xc0c0c0ff);
    write_text("model.fbx", text);
    const lambert_scene *scene = load_file(f, "model.fbx", NULL);
    assert_int_equal(scene->triangle_count, 3);
    for (size_t i = 0; i < 3; i++) {
        long place = lround(100 * corner(scene, i, 0).z);
        const scene_material *m = material_of(scene, i);
        assert_near(corner(scene, i, 1).x, 0.12, 1e-9);
        assert_string_equal(m->name, place == 0 ? "red" : place == 1 ? "red 2" : "glass");
        assert_int_equal(m->maps[MAP_COLOR].image != NULL, place == 1);
        assert_near(m->transparency, place == 2 ? 0.75 : 0, 1e-9);
    }
    assert_near(scene->uvs[0][0].u, 0.25, 0);
    assert_contains(f->warnings, "its light \"lamp\" is left out");

    write_text("model.fbx", OLD_HEAD "Creator: \"Blender version 2.63\"\n" OLD_SECTIONS);
    assert_near(corner(load_file(f, "model.fbx", NULL), 0, 1).x, 12, 1e-9);
    for (size_t size = strlen(OLD_HEAD); size < strlen(text); size += 97) {
        write_bytes("model.fbx", text, size);
        refuse_file(f, "model.fbx", NULL, "model.fbx: it is cut short");
    }
}

#define OLD_TRIANGLE(mesh)                                                                         \
    "Vertices: 0,0,0,2,0,0,0,3,0\nPolygonVertexIndex: 0,1,-3\nNodeAttributeName: \"" mesh "\"\n"
#define OLD_MATRIX(name, x) name ": 1,0,0,0,0,1,0,0,0,0,1,0," #x ",0,0,1\n"

/* The bone moves the second corner from x = 2 to 6 cm, which triples the area. */
static void the_instances_of_version_6_share_their_skin(void **state) {
    /* clang-format off */
    write_text("model.fbx", OLD_HEAD "Objects: {\n"
        OLD("Model", "a", "Mesh", OLD_TRIANGLE("Geometry::a"))
        OLD("Model", "twin", "Mesh",
            OLD_PROPERTY("Lcl Translation", "Lcl Translation", "20,0,0") OLD_TRIANGLE("Geometry::a"))
        OLD("Model", "other", "Mesh", OLD_TRIANGLE("Geometry::other"))
        OLD("Model", "bone", "LimbNode", OLD_PROPERTY("Lcl Translation", "Lcl Translation", "5,0,0"))
        OLD("Deformer", "s", "Skin", "")
        OLD("Deformer", "c", "Cluster",
            "Indexes: 1\nWeights: 1\n" OLD_MATRIX("Transform", -1) OLD_MATRIX("TransformLink", 1))
        "}\nConnections: {\n"
        OLD_LINK("Model::a", "Model::Scene") OLD_LINK("Model::twin", "Model::Scene")
        OLD_LINK("Model::other", "Model::Scene") OLD_LINK("Model::bone", "Model::Scene")
        OLD_LINK("Deformer::s", "Model::a") OLD_LINK("Deformer::c", "Deformer::s")
        OLD_LINK("Model::bone", "Deformer::c") "}");
    /* clang-format on */
    const lambert_scene *scene = load_file(*state, "model.fbx", NULL);
    assert_near(total_area(scene), (9 + 9 + 3) * 1e-4, 1e-9);
    assert_near(bounds_of(scene).max.x, 0.26, 1e-7);
}

static void doubtful_materials_of_instances_get_a_warning(void **state) {
    fixture *f = *state;
    /* clang-format off */
#define TWINS(link)                                                                                \
    OLD_HEAD "Objects: {\n" OLD("Material", "m", "", "") OLD("Material", "n", "", "")              \
    OLD("Model", "a", "Mesh", OLD_TRIANGLE("g")) OLD("Model", "b", "Mesh", OLD_TRIANGLE("g"))      \
    "}\nConnections: {\n" OLD_LINK("Model::a", "Model::Scene") OLD_LINK("Model::b", "Model::Scene")\
    link OLD_LINK("Material::m", "Model::a") OLD_LINK("Material::n", "Model::b") "}"
    /* clang-format on */
    write_text("model.fbx", TWINS(""));
    assert_int_equal(load_file(f, "model.fbx", NULL)->material_count, 2);
    assert_null(strstr(f->warnings, "instances"));
    write_text("model.fbx", TWINS(OLD_LINK("Material::n", "Model::a")));
    load_file(f, "model.fbx", NULL);
    assert_contains(f->warnings, "instances of one mesh list different numbers of materials");
}

/* Its arrays are lists of single values, and its image is embedded. */
static void version_6_may_be_binary(void **state) {
#define ZERO "F\0\0\0\0"
#define HUNDRED "F\0\0\xC8\x42"
#define JOINS "S\2\0\0\0OO"
#define OLD_MODEL "S\10\0\0\0a\0\1Model"
#define OLD_TEXTURE "S\12\0\0\0t\0\1Texture"
#define OLD_VIDEO "S\10\0\0\0v\0\1Video"
#define OLD_PATH "S\5\0\0\0a.tga"
    FILE *file = fopen("model.fbx", "wb");
    fputs("Kaydara FBX Binary  ", file);
    put_uint(file, 0x1A00 | 6100ULL << 24, 7);
    long section = BEGIN("Objects", 0, "");
    long object = BEGIN("Model", 2, OLD_MODEL "S\4\0\0\0Mesh");
    LEAF("Vertices", 9, ZERO ZERO ZERO HUNDRED ZERO ZERO ZERO HUNDRED ZERO);
    LEAF("PolygonVertexIndex", 3, "I\0\0\0\0I\1\0\0\0I\xFD\xFF\xFF\xFF");
    end_record(file, object, true);
    object = BEGIN("Texture", 2, OLD_TEXTURE "S\0\0\0\0");
    LEAF("RelativeFilename", 1, OLD_PATH);
    end_record(file, object, true);
    object = BEGIN("Video", 2, OLD_VIDEO "S\4\0\0\0Clip");
    LEAF("RelativeFilename", 1, OLD_PATH);
    LEAF("Content", 1, "R\26\0\0\0\0\0\2\0\0\0\0\0\0\0\0\0\1\0\1\0\40\10\0\xFF\0\xFF");
    end_record(file, object, true);
    end_record(file, section, true);
    section = BEGIN("Connections", 0, "");
    LEAF("Connect", 3, JOINS OLD_MODEL "S\14\0\0\0Scene\0\1Model");
    LEAF("Connect", 3, JOINS OLD_TEXTURE OLD_MODEL);
    LEAF("Connect", 3, JOINS OLD_VIDEO OLD_TEXTURE);
    end_record(file, section, true);
    assert_int_equal(fclose(file), 0);

    const lambert_scene *scene = load_file(*state, "model.fbx", NULL);
    assert_vec(area_vector(scene, 0), 0, 0, 0.5, 1e-9);
    const scene_image *image = material_of(scene, 0)->maps[MAP_COLOR].image;
    assert_true(image && image->mean.r == 0 && image->mean.g == 1);
    assert_int_equal(model_precount("model.fbx"), 1);
}

/* ---- What is not read ---- */

static void what_is_left_out_is_named(void **state) {
    fixture *f = *state;
    load_fbx(f,
             TRIANGLE MODEL(2, "a", "") MODEL(3, "lamp", "") MODEL(5, "dome", "")
                 OBJECT("NodeAttribute", 4, "", "Light", PROPERTIES(""))
                     OBJECT("Geometry", 6, "", "NurbsSurface", ""),
             SHOWN(2, 0) LINK(3, 0) LINK(4, 3) LINK(5, 0) LINK(6, 5));
    assert_contains(f->warnings, "model.fbx: its light \"lamp\" is left out");
    assert_contains(f->warnings, "\"dome\" is a curved surface");
    write_fbx(GEOMETRY("0,0,0,2,0,0,0,3,0", "0,7,-3") MODEL(2, "a", ""), SHOWN(2, 0));
    refuse_file(f, "model.fbx", NULL, "\"a\" is a mesh that cannot be read");
}

static void an_old_version_is_named(void **state) {
    write_text("model.fbx",
               "; FBX 7.0.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7000\n}\n");
    refuse_file(*state, "model.fbx", NULL, "model.fbx: it is FBX version 7.0");
    write_bytes("model.fbx", "Kaydara FBX Binary  \0\x1A\0\xA8\x16\0\0", 27);
    refuse_file(*state, "model.fbx", NULL, "model.fbx: it is FBX version 5.8");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_exporter_has_its_opacity),
        cmocka_unit_test(colours_have_factors),
        cmocka_unit_test(each_exporter_has_its_gloss),
        cmocka_unit_test(instances_keep_their_own_materials),
        cmocka_unit_test(textures_are_found_by_paths_of_another_machine),
        cmocka_unit_test(highlights_and_normals_have_maps),
        cmocka_unit_test(a_colour_map_without_alpha_stays_opaque),
        cmocka_unit_test(what_is_not_read_is_named),
        cmocka_unit_test(a_mesh_without_material_indices_has_the_first),
        cmocka_unit_test(hidden_nodes_are_left_out),
        cmocka_unit_test(only_the_finest_level_of_detail_is_shown),
        cmocka_unit_test(pivots_move_children_but_geometric_transforms_do_not),
        cmocka_unit_test(a_node_may_ignore_its_parents_scale),
        cmocka_unit_test(a_skinned_mesh_follows_its_bones),
        cmocka_unit_test(far_vertices_and_nodes_keep_their_digits),
        cmocka_unit_test(far_vertices_keep_their_digits_in_binary_files),
        cmocka_unit_test(version_6_gives_textures_to_polygons),
        cmocka_unit_test(the_instances_of_version_6_share_their_skin),
        cmocka_unit_test(doubtful_materials_of_instances_get_a_warning),
        cmocka_unit_test(version_6_may_be_binary),
        cmocka_unit_test(what_is_left_out_is_named),
        cmocka_unit_test(an_old_version_is_named),
    };
    return RUN_WITH_FIXTURE(tests);
}
