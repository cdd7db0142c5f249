/* Plots a grid's readings in false colour, with marching-squares contours, values and a legend. */
#include <string.h>

#include "report/cells.h"
#include "report/report.h"

enum { MIN_PIXELS = 480, MAX_CONTOUR_SEGMENTS = 6000, FEW_GRIDS = 4 };

#define PLOT_WIDTH 500.0
#define LEFT_MARGIN 40.0
#define MAX_WIDTH 420.0
#define TALL 280.0 /* two such plots fit a page, or three short ones */
#define SHORT 216.0
#define MIN_SIDE 24.0
#define LINE_HEIGHT 12.0

/* Cells run from the top left of the drawing. */
typedef struct plot {
    FILE *out;
    color_scale scale;
    vec3 bottom_left, across, upward;
    size_t columns, rows;
    double *lux; /* or BURIED */
    svg_box box;
    double cell_width, cell_height;
} plot;

/* ---- Cells ---- */

/* One of a grid's edges, as an axis of the plot. */
typedef struct plot_axis {
    vec3 edge;
    size_t count, stride; /* of the sensors along the edge */
    bool is_reversed;
} plot_axis;

static void choose_axes(const lambert_scene *scene, const scene_grid *grid, plot_axis *across,
                        plot_axis *upward) {
    vec3 normal = vec_unit(grid_area(grid));
    bool is_level = fabs(vec_dot(normal, scene->up)) > 0.9;
    vec3 right = is_level ? (vec3){1, 0, 0} : vec_cross(scene->up, normal);
    plot_axis first = {grid->edge1, grid->columns, 1, false};
    plot_axis second = {grid->edge2, grid->rows, grid->columns, false};
    bool swaps =
        fabs(vec_dot(vec_unit(second.edge), right)) > fabs(vec_dot(vec_unit(first.edge), right));
    *across = swaps ? second : first;
    *upward = swaps ? first : second;
    across->is_reversed = vec_dot(across->edge, right) < 0;
    vec3 top = vec_cross(is_level ? scene->up : normal, across->edge);
    upward->is_reversed = (vec_dot(upward->edge, top) < 0) != across->is_reversed;
}

static size_t offset_of(const plot_axis *s, size_t index) {
    return s->stride * (s->is_reversed ? s->count - 1 - index : index);
}

/* The mean reading in a cell, whose column and row count from the bottom left. */
static double block_mean(const plot *p, const lambert_reading *readings, const plot_axis *across,
                         const plot_axis *upward, size_t column, size_t row) {
    size_t left = column * across->count / p->columns, bottom = row * upward->count / p->rows;
    size_t right = (column + 1) * across->count / p->columns;
    size_t top = (row + 1) * upward->count / p->rows;
    double sum = 0, count = 0;
    for (size_t y = bottom; y < top; y++)
        for (size_t x = left; x < right; x++) {
            const lambert_reading *reading = &readings[offset_of(across, x) + offset_of(upward, y)];
            sum += reading->buried ? 0 : reading->lux;
            count += !reading->buried;
        }
    return count > 0 ? sum / count : BURIED;
}

static lambert_status lay_out(plot *p, const report *r, const scene_grid *grid, arena *scratch) {
    plot_axis across, upward;
    choose_axes(r->scene, grid, &across, &upward);
    p->bottom_left = vec_madd(vec_madd(grid->corner, across.edge, across.is_reversed), upward.edge,
                              upward.is_reversed);
    p->across = vec_scale(across.edge, across.is_reversed ? -1 : 1);
    p->upward = vec_scale(upward.edge, upward.is_reversed ? -1 : 1);
    p->columns = min_size(across.count, MAX_CELLS_A_SIDE);
    p->rows = min_size(upward.count, MAX_CELLS_A_SIDE);

    TRY(ALLOCATE(scratch, p->lux, p->columns * p->rows, r->error));
    for (size_t i = 0; i < p->columns * p->rows; i++)
        p->lux[i] = block_mean(p, r->contents->readings + grid->first, &across, &upward,
                               i % p->columns, p->rows - 1 - i / p->columns);
    return LAMBERT_OK;
}

static void set_size(plot *p, double max_height) {
    double width_m = vec_length(p->across), height_m = vec_length(p->upward);
    double per_m = lesser(MAX_WIDTH / width_m, max_height / height_m);
    p->box = (svg_box){LEFT_MARGIN, 22, greater(width_m * per_m, MIN_SIDE),
                       greater(height_m * per_m, MIN_SIDE)};
    p->cell_width = p->box.width / (double)p->columns;
    p->cell_height = p->box.height / (double)p->rows;
}

static vec3 middle_of(const plot *p, size_t cell) {
    size_t column = cell % p->columns, row = cell / p->columns;
    return (vec3){p->box.left + ((double)column + 0.5) * p->cell_width,
                  p->box.top + ((double)row + 0.5) * p->cell_height, 0};
}

/* ---- Values ---- */

static number_text label_of(double lux) {
    number_text label;
    if (lux >= 9999.5)
        snprintf(label.text, sizeof label.text, "%.3gk", lux / 1000);
    else
        snprintf(label.text, sizeof label.text, "%.*f", lux >= 9.95 || lux == 0 ? 0 : 1, lux);
    return label;
}

static bool is_dark(const plot *p, double lux) {
    return scale_fraction(p->scale, lux) < 0.55;
}

static bool values_fit(const plot *p) {
    size_t longest = 1;
    for (size_t i = 0; i < p->columns * p->rows; i++)
        if (p->lux[i] != BURIED)
            longest = max_size(longest, strlen(label_of(p->lux[i]).text));
    return p->cell_height >= LINE_HEIGHT && p->cell_width >= DIGIT_WIDTH * (double)longest + 4;
}

/* The text's outline has the colour of the background, which keeps contours clear of the digits. */
static void draw_value(const plot *p, vec3 at, double lux) {
    fprintf(p->out, "<text x=\"%.1f\" y=\"%.1f\" stroke=\"#%06x\" fill=\"%s\">%s</text>\n", at.x,
            at.y, cell_color(p->scale, lux), is_dark(p, lux) ? "#fff" : "#000", label_of(lux).text);
}

static void draw_values(const plot *p) {
    for (size_t i = 0; i < p->columns * p->rows; i++) {
        vec3 at = middle_of(p, i);
        if (p->lux[i] == BURIED)
            fprintf(p->out, "<text x=\"%.1f\" y=\"%.1f\">&times;</text>\n", at.x, at.y);
        else
            draw_value(p, at, p->lux[i]);
    }
}

/* ---- Contours ---- */

/* Marching squares, between the centres of a cell and of the three to its right and below. Returns
 * the number of segments, from 0 to 2, and gives their ends in pairs. */
static size_t march_square(const plot *p, size_t cell, double lux, vec3 ends[4]) {
    if (cell % p->columns + 1 == p->columns)
        return 0;
    size_t corners[] = {cell, cell + 1, cell + p->columns + 1, cell + p->columns}, count = 0;
    double level = 0.998 * lux; /* or a uniform 1000 lx would be speckled with lines */
    for (size_t k = 0; k < 4; k++) {
        size_t from = corners[k], to = corners[(k + 1) % 4];
        double a = p->lux[from], b = p->lux[to];
        if (a == BURIED)
            return 0;
        if ((a < level) != (b < level))
            ends[count++] =
                vec_madd(middle_of(p, from), vec_sub(middle_of(p, to), middle_of(p, from)),
                         (level - a) / (b - a));
    }
    return count / 2;
}

static size_t count_segments(const plot *p, double lux) {
    size_t count = 0;
    vec3 ends[4];
    for (size_t cell = 0; cell < p->columns * (p->rows - 1); cell++)
        count += march_square(p, cell, lux, ends);
    return count;
}

/* Returns the position of the contour's label. */
static vec3 draw_contour(const plot *p, double lux, size_t labelled_segment) {
    vec3 ends[4], label = {0};
    fprintf(p->out, "<path stroke=\"%s\" d=\"", is_dark(p, lux) ? "#fff" : "#000");
    for (size_t cell = 0, drawn = 0; cell < p->columns * (p->rows - 1); cell++)
        for (size_t k = 0, count = march_square(p, cell, lux, ends); k < count; k++) {
            vec3 a = ends[2 * k], b = ends[2 * k + 1];
            fprintf(p->out, "M%.1f %.1fL%.1f %.1f", a.x, a.y, b.x, b.y);
            label = drawn++ == labelled_segment ? a : label;
        }
    fputs("\"/>\n", p->out);
    return label;
}

/* Draws no contours if there would be too many to read. */
static void draw_contours(const plot *p, bool are_labelled) {
    scale_ticks ticks = scale_ticks_of(p->scale);
    size_t segments[MAX_TICKS], total = 0;
    vec3 labels[MAX_TICKS];
    for (size_t i = 0; i < ticks.count; i++)
        total += segments[i] = count_segments(p, ticks.values[i]);
    if (total > MAX_CONTOUR_SEGMENTS)
        return;
    for (size_t i = 0; i < ticks.count; i++)
        if (segments[i] > 0)
            labels[i] = draw_contour(p, ticks.values[i], segments[i] * (2 + i % 3) / 6);
    for (size_t i = 0; are_labelled && i < ticks.count; i++) {
        if (segments[i] == 0)
            continue;
        labels[i].x = clamp(labels[i].x, p->box.left + 12, p->box.left + p->box.width - 12);
        labels[i].y = clamp(labels[i].y, p->box.top + 6, p->box.top + p->box.height - 6);
        draw_value(p, labels[i], ticks.values[i]);
    }
}

/* ---- The whole plot ---- */

lambert_status plot_draw(const report *r, const scene_grid *grid, color_scale scale,
                         arena *scratch) {
    plot p = {.out = r->out, .scale = scale};
    TRY(lay_out(&p, r, grid, scratch));
    set_size(&p, TALL);
    bool has_values = values_fit(&p);
    set_size(&p, SHORT);
    if (r->scene->grid_count <= FEW_GRIDS || has_values != values_fit(&p))
        set_size(&p, TALL);
    double legend_top = p.box.top + p.box.height + 30;
    svg_begin(p.out, PLOT_WIDTH, legend_top + 26);
    TRY(draw_cells(p.out, p.box, (cell_values){p.lux, p.columns, p.rows, scale}, MIN_PIXELS,
                   scratch, r->error));
    fputs("<g class=values>\n", p.out);
    draw_contours(&p, !has_values);
    if (has_values)
        draw_values(&p);
    fputs("</g>\n", p.out);
    svg_rulers(p.out, p.box, p.bottom_left, p.across, p.upward);
    TRY(draw_legend(p.out, (svg_box){LEFT_MARGIN, legend_top, MAX_WIDTH, LEGEND_HEIGHT}, scale,
                    "lx", scratch, r->error));
    fputs("</svg>\n", p.out);
    return LAMBERT_OK;
}
