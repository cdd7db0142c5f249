/* Reads EnergyPlus weather files. Only the place, the stamps and the radiation are used: the fields
 * of illuminance are often missing or in other units, and the year changes from month to month. */
#include "scene/weather/table.h"

#include <string.h>

/* The columns of a row, from 0. */
enum { MONTH = 1, DAY, HOUR, GLOBAL = 13, DIRECT, DIFFUSE, MAX_CELLS };

typedef struct epw_line {
    size_t count; /* without empty cells at the end */
    bool has_more;
    char *cells[MAX_CELLS];
} epw_line;

typedef struct epw_reader {
    weather_table *table;
    char separator; /* a spreadsheet may have changed it; 0 until the LOCATION line */
    int rows_per_hour;
    int hour, rows_in_hour; /* of the last row */
} epw_reader;

/* Splits off a line's first cells in place. A spreadsheet that expects another separator takes the
 * whole line for one cell, and may quote that. */
static epw_line split(char *text, char separator) {
    epw_line line = {0};
    text += *text == '"' && text[1 + strcspn(text + 1, (char[]){'"', separator, 0})] == separator;
    for (size_t i = 0; i < MAX_CELLS && text; i++) {
        char *cell = text + strspn(text, " ");
        char *closing = *cell == '"' ? strchr(cell + 1, '"') : NULL;
        text = strchr(closing ? closing : cell, separator);
        if (text)
            *text++ = '\0';
        line.cells[i] = closing ? text_unquote(cell) : text_trim(cell);
        line.count = *line.cells[i] ? i + 1 : line.count;
    }
    line.has_more = text != NULL;
    return line;
}

static number_field number_in(const epw_line *line, size_t column) {
    return number_parse(column < line->count ? line->cells[column] : "");
}

/* ---- The header ---- */

/* Reads the latitude, longitude and zone from a column on. None of them reaches 1,000, so a comma
 * marks decimals. */
static lambert_status read_place(weather_table *table, const epw_line *line, size_t column,
                                 weather_place *place) {
    number_field fields[3];
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        fields[i] = number_in(line, column + i);
        fields[i].kind = fields[i].kind == FIELD_AMBIGUOUS ? FIELD_NUMBER : fields[i].kind;
    }
    TRY(weather_check_field(table, "the latitude", fields[0], -90, 90, false));
    TRY(weather_check_field(table, "the longitude", fields[1], -180, 180, false));
    TRY(weather_check_field(table, "the time zone", fields[2], -12, 14, false));
    *place = (weather_place){"", fields[0].value, fields[1].value, fields[2].value};
    text_sanitise(line->cells[1], place->name, sizeof place->name);
    return LAMBERT_OK;
}

/* Some files have a cell too many, before the place or after the elevation that ends the line. */
static lambert_status read_location(weather_table *table, const epw_line *line) {
    enum { LATITUDE = 6, TO_THE_END = 4 };
    size_t found = 0;
    for (size_t column = LATITUDE; column + TO_THE_END <= line->count; column++)
        found += read_place(table, line, column, &table->place) == LAMBERT_OK;
    if (found > 1)
        return FAIL_ON_LINE(table->error, &table->lines,
                            "LOCATION has %zu fields instead of 10, so its place is ambiguous",
                            line->count);
    return found ? LAMBERT_OK : read_place(table, line, LATITUDE, &table->place);
}

static lambert_status read_periods(epw_reader *r, const epw_line *line) {
    number_field rows = number_in(line, 2);
    TRY(weather_check_field(r->table, "the number of rows an hour", rows, 1, 60, true));
    r->rows_per_hour = (int)rows.value;
    r->table->step_minutes = 60 / r->rows_per_hour;
    if (60 % r->rows_per_hour != 0)
        return FAIL_ON_LINE(r->table->error, &r->table->lines,
                            "the number of rows an hour must divide 60, and %d does not",
                            r->rows_per_hour);
    return LAMBERT_OK;
}

static lambert_status read_header(epw_reader *r) {
    weather_table *table = r->table;
    for (char *text; (text = lines_next(&table->lines));) {
        text_normalise(text);
        const char *rest = text_after(text + (*text == '"'), "LOCATION");
        const char *separator = rest ? strpbrk(rest, ",;\t") : NULL;
        if (separator)
            r->separator = *separator;
        if (!r->separator)
            continue;
        epw_line line = split(text, r->separator);
        if (separator)
            TRY(read_location(table, &line));
        if (text_equal_nocase(line.cells[0], "DATA PERIODS"))
            return read_periods(r, &line);
    }
    return FAIL_IN_FILE(table->error, table->lines.path, 0, "the EPW header has no line %s",
                        r->separator ? "DATA PERIODS" : "LOCATION");
}

/* ---- Rows ---- */

/* A stamp ends its hour. Files write the same minute as 0 or as 60, so the order of an hour's rows
 * places them, as in EnergyPlus. */
static lambert_status read_row(epw_reader *r, const epw_line *line) {
    weather_table *table = r->table;
    if (!line->has_more)
        return FAIL_ON_LINE(table->error, &table->lines,
                            "the row is cut short; an EPW row has 35 fields");
    number_field stamp = number_in(line, HOUR);
    TRY(weather_check_field(table, "the hour", stamp, 1, 24, true));
    int hour = (int)stamp.value;
    bool is_full = r->rows_in_hour % r->rows_per_hour == 0;
    if (table->row_count > 0 && hour != r->hour && !is_full)
        return FAIL_ON_LINE(table->error, &table->lines,
                            "DATA PERIODS gives %d rows an hour, but the hour before this has %d",
                            r->rows_per_hour, r->rows_in_hour);
    r->rows_in_hour = is_full ? 1 : r->rows_in_hour + 1;
    r->hour = hour;
    row_fields fields = {number_in(line, MONTH), number_in(line, DAY), number_in(line, DIRECT),
                         number_in(line, DIFFUSE), number_in(line, GLOBAL)};
    return weather_table_add(table, &fields, hour - 1 + (r->rows_in_hour - 0.5) / r->rows_per_hour);
}

lambert_status epw_read(weather_table *table) {
    epw_reader reader = {.table = table};
    TRY(read_header(&reader));
    for (char *text; (text = lines_next_untrimmed(&table->lines));) {
        epw_line line = split(text, reader.separator);
        if (line.count > 0)
            TRY(read_row(&reader, &line));
    }
    return LAMBERT_OK;
}
