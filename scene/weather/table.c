/* Opens a weather file, and checks the fields that both formats have. */
#include "scene/weather/table.h"

#include "base/calendar.h"
#include "base/file.h"
#include "base/paths.h"
#include "scene/weather/perez.h"

lambert_status weather_table_read(arena *owner, const char *path, weather_table *table,
                                  lambert_error *error) {
    size_t size;
    TRY(file_size(path, &size, error));
    bool is_epw = path_has_extension(path, ".epw");
    if (!is_epw && !path_has_extension(path, ".wea"))
        return FAIL_IN_FILE(error, path, 0, "a weather file's name must end in .epw or .wea");
    if (size > MAX_WEATHER_BYTES)
        return FAIL_IN_FILE(error, path, 0, "past the limit of %d MiB for a weather file",
                            MAX_WEATHER_BYTES >> 20);
    *table = (weather_table){.memory = owner, .error = error};
    TRY(lines_open_unicode(owner, path, &table->lines, error));
    TRY(is_epw ? epw_read(table) : wea_read(table));
    if (table->row_count == 0)
        return FAIL_ON_LINE(error, &table->lines, "the file ends before its first row of weather");
    return LAMBERT_OK;
}

lambert_status weather_check_field(const weather_table *table, const char *name, number_field field,
                                   double low, double high, bool is_whole) {
    if (field.kind != FIELD_NUMBER)
        return FAIL_ON_LINE(table->error, &table->lines, "%s \"%.*s\" %s", name, FIELD_TEXT(field),
                            number_fault(&field));
    if (field.value < low || field.value > high || (is_whole && field.value != floor(field.value)))
        return FAIL_ON_LINE(table->error, &table->lines,
                            "%s must be a %snumber from %g to %g, not \"%.*s\"", name,
                            is_whole ? "whole " : "", low, high, FIELD_TEXT(field));
    return LAMBERT_OK;
}

/* Files mark a missing value with 9999, -999 or the like, with NaN, or with nothing. Instruments
 * read a little below 0 at night. */
static lambert_status read_light(const weather_table *table, const char *name, number_field field,
                                 double *light) {
    const double max_lm_w = 130, least = -90;
    double most = MAX_SUNLIGHT_W_M2 * (table->units == NORMAL_LUX ? max_lm_w : 1);
    *light = UNKNOWN_LIGHT;
    if (field.length == 0 || field.kind == FIELD_NOT_FINITE)
        return LAMBERT_OK;
    TRY(weather_check_field(table, name, field, -INFINITY, INFINITY, false));
    if (field.value >= least && field.value <= most)
        *light = field.value > 0 ? field.value : 0;
    return LAMBERT_OK;
}

lambert_status weather_table_add(weather_table *table, const row_fields *fields, double hour) {
    if (table->row_count == MAX_WEATHER_ROWS)
        return FAIL_ON_LINE(table->error, &table->lines, "past the limit of %d rows of weather",
                            MAX_WEATHER_ROWS);
    TRY(weather_check_field(table, "the month", fields->month, 1, 12, true));
    int month = (int)fields->month.value;
    TRY(weather_check_field(table, "the day", fields->day, 1, days_in_month(LEAP_YEAR, month),
                            true));
    weather_row row = {table->lines.number, month, (int)fields->day.value, .hour = hour};
    TRY(read_light(table, "the direct light", fields->direct, &row.direct));
    TRY(read_light(table, "the diffuse light", fields->diffuse, &row.diffuse));
    TRY(read_light(table, "the global light", fields->global, &row.global));
    return APPEND(table->memory, table->rows, table->row_count, table->error, row);
}
