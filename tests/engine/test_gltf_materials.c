/* What glTF's materials do to light: sides, outline hulls, transmission and the colour limit. */
#include "tests/engine/fixture.h"
#include "tests/engine/scene_text.h"
#include "tests/images.h"
#include "tests/reference/reference.h"

#include <stdio.h>

#define MODEL "[material material0]\nspecular = 0\n[model]\nfile = m.gltf\nup = z\n"
#define UNDER "0 0 -1 0 0 1\n"
#define ABOVE "0 0 1 0 0 -1\n"
#define JUST_ABOVE "0 0 0.01 0 0 -1\n"
#define LOOK_UP                                                                                    \
    "[camera]\nposition = 0 -0.01 -2\ntarget = 0 0 0\nfov = 1\nwidth = 16\nheight = 16\n"

/* Members of a material. */
#define SURFACE(members) "'pbrMetallicRoughness':{" members "}"
#define COLOR(rgb) SURFACE("'baseColorFactor':[" rgb ",1],'metallicFactor':0")
#define EMITS(strength)                                                                            \
    "'emissiveFactor':[1,1,1],'extensions':{'KHR_materials_emissive_strength':{'emissiveStrength'" \
    ":" strength "}"
#define TRANSMITS(members) "'extensions':{'KHR_materials_transmission':{" members "}}"
#define TWO_SIDED ",'doubleSided':true"

/* Nodes. Meshes 0 and 1 are squares of 2 m around the origin that face +z, of materials 0 and 1.
 * Mesh 2 is the first with vertex colours. Meshes 3 and 4 are an octahedron, and the same inside
 * out. */
#define SQUARE "{'mesh':0}"
#define FLIPPED "'rotation':[1,0,0,0]"

static void write_buffer(void) {
    static const struct {
        float square[4][3], uvs[4][2], colors[4][3], octahedron[6][3];
        uint8_t indices[3][24];
    } data = {{{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}},
              {{0.2F, 0.5F}, {0.3F, 0.5F}, {0.3F, 0.5F}, {0.2F, 0.5F}},
              {{0.5F, 0.5F, 0.5F}, {0.5F, 0.5F, 0.5F}, {0.5F, 0.5F, 0.5F}, {0.5F, 0.5F, 0.5F}},
              {{1, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}},
              {{0, 1, 2, 0, 2, 3},
               {0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4, 1, 0, 5, 2, 1, 5, 3, 2, 5, 0, 3, 5},
               {1, 0, 4, 2, 1, 4, 3, 2, 4, 0, 3, 4, 0, 1, 5, 1, 2, 5, 2, 3, 5, 3, 0, 5}}};
    FILE *file = fopen("m.bin", "wb");
    assert_true(file && fwrite(&data, sizeof data, 1, file) == 1 && fclose(file) == 0);
}

/* The squares see only the first of each texture's two texels. */
static void write_model(const char *nodes, const char *first, const char *second) {
#define ACCESSOR(offset, type, count, shape)                                                       \
    "{'bufferView':0,'byteOffset':" #offset ",'componentType':" #type ",'count':" #count           \
    ",'type':'" #shape "'}"
#define MESH(attributes, indices, material)                                                        \
    "{'primitives':[{'attributes':{" attributes "},'indices':" #indices ",'material':" #material   \
    "}]}"
    char text[4096];
    snprintf(
        text, sizeof text,
        "{'asset':{'version':'2.0'},'nodes':[%s],'scenes':[{'nodes':[0%s]}],'materials':[{%s},{%s}]"
        ","
        "'meshes':[" MESH("'POSITION':0,'TEXCOORD_0':1", 4, 0) "," MESH("'POSITION':0", 4, 1) "," MESH(
            "'POSITION':0,'TEXCOORD_0':1,'COLOR_0':2", 4,
            0) "," MESH("'POSITION':3", 5,
                        0) "," MESH("'POSITION':3", 6,
                                    1) "],"
                                       "'accessors':[" ACCESSOR(0, 5126, 4, VEC3) "," ACCESSOR(48, 5126, 4, VEC2) "," ACCESSOR(
                                           80, 5126, 4,
                                           VEC3) "," ACCESSOR(128, 5126, 6,
                                                              VEC3) "," ACCESSOR(200, 5121, 6,
                                                                                 SCALAR) "," ACCESSOR(224,
                                                                                                      5121,
                                                                                                      24,
                                                                                                      SCALAR) "," ACCESSOR(248,
                                                                                                                           5121,
                                                                                                                           24,
                                                                                                                           SCALAR) "],"
                                                                                                                                   "'bufferViews':[{'buffer':0,'byteLength':272}],'buffers':[{'uri':'m.bin','byteLength':272}],"
                                                                                                                                   "'samplers':[{'magFilter':9728}],'images':[{'uri':'white.png'},{'uri':'data.png'}],"
                                                                                                                                   "'textures':[{'source':0,'sampler':0},{'source':1,'sampler':0}]}",
        nodes, second ? ",1" : "", first, second ? second : "");
    for (char *c = text; *c; c++)
        *c = *c == '\'' ? '"' : *c;
    FILE *file = fopen("m.gltf", "w");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
    write_buffer();
    write_image("white.png", 2, 1, (uint32_t[]){0xffffffff, 0x000000ff});
    write_image("data.png", 2, 1, (uint32_t[]){0x33ff33ff, 0xff00ffff});
}

static void assert_paths_read(fixture *f, size_t sensor, double lux) {
    reference_reading traced[2];
    lambert_error error;
    assert_ok(reference_measure(f->scene, 1 << 14, traced, &error));
    assert_close(traced[sensor].lux, lux, 2);
}

static double picture_of(fixture *f, const char *sections) {
    load(f, UNDER, SOLVER MODEL "%s", sections);
    solve(f, LAMBERT_FOCUS_CAMERAS);
    return mean_luminance(f, LAMBERT_SHOW_LIT);
}

static void a_double_sided_emitter_shines_both_ways(void **state) {
    double lux = 100 * PI * square_view_factor();
    write_model(SQUARE, COLOR("0,0,0") "," EMITS("100") "}" TWO_SIDED, NULL);
    const lambert_reading *r = MEASURE(*state, UNDER ABOVE, SOLVER MODEL);
    assert_close(r[0].lux, lux, SAMPLED);
    assert_close(r[1].lux, lux, SAMPLED);
    assert_paths_read(*state, 0, lux);
    assert_close(picture_of(*state, LOOK_UP), 100, EXACT);

    /* A small grey plate below reflects half of that. */
    assert_close(MEASURE(*state, "0 0 -0.99 0 0 -1\n",
                         SOLVER MODEL
                         "[quad]\ncorner = -0.2 -0.2 -1\nedge1 = 0.4 0 0\nedge2 = 0 0.4 0\n")
                     ->lux,
                 lux / 2, 2);

    write_model(SQUARE, COLOR("0,0,0") "," EMITS("100") "}", NULL);
    assert_true(MEASURE(*state, UNDER, SOLVER MODEL)->lux == 0);
}

static void only_cameras_see_through_the_back_of_a_single_sided_face(void **state) {
    const char *lamp = "[quad]\n" ROOF GLOW LOOK_UP;
    write_model(SQUARE, COLOR("0,0,0"), NULL);
    assert_close(picture_of(*state, lamp), 100, EXACT);
    assert_true(MEASURE(*state, UNDER, SOLVER MODEL NOON)->lux == 0);
    write_model(SQUARE, COLOR("0,0,0") TWO_SIDED, NULL);
    assert_true(picture_of(*state, lamp) == 0);

    write_model("{'mesh':0," FLIPPED "}", COLOR("0.5,0.5,0.5"), NULL);
    assert_close(MEASURE(*state, JUST_ABOVE, SOLVER MODEL NOON)->lux, 500, SAMPLED);

    /* A partly opaque back is passed wholly, and leaves the next face its own opacity. */
#define VEIL SURFACE("'baseColorFactor':[0,0,0,0.5]") ",'alphaMode':'BLEND'"
    write_model(SQUARE ",{'mesh':1,'translation':[0,0,0.5]}", VEIL, VEIL TWO_SIDED);
    assert_close(picture_of(*state, lamp), 50, 5);
}

static void an_outline_hull_is_left_out(void **state) {
    write_model(SQUARE ",{'mesh':1,'translation':[0,0,0.02],'scale':[1.05,1.05,1]," FLIPPED "}",
                COLOR("0.5,0.5,0.5"), COLOR("0,0,0"));
    assert_close(MEASURE(*state, JUST_ABOVE, SOLVER MODEL NOON)->lux, 500, SAMPLED);
    const char *between = "0 0 1.02 0 0 1\n";
    write_model("{'mesh':3},{'mesh':4,'scale':[1.05,1.05,1.05]}", COLOR("0,0,0"),
                COLOR("0.8,0.8,0.8"));
    assert_close(MEASURE(*state, between, SOLVER MODEL NOON)->lux, 1000, EXACT);

    /* Neither a room around an object nor a low ceiling is one. */
    write_model("{'mesh':3},{'mesh':4,'scale':[2,2,2]}", COLOR("0,0,0"), COLOR("0,0,0"));
    assert_true(MEASURE(*state, between, SOLVER MODEL NOON)->lux == 0);
    write_model(SQUARE ",{'mesh':1,'translation':[0,0,0.02]," FLIPPED "}", COLOR("0.5,0.5,0.5"),
                COLOR("0,0,0"));
    assert_true(MEASURE(*state, "0 0 0.01 0 0 1\n",
                        SOLVER MODEL NOON "[sky]\nilluminance = 0\nground_reflectance = 0\n")
                    ->lux < 1);
}

/* Returns the reading under the square, and in `reflected` that just above it. */
static double transmitted(fixture *f, const char *material, double *reflected) {
    write_model(SQUARE, material, NULL);
    const lambert_reading *r = MEASURE(f, UNDER JUST_ABOVE, SOLVER MODEL NOON);
    *reflected = r[1].lux;
    return r[0].lux;
}

static void transmission_mixes_glass_with_the_surface(void **state) {
    double glass_lux, lux;
    assert_close(transmitted(*state, COLOR("0.8,0.8,0.8") "," TRANSMITS("'transmissionFactor':1"),
                             &glass_lux),
                 800, EXACT);
    assert_close(
        transmitted(*state,
                    SURFACE("'baseColorFactor':[0.8,0.8,0.8,1],'metallicFactor':0.5") "," TRANSMITS(
                        "'transmissionFactor':0.5"),
                    &lux),
        200, EXACT);
    assert_close(lux, 0.75 * 800 + 0.25 * glass_lux, SAMPLED);
    assert_paths_read(*state, 1, lux);

    /* The maps' texels are 0.2 in red, for transmission, and in blue, for metal. */
    assert_close(transmitted(*state,
                             SURFACE("'metallicRoughnessTexture':{'index':1}") "," TRANSMITS(
                                 "'transmissionFactor':1"),
                             &lux),
                 800, EXACT);
    assert_close(transmitted(*state,
                             COLOR("0.5,0.5,0.5") "," TRANSMITS(
                                 "'transmissionFactor':1,'transmissionTexture':{'index':1}"),
                             &lux),
                 100, EXACT);
    assert_close(lux, 0.8 * 500, SAMPLED);
}

/* The square's left half is glass, and its right half is not. */
static void a_transmission_map_casts_the_shadow_of_a_frame(void **state) {
    write_model(SQUARE,
                COLOR("0.8,0.8,0.8") "," TRANSMITS(
                    "'transmissionFactor':1,'transmissionTexture':{'index':1}"),
                NULL);
    write_image("data.png", 4, 1, (uint32_t[]){0xff0000ff, 0x00ffffff, 0x00ffffff, 0x00ffffff});
    const lambert_reading *r =
        MEASURE(*state, "-0.5 0 -1 0 0 1\n0.5 0 -1 0 0 1\n", SOLVER MODEL NOON);
    assert_close(r[0].lux, 800, SAMPLED);
    assert_true(r[1].lux == 0);
}

static void glass_that_emits_still_passes_light(void **state) {
    write_model(SQUARE,
                COLOR("0.8,0.8,0.8") "," EMITS(
                    "100") ",'KHR_materials_transmission':{'transmissionFactor':1}}",
                NULL);
    const lambert_reading *r = MEASURE(*state, UNDER ABOVE, SOLVER MODEL NOON);
    assert_close(r[0].lux, 800, SAMPLED);
    assert_close(r[1].lux, 100 * PI * square_view_factor(), SAMPLED);
}

static void the_limit_applies_to_the_final_colour(void **state) {
#define TEXTURED(rgb) SURFACE("'baseColorFactor':[" rgb ",1],'baseColorTexture':{'index':0}")
    write_model("{'mesh':2}", TEXTURED("1,1,1"), NULL);
    assert_close(MEASURE(*state, JUST_ABOVE, SOLVER MODEL NOON)->lux, 500, SAMPLED);
    assert_close(picture_of(*state, NOON LOOK_DOWN), 500 / PI, SAMPLED);
    write_model(SQUARE, TEXTURED("1,0.5,0.25"), NULL);
    double lux = 1000 * luminance((vec3){0.9, 0.5, 0.25});
    assert_close(MEASURE(*state, JUST_ABOVE, SOLVER MODEL NOON)->lux, lux, SAMPLED);
    assert_paths_read(*state, 0, lux);
    assert_close(picture_of(*state, NOON LOOK_DOWN), lux / PI, SAMPLED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_double_sided_emitter_shines_both_ways),
        cmocka_unit_test(only_cameras_see_through_the_back_of_a_single_sided_face),
        cmocka_unit_test(an_outline_hull_is_left_out),
        cmocka_unit_test(transmission_mixes_glass_with_the_surface),
        cmocka_unit_test(a_transmission_map_casts_the_shadow_of_a_frame),
        cmocka_unit_test(glass_that_emits_still_passes_light),
        cmocka_unit_test(the_limit_applies_to_the_final_colour),
    };
    return RUN_WITH_FIXTURE(tests);
}
