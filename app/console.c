#include "app/console.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* ---- Signals and standard streams ---- */

static bool is_exiting;

/* Opens /dev/null on closed standard streams, so that no output file takes a stream's descriptor
 * and receives its text. They are read-only, so writes to them still fail. */
static bool reopen_closed_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDONLY) != stream)
            return false;
    return true;
}

/* Blocks SIGPIPE and SIGXFSZ, so that they become failed writes, and the signals that nohup or a
 * shell ignores. SIG_IGN would not do: PoCL's compiler installs handlers over it. */
static bool block_signals(void) {
    static const int terminating[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    for (size_t i = 0; i < COUNT_OF(terminating); i++) {
        struct sigaction inherited;
        if (sigaction(terminating[i], NULL, &inherited) == 0 && inherited.sa_handler == SIG_IGN)
            sigaddset(&blocked, terminating[i]);
    }
    return pthread_sigmask(SIG_BLOCK, &blocked, NULL) == 0;
}

/* PoCL's compiler on a full disk, and OpenMP without room for a thread, exit with status 1. */
static void report_unexpected_exit(void) {
    if (is_exiting)
        return;
    fputs("lambert: a driver or library gave up, probably for lack of memory or disk space\n",
          stderr);
    _Exit(EXIT_FAULT);
}

bool process_begin(void) {
    return reopen_closed_streams() && block_signals() && atexit(report_unexpected_exit) == 0;
}

/* Ends the process by SIGPIPE, quietly as in any pipeline, if it has written to a closed pipe. */
static void exit_on_closed_pipe(void) {
    sigset_t pipe_only, before;
    sigemptyset(&pipe_only);
    sigaddset(&pipe_only, SIGPIPE);
    pthread_sigmask(SIG_UNBLOCK, &pipe_only, &before);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void process_end(void) {
    is_exiting = true;
}

/* ---- Messages and progress ---- */

enum { BAR_COLUMNS = 30, LINE_COLUMNS = STAGE_COLUMNS + BAR_COLUMNS + 8 };

const char *print_character(FILE *stream, const char *text) {
    unsigned char first = (unsigned char)text[0], second = (unsigned char)text[1];
    bool is_c1_control = first == 0xC2 && second >= 0x80 && second <= 0x9F; /* in UTF-8 */
    putc(first < ' ' || first == 0x7F || is_c1_control ? '?' : first, stream);
    return text + 1 + is_c1_control;
}

void print_text(FILE *stream, const char *text) {
    while (*text)
        text = print_character(stream, text);
}

/* Reads a number from the environment. Open MPI's mpirun sets `name`, and PMI launchers set
 * `pmi_name`. PMIx gives no size, so `srun --mpi=pmix` is known by PMIX_RANK and `slurm_name`. */
static long launcher_number(const char *name, const char *pmi_name, const char *slurm_name) {
    const char *text = getenv(name) ? getenv(name) : getenv(pmi_name);
    if (!text && getenv("PMIX_RANK"))
        text = getenv(slurm_name);
    return text ? strtol(text, NULL, 10) : 0;
}

bool has_several_ranks(void) {
    return launcher_number("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS") > 1;
}

static long launcher_rank(void) {
    return launcher_number("OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID");
}

bool is_secondary_rank(void) {
    return has_several_ranks() && launcher_rank() > 0;
}

static exit_status print_failure(lambert_status status, const lambert_error *error) {
    fputs("lambert: ", stderr);
    for (const char *text = error->message; *text;) {
        if (*text == '\n' && status == LAMBERT_DEVICE_FAILED) /* a compiler's log has lines */
            putc(*text++, stderr);
        else
            text = print_character(stderr, text);
    }
    putc('\n', stderr);
    return status == LAMBERT_BAD_INPUT ? EXIT_BAD_INPUT : EXIT_FAULT;
}

exit_status report_as_rank(lambert_status status, const lambert_error *error) {
    lambert_error prefixed;
    error_format(&prefixed, "rank %ld: %s", launcher_rank(), error->message);
    return print_failure(status, &prefixed);
}

exit_status report(lambert_status status, const lambert_error *error) {
    if (status == LAMBERT_OK)
        return EXIT_DONE;
    if (status == LAMBERT_WRITE_FAILED)
        exit_on_closed_pipe();
    if (!is_secondary_rank())
        return print_failure(status, error);
    sleep(SECONDARY_TIMEOUT_S); /* if rank 0 has failed too, the launcher ends this wait */
    return report_as_rank(status, error);
}

lambert_status flush_results(lambert_error *error) {
    if (fflush(stdout) || ferror(stdout))
        return FAIL(error, LAMBERT_WRITE_FAILED, "cannot write to standard output: %s",
                    strerror(errno));
    return LAMBERT_OK;
}

console console_open(bool quiet) {
    quiet |= is_secondary_rank();
    return (console){.is_quiet = quiet, .has_bar = !quiet && isatty(STDERR_FILENO)};
}

void console_erase_bar(console *terminal) {
    if (terminal->bar_is_drawn)
        fprintf(stderr, "\r%*s\r", LINE_COLUMNS, "");
    terminal->bar_is_drawn = false;
}

static void print_line(console *terminal, const char *label, const char *text) {
    console_erase_bar(terminal);
    fprintf(stderr, "%s: ", label);
    print_text(stderr, text);
    putc('\n', stderr);
}

void console_warn(console *terminal, const char *message) {
    if (!is_secondary_rank())
        print_line(terminal, "lambert: warning", message);
}

void console_note(console *terminal, const char *label, const char *text) {
    if (!terminal->is_quiet)
        print_line(terminal, label, text);
}

static void show_warning(void *user, const char *message) {
    console_warn(user, message);
}

static void show_progress(void *user, const char *stage, double fraction) {
    console *terminal = user;
    int percent = fraction >= 1 ? 100 : fraction > 0 ? (int)(100 * fraction) : 0;
    bool same_stage = strncmp(stage, terminal->stage, sizeof terminal->stage - 1) == 0;
    if (terminal->bar_is_drawn && same_stage && percent == terminal->percent)
        return;
    snprintf(terminal->stage, sizeof terminal->stage, "%s", stage);
    terminal->percent = percent;
    terminal->bar_is_drawn = true;

    char bar[BAR_COLUMNS + 1] = "";
    memset(bar, '#', (size_t)(percent * BAR_COLUMNS / 100));
    fprintf(stderr, "\r%-*s [%-*s] %3d%%", STAGE_COLUMNS, terminal->stage, BAR_COLUMNS, bar,
            percent);
}

lambert_listener console_listener(console *terminal) {
    return (lambert_listener){.warning = show_warning,
                              .progress = terminal->has_bar ? show_progress : NULL,
                              .user = terminal};
}
