/* Checks and pre-counts FBX files, in text or binary form. */
#include "scene/model/precount.h"

#include "base/file.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* ---- Embedded images: Assimp aborts on base64 that it cannot decode ---- */

#define SPACE BLANKS "\r\n"

/* Skips from after an opening quote to after the closing one; NULL if the text is not base64. */
static char *skip_base64(char *text) {
    size_t digits = strspn(text, BASE64_DIGITS), padding = strspn(text + digits, "=");
    char *end = text + digits;
    if (padding == 4 && end[padding] == '"') { /* Assimp's own exporter pads what needs none */
        memset(end, ' ', padding + 1);
        *end = '"';
        padding = 0;
    }
    return end[padding] == '"' && padding <= 2 && (digits + padding) % 4 == 0 ? end + padding + 1
                                                                              : NULL;
}

lambert_status source_read_fbx(model_source *source) {
    TRY(file_read(source->memory, source->path, SIZE_MAX, &source->bytes, source->error));
    char *text = source->bytes.bytes; /* a binary file's text ends after its signature */
    while (*(text += strspn(text, SPACE))) {
        if (strncmp(text, "Content:", strlen("Content:")) != 0) {
            text += strcspn(text, "\r\n");
            continue;
        }
        for (text += strlen("Content:"); *(text += strspn(text, SPACE ",")) == '"';) {
            text = skip_base64(text + 1);
            if (!text)
                return FAIL_IN(source, "an embedded image is cut short, or not in base64");
        }
    }
    return LAMBERT_OK;
}

/* ---- Counting triangles ----
 * Each geometry lists its corners, with the last of a face negative. Connections then tie a
 * geometry to each model that shows it. */

#define SIGNATURE "Kaydara FBX Binary"

enum { VERSION_OFFSET = 23, FIRST_WIDE_VERSION = 7500 };

typedef struct geometry {
    uint64_t id;
    size_t triangles;
} geometry;

typedef struct fbx_counter {
    model_source *source;
    scanner *s;
    geometry *geometries;
    size_t count, sorted_count;
    size_t open_corners; /* of the face being read */
    size_t triangles;
} fbx_counter;

static void add_geometry(fbx_counter *c, uint64_t id) {
    if (RESERVE(c->source->memory, c->geometries, c->count + 1, c->source->error) == LAMBERT_OK)
        c->geometries[c->count++] = (geometry){id, 0};
    else
        c->count = 0;
    c->open_corners = 0;
}

static void add_corner(fbx_counter *c, bool is_last) {
    c->geometries[c->count - 1].triangles += c->open_corners >= 2;
    c->open_corners = is_last ? 0 : c->open_corners + 1;
}

static int compare_geometries(const void *a, const void *b) {
    uint64_t one = ((const geometry *)a)->id, other = ((const geometry *)b)->id;
    return (one > other) - (one < other);
}

/* Counts an instance. The first connection sorts the geometries, and later ones are not counted. */
static void add_connection(fbx_counter *c, uint64_t id) {
    if (c->count == 0)
        return;
    if (c->sorted_count == 0)
        qsort(c->geometries, c->sorted_count = c->count, sizeof(geometry), compare_geometries);
    const geometry *found =
        bsearch(&(geometry){.id = id}, c->geometries, min_size(c->sorted_count, c->count),
                sizeof(geometry), compare_geometries);
    c->triangles += found ? found->triangles : 0;
}

/* ---- Text ---- */

static uint64_t scan_id(scanner *s) {
    char word[SCAN_WORD_BYTES];
    scan_word(s, word);
    return (uint64_t)strtoll(word, NULL, 10);
}

static void count_text_corners(fbx_counter *c) {
    while (scan_has_more(c->s) && scan_byte(c->s) != '{')
        continue;
    bool is_negative = false, in_number = false;
    for (char next; (next = (char)scan_byte(c->s)) && next != '}';) {
        if (is_digit(next) && !in_number)
            add_corner(c, is_negative);
        in_number = is_digit(next);
        is_negative = next == '-';
    }
}

static void count_text(fbx_counter *c) {
    char word[SCAN_WORD_BYTES];
    do {
        scan_word(c->s, word);
        if (strcmp(word, "geometry:") == 0)
            add_geometry(c, scan_id(c->s));
        else if (strcmp(word, "polygonvertexindex:") == 0 && c->count > 0)
            count_text_corners(c);
        else if (strcmp(word, "c:") == 0 && scan_word(c->s, word) && strcmp(word, "\"oo\"") == 0)
            add_connection(c, scan_id(c->s));
    } while (scan_next_line(c->s));
}

/* ---- Binary ---- */

/* Counts in a stretch of an array of 32-bit corners, which starts `done` bytes into the array. */
static void add_corners(fbx_counter *c, const unsigned char *bytes, size_t size, size_t done) {
    size_t open = c->open_corners, triangles = 0;
    for (size_t i = 3 - done % 4; i < size; i += 4) {
        triangles += open >= 2;
        open = bytes[i] & 0x80 ? 0 : open + 1;
    }
    c->open_corners = open;
    c->geometries[c->count - 1].triangles += triangles;
}

static void count_compressed_corners(fbx_counter *c) {
    scanner *s = c->s;
    unsigned char plain[1 << 15];
    z_stream z = {0};
    for (int state = inflateInit(&z); state == Z_OK && scan_has_more(s) &&
                                      c->geometries[c->count - 1].triangles <= MAX_TRIANGLES;) {
        size_t done = z.total_out;
        z.next_in = (unsigned char *)s->block + s->next;
        z.avail_in = (unsigned)(s->filled - s->next);
        z.next_out = plain;
        z.avail_out = sizeof plain;
        state = inflate(&z, Z_NO_FLUSH);
        s->next = s->filled - z.avail_in;
        add_corners(c, plain, z.total_out - done, done);
    }
    inflateEnd(&z);
}

static void count_binary_corners(fbx_counter *c, uint64_t end) {
    scanner *s = c->s;
    scan_uint(s, 4); /* the number of corners */
    bool is_compressed = scan_uint(s, 4);
    size_t size = min_size(scan_uint(s, 4), end - min_size(scan_offset(s), end));
    if (is_compressed)
        count_compressed_corners(c);
    for (size_t done = 0, part; !is_compressed && done < size && scan_has_more(s); done += part) {
        part = min_size(s->filled - s->next, size - done);
        add_corners(c, (unsigned char *)s->block + s->next, part, done);
        s->next += part;
    }
}

static bool scan_match(scanner *s, const char *text, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (scan_byte(s) != (unsigned char)text[i])
            return false;
    return true;
}

/* A record holds its end offset, the number and size of its values, its name, its values and nested
 * records. Returns the offset of the next record to read, nested or following. */
static uint64_t count_record(fbx_counter *c, size_t width) {
    static const char between_objects[] = "S\2\0\0\0OOL";
    scanner *s = c->s;
    uint64_t end = scan_uint(s, width);
    scan_uint(s, width);
    uint64_t value_bytes = scan_uint(s, width);
    char name[256] = "";
    for (size_t i = 0, length = scan_byte(s); i < length; i++)
        name[i] = (char)scan_byte(s);
    uint64_t values = scan_offset(s);
    if (end == 0) /* a null record closes a list */
        return values;
    if (end < values || value_bytes > end - values)
        return s->size;
    bool is_geometry = strcmp(name, "Geometry") == 0 && scan_byte(s) == 'L';
    if (is_geometry)
        add_geometry(c, scan_uint(s, 8));
    else if (strcmp(name, "PolygonVertexIndex") == 0 && c->count > 0 && scan_byte(s) == 'i')
        count_binary_corners(c, end);
    else if (strcmp(name, "C") == 0 && scan_match(s, between_objects, sizeof between_objects - 1))
        add_connection(c, scan_uint(s, 8));
    bool enters = is_geometry || strcmp(name, "Objects") == 0 || strcmp(name, "Connections") == 0;
    return enters ? values + value_bytes : end;
}

size_t precount_fbx(model_source *source, scanner *s) {
    fbx_counter c = {.source = source, .s = s};
    bool is_binary = scan_match(s, SIGNATURE, strlen(SIGNATURE));
    scan_seek(s, is_binary ? VERSION_OFFSET : 0);
    if (!is_binary) {
        count_text(&c);
        return c.triangles;
    }
    size_t width = scan_uint(s, 4) < FIRST_WIDE_VERSION ? 4 : 8;
    while (scan_has_more(s))
        scan_seek(s, count_record(&c, width));
    return c.triangles;
}
