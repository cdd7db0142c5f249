/* Chooses a command and runs it. */
#include <string.h>

#include "app/help.h"
#include "app/outputs.h"
#include "app/process.h"
#include "app/suggest.h"

const command *const commands[] = {&render_command,
                                   &view_command,
                                   &measure_command,
                                   &bake_command,
                                   &viewfactors_command,
                                   &heat_command,
                                   &compare_command,
                                   &check_command,
                                   &init_command,
                                   &devices_command,
                                   NULL};

const flag quiet_flag = {.name = "--quiet", .help = "Print only results, warnings and errors."};

static lambert_status find_command(const char *name, const command **chosen, lambert_error *error) {
    suggestion best = {.typed = name};
    for (const command *const *each = commands; *each; each++) {
        *chosen = *each;
        if (strcmp(name, (*each)->name) == 0)
            return LAMBERT_OK;
        suggestion_consider(&best, (*each)->name);
    }
    suggestion_consider(&best, *name == '-' ? "--help" : "help");
    suggestion_consider(&best, "--version");
    if (best.nearest)
        return FAIL(error, LAMBERT_BAD_INPUT, "unknown command '%s'; did you mean '%s'?", name,
                    best.nearest);
    return FAIL(error, LAMBERT_BAD_INPUT,
                "expected a command such as render, not '%s'; see 'lambert --help'", name);
}

/* `topic` may be NULL. */
static exit_status help(const char *topic) {
    lambert_error error;
    lambert_status status = LAMBERT_OK;
    const command *chosen;
    if (!topic || *topic == '-' || strcmp(topic, "help") == 0)
        print_overview();
    else if (strcmp(topic, "keys") == 0)
        print_scene_keys();
    else if ((status = find_command(topic, &chosen, &error)) == LAMBERT_OK)
        print_command_help(chosen);
    return report(status, &error);
}

static exit_status run_command(char *const *words) {
    lambert_error error;
    const command *chosen;
    lambert_status status = find_command(words[0], &chosen, &error);
    if (status != LAMBERT_OK)
        return report(status, &error);
    if (is_follower() && !chosen->is_shared)
        return EXIT_DONE;
    arguments given;
    status = arguments_parse(chosen, words + 1, &given, &error);
    if (status == LAMBERT_OK)
        status = check_output_flags(&given, &error);
    exit_status result = status == LAMBERT_OK ? chosen->run(&given) : report(status, &error);
    arguments_release(&given);
    return result;
}

static bool has_flag(char *const *words, const char *name) {
    for (; *words && strcmp(*words, "--") != 0; words++)
        if (strcmp(*words, name) == 0)
            return true;
    return false;
}

static exit_status run(char *const *words) {
    if (!words[0]) {
        lambert_error error = {"expected a command such as render; see 'lambert --help'"};
        return report(LAMBERT_BAD_INPUT, &error);
    }
    if (strcmp(words[0], "help") == 0)
        return help(words[1]);
    if (has_flag(words, "--help") || has_flag(words, "-h"))
        return help(words[0]);
    if (has_flag(words, "--version")) {
        printf("lambert %s\n", lambert_version());
        return EXIT_DONE;
    }
    return run_command(words);
}

static exit_status run_and_flush(char *const *words) {
    if (is_follower() && !freopen("/dev/null", "w", stdout))
        return EXIT_FAULT;
    exit_status result = run(words);
    lambert_error error;
    lambert_status status = result < EXIT_BAD_INPUT ? flush_results(&error) : LAMBERT_OK;
    return status == LAMBERT_OK ? result : report(status, &error);
}

int main(int count, char **words) {
    exit_status result = process_begin() ? run_and_flush(words + (count > 0)) : EXIT_FAULT;
    process_end();
    return (int)result;
}
