/* Reads the weather files of Daysim and Radiance, whose longitude and zone are degrees west. */
#include "scene/weather/table.h"

#include <string.h>

#define SEPARATORS BLANKS ",;\""

enum { LATITUDE, LONGITUDE, TIME_ZONE, UNITS, HEADER_KEYS };

static const struct {
    const char *name;
    double low, high;
} header_keys[HEADER_KEYS] = {
    [LATITUDE] = {"latitude", -90, 90},
    [LONGITUDE] = {"longitude", -180, 180},
    [TIME_ZONE] = {"time_zone", -210, 180},
    [UNITS] = {"weather_data_file_units", 1, 3},
};

typedef struct wea_header {
    bool has[HEADER_KEYS];
    double values[HEADER_KEYS];
} wea_header;

/* What follows a line's first word, or NULL if that is another. */
static const char *value_of(const char *line, const char *key) {
    const char *rest = text_after(line, key);
    size_t gap = rest ? strspn(rest, SEPARATORS) : 0;
    return gap > 0 ? rest + gap : NULL;
}

/* Other lines, such as the elevation's, are passed over. No value reaches 1,000, so a comma marks
 * decimals. */
static lambert_status read_header_line(weather_table *table, const char *line, wea_header *header) {
    const char *name = value_of(line, "place");
    if (name)
        text_sanitise(name, table->place.name, sizeof table->place.name);
    for (int key = 0; key < HEADER_KEYS; key++) {
        const char *text = value_of(line, header_keys[key].name);
        if (!text)
            continue;
        number_field field = number_parse(text);
        field.kind = field.kind == FIELD_AMBIGUOUS ? FIELD_NUMBER : field.kind;
        TRY(weather_check_field(table, header_keys[key].name, field, header_keys[key].low,
                                header_keys[key].high, key == UNITS));
        header->has[key] = true;
        header->values[key] = field.value;
    }
    return LAMBERT_OK;
}

static lambert_status apply_header(weather_table *table, const wea_header *header) {
    for (int key = 0; key < HEADER_KEYS; key++)
        if (!header->has[key])
            return FAIL_ON_LINE(table->error, &table->lines,
                                "the WEA header above this row has no line %s",
                                header_keys[key].name);
    table->place.latitude = header->values[LATITUDE];
    table->place.longitude = -header->values[LONGITUDE];
    table->place.zone_hours = -header->values[TIME_ZONE] / 15;
    table->units = (weather_units)(header->values[UNITS] - 1);
    return LAMBERT_OK;
}

static lambert_status read_row(weather_table *table, const char *line) {
    number_field cells[5];
    size_t count = numbers_split(line, cells, COUNT_OF(cells));
    if (count != COUNT_OF(cells))
        return FAIL_ON_LINE(table->error, &table->lines,
                            "expected month, day, hour, direct and diffuse light, not %zu fields",
                            count);
    number_field hour = cells[2];
    hour.kind = hour.kind == FIELD_AMBIGUOUS ? FIELD_NUMBER : hour.kind;
    TRY(weather_check_field(table, "the hour", hour, 0, 25, false)); /* Daysim passes 24 */
    row_fields fields = {cells[0], cells[1], cells[3], .diffuse = cells[4]};
    return weather_table_add(table, &fields, hour.value);
}

lambert_status wea_read(weather_table *table) {
    wea_header header = {0};
    for (char *line; (line = lines_next(&table->lines));) {
        text_normalise(line);
        line += strspn(line, SEPARATORS);
        if (!*line || *line == '#')
            continue;
        if (table->row_count == 0 && !is_digit(*line)) {
            TRY(read_header_line(table, line, &header));
            continue;
        }
        if (table->row_count == 0)
            TRY(apply_header(table, &header));
        TRY(read_row(table, line));
    }
    return LAMBERT_OK;
}
