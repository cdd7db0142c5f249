/* The child is forked without exec, so that the library needs no helper program. It relies on
 * malloc and threads, which the C libraries of Linux, macOS and the BSDs keep usable after a fork.
 * Any other lock held at the fork stays held in the child, so a deadlocked child is replaced. */
#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for closefrom
#include "base/child.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* How often the child checks its limits, and the parent checks for cancellation. */
enum { TICK_MS = 20 };

/* The child's exit statuses. */
enum { EXIT_CRASHED = 70, EXIT_CPU_LIMIT, EXIT_IDLE_LIMIT, EXIT_MEMORY_LIMIT, EXIT_NO_RESOURCES };

enum { CHILD_PIPE = STDERR_FILENO + 1 };

/* How long the first child may be idle, and the factor by which that grows with each retry. */
#define FIRST_IDLE_LIMIT_S 0.1
#define IDLE_LIMIT_GROWTH 1.5

struct child_channel {
    const child_job *job;
    lambert_error *error;
    int descriptor;
    size_t rounds_left;
    double idle_limit_s;

    pid_t parent;
    FILE *out; /* NULL in the parent */

    pid_t child;     /* 0 once the child is known to have ended */
    int wait_status; /* stays 0 if the program reaps children itself, or ignores them */
    bool ended_early;
    const lambert_listener *listener;
    double next_cancel_check_s;
    size_t bytes_left;
};

/* ---- The child ---- */

static void exit_crashed(void) {
    _exit(EXIT_CRASHED);
}

static void on_crash(int signal) {
    (void)signal;
    exit_crashed();
}

/* Turns a crash into a plain exit, with no handler of the program's and no core dump. All other
 * signals stay blocked. */
static void catch_crashes(stack_t signal_stack) {
    static const int crashes[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP};
    struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_ONSTACK};
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(crashes); i++) {
        sigaction(crashes[i], &action, NULL);
        sigaddset(&action.sa_mask, crashes[i]);
    }
    sigaltstack(&signal_stack, NULL);
    pthread_sigmask(SIG_UNBLOCK, &action.sa_mask, NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
}

/* Closes every inherited descriptor, so that the program's pipes, sockets and locks close when it
 * closes them. */
static void keep_only_pipe(int descriptor) {
    dup2(descriptor, CHILD_PIPE);
    for (int stream = 0; stream < CHILD_PIPE; stream++)
        close(stream);
#ifdef HAS_CLOSEFROM
    closefrom(CHILD_PIPE + 1);
#else
    for (int other = CHILD_PIPE + 1; other < 1 << 16; other++)
        close(other);
#endif
}

static size_t peak_bytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
    return (size_t)usage.ru_maxrss;
#else
    return (size_t)usage.ru_maxrss << 10;
#endif
}

static bool waits_for_parent(const child_channel *channel) {
    return poll(&(struct pollfd){.fd = channel->descriptor, .events = POLLOUT}, 1, 0) == 0;
}

typedef struct watchdog {
    const child_channel *channel;
    size_t inherited_bytes;
} watchdog;

/* The watchdog thread. Idle time is counted in ticks, so that time in a stopped process does not
 * count. The idle limit grows with the CPU time that a retry would lose. */
static void *run_watchdog(void *argument) {
    const watchdog *w = argument;
    const child_job *job = w->channel->job;
    double idle_s = 0, idle_since_cpu_s = 0;
    while (getppid() == w->channel->parent) {
        poll(NULL, 0, TICK_MS);
        double cpu_s = clock_s(CLOCK_PROCESS_CPUTIME_ID) - clock_s(CLOCK_THREAD_CPUTIME_ID);
        idle_s += TICK_MS * 1e-3;
        if (cpu_s > idle_since_cpu_s + 1e-3 || waits_for_parent(w->channel)) {
            idle_s = 0;
            idle_since_cpu_s = cpu_s;
        }
        if (cpu_s > job->max_cpu_s)
            _exit(EXIT_CPU_LIMIT);
        if (idle_s > w->channel->idle_limit_s + cpu_s)
            _exit(EXIT_IDLE_LIMIT);
        if (peak_bytes() - w->inherited_bytes > job->max_bytes)
            _exit(EXIT_MEMORY_LIMIT);
    }
    _exit(EXIT_CRASHED);
}

/* Transfers a round's status, then its result or its error. Runs in both processes. */
static lambert_status transfer_result(child_channel *channel, unsigned status) {
    TRY(child_transfer(channel, &status, sizeof status));
    if (status == LAMBERT_OK)
        return channel->job->transfer(channel, channel->job->data);
    TRY(child_transfer(channel, channel->error->message, sizeof channel->error->message));
    channel->error->message[sizeof channel->error->message - 1] = '\0';
    return status == LAMBERT_OUT_OF_MEMORY ? LAMBERT_OUT_OF_MEMORY : LAMBERT_BAD_INPUT;
}

static _Noreturn void run_child(child_channel *channel, int descriptor) {
    char signal_stack[1 << 15]; /* for on_crash, after endless recursion */
    keep_only_pipe(descriptor);
    channel->descriptor = CHILD_PIPE;
    channel->error = &(lambert_error){0};
    catch_crashes((stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack});
    watchdog limits = {channel, peak_bytes()};
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_watchdog, &limits) || atexit(exit_crashed) ||
        !(channel->out = fdopen(channel->descriptor, "wb")))
        _exit(EXIT_NO_RESOURCES);
    lambert_status status = LAMBERT_OK;
    for (; channel->rounds_left > 0 && status == LAMBERT_OK; channel->rounds_left--) {
        status = transfer_result(channel, channel->job->work(channel->job->data, channel->error));
        fflush(channel->out);
    }
    _exit(0);
}

/* ---- The parent ---- */

static bool has_ended(child_channel *channel) {
    if (channel->child && waitpid(channel->child, &channel->wait_status, WNOHANG) != 0)
        channel->child = 0;
    return !channel->child;
}

static void reap(child_channel *channel) {
    while (channel->child && waitpid(channel->child, &channel->wait_status, 0) < 0 &&
           errno == EINTR)
        continue;
    channel->child = 0;
}

static int exit_status_of(const child_channel *channel) {
    return WIFEXITED(channel->wait_status) ? WEXITSTATUS(channel->wait_status) : EXIT_CRASHED;
}

static lambert_status fail_ended(child_channel *channel) {
    reap(channel);
    channel->ended_early = true;
    const child_job *job = channel->job;
    int code = exit_status_of(channel);
    bool was_killed =
        WIFSIGNALED(channel->wait_status) && WTERMSIG(channel->wait_status) == SIGKILL;
    if (was_killed || code == EXIT_NO_RESOURCES)
        return FAIL(channel->error, LAMBERT_OUT_OF_MEMORY, "%s ran out of memory%s", job->name,
                    was_killed ? ", or was killed" : "");
    if (code == EXIT_MEMORY_LIMIT)
        return FAIL(channel->error, LAMBERT_BAD_INPUT, "%s took more than %zu MiB", job->name,
                    job->max_bytes >> 20);
    return FAIL(channel->error, LAMBERT_BAD_INPUT, "%s %s", job->name,
                code == EXIT_CPU_LIMIT || code == EXIT_IDLE_LIMIT ? "came to no end" : "crashed");
}

static lambert_status poll_cancelled(child_channel *channel) {
    if (now_s() < channel->next_cancel_check_s)
        return LAMBERT_OK;
    channel->next_cancel_check_s = now_s() + TICK_MS * 1e-3;
    return check_cancelled(channel->listener, channel->error);
}

/* Reads from the child. The pipe may stay open after the child ends, since a fork of the program's
 * own may have copied it. */
static lambert_status receive(child_channel *channel, char *to, size_t size) {
    while (size > 0) {
        TRY(poll_cancelled(channel));
        ssize_t count = read(channel->descriptor, to, min_size(size, 1 << 20));
        if (count > 0) {
            to += count;
            size -= (size_t)count;
        } else if (count == 0 || !channel->child) {
            return fail_ended(channel);
        } else if (!has_ended(channel)) {
            poll(&(struct pollfd){.fd = channel->descriptor, .events = POLLIN}, 1, TICK_MS);
        }
    }
    return LAMBERT_OK;
}

/* Forks the child. Returns only in the parent, with 0 or an errno value. */
static int start_child(child_channel *channel) {
    int ends[2];
    if (pipe(ends))
        return errno;
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    channel->child = fork();
    if (channel->child == 0)
        run_child(channel, ends[1]);
    int cause = channel->child < 0 ? errno : 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    close(ends[1]);
    if (cause)
        close(ends[0]);
    channel->descriptor = ends[0];
    return cause;
}

/* Whether the child is worth retrying. If the program reaps children itself, the exit status is
 * lost, and an early end gets a few retries. */
static bool was_stuck(const child_channel *channel) {
    return exit_status_of(channel) == EXIT_IDLE_LIMIT ||
           (channel->ended_early && channel->wait_status == 0 && channel->idle_limit_s < 1);
}

static lambert_status run_attempt(child_channel *channel) {
    int cause = start_child(channel);
    if (cause)
        return FAIL(channel->error, LAMBERT_OUT_OF_MEMORY, "no room for a process to run %s in: %s",
                    channel->job->name, strerror(cause));
    lambert_status status = LAMBERT_OK;
    while (channel->rounds_left > 0 &&
           (status = transfer_result(channel, LAMBERT_OK)) == LAMBERT_OK)
        channel->rounds_left--;
    if (!has_ended(channel))
        kill(channel->child, SIGKILL);
    reap(channel);
    close(channel->descriptor);
    return status;
}

lambert_status child_run(const child_job *job, const lambert_listener *listener,
                         lambert_error *error) {
    child_channel channel = {job,
                             error,
                             .rounds_left = job->round_count,
                             .idle_limit_s = FIRST_IDLE_LIMIT_S,
                             .parent = getpid(),
                             .listener = listener,
                             .bytes_left = job->max_bytes};
    for (;;) {
        channel.wait_status = 0;
        channel.ended_early = false;
        lambert_status status = run_attempt(&channel);
        channel.idle_limit_s *= IDLE_LIMIT_GROWTH;
        if (status != LAMBERT_BAD_INPUT || !was_stuck(&channel) ||
            channel.idle_limit_s > job->max_idle_s)
            return status;
    }
}

/* ---- Both ---- */

lambert_status child_transfer(child_channel *channel, void *bytes, size_t size) {
    if (!channel->out)
        return receive(channel, bytes, size);
    if (fwrite(bytes, 1, size, channel->out) < size)
        exit_crashed();
    return LAMBERT_OK;
}

lambert_status child_transfer_array(child_channel *channel, arena *owner, void *pointer,
                                    size_t count, size_t size) {
    void *array;
    memcpy(&array, pointer, sizeof array);
    char is_present = (char)(array != NULL);
    TRY(child_transfer(channel, &is_present, sizeof is_present));
    if (!channel->out) {
        if (is_present && count > channel->bytes_left / size)
            return FAIL(channel->error, LAMBERT_BAD_INPUT, "%s gave a garbled result",
                        channel->job->name);
        channel->bytes_left -= is_present ? count * size : 0;
        array = is_present ? arena_allocate(owner, count + 1, size, channel->error) : NULL;
        memcpy(pointer, &array, sizeof array);
        if (is_present && !array)
            return LAMBERT_OUT_OF_MEMORY;
    }
    return is_present ? child_transfer(channel, array, count * size) : LAMBERT_OK;
}

lambert_status child_transfer_text(child_channel *channel, arena *owner, const char **text) {
    size_t length = channel->out && *text ? strlen(*text) : 0;
    TRY(child_transfer(channel, &length, sizeof length));
    return TRANSFER_ARRAY(channel, owner, *text, length);
}
