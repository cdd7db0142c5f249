#include "tests/app/program.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>

static int create(const char *path) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    assert_true(descriptor >= 0);
    return descriptor;
}

pid_t start_program(int out, int err, const char *const *words) {
    int out_file = create("stdout.txt"), err_file = create("stderr.txt");
    pid_t child = fork();
    if (child == 0) {
        dup2(out ? out : out_file, STDOUT_FILENO);
        dup2(err ? err : err_file, STDERR_FILENO);
        execv(words[0], (char *const *)words);
        _exit(127);
    }
    close(out_file);
    close(err_file);
    assert_true(child > 0);
    return child;
}

outcome finish_program(pid_t child) {
    int status = 0;
    assert_true(waitpid(child, &status, 0) == child);
    outcome result = {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status)};
    read_text("stdout.txt", result.out);
    read_text("stderr.txt", result.err);
    return result;
}

void assert_status(const outcome *result, int status) {
    if (result->status != status)
        fail_msg("exit status %d, not %d: %s", result->status, status, result->err);
}

void assert_contains(const char *text, const char *part) {
    if (!strstr(text, part))
        fail_msg("'%s' is not in: %s", part, text);
}

void assert_failure(outcome result, int status, const char *part) {
    assert_status(&result, status);
    assert_contains(result.err, part);
    assert_string_equal(result.err + strcspn(result.err, "\n"), "\n");
    assert_string_equal(result.out, "");
}

void write_text(const char *path, const char *text) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

void read_text(const char *path, char text[TEXT_BYTES]) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    text[fread(text, 1, TEXT_BYTES - 1, file)] = '\0';
    fclose(file);
}

void write_row(const char *path, size_t width, const float *values) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    fprintf(file, "Pf\n%zu 1\n%d\n", width, *(const char *)&(const uint16_t){1} ? -1 : 1);
    fwrite(values, sizeof *values, width, file);
    assert_int_equal(fclose(file), 0);
}

double number_in(const cJSON *object, const char *key) {
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, key);
    if (!cJSON_IsNumber(item))
        fail_msg("no number under '%s'", key);
    return cJSON_GetNumberValue(item);
}

int hide_drivers(void **state) {
    (void)state;
    mkdir("no-drivers", 0777);
    return unsetenv("OCL_ICD_FILENAMES") || setenv("OCL_ICD_VENDORS", "./no-drivers/", 1);
}

enum { PAGE_BYTES = 1 << 23 };

const char *read_page(const char *path) {
    static char page[PAGE_BYTES];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t size = fread(page, 1, sizeof page - 1, file);
    assert_true(feof(file));
    fclose(file);
    page[size] = '\0';
    return page;
}

const char *after(const char *text, const char *part) {
    const char *found = strstr(text, part);
    if (!found)
        fail_msg("the page lacks %s", part);
    return found + strlen(part);
}

double number_after(const char *text, const char *part) {
    return strtod(after(text, part), NULL);
}

size_t count_of(const char *text, const char *part) {
    size_t count = 0;
    while ((text = strstr(text, part)))
        count++, text++;
    return count;
}

bool are_same_files(const char *a, const char *b) {
    FILE *first = fopen(a, "rb"), *second = fopen(b, "rb");
    assert_true(first && second);
    int one, other;
    do {
        one = getc(first);
        other = getc(second);
    } while (one == other && one != EOF);
    fclose(first);
    fclose(second);
    return one == other;
}
