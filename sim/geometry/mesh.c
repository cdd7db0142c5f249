#include "sim/geometry/mesh.h"

#include <float.h>
#include <stdatomic.h>
#include <string.h>

#include "base/sort.h"
#include "base/threads.h"
#include "scene/material/surface.h"

enum { SAMPLED_VERTICES = 1023 };

/* The bounds of the middle 80 % of the corners on each axis, which leave out a wide ground. */
static box3 find_core_bounds(const lambert_scene *scene) {
    size_t corners = 3 * scene->triangle_count, count = min_size(corners, SAMPLED_VERTICES);
    double low[3] = {0}, high[3] = {0}, values[SAMPLED_VERTICES];
    for (int axis = 0; axis < 3 && count > 0; axis++) {
        for (size_t i = 0; i < count; i++) {
            size_t corner = i * corners / count;
            values[i] =
                vec_axis(scene->positions[scene->triangles[corner / 3].vertex[corner % 3]], axis);
        }
        sort_doubles(values, count);
        low[axis] = values[count / 10];
        high[axis] = values[count - 1 - count / 10];
    }
    return (box3){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
}

/* A scene without surfaces is centred on a sensor, since light only goes from lamps to sensors. */
static vec3 find_centre(const lambert_scene *scene, box3 core) {
    bool has_only_sensors = scene->triangle_count == 0 && scene->sensor_count > 0;
    return has_only_sensors ? scene->sensors[0].position : box_centre(core);
}

/* Sets welded[i] to the first vertex at the position of vertex i. */
static lambert_status weld(const lambert_scene *scene, mesh *m, uint *welded,
                           lambert_error *error) {
    IN_PARALLEL(m->vertex_count)
    for (size_t i = 0; i < m->vertex_count; i++) {
        xyz p = pack(mesh_point(m, scene->positions[i]));
        m->positions[i] = (xyz){p.x + 0.0F, p.y + 0.0F, p.z + 0.0F}; /* -0 becomes 0 */
    }
    return find_duplicates(m->positions, sizeof(xyz), m->vertex_count, welded, error);
}

/* A key that is equal for duplicate triangles of one material, whichever corner comes first. */
typedef struct face_key {
    uint vertex[3], material;
} face_key;

static face_key key_of(const scene_triangle *t, const uint *welded) {
    uint v[3] = {welded[t->vertex[0]], welded[t->vertex[1]], welded[t->vertex[2]]};
    int least = v[0] <= v[1] && v[0] <= v[2] ? 0 : v[1] <= v[2] ? 1 : 2;
    return (face_key){{v[least], v[(least + 1) % 3], v[(least + 2) % 3]}, t->material};
}

/* Stores a triangle at its index in the scene; add_triangles compacts the arrays. A sliver no wider
 * than its rounding error is dropped, as its normal is noise. */
static void add_triangle(mesh *m, const scene_triangle *from, size_t source, const uint *welded) {
    mesh_triangle *t = &m->triangles[source];
    *t = (mesh_triangle){.source = (uint)source};
    vec3 corner[3];
    double rounding = from->rounding_m, longest = 0;
    for (int i = 0; i < 3; i++) {
        t->vertex[i] = welded[from->vertex[i]];
        corner[i] = mesh_corner(m, source, i);
        rounding = greater(rounding, FLT_EPSILON * vec_largest(corner[i]));
    }
    for (int i = 0; i < 3; i++)
        longest = greater(longest, vec_length(vec_sub(corner[i], corner[(i + 1) % 3])));
    vec3 doubled = vec_cross(vec_sub(corner[1], corner[0]), vec_sub(corner[2], corner[0]));
    if (vec_length(doubled) <= longest * lesser(rounding, 0.01 * longest))
        return;
    m->statuses[source] = TRIANGLE_KEPT;
    t->area_m2 = (float)(vec_length(doubled) / 2);
    xyz normal = pack(vec_unit(doubled));
    m->attributes[source] = (triangle_attributes){
        .normal = normal,
        .offset = (float)vec_dot(unpack(normal), corner[0]),
        .ray_offset = (float)greater(m->ray_offset_m, RAY_OFFSET_PER_ROUNDING * rounding),
        .material = from->material};
}

static lambert_status add_triangles(const lambert_scene *scene, mesh *m, const uint *welded,
                                    arena *scratch, lambert_error *error) {
    face_key *keys;
    uint *first;
    TRY(ALLOCATE_UNSET(scratch, keys, scene->triangle_count, error));
    TRY(ALLOCATE_UNSET(scratch, first, scene->triangle_count, error));
    IN_PARALLEL(3 * scene->triangle_count)
    for (size_t i = 0; i < scene->triangle_count; i++)
        keys[i] = key_of(&scene->triangles[i], welded);
    TRY(find_duplicates(keys, sizeof *keys, scene->triangle_count, first, error));
    IN_PARALLEL(3 * scene->triangle_count)
    for (size_t i = 0; i < scene->triangle_count; i++)
        if (first[i] == i)
            add_triangle(m, &scene->triangles[i], i, welded);
    for (size_t i = 0; i < scene->triangle_count; i++) {
        if (m->statuses[i] == TRIANGLE_KEPT) {
            m->triangles[m->count] = m->triangles[i];
            m->attributes[m->count++] = m->attributes[i];
        } else if (m->statuses[first[i]] == TRIANGLE_KEPT) {
            m->statuses[i] = TRIANGLE_REPEATED;
        }
    }
    return LAMBERT_OK;
}

static uint opposite_vertex(const mesh *m, size_t edge) {
    return m->triangles[edge / 3].vertex[(edge + 2) % 3];
}

static lambert_status find_open_edges(mesh *m, arena *scratch, lambert_error *error) {
    uint64_t *edges;
    uint *first;
    atomic_bool *shared;
    TRY(ALLOCATE_UNSET(scratch, edges, 3 * m->count, error));
    TRY(ALLOCATE_UNSET(scratch, first, 3 * m->count, error));
    TRY(ALLOCATE(scratch, shared, 3 * m->count, error));
    IN_PARALLEL(3 * m->count)
    for (size_t i = 0; i < 3 * m->count; i++) {
        uint64_t a = m->triangles[i / 3].vertex[i % 3], b = m->triangles[i / 3].vertex[(i + 1) % 3];
        edges[i] = a < b ? a << 32 | b : b << 32 | a;
    }
    TRY(find_duplicates(edges, sizeof *edges, 3 * m->count, first, error));
    /* A face and its flipped copy share every edge, yet close no surface. */
    IN_PARALLEL(3 * m->count)
    for (size_t i = 0; i < 3 * m->count; i++)
        if (opposite_vertex(m, i) != opposite_vertex(m, first[i]))
            atomic_store_explicit(&shared[first[i]], true, memory_order_relaxed);
    IN_PARALLEL(3 * m->count)
    for (size_t i = 0; i < m->count; i++)
        for (size_t edge = 3 * i; edge < 3 * i + 3; edge++)
            m->triangles[i].open |= !shared[first[edge]];
    return LAMBERT_OK;
}

/* Sets each triangle's priority among coplanar faces; see sim/kernels/coplanar.h. */
static void set_priorities(const lambert_scene *scene, mesh *m) {
    for (size_t first = 0, end = 0; first < m->count; first = end) {
        uint32_t face = scene->triangles[m->triangles[first].source].face, bits;
        float area = 0;
        for (; end < m->count && scene->triangles[m->triangles[end].source].face == face; end++)
            area += m->triangles[end].area_m2;
        memcpy(&bits, &area, sizeof bits);
        for (size_t i = first; i < end; i++) {
            bool emits = vec_largest(scene->materials[m->attributes[i].material].emission) > 0;
            m->attributes[i].priority = emits ? bits : bits | PRIORITY_OF_NON_EMITTER;
        }
    }
}

static void apply_materials(const lambert_scene *scene, mesh *m) {
    for (size_t i = 0; i < m->count; i++) {
        const scene_material *own = &scene->materials[m->attributes[i].material];
        size_t source = m->triangles[i].source;
        /* Light that a translucent solid has scattered starts within it, and must leave freely. */
        bool may_hold_origins =
            scene_bounds_thick_solid(scene, source) && !material_is_translucent(own);
        m->attributes[i].mapping = material_is_textured(own) ? (uint)m->mapping_count++ : NONE;
        m->triangles[i].non_opaque = material_passes_light(own);
        m->attributes[i].exit_sides =
            (uint8_t)(scene_exit_sides(scene, source) | (may_hold_origins ? MAY_HOLD_ORIGINS : 0));
        m->attributes[i].is_single_sided = scene_is_single_sided(scene, source);
        m->attributes[i].lobes = (uint8_t)((material_is_specular(own) ? LOBE_SPECULAR : 0) |
                                           (material_is_translucent(own) ? LOBE_TRANSMISSION : 0));
    }
}

/* The geometric mean of a sample of ray offsets, which a few huge triangles hardly move. */
static double typical_ray_offset(const mesh *m) {
    size_t count = min_size(m->count, SAMPLED_VERTICES);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += logf(m->attributes[i * m->count / count].ray_offset);
    return count ? exp(sum / (double)count) : 0;
}

lambert_status mesh_build(const lambert_scene *scene, mesh *m, arena *kept, arena *scratch,
                          lambert_error *error) {
    box3 core = find_core_bounds(scene);
    *m = (mesh){.centre = find_centre(scene, core),
                .ray_offset_m = lesser(RAY_OFFSET_PER_SIZE * vec_largest(box_size(core)),
                                       MAX_RAY_OFFSET_BY_SIZE_M),
                .vertex_count = scene->vertex_count};
    uint *welded;
    TRY(ALLOCATE_UNSET(kept, m->positions, m->vertex_count, error));
    TRY(ALLOCATE_UNSET(kept, m->triangles, scene->triangle_count, error));
    TRY(ALLOCATE_UNSET(kept, m->attributes, scene->triangle_count, error));
    TRY(ALLOCATE(kept, m->statuses, scene->triangle_count, error));
    TRY(ALLOCATE_UNSET(scratch, welded, m->vertex_count, error));
    TRY(weld(scene, m, welded, error));
    TRY(add_triangles(scene, m, welded, scratch, error));
    TRY(find_open_edges(m, scratch, error));
    set_priorities(scene, m);
    apply_materials(scene, m);
    m->ray_offset_m = typical_ray_offset(m);
    return LAMBERT_OK;
}

vec3 mesh_point_on(const mesh *m, size_t triangle, double u, double v) {
    double root = sqrt(u);
    vec3 point = vec_scale(mesh_corner(m, triangle, 0), 1 - root);
    point = vec_madd(point, mesh_corner(m, triangle, 1), root * (1 - v));
    point = vec_madd(point, mesh_corner(m, triangle, 2), root * v);
    return vec_madd(point, unpack(m->attributes[triangle].normal),
                    m->attributes[triangle].ray_offset);
}

vec3 mesh_point_on_side(const mesh *m, uint side, double u, double v) {
    const triangle_attributes *f = &m->attributes[side / 2];
    return vec_madd(mesh_point_on(m, side / 2, u, v), unpack(f->normal),
                    side & 1 ? -2 * f->ray_offset : 0);
}

double mesh_side_flux(const lambert_scene *scene, const mesh *m, uint side) {
    const scene_material *own = &scene->materials[m->attributes[side / 2].material];
    if (vec_largest(own->emission) == 0 ||
        !side_emits(scene, m->triangles[side / 2].source, side % 2))
        return 0;
    return luminance(material_mean_emission(own)) * PI * m->triangles[side / 2].area_m2;
}

vec3 mesh_sensor_point(const mesh *m, const scene_sensor *sensor) {
    vec3 point = mesh_point(m, sensor->position);
    double ray_offset =
        greater(m->ray_offset_m, RAY_OFFSET_PER_ROUNDING * FLT_EPSILON * vec_largest(point));
    return vec_madd(point, sensor->normal, ray_offset);
}
