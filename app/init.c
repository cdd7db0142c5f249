/* lambert init: a scene file for a model, to start from. */

#include "app/command.h"

static exit_status run(const arguments *args) {
    console terminal = console_open(true);
    lambert_listener listener = console_listener(&terminal);
    lambert_error error;
    char *text;
    lambert_status status = lambert_model_template(args->operands[0], &listener, &text, &error);
    if (status == LAMBERT_OK)
        fputs(text, stdout);
    lambert_free(text);
    return report(status, &error);
}

const command init_command = {
    .name = "init",
    .operands = {"MODEL"},
    .summary = "Print a commented scene file for a model, to start from.",
    .flags = (const flag *const[]){&quiet_flag, NULL},
    .run = run,
};
