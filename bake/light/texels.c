#include "bake/light/texels.h"

#include "bake/owners.h"

/* Beside a wall that has only one side, half of the view is a back. */
#define ENCLOSED_SHARE 0.6

/* Of the harmonic mean distance to the surroundings. The floor of a small room has twice this. */
#define CRAMPED_M 0.6

lambert_status find_facets(const lambert_solution *solution, uint **attributes, arena *memory,
                           lambert_error *error) {
    TRY(ALLOCATE(memory, *attributes, solution->scene->triangle_count, error));
    for (size_t i = 0; i < solution->scene->triangle_count; i++)
        (*attributes)[i] = NONE;
    for (uint i = 0; i < solution->mesh.count; i++)
        (*attributes)[solution->mesh.triangles[i].source] = i;
    return LAMBERT_OK;
}

/* What one texel's step in the atlas is on a face. None, if the face has no area there. */
static xyz step_on_face(const sheet *s, const face *f, point2 step) {
    vec3 corner[] = {face_corner(s, f, 0), face_corner(s, f, 1), face_corner(s, f, 2)};
    vec3 share = shares_of(f->at, (point2){f->at[0].x + step.x, f->at[0].y + step.y});
    vec3 moved = vec_step(vec_scale(vec_sub(corner[1], corner[0]), share.y),
                          vec_sub(corner[2], corner[0]), share.z);
    return vec_length(moved) < 1e12 ? pack(moved) : (xyz){0, 0, 0};
}

static texel_face describe_face(const sheet *s, const face *f, const mesh *m, uint facet_index) {
    texel_face described = {.normal = pack(face_normal(s, f)),
                            .right = step_on_face(s, f, (point2){1, 0}),
                            .down = step_on_face(s, f, (point2){0, 1}),
                            .ray_offset = facet_index == NONE
                                              ? (float)m->ray_offset_m
                                              : m->attributes[facet_index].ray_offset,
                            .island = f->island};
    for (int i = 0; i < 3; i++) {
        uint32_t vertex = s->scene->triangles[f->triangle].vertex[i];
        described.smooth.corner[i] = pack(mesh_point(m, s->scene->positions[vertex]));
        if (s->scene->normals)
            described.smooth.normal[i] = pack(s->scene->normals[vertex]);
    }
    return described;
}

static lambert_status upload_faces(const sheet *s, texel_map *map, arena *scratch,
                                   lambert_error *error) {
    uint *attributes;
    texel_face *faces;
    TRY(find_facets(map->solution, &attributes, scratch, error));
    TRY(ALLOCATE(scratch, faces, s->face_count, error));
    for (size_t i = 0; i < s->face_count; i++)
        faces[i] =
            describe_face(s, &s->faces[i], &map->solution->mesh, attributes[s->faces[i].triangle]);
    return BUFFER_CREATE(&map->memory.device, &map->device_faces, texel_face, s->face_count, faces,
                         error);
}

static lambert_status upload_texels(const sheet *s, texel_map *map, arena *scratch,
                                    lambert_error *error) {
    uint32_t *owners;
    TRY(ALLOCATE(scratch, owners, map->count, error));
    TRY(owners_find(s, s->size, owners, error));
    TRY(ALLOCATE(&map->memory.host, map->texels, map->count, error));
    for (size_t i = 0; i < map->count; i++) {
        map->texels[i].face = owners[i];
        if (owners[i] == NONE)
            continue;
        const face *f = &s->faces[owners[i]];
        vec3 share = anchor_share(f, texel_centre(s, s->size, i % s->size, i / s->size));
        map->texels[i].position = pack(
            mesh_point(&map->solution->mesh, blend_vertices(s, f, s->scene->positions, share)));
        map->used++;
    }
    return BUFFER_CREATE(&map->memory.device, &map->device_texels, texel, map->count, map->texels,
                         error);
}

void launch_texels(device_launch *launch, const texel_map *map) {
    LAUNCH_ARGS(launch, map->device_faces, map->device_texels, VALUE(uint, (uint)map->size));
}

static lambert_status look_around(texel_map *map, device_pool *scratch, lambert_error *error) {
    device_buffer *surveys;
    TRY(BUFFER_CREATE(scratch, &surveys, texel_survey, map->count, NULL, error));
    device_launch launch = {.kernel = "survey_texels", .items = map->count, .rays_per_item = 8};
    launch_geometry(&launch, map->solution);
    launch_texels(&launch, map);
    LAUNCH_ARGS(&launch, VALUE(uint, solution_seed(map->solution, STREAM_POINTS)), surveys);
    TRY(run_on_ranks(&launch, surveys, error));
    TRY(ALLOCATE(&map->memory.host, map->surveys, map->count, error));
    return buffer_read(surveys, 0, map->count, map->surveys, error);
}

/* ---- Pockets ---- */

/* Gives a new pocket all texels that can be reached from one. `queue` has room for them. */
static pocket flood(texel_map *map, uint first, uint index, uint *queue) {
    uint count = 1;
    double backs = 0, inverse_distance = 0, steps_m = 0;
    queue[0] = first;
    map->pocket_of[first] = index;
    for (uint done = 0; done < count; done++) {
        size_t here = queue[done];
        backs += map->surveys[here].back_share;
        inverse_distance += map->surveys[here].inverse_distance;
        steps_m += map->surveys[here].step;
        for (int i = 0; i < 4; i++) {
            size_t stride = texel_stride(map, i % 2), next = i < 2 ? here + stride : here - stride;
            if (next < map->count && map->pocket_of[next] == 0 &&
                way_is_open(map, min_size(here, next), i % 2)) {
                map->pocket_of[next] = index;
                queue[count++] = (uint)next;
            }
        }
    }
    return (pocket){.count = count,
                    .enclosed = backs > ENCLOSED_SHARE * count,
                    .cramped = steps_m < CRAMPED_M * inverse_distance};
}

/* Pocket 0 holds the texels without a face. */
static lambert_status find_pockets(texel_map *map, arena *scratch, lambert_error *error) {
    uint *queue, count = 1;
    TRY(ALLOCATE(scratch, queue, map->used, error));
    TRY(ALLOCATE(&map->memory.host, map->pocket_of, map->count, error));
    TRY(RESERVE(&map->memory.host, map->pockets, 1, error));
    for (uint i = 0; i < map->count; i++) {
        if (map->texels[i].face == NONE || map->pocket_of[i] != 0)
            continue;
        TRY(RESERVE(&map->memory.host, map->pockets, count + 1, error));
        map->pockets[count] = flood(map, i, count, queue);
        count++;
    }
    return LAMBERT_OK;
}

static lambert_status survey(const sheet *s, texel_map *map, workspace *scratch,
                             lambert_error *error) {
    TRY(upload_faces(s, map, &scratch->host, error));
    TRY(upload_texels(s, map, &scratch->host, error));
    TRY(look_around(map, &scratch->device, error));
    return find_pockets(map, &scratch->host, error);
}

lambert_status texels_survey(const sheet *s, texel_map *map, lambert_error *error) {
    workspace_release(&map->memory);
    *map = (texel_map){.solution = map->solution,
                       .memory = {.device = {.device = map->solution->device}},
                       .size = s->size,
                       .count = s->size * s->size};
    stage step = stage_begin(map->solution, "atlas");
    return stage_end(&step, survey(s, map, &step.scratch, error), error);
}
