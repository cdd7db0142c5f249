/* Runs the program as a user would, and looks at what it leaves. */
#ifndef TESTS_APP_PROGRAM_H
#define TESTS_APP_PROGRAM_H

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cJSON.h>

#include "tests/test.h"

enum { TEXT_BYTES = 1 << 15 };

typedef struct outcome {
    int status;
    char out[TEXT_BYTES], err[TEXT_BYTES];
} outcome;

/* `out` and `err` are descriptors to hand to the program, or 0 to capture the stream. */
pid_t start_program(int out, int err, const char *const *words);
outcome finish_program(pid_t child);

#define RUN_INTO(out, err, ...)                                                                    \
    finish_program(start_program(out, err, (const char *[]){PROGRAM, __VA_ARGS__, NULL}))
#define RUN(...) RUN_INTO(0, 0, __VA_ARGS__)

/* Adds --device if LAMBERT_TEST_DEVICE is set. Otherwise its NULL ends the arguments early. */
#define RUN_ON_DEVICE(...)                                                                         \
    RUN(__VA_ARGS__, getenv("LAMBERT_TEST_DEVICE") ? "--device" : NULL,                            \
        getenv("LAMBERT_TEST_DEVICE"))

void assert_status(const outcome *result, int status);
void assert_contains(const char *text, const char *part);

/* Asserts the status, one line on standard error that contains `part`, and no other output. */
void assert_failure(outcome result, int status, const char *part);

void write_text(const char *path, const char *text);
void read_text(const char *path, char text[TEXT_BYTES]);

bool are_same_files(const char *a, const char *b);

/* Reads a report into a buffer that the next call overwrites. */
const char *read_page(const char *path);

/* What follows the first `part` of a text. Fails the test if there is none. */
const char *after(const char *text, const char *part);
double number_after(const char *text, const char *part);
size_t count_of(const char *text, const char *part);

/* Writes a grey PFM image of one row. */
void write_row(const char *path, size_t width, const float *values);

/* Fails the test if the key holds no number. */
double number_in(const cJSON *object, const char *key);

/* A group set-up that hides every OpenCL driver from the programs that follow. */
int hide_drivers(void **state);

#endif
