/* Help texts, on standard output. */
#ifndef APP_HELP_H
#define APP_HELP_H

#include "app/command.h"

void print_overview(void);
void print_command_help(const command *chosen);
void print_scene_keys(void);

#endif
