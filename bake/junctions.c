/* T-junction removal. Where a face's corner lies within another's edge, a rasteriser rounds the two
 * apart and draws a dotted line between them. So that edge gets the corner too. */
#include "bake/lightmap_mesh.h"

#include "base/sort.h"
#include "scene/shape/triangle_tree.h"
#include "sim/kernels/host_types.h"

/* The faces of each of the scene's triangles are a linked list. */
typedef struct face_lists {
    lightmap_mesh *mesh;
    arena scratch;
    uint32_t *first; /* by triangle */
    uint32_t *next;  /* by face */
    bool *is_open;   /* by edge */
    size_t steps;    /* of all searches, which a pile of faces would make quadratic */
} face_lists;

/* ---- Open edges ---- */

/* The same for an edge in either direction. */
typedef struct edge_key {
    xyz ends[2];
    uint32_t is_back;
} edge_key;

/* Edge i is that of face i / 3, from its corner i % 3 on. */
static vec3 edge_start(const lightmap_mesh *lm, size_t edge) {
    return face_corner(lm, &lm->faces[edge / 3], (int)(edge % 3));
}

static vec3 edge_end(const lightmap_mesh *lm, size_t edge) {
    return face_corner(lm, &lm->faces[edge / 3], (int)((edge + 1) % 3));
}

/* Marks the edges that no other face has, and lists their distinct ends. Only they form
 * T-junctions. */
static lambert_status find_open_edges(face_lists *l, vec3 **corners, size_t *count,
                                      lambert_error *error) {
    const lightmap_mesh *lm = l->mesh;
    arena *scratch = &l->scratch;
    size_t edges = 3 * lm->face_count, ends = 0;
    edge_key *keys;
    uint32_t *first;
    TRY(ALLOCATE_UNSET(scratch, keys, edges, error));
    TRY(ALLOCATE_UNSET(scratch, first, 2 * edges, error));
    TRY(ALLOCATE(scratch, l->is_open, edges, error));
    for (size_t i = 0; i < edges; i++) {
        vec3 a = edge_start(lm, i), b = edge_end(lm, i);
        bool rises = a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.z < b.z;
        keys[i] = (edge_key){{pack(rises ? a : b), pack(rises ? b : a)}, lm->faces[i / 3].back};
    }
    TRY(find_duplicates(keys, sizeof *keys, edges, first, error));
    for (size_t i = 0; i < edges; i++)
        l->is_open[first[i]] ^= true;
    for (size_t i = 0; i < edges; i++)
        if (l->is_open[i]) {
            TRY(APPEND(scratch, *corners, ends, error, edge_start(lm, i)));
            TRY(APPEND(scratch, *corners, ends, error, edge_end(lm, i)));
        }
    TRY(find_duplicates(*corners, sizeof **corners, ends, first, error));
    for (size_t i = 0; i < ends; i++)
        if (first[i] == i)
            (*corners)[(*count)++] = (*corners)[i];
    return LAMBERT_OK;
}

/* ---- Splitting ---- */

static lambert_status list_face(face_lists *l, size_t index, lambert_error *error) {
    uint32_t *first = &l->first[l->mesh->faces[index].triangle];
    TRY(RESERVE(&l->scratch, l->next, index + 1, error));
    l->next[index] = *first;
    *first = (uint32_t)index;
    return LAMBERT_OK;
}

/* The face with one corner moved by a fraction of the way to another. */
static face with_corner_moved(face f, size_t from, size_t to, double fraction) {
    f.bary[from] = vec_madd(f.bary[from], vec_sub(f.bary[to], f.bary[from]), fraction);
    f.uv[from].x += fraction * (f.uv[to].x - f.uv[from].x);
    f.uv[from].y += fraction * (f.uv[to].y - f.uv[from].y);
    return f;
}

/* Splits an edge's face in two, if the edge is open and the point lies within it. */
static lambert_status split_edge(face_lists *l, size_t edge, vec3 point, double tolerance_m,
                                 lambert_error *error) {
    lightmap_mesh *lm = l->mesh;
    if (!l->is_open[edge])
        return LAMBERT_OK;
    vec3 along = vec_sub(edge_end(lm, edge), edge_start(lm, edge));
    vec3 offset = vec_sub(point, edge_start(lm, edge));
    double fraction = vec_dot(offset, along) / vec_dot(along, along);
    if (!(lesser(fraction, 1 - fraction) * vec_length(along) > tolerance_m &&
          vec_length(vec_madd(offset, along, -fraction)) <= tolerance_m))
        return LAMBERT_OK;
    size_t start = edge % 3, end = (edge + 1) % 3;
    face far = with_corner_moved(lm->faces[edge / 3], start, end, fraction);
    face near = lm->faces[edge / 3];
    near.bary[end] = far.bary[start];
    near.uv[end] = far.uv[start];
    if (!face_has_area(lm, &near) || !face_has_area(lm, &far))
        return LAMBERT_OK;
    TRY(RESERVE(&l->scratch, l->is_open, 3 * lm->face_count + 3, error));
    bool *near_open = l->is_open + edge - start, *far_open = l->is_open + 3 * lm->face_count;
    far_open[start] = true;
    far_open[end] = near_open[end];
    near_open[end] = far_open[(end + 1) % 3] = false;
    lm->faces[edge / 3] = near;
    TRY(APPEND(lm->memory, lm->faces, lm->face_count, error, far));
    return list_face(l, lm->face_count - 1, error);
}

static lambert_status split_at_corner(face_lists *l, const triangle_tree *tree, vec3 corner,
                                      lambert_error *error) {
    tree_search s = search_along(l->mesh->scene, tree, corner, (vec3){0}, 0);
    while (next_crossing(&s))
        for (uint32_t i = l->first[s.triangle]; i != NONE; i = l->next[i], l->steps++)
            for (size_t k = 0; k < 3; k++)
                TRY(split_edge(l, 3 * (size_t)i + k, corner, s.plane.tolerance_m, error));
    l->steps += s.tests;
    return LAMBERT_OK;
}

static lambert_status split_all(face_lists *l, lambert_error *error) {
    lightmap_mesh *lm = l->mesh;
    size_t triangles = lm->scene->triangle_count, count = 0;
    vec3 *corners = NULL;
    triangle_tree *tree;
    TRY(find_open_edges(l, &corners, &count, error));
    TRY(triangle_tree_of(lm->scene, NULL, triangles, &l->scratch, &tree, error));
    TRY(ALLOCATE_UNSET(&l->scratch, l->first, triangles, error));
    for (size_t i = 0; i < triangles; i++)
        l->first[i] = NONE;
    for (size_t i = 0; i < lm->face_count; i++)
        TRY(list_face(l, i, error));
    for (size_t i = 0; i < count && l->steps < search_budget(triangles); i++)
        TRY(split_at_corner(l, tree, corners[i], error));
    return lightmap_mesh_sort(lm, error);
}

lambert_status junctions_remove(lightmap_mesh *lm, lambert_error *error) {
    face_lists lists = {.mesh = lm};
    lambert_status status = split_all(&lists, error);
    arena_release(&lists.scratch);
    return status;
}
