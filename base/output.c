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

/* The static functions here return 0 or an errno value. */

enum { MAX_LINKS_FOLLOWED = 40, MAX_TEMPORARY_NAMES = 1000 };

/* ---- Names ---- */

/* Turns `path` into that of `name` in the same folder. */
static int rename_leaf(char path[PATH_MAX], const char *name) {
    size_t start = name[0] == '/' ? 0 : (size_t)(path_basename(path) - path);
    if (start + strlen(name) >= PATH_MAX)
        return ENAMETOOLONG;
    memcpy(path + start, name, strlen(name) + 1);
    return 0;
}

/* Unlike realpath, this also follows a link to a file that is yet to be made. */
static int follow_links(const char *path, char target[PATH_MAX]) {
    target[0] = '\0';
    int cause = rename_leaf(target, path);
    for (int i = 0; i < MAX_LINKS_FOLLOWED && !cause; i++) {
        char link[PATH_MAX] = "";
        if (readlink(target, link, sizeof link - 1) < 0)
            return 0;
        cause = rename_leaf(target, link);
    }
    return cause ? cause : ELOOP;
}

typedef struct descriptor_name {
    char text[32];
} descriptor_name;

static descriptor_name name_of(int descriptor) {
    descriptor_name name;
    snprintf(name.text, sizeof name.text, "/proc/self/fd/%d", descriptor);
    return name;
}

/* The number at the end of a path such as /dev/fd/3, or -1. */
static int descriptor_named(const char *path) {
    const char *folder = strstr(path, "/fd/");
    return folder ? (int)strtol(folder + strlen("/fd/"), NULL, 10) : -1;
}

/* ---- Drafts ---- */

/* A file without a name vanishes with the process, however that ends. Linux has such files on its
 * local disks, and names them through /proc. */
static bool open_unnamed(atomic_file *draft) {
#ifdef O_TMPFILE
    char folder[PATH_MAX];
    memcpy(folder, draft->target, sizeof folder);
    if (!rename_leaf(folder, ".") && !access("/proc/self/fd", F_OK))
        draft->descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, draft->mode);
#endif
    return draft->descriptor >= 0;
}

/* Names the open file, or else opens a new one of that name. Not mkstemp: its files are private,
 * and the umask cannot be read without changing it. */
static int take_name(atomic_file *draft, const char *path) {
    if (draft->descriptor >= 0) {
        descriptor_name own = name_of(draft->descriptor);
        return linkat(AT_FDCWD, own.text, AT_FDCWD, path, AT_SYMLINK_FOLLOW) ? errno : 0;
    }
    draft->descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, draft->mode);
    return draft->descriptor < 0 ? errno : 0;
}

static int take_temporary_name(atomic_file *draft) {
    char path[PATH_MAX];
    memcpy(path, draft->target, sizeof path);
    int cause = EEXIST;
    for (int i = 0; i < MAX_TEMPORARY_NAMES && cause == EEXIST; i++) {
        char name[64];
        snprintf(name, sizeof name, ".lambert-%ld-%d.tmp", (long)getpid(), i);
        cause = rename_leaf(path, name) ? ENAMETOOLONG : take_name(draft, path);
    }
    if (!cause)
        memcpy(draft->temporary, path, sizeof path);
    return cause;
}

static int open_beside_target(atomic_file *draft) {
    return open_unnamed(draft) ? 0 : take_temporary_name(draft);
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

/* A closed pipe or a limit on file size must not end the program with a signal. One that the
 * program has blocked itself is left pending for it. */
static int write_quietly(int descriptor, const char *bytes, size_t size) {
    sigset_t endings, before, pending;
    sigemptyset(&endings);
    sigaddset(&endings, SIGPIPE);
    sigaddset(&endings, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &endings, &before);
    int cause = write_all(descriptor, bytes, size);
    int raised = cause == EPIPE ? SIGPIPE : SIGXFSZ;
    if (cause && !sigismember(&before, raised) && !sigpending(&pending) &&
        sigismember(&pending, raised))
        sigwait(&endings, &raised);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return cause;
}

/* The last step that needs room: a network's disk may say only at close() that it is full. */
static int seal(atomic_file *draft) {
    int cause = *draft->target && !*draft->temporary ? take_temporary_name(draft) : 0;
    /* Else a power cut could leave neither the old file nor the new. Some disks cannot sync. */
    if (!cause && draft->replaces && fsync(draft->descriptor) && errno != EINVAL)
        cause = errno;
    if (close(draft->descriptor) && !cause)
        cause = errno;
    draft->descriptor = -1;
    return cause;
}

static int publish(atomic_file *draft) {
    if (*draft->target && rename(draft->temporary, draft->target))
        return errno;
    *draft->temporary = '\0';
    return 0;
}

/* Removes whatever is left of it. */
static void discard(const atomic_file *draft) {
    if (draft->descriptor >= 0)
        close(draft->descriptor);
    if (*draft->temporary)
        unlink(draft->temporary);
}

static lambert_status check_written(const char *path, int cause, lambert_error *error) {
    if (cause)
        return FAIL(error, LAMBERT_WRITE_FAILED, "%s: cannot write: %s", path, strerror(cause));
    return LAMBERT_OK;
}

static atomic_file draft_for(const char *path) {
    return (atomic_file){.path = path, .mode = 0666, .descriptor = -1};
}

lambert_status atomic_file_begin(atomic_file *draft, const char *path, lambert_error *error) {
    *draft = draft_for(path);
    int cause = rename_leaf(draft->target, path);
    return check_written(path, cause ? cause : open_beside_target(draft), error);
}

lambert_status atomic_file_append(atomic_file *draft, const void *bytes, size_t size,
                                  lambert_error *error) {
    return check_written(draft->path, write_quietly(draft->descriptor, bytes, size), error);
}

lambert_status atomic_file_end(atomic_file *draft, lambert_status status, lambert_error *error) {
    if (status == LAMBERT_OK) {
        int cause = seal(draft);
        status = check_written(draft->path, cause ? cause : publish(draft), error);
    }
    discard(draft);
    return status;
}

/* ---- Outputs ---- */

/* `old` is NULL if there is no file yet. */
static int open_replacement(atomic_file *draft, const struct stat *old) {
    if (old && access(draft->path, W_OK))
        return errno;
    draft->replaces = old != NULL;
    if (old)
        draft->mode = old->st_mode & 0777;
    int cause = follow_links(draft->path, draft->target);
    if (!cause)
        cause = open_beside_target(draft);
    if (!cause && old) /* undoes the umask, where the disk has permissions */
        (void)fchmod(draft->descriptor, draft->mode);
    return cause;
}

static int write_directly(atomic_file *draft, int descriptor) {
    draft->descriptor = descriptor;
    return descriptor < 0 ? errno : 0;
}

static bool is_open_as(const struct stat *file, int descriptor) {
    struct stat info;
    return !fstat(descriptor, &info) && info.st_dev == file->st_dev && info.st_ino == file->st_ino;
}

static int open_output(atomic_file *draft) {
    struct stat old;
    if (!*draft->path)
        return ENOENT;
    if (stat(draft->path, &old))
        return open_replacement(draft, NULL);
    /* /dev/stdout or /dev/fd/3 may lead to a log file, which must be continued and not replaced. */
    int streams[] = {STDOUT_FILENO, STDERR_FILENO, descriptor_named(draft->path)};
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        if (is_open_as(&old, streams[i]) && (fcntl(streams[i], F_GETFL) & O_ACCMODE) != O_RDONLY)
            return write_directly(draft, fcntl(streams[i], F_DUPFD_CLOEXEC, 0));
    if (!S_ISREG(old.st_mode))
        return write_directly(draft, open(draft->path, O_WRONLY | O_CLOEXEC));
    return open_replacement(draft, &old);
}

lambert_status atomic_file_begin_output(atomic_file *draft, const char *path,
                                        lambert_error *error) {
    *draft = draft_for(path);
    return check_written(path, open_output(draft), error);
}

static lambert_status write_drafts(const file_contents *files, atomic_file *drafts, size_t count,
                                   lambert_error *error) {
    for (size_t i = 0; i < count; i++) {
        TRY(atomic_file_begin_output(&drafts[i], files[i].path, error));
        TRY(atomic_file_append(&drafts[i], files[i].bytes, files[i].size, error));
    }
    for (atomic_file *draft = drafts; draft < drafts + count; draft++)
        TRY(check_written(draft->path, seal(draft), error));
    for (atomic_file *draft = drafts; draft < drafts + count; draft++)
        TRY(check_written(draft->path, publish(draft), error));
    return LAMBERT_OK;
}

lambert_status files_write(const file_contents *files, size_t count, lambert_error *error) {
    if (count > MAX_FILES_TOGETHER)
        return FAIL(error, LAMBERT_BAD_INPUT, "%zu files cannot be replaced together", count);
    atomic_file drafts[MAX_FILES_TOGETHER];
    for (size_t i = 0; i < count; i++)
        drafts[i] = draft_for(files[i].path);
    lambert_status status = write_drafts(files, drafts, count, error);
    for (size_t i = 0; i < count; i++)
        discard(&drafts[i]);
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
