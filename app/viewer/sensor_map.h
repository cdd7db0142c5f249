/* The sensors in the picture: a quad for each, in the false colour of its reading. */
#ifndef APP_VIEWER_SENSOR_MAP_H
#define APP_VIEWER_SENSOR_MAP_H

#include "app/viewer/camera.h"
#include "app/viewer/canvas.h"

/* The visible fragments of the sensors' quads, from far to near. Start from zeros. */
typedef struct sensor_map {
    struct fragment *fragments;
    size_t count, capacity;
    bool is_current; /* clear this when the picture changes */
} sensor_map;

/* Rebuilds the fragments unless they are current. The camera's `near` distance clips them as it
 * does surfaces. */
void sensor_map_update(sensor_map *map, const picture *shown, double near);
void sensor_map_draw(const sensor_map *map, const canvas *screen);
void sensor_map_release(sensor_map *map);

#endif
