/* The scenes of this folder, with their expected values and the engine's limits on each. */
#ifndef TESTS_CASES_CASES_H
#define TESTS_CASES_CASES_H

#include "base/memory.h"

enum { CASE_COUNT = 10 };
extern const char *const case_names[CASE_COUNT];

/* All in percent. The last three bound the fields of a lambert_difference. */
typedef struct case_limits {
    double lux_mean, lux_worst;
    double image_mean, image_p95, image_energy;
} case_limits;

typedef struct test_case {
    arena memory;
    const char *name;
    const char *scene_path;
    const char *image_path; /* the expected picture, or NULL */
    size_t sensor_count;    /* 0 without expected readings */
    double *lux;
    case_limits limits;
} test_case;

/* case_load takes one of `case_names`, and case_open any folder with the same files. Call
 * case_release afterwards, also on failure. */
lambert_status case_load(const char *name, test_case *loaded, lambert_error *error);
lambert_status case_open(const char *folder, test_case *loaded, lambert_error *error);
void case_release(test_case *loaded);

typedef struct lux_errors {
    double mean_percent; /* over the sensors that light reaches */
    double worst_percent;
} lux_errors;

/* Where no light can arrive, 0.01 % of the mean expected reading counts as an error of 3 %.
 * If all is dark, that mean is taken as 100 lx. A reading that is not finite makes the worst error
 * infinite. */
lux_errors case_lux_errors(const test_case *expected, const lambert_reading *readings);

#endif
