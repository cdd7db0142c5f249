/* Warnings about an enclosure's holes, reversed faces and visible back sides, which Monte Carlo
 * test rays locate on the host. */
#ifndef THERMAL_VIEWFACTORS_FAULTS_H
#define THERMAL_VIEWFACTORS_FAULTS_H

#include "thermal/viewfactors/matrix.h"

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
