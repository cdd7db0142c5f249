/* Each metric on each sheet, in false colour, with walls, rulers and a legend. */
#include "report/cells.h"
#include "report/year/sheets.h"
#include "report/year/year.h"

enum { MAX_SHEETS = 40, OUTLINE_PIXELS = 2 };

#define LEGEND_WIDTH 240.0
#define OUTLINE_COLOR 0xFFFFFFU

/* A sensor's value and colour, found once for all its pixels. */
typedef struct shaded_sensor {
    double value; /* or BURIED */
    unsigned color;
    const metric_map *map; /* that the other fields are for */
} shaded_sensor;

static color_scale scale_of(const year_report *r, size_t map) {
    return (color_scale){r->maps[map].least, r->maps[map].most, r->maps[map].step};
}

static void shade_sensors(const year_report *r, const sheet *s, size_t map, shaded_sensor *shaded) {
    for (const uint32_t *i = s->sensors; i < s->sensors + s->columns * s->rows; i++) {
        if (*i == NO_SENSOR || shaded[*i].map == &metric_maps[map])
            continue;
        const lambert_year_reading *reading = &r->year->readings[*i];
        double value = reading->buried ? BURIED : lambert_year_map_value(&reading->metrics, map);
        shaded[*i] = (shaded_sensor){value, cell_color(scale_of(r, map), value), &metric_maps[map]};
    }
}

/* Whether a level lies between a pixel's value and that of a pixel to its right or below. */
static bool is_on_outline(const sheet *s, const shaded_sensor *shaded, size_t pixel, double level) {
    size_t others[] = {pixel % s->columns + OUTLINE_PIXELS < s->columns ? pixel + OUTLINE_PIXELS
                                                                        : pixel,
                       pixel + OUTLINE_PIXELS * s->columns};
    double own = shaded[s->sensors[pixel]].value;
    for (size_t k = 0; k < COUNT_OF(others) && own != BURIED; k++) {
        if (others[k] >= s->columns * s->rows || s->sensors[others[k]] == NO_SENSOR)
            continue;
        double other = shaded[s->sensors[others[k]]].value;
        if (other != BURIED && (own > level) != (other > level))
            return true;
    }
    return false;
}

static lambert_status draw_image(const year_report *r, const sheet *s, const shaded_sensor *shaded,
                                 double level, arena *scratch) {
    unsigned char *srgb;
    TRY(ALLOCATE(scratch, srgb, 4 * s->columns * s->rows, r->error));
    for (size_t i = 0; i < s->columns * s->rows; i++) {
        if (s->sensors[i] == NO_SENSOR)
            continue;
        bool is_line = level > 0 && is_on_outline(s, shaded, i, level);
        store_color(is_line ? OUTLINE_COLOR : shaded[s->sensors[i]].color, srgb + 4 * i);
        srgb[4 * i + 3] = 255;
    }
    byte_span file;
    TRY(encode_png_srgb8(srgb, s->columns, s->rows, true, scratch, &file, r->error));
    svg_image(r->out, s->drawing.box, "sheet", "png", file);
    return LAMBERT_OK;
}

/* Draws what all of a sheet's metrics share. */
static void draw_frame(const sheet *s, size_t number) {
    const drawing *d = &s->drawing;
    const box3 *extent = &s->storey.extent;
    vec3 size = box_size(*extent);
    fprintf(d->out, "<g id=sheet%zu>", number);
    svg_rulers(d->out, d->box, vec_madd(vec_scale(s->right, extent->min.x), s->top, extent->min.y),
               vec_scale(s->right, size.x), vec_scale(s->top, size.y));
    if (s->is_plan) {
        char box[96];
        snprintf(box, sizeof box, "x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"",
                 d->box.left, d->box.top, d->box.width, d->box.height);
        fprintf(d->out, "<clipPath id=clip%zu><rect %s/></clipPath>", number, box);
        fprintf(d->out, "<g class=thin clip-path=\"url(#clip%zu)\">", number);
        draw_section(d);
        fputs("</g>", d->out);
        draw_north(d);
    }
    for (size_t i = 0; s->is_plan && i < min_size(s->label_count, MAX_PLOTS); i++)
        fprintf(d->out, "<text class=\"halo named small\" x=\"%.1f\" y=\"%.1f\">G%zu</text>\n",
                s->labels[i].position.x, s->labels[i].position.y, s->labels[i].grid + 1);
    fputs("</g>\n", d->out);
}

static lambert_status draw_metric(const year_report *r, const sheet *s, size_t number, size_t index,
                                  const shaded_sensor *shaded, arena *scratch) {
    const metric_map *map = &metric_maps[index];
    svg_box box = s->drawing.box;
    svg_box bar = {(s->width - LEGEND_WIDTH) / 2, box.top + box.height + 28, LEGEND_WIDTH,
                   LEGEND_HEIGHT};
    fprintf(r->out, "<figure><figcaption><b>%s.</b> %s</figcaption>", map->name, map->meaning);
    svg_begin(r->out, s->width, bar.top + 24);
    TRY(draw_image(r, s, shaded, map->outlined, scratch));
    if (index == 0)
        draw_frame(s, number);
    else
        fprintf(r->out, "<use href=\"#sheet%zu\"/>", number);
    const char *unit = strcmp(map->unit, "kWh/m2") == 0 ? "kWh/m&sup2;" : map->unit;
    TRY(draw_legend(r->out, bar, scale_of(r, index), unit, scratch, r->error));
    fputs("</svg></figure>", r->out);
    return LAMBERT_OK;
}

static void write_title(const year_report *r, const sheet *s) {
    if (!s->is_plan) {
        write_grid_heading(r->out, r->scene, s->labels->grid);
        return;
    }
    fprintf(r->out, "<h3>Plan at %.2f", s->lowest_m + 0.0);
    if (s->highest_m > s->lowest_m + 0.005)
        fprintf(r->out, " to %.2f", s->highest_m + 0.0);
    fputs(" m</h3>", r->out);
}

static lambert_status write_sheet(const year_report *r, sheet_queue *queue, size_t number,
                                  shaded_sensor *shaded, arena *memory) {
    sheet s;
    TRY(sheet_take(queue, r->out, &s, memory, r->error));
    write_title(r, &s);
    fputs("<div class=maps>\n", r->out);
    for (size_t i = 0; i < LAMBERT_YEAR_MAPS; i++) {
        arena scratch = {0};
        shade_sensors(r, &s, i, shaded);
        lambert_status status = draw_metric(r, &s, number, i, shaded, &scratch);
        arena_release(&scratch);
        TRY(status);
    }
    fputs("</div>\n", r->out);
    return LAMBERT_OK;
}

lambert_status write_year_plans(year_report *r) {
    sheet_queue queue;
    shaded_sensor *shaded;
    TRY(sheet_queue_fill(r->scene, &queue, &r->memory, r->error));
    TRY(ALLOCATE(&r->memory, shaded, r->scene->sensor_count, r->error));
    if (queue.count == 0)
        return LAMBERT_OK;
    fputs("<section><h2>Plans</h2>\n<p class=\"note lead\">G marks a space's sensors, and those "
          "inside solids are grey. Glass is light blue. Any blinds are operated, unless a caption "
          "says otherwise.</p>\n",
          r->out);
    for (size_t number = 0; queue.count > 0 && number < MAX_SHEETS; number++) {
        arena memory = {0};
        lambert_status status = write_sheet(r, &queue, number, shaded, &memory);
        arena_release(&memory);
        TRY(status);
    }
    if (queue.count > 0)
        fprintf(r->out, "<p class=note>These %d sheets leave out %zu of %zu sensors.</p>\n",
                MAX_SHEETS, queue.count, r->scene->sensor_count);
    fputs("</section>\n", r->out);
    return LAMBERT_OK;
}
