/* Honeybee's models: their objects, modifiers, sensor grids and views. */
#include "tests/scene/fixture.h"

#include <stdio.h>

#define RADIANCE(keys) "'properties': {'radiance': {" keys "}}"
#define OBJECT(name, points, keys)                                                                 \
    "{'identifier': '" name "', 'geometry': {'boundary': [" points "]}" keys "}"
#define CONDITION(type) ", 'boundary_condition': {'type': '" type "'}"
#define BESIDE(other)                                                                              \
    ", 'boundary_condition': {'type': 'Surface', 'boundary_condition_objects': ['" other "']}"

/* In the plane y = 0, and looking south unless they are turned. */
#define WALL "[0,0,0], [4,0,0], [4,0,3], [0,0,3]"
#define TURNED_WALL "[0,0,3], [4,0,3], [4,0,0], [0,0,0]"
#define PANE "[1,0,1], [2,0,1], [2,0,2], [1,0,2]"
#define DOOR "[3,0,0], [4,0,0], [4,0,2], [3,0,2]"
#define FACE(name, points, keys) OBJECT(name, points, ", 'face_type': 'Wall'" keys)
#define SHADE "'orphaned_shades': [" OBJECT("s", PANE, "") "]"

#define PLASTIC(name, grey)                                                                        \
    "{'type': 'Plastic', 'identifier': '" name "', 'modifier': null, 'r_reflectance': " grey       \
    ", 'g_reflectance': " grey ", 'b_reflectance': " grey "}"

static void write_model(const char *keys) {
    char text[8192];
    snprintf(text, sizeof text, "{'type': 'Model', %s}", keys);
    write_json("a.hbjson", text);
}

static const lambert_scene *load_model(fixture *f, const char *keys) {
    write_model(keys);
    return load_file(f, "a.hbjson", NULL);
}

typedef struct object {
    vec3 area; /* towards its front */
    const char *material, *parent;
    double reflectance, transmittance;
} object;

static object object_named(const lambert_scene *scene, const char *name) {
    object found = {0};
    for (size_t i = 0; i < scene->triangle_count; i++) {
        const scene_node *node = &scene->nodes[scene_part_of(scene, i)->node];
        const scene_material *m = material_of(scene, i);
        if (strcmp(node->name, name) == 0)
            found = (object){vec_add(found.area, area_vector(scene, i)), m->name,
                             scene->nodes[node->parent].name, m->reflectance.y,
                             m->glass.transmittance.y};
    }
    return found;
}

/* clang-format off */
static void apertures_and_doors_are_cut_out(void **state) {
    const lambert_scene *scene = load_model(*state,
        "'units': 'Feet', 'rooms': [{'identifier': 'office', 'faces': ["
        FACE("south", WALL, CONDITION("Outdoors")
            ", 'apertures': [" OBJECT("window", PANE, "") "], 'doors': [" OBJECT("door", DOOR, "") "]")
        ", " OBJECT("open", "[0,0,0], [0,0,3], [0,5,0]", ", 'face_type': 'AirBoundary'") "]}]");
    const double square_foot = 0.3048 * 0.3048;
    object wall = object_named(scene, "south"), window = object_named(scene, "window");
    assert_vec(wall.area, 0, 9 * square_foot, 0, 1e-12);
    assert_vec(window.area, 0, square_foot, 0, 1e-12);
    assert_near(total_area(scene), 12 * square_foot, 1e-12);
    assert_near(wall.reflectance, 0.5, 0);
    assert_near(window.transmittance, 0.64, 1e-4);
    assert_string_equal(wall.parent, "office");
    assert_string_equal(window.parent, "south");
    assert_string_equal(object_named(scene, "door").material, "generic_opaque_door_0.50");
    assert_vec(scene->up, 0, 0, 1, 0);
    assert_vec(scene->north, 0, 1, 0, 0);
}

static void neighbours_have_their_own_walls_and_share_one_pane(void **state) {
    const lambert_scene *scene = load_model(*state,
        RADIANCE("'modifiers': [" PLASTIC("dark", "0.1") "], 'modifier_sets': [{'identifier': "
                 "'den', 'wall_set': {'interior_modifier': 'dark', 'exterior_modifier': null}}]")
        ", 'rooms': [{'faces': ["
        FACE("north", WALL, BESIDE("south") ", 'apertures': [" OBJECT("a", PANE, BESIDE("b")) "]")
        "]}, {" RADIANCE("'modifier_set': 'den'") ", 'faces': ["
        FACE("south", TURNED_WALL, BESIDE("north") ", 'apertures': [" OBJECT("b", PANE, BESIDE("a")) "]")
        "]}]");
    object north = object_named(scene, "north"), south = object_named(scene, "south");
    assert_true(north.area.y > 0 && north.reflectance == 0.5);
    assert_true(south.area.y < 0 && south.reflectance == 0.1);
    assert_near(object_named(scene, "a").transmittance, 0.88, 2e-4);
    assert_near(total_area(scene), 2 * 11 + 1, 1e-12);
}

static void a_modifier_comes_from_the_object_its_set_or_the_defaults(void **state) {
    const lambert_scene *scene = load_model(*state,
        RADIANCE("'modifiers': [" PLASTIC("own", "0.1") ", " PLASTIC("set", "0.15") "], "
                 "'modifier_sets': [{'identifier': 's', 'shade_set': {'interior_modifier': 'set'}}], "
                 "'global_modifier_set': {'modifiers': [" PLASTIC("global", "0.25") "], "
                 "'shade_set': {'interior_modifier': 'global', 'exterior_modifier': 'global'}}")
        ", 'rooms': [{" RADIANCE("'modifier_set': 's'") ", 'indoor_shades': ["
        OBJECT("a", PANE, ", " RADIANCE("'modifier': 'own'")) ", "
        OBJECT("b", PANE, ", " RADIANCE("'modifier': null")) "], "
        "'outdoor_shades': [" OBJECT("c", PANE, "") "]}], "
        "'orphaned_shades': [" OBJECT("d", PANE, ", 'is_detached': true") "], "
        "'orphaned_faces': [" OBJECT("e", WALL, ", 'face_type': 'RoofCeiling'") "], "
        "'shade_meshes': [{'identifier': 'f', 'geometry': {'vertices': [" WALL ", [9,0,0]], "
        "'faces': [[0,1,2,3], [1,4,2]]}}]");
    const double expected[] = {0.1, 0.15, 0.25, 0.2, 0.8, 0.2};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_near(object_named(scene, (char[]){(char)('a' + i), 0}).reflectance, expected[i], 0);
    assert_near(object_named(scene, "f").area.y, -19.5, 1e-12);
}

static void a_dynamic_group_is_in_its_first_state(void **state) {
    const lambert_scene *scene = load_model(*state,
        RADIANCE("'modifiers': [{'type': 'Glass', 'identifier': 'tint', 'g_transmissivity': 0.5, "
                 "'refraction_index': null}, {'type': 'BSDF', 'identifier': 'slats'}]")
        ", 'orphaned_apertures': ["
        OBJECT("a", PANE, ", " RADIANCE("'dynamic_group_identifier': 'south', 'states': ["
            "{'modifier': 'tint', 'shades': [" OBJECT("awning", WALL, "") "]}, {'modifier': 'no'}]")) ", "
        OBJECT("b", DOOR, ", " RADIANCE("'dynamic_group_identifier': 'south', 'modifier': 'slats'")) "]");
    assert_near(object_named(scene, "a").transmittance, 0.5 * 0.9167, 5e-4);
    assert_string_equal(object_named(scene, "a").parent, "south");
    assert_string_equal(object_named(scene, "b").parent, "south");
    assert_near(object_named(scene, "awning").reflectance, 0.35, 0);
    assert_contains(((fixture *)*state)->warnings, "left out: BSDF \"slats\" (grey unless set)");
}

#define GRIDS RADIANCE("'sensor_grids': [{'identifier': 'desk', 'group_identifier': 'level', "     \
    "'sensors': [{'pos': [1,2,3], 'dir': [0,0,2]}, {'pos': [3,2,3], 'dir': [1,0,0]}], "            \
    "'mesh': {'vertices': [[0,0,0], [2,0,0], [2,3,0], [0,3,0]], 'faces': [[0,1,2,3], [0,1,2]]}}, " \
    "{'identifier': 'spot', 'sensors': [{'pos': [0,0,1], 'dir': [0,0,1]}], 'mesh': null}]")

static void grids_become_the_scenes(void **state) {
    const lambert_scene *scene = load_model(*state, SHADE ", " GRIDS);
    assert_true(scene->sensor_count == 3 && scene->grid_count == 3);
    assert_string_equal(scene->sensors[1].name, "level/desk");
    assert_string_equal(scene->grids[2].name, "level");
    assert_vec(scene->sensors[0].position, 1, 2, 3, 0);
    assert_vec(scene->sensors[0].normal, 0, 0, 1, 0);
    assert_true(scene->sensors[0].area_m2 == 6 && scene->sensors[2].area_m2 == 0);
    const lambert_reading readings[3] = {{.lux = 100}, {.lux = 400}};
    assert_near(lambert_summarize(scene, 2, readings).mean_lux, 200, 1e-9);

    /* With y up, mirrored and twice the size; a section replaces the grid of its name. */
    write_text("spot.pts", "9 9 9 0 1 0\n");
    scene = load(*state, "[model a]\nfile = a.hbjson\nscale = -2 2 2\n[model b]\nfile = a.hbjson\n"
                         "[sensors spot]\nfile = spot.pts\n");
    assert_int_equal(scene->sensor_count, 5);
    assert_vec(scene->sensors[1].position, -2, 6, -4, 0);
    assert_vec(scene->sensors[1].normal, 0, 1, 0, 0);
    assert_vec(scene->sensors[2].normal, -1, 0, 0, 0);
    assert_near(scene->sensors[1].area_m2, 24, 1e-12);
    assert_string_equal(scene->grids[2].name, "level/desk 3");
}

static void a_collapsed_face_of_a_grid_has_no_weight(void **state) {
    const lambert_scene *scene = load_model(*state, SHADE ", " RADIANCE("'sensor_grids': [{"
        "'sensors': [{'pos': [0,0,1], 'dir': [0,0,1]}, {'pos': [1,0,1], 'dir': [0,0,1]}], "
        "'mesh': {'vertices': [" PANE "], 'faces': [[0,1,1], [0,1,2,3]]}}]"));
    const lambert_reading readings[2] = {{.lux = 100}, {.lux = 400}};
    assert_near(lambert_summarize(scene, 0, readings).mean_lux, 400, 1e-3);
}

static void luminaires_are_named_as_left_out(void **state) {
    load_model(*state, SHADE ", " RADIANCE("'luminaires': [{'identifier': 'troffer'}]"));
    assert_contains(((fixture *)*state)->warnings, "left out: luminaire \"troffer\"");
}

#define VIEW(name, keys) "{'identifier': '" name "', 'position': [1,-5,2], 'direction': [0,2,0]" keys "}"

static void views_become_cameras(void **state) {
    const lambert_scene *scene = load_model(*state, SHADE ", " RADIANCE("'views': ["
        VIEW("wide", ", 'h_size': 90, 'v_size': 53.130102, 'fore_clip': 0.5") ", "
        VIEW("plan", ", 'view_type': 'l', 'h_size': 8, 'v_size': 4, 'up_vector': [1,0,0]") ", "
        VIEW("eye", ", 'view_type': 'a', 'h_size': 180, 'v_size': 180") ", "
        VIEW("round", ", 'view_type': 'c'") "]"));
    const scene_camera *c = scene->cameras;
    assert_int_equal(scene->camera_count, 3);
    assert_string_equal(c[0].name, "wide");
    assert_vec(c[0].position, 1, -5, 2, 0);
    assert_vec(c[0].forward, 0, 1, 0, 1e-12);
    assert_true(c[0].width == 2 * c[0].height && c[0].near_m == 0.5);
    assert_true(c[1].view_height_m == 4 && c[1].width == 2 * c[1].height);
    assert_vec(c[1].up, 1, 0, 0, 1e-12);
    assert_true(c[2].is_fisheye && c[2].fov_degrees == 180);
    assert_contains(((fixture *)*state)->warnings, "left out: view \"round\"");
}

static void faults_are_refused_by_name(void **state) {
    static const char *const faults[][2] = {
        {"\n'rooms': [,]", "a.hbjson:2: its JSON is broken"},
        {"'rooms': null", "it has no faces"},
        {"'units': 0.001, " SHADE, "its units must be a name"},
        {"'units': 'Yards', " SHADE, "its units \"Yards\" are not"},
        {"'orphaned_shades': [" OBJECT("s", "[0,0,0], [1,0,0]", "") "]", "\"s\" has fewer than 3"},
        {"'orphaned_shades': [" OBJECT("s", PANE ", [1,0]", "") "]", "a point of \"s\" is not"},
        {"'orphaned_faces': [" OBJECT("f", PANE, "") "]", "the face_type of \"f\" must be"},
        {"'orphaned_shades': [" OBJECT("s", PANE, ", " RADIANCE("'modifier': 'x'")) "]",
         "the modifier \"x\" is not defined"},
        {"'rooms': [{" RADIANCE("'modifier_set': 'x'") "}]", "the modifier set \"x\" is not defined"},
        {"'orphaned_shades': [" OBJECT("s", PANE, ", " RADIANCE("'modifier': " PLASTIC("x", "'0.5'"))) "]",
         "r_reflectance of the modifier \"x\" must be a number"},
        {"'shade_meshes': [{'geometry': {'vertices': [" PANE "], 'faces': [[0,1,4]]}}]",
         "uses a vertex that it does not have"},
        {SHADE ", " RADIANCE("'sensor_grids': [{'sensors': [{'pos': [0,0,0], 'dir': [0,0,0]}]}]"),
         "sensor 1 of \"unnamed\" has no direction"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        write_model(faults[i][0]);
        refuse_file(*state, "a.hbjson", NULL, faults[i][1]);
    }
    write_text("a.hbjson", "{\"type\": \"Room\"}");
    refuse_file(*state, "a.hbjson", NULL, "it is no Honeybee model");
}
/* clang-format on */

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(apertures_and_doors_are_cut_out),
        cmocka_unit_test(neighbours_have_their_own_walls_and_share_one_pane),
        cmocka_unit_test(a_modifier_comes_from_the_object_its_set_or_the_defaults),
        cmocka_unit_test(a_dynamic_group_is_in_its_first_state),
        cmocka_unit_test(grids_become_the_scenes),
        cmocka_unit_test(a_collapsed_face_of_a_grid_has_no_weight),
        cmocka_unit_test(luminaires_are_named_as_left_out),
        cmocka_unit_test(views_become_cameras),
        cmocka_unit_test(faults_are_refused_by_name),
    };
    return RUN_WITH_FIXTURE(tests);
}
