#include "app/process.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "app/console.h"

static bool is_ending;

/* Otherwise an output could take the number of a closed stream, and get its text. Writes to the
 * stand-ins fail as they would have. */
static bool fill_closed_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDONLY) != stream)
            return false;
    return true;
}

/* A closed pipe or a limit on file size is then a failed write like any other, and nohup keeps its
 * promise. To ignore them would not do: PoCL's compiler installs handlers over that. */
static bool block_signals(void) {
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        struct sigaction inherited;
        if (sigaction(endings[i], NULL, &inherited) == 0 && inherited.sa_handler == SIG_IGN)
            sigaddset(&blocked, endings[i]);
    }
    return pthread_sigmask(SIG_BLOCK, &blocked, NULL) == 0;
}

/* PoCL's compiler on a full disk, and OpenMP without room for a thread, exit with status 1. */
static void correct_foreign_exit(void) {
    if (is_ending)
        return;
    fputs("lambert: a driver or library gave up, probably for lack of memory or disk space\n",
          stderr);
    _Exit(EXIT_FAULT);
}

bool process_begin(void) {
    return fill_closed_streams() && block_signals() && atexit(correct_foreign_exit) == 0;
}

void process_heed_closed_pipe(void) {
    sigset_t pipe_only, before;
    sigemptyset(&pipe_only);
    sigaddset(&pipe_only, SIGPIPE);
    pthread_sigmask(SIG_UNBLOCK, &pipe_only, &before);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void process_end(void) {
    is_ending = true;
}
