/* Parses a .vox file: a header and a MAIN chunk, whose children are all the other chunks. */
#include "scene/voxels/vox.h"

#include "base/file.h"
#include "base/srgb.h"

#include <string.h>

/* ---- Fields ----
 * Reading past the end gives zeros and sets `overrun`, so that a chunk's reader checks once, after
 * its last field. */

typedef struct cursor {
    const char *next;
    size_t left;
    bool overrun;
} cursor;

/* Pairs of texts: a key and its value. */
typedef cursor dictionary;

/* The next `size` bytes; none, if there are fewer. */
static cursor take_bytes(cursor *from, size_t size) {
    from->overrun |= size > from->left;
    cursor taken = {.next = from->next, .left = from->overrun ? 0 : size};
    from->next += taken.left;
    from->left = from->overrun ? 0 : from->left - size;
    return taken;
}

static uint32_t take_uint32(cursor *from) {
    cursor field = take_bytes(from, 4);
    return field.left ? little_endian(field.next) : 0;
}

static float take_float(cursor *from) {
    uint32_t bits = take_uint32(from);
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

/* Reads a count of items; 0 if that many of at least `item_size` bytes would overrun. */
static size_t take_count(cursor *from, size_t item_size) {
    size_t count = take_uint32(from);
    from->overrun |= count > from->left / item_size;
    return from->overrun ? 0 : count;
}

static cursor take_text(cursor *from) {
    return take_bytes(from, take_uint32(from));
}

static dictionary take_dictionary(cursor *from) {
    size_t pair_count = take_count(from, 8);
    cursor pairs = *from;
    for (size_t i = 0; i < 2 * pair_count; i++)
        take_text(from);
    pairs.left = from->overrun ? 0 : pairs.left - from->left;
    return pairs;
}

static bool text_is(cursor text, const char *wanted) {
    return text.left == strlen(wanted) && memcmp(text.next, wanted, text.left) == 0;
}

static bool dictionary_find(dictionary entries, const char *key, cursor *value) {
    while (entries.left > 0) {
        bool found = text_is(take_text(&entries), key);
        *value = take_text(&entries);
        if (found)
            return true;
    }
    return false;
}

static bool dictionary_says(dictionary entries, const char *key, const char *value) {
    cursor found;
    return dictionary_find(entries, key, &found) && text_is(found, value);
}

/* Reads a key's value as `count` numbers, 3 at most, or returns false. An absent key leaves
 * `numbers` alone. */
static bool dictionary_numbers(dictionary entries, const char *key, double *numbers, size_t count) {
    cursor value;
    if (!dictionary_find(entries, key, &value))
        return true;
    char text[128] = "";
    number_field fields[3];
    if (value.left < sizeof text)
        memcpy(text, value.next, value.left);
    if (numbers_split(text, fields, COUNT_OF(fields)) != count)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!field_has_value(fields[i]))
            return false;
        numbers[i] = fields[i].value;
    }
    return true;
}

/* ---- Palette and materials ---- */

/* The top of the editor's power slider, whose steps are taken as factors of ten. */
#define FULL_POWER 4
#define MAX_LUMINANCE 1e12

/* MagicaVoxel's default palette: the colour cube from white down, without black; then ramps of red,
 * green, blue and grey. */
static vox_palette palette_default(void) {
    static const uint8_t ramp[] = {0xEE, 0xDD, 0xBB, 0xAA, 0x88, 0x77, 0x55, 0x44, 0x22, 0x11};
    vox_palette palette = {0};
    uint8_t(*entry)[3] = &palette.srgb[1];
    for (int code = 6 * 6 * 6 - 1; code > 0; code--, entry++)
        for (int channel = 0, place = 36; channel < 3; channel++, place /= 6)
            (*entry)[channel] = (uint8_t)(code / place % 6 * 0x33);
    for (int hue = 0; hue < 4; hue++)
        for (size_t step = 0; step < COUNT_OF(ramp); step++, entry++)
            for (int channel = 0; channel < 3; channel++)
                (*entry)[channel] = hue == channel || hue == 3 ? ramp[step] : 0;
    return palette;
}

/* The RGBA chunk starts with palette entry 1. */
static lambert_status read_rgba(vox_file *file, cursor *content) {
    for (int entry = 1; entry < VOX_COLORS; entry++) {
        cursor rgba = take_bytes(content, 4);
        memcpy(file->palette.srgb[entry], rgba.next, min_size(rgba.left, 3));
    }
    return LAMBERT_OK;
}

/* The editor also writes materials 0 and 256, which no voxel can have. */
static lambert_status set_emission(vox_file *file, uint32_t entry, double strength, double power) {
    double luminance = strength * pow(10, power);
    if (entry > VOX_COLORS)
        return FAIL_IN(file->source, "material %d is outside the palette", (int32_t)entry);
    if (!(luminance >= 0 && luminance <= MAX_LUMINANCE))
        return FAIL_IN(file->source, "the emission of material %u is negative, huge or NaN", entry);
    file->palette.luminance[entry % VOX_COLORS] = luminance;
    return LAMBERT_OK;
}

/* Older files call the strength a weight. Newer ones leave out what is 0. */
static lambert_status read_matl(vox_file *file, cursor *content) {
    uint32_t entry = take_uint32(content);
    dictionary properties = take_dictionary(content);
    double strength = 0, power = 0;
    if (dictionary_says(properties, "_type", "_emit") &&
        !(dictionary_numbers(properties, "_weight", &strength, 1) &&
          dictionary_numbers(properties, "_emit", &strength, 1) &&
          dictionary_numbers(properties, "_flux", &power, 1)))
        return FAIL_IN(file->source, "the emission of material %u is not a number", entry);
    double transparency = 0;
    dictionary_numbers(properties, "_trans", &transparency, 1);
    file->palette.passes_light[entry % VOX_COLORS] =
        dictionary_says(properties, "_type", "_glass") ||
        dictionary_says(properties, "_type", "_media") ||
        (dictionary_says(properties, "_type", "_blend") && transparency > 0);
    return set_emission(file, entry, strength, power);
}

/* MATT is the oldest material chunk: a bit for each property that follows, as a fraction of its
 * slider. */
static lambert_status read_matt(vox_file *file, cursor *content) {
    enum { GLASS = 2, EMISSIVE = 3, POWER_BIT = 5 };
    uint32_t entry = take_uint32(content), type = take_uint32(content);
    double weight = take_float(content), fraction = 0;
    uint32_t present = take_uint32(content);
    file->palette.passes_light[entry % VOX_COLORS] = type == GLASS;
    if (type != EMISSIVE)
        return set_emission(file, entry, 0, 0);
    for (unsigned bit = 0; bit <= POWER_BIT; bit++)
        fraction = present >> bit & 1U ? take_float(content) : 0;
    return set_emission(file, entry, weight, fraction * FULL_POWER);
}

lambert_status palette_to_materials(arena *owner, const vox_file *file, model *result) {
    lambert_error *error = file->source->error;
    result->material_count = VOX_COLORS;
    TRY(ALLOCATE(owner, result->materials, VOX_COLORS, error));
    for (int entry = 1; entry < VOX_COLORS; entry++) {
        const uint8_t *srgb = file->palette.srgb[entry];
        vec3 color = {srgb_to_linear(srgb[0] / 255.0), srgb_to_linear(srgb[1] / 255.0),
                      srgb_to_linear(srgb[2] / 255.0)};
        buffer name = {0};
        TRY(buffer_print(owner, &name, error, "palette%d", entry));
        result->materials[entry] =
            (model_material){.name = name.bytes,
                             .has_color = true,
                             .reflectance = color,
                             .emission = vec_scale(color, file->palette.luminance[entry])};
    }
    return LAMBERT_OK;
}

/* ---- Scene graph ---- */

static bool is_hidden(dictionary attributes) {
    return dictionary_says(attributes, "_hidden", "1");
}

/* Reads what all nodes start with. */
static lambert_status add_node(vox_file *file, cursor *content, vox_node **node) {
    TRY(RESERVE(file->source->memory, file->nodes, file->node_count + 1, file->source->error));
    *node = &file->nodes[file->node_count++];
    **node = (vox_node){
        .id = take_uint32(content), .layer = NO_LAYER, .to_parent = transform_identity()};
    (*node)->hidden = is_hidden(take_dictionary(content));
    return LAMBERT_OK;
}

static lambert_status take_children(const vox_file *file, cursor *content, size_t count,
                                    vox_node *node) {
    node->child_count = count;
    TRY(ALLOCATE(file->source->memory, node->children, count, file->source->error));
    for (size_t i = 0; i < count; i++)
        node->children[i] = take_uint32(content);
    return LAMBERT_OK;
}

/* Of the keys of an animation, which come in any order, the earliest counts. */
static bool is_earliest(dictionary key, double *earliest) {
    double frame = 0;
    dictionary_numbers(key, "_f", &frame, 1);
    bool earlier = frame < *earliest;
    *earliest = lesser(frame, *earliest);
    return earlier;
}

/* Each row of the matrix has one entry. Bits 0 to 3 give the columns of the first two, and bits 4
 * to 6 the signs of all three. Half of these matrices mirror. */
static bool decode_rotation(double code, transform *map) {
    if (!(code >= 0 && code < 128 && code == floor(code)))
        return false;
    unsigned bits = (unsigned)code, first = bits & 3U, second = bits >> 2 & 3U;
    if (first == 3 || second == 3 || first == second)
        return false;
    vec3 columns[3];
    columns[first] = (vec3){bits & 16U ? -1 : 1, 0, 0};
    columns[second] = (vec3){0, bits & 32U ? -1 : 1, 0};
    columns[3 - first - second] = (vec3){0, 0, bits & 64U ? -1 : 1};
    *map = (transform){.x = columns[0], .y = columns[1], .z = columns[2]};
    return true;
}

static lambert_status read_pose(const vox_file *file, dictionary key, vox_node *node) {
    enum { UNTURNED = 4 };
    double rotation = UNTURNED, shift[3] = {0};
    if (!dictionary_numbers(key, "_r", &rotation, 1) ||
        !decode_rotation(rotation, &node->to_parent))
        return FAIL_IN(file->source, "the rotation of node %u is none of the 48 possible ones",
                       node->id);
    bool readable = dictionary_numbers(key, "_t", shift, 3);
    node->to_parent.origin = vec_load(shift);
    if (!readable || vec_largest(node->to_parent.origin) > INT32_MAX)
        return FAIL_IN(file->source, "the translation of node %u is not three 32-bit numbers",
                       node->id);
    return LAMBERT_OK;
}

static lambert_status read_ntrn(vox_file *file, cursor *content) {
    vox_node *node;
    TRY(add_node(file, content, &node));
    TRY(take_children(file, content, 1, node));
    take_uint32(content); /* reserved */
    node->layer = take_uint32(content);
    double earliest = HUGE_VAL;
    for (size_t keys = take_count(content, 4); keys > 0; keys--) {
        dictionary key = take_dictionary(content);
        if (is_earliest(key, &earliest))
            TRY(read_pose(file, key, node));
    }
    return LAMBERT_OK;
}

static lambert_status read_ngrp(vox_file *file, cursor *content) {
    vox_node *node;
    TRY(add_node(file, content, &node));
    return take_children(file, content, take_count(content, 4), node);
}

static lambert_status read_nshp(vox_file *file, cursor *content) {
    vox_node *node;
    TRY(add_node(file, content, &node));
    double earliest = HUGE_VAL;
    for (size_t keys = take_count(content, 8); keys > 0; keys--) {
        uint32_t block = take_uint32(content);
        if (is_earliest(take_dictionary(content), &earliest))
            node->block = block;
        node->is_shape = true;
    }
    return LAMBERT_OK;
}

static lambert_status read_layr(vox_file *file, cursor *content) {
    uint32_t layer = take_uint32(content);
    if (!is_hidden(take_dictionary(content)) || layer == NO_LAYER)
        return LAMBERT_OK;
    return APPEND(file->source->memory, file->hidden_layers, file->hidden_layer_count,
                  file->source->error, layer);
}

/* ---- Voxel blocks, and the file as a whole ---- */

enum { ID_SIZE = 4 };

typedef struct chunk {
    char id[ID_SIZE + 1]; /* printable */
    size_t offset;
    cursor content, children;
} chunk;

/* A block has its size from a SIZE chunk, and waits for the XYZI chunk that follows it. */
static vox_block *waiting_block(const vox_file *file) {
    vox_block *last = file->block_count > 0 ? &file->blocks[file->block_count - 1] : NULL;
    return last && !last->voxels ? last : NULL;
}

static lambert_status check_none_waits(const vox_file *file) {
    if (waiting_block(file))
        return FAIL_IN(file->source, "model %zu has a SIZE chunk but no XYZI chunk",
                       file->block_count - 1);
    return LAMBERT_OK;
}

static lambert_status read_size(vox_file *file, cursor *content) {
    const model_source *source = file->source;
    TRY(check_none_waits(file));
    vox_block block = {0};
    for (int axis = 0; axis < 3; axis++) {
        block.size[axis] = take_uint32(content);
        if (block.size[axis] > VOX_MAX_SIDE)
            return FAIL_IN(source, "model %zu has a size of %d in %c; it must be from 0 to %d",
                           file->block_count, (int32_t)block.size[axis], "xyz"[axis], VOX_MAX_SIDE);
    }
    return APPEND(source->memory, file->blocks, file->block_count, source->error, block);
}

static lambert_status read_xyzi(vox_file *file, cursor *content) {
    const model_source *source = file->source;
    vox_block *block = waiting_block(file);
    if (!block)
        return FAIL_IN(source, "an XYZI chunk has no SIZE chunk before it");
    block->voxel_count = take_uint32(content);
    block->voxels = (const voxel *)content->next;
    if (content->left != block->voxel_count * sizeof(voxel))
        return FAIL_IN(source, "model %zu claims %zu voxels, but its XYZI chunk holds %zu",
                       file->block_count - 1, block->voxel_count, content->left / sizeof(voxel));
    const uint32_t *size = block->size;
    for (const voxel *v = block->voxels; v < block->voxels + block->voxel_count; v++) {
        file->colorless_count += v->color == 0;
        if (v->at[0] >= size[0] || v->at[1] >= size[1] || v->at[2] >= size[2])
            return FAIL_IN(source, "model %zu has a voxel at %d %d %d, outside its size %u %u %u",
                           file->block_count - 1, v->at[0], v->at[1], v->at[2], size[0], size[1],
                           size[2]);
    }
    return LAMBERT_OK;
}

static lambert_status take_chunk(const vox_file *file, cursor *from, chunk *taken) {
    const model_source *source = file->source;
    *taken = (chunk){.offset = (size_t)(from->next - file->bytes.bytes)};
    cursor id = take_bytes(from, ID_SIZE);
    size_t content_size = take_uint32(from), children_size = take_uint32(from), left = from->left;
    if (from->overrun)
        return FAIL_IN(source, "it is cut short in the header of a chunk at byte %zu",
                       taken->offset);
    for (int i = 0; i < ID_SIZE; i++)
        taken->id[i] = (char)(id.next[i] >= ' ' && id.next[i] <= '~' ? id.next[i] : '?');
    taken->content = take_bytes(from, content_size);
    taken->children = take_bytes(from, children_size);
    if (from->overrun)
        return FAIL_IN(
            source, "it is cut short: the %s chunk at byte %zu needs %zu bytes, and %zu are left",
            taken->id, taken->offset, content_size + children_size, left);
    return LAMBERT_OK;
}

/* The chunks that are skipped hold cameras, render settings, notes and the order in which the
 * editor shows the palette. */
static lambert_status read_chunk(vox_file *file, chunk *c) {
    static const struct {
        const char *id;
        lambert_status (*read)(vox_file *file, cursor *content);
    } readers[] = {
        {"SIZE", read_size}, {"XYZI", read_xyzi}, {"RGBA", read_rgba},
        {"MATL", read_matl}, {"MATT", read_matt}, {"nTRN", read_ntrn},
        {"nGRP", read_ngrp}, {"nSHP", read_nshp}, {"LAYR", read_layr},
    };
    lambert_status status = LAMBERT_OK;
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (strcmp(readers[i].id, c->id) == 0)
            status = readers[i].read(file, &c->content);
    if (c->content.overrun)
        return FAIL_IN(file->source, "the %s chunk at byte %zu is too short for what it declares",
                       c->id, c->offset);
    return status;
}

static lambert_status take_main_chunk(vox_file *file, chunk *main_chunk) {
    const model_source *source = file->source;
    TRY(file_read(source->memory, source->path, SIZE_MAX, &file->bytes, source->error));
    cursor all = {.next = file->bytes.bytes, .left = file->bytes.size};
    if (strncmp(all.next, "VOX ", ID_SIZE) != 0)
        return FAIL_IN(source, "it does not start with \"VOX \", so it is no MagicaVoxel file");
    take_bytes(&all, ID_SIZE);
    uint32_t version = take_uint32(&all);
    if (!all.overrun && version != 150 && version != 200)
        return FAIL_IN(source, "it is of version %u; only 150 and 200 can be read", version);
    TRY(take_chunk(file, &all, main_chunk));
    if (strcmp(main_chunk->id, "MAIN") != 0)
        return FAIL_IN(source, "its first chunk is %s, not MAIN", main_chunk->id);
    if (all.left > 0)
        report_warning(source->listener, "%s: %zu bytes after the MAIN chunk are ignored",
                       source->path, all.left);
    return LAMBERT_OK;
}

lambert_status chunks_read(vox_file *file) {
    const model_source *source = file->source;
    file->palette = palette_default();
    chunk main_chunk, child;
    size_t declared_blocks = 0;
    TRY(take_main_chunk(file, &main_chunk));
    while (main_chunk.children.left > 0) {
        TRY(take_chunk(file, &main_chunk.children, &child));
        if (strcmp(child.id, "PACK") == 0)
            declared_blocks = take_uint32(&child.content);
        TRY(read_chunk(file, &child));
    }
    TRY(check_none_waits(file));
    if (file->colorless_count > 0)
        report_warning(source->listener, "%s: %zu voxels have colour 0, and are taken as empty",
                       source->path, file->colorless_count);
    if (file->block_count < declared_blocks)
        return FAIL_IN(source, "its PACK chunk claims %zu models, but there are %zu",
                       declared_blocks, file->block_count);
    return file->block_count > 0 ? LAMBERT_OK : FAIL_IN(source, "it has no models");
}
