/* A luminaire's photometric data, from an IES LM-63 or EULUMDAT file. */
#ifndef SCENE_PHOTOMETRY_LUMINAIRE_H
#define SCENE_PHOTOMETRY_LUMINAIRE_H

#include "base/memory.h"
#include "base/vec.h"

/* Ascending angles, in degrees. */
typedef struct angle_list {
    size_t count;
    double *degrees;
} angle_list;

/* Intensity by direction: linear in both angles, and zero outside the rings. */
typedef struct intensity_table {
    angle_list rings;  /* gamma, from the axis */
    angle_list planes; /* C, about the axis: they cover 0 to 360, or one serves all round */
    double *values;    /* plane by plane */
} intensity_table;

/* A flat rectangle or ellipse across the axis, which emits uniformly. */
typedef struct luminous_opening {
    double length_m, width_m; /* along the planes C0 and C90 */
} luminous_opening;

/* The line along which a lamp lies in its luminaire, numbered as in LM-63. */
typedef enum lamp_axis { LAMP_ALONG_BEAM = 1, LAMP_ALONG_C90, LAMP_ALONG_C0 } lamp_axis;

/* Factors on the output of a lamp whose flux depends on its burning position. */
typedef struct tilt_table {
    angle_list angles; /* of the lamp, from its position in a downlight; may be empty */
    double *factors;
    lamp_axis axis;
    const char *path; /* of the table's own file, or NULL */
} tilt_table;

typedef struct luminaire {
    const char *maker, *product; /* UTF-8 without control characters; may be empty */
    double watts;
    luminous_opening opening;
    bool is_round;
    bool hangs_level; /* of type A or B: C0 is the top of the beam */
    tilt_table tilt;

    intensity_table table; /* as fractions of the peak */
    double peak_cd;
    double steradians;    /* lm for each cd of the peak */
    double reach_degrees; /* no light lies farther from the axis */
    uint64_t digest;      /* of the table and `is_round` */

    /* The cumulative distribution for sampling directions. By ring: the steradians within it, with
     * each band between two rings weighted by its largest value. */
    double *envelope;
    double *most_beyond; /* by ring: the largest value on it or farther from the axis */

    /* The same luminaire without its light beyond 90 degrees; NULL unless it shines both ways. */
    struct luminaire *front_half;
} luminaire;

/* Reads a photometric file, in the format that its extension names. */
lambert_status luminaire_read(arena *owner, const char *path, luminaire *read,
                              lambert_error *error);

/* The table's value at any gamma, and at C from 0 to 360. */
double table_value(const intensity_table *table, double c_degrees, double gamma_degrees);

/* The factor on the output of a luminaire with that beam and C0 direction. */
double luminaire_tilt_factor(const luminaire *l, vec3 direction, vec3 c0, vec3 up);

/* The cosine of gamma within which that fraction of the envelope lies. */
double luminaire_cosine_at(const luminaire *l, double fraction);

#endif
