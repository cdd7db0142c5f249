#include "tests/heat/fixture.h"

#include <stdio.h>
#include <stdlib.h>

static void keep_warning(void *user, const char *message) {
    heat_table *table = user;
    size_t length = strlen(table->warnings);
    snprintf(table->warnings + length, sizeof table->warnings - length, "%s\n", message);
}

heat_table find_heat(const fixture *f) {
    lambert_error error;
    heat_table table = {0};
    lambert_heat_options options = lambert_heat_defaults();
    options.listener = (lambert_listener){.warning = keep_warning, .user = &table};
    lambert_heat *heat;
    lambert_heat_surface *surfaces;
    size_t count;
    assert_ok(lambert_solve_heat(f->device, f->scene, &options, &heat, &error));
    assert_ok(lambert_heat_surfaces(heat, LAMBERT_BY_MATERIAL, &surfaces, &count, &error));
    assert_in_range(count, 1, MAX_SURFACES);
    memcpy(table.surfaces, surfaces, count * sizeof *surfaces);
    lambert_free(surfaces);
    double *percents;
    assert_ok(lambert_heat_errors(heat, LAMBERT_BY_MATERIAL, NULL, &percents, &error));
    memcpy(table.error_percents, percents, count * sizeof *percents);
    lambert_free(percents);
    table.stats = lambert_heat_stats(heat);
    lambert_balance balance = lambert_heat_balance(heat);
    lambert_heat_destroy(&heat);
    assert_near(balance.lost_w - balance.gained_w, balance.to_surroundings_w,
                1e-6 * balance.lost_w + 1e-9);
    return table;
}

void assert_heat_fails(const fixture *f, const char *part) {
    lambert_error error;
    lambert_heat *heat;
    assert_int_equal(lambert_solve_heat(f->device, f->scene, NULL, &heat, &error),
                     LAMBERT_BAD_INPUT);
    assert_null(heat);
    assert_says(error.message, part);
}

void save_text(const char *path, const char *format, ...) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    va_list values;
    va_start(values, format);
    vfprintf(file, format, values);
    va_end(values);
    assert_false(fclose(file));
}
