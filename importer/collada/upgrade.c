/* Restates Collada 1.3, which Assimp does not read, as 1.4. In 1.3 a material holds its shader,
 * polygons name their material themselves, <instance> places an element of any kind, and <scene>
 * is the root node. */
#include "importer/collada/notes.h"
#include "importer/collada/xml.h"

#include <string.h>

/* The parameters of a shader, and their elements in 1.4. Colours come first. */
static const struct {
    const char *name, *element;
} channels[] = {{"EMISSION", "emission"},   {"DIFFUSE", "diffuse"},
                {"SPECULAR", "specular"},   {"TRANSPARENT", "transparent"},
                {"SHININESS", "shininess"}, {"TRANSPARENCY", "transparency"}};

enum { EMISSION, DIFFUSE, SPECULAR, TRANSPARENT, SHININESS, TRANSPARENCY, CHANNEL_COUNT };

/* An element that a URL may refer to. */
typedef struct target {
    buffer instance;   /* the element of 1.4 that places it */
    const char *image; /* of a texture, as a URL */
    size_t channel;    /* that a texture maps */
} target;

typedef struct upgrade {
    importer *im;
    buffer text;
    target *targets;
    size_t target_count;
    name_table ids; /* to indices of targets */
} upgrade;

#define PRINT_TO(u, to, ...) buffer_print(&(u)->im->file_memory, to, (u)->im->error, __VA_ARGS__)
#define PRINT(u, ...) PRINT_TO(u, &(u)->text, __VA_ARGS__)

/* Arguments for "%.*s": an attribute's value with its quotes, and the text up to the next tag. */
#define QUOTED(value) value_length(value) + 2, (value)-1
#define TEXT(text) (int)strcspn(text, "<"), text

/* Arguments for "%c#%.*s%c": the URL of an id, in that id's quotes. */
#define URL_OF(id) (id)[-1], value_length(id), id, (id)[-1]

/* ---- Scanning ---- */

static bool has_value(const char *tag, const char *attribute, const char *wanted) {
    const char *value = find_attribute(tag, attribute), *end;
    return value && (end = text_after(value, wanted)) && *end == value[-1];
}

/* The tag that ends an element, which is its only one if it is empty; NULL unless before `end`. */
static const char *last_tag(const char *tag, const char *name, const char *end) {
    for (size_t depth = 0; tag && tag < end; tag = next_tag(end_of(tag))) {
        depth += is_tag(tag, name) && !is_empty(tag);
        depth -= *tag == '/' && is_tag(tag + 1, name);
        if (depth == 0)
            return tag;
    }
    return NULL;
}

/* The next tag before `end` that lies in no technique for one application; or NULL. */
static const char *next_common(const char *tag, const char *end) {
    while (tag && (tag = next_tag(end_of(tag))) && tag < end) {
        if (!is_tag(tag, "technique") || has_value(tag, "profile", "COMMON"))
            return tag;
        tag = last_tag(tag, "technique", end);
    }
    return NULL;
}

static size_t channel_of(const char *param) {
    size_t channel = 0;
    while (channel < CHANNEL_COUNT && !has_value(param, "name", channels[channel].name))
        channel++;
    return channel;
}

static lambert_status add_target(upgrade *u, const char *id, target added) {
    const char *name;
    TRY(copy_value(u->im, id, &name));
    TRY(names_add(u->im->memory, &u->ids, name, u->target_count, u->im->error));
    return APPEND(u->im->memory, u->targets, u->target_count, u->im->error, added);
}

/* Gives zeros if there is none. A URL may lack its "#". */
static lambert_status find_target(const upgrade *u, const char *url, target *found) {
    size_t index;
    TRY(look_up(u->im, &u->ids, url, url && *url == '#', &index));
    *found = index == NAME_MISSING ? (target){0} : u->targets[index];
    return LAMBERT_OK;
}

/* Copies the rest of a tag from `start`, and the text that follows it. */
static lambert_status copy_rest(upgrade *u, const char *tag, const char *start) {
    const char *text = end_of(tag);
    return buffer_append(&u->im->file_memory, &u->text, start,
                         (size_t)(text - start) + strcspn(text, "<"), u->im->error);
}

/* ---- Materials ---- */

static lambert_status print_image(upgrade *u, const char *tag, const char *id, const char *end) {
    (void)end;
    const char *path = find_attribute(tag, "source");
    return PRINT(
        u, "<library_images><image id=%.*s><init_from>%.*s</init_from></image></library_images>",
        QUOTED(id), path ? value_length(path) : 0, path ? path : "");
}

static lambert_status list_texture(upgrade *u, const char *tag, const char *id, const char *end) {
    target texture = {.channel = DIFFUSE};
    while ((tag = next_common(tag, end))) {
        if (is_tag(tag, "param") && !texture.image)
            texture.channel = channel_of(tag);
        if (has_value(tag, "semantic", "IMAGE"))
            texture.image = find_attribute(tag, "source");
    }
    return add_target(u, id, texture);
}

/* A transparency of 0 is opaque, as in the mode RGB_ZERO. */
static lambert_status print_channel(upgrade *u, size_t channel, const char *value,
                                    const char *image) {
    if (!value && !image)
        return LAMBERT_OK;
    const char *name = channels[channel].element, *type = channel < SHININESS ? "color" : "float";
    TRY(PRINT(u, "<%s%s>", name, channel == TRANSPARENT ? " opaque='RGB_ZERO'" : ""));
    if (image)
        TRY(PRINT(u, "<texture texture=%c%.*s/>", image[-1], value_length(image), image + 1));
    else
        TRY(PRINT(u, "<%s>%.*s</%s>", type, TEXT(value), type));
    return PRINT(u, "</%s>", name);
}

static lambert_status print_material(upgrade *u, const char *tag, const char *id, const char *end) {
    const char *name = find_attribute(tag, "name"), *shader = "phong";
    const char *values[CHANNEL_COUNT + 1] = {0}, *images[CHANNEL_COUNT + 1] = {0};
    while ((tag = next_common(tag, end))) {
        if (has_value(tag, "url", "LAMBERT") || has_value(tag, "url", "CONSTANT"))
            shader = has_value(tag, "url", "LAMBERT") ? "lambert" : "constant";
        bool is_unlit_color = *shader == 'c' && has_value(tag, "name", "COLOR");
        if (is_tag(tag, "param") && *content_of(tag) != '<')
            values[is_unlit_color ? EMISSION : channel_of(tag)] = content_of(tag);
        target texture;
        TRY(find_target(u, find_attribute(tag, "source"), &texture));
        if (texture.image && *texture.image == '#' && texture.channel < SHININESS)
            images[texture.channel] = texture.image;
    }
    if (values[TRANSPARENCY] && !values[TRANSPARENT])
        values[TRANSPARENT] = "1 1 1";
    TRY(PRINT(u, "<library_effects><effect id=%.*s><profile_COMMON><technique><%s>", QUOTED(id),
              shader));
    for (size_t k = 0; k < CHANNEL_COUNT; k++)
        TRY(print_channel(u, k, values[k], images[k]));
    return PRINT(u,
                 "</%s></technique></profile_COMMON></effect></library_effects><library_materials>"
                 "<material id=%.*s name=%.*s><instance_effect url=%c#%.*s%c/></material>"
                 "</library_materials>",
                 shader, QUOTED(id), QUOTED(name ? name : id), URL_OF(id));
}

/* ---- What nodes place ---- */

static lambert_status print_mesh_tag(upgrade *u, const char *tag) {
    const char *index = find_attribute(tag, "idx");
    if (is_tag(tag, "technique") || is_tag(tag, "/technique"))
        return is_empty(tag) ? LAMBERT_OK
                             : PRINT(u, "<%stechnique_common>", *tag == '/' ? "/" : "");
    if (!is_tag(tag, "input") || !index)
        return copy_rest(u, tag, tag - 1);
    TRY(PRINT(u, "<input offset=%.*s", QUOTED(index)));
    return copy_rest(u, tag, tag + strlen("input"));
}

/* A material's URL serves as its symbol too. */
static lambert_status print_geometry(upgrade *u, const char *tag, const char *id, const char *end) {
    target geometry = {0};
    TRY(PRINT(u, "<library_geometries>"));
    TRY(PRINT_TO(u, &geometry.instance,
                 "<instance_geometry url=%c#%.*s%c><bind_material><technique_common>", URL_OF(id)));
    for (; tag; tag = next_common(tag, end + 1)) {
        const char *url = find_attribute(tag, "material");
        if (is_tag(tag, "h") || is_tag(tag, "combiner"))
            return REFUSE(u->im, "it has a <%.*s> of Collada 1.3, which is not read; convert it",
                          (int)strcspn(tag, SPACE "/>"), tag);
        if (url)
            TRY(PRINT_TO(u, &geometry.instance, "<instance_material symbol=%.*s target=%.*s/>",
                         QUOTED(url), QUOTED(url)));
        TRY(print_mesh_tag(u, tag));
    }
    TRY(PRINT_TO(u, &geometry.instance, "</technique_common></bind_material></instance_geometry>"));
    TRY(add_target(u, id, geometry));
    return PRINT(u, "</library_geometries>");
}

/* A skin stands for its geometry. */
static lambert_status list_skin(upgrade *u, const char *tag, const char *id, const char *end) {
    (void)end;
    target geometry;
    u->im->omits[OMITS_POSES] = true;
    TRY(find_target(u, find_attribute(tag, "target"), &geometry));
    return add_target(u, id, geometry);
}

/* Lights are kept only so that a warning can name them. */
static lambert_status print_light(upgrade *u, const char *tag, const char *id, const char *end) {
    (void)tag, (void)end;
    target light = {0};
    TRY(PRINT_TO(u, &light.instance, "<instance_light url=%c#%.*s%c/>", URL_OF(id)));
    TRY(add_target(u, id, light));
    return PRINT(u,
                 "<library_lights><light id=%.*s><technique_common><point><color>1 1 1</color>"
                 "</point></technique_common></light></library_lights>",
                 QUOTED(id));
}

/* ---- The whole file ---- */

/* Assimp skips an instance of a node that is missing, and so that of a camera. */
static lambert_status print_instance(upgrade *u, const char *url) {
    target placed;
    TRY(find_target(u, url, &placed));
    if (placed.instance.bytes)
        return PRINT(u, "%s", placed.instance.bytes);
    return url && *url == '#' ? PRINT(u, "<instance_node url=%.*s/>", QUOTED(url)) : LAMBERT_OK;
}

static lambert_status print_scene(upgrade *u, const char *tag, const char *id, const char *end) {
    (void)id;
    TRY(PRINT(u, "<library_visual_scenes><visual_scene id='!'><node>"));
    while ((tag = next_common(tag, end)))
        if (is_tag(tag, "instance"))
            TRY(print_instance(u, find_attribute(tag, "url")));
        else if (!is_tag(tag, "/instance"))
            TRY(copy_rest(u, tag, tag - 1));
    return PRINT(u, "</node></visual_scene></library_visual_scenes>"
                    "<scene><instance_visual_scene url='#!'/></scene>");
}

/* An element comes after those that it may refer to. */
static const struct {
    const char *name;
    lambert_status (*restate)(upgrade *u, const char *tag, const char *id, const char *end);
} kinds[] = {{"image", print_image},       {"texture", list_texture}, {"material", print_material},
             {"geometry", print_geometry}, {"controller", list_skin}, {"light", print_light},
             {"scene", print_scene}};

static lambert_status restate_all(upgrade *u, const char *root, const char *root_end) {
    const char *asset = next_common(root, root_end), *end;
    if (asset && is_tag(asset, "asset") && (end = last_tag(asset, "asset", root_end)))
        TRY(PRINT(u, "<%.*s", (int)(end_of(end) - asset), asset));
    for (size_t k = 0; k < COUNT_OF(kinds); k++)
        for (const char *tag = root; (tag = next_common(tag, root_end));) {
            if (!is_tag(tag, kinds[k].name))
                continue;
            if (!(end = last_tag(tag, kinds[k].name, root_end)))
                return REFUSE(u->im, "a <%s> has no end", kinds[k].name);
            const char *id = find_attribute(tag, "id");
            if (id || is_tag(tag, "scene"))
                TRY(kinds[k].restate(u, tag, id, end));
            tag = end;
        }
    return LAMBERT_OK;
}

lambert_status collada_upgrade(importer *im) {
    const char *root = next_tag(im->file.bytes), *end;
    while (root && *root == '?')
        root = next_tag(end_of(root));
    const char *version = root ? find_attribute(root, "version") : NULL;
    if (!version || !text_after(version, "1.") || !is_digit(version[2]) || version[2] > '3')
        return LAMBERT_OK;
    if (version[2] < '3')
        return REFUSE(im, "it is Collada %.3s; only 1.3 to 1.5 are read, so convert it", version);
    if (!(end = last_tag(root, "COLLADA", im->file.bytes + im->file.size)))
        return REFUSE(im, "it is cut short");
    upgrade u = {.im = im};
    TRY(PRINT(&u, "<?xml version='1.0'?><COLLADA version='1.4.1'>"));
    TRY(restate_all(&u, root, end));
    TRY(PRINT(&u, "</COLLADA>"));
    im->file = u.text;
    return LAMBERT_OK;
}
