/* The plan: walls, grids and luminaires over a pale picture from above. */
#include "report/report.h"
#include "scene/material/surface.h"

enum { MOST_WALL_LINES = 20000, MOST_SYMBOLS = 5000, MOST_LABELLED_LIGHTS = 60 };

#define SHEET_WIDTH 680.0
#define SIDE_MARGIN 50.0
#define MOST_HEIGHT 380.0
#define LEAST_SYMBOL 7.0

typedef struct sheet {
    const report *r;
    svg_box box;
    double per_m;
} sheet;

static vec3 on_sheet(const sheet *s, vec3 in_plan) {
    const box3 *extent = &s->r->site.extent;
    return (vec3){s->box.left + (in_plan.x - extent->min.x) * s->per_m,
                  s->box.top + (extent->max.y - in_plan.y) * s->per_m, 0};
}

static vec3 place(const sheet *s, vec3 in_scene) {
    return on_sheet(s, to_plan(s->r->scene, in_scene));
}

/* Clockwise from the right of the sheet, as SVG turns. */
static double turn_of(const sheet *s, vec3 direction) {
    vec3 level = to_plan(s->r->scene, direction);
    return 0 - degrees(atan2(level.y, level.x));
}

/* The ends are rounded, so that of a fine mesh only about a line for each unit is left. */
static bool wall_line(const sheet *s, size_t triangle, vec3 ends[2]) {
    if (!site_cut(&s->r->site, s->r->scene, triangle, ends))
        return false;
    for (int k = 0; k < 2; k++) {
        vec3 end = on_sheet(s, ends[k]);
        ends[k] = (vec3){round(end.x), round(end.y), 0};
    }
    return !same_vec(ends[0], ends[1]);
}

static void draw_walls(const sheet *s, bool of_glass) {
    const lambert_scene *scene = s->r->scene;
    vec3 ends[2];
    fprintf(s->r->out, "<path class=%s d=\"", of_glass ? "glass" : "wall");
    for (size_t i = 0; i < scene->triangle_count; i++)
        if (material_is_glass(&scene->materials[scene->triangles[i].material]) == of_glass &&
            wall_line(s, i, ends))
            fprintf(s->r->out, "M%.0f %.0fL%.0f %.0f", ends[0].x, ends[0].y, ends[1].x, ends[1].y);
    fputs("\"/>\n", s->r->out);
}

static bool has_few_walls(const sheet *s) {
    size_t count = 0;
    vec3 ends[2];
    for (size_t i = 0; i < s->r->scene->triangle_count && count <= MOST_WALL_LINES; i++)
        count += wall_line(s, i, ends);
    return count <= MOST_WALL_LINES;
}

/* Returns the place for its label: inside its top left corner, or in front of it if it stands. */
static vec3 draw_grid(const sheet *s, const scene_grid *grid) {
    vec3 label = {0}, middle = {0};
    fputs("<polygon class=grid points=\"", s->r->out);
    for (int k = 0; k < 4; k++) {
        vec3 corner = vec_step(grid->corner, grid->edge1, k == 1 || k == 2);
        corner = place(s, vec_step(corner, grid->edge2, k >= 2));
        fprintf(s->r->out, "%.1f,%.1f ", corner.x, corner.y);
        middle = vec_step(middle, corner, 0.25);
        label = k == 0 || corner.x + corner.y < label.x + label.y ? corner : label;
    }
    fputs("\"/>\n", s->r->out);
    vec3 facing = to_plan(s->r->scene, vec_unit(grid_area(grid)));
    if (fabs(facing.z) < 0.5)
        return vec_step(middle, (vec3){facing.x, -facing.y, 0}, 14);
    return (vec3){lesser(label.x + 14, middle.x), lesser(label.y + 9, middle.y), 0};
}

static vec3 draw_points(const sheet *s, const scene_grid *list) {
    const scene_sensor *sensors = s->r->scene->sensors + list->first;
    fputs("<path class=points d=\"", s->r->out);
    for (size_t i = 0; i < list->count; i += divide_up(list->count, MOST_ROWS)) {
        vec3 at = place(s, sensors[i].position);
        fprintf(s->r->out, "M%.1f %.1fh0", at.x, at.y);
    }
    fputs("\"/>\n", s->r->out);
    return vec_add(place(s, sensors[0].position), (vec3){0, -9, 0});
}

/* Grids often share a corner, as a floor and the working plane above it do. */
static vec3 step_aside(vec3 label, const vec3 *earlier, size_t count) {
    const double width = 22, height = 11, farthest = label.x + 4 * width;
    for (size_t i = 0; i < count && label.x < farthest; i++)
        if (fabs(earlier[i].x - label.x) < width - 1 && fabs(earlier[i].y - label.y) < height)
            label.x = earlier[i].x + width;
    return label;
}

static void draw_sensors(const sheet *s) {
    const lambert_scene *scene = s->r->scene;
    vec3 labels[MOST_PLOTS];
    for (size_t i = 0, count = min_size(sensor_sections(scene), MOST_PLOTS); i < count; i++) {
        const scene_grid *grid = &scene->grids[i];
        vec3 label = grid->columns > 0 ? draw_grid(s, grid) : draw_points(s, grid);
        labels[i] = label = step_aside(label, labels, i);
        fprintf(s->r->out, "<text class=\"halo named\" x=\"%.1f\" y=\"%.1f\">G%zu</text>\n",
                label.x, label.y, i + 1);
    }
}

/* An opening is drawn to scale unless it would be too small. A stroke shows a slanted aim. */
static void draw_light(const sheet *s, size_t index) {
    const lambert_scene *scene = s->r->scene;
    const scene_light *light = &scene->lights[index];
    FILE *out = s->r->out;
    size_t type = s->r->schedule.type_of[index];
    double least = scene->light_count > MOST_LABELLED_LIGHTS ? 0.7 * LEAST_SYMBOL : LEAST_SYMBOL;
    double length = greater(light->opening.length_m * s->per_m, least);
    double width = greater(light->opening.width_m * s->per_m, least);
    vec3 at = place(s, light->position), aim = to_plan(scene, light->direction);
    vec3 c90 = vec_cross(light->c0, light->direction);
    double turn = fabs(vec_dot(c90, scene->up)) < fabs(vec_dot(light->c0, scene->up))
                      ? turn_of(s, c90) + 90
                      : turn_of(s, light->c0);
    fprintf(out, "<g class=\"lamp hue%zu\" transform=\"translate(%.1f %.1f)\">", type_hue(type),
            at.x, at.y);
    if (light->cos_inner > -1 && hypot(aim.x, aim.y) > 0.05)
        fprintf(out, "<path d=\"M0 0L%.1f %.1f\"/>", 20 * aim.x, -20 * aim.y);
    fprintf(out,
            "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" rx=\"%s\" "
            "transform=\"rotate(%.0f)\"/>",
            -length / 2, -width / 2, length, width,
            light->luminaire && !light->luminaire->is_round ? "0" : "50%", turn);
    double half = (fabs(cos(radians(turn))) * length + fabs(sin(radians(turn))) * width) / 2;
    if (scene->light_count <= MOST_LABELLED_LIGHTS)
        fprintf(out, "<text class=\"halo start\" x=\"%.1f\">L%zu</text>", half + 3, type + 1);
    fputs("</g>\n", out);
}

static void draw_north(const sheet *s) {
    double x = s->box.left + s->box.width + 28, y = s->box.top + 20;
    double turn = turn_of(s, s->r->scene->north);
    fprintf(s->r->out,
            "<path d=\"M9 0L-9 5L-5 0L-9 -5z\" transform=\"translate(%.1f %.1f) rotate(%.1f)\"/>"
            "<text x=\"%.1f\" y=\"%.1f\">N</text>\n",
            x, y, turn, x + 16 * cos(radians(turn)), y + 16 * sin(radians(turn)));
}

static void write_caption(const report *r, bool has_walls) {
    fputs("<figcaption>G marks sensors and L luminaires.", r->out);
    if (has_walls)
        fprintf(r->out, " Walls are cut at a height of %.2f m, and any glass is light blue.",
                r->site.stand.z);
    if (r->scene->light_count > MOST_SYMBOLS)
        fprintf(r->out, " Only the first %d luminaires are drawn.", MOST_SYMBOLS);
    fputs("</figcaption>", r->out);
}

void write_plan(const report *r) {
    const lambert_scene *scene = r->scene;
    vec3 size = box_size(r->site.extent);
    sheet s = {r, .per_m = lesser((SHEET_WIDTH - 2 * SIDE_MARGIN) / size.x, MOST_HEIGHT / size.y)};
    s.box = (svg_box){(SHEET_WIDTH - size.x * s.per_m) / 2, 22, size.x * s.per_m, size.y * s.per_m};
    fputs("<section class=whole><h2>Plan</h2>\n<figure>", r->out);
    svg_begin(r->out, SHEET_WIDTH, s.box.top + s.box.height + 26);
    svg_image(r->out, s.box, "backdrop", "jpeg", r->backdrop);
    svg_rulers(r->out, s.box, from_plan(scene, r->site.extent.min), (vec3){size.x, 0, 0},
               from_plan(scene, (vec3){0, size.y, 0}));
    bool has_walls = has_few_walls(&s);
    if (has_walls) {
        draw_walls(&s, false);
        draw_walls(&s, true);
    }
    draw_sensors(&s);
    for (size_t i = 0; i < min_size(scene->light_count, MOST_SYMBOLS); i++)
        draw_light(&s, i);
    if (has_daylight(scene))
        draw_north(&s);
    fputs("</svg>\n", r->out);
    write_caption(r, has_walls);
    fputs("</figure></section>\n", r->out);
}
