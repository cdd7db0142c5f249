/* Copies a Collada file tag by tag, and restates what Assimp would misread. */
#include "importer/collada/notes.h"
#include "importer/collada/xml.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Assimp gives faces without a material the one whose id sorts first. */
#define NO_MATERIAL                                                                                \
    "<library_effects><effect id='!'/></library_effects><library_materials><material id='!' "      \
    "name='" AI_DEFAULT_MATERIAL_NAME                                                              \
    "'><instance_effect url='#!'/></material></library_materials>"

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
    scan_numbers(n->copied_to, first, 3);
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
    scan_numbers(text, m, COUNT_OF(m));
    return (transform){
        {m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}, {m[3], m[7], m[11]}};
}

/* A node's last transform is applied first. Maya and 3ds Max mark hidden nodes in extensions. */
static void read_within_node(const char *tag, element *node) {
    double m[4] = {0};
    transform map = transform_identity();
    scan_numbers(content_of(tag), m, COUNT_OF(m));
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

/* A library of geometries may have no scene, which Assimp refuses. Shows each geometry once. */
static lambert_status supply_scene(importer *im) {
    TRY(INSERT(im, "<library_visual_scenes><visual_scene id='!'>"));
    const char *id;
    for (const char *tag = im->file.bytes; (tag = next_tag(tag)); tag = end_of(tag))
        if (is_tag(tag, "geometry") && (id = find_attribute(tag, "id")))
            TRY(INSERT(im, "<node name=%c%.*s%c><instance_geometry url=%c#%.*s%c/></node>", id[-1],
                       value_length(id), id, id[-1], id[-1], value_length(id), id, id[-1]));
    return INSERT(im, "</visual_scene></library_visual_scenes>"
                      "<scene><instance_visual_scene url='#!'/></scene>");
}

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
        if (!n->has_scene)
            TRY(supply_scene(im));
    }
    if (is_tag(tag, "scene") && !is_empty(tag) && !n->has_scene) {
        TRY(copy_until(im, end_of(tag)));
        skip_until(n, "</scene");
        return LAMBERT_OK;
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

lambert_status collada_amend(importer *im) {
    notes *n;
    TRY(ALLOCATE(im->memory, n, 1, im->error));
    TRY(APPEND(im->memory, n->elements, n->count, im->error,
               (element){.to_parent = transform_identity(), .has_other_transform = true}));
    TRY(text_convert_utf16(&im->file_memory, &im->file, im->error));
    TRY(collada_upgrade(im));
    im->notes = n;
    im->head.to_y_up = transform_identity();
    n->copied_to = im->file.bytes;
    n->has_scene = strstr(im->file.bytes, "<visual_scene") != NULL;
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
