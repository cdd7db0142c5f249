#include "thermal/viewfactors/place.h"

#include "base/locale.h"

place_text place_format(vec3 point, double area_m2) {
    double step = pow(10, floor(log10(sqrt(area_m2))) - 3), rounded[3];
    for (int axis = 0; axis < 3; axis++) /* adding 0 turns -0 into 0 */
        rounded[axis] = round(vec_axis(point, axis) / step) * step + 0.0;
    place_text place;
    plain_print(place.text, sizeof place.text, "(%.12g, %.12g, %.12g)", rounded[0], rounded[1],
                rounded[2]);
    return place;
}
