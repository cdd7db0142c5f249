/* Scenes and pictures, read and written without memory or without room on the disk. */
#include "scene/scene.h"
#include "tests/faults/scenes.h"
#include "tests/faults/sweep.h"
#include "tests/images.h"
#include "tests/luminaires.h"
#include "tests/scene/vox_writer.h"
#include "tests/skies.h"

/* ---- Inputs ---- */

static const char house[] =
    ROOM "[box]\nmin = 0.1 0 0.1\nmax = 0.2 0.1 0.2\n"
         "[opening]\nmin = 0.2 0.2 0\nmax = 0.4 0.4 0\nmaterial = pane\n"
         "[material pane]\ntransmittance = 0.8\n[sensors desk]\nfile = desk.pts\n"
         "[light a]\nfile = lamp.ies\nposition = 0.5 0.8 0.5\ngroup = all\n"
         "[light b]\nfile = lamp.ldt\nposition@0 = 0.3 0.8 0.5\nposition@9 = 0.6 0.8 0.5\n"
         "[group all]\ndim = 0.5\n[sky]\nilluminance = 1000\n"
         "[sun]\nlatitude = 48\nlongitude = 11\ntime = 2026-03-20T10:30+01:00\n";

static const char gltf[] =
    "{\"asset\":{\"version\":\"2.0\"},\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"mesh\":0}],"
    "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0},\"material\":0}]}],"
    "\"materials\":[{\"name\":\"a\",\"emissiveFactor\":[1,1,1]}],"
    "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":3,\"type\":\"VEC3\"}],"
    "\"bufferViews\":[{\"buffer\":0,\"byteLength\":36}],"
    "\"buffers\":[{\"uri\":\"model.bin\",\"byteLength\":36}]}";

static int paint_steps(int x, int y, int z) {
    return z <= x ? 1 + y : 0;
}

static int write_inputs(void **state) {
    (void)state;
    put_text("house.ini", house);
    put_text("yard.ini", STILL_YARD);
    put_text("desk.pts", "0.5 0.2 0.5 0 1 0\n");
    put_text("lamp.ies", IES("2 1 1 2 0 0 0", "0 90 0 100 100"));
    put_text("lamp.ldt", LDT("1", "1", LAMP_SET, "0\n", "100\n100\n"));
    put_text("model.obj", "mtllib model.mtl\nv 0 0 0\nv 2 0 0\nv 2 2 0\nv 1 1 0\nv 0 2 0\nvt 0 0\n"
                          "vn 0 0 1\no wall\nusemtl a\nf 1/1/1 2/1/1 3/1/1 4/1/1 5/1/1\n"
                          "usemtl b\nf 1/1 2/1 3/1\nusemtl c\nf 1/1 2/1 5/1\n");
    put_text("model.mtl",
             "newmtl a\nmap_Kd a.png\nnewmtl b\nmap_Kd a.jpg\nnewmtl c\nmap_Kd a.tga\n");
    write_checker("a.png", 4, 0x202020ff, 0xc0c0c0ff);
    write_checker("a.jpg", 4, 0x202020ff, 0xc0c0c0ff);
    write_checker("a.tga", 4, 0x202020ff, 0xc0c0c0ff);
    put_text("hills.ini", "[heightmap]\nfile = a.png\ncell = 1\nheight = 2\n");
    write_sky("sky.hdr", &SUNNY_SKY(128));
    put_text("sky.ini", "[sky]\nimage = sky.hdr\n");
    put_text("model.vs3", VIEW3D_ROOM);
    put_text("model.rad", "!xform -a 2 -t 0 0 1 p*.rad\n!gensky\nwall sphere a 0 0 4 0 0 9 1\n");
    put_text("pane.rad", "wall polygon b 0 0 18 0 0 0 1 0 0 0 1 0 0 0 0 -1 0 0 0 -1 0\n");
    put_text("model.mat", "void glass wall 0 0 3 0.7 0.7 0.7\n");
    put_text("model.hbjson",
             "{\"orphaned_shades\": [{\"geometry\": {\"boundary\": [[0,0,0], [9,0,0], [0,9,0]], "
             "\"holes\": [[[1,1,0], [2,1,0], [1,2,0]]]}}], \"properties\": {\"radiance\": "
             "{\"sensor_grids\": [{\"sensors\": [{\"pos\": [1,1,1], \"dir\": [0,0,1]}]}]}}}");
    put_text("model.gltf", gltf);
    put_bytes("model.bin", (float[9]){[3] = 2, [7] = 3}, sizeof(float[9]));
    put_text("model.stl", "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\n"
                          "vertex 0 3 0\nendloop\nendfacet\nendsolid\n");
    put_text("model.ply", "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\n"
                          "property float y\nproperty float z\nelement face 1\n"
                          "property list uchar int vertex_indices\nend_header\n"
                          "0 0 0\n2 0 0\n0 3 0\n3 0 1 2\n");
    put_text("model.fbx",
             "FBXHeaderExtension: {\nFBXVersion: 7400\n}\n"
             "Objects: {\nGeometry: 1, \"Geometry::\", \"Mesh\" {\n"
             "Vertices: *9 {\na: 0,0,0,2,0,0,0,3,0\n}\nPolygonVertexIndex: *3 {\na: 0,1,-3\n}\n}\n"
             "Model: 2, \"Model::slab\", \"Mesh\" {\nVersion: 232\n}\n}\n"
             "Connections: {\nC: \"OO\",2,0\nC: \"OO\",1,2\n}\n");
    vox_writer voxels = {0};
    vox_model(&voxels, 2, 2, 2, paint_steps);
    vox_transform(&voxels, 0, 1, "_t=1 0 0");
    vox_shape(&voxels, 1, 0);
    vox_save(&voxels, "model.vox", 150);
    return 0;
}

/* ---- Scenes ---- */

/* A texture or a light that was dropped for lack of memory shows here. */
static void take_scene(trial *t, lambert_scene *scene) {
    size_t counts[] = {scene->triangle_count, scene->light_count, scene->file_count,
                       lambert_scene_sensor_count(scene), t->warnings};
    digest_add(&t->result, counts, sizeof counts);
    for (size_t i = 0; i < scene->material_count; i++) {
        digest_add_text(&t->result, scene->materials[i].name);
        digest_add(&t->result, &scene->materials[i].reflectance, sizeof(vec3));
    }
    lambert_scene_destroy(&scene);
}

static void load(trial *t) {
    lambert_scene_options options = lambert_scene_defaults();
    options.listener = t->listener;
    options.settings = (const char *[]){"solver.seed=3"};
    options.setting_count = 1;
    lambert_scene *scene = UNSET;
    if (ATTEMPT_TO_MAKE(t, scene, lambert_scene_load(t->task->input, &options, &scene, &t->error)))
        take_scene(t, scene);
}

static void create(trial *t) {
    lambert_arrays arrays = lambert_arrays_defaults();
    arrays.vertex_count = 3;
    arrays.positions = (double[9]){[3] = 2, [7] = 3};
    arrays.uvs = (double[6]){0};
    arrays.triangle_count = arrays.material_count = arrays.sensor_count = 1;
    arrays.corners = (uint32_t[]){0, 1, 2};
    arrays.material_names = (const char *[]){"oak"};
    arrays.sensors = (double[]){0, 0, 1, 0, 0, -1};
    lambert_scene *scene = UNSET;
    if (ATTEMPT_TO_MAKE(t, scene, lambert_scene_create(&arrays, NULL, &scene, &t->error)))
        take_scene(t, scene);
}

static void edit(trial *t) {
    const char *edits[] = {"-light a", "light c.position=0.2 0.2 0.2", "light c.intensity=5",
                           "material panel.reflectance=0.3"};
    lambert_scene *edited = UNSET;
    if (ATTEMPT_TO_MAKE(t, edited,
                        lambert_scene_edit(t->scene, edits, COUNT_OF(edits), &edited, &t->error)))
        take_scene(t, edited);
}

static void save(trial *t) {
    ATTEMPT(t, lambert_scene_save(t->scene, 0, t->task->outputs[0], &t->error));
}

static void make_template(trial *t) {
    char *text = UNSET;
    if (ATTEMPT_TO_MAKE(t, text, lambert_model_template(t->task->input, NULL, &text, &t->error)))
        digest_add_text(&t->result, text);
    lambert_free(text);
}

static void check(trial *t) {
    lambert_checkup *checkup = UNSET;
    if (ATTEMPT_TO_MAKE(t, checkup, lambert_check(t->scene, &checkup, &t->error))) {
        digest_add(&t->result, &checkup->render, sizeof checkup->render);
        digest_add(&t->result, &checkup->finding_count, sizeof checkup->finding_count);
    }
    lambert_free(checkup);
}

static void loading_lacks_memory(void **state) {
    sweep(NULL, &(task){.act = load, .input = *state}, FAULT_HOST_MEMORY);
}

static void loading_a_model_is_cancelled(void **state) {
    (void)state;
    sweep(NULL, &(task){.act = load, .input = "model.obj"}, FAULT_CANCEL);
}

static void making_and_editing_lack_memory(void **state) {
    (void)state;
    sweep(NULL, &(task){.act = create, .input = "arrays"}, FAULT_HOST_MEMORY);
    sweep(NULL, &(task){.act = make_template, .input = "model.vox"}, FAULT_HOST_MEMORY);
    sweep(NULL, &(task){load_input, edit, .input = "house.ini"}, FAULT_HOST_MEMORY);
}

static void checking_lacks_memory(void **state) {
    (void)state;
    sweep(NULL, &(task){load_input, check, .input = "yard.ini"}, FAULT_HOST_MEMORY);
}

static void saving_a_scene_fails(void **state) {
    (void)state;
    task job = {load_input, save, "house.ini", .outputs = {"saved.ini"}};
    sweep(NULL, &job, FAULT_HOST_MEMORY);
    sweep_disk(NULL, &job);
}

/* ---- Pictures ---- */

static void load_checker(trial *t) {
    MUST(t, lambert_image_load("a.png", &t->image, &t->error));
}

static void save_picture(trial *t) {
    ATTEMPT(t, lambert_image_save(t->image, t->task->outputs[0], &t->error));
}

static void load_picture(trial *t) {
    lambert_image *image = UNSET;
    if (ATTEMPT_TO_MAKE(t, image, lambert_image_load(t->task->input, &image, &t->error)))
        take_image(t, image);
}

static void compare(trial *t) {
    lambert_difference difference;
    lambert_image *map = UNSET;
    if (ATTEMPT_TO_MAKE(t, map,
                        lambert_image_compare(t->image, t->image, &difference, &map, &t->error)))
        take_image(t, map);
}

static void saving_and_loading_fail(void **state) {
    task saving = {load_checker, save_picture, *state, .outputs = {*state}};
    sweep(NULL, &saving, FAULT_HOST_MEMORY);
    sweep_disk(NULL, &saving);
    sweep(NULL, &(task){.act = load_picture, .input = *state}, FAULT_HOST_MEMORY);
}

static void comparing_lacks_memory(void **state) {
    (void)state;
    sweep(NULL, &(task){load_checker, compare, .input = "a.png"}, FAULT_HOST_MEMORY);
}

#define MODELS SOURCE_DIR "/tests/cases/models/"

#define TEST_ON(function, file)                                                                    \
    {                                                                                              \
#function " " file, function, .initial_state = (char[]) {                                  \
            file                                                                                   \
        }                                                                                          \
    }

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_ON(loading_lacks_memory, "house.ini"),
        TEST_ON(loading_lacks_memory, "hills.ini"),
        TEST_ON(loading_lacks_memory, "sky.ini"),
        TEST_ON(loading_lacks_memory, "model.obj"),
        TEST_ON(loading_lacks_memory, "model.gltf"),
        TEST_ON(loading_lacks_memory, MODELS "draco-32-bit.glb"),
        TEST_ON(loading_lacks_memory, MODELS "skinned.gltf"),
        TEST_ON(loading_lacks_memory, MODELS "webp.gltf"),
        TEST_ON(loading_lacks_memory, "model.stl"),
        TEST_ON(loading_lacks_memory, "model.ply"),
        TEST_ON(loading_lacks_memory, "model.fbx"),
        TEST_ON(loading_lacks_memory, "model.vox"),
        TEST_ON(loading_lacks_memory, "model.vs3"),
        TEST_ON(loading_lacks_memory, "model.rad"),
        TEST_ON(loading_lacks_memory, "model.hbjson"),
        cmocka_unit_test(loading_a_model_is_cancelled),
        cmocka_unit_test(making_and_editing_lack_memory),
        cmocka_unit_test(checking_lacks_memory),
        cmocka_unit_test(saving_a_scene_fails),
        TEST_ON(saving_and_loading_fail, "out.png"),
        TEST_ON(saving_and_loading_fail, "out.exr"),
        TEST_ON(saving_and_loading_fail, "out.pfm"),
        TEST_ON(saving_and_loading_fail, "out.hdr"),
        cmocka_unit_test(comparing_lacks_memory),
    };
    return cmocka_run_group_tests(tests, write_inputs, NULL);
}
