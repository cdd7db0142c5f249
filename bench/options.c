#include "bench/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/timing.h"

const char USAGE[] =
    "usage: lambert-bench [SCENE] [MODE] [--patches N] [--runs N] [--device D]\n"
    "                     [--set SECTION.KEY=VALUE]... [--json]\n"
    "Solves a scene with at least N patches: 100000 on a CPU and 1000000 on a GPU, unless it sets\n"
    "solver.patch_size. Times its stages, its sweeps and rays beside their rivals, and a moved\n"
    "light. Without a scene it takes the gallery, and adds the Cornell box and the hall.\n"
    "Times are warm, and medians: those of stages over 3 runs, or --runs. The modes:\n"
    "  --matrix FILE   stops after the sweeps, and writes their matrix\n"
    "  --case FOLDER   time and error of a folder like those of tests/cases\n"
    "  --scaling WHAT  more patches, triangles, sensors, pixels or lamps; or all\n"
    "  --preview       what the viewer would show while the first light moves\n"
    "  --frames        an animation of that, beside stills\n"
    "  --shares N      each share of N lamps in an office, beside a solve for each\n"
    "  --street FILE   writes an OBJ of 22000 faces, or N, and times its view factors\n"
    "  --office FILE   the same, of 3700\n"
    "  --export FILE   only writes the scene as JSON, for bench/peers\n";

static const struct {
    const char *flag;
    bool has_value, has_own_scene;
} modes[] = {[MODE_ALL] = {"", false, false},
             [MODE_MATRIX] = {"--matrix", true, false},
             [MODE_CASE] = {"--case", true, true},
             [MODE_SCALING] = {"--scaling", true, true},
             [MODE_PREVIEW] = {"--preview", false, false},
             [MODE_FRAMES] = {"--frames", false, false},
             [MODE_SHARES] = {"--shares", true, true},
             [MODE_STREET] = {"--street", true, true},
             [MODE_OFFICE] = {"--office", true, true},
             [MODE_EXPORT] = {"--export", true, false}};

static mode mode_of(const char *flag) {
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        if (strcmp(flag, modes[i].flag) == 0)
            return (mode)i;
    return MODE_ALL;
}

static lambert_status read_count(const char *flag, const char *text, int most, size_t *count,
                                 lambert_error *error) {
    char *end;
    long long number = strtoll(text, &end, 10);
    if (*end != '\0' || number < 1 || number > most)
        return FAIL(error, LAMBERT_BAD_INPUT, "%s takes a whole number from 1 to %d", flag, most);
    *count = (size_t)number;
    return LAMBERT_OK;
}

static void print_warning(void *user, const char *message) {
    (void)user;
    (void)fprintf(stderr, "warning: %s\n", message);
}

static lambert_status check_mode(const bench_options *given, lambert_error *error) {
    if (modes[given->mode].has_own_scene && given->scene_path)
        return FAIL(error, LAMBERT_BAD_INPUT, "%s takes no scene", modes[given->mode].flag);
    if (given->mode == MODE_CASE && given->patches > 0)
        return FAIL(error, LAMBERT_BAD_INPUT, "--case takes no --patches; set solver.patch_size");
    return LAMBERT_OK;
}

lambert_status bench_options_read(int count, char **words, bench_options *given, arena *memory,
                                  lambert_error *error) {
    const char **settings;
    TRY(ALLOCATE(memory, settings, (size_t)count, error));
    *given = (bench_options){.runs = 3, .scene_options = lambert_scene_defaults()};
    given->scene_options.settings = settings;
    given->scene_options.listener.warning = print_warning;
    for (int i = 1; i < count; i++) {
        const char *word = words[i];
        bool has_value = i + 1 < count;
        mode named = mode_of(word);
        if (named != MODE_ALL && given->mode == MODE_ALL &&
            (has_value || !modes[named].has_value)) {
            given->mode = named;
            given->subject = modes[named].has_value ? words[++i] : NULL;
        } else if (strcmp(word, "--json") == 0) {
            given->as_json = true;
        } else if (strcmp(word, "--device") == 0 && has_value) {
            given->device_choice = words[++i];
        } else if (strcmp(word, "--patches") == 0 && has_value) {
            TRY(read_count(word, words[++i], INT32_MAX, &given->patches, error));
        } else if (strcmp(word, "--runs") == 0 && has_value) {
            TRY(read_count(word, words[++i], MAX_RUNS, &given->runs, error));
        } else if (strcmp(word, "--set") == 0 && has_value) {
            settings[given->scene_options.setting_count++] = words[++i];
        } else if (word[0] != '-' && !given->scene_path) {
            given->scene_path = word;
        } else {
            return FAIL(error, LAMBERT_BAD_INPUT, "cannot use '%s'\n%s", word, USAGE);
        }
    }
    if (given->mode == MODE_SHARES && given->subject)
        TRY(read_count("--shares", given->subject, INT16_MAX, &given->lamps, error));
    return check_mode(given, error);
}
