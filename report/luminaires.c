/* The report's section on luminaires: the schedule, installed power and polar intensity curves. */
#include "report/report.h"

#define POLAR_SIZE 212.0
#define POLAR_RADIUS 86.0

static void write_key(FILE *out, size_t type) {
    fprintf(out, "<span class=\"key hue%zu\">L%zu</span>", type_hue(type), type + 1);
}

static void write_product(FILE *out, const scene_light *light) {
    const luminaire *l = light->luminaire;
    if (l) {
        html_name(out, l->maker);
        fputs(*l->maker && *l->product ? " &middot; " : "", out);
        html_name(out, *l->maker || *l->product ? l->product : "Luminaire");
    } else if (light->cos_inner > -1) {
        fprintf(out, "Spot light, %.3g&deg; cone", 2 * degrees(acos(light->cos_outer)));
    } else {
        fputs("Point light", out);
    }
}

/* ---- The schedule ---- */

static void write_type(FILE *out, const light_type *type, size_t index) {
    double watts = type->first->watts;
    fputs("<tr><th>", out);
    write_key(out, index);
    fputs("</th><th>", out);
    html_name(out, type->first->name);
    fputs(type->has_other_names ? " and others" : "", out);
    if (*type->group) {
        fputs(" <span class=note>in group ", out);
        html_name(out, type->group);
        fputs("</span>", out);
    }
    fputs("<br><span class=note>", out);
    write_product(out, type->first);
    fprintf(out, "</span></th><td>%zu</td>", type->count);
    html_figure_cell(out, type->lumens, true);
    html_figure_cell(out, watts, watts > 0);
    html_figure_cell(out, watts > 0 ? type->lumens / watts : 0, watts > 0);
    html_figure_cell(out, type->kelvin, type->kelvin > 0);
    fprintf(out, "<td>%.4g</td>", 100 * type->dim);
    html_figure_cell(out, watts * (double)type->count, watts > 0);
    fputs("</tr>\n", out);
}

static void write_schedule(const report *r) {
    const schedule *s = &r->schedule;
    fputs("<table><thead><tr><th></th><th>Luminaire</th><td>Count</td><td>Flux<br>lm</td>"
          "<td>Power<br>W</td><td>Efficacy<br>lm/W</td><td>Colour<br>K</td>"
          "<td>Output<br>%</td><td>Total<br>W</td></tr></thead>\n",
          r->out);
    for (size_t i = 0; i < s->type_count; i++)
        write_type(r->out, &s->types[i], i);
    fputs("</table>\n<p class=note>Flux and power are those of one luminaire, new and undimmed.",
          r->out);
    if (s->unlisted > 0)
        fprintf(r->out, " %zu more are not listed, but count in the totals.", s->unlisted);
    fputs("</p>\n", r->out);
}

static void write_totals(const report *r) {
    const schedule *s = &r->schedule;
    const power_density *p = &r->power;
    FILE *out = r->out;
    fputs("<dl class=wide>\n", out);
    html_fact(out, "Installed flux", "%s lm", figure(s->lumens).text);
    if (s->unrated == 0)
        html_fact(out, "Installed power", "%s W", figure(s->watts).text);
    else
        html_fact(out, "Installed power", "Unknown for %zu of %zu luminaires", s->unrated,
                  r->scene->light_count);
    if (s->unrated == 0 && fabs(s->dimmed_watts - s->watts) > 1e-6 * s->watts)
        html_fact(out, "Power as dimmed", "%s W, if it follows the output",
                  figure(s->dimmed_watts).text);
    if (p->per_m2 > 0)
        html_fact(out, "Installed power per area", "%s W/m&sup2;, over %s m&sup2; of %s",
                  figure(p->per_m2).text, figure(p->area_m2).text,
                  p->is_floor ? "floor" : "level grids");
    if (p->per_m2_100_lux > 0)
        html_fact(out, "Power per area and 100 lx",
                  "%s W/m&sup2;/100 lx, as dimmed, for a mean of %s lx on the level grids",
                  figure(p->per_m2_100_lux).text, figure(p->mean_lux).text);
    fputs("</dl>\n", out);
}

/* ---- Polar curves ---- */

/* The intensity in cd/klm. A negative gamma lies in the opposite C plane. */
static double intensity_at(const scene_light *light, double c_degrees, double gamma_degrees) {
    double cosine = cos(radians(gamma_degrees)), fraction = cosine >= light->cos_inner;
    if (light->luminaire)
        fraction = table_value(&light->luminaire->table, c_degrees + (gamma_degrees < 0 ? 180 : 0),
                               fabs(gamma_degrees));
    else if (cosine < light->cos_inner && cosine > light->cos_outer)
        fraction = pow((cosine - light->cos_outer) / (light->cos_inner - light->cos_outer), 2);
    return 1000 * fraction / light_steradians(light);
}

/* Samples in even steps across the beam, so that a narrow beam is drawn as finely as a wide one. */
static void draw_curve(FILE *out, const scene_light *light, int c_degrees, double outer_ring) {
    enum { STEPS = 180 };
    double reach = degrees(acos(light->cos_outer));
    fprintf(out, "<polygon class=c%d points=\"", c_degrees);
    for (int step = -STEPS - 1; step <= STEPS + 1; step++) {
        double gamma = clamp(reach * step / STEPS, -180, 180);
        double radius = POLAR_RADIUS * intensity_at(light, c_degrees, gamma) / outer_ring;
        fprintf(out, "%.1f,%.1f ", radius * sin(radians(gamma)), radius * cos(radians(gamma)));
    }
    fputs("\"/>\n", out);
}

static void draw_polar(FILE *out, const scene_light *light) {
    double peak = 1000 / light_steradians(light), step = round_step(peak / 5);
    int rings = (int)ceil(peak / step);
    svg_begin(out, POLAR_SIZE, POLAR_SIZE);
    fprintf(out, "<g class=polar transform=\"translate(%g %g)\">\n", POLAR_SIZE / 2,
            POLAR_SIZE / 2);
    for (int gamma = -150; gamma <= 150; gamma += 30) { /* the rings' labels stand at 180 */
        double x = POLAR_RADIUS * sin(radians(gamma)), y = POLAR_RADIUS * cos(radians(gamma));
        fprintf(out, "<path d=\"M0 0L%.1f %.1f\"/><text x=\"%.1f\" y=\"%.1f\">%d&deg;</text>\n", x,
                y, 1.14 * x, 1.1 * y, gamma < 0 ? -gamma : gamma);
    }
    for (int ring = 1; ring <= rings; ring++)
        fprintf(out, "<circle r=\"%.1f\"/>", POLAR_RADIUS * ring / rings);
    draw_curve(out, light, 0, step * rings);
    draw_curve(out, light, 90, step * rings);
    for (int ring = 1; ring <= rings; ring++)
        fprintf(out, "<text class=halo y=\"%.1f\">%g</text>", -POLAR_RADIUS * ring / rings,
                step * ring);
    fputs("</g></svg>\n", out);
}

/* A polar curve is drawn where it first occurs, with the keys of all types that share it. */
static void write_polar_figure(FILE *out, const schedule *s, size_t type) {
    const scene_light *light = s->types[type].first;
    for (size_t i = 0; i < type; i++)
        if (same_curve(s->types[i].first, light))
            return;
    fputs("<figure>", out);
    draw_polar(out, light);
    fputs("<figcaption>", out);
    for (size_t i = type; i < s->type_count; i++)
        if (same_curve(s->types[i].first, light)) {
            write_key(out, i);
            putc(' ', out);
        }
    write_product(out, light);
    fputs("</figcaption></figure>\n", out);
}

void write_luminaires(const report *r) {
    if (r->scene->light_count == 0)
        return;
    fputs("<section><h2>Luminaires</h2>\n", r->out);
    write_schedule(r);
    write_totals(r);
    fputs("<h3>Light distribution <span class=note>in cd/klm: <span class=c0></span> C0 (right) "
          "and C180, <span class=c90></span> C90 (right) and C270</span></h3>\n<div class=beams>\n",
          r->out);
    for (size_t i = 0; i < r->schedule.type_count; i++)
        write_polar_figure(r->out, &r->schedule, i);
    fputs("</div></section>\n", r->out);
}
