/* Edited scenes, their lifetimes, and the values that they report. */
#include "tests/scene/fixture.h"

#include <pthread.h>
#include <stdio.h>

#define STUDY                                                                                      \
    "[room]\nmin = 0 0 0\nmax = 4 3 5\nwalls = paint\n[material paint]\nreflectance = 0.7\n"       \
    "[model]\nfile = stool.obj\n[sensors desk]\nfile = desk.pts\n"                                 \
    "[light]\nposition = 1 2 1\nflux = 1000\n"                                                     \
    "[light spots]\nposition = 1 2 3\nintensity = 50\ntarget = 1 0 3\ncount = 2 1 1\n"             \
    "spacing = 2 0 0\n"                                                                            \
    "[camera door]\nposition = 2 1 5\ntarget = 2 1 1\n[camera plan]\nwhite = 80\n"

static const lambert_scene *load_study(fixture *f) {
    write_text("stool.mtl", "newmtl oak\nKd 0.5 0.25 0.125\nKe 2\nnewmtl spare\nKd 0.25\n");
    write_text("stool.obj", "mtllib stool.mtl\nv 1 0 1\nv 2 0 1\nv 1 1 1\nusemtl oak\nf 1 2 3\n");
    write_text("desk.pts", "1 1 1 0 1 0\n");
    return load(f, STUDY);
}

static void assert_value(const lambert_scene *scene, const char *key, double x, double y,
                         double z) {
    double value[3];
    if (!lambert_scene_value(scene, key, value))
        fail_msg("%s has no value", key);
    assert_vec(((vec3){value[0], value[1], value[2]}), x, y, z, 0);
}

static void refuse_edit(const lambert_scene *scene, const char *const *edits, const char *message) {
    lambert_scene *edited;
    lambert_error error;
    assert_int_equal(lambert_scene_edit(scene, edits, count_settings(edits), &edited, &error),
                     LAMBERT_BAD_INPUT);
    assert_null(edited);
    assert_contains(error.message, message);
}

static void an_edit_equals_loading_with_those_settings(void **state) {
    const char *const *changes =
        SETTINGS("light light.intensity=20", "light SPOTS.count=3 1 1", "light new.flux=5",
                 "light new.position=0 1 0", "material OAK.emission=0", "sun.direction=1 1 0",
                 "material paint.reflectance=0.1 0.2 0.3", "material room.reflectance=0.2",
                 "sky.model=uniform", "camera plan.width=99", "camera plan.exposure=1",
                 "camera door.target=0 0 0", "solver.bounces=2");
    load_study(*state);
    lambert_scene *before = take_scene(*state), *edited;
    lambert_error error;
    assert_ok(lambert_scene_edit(before, changes, count_settings(changes), &edited, &error));
    assert_same_scene(edited, load_file(*state, "scene.ini", changes));
    assert_same_scene(before, load_file(*state, "scene.ini", NULL));
    assert_true(edited->positions == before->positions && edited->triangles == before->triangles &&
                edited->sensors == before->sensors);
    lambert_scene_destroy(&before);
    lambert_scene_destroy(&edited);
}

static void an_edit_needs_no_files(void **state) {
    load_study(*state);
    assert_false(remove("scene.ini") || remove("stool.obj") || remove("stool.mtl") ||
                 remove("desk.pts"));
    edit(*state, SETTINGS("material oak.reflectance=0.9"));
    const lambert_scene *scene = edit(*state, SETTINGS("-material oak"));
    assert_vec(material_of(scene, 12)->reflectance, 0.5, 0.25, 0.125, 0);
    assert_string_equal(scene->sensors[0].name, "desk");
    assert_string_equal(lambert_scene_file(scene, 1), "desk.pts");
}

static void sections_are_removed_and_may_come_back(void **state) {
    load_study(*state);
    edit(*state, SETTINGS("sun.direction=0 1 0", "solver.seed=4"));
    const lambert_scene *scene =
        edit(*state, SETTINGS("-light light", "-sun", "-solver", "light spots.dim=2"));
    assert_int_equal(scene->light_count, 2);
    assert_near(scene->lights[1].intensity.x, 100, 1e-12);
    assert_true(scene->sun.illuminance.y == 0 && scene->solver.seed == 0);

    scene = edit(*state, SETTINGS("-material paint", "material paint.emission=3"));
    assert_vec(material_of(scene, 0)->reflectance, 0.5, 0.5, 0.5, 0);
    assert_vec(material_of(scene, 0)->emission, 3, 3, 3, 0);

    scene = edit(*state, SETTINGS("-camera door", "camera door.fov=45"));
    assert_string_equal(scene->cameras[0].name, "door");
    assert_memory_equal(&scene->cameras[0].position, &scene->cameras[1].position, sizeof(vec3));

    scene = edit(*state, SETTINGS("-camera door", "-camera"));
    assert_int_equal(scene->camera_count, 1);
    assert_string_equal(scene->cameras[0].name, "camera");
}

static void faults_are_named_and_leave_the_scene_alone(void **state) {
    static const char *const faults[][2] = {
        {"scene.up=z", "setting \"scene.up=z\": an edit cannot change [scene]"},
        {"model.scale=2", "cannot change [model]"},
        {"-room", "cannot change [room]"},
        {"quad new.corner=0 0 0", "cannot change [quad]"},
        {"box new.min=0 0 0", "cannot change [box]"},
        {"-sensors desk", "cannot change [sensors]"},
        {"-light spot", "no [light spot] to remove; the nearest known name is \"spots\""},
        {"-sun", "there is no [sun] to remove"},
        {"-lamp", "unknown section \"lamp\""},
        {"-", "unknown section"},
        {"", "expected section.key=value"},
        {"-camera", "there are 2 [camera] sections"},
        {"-material paint", "scene.ini:4: material \"paint\" is needed here"},
        {"light spot.dim=1", "[light spot] needs position; the nearest known name is \"spots\""},
        {"material pain.emission=1", "no material \"pain\"; the nearest known name is \"paint\""},
        {"sun.illuminance=5", "[sun] needs direction"},
        {"camera door.position=2 1 1", "target is where the camera itself is"},
        {"light spots.count=100000 1 1", "past the limit"},
    };
    load_study(*state);
    lambert_scene *scene = take_scene(*state);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        refuse_edit(scene, SETTINGS("light spots.dim=0", faults[i][0]), faults[i][1]);
    refuse_edit(scene, SETTINGS("-light", "-light light"), "there is no [light light]");
    assert_same_scene(scene, load_study(*state));
    lambert_scene_destroy(&scene);
    refuse_file(*state, "scene.ini", SETTINGS("-light spots"), "expected section.key=value");

    load_study(*state);
    edit(*state, SETTINGS("light light.target=0 0 0"));
    refuse_edit(edit(*state, SETTINGS("light light.dim=2")), SETTINGS("light light.position=0 0 0"),
                "setting \"light light.target=0 0 0\": target is where the light itself is");
}

static void faces_never_change_their_material(void **state) {
    load_study(*state);
    const lambert_scene *scene =
        load(*state, "[model]\nfile = stool.obj\n[box]\nmin = 0 0 0\nmax = 1 1 1\nmaterial = Oak\n"
                     "[material oak]\n[material Oak]\n");
    assert_int_equal(scene->material_count, 2);
    refuse_edit(scene, SETTINGS("-material oak"), "faces of material \"Oak\" another one");
    refuse_edit(scene, SETTINGS("-material Oak"), "faces of material \"Oak\" another one");
}

static void a_bare_model_keeps_its_daylight_and_default_camera(void **state) {
    write_text("bare.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n");
    lambert_scene first = *load_file(*state, "bare.obj", NULL);
    vec3 framing = first.cameras[0].position;
    const lambert_scene *scene = edit(*state, SETTINGS("camera camera.position=-5 1 0",
                                                       "light a.position=0 1 0", "light a.flux=9"));
    assert_vec(scene->cameras[0].position, -5, 1, 0, 0);
    assert_memory_equal(&scene->sun, &first.sun, sizeof first.sun);
    assert_memory_equal(&scene->sky, &first.sky, sizeof first.sky);
    assert_value(scene, "sun.illuminance", 50000, 50000, 50000);

    scene = edit(*state, SETTINGS("-camera camera", "camera camera.fov=45", "-sun", "-light a"));
    assert_memory_equal(&scene->cameras[0].position, &framing, sizeof framing);
    assert_true(scene->camera_count == 1 && scene->sun.illuminance.y == 0);
}

static void every_material_answers_to_the_name_it_has(void **state) {
    write_odd_model("odd.obj");
    const lambert_scene *scene = load_file(*state, "odd.obj", NULL);
    assert_int_equal(scene->material_count, ODD_NAME_COUNT);
    for (size_t i = 0; i < ODD_NAME_COUNT; i++) {
        char key[100], setting[120];
        snprintf(key, sizeof key, "material %s.emission", scene->materials[i].name);
        assert_value(scene, key, 0, 0, 0);
        snprintf(setting, sizeof setting, "%s=%zu", key, i + 1);
        scene = edit(*state, SETTINGS(setting));
    }
    for (size_t i = 0; i < ODD_NAME_COUNT; i++) {
        assert_near(scene->materials[i].emission.x, (double)i + 1, 0);
        char removal[100];
        snprintf(removal, sizeof removal, "-material %s", scene->materials[i].name);
        scene = edit(*state, SETTINGS(removal));
        assert_near(scene->materials[i].emission.x, 0, 0);
    }
    refuse_edit(scene, SETTINGS("material wALL.emission=1"), "differ only in letter case");

    scene = load_file(*state, "odd.obj",
                      SETTINGS("material wall.emission=1", "material Wall.emission=2"));
    assert_value(scene, "material wall.emission", 1, 1, 1);
    assert_value(scene, "material Wall.emission", 2, 2, 2);
    assert_value(scene, "material WALL.emission", 0, 0, 0);
}

static void values_are_those_in_effect(void **state) {
    const lambert_scene *scene = load_study(*state);
    assert_value(scene, "material Oak.reflectance", 0.5, 0.25, 0.125);
    assert_value(scene, "material oak.emission", 2, 2, 2);
    assert_value(scene, "material PAINT.reflectance", 0.7, 0.7, 0.7);
    assert_value(scene, "material room.reflectance", 0.5, 0.5, 0.5);
    assert_value(scene, "light light.dim", 1, 1, 1);
    assert_value(scene, "light.position", 1, 2, 1);
    assert_value(scene, "light spots.target", 1, 0, 3);
    assert_value(scene, "scene.up", 0, 0, 0);
    assert_value(scene, "solver.quality", 1, 1, 1);
    assert_value(scene, "room.max", 4, 3, 5);
    assert_value(scene, "camera door.exposure", 0, 0, 0);
    assert_value(scene, "camera plan.white", 80, 80, 80);
    static const char *const absent[] = {
        "light.target",
        "light.intensity",
        "light other.dim",
        "sun.direction",
        "sun.illuminance",
        "sky.color",
        "camera door.white",
        "camera plan.exposure",
        "camera.fov",
        "solver.bounces",
        "model.file",
        "material spare.reflectance",
        "light.dimm",
        "lamp.dim",
        "",
    };
    for (size_t i = 0; i < COUNT_OF(absent); i++)
        if (lambert_scene_value(scene, absent[i], (double[3]){0}))
            fail_msg("\"%s\" has a value", absent[i]);
    assert_value(load(*state, "[scene]\nup = z\n"), "scene.up", 1, 1, 1);
}

static void lights_and_cameras_are_described(void **state) {
    const lambert_scene *scene = load_study(*state);
    lambert_light light;
    assert_true(lambert_scene_light(scene, 0, &light) && light.cone_degrees == 360);
    assert_near(light.intensity[1], 1000 / (4 * PI), 1e-9);
    assert_true(lambert_scene_light(scene, 2, &light) && light.position[0] == 3);
    assert_string_equal(light.name, "spots");
    assert_near(light.direction[0], -sqrt(0.5), 1e-12);
    assert_near(light.cone_degrees, 90, 1e-9);
    assert_false(lambert_scene_light(scene, 3, &light));

    lambert_camera camera;
    assert_true(lambert_scene_camera(scene, 0, &camera) && camera.target_distance == 4);
    assert_true(camera.right[0] == 1 && camera.up[1] == 1 && camera.forward[2] == -1);
    assert_true(camera.fov_degrees == 45 && camera.width == 1280 && camera.height == 720);
    assert_true(lambert_scene_camera(scene, 1, &camera));
    const scene_camera *plan = &scene->cameras[1];
    vec3 ahead = vec_madd(plan->position, plan->forward, camera.target_distance);
    assert_near(vec_dot(vec_sub(ahead, (vec3){2, 1.5, 2.5}), plan->forward), 0, 1e-9);
    assert_false(lambert_scene_camera(scene, 2, &camera));

    scene = edit(*state, SETTINGS("camera plan.position=2 1.5 2.5"));
    assert_true(lambert_scene_camera(scene, 1, &camera) && camera.target_distance > 0);
}

/* Makes a chain of edits, and returns its last scene or NULL. */
static void *edit_on_and_on(void *shared) {
    const lambert_scene *scene = shared;
    lambert_scene *next = NULL;
    for (int i = 0; i < 2000 && scene; i++) {
        char light[64];
        snprintf(light, sizeof light, "-light %d", i - 1);
        char position[64], flux[64];
        snprintf(position, sizeof position, "light %d.position=0 %d 0", i, i);
        snprintf(flux, sizeof flux, "light %d.flux=1", i);
        lambert_error error;
        lambert_scene_edit(scene, SETTINGS(position, flux, light), i ? 3 : 2, &next, &error);
        scene_release(&scene);
        scene = next;
    }
    return next;
}

static void chains_of_edits_keep_only_the_loaded_scene(void **state) {
    fixture *f = *state;
    const lambert_scene *loaded = load_study(f);
    pthread_t threads[3];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_false(
            pthread_create(&threads[i], NULL, edit_on_and_on, (void *)scene_retain(loaded)));
    lambert_scene_destroy(&f->scene);
    void *ends[COUNT_OF(threads)];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_false(pthread_join(threads[i], &ends[i]));

    assert_int_equal(*loaded->references, COUNT_OF(threads));
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        lambert_scene *end = ends[i];
        assert_true(end && end->loaded == loaded && end->light_count == 4);
        assert_vec(end->lights[3].position, 0, 1999, 0, 0);
        assert_near(total_area(end), 94.5, 1e-12);
        lambert_scene_destroy(&end);
    }
    const lambert_scene *none = scene_retain(NULL);
    scene_release(&none);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_edit_equals_loading_with_those_settings),
        cmocka_unit_test(an_edit_needs_no_files),
        cmocka_unit_test(sections_are_removed_and_may_come_back),
        cmocka_unit_test(faults_are_named_and_leave_the_scene_alone),
        cmocka_unit_test(faces_never_change_their_material),
        cmocka_unit_test(a_bare_model_keeps_its_daylight_and_default_camera),
        cmocka_unit_test(every_material_answers_to_the_name_it_has),
        cmocka_unit_test(values_are_those_in_effect),
        cmocka_unit_test(lights_and_cameras_are_described),
        cmocka_unit_test(chains_of_edits_keep_only_the_loaded_scene),
    };
    return RUN_WITH_FIXTURE(tests);
}
