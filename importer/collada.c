/* Collada: the unit and up axis, transforms and far positions in double precision, hidden nodes,
 * and the exporters' senses of transparency. Assimp reads a copy of the file in which the name of
 * each node and geometry starts with a number, which leads back to the notes taken here. */
#include "importer/importer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SPACE " \t\r\n"
#define NUMBER_END '\x7F'

/* Assimp gives faces without a material the one whose id sorts first. */
#define NO_MATERIAL                                                                                \
    "<library_effects><effect id='!'/></library_effects><library_materials><material id='!' "      \
    "name='" AI_DEFAULT_MATERIAL_NAME                                                              \
    "'><instance_effect url='#!'/></material></library_materials>"

/* A node or a geometry. */
typedef struct element {
    size_t parent;
    transform to_parent; /* for a geometry, the shift that its positions have lost */
    bool is_node, is_in_extra, is_hidden, has_other_transform;
    size_t first_instance; /* of a geometry, from 1 */
    transform *bind_shape; /* of a node's skin, or NULL */
} element;

typedef struct notes {
    element *elements; /* the first stands for any that has no number */
    size_t count, open;
    buffer copy;
    const char *copied_to; /* in the file */
    const char *positions; /* the tag of the open geometry's array */
    const char *image_path;
    const char *source_id, *array_id; /* of the open <source>, and of its array */
    name_table morphs;        /* the ids of their controllers, to the offsets of their sources */
    name_table vertex_counts; /* by the ids of geometries */
    name_table bind_shapes;   /* the ids of controllers, to the offsets of their matrices */
    size_t unweighted;        /* vertices of the open skin */
    bool has_asset, has_holes, is_from_google, is_from_max, has_transparency_inverted;
} notes;

/* ---- XML ---- */

/* A tag is given by the text after its opening bracket. */
static const char *next_tag(const char *text) {
    while (text && (text = strchr(text, '<')) && *++text == '!')
        text = strstr(text, text[1] == '-' ? "-->" : text[1] == '[' ? "]]>" : ">");
    return text;
}

static bool is_tag(const char *tag, const char *name) {
    size_t length = strlen(name);
    return strncmp(tag, name, length) == 0 && strchr(SPACE "/>", tag[length]);
}

/* Gives the start of the named attribute's value, or NULL. Without a name, gives the tag's end. */
static const char *find_attribute(const char *tag, const char *name) {
    const char *c = tag + strcspn(tag, SPACE ">");
    for (;;) {
        const char *own = c + strspn(c, SPACE);
        c = own + strcspn(own, "\"'>");
        const char *end = is_quote(*c) ? strchr(c + 1, *c) : NULL;
        if (!end)
            return name ? NULL : c;
        if (name && strcspn(own, SPACE "=") == strlen(name) && text_after(own, name))
            return c + 1;
        c = end + 1;
    }
}

static int value_length(const char *value) {
    return (int)(strchr(value, value[-1]) - value);
}

static bool refers_to(const char *url, const char *id) {
    return value_length(id) + 1 == value_length(url) &&
           strncmp(id, url + 1, (size_t)value_length(id)) == 0;
}

/* What follows a tag's closing bracket. */
static const char *end_of(const char *tag) {
    const char *end = find_attribute(tag, NULL);
    return end + (*end == '>');
}

static const char *content_of(const char *tag) {
    const char *end = end_of(tag);
    return end + strspn(end, SPACE);
}

static bool is_empty(const char *tag) {
    return find_attribute(tag, NULL)[-1] == '/';
}

/* Some exporters write decimal commas. */
static bool take_number(const char **text, double *number) {
    char word[64] = "", *end;
    *text += strspn(*text, SPACE);
    size_t length = strcspn(*text, SPACE "<");
    char *comma = strchr(memcpy(word, *text, min_size(length, sizeof word - 1)), ',');
    if (comma)
        *comma = '.';
    *number = strtod(word, &end);
    *text += end > word ? length : 0;
    return end > word;
}

static void read_numbers(const char *text, double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        take_number(&text, &numbers[i]);
}

/* ---- Copying the file ---- */

static lambert_status copy_until(importer *im, const char *end) {
    notes *n = im->notes;
    const char *start = n->copied_to;
    n->copied_to = end;
    return buffer_append(&im->file_memory, &n->copy, start, (size_t)(end - start), im->error);
}

/* Copies up to an attribute's value, and skips the value. */
static lambert_status skip_value(importer *im, const char *value) {
    notes *n = im->notes;
    TRY(copy_until(im, value));
    n->copied_to += value_length(value);
    return LAMBERT_OK;
}

#define INSERT(im, ...)                                                                            \
    buffer_print(&(im)->file_memory, &((notes *)(im)->notes)->copy, (im)->error, __VA_ARGS__)

static lambert_status begin_element(importer *im, const char *tag) {
    notes *n = im->notes;
    size_t number = n->count;
    TRY(APPEND(im->memory, n->elements, n->count, im->error,
               (element){n->open, transform_identity(), .is_node = is_tag(tag, "node")}));
    if (!is_empty(tag))
        n->open = number;
    const char *name = find_attribute(tag, "name"), *id = find_attribute(tag, "id");
    TRY(copy_until(im, name ? name : tag + strcspn(tag, SPACE "/>")));
    return name ? INSERT(im, "%zu%c", number, NUMBER_END)
                : INSERT(im, " name=\"%zu%c%.*s\"", number, NUMBER_END, id ? value_length(id) : 0,
                         id ? id : "");
}

/* Finds the array of a geometry's positions. Their source comes before the input that names it. */
static const char *find_positions(const char *geometry) {
    const char *input = geometry, *source = NULL, *value;
    while (!source && (input = next_tag(input)) && !is_tag(input, "/geometry") &&
           !is_tag(input, "geometry"))
        if ((value = find_attribute(input, "semantic")) && text_after(value, "POSITION"))
            source = find_attribute(input, "source");
    bool is_inside = false;
    for (const char *tag = geometry; source && (tag = next_tag(tag)) < input;) {
        if (is_tag(tag, "source") && (value = find_attribute(tag, "id")))
            is_inside = refers_to(source, value);
        if (is_inside && is_tag(tag, "float_array"))
            return tag;
    }
    return NULL;
}

/* Moves far positions near the origin, before Assimp rounds them to floats. */
static lambert_status shift_positions(importer *im, vec3 *origin) {
    notes *n = im->notes;
    double number, first[3] = {0};
    read_numbers(n->copied_to, first, 3);
    *origin = origin_for(vec_load(first), im->head.unit_m);
    for (int axis = 0; vec_largest(*origin) > 0 && take_number(&n->copied_to, &number);
         axis = (axis + 1) % 3)
        TRY(INSERT(im, "%.9g ", number - vec_axis(*origin, axis)));
    return LAMBERT_OK;
}

/* Assimp refuses a colour without its alpha. */
static lambert_status restate_color(importer *im) {
    notes *n = im->notes;
    for (int i = 0; i < 4; i++) {
        double number;
        TRY(INSERT(im, "%.9g ", take_number(&n->copied_to, &number) ? number : 1));
    }
    return LAMBERT_OK;
}

/* Assimp skips a polygon with holes. Restates it as a plain one, in the form that `bridge_holes`
 * takes. */
static lambert_status restate_holes(importer *im, const char *tag) {
    notes *n = im->notes;
    TRY(copy_until(im, tag - 1));
    TRY(INSERT(im, "<p>"));
    for (; tag && !is_tag(tag, "/ph"); tag = next_tag(tag)) {
        const char *ring = content_of(tag);
        int length = (int)strcspn(ring, "<");
        if (is_tag(tag, "p") || is_tag(tag, "h"))
            TRY(INSERT(im, "%.*s %.*s ", length, ring, length, ring));
    }
    n->copied_to = tag ? end_of(tag) : strchr(n->copied_to, '\0');
    n->has_holes = true;
    return INSERT(im, "</p>");
}

/* Blender's old exporter lets an accessor name its <source> instead of that source's array. */
static lambert_status redirect_accessor(importer *im, const char *tag) {
    notes *n = im->notes;
    if (is_tag(tag, "source")) {
        n->source_id = find_attribute(tag, "id");
        n->array_id = NULL;
    } else if (is_tag(tag, "float_array") || is_tag(tag, "IDREF_array") ||
               is_tag(tag, "Name_array")) {
        n->array_id = find_attribute(tag, "id");
    }
    const char *url = is_tag(tag, "accessor") ? find_attribute(tag, "source") : NULL;
    if (!url || !n->array_id || !n->source_id || !refers_to(url, n->source_id))
        return LAMBERT_OK;
    TRY(skip_value(im, url));
    const char *id = n->array_id;
    n->array_id = NULL;
    return INSERT(im, "#%.*s", value_length(id), id);
}

static void skip_until(notes *n, const char *text) {
    const char *end = strstr(n->copied_to, text);
    n->copied_to = end ? end : strchr(n->copied_to, '\0');
}

/* Rodrigues' formula. Quarter turns about the axes are exact. */
static transform rotation_about(vec3 axis, double degrees) {
    vec3 turned = transform_rotation(2, degrees).x, columns[3];
    axis = vec_unit(axis);
    for (int i = 0; i < 3; i++) {
        vec3 v = {i == 0, i == 1, i == 2};
        columns[i] = vec_madd(vec_madd(vec_scale(v, turned.x), vec_cross(axis, v), turned.y), axis,
                              vec_dot(axis, v) * (1 - turned.x));
    }
    return vec_length(axis) > 0 ? (transform){columns[0], columns[1], .z = columns[2]}
                                : transform_identity();
}

static transform read_matrix(const char *text) {
    double m[12] = {0};
    read_numbers(text, m, COUNT_OF(m));
    return (transform){
        {m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}, {m[3], m[7], m[11]}};
}

/* A node's last transform is applied first. Maya and 3ds Max mark hidden nodes in extensions. */
static void read_within_node(const char *tag, element *node) {
    double m[4] = {0};
    transform map = transform_identity();
    read_numbers(content_of(tag), m, COUNT_OF(m));
    if (is_tag(tag, "matrix"))
        map = read_matrix(content_of(tag));
    else if (is_tag(tag, "translate"))
        map = translation(vec_load(m));
    else if (is_tag(tag, "scale"))
        map = transform_scaling(vec_load(m));
    else if (is_tag(tag, "rotate"))
        map = rotation_about(vec_load(m), m[3]);
    else if (is_tag(tag, "visibility") || is_tag(tag, "visible"))
        node->is_hidden = is_digit(*content_of(tag)) && m[0] == 0;
    node->has_other_transform |= is_tag(tag, "lookat");
    if (is_tag(tag, "extra") || is_tag(tag, "/extra"))
        node->is_in_extra = *tag != '/' && !is_empty(tag);
    if (!node->is_in_extra)
        node->to_parent = transform_then(map, node->to_parent);
}

/* MeshLab writes Y_UP whichever way a model stands. Google's SketchUp wrote transparency for
 * opacity until version 7.1. */
static void read_tool(importer *im, const char *tool) {
    notes *n = im->notes;
    double version;
    im->head.lacks_up = text_after(tool, "VCGLib") != NULL;
    n->is_from_max = text_after(tool, "OpenCOLLADA for 3ds Max") || text_after(tool, "3dsMax");
    if (!(tool = text_after(tool, "Google SketchUp")))
        return;
    n->is_from_google = true;
    n->has_transparency_inverted = take_number(&tool, &version) && version < 7.1;
}

/* Assimp refuses a whole file for one image without a path, and misses the paths of version 1.5
 * unless their <ref> lies in some other element. */
static lambert_status end_image(importer *im, const char *tag) {
    const notes *n = im->notes;
    const char *path = n->image_path ? n->image_path : "(no file)";
    int length = (int)strcspn(path, "<\r\n");
    TRY(copy_until(im, tag - 1));
    return INSERT(im, "<init_from>%.*s</init_from><extra><ref>%.*s</ref></extra>", length, path,
                  length, path);
}

/* Only the file's first asset gives its unit and up axis. */
static void read_within_asset(importer *im, const char *tag) {
    notes *n = im->notes;
    const char *text = content_of(tag), *meter = find_attribute(tag, "meter");
    double unit_m;
    if (is_tag(tag, "unit") && meter && take_number(&meter, &unit_m))
        im->head.unit_m = unit_m;
    else if (is_tag(tag, "up_axis"))
        im->head.to_y_up = *text == 'X' ? transform_rotation(2, 90)
                                        : transform_rotation(0, *text == 'Z' ? -90 : 0);
    else if (is_tag(tag, "authoring_tool"))
        read_tool(im, text);
    n->has_asset = is_tag(tag, "/asset");
}

static lambert_status take_notes(importer *im, const char *tag) {
    notes *n = im->notes;
    element *open = &n->elements[n->open];
    const char *version = is_tag(tag, "COLLADA") ? find_attribute(tag, "version") : NULL;
    if (version && text_after(version, "1.") && is_digit(version[2]) && version[2] < '4')
        return REFUSE(im, "it is Collada %.3s; only 1.4 and 1.5 are read, so convert it", version);
    if (is_tag(tag, "skew"))
        return REFUSE(im, "it has a <skew>, which is not read; export its transforms as matrices");
    if (is_tag(tag, "geometry"))
        n->positions = find_positions(tag);
    else if (is_tag(tag, "/node") || is_tag(tag, "/geometry"))
        n->open = open->parent;
    else if (open->is_node)
        read_within_node(tag, open);
    else if (is_tag(tag, "image"))
        n->image_path = NULL;
    else if ((is_tag(tag, "init_from") || is_tag(tag, "ref")) && *content_of(tag) != '<')
        n->image_path = content_of(tag);
    else if (!n->has_asset)
        read_within_asset(im, tag);
    return LAMBERT_OK;
}

/* ---- Morphs ----
 * Assimp refuses a file that has one. So their controllers are left out of the copy, and whatever
 * refers to one gets its base geometry instead. */

static lambert_status copy_value(const importer *im, const char *value, const char **copy) {
    buffer text = {0};
    TRY(buffer_append(im->memory, &text, value, (size_t)value_length(value), im->error));
    *copy = text.bytes;
    return LAMBERT_OK;
}

/* Looks up an attribute's value, if there is one, after `skipped` characters. */
static lambert_status look_up(const importer *im, const name_table *table, const char *value,
                              size_t skipped, size_t *found) {
    const char *name = "";
    if (value)
        TRY(copy_value(im, value, &name));
    *found = *name ? names_find_exact(table, name + skipped) : NAME_MISSING;
    return LAMBERT_OK;
}

/* A morph's only array of floats holds its weights. */
static lambert_status list_morphs(importer *im) {
    notes *n = im->notes;
    const char *id = NULL, *source = NULL, *name;
    for (const char *tag = im->file.bytes; (tag = next_tag(tag)); tag = end_of(tag)) {
        if (is_tag(tag, "controller") || is_tag(tag, "/controller")) {
            id = find_attribute(tag, "id");
            source = NULL;
        } else if (is_tag(tag, "morph") && id && (source = find_attribute(tag, "source"))) {
            TRY(copy_value(im, id, &name));
            TRY(names_add(im->memory, &n->morphs, name, (size_t)(source - im->file.bytes),
                          im->error));
        } else if (is_tag(tag, "float_array") && source) {
            double weight;
            for (const char *text = content_of(tag); take_number(&text, &weight);)
                im->omits[OMITS_MORPHS] |= weight != 0;
        }
    }
    return LAMBERT_OK;
}

/* The source of the morph that an attribute names, after `skipped` characters; or NULL. */
static lambert_status find_morph(const importer *im, const char *value, size_t skipped,
                                 const char **source) {
    const notes *n = im->notes;
    size_t offset;
    TRY(look_up(im, &n->morphs, value, skipped, &offset));
    *source = offset == NAME_MISSING ? NULL : im->file.bytes + offset;
    return LAMBERT_OK;
}

static lambert_status bypass_morph(importer *im, const char *url) {
    const char *source;
    TRY(find_morph(im, url, strlen("#"), &source));
    if (!source)
        return LAMBERT_OK;
    TRY(skip_value(im, url));
    return INSERT(im, "%.*s", value_length(source), source);
}

/* ---- Skins ----
 * Assimp crashes on a skin that has weights for fewer vertices than its geometry. It also gives a
 * skin's bind shape matrix only as part of its bones, which are no use without a skeleton. */

static size_t count_of(const importer *im, const char *tag) {
    const char *count = tag ? find_attribute(tag, "count") : NULL;
    return count ? min_size(strtoul(count, NULL, 10), im->file.size) : 0;
}

static lambert_status list_skins(importer *im) {
    notes *n = im->notes;
    const char *name = "", *id;
    for (const char *tag = im->file.bytes; (tag = next_tag(tag)); tag = end_of(tag)) {
        if ((is_tag(tag, "geometry") || is_tag(tag, "controller")) &&
            (id = find_attribute(tag, "id")))
            TRY(copy_value(im, id, &name));
        if (is_tag(tag, "geometry"))
            TRY(names_add(im->memory, &n->vertex_counts, name,
                          count_of(im, find_positions(tag)) / 3, im->error));
        if (is_tag(tag, "bind_shape_matrix"))
            TRY(names_add(im->memory, &n->bind_shapes, name,
                          (size_t)(content_of(tag) - im->file.bytes), im->error));
    }
    return LAMBERT_OK;
}

static lambert_status note_bind_shape(importer *im, const char *url) {
    notes *n = im->notes;
    element *node = &n->elements[n->open];
    size_t offset;
    TRY(look_up(im, &n->bind_shapes, url, strlen("#"), &offset));
    if (offset == NAME_MISSING)
        return LAMBERT_OK;
    TRY(ALLOCATE(im->memory, node->bind_shape, 1, im->error));
    *node->bind_shape = read_matrix(im->file.bytes + offset);
    return LAMBERT_OK;
}

static lambert_status complete_weights(importer *im, const char *tag) {
    notes *n = im->notes;
    const char *value;
    size_t count;
    if (is_tag(tag, "skin")) {
        TRY(look_up(im, &n->vertex_counts, find_attribute(tag, "source"), strlen("#"), &count));
        n->unweighted = count == NAME_MISSING ? 0 : count;
    } else if (is_tag(tag, "vertex_weights") && (value = find_attribute(tag, "count"))) {
        count = count_of(im, tag);
        n->unweighted -= min_size(count, n->unweighted);
        TRY(skip_value(im, value));
        TRY(INSERT(im, "%zu", count + n->unweighted));
    } else if (is_tag(tag, "/vcount") || is_tag(tag, "/skin")) {
        TRY(copy_until(im, tag - 1));
        for (; n->unweighted > 0; n->unweighted--)
            TRY(INSERT(im, " 0"));
    }
    return LAMBERT_OK;
}

/* ---- The whole file ---- */

static lambert_status copy_tag(importer *im, const char *tag) {
    notes *n = im->notes;
    const char *morph;
    TRY(find_morph(im, is_tag(tag, "controller") ? find_attribute(tag, "id") : NULL, 0, &morph));
    if (morph) {
        TRY(copy_until(im, tag - 1));
        skip_until(n, "</controller");
        n->copied_to = end_of(n->copied_to);
        return LAMBERT_OK;
    }
    if (is_tag(tag, "node") || is_tag(tag, "geometry"))
        TRY(begin_element(im, tag));
    if (is_tag(tag, "instance_controller") || is_tag(tag, "skin"))
        TRY(bypass_morph(im, find_attribute(tag, is_tag(tag, "skin") ? "source" : "url")));
    if (is_tag(tag, "instance_controller"))
        TRY(note_bind_shape(im, find_attribute(tag, "url")));
    TRY(redirect_accessor(im, tag));
    TRY(complete_weights(im, tag));
    if (is_tag(tag, "ph") && !is_empty(tag))
        return restate_holes(im, tag);
    if (is_tag(tag, "/image"))
        TRY(end_image(im, tag));
    if (is_tag(tag, "/COLLADA")) {
        TRY(copy_until(im, tag - 1));
        TRY(INSERT(im, NO_MATERIAL));
    }
    TRY(copy_until(im, end_of(tag)));
    n->copied_to = content_of(tag); /* Assimp misreads most content that starts with a blank */
    if (tag == n->positions)
        return shift_positions(im, &n->elements[n->open].to_parent.origin);
    if (is_tag(tag, "color"))
        return restate_color(im);
    if ((is_tag(tag, "library_animations") || is_tag(tag, "library_animation_clips")) &&
        !is_empty(tag))
        skip_until(n, "</library_"); /* Assimp resamples animations, and can fail on them */
    return LAMBERT_OK;
}

static lambert_status amend(importer *im) {
    notes *n;
    TRY(ALLOCATE(im->memory, n, 1, im->error));
    TRY(APPEND(im->memory, n->elements, n->count, im->error,
               (element){.to_parent = transform_identity(), .has_other_transform = true}));
    TRY(text_convert_utf16(&im->file_memory, &im->file, im->error));
    im->notes = n;
    im->head.to_y_up = transform_identity();
    n->copied_to = im->file.bytes;
    TRY(list_morphs(im));
    TRY(list_skins(im));
    for (const char *tag; (tag = next_tag(n->copied_to));) {
        TRY(take_notes(im, tag));
        TRY(copy_tag(im, tag));
    }
    TRY(copy_until(im, im->file.bytes + im->file.size));
    im->file = n->copy;
    return LAMBERT_OK;
}

/* ---- Correcting Assimp's scene ---- */

static element *element_of(const notes *n, const char *name) {
    char *end;
    size_t number = strtoul(name, &end, 10);
    return &n->elements[*end == NUMBER_END && number < n->count ? number : 0];
}

static lambert_status correct_nodes(importer *im, bool **is_hidden) {
    TRY(ALLOCATE(im->memory, *is_hidden, im->head.node_count + 1, im->error));
    for (size_t i = 1; i <= im->head.node_count; i++) {
        import_node *node = &im->nodes[i];
        const element *noted = element_of(im->notes, node->name);
        const char *number_end = strchr(node->name, NUMBER_END);
        node->name = number_end ? number_end + 1 : node->name;
        node->to_parent = noted->has_other_transform ? node->to_parent : noted->to_parent;
        (*is_hidden)[i] = noted->is_hidden || (*is_hidden)[node->parent];
    }
    return LAMBERT_OK;
}

/* A geometry becomes one mesh for each material. If a later instance binds only some of those anew,
 * Assimp gives them the wrong faces, so all instances take the meshes of the first. */
static void correct_instances(importer *im, const bool *is_hidden) {
    const element *previous = NULL;
    import_instance *all = im->instances;
    for (size_t i = 0, twin = 0; i < im->head.instance_count; i++) {
        element *geometry = element_of(im->notes, im->scene->mMeshes[all[i].mesh]->mName.data);
        if (!geometry->first_instance)
            geometry->first_instance = i + 1;
        size_t first = geometry->first_instance - 1;
        bool continues =
            geometry == previous && all[i].node == all[i - 1].node &&
            all[twin + 1].node == all[first].node &&
            element_of(im->notes, im->scene->mMeshes[all[twin + 1].mesh]->mName.data) == geometry;
        twin = continues ? twin + 1 : first;
        all[i].mesh = all[twin].mesh;
        all[i].to_node = geometry->to_parent;
        all[i].bind_shape =
            element_of(im->notes, im->nodes[all[i].node].from->mName.data)->bind_shape;
        all[i].is_hidden = is_hidden[all[i].node];
        previous = geometry;
    }
}

/* Several exporters write 0 for opaque. Their files have invisible materials, and none that is
 * stated to be opaque. */
static bool looks_inverted(const importer *im) {
    bool has_invisible = false;
    for (const import_instance *i = im->instances; i < im->instances + im->head.instance_count;
         i++) {
        double opacity;
        if (!(im->scene->mMeshes[i->mesh]->mPrimitiveTypes &
              (aiPrimitiveType_TRIANGLE | aiPrimitiveType_POLYGON)) ||
            im->materials[i->material].map_names[MAP_OPACITY] ||
            !get_number(im->scene->mMaterials[i->material], AI_MATKEY_OPACITY, &opacity))
            continue;
        if (opacity == 1)
            return false;
        has_invisible |= opacity == 0;
    }
    return has_invisible;
}

/* Assimp makes up a grey of 0.4 for a missing <specular>, and for one that is a texture. The
 * specification takes a <blinn> shininess of up to 1 for a fraction of 128. SketchUp has no
 * highlights, and 3ds Max's exporters write its default of near white without the level, whose
 * default is 0. */
static void correct_highlight(const notes *n, double shading, import_material *to) {
    external_material *m = &to->record;
    bool is_near_white = lesser(m->specular.x, lesser(m->specular.y, m->specular.z)) > 0.89;
    if (!to->map_names[MAP_SPECULAR] && (n->is_from_google || (n->is_from_max && is_near_white)))
        m->specular = (vec3){0};
    if (same_vec(m->specular, (vec3){0.4F, 0.4F, 0.4F}) &&
        (to->map_names[MAP_SPECULAR] || m->exponent == 10))
        m->specular = to->map_names[MAP_SPECULAR] ? (vec3){1, 1, 1} : (vec3){0};
    if (shading == aiShadingMode_Blinn && m->exponent <= 1)
        m->exponent *= 128;
}

/* An unlit material, as of a scan, has its colour as its emission. */
static void correct_material(const notes *n, const struct aiMaterial *from, bool is_inverted,
                             import_material *to) {
    double shading = 0, opacity;
    if (is_inverted && get_number(from, AI_MATKEY_OPACITY, &opacity))
        to->record.opacity = 1 - opacity;
    get_number(from, AI_MATKEY_SHADING_MODEL, &shading);
    correct_highlight(n, shading, to);
    if (shading != aiShadingMode_NoShading || to->map_names[MAP_COLOR] ||
        vec_largest(to->record.emission) == 0)
        return;
    to->record.color = to->record.emission;
    to->record.emission = (vec3){0};
    to->record.maps[MAP_COLOR] = to->record.maps[MAP_EMISSION];
    to->map_names[MAP_COLOR] = to->map_names[MAP_EMISSION];
    to->map_names[MAP_EMISSION] = NULL;
}

/* Google's SketchUp may wind a triangle's back like its front, and tell them apart only by their
 * normals. */
static void wind_by_normals(const struct aiMesh *mesh) {
    for (size_t i = 0; mesh->mNormals && i < mesh->mNumFaces; i++) {
        unsigned *corners = mesh->mFaces[i].mIndices;
        if (mesh->mFaces[i].mNumIndices != 3)
            continue;
        unsigned a = corners[0], b = corners[1], c = corners[2];
        vec3 start = vec_of(mesh->mVertices[a]);
        vec3 front = vec_cross(vec_sub(vec_of(mesh->mVertices[b]), start),
                               vec_sub(vec_of(mesh->mVertices[c]), start));
        if (vec_dot(front, vec_of(mesh->mNormals[a])) < 0)
            memcpy(corners, (unsigned[]){a, c, b}, sizeof(unsigned[3]));
    }
}

static lambert_status correct(importer *im) {
    const notes *n = im->notes;
    bool *is_hidden, is_inverted = n->has_transparency_inverted || looks_inverted(im);
    TRY(correct_nodes(im, &is_hidden));
    correct_instances(im, is_hidden);
    for (size_t i = 0; i < im->head.material_count; i++)
        correct_material(n, im->scene->mMaterials[i], is_inverted, &im->materials[i]);
    for (size_t i = 0; i < im->scene->mNumMeshes; i++) {
        const struct aiMesh *mesh = im->scene->mMeshes[i];
        if (n->is_from_google)
            wind_by_normals(mesh);
        for (size_t k = 0; n->has_holes && k < mesh->mNumFaces; k++)
            TRY(bridge_holes(im, mesh, &mesh->mFaces[k]));
    }
    return LAMBERT_OK;
}

const import_format collada_format = {".dae", amend, correct, 0};
