#include "app/viewer/drawing/dome.h"

#include "app/viewer/drawing/markers.h"
#include "app/viewer/editing/selection.h"

static const double HORIZON_DOTS = 27, RIM_DOTS = 4, LOWEST_SUN = 1 * DEGREE;

box dome_area(const viewer *self) {
    double size = 2 * (HORIZON_DOTS + RIM_DOTS);
    return (box){self->screen.area.width - MARGIN_DOTS - size, MARGIN_DOTS, size, size};
}

bool dome_covers(const viewer *self, point at) {
    return gap(at, middle_of(dome_area(self))) < HORIZON_DOTS + 2 * RIM_DOTS && has_sun(self);
}

static vec3 ahead(const viewer *self) {
    return vec_cross(self->up, self->viewpoint.right);
}

vec3 dome_direction(const viewer *self, point at) {
    point zenith = middle_of(dome_area(self));
    vec3 level =
        vec_step(vec_scale(self->viewpoint.right, at.x - zenith.x), ahead(self), zenith.y - at.y);
    double tilt = fmin(gap(at, zenith) / HORIZON_DOTS * 90 * DEGREE, 90 * DEGREE - LOWEST_SUN);
    return vec_step(vec_scale(self->up, cos(tilt)), vec_unit(level), sin(tilt));
}

void dome_draw(const viewer *self) {
    if (!has_sun(self))
        return;
    const canvas *screen = &self->screen;
    point zenith = middle_of(dome_area(self));
    canvas_ring(screen, zenith, 0, HORIZON_DOTS + RIM_DOTS, INK_PLATE);
    for (int thirds = 1; thirds <= 3; thirds++) {
        double radius = HORIZON_DOTS * thirds / 3;
        canvas_ring(screen, zenith, radius - 1, radius, thirds < 3 ? INK_CONTROL : INK_FAINT);
    }
    canvas_line(screen, zenith, (point){zenith.x, zenith.y - HORIZON_DOTS}, screen->dot_pixels,
                INK_FAINT);

    const lambert_scene *scene = viewer_scene(self);
    vec3 sun = vec_unit(scene_get(scene, "sun", "direction"));
    double height = vec_dot(sun, self->up);
    double radius = HORIZON_DOTS * acos(clamp(height, 0, 1)) / (90 * DEGREE);
    vec3 offset = vec_scale(vec_unit(flattened(sun, self->up)), radius);
    point at = {zenith.x + vec_dot(offset, self->viewpoint.right),
                zenith.y - vec_dot(offset, ahead(self))};
    vec3 color =
        vec_scale(scene_get(scene, "sun", "color"), scene_get(scene, "sun", "illuminance").x);
    marker_draw(screen, at, color, height < 0, self->selection.kind == SUN);
}
