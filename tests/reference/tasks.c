#include "tests/reference/tasks.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { MAX_THREADS = 255 };

typedef struct queue {
    task_function *run;
    void *user;
    size_t count;
    atomic_size_t next;
} queue;

static void *take_tasks(void *shared) {
    queue *tasks = shared;
    for (size_t task = tasks->next++; task < tasks->count; task = tasks->next++)
        tasks->run(tasks->user, task);
    return NULL;
}

/* The calling thread works too, so a thread that cannot start costs only time. */
void tasks_run(task_function *run, void *user, size_t count) {
    queue tasks = {run, user, count, 0};
    pthread_t threads[MAX_THREADS];
    long started = 0, wanted = sysconf(_SC_NPROCESSORS_ONLN) - 1;
    while (started < wanted && started < MAX_THREADS && (size_t)started + 1 < count &&
           pthread_create(&threads[started], NULL, take_tasks, &tasks) == 0)
        started++;
    take_tasks(&tasks);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}
