/* By Stokes's theorem, A1 F12 is the integral of ln r dl1 . dl2 / (2 pi) round both outlines. The
 * inner integral has a closed form. The outer one takes Gauss's rule, on stretches that are halved
 * until they are short beside their distance from the integrand's singular points. */
#include "thermal/viewfactors/shape/contour.h"

#include "base/memory.h"

/* A stretch of this share of the root of the inner polygon's area is short enough anywhere. */
#define SHORTEST_STRETCH 2e-3

/* On a stretch from -1 to 1. */
static const struct {
    double place, weight;
} gauss_rule[] = {{-0.9061798459386640, 0.2369268850561891},
                  {-0.5384693101056831, 0.4786286704993665},
                  {0, 0.5688888888888889},
                  {0.5384693101056831, 0.4786286704993665},
                  {0.9061798459386640, 0.2369268850561891}};

typedef struct segment {
    vec3 start, direction;
    double length;
} segment;

/* A point of the complex plane in which an edge is the real axis. */
typedef struct singularity {
    double along, off_squared;
} singularity;

typedef struct integral {
    int edge_count, singular_count;
    segment edges[MOST_CORNERS]; /* of the inner polygon */
    double shortest;
    segment path; /* an edge of the outer one */
    singularity singular[2 * MOST_CORNERS];
} integral;

static segment segment_of(const convex *c, int edge) {
    vec3 span = convex_edge(c, edge);
    return (segment){c->corner[edge], vec_unit(span), vec_length(span)};
}

/* The inner integral, less a term that cancels round a closed outline. */
static double inner_integral(const integral *in, double along_path) {
    vec3 point = vec_step(in->path.start, in->path.direction, along_path);
    double log_distance[MOST_CORNERS], sum = 0;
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

/* They are where the path passes a corner, and where it passes closest to an edge. */
static void find_singularities(integral *in) {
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

static bool is_smooth(const integral *in, double middle, double length) {
    for (int i = 0; i < in->singular_count; i++) {
        double along = in->singular[i].along - middle;
        if (along * along + in->singular[i].off_squared < 2 * length * length)
            return false;
    }
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): each call halves the length, down to the shortest
static double outer_integral(const integral *in, double middle, double length) {
    if (length > in->shortest && !is_smooth(in, middle, length))
        return outer_integral(in, middle - length / 4, length / 2) +
               outer_integral(in, middle + length / 4, length / 2);
    double sum = 0;
    for (size_t i = 0; i < COUNT_OF(gauss_rule); i++)
        sum += gauss_rule[i].weight * inner_integral(in, middle + gauss_rule[i].place * length / 2);
    return sum * length / 2;
}

double contour_exchange_m2(const convex *a, const convex *b) {
    /* The terms of a sliver's long edges nearly cancel, so it gets the closed form. */
    double area_a = vec_length(convex_area_vector(a)), area_b = vec_length(convex_area_vector(b));
    const convex *inner = area_a < area_b ? a : b, *outer = area_a < area_b ? b : a;
    integral in;
    in.edge_count = inner->count;
    in.shortest = SHORTEST_STRETCH * sqrt(lesser(area_a, area_b));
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
