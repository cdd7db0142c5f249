#include "thermal/viewfactors/matrix/faults.h"

#include <stdio.h>
#include <string.h>

#include "base/sampling.h"
#include "base/threads.h"
#include "thermal/viewfactors/place.h"

/* A scene from which more than this share escapes is open by design. */
#define MOST_LEAKING_SHARE 0.25

/* Less than this may be lost to rounding alone. */
#define LEAST_LOST_SHARE 1e-5

/* Back sides that get less than this share go unmentioned. */
#define LEAST_BACK_SHARE 1e-3

/* A material is shut in if over this share of its radiation meets back sides. */
#define SHUT_IN_SHARE 0.95

enum { LEAST_SHOTS = 1 << 14, MOST_SHOTS = 1 << 19, SHOTS_LOST = 128 };
enum { LOOK_RAYS = 24, TRACED_LEAKS = 48, HALVINGS = 16, NAMED = 3 };

/* A face that stands on another, as a box does on the floor, is sealed off: its rays don't count.
 */
typedef enum outcome { SEALED, MET_FRONT, MET_BACK, ESCAPED, OUTCOMES } outcome;

typedef struct shot {
    vec3 origin, direction;
    uint from, to; /* the mesh's triangles */
    outcome end;
} shot;

typedef struct survey {
    const lambert_scene *scene;
    const lambert_listener *listener;
    const layout *layout;
    double area_m2;
    size_t shot_count;
    shot *shots;
    uint *back_hits; /* by triangle */
    bool *is_reversed;
    double *excess_m2; /* by material: what meets backs, less SHUT_IN_SHARE of all */
} survey;

/* ---- Rays ---- */

/* Even over the sphere if `normal` is zero; else by the cosine. */
static vec3 direction_about(vec3 normal, double u, double v) {
    double z = 1 - 2 * u, radius = sqrt(1 - z * z);
    return vec_unit(vec_add(normal, (vec3){radius * cos(2 * PI * v), radius * sin(2 * PI * v), z}));
}

static outcome outcome_of(const layout *l, host_hit h) {
    if (h.side == NONE)
        return ESCAPED;
    return h.side & 1 && l->row_of[h.side / 2] != NONE ? MET_BACK : MET_FRONT;
}

static double share_of_fronts(const layout *l, vec3 point, vec3 normal) {
    int fronts = 0;
    for (int i = 0; i < LOOK_RAYS; i++) {
        vec3 direction = direction_about(normal, (i + 0.5) / LOOK_RAYS, i * 0.618034);
        fronts += outcome_of(l, search_ray(&l->world, point, direction)) == MET_FRONT;
    }
    return (double)fronts / LOOK_RAYS;
}

static void fire(const layout *l, shot *s, uint64_t random) {
    const triangle_attributes *f = &l->mesh.attributes[s->from];
    vec3 normal = unpack(f->normal);
    double draws[4];
    for (int i = 0; i < 4; i++)
        draws[i] = next_random(&random);
    s->origin = mesh_point_on(&l->mesh, s->from, draws[0], draws[1]);
    s->direction = direction_about(normal, draws[2], draws[3]);
    host_hit h = search_ray(&l->world, s->origin, s->direction);
    s->to = h.side / 2;
    s->end = outcome_of(l, h);
    if (s->end == MET_FRONT)
        return;
    host_hit twin = search_ray(&l->world, vec_step(s->origin, normal, -2 * f->ray_offset), normal);
    if (outcome_of(l, twin) == MET_FRONT && twin.distance < 2 * f->ray_offset)
        s->end = SEALED;
}

static double radiating_m2(const layout *l, size_t triangle) {
    return l->row_of[triangle] == NONE ? 0 : l->mesh.triangles[triangle].area_m2;
}

/* Spreads the shots evenly over the area. */
static void fire_all(survey *s) {
    const layout *l = s->layout;
    for (size_t i = 0; i < l->mesh.count; i++)
        s->area_m2 += radiating_m2(l, i);
    double through_m2 = 0, per_shot_m2 = s->area_m2 / (double)s->shot_count;
    for (uint i = 0, next = 0; i < s->shot_count; i++) {
        while (next < l->mesh.count && through_m2 < (i + 0.5) * per_shot_m2)
            through_m2 += radiating_m2(l, next++);
        s->shots[i].from = next - 1;
    }
    IN_PARALLEL(64 * s->shot_count)
    for (size_t i = 0; i < s->shot_count; i++)
        fire(l, &s->shots[i], 4 * i);
    for (const shot *each = s->shots; each < s->shots + s->shot_count; each++)
        if (each->end == MET_BACK)
            s->back_hits[each->to]++;
}

/* Its back sees the other fronts, and its front hardly does. */
static bool looks_reversed(const layout *l, uint triangle) {
    const triangle_attributes *f = &l->mesh.attributes[triangle];
    vec3 normal = unpack(f->normal), above = mesh_point_on(&l->mesh, triangle, 4.0 / 9, 0.5);
    double ahead = share_of_fronts(l, above, normal);
    return ahead < 0.5 && share_of_fronts(l, vec_step(above, normal, -2 * f->ray_offset),
                                          vec_scale(normal, -1)) > 2 * ahead + 0.05;
}

/* ---- Messages ---- */

typedef struct phrase {
    char text[1024];
    size_t length;
} phrase;

static void add_place(const survey *s, phrase *p, const char *before, vec3 point) {
    vec3 at = vec_add(point, s->layout->mesh.centre);
    snprintf(p->text + p->length, sizeof p->text - p->length, "%s%s %s", p->length > 0 ? ", " : "",
             before, place_format(at, s->area_m2).text);
    p->length += strlen(p->text + p->length);
}

static const scene_triangle *source_of(const survey *s, uint triangle) {
    return &s->scene->triangles[s->layout->list->panels[s->layout->panel_of[triangle]].triangle];
}

static void add_face(const survey *s, phrase *p, uint triangle) {
    const scene_triangle *source = source_of(s, triangle);
    const panel *own = &s->layout->list->panels[s->layout->panel_of[triangle]];
    const char *name = scene_face_of(s->scene, source->face).name;
    vec3 middle = {0};
    for (int i = 0; i < own->corner_count; i++)
        middle = vec_step(middle, own->corner[i], 1.0 / own->corner_count);
    char words[128];
    snprintf(words, sizeof words, "face %u (%.80s) at", source->face + 1,
             name ? name : s->scene->materials[source->material].name);
    add_place(s, p, words, mesh_point(&s->layout->mesh, middle));
}

static bool tell_of_reversed(const survey *s) {
    phrase faces = {0};
    size_t count = 0;
    for (uint i = 0, last = NONE; i < s->layout->mesh.count; i++) {
        if (!s->is_reversed[i] || source_of(s, i)->face == last)
            continue;
        last = source_of(s, i)->face;
        if (count++ < NAMED)
            add_face(s, &faces, i);
    }
    if (count > 0)
        report_warning(s->listener,
                       "the enclosure has reversed faces, which turn their backs on it: %s%s; a "
                       "front is the side from which the corners run counter-clockwise",
                       faces.text, count > NAMED ? " and more" : "");
    return count > 0;
}

static void tell_of_backs(const survey *s, double share) {
    uint worst = 0;
    for (uint i = 0; i < s->layout->mesh.count; i++)
        worst = s->back_hits[i] > s->back_hits[worst] ? i : worst;
    phrase face = {0};
    add_face(s, &face, worst);
    report_warning(
        s->listener,
        "about %.2g%% of the enclosure's radiation meets back sides, such as that of %s; "
        "is it reversed, or a sheet that needs a second face?",
        100 * share, face.text);
}

static void weigh_backs(const survey *s, const factor_matrix *m) {
    for (uint i = 0; i < s->layout->mesh.count; i++) {
        uint row = s->layout->row_of[i];
        if (row != NONE && m->area_m2[row] > 0)
            s->excess_m2[source_of(s, i)->material] +=
                radiating_m2(s->layout, i) *
                (m->lost_m2[row][LAMBERT_TO_BACK] / m->area_m2[row] - SHUT_IN_SHARE);
    }
}

/* A vessel that faces outward looks like an open scene, except to what it holds. That may be too
 * small for the shots that go by area, so it fires its own. */
static bool tell_of_shut_in(const survey *s) {
    for (uint i = 0; i < s->layout->mesh.count; i++) {
        uint32_t worn = source_of(s, i)->material;
        if (s->layout->row_of[i] == NONE || s->excess_m2[worn] <= 0)
            continue;
        shot probe = {.from = i};
        fire(s->layout, &probe, 4 * (uint64_t)i);
        if (probe.end != MET_BACK)
            continue;
        phrase face = {0};
        add_face(s, &face, probe.to);
        report_warning(s->listener,
                       "\"%.100s\" sees little but back sides, such as that of %s; if its "
                       "enclosure faces outward, give that model flip = true",
                       s->scene->materials[worn].name, face.text);
        return true;
    }
    return false;
}

/* An escaping ray passes the hole where fronts cease to fill half of the view. */
static vec3 find_hole(const survey *s, const shot *leak) {
    double inside = 0, outside = 4 * sqrt(s->area_m2);
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (inside + outside) / 2;
        vec3 point = vec_step(leak->origin, leak->direction, middle);
        *(share_of_fronts(s->layout, point, (vec3){0}) >= 0.5 ? &inside : &outside) = middle;
    }
    return vec_step(leak->origin, leak->direction, inside);
}

static void tell_of_holes(const survey *s, size_t leaks, double share) {
    vec3 found[TRACED_LEAKS];
    size_t count = 0, seen = 0, named = 0;
    for (const shot *each = s->shots; each < s->shots + s->shot_count; each++)
        if (each->end == ESCAPED && !s->is_reversed[each->from] &&
            seen++ % (leaks / TRACED_LEAKS + 1) == 0)
            found[count++] = find_hole(s, each);

    /* Those that lie within one hole's width of the first are that hole. */
    double width = greater(2 * sqrt(share * s->area_m2), 0.02 * sqrt(s->area_m2));
    phrase places = {0};
    for (; count > 0 && named < NAMED; named++) {
        vec3 first = found[0], sum = {0};
        size_t others = 0;
        for (size_t i = 0; i < count; i++)
            if (vec_length(vec_sub(found[i], first)) > width)
                found[others++] = found[i];
            else
                sum = vec_add(sum, found[i]);
        add_place(s, &places, "near", vec_scale(sum, 1 / (double)(count - others)));
        count = others;
    }
    report_warning(
        s->listener,
        "if this is an enclosure, it has holes: about %.2g%% of its radiation escapes %s%s",
        100 * share, places.text, count > 0 ? " and elsewhere" : "");
}

static void tell(const survey *s) {
    size_t ends[OUTCOMES] = {0};
    for (const shot *each = s->shots; each < s->shots + s->shot_count; each++)
        ends[s->is_reversed[each->from] ? SEALED : each->end]++;
    double counted = (double)max_size(s->shot_count - ends[SEALED], 1);
    double escaped = (double)ends[ESCAPED] / counted, backs = (double)ends[MET_BACK] / counted;
    bool is_open = escaped > MOST_LEAKING_SHARE && !s->scene->is_enclosure;
    if (is_open && tell_of_shut_in(s))
        return;
    if (escaped == 1 && s->layout->list->count > 1)
        report_warning(s->listener, "no face sees another; if this is an enclosure, its faces are "
                                    "reversed, and flip = true in its [model] turns them");
    if (is_open)
        return;
    if (!tell_of_reversed(s) && backs >= LEAST_BACK_SHARE)
        tell_of_backs(s, backs);
    if (escaped > 0 && escaped < 1)
        tell_of_holes(s, ends[ESCAPED], escaped);
}

lambert_status faults_report(const lambert_solution *solution, const layout *l,
                             const factor_matrix *by_row, double lost_share, arena *scratch,
                             lambert_error *error) {
    if (!(lost_share >= LEAST_LOST_SHARE))
        return LAMBERT_OK;
    double shots = greater(SHOTS_LOST / lost_share, 2 * (double)l->mesh.count);
    survey s = {solution->scene, &solution->options.listener, l,
                .shot_count = (size_t)clamp(shots, LEAST_SHOTS, MOST_SHOTS)};
    TRY(ALLOCATE(scratch, s.shots, s.shot_count, error));
    TRY(ALLOCATE(scratch, s.back_hits, l->mesh.count, error));
    TRY(ALLOCATE(scratch, s.is_reversed, l->mesh.count, error));
    TRY(ALLOCATE(scratch, s.excess_m2, s.scene->material_count, error));
    weigh_backs(&s, by_row);
    fire_all(&s);
    IN_PARALLEL(64 * l->mesh.count)
    for (size_t i = 0; i < l->mesh.count; i++)
        s.is_reversed[i] = s.back_hits[i] > 0 && looks_reversed(l, (uint)i);
    tell(&s);
    return LAMBERT_OK;
}
