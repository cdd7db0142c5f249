/* A face may lie under another, as a floor does under a rug. Or it may be pressed against another,
 * as a cupboard's back is against a wall; since a ray skips all that coincides with its start, it
 * would then see through that wall. */
#include "sim/receivers/covered.h"

#include "base/sampling.h"
#include "scene/material/surface.h"

enum { FRONT_IS_BEATEN = 1, BACK_IS_BEATEN = 2 };

/* A solid is told from a sheet with two fronts by rays into it: none escapes, and some meet back
 * sides. Not all do, since a wall's front beats the solid's back where those touch. */
enum { INWARD_RAYS = 5, LEAST_BACKS = 2 };

typedef struct suspect {
    size_t point;
    int backs;
} suspect;

typedef struct inquiry {
    const job *job;
    const world *world;
    const receiver *points;
    const uint *triangles;
    size_t count; /* of the next three */
    suspect *suspects;
    ray *rays;
    ray_result *landings;
} inquiry;

static const triangle_attributes *facet_of(const inquiry *q, size_t index) {
    return &q->world->geometry->mesh.attributes[q->triangles[q->suspects[index].point]];
}

static const scene_triangle *source_of(const inquiry *q, uint triangle) {
    return &q->world->scene->triangles[q->world->geometry->mesh.triangles[triangle].source];
}

static void choose_suspects(inquiry *q, size_t point_count, uint mark) {
    q->count = 0;
    for (size_t i = 0; i < point_count; i++)
        if (q->world->geometry->mesh.attributes[q->triangles[i]].coplanar_losses & mark)
            q->suspects[q->count++] = (suspect){.point = i};
}

static vec3 above(const inquiry *q, size_t index, double lifts) {
    const triangle_attributes *f = facet_of(q, index);
    return vec_add(unpack(q->points[q->suspects[index].point].point.position),
                   vec_scale(unpack(f->normal), (lifts - 1) * f->ray_offset));
}

static lambert_status cast(const inquiry *q) {
    return query_rays(q->job, q->world->geometry, q->world->transport, q->rays, q->count,
                      q->landings);
}

/* Looks at each point from close above, or with a `side` of -1 from close below. */
static lambert_status sound(const inquiry *q, double side) {
    for (size_t i = 0; i < q->count; i++)
        q->rays[i] =
            (ray){pack(above(q, i, side)), pack(vec_scale(unpack(facet_of(q, i)->normal), -side))};
    return cast(q);
}

static bool meets_other_face(const inquiry *q, size_t index) {
    surface_point met = q->landings[index].point;
    double depth = vec_length(vec_sub(unpack(met.position), unpack(q->rays[index].origin)));
    return met.side != NONE && depth < facet_of(q, index)->ray_offset &&
           source_of(q, met.side / 2)->face !=
               source_of(q, q->triangles[q->suspects[index].point])->face;
}

static bool meets_opaque_front(const inquiry *q, size_t index) {
    uint side = q->landings[index].point.side;
    return meets_other_face(q, index) && side % 2 == 0 &&
           !material_is_glass(&q->world->scene->materials[source_of(q, side / 2)->material]);
}

static bool meets_anything(const inquiry *q, size_t index) {
    return q->landings[index].point.side != NONE;
}

static void keep_suspects(inquiry *q, bool (*stays)(const inquiry *, size_t)) {
    size_t kept = 0;
    for (size_t i = 0; i < q->count; i++)
        if (stays(q, i))
            q->suspects[kept++] = q->suspects[i];
    q->count = kept;
}

/* Straight in, then at 45 degrees to four sides. */
static vec3 inward(vec3 normal, int number) {
    vec3 across = tangent_of(normal);
    vec3 aside = number % 2 ? across : vec_cross(normal, across);
    return vec_unit(vec_sub(vec_scale(aside, number == 0 ? 0 : number <= 2 ? 1 : -1), normal));
}

static lambert_status count_backs(inquiry *q) {
    for (int number = 0; number < INWARD_RAYS; number++) {
        for (size_t i = 0; i < q->count; i++)
            q->rays[i] =
                (ray){pack(above(q, i, -1)), pack(inward(unpack(facet_of(q, i)->normal), number))};
        TRY(cast(q));
        for (size_t i = 0; i < q->count; i++)
            q->suspects[i].backs += q->landings[i].point.side % 2 == 1;
        keep_suspects(q, meets_anything);
    }
    return LAMBERT_OK;
}

static lambert_status inquire(inquiry *q, size_t count, bool *is_covered, arena *scratch,
                              lambert_error *error) {
    TRY(ALLOCATE(scratch, q->suspects, count, error));
    TRY(ALLOCATE(scratch, q->rays, count, error));
    TRY(ALLOCATE(scratch, q->landings, count, error));

    choose_suspects(q, count, FRONT_IS_BEATEN);
    TRY(sound(q, 1));
    for (size_t i = 0; i < q->count; i++)
        is_covered[q->suspects[i].point] = meets_other_face(q, i);

    choose_suspects(q, count, BACK_IS_BEATEN);
    TRY(sound(q, -1));
    keep_suspects(q, meets_opaque_front);
    TRY(count_backs(q));
    for (size_t i = 0; i < q->count; i++)
        is_covered[q->suspects[i].point] |= q->suspects[i].backs >= LEAST_BACKS;
    return LAMBERT_OK;
}

lambert_status find_covered_points(const job *j, const world *w, const receiver *points,
                                   const uint *triangles, size_t count, bool *is_covered) {
    for (size_t i = 0; i < count; i++)
        is_covered[i] = false;
    arena scratch = {0};
    inquiry q = {j, w, points, .triangles = triangles};
    lambert_status status = inquire(&q, count, is_covered, &scratch, j->error);
    arena_release(&scratch);
    return status;
}
