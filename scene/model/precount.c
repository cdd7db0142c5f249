/* Counts the triangles of the formats whose readers take the whole file. */
#include "scene/model/scanner.h"

#include <stdlib.h>
#include <string.h>

size_t precount_obj(const model_source *source, scanner *s) {
    (void)source;
    size_t triangles = 0;
    char word[SCAN_WORD_BYTES];
    do {
        if (scan_word(s, word) && word[0] == 'f' && !word[1])
            triangles += triangles_of_face(scan_count_numbers(s));
    } while (triangles <= MAX_TRIANGLES && scan_next_line(s));
    return triangles;
}

/* A surface's number is followed by a shape's letter, or four vertices with 0 for a missing one. */
static size_t triangles_of_surface(scanner *s) {
    char word[SCAN_WORD_BYTES];
    scan_word(s, word);
    for (int i = 0; i < 4 && scan_word(s, word) && is_digit(word[0]); i++)
        continue;
    return word[0] == 'r' || word[0] == 'q' || (word[0] >= '1' && word[0] <= '9') ? 2 : 1;
}

size_t precount_vs3(const model_source *source, scanner *s) {
    (void)source;
    size_t triangles = 0;
    char word[SCAN_WORD_BYTES];
    do {
        if (scan_word(s, word) && !word[1] && strchr("somn", word[0]))
            triangles += triangles_of_surface(s);
    } while (word[0] != 'e' && word[0] != '*' && triangles <= MAX_TRIANGLES && scan_next_line(s));
    return triangles;
}

/* A chunk is an id and a length. Those on the way to a list of faces hold further chunks. */
size_t precount_3ds(const model_source *source, scanner *s) {
    (void)source;
    enum { MAIN = 0x4D4D, EDITOR = 0x3D3D, OBJECT = 0x4000, MESH = 0x4100, FACES = 0x4120 };
    size_t triangles = 0;
    for (uint64_t start; (start = scan_offset(s)) < s->size;) {
        uint64_t id = scan_uint(s, 2), end = start + scan_uint(s, 4);
        if (end < scan_offset(s) || end > s->size)
            break;
        while (id == OBJECT && scan_byte(s)) /* its name */
            continue;
        if (id == FACES)
            triangles += min_size(scan_uint(s, 2), (end - start) / 8);
        if (id != MAIN && id != EDITOR && id != OBJECT && id != MESH)
            scan_seek(s, end);
    }
    return triangles;
}

/* Each list of faces states their number, which is believed as far as the file could hold them.
 * Instances are left to the reader, which shares their meshes. */
size_t precount_collada(const model_source *source, scanner *s) {
    (void)source;
    size_t triangles = 0;
    while (triangles <= MAX_TRIANGLES && scan_has_more(s)) {
        const char *tag = memchr(s->block + s->next, '<', s->filled - s->next);
        s->next = tag ? (size_t)(tag + 1 - s->block) : s->filled;
        if (!tag || !(text_after(scan_ahead(s), "triangles") || text_after(scan_ahead(s), "poly")))
            continue;
        char word[SCAN_WORD_BYTES];
        while (scan_word(s, word) && !text_after(word, "count=") && !strchr(word, '>'))
            continue;
        const char *count = text_after(word, "count=");
        if (count && is_quote(*count))
            triangles += min_size(strtoul(count + 1, NULL, 10), MAX_TRIANGLES + 1);
    }
    return min_size(triangles, s->size / strlen("0 1 2 "));
}
