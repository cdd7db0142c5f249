/* Reads IES LM-63 files, 1986 to 2019: lines of text up to TILT=, then numbers on any lines. */
#include "base/numbers.h"
#include "scene/photometry/formats.h"

#include <string.h>

enum { TYPE_C = 1, TYPE_B, TYPE_A };
enum { UNIT_FEET = 1, UNIT_METRES };

#define FOOT_M 0.3048

/* What follows a prefix in any letter case, without leading blanks; NULL if it is not there. */
static const char *after(const char *line, const char *prefix) {
    line = text_after(line, prefix);
    return line ? line + strspn(line, BLANKS) : NULL;
}

/* What follows "TILT=", or NULL. */
static const char *tilt_in(const char *line) {
    line = after(line, "TILT");
    return line ? after(line, "=") : NULL;
}

bool ies_fits(const char *text) {
    for (; *(text += strspn(text, BLANKS "\r\n")); text += strcspn(text, "\r\n")) {
        const char *tilt = tilt_in(text);
        if (tilt && (after(tilt, "NONE") || after(tilt, "INCLUDE")))
            return true;
    }
    return false;
}

/* Reads one line of the header. `is_old` marks an edition before 1995. */
static lambert_status read_label(photometry_reader *in, const char *line, luminaire *l,
                                 bool *is_old) {
    const char *text;
    if (after(line, "IES"))
        *is_old = strstr(line, "91") || strstr(line, "86");
    if ((text = after(line, "[MANUFAC]")))
        TRY(keep_text(in, text, &l->maker));
    if ((text = after(line, "[LUMINAIRE]")) && *text)
        TRY(keep_text(in, text, &l->product));
    if ((text = after(line, "[LUMCAT]")) && !*l->product)
        TRY(keep_text(in, text, &l->product));
    return LAMBERT_OK;
}

/* Reads up to the TILT line. Labels are free text, so one may look like that line. */
static lambert_status read_labels(photometry_reader *in, luminaire *l, bool *is_old,
                                  bool *has_tilt) {
    const char *tilt = NULL;
    size_t tilt_line = 0;
    *is_old = true;
    for (char *line; (line = lines_next(&in->lines));) {
        text_normalise(line);
        line = text_trim(line);
        TRY(read_label(in, line, l, is_old));
        if (!tilt_in(line))
            continue;
        cut_comment(line);
        line[strcspn(line, ",")] = '\0'; /* a spreadsheet's empty cells */
        tilt = tilt_in(text_trim(line));
        tilt_line = in->lines.number;
        *has_tilt = text_equal_nocase(tilt, "INCLUDE");
        if (*has_tilt || text_equal_nocase(tilt, "NONE"))
            return LAMBERT_OK;
    }
    if (!tilt)
        return READ_FAIL(in, "the file ends before the line TILT= that every IES file has");
    in->lines.number = tilt_line;
    return READ_FAIL(in,
                     "TILT must be NONE or INCLUDE, not \"%.100s\"; the numbers of a tilt file can "
                     "be pasted below TILT=INCLUDE",
                     tilt);
}

/* Reads the tilt factors, which apply by the luminaire's tilt whatever the lamp's geometry. */
static lambert_status read_tilt(photometry_reader *in, luminaire *l) {
    size_t geometry;
    TRY(read_whole(in, "the lamp's geometry", 1, 3, &geometry));
    TRY(read_whole(in, "the number of tilt angles", 1, MAX_ANGLES, &l->tilts.count));
    TRY(read_angles(in, "tilt angles", 0, 180, &l->tilts));
    return read_amounts(in, "tilt factors", l->tilts.count, in->owner, &l->tilt_factors);
}

/* Negative sizes mean round shapes. The editions before 2002 give a diameter only once. */
static lambert_status read_opening(photometry_reader *in, luminaire *l) {
    size_t unit;
    double width, length, height;
    TRY(read_whole(in, "the unit (1 is feet, 2 metres)", UNIT_FEET, UNIT_METRES, &unit));
    TRY(read_number(in, "the opening's width", &width));
    TRY(read_number(in, "the opening's length", &length));
    TRY(read_number(in, "the opening's height", &height));
    if (width < 0 && length == 0)
        length = width;
    bool is_lying_cylinder = height < 0 && (width >= 0 || length >= 0);
    if (is_lying_cylinder) {
        width = width == 0 ? height : width;
        length = length == 0 ? height : length;
    }
    double unit_m = unit == UNIT_FEET ? FOOT_M : 1;
    l->opening = (luminous_opening){fabs(length) * unit_m, fabs(width) * unit_m};
    l->is_round = !is_lying_cylinder && (width < 0 || length < 0);
    return LAMBERT_OK;
}

/* The number after the ballast factor was once a factor too; since 2019 it is a code. */
static lambert_status read_ballast(photometry_reader *in, bool is_old, luminaire *l,
                                   double *factor) {
    double ballast, with_lamp;
    TRY(read_positive(in, "the ballast factor", &ballast));
    TRY(read_number(in, "the number after the ballast factor", &with_lamp));
    TRY(read_number(in, "the input watts", &l->watts));
    l->watts = greater(l->watts, 0);
    *factor *= ballast * (is_old && with_lamp > 0 ? with_lamp : 1);
    return LAMBERT_OK;
}

/* The range of the horizontal angles tells the symmetry. A whole turn may lack its last step. */
static lambert_status find_mirrors(photometry_reader *in, const angle_list *planes,
                                   unsigned *mirrors) {
    double first = planes->degrees[0], last = last_angle(planes), step = 0;
    for (size_t i = 1; i < planes->count; i++)
        step = greater(step, planes->degrees[i] - planes->degrees[i - 1]);
    if (first == 0 && last == 90)
        *mirrors = MIRROR_C0_C180 | MIRROR_C90_C270;
    else if (first == 0 && last == 180)
        *mirrors = MIRROR_C0_C180;
    else if (fabs(first) == 90 && last == first + 180)
        *mirrors = MIRROR_C90_C270;
    else if (planes->count == 1 || (last - first <= 360 && last - first + 1.01 * step >= 360))
        *mirrors = 0;
    else
        return READ_FAIL(in,
                         "horizontal angles from %g to %g fit no symmetry; they must go from 0 to "
                         "90, 180 or 360, or from 90 to 270",
                         first, last);
    return LAMBERT_OK;
}

static lambert_status read_type_c(photometry_reader *in, intensity_table *table) {
    unsigned mirrors;
    TRY(read_angles(in, "vertical angles", 0, 180, &table->rings));
    TRY(read_angles(in, "horizontal angles", -180, 360, &table->planes));
    TRY(find_mirrors(in, &table->planes, &mirrors));
    TRY(read_intensities(in, table));
    return unfold_type_c(in, mirrors, table);
}

static lambert_status read_type_b(photometry_reader *in, intensity_table *table) {
    TRY(read_angles(in, "vertical angles", -180, 180, &table->rings));
    TRY(read_angles(in, "horizontal angles", -90, 90, &table->planes));
    if (table->planes.count < 2)
        return READ_FAIL(in, "type B needs at least 2 horizontal angles");
    TRY(read_intensities(in, table));
    return unfold_type_b(in, table);
}

/* The table is in candela whether photometry is absolute or relative, so lamps do not matter. */
lambert_status ies_read(photometry_reader *in, luminaire *l, double *factor) {
    bool is_old, has_tilt;
    TRY(read_labels(in, l, &is_old, &has_tilt));
    in->has_decimal_commas = numbers_may_have_decimal_commas(in->lines.rest);
    if (has_tilt)
        TRY(read_tilt(in, l));

    double unused;
    size_t type;
    TRY(read_number(in, "the number of lamps", &unused));
    TRY(read_number(in, "the lumens per lamp", &unused));
    TRY(read_positive(in, "the candela multiplier", factor));
    TRY(read_whole(in, "the number of vertical angles", 2, MAX_ANGLES, &l->table.rings.count));
    TRY(read_whole(in, "the number of horizontal angles", 1, MAX_ANGLES, &l->table.planes.count));
    TRY(read_whole(in, "the photometric type", TYPE_C, TYPE_A, &type));
    if (type == TYPE_A)
        return READ_FAIL(in, "type A photometry is not supported; types C and B are");
    TRY(read_opening(in, l));
    TRY(read_ballast(in, is_old, l, factor));
    return type == TYPE_C ? read_type_c(in, &l->table) : read_type_b(in, &l->table);
}
