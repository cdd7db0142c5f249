/* Saving screenshots and scene files, in the current folder and under unused names. */
#include "app/viewer/viewer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include <stb_image_write.h>

#include "base/paths.h"

typedef lambert_status writer(const viewer *self, const char *path, lambert_error *error);

/* Creates "room-1.png", or the next unused name. Only O_EXCL tests a name without a race. */
static lambert_status create_unused_file(const char *scene, const char *extension,
                                         char path[PATH_MAX], lambert_error *error) {
    for (size_t number = 1;; number++) {
        path_stem_with(scene, string_format("-%zu%s", number, extension).text, path);
        int file = open(path, O_WRONLY | O_CREAT | O_EXCL, 0666);
        if (file >= 0) {
            close(file);
            return LAMBERT_OK;
        }
        if (errno != EEXIST)
            return FAIL(error, LAMBERT_WRITE_FAILED, "%s: cannot write: %s", path, strerror(errno));
    }
}

static bool save(viewer *self, const char *extension, writer *write_to) {
    char path[PATH_MAX], absolute[PATH_MAX];
    lambert_error error;
    if (!viewer_succeeded(self, create_unused_file(self->options.path, extension, path, &error),
                          &error))
        return false;
    if (!viewer_succeeded(self, write_to(self, path, &error), &error)) {
        unlink(path);
        return false;
    }
    console_note(self->options.terminal, "wrote", path);
    viewer_notify(self, "Saved %s", realpath(path, absolute) ? absolute : path);
    return true;
}

typedef struct png_output {
    const char *path;
    lambert_status status;
    lambert_error *error;
} png_output;

/* stb hands over a PNG in one piece. */
static void write_png(void *user, void *bytes, int size) {
    png_output *output = user;
    output->status = lambert_write_file(output->path, bytes, (size_t)size, output->error);
}

static lambert_status write_screenshot(const viewer *self, const char *path, lambert_error *error) {
    const canvas *screen = &self->screen;
    SDL_Rect all = {0, 0, screen->width, screen->height};
    int pitch = 3 * all.w;
    png_output output = {path, OUT_OF_MEMORY(error), error};
    void *pixels = calloc((size_t)all.h, (size_t)pitch);
    if (!pixels)
        return output.status;
    if (SDL_RenderReadPixels(screen->renderer, &all, SDL_PIXELFORMAT_RGB24, pixels, pitch))
        output.status =
            FAIL(error, LAMBERT_DEVICE_FAILED, "cannot read the window: %s", SDL_GetError());
    else
        stbi_write_png_to_func(write_png, &output, all.w, all.h, 3, pixels, pitch);
    free(pixels);
    return output.status;
}

static lambert_status write_scene(const viewer *self, const char *path, lambert_error *error) {
    const char *camera = self->camera_section;
    edits list = {0};
    viewer_describe_view(self, &list);
    /* A render finds its own automatic exposure, which a held one has drifted from. The frame
     * knows how far, if it shows the same light. */
    bool is_like_render = self->picture.frame && self->show == LAMBERT_SHOW_LIT && !self->is_paused;
    if (self->holds_exposure && is_like_render && !scene_has(viewer_scene(self), camera, "white"))
        edits_add_stops(&list, camera, self->picture.frame->exposure_stops);
    lambert_scene *saved = NULL;
    TRY(edits_apply(&list, viewer_scene(self), &saved, error));
    lambert_status status = lambert_scene_save(saved, self->camera, path, error);
    lambert_scene_destroy(&saved);
    return status;
}

void save_screenshot(viewer *self) {
    save(self, ".png", write_screenshot);
}

void save_scene(viewer *self) {
    if (save(self, ".ini", write_scene))
        self->history.versions[self->history.current].was_saved = true;
}

void ask_to_quit(viewer *self) {
    static const char warning[] = "Your edits are not saved. Ctrl+S saves; quit again to drop them";
    const version *now = &self->history.versions[self->history.current];
    bool would_lose = now->is_edited && !now->was_saved && self->options.tour_seconds == 0;
    if (would_lose && strcmp(self->notice.message, warning) != 0)
        viewer_notify(self, "%s", warning);
    else
        self->is_closing = true;
}
