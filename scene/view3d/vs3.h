/* The contents of one of View3D's .vs3 files, and the steps that read it. The unit is the metre,
 * and z is up. */
#ifndef SCENE_VIEW3D_VS3_H
#define SCENE_VIEW3D_VS3_H

#include "scene/model/source.h"

/* The fraction of its width by which a surface may miss its plane, or the outline of its base. */
#define VS3_TOLERANCE 1e-3

/* Convex and flat, with its corners counter-clockwise from the front. */
typedef struct vs3_polygon {
    size_t count;
    vec3 *corners;
} vs3_polygon;

typedef struct vs3_surface {
    char kind; /* 's' radiates, 'o' obstructs, 'm' masks, 'n' takes a piece from its base */
    size_t number, line;
    size_t base, joins; /* numbers of surfaces, which count from 1; 0 for none */
    size_t partner;     /* of a mask, and of the piece that it covers */
    double emissivity;  /* 0 if an obstruction gives none */
    const char *name;
    vs3_polygon outline;
    vec3 normal;
    double width;

    size_t piece_count; /* of what remains after its subsurfaces are subtracted */
    vs3_polygon *pieces;
} vs3_surface;

typedef struct vs3_file {
    const model_source *source;
    bool is_enclosure, wants_script_f;
    size_t surface_count;
    vs3_surface *surfaces;
} vs3_file;

/* The steps, in order. The second sets normals and widths, and the third the pieces. */
lambert_status vs3_parse(vs3_file *file);
lambert_status vs3_check(vs3_file *file);
lambert_status vs3_subtract_subsurfaces(vs3_file *file);

/* Puts file, line and surface before the message. */
void vs3_locate_error(const vs3_file *file, const vs3_surface *surface);

#define FAIL_AT_SURFACE(file, surface, ...)                                                        \
    (error_format((file)->source->error, __VA_ARGS__), vs3_locate_error(file, surface),            \
     LAMBERT_BAD_INPUT)

#endif
