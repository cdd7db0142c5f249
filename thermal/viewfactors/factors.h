/* View factors between surfaces: quasi-Monte Carlo rays for all pairs, contour integrals for
 * unobstructed pairs, and least-squares closure of the rows. */
#ifndef THERMAL_VIEWFACTORS_FACTORS_H
#define THERMAL_VIEWFACTORS_FACTORS_H

#include "thermal/viewfactors/matrix.h"

struct lambert_factors {
    arena memory;
    const lambert_scene *scene; /* retained */
    lambert_radiator *surfaces;
    factor_matrix matrix;
    lambert_stats stats;
};

/* Checks that all ranks have the same scene, and builds the kernels for factors_build. */
lambert_status factors_prepare(job *j, const lambert_scene *scene);

/* Finds the matrix between a list's surfaces, in stages of its own. */
lambert_status factors_build(job *j, const lambert_scene *scene, const polygon_list *list,
                             factor_settings settings, factor_matrix *matrix, arena *owner);

/* Fails if there are too many surfaces for View3D's dense format. */
lambert_status view3d_check_size(const lambert_scene *scene, size_t surfaces, lambert_error *error);

/* ---- View3D's masks: masks.c ---- */

/* Copies a list for ray casting, with the polygons of FACE_MASKS faces turned into obstructions. */
lambert_status masks_hide(const lambert_scene *scene, const polygon_list *list,
                          polygon_list *hidden, arena *owner, lambert_error *error);

/* Extends a matrix to all of the list's surfaces, and adds the area and the exchange of the
 * polygons of FACE_MASKS faces. */
lambert_status masks_add(const lambert_scene *scene, const polygon_list *list,
                         factor_matrix *matrix, arena *owner, lambert_error *error);

/* ---- Warnings: faults.c ---- */

/* `lost_fraction` is the fraction of the radiation that all rows together lose: the smaller it is,
 * the more rays are cast. An open scene is checked only for enclosures that face outward. */
lambert_status faults_report(job *j, const lambert_scene *scene, const layout *l,
                             const factor_matrix *by_row, double lost_fraction);

typedef struct point_text {
    char text[80];
} point_text;

/* Formats a point for a message as "(x, y, z)", to about a thousandth of the root of `area_m2`,
 * however far the point is from the origin. */
point_text format_point(vec3 point, double area_m2);

#endif
