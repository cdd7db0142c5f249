/* Reads STL, binary or text. The facets' normals are ignored: the order of the corners says which
 * side is the front. */
#include "scene/model/builder.h"
#include "scene/model/scanner.h"

#include <string.h>

enum { TITLE_BYTES = 80, HEADER_BYTES = 84, NORMAL_BYTES = 12, FACET_BYTES = 50 };
enum { TOP_BIT = 0x8000 };

typedef struct stl_file {
    const model_source *source;
    scanner *s;
    model_builder builder;
} stl_file;

/* STL repeats a vertex in each of its facets, so a hash of the position finds it again. Facets that
 * share one mostly lie close together in the file, so the keys are few enough to stay in the cache.
 */
static lambert_status add_corner(stl_file *file, vec3 position, const color4 *color) {
    uint64_t bits[3], hash = 0;
    memcpy(bits, &position, sizeof bits);
    for (int i = 0; i < 3; i++)
        hash = (hash ^ bits[i] ^ (hash ^ bits[i]) >> 32) * 0x9E3779B97F4A7C15U;
    return model_add_corner(&file->builder, &(face_corner){hash >> 48, &position, .color = color});
}

/* The first occurrence of a word within some bytes, or NULL. */
static const char *find_word(const char *bytes, size_t size, const char *word) {
    for (size_t i = 0; i + strlen(word) <= size; i++)
        if (text_after(bytes + i, word))
            return bytes + i;
    return NULL;
}

/* Binary files may start with "solid" too, but their count of facets holds a control character. So
 * may the name of a text's solid. */
static bool is_text(scanner *s) {
    const char *head = scan_ahead(s);
    if (s->filled > HEADER_BYTES &&
        find_word(head + HEADER_BYTES, min_size(s->filled, 512) - HEADER_BYTES, "vertex "))
        return true;
    for (size_t i = 0; i < min_size(s->filled, HEADER_BYTES); i++)
        if ((unsigned char)head[i] < '\t')
            return false;
    return true;
}

/* ---- Binary ---- */

/* The count in the header, unless the file's size is exactly that of another: programs that write
 * as they go leave the count at 0, or at that of their first part. */
static size_t count_facets(scanner *s) {
    if (s->size < HEADER_BYTES + FACET_BYTES)
        return 0;
    size_t stated = little_endian(s->block + TITLE_BYTES), body = s->size - HEADER_BYTES;
    return body % FACET_BYTES == 0 || stated == 0 ? body / FACET_BYTES : stated;
}

/* A facet ends in 16 bits, which two conventions use for a colour of 5 bits a channel. */
typedef struct stl_palette {
    bool is_magics; /* Materialise Magics: red is lowest, and a clear top bit marks a colour */
    color4 whole;   /* Magics: the colour of the other facets */
    bool has_alpha; /* Magics: of partial opacity; exporters write 0, 255 or a blank for none */
    bool has_black; /* VisCAM: the top bit alone is a colour */
} stl_palette;

static stl_palette read_palette(const char *title) {
    const char *tag = find_word(title, TITLE_BYTES - 3, "COLOR=");
    if (!tag)
        return (stl_palette){0};
    const unsigned char *rgb = (const unsigned char *)tag + strlen("COLOR=");
    return (stl_palette){true,
                         {(float)rgb[0] / 255, (float)rgb[1] / 255, (float)rgb[2] / 255, 1},
                         .has_alpha = !strchr(" \xFF", rgb[3])};
}

/* VisCAM's convention has blue lowest, and a set top bit marks a colour. Bits that are all clear or
 * all set are mere filling. So is the top bit alone, which is Magics' mark for no colour, unless
 * the file has colours. */
static bool read_color(const stl_palette *palette, unsigned bits, color4 *color) {
    float low = (float)(bits & 31) / 31, high = (float)(bits >> 10 & 31) / 31;
    float green = (float)(bits >> 5 & 31) / 31;
    if (!palette->is_magics) {
        *color = (color4){high, green, low, 1};
        return bits == TOP_BIT ? palette->has_black : bits > TOP_BIT && bits != UINT16_MAX;
    }
    *color = bits >> 15 || bits == 0 ? palette->whole : (color4){low, green, high, 1};
    return true;
}

static unsigned color_bits(const char *facet) {
    return (unsigned)unsigned_at(facet + FACET_BYTES - 2, 2);
}

/* Goes by the first facet whose bits are not the top one alone. */
static bool has_colors(scanner *s, const stl_palette *palette) {
    color4 color;
    for (scan_seek(s, HEADER_BYTES);; s->next += FACET_BYTES) {
        const char *facet = scan_ahead(s);
        if (s->filled - s->next < FACET_BYTES)
            return false;
        if (color_bits(facet) != TOP_BIT)
            return read_color(palette, color_bits(facet), &color);
    }
}

static vec3 position_at(const char *bytes) {
    return (vec3){little_endian_float(bytes), little_endian_float(bytes + 4),
                  little_endian_float(bytes + 8)};
}

static lambert_status read_binary(stl_file *file) {
    const model_source *source = file->source;
    scanner *s = file->s;
    if (text_is_utf16(s->block))
        return FAIL_IN(source, NOT_UTF8);
    size_t stated = s->size < HEADER_BYTES ? 0 : little_endian(s->block + TITLE_BYTES);
    size_t count = count_facets(s), needed = HEADER_BYTES + FACET_BYTES * (count ? count : stated);
    if (s->size < needed)
        return FAIL_IN(source, "it is cut short: it has %zu bytes of %zu", (size_t)s->size, needed);
    if (stated > count)
        report_warning(source->listener, "%s: it has %zu facets of %zu, and may be cut short",
                       source->path, count, stated);
    stl_palette palette = read_palette(s->block);
    if (palette.has_alpha)
        TRY(source_leave_out(source, "the alpha of COLOR="));
    palette.has_black = has_colors(s, &palette);
    scan_seek(s, HEADER_BYTES);
    for (size_t i = 0; i < count; i++) {
        const char *facet = scan_ahead(s);
        if (s->filled - s->next < FACET_BYTES)
            return FAIL_IN(source, "it is cut short at facet %zu of %zu", i + 1, count);
        color4 color;
        bool has_color = read_color(&palette, color_bits(facet), &color);
        for (const char *at = facet + NORMAL_BYTES; at + 12 < facet + FACET_BYTES; at += 12)
            TRY(add_corner(file, position_at(at), has_color ? &color : NULL));
        TRY(model_end_face(&file->builder));
        s->next += FACET_BYTES;
    }
    return LAMBERT_OK;
}

/* ---- Text ---- */

/* Copies the rest of the line, up to a word that starts with `stop`: a file may be one line. */
static void take_text(scanner *s, const char *stop, char text[SCAN_AHEAD_BYTES]) {
    const char *start = scan_blanks(s), *end = start;
    for (; end < start + SCAN_AHEAD_BYTES - 1 && *end && *end != '\n' && *end != '\r'; end++)
        if (is_letter(*end) && (end == start || is_blank(end[-1])) &&
            (text_after(end, stop) || text_after(end, "endloop")))
            break;
    memcpy(text, start, (size_t)(end - start));
    text[end - start] = '\0';
    text_normalise(text);
    s->next += (size_t)(end - start);
}

/* Reads the name after "solid", or passes over that after "endsolid". */
static lambert_status read_solid(stl_file *file, bool begins) {
    char text[SCAN_AHEAD_BYTES];
    take_text(file->s, "facet normal", text);
    if (!begins)
        return LAMBERT_OK;
    const char *name = text_trim(text);
    size_t node;
    TRY(model_add_node(&file->builder, (model_node){*name ? name : NULL, 0, transform_identity()},
                       &node));
    return model_begin_part(&file->builder, node, 0);
}

static lambert_status read_vertex(stl_file *file) {
    char text[SCAN_AHEAD_BYTES];
    take_text(file->s, "vertex", text);
    vec3 position;
    TRY(source_read_triple(&(line_reader){file->source->path, .number = file->s->line}, text, false,
                           &position, file->source->error));
    return add_corner(file, position, NULL);
}

static lambert_status end_facet(stl_file *file) {
    size_t corners = file->builder.corner_count;
    if (corners == 1 || corners == 2)
        return FAIL_IN_FILE(file->source->error, file->source->path, file->s->line,
                            "a facet needs 3 corners, but has %zu", corners);
    return corners > 0 ? model_end_face(&file->builder) : LAMBERT_OK;
}

/* Takes the next word of any line. A NUL in a solid's name does not end the text. */
static bool next_word(scanner *s, char word[SCAN_WORD_BYTES]) {
    while (!scan_word(s, word)) {
        if (!scan_next_line(s) && !scan_has_more(s))
            return false;
        s->next += s->block[s->next] == '\0';
    }
    return true;
}

/* Any word after its vertices ends a facet, however "endloop" is spelt. */
static lambert_status read_text(stl_file *file) {
    scanner *s = file->s;
    bool in_solid = false, follows_end = false;
    scan_seek(s, text_after(s->block, "\uFEFF") ? strlen("\uFEFF") : 0);
    file->builder.result->has_double_positions = true;
    for (char word[SCAN_WORD_BYTES]; next_word(s, word); follows_end = strcmp(word, "end") == 0) {
        if (strcmp(word, "vertex") == 0) {
            TRY(read_vertex(file));
            continue;
        }
        TRY(end_facet(file));
        const char *solid = text_after(word, "end");
        if (strcmp(solid ? solid + (*solid == '_') : word, "solid") != 0)
            continue;
        in_solid = !solid && !follows_end;
        TRY(read_solid(file, in_solid));
    }
    if (in_solid)
        return FAIL_IN_FILE(file->source->error, file->source->path, s->line,
                            "it is cut short: \"endsolid\" is missing");
    return end_facet(file);
}

/* ---- Both ---- */

size_t precount_stl(const model_source *source, scanner *s) {
    (void)source;
    if (!is_text(s))
        return min_size(count_facets(s), s->size / FACET_BYTES);
    size_t vertices = 0;
    char word[SCAN_WORD_BYTES];
    do {
        vertices += scan_word(s, word) && strcmp(word, "vertex") == 0;
    } while (vertices / 3 <= MAX_TRIANGLES && scan_next_line(s));
    return vertices / 3;
}

static lambert_status read_file(const model_source *source, scanner *s, model *result) {
    stl_file file = {source, s, {source, .result = result}};
    TRY(ALLOCATE(source->owner, result->materials, ++result->material_count, source->error));
    TRY(model_begin_part(&file.builder, 0, 0));
    TRY(is_text(s) ? read_text(&file) : read_binary(&file));
    return model_finish(&file.builder);
}

lambert_status stl_read(const model_source *source, model *result) {
    return scan_file(source, result, read_file);
}
