/* Exact view factors, by contour integrals, between polygons that see each other in full. Shaft
 * culling (Haines and Wallace, 1991) shows that nothing lies between two polygons. */
#include <float.h>

#include "base/threads.h"
#include "thermal/viewfactors/matrix.h"

/* ---- Contour integration ---- */

/* Intervals are not halved below this fraction of the root of the inner polygon's area. */
#define MIN_INTERVAL 2e-3

/* Five-point Gauss-Legendre quadrature on the interval from -1 to 1. */
static const struct {
    double abscissa, weight;
} gauss_rule[] = {{-0.9061798459386640, 0.2369268850561891},
                  {-0.5384693101056831, 0.4786286704993665},
                  {0, 0.5688888888888889},
                  {0.5384693101056831, 0.4786286704993665},
                  {0.9061798459386640, 0.2369268850561891}};

typedef struct segment {
    vec3 start, direction;
    double length;
} segment;

/* A singular point of the integrand, in the complex plane whose real axis is the path. */
typedef struct singularity {
    double along, off_squared;
} singularity;

typedef struct contour_integral {
    int edge_count, singular_count;
    segment edges[MAX_CORNERS]; /* of the inner polygon */
    double shortest;
    segment path; /* an edge of the outer polygon */
    singularity singular[2 * MAX_CORNERS];
} contour_integral;

static segment segment_of(const convex *c, int edge) {
    vec3 span = convex_edge(c, edge);
    return (segment){c->corner[edge], vec_unit(span), vec_length(span)};
}

/* The inner integral, less a term that cancels around a closed outline. */
static double inner_integral(const contour_integral *in, double along_path) {
    vec3 point = vec_madd(in->path.start, in->path.direction, along_path);
    double log_distance[MAX_CORNERS], sum = 0;
    for (int i = 0; i < in->edge_count; i++) {
        vec3 offset = vec_sub(in->edges[i].start, point);
        log_distance[i] = 0.5 * log(vec_dot(offset, offset) + 1e-300);
    }
    for (int i = 0; i < in->edge_count; i++) {
        const segment *edge = &in->edges[i];
        double cosine = vec_dot(edge->direction, in->path.direction);
        if (cosine == 0)
            continue;
        vec3 offset = vec_sub(edge->start, point);
        double from = vec_dot(offset, edge->direction), to = from + edge->length;
        double off = vec_length(vec_cross(offset, edge->direction));
        double angle = atan2(off * edge->length, off * off + from * to);
        sum += cosine * (to * log_distance[i + 1 < in->edge_count ? i + 1 : 0] -
                         from * log_distance[i] + off * angle);
    }
    return sum;
}

/* The integrand is singular where the path passes a corner, or comes closest to an edge. */
static void find_singularities(contour_integral *in) {
    in->singular_count = 0;
    for (const segment *edge = in->edges; edge < in->edges + in->edge_count; edge++) {
        vec3 offset = vec_sub(edge->start, in->path.start);
        vec3 off = vec_cross(offset, in->path.direction);
        in->singular[in->singular_count++] =
            (singularity){vec_dot(offset, in->path.direction), vec_dot(off, off)};
        vec3 across = vec_cross(in->path.direction, edge->direction);
        double sine_squared = vec_dot(across, across);
        if (sine_squared < 1e-18)
            continue;
        double on_edge = vec_dot(off, across) / sine_squared;
        double gap = vec_dot(offset, across) / sine_squared;
        if (on_edge > 0 && on_edge < edge->length)
            in->singular[in->singular_count++] = (singularity){
                vec_dot(vec_cross(offset, edge->direction), across) / sine_squared, gap * gap};
    }
}

static bool is_smooth(const contour_integral *in, double middle, double length) {
    for (int i = 0; i < in->singular_count; i++) {
        double along = in->singular[i].along - middle;
        if (along * along + in->singular[i].off_squared < 2 * length * length)
            return false;
    }
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): each call halves the length, down to the shortest
static double outer_integral(const contour_integral *in, double middle, double length) {
    if (length > in->shortest && !is_smooth(in, middle, length))
        return outer_integral(in, middle - length / 4, length / 2) +
               outer_integral(in, middle + length / 4, length / 2);
    double sum = 0;
    for (size_t i = 0; i < COUNT_OF(gauss_rule); i++)
        sum +=
            gauss_rule[i].weight * inner_integral(in, middle + gauss_rule[i].abscissa * length / 2);
    return sum * length / 2;
}

/* By Stokes's theorem, A1 F12 is the integral of ln r dl1 . dl2 / (2 pi) around both outlines. The
 * inner integral has a closed form. The outer one takes Gauss's rule, on intervals that are halved
 * until they are short beside their distance from the integrand's singular points. */
double contour_exchange_m2(const convex *a, const convex *b) {
    /* A sliver's long edges have terms that nearly cancel, so the smaller polygon is the inner. */
    double area_a = vec_length(convex_area_vector(a)), area_b = vec_length(convex_area_vector(b));
    const convex *inner = area_a < area_b ? a : b, *outer = area_a < area_b ? b : a;
    contour_integral in;
    in.edge_count = inner->count;
    in.shortest = MIN_INTERVAL * sqrt(lesser(area_a, area_b));
    if (!(in.shortest > 0))
        return 0;
    for (int i = 0; i < inner->count; i++)
        in.edges[i] = segment_of(inner, i);
    double sum = 0;
    for (int i = 0; i < outer->count; i++) {
        in.path = segment_of(outer, i);
        find_singularities(&in);
        sum += outer_integral(&in, in.path.length / 2, in.path.length);
    }
    return greater(sum / (2 * PI), 0);
}

/* ---- Shaft culling ---- */

/* A triangle only grazes a shaft if it reaches in by less than this fraction of an end's width. */
#define GRAZING_FRACTION 2e-4

bool shaft_trim(shaft_end ends[2]) {
    for (int i = 0; i < 2; i++) {
        const shaft_end *other = &ends[1 - i];
        if (convex_height(&ends[i].shape, other->plane) <= other->slack_m / 4)
            return false;
        convex_clip(&ends[i].shape, other_half(other->plane));
    }
    return ends[0].shape.count > 0 && ends[1].shape.count > 0;
}

/* A side of the shaft: a plane tilted about an edge of one end until it touches the other end. The
 * plane then moves out to contain both ends, so that rounding can only widen the shaft. */
static half_space side_on_edge(const shaft_end *own, int edge, const convex *other) {
    half_space border = convex_border(&own->shape, edge, own->plane.normal);
    double best_out = -1, best_up = 0;
    for (int i = 0; i < other->count; i++) {
        double out = height_over(border, other->corner[i]);
        double up = height_over(own->plane, other->corner[i]), distance = sqrt(out * out + up * up);
        if (distance > own->slack_m && out > best_out * distance) {
            best_out = out / distance;
            best_up = up / distance;
        }
    }
    half_space side = {vec_madd(vec_scale(border.normal, best_up), own->plane.normal, -best_out),
                       0};
    side.offset = greater(convex_height(&own->shape, side), convex_height(other, side));
    return side;
}

/* Whether no triangle comes between two trimmed ends. Triangles that only graze are ignored. */
static bool shaft_is_clear(const host_bvh *host, const shaft_end ends[2]) {
    volume shaft;
    shaft.bounds = box_join(convex_bounds(&ends[0].shape), convex_bounds(&ends[1].shape));
    shaft.side_count = 0;
    double width = lesser(convex_width(&ends[0].shape), convex_width(&ends[1].shape));
    double reach = greater(vec_largest(shaft.bounds.min), vec_largest(shaft.bounds.max));
    double grazing = lesser(greater(GRAZING_FRACTION * width, 2 * FLT_EPSILON * reach),
                            greater(ends[0].slack_m, ends[1].slack_m));
    for (int i = 0; i < 2; i++)
        shaft.sides[shaft.side_count++] = inset(other_half(ends[i].plane), ends[i].slack_m);
    for (int i = 0; i < 2; i++)
        for (int edge = 0; edge < ends[i].shape.count && shaft.side_count < MAX_SIDES; edge++)
            if (vec_length(convex_edge(&ends[i].shape, edge)) > grazing)
                shaft.sides[shaft.side_count++] =
                    inset(side_on_edge(&ends[i], edge, &ends[1 - i].shape), grazing);
    volume_search search;
    volume_search_begin(&search, host, &shaft);
    return volume_search_next(&search) == NONE;
}

/* `row` must be a single polygon. */
static shaft_end shaft_end_of(const layout *l, size_t row) {
    const polygon *p = &l->list->items[l->rows[row].polygon];
    shaft_end end;
    end.shape.count = p->corner_count;
    for (int i = 0; i < p->corner_count; i++)
        end.shape.corner[i] = mesh_point(&l->mesh, p->corner[i]);
    end.plane = convex_plane(&end.shape);
    end.slack_m =
        COPLANAR_GAP *
        l->mesh.attributes[l->primitives[l->rows[row].first_primitive].triangle].ray_offset;
    return end;
}

/* ---- The matrix ---- */

/* With many polygons, an integral replaces a ray estimate only if it predicts this many rays.
 * Deciding by the counted rays would favour pairs that chance has raised, and bias the sums. */
#define MIN_EXPECTED_RAYS 40
/* Pairs with fewer counted rays than this almost never reach MIN_EXPECTED_RAYS, and are skipped. */
#define MIN_COUNTED_RAYS 16

static float *transposed_entry(const factor_matrix *m, uint row, uint column) {
    const uint *first = m->columns + m->starts[column];
    const uint *found =
        bsearch(&row, first, m->starts[column + 1] - m->starts[column], sizeof row, compare_ids);
    return &m->exchange_m2[found - m->columns];
}

/* Whether a pair is integrated by `row`, not by `column`. Each row owns half of its pairs. */
static bool owns_pair(size_t row, size_t column) {
    return column != row && (column < row) != ((column ^ row) & 1);
}

static void integrate_row(const layout *l, factor_matrix *m, uint row) {
    shaft_end own = shaft_end_of(l, row);
    double own_density = rays_per_m2(&l->rows[row]);
    for (size_t i = m->starts[row]; i < m->starts[row + 1]; i++) {
        uint column = m->columns[i];
        if (!owns_pair(row, column))
            continue;
        double density = own_density + rays_per_m2(&l->rows[column]);
        if (l->rows[column].polygon == NONE ||
            (!l->has_few_polygons && m->exchange_m2[i] * density < MIN_COUNTED_RAYS))
            continue;
        shaft_end ends[2] = {own, shaft_end_of(l, column)};
        if (!shaft_trim(ends) || !shaft_is_clear(&l->host, ends))
            continue;
        double exchange_m2 = contour_exchange_m2(&ends[0].shape, &ends[1].shape);
        if (l->has_few_polygons || exchange_m2 * density >= MIN_EXPECTED_RAYS)
            m->exchange_m2[i] = (float)-exchange_m2;
    }
}

lambert_status integrate_unobstructed(job *j, const layout *l, factor_matrix *m) {
    row_partition p;
    TRY(partition_rows(j, m->starts, m->count, &p));
    IN_PARALLEL(64 * m->starts[m->count])
    for (uint row = p.own.first; row < p.own.first + p.own.count; row++)
        if (l->rows[row].polygon != NONE)
            integrate_row(l, m, row);
    TRY(partition_all_gather(j, &p, m->starts, m->exchange_m2, sizeof *m->exchange_m2));
    IN_PARALLEL(m->starts[m->count])
    for (uint row = 0; row < m->count; row++)
        for (size_t i = m->starts[row]; i < m->starts[row + 1]; i++)
            if (owns_pair(row, m->columns[i]) && signbit(m->exchange_m2[i]))
                *transposed_entry(m, row, m->columns[i]) = m->exchange_m2[i];
    return LAMBERT_OK;
}
