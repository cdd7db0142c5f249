/* The sections and keys of a scene file. One table drives parsing, ranges, settings and help. */
#ifndef SCENE_CONFIG_KEYS_H
#define SCENE_CONFIG_KEYS_H

#include "base/text.h"
#include "base/vec.h"

typedef enum section_kind {
    SECTION_SCENE,
    SECTION_SOLVER,
    SECTION_MODEL,
    SECTION_QUAD,
    SECTION_BOX,
    SECTION_ROOM,
    SECTION_OPENING,
    SECTION_HEIGHTMAP,
    SECTION_MATERIAL,
    SECTION_LIGHT,
    SECTION_GROUP,
    SECTION_SUN,
    SECTION_SKY,
    SECTION_WEATHER,
    SECTION_BLINDS,
    SECTION_CAMERA,
    SECTION_SENSORS,
    SECTION_KINDS
} section_kind;

typedef struct section_spec {
    const char *name;
    bool takes_name; /* such a section may occur more than once */
} section_spec;

extern const section_spec section_specs[SECTION_KINDS];

/* clang-format off */
typedef enum key_id {
    SCENE_UP, SCENE_MAINTENANCE_FACTOR, SCENE_NORTH,
    SOLVER_QUALITY, SOLVER_PATCH_SIZE, SOLVER_TOLERANCE, SOLVER_BOUNCES, SOLVER_SEED,
    MODEL_FILE, MODEL_UNITS, MODEL_UP, MODEL_SCALE, MODEL_ROTATION, MODEL_POSITION,
    MODEL_MATERIAL, MODEL_SMOOTH, MODEL_FLIP, MODEL_EMISSION_SCALE,
    QUAD_CORNER, QUAD_EDGE1, QUAD_EDGE2, QUAD_MATERIAL,
    BOX_MIN, BOX_MAX, BOX_MATERIAL,
    ROOM_MIN, ROOM_MAX, ROOM_FLOOR, ROOM_WALLS, ROOM_CEILING,
    OPENING_MIN, OPENING_MAX, OPENING_MATERIAL,
    HEIGHTMAP_FILE, HEIGHTMAP_CELL, HEIGHTMAP_HEIGHT, HEIGHTMAP_STYLE, HEIGHTMAP_POSITION,
    HEIGHTMAP_MATERIAL,
    MATERIAL_REFLECTANCE, MATERIAL_EMISSION, MATERIAL_TEXTURE, MATERIAL_TRANSMITTANCE,
    MATERIAL_SPECULAR, MATERIAL_ROUGHNESS, MATERIAL_DIFFUSE_TRANSMITTANCE,
    MATERIAL_EMISSIVITY, MATERIAL_TEMPERATURE, MATERIAL_HEAT_FLUX,
    LIGHT_TYPE, LIGHT_POSITION, LIGHT_INTENSITY, LIGHT_FLUX, LIGHT_COLOR, LIGHT_DIM, LIGHT_RADIUS,
    LIGHT_DIRECTION, LIGHT_TARGET, LIGHT_COUNT, LIGHT_SPACING, LIGHT_CONE_ANGLE, LIGHT_SOFTNESS,
    LIGHT_COLOR_TEMPERATURE, LIGHT_GROUP, LIGHT_FILE, LIGHT_C0, LIGHT_WATTS,
    GROUP_DIM,
    SUN_DIRECTION, SUN_LATITUDE, SUN_LONGITUDE, SUN_TIME, SUN_ILLUMINANCE, SUN_COLOR,
    SKY_MODEL, SKY_ILLUMINANCE, SKY_COLOR, SKY_GROUND_REFLECTANCE, SKY_TEMPERATURE,
    SKY_IMAGE, SKY_ROTATION,
    WEATHER_FILE, WEATHER_OCCUPIED, WEATHER_TARGET,
    BLINDS_GLASS, BLINDS_MATERIAL,
    CAMERA_POSITION, CAMERA_TARGET, CAMERA_FOV, CAMERA_WIDTH, CAMERA_HEIGHT, CAMERA_NEAR,
    CAMERA_EXPOSURE, CAMERA_WHITE, CAMERA_PROJECTION, CAMERA_VIEW_HEIGHT, CAMERA_WHITE_BALANCE,
    SENSORS_FILE, SENSORS_CORNER, SENSORS_EDGE1, SENSORS_EDGE2, SENSORS_SPACING,
    KEY_COUNT
} key_id;
/* clang-format on */

/* The keywords of each choice, in the table's order. Those of `quality` are scene_quality. */
enum { UP_Y, UP_Z };
enum { UNITS_M, UNITS_CM, UNITS_MM, UNITS_IN, UNITS_FT };
enum { PROJECTION_PERSPECTIVE, PROJECTION_ORTHOGRAPHIC, PROJECTION_FISHEYE };
enum { STYLE_BLOCKS, STYLE_SMOOTH };
enum { TYPE_POINT, TYPE_SPOT, TYPE_PHOTOMETRIC };
enum { SKY_OVERCAST, SKY_UNIFORM, SKY_CIE1 };

enum { MAX_LIGHTS = 100000 };

/* The limit on any number, so that the product of two is finite in single precision. */
#define MAX_MAGNITUDE 1e12

typedef enum value_type {
    VALUE_NUMBER,
    VALUE_WHOLE,
    VALUE_VECTOR,    /* three numbers */
    VALUE_DIRECTION, /* three numbers, not all 0 */
    VALUE_COUNTS,    /* three whole numbers */
    VALUE_COLOR,     /* three numbers, or one for all */
    VALUE_TINT,      /* a colour, not all 0 */
    VALUE_SCALE,     /* three numbers or one for all, none 0 */
    VALUE_TIME,      /* the two fields of a datetime, then 0 */
    VALUE_HOURS,     /* the first and last hour of a span of the day, then 0 */
    VALUE_SWITCH,
    VALUE_CHOICE,
    VALUE_NAME,
    VALUE_PATH,
} value_type;

typedef enum bound_kind { UNBOUNDED, INCLUSIVE, EXCLUSIVE } bound_kind;

typedef struct key_bound {
    bound_kind kind;
    double limit;
} key_bound;

typedef struct key_spec {
    section_kind section;
    const char *name;
    value_type type;
    const char *help;
    key_bound low, high;
    const char *keywords[18];
    const char *keyword_summary; /* the keywords, if they are too many to list */
    const char *fallback;        /* the default, as it would be typed */
    const char *alternative;     /* the key, or keys, that say the same thing in another way */
    bool required;               /* this key or its alternative must be given */
} key_spec;

extern const key_spec key_specs[KEY_COUNT];

static inline bool key_takes_text(const key_spec *key) {
    return key->type == VALUE_NAME || key->type == VALUE_PATH;
}

/* KEY_COUNT if the section has no such key. */
key_id key_find(section_kind section, const char *name);

typedef union key_value {
    vec3 numbers;     /* a single number fills all three; so does a keyword's index, or a switch */
    const char *text; /* of a name or a path */
} key_value;

/* Cuts the comment off a value from a file. Where one starts depends on the key's type. */
void value_cut_comment(const key_spec *key, char *text);

/* Parses a value, which may point into the modified `text`. An error names no place. */
lambert_status value_parse(const key_spec *key, char *text, key_value *value, lambert_error *error);

/* Writes numbers or a keyword as value_parse would read them back. */
void value_format(const key_spec *key, vec3 numbers, char *text, size_t size);

/* Says in words what value_parse accepts. */
void value_describe(const key_spec *key, char *words, size_t size);

/* ---- Dates and times of day, with their offsets from UTC ---- */

typedef struct datetime {
    double utc_s;    /* since 1970 began, without leap seconds; to a millisecond */
    double offset_s; /* by which the local clock is ahead of UTC */
} datetime;

/* Returns NULL on success, else the end of an error message: "" if the whole form is wrong. */
const char *datetime_parse(const char *text, datetime *when);

/* Parses a span of one day, such as "8 18" or "8:30-17:00". */
bool hours_parse(const char *text, double *from, double *to);

/* Writes a text that datetime_parse reads back exactly. */
void datetime_format(datetime when, char *text, size_t size);

#endif
