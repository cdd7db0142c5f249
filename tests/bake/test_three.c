/* The manual's snippet for three.js, in Chromium, against lambert's own picture. The browser reads
 * only files, and can resolve no host's name. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <stb_image_write.h>

#include "base/srgb.h"
#include "base/text.h"
#include "tests/bake/reader.h"

enum { WIDTH = 240, HEIGHT = 150, PIXELS = WIDTH * HEIGHT, CARD_REACH = 6 };

/* As in level.ini. */
static const vec3 EYE = {7.2, 1.6, 5.2}, TARGET = {1, 1.3, 0.5};
#define WHITE 600.0

#define CHROMIUM                                                                                   \
    "HOME=$PWD timeout 300 chromium --headless --no-sandbox --user-data-dir=profile "              \
    "--host-resolver-rules='MAP * ~NOTFOUND' --no-proxy-server --disable-background-networking "   \
    "--disable-component-update --disable-dev-shm-usage --use-angle=swiftshader "                  \
    "--enable-unsafe-swiftshader --allow-file-access-from-files --enable-logging=stderr "          \
    "--virtual-time-budget=60000 --dump-dom three.html >page.html 2>chromium.log"

static char *read_text(arena *memory, const char *path) {
    lambert_error error;
    line_reader lines;
    assert_ok(lines_open(memory, path, &lines, &error));
    return lines.rest;
}

static void write_text(const char *path, const char *text) {
    lambert_error error;
    assert_ok(lambert_write_file(path, text, strlen(text), &error));
}

/* Debian's three.js lacks the module for zlib that its EXRLoader imports. */
static void write_page(arena *memory, const char *lightmap, vec3 probe) {
    char view[512], *snippet = strstr(read_text(memory, SOURCE_DIR "/docs/baking.md"), "```js\n");
    assert_non_null(snippet);
    *strstr(snippet + 1, "\n```") = '\0';
    write_text("snippet.js", strchr(snippet, '\n'));
    write_text("three.html", read_text(memory, SOURCE_DIR "/tests/bake/three.html"));
    write_text("inflate.js", "export const Zlib = { Inflate: function (bytes) {\n"
                             "  this.decompress = () => pako.inflate(bytes); } };\n");
    snprintf(view, sizeof view,
             "export default { lightmap: '%s', width: %d, height: %d, white: %g, fov: 60,\n"
             "  position: [%g, %g, %g], target: [%g, %g, %g], probe: [%g, %g, %g] };\n",
             lightmap, WIDTH, HEIGHT, WHITE, EYE.x, EYE.y, EYE.z, TARGET.x, TARGET.y, TARGET.z,
             probe.x, probe.y, probe.z);
    write_text("view.js", view);
}

/* Gives the browser's picture in cd/m2, up to WHITE, and saves it for a look. */
static void draw_in_browser(const char *lightmap, vec3 probe, vec3 *pixels) {
    static unsigned char srgb[PIXELS][4];
    arena memory = {0};
    write_page(&memory, lightmap, probe);
    assert_int_equal(system(CHROMIUM), 0); /* NOLINT(cert-env33-c) */
    const char *hex = strstr(read_text(&memory, "page.html"), "##");
    if (!hex || strlen(hex) < 2 * sizeof srgb + 2)
        fail_msg("the page has no pixels:\n%s", read_text(&memory, "chromium.log"));
    for (size_t i = 0; hex && i < PIXELS; i++) {
        size_t to = (HEIGHT - 1 - i / WIDTH) * WIDTH + i % WIDTH;
        double linear[4];
        for (size_t k = 0; k < 4; k++) {
            hex += 2;
            srgb[to][k] = (unsigned char)strtol((char[]){hex[0], hex[1], '\0'}, NULL, 16);
            linear[k] = WHITE * srgb_to_linear(srgb[to][k] / 255.0);
        }
        pixels[to] = vec_load(linear);
    }
    assert_true(stbi_write_png("browser.png", WIDTH, HEIGHT, 4, srgb, 0));
    arena_release(&memory);
}

/* The mean relative difference of the pixels beside the card. */
static double difference(const vec3 *pixels, const lambert_image *image) {
    size_t width, height;
    const float *own = lambert_image_pixels(image, &width, &height);
    double sum = 0;
    for (int i = 0; i < PIXELS; i++)
        for (int k = 0; k < 3; k++) {
            double expected = lesser(own[3 * i + k], WHITE), found = vec_axis(pixels[i], k);
            if (abs(i % WIDTH - WIDTH / 2) > CARD_REACH || abs(i / WIDTH - HEIGHT / 2) > CARD_REACH)
                sum += 2 * fabs(found - expected) / (found + expected + 1e-9);
        }
    return sum / (3 * PIXELS);
}

/* Counts the pixels that are much darker than both neighbours in a row, and than lambert's. */
static int count_dark_lines(const vec3 *pixels, const lambert_image *image) {
    size_t width, height;
    const float *own = lambert_image_pixels(image, &width, &height);
    int count = 0;
    for (size_t i = 1; i + 1 < PIXELS; i++)
        count +=
            pixels[i].y < 0.85 * lesser(lesser(pixels[i - 1].y, pixels[i + 1].y), own[3 * i + 1]);
    return count;
}

static void three_draws_what_lambert_draws(void **state) {
    static vec3 pixels[PIXELS];
    fixture *f = *state;
    if (access("/usr/share/javascript/three", F_OK) || access("/usr/share/nodejs/pako", F_OK) ||
        system("command -v chromium >/dev/null")) /* NOLINT(cert-env33-c) */
        skip();
    load_file(f, SOURCE_DIR "/tests/bake/level.ini",
              SETTINGS("solver.quality=draft", "sun.illuminance=20000", "camera.width=240",
                       "camera.height=150"));
    solve(f, LAMBERT_FOCUS_ALL);
    const lambert_image *own = take_picture(f, LAMBERT_SHOW_LIT);
    cJSON *probes = bake_probes_and_read(f, (lambert_probe_options){.spacing = 2});
    vec3 normal = vec_unit(vec_sub(EYE, TARGET)), between = {0}, card = {0};
    int columns = (int)number_at(probes, "counts/0"), rows = (int)number_at(probes, "counts/1");
    for (int corner = 0; corner < 8; corner++) { /* of a cell in the west room */
        int index = 1 + corner % 2 + columns * (corner / 2 % 2 + rows * (1 + corner / 4));
        between = vec_madd(between, probe_position(probes, index), 1.0 / 8);
        card = vec_madd(card, probe_lux(probes, index, normal), 1 / (8 * PI));
    }
    cJSON_Delete(probes);

    static const char *const lightmaps[] = {"baked.png", "baked.exr"};
    for (size_t i = 0; i < COUNT_OF(lightmaps); i++) {
        baked b =
            bake_scaled_and_read(f, (lambert_bake_options){.lightmap = lightmaps[i], .size = 512});
        baked_release(&b);
        draw_in_browser(lightmaps[i], between, pixels);
        double off = difference(pixels, own);
        print_message("with %s, pixels differ by %.2f %% on average\n", lightmaps[i], 100 * off);
        assert_true(off < 0.05);
        assert_in_range(count_dark_lines(pixels, own), 0, 20);
        for (int k = 0; k < 3; k++)
            assert_close(vec_axis(pixels[PIXELS / 2 + WIDTH / 2], k), vec_axis(card, k), 3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(three_draws_what_lambert_draws)};
    return RUN_WITH_FIXTURE(tests);
}
