/* Work in a child process: whatever happens to it, the program that asked goes on unharmed. This
 * program is its own lambert-import, and a request names what the child does before it replies. */
#include "base/child.h"
#include "tests/test.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NUMBER_COUNT = 100000 }; /* more than a socket holds */
enum { PROGRAMS_FILE = 100 };

/* ---- What a child may do ---- */

typedef enum act {
    NOTHING,
    SPIN,
    HOLD_FIFO,
    SLEEP_BRIEFLY,
    SLEEP_FOREVER,
    EAT_MEMORY,
    FAULT,
    GET_KILLED,
    INTERRUPT,
    COMPLAIN_AND_ABORT,
    LEAVE,
    LOOK_FOR_FILE,
    REFUSE,
    FAIL_MIDWAY,
    EXAGGERATE,
} act;

static void eat_memory(arena *memory) {
    for (;;)
        memset(arena_allocate_unset(memory, 1, 1 << 20, &(lambert_error){0}), 1, 1 << 20);
}

static void perform(act what, arena *memory) {
    for (volatile bool spins = what == SPIN || (what == HOLD_FIFO && open("alive", O_WRONLY) >= 0);
         spins;)
        continue;
    if (what == SLEEP_BRIEFLY || what == SLEEP_FOREVER)
        poll(NULL, 0, what == SLEEP_BRIEFLY ? 300 : -1);
    if (what == EAT_MEMORY)
        eat_memory(memory);
    if (what == FAULT)
        __builtin_trap();
    if (what == GET_KILLED || what == INTERRUPT)
        raise(what == GET_KILLED ? SIGKILL : SIGINT);
    if (what == COMPLAIN_AND_ABORT ||
        (what == LOOK_FOR_FILE && fcntl(PROGRAMS_FILE, F_GETFD) >= 0)) {
        fputs("assertion failed\n", stderr);
        abort();
    }
    if (what == LEAVE)
        exit(0);
}

static lambert_status answer(buffer request, arena *memory, lambert_error *error) {
    act what = (act)*request.bytes;
    perform(what, memory);
    if (what != REFUSE)
        child_send(&(size_t){what == EXAGGERATE ? SIZE_MAX / 2 : NUMBER_COUNT}, sizeof(size_t));
    if (what == REFUSE || what == FAIL_MIDWAY)
        return FAIL(error, LAMBERT_OUT_OF_MEMORY, "no room");
    for (size_t i = 0; i < NUMBER_COUNT; i++)
        child_send(&(size_t){i * i}, sizeof(size_t));
    child_send_text("done");
    return LAMBERT_OK;
}

/* ---- The parent ---- */

typedef struct child_case {
    act what;
    double cpu_s; /* 0 for one second */
    lambert_listener listener;
} child_case;

static lambert_status ask(child_process *child, child_case t, arena *memory, const char **text) {
    size_t count, *numbers;
    TRY(child_request(child, &(char){(char)t.what}, 1,
                      (child_limits){t.cpu_s > 0 ? t.cpu_s : 1, 64 << 20}));
    TRY(child_receive(child, &count, sizeof count));
    TRY(RECEIVE_ARRAY(child, memory, numbers, count));
    assert_int_equal(count, NUMBER_COUNT);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(numbers[i], i * i);
    return child_receive_text(child, memory, text);
}

/* A child that succeeds answers a second request too. */
static void expect(child_case t, lambert_status status, const char *message) {
    arena memory = {0};
    lambert_error error;
    child_process child = {"test", "it", &t.listener, .error = &error};
    for (int round = 0; round < (status == LAMBERT_OK ? 2 : 1); round++) {
        const char *text = NULL;
        assert_int_equal(ask(&child, t, &memory, &text), status);
        assert_string_equal(status == LAMBERT_OK ? text : error.message, message);
    }
    child_stop(&child);
    arena_release(&memory);
    assert_true(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
}

static void results_come_back(void **state) {
    (void)state;
    expect((child_case){0}, LAMBERT_OK, "done");
}

static void failures_come_back(void **state) {
    (void)state;
    expect((child_case){.what = REFUSE}, LAMBERT_OUT_OF_MEMORY, "no room");
    expect((child_case){.what = FAIL_MIDWAY}, LAMBERT_OUT_OF_MEMORY, "it ran out of memory");
}

static void crashes_are_errors(void **state) {
    (void)state;
    expect((child_case){.what = FAULT}, LAMBERT_BAD_INPUT, "it crashed");
    expect((child_case){.what = GET_KILLED}, LAMBERT_OUT_OF_MEMORY,
           "it ran out of memory, or was killed");
}

static void limits_end_the_work(void **state) {
    (void)state;
    expect((child_case){.what = SPIN}, LAMBERT_BAD_INPUT, "it came to no end");
    expect((child_case){EAT_MEMORY, .cpu_s = 10}, LAMBERT_BAD_INPUT, "it took more than 64 MiB");
}

static void waiting_costs_no_time(void **state) {
    (void)state;
    expect((child_case){SLEEP_BRIEFLY, .cpu_s = 0.25}, LAMBERT_OK, "done");
}

static void huge_counts_are_not_believed(void **state) {
    (void)state;
    expect((child_case){.what = EXAGGERATE}, LAMBERT_BAD_INPUT, "it gave a garbled result");
}

static bool third_time(void *user) {
    return ++*(int *)user == 3;
}

static void the_listener_can_cancel(void **state) {
    (void)state;
    int questions = 0;
    expect((child_case){SLEEP_FOREVER, .listener = {.cancelled = third_time, .user = &questions}},
           LAMBERT_CANCELLED, "cancelled");
    assert_int_equal(questions, 3);
}

static void the_program_may_ignore_its_children(void **state) {
    (void)state;
    signal(SIGCHLD, SIG_IGN);
    expect((child_case){0}, LAMBERT_OK, "done");
    expect((child_case){.what = FAULT}, LAMBERT_BAD_INPUT, "it crashed");
    signal(SIGCHLD, SIG_DFL);
}

static void leave_a_mark(int signal) {
    (void)signal;
    close(open("mark", O_CREAT | O_WRONLY, 0666));
}

static size_t size_of(const char *path) {
    struct stat facts;
    assert_false(stat(path, &facts));
    return (size_t)facts.st_size;
}

static void the_program_keeps_its_streams_and_handlers(void **state) {
    (void)state;
    remove("mark");
    FILE *log = fopen("log.txt", "w"), *errors = fopen("errors.txt", "w");
    int own_errors = dup(STDERR_FILENO);
    assert_true(log && errors && dup2(fileno(errors), STDERR_FILENO) >= 0);
    fputs("once", log);
    signal(SIGABRT, leave_a_mark);
    signal(SIGINT, leave_a_mark);
    expect((child_case){.what = COMPLAIN_AND_ABORT}, LAMBERT_BAD_INPUT, "it crashed");
    expect((child_case){.what = LEAVE}, LAMBERT_BAD_INPUT, "it crashed");
    expect((child_case){.what = INTERRUPT}, LAMBERT_OK, "done");
    signal(SIGABRT, SIG_DFL);
    signal(SIGINT, SIG_DFL);
    dup2(own_errors, STDERR_FILENO);
    assert_false(close(own_errors) || fclose(log) || fclose(errors));
    assert_int_equal(size_of("log.txt"), strlen("once"));
    assert_int_equal(size_of("errors.txt"), 0);
    assert_int_not_equal(access("mark", F_OK), 0);
}

static void the_program_may_have_closed_its_input(void **state) {
    (void)state;
    int input = dup(STDIN_FILENO);
    close(STDIN_FILENO);
    expect((child_case){0}, LAMBERT_OK, "done");
    dup2(input, STDIN_FILENO);
    close(input);
}

/* The FIFO closes when the child has ended. */
static void the_child_ends_with_its_parent(void **state) {
    (void)state;
    remove("alive");
    assert_false(mkfifo("alive", 0666));
    pid_t parent = fork();
    if (parent == 0) {
        child_process child = {"test", "it", .error = &(lambert_error){""}};
        _exit((int)child_request(&child, &(char){HOLD_FIFO}, 1, (child_limits){600, 64 << 20}));
    }
    int fifo = open("alive", O_RDONLY);
    assert_true(fifo >= 0 && !kill(parent, SIGKILL) && waitpid(parent, NULL, 0) == parent);
    assert_int_equal(poll(&(struct pollfd){.fd = fifo, .events = POLLIN}, 1, 60000), 1);
    close(fifo);
}

static void the_child_keeps_none_of_the_programs_files(void **state) {
    (void)state;
    assert_int_equal(dup2(STDERR_FILENO, PROGRAMS_FILE), PROGRAMS_FILE);
    expect((child_case){.what = LOOK_FOR_FILE}, LAMBERT_OK, "done");
    close(PROGRAMS_FILE);
}

int main(int count, char **arguments) {
    if (count == 3)
        child_serve(arguments[2], answer);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_come_back),
        cmocka_unit_test(failures_come_back),
        cmocka_unit_test(crashes_are_errors),
        cmocka_unit_test(limits_end_the_work),
        cmocka_unit_test(waiting_costs_no_time),
        cmocka_unit_test(huge_counts_are_not_believed),
        cmocka_unit_test(the_listener_can_cancel),
        cmocka_unit_test(the_program_may_ignore_its_children),
        cmocka_unit_test(the_program_keeps_its_streams_and_handlers),
        cmocka_unit_test(the_child_ends_with_its_parent),
        cmocka_unit_test(the_child_keeps_none_of_the_programs_files),
        cmocka_unit_test(the_program_may_have_closed_its_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
