/* The metrics that plans and the viewer show, and their scales. */
#include "base/sort.h"
#include "report/year/year.h"

enum { MAX_STEPS = 7 }; /* of a linear scale, whose labels must fit a small legend */

#define OF(metric) offsetof(lambert_year_metrics, metric)

const metric_map metric_maps[LAMBERT_YEAR_MAPS] = {
    {"Daylight autonomy", "%", "Occupied hours that reach the target. The line bounds sDA's area.",
     OF(da_percent), PERCENTAGE, .outlined = SDA_PERCENT - 1e-9},
    {"Hours of sun", "h",
     "Occupied, over 1000 lx direct, without blinds. The line bounds ASE's area.", OF(sun_hours),
     LINEAR, .outlined = ASE_HOURS},
    {"Continuous autonomy", "%", "As daylight autonomy, but a dimmer hour counts in part.",
     OF(cda_percent), .scaling = PERCENTAGE},
    {"Useful daylight", "%", "UDI: occupied hours with 100 to 3000&nbsp;lx.", OF(udi_percent),
     .scaling = PERCENTAGE},
    {"Too little daylight", "%", "Occupied hours below 100 lx.", OF(udi_low_percent),
     .scaling = PERCENTAGE},
    {"Too much daylight", "%", "Occupied hours above 3000 lx.", OF(udi_high_percent),
     .scaling = PERCENTAGE},
    {"Median illuminance", "lx",
     "Of EN 17037's daylight hours, without blinds. The line is at 300 lx.", OF(median_lux),
     LOGARITHMIC, .outlined = 300},
    {"Sunlight on 21 March", "h", "Hours with the sun in view on a cloudless day, without blinds.",
     OF(equinox_sun_hours), .scaling = LINEAR},
    {"Mean illuminance", "lx", "Over the occupied hours.", OF(mean_lux), .scaling = LOGARITHMIC},
    {"Irradiation", "kWh/m2", "Over all hours.", OF(kwh_m2), .scaling = LOGARITHMIC},
};

double lambert_year_map_value(const lambert_year_metrics *metrics, size_t index) {
    double value = NAN;
    if (index < LAMBERT_YEAR_MAPS)
        memcpy(&value, (const char *)metrics + metric_maps[index].offset, sizeof value);
    return value;
}

/* `values` has room for all the sensors. */
static color_scale scale_of(const lambert_year *year, size_t index, double *values) {
    const metric_map *map = &metric_maps[index];
    if (map->scaling == PERCENTAGE)
        return (color_scale){0, 100, 25};
    size_t count = 0;
    for (size_t i = 0; i < year->scene->sensor_count; i++) {
        values[count] = lambert_year_map_value(&year->readings[i].metrics, index);
        count += !year->readings[i].buried && values[count] > 0;
    }
    sort_doubles(values, count);
    if (map->scaling == LOGARITHMIC)
        return scale_or_default(scale_widen((color_scale){0}, values, count));
    color_scale scale = scale_between(0, greater(count > 0 ? values[count - 1] : 1, map->outlined));
    double step = scale.most > MAX_STEPS * scale.step ? 2 * scale.step : scale.step;
    return (color_scale){0, step * ceil(scale.most / step - 1e-9), step};
}

lambert_status lambert_year_maps(const lambert_year *year, lambert_year_map maps[LAMBERT_YEAR_MAPS],
                                 lambert_error *error) {
    arena scratch = {0};
    double *values;
    TRY(ALLOCATE(&scratch, values, year->scene->sensor_count, error));
    for (size_t i = 0; i < LAMBERT_YEAR_MAPS; i++) {
        color_scale scale = scale_of(year, i, values);
        maps[i] = (lambert_year_map){metric_maps[i].name, metric_maps[i].unit, scale.least,
                                     scale.most, scale.step};
    }
    arena_release(&scratch);
    return LAMBERT_OK;
}
