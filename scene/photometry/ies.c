/* Reads IES LM-63 files, 1986 to 2019: lines of text up to TILT=, then numbers on any lines. */
#include "base/numbers.h"
#include "scene/model/model.h"
#include "scene/photometry/formats.h"

#include <string.h>

enum { UNIT_FEET = 1, UNIT_METRES };
enum { PEEKED_NUMBERS = 2 * MAX_ANGLES };

#define FOOT_M 0.3048

/* What follows a prefix in any letter case, without leading blanks; NULL if it is not there. */
static const char *after(const char *line, const char *prefix) {
    line = text_after(line, prefix);
    return line ? line + strspn(line, BLANKS) : NULL;
}

/* What follows "TILT=", or NULL. */
static const char *tilt_in(const char *line) {
    line = after(line, "TILT");
    if (!line || after(line, "NONE") || after(line, "INCLUDE"))
        return line;
    return *line == '=' || *line == ':' ? after(line + 1, "") : NULL;
}

bool ies_fits(const char *text) {
    for (; *(text += strspn(text, BLANKS "\r\n")); text += strcspn(text, "\r\n"))
        if (tilt_in(text))
            return true;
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

/* Reads the labels, and yields what follows TILT=. Labels are free text, so one may look like that
 * line: the last such line counts. */
static lambert_status read_labels(photometry_reader *in, luminaire *l, bool *is_old, char **tilt) {
    *is_old = true;
    for (char *line; (line = lines_next(&in->lines));) {
        text_normalise(line);
        line = text_trim(line);
        TRY(read_label(in, line, l, is_old));
        if (tilt_in(line) && !ies_fits(in->lines.rest)) {
            *tilt = line + (tilt_in(line) - line);
            return LAMBERT_OK;
        }
    }
    return READ_FAIL(in, "the file ends before the line TILT= that every IES file has");
}

static lambert_status read_tilt_table(photometry_reader *in, tilt_table *tilt) {
    size_t axis;
    TRY(read_whole(in, "the lamp's geometry", LAMP_ALONG_BEAM, LAMP_ALONG_C0, &axis));
    tilt->axis = (lamp_axis)axis;
    TRY(read_whole(in, "the number of tilt angles", 1, MAX_ANGLES, &tilt->angles.count));
    TRY(read_angles(in, "tilt angles", 0, 180, &tilt->angles));
    return read_amounts(in, "tilt factors", tilt->angles.count, in->owner, &tilt->factors);
}

static lambert_status read_tilt_file(photometry_reader *in, const char *name, tilt_table *tilt) {
    char *path;
    TRY(search_beside(in->owner, in->lines.path, name, &path, in->error));
    if (!path)
        return READ_FAIL(in,
                         "the tilt file \"%.100s\" is missing; put it beside this file, or write "
                         "TILT=NONE to do without its factors",
                         name);
    tilt->path = path;
    photometry_reader own = {in->owner, in->scratch, .error = in->error};
    TRY(reader_open(&own, path));
    own.has_decimal_commas = numbers_may_have_decimal_commas(own.lines.rest);
    return read_tilt_table(&own, tilt);
}

/* What follows a keyword, which may be in quotes or brackets; NULL if the text starts otherwise. */
static char *after_keyword(char *text, const char *keyword) {
    text += strspn(text, "\"'<[");
    if (!text_after(text, keyword))
        return NULL;
    text += strlen(keyword);
    text += strspn(text, "\"'>]");
    return strchr(BLANKS ",;#!/", *text) ? text : NULL;
}

/* `value` is NONE or INCLUDE, which numbers may follow on the same line, or a file's name. */
static lambert_status read_tilt(photometry_reader *in, char *value, tilt_table *tilt) {
    char *none = after_keyword(value, "NONE"), *included = after_keyword(value, "INCLUDE");
    if (none || included) {
        start_numbers(in, none ? none : included);
        in->rest = starts_like_number(in->rest) ? in->rest : NULL;
        return included ? read_tilt_table(in, tilt) : LAMBERT_OK;
    }
    value[strcspn(value, ",;")] = '\0'; /* a spreadsheet's empty cells */
    const char *name = text_unquote(value);
    return *name ? read_tilt_file(in, name, tilt) : LAMBERT_OK;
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

/* The number after the ballast factor was once a factor too; since 2019 it is a code. A factor of 0
 * was left blank. */
static lambert_status read_ballast(photometry_reader *in, bool is_old, luminaire *l,
                                   double *factor) {
    double ballast, with_lamp;
    TRY(read_number(in, "the ballast factor", &ballast));
    if (ballast < 0)
        return READ_FAIL(in, "the ballast factor cannot be negative, as %g is", ballast);
    TRY(read_number(in, "the number after the ballast factor", &with_lamp));
    TRY(read_number(in, "the input watts", &l->watts));
    l->watts = greater(l->watts, 0);
    *factor *= (ballast > 0 ? ballast : 1) * (is_old && with_lamp > 0 ? with_lamp : 1);
    return LAMBERT_OK;
}

/* The range of the horizontal angles tells the symmetry, if any fits. A whole turn may lack its
 * last step. */
static bool find_mirrors(const angle_list *planes, unsigned *mirrors) {
    double first = planes->degrees[0], span = last_angle(planes) - first, step = 0;
    for (size_t i = 1; i < planes->count; i++)
        step = greater(step, planes->degrees[i] - planes->degrees[i - 1]);
    *mirrors = 0;
    if (fmod(first, 90) == 0 && span == 90)
        *mirrors = MIRROR_C0_C180 | MIRROR_C90_C270;
    else if (fmod(first, 90) == 0 && span == 180)
        *mirrors = fmod(first, 180) == 0 ? MIRROR_C0_C180 : MIRROR_C90_C270;
    return *mirrors || planes->count == 1 || (span <= 360 && span + 1.01 * step >= 360);
}

static lambert_status read_type_c(photometry_reader *in, intensity_table *table) {
    unsigned mirrors;
    TRY(read_angles(in, "vertical angles", 0, 180, &table->rings));
    TRY(read_angles(in, "horizontal angles", -180, 360, &table->planes));
    if (!find_mirrors(&table->planes, &mirrors))
        return READ_FAIL(in,
                         "horizontal angles from %g to %g fit no symmetry; they must go from 0 to "
                         "90, 180 or 360, or from 90 to 270",
                         table->planes.degrees[0], last_angle(&table->planes));
    TRY(read_intensities(in, table));
    return unfold_type_c(in, mirrors, table);
}

static lambert_status read_type_a_or_b(photometry_reader *in, photometric_type type,
                                       intensity_table *table) {
    double highest = type == TYPE_A ? 90 : 180, widest = type == TYPE_A ? 360 : 90;
    TRY(read_angles(in, "vertical angles", -highest, highest, &table->rings));
    TRY(read_angles(in, "horizontal angles", -lesser(widest, 180), widest, &table->planes));
    if (table->planes.count < 2)
        return READ_FAIL(in, "types A and B need at least 2 horizontal angles");
    TRY(read_intensities(in, table));
    return unfold_type_a_or_b(in, type, table);
}

static size_t count_ascending(const double *numbers, size_t count) {
    size_t run = min_size(count, 1);
    while (run < count && numbers[run] > numbers[run - 1])
        run++;
    return run;
}

/* Whether the header's counts fit the `total` numbers after it, or would if the file went on. The
 * last number may be cut short too. */
static bool counts_fit(const double *numbers, size_t total, const intensity_table *table) {
    size_t rings = table->rings.count, planes = table->planes.count;
    if (total > rings + planes + rings * planes)
        return false;
    size_t whole = total - (total > 0);
    rings = min_size(rings, whole);
    planes = min_size(planes, whole - rings);
    return count_ascending(numbers, rings) == rings &&
           count_ascending(numbers + rings, planes) == planes;
}

/* Takes the counts from the lists, if any fit exactly. The vertical angles end where the numbers
 * stop ascending. */
static void infer_counts(double *numbers, size_t total, photometric_type type,
                         intensity_table *table) {
    size_t rings = count_ascending(numbers, min_size(total, MAX_ANGLES));
    size_t ascending = count_ascending(numbers + rings, min_size(total - rings, MAX_ANGLES));
    angle_list planes = {(total - rings) / (rings + 1), numbers + rings};
    unsigned mirrors;
    if (rings >= 2 && (total - rings) % (rings + 1) == 0 && planes.count > 0 &&
        planes.count <= ascending && (type != TYPE_C || find_mirrors(&planes, &mirrors))) {
        table->rings.count = rings;
        table->planes.count = planes.count;
    }
}

static lambert_status read_table(photometry_reader *in, photometric_type type, bool is_old,
                                 luminaire *l) {
    intensity_table *table = &l->table;
    double *numbers;
    size_t total;
    TRY(ALLOCATE(in->scratch, numbers, PEEKED_NUMBERS, in->error));
    TRY(peek_numbers(in, numbers, PEEKED_NUMBERS, &total));
    if (!counts_fit(numbers, total, table))
        infer_counts(numbers, total, type, table);
    /* The edition of 1986 has one number for types A and C. One plane from the axis on is a beam
     * that is the same all round, whatever the type. */
    if (type == TYPE_C && numbers[0] < 0 && table->planes.count > 1 && is_old)
        type = TYPE_A;
    if (table->planes.count == 1 && numbers[0] == 0)
        type = TYPE_C;
    l->hangs_level = type != TYPE_C;
    return type == TYPE_C ? read_type_c(in, table) : read_type_a_or_b(in, type, table);
}

/* The table is in candela whether photometry is absolute or relative, so lamps do not matter. */
lambert_status ies_read(photometry_reader *in, luminaire *l, double *factor) {
    bool is_old;
    char *tilt;
    TRY(read_labels(in, l, &is_old, &tilt));
    in->has_decimal_commas = numbers_may_have_decimal_commas(in->lines.rest);
    TRY(read_tilt(in, tilt, &l->tilt));

    double unused;
    size_t type;
    TRY(read_number(in, "the number of lamps", &unused));
    TRY(read_number(in, "the lumens per lamp", &unused));
    TRY(read_positive(in, "the candela multiplier", factor));
    TRY(read_whole(in, "the number of vertical angles", 2, MAX_ANGLES, &l->table.rings.count));
    TRY(read_whole(in, "the number of horizontal angles", 1, MAX_ANGLES, &l->table.planes.count));
    TRY(read_whole(in, "the photometric type", TYPE_C, TYPE_A, &type));
    TRY(read_opening(in, l));
    TRY(read_ballast(in, is_old, l, factor));
    return read_table(in, (photometric_type)type, is_old, l);
}
