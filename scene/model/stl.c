/* Checks that an STL file is complete. Assimp reads truncated text as a smaller model, refuses
 * binary files with trailing padding, and knows only lower-case keywords. */
#include "base/file.h"
#include "scene/model/precount.h"

#include <string.h>

enum { COUNT_OFFSET = 80, HEADER_BYTES = 84, TRIANGLE_BYTES = 50 };

static lambert_status read_binary(model_source *source, const buffer *head, size_t size) {
    size_t count = head->size < HEADER_BYTES ? 0 : little_endian(head->bytes + COUNT_OFFSET);
    size_t needed = HEADER_BYTES + TRIANGLE_BYTES * count;
    if (size < needed)
        return FAIL_IN(source, "it is cut short: it has %zu bytes of %zu", size, needed);
    if (count == 0)
        return FAIL_IN(source, "it has no faces");
    return file_read(source->memory, source->path, needed, &source->bytes, source->error);
}

typedef struct stl_text {
    model_source *source;
    line_reader lines;
    size_t corners; /* of the open facet */
    bool in_solid;
} stl_text;

/* The facets' normals are left out: the order of the corners says which side is the front. */
static lambert_status copy_statement(stl_text *file, char *rest) {
    model_source *source = file->source;
    const char *keyword = text_take_word(&rest);
    if (text_equal_nocase(keyword, "solid") || text_equal_nocase(keyword, "endsolid")) {
        file->in_solid = text_equal_nocase(keyword, "solid");
        for (char *blank = rest; (blank = strpbrk(blank, BLANKS));)
            *blank = SOURCE_BLANK;
        return source_put_line(source, &source->bytes, file->in_solid ? "solid" : "endsolid",
                               file->in_solid && *rest ? rest : SOURCE_UNNAMED);
    }
    if (text_equal_nocase(keyword, "vertex")) {
        number_field position[3];
        TRY(source_read_triple(&file->lines, rest, false, position, source->error));
        if (file->corners++ == 0)
            TRY(source_put(source, &source->bytes, "facet normal 0 0 0\n"));
        return source_put_position(source, "vertex", position);
    }
    if (!text_equal_nocase(keyword, "endloop"))
        return LAMBERT_OK;
    if (file->corners != 3)
        return FAIL_ON_LINE(source->error, &file->lines, "a facet needs 3 corners, but has %zu",
                            file->corners);
    file->corners = 0;
    source->expected_triangles++;
    return LAMBERT_OK;
}

static lambert_status read_text(model_source *source) {
    stl_text file = {.source = source};
    TRY(lines_open(source->memory, source->path, &file.lines, source->error));
    source_find_origin(source, file.lines.rest, "vertex");
    for (char *line; (line = lines_next(&file.lines));)
        TRY(copy_statement(&file, line));
    if (file.in_solid)
        return FAIL_ON_LINE(source->error, &file.lines, "it is cut short: \"endsolid\" is missing");
    return source->expected_triangles > 0 ? LAMBERT_OK : FAIL_IN(source, "it has no faces");
}

/* Binary files may start with "solid" too, but their triangle count holds a control character. */
static bool is_text(const buffer *head) {
    for (size_t i = 0; i < head->size; i++)
        if ((unsigned char)head->bytes[i] < '\t')
            return false;
    return true;
}

size_t precount_stl(model_source *source, scanner *s) {
    (void)source;
    if (!scan_has_more(s))
        return 0;
    if (!is_text(&(buffer){s->block, min_size(s->filled, HEADER_BYTES)})) {
        scan_seek(s, COUNT_OFFSET);
        return min_size(scan_uint(s, 4), s->size / TRIANGLE_BYTES);
    }
    size_t triangles = 0;
    char word[SCAN_WORD_BYTES];
    do {
        triangles += scan_word(s, word) && strcmp(word, "endloop") == 0;
    } while (triangles <= MAX_TRIANGLES && scan_next_line(s));
    return triangles;
}

lambert_status source_read_stl(model_source *source) {
    size_t size;
    buffer head;
    TRY(file_size(source->path, &size, source->error));
    TRY(file_read(source->memory, source->path, HEADER_BYTES, &head, source->error));
    return is_text(&head) ? read_text(source) : read_binary(source, &head, size);
}
