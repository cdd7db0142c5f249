/* The depth, brightness and walls around the camera, estimated from samples of the frame. The walls
 * keep a moved camera or light inside its room. */
#ifndef APP_VIEWER_SURROUNDINGS_H
#define APP_VIEWER_SURROUNDINGS_H

#include "app/viewer/camera.h"

enum { MAX_WALLS = 16 };

typedef struct wall {
    vec3 normal;  /* into the room */
    double start; /* metres along the normal, where the room begins */
    double end;   /* metres along the normal, where most of what is in view ends */
} wall;

typedef struct surroundings {
    double depth, lux; /* medians, of the surfaces in view and of the lit ones; 0 without any */
    bool is_dark;      /* light falls on little of what is in view */
    wall walls[MAX_WALLS];
    size_t wall_count; /* floor and ceiling included; 0 outdoors */
} surroundings;

surroundings find_surroundings(const picture *shown, vec3 up);

/* The end of a move that slides along the walls instead of passing through them. */
vec3 confine_to_walls(const surroundings *around, vec3 from, vec3 to);

/* As confine_to_walls, but also assumes an unseen wall opposite each visible one. */
vec3 confine_to_room(const surroundings *around, vec3 from, vec3 to);

/* Pulls the end of a move back towards the eye until it is in front of every wall. */
vec3 pull_inside_walls(const surroundings *around, vec3 eye, vec3 from, vec3 to);

#endif
