/* The square is laid out in square roots, in which equal steps look equal. */
#include "app/viewer/editing/tints.h"

/* Hues count in sixths of the circle: red is 0, green 2 and blue 4. */
static double channel_at(point place, double own_hue) {
    double away = fabs(remainder(6 * place.x - own_hue, 6));
    return pow(1 - place.y * clamp(away - 1, 0, 1), 2);
}

vec3 tint_at(point place) {
    return (vec3){channel_at(place, 0), channel_at(place, 2), channel_at(place, 4)};
}

point tint_place(vec3 tint) {
    double red = sqrt(tint.x), green = sqrt(tint.y), blue = sqrt(tint.z);
    double purity = 1 - fmin(red, fmin(green, blue));
    if (purity <= 0)
        return (point){0.5, 0};
    double hue = red >= green && red >= blue ? 6 + (green - blue) / purity
                 : green >= blue             ? 2 + (blue - red) / purity
                                             : 4 + (red - green) / purity;
    return (point){fmod(hue, 6) / 6, purity};
}
