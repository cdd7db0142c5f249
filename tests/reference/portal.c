#include "tests/reference/portal.h"

portal portal_make(vec3 corner, vec3 edge1, vec3 edge2) {
    vec3 cross = vec_cross(edge1, edge2);
    return (portal){corner, edge1, edge2, vec_unit(cross), vec_length(cross)};
}

vec3 portal_point(const portal *p, pair random) {
    return vec_madd(vec_madd(p->corner, p->edge1, random.u), p->edge2, random.v);
}

double portal_distance(const portal *p, vec3 origin, vec3 direction) {
    vec3 offset = vec_sub(origin, p->corner);
    double height = -vec_dot(offset, p->normal), cosine = vec_dot(direction, p->normal);
    if (height <= 0 || cosine <= 0)
        return 0;
    vec3 within = vec_madd(offset, direction, height / cosine);
    double u = vec_dot(vec_cross(within, p->edge2), p->normal) / p->area_m2;
    double v = vec_dot(vec_cross(p->edge1, within), p->normal) / p->area_m2;
    return u >= 0 && u <= 1 && v >= 0 && v <= 1 ? height / cosine : 0;
}

static double rough_solid_angle(const portal *p, receiver from) {
    vec3 offset = vec_sub(portal_point(p, (pair){0.5, 0.5}), from.origin);
    double height = vec_dot(offset, p->normal);
    double highest_corner =
        vec_dot(offset, from.normal) +
        (fabs(vec_dot(p->edge1, from.normal)) + fabs(vec_dot(p->edge2, from.normal))) / 2;
    if (height <= 0 || highest_corner < 0)
        return 0;
    double distance2 = vec_dot(offset, offset) + p->area_m2;
    return p->area_m2 * height / (distance2 * sqrt(distance2));
}

void portal_choose(const portal_set *set, receiver from, portal_choice *choice) {
    double total = 0;
    for (size_t i = 0; i < set->count; i++)
        total += choice->probability[i] = sqrt(rough_solid_angle(&set->portals[i], from));
    for (size_t i = 0; total > 0 && i < set->count; i++)
        choice->probability[i] /= total;
    choice->set = set;
    choice->origin = from.origin;
    choice->is_empty = total == 0;
}

vec3 portal_sample(const portal_choice *choice, sampler *rng) {
    size_t i = 0;
    double left = sampler_next(rng).u;
    for (; i + 1 < choice->set->count && left >= choice->probability[i]; i++)
        left -= choice->probability[i];
    vec3 point = portal_point(&choice->set->portals[i], sampler_next(rng));
    return vec_unit(vec_sub(point, choice->origin));
}

double portal_pdf(const portal_choice *choice, vec3 direction) {
    double pdf = 0;
    for (size_t i = 0; i < choice->set->count; i++) {
        const portal *p = &choice->set->portals[i];
        double distance =
            choice->probability[i] > 0 ? portal_distance(p, choice->origin, direction) : 0;
        if (distance > 0)
            pdf += choice->probability[i] * distance * distance /
                   (p->area_m2 * vec_dot(direction, p->normal));
    }
    return pdf;
}
