/* The short series of Meeus, Astronomical Algorithms, which are good to about 0.01 degrees. */
#include "scene/light/solar.h"

#include "base/calendar.h"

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
    double angle = degrees(elevation);
    if (angle < -0.8333)
        return elevation;
    return elevation + radians(1.02 / 60 / tan(radians(angle + 10.3 / (angle + 5.11))));
}

vec3 solar_position(double latitude_degrees, double longitude_degrees, double utc_s) {
    double days = (utc_s - NOON_OF_2000_S) / DAY_S;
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
