/* Generated OBJ models of a chosen size, in which z is up. */
#ifndef BENCH_MODELS_H
#define BENCH_MODELS_H

#include "base/error.h"

/* About `triangles` triangles, in waves of 10 cm just above the floor of room.ini. */
lambert_status heightfield_write(const char *path, double triangles, lambert_error *error);

/* Two crossing streets of houses, with trees and parked cars, in about `faces` similar quads. */
lambert_status street_write(const char *path, size_t faces, lambert_error *error);

/* The office of tests/cases, in about `faces` similar quads. */
lambert_status office_write(const char *path, size_t faces, lambert_error *error);

#endif
