/* A weather file's rows as they stand. */
#ifndef SCENE_WEATHER_TABLE_H
#define SCENE_WEATHER_TABLE_H

#include "base/numbers.h"
#include "base/text.h"
#include "scene/weather/weather.h"

/* Both limits hold a leap year of minutes. */
enum { MAX_WEATHER_BYTES = 128 << 20, MAX_WEATHER_ROWS = 366 * 24 * 60 };

/* The years whose suns a weather has, since a typical year is pieced together from many. */
enum { COMMON_YEAR = 2026, LEAP_YEAR = 2028 };

/* A value that the file lacks, or that cannot be true. */
#define UNKNOWN_LIGHT (-1.0)

/* In the order of WEA's numbers for them. Diffuse and global light are on level ground. */
typedef enum weather_units { NORMAL_W_M2, LEVEL_W_M2, NORMAL_LUX } weather_units;

typedef struct weather_row {
    size_t line;
    int month, day;
    double hour; /* of the step's middle, from 0 to 25 */
    double direct, diffuse, global;
} weather_row;

typedef struct weather_table {
    arena *memory;
    line_reader lines;
    lambert_error *error;

    weather_place place;
    weather_units units;
    int step_minutes; /* 0 if it follows from the rows */
    size_t row_count;
    weather_row *rows;
} weather_table;

/* ---- epw.c and wea.c: each fills a table from its `lines` ---- */

lambert_status epw_read(weather_table *table);
lambert_status wea_read(weather_table *table);

/* ---- table.c ---- */

/* Reads an EPW or WEA file, which has at least one row, into `owner`. */
lambert_status weather_table_read(arena *owner, const char *path, weather_table *table,
                                  lambert_error *error);

/* The fields of a row. A light that is empty is unknown. */
typedef struct row_fields {
    number_field month, day, direct, diffuse, global;
} row_fields;

/* Checks the current line's fields, and appends them as a row. */
lambert_status weather_table_add(weather_table *table, const row_fields *fields, double hour);

/* Fails unless a field of the current line is a number within a range, and whole if so wanted. */
lambert_status weather_check_field(const weather_table *table, const char *name, number_field field,
                                   double low, double high, bool is_whole);

#endif
