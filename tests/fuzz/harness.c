/* The entry point for libFuzzer, the target's temporary folder and the checks of outcomes. */
#include "tests/fuzz/harness.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Thousands of times the size of any input. */
enum { DISPROPORTIONATE_BYTES = 64 << 20 };

lambert_error fuzz_error;
size_t fuzz_block_limit = SIZE_MAX;

static char folder[PATH_MAX];
static bool allows_large_jobs;

void fuzz_fail(const char *file, int line, const char *what) {
    fprintf(stderr, "%s:%d: failed: %s\nThe last message: %s\n", file, line, what,
            fuzz_error.message);
    abort();
}

/* ---- Files ---- */

static void remove_folder(void) {
    DIR *entries = opendir(folder);
    REQUIRE(entries);
    for (const struct dirent *entry; (entry = readdir(entries));)
        unlinkat(dirfd(entries), entry->d_name, 0);
    closedir(entries);
    rmdir(folder);
}

static void make_folder(void) {
    const char *parent = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/lambert-fuzz-XXXXXX", parent ? parent : "/tmp");
    REQUIRE(mkdtemp(folder));
    atexit(remove_folder);
}

fuzz_input fuzz_take_part(fuzz_input *rest) {
    static const char mark[] = "\n====\n";
    size_t length = strlen(mark), size = 0;
    while (size + length <= rest->size &&
           (rest->bytes[size] != '\n' || memcmp(rest->bytes + size, mark, length) != 0))
        size++;
    bool found = size + length <= rest->size;
    fuzz_input part = {rest->bytes, found ? size : rest->size};
    size_t taken = found ? size + length : rest->size;
    *rest = (fuzz_input){rest->bytes + taken, rest->size - taken};
    return part;
}

const char *fuzz_write(arena *memory, const char *name, fuzz_input content) {
    buffer path = {0};
    REQUIRE(!buffer_print(memory, &path, &fuzz_error, "%s/%s", folder, name));
    FILE *file = fopen(path.bytes, "wb");
    REQUIRE(file);
    REQUIRE(fwrite(content.bytes, 1, content.size, file) == content.size);
    REQUIRE(fclose(file) == 0);
    return path.bytes;
}

const char *fuzz_write_text(arena *memory, const char *name, const char *text) {
    return fuzz_write(memory, name, (fuzz_input){(const unsigned char *)text, strlen(text)});
}

/* ---- Outcomes ---- */

static void check_warning(void *user, const char *message) {
    (void)user;
    REQUIRE(strlen(message) > 0);
}

const lambert_listener fuzz_listener = {.warning = check_warning};

bool fuzz_succeeded(lambert_status status) {
    if (status != LAMBERT_OK) {
        REQUIRE(status == LAMBERT_BAD_INPUT ||
                (status == LAMBERT_OUT_OF_MEMORY && allows_large_jobs));
        REQUIRE(strlen(fuzz_error.message) > 0);
    }
    fuzz_error.message[0] = '\0';
    return status == LAMBERT_OK;
}

void fuzz_allow_large_jobs(size_t largest_block_bytes) {
    allows_large_jobs = true;
    fuzz_block_limit = largest_block_bytes;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (!folder[0])
        make_folder();
    allows_large_jobs = false;
    fuzz_block_limit = DISPROPORTIONATE_BYTES;
    arena memory = {0};
    fuzz_one(&memory, (fuzz_input){bytes, size});
    arena_release(&memory);
    fuzz_block_limit = SIZE_MAX;
    return 0;
}
