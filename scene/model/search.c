/* Finds the files that a model names, even if its paths are those of another machine, and the
 * package that it belongs to. */
#include "scene/model/model.h"

#include "base/file.h"
#include "base/numbers.h"
#include "base/paths.h"
#include "base/text.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void decode_uri(char *uri) {
    static const char hex[] = "0123456789abcdefABCDEF";
    for (const char *from = uri; (*uri = *from); uri++, from++) {
        if (*from == '%' && strspn(from + 1, hex) >= 2) {
            *uri = (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16);
            from += 2;
        }
    }
}

static lambert_status try_suffixes(arena *owner, const char *path, const char *name, char **found,
                                   lambert_error *error) {
    static const char *const folders[] = {
        "", "textures/", "images/", "../textures/", "../images/", "../materials/textures/", "../"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        for (const char *end = name; *end; end += strspn(end, "/\\")) {
            /* The folder above holds other models' files, so only a path with a folder counts. */
            if (strcmp(folders[i], "../") == 0 && !strpbrk(end, "/\\"))
                break;
            char trial[PATH_MAX];
            snprintf(trial, sizeof trial, "%s%s", folders[i], end);
            TRY(path_resolve(owner, path, trial, found, error));
            if (path_correct_case(*found))
                return LAMBERT_OK;
            end += strcspn(end, "/\\");
        }
    }
    *found = NULL;
    return LAMBERT_OK;
}

lambert_status search_beside(arena *owner, const char *path, const char *name, char **found,
                             lambert_error *error) {
    *found = NULL;
    if (strlen(name) >= PATH_MAX)
        return LAMBERT_OK;
    name += strncmp(name, "file://", strlen("file://")) == 0 ? strlen("file://") : 0;
    TRY(try_suffixes(owner, path, name, found, error));
    if (*found)
        return LAMBERT_OK;

    /* Unpacking an archive turns a Latin-1 name into UTF-8, but not the file that mentions it. */
    char *decoded;
    TRY(ALLOCATE(owner, decoded, 2 * strlen(name) + 1, error));
    text_sanitise(name, decoded, 2 * strlen(name) + 1);
    decode_uri(decoded);
    return strcmp(decoded, name) == 0 ? LAMBERT_OK
                                      : try_suffixes(owner, path, decoded, found, error);
}

/* ---- Packages of Gazebo and ROS ---- */

enum { MAX_MANIFEST_BYTES = 1 << 20 };

/* Beyond this tilt, in radians, z is no longer the most upright axis. */
#define MAX_TILT (PI / 4)

/* Whether the <visual> or <collision> that first names a mesh rolls or pitches it. */
static bool is_tilted_in(const char *sdf, const char *name) {
    const char *use = strstr(sdf, name), *pose = NULL;
    for (const char *tag = sdf; use && (tag = strchr(tag, '<')) && ++tag < use;)
        if (text_after(tag, "pose"))
            pose = strchr(tag, '>');
        else if (text_after(tag, "visual") || text_after(tag, "collision"))
            pose = NULL;
    enum { ROLL = 3, PITCH, POSE_FIELDS = 6 };
    char row[256];
    number_field fields[POSE_FIELDS];
    snprintf(row, sizeof row, "%.*s", pose ? (int)strcspn(pose + 1, "<") : 0, pose ? pose + 1 : "");
    for (char *line_end; (line_end = strpbrk(row, "\r\n"));)
        *line_end = ' ';
    return numbers_split(row, fields, POSE_FIELDS) == POSE_FIELDS &&
           cos(fields[ROLL].value) * cos(fields[PITCH].value) < cos(MAX_TILT);
}

/* Leaves `*text` NULL if a package has no such file. */
static lambert_status read_beside(arena *scratch, const char *package, const char *name,
                                  char **text, lambert_error *error) {
    char *path;
    buffer file = {0};
    TRY(path_resolve(scratch, package, name, &path, error));
    if (file_exists(path))
        TRY(file_read(scratch, path, MAX_MANIFEST_BYTES, &file, error));
    *text = file.bytes;
    return LAMBERT_OK;
}

/* The text of the last <sdf> in a model.config, which may be NULL. */
static const char *cut_sdf_name(char *config) {
    char *end = NULL;
    for (char *next = config; next && (next = strstr(next, "</sdf>")); next++)
        end = next;
    if (!end)
        return "model.sdf";
    *end = '\0';
    char *start = strrchr(config, '>');
    return text_trim(start ? start + 1 : config);
}

lambert_status is_z_up_by_package(arena *scratch, const char *path, bool *is_z_up,
                                  lambert_error *error) {
    char *package, *config, *sdf, *ros_manifest, *meshes = NULL;
    *is_z_up = false;
    TRY(path_absolute(scratch, path, &package, error));
    for (char *next = package; (next = strstr(next, "/meshes/")); next++)
        meshes = next;
    if (!meshes)
        return LAMBERT_OK;
    meshes[1] = '\0';
    TRY(read_beside(scratch, package, "package.xml", &ros_manifest, error));
    TRY(read_beside(scratch, package, "model.config", &config, error));
    TRY(read_beside(scratch, package, cut_sdf_name(config), &sdf, error));
    *is_z_up = sdf ? !is_tilted_in(sdf, meshes + strlen("/meshes")) : ros_manifest != NULL;
    return LAMBERT_OK;
}
