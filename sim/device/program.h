/* The steps of building a program, which program.c and precompile.c share. */
#ifndef SIM_DEVICE_PROGRAM_H
#define SIM_DEVICE_PROGRAM_H

#include "base/text.h"
#include "sim/device/internal.h"

/* NULL if no build has that kernel with those features. */
device_kernel *kernel_named(const lambert_device *device, const char *name, unsigned features);

/* NULL if none of the source's files has that kernel. */
const device_file *file_of_kernel(const device_source *source, const char *name);

/* The text ends with a zero. program_compile sets the options and the handle,
 * and program_build adds the program's kernels to the device. */
lambert_status program_set_options(lambert_device *device, device_program *program,
                                   lambert_error *error);
lambert_status program_append_text(const device_program *program, arena *owner, buffer *text,
                                   lambert_error *error);
lambert_status program_compile(lambert_device *device, device_program *program,
                               lambert_error *error);
lambert_status program_build(lambert_device *device, device_program wanted, lambert_error *error);

/* Builds all the programs that device_expect has named. */
lambert_status build_expected(lambert_device *device, lambert_error *error);

#endif
