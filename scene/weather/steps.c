/* Makes evenly spaced steps of a file's rows: finds their calendar and spacing, fills in nights and
 * gaps, and compares the stamps with the sun. */
#include "scene/weather/steps.h"

#include "base/calendar.h"
#include "scene/light/solar.h"
#include "scene/weather/perez.h"

#include <time.h>

enum { DAY_MINUTES = 24 * 60 };

/* The sine of 5 degrees. Files leave out the steps of a lower sun as dark, and light on level
 * ground says little of that sun's own. */
#define LOW_SUN 0.087

/* The share of the daytime that may be filled in from other days. */
#define MAX_GAP_SHARE 0.1

/* ---- The calendar ---- */

static int year_of(const scene_weather *weather) {
    return weather->is_leap_year ? LEAP_YEAR : COMMON_YEAR;
}

static double minutes_in_year(const scene_weather *weather) {
    return (weather->is_leap_year ? 366 : 365) * DAY_MINUTES;
}

static double minute_of_year(const scene_weather *weather, int month, int day, double hour) {
    int year = year_of(weather);
    return (double)(day_number(year, month, day) - day_number(year, 1, 1)) * DAY_MINUTES +
           hour * 60;
}

static struct tm date_at(double s) {
    time_t whole_s = (time_t)floor(s);
    struct tm date = {0};
    gmtime_r(&whole_s, &date);
    return date;
}

vec3 weather_sun_at(const scene_weather *weather, double utc_s) {
    return from_compass(solar_position(weather->place.latitude, weather->place.longitude, utc_s),
                        weather->north, weather->up);
}

vec3 weather_sun(const scene_weather *weather, int day_of_year, double hour) {
    double day_s = (double)day_number(year_of(weather), 1, day_of_year) * DAY_S;
    return weather_sun_at(weather, day_s + (hour - weather->place.zone_hours) * HOUR_S);
}

void weather_place_sun(const scene_weather *weather, vec3 sun, weather_step *step) {
    vec3 level = perpendicular_part(sun, weather->up);
    step->sun = step->sky_sun = sun;
    if (vec_dot(sun, weather->up) < 0)
        step->sky_sun = vec_length(level) > 1e-9 ? vec_unit(level) : weather->north;
}

/* A step of unknown light, with its middle at a minute of this year or the next. */
static weather_step step_at_minute(const scene_weather *weather, double minute) {
    minute = fmod(minute, minutes_in_year(weather));
    struct tm date =
        date_at((double)day_number(year_of(weather), 1, 1) * DAY_S + minute * MINUTE_S);
    weather_step step = {date.tm_mon + 1,
                         date.tm_mday,
                         date.tm_yday + 1,
                         fmod(minute, DAY_MINUTES) / 60,
                         .direct_w_m2 = UNKNOWN_LIGHT,
                         .diffuse_w_m2 = UNKNOWN_LIGHT};
    weather_place_sun(weather, weather_sun(weather, step.day_of_year, step.hour), &step);
    return step;
}

const weather_step *weather_step_at(const scene_weather *weather, double utc_s) {
    double local_s = utc_s + weather->place.zone_hours * HOUR_S;
    struct tm date = date_at(local_s);
    int month = date.tm_mon + 1; /* a common year repeats 28 February in place of the 29th */
    int day = (int)lesser(date.tm_mday, days_in_month(year_of(weather), month));
    double hour = (local_s - DAY_S * floor(local_s / DAY_S)) / HOUR_S;

    const weather_step *first = weather->steps;
    double step_minutes = round(weather->step_hours * 60), year = minutes_in_year(weather);
    double start =
        minute_of_year(weather, first->month, first->day, first->hour) - step_minutes / 2;
    const double rounding = 1e-6; /* the moment at which a step starts belongs to it */
    double passed = fmod(minute_of_year(weather, month, day, hour) - start + rounding + year, year);
    size_t index = (size_t)(passed / step_minutes);
    return index < weather->step_count ? &first[index] : NULL;
}

/* ---- Spacing ---- */

typedef struct timeline {
    const weather_table *table;
    const lambert_listener *listener;
    scene_weather *weather;
    double *minutes; /* of each row, from the start of the first row's year */
    double step_minutes;
    size_t *lines; /* by step: of its row, else of the row before it */
} timeline;

static double sun_height(const timeline *t, const weather_step *step) {
    return vec_dot(step->sun, t->weather->up);
}

#define FAIL_ON_ROW(t, row, ...)                                                                   \
    FAIL_IN_FILE((t)->table->error, (t)->table->lines.path, (row)->line, __VA_ARGS__)

static lambert_status time_rows(timeline *t) {
    const weather_table *table = t->table;
    const weather_row *rows = table->rows;
    for (size_t i = 0; i < table->row_count; i++)
        t->weather->is_leap_year |= rows[i].month == 2 && rows[i].day == 29;
    TRY(ALLOCATE(table->memory, t->minutes, table->row_count, table->error));
    double year = minutes_in_year(t->weather), year_start = 0, least_gap = INFINITY;
    for (size_t i = 0; i < table->row_count; i++) {
        const weather_row *row = &rows[i];
        year_start += i > 0 && row[-1].month == 12 && row->month == 1 ? year : 0;
        t->minutes[i] = year_start + minute_of_year(t->weather, row->month, row->day, row->hour);
        if (i == 0)
            continue;
        least_gap = lesser(least_gap, round(t->minutes[i] - t->minutes[i - 1]));
        if (least_gap < 1)
            return FAIL_ON_ROW(t, row,
                               "the row must be at least a minute later than that of line %zu",
                               row[-1].line);
        if (t->minutes[i] - t->minutes[0] > year - 0.5)
            return FAIL_ON_ROW(t, row, "a second year starts here, but a file may hold only one");
    }
    t->step_minutes = table->step_minutes > 0 ? table->step_minutes : lesser(least_gap, 60);
    return LAMBERT_OK;
}

/* The number of steps, from one at `minute` on to the start or the end of its day, in which the sun
 * stays low. */
static size_t count_night_steps(const timeline *t, double minute, int direction) {
    size_t count = 0;
    for (double day = floor(minute / DAY_MINUTES);; count++) {
        minute += direction * t->step_minutes;
        if (floor(minute / DAY_MINUTES) != day)
            return count;
        weather_step step = step_at_minute(t->weather, minute);
        if (sun_height(t, &step) >= LOW_SUN)
            return count;
    }
}

/* Takes a row's light, with a missing part from its global light. Lux stand in the fields for W/m2
 * until convert_light. A station that measures the global light alone may write 0 for its parts. */
static void take_light(const timeline *t, const weather_row *row, weather_step *step) {
    double height = sun_height(t, step), direct = row->direct, diffuse = row->diffuse;
    if (row->global > 0 && direct == 0 && diffuse == 0)
        direct = diffuse = UNKNOWN_LIGHT;
    if (t->table->units == LEVEL_W_M2 && direct > 0 && height > 0)
        direct = lesser(direct / height, MAX_SUNLIGHT_W_M2);
    if (row->global >= 0 && direct < 0 && diffuse >= 0)
        direct = clamp((row->global - diffuse) / greater(height, LOW_SUN), 0, MAX_SUNLIGHT_W_M2);
    if (row->global >= 0 && diffuse < 0 && direct >= 0)
        diffuse = greater(row->global - direct * greater(height, 0), 0);
    step->direct_w_m2 = direct;
    step->diffuse_w_m2 = diffuse;
}

static lambert_status space_steps(arena *owner, timeline *t) {
    const weather_table *table = t->table;
    scene_weather *weather = t->weather;
    double step = t->step_minutes, first = round(2 * t->minutes[0]) / 2;
    if (fmod(DAY_MINUTES, step) != 0)
        return FAIL_ON_ROW(t, table->rows, "steps of %g minutes do not divide a day", step);
    double span = round((t->minutes[table->row_count - 1] - first) / step);
    size_t before = count_night_steps(t, first, -1);
    weather->step_hours = step / 60;
    weather->step_count = before + (size_t)span + 1 + count_night_steps(t, first + span * step, 1);
    size_t surplus = weather->step_count -
                     min_size(weather->step_count, (size_t)(minutes_in_year(weather) / step));
    before -= min_size(before, surplus);
    weather->step_count -= surplus;
    first -= (double)before * step;

    TRY(ALLOCATE_UNSET(owner, weather->steps, weather->step_count, table->error));
    TRY(ALLOCATE(table->memory, t->lines, weather->step_count, table->error));
    for (size_t i = 0; i < weather->step_count; i++)
        weather->steps[i] = step_at_minute(weather, first + (double)i * step);
    for (size_t i = 0; i < table->row_count; i++) {
        double place = (t->minutes[i] - first) / step;
        size_t index = (size_t)greater(round(place), 0);
        if (fabs(place - (double)index) * step > 0.5 || index >= weather->step_count)
            return FAIL_ON_ROW(t, &table->rows[i],
                               "the rows are not a whole number of steps of %g minutes apart",
                               step);
        take_light(t, &table->rows[i], &weather->steps[index]);
        t->lines[index] = table->rows[i].line;
    }
    for (size_t i = 1; i < weather->step_count; i++)
        t->lines[i] = max_size(t->lines[i], t->lines[i - 1]);
    return LAMBERT_OK;
}

/* ---- Gaps ---- */

static bool is_known(const weather_step *step) {
    return step->direct_w_m2 >= 0 && step->diffuse_w_m2 >= 0;
}

static void copy_if_unknown(weather_step *to, const weather_step *from) {
    if (!is_known(to)) {
        to->direct_w_m2 = from->direct_w_m2;
        to->diffuse_w_m2 = from->diffuse_w_m2;
    }
}

/* Unknown light is none under a low sun, and otherwise that of the same time a day earlier or, at
 * the start, later. */
static lambert_status fill_gaps(timeline *t) {
    weather_step *steps = t->weather->steps;
    size_t count = t->weather->step_count, daytime = 0, gaps = 0, first_gap = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_day = sun_height(t, &steps[i]) >= LOW_SUN;
        if (!is_day) {
            steps[i].direct_w_m2 = greater(steps[i].direct_w_m2, 0);
            steps[i].diffuse_w_m2 = greater(steps[i].diffuse_w_m2, 0);
        }
        daytime += is_day;
        if (!is_known(&steps[i]) && gaps++ == 0)
            first_gap = i;
    }
    if (gaps == 0)
        return LAMBERT_OK;

    size_t day = (size_t)(DAY_MINUTES / t->step_minutes);
    for (size_t i = day; i < count; i++)
        copy_if_unknown(&steps[i], &steps[i - day]);
    for (size_t i = count; i-- > day;)
        copy_if_unknown(&steps[i - day], &steps[i]);
    bool is_filled = (double)gaps <= MAX_GAP_SHARE * (double)daytime;
    for (size_t i = 0; i < count; i++)
        is_filled &= is_known(&steps[i]);

    lambert_error *text = t->table->error;
    error_format(
        text, "the light is missing or impossible in %zu of %zu daytime steps, from %d %s on; %s",
        gaps, daytime, steps[first_gap].day, month_name(steps[first_gap].month),
        is_filled ? "the same times of the nearest earlier day stand in"
                  : "that is too much to fill in from other days");
    error_locate(text, t->table->lines.path, t->lines[first_gap]);
    if (is_filled)
        report_warning(t->listener, "%s", text->message);
    return is_filled ? LAMBERT_OK : LAMBERT_BAD_INPUT;
}

/* ---- Light ---- */

static void convert_light(const timeline *t, weather_step *step) {
    double height = sun_height(t, step);
    step->direct_w_m2 = height < 0 ? 0 : step->direct_w_m2;
    if (step->direct_w_m2 + step->diffuse_w_m2 == 0)
        return;
    if (t->table->units != NORMAL_LUX) {
        perez_from_irradiance(step, height);
        return;
    }
    step->direct_lux = step->direct_w_m2;
    step->diffuse_lux = step->diffuse_w_m2;
    perez_from_illuminance(step, height);
}

/* ---- Warnings ---- */

/* Daylight is centred on solar noon, so its mean hour angle is the stamps' error. Light counts only
 * up to that of a low sun, so that dawn and dusk decide, and morning fog does not. */
static bool check_stamps(const timeline *t) {
    const double full_w_m2 = 40;
    const double harmless_hours = 0.3, daily_scatter_hours = 0.5; /* the latter comes of clouds */
    const scene_weather *weather = t->weather;
    vec3 west = vec_cross(weather->up, weather->north);
    vec3 noon =
        vec_turn_towards(weather->up, vec_scale(weather->north, -radians(weather->place.latitude)));
    size_t day = (size_t)(DAY_MINUTES / t->step_minutes), days = weather->step_count / day;
    double sine = 0, cosine = 0;
    for (const weather_step *s = weather->steps; s < weather->steps + days * day; s++) {
        double weight = lesser(s->diffuse_w_m2 / full_w_m2, 1) / (double)(days * day);
        sine += weight * vec_dot(s->sun, west);
        cosine += weight * vec_dot(s->sun, noon);
    }
    /* Twelve hours of light give about 0.3. Polar days and nights give nearly 0, and no angle. */
    double hours = atan2(sine, cosine) * 12 / PI;
    bool is_shifted = hypot(sine, cosine) > 0.1 &&
                      fabs(hours) > harmless_hours + daily_scatter_hours / sqrt((double)days);
    if (is_shifted)
        report_warning(t->listener,
                       "%s: its daylight comes %.1f hours %s than the sun of its place and stamps, "
                       "which are used as they stand; check its longitude and time zone",
                       t->table->lines.path, fabs(hours), hours > 0 ? "later" : "earlier");
    return is_shifted;
}

/* Twilight gives under 10 W/m2 once the sun is 3 degrees down, and the sun moves at most 15 degrees
 * in an hour. Light before or after that tells of another latitude. */
static void check_day_lengths(const timeline *t) {
    const scene_weather *weather = t->weather;
    double night = -sin(radians(3 + 15 * weather->step_hours / 2));
    size_t lit = 0, lit_at_night = 0;
    for (const weather_step *s = weather->steps; s < weather->steps + weather->step_count; s++) {
        lit += s->direct_w_m2 + s->diffuse_w_m2 > 0;
        lit_at_night += s->diffuse_w_m2 > 10 && sun_height(t, s) < night;
    }
    if (lit == 0)
        report_warning(t->listener, "%s: it has no light in any step", t->table->lines.path);
    else if (lit_at_night > lit / 100)
        report_warning(t->listener,
                       "%s: it has daylight in %zu steps that are night at its place, which are "
                       "used as they stand; check its latitude",
                       t->table->lines.path, lit_at_night);
}

static void check_length(const timeline *t) {
    const scene_weather *weather = t->weather;
    const weather_step *first = weather->steps, *last = first + weather->step_count - 1;
    if (!weather_is_whole_year(weather))
        report_warning(t->listener,
                       "%s:%zu: the weather ends short of a year: it runs from %d %s to %d %s",
                       t->table->lines.path, t->lines[weather->step_count - 1], first->day,
                       month_name(first->month), last->day, month_name(last->month));
}

lambert_status weather_make_steps(arena *owner, const weather_table *table,
                                  const lambert_listener *listener, scene_weather *weather) {
    timeline t = {table, listener, .weather = weather};
    weather->place = table->place;
    TRY(time_rows(&t));
    TRY(space_steps(owner, &t));
    TRY(fill_gaps(&t));
    for (size_t i = 0; i < weather->step_count; i++)
        convert_light(&t, &weather->steps[i]);
    check_length(&t);
    if (!check_stamps(&t))
        check_day_lengths(&t);
    return LAMBERT_OK;
}
