/* Checks the invariants of a luminaire that was read successfully. */
#include "tests/fuzz/luminaires.h"

#include "scene/photometry/luminaire.h"

#include <string.h>

static bool is_amount(double value) {
    return isfinite(value) && value >= 0;
}

static void require_ascending(angle_list angles) {
    for (size_t i = 0; i < angles.count; i++)
        REQUIRE(isfinite(angles.degrees[i]) &&
                (i == 0 || angles.degrees[i - 1] < angles.degrees[i]));
}

static void require_valid_table(const intensity_table *table) {
    REQUIRE(table->rings.count > 0 && table->planes.count > 0);
    require_ascending(table->rings);
    require_ascending(table->planes);
    for (size_t i = 0; i < table->rings.count * table->planes.count; i++)
        REQUIRE(table->values[i] >= 0 && table->values[i] <= 1);
}

void fuzz_read_luminaire(arena *memory, const char *path) {
    luminaire l;
    if (!fuzz_succeeded(luminaire_read(memory, path, &l, &fuzz_error)))
        return;
    REQUIRE(!strchr(l.maker, '\n') && !strchr(l.product, '\n'));
    REQUIRE(is_amount(l.watts));
    REQUIRE(is_amount(l.opening.length_m) && is_amount(l.opening.width_m));
    REQUIRE(is_amount(l.peak_cd));
    REQUIRE(is_amount(l.steradians) && l.steradians > 0);
    require_ascending(l.tilt.angles);
    require_valid_table(&l.table);
    for (int step = 0; step <= 8; step++) {
        double fraction = step / 8.0;
        REQUIRE(is_amount(table_value(&l.table, 360 * fraction, 180 * fraction)));
        vec3 beam = {sin(PI * fraction), 0, -cos(PI * fraction)}, c0 = {-beam.z, 0, beam.x};
        REQUIRE(is_amount(luminaire_tilt_factor(&l, beam, c0, (vec3){0, 0, 1})));
        REQUIRE(fabs(luminaire_cosine_at(&l, fraction)) <= 1 + 1e-9);
    }
}
