/* The storey that a plan shows, its drawing, and the lighting report's cameras. */
#ifndef REPORT_STOREY_H
#define REPORT_STOREY_H

#include "report/markup.h"
#include "scene/scene.h"

/* In plan coordinates: x to the right, y to the top of the drawing, and z up. */
typedef struct storey {
    bool is_indoors; /* most sensors have a ceiling */
    vec3 viewpoint;  /* a free point at eye level; the plan is cut at its height */
    box3 extent;     /* of the walls at that height, the sensors and the lights */
} storey;

storey storey_find(const lambert_scene *scene, const lambert_reading *readings);

/* How many of the scene's grids are not zones. */
size_t sensor_sections(const lambert_scene *scene);

vec3 to_plan(const lambert_scene *scene, vec3 point);
vec3 from_plan(const lambert_scene *scene, vec3 point);

/* Finds the segment in which the plan's section plane meets a triangle. False if there is none. */
bool storey_section(const storey *s, const lambert_scene *scene, size_t triangle, vec3 ends[2]);

/* One of the scene's cameras. A camera that the scene does not place would see a room from outside,
 * and is moved to the viewpoint. */
scene_camera storey_view(const storey *s, const lambert_scene *scene, size_t camera);

/* An orthographic camera that looks down on the extent from the section plane, with no more pixels
 * a side than `view`. */
scene_camera storey_overhead(const storey *s, const lambert_scene *scene, const scene_camera *view);

/* ---- Drawing ---- */

typedef struct drawing {
    FILE *out;
    const lambert_scene *scene;
    const storey *storey;
    svg_box box; /* of the storey's extent */
    double per_m;
} drawing;

/* Centres the storey in a figure of that width, with room for rulers and a north arrow. */
drawing drawing_fit(FILE *out, const lambert_scene *scene, const storey *s, double width,
                    double max_height);

vec3 on_drawing(const drawing *d, vec3 in_plan);

/* Draws the walls and their glass. False, with nothing drawn, if they have too many lines. */
bool draw_section(const drawing *d);
void draw_north(const drawing *d);

#endif
