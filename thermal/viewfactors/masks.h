/* View3D's masks, which exchange with the piece of their base that they cover, and nothing else. */
#ifndef THERMAL_VIEWFACTORS_MASKS_H
#define THERMAL_VIEWFACTORS_MASKS_H

#include "thermal/viewfactors/factors.h"

/* The list as rays see it: there, the panels of FACE_MASKS faces only obstruct. */
lambert_status masks_hide(const lambert_scene *scene, const panel_list *list, panel_list *hidden,
                          arena *owner, lambert_error *error);

/* Widens a matrix to the list's elements, and adds the area and exchange of the list's panels that
 * are of a FACE_MASKS face. */
lambert_status masks_add(const lambert_scene *scene, const panel_list *list, factor_matrix *matrix,
                         arena *owner, lambert_error *error);

#endif
