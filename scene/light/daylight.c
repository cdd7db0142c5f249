/* Builds the sun, the sky and the ground. The solar position follows the short series of Meeus,
 * Astronomical Algorithms, which are good to about 0.01 degrees. */
#include "scene/build.h"

#include "base/vec.h"
#include "scene/shape/outline.h"

/* ---- Solar position ---- */

#define NOON_OF_2000_S 946728000.0
#define DAYS_PER_CENTURY 36525.0

typedef struct equatorial_position {
    double right_ascension, declination; /* radians */
} equatorial_position;

static equatorial_position sun_equatorial(double centuries) {
    double mean_longitude = 280.46646 + centuries * (36000.76983 + centuries * 0.0003032);
    double anomaly = radians(357.52911 + centuries * 35999.05029);
    double equation_of_centre = (1.914602 - 0.004817 * centuries) * sin(anomaly) +
                                0.019993 * sin(2 * anomaly) + 0.000289 * sin(3 * anomaly);
    double aberration = 0.00569;
    double longitude = radians(mean_longitude + equation_of_centre - aberration);
    double obliquity = radians(23.439291 - 0.0130042 * centuries);
    return (equatorial_position){atan2(cos(obliquity) * sin(longitude), cos(longitude)),
                                 asin(sin(obliquity) * sin(longitude))};
}

/* The apparent elevation by Saemundsson's formula, for 1010 hPa and 10 degrees Celsius. A sun that
 * has set is not refracted. */
static double refracted(double elevation) {
    double degrees = elevation / radians(1);
    if (degrees < -0.8333)
        return elevation;
    return elevation + radians(1.02 / 60 / tan(radians(degrees + 10.3 / (degrees + 5.11))));
}

/* The unit vector (east, north, up) towards the sun as it appears through standard air. Longitudes
 * are positive to the east, and `utc_s` counts from the start of 1970. */
static vec3 solar_position(double latitude_degrees, double longitude_degrees, double utc_s) {
    double days = (utc_s - NOON_OF_2000_S) / 86400;
    equatorial_position sun = sun_equatorial(days / DAYS_PER_CENTURY);
    double sidereal_degrees = 280.46061837 + 360.98564736629 * days + longitude_degrees;
    double hour_angle = radians(sidereal_degrees) - sun.right_ascension;

    double latitude = radians(latitude_degrees);
    double to_pole = sin(sun.declination), to_meridian = cos(sun.declination) * cos(hour_angle);
    vec3 level = {-cos(sun.declination) * sin(hour_angle),
                  cos(latitude) * to_pole - sin(latitude) * to_meridian, 0};
    double height = sin(latitude) * to_pole + cos(latitude) * to_meridian;
    double elevation = refracted(atan2(height, vec_length(level)));
    return vec_madd((vec3){0, 0, sin(elevation)}, vec_unit(level), cos(elevation));
}

/* ---- North, sun and sky ---- */

lambert_status north_build(scene_builder *builder) {
    lambert_scene *scene = builder->scene;
    const config_entry *given =
        config_given(config_first(scene->config, SECTION_SCENE), SCENE_NORTH);
    vec3 north = given ? vec_unit(given->value.numbers) : plan_top(scene->up);
    vec3 level = perpendicular_part(north, scene->up);
    if (given && vec_length(level) < 1e-6)
        return FAIL_AT(builder->error, given->place,
                       "north must not point straight up or down, and %c is up in this scene",
                       "xyz"[vec_main_axis(scene->up)]);
    scene->north = vec_unit(level);
    return LAMBERT_OK;
}

static vec3 sun_direction(const config_section *section, const lambert_scene *scene) {
    if (!config_given(section, SUN_TIME))
        return vec_unit(config_vector(section, SUN_DIRECTION));
    vec3 sun =
        solar_position(config_number(section, SUN_LATITUDE), config_number(section, SUN_LONGITUDE),
                       config_number(section, SUN_TIME));
    vec3 east = vec_cross(scene->north, scene->up);
    return vec_madd(vec_madd(vec_scale(east, sun.x), scene->north, sun.y), scene->up, sun.z);
}

static scene_sun sun_of(const config_section *section, const lambert_scene *scene) {
    vec3 up = scene->up;
    if (!section)
        return (scene_sun){.direction = up};
    vec3 direction = sun_direction(section, scene);
    double lux = vec_dot(direction, up) < 0 ? 0 : config_number(section, SUN_ILLUMINANCE);
    return (scene_sun){direction, tinted(config_vector(section, SUN_COLOR), lux)};
}

/* Level ground receives pi L from a uniform sky, and 7 pi / 9 times the zenith's L if overcast. */
static scene_sky sky_of(const config_section *section, scene_sun sun, vec3 up) {
    if (!section)
        return (scene_sky){0};
    vec3 lux = tinted(config_vector(section, SKY_COLOR), config_number(section, SKY_ILLUMINANCE));
    bool overcast = config_choice(section, SKY_MODEL) == SKY_OVERCAST;
    vec3 zenith = vec_scale(lux, overcast ? 9 / (7 * PI) : 1 / PI);
    vec3 on_ground = vec_madd(lux, sun.illuminance, vec_dot(sun.direction, up));
    vec3 fraction = vec_scale(config_vector(section, SKY_GROUND_REFLECTANCE), 1 / PI);
    return (scene_sky){
        .zenith = zenith,
        .horizon = vec_scale(zenith, overcast ? 1.0 / 3 : 1),
        .ground = vec_mul(fraction, on_ground),
    };
}

lambert_status daylight_build(scene_builder *builder) {
    lambert_scene *scene = builder->scene;
    const config_section *sun = config_first(scene->config, SECTION_SUN);
    const config_section *sky = config_first(scene->config, SECTION_SKY);
    scene->sun = sun_of(sun, scene);
    scene->sky = sky_of(sky, scene->sun, scene->up);
    scene->surroundings_k =
        config_given(sky, SKY_TEMPERATURE) ? config_number(sky, SKY_TEMPERATURE) : -1;
    int type = 1 + config_choice(sky, SKY_MODEL) - SKY_CIE1;
    if (type < 1)
        return LAMBERT_OK;
    if (!sun && sky_follows_sun(type))
        return FAIL_AT(builder->error, config_place_of(sky, SKY_MODEL),
                       "cie%d is brightest around the sun, so it needs a [sun]; one with "
                       "illuminance = 0 only steers the sky",
                       type);
    scene->sky.pattern = sky_pattern_of(type, scene->sun.direction, scene->up);
    return LAMBERT_OK;
}
