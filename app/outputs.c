#include "app/outputs.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/paths.h"

/* A path split after its last slash. */
typedef struct location {
    char folder[PATH_MAX];
    const char *leaf;
} location;

static location locate(const char *path) {
    location place = {.folder = ".", .leaf = path_basename(path)};
    if (place.leaf > path)
        snprintf(place.folder, sizeof place.folder, "%.*s", (int)(place.leaf - path), path);
    return place;
}

static bool would_overwrite_each_other(const char *a, const char *b) {
    struct stat info;
    if (!stat(a, &info))
        return S_ISREG(info.st_mode) && paths_meet(a, b);
    location first = locate(a), second = locate(b);
    return strcmp(first.leaf, second.leaf) == 0 && paths_meet(first.folder, second.folder);
}

static lambert_status check_spares(const flag *which, const char *output, const char *input,
                                   lambert_error *error) {
    if (!paths_meet(output, input))
        return LAMBERT_OK;
    return FAIL(error, LAMBERT_BAD_INPUT,
                "%s: an output may not replace the input %s; name another file with %s", output,
                input, which->name);
}

static bool is_standard_stream(const char *path) {
    return paths_meet(path, "/dev/stdout") || paths_meet(path, "/dev/stderr");
}

/* An ordinary file is replaced by a new one, so the folder in which it really lies counts too. */
static bool can_replace(const char *path, const struct stat *old) {
    char real[PATH_MAX];
    if (is_standard_stream(path))
        return true;
    if (access(path, W_OK))
        return false;
    return !S_ISREG(old->st_mode) || (realpath(path, real) && !access(locate(real).folder, W_OK));
}

static lambert_status check_output(const arguments *given, const flag *which, const char *path,
                                   lambert_error *error) {
    if (is_follower()) /* its host may not have the folder */
        return LAMBERT_OK;
    if (strcmp(path, "-") == 0)
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "%s takes a file's name, and standard output is /dev/stdout", which->name);
    for (size_t i = 0; i < MAX_OPERANDS && given->operands[i]; i++)
        TRY(check_spares(which, path, given->operands[i], error));

    struct stat info;
    location place = locate(path);
    if (stat(place.folder, &info) && errno != EACCES)
        return FAIL(error, LAMBERT_BAD_INPUT, "%s: there is no folder %s", path, place.folder);
    bool exists = !stat(path, &info);
    if (exists && S_ISDIR(info.st_mode))
        return FAIL(error, LAMBERT_BAD_INPUT, "%s: is a folder; name a file in it", path);
    if (exists ? !can_replace(path, &info) : errno != ENOENT || access(place.folder, W_OK))
        return FAIL(error, LAMBERT_WRITE_FAILED, "%s: cannot write: %s", path, strerror(errno));
    return LAMBERT_OK;
}

/* That none of the first `count` uses of other flags names the same output. */
static lambert_status check_unshared(const arguments *given, size_t count, const flag *which,
                                     const char *path, lambert_error *error) {
    for (const flag_use *other = given->uses; other < given->uses + count; other++)
        if (other->flag != which && other->flag->names_output &&
            would_overwrite_each_other(other->value, path))
            return FAIL(error, LAMBERT_BAD_INPUT, "%s: %s and %s name the same file", path,
                        other->flag->name, which->name);
    return LAMBERT_OK;
}

lambert_status check_output_flags(const arguments *given, lambert_error *error) {
    for (size_t i = 0; i < given->use_count; i++) {
        const flag_use *use = &given->uses[i];
        if (!use->flag->names_output)
            continue;
        TRY(check_output(given, use->flag, use->value, error));
        if (use->flag->names_picture)
            TRY(lambert_image_check_name(use->value, error));
        TRY(check_unshared(given, i, use->flag, use->value, error));
    }
    return LAMBERT_OK;
}

static lambert_status check_spares_scene(const flag *which, const char *output,
                                         const lambert_scene *scene, lambert_error *error) {
    if (access(output, F_OK))
        return LAMBERT_OK;
    for (size_t i = 0; lambert_scene_file(scene, i); i++)
        TRY(check_spares(which, output, lambert_scene_file(scene, i), error));
    return LAMBERT_OK;
}

lambert_status check_outputs_spare(const arguments *given, const lambert_scene *scene,
                                   lambert_error *error) {
    for (const flag_use *use = given->uses; use < given->uses + given->use_count; use++)
        if (use->flag->names_output)
            TRY(check_spares_scene(use->flag, use->value, scene, error));
    return LAMBERT_OK;
}

lambert_status check_made_name(const arguments *given, const flag *which,
                               const lambert_scene *scene, const char *path, lambert_error *error) {
    TRY(check_output(given, which, path, error));
    TRY(check_unshared(given, given->use_count, which, path, error));
    return check_spares_scene(which, path, scene, error);
}
