/* Tells a scene's subject from its backdrop: a ground plane, a sky dome or a studio's walls. */
#include "scene/shape/outline.h"

/* A backdrop's objects are at least this many times as wide as the subject. */
#define MIN_WIDTH_RATIO 2.5
/* A face around the subject lies this many of its diagonals away, which leaves room for a camera.
 */
#define MIN_CLEARANCE 1.5
/* What is neither subject nor backdrop has at most this fraction of the subject's area. */
#define MAX_OTHER_FRACTION 0.5
#define LEVEL_COSINE 0.99

/* A subject may stand on a ground within a dome within another. */
enum { MAX_BACKDROPS = 3 };

static double diagonal_of(box3 box) {
    return vec_length(box_size(box));
}

static box3 include_triangle(box3 box, const lambert_scene *scene, size_t triangle) {
    for (int i = 0; i < 3; i++)
        box = box_include(box, scene_corner(scene, triangle, i));
    return box;
}

static bool is_level(const lambert_scene *scene, vec3 area) {
    return fabs(vec_dot(area, scene->up)) >= LEVEL_COSINE * vec_length(area);
}

/* The bounds of the objects up to a width, without their level faces, as of a tiled ground. In a
 * model of one object each triangle counts as one. Stops early at bounds that pass the width. */
static box3 bound_small_objects(const lambert_scene *scene, double width_m) {
    box3 all = box_empty();
    bool has_objects = scene->part_count > 1;
    for (size_t i = 0; i < (has_objects ? scene->part_count : scene->triangle_count); i++) {
        size_t first = has_objects ? scene->parts[i].first_triangle : i;
        size_t end = has_objects ? scene_part_end(scene, i) : i + 1;
        box3 object = box_empty();
        for (size_t k = first; k < end; k++)
            if (!is_level(scene, scene_area_vector(scene, k)))
                object = include_triangle(object, scene, k);
        if (diagonal_of(object) > width_m)
            continue;
        all = box_join(all, object);
        if (diagonal_of(all) > width_m)
            break;
    }
    return all;
}

/* Whether all else lies just under the subject, or around it with one side of each face towards it.
 */
static bool has_backdrop(const lambert_scene *scene, box3 subject) {
    double size_m = diagonal_of(subject), height_m = vec_dot(box_size(subject), scene->up);
    double ground_m = vec_dot(subject.min, scene->up) + 0.25 * height_m;
    box3 near = box_grow(subject, 0.01 * size_m);
    double subject_m2 = 0, other_m2 = 0, ground_m2 = 0, ground_sides_m2 = 0, around_m2[2] = {0};
    for (size_t i = 0; i < scene->triangle_count; i++) {
        box3 box = include_triangle(box_empty(), scene, i);
        vec3 area = scene_area_vector(scene, i);
        double clearance_m =
            vec_dot(vec_sub(box_centre(subject), scene_corner(scene, i, 0)), vec_unit(area));
        bool is_under = vec_dot(box.max, scene->up) <= ground_m;
        if (box_holds(near, box.min) && box_holds(near, box.max))
            subject_m2 += vec_length(area);
        else if (is_under && is_level(scene, area))
            ground_m2 += vec_length(area);
        else if (is_under && vec_dot(box.min, scene->up) >= ground_m - size_m)
            ground_sides_m2 += vec_length(area);
        else if (fabs(clearance_m) > MIN_CLEARANCE * size_m)
            around_m2[clearance_m > 0] += vec_length(area);
        else
            other_m2 += vec_length(area);
    }
    double backdrop_m2 = ground_m2 + greater(around_m2[0], around_m2[1]);
    other_m2 += lesser(around_m2[0], around_m2[1]) + greater(ground_sides_m2 - backdrop_m2 / 4, 0);
    bool is_sliver = subject_m2 < 1e-4 * size_m * size_m;
    return !is_sliver && backdrop_m2 > size_m * size_m &&
           other_m2 < MAX_OTHER_FRACTION * subject_m2;
}

box3 subject_bounds(const lambert_scene *scene) {
    box3 subject = scene->outline->bounds;
    double width_m = diagonal_of(subject);
    for (int i = 0; i < MAX_BACKDROPS; i++) {
        box3 small = bound_small_objects(scene, width_m / MIN_WIDTH_RATIO);
        if (diagonal_of(small) > width_m / MIN_WIDTH_RATIO)
            break;
        width_m = diagonal_of(small);
        if (has_backdrop(scene, small))
            subject = small;
    }
    return subject;
}
