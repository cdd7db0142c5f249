#include "tests/engine/rooms.h"

#include <stdio.h>

#include "tests/engine/fixture.h"

/* Each piece of furniture keeps to its cell of the floor, and sensors stand where cells meet. */
enum { CELLS_X = 4, CELLS_Y = 3, SPLIT_DEPTH = 3 };
static const double ANNEX_M = 2.5, AISLE_M = 0.15;

typedef struct quad {
    vec3 corner, edge1, edge2;
} quad;

typedef struct builder {
    uint64_t seed, form_seed; /* separate, so that a form leaves the room as it is */
    unsigned lights, forms;
    vec3 size; /* without the annex, which lies beyond size.x */
    vec3 axis, shift;
    double angle;
    FILE *config, *model, *points;
} builder;

/* ---- From the room's coordinates to the files' ---- */

static vec3 rotate(const builder *b, vec3 v) {
    vec3 along = vec_scale(b->axis, vec_dot(b->axis, v));
    vec3 rotated = vec_madd(along, vec_sub(v, along), cos(b->angle));
    return vec_madd(rotated, vec_cross(b->axis, v), sin(b->angle));
}

static vec3 to_file_point(const builder *b, vec3 point) {
    return vec_add(rotate(b, point), b->shift);
}

/* Keeps the sun above the horizon. */
static void choose_pose(builder *b, vec3 sun) {
    if (b->forms & FORM_MOVED)
        b->shift = draw_point(&b->form_seed, (vec3){300, -900, 100}, (vec3){900, -300, 200});
    if (!(b->forms & FORM_TURNED))
        return;
    do {
        b->axis = vec_unit(draw_point(&b->form_seed, (vec3){-1, -1, -1}, (vec3){1, 1, 1}));
        if (b->lights & LIGHT_SKY)
            b->axis = (vec3){0, 0, 1};
        b->angle = draw(&b->form_seed, 0.5, 2.5);
    } while (rotate(b, sun).z < 0.1);
}

static void write_vector(FILE *file, const char *before, vec3 v, const char *after) {
    fprintf(file, "%s%.10g %.10g %.10g%s", before, v.x, v.y, v.z, after);
}

static bool applies_at_random(builder *b, unsigned form) {
    return (b->forms & form) && draw(&b->form_seed, 0, 1) < 0.5;
}

static void write_face(builder *b, quad q, bool emits) {
    vec3 far = vec_add(q.corner, q.edge1);
    const vec3 corners[] = {q.corner, far, vec_add(far, q.edge2), vec_add(q.corner, q.edge2)};
    for (size_t i = 0; i < 4; i++)
        write_vector(
            b->model, "v ",
            vec_scale(to_file_point(b, corners[i]), b->forms & FORM_MILLIMETRES ? 1000 : 1), "\n");
    const char *const faces[2][2] = {{"f -4 -3 -2\nf -4 -2 -1\n", "f -2 -3 -4\nf -1 -2 -4\n"},
                                     {"f -3 -2 -1\nf -3 -1 -4\n", "f -1 -2 -3\nf -4 -1 -3\n"}};
    fputs(faces[0][!emits && applies_at_random(b, FORM_FLIPPED)], b->model);
    if (applies_at_random(b, FORM_DOUBLED))
        fputs(faces[1][!emits && applies_at_random(b, FORM_FLIPPED)], b->model);
}

static void write_pieces(builder *b, quad q, bool emits, int depth) {
    if (depth == 0) {
        write_face(b, q, emits);
        return;
    }
    quad rest = q;
    vec3 *edge = depth % 2 ? &q.edge1 : &q.edge2,
         *rest_edge = depth % 2 ? &rest.edge1 : &rest.edge2;
    *edge = vec_scale(*edge, draw(&b->form_seed, 0.2, 0.8));
    *rest_edge = vec_sub(*rest_edge, *edge);
    rest.corner = vec_add(q.corner, *edge);
    write_pieces(b, q, emits, depth - 1);
    write_pieces(b, rest, emits, depth - 1);
}

static void add_quad(builder *b, vec3 corner, vec3 edge1, vec3 edge2, bool emits) {
    write_pieces(b, (quad){corner, edge1, edge2}, emits, b->forms & FORM_SPLIT ? SPLIT_DEPTH : 0);
}

/* Starts a material of a random colour, for the faces that follow. */
static void start_material(builder *b, const char *kind, int number, double low, double high) {
    fprintf(b->model, "usemtl %s%d\n", kind, number);
    fprintf(b->config, "[material %s%d]\n", kind, number);
    vec3 color = draw_point(&b->seed, (vec3){low, low, low}, (vec3){high, high, high});
    write_vector(b->config, "reflectance = ", color, "\n");
}

static void add_sensor(builder *b, vec3 position, vec3 normal) {
    write_vector(b->points, "", to_file_point(b, position), " ");
    write_vector(b->points, "", rotate(b, normal), "\n");
}

/* ---- The room ---- */

static void add_window_wall(builder *b) {
    double length = b->size.x + ANNEX_M, height = b->size.z;
    double left = draw(&b->seed, 0.5, 2), right = left + draw(&b->seed, 1.2, 2.5);
    double sill = draw(&b->seed, 0.7, 1.1), head = height - draw(&b->seed, 0.2, 0.5);
    vec3 up = {0, 0, height}, across = {right - left, 0, 0};
    add_quad(b, (vec3){0, 0, 0}, up, (vec3){left, 0, 0}, false);
    add_quad(b, (vec3){right, 0, 0}, up, (vec3){length - right, 0, 0}, false);
    add_quad(b, (vec3){left, 0, 0}, (vec3){0, 0, sill}, across, false);
    add_quad(b, (vec3){left, 0, head}, (vec3){0, 0, height - head}, across, false);
}

static void add_shell(builder *b) {
    vec3 origin = {0, 0, 0};
    vec3 x = {b->size.x + ANNEX_M, 0, 0}, y = {0, b->size.y, 0}, z = {0, 0, b->size.z};
    start_material(b, "floor", 0, 0.2, 0.4);
    add_quad(b, origin, x, y, false);
    start_material(b, "ceiling", 0, 0.7, 0.85);
    add_quad(b, z, y, x, false);
    start_material(b, "wall", 0, 0.45, 0.75);
    add_quad(b, origin, y, z, false);
    add_quad(b, x, z, y, false);
    add_quad(b, y, x, z, false);
    add_window_wall(b);
}

/* Half of the annex's sensors are a few centimetres from the wall, where a leak would show most. */
static void add_annex(builder *b) {
    vec3 foot = {b->size.x + draw(&b->seed, 0, 0.3), 0, 0};
    vec3 along = {draw(&b->seed, 0.2, 0.8), b->size.y, 0}, z = {0, 0, b->size.z};
    add_quad(b, foot, z, along, false);
    const vec3 normals[] = {{0, 0, -1}, {-1, 0, 0}, {0, 0, 1}, {0, -1, 0}};
    const double heights[] = {0.02, 0.5, 0.98, 0.3};
    for (size_t i = 0; i < DARK_SENSORS; i++) {
        vec3 on_wall =
            vec_madd(vec_madd(foot, along, draw(&b->seed, 0.02, 0.98)), z, heights[i % 4]);
        add_sensor(b, vec_add(on_wall, (vec3){i < DARK_SENSORS / 2 ? 0.03 : 1, 0, 0}),
                   normals[i % 4]);
    }
}

static void add_box(builder *b, vec3 corner, vec3 x, vec3 y, double height) {
    vec3 z = {0, 0, height};
    add_quad(b, corner, y, x, false);
    add_quad(b, corner, x, z, false);
    add_quad(b, corner, z, y, false);
    add_quad(b, vec_add(corner, z), x, y, false);
    add_quad(b, vec_add(corner, y), z, x, false);
    add_quad(b, vec_add(corner, x), y, z, false);
}

/* A cupboard, a table or a paper-thin screen, at any angle and within `reach_m` of its centre. */
static void add_furniture(builder *b, vec3 centre, double reach_m) {
    double angle = draw(&b->seed, 0, PI), aspect = draw(&b->seed, 0.4, 0.8);
    vec3 x = vec_scale((vec3){cos(angle), sin(angle), 0}, 2 * reach_m * cos(aspect));
    vec3 y = vec_scale((vec3){-sin(angle), cos(angle), 0}, 2 * reach_m * sin(aspect));
    vec3 corner = vec_madd(centre, vec_add(x, y), -0.5);
    double kind = draw(&b->seed, 0, 1), height = draw(&b->seed, 0.4, 1.6);
    if (kind < 0.4) {
        add_box(b, corner, x, y, height);
    } else if (kind < 0.8) {
        add_box(b, centre, vec_scale(x, 0.08), vec_scale(y, 0.08), 0.7);
        add_box(b, vec_add(corner, (vec3){0, 0, 0.7}), x, y, 0.04);
    } else {
        add_quad(b, corner, vec_add(x, y), (vec3){0, 0, height}, false);
    }
}

static vec3 cell_point(const builder *b, double column, double row, double height) {
    return (vec3){b->size.x * column / CELLS_X, b->size.y * row / CELLS_Y, height};
}

static void furnish(builder *b) {
    double reach_m = lesser(b->size.x / CELLS_X, b->size.y / CELLS_Y) / 2 - AISLE_M;
    for (int row = 0; row < CELLS_Y; row++)
        for (int column = 0; column < CELLS_X; column++) {
            start_material(b, "piece", row * CELLS_X + column, 0.1, 0.8);
            add_furniture(b, cell_point(b, column + 0.5, row + 0.5, 0), reach_m);
        }
}

/* Where four cells meet: facing anywhere, at desk height, and exactly on the floor. */
static void add_sensors(builder *b) {
    _Static_assert(LIT_SENSORS == 3 * (CELLS_X - 1) * (CELLS_Y - 1), "three at each crossing");
    for (int row = 1; row < CELLS_Y; row++)
        for (int column = 1; column < CELLS_X; column++) {
            vec3 normal = vec_unit(draw_point(&b->seed, (vec3){-1, -1, -1}, (vec3){1, 1, 1}));
            add_sensor(b, cell_point(b, column, row, draw(&b->seed, 0.2, 2.2)), normal);
            add_sensor(b, cell_point(b, column, row, 0.8), (vec3){0, 0, 1});
            add_sensor(b, cell_point(b, column, row, 0), (vec3){0, 0, 1});
        }
}

/* ---- Lights. Each takes its random numbers whether it is on or off ---- */

static void add_lamps(builder *b) {
    for (int i = 0; i < 3; i++) {
        vec3 at = draw_point(&b->seed, cell_point(b, 0.2, 0.2, 1.8),
                             cell_point(b, CELLS_X - 0.2, CELLS_Y - 0.2, b->size.z - 0.1));
        vec3 beam = draw_point(&b->seed, (vec3){-1, -1, -1}, (vec3){1, 1, -0.3});
        double flux = draw(&b->seed, 500, 3000);
        if (!(b->lights & LIGHT_LAMPS))
            continue;
        fprintf(b->config, "[light %d]\nflux = %g\nradius = %g\n", i, flux, i == 1 ? 0.05 : 0);
        write_vector(b->config, "position = ", to_file_point(b, at), "\n");
        if (i == 2)
            write_vector(b->config, "direction = ", rotate(b, beam), "\ncone_angle = 70\n");
    }
}

/* The panels lie in the plane of the ceiling. */
static void add_panels(builder *b) {
    for (int i = 0; i < 2; i++) {
        vec3 corner = draw_point(&b->seed, cell_point(b, 2 * i + 0.2, 0.2, b->size.z),
                                 cell_point(b, 2 * i + 1, CELLS_Y - 1, b->size.z));
        start_material(b, "panel", i, 0.3, 0.6);
        fprintf(b->config, "emission = %d\n", b->lights & LIGHT_PANELS ? 2000 : 0);
        add_quad(b, corner, (vec3){0, 1.2, 0}, (vec3){0.6, 0, 0}, true);
    }
}

/* The ground is black, or the sun would light it only when there is a sky. */
static void add_daylight(builder *b, vec3 sun) {
    if (b->lights & LIGHT_SUN)
        write_vector(b->config, "[sun]\ndirection = ", rotate(b, sun), "\nilluminance = 20000\n");
    if (b->lights & LIGHT_SKY)
        fputs("[sky]\nground_reflectance = 0\n", b->config);
}

static void add_camera(builder *b, bool in_annex) {
    vec3 eye = {in_annex ? b->size.x + ANNEX_M - 0.1 : 0.2, b->size.y / 2, 1.9};
    fputs("[camera]\nfov = 90\nwidth = 32\nheight = 24\n", b->config);
    write_vector(b->config, "position = ", to_file_point(b, eye), "\n");
    write_vector(b->config, "target = ", to_file_point(b, (vec3){b->size.x, b->size.y / 2, 1}),
                 "\n");
}

void room_write(uint64_t seed, unsigned lights, unsigned forms, bool in_annex) {
    builder b = {.seed = seed,
                 .form_seed = seed << 8 | forms,
                 .lights = lights,
                 .forms = forms,
                 .config = fopen("room.ini", "w"),
                 .model = fopen("room.obj", "w"),
                 .points = fopen("room.pts", "w")};
    assert_true(b.config && b.model && b.points);
    vec3 sun = vec_unit(draw_point(&b.seed, (vec3){-0.5, -1, 0.4}, (vec3){0.5, -0.6, 1}));
    b.size = draw_point(&b.seed, (vec3){5, 4, 2.6}, (vec3){8, 6, 3.4});
    choose_pose(&b, sun);
    fprintf(b.config,
            "[scene]\nup = z\n[solver]\nquality = final\n[sensors]\nfile = room.pts\n"
            "[model]\nfile = room.obj\nunits = %s\n",
            forms & FORM_MILLIMETRES ? "mm" : "m");
    add_sensors(&b);
    add_shell(&b);
    add_annex(&b);
    furnish(&b);
    add_lamps(&b);
    add_panels(&b);
    add_daylight(&b, sun);
    add_camera(&b, in_annex);
    assert_int_equal(fclose(b.config) | fclose(b.model) | fclose(b.points), 0);
}
