/* Checks on output files, made before the long work and not after it. */
#ifndef APP_OUTPUTS_H
#define APP_OUTPUTS_H

#include "app/arguments.h"

/* That the outputs which flags name can be written, are none of the command's operands, and have a
 * known format if they are pictures. */
lambert_status check_output_flags(const arguments *given, lambert_error *error);

/* That no flag names one of the scene's own files as an output. */
lambert_status check_outputs_spare(const arguments *given, const lambert_scene *scene,
                                   lambert_error *error);

/* Both checks, for a name that the command made up: a flag's default, or a frame's. */
lambert_status check_made_name(const arguments *given, const flag *which,
                               const lambert_scene *scene, const char *path, lambert_error *error);

#endif
