/* What the IES and EULUMDAT readers share: a tokenizer, and the expansion of symmetries. */
#ifndef SCENE_PHOTOMETRY_FORMATS_H
#define SCENE_PHOTOMETRY_FORMATS_H

#include "base/text.h"
#include "scene/photometry/luminaire.h"

#define MAX_PHOTOMETRIC_NUMBER 1e12

enum { MAX_ANGLES = 10000 };

typedef struct photometry_reader {
    arena *owner, *scratch;
    lambert_error *error;
    line_reader lines;
    char *rest; /* of the current line; NULL if it is used up */

    /* Commas separate numbers, or else mark decimals. In the latter case "1,250" is accepted only
     * if the file also has an unambiguous number such as "2,5". */
    bool has_decimal_commas, has_clear_decimal_comma;
    size_t ambiguous_line;
    size_t separator_comma_line; /* first line with both blanks and commas as separators */
} photometry_reader;

#define READ_FAIL(in, ...) FAIL_ON_LINE((in)->error, &(in)->lines, __VA_ARGS__)

static inline double last_angle(const angle_list *list) {
    return list->degrees[list->count - 1];
}

/* ---- reader.c ---- `what` names a field in messages. */

lambert_status reader_open(photometry_reader *in, const char *path);

/* The next whole line, which may be empty. */
lambert_status read_line(photometry_reader *in, const char *what, char **line);

/* Moves on to the next line's numbers. `rest` is then "" if it has none, or only a comment. */
lambert_status read_number_line(photometry_reader *in, const char *what);

/* Cuts off what follows #, ! or //, or a semicolon that no number follows. */
void cut_comment(char *line);

/* Makes the rest of the current line the next numbers. */
void start_numbers(photometry_reader *in, char *line);

/* A copy that is safe to show: UTF-8 without controls. Other bytes are taken for Latin-1. */
lambert_status keep_text(photometry_reader *in, const char *text, const char **clean_copy);

/* Read the next numbers, across line ends. */
lambert_status read_number(photometry_reader *in, const char *what, double *number);
lambert_status read_positive(photometry_reader *in, const char *what, double *number);
lambert_status read_whole(photometry_reader *in, const char *what, size_t least, size_t most,
                          size_t *whole);
lambert_status read_angles(photometry_reader *in, const char *what, double least, double most,
                           angle_list *list); /* reads list->count angles */
lambert_status read_amounts(photometry_reader *in, const char *what, size_t count, arena *owner,
                            double **amounts);

/* Counts the numbers from here to the next word or the end, and copies the first `capacity`. The
 * reader does not move. */
lambert_status peek_numbers(const photometry_reader *in, double *numbers, size_t capacity,
                            size_t *count);

/* Reads the intensities of a table whose angles are set. No number may follow them. */
lambert_status read_intensities(photometry_reader *in, intensity_table *table);

/* ---- unfold.c ---- Both functions replace a table as read with one for all directions. */

enum { MIRROR_C0_C180 = 1, MIRROR_C90_C270 = 2 };

/* The planes may come in any order, from -360 to 360. */
lambert_status unfold_type_c(photometry_reader *in, unsigned mirrors, intensity_table *table);

/* As LM-63 numbers them. */
typedef enum photometric_type { TYPE_C = 1, TYPE_B, TYPE_A } photometric_type;

/* The rings of a type A or B table are its vertical angles, and the planes its horizontal ones. */
lambert_status unfold_type_a_or_b(photometry_reader *in, photometric_type type,
                                  intensity_table *table);

/* ---- ies.c and eulumdat.c ---- `factor` turns the table's values into candela. */

/* Whether a text has the marks of the format. */
bool ies_fits(const char *text);
bool eulumdat_fits(const char *text);

lambert_status ies_read(photometry_reader *in, luminaire *l, double *factor);
lambert_status eulumdat_read(photometry_reader *in, luminaire *l, double *factor);

#endif
