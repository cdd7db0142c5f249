/* Reads EULUMDAT files: one field a line, with lengths in millimetres and intensities in cd per
 * 1000 lm of the lamps. */
#include "scene/photometry/formats.h"

#include <string.h>

enum { SYMMETRY_NONE, SYMMETRY_AXIAL, SYMMETRY_C0_C180, SYMMETRY_C90_C270, SYMMETRY_BOTH };
enum { LAMP_SET_LINES = 6, MAX_LAMP_SETS = 1000, DIRECT_RATIOS = 10 };

static lambert_status skip_lines(photometry_reader *in, const char *what, size_t count) {
    for (char *line; count > 0; count--)
        TRY(read_line(in, what, &line));
    return LAMBERT_OK;
}

static lambert_status read_text(photometry_reader *in, const char *what, const char **text) {
    char *line;
    TRY(read_line(in, what, &line));
    return keep_text(in, line, text);
}

/* Moves to the next line, which must not be empty: the line after it would be read instead. */
static lambert_status start_field(photometry_reader *in, const char *what) {
    TRY(read_number_line(in, what));
    return *in->rest ? LAMBERT_OK : READ_FAIL(in, "this line is empty, but should hold %s", what);
}

/* Refuses a line such as "4 600", whose first word would pass for the number. A unit is allowed. */
static lambert_status end_field(photometry_reader *in, const char *what) {
    bool goes_on = in->rest && is_digit(*text_trim(in->rest));
    return goes_on ? READ_FAIL(in, "%s must be one number, without blanks in it", what)
                   : LAMBERT_OK;
}

static lambert_status whole_field(photometry_reader *in, const char *what, size_t least,
                                  size_t most, size_t *whole) {
    TRY(start_field(in, what));
    TRY(read_whole(in, what, least, most, whole));
    return end_field(in, what);
}

static lambert_status positive_field(photometry_reader *in, const char *what, double *number) {
    TRY(start_field(in, what));
    TRY(read_positive(in, what, number));
    return end_field(in, what);
}

/* An empty line means 0. */
static lambert_status optional_field(photometry_reader *in, const char *what, double *number) {
    *number = 0;
    TRY(read_number_line(in, what));
    if (*in->rest)
        TRY(read_number(in, what, number));
    *number = fabs(*number);
    return end_field(in, what);
}

static lambert_status read_counts(photometry_reader *in, size_t *symmetry, intensity_table *table) {
    size_t type;
    TRY(whole_field(in, "the type indicator", 0, 4, &type));
    TRY(whole_field(in, "the symmetry indicator", SYMMETRY_NONE, SYMMETRY_BOTH, symmetry));
    TRY(whole_field(in, "the number of C planes", 1, MAX_ANGLES, &table->planes.count));
    TRY(skip_lines(in, "the distance between C planes", 1));
    TRY(whole_field(in, "the number of gamma angles", 2, MAX_ANGLES, &table->rings.count));
    return skip_lines(in, "the distance between gamma angles", 1);
}

/* Reads the luminous area. The length lies along C90, and is a diameter if there is no width. */
static lambert_status read_opening(photometry_reader *in, luminaire *l) {
    double length_mm, width_mm;
    TRY(skip_lines(in, "the luminaire's size", 3));
    TRY(optional_field(in, "the luminous area's length", &length_mm));
    TRY(optional_field(in, "the luminous area's width", &width_mm));
    l->is_round = width_mm == 0;
    l->opening = (luminous_opening){(l->is_round ? length_mm : width_mm) / 1000, length_mm / 1000};
    return skip_lines(in, "the luminous area's heights", 4);
}

/* The lamp sets are alternatives, and the first is used. A set's flux is that of all its lamps. */
static lambert_status read_lamps(photometry_reader *in, luminaire *l, double *flux_lm) {
    size_t sets;
    TRY(whole_field(in, "the number of lamp sets", 1, MAX_LAMP_SETS, &sets));
    TRY(skip_lines(in, "the lamps' number and type", 2));
    TRY(positive_field(in, "the lamps' flux", flux_lm));
    TRY(skip_lines(in, "the lamps' colour", 2));
    TRY(optional_field(in, "the wattage", &l->watts));
    return skip_lines(in, "the last lamp set", (sets - 1) * LAMP_SET_LINES);
}

/* The file lists the angles of all planes, but intensities only between planes of symmetry. */
static lambert_status keep_stored_planes(photometry_reader *in, size_t symmetry,
                                         angle_list *planes) {
    if (symmetry == SYMMETRY_AXIAL)
        planes->count = 1;
    if (symmetry <= SYMMETRY_AXIAL)
        return LAMBERT_OK;
    const angle_list all = *planes;
    size_t start = symmetry == SYMMETRY_C90_C270 ? 3 * all.count / 4 : 0;
    planes->count = all.count / (symmetry == SYMMETRY_BOTH ? 4 : 2) + 1;
    TRY(ALLOCATE(in->scratch, planes->degrees, planes->count, in->error));
    for (size_t i = 0; i < planes->count; i++)
        planes->degrees[i] = all.degrees[(start + i) % all.count];

    double first = symmetry == SYMMETRY_C90_C270 ? 270 : 0;
    double last = symmetry == SYMMETRY_C0_C180 ? 180 : 90;
    if (planes->degrees[0] != first || last_angle(planes) != last)
        return READ_FAIL(in,
                         "symmetry %zu needs planes from C%g to C%g, but a count of %zu gives C%g "
                         "to C%g",
                         symmetry, first, last, all.count, planes->degrees[0], last_angle(planes));
    return LAMBERT_OK;
}

static lambert_status read_table(photometry_reader *in, size_t symmetry, intensity_table *table) {
    static const unsigned mirrors[] = {[SYMMETRY_C0_C180] = MIRROR_C0_C180,
                                       [SYMMETRY_C90_C270] = MIRROR_C90_C270,
                                       [SYMMETRY_BOTH] = MIRROR_C0_C180 | MIRROR_C90_C270};
    TRY(read_angles(in, "C angles", 0, 360, &table->planes));
    /* Some programs store every plane, whatever the symmetry. */
    size_t left;
    TRY(peek_numbers(in, NULL, 0, &left));
    if (left == table->rings.count * (table->planes.count + 1) &&
        (table->planes.count == 1 || last_angle(&table->planes) > 180))
        symmetry = SYMMETRY_NONE;
    TRY(keep_stored_planes(in, symmetry, &table->planes));
    TRY(read_angles(in, "gamma angles", 0, 180, &table->rings));
    TRY(read_intensities(in, table));
    return unfold_type_c(in, mirrors[symmetry], table);
}

static bool is_lone_digit(const char *text) {
    return is_digit(*text) && strchr("\r\n", text[1 + strspn(text + 1, BLANKS)]);
}

/* Lines 2 and 3 of a EULUMDAT file are single digits: the type and the symmetry. */
bool eulumdat_fits(const char *text) {
    for (int line = 2; line <= 3; line++) {
        text += strcspn(text, "\r\n");
        text += strspn(text, BLANKS "\r\n");
        if (!is_lone_digit(text))
            return false;
    }
    return true;
}

/* Reads the manufacturer's name, which may follow empty lines or be empty itself. */
static lambert_status read_maker(photometry_reader *in, const char **maker) {
    do
        TRY(read_text(in, "the maker's name", maker));
    while (!**maker && !is_lone_digit(in->lines.rest + strspn(in->lines.rest, BLANKS)));
    return LAMBERT_OK;
}

lambert_status eulumdat_read(photometry_reader *in, luminaire *l, double *factor) {
    size_t symmetry;
    double conversion, flux_lm;
    in->has_decimal_commas = true;
    TRY(read_maker(in, &l->maker));
    TRY(read_counts(in, &symmetry, &l->table));
    TRY(skip_lines(in, "the report's number", 1));
    TRY(read_text(in, "the luminaire's name", &l->product));
    TRY(skip_lines(in, "the luminaire's number, file and date", 3));
    TRY(read_opening(in, l));
    TRY(skip_lines(in, "the light output ratio", 2));
    TRY(positive_field(in, "the conversion factor", &conversion));
    TRY(skip_lines(in, "the tilt", 1));
    TRY(read_lamps(in, l, &flux_lm));
    TRY(skip_lines(in, "the direct ratios", DIRECT_RATIOS));
    *factor = conversion * flux_lm / 1000;
    return read_table(in, symmetry, &l->table);
}
