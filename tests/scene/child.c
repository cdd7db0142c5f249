/* Work in a child process: whatever happens to it, the program that asked goes on unharmed. */
#include "base/child.h"
#include "tests/test.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NUMBER_COUNT = 100000 }; /* more than a pipe holds */

typedef struct child_case {
    void (*act)(void);
    arena memory;
    size_t count, *numbers;
    const char *text;
    lambert_listener listener;
    lambert_error error;
    double max_idle_s; /* 0 for plenty */
} child_case;

static lambert_status work(void *data, lambert_error *error) {
    child_case *t = data;
    if (t->act)
        t->act();
    t->count = NUMBER_COUNT;
    t->text = "done";
    TRY(ALLOCATE(&t->memory, t->numbers, t->count, error));
    for (size_t i = 0; i < t->count; i++)
        t->numbers[i] = i * i;
    return LAMBERT_OK;
}

static lambert_status transfer(child_channel *channel, void *data) {
    child_case *t = data;
    TRY(child_transfer(channel, &t->count, sizeof t->count));
    TRY(TRANSFER_ARRAY(channel, &t->memory, t->numbers, t->count));
    return child_transfer_text(channel, &t->memory, &t->text);
}

static child_job job_of(child_case *t) {
    return (child_job){"it",
                       work,
                       transfer,
                       t,
                       .round_count = 2,
                       .max_cpu_s = 1,
                       .max_bytes = 64 << 20,
                       .max_idle_s = t->max_idle_s > 0 ? t->max_idle_s : 600};
}

static void expect_of(const child_job *job, lambert_status status, const char *message) {
    child_case *t = job->data;
    assert_int_equal(child_run(job, &t->listener, &t->error), status);
    if (status == LAMBERT_OK) {
        assert_int_equal(t->count, NUMBER_COUNT);
        for (size_t i = 0; i < t->count; i++)
            assert_int_equal(t->numbers[i], i * i);
    }
    assert_string_equal(status == LAMBERT_OK ? t->text : t->error.message, message);
    arena_release(&t->memory);
    assert_true(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
}

static void expect(child_case t, lambert_status status, const char *message) {
    child_job job = job_of(&t);
    expect_of(&job, status, message);
}

/* ---- What a child may do ---- */

static void spin(void) {
    for (volatile bool more = true; more;)
        continue;
}

static void sleep_briefly(void) {
    poll(NULL, 0, 300);
}

static void sleep_forever(void) {
    poll(NULL, 0, -1);
}

static void eat_memory(void) {
    arena memory = {0};
    for (int i = 0; i < 256; i++) {
        char *bytes = arena_allocate_unset(&memory, 1, 1 << 20, &(lambert_error){0});
        memset(bytes, 1, 1 << 20);
    }
    sleep_forever();
}

static void fault(void) {
    raise(SIGSEGV);
}

static void get_killed(void) {
    raise(SIGKILL);
}

static void complain_and_abort(void) {
    fputs("assertion failed\n", stderr);
    abort();
}

static void leave(void) {
    exit(0);
}

/* ---- Tests ---- */

static void results_come_back(void **state) {
    (void)state;
    expect((child_case){0}, LAMBERT_OK, "done");
}

static lambert_status refuse_work(void *data, lambert_error *error) {
    (void)data;
    return FAIL(error, LAMBERT_OUT_OF_MEMORY, "no room");
}

static void failures_come_back(void **state) {
    (void)state;
    child_case t = {0};
    child_job job = job_of(&t);
    job.work = refuse_work;
    expect_of(&job, LAMBERT_OUT_OF_MEMORY, "no room");
}

static void crashes_are_errors(void **state) {
    (void)state;
    expect((child_case){.act = fault}, LAMBERT_BAD_INPUT, "it crashed");
    expect((child_case){.act = get_killed}, LAMBERT_OUT_OF_MEMORY,
           "it ran out of memory, or was killed");
}

static void limits_end_the_work(void **state) {
    (void)state;
    expect((child_case){.act = spin}, LAMBERT_BAD_INPUT, "it came to no end");
    expect((child_case){sleep_forever, .max_idle_s = 0.2}, LAMBERT_BAD_INPUT, "it came to no end");
    expect((child_case){.act = eat_memory}, LAMBERT_BAD_INPUT, "it took more than 64 MiB");
}

static void waiting_costs_no_time(void **state) {
    (void)state;
    child_case t = {.act = sleep_briefly};
    child_job job = job_of(&t);
    job.max_cpu_s = 0.25;
    expect_of(&job, LAMBERT_OK, "done");
}

static lambert_status transfer_huge_count(child_channel *channel, void *data) {
    child_case *t = data;
    TRY(child_transfer(channel, &t->count, sizeof t->count));
    return TRANSFER_ARRAY(channel, &t->memory, t->numbers, t->text ? t->count : SIZE_MAX / 2);
}

static void huge_counts_are_not_believed(void **state) {
    (void)state;
    child_case t = {0};
    child_job job = job_of(&t);
    job.transfer = transfer_huge_count;
    expect_of(&job, LAMBERT_BAD_INPUT, "it gave a garbled result");
}

static bool third_time(void *user) {
    return ++*(int *)user == 3;
}

static void the_listener_can_cancel(void **state) {
    (void)state;
    int questions = 0;
    expect((child_case){sleep_forever, .listener = {.cancelled = third_time, .user = &questions}},
           LAMBERT_CANCELLED, "cancelled");
    assert_int_equal(questions, 3);
}

static void the_program_may_ignore_its_children(void **state) {
    (void)state;
    signal(SIGCHLD, SIG_IGN);
    expect((child_case){0}, LAMBERT_OK, "done");
    expect((child_case){.act = fault}, LAMBERT_BAD_INPUT, "it crashed");
    signal(SIGCHLD, SIG_DFL);
}

static void leave_a_mark(int signal) {
    (void)signal;
    close(open("mark", O_CREAT | O_WRONLY, 0666));
}

static void interrupt(void) {
    raise(SIGINT);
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
    expect((child_case){.act = complain_and_abort}, LAMBERT_BAD_INPUT, "it crashed");
    expect((child_case){.act = leave}, LAMBERT_BAD_INPUT, "it crashed");
    expect((child_case){.act = interrupt}, LAMBERT_OK, "done");
    signal(SIGABRT, SIG_DFL);
    signal(SIGINT, SIG_DFL);
    dup2(own_errors, STDERR_FILENO);
    assert_false(close(own_errors) || fclose(log) || fclose(errors));
    assert_int_equal(size_of("log.txt"), strlen("once"));
    assert_int_equal(size_of("errors.txt"), 0);
    assert_int_not_equal(access("mark", F_OK), 0);
}

static void hold_fifo(void) {
    if (open("alive", O_WRONLY) >= 0)
        spin();
}

/* The FIFO closes when the child has ended. */
static void the_child_ends_with_its_parent(void **state) {
    (void)state;
    remove("alive");
    assert_false(mkfifo("alive", 0666));
    pid_t parent = fork();
    if (parent == 0) {
        child_case t = {.act = hold_fifo};
        child_job job = job_of(&t);
        job.max_cpu_s = 600;
        _exit((int)child_run(&job, &t.listener, &t.error));
    }
    int fifo = open("alive", O_RDONLY);
    assert_true(fifo >= 0 && !kill(parent, SIGKILL) && waitpid(parent, NULL, 0) == parent);
    assert_int_equal(poll(&(struct pollfd){.fd = fifo, .events = POLLIN}, 1, 60000), 1);
    close(fifo);
}

static int programs_file;

static void crash_if_it_is_open(void) {
    if (fcntl(programs_file, F_GETFD) >= 0)
        abort();
}

static void the_child_keeps_none_of_the_programs_files(void **state) {
    (void)state;
    programs_file = fcntl(STDERR_FILENO, F_DUPFD, 100);
    assert_true(programs_file >= 0);
    expect((child_case){.act = crash_if_it_is_open}, LAMBERT_OK, "done");
    close(programs_file);
}

static pthread_mutex_t programs_lock = PTHREAD_MUTEX_INITIALIZER;

static void pass_lock(void) {
    pthread_mutex_lock(&programs_lock);
    pthread_mutex_unlock(&programs_lock);
}

static bool unlock_once(void *is_locked) {
    if (*(bool *)is_locked)
        pthread_mutex_unlock(&programs_lock);
    return *(bool *)is_locked = false;
}

static void a_lock_that_was_held_at_the_fork_does_no_harm(void **state) {
    (void)state;
    bool is_locked = !pthread_mutex_lock(&programs_lock);
    expect((child_case){pass_lock, .listener = {.cancelled = unlock_once, .user = &is_locked}},
           LAMBERT_OK, "done");
}

int main(void) {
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
        cmocka_unit_test(a_lock_that_was_held_at_the_fork_does_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
