/* Adds two text mutations to libFuzzer's: replacing a number with an extreme one, and repeating a
 * line elsewhere. */
#include "base/text.h"

#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed);

typedef struct mutation {
    char *bytes;
    size_t size, capacity;
    uint64_t random_state;
} mutation;

static size_t random_below(mutation *d, size_t sides) {
    d->random_state = d->random_state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(d->random_state >> 33) % sides;
}

static bool replace(mutation *d, size_t start, size_t end, const char *text, size_t length) {
    size_t size = d->size - (end - start) + length;
    if (size > d->capacity)
        return false;
    memmove(d->bytes + start + length, d->bytes + end, d->size - end);
    memcpy(d->bytes + start, text, length);
    d->size = size;
    return true;
}

static bool is_numeric(char c) {
    return is_digit(c) || c == '.' || c == '-';
}

static bool swap_number(mutation *d) {
    static const char *const extremes[] = {"0",
                                           "-0",
                                           "1",
                                           "-1",
                                           "2",
                                           "3",
                                           "0.5",
                                           "0,5",
                                           "90",
                                           "180",
                                           "360",
                                           "256",
                                           "65536",
                                           "0.99999999999",
                                           "1e-7",
                                           "1e-39",
                                           "1e-160",
                                           "5e-324",
                                           "1e9",
                                           "1e12",
                                           "-1e12",
                                           "3e38",
                                           "1e160",
                                           "1e308",
                                           "-1e308",
                                           "1e999",
                                           "nan",
                                           "2147483647",
                                           "-2147483648",
                                           "4294967296",
                                           "18446744073709551615"};
    size_t start = random_below(d, d->size), end;
    while (start < d->size && !is_digit(d->bytes[start]))
        start++;
    for (end = start; end < d->size && is_numeric(d->bytes[end]);)
        end++;
    while (start > 0 && is_numeric(d->bytes[start - 1]))
        start--;
    const char *number = extremes[random_below(d, COUNT_OF(extremes))];
    return start < end && replace(d, start, end, number, strlen(number));
}

static size_t some_line_start(mutation *d) {
    size_t start = random_below(d, d->size);
    while (start > 0 && d->bytes[start - 1] != '\n')
        start--;
    return start;
}

static bool repeat_line(mutation *d) {
    char line[256];
    size_t from = some_line_start(d), to = some_line_start(d);
    const char *end = memchr(d->bytes + from, '\n', min_size(d->size - from, sizeof line));
    if (!end)
        return false;
    size_t length = (size_t)(end + 1 - (d->bytes + from));
    memcpy(line, d->bytes + from, length);
    return replace(d, to, to, line, length);
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed) {
    mutation d = {(char *)bytes, size, capacity, seed};
    size_t choice = random_below(&d, 8);
    if (size > 0 && ((choice < 2 && swap_number(&d)) || (choice == 2 && repeat_line(&d))))
        return d.size;
    return LLVMFuzzerMutate(bytes, size, capacity);
}
