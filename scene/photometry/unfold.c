/* Expands symmetric type C tables, and resamples types A and B, into full type C tables. */
#include "scene/photometry/formats.h"

#include <stdlib.h>
#include <string.h>

/* ---- Type C ---- */

typedef struct mirrored_plane {
    double degrees;
    size_t source;
} mirrored_plane;

static int compare_planes(const void *first, const void *second) {
    const mirrored_plane *a = first, *b = second;
    return a->degrees != b->degrees ? (a->degrees > b->degrees) - (a->degrees < b->degrees)
                                    : (a->source > b->source) - (a->source < b->source);
}

/* Lists the planes and their mirror images in ascending order, each angle once. */
static size_t list_mirrored_planes(const angle_list *planes, unsigned mirrors,
                                   mirrored_plane *mirrored) {
    size_t count = 0, kept = 1;
    for (size_t i = 0; i < planes->count; i++) {
        for (unsigned used = 0; used < 4; used++) {
            double c = used & MIRROR_C90_C270 ? 180 - planes->degrees[i] : planes->degrees[i];
            c = used & MIRROR_C0_C180 ? -c : c;
            if ((used & mirrors) == used)
                mirrored[count++] = (mirrored_plane){c < 0 ? c + 360 : c, i};
        }
    }
    qsort(mirrored, count, sizeof *mirrored, compare_planes);
    for (size_t i = 1; i < count; i++)
        if (mirrored[i].degrees > mirrored[kept - 1].degrees + 1e-6)
            mirrored[kept++] = mirrored[i];
    return kept;
}

static lambert_status copy_planes(photometry_reader *in, const mirrored_plane *mirrored,
                                  size_t count, intensity_table *table) {
    const intensity_table given = *table;
    size_t rings = given.rings.count;
    table->planes.count = count;
    TRY(ALLOCATE(in->owner, table->planes.degrees, count, in->error));
    TRY(ALLOCATE(in->owner, table->values, count * rings, in->error));
    for (size_t i = 0; i < count; i++) {
        table->planes.degrees[i] = mirrored[i].degrees;
        memcpy(table->values + i * rings, given.values + mirrored[i].source * rings,
               rings * sizeof(double));
    }
    return LAMBERT_OK;
}

lambert_status unfold_type_c(photometry_reader *in, unsigned mirrors, intensity_table *table) {
    if (table->planes.count == 1)
        return copy_planes(in, &(mirrored_plane){0}, 1, table);
    mirrored_plane *mirrored;
    TRY(ALLOCATE(in->scratch, mirrored, 4 * table->planes.count + 2, in->error));
    mirrored++;
    size_t count = list_mirrored_planes(&table->planes, mirrors, mirrored);
    mirrored_plane first = mirrored[0], last = mirrored[count - 1];
    if (last.degrees < 360)
        mirrored[count++] = (mirrored_plane){first.degrees + 360, first.source};
    if (first.degrees > 0) {
        *--mirrored = (mirrored_plane){last.degrees - 360, last.source};
        count++;
    }
    return copy_planes(in, mirrored, count, table);
}

/* ---- Types A and B ----
 * Both measure from the beam's axis: vertical angles towards C0, and horizontal ones towards C270.
 * Type A has its poles on the C0 line, so the horizontal angle is a longitude and the vertical one
 * a latitude. Type B has them on the C90 line, and the roles are swapped. */

enum { RESAMPLED_RINGS = 361, RESAMPLED_PLANES = 361 };

/* Angles that start at 0 stand for both sides, unless they go on round. */
static double folded(const angle_list *angles, double angle) {
    if (last_angle(angles) > 180)
        return angle < 0 ? angle + 360 : angle;
    return angles->degrees[0] == 0 ? fabs(angle) : angle;
}

static double value_towards(const intensity_table *given, photometric_type type, double c,
                            double gamma) {
    double ahead = cos(gamma), up = sin(gamma) * cos(c), right = -sin(gamma) * sin(c);
    double vertical = degrees(type == TYPE_A ? asin(up) : atan2(up, ahead));
    double horizontal = degrees(type == TYPE_A ? atan2(right, ahead) : asin(right));
    horizontal = folded(&given->planes, horizontal);
    if (horizontal < given->planes.degrees[0] || horizontal > last_angle(&given->planes))
        return 0;
    return table_value(given, horizontal, folded(&given->rings, vertical));
}

static double widest(const angle_list *angles) {
    return greater(-angles->degrees[0], last_angle(angles));
}

static lambert_status space_evenly(photometry_reader *in, size_t count, double last,
                                   angle_list *list) {
    list->count = count;
    TRY(ALLOCATE(in->owner, list->degrees, count, in->error));
    for (size_t i = 0; i < count; i++)
        list->degrees[i] = last * (double)i / (double)(count - 1);
    return LAMBERT_OK;
}

lambert_status unfold_type_a_or_b(photometry_reader *in, photometric_type type,
                                  intensity_table *table) {
    const intensity_table given = *table;
    double high = widest(&given.rings), wide = lesser(widest(&given.planes), 180);
    double corner = degrees(acos(cos(radians(high)) * cos(radians(wide))));
    TRY(space_evenly(in, RESAMPLED_RINGS, greater(corner, greater(high, wide)), &table->rings));
    TRY(space_evenly(in, RESAMPLED_PLANES, 360, &table->planes));
    TRY(ALLOCATE(in->owner, table->values, (size_t)RESAMPLED_PLANES * RESAMPLED_RINGS, in->error));
    double *value = table->values;
    for (size_t plane = 0; plane < RESAMPLED_PLANES; plane++)
        for (size_t ring = 0; ring < RESAMPLED_RINGS; ring++)
            *value++ = value_towards(&given, type, radians(table->planes.degrees[plane]),
                                     radians(table->rings.degrees[ring]));
    return LAMBERT_OK;
}
