/* Checks on output files, made before the long work so that a bad name costs no time. */
#ifndef APP_OUTPUT_CHECKS_H
#define APP_OUTPUT_CHECKS_H

#include "app/command.h"

/* Checks that every output can be written, is not an operand, and has a known format if it is an
 * image. */
lambert_status check_output_flags(const arguments *args, lambert_error *error);

/* Checks that no output is one of the scene's own files. */
lambert_status check_outputs_against_scene(const arguments *args, const lambert_scene *scene,
                                           lambert_error *error);

/* Checks a path that the command generated, such as a default or a frame's: that it can be written,
 * and is neither an input nor another output. */
lambert_status check_generated_name(const arguments *args, const flag *which,
                                    const lambert_scene *scene, const char *path,
                                    lambert_error *error);

#endif
