/* Fuzzes the readers of EPW and WEA files, and the steps and skies that are made of them. */
#include "scene/light/sky.h"
#include "scene/weather/steps.h"
#include "tests/fuzz/harness.h"

static void require_valid_step(const weather_step *s, vec3 up) {
    REQUIRE(s->month >= 1 && s->month <= 12 && s->day >= 1 && s->day <= 31);
    REQUIRE(s->day_of_year >= 1 && s->day_of_year <= 366 && s->hour >= 0 && s->hour < 24);
    REQUIRE(fabs(vec_length(s->sun) - 1) < 1e-9 && fabs(vec_length(s->sky_sun) - 1) < 1e-9);
    REQUIRE(s->direct_lux >= 0 && s->direct_w_m2 >= 0 && s->direct_lux < 1e6);
    REQUIRE(s->diffuse_lux >= 0 && s->diffuse_w_m2 >= 0 && s->diffuse_lux < 1e6);
    REQUIRE(s->direct_lux == 0 || vec_dot(s->sun, up) >= 0);
    double zenith =
        weather_sky_gradation(s, 1) * weather_sky_indicatrix(s, vec_dot(s->sky_sun, up));
    REQUIRE(zenith > 0 &&
            isfinite(zenith + weather_sky_gradation(s, 0) * weather_sky_indicatrix(s, 1)));
}

void fuzz_one(arena *memory, fuzz_input input) {
    fuzz_allow_large_jobs(1 << 20); /* two rows may span many steps */
    const char *name = input.size > 0 && input.bytes[0] == 'p' ? "year.wea" : "year.epw";
    const char *path = fuzz_write(memory, name, input);
    weather_table table;
    scene_weather weather = {.north = {0, 1, 0}, .up = {0, 0, 1}};
    if (!fuzz_succeeded(weather_table_read(memory, path, &table, &fuzz_error)) ||
        !fuzz_succeeded(weather_make_steps(memory, &table, &fuzz_listener, &weather)))
        return;
    REQUIRE(weather.step_count >= table.row_count);
    REQUIRE((double)weather.step_count * weather.step_hours < 366 * 24 + 1e-6);
    for (size_t i = 0; i < weather.step_count; i++)
        require_valid_step(&weather.steps[i], weather.up);
}
