#include "app/console.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "app/process.h"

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

/* Open MPI's mpirun sets the first, and the launchers that speak PMI the second. */
static long launcher_number(const char *name, const char *other_name) {
    const char *text = getenv(name) ? getenv(name) : getenv(other_name);
    return text ? strtol(text, NULL, 10) : 0;
}

bool is_one_of_several(void) {
    return launcher_number("OMPI_COMM_WORLD_SIZE", "PMI_SIZE") > 1;
}

static long launcher_rank(void) {
    return launcher_number("OMPI_COMM_WORLD_RANK", "PMI_RANK");
}

bool is_follower(void) {
    return is_one_of_several() && launcher_rank() > 0;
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
    lambert_error told;
    error_format(&told, "rank %ld: %s", launcher_rank(), error->message);
    return print_failure(status, &told);
}

exit_status report(lambert_status status, const lambert_error *error) {
    if (status == LAMBERT_OK)
        return EXIT_DONE;
    if (status == LAMBERT_WRITE_FAILED)
        process_heed_closed_pipe();
    if (!is_follower())
        return print_failure(status, error);
    sleep(FOLLOWER_PATIENCE_S); /* if rank 0 has failed too, the launcher ends this wait */
    return report_as_rank(status, error);
}

lambert_status flush_results(lambert_error *error) {
    if (fflush(stdout) || ferror(stdout))
        return FAIL(error, LAMBERT_WRITE_FAILED, "cannot write to standard output: %s",
                    strerror(errno));
    return LAMBERT_OK;
}

console console_open(bool quiet) {
    quiet |= is_follower();
    return (console){.is_quiet = quiet, .has_bar = !quiet && isatty(STDERR_FILENO)};
}

void console_erase_bar(console *screen) {
    if (screen->bar_is_drawn)
        fprintf(stderr, "\r%*s\r", LINE_COLUMNS, "");
    screen->bar_is_drawn = false;
}

static void print_line(console *screen, const char *label, const char *text) {
    console_erase_bar(screen);
    fprintf(stderr, "%s: ", label);
    print_text(stderr, text);
    putc('\n', stderr);
}

void console_warn(console *screen, const char *message) {
    if (!is_follower())
        print_line(screen, "lambert: warning", message);
}

void console_note(console *screen, const char *label, const char *text) {
    if (!screen->is_quiet)
        print_line(screen, label, text);
}

static void show_warning(void *user, const char *message) {
    console_warn(user, message);
}

static void show_progress(void *user, const char *stage, double fraction) {
    console *screen = user;
    int percent = fraction >= 1 ? 100 : fraction > 0 ? (int)(100 * fraction) : 0;
    bool same_stage = strncmp(stage, screen->stage, sizeof screen->stage - 1) == 0;
    if (screen->bar_is_drawn && same_stage && percent == screen->percent)
        return;
    snprintf(screen->stage, sizeof screen->stage, "%s", stage);
    screen->percent = percent;
    screen->bar_is_drawn = true;

    char bar[BAR_COLUMNS + 1] = "";
    memset(bar, '#', (size_t)(percent * BAR_COLUMNS / 100));
    fprintf(stderr, "\r%-*s [%-*s] %3d%%", STAGE_COLUMNS, screen->stage, BAR_COLUMNS, bar, percent);
}

lambert_listener console_listener(console *screen) {
    return (lambert_listener){.warning = show_warning,
                              .progress = screen->has_bar ? show_progress : NULL,
                              .user = screen};
}
