/* The lights and cameras of glTF files. */
#include "tests/scene/fixture.h"

#include <stdio.h>
#include <stdlib.h>

#define LIGHT(index) "'extensions':{'KHR_lights_punctual':{'light':" #index "}}"
#define DOWNWARD "'rotation':[-0.7071067811865476,0,0,0.7071067811865476]"
#define MODEL "[model]\nfile = model.gltf\n"

/* A triangle, whose node 0 has nodes 1 to `count` as its children. */
static void write_model(const char *root, int count, const char *nodes) {
    char json[4096], children[32];
    snprintf(children, sizeof children, "%.*s", 2 * count - 1, "1,2,3,4");
    snprintf(json, sizeof json,
             "{'asset':{'version':'2.0'},'scenes':[{'nodes':[0]}],'scene':0,"
             "'nodes':[{%s'mesh':0,'children':[%s]},%s],"
             "'extensionsUsed':['KHR_lights_punctual'],'extensions':{'KHR_lights_punctual':{"
             "'lights':[{'type':'point','name':'Bulb','intensity':100,'color':[1,0.5,0]},"
             "{'type':'spot','spot':{'innerConeAngle':0.25,'outerConeAngle':0.5}},"
             "{'type':'directional','intensity':900},{'type':'directional','intensity':2},"
             "{'type':'point','intensity':-1}]}},"
             "'cameras':[{'type':'perspective','perspective':{'yfov':0.5,'znear':2,"
             "'aspectRatio':1.5}},{'type':'orthographic','orthographic':{}},"
             "{'type':'orthographic','orthographic':{'xmag':3,'ymag':2,'znear':1}}],"
             "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}],"
             "'accessors':[{'bufferView':0,'componentType':5126,'count':3,'type':'VEC3'}],"
             "'bufferViews':[{'buffer':0,'byteLength':36}],"
             "'buffers':[{'uri':'model.bin','byteLength':36}]}",
             root, children, nodes);
    write_json("model.gltf", json);
    write_bytes("model.bin", (const float[]){0, 0, 0, 2, 0, 0, 0, 3, 0}, 36);
}

static void write_studio(void) {
    write_model(
        "", 4,
        "{'name':'Lamp','translation':[1,2,3]," LIGHT(0) "},{" DOWNWARD "," LIGHT(
            1) "},"
               "{'name':'Day'," DOWNWARD "," LIGHT(
                   2) "},"
                      "{'name':'Shot','camera':0,'translation':[1,1,9],'rotation':[0,0,1,1]}");
}

static void follow_the_extension(void **state) {
    fixture *f = *state;
    write_studio();
    const lambert_scene *scene = load_file(f, "model.gltf", NULL);
    assert_int_equal(f->warning_count, 0);
    assert_int_equal(scene->light_count, 2);
    const scene_light *point = &scene->lights[0], *spot = &scene->lights[1];
    assert_string_equal(point->name, "Lamp");
    assert_vec(point->position, 1, 2, 3, 0);
    assert_vec(point->intensity, 100, 50, 0, 1e-9);
    assert_near(point->cos_outer, -1, 0);
    assert_string_equal(spot->name, "light1");
    assert_vec(spot->direction, 0, -1, 0, 1e-12);
    assert_vec(spot->intensity, 1, 1, 1, 1e-12);
    assert_near(spot->cos_inner, cos(0.25), 1e-12);
    assert_near(spot->cos_outer, cos(0.5), 1e-12);
    assert_vec(scene->sun.direction, 0, 1, 0, 1e-12);
    assert_vec(scene->sun.illuminance, 900, 900, 900, 1e-9);
    assert_vec(scene->sky.zenith, 0, 0, 0, 0);

    assert_int_equal(scene->camera_count, 1);
    const scene_camera *camera = &scene->cameras[0];
    assert_vec(camera->position, 1, 1, 9, 0);
    assert_vec(camera->forward, 0, 0, -1, 1e-12);
    assert_vec(camera->up, -1, 0, 0, 1e-12);
    assert_near(radians(camera->fov_degrees), 0.5, 1e-12);
    assert_near(camera->near_m, 2, 1e-12);
    assert_true(camera->width == 1080 && camera->height == 720);
}

static void move_with_the_geometry(void **state) {
    fixture *f = *state;
    write_model("'matrix':[0,0,-2,0, 0,2,0,0, 2,0,0,0, 5,6,7,1],", 2,
                "{'translation':[2,0,0]," DOWNWARD
                "," LIGHT(1) "},"
                             "{'translation':[0,3,0],'camera':0," DOWNWARD "}");
    const lambert_scene *scene =
        load(f, "[scene]\nup = z\n" MODEL "units = cm\nscale = -3 3 3\nrotation = 10 20 30\n"
                "position = 1 2 3\n");
    const vec3 *corner = scene->positions;
    vec3 down = vec_unit(vec_sub(corner[0], corner[2]));
    assert_vec(scene->lights[0].position, corner[1].x, corner[1].y, corner[1].z, 1e-9);
    assert_vec(scene->lights[0].direction, down.x, down.y, down.z, 1e-9);
    assert_vec(scene->lights[0].intensity, 1, 1, 1, 1e-12);
    assert_vec(scene->cameras[0].position, corner[2].x, corner[2].y, corner[2].z, 1e-9);
    assert_vec(scene->cameras[0].forward, down.x, down.y, down.z, 1e-9);
    assert_near(scene->cameras[0].near_m, 2 * 0.03, 1e-12);
}

static void instances_get_names_of_their_own(void **state) {
    fixture *f = *state;
    write_model("", 2, "{'name':'a\\nb'," LIGHT(0) "},{'name':'A B'," LIGHT(0) "}");
    const lambert_scene *scene =
        load(f, MODEL "[model other]\nfile = model.gltf\nposition = 4 0 0\n[light a b 3]\ndim = 2");
    assert_int_equal(scene->light_count, 4);
    assert_vec(scene->lights[0].position, 4, 0, 0, 0);
    assert_near(scene->lights[0].intensity.x, 200, 1e-9);
    assert_string_equal(scene->lights[1].name, "a b");
    assert_string_equal(scene->lights[2].name, "A B 2");
    refuse(f, MODEL "[light Bulb]\ndim = 2\n", "needs position");
}

static void sections_override_single_keys(void **state) {
    fixture *f = *state;
    write_studio();
    const lambert_scene *scene =
        load(f, MODEL "[light bulb]\ncolor = 1\nflux = 100\n[light light1]\ntype = point\n"
                      "[sun]\nilluminance = 5\n[camera mine]\n[camera shot]\nwidth = 64\n");
    assert_int_equal(f->warning_count, 0);
    assert_int_equal(scene->light_count, 2);
    assert_vec(scene->lights[0].position, 1, 2, 3, 0);
    assert_near(scene->lights[0].intensity.z, 100 / (4 * PI), 1e-9);
    assert_near(scene->lights[1].cos_outer, -1, 0);
    assert_vec(scene->sun.illuminance, 5, 5, 5, 1e-9);
    assert_true(scene->cameras[1].width == 64 && scene->cameras[1].position.z == 9);
    assert_string_equal(load(f, MODEL "[camera mine]\n")->cameras[0].name, "mine");
    refuse(f, MODEL "[light Lmp]\ndim = 2\n", "nearest known name is \"Lamp\"");
    refuse(f, MODEL "[light Day]\ndim = 2\n", "override it in [sun]");
}

static void settings_need_no_name_for_the_only_one(void **state) {
    write_model("", 2, "{" LIGHT(0) "},{'camera':0}");
    const lambert_scene *scene =
        load_file(*state, "model.gltf", SETTINGS("camera.width=64", "light.dim=0"));
    assert_true(scene->camera_count == 1 && scene->cameras[0].width == 64);
    assert_near(scene->cameras[0].near_m, 2, 1e-12);
    assert_near(luminance(scene->lights[0].intensity) + luminance(scene->sky.zenith), 0, 0);
}

static void can_be_animated(void **state) {
    write_model("", 1, "{" LIGHT(0) "}");
    const lambert_scene *scene = load_file(
        *state, "model.gltf", SETTINGS("light.position@9=9 0 0", "light.position@1=1 0 0"));
    assert_true(scene->light_count == 1 && scene->key_frame_count == 2);
    assert_vec(scene->lights[0].position, 1, 0, 0, 0);
}

static const lambert_scene *save_and_load(fixture *f, size_t camera) {
    lambert_error error;
    assert_ok(lambert_scene_save(f->scene, camera, "again.ini", &error));
    return load_file(f, "again.ini", NULL);
}

static void edits_hold_through_saving(void **state) {
    fixture *f = *state;
    write_studio();
    load_file(f, "model.gltf", NULL);
    const lambert_scene *scene = edit(f, SETTINGS("light light1.position=7 8 9", "light Lamp.dim=2",
                                                  "camera own.fov=20", "camera Shot.height=9"));
    assert_vec(scene->lights[1].position, 7, 8, 9, 0);
    double value[3];
    assert_true(lambert_scene_value(scene, "light lamp.position", value) && value[2] == 3);
    lambert_error error;
    assert_ok(lambert_scene_save(scene, 0, "saved.ini", &error));
    lambert_scene *edited = take_scene(f);
    assert_same_scene(edited, load_file(f, "saved.ini", NULL));
    lambert_scene_destroy(&edited);
    assert_string_equal(save_and_load(f, 1)->cameras[0].name, "own");
    assert_vec(edit(f, SETTINGS("camera Shot.position=1 1 8"))->cameras[1].up, 0, 1, 0, 1e-12);
}

static void removed_lights_stay_dark(void **state) {
    fixture *f = *state;
    write_studio();
    load_file(f, "model.gltf", NULL);
    edit(f, SETTINGS("-light Lamp", "-sun"));
    assert_int_equal(edit(f, SETTINGS("light light1.dim=3"))->light_count, 1);
    const lambert_scene *scene = save_and_load(f, 0);
    assert_near(scene->lights[0].intensity.x, 3, 1e-9);
    assert_near(luminance(scene->lights[1].intensity) + luminance(scene->sun.illuminance), 0, 0);
    scene = edit(f, SETTINGS("-light Lamp", "light Lamp.radius=1"));
    assert_vec(scene->lights[1].intensity, 100, 50, 0, 1e-9);
}

static void a_camera_started_anew_frames_the_scene(void **state) {
    write_studio();
    vec3 framing = load(*state, MODEL "[camera mine]\n")->cameras[0].position;
    const lambert_scene *scene = edit(*state, SETTINGS("-camera Shot", "camera Shot.fov=45"));
    assert_vec(scene->cameras[1].position, framing.x, framing.y, framing.z, 0);
}

static void are_listed_in_a_template(void **state) {
    write_studio();
    char *text;
    lambert_error error;
    assert_ok(lambert_model_template("model.gltf", NULL, &text, &error));
    assert_contains(text, "[light Lamp]\n; position = 1 2 3\n");
    assert_contains(text, "[camera Shot]\n");
    load(*state, text);
    lambert_free(text);
    lambert_scene *listed = take_scene(*state);
    assert_same_scene(listed, load_file(*state, "model.gltf", NULL));
    lambert_scene_destroy(&listed);
}

static void an_orthographic_camera_keeps_its_size(void **state) {
    write_model("", 1, "{'camera':2}");
    const scene_camera *camera =
        load_file(*state, "model.gltf", SETTINGS("model.scale=2"))->cameras;
    assert_near(camera->view_height_m, 8, 1e-9);
    assert_near(camera->near_m, 2, 1e-9);
    assert_int_equal(camera->width, 1080);
}

static void what_cannot_be_used_is_named(void **state) {
    fixture *f = *state;
    write_model("", 4,
                "{" DOWNWARD
                "," LIGHT(3) "},{" DOWNWARD
                             "," LIGHT(2) "},{'camera':1},"
                                          "{'name':'Flat','scale':[0,0,0]," LIGHT(1) "}");
    assert_near(load_file(f, "model.gltf", NULL)->sun.illuminance.x, 900, 1e-9);
    assert_contains(f->warnings, "1 of 2 directional lights");
    assert_contains(f->warnings, "not perspective");
    assert_contains(f->warnings, "\"Flat\" is left out");
    write_model("", 1, "{" LIGHT(4) "}");
    refuse_file(f, "model.gltf", NULL, "negative");
    write_model("", 1, "{" LIGHT(5) "}");
    refuse_file(f, "model.gltf", NULL, "light 5, which is not there");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follow_the_extension),
        cmocka_unit_test(move_with_the_geometry),
        cmocka_unit_test(instances_get_names_of_their_own),
        cmocka_unit_test(sections_override_single_keys),
        cmocka_unit_test(settings_need_no_name_for_the_only_one),
        cmocka_unit_test(can_be_animated),
        cmocka_unit_test(edits_hold_through_saving),
        cmocka_unit_test(removed_lights_stay_dark),
        cmocka_unit_test(a_camera_started_anew_frames_the_scene),
        cmocka_unit_test(are_listed_in_a_template),
        cmocka_unit_test(an_orthographic_camera_keeps_its_size),
        cmocka_unit_test(what_cannot_be_used_is_named),
    };
    return RUN_WITH_FIXTURE(tests);
}
