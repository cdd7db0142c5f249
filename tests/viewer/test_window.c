/* The program itself, without a display and on an X server of the test's own. */
#include <signal.h>
#include <sys/wait.h>

#include "tests/viewer/fixture.h"

enum { SCREEN_PIXELS = 800 * 600 };
enum { MAX_POLLS = 3000 }; /* only ends a test that would hang */

static int hide_displays(void **state) {
    (void)state;
    write_text("room.ini", ROOM "width = 640\nheight = 360\n[solver]\nquality = draft\n");
    return unsetenv("DISPLAY") || unsetenv("WAYLAND_DISPLAY") || unsetenv("SDL_VIDEODRIVER") ||
           setenv("XDG_RUNTIME_DIR", "/nonexistent", 1);
}

static void without_a_display_it_points_to_render(void **state) {
    (void)state;
    assert_failure(RUN("view", "room.ini"), 3, "lambert render");
}

/* Xvfb chooses a free display and writes its number when it is ready. 0 if it is not installed. */
static pid_t start_server(void) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    pid_t server = fork();
    if (server == 0) {
        execlp("Xvfb", "Xvfb", "-displayfd", string_format("%d", ends[1]).text, "-nolisten", "tcp",
               "-noreset", "-screen", "0", "800x600x24", "-fbdir", ".", (char *)NULL);
        _exit(127);
    }
    close(ends[1]);
    char display[16] = ":";
    FILE *answer = fdopen(ends[0], "r");
    bool is_ready = answer && fgets(display + 1, sizeof display - 1, answer);
    if (answer)
        fclose(answer);
    display[strcspn(display, "\n")] = '\0';
    return is_ready && setenv("DISPLAY", display, 1) == 0 ? server : 0;
}

static int with_server(void **state) {
    static pid_t server;
    server = start_server();
    *state = server ? &server : NULL;
    return 0;
}

static int stop_server(void **state) {
    const pid_t *server = *state;
    if (server && kill(*server, SIGTERM) == 0)
        waitpid(*server, NULL, 0);
    return unsetenv("DISPLAY");
}

/* The server keeps its screen in a file, which ends with the pixels. */
static size_t count_green_pixels(void) {
    static uint32_t pixels[SCREEN_PIXELS];
    FILE *file = fopen("Xvfb_screen0", "rb");
    assert_non_null(file);
    assert_int_equal(fseek(file, -(long)sizeof pixels, SEEK_END), 0);
    assert_int_equal(fread(pixels, sizeof pixels, 1, file), 1);
    fclose(file);
    size_t count = 0;
    for (size_t i = 0; i < SCREEN_PIXELS; i++)
        count += (pixels[i] >> 8 & 255) > (pixels[i] >> 16 & 255) + 40;
    return count;
}

static void wait_for_the_board(void) {
    const char *device = getenv("LAMBERT_TEST_DEVICE");
    pid_t program = start_program(
        0, 0,
        (const char *[]){PROGRAM, "view", "room.ini", device ? "--device" : NULL, device, NULL});
    double pixels_per_metre = 360 / (2 * 5.5 * tan(30 * DEGREE));
    double board_pixels = 3 * 2 * pixels_per_metre * pixels_per_metre, green_pixels = 0;
    for (int attempt = 0; attempt < MAX_POLLS && green_pixels < 0.9 * board_pixels; attempt++) {
        assert_int_equal(waitpid(program, NULL, WNOHANG), 0);
        SDL_Delay(100);
        green_pixels = (double)count_green_pixels();
    }
    kill(program, SIGTERM);
    outcome closed = finish_program(program);
    assert_status(&closed, 0);
    assert_contains(closed.err, "device: ");
    assert_near(green_pixels, board_pixels, 0.1 * board_pixels);
}

static void run_tour(void) {
    unlink("stats.json");
    write_text("faulty.ini",
               ROOM "[solver]\nquality = draft\n[box chest]\nmin = 2 3 0\nmax = 3 5 1\n"
                    "[sensors wall]\ncorner = 0 1 1\nedge1 = 0 0 1\nedge2 = 0 1 0\n");
    outcome toured = RUN_ON_DEVICE("view", "faulty.ini", "--tour=1");
    assert_contains(toured.err, "light \"bulb\" in \"chest\"");
    assert_contains(toured.err, "grid \"wall\"");
    toured = RUN_ON_DEVICE("view", "room.ini", "--tour=2", "--stats=stats.json", "--quiet");
    assert_status(&toured, 0);
    assert_null(strstr(toured.err, "device: "));
    static char text[TEXT_BYTES];
    read_text("stats.json", text);
    cJSON *stats = cJSON_Parse(text);
    assert_true(number_in(stats, "frames_per_second") > 0);
    assert_true(number_in(stats, "patches") > 0 && number_in(stats, "sweeps") > 0);
    assert_true(number_in(cJSON_GetObjectItem(stats, "seconds"), "total") >= 2);
    cJSON_Delete(stats);
}

static void a_real_window_shows_the_scene(void **state) {
    if (!*state)
        skip();
    wait_for_the_board();
    run_tour();
    assert_int_equal(hide_drivers(NULL), 0);
    assert_failure(RUN("view", "room.ini"), 3, "OpenCL");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_a_display_it_points_to_render),
        cmocka_unit_test_setup_teardown(a_real_window_shows_the_scene, with_server, stop_server),
    };
    return cmocka_run_group_tests(tests, hide_displays, NULL);
}
