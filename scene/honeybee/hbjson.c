/* Reads a Honeybee model's rooms, faces, apertures, doors and shades, each as an object.
 *
 * Honeybee's faces look out of their room. They are turned to look into it, so that of the two
 * faces between neighbours each room sees its own. */
#include "scene/honeybee/hbjson.h"

#include "base/file.h"
#include "scene/config/keys.h"

enum { MAX_HBJSON_BYTES = 512 << 20 };

/* ---- Values ---- */

const char *identifier_of(const cJSON *object) {
    const char *identifier = text_member(object, "identifier");
    return identifier && *identifier ? identifier : "unnamed";
}

static const cJSON *radiance_of(const cJSON *object) {
    return member(member(object, "properties"), "radiance");
}

lambert_status read_point(const hbjson_reader *r, const cJSON *array, const cJSON *of,
                          vec3 *point) {
    *point = vector_or(array, (vec3){NAN, NAN, NAN});
    return vec_length(*point) <= MAX_MAGNITUDE
               ? LAMBERT_OK
               : FAIL_IN(r->source, "a point of \"%.100s\" is not three numbers within %g",
                         identifier_of(of), MAX_MAGNITUDE);
}

lambert_status read_mesh(const hbjson_reader *r, const cJSON *json, const cJSON *of,
                         json_mesh *mesh) {
    const model_source *source = r->source;
    const cJSON *vertices = member(json, "vertices"), *faces = member(json, "faces"), *item, *index;
    *mesh = (json_mesh){0};
    TRY(ALLOCATE(source->memory, mesh->vertices, (size_t)cJSON_GetArraySize(vertices),
                 source->error));
    TRY(ALLOCATE(source->memory, mesh->faces, (size_t)cJSON_GetArraySize(faces), source->error));
    cJSON_ArrayForEach(item, vertices) {
        TRY(read_point(r, item, of, &mesh->vertices[mesh->vertex_count++]));
    }
    cJSON_ArrayForEach(item, faces) {
        json_face *face = &mesh->faces[mesh->face_count++];
        int size = cJSON_GetArraySize(item);
        if (size != 3 && size != 4)
            return FAIL_IN(source, "a face in the mesh of \"%.100s\" has %d corners, not 3 or 4",
                           identifier_of(of), size);
        cJSON_ArrayForEach(index, item) {
            double vertex = number_or(index, -1);
            if (!(vertex >= 0 && vertex < (double)mesh->vertex_count))
                return FAIL_IN(source, "the mesh of \"%.100s\" uses a vertex that it does not have",
                               identifier_of(of));
            face->corners[face->count++] = (uint32_t)vertex;
        }
    }
    return LAMBERT_OK;
}

/* ---- Objects ---- */

typedef struct object_reader {
    hbjson_reader *r;
    region region;
    name_table groups; /* dynamic groups, to their nodes */
    name_table twins;  /* apertures and doors whose other side has been added */
    const cJSON *set;  /* of the current room, or NULL */
} object_reader;

static lambert_status add_ring(object_reader *o, const cJSON *points, const cJSON *object) {
    const cJSON *item;
    if (cJSON_GetArraySize(points) < 3)
        return FAIL_IN(o->r->source, "the outline of \"%.100s\" has fewer than 3 points",
                       identifier_of(object));
    cJSON_ArrayForEach(item, points) {
        vec3 point;
        TRY(read_point(o->r, item, object, &point));
        TRY(region_add_corner(&o->region, point));
    }
    region_end_ring(&o->region);
    return LAMBERT_OK;
}

static lambert_status add_rings(object_reader *o, const cJSON *object) {
    const cJSON *geometry = member(object, "geometry"), *hole;
    TRY(add_ring(o, member(geometry, "boundary"), object));
    cJSON_ArrayForEach(hole, member(geometry, "holes")) {
        TRY(add_ring(o, hole, object));
    }
    return LAMBERT_OK;
}

static lambert_status cut_out(object_reader *o, const cJSON *objects) {
    const cJSON *object;
    cJSON_ArrayForEach(object, objects) {
        region_begin_cutout(&o->region);
        TRY(add_rings(o, object));
    }
    return LAMBERT_OK;
}

/* Adds an object's Face3D, less its apertures and doors. A lamp is never turned. */
static lambert_status add_polygon(object_reader *o, const cJSON *object, size_t node,
                                  size_t material, bool is_shade) {
    model_builder *builder = &o->r->builder;
    TRY(add_rings(o, object));
    TRY(cut_out(o, member(object, "apertures")));
    TRY(cut_out(o, member(object, "doors")));
    const cJSON *plane = member(member(object, "geometry"), "plane");
    vec3 front = vector_or(member(plane, "n"), region_area_vector(&o->region));
    bool is_turned = !is_shade && vec_largest(builder->result->materials[material].emission) == 0;
    TRY(model_begin_part(builder, node, material));
    return region_fill(&o->region, vec_scale(front, is_turned ? -1 : 1), identifier_of(object));
}

/* Adds the shades that a state brings, beside the object that has the state. */
static lambert_status add_state_shades(object_reader *o, const cJSON *state, size_t parent) {
    const cJSON *shade;
    cJSON_ArrayForEach(shade, member(state, "shades")) {
        size_t node, material;
        TRY(model_add_object(&o->r->builder, identifier_of(shade), parent, &node));
        TRY(modifier_material(o->r, member(shade, "modifier"), NULL, ROLE_OUTDOOR_SHADE,
                              &material));
        TRY(add_polygon(o, shade, node, material, true));
    }
    return LAMBERT_OK;
}

static lambert_status find_group(object_reader *o, const char *name, size_t *node) {
    *node = names_find_exact(&o->groups, name);
    if (*node != NAME_MISSING)
        return LAMBERT_OK;
    TRY(model_add_object(&o->r->builder, name, 0, node));
    return names_add(o->r->source->memory, &o->groups, name, *node, o->r->source->error);
}

/* Adds an aperture, door or shade. One of a dynamic group is in its first state, and lies under
 * the group's node. */
static lambert_status add_object(object_reader *o, const cJSON *object, size_t parent,
                                 modifier_role role) {
    const cJSON *properties = radiance_of(object);
    const char *group = text_member(properties, "dynamic_group_identifier");
    const cJSON *state = group ? cJSON_GetArrayItem(member(properties, "states"), 0) : NULL;
    const cJSON *modifier = member(state, "modifier");
    if (!modifier || cJSON_IsNull(modifier))
        modifier = member(properties, "modifier");
    size_t node, material;
    if (group)
        TRY(find_group(o, group, &parent));
    TRY(model_add_object(&o->r->builder, identifier_of(object), parent, &node));
    TRY(modifier_material(o->r, modifier, o->set, role, &material));
    TRY(add_polygon(o, object, node, material, role >= ROLE_OUTDOOR_SHADE));
    return add_state_shades(o, state, parent);
}

static lambert_status add_shades_of(object_reader *o, const cJSON *host, size_t parent) {
    const cJSON *shade;
    cJSON_ArrayForEach(shade, member(host, "indoor_shades")) {
        TRY(add_object(o, shade, parent, ROLE_INDOOR_SHADE));
    }
    cJSON_ArrayForEach(shade, member(host, "outdoor_shades")) {
        TRY(add_object(o, shade, parent, ROLE_OUTDOOR_SHADE));
    }
    return LAMBERT_OK;
}

static bool has_condition(const cJSON *object, const char *type) {
    return has_text(member(object, "boundary_condition"), "type", type);
}

static modifier_role role_of_opening(const cJSON *opening, bool is_door, bool is_in_wall) {
    bool is_inner = has_condition(opening, "Surface");
    if (is_door && cJSON_IsTrue(member(opening, "is_glass")))
        return is_inner ? ROLE_INNER_GLASS_DOOR : ROLE_OUTER_GLASS_DOOR;
    if (is_door)
        return is_inner ? ROLE_INNER_DOOR : is_in_wall ? ROLE_OUTER_DOOR : ROLE_OVERHEAD_DOOR;
    if (is_inner)
        return ROLE_INNER_WINDOW;
    if (cJSON_IsTrue(member(opening, "is_operable")))
        return ROLE_OPERABLE_WINDOW;
    return is_in_wall ? ROLE_WINDOW : ROLE_SKYLIGHT;
}

/* Adds apertures or doors. Two rooms both describe one that lies between them; the first counts. */
static lambert_status add_openings(object_reader *o, const cJSON *openings, size_t parent,
                                   bool are_doors, bool is_in_wall) {
    const model_source *source = o->r->source;
    const cJSON *opening;
    cJSON_ArrayForEach(opening, openings) {
        const cJSON *others =
            member(member(opening, "boundary_condition"), "boundary_condition_objects");
        const char *twin = cJSON_GetStringValue(cJSON_GetArrayItem(others, 0));
        TRY(add_shades_of(o, opening, parent));
        if (twin && names_find_exact(&o->twins, identifier_of(opening)) != NAME_MISSING)
            continue;
        if (twin)
            TRY(names_add(source->memory, &o->twins, twin, 0, source->error));
        TRY(add_object(o, opening, parent, role_of_opening(opening, are_doors, is_in_wall)));
    }
    return LAMBERT_OK;
}

static lambert_status add_face(object_reader *o, const cJSON *face, size_t parent) {
    static const struct {
        const char *type;
        modifier_role outer, inner;
    } types[] = {{"Wall", ROLE_OUTER_WALL, ROLE_INNER_WALL},
                 {"Floor", ROLE_OUTER_FLOOR, ROLE_INNER_FLOOR},
                 {"RoofCeiling", ROLE_ROOF, ROLE_CEILING}};
    size_t type = 0, node, material;
    while (type < COUNT_OF(types) && !has_text(face, "face_type", types[type].type))
        type++;
    TRY(model_add_object(&o->r->builder, identifier_of(face), parent, &node));
    if (type < COUNT_OF(types)) {
        modifier_role role =
            has_condition(face, "Outdoors") ? types[type].outer : types[type].inner;
        TRY(modifier_material(o->r, member(radiance_of(face), "modifier"), o->set, role,
                              &material));
        TRY(add_polygon(o, face, node, material, false));
    } else if (!has_text(face, "face_type", "AirBoundary")) {
        return FAIL_IN(
            o->r->source,
            "the face_type of \"%.100s\" must be Wall, Floor, RoofCeiling or AirBoundary",
            identifier_of(face));
    }
    TRY(add_openings(o, member(face, "apertures"), node, false, type == 0));
    TRY(add_openings(o, member(face, "doors"), node, true, type == 0));
    return add_shades_of(o, face, node);
}

static lambert_status add_room(object_reader *o, const cJSON *room) {
    const cJSON *face;
    size_t node;
    TRY(modifier_set_find(o->r, member(radiance_of(room), "modifier_set"), &o->set));
    TRY(model_add_object(&o->r->builder, identifier_of(room), 0, &node));
    cJSON_ArrayForEach(face, member(room, "faces")) {
        TRY(add_face(o, face, node));
    }
    TRY(add_shades_of(o, room, node));
    o->set = NULL;
    return LAMBERT_OK;
}

static lambert_status add_shade_mesh(object_reader *o, const cJSON *shade) {
    model_builder *builder = &o->r->builder;
    bool is_attached = cJSON_IsFalse(member(shade, "is_detached"));
    size_t node, material;
    json_mesh mesh;
    TRY(read_mesh(o->r, member(shade, "geometry"), shade, &mesh));
    TRY(model_add_object(&o->r->builder, identifier_of(shade), 0, &node));
    TRY(modifier_material(o->r, member(radiance_of(shade), "modifier"), NULL,
                          is_attached ? ROLE_OUTDOOR_SHADE : ROLE_CONTEXT, &material));
    TRY(model_begin_part(builder, node, material));
    for (const json_face *face = mesh.faces; face < mesh.faces + mesh.face_count; face++) {
        for (const uint32_t *corner = face->corners; corner < face->corners + face->count; corner++)
            TRY(model_add_corner(builder,
                                 &(face_corner){*corner, .position = &mesh.vertices[*corner]}));
        TRY(model_end_face(builder));
    }
    return LAMBERT_OK;
}

static lambert_status add_objects(hbjson_reader *r, const cJSON *root) {
    object_reader o = {r, .region.builder = &r->builder};
    const cJSON *item;
    cJSON_ArrayForEach(item, member(root, "rooms")) {
        TRY(add_room(&o, item));
    }
    cJSON_ArrayForEach(item, member(root, "orphaned_faces")) {
        TRY(add_face(&o, item, 0));
    }
    TRY(add_openings(&o, member(root, "orphaned_apertures"), 0, false, true));
    TRY(add_openings(&o, member(root, "orphaned_doors"), 0, true, true));
    cJSON_ArrayForEach(item, member(root, "orphaned_shades")) {
        bool is_detached = cJSON_IsTrue(member(item, "is_detached"));
        TRY(add_object(&o, item, 0, is_detached ? ROLE_CONTEXT : ROLE_OUTDOOR_SHADE));
    }
    cJSON_ArrayForEach(item, member(root, "shade_meshes")) {
        TRY(add_shade_mesh(&o, item));
    }
    return LAMBERT_OK;
}

/* ---- The file ---- */

static lambert_status read_units(const model_source *source, const cJSON *root, double *unit_m) {
    static const struct {
        const char *name;
        double metres;
    } units[] = {{"Meters", 1},
                 {"Millimeters", 0.001},
                 {"Centimeters", 0.01},
                 {"Feet", 0.3048},
                 {"Inches", 0.0254}};
    const cJSON *given = member(root, "units");
    const char *name = !given || cJSON_IsNull(given) ? "Meters" : cJSON_GetStringValue(given);
    if (!name)
        return FAIL_IN(source, "its units must be a name, such as \"Meters\"");
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        *unit_m = units[i].metres;
        if (text_equal_nocase(name, units[i].name))
            return LAMBERT_OK;
    }
    return FAIL_IN(source,
                   "its units \"%.40s\" are not Meters, Millimeters, Centimeters, Feet or Inches",
                   name);
}

static lambert_status read_model(const model_source *source, const cJSON *root, model *result) {
    const char *type = text_member(root, "type");
    if (!cJSON_IsObject(root) || (type && strcmp(type, "Model") != 0))
        return FAIL_IN(source, "it is no Honeybee model: its JSON must be of the type \"Model\"");
    hbjson_reader r = {source, {.source = source, .result = result}, .radiance = radiance_of(root)};
    result->has_double_positions = result->knows_up = true;
    result->to_y_up = transform_rotation(0, -90);
    TRY(read_units(source, root, &result->unit_m));
    TRY(modifiers_index(&r));
    TRY(add_objects(&r, root));
    TRY(assets_read(&r));
    return model_finish(&r.builder);
}

static lambert_status parse(const model_source *source, arena *memory, cJSON **root) {
    size_t size;
    buffer text;
    TRY(file_size(source->path, &size, source->error));
    if (size > MAX_HBJSON_BYTES)
        return FAIL_IN(source, "past the limit of %d MiB", MAX_HBJSON_BYTES >> 20);
    TRY(file_read(memory, source->path, SIZE_MAX, &text, source->error));
    TRY(text_convert_utf16(memory, &text, source->error));
    return json_parse(source, text, root);
}

lambert_status hbjson_read(const model_source *source, model *result) {
    arena text = {0};
    cJSON *root = NULL;
    lambert_status status = parse(source, &text, &root);
    arena_release(&text);
    if (status == LAMBERT_OK)
        status = read_model(source, root, result);
    cJSON_Delete(root);
    return status;
}
