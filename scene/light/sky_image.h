/* A photographed sky: an equirectangular environment map, prepared for cameras and for lighting.
 * In its own frame x points to the picture's centre, y to the right of that, and z up. */
#ifndef SCENE_LIGHT_SKY_IMAGE_H
#define SCENE_LIGHT_SKY_IMAGE_H

#include "base/digest.h"
#include "image/image.h"

typedef struct sky_cell {
    float color[3];   /* relative to the image's mean luminance */
    float cumulative; /* the probability that a guided ray takes this cell or an earlier one */
} sky_cell;

/* The map that gives light, in cells of constant colour. Rays are guided by the luminance above the
 * mean, which is what cosine-distributed rays lack (Karlik and others, 2019). */
typedef struct sky_table {
    sky_cell *cells; /* by row, each with a distribution of its own; then the rows' distribution */
    double mean;     /* luminance */
    double excess;   /* the integral of the luminance above `mean`; 0 if guiding would not pay */
} sky_table;

/* The brightest source, if it is small enough to shine as a disc that shadow rays can find. */
typedef struct sky_sun {
    vec3 direction;
    vec3 illuminance; /* in the cells' unit; zero without such a source */
    double reach;     /* radians: the light was taken from within this angle of `direction` */
    double radius;    /* radians, of a uniform disc with the same mean distance from its centre */
    double extent;    /* radians: the radius that holds all of its pixels */

    /* The distribution of its light over a window of the picture's pixels, which may wrap around.
     * The cells are laid out as in a sky_table, and have no colours. */
    size_t left, top, columns, rows;
    sky_cell *cells;
} sky_sun;

typedef struct sky_image {
    const char *path;
    digest digest;
    double mean_cd_m2;
    vec3 level_illuminance; /* on open level ground, in the cells' unit */
    sky_sun sun;

    size_t columns, rows;
    sky_table whole, without_sun; /* equal if there is no sun */

    /* For cameras, at full size: from the lowest bit up, three mantissas of 9 bits and their shared
     * exponent. A channel is mantissa * 2^exponent * texel_unit. */
    size_t width, height;
    uint32_t *texels;
    double texel_unit;
} sky_image;

/* Reads a .hdr, .exr or .pfm file. A failure's message starts with the path, which is kept. */
lambert_status sky_image_read(arena *owner, const char *path, sky_image *sky, lambert_error *error);

static inline size_t sky_cell_count(const sky_image *sky) {
    return (sky->columns + 1) * sky->rows;
}

static inline size_t sun_cell_count(const sky_image *sky) {
    return (sky->sun.columns + 1) * sky->sun.rows;
}

/* The size of all three tables and the texels. `sky` may be NULL. */
static inline size_t sky_image_bytes(const sky_image *sky) {
    return sky ? (2 * sky_cell_count(sky) + sun_cell_count(sky)) * sizeof(sky_cell) +
                     sky->width * sky->height * sizeof *sky->texels
               : 0;
}

/* How a scene uses its image. Zeroed, it has none. */
typedef struct sky_map {
    const sky_image *image;
    vec3 centre;     /* the level direction of the picture's centre */
    bool lends_sun;  /* the image's sun is the scene's, and so is left out of the sky's light */
    bool has_ground; /* a uniform ground replaces the lower half */
} sky_map;

static inline const sky_table *sky_map_table(const sky_map *map) {
    return map->lends_sun ? &map->image->without_sun : &map->image->whole;
}

/* The direction of the image's sun in the scene. */
vec3 sky_map_sun(const sky_map *map, vec3 up);

/* The factor on the sky's colour in a unit direction; white without an image. */
vec3 sky_map_at(const sky_map *map, vec3 direction, vec3 up);

#endif
