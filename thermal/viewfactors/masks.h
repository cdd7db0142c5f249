/* View3D's mask subsurfaces. A mask exchanges radiation only with the part of its base surface that
 * it covers, so its view factor is known without rays. */
#ifndef THERMAL_VIEWFACTORS_MASKS_H
#define THERMAL_VIEWFACTORS_MASKS_H

#include "thermal/viewfactors/matrix.h"

/* Copies a list for ray casting, with the polygons of FACE_MASKS faces turned into obstructions. */
lambert_status masks_hide(const lambert_scene *scene, const polygon_list *list,
                          polygon_list *hidden, arena *owner, lambert_error *error);

/* Extends a matrix to all of the list's surfaces, and adds the area and the exchange of the
 * polygons of FACE_MASKS faces. */
lambert_status masks_add(const lambert_scene *scene, const polygon_list *list,
                         factor_matrix *matrix, arena *owner, lambert_error *error);

#endif
