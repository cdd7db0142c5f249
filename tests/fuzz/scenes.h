/* Shared by the fuzz targets whose input becomes a scene. */
#ifndef TESTS_FUZZ_SCENES_H
#define TESTS_FUZZ_SCENES_H

#include "scene/scene.h"
#include "tests/fuzz/harness.h"

/* An image of one translucent pixel. */
#define FUZZ_TGA "\0\0\2\0\0\0\0\0\0\0\0\0\1\0\1\0\x20\x08\x40\x80\xC0\x80"

/* Requires what scene/scene.h promises: finite numbers, indices in range and unit directions. */
void require_valid_scene(const lambert_scene *scene);

/* Loads a scene, checks it and destroys it. False if it is refused. */
bool fuzz_load(const char *path);

#endif
