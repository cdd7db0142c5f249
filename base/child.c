#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for dladdr and closefrom
#include "base/child.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/paths.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* How often the child checks its limits, and the parent checks for cancellation. */
enum { TICK_MS = 20 };

/* The child's exit statuses. The last is the system's, for a program that it cannot load. */
enum { EXIT_CPU_LIMIT = 70, EXIT_MEMORY_LIMIT, EXIT_NO_MEMORY, EXIT_VERSION, EXIT_NOT_RUN = 127 };

enum { CHILD_SOCKET = STDERR_FILENO + 1 };

typedef struct request_head {
    child_limits limits;
    size_t size;
} request_head;

/* ---- Finding and starting the program ---- */

/* The file that holds this code. Its path may be relative to the working directory, so it is
 * resolved on loading, before the program can leave that directory. */
static char library_path[PATH_MAX];

__attribute__((constructor)) static void find_library(void) {
    Dl_info info;
    if (!dladdr(library_path, &info) || !strchr(info.dli_fname, '/') ||
        !realpath(info.dli_fname, library_path))
        *library_path = '\0';
}

static bool is_beside(const char *file, const char *folder, char path[PATH_MAX]) {
    int length = (int)(path_basename(file) - file);
    return length > 0 &&
           snprintf(path, PATH_MAX, "%.*s%s" CHILD_PROGRAM, length, file, folder) < PATH_MAX &&
           file_exists(path);
}

static bool find_program(char path[PATH_MAX]) {
    char own[PATH_MAX] = "";
    return is_beside(library_path, "lambert/", path) || is_beside(library_path, "", path) ||
           (readlink("/proc/self/exe", own, sizeof own - 1) > 0 && is_beside(own, "", path));
}

/* Returns 0 or an errno value. All signals are blocked, so that a terminal's reach only the parent,
 * which decides what they mean. */
static int spawn(child_process *child, char *path, int socket) {
    extern char **environ; // NOLINT(readability-redundant-declaration): only glibc declares it
    char version[] = LAMBERT_VERSION, *arguments[] = {path, (char *)child->job, version, NULL};
    posix_spawn_file_actions_t files;
    posix_spawnattr_t settings;
    sigset_t all;
    sigfillset(&all);
    int cause = posix_spawn_file_actions_init(&files);
    if (cause)
        return cause;
    cause = posix_spawn_file_actions_adddup2(&files, socket, CHILD_SOCKET);
    for (int stream = 0; stream < CHILD_SOCKET && !cause; stream++)
        cause = posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
    if (!cause && !(cause = posix_spawnattr_init(&settings))) {
        posix_spawnattr_setsigmask(&settings, &all);
        posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETSIGMASK);
        cause = posix_spawn(&child->id, path, &files, &settings, arguments, environ);
        posix_spawnattr_destroy(&settings);
    }
    posix_spawn_file_actions_destroy(&files);
    return cause;
}

static lambert_status start(child_process *child) {
    char path[PATH_MAX];
    if (!find_program(path))
        return FAIL(child->error, LAMBERT_BAD_INPUT,
                    "the program " CHILD_PROGRAM " is missing. It belongs beside %.1000s, or in a "
                    "folder \"lambert\" there",
                    *library_path ? library_path : "liblambert");
    int ends[2], cause = socketpair(AF_UNIX, SOCK_STREAM, 0, ends) ? errno : 0;
    if (!cause) {
        fcntl(ends[0], F_SETFD, FD_CLOEXEC);
        cause = spawn(child, path, ends[1]);
        close(ends[1]);
        if (cause)
            close(ends[0]);
    }
    if (cause)
        return FAIL(child->error,
                    cause == EACCES || cause == ENOEXEC ? LAMBERT_BAD_INPUT : LAMBERT_OUT_OF_MEMORY,
                    "%.1000s cannot be started: %s", path, strerror(cause));
    child->socket = ends[0];
    child->is_started = true;
    return LAMBERT_OK;
}

/* ---- The parent ---- */

/* The wait status stays 0 if the program reaps children itself, or ignores them. */
static bool has_ended(child_process *child, int wait_options) {
    while (child->id) {
        pid_t ended = waitpid(child->id, &child->wait_status, wait_options);
        if (ended == 0)
            return false;
        if (ended > 0 || errno != EINTR)
            child->id = 0;
    }
    return true;
}

static lambert_status fail_ended(child_process *child) {
    has_ended(child, 0);
    int code = WIFEXITED(child->wait_status) ? WEXITSTATUS(child->wait_status) : 0;
    bool was_killed = WIFSIGNALED(child->wait_status) && WTERMSIG(child->wait_status) == SIGKILL;
    if (was_killed || code == EXIT_NO_MEMORY)
        return FAIL(child->error, LAMBERT_OUT_OF_MEMORY, "%s ran out of memory%s", child->name,
                    was_killed ? ", or was killed" : "");
    if (code == EXIT_NOT_RUN || code == EXIT_VERSION)
        return FAIL(child->error, LAMBERT_BAD_INPUT, "the program " CHILD_PROGRAM " %s",
                    code == EXIT_VERSION ? "is not that of lambert " LAMBERT_VERSION
                                         : "cannot load the libraries that it needs");
    if (code == EXIT_MEMORY_LIMIT)
        return FAIL(child->error, LAMBERT_BAD_INPUT, "%s took more than %zu MiB", child->name,
                    child->max_bytes >> 20);
    return FAIL(child->error, LAMBERT_BAD_INPUT, "%s %s", child->name,
                code == EXIT_CPU_LIMIT ? "came to no end" : "crashed");
}

static lambert_status poll_cancelled(child_process *child) {
    if (now_s() < child->next_cancel_check_s)
        return LAMBERT_OK;
    child->next_cancel_check_s = now_s() + TICK_MS * 1e-3;
    return check_cancelled(child->listener, child->error);
}

/* Receives for POLLIN, and sends for POLLOUT. The socket may stay open after the child ends, since
 * another thread's child may have inherited it. */
static lambert_status transfer(child_process *child, short direction, char *bytes, size_t size) {
    while (size > 0) {
        TRY(poll_cancelled(child));
        ssize_t count = direction == POLLIN
                            ? recv(child->socket, bytes, size, MSG_DONTWAIT)
                            : send(child->socket, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (count > 0) {
            bytes += count;
            size -= (size_t)count;
        } else if (count == 0 || !child->id) {
            return fail_ended(child);
        } else if (!has_ended(child, WNOHANG)) {
            poll(&(struct pollfd){.fd = child->socket, .events = direction}, 1, TICK_MS);
        }
    }
    return LAMBERT_OK;
}

lambert_status child_receive(child_process *child, void *bytes, size_t size) {
    return transfer(child, POLLIN, bytes, size);
}

lambert_status child_post(child_process *child, const void *bytes, size_t size,
                          child_limits limits) {
    if (!child->is_started)
        TRY(start(child));
    child->max_bytes = limits.bytes < (double)(SIZE_MAX / 2) ? (size_t)limits.bytes : SIZE_MAX / 2;
    child->bytes_left = child->max_bytes;
    request_head head = {limits, size};
    TRY(transfer(child, POLLOUT, (char *)&head, sizeof head));
    return transfer(child, POLLOUT, (char *)bytes, size);
}

lambert_status child_await(child_process *child) {
    unsigned status;
    TRY(child_receive(child, &status, sizeof status));
    if (status == LAMBERT_OK)
        return LAMBERT_OK;
    TRY(child_receive(child, child->error->message, sizeof child->error->message));
    child->error->message[sizeof child->error->message - 1] = '\0';
    return status == LAMBERT_OUT_OF_MEMORY ? LAMBERT_OUT_OF_MEMORY : LAMBERT_BAD_INPUT;
}

lambert_status child_request(child_process *child, const void *bytes, size_t size,
                             child_limits limits) {
    TRY(child_post(child, bytes, size, limits));
    return child_await(child);
}

lambert_status child_receive_array(child_process *child, arena *owner, void *pointer, size_t count,
                                   size_t size) {
    if (count > child->bytes_left / size)
        return FAIL_GARBLED(child);
    child->bytes_left -= count * size;
    void *array = arena_allocate(owner, count + 1, size, child->error);
    memcpy(pointer, &array, sizeof array);
    return array ? child_receive(child, array, count * size) : LAMBERT_OUT_OF_MEMORY;
}

lambert_status child_receive_text(child_process *child, arena *owner, const char **text) {
    size_t length;
    *text = NULL;
    TRY(child_receive(child, &length, sizeof length));
    return length > 0 ? RECEIVE_ARRAY(child, owner, *text, length) : LAMBERT_OK;
}

void child_stop(child_process *child) {
    if (!child->is_started)
        return;
    if (!has_ended(child, WNOHANG))
        kill(child->id, SIGKILL);
    has_ended(child, 0);
    close(child->socket);
    child->is_started = false;
}

/* ---- The child ---- */

/* One for the process, since a signal handler reads it. */
static struct {
    pid_t parent;
    volatile child_limits ends_at;
    FILE *reply;
    bool has_replied;
} server;

/* The processor time so far, and the peak of resident memory. */
static child_limits usage(void) {
    struct rusage own;
    getrusage(RUSAGE_SELF, &own);
#ifndef __APPLE__
    own.ru_maxrss *= 1024;
#endif
    return (child_limits){clock_s(CLOCK_PROCESS_CPUTIME_ID), (double)own.ru_maxrss};
}

/* Runs while the child computes. One that waits for its parent sees the socket close instead. */
static void check_limits(int signal) {
    (void)signal;
    child_limits used = usage();
    if (used.cpu_s > server.ends_at.cpu_s || getppid() != server.parent)
        _exit(EXIT_CPU_LIMIT);
    if (used.bytes > server.ends_at.bytes)
        _exit(EXIT_MEMORY_LIMIT);
}

static void start_timer(void) {
    struct sigaction action = {.sa_handler = check_limits, .sa_flags = SA_RESTART};
    struct timeval tick = {.tv_usec = TICK_MS * 1000L};
    sigemptyset(&action.sa_mask);
    sigaddset(&action.sa_mask, SIGPROF);
    sigaction(SIGPROF, &action, NULL);
    sigprocmask(SIG_UNBLOCK, &action.sa_mask, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){tick, tick}, NULL);
}

/* The parent's pipes, sockets and locks must close when the parent closes them. */
static void close_inherited_files(void) {
#ifdef HAS_CLOSEFROM
    closefrom(CHILD_SOCKET + 1);
#else
    for (int other = CHILD_SOCKET + 1; other < 1 << 16; other++)
        close(other);
#endif
}

static void put(const void *bytes, size_t size) {
    if (size > 0 && fwrite(bytes, 1, size, server.reply) < size)
        _exit(0);
}

void child_send(const void *bytes, size_t size) {
    if (!server.has_replied)
        put(&(unsigned){LAMBERT_OK}, sizeof(unsigned));
    server.has_replied = true;
    put(bytes, size);
}

void child_send_text(const char *text) {
    size_t length = text ? strlen(text) : 0;
    child_send(&length, sizeof length);
    child_send(text, length);
}

static void answer(FILE *requests, request_head head, child_handler *handle) {
    child_limits used = usage();
    server.ends_at.cpu_s = used.cpu_s + head.limits.cpu_s;
    server.ends_at.bytes = used.bytes + head.limits.bytes;
    server.has_replied = false;
    arena memory = {0};
    lambert_error error = {0};
    buffer request = {.size = head.size};
    if (ALLOCATE(&memory, request.bytes, head.size + 1, &error) != LAMBERT_OK)
        _exit(EXIT_NO_MEMORY);
    if (fread(request.bytes, 1, head.size, requests) < head.size)
        _exit(0);
    unsigned status = handle(request, &memory, &error);
    if (status != LAMBERT_OK && server.has_replied)
        _exit(EXIT_NO_MEMORY);
    if (status != LAMBERT_OK) {
        put(&status, sizeof status);
        put(error.message, sizeof error.message);
    }
    fflush(server.reply);
    arena_release(&memory);
}

void child_serve(const char *version, child_handler *handle) {
    if (strcmp(version, LAMBERT_VERSION) != 0)
        _exit(EXIT_VERSION);
    close_inherited_files();
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    server.parent = getppid();
    server.ends_at = (child_limits){INFINITY, INFINITY};
    server.reply = fdopen(CHILD_SOCKET, "wb");
    FILE *requests = fdopen(CHILD_SOCKET, "rb");
    if (!server.reply || !requests)
        _exit(EXIT_NO_MEMORY);
    start_timer();
    for (request_head head; fread(&head, sizeof head, 1, requests) == 1;)
        answer(requests, head, handle);
    _exit(0);
}
