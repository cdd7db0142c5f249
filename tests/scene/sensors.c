/* Lists of points. */
#include "tests/scene/fixture.h"

#define SCENE "[sensors desk]\nfile = points.pts\n"

static void reads_lists_as_people_save_them(void **state) {
    static const char *const forms[] = {
        "1.5 -2 0.75 0 0 1\n4 5 6 0 3 4\n",
        "\xEF\xBB\xBF  1.5\t-2\t0.75\t0\t0\t1 # first\r\n\r\n# 7 8 9 0 0 1\r\n4 5 6 0 3 4",
        "Floor 2, survey of 2024\n\nx,y,z,nx,ny,nz\n1.5,-2,0.75,0,0,1\n,,,,,\n4,5,6,0,3,4,,\n",
        "sep=;\nx;y;z;nx;ny;nz\n1,500;-2;0,75;0;0;1\n;;;;;\n4;5;6;0;3;4\n",
        "\"1,5\",\"-2\",\"0,75\",\"0\",\"0\",\"1\"\n; 7 8 9 0 0 1\n4, 5, 6, 0, 3, 4 ; last\n",
        "name,NX,NY,NZ,x (m),y (m),z (m),lux\n\"a, b\",0,0,1,1.5,-2,0.75,9\n,0,3,4,4,5,6,\n",
        "x,y,z,nx,ny,nz,name\r\n1.5,-2,0.75,0,0,1,\"a \"\"b\"\"\r\n\nc\"\r\n4,5,6,0,3,4,d\r\n",
        "```csv\nx,y,z,nx,ny,nz\n1.5,-2,0.75,0,0,1\n4,5,6,0,3,4\n```\n",
        "id  x  y  z  nx ny nz\n1  1.5 -2 0.75 0 0 1\n2  4 5 6 0 3 4\n",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        write_text("points.pts", forms[i]);
        const lambert_scene *scene = load(*state, SCENE);
        assert_int_equal(lambert_scene_sensor_count(scene), 2);
        assert_string_equal(scene->sensors[1].name, "desk");
        assert_vec(scene->sensors[0].position, 1.5, -2, 0.75, 0);
        assert_vec(scene->sensors[1].normal, 0, 0.6, 0.8, 1e-12);
    }
}

static void a_bad_row_is_never_skipped(void **state) {
    static const char *const faults[][2] = {
        {"1 2 3 0 0 1\nsecond floor\n", "points.pts:2: \"second\" is not a number"},
        {"title\n1 2 3 0 0\n1 2 3 0 0 1\n", "points.pts:2: expected the 6 numbers"},
        {"1 2 3\n", "points.pts:1: expected the 6 numbers x y z nx ny nz, but found 3"},
        {"1 1 2 3 0 0 1\n", "but found 7"},
        {"1 2 O 0 0 1\n1 2 3 0 0 1\n", "points.pts:1: \"O\" is not a number"},
        {"nan 2 3 0 0 1\n", "points.pts:1: \"nan\" is not a finite number"},
        {"#DIV/0!,2,3,0,0,1\n", "points.pts:1: \"#DIV/0!\" is not a number"},
        {"1,(2.5),3,0,0,1\n", "\"(2.5)\" is not a number"},
        {"1,250 2 3 0 0 1\n", "\"1,250\" is ambiguous"},
        {"1 2 3 0 0 0\n", "points.pts:1: the direction nx ny nz is zero"},
        {"x y z nx ny nz\n", "points.pts: no line holds a point"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        write_text("points.pts", faults[i][0]);
        refuse(*state, SCENE, faults[i][1]);
    }
    refuse(*state, "[sensors]\nfile = absent.pts\n", "scene.ini:2: absent.pts: cannot be read");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_lists_as_people_save_them),
        cmocka_unit_test(a_bad_row_is_never_skipped),
    };
    return RUN_WITH_FIXTURE(tests);
}
