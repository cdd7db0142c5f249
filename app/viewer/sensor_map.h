/* The sensors in the picture: a quad for each, in the false colour of its reading. */
#ifndef APP_VIEWER_SENSOR_MAP_H
#define APP_VIEWER_SENSOR_MAP_H

#include "app/viewer/camera.h"
#include "app/viewer/canvas.h"

/* The visible fragments of the sensors' quads, from far to near. Start from zeros. */
typedef struct sensor_map {
    struct fragment *fragments;
    size_t count, capacity;
    bool is_current; /* clear this when the picture or the values change */
} sensor_map;

/* What the sensors show: one of a year's maps, or else the frame's readings. */
typedef struct shown_values {
    const lambert_year *year; /* or NULL */
    size_t map;
    lambert_year_map scale;
} shown_values;

static inline lambert_year_map scale_of_frame(const lambert_frame *frame) {
    return (lambert_year_map){"", "lx", frame->least_lux, frame->most_lux, .step = 0};
}

/* Rebuilds the fragments unless they are current. The camera's `near` distance clips them as it
 * does surfaces. */
void sensor_map_update(sensor_map *map, const picture *shown, shown_values values, double near);
void sensor_map_draw(const sensor_map *map, const canvas *screen);
void sensor_map_release(sensor_map *map);

#endif
