#include "bake/light/texels.h"

#include "base/threads.h"
#include "base/union_find.h"
#include "sim/geometry/surroundings.h"

/* A component is narrow below this harmonic mean distance to its surroundings. The floor of a small
 * room has twice as much. */
#define NARROW_M 0.6

/* Within one solid and beside others, as in a pillar in a corner, only some faces are backs. */
#define OVERLAP_BACK_FRACTION 0.1

/* A face's shading normals are its own within a milliradian. */
#define FLAT_COSINE (1 - 5e-7)

lambert_status find_mesh_triangles(const world *w, uint **mesh_triangles, arena *memory,
                                   lambert_error *error) {
    TRY(ALLOCATE(memory, *mesh_triangles, w->scene->triangle_count, error));
    for (size_t i = 0; i < w->scene->triangle_count; i++)
        (*mesh_triangles)[i] = NONE;
    for (uint i = 0; i < w->geometry->mesh.count; i++)
        (*mesh_triangles)[w->geometry->mesh.triangles[i].source] = i;
    return LAMBERT_OK;
}

/* The vector on a face for a step in the atlas; zero if the face has no area there. */
static xyz step_on_face(const lightmap_mesh *lm, const face *f, point2 step) {
    vec3 corner[] = {face_corner(lm, f, 0), face_corner(lm, f, 1), face_corner(lm, f, 2)};
    vec3 bary = barycentrics(f->uv, (point2){f->uv[0].x + step.x, f->uv[0].y + step.y});
    vec3 moved = vec_madd(vec_scale(vec_sub(corner[1], corner[0]), bary.y),
                          vec_sub(corner[2], corner[0]), bary.z);
    return vec_length(moved) < 1e12 ? pack(moved) : (xyz){0, 0, 0};
}

static texel_face describe_face(const lightmap_mesh *lm, const face *f, const mesh *m,
                                uint triangle) {
    texel_face described = {.normal = pack(face_normal(lm, f)),
                            .right = step_on_face(lm, f, (point2){1, 0}),
                            .down = step_on_face(lm, f, (point2){0, 1}),
                            .ray_offset = triangle == NONE ? (float)m->ray_offset_m
                                                           : m->attributes[triangle].ray_offset,
                            .island = f->island,
                            .is_flat = true};
    for (int i = 0; i < 3; i++) {
        uint32_t vertex = lm->scene->triangles[f->triangle].vertex[i];
        described.smooth.corner[i] = pack(mesh_point(m, lm->scene->positions[vertex]));
        if (lm->scene->normals)
            described.smooth.normal[i] = pack(lm->scene->normals[vertex]);
        vec3 smooth = face_shading_normal(lm, f, (vec3){i == 0, i == 1, i == 2});
        described.is_flat &= vec_dot(smooth, unpack(described.normal)) > FLAT_COSINE;
    }
    return described;
}

static lambert_status upload_faces(const lightmap_mesh *lm, texel_map *map, arena *scratch,
                                   lambert_error *error) {
    uint *mesh_triangles;
    texel_face *faces;
    TRY(find_mesh_triangles(map->world, &mesh_triangles, scratch, error));
    TRY(ALLOCATE(scratch, faces, lm->face_count, error));
    TRY(ALLOCATE(&map->memory.host, map->steps_m, lm->face_count, error));
    IN_PARALLEL(8 * lm->face_count)
    for (size_t i = 0; i < lm->face_count; i++) {
        faces[i] = describe_face(lm, &lm->faces[i], &map->world->geometry->mesh,
                                 mesh_triangles[lm->faces[i].triangle]);
        map->steps_m[i] =
            (float)greater(vec_length(unpack(faces[i].right)), vec_length(unpack(faces[i].down)));
    }
    return BUFFER_CREATE(&map->memory.device, &map->device_faces, texel_face, lm->face_count, faces,
                         error);
}

static texel texel_on(const lightmap_mesh *lm, const mesh *m, uint32_t index, point2 centre) {
    if (index == NONE)
        return (texel){.face = NONE};
    const face *f = &lm->faces[index];
    vec3 point = interpolate_vertices(lm, f, lm->scene->positions, inset_barycentrics(f, centre));
    return (texel){pack(mesh_point(m, point)), index};
}

static lambert_status upload_texels(const lightmap_mesh *lm, texel_map *map, arena *scratch,
                                    lambert_error *error) {
    uint32_t *face_of;
    TRY(ALLOCATE_UNSET(scratch, face_of, map->count, error));
    TRY(face_map_build(lm, lm->size, face_of, error));
    TRY(ALLOCATE_UNSET(&map->memory.host, map->texels, map->count, error));
    IN_PARALLEL(map->count)
    for (size_t y = 0; y < lm->size; y++)
        for (size_t x = 0, i = y * lm->size; x < lm->size; x++, i++)
            map->texels[i] = texel_on(lm, &map->world->geometry->mesh, face_of[i],
                                      texel_centre(lm, lm->size, x, y));
    return BUFFER_CREATE(&map->memory.device, &map->device_texels, texel, map->count, map->texels,
                         error);
}

void launch_texels(device_launch *launch, const texel_map *map) {
    LAUNCH_ARGS(launch, map->device_faces, map->device_texels, VALUE(uint, (uint)map->size));
}

static lambert_status find_open_tiles(texel_map *map, lambert_error *error) {
    size_t count = tile_count(map);
    TRY(BUFFER_CREATE(&map->memory.device, &map->device_open, uint, count, NULL, error));
    device_launch launch = ray_launch(map->world->geometry, "find_open_tiles", count, 4);
    launch_texels(&launch, map);
    LAUNCH_ARGS(&launch, map->device_open);
    TRY(run_on_ranks(&launch, map->device_open, error));
    TRY(ALLOCATE_UNSET(&map->memory.host, map->is_open, count, error));
    return buffer_read(map->device_open, 0, count, map->is_open, error);
}

static lambert_status inspect_texels(texel_map *map, device_pool *scratch, lambert_error *error) {
    device_buffer *info;
    TRY(BUFFER_CREATE(scratch, &info, texel_info, map->count, NULL, error));
    device_launch launch = ray_launch(map->world->geometry, "inspect_texels", map->count, 8);
    launch_texels(&launch, map);
    LAUNCH_ARGS(&launch, map->device_open,
                VALUE(uint, stream_seed(map->world->scene, STREAM_POINTS)), info);
    TRY(run_on_ranks(&launch, info, error));
    TRY(ALLOCATE_UNSET(&map->memory.host, map->info, map->count, error));
    return buffer_read(info, 0, map->count, map->info, error);
}

/* ---- Connected components, by union-find in bands of rows ---- */

enum { BAND_ROWS = 32 };

static void join_to_row_above(const texel_map *map, size_t row, uint *parents) {
    for (size_t i = row * map->size; i < (row + 1) * map->size; i++)
        if (is_connected(map, i - map->size, 1))
            unite(parents, (uint)i, (uint)(i - map->size));
}

static void join_in_band(const texel_map *map, size_t first_row, uint *parents) {
    for (size_t row = first_row; row < min_size(first_row + BAND_ROWS, map->size); row++) {
        for (size_t first = row * map->size, i = first; i < first + map->size; i++)
            parents[i] = i > first && is_connected(map, i - 1, 0) ? parents[i - 1] : (uint)i;
        if (row > first_row)
            join_to_row_above(map, row, parents);
    }
}

typedef struct component_sums {
    size_t count, backs, inverse_distance;
    double steps_m;
} component_sums;

static component component_with(component_sums s) {
    double backs = (double)s.backs / BYTE_STEPS / (double)s.count;
    return (component){(uint)s.count, is_enclosed(backs),
                       NARROW_M * (double)s.inverse_distance / DISTANCE_STEPS > s.steps_m,
                       .has_backs = backs > OVERLAP_BACK_FRACTION};
}

/* Component 0 holds the texels without a face. A texel's parent comes before it, so the labels can
 * take the parents' places. */
static lambert_status find_components(texel_map *map, arena *scratch, lambert_error *error) {
    TRY(ALLOCATE_UNSET(&map->memory.host, map->component_of, map->count, error));
    uint *labels = map->component_of;
    IN_PARALLEL(map->count)
    for (size_t row = 0; row < map->size; row += BAND_ROWS)
        join_in_band(map, row, labels);
    for (size_t row = BAND_ROWS; row < map->size; row += BAND_ROWS)
        join_to_row_above(map, row, labels);
    component_sums *sums = NULL;
    size_t count = 0;
    TRY(APPEND(scratch, sums, count, error, (component_sums){0}));
    for (size_t i = 0; i < map->count; i++) {
        if (map->texels[i].face == NONE) {
            labels[i] = 0;
            continue;
        }
        bool is_root = labels[i] == i;
        labels[i] = is_root ? (uint)count : labels[labels[i]];
        if (is_root)
            TRY(APPEND(scratch, sums, count, error, (component_sums){0}));
        component_sums *own = &sums[labels[i]];
        own->count++;
        own->backs += map->info[i].back_fraction;
        own->inverse_distance += map->info[i].inverse_distance;
        own->steps_m += texel_step(map, i);
    }
    TRY(ALLOCATE(&map->memory.host, map->components, count, error));
    map->component_count = count;
    for (size_t i = 1; i < count; i++) {
        map->components[i] = component_with(sums[i]);
        map->used += sums[i].count;
    }
    return LAMBERT_OK;
}

lambert_status texel_map_build(job *j, const world *w, const lightmap_mesh *lm, texel_map *map) {
    workspace_release(&map->memory);
    *map = (texel_map){w, workspace_on(j->device), .size = lm->size, .count = lm->size * lm->size,
                       .tiles_across = divide_up(lm->size, TEXEL_TILE)};
    TRY(upload_faces(lm, map, &j->scratch.host, j->error));
    TRY(upload_texels(lm, map, &j->scratch.host, j->error));
    TRY(find_open_tiles(map, j->error));
    TRY(inspect_texels(map, &j->scratch.device, j->error));
    return find_components(map, &j->scratch.host, j->error);
}
