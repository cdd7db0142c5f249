#include "app/viewer/window.h"

#include <stdlib.h>

#include "app/viewer/viewer.h"
#include "base/paths.h"

/* How long closing waits for a thread. Work that can be cancelled ends much sooner. */
enum { STOP_TIMEOUT_MS = 500 };

static lambert_status fail_without_window(const char *cause, lambert_error *error) {
    return FAIL(error, LAMBERT_DEVICE_FAILED,
                "cannot open a window: %s; 'lambert render' makes a picture without one", cause);
}

static lambert_status find_display(lambert_error *error) {
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    if (SDL_Init(SDL_INIT_VIDEO))
        return fail_without_window(SDL_GetError(), error);
    /* Without a display, SDL falls back on a driver that shows nothing. */
    const char *driver = SDL_GetCurrentVideoDriver(), *wanted = SDL_getenv("SDL_VIDEODRIVER");
    bool is_headless = SDL_strcmp(driver, "offscreen") == 0 || SDL_strcmp(driver, "dummy") == 0;
    return is_headless && !(wanted && *wanted) ? fail_without_window("there is no display", error)
                                               : LAMBERT_OK;
}

/* A size of the camera's aspect ratio, large enough to work in and within the display. */
static SDL_Point initial_size(const lambert_camera *camera) {
    double width = (double)camera->width, height = (double)camera->height;
    double scale = width < 640 && height < 480 ? fmin(800 / width, 600 / height) : 1;
    SDL_Rect display;
    if (SDL_GetDisplayUsableBounds(0, &display) == 0 &&
        (scale * width > display.w || scale * height > display.h))
        scale = 0.9 * fmin(display.w / width, display.h / height);
    return (SDL_Point){(int)fmax(round(scale * width), MIN_WINDOW_WIDTH),
                       (int)fmax(round(scale * height), MIN_WINDOW_HEIGHT)};
}

static lambert_status open_window(const lambert_scene *scene, const viewer_options *options,
                                  canvas *screen, lambert_error *error) {
    TRY(find_display(error));
    lambert_camera camera;
    lambert_scene_camera(scene, options->camera, &camera);
    SDL_Point size = initial_size(&camera);
    screen->window = SDL_CreateWindow(
        string_format("%s - lambert", path_basename(options->path)).text, SDL_WINDOWPOS_CENTERED,
        SDL_WINDOWPOS_CENTERED, size.x, size.y, SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (screen->window)
        screen->renderer = SDL_CreateRenderer(screen->window, -1, 0);
    if (!screen->renderer)
        return fail_without_window(SDL_GetError(), error);
    SDL_SetWindowMinimumSize(screen->window, MIN_WINDOW_WIDTH, MIN_WINDOW_HEIGHT);
    SDL_StopTextInput(); /* or an input method would take the keys */
    return LAMBERT_OK;
}

static lambert_status run_viewer(const canvas *screen, const lambert_scene *scene,
                                 const viewer_options *options, viewer_result *outcome,
                                 lambert_error *error) {
    viewer *self = calloc(1, sizeof *self);
    if (!self)
        return OUT_OF_MEMORY(error);
    lambert_status status = viewer_start(self, screen, scene, options, error);
    while (status == LAMBERT_OK && !self->is_closing)
        status = viewer_step(self, FOREVER, error);
    SDL_HideWindow(screen->window);
    *outcome = (viewer_result){.device = self->results.device,
                               .stats = self->results.stats,
                               .frames_per_second = frame_rate(self->timer.total)};
    outcome->has_busy_threads = !viewer_stop(self, STOP_TIMEOUT_MS);
    if (!outcome->has_busy_threads)
        free(self);
    return status;
}

lambert_status window_run(const lambert_scene *scene, const viewer_options *options,
                          viewer_result *outcome, lambert_error *error) {
    canvas screen = {0};
    lambert_status status = open_window(scene, options, &screen, error);
    if (status == LAMBERT_OK)
        status = run_viewer(&screen, scene, options, outcome, error);
    if (screen.renderer)
        SDL_DestroyRenderer(screen.renderer);
    if (screen.window)
        SDL_DestroyWindow(screen.window);
    SDL_Quit();
    return status;
}
