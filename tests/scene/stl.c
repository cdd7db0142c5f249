/* STL with wrong counts, odd spellings and colours. Each facet has an area of 3. */
#include "tests/scene/fixture.h"

#include <stdio.h>

static void put_uint(FILE *file, uint32_t value, int bytes) {
    for (int i = 0; i < bytes; i++)
        fputc((int)(value >> 8 * i & 0xFF), file);
}

/* Writes two facets, whatever the header's count, each with its last 16 bits. */
static void write_binary(const char *title, uint32_t count, uint32_t first, uint32_t second) {
    static const float facet[12] = {0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 3, 0};
    uint32_t bits[12];
    memcpy(bits, facet, sizeof bits);
    FILE *file = fopen("model.stl", "wb");
    assert_non_null(file);
    fprintf(file, "%-80s", title);
    put_uint(file, count, 4);
    for (int i = 0; i < 2; i++) {
        for (size_t k = 0; k < COUNT_OF(bits); k++)
            put_uint(file, bits[k], 4);
        put_uint(file, i ? second : first, 2);
    }
    assert_false(fclose(file));
}

static void the_size_of_a_file_overrides_its_count(void **state) {
    fixture *f = *state;
    for (uint32_t count = 0; count <= 3; count++) {
        write_binary("solid part", count, 0, 0);
        assert_near(total_area(load_file(f, "model.stl", NULL)), 6, 0);
        assert_int_equal(f->scene->vertex_count, 3);
        assert_int_equal(f->warning_count, count == 3);
    }
    assert_contains(f->warnings, "it has 2 facets of 3, and may be cut short");
}

static void assert_colors(fixture *f, color4 first, color4 second) {
    const lambert_scene *scene = load_file(f, "model.stl", NULL);
    assert_non_null(scene->colors);
    assert_memory_equal(&scene->colors[scene->triangles[0].vertex[0]], &first, sizeof first);
    assert_memory_equal(&scene->colors[scene->triangles[1].vertex[0]], &second, sizeof second);
}

static void both_conventions_give_colours(void **state) {
    const color4 red = {1, 0, 0, 1}, blue = {0, 0, 1, 1};
    write_binary("VisCAM", 2, 0x8000 | 31 << 10, 0x8000 | 31);
    assert_colors(*state, red, blue);
    write_binary("Magics COLOR=\xFF\xFF\xFF\xFF", 2, 31 << 10, 0x8000 | 31);
    assert_colors(*state, blue, OPAQUE_WHITE);
    write_binary("Magics COLOR=\xFF\xFF\xFF\xFF", 2, 31, 0);
    assert_colors(*state, red, OPAQUE_WHITE);
    assert_int_equal(((fixture *)*state)->warning_count, 0);
    write_binary("Magics COLOR=\xFF\xFF\xFF\x80", 2, 31, 0);
    assert_colors(*state, red, OPAQUE_WHITE);
    assert_contains(((fixture *)*state)->warnings, "left out: the alpha of COLOR=");
    write_binary("VisCAM", 2, 0x8000, 0x8000 | 31);
    assert_colors(*state, (color4){0, 0, 0, 1}, blue);
    write_binary("Fusion 360 marks every facet as without a colour", 2, 0x8000, 0x8000);
    assert_null(load_file(*state, "model.stl", NULL)->colors);
    write_binary("filled with blanks or ones", 2, 0x2020, 0xFFFF);
    assert_null(load_file(*state, "model.stl", NULL)->colors);
}

#define CORNERS "vertex 0 0 0\nvertex 2 0 0\nvertex 0 3 0\n"
#define FACET(end) "facet normal nan nan nan\nouter loop\n" CORNERS end
#define IN_ONE_LINE                                                                                \
    "facet normal 0 0 1 outer loop vertex 0 0 0 vertex 2 0 0 vertex 0 3 0 endloop endfacet "

static void text_has_many_spellings(void **state) {
    static const char *const texts[] = {
        "solid a b\n" FACET("end loop\nend facet\n")
            FACET("end loop\nend facet\n") "end solid a b\n",
        "solid a b\n" FACET("") FACET("") "END_SOLID",
        "solid a b\n" FACET("endloop\n") "endsolid solid\nsolid a b\n" FACET(
            "endfacet\n") "endsolid vertex",
        "\uFEFF  SOLID\u00A0a\u00A0b\r\n color 1 0 0\r\n" FACET("endloop\r")
            FACET("endloop\r\n") "endsolid\x1A",
        "solid a b " IN_ONE_LINE IN_ONE_LINE "endsolid",
        "solid a b\nouter loop\nvertex 0,0 0 0\nvertex 2, 0, 0\nvertex +2.0D0 3 0\nvertex 0 3 "
        "0\nendloop\nendsolid",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        write_text("model.stl", texts[i]);
        const lambert_scene *scene = load_file(*state, "model.stl", NULL);
        assert_int_equal(scene->triangle_count, 2);
        assert_near(total_area(scene), 6, 0);
        assert_string_equal(material_of(scene, 1)->name, "a b");
    }
    static const char padded[] =
        "solid a\0\0\0\0\n" FACET("endloop\nendfacet\n") FACET("endloop\n") "endsolid\0\0";
    write_bytes("model.stl", padded, sizeof padded);
    assert_near(total_area(load_file(*state, "model.stl", NULL)), 6, 0);
}

static void faults_name_their_line(void **state) {
    write_text("model.stl", "solid\r\n\r\nvertex 0 0 0\r\nvertex 1 0 0\r\nendloop\r\nendsolid\r\n");
    refuse_file(*state, "model.stl", NULL, "model.stl:5: a facet needs 3 corners, but has 2");
    write_text("model.stl", "solid\rvertex 0 nan 0\r");
    refuse_file(*state, "model.stl", NULL, "model.stl:2: \"nan\" is not a finite number");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_size_of_a_file_overrides_its_count),
        cmocka_unit_test(both_conventions_give_colours),
        cmocka_unit_test(text_has_many_spellings),
        cmocka_unit_test(faults_name_their_line),
    };
    return RUN_WITH_FIXTURE(tests);
}
