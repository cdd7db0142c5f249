/* What a preview holds on its device, for tests and the benchmark. */
#ifndef TESTS_PREVIEW_READER_H
#define TESTS_PREVIEW_READER_H

#include "render/preview/preview.h"

/* The last frame before it was exposed, stretched to its camera's size as a window would. */
lambert_status read_framebuffer(const lambert_preview *preview, lambert_image **image,
                                lambert_error *error);

/* All the lux on each patch. */
lambert_status read_patch_lux(const lambert_preview *preview, double **lux, arena *memory,
                              lambert_error *error);

/* The mean relative error in percent, over the patches that are lit in `expected`. */
double patch_error(const lambert_preview *preview, const double *lux, const double *expected);

#endif
