/* Collada as exporters write it. The geometry's first corners are (0 0 0), (2 0 0), (0 3 0). */
#include "tests/images.h"
#include "tests/scene/fixture.h"

#include <stdio.h>
#include <sys/stat.h>

#define INPUT "<input semantic='VERTEX' source='#v' offset='0'/>"
#define FACES(symbol, corners)                                                                     \
    "<triangles count='1' material='" symbol "'>" INPUT "<p>" corners "</p></triangles>"

#define BIND(symbol, material) "<instance_material symbol='" symbol "' target='#" material "'/>"
#define BOUND(bindings)                                                                            \
    "<instance_geometry url='#g'><bind_material><technique_common>" bindings                       \
    "</technique_common></bind_material></instance_geometry>"
#define PLAIN BOUND(BIND("front", "a") BIND("back", "b"))
#define NODE(content) "<node>" content "</node>"

#define COLOR(grey, alpha) "<color>" #grey " " #grey " " #grey " " #alpha "</color>"
#define DIFFUSE(grey) "<diffuse>" COLOR(grey, 1) "</diffuse>"
#define CLEAR(mode, grey, alpha, factor)                                                           \
    "<transparent " mode ">" COLOR(grey, alpha) "</transparent><transparency><float>" #factor      \
                                                "</float></transparency>"

/* Each part that is NULL gets a plain default. */
typedef struct document {
    const char *asset, *positions, *faces, *effects[2], *libraries, *nodes, *version;
    size_t vertex_count;
} document;

static const char *or_else(const char *text, const char *fallback) {
    return text ? text : fallback;
}

#define EFFECT(id)                                                                                 \
    "<library_effects><effect id='e" id "'><profile_COMMON><technique sid='t'><lambert>%s"         \
    "</lambert></technique></profile_COMMON></effect></library_effects><library_materials>"        \
    "<material id='" id "'><instance_effect url='#e" id "'/></material></library_materials>"

static const char *write_dae(document d) {
    static char text[8192];
    size_t count = d.vertex_count ? d.vertex_count : 5;
    snprintf(
        text, sizeof text,
        "<?xml version='1.0'?>\n<!-- <node> --><COLLADA version='%s'><asset>%s</asset>" EFFECT("a")
            EFFECT(
                "b") "<library_geometries><geometry id='g'><mesh><source id='p'>"
                     "<float_array id='f' count='%zu'>%s</float_array><technique_common>"
                     "<accessor source='#f' count='%zu' stride='3'><param name='X' type='float'/>"
                     "<param name='Y' type='float'/><param name='Z' type='float'/></accessor>"
                     "</technique_common></source><vertices id='v'><input semantic='POSITION' "
                     "source='#p'/>"
                     "</vertices>%s</mesh></geometry></library_geometries>%s<library_visual_scenes>"
                     "<visual_scene id='s'>%s</visual_scene></library_visual_scenes>"
                     "<scene><instance_visual_scene url='#s'/></scene></COLLADA>\n",
        or_else(d.version, "1.4.1"), or_else(d.asset, ""), or_else(d.effects[0], DIFFUSE(0.1)),
        or_else(d.effects[1], DIFFUSE(0.8)), 3 * count,
        or_else(d.positions, "0 0 0 2 0 0 0 3 0 0 0 4 0 0 -1"), count,
        or_else(d.faces, FACES("front", "0 1 2")), or_else(d.libraries, ""),
        or_else(d.nodes, NODE(PLAIN)));
    write_text("model.dae", text);
    return text;
}

static const lambert_scene *load_dae(fixture *f, document d) {
    write_dae(d);
    return load_file(f, "model.dae", NULL);
}

static vec3 corner(const lambert_scene *scene, size_t triangle, int index) {
    return scene->positions[scene->triangles[triangle].vertex[index]];
}

/* ---- Geometry ---- */

static void a_file_has_its_unit_and_up_axis(void **state) {
    const lambert_scene *scene = load_dae(
        *state, (document){.asset = "<unit meter='0.0254' name='inch'/><up_axis>Z_UP</up_axis>"});
    assert_vec(corner(scene, 0, 2), 0, 0, -3 * 0.0254, 1e-15);
    scene = load_file(*state, "model.dae", SETTINGS("model.units=m", "model.up=y"));
    assert_vec(corner(scene, 0, 2), 0, 3, 0, 0);
    scene = load_dae(*state, (document){.asset = "<unit meter='0,5'/><up_axis> X_UP </up_axis>"});
    assert_vec(corner(scene, 0, 1), 0, 1, 0, 0);
}

static void a_gazebo_model_has_z_up_unless_its_pose_tilts_it(void **state) {
#define VISUAL(pose, name)                                                                         \
    "<visual><pose>" pose "</pose><uri>model://m/meshes/" name "</uri></visual>"
    static const struct {
        const char *manifest, *text;
        double height_m;
    } cases[] = {
        {"m/notes.txt", "", 3},
        {"m/package.xml", "<package/>", 0},
        {"m/robot.sdf", VISUAL("0 0 0 1.57 0 0", "b.dae") VISUAL("1 2 3 0 0 1.57", "a.dae"), 0},
        {"m/robot.sdf", VISUAL("\n0 0 0\n1.5708 -0 3.14\n", "a.dae"), 3}};
    fixture *f = *state;
    mkdir("m", 0777);
    mkdir("m/meshes", 0777);
    write_text("m/model.config",
               "<model><sdf version='1.3'>old.sdf</sdf><sdf> robot.sdf </sdf></model>");
    write_text("m/meshes/a.dae", write_dae((document){.asset = "<up_axis>Y_UP</up_axis>"}));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text(cases[i].manifest, cases[i].text);
        assert_near(bounds_of(load_file(*state, "m/meshes/a.dae", NULL)).max.y, cases[i].height_m,
                    0);
        assert_near(bounds_of(load(*state, "[model]\nfile = m/meshes/a.dae\n[sky]\n")).max.y,
                    cases[i].height_m, 0);
        assert_int_equal(f->warning_count, cases[i].height_m == 0);
        load(f, "[model]\nfile = m/meshes/a.dae\nup = y\n[sky]\n");
        assert_true(bounds_of(f->scene).max.y == 3 && f->warning_count == 0);
        assert_int_equal(remove(cases[i].manifest), 0);
    }
}

static void meshlab_states_no_up_axis(void **state) {
    document d = {"<up_axis>Y_UP</up_axis>", .positions = "0 -1 0 2 1 0 0 0 4", .vertex_count = 3};
    assert_int_equal(load_dae(*state, d)->up.y, 1);
    d.asset = "<authoring_tool>VCGLib | MeshLab</authoring_tool><up_axis>Y_UP</up_axis>";
    assert_int_equal(load_dae(*state, d)->up.z, 1);
}

static void library_nodes_are_instanced(void **state) {
    const lambert_scene *scene = load_dae(
        *state,
        (document){
            .libraries = "<library_nodes><node id='n' name='A &amp; B'><scale>2 2 2</scale>" PLAIN
                         "</node></library_nodes>",
            .nodes = NODE(
                "<translate>10 0 0</translate><rotate>0 0 1 90</rotate><instance_node "
                "url='#n'/>") "<node id='empty'/>" NODE("<matrix>0 0 1 5 0 1 0 6 -1 0 0 7 0 0 0 "
                                                        "1</matrix><instance_node url='#n'/>")});
    assert_int_equal(scene->triangle_count, 2);
    assert_vec(corner(scene, 0, 1), 10, 4, 0, 0);
    assert_vec(corner(scene, 1, 1), 5, 6, 3, 0);
    assert_string_equal(scene->nodes[2].name, "A & B");
    assert_string_equal(scene->nodes[3].name, "empty");
}

static void an_instance_may_bind_some_materials_anew(void **state) {
    const lambert_scene *scene = load_dae(
        *state, (document){.faces = FACES("front", "0 1 2") FACES("back", "0 1 3"),
                           .nodes = NODE(PLAIN) NODE(BOUND(BIND("front", "a") BIND("back", "a")))});
    assert_string_equal(material_of(scene, 1)->name, "b");
    assert_string_equal(material_of(scene, 3)->name, "a");
    assert_vec(corner(scene, 3, 2), 0, 0, 4, 0);
}

static void faces_without_a_material_take_no_other(void **state) {
    const lambert_scene *scene = load_dae(
        *state, (document){.nodes = "<node name='slab'><instance_geometry url='#g'/></node>"});
    assert_string_equal(material_of(scene, 0)->name, "slab");
}

static void lines_and_hidden_nodes_are_left_out(void **state) {
    const lambert_scene *scene =
        load_dae(*state, (document){.faces = "<lines count='1' material='back'>" INPUT
                                             "<p>0 3</p></lines>" FACES("front", "0 1 2"),
                                    .nodes = NODE(PLAIN)
                                        NODE(NODE(PLAIN) "<extra><technique "
                                                         "profile='FCOLLADA'><visibility>0.000000</"
                                                         "visibility></technique></extra>")});
    assert_int_equal(scene->triangle_count, 1);
    assert_int_equal(scene->vertex_count, 3);
}

static void far_positions_and_nodes_keep_their_digits(void **state) {
    static const document far[] = {
        {.positions =
             "500000.125 0 5400000.01 500002.125 0 5400000.01 500000.125 3 5400000.01 0 0 0 0 0 0"},
        {.nodes = NODE("<translate>500000.125 0 5400000.01</translate>" PLAIN)}};
    for (size_t i = 0; i < COUNT_OF(far); i++) {
        const lambert_scene *scene = load_dae(*state, far[i]);
        assert_vec(corner(scene, 0, 1), 500002.125, 0, 5400000.01, 1e-6);
        assert_true(scene->triangles->rounding_m < 1e-6);
    }
}

static void a_file_may_be_in_utf16(void **state) {
    static char wide[8192] = "\xFF\xFE";
    const char *text = write_dae(
        (document){.asset = "<unit meter='10'/>", .nodes = "<node name='T\xFCr'>" PLAIN "</node>"});
    for (size_t i = 0; text[i]; i++)
        wide[2 + 2 * i] = text[i];
    write_bytes("model.dae", wide, 2 + 2 * strlen(text));
    assert_vec(corner(load_file(*state, "model.dae", NULL), 0, 1), 20, 0, 0, 0);
    const lambert_scene *scene = ((fixture *)*state)->scene;
    assert_string_equal(scene->nodes[scene->node_count - 1].name, "T\u00FCr");
}

/* ---- Materials ---- */

#define TOOL(name) "<contributor><authoring_tool>" name "</authoring_tool></contributor>"

static void each_exporter_has_its_transparency(void **state) {
    static const struct {
        const char *asset, *effects[2];
        double transparencies[2];
    } cases[] = {
        {NULL, {CLEAR("opaque='A_ONE'", 1, 0.5, 0.6), CLEAR("", 0, 1, 1)}, {0.7, 0}},
        {NULL,
         {CLEAR("opaque='RGB_ZERO'", 0.7, 1, 1), CLEAR("opaque='RGB_ZERO'", 1, 1, 0)},
         {0.7, 0}},
        {NULL, {CLEAR("", 1, 1, 0.7), CLEAR("", 1, 1, 0)}, {0.7, 0}}, /* inverted */
        {NULL, {CLEAR("", 1, 1, 0), CLEAR("", 1, 1, 1)}, {1, 0}},
        {TOOL("Google SketchUp 6.4.112"), {CLEAR("", 1, 1, 0.7), DIFFUSE(0.5)}, {0.7, 0}},
        {TOOL("Google SketchUp 8.0.4811"), {CLEAR("", 1, 1, 0.3), DIFFUSE(0.5)}, {0.7, 0}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const lambert_scene *scene =
            load_dae(*state, (document){cases[i].asset,
                                        .faces = FACES("front", "0 1 2") FACES("back", "0 1 3"),
                                        .effects = {cases[i].effects[0], cases[i].effects[1]}});
        for (size_t k = 0; k < 2; k++)
            assert_near(material_of(scene, k)->transparency, cases[i].transparencies[k], 1e-6);
    }
}

static void a_doubled_face_passes_light_once(void **state) {
    document sides = {.faces = FACES("front", "0 1 2") FACES("back", "1 0 2")};
    assert_int_equal(load_dae(*state, sides)->triangle_count, 2);
    sides.effects[0] = sides.effects[1] = CLEAR("", 1, 0.3, 1);
    const lambert_scene *scene = load_dae(*state, sides);
    assert_int_equal(scene->triangle_count, 1);
    assert_string_equal(material_of(scene, 0)->name, "a");
}

/* The positions serve as normals too: the fourth points along +z, and the fifth along -z. */
#define SIDE(symbol, corners)                                                                      \
    "<triangles count='1' material='" symbol "'>" INPUT                                            \
    "<input semantic='NORMAL' source='#p' offset='1'/><p>" corners "</p></triangles>"

static void old_sketchup_tells_a_back_by_its_normals(void **state) {
    const lambert_scene *scene =
        load_dae(*state, (document){TOOL("Google SketchUp"), .faces = SIDE("back", "0 4 1 4 2 4")
                                                                 SIDE("front", "0 3 1 3 2 3")});
    assert_vec(area_vector(scene, 0), 0, 0, -3, 0);
    assert_vec(area_vector(scene, 1), 0, 0, 3, 0);
}

static void a_colour_may_start_with_blanks_and_lack_its_alpha(void **state) {
    const lambert_scene *scene = load_dae(
        *state, (document){.effects = {"<diffuse><color>\n 0.25 0.5 0.75</color></diffuse>"}});
    assert_vec(material_of(scene, 0)->reflectance, 0.25, 0.5, 0.75, 1e-6);
}

static void only_a_stated_highlight_counts(void **state) {
    const char *effects[] = {
        "<phong/><specular>" COLOR(0.25, 1) "</specular><shininess><float>30</float></shininess>",
        "<blinn/><specular>" COLOR(0.25,
                                   1) "</specular><shininess><float>0.234375</float></shininess>",
        "<phong/>", "<specular>" COLOR(0.25, 1) "</specular>"};
    for (size_t i = 0; i < COUNT_OF(effects); i++) {
        const scene_material *m =
            material_of(load_dae(*state, (document){.effects = {effects[i]}}), 0);
        assert_near(m->specular.x, i < 2 ? 0.25 : 0, 0);
        assert_true(i >= 2 || fabs(m->roughness - 0.5) < 1e-6);
    }
}

static void a_highlight_that_only_the_exporter_chose_is_dropped(void **state) {
    static const char *const assets[] = {"<authoring_tool>Maya</authoring_tool>",
                                         "<authoring_tool>OpenCOLLADA for 3ds Max</authoring_tool>",
                                         "<authoring_tool>Google SketchUp 8.0</authoring_tool>"};
    const char *effect = "<phong/>" DIFFUSE(0.05) "<specular>" COLOR(0.9, 1) "</specular>";
    for (size_t i = 0; i < COUNT_OF(assets); i++) {
        const lambert_scene *scene = load_dae(*state, (document){assets[i], .effects = {effect}});
        assert_near(material_of(scene, 0)->specular.x, i == 0 ? 0.9 : 0, 1e-6);
    }
}

static void an_unlit_texture_is_a_colour(void **state) {
    write_checker("my scan.png", 2, 0x202020ff, 0xc0c0c0ff);
    const lambert_scene *scene = load_dae(
        *state,
        (document){
            .effects = {"<constant/><emission><texture texture='i' texcoord='UV'/></emission>"},
            .libraries = "<library_images><image "
                         "id='i'><init_from>file:///C:/a/my%20scan.png</init_from></image></"
                         "library_images>"});
    assert_non_null(material_of(scene, 0)->maps[MAP_COLOR].image);
    assert_vec(material_of(scene, 0)->emission, 0, 0, 0, 0);
}

#define TEXTURED "<diffuse><texture texture='i' texcoord='UV'/></diffuse>"
#define IMAGE(content) "<library_images><image id='i'>" content "</image></library_images>"

static void an_image_may_be_of_either_version_or_lack_a_file(void **state) {
    fixture *f = *state;
    write_checker("oak.png", 2, 0x202020ff, 0xc0c0c0ff);
    document d = {.effects = {TEXTURED}, .libraries = IMAGE("<init_from>\n oak.png\n</init_from>")};
    assert_non_null(material_of(load_dae(f, d), 0)->maps[MAP_COLOR].image);
    d.libraries = IMAGE("<!-- <init_from>oak.png</init_from> -->");
    load_dae(f, d);
    assert_contains(f->warnings, "\"(no file)\" is missing");
    d.libraries = IMAGE("<init_from><ref>oak.png</ref></init_from>");
    d.version = "1.5.0";
    assert_non_null(material_of(load_dae(f, d), 0)->maps[MAP_COLOR].image);
}

/* A wall of 10 x 3 m, with two windows of 2 m2 in a row and one of 0.25 m2 above them. */
static void a_polygon_may_have_holes(void **state) {
    static const char *const polygons[] = {
        "<p>0 1 2 3</p><h>4 5 6 7</h><h>8 9 10 11</h><h>12 13 14</h>",
        "<p>3 2 1 0</p><h>14 13 12</h><h>4 5 6 7</h><h>11 10 9 8</h>",
        "\n<p>\n2 3 0 1\n</p> <h>9 10 11 8</h><!-- <h>0 1 2</h> --><h>13 14 12</h><h>7 6 5 4</h>"};
    for (size_t i = 0; i < COUNT_OF(polygons); i++) {
        char faces[512];
        snprintf(faces, sizeof faces, "<polygons count='1'>" INPUT "<ph>%s</ph></polygons>",
                 polygons[i]);
        const lambert_scene *scene = load_dae(
            *state, (document){.positions = "0 0 0 10 0 0 10 3 0 0 3 0 1 1 0 3 1 0 3 2 0 1 2 0 "
                                            "5 1 0 7 1 0 7 2 0 5 2 0 6 2.25 0 7 2.25 0 7 2.75 0",
                               .faces = faces,
                               .vertex_count = 15});
        assert_near(total_area(scene), 25.75, 1e-9);
        for (size_t k = 0; k < scene->triangle_count; k++)
            assert_true(area_vector(scene, k).z * (i == 1 ? -1 : 1) >= 0);
    }
}

/* ---- What is not read ---- */

static void an_empty_or_broken_animation_does_no_harm(void **state) {
    load_dae(
        *state,
        (document){.libraries =
                       "<library_animation_clips/><library_animations><animation><channel "
                       "source='#none' target='a/b'/><sampler id='none'><input semantic='INPUT' "
                       "source='nowhere'/></sampler></animation></library_animations>"});
}

#define MORPH(weight)                                                                              \
    "<library_controllers><controller id='c'><morph source='#g'><source id='t'>"                   \
    "<IDREF_array id='ta' count='1'>g</IDREF_array><technique_common>"                             \
    "<accessor source='#ta' count='1'><param "                                                     \
    "type='IDREF'/></accessor></technique_common></source>"                                        \
    "<source id='w'><float_array id='wa' count='1'>" #weight "</float_array><technique_common>"    \
    "<accessor source='#wa' count='1'><param "                                                     \
    "type='float'/></accessor></technique_common></source>"                                        \
    "<targets><input semantic='MORPH_TARGET' source='#t'/>"                                        \
    "<input semantic='MORPH_WEIGHT' source='#w'/></targets></morph></controller>"                  \
    "</library_controllers>"

static void a_morph_shows_its_base_and_warns_of_weights(void **state) {
    fixture *f = *state;
    load_dae(f,
             (document){.libraries = MORPH(0), .nodes = NODE("<instance_controller url='#c'/>")});
    assert_string_equal(f->warnings, "");
    assert_near(total_area(load_dae(f, (document){.libraries = MORPH(0)})), 3, 0);
    load_dae(f,
             (document){.libraries = MORPH(1), .nodes = NODE("<instance_controller url='#c'/>")});
    assert_contains(f->warnings, "left out: the weights of morph targets");
}

static void a_file_without_a_scene_shows_each_geometry(void **state) {
    static const char *const endings[] = {"", "<scene><instance_visual_scene url='#s'/></scene>"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        char text[8192];
        const char *whole = write_dae((document){0});
        snprintf(text, sizeof text, "%.*s%s</COLLADA>",
                 (int)(strstr(whole, "<library_visual_scenes>") - whole), whole, endings[i]);
        write_text("model.dae", text);
        assert_vec(area_vector(load_file(*state, "model.dae", NULL), 0), 0, 0, 3, 0);
    }
}

static void what_is_not_read_is_named(void **state) {
    fixture *f = *state;
    load_dae(f, (document){
                    .libraries = "<library_lights><light id='l'><technique_common><point><color>1 "
                                 "1 1</color></point></technique_common></light></library_lights>",
                    .nodes = NODE(PLAIN) "<node name='lamp'><instance_light url='#l'/></node>"});
    assert_contains(f->warnings, "model.dae: its light \"lamp\" is left out");
    write_dae((document){.nodes = NODE("<skew>45 0 1 0 1 0 0</skew>" PLAIN)});
    refuse_file(f, "model.dae", NULL, "model.dae: it has a <skew>");
    write_dae((document){.version = "1.2.0"});
    refuse_file(f, "model.dae", NULL, "model.dae: it is Collada 1.2");
}

#define OLD_PARAM(name, value) "<param name='" name "'>" value "</param>"
#define OLD_MATERIAL(id, inputs, params)                                                           \
    "<material id='" id "'><shader><technique profile='COMMON'><pass>" inputs                      \
    "<program url='LAMBERT'>" params                                                               \
    "</program></pass></technique><technique profile='MAYA'>" OLD_PARAM(                           \
        "DIFFUSE", "0 0 0") "</technique></shader></material>"
#define OLD_SOURCE(id, count, stride, numbers, params)                                             \
    "<source id='" id "'><float_array id='" id "s' count='" count "'>" numbers "</float_array>"    \
    "<technique profile='COMMON'><accessor source='#" id "s' count='3' stride='" stride            \
    "'>" params "</accessor></technique></source>"
#define OLD_FACE(material, corners)                                                                \
    "<polygons count='1' material='#" material "'><input semantic='VERTEX' source='#v' idx='1'/>"  \
    "<input semantic='TEXCOORD' source='#t' idx='0'/><p>" corners "</p></polygons>"

/* Each library comes before the one that it refers to. */
/* clang-format off */
static const char version_1_3[] =
    "<?xml version='1.0'?><COLLADA version='1.3.1'><asset><unit meter='0.5'/></asset>"
    "<library type='CONTROLLER'><controller id='c' target='g'><skin/></controller></library>"
    "<library type='GEOMETRY'><geometry id='g'><mesh>"
    OLD_SOURCE("p", "9", "3", "0 0 0 2 0 0 0 3 0",
               OLD_PARAM("X", "") OLD_PARAM("Y", "") OLD_PARAM("Z", ""))
    OLD_SOURCE("t", "6", "2", "0 0 0.25 0.5 1 1", OLD_PARAM("S", "") OLD_PARAM("T", ""))
    "<vertices id='v'><input semantic='POSITION' source='#p'/></vertices>"
    OLD_FACE("wood", "1 0 1 1 1 2") OLD_FACE("veil", "0 0 0 2 0 1")
    "</mesh></geometry></library><library type='MATERIAL'>"
    OLD_MATERIAL("wood", "<input semantic='TEXTURE' source='#grain'/>", "")
    OLD_MATERIAL("veil", "", OLD_PARAM("DIFFUSE", "0.1 0.2 0.3") OLD_PARAM("TRANSPARENCY", "0.25"))
    "</library><library type='TEXTURE'><texture id='grain'><param name='DIFFUSE'/>"
    "<technique profile='COMMON'><input semantic='IMAGE' source='#i'/></technique></texture>"
    "</library><library type='IMAGE'><image id='i' source='oak.png'/></library>"
    "<library type='LIGHT'><light id='l'/></library>"
    "<library type='CAMERA'><camera id='eye'/></library>"
    "<scene><translate>10 0 0</translate><node id='a'><instance url='#g'/></node>"
    "<node><translate>0 0 2</translate><instance url='#a'></instance></node>"
    "<node><translate>0 4 0</translate><instance url='#c'/></node>"
    "<node name='lamp'><instance url='#l'/><instance url='#eye'/></node></scene></COLLADA>";
/* clang-format on */

static void version_1_3_is_read(void **state) {
    fixture *f = *state;
    write_checker("oak.png", 2, 0x202020ff, 0xc0c0c0ff);
    write_text("model.dae", version_1_3);
    const lambert_scene *scene = load_file(f, "model.dae", NULL);
    assert_int_equal(scene->triangle_count, 6);
    assert_vec(bounds_of(scene).min, 5, 0, 0, 1e-9);
    assert_vec(bounds_of(scene).max, 6, 3.5, 1, 1e-9);
    for (size_t i = 0; i < scene->triangle_count; i++) {
        const scene_material *m = material_of(scene, i);
        bool is_wood = area_vector(scene, i).z > 0;
        assert_string_equal(m->name, is_wood ? "wood" : "veil");
        assert_int_equal(m->maps[MAP_COLOR].image != NULL, is_wood);
        assert_near(m->transparency, is_wood ? 0 : 0.25, 1e-6);
        if (is_wood)
            assert_near(scene->uvs[0][scene->triangles[i].vertex[0]].u, 0.25, 0);
        else
            assert_vec(m->reflectance, 0.1, 0.2, 0.3, 1e-6);
    }
    assert_contains(f->warnings, "its light \"lamp\" is left out");
    assert_contains(f->warnings, "left out: the poses of skins");
    write_bytes("model.dae", version_1_3, sizeof version_1_3 - 20);
    refuse_file(f, "model.dae", NULL, "model.dae: it is cut short");
}

/* As Blender 2.4 wrote it: accessors name their sources, one vertex has weights, and no node is a
 * joint. */
#define SOURCE(id, array, type, count, content)                                                    \
    "<source id='" id "'><" array " id='" id "-array' count='" count "'>" content "</" array       \
    "><technique_common><accessor source='#" id "' count='1' stride='" count                       \
    "'><param type='" type "'/>"                                                                   \
    "</accessor></technique_common></source>"

#define SKIN_SOURCES                                                                               \
    SOURCE("j", "IDREF_array", "IDREF", "1", "leg")                                                \
    SOURCE("w", "float_array", "float", "1", "1")                                                  \
    SOURCE("m", "float_array", "float4x4", "16", "1 0 0 7 0 1 0 0 0 0 1 0 0 0 0 1")

/* The node that holds a skin may have the name of its missing joint. */
static void a_skin_without_a_skeleton_takes_its_bind_shape(void **state) {
    static const char skin[] =
        "<library_controllers><controller id='c'><skin source='#g'><bind_shape_matrix>"
        "2 0 0 1 0 2 0 0 0 0 2 0 0 0 0 1</bind_shape_matrix>" SKIN_SOURCES
        "<joints><input semantic='JOINT' source='#j'/><input semantic='INV_BIND_MATRIX' "
        "source='#m'/></joints><vertex_weights count='1'><input semantic='JOINT' source='#j' "
        "offset='0'/><input semantic='WEIGHT' source='#w' offset='1'/><vcount>1</vcount><v>0 0</v>"
        "</vertex_weights></skin></controller></library_controllers>";
    static const char *const nodes[] = {NODE("<instance_controller url='#c'/>"),
                                        "<node id='leg'><instance_controller url='#c'/></node>"};
    for (size_t i = 0; i < COUNT_OF(nodes); i++) {
        const lambert_scene *scene =
            load_dae(*state, (document){.libraries = skin, .nodes = nodes[i]});
        assert_vec(bounds_of(scene).min, 1, 0, 0, 1e-6);
        assert_vec(bounds_of(scene).max, 5, 6, 0, 1e-6);
    }
}

static void a_file_that_is_cut_short_is_an_error(void **state) {
    const char *text = write_dae((document){0});
    write_bytes("model.dae", text, strlen(text) - 20);
    refuse_file(*state, "model.dae", NULL, "model.dae: cannot be read");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_has_its_unit_and_up_axis),
        cmocka_unit_test(a_gazebo_model_has_z_up_unless_its_pose_tilts_it),
        cmocka_unit_test(meshlab_states_no_up_axis),
        cmocka_unit_test(library_nodes_are_instanced),
        cmocka_unit_test(an_instance_may_bind_some_materials_anew),
        cmocka_unit_test(faces_without_a_material_take_no_other),
        cmocka_unit_test(lines_and_hidden_nodes_are_left_out),
        cmocka_unit_test(far_positions_and_nodes_keep_their_digits),
        cmocka_unit_test(a_file_may_be_in_utf16),
        cmocka_unit_test(each_exporter_has_its_transparency),
        cmocka_unit_test(a_doubled_face_passes_light_once),
        cmocka_unit_test(old_sketchup_tells_a_back_by_its_normals),
        cmocka_unit_test(a_colour_may_start_with_blanks_and_lack_its_alpha),
        cmocka_unit_test(only_a_stated_highlight_counts),
        cmocka_unit_test(a_highlight_that_only_the_exporter_chose_is_dropped),
        cmocka_unit_test(an_unlit_texture_is_a_colour),
        cmocka_unit_test(an_image_may_be_of_either_version_or_lack_a_file),
        cmocka_unit_test(a_polygon_may_have_holes),
        cmocka_unit_test(an_empty_or_broken_animation_does_no_harm),
        cmocka_unit_test(a_morph_shows_its_base_and_warns_of_weights),
        cmocka_unit_test(a_file_without_a_scene_shows_each_geometry),
        cmocka_unit_test(what_is_not_read_is_named),
        cmocka_unit_test(version_1_3_is_read),
        cmocka_unit_test(a_skin_without_a_skeleton_takes_its_bind_shape),
        cmocka_unit_test(a_file_that_is_cut_short_is_an_error),
    };
    return RUN_WITH_FIXTURE(tests);
}
