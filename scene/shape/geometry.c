/* Reads the sections' models and height maps, and transforms all triangles into the scene. */
#include "scene/build.h"

#include "scene/shape/units.h"

#include <float.h>

/* ---- Reading models ---- */

/* The model files to read, each once however many sections name it. */
typedef struct request_list {
    size_t count;
    model_request *requests;
    name_table paths;     /* to indices of `requests` */
    config_place *places; /* where each is first named */
} request_list;

static lambert_status request_model(scene_builder *builder, const config_section *section,
                                    request_list *list, const model_request **request) {
    const char *path = config_text(section, MODEL_FILE);
    size_t index = names_find_exact(&list->paths, path);
    if (index == NAME_MISSING) {
        index = list->count++;
        list->requests[index] = (model_request){path, .min_triangles = model_precount(path)};
        list->places[index] = config_place_of(section, MODEL_FILE);
        TRY(names_add(&builder->scratch, &list->paths, path, index, builder->error));
    }
    *request = &list->requests[index];
    return LAMBERT_OK;
}

static lambert_status request_models(scene_builder *builder, request_list *list,
                                     const model **by_section) {
    const scene_config *config = builder->scene->config;
    size_t most = 0, triangles = 0;
    for (size_t i = 0; i < config->section_count; i++)
        most += config->sections[i].kind == SECTION_MODEL;
    TRY(ALLOCATE(&builder->scratch, list->requests, most, builder->error));
    TRY(ALLOCATE(&builder->scratch, list->places, most, builder->error));
    for (size_t i = 0; i < config->section_count; i++) {
        const config_section *section = &config->sections[i];
        triangles += shape_triangle_count(builder, section);
        if (section->kind != SECTION_MODEL)
            continue;
        const model_request *request;
        TRY(request_model(builder, section, list, &request));
        by_section[i] = &request->result;
        triangles += request->min_triangles;
        if (triangles <= MAX_TRIANGLES)
            continue;
        error_format(builder->error, "%.1000s: %spast the limit of %d triangles", request->path,
                     request->min_triangles > MAX_TRIANGLES ? "" : "with it, the scene is ",
                     MAX_TRIANGLES);
        return blame(config_place_of(section, MODEL_FILE), LAMBERT_BAD_INPUT, builder->error);
    }
    return LAMBERT_OK;
}

static lambert_status read_models(scene_builder *builder, const request_list *list) {
    size_t failed;
    lambert_status status = models_read(&builder->scratch, list->requests, list->count,
                                        builder->listener, &failed, builder->error);
    if (status != LAMBERT_OK)
        return blame(list->places[failed], status, builder->error);
    for (const model_request *request = list->requests; request < list->requests + list->count;
         request++)
        for (size_t i = 0; i < request->result.dependencies.count; i++)
            TRY(path_list_add(&builder->scene->memory, &builder->dependencies,
                              request->result.dependencies.paths[i], builder->error));
    return LAMBERT_OK;
}

static lambert_status read_heightmap(scene_builder *builder, const config_section *section,
                                     const model **terrain) {
    heightmap_options form = {.cell_m = config_number(section, HEIGHTMAP_CELL),
                              .white_m = config_number(section, HEIGHTMAP_HEIGHT),
                              .smooth = config_choice(section, HEIGHTMAP_STYLE) == STYLE_SMOOTH};
    model *fresh;
    TRY(ALLOCATE(&builder->scratch, fresh, 1, builder->error));
    *terrain = fresh;
    return blame(
        config_place_of(section, HEIGHTMAP_FILE),
        heightmap_read(&builder->scratch, config_file(section), form, fresh, builder->error),
        builder->error);
}

/* Reads each [model] and [heightmap] into the builder's scratch, and leaves NULL for other
 * sections. The pre-count refuses too many triangles before any model is read. */
static lambert_status sources_read(scene_builder *builder, const model **by_section) {
    const scene_config *config = builder->scene->config;
    request_list list = {0};
    TRY(request_models(builder, &list, by_section));
    FOR_SECTIONS (section, config, SECTION_HEIGHTMAP)
        TRY(read_heightmap(builder, section, &by_section[section - config->sections]));
    return read_models(builder, &list);
}

/* ---- Placing models ---- */

/* A section, and its triangles if they are a model's. */
typedef struct geometry_source {
    const config_section *section;
    const model *source;
} geometry_source;

typedef struct source_list {
    size_t count;
    geometry_source *items;
} source_list;

/* How one [model] section, or one instance in it, goes into the scene. */
typedef struct placement {
    const config_section *section;
    transform to_scene;
    vec3 local_origin; /* the model's positions have single precision relative to this point */
    bool smooth, flip;
    bool is_last_use; /* of the mesh, whose memory is then given up as it is copied */
} placement;

/* The section's key that is named like a key of [model]. A [heightmap] is placed by the keys that
 * the two share, and by the defaults of the rest. */
static key_id matching_key(const config_section *section, key_id of_model) {
    return key_find(section->kind, key_specs[of_model].name);
}

static transform file_to_scene(const config_section *section, const model *source, vec3 up) {
    double unit = unit_of_model(section, source);
    transform map = transform_scaling((vec3){unit, unit, unit});

    bool has_up_key = config_given(section, MODEL_UP);
    if (has_up_key && config_choice(section, MODEL_UP) == UP_Z)
        map = transform_then(map, transform_rotation(0, -90));
    if (!has_up_key && source->knows_up)
        map = transform_then(map, source->to_y_up);
    if ((has_up_key || source->knows_up) && up.z > 0)
        map = transform_then(map, transform_rotation(0, 90));

    map = transform_then(map, transform_scaling(config_vector(section, MODEL_SCALE)));
    vec3 degrees = config_vector(section, MODEL_ROTATION);
    for (int axis = 0; axis < 3; axis++)
        map = transform_then(map, transform_rotation(axis, vec_axis(degrees, axis)));
    map.origin = config_vector(section, matching_key(section, MODEL_POSITION));
    return map;
}

/* From here on, floats lie far enough apart to be recognised in six decimals. */
#define MIN_FAR_COORDINATE 64

/* Zero, or for a model far from there its nearest point. That needs positions which have kept their
 * digits: if all are floats, and not merely round numbers, they were rounded before being saved. */
static vec3 find_local_origin(const model *source) {
    box3 bounds = box_empty();
    bool fits_floats = true, has_decimals = false;
    for (size_t k = 0; source->has_double_positions && k < source->instance_count; k++) {
        const model_mesh *mesh = source->instances[k].mesh;
        for (size_t i = 0; i < 3 * mesh->vertex_count; i++) {
            double value = vec_axis(mesh->positions[i / 3], (int)(i % 3));
            if (fabs(value) < MIN_FAR_COORDINATE || fabs(value) > FLT_MAX || !fits_floats)
                continue;
            fits_floats = fabs(value - (float)value) <= 1e-6;
            has_decimals = has_decimals || fabs(value - round(value * 1000) / 1000) > 1e-6;
        }
        for (size_t i = 0; i < mesh->vertex_count; i++)
            bounds = box_include(bounds, mesh->positions[i]);
    }
    double origin[3] = {0};
    for (int axis = 0; axis < 3 && source->has_double_positions; axis++) {
        double nearest = clamp(0, vec_axis(bounds.min, axis), vec_axis(bounds.max, axis));
        if (fabs(nearest) >= MIN_FAR_COORDINATE && !(fits_floats && has_decimals))
            origin[axis] = nearest;
    }
    return vec_load(origin);
}

static bool mirrors(const transform *map) {
    return transform_determinant(map) < 0;
}

/* A large mesh is given up in steps of this many elements, so that it is never in memory twice. */
enum { DISCARD_STEP = 1 << 16 };

/* Discards the step of a mesh's array that ends with element `i`, if one does. */
#define DISCARD_UP_TO(where, array, i)                                                             \
    do {                                                                                           \
        if ((where)->is_last_use && (array) && ((i) + 1) % DISCARD_STEP == 0)                      \
            memory_discard(&(array)[(i) + 1 - DISCARD_STEP], DISCARD_STEP * sizeof *(array));      \
    } while (0)

static lambert_status add_vertices(scene_builder *builder, const model_mesh *mesh,
                                   const placement *where) {
    lambert_scene *scene = builder->scene;
    transform for_normals = transform_cofactors(&where->to_scene);
    double side = mirrors(&where->to_scene) != where->flip ? -1 : 1;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        vec3 position = transform_point(&where->to_scene, mesh->positions[i]);
        if (!(vec_length(position) <= MAX_MAGNITUDE))
            return FAIL_AT(
                builder->error,
                config_place_of(where->section, matching_key(where->section, MODEL_FILE)),
                "%s: a vertex lands more than %g m from the origin", config_file(where->section),
                MAX_MAGNITUDE);
        if (where->smooth && mesh->normals)
            scene->normals[scene->vertex_count] =
                vec_scale(vec_unit(transform_vector(&for_normals, mesh->normals[i])), side);
        for (size_t set = 0; set < UV_SETS; set++)
            if (mesh->uvs[set])
                scene->uvs[set][scene->vertex_count] = mesh->uvs[set][i];
        if (mesh->colors)
            scene->colors[scene->vertex_count] = mesh->colors[i];
        scene->positions[scene->vertex_count++] = position;
        DISCARD_UP_TO(where, mesh->positions, i);
        DISCARD_UP_TO(where, mesh->normals, i);
    }
    return LAMBERT_OK;
}

/* The scene's number for one of a model's materials, and the instance that it holds for, from 1. */
typedef struct material_use {
    uint32_t slot;
    size_t instance;
} material_use;

static size_t material_at(const model_mesh *mesh, size_t triangle) {
    return mesh->materials ? mesh->materials[triangle] : mesh->material;
}

/* Adds a mesh's triangles, before its vertices, and undoes a mirror's change of winding. */
static void add_triangles(scene_builder *builder, const model_mesh *mesh, const placement *where,
                          const material_use *uses, double largest_shift_m) {
    lambert_scene *scene = builder->scene;
    uint32_t first = (uint32_t)scene->vertex_count;
    bool reverse = mirrors(&where->to_scene) != where->flip;
    double stretch = transform_stretch(&where->to_scene);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *vertex = mesh->triangles[i].vertex;
        double largest_m = largest_shift_m;
        for (int k = 0; k < 3; k++)
            largest_m = greater(largest_m, stretch * vec_largest(vec_sub(mesh->positions[vertex[k]],
                                                                         where->local_origin)));
        scene->triangles[scene->triangle_count++] = (scene_triangle){
            .vertex = {first + vertex[0], first + vertex[reverse ? 2 : 1],
                       first + vertex[reverse ? 1 : 2]},
            .material = uses[material_at(mesh, i)].slot,
            .face = builder->face_count + mesh->triangles[i].face,
            .rounding_m = (float)(FLT_EPSILON / 2 * lesser(largest_m, MAX_MAGNITUDE)),
        };
        DISCARD_UP_TO(where, mesh->triangles, i);
    }
    builder->face_count += (uint32_t)mesh->face_count;
}

/* Defines all of a model's materials, used or not, since any section may name one. */
static lambert_status define_materials(scene_builder *builder, const config_section *section,
                                       const model *source, material_use *uses) {
    double emission_scale = config_number(section, MODEL_EMISSION_SCALE);
    for (size_t i = 0; i < source->material_count; i++) {
        model_material material = source->materials[i];
        material.emission = vec_scale(material.emission, emission_scale);
        if (material.name)
            TRY(material_define(builder, &material, &uses[i].slot));
        for (int kind = 0; kind < MAP_KINDS && config_given(section, MODEL_MATERIAL); kind++)
            TRY(image_cache_list_unused(&builder->images, material.maps[kind].source));
    }
    return LAMBERT_OK;
}

/* Finds the scene's materials for an instance. Those without a name take that of its object. */
static lambert_status find_materials(scene_builder *builder, const config_section *section,
                                     const model *source, size_t index, material_use *uses) {
    const model_instance *instance = &source->instances[index];
    const model_mesh *mesh = instance->mesh;
    key_id key = matching_key(section, MODEL_MATERIAL);
    for (size_t i = 0; i < (mesh->materials ? mesh->triangle_count : 1); i++) {
        material_use *use = &uses[material_at(mesh, i)];
        if (use->instance == index + 1)
            continue;
        use->instance = index + 1;
        model_material own = source->materials[material_at(mesh, i)];
        if (config_given(section, key)) {
            TRY(material_reference(builder, section, key, section->name, &use->slot));
        } else if (!own.name) {
            own.name = instance->object ? instance->object : section->name;
            own.has_vertex_colors = mesh->colors != NULL;
            TRY(material_define(builder, &own, &use->slot));
        }
    }
    return LAMBERT_OK;
}

/* Whether no later instance, in the list's first section or a later one, has an instance's mesh. */
static bool is_last_use(source_list rest, size_t instance) {
    const model *source = rest.items->source;
    for (size_t i = 1; i < rest.count; i++)
        if (rest.items[i].source == source)
            return false;
    for (size_t i = instance + 1; i < source->instance_count; i++)
        if (source->instances[i].mesh == source->instances[instance].mesh)
            return false;
    return true;
}

/* Adds the first of the sources that are left. */
static lambert_status add_model(scene_builder *builder, source_list rest) {
    const config_section *section = rest.items->section;
    const model *source = rest.items->source;
    material_use *uses;
    TRY(ALLOCATE(&builder->scratch, uses, source->material_count, builder->error));
    TRY(define_materials(builder, section, source, uses));
    transform map = file_to_scene(section, source, builder->scene->up);
    builder->knows_up |= source->knows_up;
    if (source->is_up_by_package && !config_given(section, MODEL_UP))
        report_warning(builder->listener,
                       "%s: it states Y_UP, but is read with z up, as by Gazebo and ROS; set "
                       "model.up to y or z to choose",
                       config_file(section));
    TRY(entities_add(builder, section, &source->entities, &map));
    TRY(sensors_add_model(builder, section, source, &map));
    size_t root = builder->scene->node_count;
    TRY(nodes_add(builder, section, map, source));
    TRY(faces_add_info(builder, source));
    placement where = {.section = section,
                       .local_origin = find_local_origin(source),
                       .smooth = config_choice(section, MODEL_SMOOTH),
                       .flip = config_choice(section, MODEL_FLIP)};

    key_id material_key = matching_key(section, MODEL_MATERIAL);
    for (size_t i = 0; i < source->instance_count; i++) {
        const model_instance *instance = &source->instances[i];
        const model_mesh *mesh = instance->mesh;
        TRY(find_materials(builder, section, source, i, uses));
        TRY(part_begin(builder, section, root + instance->node,
                       config_given(section, material_key)
                           ? 0
                           : source->materials[mesh->material].gltf_number));
        where.to_scene = transform_then(instance->to_file, map);
        where.is_last_use = mesh->triangle_count >= DISCARD_STEP && is_last_use(rest, i);
        add_triangles(builder, mesh, &where, uses,
                      instance->largest_shift * transform_stretch(&map));
        TRY(add_vertices(builder, mesh, &where));
    }
    return LAMBERT_OK;
}

static lambert_status allocate_uvs(scene_builder *builder, size_t set, size_t vertices) {
    lambert_scene *scene = builder->scene;
    if (scene->uvs[set])
        return LAMBERT_OK;
    TRY(ALLOCATE(&scene->memory, scene->uvs[set], vertices, builder->error));
    for (size_t i = 0; i < vertices; i++)
        scene->uvs[set][i] = NO_UV;
    return LAMBERT_OK;
}

/* Allocates the scene's texture coordinates and colours, if a mesh has them. */
static lambert_status allocate_for_mesh(scene_builder *builder, const model_mesh *mesh,
                                        size_t vertices) {
    lambert_scene *scene = builder->scene;
    for (size_t set = 0; set < UV_SETS; set++)
        if (mesh->uvs[set])
            TRY(allocate_uvs(builder, set, vertices));
    if (!mesh->colors || scene->colors)
        return LAMBERT_OK;
    TRY(ALLOCATE(&scene->memory, scene->colors, vertices, builder->error));
    for (size_t i = 0; i < vertices; i++)
        scene->colors[i] = OPAQUE_WHITE;
    return LAMBERT_OK;
}

static lambert_status allocate_attributes(scene_builder *builder, source_list list,
                                          size_t vertices) {
    for (const geometry_source *m = list.items; m < list.items + list.count; m++) {
        if (!m->source && shape_triangle_count(builder, m->section) > 0)
            TRY(allocate_uvs(builder, 0, vertices));
        for (size_t k = 0; m->source && k < m->source->instance_count; k++)
            TRY(allocate_for_mesh(builder, m->source->instances[k].mesh, vertices));
    }
    return LAMBERT_OK;
}

/* Counts and allocates all triangles and vertices before any instance is expanded. */
static lambert_status allocate_geometry(scene_builder *builder, source_list list) {
    size_t triangles = 0, vertices = 0;
    bool has_normals = false;
    for (const geometry_source *m = list.items; m < list.items + list.count; m++) {
        if (m->source) {
            triangles += m->source->triangle_count;
            vertices += m->source->vertex_count;
            has_normals |= m->source->has_normals && config_choice(m->section, MODEL_SMOOTH);
        } else {
            triangles += shape_triangle_count(builder, m->section);
            vertices += 2 * shape_triangle_count(builder, m->section);
        }
        if (triangles > MAX_TRIANGLES)
            return FAIL_AT(builder->error, m->section->place,
                           "this makes %zu triangles, past the limit of %d", triangles,
                           MAX_TRIANGLES);
    }
    lambert_scene *scene = builder->scene;
    TRY(ALLOCATE(&scene->memory, scene->triangles, triangles, builder->error));
    TRY(ALLOCATE(&scene->memory, scene->positions, vertices, builder->error));
    if (has_normals)
        TRY(ALLOCATE(&scene->memory, scene->normals, vertices, builder->error));
    return allocate_attributes(builder, list, vertices);
}

/* The caller's arrays come first, as a [model] without keys. */
static lambert_status list_sources(scene_builder *builder, source_list *list) {
    static const config_section of_arrays = {.kind = SECTION_MODEL, .name = ARRAYS_NAME};
    const scene_config *config = builder->scene->config;
    TRY(ALLOCATE(&builder->scratch, list->items, config->section_count + 1, builder->error));
    if (builder->arrays && builder->arrays->triangle_count > 0) {
        model *copy;
        TRY(ALLOCATE(&builder->scratch, copy, 1, builder->error));
        TRY(arrays_to_model(&builder->scratch, builder->arrays, copy, builder->error));
        list->items[list->count++] = (geometry_source){&of_arrays, copy};
    }
    const model **sources;
    TRY(ALLOCATE(&builder->scratch, sources, config->section_count, builder->error));
    TRY(sources_read(builder, sources));
    for (size_t i = 0; i < config->section_count; i++)
        list->items[list->count++] = (geometry_source){&config->sections[i], sources[i]};
    return LAMBERT_OK;
}

lambert_status triangles_build(scene_builder *builder) {
    source_list list = {0};
    TRY(openings_cut(builder));
    TRY(list_sources(builder, &list));
    TRY(allocate_geometry(builder, list));
    for (; list.count > 0; list.items++, list.count--) {
        const geometry_source *m = list.items;
        size_t first_vertex = builder->scene->vertex_count;
        TRY(m->source ? add_model(builder, list) : shape_add(builder, m->section));
        update_main_object(builder->scene, m->section, m->source, first_vertex);
    }
    return LAMBERT_OK;
}
