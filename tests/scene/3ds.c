/* 3DS as exporters write it. Each object is a triangle with legs of 2 and 3 along x and y. */
#include "tests/scene/fixture.h"

typedef struct writer {
    unsigned char bytes[2048];
    size_t size, open[8], depth;
} writer;

static void put(writer *w, const void *bytes, size_t size) {
    memcpy(w->bytes + w->size, bytes, size);
    w->size += size;
}

/* The host is taken to be little-endian, as the format is. */
static void begin(writer *w, uint16_t id, const void *content, size_t size) {
    w->open[w->depth++] = w->size;
    put(w, (uint16_t[]){id, 0, 0}, 6);
    put(w, content, size);
}

static void end(writer *w, size_t chunks) {
    while (chunks-- > 0) {
        size_t start = w->open[--w->depth];
        memcpy(w->bytes + start + 2, &(uint32_t){(uint32_t)(w->size - start)}, 4);
    }
}

static void leaf(writer *w, uint16_t id, const void *content, size_t size) {
    begin(w, id, content, size);
    end(w, 1);
}

static void put_within(writer *w, uint16_t outer, uint16_t inner, const void *content,
                       size_t size) {
    begin(w, outer, "", 0);
    leaf(w, inner, content, size);
    end(w, 1);
}

static writer begin_file(float inches_per_unit) {
    writer w = {0};
    begin(&w, 0x4D4D, "", 0);
    begin(&w, 0x3D3D, "", 0);
    leaf(&w, 0x0100, &inches_per_unit, 4);
    return w;
}

static void put_object(writer *w, const char *name, float x, bool is_hidden) {
    begin(w, 0x4000, name, strlen(name) + 1);
    if (is_hidden)
        leaf(w, 0x4010, "", 0);
    begin(w, 0x4100, "", 0);
    begin(w, 0x4110, "\3", 2);
    put(w, (float[]){x, 0, 0, x + 2, 0, 0, x, 3, 0}, 36);
    end(w, 1);
    begin(w, 0x4120, (uint16_t[]){1, 0, 1, 2, 0}, 10);
    leaf(w, 0x4130, "m\0\1\0\0", 6);
    end(w, 3);
}

static const lambert_scene *load_3ds(fixture *f, writer *w) {
    end(w, w->depth);
    write_bytes("model.3ds", w->bytes, w->size);
    return load_file(f, "model.3ds", NULL);
}

static void the_master_scale_gives_the_unit(void **state) {
    static const float inches[] = {1, 0.03937008F, 0.3937008F, 12, 39.37008F, 0};
    static const double metres[] = {1, 0.001, 0.01, 0.3048, 1, 1};
    for (size_t i = 0; i < COUNT_OF(inches); i++) {
        writer w = begin_file(inches[i]);
        put_object(&w, "a", 0, false);
        assert_near(bounds_of(load_3ds(*state, &w)).max.x, 2 * metres[i], 1e-12);
    }
}

static void materials_pass_light_and_glow_in_their_colour(void **state) {
    for (int is_two_sided = 0; is_two_sided < 2; is_two_sided++) {
        writer w = begin_file(1);
        begin(&w, 0xAFFF, "", 0);
        leaf(&w, 0xA000, "m", 2);
        put_within(&w, 0xA020, 0x0010, (float[]){0.5F, 0.25F, 0}, 12);
        put_within(&w, 0xA050, 0x0030, (uint16_t[]){70}, 2);
        put_within(&w, 0xA084, 0x0030, (uint16_t[]){50}, 2);
        if (is_two_sided)
            leaf(&w, 0xA081, "", 0);
        end(&w, 1);
        put_object(&w, "a", 0, false);
        const lambert_scene *scene = load_3ds(*state, &w);
        assert_near(material_of(scene, 0)->transparency, 0.7, 1e-6);
        assert_vec(material_of(scene, 0)->emission, 0.25, 0.125, 0, 1e-6);
        assert_int_equal(material_of(scene, 0)->emits_both_sides, is_two_sided);
    }
}

static void a_highlight_has_its_strength_and_glossiness(void **state) {
    writer w = begin_file(1);
    begin(&w, 0xAFFF, "", 0);
    leaf(&w, 0xA000, "m", 2);
    put_within(&w, 0xA020, 0x0010, (float[]){0.5F, 0.5F, 0.5F}, 12);
    put_within(&w, 0xA030, 0x0010, (float[]){0.8F, 0.4F, 0}, 12);
    put_within(&w, 0xA040, 0x0030, (uint16_t[]){40}, 2);
    put_within(&w, 0xA041, 0x0030, (uint16_t[]){25}, 2);
    leaf(&w, 0xA100, (uint16_t[]){3}, 2);
    end(&w, 1);
    put_object(&w, "a", 0, false);
    const scene_material *m = material_of(load_3ds(*state, &w), 0);
    assert_vec(m->specular, 0.2, 0.1, 0, 1e-6);
    assert_near(m->roughness * m->roughness, 1.0 / 3, 1e-6);
}

static void hidden_objects_are_left_out(void **state) {
    writer w = begin_file(1);
    put_object(&w, "a", 0, true);
    put_object(&w, "b", 10, false);
    const lambert_scene *scene = load_3ds(*state, &w);
    assert_int_equal(scene->triangle_count, 1);
    assert_near(bounds_of(scene).min.x, 10, 0);
}

static void objects_outside_the_hierarchy_are_kept(void **state) {
    writer w = begin_file(1);
    put_object(&w, "a", 0, false);
    put_object(&w, "b", 10, false);
    end(&w, 1);
    begin(&w, 0xB000, "", 0);
    put_within(&w, 0xB002, 0xB010, "a\0\0\0\0\0\xFF\xFF", 8);
    assert_near(bounds_of(load_3ds(*state, &w)).max.x, 12, 0);
}

static void put_node(writer *w, char name, float x, float pivot_x) {
    begin(w, 0xB002, "", 0);
    leaf(w, 0xB010, (char[]){name, 0, 0, 0, 0, 0, -1, -1}, 8);
    leaf(w, 0xB013, (float[]){pivot_x, 0, 0}, 12);
    begin(w, 0xB020, (uint16_t[10]){[5] = 1}, 20); /* one key, at frame 0 */
    put(w, (float[]){x, 0, 0}, 12);
    end(w, 2);
}

/* Without matrices, vertices may be in the file's space or in their object's. */
static void keyframes_move_only_meshes_that_are_not_in_place(void **state) {
    for (int is_in_place = 0; is_in_place < 2; is_in_place++) {
        writer w = begin_file(1);
        put_object(&w, "a", is_in_place ? 10 : 0, false);
        put_object(&w, "b", is_in_place ? 20 : 0, false);
        end(&w, 1);
        begin(&w, 0xB000, "", 0);
        put_node(&w, 'a', 10, 0);
        put_node(&w, 'b', 25, 5);
        put_node(&w, 'b', 35, 5);
        const lambert_scene *scene = load_3ds(*state, &w);
        assert_int_equal(scene->triangle_count, 3);
        for (size_t i = 0; i < 3; i++)
            assert_vec(scene_corner(scene, i, 0), 10 * (double)(i + 1), 0, 0, 1e-6);
    }
}

static void rounding_far_from_the_origin_is_stated(void **state) {
    fixture *f = *state;
    writer w = begin_file(1);
    put_object(&w, "a", 5400000, false);
    load_3ds(f, &w);
    assert_contains(f->warnings, "a vertex may be off by 0.32 m");
}

static void lost_bytes_are_named(void **state) {
    writer w = begin_file(1);
    put_object(&w, "a", 0, false);
    end(&w, w.depth);
    write_bytes("model.3ds", w.bytes, w.size - 3);
    refuse_file(*state, "model.3ds", NULL, "model.3ds: it is cut short");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_master_scale_gives_the_unit),
        cmocka_unit_test(materials_pass_light_and_glow_in_their_colour),
        cmocka_unit_test(a_highlight_has_its_strength_and_glossiness),
        cmocka_unit_test(hidden_objects_are_left_out),
        cmocka_unit_test(objects_outside_the_hierarchy_are_kept),
        cmocka_unit_test(keyframes_move_only_meshes_that_are_not_in_place),
        cmocka_unit_test(rounding_far_from_the_origin_is_stated),
        cmocka_unit_test(lost_bytes_are_named),
    };
    return RUN_WITH_FIXTURE(tests);
}
