/* The plan: walls, grids and luminaires over a pale picture from above. */
#include "report/report.h"
#include "scene/material/surface.h"

enum { MAX_WALL_LINES = 20000, MAX_SYMBOLS = 5000, MAX_LABELLED_LIGHTS = 60 };

#define DRAWING_WIDTH 680.0
#define SIDE_MARGIN 50.0
#define MAX_HEIGHT 380.0
#define MIN_SYMBOL_SIZE 7.0

drawing drawing_fit(FILE *out, const lambert_scene *scene, const storey *s, double width,
                    double max_height) {
    vec3 size = box_size(s->extent);
    double per_m = lesser((width - 2 * SIDE_MARGIN) / size.x, max_height / size.y);
    svg_box box = {(width - size.x * per_m) / 2, 22, size.x * per_m, size.y * per_m};
    return (drawing){out, scene, s, box, per_m};
}

vec3 on_drawing(const drawing *d, vec3 in_plan) {
    const box3 *extent = &d->storey->extent;
    return (vec3){d->box.left + (in_plan.x - extent->min.x) * d->per_m,
                  d->box.top + (extent->max.y - in_plan.y) * d->per_m, 0};
}

static vec3 to_drawing(const drawing *d, vec3 in_scene) {
    return on_drawing(d, to_plan(d->scene, in_scene));
}

/* The angle of a direction in degrees, clockwise from the right as in SVG. */
static double angle_of(const drawing *d, vec3 direction) {
    vec3 level = to_plan(d->scene, direction);
    return 0 - degrees(atan2(level.y, level.x));
}

/* A triangle's line on the plan. The ends are rounded, so that a fine mesh leaves only about one
 * line for each user unit. */
static bool wall_line(const drawing *d, size_t triangle, vec3 ends[2]) {
    if (!storey_section(d->storey, d->scene, triangle, ends))
        return false;
    for (int k = 0; k < 2; k++) {
        vec3 end = on_drawing(d, ends[k]);
        ends[k] = (vec3){round(end.x), round(end.y), 0};
    }
    return !same_vec(ends[0], ends[1]);
}

static void draw_walls(const drawing *d, bool of_glass) {
    const lambert_scene *scene = d->scene;
    vec3 ends[2];
    fprintf(d->out, "<path class=%s d=\"", of_glass ? "glass" : "wall");
    for (size_t i = 0; i < scene->triangle_count; i++)
        if (material_is_clear(&scene->materials[scene->triangles[i].material]) == of_glass &&
            wall_line(d, i, ends))
            fprintf(d->out, "M%.0f %.0fL%.0f %.0f", ends[0].x, ends[0].y, ends[1].x, ends[1].y);
    fputs("\"/>\n", d->out);
}

bool draw_section(const drawing *d) {
    size_t count = 0;
    vec3 ends[2];
    for (size_t i = 0; i < d->scene->triangle_count && count <= MAX_WALL_LINES; i++)
        count += wall_line(d, i, ends);
    if (count > MAX_WALL_LINES)
        return false;
    draw_walls(d, false);
    draw_walls(d, true);
    return true;
}

/* Returns the label's position: inside the top left corner, or in front of an upright grid. */
static vec3 draw_grid(const drawing *d, const scene_grid *grid) {
    vec3 label = {0}, middle = {0};
    fputs("<polygon class=grid points=\"", d->out);
    for (int k = 0; k < 4; k++) {
        vec3 corner = vec_madd(grid->corner, grid->edge1, k == 1 || k == 2);
        corner = to_drawing(d, vec_madd(corner, grid->edge2, k >= 2));
        fprintf(d->out, "%.1f,%.1f ", corner.x, corner.y);
        middle = vec_madd(middle, corner, 0.25);
        label = k == 0 || corner.x + corner.y < label.x + label.y ? corner : label;
    }
    fputs("\"/>\n", d->out);
    vec3 facing = to_plan(d->scene, vec_unit(grid_area(grid)));
    if (fabs(facing.z) < 0.5)
        return vec_madd(middle, (vec3){facing.x, -facing.y, 0}, 14);
    return (vec3){lesser(label.x + 14, middle.x), lesser(label.y + 9, middle.y), 0};
}

static vec3 draw_points(const drawing *d, const scene_grid *list) {
    const scene_sensor *sensors = d->scene->sensors + list->first;
    fputs("<path class=points d=\"", d->out);
    for (size_t i = 0; i < list->count; i += divide_up(list->count, MAX_ROWS)) {
        vec3 at = to_drawing(d, sensors[i].position);
        fprintf(d->out, "M%.1f %.1fh0", at.x, at.y);
    }
    fputs("\"/>\n", d->out);
    return vec_add(to_drawing(d, sensors[0].position), (vec3){0, -9, 0});
}

/* Moves a label clear of earlier labels. Grids often share a corner, as a floor and the working
 * plane above it do. */
static vec3 avoid_labels(vec3 label, const vec3 *earlier, size_t count) {
    const double width = 22, height = 11, farthest = label.x + 4 * width;
    for (size_t i = 0; i < count && label.x < farthest; i++)
        if (fabs(earlier[i].x - label.x) < width - 1 && fabs(earlier[i].y - label.y) < height)
            label.x = earlier[i].x + width;
    return label;
}

static void draw_sensors(const drawing *d) {
    const lambert_scene *scene = d->scene;
    vec3 labels[MAX_PLOTS];
    for (size_t i = 0, count = min_size(sensor_sections(scene), MAX_PLOTS); i < count; i++) {
        const scene_grid *grid = &scene->grids[i];
        vec3 label = grid->columns > 0 ? draw_grid(d, grid) : draw_points(d, grid);
        labels[i] = label = avoid_labels(label, labels, i);
        fprintf(d->out, "<text class=\"halo named\" x=\"%.1f\" y=\"%.1f\">G%zu</text>\n", label.x,
                label.y, i + 1);
    }
}

/* A luminous opening is drawn to scale unless too small. A stroke shows a tilted aim. */
static void draw_light(const drawing *d, size_t index, size_t type) {
    const lambert_scene *scene = d->scene;
    const scene_light *light = &scene->given_lights[index];
    FILE *out = d->out;
    double least =
        scene->light_count > MAX_LABELLED_LIGHTS ? 0.7 * MIN_SYMBOL_SIZE : MIN_SYMBOL_SIZE;
    double length = greater(light->opening.length_m * d->per_m, least);
    double width = greater(light->opening.width_m * d->per_m, least);
    vec3 at = to_drawing(d, light->position), aim = to_plan(scene, light->direction);
    vec3 c90 = vec_cross(light->c0, light->direction);
    double angle = fabs(vec_dot(c90, scene->up)) < fabs(vec_dot(light->c0, scene->up))
                       ? angle_of(d, c90) + 90
                       : angle_of(d, light->c0);
    fprintf(out, "<g class=\"lamp hue%zu\" transform=\"translate(%.1f %.1f)\">", type_hue(type),
            at.x, at.y);
    if (light->cos_inner > -1 && hypot(aim.x, aim.y) > 0.05)
        fprintf(out, "<path d=\"M0 0L%.1f %.1f\"/>", 20 * aim.x, -20 * aim.y);
    fprintf(out,
            "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" rx=\"%s\" "
            "transform=\"rotate(%.0f)\"/>",
            -length / 2, -width / 2, length, width,
            light->luminaire && !light->luminaire->is_round ? "0" : "50%", angle);
    double half = (fabs(cos(radians(angle))) * length + fabs(sin(radians(angle))) * width) / 2;
    if (scene->light_count <= MAX_LABELLED_LIGHTS)
        fprintf(out, "<text class=\"halo start\" x=\"%.1f\">L%zu</text>", half + 3, type + 1);
    fputs("</g>\n", out);
}

void draw_north(const drawing *d) {
    double x = d->box.left + d->box.width + 28, y = d->box.top + 20;
    double angle = angle_of(d, d->scene->north);
    fprintf(d->out,
            "<path d=\"M9 0L-9 5L-5 0L-9 -5z\" transform=\"translate(%.1f %.1f) rotate(%.1f)\"/>"
            "<text x=\"%.1f\" y=\"%.1f\">N</text>\n",
            x, y, angle, x + 16 * cos(radians(angle)), y + 16 * sin(radians(angle)));
}

static void write_caption(const report *r, bool has_walls) {
    fputs("<figcaption>G marks sensors and L luminaires.", r->out);
    if (has_walls)
        fprintf(r->out, " Walls are cut at a height of %.2f m, and any glass is light blue.",
                r->storey.viewpoint.z);
    if (r->scene->light_count > MAX_SYMBOLS)
        fprintf(r->out, " Only the first %d luminaires are drawn.", MAX_SYMBOLS);
    fputs("</figcaption>", r->out);
}

void write_plan(const report *r) {
    const lambert_scene *scene = r->scene;
    vec3 size = box_size(r->storey.extent);
    drawing d = drawing_fit(r->out, scene, &r->storey, DRAWING_WIDTH, MAX_HEIGHT);
    fputs("<section class=whole><h2>Plan</h2>\n<figure>", r->out);
    svg_begin(r->out, DRAWING_WIDTH, d.box.top + d.box.height + 26);
    svg_image(r->out, d.box, "backdrop", "jpeg", r->backdrop);
    svg_rulers(r->out, d.box, from_plan(scene, r->storey.extent.min), (vec3){size.x, 0, 0},
               from_plan(scene, (vec3){0, size.y, 0}));
    bool has_walls = draw_section(&d);
    draw_sensors(&d);
    for (size_t i = 0; i < min_size(scene->light_count, MAX_SYMBOLS); i++)
        draw_light(&d, i, r->schedule.type_of[i]);
    if (has_daylight(scene))
        draw_north(&d);
    fputs("</svg>\n", r->out);
    write_caption(r, has_walls);
    fputs("</figure></section>\n", r->out);
}
