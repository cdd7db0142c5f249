#include "scene/model/fbx.h"

#include "base/file.h"
#include "scene/model/scanner.h"

#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

/* ---- The binary form ----
 * A record holds its end offset, the number and size of its values, its name, its values and nested
 * records. A value starts with its type. */

#define SIGNATURE "Kaydara FBX Binary"

enum { BYTE_ORDER_OFFSET = 22, HEADER_BYTES = 27, FIRST_WIDE_VERSION = 7500 };

static void set_name(fbx_reader *r, const char *name, size_t length) {
    length = min_size(length, sizeof r->name - 1);
    memcpy(r->name, name, length);
    r->name[length] = '\0';
}

static bool next_binary_record(fbx_reader *r) {
    size_t head_bytes = 3 * r->width + 1, size = (size_t)(r->end - r->start);
    for (const char *head = r->values_end; (size_t)(r->end - head) >= head_bytes;) {
        while (r->open_count > 0 && head >= r->ends[r->open_count - 1])
            r->open_count--;
        uint64_t end = unsigned_at(head, r->width), length = unsigned_at(head + head_bytes - 1, 1);
        uint64_t value_bytes = unsigned_at(head + 2 * r->width, r->width);
        uint64_t values = (size_t)(head - r->start) + head_bytes + length;
        if (end == 0 && r->open_count > 0) { /* a null record closes a list */
            head += head_bytes;
            continue;
        }
        if (end > size || end < values || value_bytes > end - values)
            break;
        set_name(r, head + head_bytes, length);
        r->next = r->start + values;
        r->depth = r->open_count + 1;
        bool enters = r->open_count < FBX_MAX_DEPTH;
        r->values_end = enters ? r->next + value_bytes : r->start + end;
        if (enters)
            r->ends[r->open_count++] = r->start + end;
        return true;
    }
    return false;
}

static fbx_value next_binary_value(fbx_reader *r) {
    size_t left = (size_t)(r->values_end - r->next);
    char type = left > 0 ? *r->next : '\0';
    bool is_array = type >= 'a';
    size_t head_bytes = is_array ? 13 : type == 'S' || type == 'R' ? 5 : 1;
    if (left < head_bytes)
        return (fbx_value){0};
    fbx_value value = {type, r->next + head_bytes,
                       .count = is_array ? unsigned_at(r->next + 1, 4) : 0,
                       .is_deflated = is_array && unsigned_at(r->next + 5, 4)};
    value.size = head_bytes > 1               ? unsigned_at(value.bytes - 4, 4)
                 : type == 'D' || type == 'L' ? 8
                 : type == 'F' || type == 'I' ? 4
                 : type == 'Y'                ? 2
                                              : 1;
    if (value.size > left - head_bytes)
        return (fbx_value){0};
    r->next = value.bytes + value.size;
    return value;
}

/* ---- The text form ----
 * A record is `Name: value, "value" { nested records }`, and a semicolon starts a comment. */

static const char *skip_to(const fbx_reader *r, const char *from, char mark) {
    const char *found = memchr(from, mark, (size_t)(r->end - from));
    return found ? found : r->end;
}

static bool is_gap(char c) {
    return (unsigned char)c <= ' ' || c == ',';
}

/* Stops before a brace, or before the next record's name. */
static fbx_value next_text_value(fbx_reader *r) {
    while (r->next < r->end && (is_gap(*r->next) || *r->next == ';'))
        r->next = *r->next == ';' ? skip_to(r, r->next, '\n') : r->next + 1;
    const char *start = r->next, *end = start;
    if (start < r->end && *start == '"') {
        end = skip_to(r, ++start, '"');
        r->next = end + (end < r->end);
        return (fbx_value){'S', start, .size = (size_t)(end - start)};
    }
    while (end < r->end && !is_gap(*end) && *end != ':' && *end != '{' && *end != '}')
        end++;
    if (end == start || (end < r->end && *end == ':'))
        return (fbx_value){0};
    r->next = end;
    return (fbx_value){'T', start, .size = (size_t)(end - start)};
}

static bool next_text_record(fbx_reader *r) {
    if (strcmp(r->name, "a") == 0) /* an array, which may be long */
        r->next = skip_to(r, r->next, '}');
    for (;; r->next++) {
        while (next_text_value(r).type)
            continue;
        if (r->next == r->end)
            return false;
        if (*r->next == '{')
            r->open_count++;
        else if (*r->next == '}')
            r->open_count -= r->open_count > 0;
        else
            break;
    }
    const char *colon = skip_to(r, r->next, ':');
    set_name(r, r->next, (size_t)(colon - r->next));
    r->next = colon + 1;
    r->depth = r->open_count + 1;
    return true;
}

/* ---- Either form ---- */

fbx_reader fbx_open(const char *bytes, size_t size) {
    fbx_reader r = {bytes, bytes, .end = bytes + size};
    if (size < HEADER_BYTES || memcmp(bytes, SIGNATURE, strlen(SIGNATURE)) != 0)
        return r;
    r.is_big_endian = bytes[BYTE_ORDER_OFFSET] == 1;
    r.version = (uint32_t)unsigned_at(bytes + BYTE_ORDER_OFFSET + 1, 4);
    r.width = r.version < FIRST_WIDE_VERSION ? 4 : 8;
    r.next = r.values_end = r.is_big_endian ? r.end : bytes + HEADER_BYTES;
    return r;
}

bool fbx_next_record(fbx_reader *r) {
    return r->width ? next_binary_record(r) : next_text_record(r);
}

fbx_value fbx_next_value(fbx_reader *r) {
    return r->width ? next_binary_value(r) : next_text_value(r);
}

bool fbx_enter_array(fbx_reader *r) {
    return r->width || (next_text_record(r) && strcmp(r->name, "a") == 0);
}

bool fbx_is_record(const fbx_reader *r, size_t depth, const char *name) {
    return r->depth == depth && strcmp(r->name, name) == 0;
}

bool fbx_is_text(fbx_value value, const char *text) {
    return value.type == 'S' && value.size == strlen(text) &&
           memcmp(value.bytes, text, value.size) == 0;
}

int64_t fbx_integer(fbx_value value) {
    if (value.type == 'T') {
        char text[24] = "";
        return strtoll(memcpy(text, value.bytes, min_size(value.size, sizeof text - 1)), NULL, 10);
    }
    if (value.type == 'I')
        return (int32_t)unsigned_at(value.bytes, value.size);
    return value.type && strchr("LYC", value.type) ? (int64_t)unsigned_at(value.bytes, value.size)
                                                   : 0;
}

/* ---- Counting triangles ----
 * Each geometry lists its corners, with the last of a face negative. Connections then tie a
 * geometry to each model that shows it. In version 6 each model lists its own. */

typedef struct geometry {
    int64_t id;
    size_t triangles, open_corners;
} geometry;

static void add_corner(geometry *g, bool is_last) {
    g->triangles += g->open_corners >= 2;
    g->open_corners = is_last ? 0 : g->open_corners + 1;
}

/* The sign of a 32-bit corner is in its last byte. */
static void add_corners(geometry *g, const char *bytes, size_t size) {
    for (size_t i = 3; i < size && g->triangles <= MAX_TRIANGLES; i += 4)
        add_corner(g, bytes[i] & 0x80);
}

static void add_deflated_corners(geometry *g, fbx_value array) {
    char plain[1 << 15];
    z_stream z = {.next_in = (const Bytef *)array.bytes, .avail_in = (uInt)array.size};
    for (int state = inflateInit(&z); state == Z_OK && g->triangles <= MAX_TRIANGLES;) {
        z.next_out = (Bytef *)plain;
        z.avail_out = sizeof plain;
        state = inflate(&z, Z_NO_FLUSH);
        add_corners(g, plain, sizeof plain - z.avail_out);
    }
    inflateEnd(&z);
}

static void count_corners(geometry *g, fbx_reader *r) {
    for (fbx_value v; g->triangles <= MAX_TRIANGLES && (v = fbx_next_value(r)).type;)
        if (v.type == 'T' || v.type == 'I')
            add_corner(g, v.type == 'T' ? *v.bytes == '-' : fbx_integer(v) < 0);
        else if (v.type == 'i')
            v.is_deflated ? add_deflated_corners(g, v) : add_corners(g, v.bytes, v.size);
}

static int compare_geometries(const void *a, const void *b) {
    int64_t one = ((const geometry *)a)->id, other = ((const geometry *)b)->id;
    return (one > other) - (one < other);
}

static size_t count_triangles(const model_source *source, fbx_reader *r) {
    geometry *all = NULL;
    geometry of_models = {0};
    size_t count = 0, triangles = 0;
    bool is_model = false;
    while (fbx_next_record(r) && !fbx_is_record(r, 1, "Connections")) {
        is_model = r->depth > 2 ? is_model : fbx_is_record(r, 2, "Model");
        if (fbx_is_record(r, 2, "Geometry") &&
            APPEND(source->memory, all, count, source->error,
                   (geometry){.id = fbx_integer(fbx_next_value(r))}) != LAMBERT_OK)
            return 0;
        if (!fbx_is_record(r, 3, "PolygonVertexIndex"))
            continue;
        if (is_model)
            count_corners(&of_models, r);
        else if (count > 0 && fbx_enter_array(r))
            count_corners(&all[count - 1], r);
    }
    if (count == 0)
        return of_models.triangles;
    qsort(all, count, sizeof *all, compare_geometries);
    while (triangles <= MAX_TRIANGLES && fbx_next_record(r)) {
        if (!fbx_is_record(r, 2, "C") || !fbx_is_text(fbx_next_value(r), "OO"))
            continue;
        const geometry *found = bsearch(&(geometry){.id = fbx_integer(fbx_next_value(r))}, all,
                                        count, sizeof *all, compare_geometries);
        triangles += found ? found->triangles : 0;
    }
    return triangles;
}

size_t precount_fbx(const model_source *source, scanner *s) {
    (void)s;
    mapped_file file;
    if (file_map(source->path, &file, source->error) != LAMBERT_OK)
        return 0;
    fbx_reader r = fbx_open((const char *)file.bytes, file.size);
    size_t triangles = count_triangles(source, &r);
    file_unmap(&file);
    return triangles;
}
