/* Injects a full disk where a file is created, written, linked or closed. */
#include "tests/faults/hooks/hooks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_DESCRIPTORS = 64 };

size_t open_descriptors(void) {
    size_t count = 0;
    for (int descriptor = 0; descriptor < MAX_DESCRIPTORS; descriptor++)
        count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}

static bool is_full(const void *caller) {
    return fault_inject(FAULT_FULL_DISK, caller) || fault_inject(FAULT_FULL_NFS, caller);
}

static int fail_with(int cause) {
    errno = cause;
    return -1;
}

static bool is_written_file(int descriptor) {
    struct stat info;
    return !fstat(descriptor, &info) && S_ISREG(info.st_mode) &&
           (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_WRONLY;
}

int open(const char *file, int oflag, ...) {
    FIND_REAL(open);
    bool is_unnamed = (oflag & O_TMPFILE) == O_TMPFILE;
    if (!is_unnamed && !(oflag & O_CREAT))
        return real(file, oflag);
    va_list rest;
    va_start(rest, oflag);
    mode_t mode = va_arg(rest, mode_t);
    va_end(rest);
    if (is_unnamed && fault_kind() == FAULT_FULL_NFS)
        return fail_with(EOPNOTSUPP);
    return is_full(CALLER) ? fail_with(ENOSPC) : real(file, oflag, mode);
}

/* Writes only half of the bytes, so that a failure can follow a partial write. */
ssize_t write(int fd, const void *buf, size_t n) {
    FIND_REAL(write);
    if (!is_our_call(CALLER) || !is_written_file(fd))
        return real(fd, buf, n);
    return is_full(CALLER) ? fail_with(ENOSPC) : real(fd, buf, n > 16 ? n / 2 : n);
}

int linkat(int fromfd, const char *from, int tofd, const char *to, int flags) {
    FIND_REAL(linkat);
    return is_full(CALLER) ? fail_with(ENOSPC) : real(fromfd, from, tofd, to, flags);
}

int close(int fd) {
    FIND_REAL(close);
    bool fails = is_our_call(CALLER) && is_written_file(fd) && is_full(CALLER);
    int result = real(fd);
    return fails ? fail_with(ENOSPC) : result;
}
