/* Checks on output files, made before the long work so that a bad name costs no time. */
#include "app/command.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/paths.h"

/* A path, split after its last slash. */
typedef struct path_parts {
    char folder[PATH_MAX];
    const char *name;
} path_parts;

static path_parts split_path(const char *path) {
    path_parts parts = {.folder = ".", .name = path_basename(path)};
    if (parts.name > path)
        snprintf(parts.folder, sizeof parts.folder, "%.*s", (int)(parts.name - path), path);
    return parts;
}

static bool would_overwrite_each_other(const char *a, const char *b) {
    struct stat info;
    if (!stat(a, &info))
        return S_ISREG(info.st_mode) && is_same_file(a, b);
    path_parts first = split_path(a), second = split_path(b);
    return strcmp(first.name, second.name) == 0 && is_same_file(first.folder, second.folder);
}

static lambert_status check_not_input(const flag *which, const char *output, const char *input,
                                      lambert_error *error) {
    if (!is_same_file(output, input))
        return LAMBERT_OK;
    return FAIL(error, LAMBERT_BAD_INPUT,
                "%s: an output may not replace the input %s; name another file with %s", output,
                input, which->name);
}

static bool is_standard_stream(const char *path) {
    return is_same_file(path, "/dev/stdout") || is_same_file(path, "/dev/stderr");
}

/* A regular file is replaced by a new one, so its real folder must be writable too. */
static bool can_replace(const char *path, const struct stat *old) {
    char real[PATH_MAX];
    if (is_standard_stream(path))
        return true;
    if (access(path, W_OK))
        return false;
    return !S_ISREG(old->st_mode) ||
           (realpath(path, real) && !access(split_path(real).folder, W_OK));
}

static lambert_status check_output(const arguments *args, const flag *which, const char *path,
                                   lambert_error *error) {
    if (is_secondary_rank()) /* this rank's host may not have the folder */
        return LAMBERT_OK;
    if (strcmp(path, "-") == 0)
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "%s takes a file's name, and standard output is /dev/stdout", which->name);
    for (size_t i = 0; i < MAX_OPERANDS && args->operands[i]; i++)
        TRY(check_not_input(which, path, args->operands[i], error));

    struct stat info;
    path_parts parts = split_path(path);
    if (stat(parts.folder, &info) && errno != EACCES)
        return FAIL(error, LAMBERT_BAD_INPUT, "%s: there is no folder %s", path, parts.folder);
    bool exists = !stat(path, &info);
    if (exists && S_ISDIR(info.st_mode))
        return FAIL(error, LAMBERT_BAD_INPUT, "%s: is a folder; name a file in it", path);
    if (exists ? !can_replace(path, &info) : errno != ENOENT || access(parts.folder, W_OK))
        return FAIL(error, LAMBERT_WRITE_FAILED, "%s: cannot write: %s", path, strerror(errno));
    return LAMBERT_OK;
}

/* Fails if another flag, among the first `count` on the command line, names the same output. */
static lambert_status check_distinct(const arguments *args, size_t count, const flag *which,
                                     const char *path, lambert_error *error) {
    for (const flag_argument *other = args->flags; other < args->flags + count; other++)
        if (other->flag != which && other->flag->is_output &&
            would_overwrite_each_other(other->value, path))
            return FAIL(error, LAMBERT_BAD_INPUT, "%s: %s and %s name the same file", path,
                        other->flag->name, which->name);
    return LAMBERT_OK;
}

lambert_status check_output_flags(const arguments *args, lambert_error *error) {
    for (size_t i = 0; i < args->flag_count; i++) {
        const flag_argument *arg = &args->flags[i];
        if (!arg->flag->is_output)
            continue;
        TRY(check_output(args, arg->flag, arg->value, error));
        if (arg->flag->is_image)
            TRY(lambert_image_check_name(arg->value, error));
        TRY(check_distinct(args, i, arg->flag, arg->value, error));
    }
    return LAMBERT_OK;
}

static lambert_status check_not_scene_file(const flag *which, const char *output,
                                           const lambert_scene *scene, lambert_error *error) {
    if (access(output, F_OK))
        return LAMBERT_OK;
    for (size_t i = 0; lambert_scene_file(scene, i); i++)
        TRY(check_not_input(which, output, lambert_scene_file(scene, i), error));
    return LAMBERT_OK;
}

lambert_status check_outputs_against_scene(const arguments *args, const lambert_scene *scene,
                                           lambert_error *error) {
    for (const flag_argument *arg = args->flags; arg < args->flags + args->flag_count; arg++)
        if (arg->flag->is_output)
            TRY(check_not_scene_file(arg->flag, arg->value, scene, error));
    return LAMBERT_OK;
}

lambert_status check_generated_name(const arguments *args, const flag *which,
                                    const lambert_scene *scene, const char *path,
                                    lambert_error *error) {
    TRY(check_output(args, which, path, error));
    TRY(check_distinct(args, args->flag_count, which, path, error));
    return check_not_scene_file(which, path, scene, error);
}
