/* Interpolates and integrates a luminaire's intensity table, and chooses the reader of its file. */
#include "base/digest.h"
#include "base/paths.h"
#include "scene/photometry/formats.h"

/* ---- Looking up ---- */

/* A place between two entries of a list. */
typedef struct bracket {
    size_t low, high;
    double fraction;
} bracket;

/* Binary search among ascending numbers, clamped at their ends. */
static bracket locate(const double *numbers, size_t count, double wanted) {
    size_t low = 0, high = count - 1;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(numbers[middle] <= wanted ? &low : &high) = middle;
    }
    double step = numbers[high] - numbers[low];
    return (bracket){low, high, step > 0 ? clamp((wanted - numbers[low]) / step, 0, 1) : 0};
}

static double blend(double low, double high, double fraction) {
    return low + (high - low) * fraction;
}

static double value_in(const double *values, bracket at) {
    return blend(values[at.low], values[at.high], at.fraction);
}

double table_value(const intensity_table *table, double c_degrees, double gamma_degrees) {
    const angle_list *rings = &table->rings;
    if (gamma_degrees < rings->degrees[0] || gamma_degrees > last_angle(rings))
        return 0;
    bracket ring = locate(rings->degrees, rings->count, gamma_degrees);
    bracket plane = locate(table->planes.degrees, table->planes.count, c_degrees);
    return blend(value_in(table->values + plane.low * rings->count, ring),
                 value_in(table->values + plane.high * rings->count, ring), plane.fraction);
}

/* A lamp across the beam tilts by its slope, and past 90 degrees if the beam points up. Factors
 * that end at 90 degrees are mirrored there. */
double luminaire_tilt_factor(const luminaire *l, vec3 direction, vec3 c0, vec3 up) {
    const tilt_table *tilt = &l->tilt;
    if (tilt->angles.count == 0)
        return 1;
    double rise = vec_dot(direction, up);
    vec3 across = tilt->axis == LAMP_ALONG_C0 ? c0 : vec_cross(c0, direction);
    double angle =
        degrees(tilt->axis == LAMP_ALONG_BEAM ? acos(lesser(fabs(rise), 1))
                                              : asin(lesser(fabs(vec_dot(across, up)), 1)));
    if (rise > 0 && last_angle(&tilt->angles) > 90)
        angle = 180 - angle;
    return value_in(tilt->factors, locate(tilt->angles.degrees, tilt->angles.count, angle));
}

double luminaire_cosine_at(const luminaire *l, double fraction) {
    const angle_list *rings = &l->table.rings;
    bracket at = locate(l->envelope, rings->count, fraction * l->envelope[rings->count - 1]);
    return blend(cos(radians(rings->degrees[at.low])), cos(radians(rings->degrees[at.high])),
                 at.fraction);
}

/* ---- Integration ---- */

/* The integral over C of a ring's values. The first and last plane may lie beyond the turn. */
static double ring_integral(const intensity_table *table, size_t ring) {
    const angle_list *planes = &table->planes;
    double gamma = table->rings.degrees[ring], sum = 0;
    if (planes->count == 1)
        return 2 * PI * table->values[ring];
    for (size_t i = 0; i + 1 < planes->count; i++) {
        double from = greater(planes->degrees[i], 0), to = lesser(planes->degrees[i + 1], 360);
        sum += radians(to - from) * table_value(table, (from + to) / 2, gamma);
    }
    return sum;
}

/* Adds the band from a ring to the next, integrating exactly against sin(gamma). */
static void add_band(luminaire *l, size_t ring) {
    const intensity_table *table = &l->table;
    double a = radians(table->rings.degrees[ring]), b = radians(table->rings.degrees[ring + 1]);
    double mean_cosine = (sin(b) - sin(a)) / (b - a), brightest = 0;
    l->steradians += ring_integral(table, ring) * (cos(a) - mean_cosine) +
                     ring_integral(table, ring + 1) * (mean_cosine - cos(b));
    for (size_t plane = 0; plane < table->planes.count; plane++) {
        const double *ends = table->values + plane * table->rings.count + ring;
        brightest = greater(brightest, greater(ends[0], ends[1]));
    }
    l->envelope[ring + 1] = l->envelope[ring] + brightest * 2 * PI * (cos(a) - cos(b));
    l->most_beyond[ring] = brightest;
    if (brightest > 0)
        l->reach_degrees = table->rings.degrees[ring + 1];
}

static uint64_t digest_of(const luminaire *l) {
    const intensity_table *table = &l->table;
    digest sum = {0};
    digest_add(&sum, table->rings.degrees, table->rings.count * sizeof(double));
    digest_add(&sum, table->planes.degrees, table->planes.count * sizeof(double));
    digest_add(&sum, table->values, table->rings.count * table->planes.count * sizeof(double));
    digest_add(&sum, &l->is_round, sizeof l->is_round);
    return sum.low;
}

/* Finds all that follows from a normalised table. */
static lambert_status integrate(const photometry_reader *in, luminaire *l) {
    size_t rings = l->table.rings.count;
    l->steradians = l->reach_degrees = 0;
    TRY(ALLOCATE(in->owner, l->envelope, rings, in->error));
    TRY(ALLOCATE(in->owner, l->most_beyond, rings, in->error));
    for (size_t ring = 0; ring + 1 < rings; ring++)
        add_band(l, ring);
    for (size_t ring = rings - 1; ring-- > 0;)
        l->most_beyond[ring] = greater(l->most_beyond[ring], l->most_beyond[ring + 1]);
    l->digest = digest_of(l);
    return LAMBERT_OK;
}

static lambert_status add_front_half(const photometry_reader *in, luminaire *l) {
    const intensity_table *whole = &l->table;
    if (l->reach_degrees <= 90 || whole->rings.degrees[0] >= 90)
        return LAMBERT_OK;
    size_t rings = 1;
    while (whole->rings.degrees[rings - 1] < 90)
        rings++;
    luminaire *half;
    TRY(ALLOCATE(in->owner, half, 1, in->error));
    *half = *l;
    intensity_table *table = &half->table;
    table->rings.count = rings;
    TRY(ALLOCATE(in->owner, table->rings.degrees, rings, in->error));
    TRY(ALLOCATE(in->owner, table->values, rings * whole->planes.count, in->error));
    for (size_t ring = 0; ring < rings; ring++) {
        table->rings.degrees[ring] = lesser(whole->rings.degrees[ring], 90);
        bracket at = locate(whole->rings.degrees, whole->rings.count, table->rings.degrees[ring]);
        for (size_t plane = 0; plane < whole->planes.count; plane++)
            table->values[plane * rings + ring] =
                value_in(whole->values + plane * whole->rings.count, at);
    }
    l->front_half = half;
    return integrate(in, half);
}

/* `factor` turns the table's values into candela. */
static lambert_status normalize_and_integrate(photometry_reader *in, luminaire *l, double factor) {
    intensity_table *table = &l->table;
    size_t count = table->rings.count * table->planes.count;
    double peak = 0;
    for (size_t i = 0; i < count; i++)
        peak = greater(peak, table->values[i]);
    l->peak_cd = peak * factor;
    if (peak == 0)
        return READ_FAIL(in, "all intensities are 0");
    if (l->peak_cd > MAX_PHOTOMETRIC_NUMBER)
        return READ_FAIL(in, "its peak is past the limit of %g cd", MAX_PHOTOMETRIC_NUMBER);
    for (size_t i = 0; i < count; i++)
        table->values[i] /= peak;
    TRY(integrate(in, l));
    return add_front_half(in, l);
}

/* A comma that was taken as a separator may have been meant as part of a number. */
static void add_comma_hint(const photometry_reader *in) {
    lambert_error cause = *in->error;
    error_format(in->error, "%s; the comma on line %zu was taken to part two numbers",
                 cause.message, in->separator_comma_line);
}

static lambert_status read_file(photometry_reader *in, const char *path, luminaire *l) {
    bool is_ies = path_has_extension(path, ".ies");
    if (!is_ies && !path_has_extension(path, ".ldt"))
        return FAIL(in->error, LAMBERT_BAD_INPUT,
                    "%.1000s: a luminaire's name must end in .ies or .ldt", path);
    TRY(reader_open(in, path));
    bool fits_ies = ies_fits(in->lines.rest), fits_eulumdat = eulumdat_fits(in->lines.rest);
    if (fits_ies != fits_eulumdat && fits_ies != is_ies)
        return READ_FAIL(in, "it is an %s file, so its name must end in %s",
                         fits_ies ? "IES" : "EULUMDAT", fits_ies ? ".ies" : ".ldt");
    double factor;
    lambert_status status = is_ies ? ies_read(in, l, &factor) : eulumdat_read(in, l, &factor);
    if (status == LAMBERT_BAD_INPUT && in->separator_comma_line > 0)
        add_comma_hint(in);
    TRY(status);
    return normalize_and_integrate(in, l, factor);
}

lambert_status luminaire_read(arena *owner, const char *path, luminaire *read,
                              lambert_error *error) {
    arena scratch = {0};
    photometry_reader in = {owner, &scratch, .error = error};
    *read = (luminaire){.maker = "", .product = ""};
    lambert_status status = read_file(&in, path, read);
    arena_release(&scratch);
    return status;
}
