/* The program's entry point, its list of commands and their shared flags. */
#include <string.h>

#include "app/command.h"

const command *const commands[] = {&render_command, &view_command,    &measure_command,
                                   &annual_command, &bake_command,    &viewfactors_command,
                                   &heat_command,   &compare_command, &check_command,
                                   &init_command,   &devices_command, NULL};

const flag camera_flag = {
    .name = "--camera",
    .value = "NAME",
    .help = "The camera to look through. Default: the first.",
};
const flag quality_flag = {
    .name = "--quality",
    .choices = (const char *const[]){"draft", "normal", "final", NULL},
    .help = "The error to reach: 3, 1 or 0.3 % in the mean for sensors. Default: the scene's, else "
            "normal.",
};
const flag device_flag = {
    .name = "--device",
    .value = "DEVICE",
    .help = "cpu, gpu, or a number or part of a name from 'lambert devices'. Default: the best "
            "GPU, else the CPU.",
};
const flag set_flag = {
    .name = "--set",
    .value = "SECTION.KEY=VALUE",
    .help = "Override a key of the scene; see 'lambert help keys'. May repeat.",
};
const flag cache_flag = {
    .name = "--cache",
    .value = "DIR",
    .help = "Keep the light's links (form factors) in this folder, and reuse them when they would "
            "be the same.",
};
const flag stats_flag = {
    .name = "--stats",
    .value = "FILE",
    .help = "Write sizes, rays and times as JSON.",
    .is_output = true,
};
const flag json_flag = {.name = "--json", .help = "Print the result as JSON."};
const flag quiet_flag = {.name = "--quiet", .help = "Print only results, warnings and errors."};

/* Prints the help for `topic`, or the overview if `topic` is NULL. */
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
    if (is_secondary_rank() && !chosen->uses_all_ranks)
        return EXIT_DONE;
    arguments args;
    status = arguments_parse(chosen, words + 1, &args, &error);
    if (status == LAMBERT_OK)
        status = check_output_flags(&args, &error);
    exit_status result = status == LAMBERT_OK ? chosen->run(&args) : report(status, &error);
    arguments_release(&args);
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
    if (is_secondary_rank() && !freopen("/dev/null", "w", stdout))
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
