/* Checks and copies the triangles and sensors that a program passes in memory. */
#include "scene/build.h"

#define FAIL_IN_ARRAYS(error, ...) FAIL(error, LAMBERT_BAD_INPUT, ARRAYS_NAME ": " __VA_ARGS__)

typedef struct copier {
    arena *owner;
    const lambert_arrays *from;
    model *to;
    lambert_error *error;

    /* The storage of all meshes. Each mesh has a range, with vertices in order of first use. */
    model_mesh all;
    size_t *slots; /* by the caller's vertex: its latest index in `all`, + 1 */
} copier;

static bool is_in_range(vec3 v) {
    return vec_length(v) <= MAX_MAGNITUDE;
}

/* ---- Checks ---- */

static lambert_status check_counts(const lambert_arrays *a, lambert_error *error) {
    if (a->triangle_count > MAX_TRIANGLES)
        return FAIL_IN_ARRAYS(error, "%zu triangles are past the limit of %d", a->triangle_count,
                              MAX_TRIANGLES);
    if (!a->positions || !a->corners)
        return FAIL_IN_ARRAYS(error, "triangles need `positions` and `corners`");
    if (a->material_count > 0 && !a->material_names)
        return FAIL_IN_ARRAYS(error, "materials need `material_names`");
    return LAMBERT_OK;
}

static lambert_status check_vertex(const lambert_arrays *a, size_t vertex, lambert_error *error) {
    bool is_valid = is_in_range(vec_load(&a->positions[3 * vertex])) &&
                    (!a->normals || is_in_range(vec_load(&a->normals[3 * vertex]))) &&
                    (!a->uvs || is_in_range((vec3){a->uvs[2 * vertex], a->uvs[2 * vertex + 1], 0}));
    return is_valid ? LAMBERT_OK
                    : FAIL_IN_ARRAYS(error, "vertex %zu has a NaN, or a number past %g", vertex,
                                     MAX_MAGNITUDE);
}

static lambert_status check_triangle(const lambert_arrays *a, size_t index, lambert_error *error) {
    if (a->materials && a->materials[index] >= a->material_count)
        return FAIL_IN_ARRAYS(error, "triangle %zu uses material %zu, but there are only %zu",
                              index, (size_t)a->materials[index], a->material_count);
    for (size_t k = 0; k < 3; k++) {
        size_t vertex = a->corners[3 * index + k];
        if (vertex >= a->vertex_count)
            return FAIL_IN_ARRAYS(error, "triangle %zu uses vertex %zu, but there are only %zu",
                                  index, vertex, a->vertex_count);
        TRY(check_vertex(a, vertex, error));
    }
    return LAMBERT_OK;
}

/* ---- Triangles ---- */

static size_t material_of(const lambert_arrays *a, size_t triangle) {
    return a->materials ? a->materials[triangle] : 0;
}

/* Arrays without materials get a single unnamed one. */
static lambert_status copy_materials(const copier *c) {
    c->to->material_count = max_size(c->from->material_count, 1);
    TRY(ALLOCATE(c->owner, c->to->materials, c->to->material_count, c->error));
    for (size_t i = 0; i < c->from->material_count; i++) {
        const char *name = c->from->material_names[i];
        if (!name || !*name)
            return FAIL_IN_ARRAYS(c->error, "material %zu has no name", i);
        c->to->materials[i].name = name;
    }
    return LAMBERT_OK;
}

static lambert_status allocate_mesh(copier *c) {
    size_t corner_count = 3 * c->from->triangle_count;
    TRY(ALLOCATE(c->owner, c->slots, c->from->vertex_count, c->error));
    TRY(ALLOCATE_UNSET(c->owner, c->all.triangles, c->from->triangle_count, c->error));
    TRY(ALLOCATE_UNSET(c->owner, c->all.positions, corner_count, c->error));
    if (c->from->normals)
        TRY(ALLOCATE_UNSET(c->owner, c->all.normals, corner_count, c->error));
    if (c->from->uvs)
        TRY(ALLOCATE_UNSET(c->owner, c->all.uvs[0], corner_count, c->error));
    return LAMBERT_OK;
}

/* Gives the vertex's number in the mesh whose vertices start at `first`. */
static uint32_t use_vertex(copier *c, size_t vertex, size_t first) {
    const lambert_arrays *a = c->from;
    if (c->slots[vertex] <= first) {
        size_t place = c->all.vertex_count++;
        c->slots[vertex] = place + 1;
        c->all.positions[place] = vec_load(&a->positions[3 * vertex]);
        if (a->normals)
            c->all.normals[place] = vec_load(&a->normals[3 * vertex]);
        if (a->uvs)
            c->all.uvs[0][place] =
                (texcoord){(float)a->uvs[2 * vertex], (float)a->uvs[2 * vertex + 1]};
    }
    return (uint32_t)(c->slots[vertex] - 1 - first);
}

/* Copies the next run of triangles with one material, so that faces keep the caller's order. */
static model_mesh copy_mesh(copier *c) {
    model_mesh *all = &c->all;
    size_t first = all->vertex_count, index = all->triangle_count;
    model_mesh mesh = {.positions = all->positions + first,
                       .normals = all->normals ? all->normals + first : NULL,
                       .uvs = {all->uvs[0] ? all->uvs[0] + first : NULL},
                       .triangles = all->triangles + index,
                       .material = material_of(c->from, index)};
    for (; index < c->from->triangle_count && material_of(c->from, index) == mesh.material;
         index++) {
        all->triangles[index].face = (uint32_t)mesh.face_count++;
        for (size_t k = 0; k < 3; k++)
            all->triangles[index].vertex[k] = use_vertex(c, c->from->corners[3 * index + k], first);
    }
    all->triangle_count = index;
    mesh.triangle_count = mesh.face_count;
    mesh.vertex_count = all->vertex_count - first;
    return mesh;
}

static lambert_status copy_meshes(copier *c) {
    size_t count = 1;
    for (size_t i = 1; i < c->from->triangle_count; i++)
        count += material_of(c->from, i) != material_of(c->from, i - 1);
    model_mesh *meshes;
    TRY(ALLOCATE(c->owner, meshes, count, c->error));
    TRY(ALLOCATE(c->owner, c->to->instances, count, c->error));
    for (size_t i = 0; i < count; i++) {
        meshes[i] = copy_mesh(c);
        c->to->instances[i] = (model_instance){.mesh = &meshes[i], .to_file = transform_identity()};
    }
    c->to->instance_count = count;
    c->to->vertex_count = c->all.vertex_count;
    return LAMBERT_OK;
}

lambert_status arrays_to_model(arena *owner, const lambert_arrays *arrays, model *result,
                               lambert_error *error) {
    TRY(check_counts(arrays, error));
    for (size_t i = 0; i < arrays->triangle_count; i++)
        TRY(check_triangle(arrays, i, error));
    *result = (model){.triangle_count = arrays->triangle_count,
                      .has_normals = arrays->normals != NULL,
                      .has_double_positions = true,
                      .unit_m = 1};
    copier c = {.owner = owner, .from = arrays, .to = result, .error = error};
    TRY(copy_materials(&c));
    TRY(allocate_mesh(&c));
    return copy_meshes(&c);
}

/* ---- Sensors ---- */

static lambert_status copy_sensor(const double numbers[6], size_t index, scene_sensor *sensor,
                                  lambert_error *error) {
    vec3 position = vec_load(numbers), normal = vec_load(numbers + 3);
    if (!is_in_range(position) || !is_in_range(normal))
        return FAIL_IN_ARRAYS(error, "sensor %zu has a NaN, or a number past %g", index,
                              MAX_MAGNITUDE);
    *sensor = (scene_sensor){position, vec_unit(normal), .name = ARRAYS_NAME};
    return vec_length(sensor->normal) > 0
               ? LAMBERT_OK
               : FAIL_IN_ARRAYS(error, "the direction of sensor %zu is zero", index);
}

lambert_status arrays_add_sensors(scene_builder *builder) {
    const lambert_arrays *a = builder->arrays;
    lambert_scene *scene = builder->scene;
    lambert_error *error = builder->error;
    if (!a || a->sensor_count == 0)
        return LAMBERT_OK;
    if (a->sensor_count > MAX_SENSORS)
        return FAIL_IN_ARRAYS(error, "%zu sensors are past the limit of %d", a->sensor_count,
                              MAX_SENSORS);
    if (!a->sensors)
        return FAIL_IN_ARRAYS(error, "`sensor_count` is %zu, but `sensors` is NULL",
                              a->sensor_count);
    TRY(RESERVE(&scene->memory, scene->sensors, a->sensor_count, error));
    for (size_t i = 0; i < a->sensor_count; i++)
        TRY(copy_sensor(&a->sensors[6 * i], i, &scene->sensors[i], error));
    scene->sensor_count = a->sensor_count;
    TRY(RESERVE(&scene->memory, scene->grids, 1, error));
    scene->grids[scene->grid_count++] = (scene_grid){.name = ARRAYS_NAME, .count = a->sensor_count};
    return LAMBERT_OK;
}
