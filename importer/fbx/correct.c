/* Corrects Assimp's scene of an FBX file by the file's own objects. */
#include "importer/fbx/objects.h"

#include <string.h>

/* ---- Transforms, as the FBX SDK's manual defines them ---- */

static transform euler_rotation(vec3 degrees, double order) {
    static const char orders[][4] = {"xyz", "xzy", "yzx", "yxz", "zxy", "zyx"};
    transform map = transform_identity();
    for (const char *axis = orders[order > 0 && order < 6 ? (int)order : 0]; *axis; axis++)
        map = transform_then(map, transform_rotation(*axis - 'x', vec_axis(degrees, *axis - 'x')));
    return map;
}

static transform rotation_of(const vec3 *values) {
    if (values[ROTATION_ACTIVE].x == 0 || values[ONLY_FOR_LIMITS].x != 0)
        return euler_rotation(values[ROTATION], 0);
    transform post = euler_rotation(values[POST_ROTATION], 0);
    transform own = euler_rotation(values[ROTATION], values[ROTATION_ORDER].x);
    return transform_then(transform_then(transform_inverse(&post), own),
                          euler_rotation(values[PRE_ROTATION], 0));
}

/* Applies a linear map about a pivot, and then an offset. */
static transform about(transform map, vec3 pivot, vec3 offset) {
    map.origin = vec_add(vec_sub(pivot, transform_vector(&map, pivot)), offset);
    return map;
}

/* Only the turning and scaling of a node depend on how it inherits its parent's scale. */
static transform transform_to_parent(const vec3 *values, vec3 parent_scale) {
    transform rotation = rotation_of(values), inherited = transform_scaling(parent_scale);
    transform scaling = transform_scaling(values[SCALING]);
    transform map =
        transform_then(about(scaling, values[SCALING_PIVOT], values[SCALING_OFFSET]),
                       about(rotation, values[ROTATION_PIVOT], values[ROTATION_OFFSET]));
    vec3 origin = vec_add(map.origin, values[TRANSLATION]);
    if (values[INHERIT_TYPE].x != INHERIT_MATRIX && transform_determinant(&inherited) != 0) {
        if (values[INHERIT_TYPE].x == INHERIT_SCALE_FIRST)
            map = transform_then(inherited, map);
        map = transform_then(map, transform_inverse(&inherited));
    }
    map.origin = origin;
    return map;
}

/* The geometric transform moves a node's mesh, but not its children. */
static transform transform_to_node(const object *o) {
    transform map = translation(o->geometry ? o->geometry->origin : (vec3){0});
    map = transform_then(map, transform_scaling(o->values[MESH_SCALING]));
    map = transform_then(map, euler_rotation(o->values[MESH_ROTATION], 0));
    return transform_then(map, translation(o->values[MESH_TRANSLATION]));
}

static transform transform_to_y_up(const vec3 *settings) {
    vec3 rows[3];
    for (int i = 0; i < 3; i++) {
        double axis = settings[RIGHT_AXIS + 2 * i].x, sign = settings[RIGHT_SIGN + 2 * i].x;
        rows[i] = vec_scale((vec3){axis == 0, axis == 1, axis == 2}, sign < 0 ? -1 : 1);
    }
    return (transform){.x = {rows[0].x, rows[1].x, rows[2].x},
                       .y = {rows[0].y, rows[1].y, rows[2].y},
                       .z = {rows[0].z, rows[1].z, rows[2].z}};
}

/* ---- Nodes, materials and instances ---- */

/* What is known of one of Assimp's nodes. */
typedef struct match {
    const object *source; /* NULL if no model fits */
    size_t next_child;
    vec3 scale; /* with what it inherits */
    bool is_invisible;
} match;

/* Assimp's children are in the order of their connections, but it leaves some out. Of a group of
 * levels of detail, only the first and finest is shown. */
static void match_node(import_node *node, match *parent, match *own) {
    while (parent->source && parent->next_child < parent->source->child_count && !own->source) {
        const object *child = parent->source->children[parent->next_child++];
        own->source = strcmp(child->name, node->name) == 0 ? child : NULL;
    }
    if (!own->source)
        return;
    const vec3 *values = own->source->values;
    bool drops_scale = values[INHERIT_TYPE].x == INHERIT_NO_SCALE;
    vec3 inherited = drops_scale ? parent->source->values[SCALING] : parent->scale;
    node->to_parent = transform_to_parent(values, inherited);
    own->scale = drops_scale ? values[SCALING] : vec_mul(values[SCALING], parent->scale);
    own->is_invisible = values[VISIBILITY].x == 0 ||
                        (parent->is_invisible && values[INHERITS_VISIBILITY].x != 0) ||
                        (parent->source->is_lod_group && parent->next_child > 1);
}

static bool is_hidden(const match *m) {
    return m->is_invisible || m->source->values[SHOW].x == 0;
}

/* Opacity is the exporter's own summary. Without it, Maya varies the transparent colour and leaves
 * its factor at 1, while the others vary the factor and may leave the colour black. */
static double opacity_of(const vec3 *values) {
    double factor = values[TRANSPARENT_FACTOR].x, color = vec_dot(values[TRANSPARENT], WHITE) / 3;
    if (!isnan(values[OPACITY].x))
        return values[OPACITY].x;
    return 1 - factor * (color == 0 && factor < 1 ? 1 : color);
}

/* Blender writes its principled material into Phong's properties: half the specular level, at which
 * 0.5 reflects 4 %, the exponent (10 - 10 roughness)^2, and the metalness as the reflection. */
static void correct_lobes(const notes *n, const object *from, import_material *to) {
    const vec3 *values = from->values;
    const double f0 = reflectance_of_index(USUAL_INDEX),
                 factor = greater(values[SPECULAR_FACTOR].x, 0);
    external_material *m = &to->record;
    m->is_layered = true;
    if (!isnan(values[METALLIC].x) && !isnan(values[ROUGHNESS].x)) {
        m->specular = vec_scale(WHITE, f0 * lesser(factor, 1));
        m->metallic = values[METALLIC].x;
        m->is_glossiness = values[IS_GLOSSINESS].x == 1;
        m->roughness = m->is_glossiness ? 1 - values[ROUGHNESS].x : values[ROUGHNESS].x;
    } else if (n->is_from_blender && !from->is_lambert) {
        m->specular = vec_scale(WHITE, 4 * f0 * factor);
        m->metallic = values[REFLECTION_FACTOR].x;
        m->roughness = 1 - sqrt(greater(values[EXPONENT].x, 0)) / 10;
    } else {
        m->is_layered = false;
        m->specular =
            vec_scale(to->map_names[MAP_SPECULAR] ? WHITE : color_clamped(values[SPECULAR]),
                      from->is_lambert ? 0 : factor);
        m->exponent = values[EXPONENT].x;
        to->map_names[MAP_METALLIC] = NULL;
    }
}

static void correct_material(const importer *im, const object *from, import_material *to) {
    const vec3 *values = from->values;
    if (!isnan(values[DIFFUSE].x)) {
        to->record.color = vec_scale(values[DIFFUSE], values[DIFFUSE_FACTOR].x);
        to->record.has_color = true;
    }
    if (to->map_names[MAP_EMISSION] && !(vec_largest(values[EMISSIVE]) > 0))
        to->record.emission = vec_scale(WHITE, values[EMISSIVE_FACTOR].x);
    else if (!isnan(values[EMISSIVE].x))
        to->record.emission = vec_scale(values[EMISSIVE], values[EMISSIVE_FACTOR].x);
    to->record.opacity = opacity_of(values);
    correct_lobes(im->notes, from, to);
    if (!to->map_names[MAP_COLOR] && from->image) {
        to->map_names[MAP_COLOR] = from->image;
        to->record.maps[MAP_COLOR] =
            (external_map){find_embedded(im->scene, from->image), .scale = {1, 1}};
    }
}

/* A geometry's faces refer to the slots of each model that shows it, but Assimp converts only the
 * materials of the first. Faces that it gives none have the first slot. */
static lambert_status use_own_material(importer *im, const object *own, import_instance *instance) {
    const object *first = own->geometry->first_use;
    const char *name = im->materials[instance->material].name;
    size_t slot = 0;
    while (name && slot < first->material_count && strcmp(first->materials[slot]->name, name) != 0)
        slot++;
    if (slot >= own->material_count)
        return LAMBERT_OK;
    object *material = own->materials[slot];
    if (own == first && name) {
        material->number = instance->material + 1;
    } else if (!material->number) {
        TRY(APPEND(im->memory, im->materials, im->head.material_count, im->error,
                   (import_material){.name = material->name}));
        material->number = (uint32_t)im->head.material_count;
    }
    instance->material = material->number - 1;
    correct_material(im, material, &im->materials[instance->material]);
    return LAMBERT_OK;
}

/* The first uses of all geometries go first, since they tell which materials Assimp has. */
static lambert_status correct_instances(importer *im, const match *matches, bool first_uses) {
    for (import_instance *i = im->instances; i < im->instances + im->head.instance_count; i++) {
        const object *source = matches[i->node].source;
        if (!source || !source->geometry)
            continue;
        if (!source->geometry->first_use)
            source->geometry->first_use = source;
        if ((source == source->geometry->first_use) != first_uses)
            continue;
        i->to_node = transform_to_node(source);
        i->is_hidden = is_hidden(&matches[i->node]);
        TRY(use_own_material(im, source, i));
    }
    return LAMBERT_OK;
}

/* Assimp skips curved surfaces, and meshes that it cannot read. */
static lambert_status warn_of_skipped(importer *im, const match *matches) {
    const object *first = NULL;
    size_t count = 0;
    for (size_t i = 1; i <= im->head.node_count; i++) {
        const object *source = matches[i].source;
        if (source && source->geometry && source->geometry->has_faces && !is_hidden(&matches[i]) &&
            im->nodes[i].from->mNumMeshes == 0 && count++ == 0)
            first = source;
    }
    if (!first)
        return LAMBERT_OK;
    const char *cause = first->geometry->is_curved ? "a curved surface; export it as polygons"
                                                   : "a mesh that cannot be read";
    if (im->head.instance_count == 0)
        return REFUSE(im, "it has no faces: \"%.100s\" is %s", first->name, cause);
    return WARN(im, "%zu of its objects %s left out: \"%.100s\" is %s\n", count,
                count == 1 ? "is" : "are", first->name, cause);
}

static lambert_status correct(importer *im) {
    const notes *n = im->notes;
    match *matches;
    TRY(ALLOCATE(im->memory, matches, im->head.node_count + 1, im->error));
    matches[0] = (match){find_object(n, 0), .scale = {1, 1, 1}};
    for (size_t i = 1; i <= im->head.node_count; i++)
        match_node(&im->nodes[i], &matches[im->nodes[i].parent], &matches[i]);
    im->head.to_y_up = transform_to_y_up(n->settings);
    TRY(correct_instances(im, matches, true));
    TRY(correct_instances(im, matches, false));
    return warn_of_skipped(im, matches);
}

const import_format fbx_format = {".fbx", fbx_amend, correct, 0};
