/* A matrix may have a hundred million entries, so its lines are put together without printf. */
#include "app/matrices.h"

#include <stdlib.h>
#include <string.h>

#include "app/csv.h"

static const char *const loss_names[LAMBERT_LOSSES] = {
    [LAMBERT_TO_SKY] = "(sky)", [LAMBERT_TO_GROUND] = "(ground)", [LAMBERT_TO_BACK] = "(back)"};

const char *radiator_name(const lambert_radiator *surface, number_name *room) {
    snprintf(room->text, sizeof room->text, "%zu", surface->face);
    return surface->name ? surface->name : room->text;
}

/* An apostrophe tells a surface from the loss of the same name, and from one that has it already.
 */
static void print_surface(FILE *stream, const lambert_radiator *surface) {
    number_name room;
    const char *name = radiator_name(surface, &room);
    for (size_t i = 0; i < LAMBERT_LOSSES; i++)
        if (strcmp(name + strspn(name, "'"), loss_names[i]) == 0)
            putc('\'', stream);
    csv_print_name(stream, name);
}

lambert_status print_radiator_csv(FILE *stream, const void *subject, lambert_error *error) {
    (void)error;
    size_t count;
    const lambert_radiator *surfaces = lambert_factors_surfaces(subject, &count);
    fputs("index,name,area_m2,x,y,z,nx,ny,nz\n", stream);
    for (size_t i = 0; i < count && !ferror(stream); i++) {
        fprintf(stream, "%zu,", i + 1);
        print_surface(stream, &surfaces[i]);
        fprintf(stream, ",%.10g", surfaces[i].area_m2);
        for (int axis = 0; axis < 3; axis++) /* adding 0 turns -0 into 0 */
            fprintf(stream, ",%.12g", surfaces[i].centre[axis] + 0.0);
        for (int axis = 0; axis < 3; axis++)
            fprintf(stream, ",%.7g", surfaces[i].normal[axis] + 0.0);
        putc('\n', stream);
    }
    return LAMBERT_OK;
}

/* ---- Entries ---- */

enum { FACTOR_BYTES = 24, PAGE_BYTES = 1 << 16 };

/* Writes a factor above 0 and up to 1 to eight digits, and ends the line. Gives the new end. */
static char *put_factor(char *text, double factor) {
    if (factor < 1e-6 || factor >= 0.99999999)
        return text + snprintf(text, FACTOR_BYTES, "%.8g\n", factor);
    int places = 8;
    for (; factor * 1e8 < 1e7; places++)
        factor *= 10;
    uint32_t digits = (uint32_t)(factor * 1e8 + 0.5);
    for (; digits % 10 == 0; digits /= 10)
        places--;
    text[0] = '0';
    text[1] = '.';
    for (int i = places; i > 0; i--, digits /= 10)
        text[1 + i] = (char)('0' + digits % 10);
    text[2 + places] = '\n';
    return text + 3 + places;
}

typedef struct listing {
    const lambert_factors *factors;
    size_t count;
    bool by_name;
    table labels;   /* of all columns, each with the separator that follows it */
    size_t *starts; /* of those, and their end */
    lambert_factor *row;
    char *page; /* has room for a line past PAGE_BYTES */
} listing;

static lambert_status print_labels(FILE *stream, const void *subject, lambert_error *error) {
    (void)error;
    const listing *l = subject;
    size_t count;
    const lambert_radiator *surfaces = lambert_factors_surfaces(l->factors, &count);
    for (size_t i = 0; i < count + LAMBERT_LOSSES; i++) {
        if (!l->by_name)
            fprintf(stream, "%zu", i + 1);
        else if (i < count)
            print_surface(stream, &surfaces[i]);
        else
            fputs(loss_names[i - count], stream);
        putc(l->by_name ? ',' : ' ', stream);
        l->starts[i + 1] = (size_t)ftell(stream);
    }
    return LAMBERT_OK;
}

static lambert_status prepare(listing *l, lambert_error *error) {
    lambert_factors_surfaces(l->factors, &l->count);
    l->starts = calloc(l->count + LAMBERT_LOSSES + 1, sizeof *l->starts);
    l->row = calloc(l->count + LAMBERT_LOSSES, sizeof *l->row);
    if (!l->starts || !l->row)
        return OUT_OF_MEMORY(error);
    TRY(table_open(&l->labels, true, error));
    TRY(table_print(&l->labels, print_labels, l, error));
    l->page = malloc(PAGE_BYTES + 2 * l->labels.size + FACTOR_BYTES);
    return l->page ? LAMBERT_OK : OUT_OF_MEMORY(error);
}

static char *put_label(char *text, const listing *l, size_t column) {
    size_t length = l->starts[column + 1] - l->starts[column];
    return (char *)memcpy(text, l->labels.text + l->starts[column], length) + length;
}

static void print_row(FILE *stream, const listing *l, size_t from) {
    char *end = l->page;
    for (size_t i = 0, count = lambert_factors_row(l->factors, from, l->row); i < count; i++) {
        end = put_factor(put_label(put_label(end, l, from), l, l->row[i].to), l->row[i].factor);
        if (end >= l->page + PAGE_BYTES || i + 1 == count) {
            fwrite(l->page, 1, (size_t)(end - l->page), stream);
            end = l->page;
        }
    }
}

/* The head waits for the labels, whose table would hide a failure in printing it. */
static lambert_status print_entries(FILE *stream, const char *head, const lambert_factors *factors,
                                    bool by_name, lambert_error *error) {
    listing l = {.factors = factors, .by_name = by_name};
    lambert_status status = prepare(&l, error);
    if (status == LAMBERT_OK)
        fputs(head, stream);
    for (size_t from = 0; status == LAMBERT_OK && from < l.count && !ferror(stream); from++)
        print_row(stream, &l, from);
    table_close(&l.labels);
    free(l.starts);
    free(l.row);
    free(l.page);
    return status;
}

lambert_status print_factor_csv(FILE *stream, const void *subject, lambert_error *error) {
    return print_entries(stream, "from,to,factor\n", subject, true, error);
}

lambert_status print_matrix_market(FILE *stream, const void *subject, lambert_error *error) {
    size_t count, entries = 0;
    lambert_factors_surfaces(subject, &count);
    for (size_t from = 0; from < count; from++)
        entries += lambert_factors_row(subject, from, NULL);
    char head[256];
    snprintf(head, sizeof head,
             "%%%%MatrixMarket matrix coordinate real general\n"
             "%% View factors from row to column. The last three columns are %s, %s and %s.\n"
             "%zu %zu %zu\n",
             loss_names[0], loss_names[1], loss_names[2], count, count + LAMBERT_LOSSES, entries);
    return print_entries(stream, head, subject, false, error);
}
