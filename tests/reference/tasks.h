/* Runs independent tasks on every core. */
#ifndef TESTS_REFERENCE_TASKS_H
#define TESTS_REFERENCE_TASKS_H

#include <stddef.h>

/* A task has its own random numbers and its own place for results, so their order is no matter. */
typedef void task_function(void *user, size_t task);
void tasks_run(task_function *run, void *user, size_t count);

#endif
