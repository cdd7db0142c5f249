#include "image/false_color.h"

static double cube(double a) {
    return a * a * a;
}

/* Oklab (Ottosson, 2020), in which distances are about those that people see. */
static vec3 from_oklab(double lightness, double a, double b) {
    vec3 cones = {cube(lightness + 0.3963377774 * a + 0.2158037573 * b),
                  cube(lightness - 0.1055613458 * a - 0.0638541728 * b),
                  cube(lightness - 0.0894841775 * a - 1.2914855480 * b)};
    return (vec3){vec_dot(cones, (vec3){4.0767416621, -3.3077115913, 0.2309699292}),
                  vec_dot(cones, (vec3){-1.2684380046, 2.6097574011, -0.3413193965}),
                  vec_dot(cones, (vec3){-0.0041960863, -0.7034186147, 1.7076147010})};
}

/* A spiral that keeps just within the colours of a screen. */
vec3 false_color(double share) {
    double hue = radians(265 + 205 * share), chroma = 0.11 + 0.07 * sin(PI * share);
    vec3 c = from_oklab(0.25 + 0.71 * share, chroma * cos(hue), chroma * sin(hue));
    return (vec3){clamp(c.x, 0, 1), clamp(c.y, 0, 1), clamp(c.z, 0, 1)};
}
