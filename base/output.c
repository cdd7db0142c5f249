#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for O_TMPFILE
#include "base/output.h"

#include "base/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Static functions that return an int return 0 or an errno value. */

enum { MAX_LINKS_FOLLOWED = 40, MAX_TEMPORARY_NAMES = 1000 };

/* ---- Names ---- */

/* Replaces the last part of `path` with `name`, or all of it if `name` is absolute. */
static int replace_basename(char path[PATH_MAX], const char *name) {
    size_t start = name[0] == '/' ? 0 : (size_t)(path_basename(path) - path);
    if (start + strlen(name) >= PATH_MAX)
        return ENAMETOOLONG;
    memcpy(path + start, name, strlen(name) + 1);
    return 0;
}

/* Unlike realpath, this also follows a link to a file that is yet to be made. */
static int follow_links(const char *path, char target[PATH_MAX]) {
    target[0] = '\0';
    int cause = replace_basename(target, path);
    for (int i = 0; i < MAX_LINKS_FOLLOWED && !cause; i++) {
        char link[PATH_MAX] = "";
        if (readlink(target, link, sizeof link - 1) < 0)
            return 0;
        cause = replace_basename(target, link);
    }
    return cause ? cause : ELOOP;
}

/* The number at the end of a path such as /dev/fd/3, or -1. */
static int descriptor_from_path(const char *path) {
    const char *folder = strstr(path, "/fd/");
    return folder ? (int)strtol(folder + strlen("/fd/"), NULL, 10) : -1;
}

/* ---- Atomic files ---- */

/* Opens a file without a name, which vanishes however the process ends. Linux has such files on
 * local disks, and can name them through /proc. */
static bool open_unnamed(atomic_file *file) {
#ifdef O_TMPFILE
    char folder[PATH_MAX];
    memcpy(folder, file->target, sizeof folder);
    if (!replace_basename(folder, ".") && !access("/proc/self/fd", F_OK))
        file->descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, file->mode);
#endif
    return file->descriptor >= 0;
}

/* Links the open file to `path`, or else creates a file there. mkstemp would make the file private,
 * and the umask cannot be read without changing it. */
static int link_or_create(atomic_file *file, const char *path) {
    if (file->descriptor >= 0) {
        char own[32];
        snprintf(own, sizeof own, "/proc/self/fd/%d", file->descriptor);
        return linkat(AT_FDCWD, own, AT_FDCWD, path, AT_SYMLINK_FOLLOW) ? errno : 0;
    }
    file->descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, file->mode);
    return file->descriptor < 0 ? errno : 0;
}

static int create_temporary_name(atomic_file *file) {
    char path[PATH_MAX];
    memcpy(path, file->target, sizeof path);
    int cause = EEXIST;
    for (int i = 0; i < MAX_TEMPORARY_NAMES && cause == EEXIST; i++) {
        char name[64];
        snprintf(name, sizeof name, ".lambert-%ld-%d.tmp", (long)getpid(), i);
        cause = replace_basename(path, name) ? ENAMETOOLONG : link_or_create(file, path);
    }
    if (!cause)
        memcpy(file->temporary, path, sizeof path);
    return cause;
}

static int open_beside_target(atomic_file *file) {
    return open_unnamed(file) ? 0 : create_temporary_name(file);
}

static int write_all(int descriptor, const char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = write(descriptor, bytes + done, size - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

/* Writes without letting SIGPIPE or SIGXFSZ end the program. A signal that the program has blocked
 * itself stays pending. */
static int write_without_signals(int descriptor, const char *bytes, size_t size) {
    sigset_t signals, before, pending;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals, &before);
    int cause = write_all(descriptor, bytes, size);
    int raised = cause == EPIPE ? SIGPIPE : SIGXFSZ;
    if (cause && !sigismember(&before, raised) && !sigpending(&pending) &&
        sigismember(&pending, raised))
        sigwait(&signals, &raised);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return cause;
}

/* The last step that can run out of space: a network disk may report that only at close(). */
static int sync_and_close(atomic_file *file) {
    int cause = *file->target && !*file->temporary ? create_temporary_name(file) : 0;
    /* Without fsync, a power cut could leave neither the old file nor the new. Some disks cannot
     * sync. */
    if (!cause && file->replaces && fsync(file->descriptor) && errno != EINVAL)
        cause = errno;
    if (close(file->descriptor) && !cause)
        cause = errno;
    file->descriptor = -1;
    return cause;
}

static int rename_to_target(atomic_file *file) {
    if (*file->target && rename(file->temporary, file->target))
        return errno;
    *file->temporary = '\0';
    return 0;
}

/* Closes the file, and removes its temporary name if it still has one. */
static void discard(const atomic_file *file) {
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (*file->temporary)
        unlink(file->temporary);
}

static lambert_status check_written(const char *path, int cause, lambert_error *error) {
    if (cause)
        return FAIL(error, LAMBERT_WRITE_FAILED, "%s: cannot write: %s", path, strerror(cause));
    return LAMBERT_OK;
}

static atomic_file unopened_file(const char *path) {
    return (atomic_file){.path = path, .mode = 0666, .descriptor = -1};
}

lambert_status atomic_file_begin(atomic_file *file, const char *path, lambert_error *error) {
    *file = unopened_file(path);
    int cause = replace_basename(file->target, path);
    return check_written(path, cause ? cause : open_beside_target(file), error);
}

lambert_status atomic_file_append(atomic_file *file, const void *bytes, size_t size,
                                  lambert_error *error) {
    return check_written(file->path, write_without_signals(file->descriptor, bytes, size), error);
}

lambert_status atomic_file_end(atomic_file *file, lambert_status status, lambert_error *error) {
    if (status == LAMBERT_OK) {
        int cause = sync_and_close(file);
        status = check_written(file->path, cause ? cause : rename_to_target(file), error);
    }
    discard(file);
    return status;
}

/* ---- Outputs ---- */

/* Opens a file that will replace `old`, which is NULL if there is no file yet. */
static int open_replacement(atomic_file *file, const struct stat *old) {
    if (old && access(file->path, W_OK))
        return errno;
    file->replaces = old != NULL;
    if (old)
        file->mode = old->st_mode & 0777;
    int cause = follow_links(file->path, file->target);
    if (!cause)
        cause = open_beside_target(file);
    if (!cause && old) /* undoes the umask, where the disk has permissions */
        (void)fchmod(file->descriptor, file->mode);
    return cause;
}

static int use_descriptor(atomic_file *file, int descriptor) {
    file->descriptor = descriptor;
    return descriptor < 0 ? errno : 0;
}

static bool is_open_as(const struct stat *file, int descriptor) {
    struct stat info;
    return !fstat(descriptor, &info) && info.st_dev == file->st_dev && info.st_ino == file->st_ino;
}

static int open_output(atomic_file *file) {
    struct stat old;
    if (!*file->path)
        return ENOENT;
    if (stat(file->path, &old))
        return open_replacement(file, NULL);
    /* /dev/stdout or /dev/fd/3 may lead to a log file, which must be continued and not replaced. */
    int streams[] = {STDOUT_FILENO, STDERR_FILENO, descriptor_from_path(file->path)};
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        if (is_open_as(&old, streams[i]) && (fcntl(streams[i], F_GETFL) & O_ACCMODE) != O_RDONLY)
            return use_descriptor(file, fcntl(streams[i], F_DUPFD_CLOEXEC, 0));
    if (!S_ISREG(old.st_mode))
        return use_descriptor(file, open(file->path, O_WRONLY | O_CLOEXEC));
    return open_replacement(file, &old);
}

lambert_status atomic_file_begin_output(atomic_file *file, const char *path, lambert_error *error) {
    *file = unopened_file(path);
    return check_written(path, open_output(file), error);
}

static lambert_status write_files(const file_contents *files, atomic_file *outputs, size_t count,
                                  lambert_error *error) {
    for (size_t i = 0; i < count; i++) {
        TRY(atomic_file_begin_output(&outputs[i], files[i].path, error));
        TRY(atomic_file_append(&outputs[i], files[i].bytes, files[i].size, error));
    }
    for (atomic_file *file = outputs; file < outputs + count; file++)
        TRY(check_written(file->path, sync_and_close(file), error));
    for (atomic_file *file = outputs; file < outputs + count; file++)
        TRY(check_written(file->path, rename_to_target(file), error));
    return LAMBERT_OK;
}

lambert_status files_write(const file_contents *files, size_t count, lambert_error *error) {
    if (count > MAX_FILES_TOGETHER)
        return FAIL(error, LAMBERT_BAD_INPUT, "%zu files cannot be replaced together", count);
    atomic_file outputs[MAX_FILES_TOGETHER];
    for (size_t i = 0; i < count; i++)
        outputs[i] = unopened_file(files[i].path);
    lambert_status status = write_files(files, outputs, count, error);
    for (size_t i = 0; i < count; i++)
        discard(&outputs[i]);
    return status;
}

lambert_status lambert_write_file(const char *path, const void *bytes, size_t size,
                                  lambert_error *error) {
    return files_write(&(file_contents){path, bytes, size}, 1, error);
}

/* ---- Folders ---- */

static int make_folders(const char *path) {
    char start[PATH_MAX];
    for (size_t end = 0; path[end];) {
        end += strspn(path + end, "/");
        end += strcspn(path + end, "/");
        if (end >= PATH_MAX)
            return ENAMETOOLONG;
        snprintf(start, sizeof start, "%.*s", (int)end, path);
        if (mkdir(start, 0777) && errno != EEXIST)
            return errno;
    }
    return 0;
}

lambert_status folder_create(const char *path, lambert_error *error) {
    return check_written(path, make_folders(path), error);
}
