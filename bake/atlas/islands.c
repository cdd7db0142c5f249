#include "bake/atlas/islands.h"

#include "bake/atlas/overlaps.h"
#include "base/deduplicate.h"
#include "base/sort.h"
#include "sim/kernels/records.h"

/* An island's faces are within 45 degrees of its first, */
#define ISLAND_COSINE 0.7
/* and their shading normals within 20 degrees of each other where they meet. */
#define CREASE_COSINE 0.94

/* Faces that were put out of so many islands for overlapping stay alone. */
enum { MOST_ROUNDS = 32 };

/* Corners are numbered 3 * face + 0, 1 or 2. */
typedef struct growth {
    sheet *sheet;
    arena scratch;
    vec3 *normals;        /* by face */
    xyz *shading;         /* by corner */
    uint32_t *vertices;   /* by corner: the first corner at the same place */
    uint32_t *next;       /* by corner: another one at that place, or NONE */
    uint32_t *reached_by; /* by vertex: the last island to go through it, + 1 */
    uint32_t *rounds;     /* by face: how often it was put out of an island */
    uint32_t *members, *under;
    face *laid; /* the members, flat */
} growth;

typedef struct corner_key {
    xyz position;
    uint32_t material;
} corner_key;

static lambert_status weld(growth *g, bool by_material, lambert_error *error) {
    const sheet *s = g->sheet;
    size_t count = 3 * s->face_count;
    corner_key *keys;
    TRY(ALLOCATE(&g->scratch, keys, count, error));
    vec3 origin = face_corner(s, s->faces, 0);
    for (size_t i = 0; i < count; i++) {
        const face *f = &s->faces[i / 3];
        keys[i] = (corner_key){pack(vec_sub(face_corner(s, f, (int)(i % 3)), origin)),
                               by_material ? s->scene->triangles[f->triangle].material : 0};
        g->shading[i] = pack(face_shading_normal(s, f, f->share[i % 3]));
    }
    TRY(find_duplicates(keys, sizeof *keys, count, g->vertices, error));
    for (uint32_t i = 0; i < count; i++) {
        g->next[i] = g->vertices[i] == i ? NONE : g->next[g->vertices[i]];
        if (g->vertices[i] != i)
            g->next[g->vertices[i]] = i;
    }
    return LAMBERT_OK;
}

static lambert_status prepare(growth *g, bool by_material, lambert_error *error) {
    size_t count = g->sheet->face_count;
    TRY(ALLOCATE(&g->scratch, g->normals, count, error));
    TRY(ALLOCATE(&g->scratch, g->shading, 3 * count, error));
    TRY(ALLOCATE(&g->scratch, g->vertices, 3 * count, error));
    TRY(ALLOCATE(&g->scratch, g->next, 3 * count, error));
    TRY(ALLOCATE(&g->scratch, g->reached_by, 3 * count, error));
    TRY(ALLOCATE(&g->scratch, g->rounds, count, error));
    TRY(ALLOCATE(&g->scratch, g->members, count, error));
    TRY(ALLOCATE(&g->scratch, g->under, count, error));
    for (size_t i = 0; i < count; i++) {
        g->sheet->faces[i].island = NONE;
        g->normals[i] = face_normal(g->sheet, &g->sheet->faces[i]);
    }
    return weld(g, by_material, error);
}

/* Lists the faces that join a seed, nearest first, and counts them. */
static size_t spread(growth *g, uint32_t seed, uint32_t index) {
    face *faces = g->sheet->faces;
    size_t count = 1;
    g->members[0] = seed;
    faces[seed].island = index;
    for (size_t i = 0; i < 3 * count && g->rounds[seed] < MOST_ROUNDS; i++) {
        size_t corner = 3 * g->members[i / 3] + i % 3;
        uint32_t vertex = g->vertices[corner];
        if (g->reached_by[vertex] == index + 1)
            continue;
        g->reached_by[vertex] = index + 1;
        for (uint32_t other = vertex; other != NONE; other = g->next[other])
            if (faces[other / 3].island == NONE &&
                vec_dot(g->normals[other / 3], g->normals[seed]) > ISLAND_COSINE &&
                vec_dot(unpack(g->shading[other]), unpack(g->shading[corner])) > CREASE_COSINE) {
                faces[other / 3].island = index;
                g->members[count++] = other / 3;
            }
    }
    return count;
}

/* A ramp that winds over itself, or a doubled face, is left to a later island. */
static lambert_status put_out_overlaps(growth *g, size_t count, vec3 normal, lambert_error *error) {
    sheet *s = g->sheet;
    TRY(RESERVE(&g->scratch, g->laid, count, error));
    island_frame frame = frame_along(s, &s->faces[g->members[0]], 0, normal);
    for (size_t i = 0; i < count; i++)
        for (int k = 0; k < 3; k++)
            g->laid[i].at[k] = frame_place(&frame, face_corner(s, &s->faces[g->members[i]], k));
    TRY(overlaps_find(g->laid, count, g->under, error));
    for (size_t i = 0; i < count; i++)
        if (g->under[i] != i) {
            s->faces[g->members[i]].island = NONE;
            g->rounds[g->members[i]]++;
        }
    return LAMBERT_OK;
}

static lambert_status add_island(growth *g, uint32_t seed, lambert_error *error) {
    sheet *s = g->sheet;
    TRY(RESERVE(s->memory, s->islands, s->island_count + 1, error));
    s->islands[s->island_count] = (island){.normal = g->normals[seed], .density = 1};
    size_t count = spread(g, seed, (uint32_t)s->island_count++);
    return put_out_overlaps(g, count, g->normals[seed], error);
}

/* Seeds come largest first, to a fifth: ties keep their order. A face that is put out of an island
 * is always one whose turn is still to come. */
static lambert_status grow(growth *g, bool by_material, lambert_error *error) {
    sheet *s = g->sheet;
    keyed *seeds;
    TRY(prepare(g, by_material, error));
    TRY(ALLOCATE(&g->scratch, seeds, s->face_count, error));
    for (uint32_t i = 0; i < s->face_count; i++)
        seeds[i] = (keyed){(uint64_t)(8192 - 4 * log2(face_area(s, &s->faces[i]))), i};
    TRY(sort_keyed(seeds, s->face_count, error));
    for (size_t i = 0; i < s->face_count; i++)
        if (s->faces[seeds[i].value].island == NONE)
            TRY(add_island(g, seeds[i].value, error));
    return sheet_sort(s, error);
}

lambert_status islands_grow(sheet *s, bool by_material, lambert_error *error) {
    growth g = {.sheet = s};
    lambert_status status = grow(&g, by_material, error);
    arena_release(&g.scratch);
    return status;
}

island_frame frame_along(const sheet *s, const face *f, int edge, vec3 normal) {
    vec3 origin = face_corner(s, f, edge);
    vec3 down = vec_unit(vec_cross(vec_sub(face_corner(s, f, (edge + 1) % 3), origin), normal));
    return (island_frame){origin, vec_cross(normal, down), down};
}
