/* Builds weather.wea: an invented year for a temperate place at 48 degrees north. Spells of clear
 * and cloudy days, and clouds within each day, dim a clear sky. It is no record of any climate.
 *     make-weather assets/weather.wea */
#include "base/calendar.h"
#include "base/sampling.h"
#include "scene/light/solar.h"

#include <stdio.h>
#include <stdlib.h>

enum { YEAR = 2026, LATITUDE = 48, LONGITUDE = 11, ZONE_HOURS = 1, MOMENTS_PER_HOUR = 6 };

typedef struct radiation {
    double direct, diffuse; /* W/m2, facing the sun and on level ground */
} radiation;

/* A first-order autoregressive series with a variance of 1. */
static double next_in_series(double last, double correlation, uint64_t *random) {
    double noise = 0;
    for (int i = 0; i < 3; i++)
        noise += 2 * next_random(random) - 1;
    return correlation * last + sqrt(1 - correlation * correlation) * noise;
}

/* `cover` is the clouds' share of the sky. They hide the sun for about that share of the time, and
 * pass less as they thicken. */
static radiation radiation_at(double sun_height, double cover) {
    if (sun_height <= 0)
        return (radiation){0};
    double air_mass = 1 / (sun_height + 0.025 * exp(-11 * sun_height)); /* Rozenberg's formula */
    double beam = 1353 * pow(0.7, pow(air_mass, 0.678));                /* Meinel's */
    double clear = beam * sun_height + 120 * sqrt(sun_height);
    double global = clear * (1 - 0.75 * pow(cover, 3.4)); /* Kasten and Czeplak's */
    double direct = beam * (1 - cover);
    return (radiation){direct, global - direct * sun_height};
}

static radiation mean_of_hour(long day, int hour, double cover) {
    radiation mean = {0};
    for (int i = 0; i < MOMENTS_PER_HOUR; i++) {
        double utc_hour = hour + (i + 0.5) / MOMENTS_PER_HOUR - ZONE_HOURS;
        vec3 sun = solar_position(LATITUDE, LONGITUDE, (double)day * DAY_S + utc_hour * HOUR_S);
        radiation now = radiation_at(sun.z, cover);
        mean.direct += now.direct / MOMENTS_PER_HOUR;
        mean.diffuse += now.diffuse / MOMENTS_PER_HOUR;
    }
    return mean;
}

static void write_year(FILE *file) {
    uint64_t random = 0;
    double spell = 0, clouds = 0;
    for (int month = 1; month <= 12; month++) {
        double usual_cover = 0.7 + 0.15 * cos(2 * PI * (month - 0.5) / 12);
        for (int day = 1; day <= days_in_month(YEAR, month); day++) {
            spell = next_in_series(spell, 0.6, &random);
            for (int hour = 0; hour < 24; hour++) {
                clouds = next_in_series(clouds, 0.8, &random);
                double cover = clamp(usual_cover + 0.5 * spell + 0.2 * clouds, 0, 1);
                radiation mean = mean_of_hour(day_number(YEAR, month, day), hour, cover);
                if (mean.diffuse >= 1)
                    fprintf(file, "%d %d %d.5 %.0f %.0f\n", month, day, hour, mean.direct,
                            mean.diffuse);
            }
        }
    }
}

int main(int count, char **arguments) {
    FILE *file = count == 2 ? fopen(arguments[1], "wb") : NULL;
    if (!file) {
        fputs("usage: make-weather FILE.wea, where the file can be written\n", stderr);
        return EXIT_FAILURE;
    }
    fprintf(file,
            "place Synthetic temperate year\nlatitude %d\nlongitude %d\ntime_zone %d\n"
            "site_elevation 500\nweather_data_file_units 1\n",
            LATITUDE, -LONGITUDE, -15 * ZONE_HOURS);
    write_year(file);
    bool has_failed = ferror(file);
    return fclose(file) != 0 || has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
