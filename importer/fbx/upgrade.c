/* Restates FBX 6, which Assimp does not read, as a text of FBX 7. In version 6 objects have names
 * instead of ids, a model holds its own mesh, an array is a plain list of values, and a texture
 * belongs to polygons instead of a material. */
#include "importer/fbx/objects.h"

#include <stdio.h>
#include <string.h>

/* The layer elements that give polygons their textures, and the property that each one maps. */
static const struct {
    const char *element, *property;
} channels[] = {{"LayerElementMaterial", NULL},
                {"LayerElementTexture", "DiffuseColor"},
                {"LayerElementEmissive_Textures", "EmissiveColor"},
                {"LayerElementTransparentTextures", "TransparentColor"},
                {"LayerElementSpecularTextures", "SpecularColor"},
                {"LayerElementShininessTextures", "ShininessExponent"},
                {"LayerElementNormalMapTextures", "NormalMap"},
                {"LayerElementBumpTextures", "Bump"}};

enum { MATERIAL_CHANNEL, COLOR_CHANNEL, CHANNEL_COUNT = COUNT_OF(channels) };

/* An object that is connected to another, or to one of its properties. */
typedef struct source {
    size_t id;
    const char *property;
} source;

typedef struct source_list {
    source *items;
    size_t count;
} source_list;

/* Its id is its index. The root is the first. */
typedef struct old_object {
    fbx_reader record; /* after its name and type */
    const char *name;  /* as "Class::name" */
    fbx_value type;
    size_t original; /* the id of the first model with the same mesh, which may be its own */
    size_t skinned;  /* of an original: the id of an instance that has a skin, or 0 */
    bool has_skin;
    source_list materials, textures;
    size_t variant_count; /* of a material */
} old_object;

/* A material with its textures: an object for each channel, or 0. */
typedef struct variant {
    size_t objects[CHANNEL_COUNT];
    size_t model, slot; /* the last model to use it, and where */
} variant;

typedef struct upgrade {
    importer *im;
    arena *memory;
    lambert_error *error;
    buffer text, connections;
    old_object *objects;
    variant *variants;
    size_t count, variant_count;
    name_table ids, variant_numbers;
    name_table meshes; /* to the ids of their first models */
} upgrade;

#define PRINT(u, ...) buffer_print((u)->memory, &(u)->text, (u)->error, __VA_ARGS__)
#define CONNECT(u, ...) buffer_print((u)->memory, &(u)->connections, (u)->error, "C: " __VA_ARGS__)

/* The id of the geometry or light that is split off a model. */
static size_t attribute_id(const upgrade *u, size_t id) {
    return u->count + id;
}

static size_t variant_id(const upgrade *u, size_t number) {
    return 2 * u->count + number;
}

static bool is_a(const old_object *o, const char *kind) {
    return strcmp(o->record.name, kind) == 0;
}

/* Steps to the next record within `parent`, at any depth. */
static bool next_within(fbx_reader *r, const fbx_reader *parent) {
    return fbx_next_record(r) && r->depth > parent->depth;
}

static bool next_child(fbx_reader *r, const fbx_reader *parent) {
    while (next_within(r, parent))
        if (r->depth == parent->depth + 1)
            return true;
    return false;
}

/* ---- Copying records ---- */

/* Gives a string as it can stand in quotes. A binary name is the name, a NUL, a 1 and the class. */
static lambert_status copy_string(const upgrade *u, fbx_value value, const char **copy) {
    buffer text = {0};
    const char *bytes = value.type ? value.bytes : "", *end = memchr(bytes, '\0', value.size);
    int length = (int)(end ? (size_t)(end - bytes) : value.size);
    int class_length = (int)value.size - length - 2;
    TRY(class_length > 0 ? buffer_print(u->memory, &text, u->error, "%.*s::%.*s", class_length,
                                        end + 2, length, bytes)
                         : buffer_print(u->memory, &text, u->error, "%.*s", length, bytes));
    for (char *quote = text.bytes; (quote = strchr(quote, '"'));)
        *quote = '\'';
    *copy = text.bytes;
    return LAMBERT_OK;
}

static lambert_status print_value(upgrade *u, const char *before, fbx_value value) {
    const char *string;
    if (value.type != 'S' && value.type != 'R')
        return PRINT(u, "%s%.17g", before, fbx_number(value));
    if (value.type == 'S') {
        TRY(copy_string(u, value, &string));
        return PRINT(u, "%s\"%s\"", before, string);
    }
    TRY(PRINT(u, "%s\"", before));
    for (size_t i = 0; i < value.size; i += 3) {
        char digits[4];
        base64_group((const unsigned char *)value.bytes + i, value.size - i, digits);
        TRY(buffer_append(u->memory, &u->text, digits, sizeof digits, u->error));
    }
    return PRINT(u, "\"");
}

static size_t count_values(fbx_reader r) {
    size_t count = 0;
    while (fbx_next_value(&r).type)
        count++;
    return count;
}

/* A property gains a second type, which may be empty. */
static lambert_status print_values(upgrade *u, fbx_reader r) {
    static const char *const arrays[] = {
        "Vertices", "PolygonVertexIndex", "Normals", "NormalsIndex", "UV",        "UVIndex",
        "Colors",   "ColorIndex",         "Indexes", "Weights",      "Transform", "TransformLink",
        NULL};
    bool is_array = text_in_list(r.name, arrays), is_property = strcmp(r.name, "Property") == 0;
    const char *name = is_property ? "P" : strcmp(r.name, "Properties60") ? r.name : "Properties70";
    TRY(is_array ? PRINT(u, "%s: *%zu {\na:", name, count_values(r)) : PRINT(u, "%s:", name));
    fbx_value value;
    for (size_t i = 0; (value = fbx_next_value(&r)).type; i++)
        TRY(print_value(u, i == 0 ? " " : i == 2 && is_property ? ",\"\"," : ",", value));
    return PRINT(u, is_array ? "\n}" : "");
}

static lambert_status print_contents(upgrade *u, const fbx_reader *record);

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than FBX_MAX_DEPTH */
static lambert_status print_record(upgrade *u, const fbx_reader *record) {
    fbx_reader r = *record;
    TRY(print_values(u, r));
    bool has_contents =
        strcmp(r.name, "Properties60") == 0 || (r.depth < FBX_MAX_DEPTH && next_within(&r, record));
    return has_contents ? print_contents(u, record) : PRINT(u, "\n");
}

/* NOLINTNEXTLINE(misc-no-recursion): as print_record */
static lambert_status print_contents(upgrade *u, const fbx_reader *record) {
    TRY(PRINT(u, " {\n"));
    for (fbx_reader r = *record; next_child(&r, record);)
        TRY(print_record(u, &r));
    return PRINT(u, "}\n");
}

/* ---- Materials ---- */

/* Variants of a material after its first have a number in their name. A texture without a material
 * gives its own name. */
static lambert_status print_variant(upgrade *u, size_t number) {
    const size_t *objects = u->variants[number].objects;
    size_t id = variant_id(u, number), material = objects[MATERIAL_CHANNEL];
    old_object *named = &u->objects[material ? material : objects[COLOR_CHANNEL]];
    const char *colons = strstr(named->name, "::");
    TRY(PRINT(u, "Material: %zu, \"Material::%s", id, colons ? colons + 2 : "unnamed"));
    TRY(++named->variant_count > 1 ? PRINT(u, " %zu\", \"\"", named->variant_count)
                                   : PRINT(u, "\", \"\""));
    TRY(material ? print_contents(u, &named->record) : PRINT(u, " {\nVersion: 102\n}\n"));
    for (size_t k = COLOR_CHANNEL; k < CHANNEL_COUNT; k++)
        if (objects[k])
            TRY(CONNECT(u, "\"OP\",%zu,%zu,\"%s\"\n", objects[k], id, channels[k].property));
    for (size_t i = 0; i < named->textures.count; i++)
        TRY(CONNECT(u, "\"OP\",%zu,%zu,\"%s\"\n", named->textures.items[i].id, id,
                    named->textures.items[i].property));
    return LAMBERT_OK;
}

static lambert_status find_variant(upgrade *u, const variant *wanted, size_t *number) {
    char key[CHANNEL_COUNT * 21];
    for (size_t k = 0, length = 0; k < CHANNEL_COUNT; k++)
        length += (size_t)snprintf(key + length, sizeof key - length, "%zx ", wanted->objects[k]);
    if ((*number = names_find_exact(&u->variant_numbers, key)) != NAME_MISSING)
        return LAMBERT_OK;
    char *name;
    *number = u->variant_count;
    TRY(text_copy(u->memory, key, &name, u->error));
    TRY(names_add(u->memory, &u->variant_numbers, name, *number, u->error));
    return APPEND(u->memory, u->variants, u->variant_count, u->error, *wanted);
}

/* Reads a channel's index for one polygon after another. The last holds for all further ones. */
typedef struct index_cursor {
    fbx_reader values;
    bool is_open;
    int64_t index;
} index_cursor;

static void open_cursor(importer *im, const fbx_reader *element, index_cursor *cursor) {
    for (fbx_reader r = *element; next_child(&r, element);) {
        if (strcmp(r.name, "Materials") != 0 && strcmp(r.name, "TextureId") != 0)
            continue;
        if (!cursor->is_open)
            *cursor = (index_cursor){r, true, *r.name == 'M' ? 0 : -1};
        else if (*r.name == 'T')
            im->omits[OMITS_TEXTURE_LAYERS] |= count_values(r) > 0;
    }
}

static size_t next_object(index_cursor *cursor, source_list list) {
    fbx_value value = cursor->is_open ? fbx_next_value(&cursor->values) : (fbx_value){0};
    cursor->index = value.type ? fbx_integer(value) : cursor->index;
    return (uint64_t)cursor->index < list.count ? list.items[cursor->index].id : 0;
}

/* Gives each polygon a slot of its model, for the variant that it shows. A model that says nothing
 * of its polygons shows its first material and texture. */
static lambert_status print_slots(upgrade *u, size_t id, size_t polygon_count) {
    const old_object *o = &u->objects[id];
    index_cursor cursors[CHANNEL_COUNT] = {0};
    bool maps_textures = false;
    for (size_t k = COLOR_CHANNEL; k < CHANNEL_COUNT; k++)
        cursors[k].index = -1;
    for (fbx_reader r = o->record; next_child(&r, &o->record);)
        for (size_t k = 0; k < CHANNEL_COUNT; k++)
            if (strcmp(r.name, channels[k].element) == 0) {
                open_cursor(u->im, &r, &cursors[k]);
                maps_textures |= k != MATERIAL_CHANNEL;
            }
    cursors[COLOR_CHANNEL].index = maps_textures ? -1 : 0;
    TRY(PRINT(u,
              "LayerElementMaterial: 0 {\nMappingInformationType: \"ByPolygon\"\n"
              "ReferenceInformationType: \"IndexToDirect\"\nMaterials: *%zu {\na: ",
              polygon_count));
    for (size_t i = 0, slot_count = 0, number; i < polygon_count; i++) {
        variant wanted = {0};
        for (size_t k = 0; k < CHANNEL_COUNT; k++)
            wanted.objects[k] =
                next_object(&cursors[k], k == MATERIAL_CHANNEL ? o->materials : o->textures);
        TRY(find_variant(u, &wanted, &number));
        variant *found = &u->variants[number];
        if (found->model != id) {
            found->model = id;
            found->slot = slot_count++;
            TRY(CONNECT(u, "\"OO\",%zu,%zu\n", variant_id(u, number), id));
        }
        TRY(PRINT(u, "%s%zu", i > 0 ? "," : "", found->slot));
    }
    return PRINT(u, "\n}\n}\n");
}

/* ---- Models ---- */

static lambert_status print_layer(upgrade *u, const char *element, int64_t index) {
    return PRINT(u, "Layer: %d {\nLayerElement: {\nType: \"%s\"\nTypedIndex: %d\n}\n}\n",
                 (int)index, element, (int)index);
}

/* A morph target's weight is the model's property of the same name. */
static bool has_weight(const old_object *o, fbx_value shape) {
    for (fbx_reader r = o->record;
         next_within(&r, &o->record) && strcmp(r.name, "Vertices") != 0;) {
        fbx_value name = fbx_next_value(&r);
        if (name.type == 'S' && shape.type == 'S' && name.size == shape.size &&
            memcmp(name.bytes, shape.bytes, name.size) == 0 && fbx_next_value(&r).type &&
            fbx_next_value(&r).type)
            return fbx_number(fbx_next_value(&r)) != 0;
    }
    return false;
}

static lambert_status print_mesh(upgrade *u, size_t id) {
    static const char *const copied[] = {"Vertices", "PolygonVertexIndex", "Smoothness", NULL};
    static const char *const layered[] = {"LayerElementNormal", "LayerElementColor",
                                          "LayerElementUV", NULL};
    const old_object *o = &u->objects[id];
    size_t polygon_count = 0;
    for (fbx_reader r = o->record; next_child(&r, &o->record);) {
        if (text_in_list(r.name, copied) || text_in_list(r.name, layered))
            TRY(print_record(u, &r));
        if (text_in_list(r.name, layered))
            TRY(print_layer(u, r.name, fbx_integer(fbx_next_value(&r))));
        if (strcmp(r.name, "Shape") == 0)
            u->im->omits[OMITS_MORPHS] |= has_weight(o, fbx_next_value(&r));
        if (strcmp(r.name, "PolygonVertexIndex") == 0)
            for (fbx_value corner; (corner = fbx_next_value(&r)).type;)
                polygon_count += fbx_integer(corner) < 0;
    }
    if (o->materials.count + o->textures.count == 0)
        return LAMBERT_OK;
    TRY(print_slots(u, id, polygon_count));
    return print_layer(u, channels[MATERIAL_CHANNEL].element, 0);
}

static lambert_status print_head(upgrade *u, const char *kind, size_t id, const old_object *o) {
    TRY(PRINT(u, "%s: %zu, \"%s\"", kind, id, o->name));
    return o->type.type == 'S' ? print_value(u, ", ", o->type) : PRINT(u, ", \"\"");
}

static lambert_status print_properties(upgrade *u, const char *kind, size_t id,
                                       const old_object *o) {
    TRY(print_head(u, kind, id, o));
    TRY(PRINT(u, " {\nVersion: 232\n"));
    fbx_reader r = o->record;
    while (next_child(&r, &o->record) && strcmp(r.name, "Properties60") != 0)
        continue;
    if (fbx_is_record(&r, o->record.depth + 1, "Properties60"))
        TRY(print_record(u, &r));
    return PRINT(u, "}\n");
}

/* Each instance has a copy of its mesh, but only one copy has the skin, so that serves them all. */
static size_t owner_of_attribute(const upgrade *u, size_t id) {
    size_t skinned = u->objects[u->objects[id].original].skinned;
    return skinned && !u->objects[id].has_skin ? skinned : id;
}

/* Lights and curved surfaces are kept only so that a warning can name them. */
static lambert_status print_model(upgrade *u, size_t id) {
    const old_object *o = &u->objects[id];
    TRY(print_properties(u, "Model", id, o));
    if (fbx_is_text(o->type, "Light")) {
        TRY(print_properties(u, "NodeAttribute", attribute_id(u, id), o));
    } else if (fbx_is_text(o->type, "Mesh") || fbx_is_curved(o->type)) {
        TRY(print_head(u, "Geometry", attribute_id(u, id), o));
        TRY(PRINT(u, " {\n"));
        TRY(print_mesh(u, id));
        TRY(PRINT(u, "}\n"));
    } else {
        return LAMBERT_OK;
    }
    return CONNECT(u, "\"OO\",%zu,%zu\n", attribute_id(u, owner_of_attribute(u, id)), id);
}

/* ---- The whole file ---- */

static lambert_status find_original(upgrade *u, old_object *o) {
    const char *mesh = "";
    for (fbx_reader r = o->record; next_child(&r, &o->record);)
        if (strcmp(r.name, "NodeAttributeName") == 0)
            TRY(copy_string(u, fbx_next_value(&r), &mesh));
    o->original = u->count;
    if (!*mesh)
        return LAMBERT_OK;
    TRY(names_add(u->memory, &u->meshes, mesh, u->count, u->error));
    o->original = names_find_exact(&u->meshes, mesh);
    return LAMBERT_OK;
}

static lambert_status list_object(upgrade *u, fbx_reader r) {
    static const char *const kinds[] = {"Model",
                                        "Material",
                                        "Texture",
                                        "LayeredTexture",
                                        "Video",
                                        "Deformer",
                                        "CollectionExclusive",
                                        NULL};
    if (strcmp(r.name, "GlobalSettings") == 0)
        return print_record(u, &r);
    if (!text_in_list(r.name, kinds))
        return LAMBERT_OK;
    old_object o = {0};
    TRY(copy_string(u, fbx_next_value(&r), &o.name));
    o.type = fbx_next_value(&r);
    o.record = r;
    TRY(find_original(u, &o));
    TRY(names_add(u->memory, &u->ids, o.name, u->count, u->error));
    return APPEND(u->memory, u->objects, u->count, u->error, o);
}

static lambert_status take_id(const upgrade *u, fbx_reader *r, size_t *id) {
    const char *name;
    TRY(copy_string(u, fbx_next_value(r), &name));
    *id = names_find_exact(&u->ids, name);
    return LAMBERT_OK;
}

static lambert_status read_connection(upgrade *u, fbx_reader r) {
    size_t from, to;
    bool joins_objects = fbx_is_text(fbx_next_value(&r), "OO");
    TRY(take_id(u, &r, &from));
    TRY(take_id(u, &r, &to));
    if (from == NAME_MISSING || to == NAME_MISSING)
        return LAMBERT_OK;
    old_object *child = &u->objects[from], *parent = &u->objects[to];
    source link = {.id = from};
    TRY(copy_string(u, fbx_next_value(&r), &link.property));
    source_list *list = is_a(child, "Material") ? &parent->materials
                        : is_a(child, "Texture") || is_a(child, "LayeredTexture")
                            ? &parent->textures
                            : NULL;
    if (list && is_a(parent, joins_objects ? "Model" : "Material"))
        return APPEND(u->memory, list->items, list->count, u->error, link);
    if (!joins_objects || is_a(child, "Material") || is_a(parent, "Material"))
        return LAMBERT_OK;
    if (!is_a(child, "Deformer") || !is_a(parent, "Model"))
        return CONNECT(u, "\"OO\",%zu,%zu\n", from, to);
    parent->has_skin = true;
    u->objects[parent->original].skinned = to;
    return CONNECT(u, "\"OO\",%zu,%zu\n", from, attribute_id(u, to));
}

static lambert_status print_objects(upgrade *u) {
    TRY(PRINT(u, "Objects: {\n"));
    for (size_t id = 1; id < u->count; id++) {
        const old_object *o = &u->objects[id];
        if (is_a(o, "Model")) {
            TRY(print_model(u, id));
        } else if (!is_a(o, "Material")) {
            TRY(print_head(u, o->record.name, id, o));
            TRY(print_contents(u, &o->record));
        }
    }
    for (size_t i = 0; i < u->variant_count; i++)
        TRY(print_variant(u, i));
    return PRINT(u, "}\n");
}

/* Blender wrote metres, and called them centimetres. */
#define IN_METRES                                                                                  \
    "GlobalSettings: {\nProperties70: {\nP: \"UnitScaleFactor\",\"double\",\"\",\"\",100\n}\n}\n"

static lambert_status read_sections(upgrade *u, fbx_reader file) {
    const char *creator = "";
    for (fbx_reader section = file; next_child(&section, &file);) {
        bool is_last = strcmp(section.name, "Connections") == 0;
        if (strcmp(section.name, "Creator") == 0)
            TRY(copy_string(u, fbx_next_value(&section), &creator));
        if (!is_last && strcmp(section.name, "Objects") != 0)
            continue;
        fbx_reader r = section;
        while (next_child(&r, &section))
            TRY(is_last ? read_connection(u, r) : list_object(u, r));
        /* Only its closing brace shows that a text's last section is whole. */
        bool is_closed = !r.width && r.open_count == 0 &&
                         memchr(section.next, '}', (size_t)(r.next - section.next));
        if (is_last && (r.width || is_closed))
            return PRINT(u, text_after(creator, "Blender") ? IN_METRES : "\n");
    }
    return REFUSE(u->im, "it is cut short");
}

/* 3ds Max gives an instance the materials of others too, and does not say which are its own. */
static lambert_status warn_of_instances(const upgrade *u) {
    for (const old_object *o = u->objects; o < u->objects + u->count; o++) {
        size_t own = o->materials.count, first = u->objects[o->original].materials.count;
        if (own > 0 && first > 0 && own != first)
            return WARN(u->im, "instances of one mesh list different numbers of materials, and "
                               "may show the wrong ones; export it as FBX 7\n");
    }
    return LAMBERT_OK;
}

lambert_status fbx_upgrade(importer *im) {
    upgrade u = {im, &im->file_memory, .error = im->error};
    TRY(APPEND(u.memory, u.objects, u.count, u.error, (old_object){.name = ""}));
    TRY(names_add(u.memory, &u.ids, "Model::Scene", 0, u.error));
    TRY(PRINT(&u, "; FBX 7.1.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7100\n}\n"));
    TRY(read_sections(&u, fbx_open(im->file.bytes, im->file.size)));
    TRY(print_objects(&u));
    TRY(PRINT(&u, "Connections: {\n%s}\n", u.connections.bytes ? u.connections.bytes : ""));
    im->file = u.text;
    return warn_of_instances(&u);
}
