#include "base/paths.h"

#include "base/file.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

lambert_status path_resolve(arena *owner, const char *path, const char *name, char **result,
                            lambert_error *error) {
    bool absolute = name[0] == '/' || name[0] == '\\';
    size_t folder_length = absolute ? 0 : (size_t)(path_basename(path) - path);
    TRY(ALLOCATE(owner, *result, folder_length + strlen(name) + 1, error));
    memcpy(*result, path, folder_length);
    for (size_t i = 0; name[i]; i++)
        (*result)[folder_length + i] = (char)(name[i] == '\\' ? '/' : name[i]);
    return LAMBERT_OK;
}

const char *path_basename(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_leaf(const char *path) {
    for (const char *separator; (separator = strpbrk(path, "/\\"));)
        path = separator + 1;
    return path;
}

const char *path_extension(const char *path) {
    const char *dot = strrchr(path_basename(path), '.');
    return dot ? dot : "";
}

bool path_has_extension(const char *path, const char *extension) {
    return text_equal_nocase(path_extension(path), extension);
}

void path_stem_with(const char *path, const char *suffix, char name[PATH_MAX]) {
    const char *base = path_basename(path);
    size_t length = strlen(base) - strlen(path_extension(base));
    snprintf(name, PATH_MAX, "%.*s%s", (int)length, base, suffix);
}

lambert_status path_absolute(arena *owner, const char *path, char **absolute,
                             lambert_error *error) {
    char *folder, real[PATH_MAX];
    TRY(path_resolve(owner, path, ".", &folder, error));
    if (!realpath(folder, real))
        return text_copy(owner, path, absolute, error);
    buffer whole = {0};
    TRY(buffer_print(owner, &whole, error, "%s/%s", real[1] ? real : "", path_basename(path)));
    *absolute = whole.bytes;
    return LAMBERT_OK;
}

static bool is_link(const char *path) {
    struct stat info;
    return lstat(path, &info) == 0 && S_ISLNK(info.st_mode);
}

lambert_status path_relative(arena *owner, const char *from, const char *to,
                             const char **relative_path, lambert_error *error) {
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        if (from[i] == '/')
            shared = i + 1;
    *relative_path = to;
    if (shared <= 1 || is_link(from))
        return LAMBERT_OK;
    buffer relative = {0};
    for (const char *slash = from + shared; (slash = strchr(slash, '/')); slash++)
        TRY(buffer_print(owner, &relative, error, "../"));
    TRY(buffer_print(owner, &relative, error, "%s", to + shared));
    *relative_path = relative.bytes;
    return LAMBERT_OK;
}

/* Gives `leaf`, the last part of `path`, the letter case of its only match in the folder. */
static bool match_leaf_case(const char *path, char *leaf) {
    if (access(path, F_OK) == 0)
        return true;
    char folder[PATH_MAX], match[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(leaf - path), path);
    DIR *entries = opendir(folder);
    if (!entries)
        return false;
    size_t match_count = 0;
    /* NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this stream */
    for (const struct dirent *entry; (entry = readdir(entries));) {
        if (text_equal_nocase(entry->d_name, leaf) && match_count++ == 0)
            snprintf(match, sizeof match, "%s", entry->d_name);
    }
    closedir(entries);
    if (match_count == 1)
        memcpy(leaf, match, strlen(leaf));
    return match_count == 1;
}

bool path_correct_case(char *path) {
    if (file_exists(path))
        return true;
    for (char *leaf = path; *(leaf += strspn(leaf, "/"));) {
        char *end = leaf + strcspn(leaf, "/"), separator = *end;
        *end = '\0';
        bool is_there = match_leaf_case(path, leaf);
        *end = separator;
        if (!is_there)
            return false;
        leaf = end;
    }
    return file_exists(path);
}

bool is_same_file(const char *a, const char *b) {
    struct stat one, other;
    return stat(a, &one) == 0 && stat(b, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

lambert_status path_list_add(arena *owner, path_list *list, const char *path,
                             lambert_error *error) {
    TRY(text_own(owner, &path, error));
    return APPEND(owner, list->paths, list->count, error, path);
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

lambert_status path_list_add_matches(arena *owner, path_list *list, const char *pattern,
                                     lambert_error *error) {
    const char *leaf = path_basename(pattern);
    char path[PATH_MAX];
    int folder_length = (int)(leaf - pattern);
    snprintf(path, sizeof path, "%.*s.", folder_length, pattern);
    DIR *entries = opendir(path);
    if (!entries)
        return LAMBERT_OK;
    size_t first = list->count;
    lambert_status status = LAMBERT_OK;
    /* NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this stream */
    for (const struct dirent *entry; status == LAMBERT_OK && (entry = readdir(entries));) {
        snprintf(path, sizeof path, "%.*s%s", folder_length, pattern, entry->d_name);
        if (fnmatch(leaf, entry->d_name, FNM_PERIOD) == 0 && file_exists(path))
            status = path_list_add(owner, list, path, error);
    }
    closedir(entries);
    if (status == LAMBERT_OK && list->count > first)
        qsort(list->paths + first, list->count - first, sizeof *list->paths, compare_paths);
    return status;
}
