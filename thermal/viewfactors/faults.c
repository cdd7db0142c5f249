/* Warnings about an enclosure's holes, reversed faces and visible back sides, which Monte Carlo
 * test rays locate on the host. */
#include "thermal/viewfactors/factors.h"

#include <stdio.h>
#include <string.h>

#include "base/locale.h"
#include "base/sampling.h"
#include "base/threads.h"
#include "sim/geometry/surroundings.h"

/* A scene from which more than this fraction of the radiation escapes is open by design. */
#define MAX_LEAK_FRACTION 0.25

/* Rounding alone may lose this fraction of the radiation. */
#define MIN_LOST_FRACTION 1e-5

/* Back sides that receive less than this fraction get no warning. */
#define MIN_BACK_FRACTION 1e-3

/* A material is taken to be inside an outward-facing enclosure if over this fraction of its
 * radiation hits back sides. */
#define MOSTLY_BACKS 0.95

enum { MIN_TEST_RAYS = 1 << 14, MAX_TEST_RAYS = 1 << 19, EXPECTED_LOST_RAYS = 128 };
enum { VIEW_RAYS = 24, TRACED_LEAKS = 48, BISECTIONS = 16, MAX_NAMED = 3 };

/* Where a test ray ends. Rays from a face that stands on another, as a box does on the floor, are
 * SEALED and do not count. */
typedef enum outcome { SEALED, HIT_FRONT, HIT_BACK, ESCAPED, OUTCOMES } outcome;

typedef struct test_ray {
    vec3 origin, direction;
    uint from, to; /* mesh triangles */
    outcome end;
} test_ray;

typedef struct fault_search {
    const lambert_scene *scene;
    const lambert_listener *listener;
    const layout *layout;
    double area_m2;
    size_t ray_count;
    test_ray *rays;
    uint *back_hits; /* by triangle */
    bool *is_reversed;
    double *excess_m2; /* by material: exchange with backs, less MOSTLY_BACKS of the area */
} fault_search;

/* ---- Rays ---- */

/* The back of an obstruction counts as a front. */
static outcome outcome_of(const layout *l, host_hit h) {
    if (h.side == NONE)
        return ESCAPED;
    return is_back(h.side) && l->row_of[h.side / 2] != NONE ? HIT_BACK : HIT_FRONT;
}

static double front_fraction(const layout *l, vec3 point, vec3 normal, int rays) {
    host_hit hits[VIEW_RAYS];
    surroundings_trace(&l->host, (hemisphere){rays, 0, point, .axis = normal}, hits);
    int fronts = 0;
    for (int i = 0; i < rays; i++)
        fronts += outcome_of(l, hits[i]) == HIT_FRONT;
    return (double)fronts / rays;
}

static void cast_test_ray(const layout *l, test_ray *s, uint64_t random) {
    const triangle_attributes *f = &l->mesh.attributes[s->from];
    vec3 normal = unpack(f->normal);
    double u = next_random(&random), v = next_random(&random);
    s->origin = mesh_point_on(&l->mesh, s->from, u, v);
    s->direction = draw_cosine(normal, &random);
    host_hit h = search_ray(&l->host, s->origin, s->direction);
    s->to = h.side / 2;
    s->end = outcome_of(l, h);
    vec3 on_face = vec_madd(s->origin, normal, -f->ray_offset);
    if (s->end != HIT_FRONT && opposite_triangle(&l->host, on_face, normal, f->ray_offset) != NONE)
        s->end = SEALED;
}

static double radiating_m2(const layout *l, size_t triangle) {
    return l->row_of[triangle] == NONE ? 0 : l->mesh.triangles[triangle].area_m2;
}

/* Casts the test rays, stratified by area. */
static void cast_test_rays(fault_search *s) {
    const layout *l = s->layout;
    for (size_t i = 0; i < l->mesh.count; i++)
        s->area_m2 += radiating_m2(l, i);
    double cumulative_m2 = 0, per_ray_m2 = s->area_m2 / (double)s->ray_count;
    for (uint i = 0, next = 0; i < s->ray_count; i++) {
        while (next < l->mesh.count && cumulative_m2 < (i + 0.5) * per_ray_m2)
            cumulative_m2 += radiating_m2(l, next++);
        s->rays[i].from = next - 1;
    }
    IN_PARALLEL(64 * s->ray_count)
    for (size_t i = 0; i < s->ray_count; i++)
        cast_test_ray(l, &s->rays[i], 4 * i);
    for (const test_ray *each = s->rays; each < s->rays + s->ray_count; each++)
        if (each->end == HIT_BACK)
            s->back_hits[each->to]++;
}

/* Whether a triangle's back sees other fronts, while its front hardly does. */
static bool looks_reversed(const layout *l, uint triangle) {
    const triangle_attributes *f = &l->mesh.attributes[triangle];
    vec3 normal = unpack(f->normal), above = mesh_point_on(&l->mesh, triangle, 4.0 / 9, 0.5);
    double ahead = front_fraction(l, above, normal, VIEW_RAYS);
    return ahead < 0.5 && front_fraction(l, vec_madd(above, normal, -2 * f->ray_offset),
                                         vec_scale(normal, -1), VIEW_RAYS) > 2 * ahead + 0.05;
}

/* ---- Messages ---- */

point_text format_point(vec3 point, double area_m2) {
    double step = pow(10, floor(log10(sqrt(area_m2))) - 3), rounded[3];
    for (int axis = 0; axis < 3; axis++) /* adding 0 turns -0 into 0 */
        rounded[axis] = round(vec_axis(point, axis) / step) * step + 0.0;
    point_text text;
    plain_print(text.text, sizeof text.text, "(%.12g, %.12g, %.12g)", rounded[0], rounded[1],
                rounded[2]);
    return text;
}

typedef struct message_text {
    char text[1024];
    size_t length;
} message_text;

static void append_point(const fault_search *s, message_text *p, const char *before, vec3 point) {
    vec3 at = vec_add(point, s->layout->mesh.centre);
    snprintf(p->text + p->length, sizeof p->text - p->length, "%s%s %s", p->length > 0 ? ", " : "",
             before, format_point(at, s->area_m2).text);
    p->length += strlen(p->text + p->length);
}

static const scene_triangle *source_of(const fault_search *s, uint triangle) {
    return &s->scene->triangles[layout_polygon(s->layout, triangle)->triangle];
}

static void append_face(const fault_search *s, message_text *p, uint triangle) {
    const scene_triangle *source = source_of(s, triangle);
    const polygon *own = layout_polygon(s->layout, triangle);
    const char *name = scene_face_of(s->scene, source->face).name;
    vec3 middle = {0};
    for (int i = 0; i < own->corner_count; i++)
        middle = vec_madd(middle, own->corner[i], 1.0 / own->corner_count);
    char words[128];
    snprintf(words, sizeof words, "face %u (%.80s) at", source->face + 1,
             name ? name : s->scene->materials[source->material].name);
    append_point(s, p, words, mesh_point(&s->layout->mesh, middle));
}

static bool warn_of_reversed_faces(const fault_search *s) {
    message_text faces = {0};
    size_t count = 0;
    for (uint i = 0, last = NONE; i < s->layout->mesh.count; i++) {
        if (!s->is_reversed[i] || source_of(s, i)->face == last)
            continue;
        last = source_of(s, i)->face;
        if (count++ < MAX_NAMED)
            append_face(s, &faces, i);
    }
    if (count > 0)
        report_warning(s->listener,
                       "the enclosure has reversed faces, which turn their backs on it: %s%s; a "
                       "front is the side from which the corners run counter-clockwise",
                       faces.text, count > MAX_NAMED ? " and more" : "");
    return count > 0;
}

static void warn_of_back_sides(const fault_search *s, double fraction) {
    uint worst = 0;
    for (uint i = 0; i < s->layout->mesh.count; i++)
        worst = s->back_hits[i] > s->back_hits[worst] ? i : worst;
    message_text face = {0};
    append_face(s, &face, worst);
    report_warning(
        s->listener,
        "about %.2g%% of the enclosure's radiation meets back sides, such as that of %s; "
        "is it reversed, or a sheet that needs a second face?",
        100 * fraction, face.text);
}

static void sum_back_losses(const fault_search *s, const factor_matrix *m) {
    for (uint i = 0; i < s->layout->mesh.count; i++) {
        uint row = s->layout->row_of[i];
        if (row != NONE && m->area_m2[row] > 0)
            s->excess_m2[source_of(s, i)->material] +=
                radiating_m2(s->layout, i) *
                (m->lost_m2[row][LAMBERT_TO_BACK] / m->area_m2[row] - MOSTLY_BACKS);
    }
}

/* An enclosure that faces outward looks like an open scene, except from its contents. The contents
 * may be too small to get a test ray by area, so each of their triangles casts one. */
static bool warn_of_outward_enclosure(const fault_search *s) {
    for (uint i = 0; i < s->layout->mesh.count; i++) {
        uint32_t material_index = source_of(s, i)->material;
        if (s->layout->row_of[i] == NONE || s->excess_m2[material_index] <= 0)
            continue;
        test_ray own_ray = {.from = i};
        cast_test_ray(s->layout, &own_ray, 4 * (uint64_t)i);
        if (own_ray.end != HIT_BACK)
            continue;
        message_text face = {0};
        append_face(s, &face, own_ray.to);
        report_warning(s->listener,
                       "\"%.100s\" sees little but back sides, such as that of %s; if its "
                       "enclosure faces outward, give that model flip = true",
                       s->scene->materials[material_index].name, face.text);
        return true;
    }
    return false;
}

/* Bisects along an escaping ray for the hole, where fronts cease to fill half the view. */
static vec3 find_hole(const fault_search *s, const test_ray *leak) {
    double inside = 0, outside = 4 * sqrt(s->area_m2);
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (inside + outside) / 2;
        vec3 point = vec_madd(leak->origin, leak->direction, middle);
        double ahead = front_fraction(s->layout, point, leak->direction, VIEW_RAYS / 2);
        double behind =
            front_fraction(s->layout, point, vec_scale(leak->direction, -1), VIEW_RAYS / 2);
        *(ahead + behind >= 1 ? &inside : &outside) = middle;
    }
    return vec_madd(leak->origin, leak->direction, inside);
}

static void warn_of_holes(const fault_search *s, size_t leaks, double fraction) {
    vec3 found[TRACED_LEAKS];
    size_t count = 0, seen = 0, named = 0;
    for (const test_ray *each = s->rays; each < s->rays + s->ray_count; each++)
        if (each->end == ESCAPED && !s->is_reversed[each->from] &&
            seen++ % (leaks / TRACED_LEAKS + 1) == 0)
            found[count++] = find_hole(s, each);

    /* Points within one hole's width of the first point belong to the same hole. */
    double width = greater(2 * sqrt(fraction * s->area_m2), 0.02 * sqrt(s->area_m2));
    message_text points = {0};
    for (; count > 0 && named < MAX_NAMED; named++) {
        vec3 first = found[0], sum = {0};
        size_t others = 0;
        for (size_t i = 0; i < count; i++)
            if (vec_length(vec_sub(found[i], first)) > width)
                found[others++] = found[i];
            else
                sum = vec_add(sum, found[i]);
        append_point(s, &points, "near", vec_scale(sum, 1 / (double)(count - others)));
        count = others;
    }
    report_warning(
        s->listener,
        "if this is an enclosure, it has holes: about %.2g%% of its radiation escapes %s%s",
        100 * fraction, points.text, count > 0 ? " and elsewhere" : "");
}

static void warn(const fault_search *s) {
    size_t ends[OUTCOMES] = {0};
    for (const test_ray *each = s->rays; each < s->rays + s->ray_count; each++)
        ends[s->is_reversed[each->from] ? SEALED : each->end]++;
    double counted = (double)max_size(s->ray_count - ends[SEALED], 1);
    double escaped = (double)ends[ESCAPED] / counted, backs = (double)ends[HIT_BACK] / counted;
    bool is_open = escaped > MAX_LEAK_FRACTION && !s->scene->is_enclosure;
    if (is_open && warn_of_outward_enclosure(s))
        return;
    if (escaped == 1 && s->layout->list->count > 1)
        report_warning(s->listener, "no face sees another; if this is an enclosure, its faces are "
                                    "reversed, and flip = true in its [model] turns them");
    if (is_open)
        return;
    if (!warn_of_reversed_faces(s) && backs >= MIN_BACK_FRACTION)
        warn_of_back_sides(s, backs);
    if (escaped > 0 && escaped < 1)
        warn_of_holes(s, ends[ESCAPED], escaped);
}

lambert_status faults_report(job *j, const lambert_scene *scene, const layout *l,
                             const factor_matrix *by_row, double lost_fraction) {
    if (!(lost_fraction >= MIN_LOST_FRACTION))
        return LAMBERT_OK;
    double rays = greater(EXPECTED_LOST_RAYS / lost_fraction, 2 * (double)l->mesh.count);
    fault_search s = {scene, &j->listener, l,
                      .ray_count = (size_t)clamp(rays, MIN_TEST_RAYS, MAX_TEST_RAYS)};
    TRY(ALLOCATE(&j->scratch.host, s.rays, s.ray_count, j->error));
    TRY(ALLOCATE(&j->scratch.host, s.back_hits, l->mesh.count, j->error));
    TRY(ALLOCATE(&j->scratch.host, s.is_reversed, l->mesh.count, j->error));
    TRY(ALLOCATE(&j->scratch.host, s.excess_m2, s.scene->material_count, j->error));
    sum_back_losses(&s, by_row);
    cast_test_rays(&s);
    IN_PARALLEL(64 * l->mesh.count)
    for (size_t i = 0; i < l->mesh.count; i++)
        s.is_reversed[i] = s.back_hits[i] > 0 && looks_reversed(l, (uint)i);
    warn(&s);
    return LAMBERT_OK;
}
