/* Solves the heat of the engine fixture's scene. */
#ifndef TESTS_HEAT_FIXTURE_H
#define TESTS_HEAT_FIXTURE_H

#include <string.h>

#include "tests/engine/fixture.h"

#define SIGMA 5.670374e-8

/* More [solver] keys may follow these macros. Textbooks give each surface one radiosity. */
#define MESHED "[solver]\nquality = draft\n"
#define ONE_PATCH_A_FACE MESHED "patch_size = 1e5\n"

#define QUAD(name, corner, edge1, edge2)                                                           \
    "[quad " name "]\ncorner = " corner "\nedge1 = " edge1 "\nedge2 = " edge2 "\n"
#define AT_TEMPERATURE(name, emissivity, kelvin)                                                   \
    "[material " name "]\nemissivity = " emissivity "\ntemperature = " kelvin "\n"
#define WITH_FLUX(name, emissivity, flux)                                                          \
    "[material " name "]\nemissivity = " emissivity "\nheat_flux = " flux "\n"
#define SURROUNDINGS(kelvin) "[sky]\ntemperature = " kelvin "\n"

#define assert_says(text, part)                                                                    \
    do {                                                                                           \
        if (!strstr(text, part))                                                                   \
            fail_msg("\"%s\" does not contain \"%s\"", text, part);                                \
    } while (0)

enum { MAX_SURFACES = 8 };

typedef struct heat_table {
    lambert_heat_surface surfaces[MAX_SURFACES]; /* by material */
    double error_percents[MAX_SURFACES];
    lambert_stats stats;
    char warnings[1024];
} heat_table;

/* Solves the fixture's scene, and asserts that the energy balances. */
heat_table find_heat(const fixture *f);

/* Asserts that the scene is bad input, for a cause that contains `part`. */
void assert_heat_fails(const fixture *f, const char *part);

void save_text(const char *path, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
