/* The table of sections and keys, with their types, ranges, defaults and help. */
#include "scene/config/keys.h"

const section_spec section_specs[SECTION_KINDS] = {
    [SECTION_SCENE] = {"scene", false},      [SECTION_SOLVER] = {"solver", false},
    [SECTION_MODEL] = {"model", true},       [SECTION_QUAD] = {"quad", true},
    [SECTION_BOX] = {"box", true},           [SECTION_ROOM] = {"room", true},
    [SECTION_OPENING] = {"opening", true},   [SECTION_HEIGHTMAP] = {"heightmap", true},
    [SECTION_MATERIAL] = {"material", true}, [SECTION_LIGHT] = {"light", true},
    [SECTION_GROUP] = {"group", true},       [SECTION_SUN] = {"sun", false},
    [SECTION_SKY] = {"sky", false},          [SECTION_CAMERA] = {"camera", true},
    [SECTION_SENSORS] = {"sensors", true},   [SECTION_WEATHER] = {"weather", false},
    [SECTION_BLINDS] = {"blinds", true},
};

/* clang-format off */
#define KEY(in, id, called, of_type, ...) \
    [in##_##id] = {.section = SECTION_##in, .name = (called), .type = VALUE_##of_type, __VA_ARGS__}
#define FROM(limit) .low = {INCLUSIVE, limit}
#define ABOVE(limit) .low = {EXCLUSIVE, limit}
#define TO(limit) .high = {INCLUSIVE, limit}
#define BELOW(limit) .high = {EXCLUSIVE, limit}

const key_spec key_specs[KEY_COUNT] = {
    KEY(SCENE, UP, "up", CHOICE, .keywords = {"y", "z"}, .fallback = "y",
        .help = "the axis that points up"),
    KEY(SCENE, MAINTENANCE_FACTOR, "maintenance_factor", NUMBER, ABOVE(0), TO(1), .fallback = "1",
        .help = "scales lights and emission, but never sun or sky, for ageing and dirt"),
    KEY(SCENE, NORTH, "north", DIRECTION,
        .help = "for weather, or a sun from place and time; by default +y, or -z when y is up"),

    KEY(SOLVER, QUALITY, "quality", CHOICE, .keywords = {"draft", "normal", "final"},
        .fallback = "normal", .help = "trades time for accuracy"),
    KEY(SOLVER, PATCH_SIZE, "patch_size", NUMBER, ABOVE(0),
        .help = "width of a patch in metres; by default it follows from the quality"),
    KEY(SOLVER, TOLERANCE, "tolerance", NUMBER, ABOVE(0), BELOW(100),
        .help = "percent of error that the sweeps may leave; by default from the quality"),
    KEY(SOLVER, BOUNCES, "bounces", WHOLE, FROM(0), TO(10000),
        .help = "reflections to follow; 0 is direct light only; by default until converged"),
    KEY(SOLVER, SEED, "seed", WHOLE, FROM(0), TO(UINT32_MAX), .fallback = "0",
        .help = "chooses another set of rays"),

    KEY(MODEL, FILE, "file", PATH, .required = true,
        .help = "an OBJ, glTF, GLB, PLY, STL, FBX, 3DS, DAE, VOX, HBJSON, RAD or VS3 file"),
    KEY(MODEL, UNITS, "units", CHOICE, .keywords = {"m", "cm", "mm", "in", "ft"},
        .help = "of the file; by default metres, 0.1 m for a voxel, or what an FBX, 3DS, DAE or HBJSON file says"),
    KEY(MODEL, UP, "up", CHOICE, .keywords = {"y", "z"},
        .help = "of the file; by default its format's own, or the scene's for OBJ, STL and PLY"),
    KEY(MODEL, SCALE, "scale", SCALE, .fallback = "1",
        .help = "along the scene's axes; a negative factor mirrors"),
    KEY(MODEL, ROTATION, "rotation", VECTOR, .fallback = "0 0 0",
        .help = "degrees about the scene's x, then y, then z"),
    KEY(MODEL, POSITION, "position", VECTOR, .fallback = "0 0 0",
        .help = "where the file's origin goes"),
    KEY(MODEL, MATERIAL, "material", NAME, .help = "replaces all of the model's own"),
    KEY(MODEL, SMOOTH, "smooth", SWITCH, .fallback = "true",
        .help = "shades pictures with the file's vertex normals"),
    KEY(MODEL, FLIP, "flip", SWITCH, .fallback = "false", .help = "swaps fronts and backs"),
    KEY(MODEL, EMISSION_SCALE, "emission_scale", NUMBER, FROM(0), .fallback = "1",
        .help = "cd/m2 for each unit of the model's own emission"),

    KEY(QUAD, CORNER, "corner", VECTOR, .required = true, .help = "where both edges start"),
    KEY(QUAD, EDGE1, "edge1", DIRECTION, .required = true, .help = "from the corner to the next"),
    KEY(QUAD, EDGE2, "edge2", DIRECTION, .required = true,
        .help = "the other edge; the front faces edge1 x edge2"),
    KEY(QUAD, MATERIAL, "material", NAME, .help = "by default one named after the section"),

    KEY(BOX, MIN, "min", VECTOR, .required = true, .help = "the corner lowest in x, y and z"),
    KEY(BOX, MAX, "max", VECTOR, .required = true, .help = "the opposite corner"),
    KEY(BOX, MATERIAL, "material", NAME, .help = "by default one named after the section"),

    KEY(ROOM, MIN, "min", VECTOR, .required = true, .help = "the corner lowest in x, y and z"),
    KEY(ROOM, MAX, "max", VECTOR, .required = true, .help = "the opposite corner"),
    KEY(ROOM, FLOOR, "floor", NAME, .help = "its material; by default one named after the section"),
    KEY(ROOM, WALLS, "walls", NAME, .help = "their material, with the same default"),
    KEY(ROOM, CEILING, "ceiling", NAME, .help = "its material, with the same default"),

    KEY(OPENING, MIN, "min", VECTOR, .required = true,
        .help = "the lowest corner of a box or rectangle that is cut out of the rooms"),
    KEY(OPENING, MAX, "max", VECTOR, .required = true, .help = "the opposite corner"),
    KEY(OPENING, MATERIAL, "material", NAME, .help = "fills it; by default it stays open"),

    KEY(HEIGHTMAP, FILE, "file", PATH, .required = true,
        .help = "a grey PNG of 8 or 16 bits, read as linear; its top row lies to the north"),
    KEY(HEIGHTMAP, CELL, "cell", NUMBER, ABOVE(0), .fallback = "1",
        .help = "metres from one pixel to the next"),
    KEY(HEIGHTMAP, HEIGHT, "height", NUMBER, ABOVE(0), .fallback = "1",
        .help = "metres from black to white"),
    KEY(HEIGHTMAP, STYLE, "style", CHOICE, .keywords = {"blocks", "smooth"}, .fallback = "blocks",
        .help = "each pixel is a column, or a vertex of a sloping surface"),
    KEY(HEIGHTMAP, POSITION, "position", VECTOR, .fallback = "0 0 0",
        .help = "of the south-west corner, at the height of black"),
    KEY(HEIGHTMAP, MATERIAL, "material", NAME, .help = "by default one named after the section"),

    KEY(MATERIAL, REFLECTANCE, "reflectance", COLOR, FROM(0), BELOW(1), .fallback = "0.5",
        .help = "the share of light that either side reflects"),
    KEY(MATERIAL, EMISSION, "emission", COLOR, FROM(0), .fallback = "0",
        .help = "cd/m2 that the front gives off"),
    KEY(MATERIAL, TEXTURE, "texture", PATH,
        .help = "a PNG, JPEG, TGA or BMP image that multiplies the reflectance; alpha cuts out"),
    KEY(MATERIAL, TRANSMITTANCE, "transmittance", COLOR, FROM(0), TO(1), .fallback = "0",
        .help = "makes it clear glass: the share that passes a pane at normal incidence"),
    KEY(MATERIAL, SPECULAR, "specular", COLOR, FROM(0), BELOW(1), .fallback = "0",
        .help = "the share of light that either side mirrors, at every angle"),
    KEY(MATERIAL, ROUGHNESS, "roughness", NUMBER, FROM(0), TO(1), .fallback = "0",
        .help = "how far the specular share spreads: 0 is a mirror"),
    KEY(MATERIAL, DIFFUSE_TRANSMITTANCE, "diffuse_transmittance", COLOR, FROM(0), BELOW(1),
        .fallback = "0", .help = "the share of light that leaves the other side diffusely"),
    KEY(MATERIAL, EMISSIVITY, "emissivity", NUMBER, ABOVE(0), TO(1), .fallback = "0.9",
        .help = "for heat: the share of a black body's radiation that the front gives off"),
    KEY(MATERIAL, TEMPERATURE, "temperature", NUMBER, FROM(0), TO(1e6), .alternative = "heat_flux",
        .help = "kelvin; or give heat_flux; with neither, it is insulated"),
    KEY(MATERIAL, HEAT_FLUX, "heat_flux", NUMBER, .alternative = "temperature",
        .help = "the net W/m2 that leave the front as radiation; or give temperature"),

    KEY(LIGHT, TYPE, "type", CHOICE, .keywords = {"point", "spot", "photometric"},
        .help = "by default photometric with a file, spot if aimed or with a cone, else point"),
    KEY(LIGHT, POSITION, "position", VECTOR, .required = true,
        .help = "of the light, or of the first in an array"),
    KEY(LIGHT, INTENSITY, "intensity", NUMBER, FROM(0), .required = true, .alternative = "flux",
        .help = "cd on the axis; or give flux"),
    KEY(LIGHT, FLUX, "flux", NUMBER, FROM(0), .alternative = "intensity",
        .help = "lm that each light emits; or give intensity"),
    KEY(LIGHT, COLOR, "color", TINT, FROM(0), .fallback = "1", .alternative = "color_temperature",
        .help = "tints the light without changing its candela"),
    KEY(LIGHT, DIM, "dim", NUMBER, FROM(0), .fallback = "1", .help = "scales the light; 0 is off"),
    KEY(LIGHT, RADIUS, "radius", NUMBER, FROM(0), .fallback = "0",
        .help = "metres; softens the shadows"),
    KEY(LIGHT, DIRECTION, "direction", DIRECTION, .alternative = "target",
        .help = "the beam's axis; by default down"),
    KEY(LIGHT, TARGET, "target", VECTOR, .alternative = "direction",
        .help = "a point to aim at, instead of a direction"),
    KEY(LIGHT, COUNT, "count", COUNTS, FROM(1), TO(MAX_LIGHTS), .fallback = "1 1 1",
        .help = "lights along x, y and z"),
    KEY(LIGHT, SPACING, "spacing", VECTOR, .fallback = "0 0 0",
        .help = "metres between the lights along x, y and z"),
    KEY(LIGHT, CONE_ANGLE, "cone_angle", NUMBER, FROM(0.1), TO(360), .fallback = "90",
        .help = "a spot's full width in degrees, to where its light ends"),
    KEY(LIGHT, SOFTNESS, "softness", NUMBER, FROM(0), TO(1), .fallback = "0.2",
        .help = "the outer share of the cone over which the light fades"),
    KEY(LIGHT, COLOR_TEMPERATURE, "color_temperature", NUMBER, FROM(1000), TO(25000),
        .alternative = "color", .help = "kelvin; the colour of a black body, instead of color"),
    KEY(LIGHT, GROUP, "group", NAME, .help = "the [group] that dims it along with others"),
    KEY(LIGHT, FILE, "file", PATH,
        .help = "a luminaire's .ies or .ldt file, which gives its output unless flux does"),
    KEY(LIGHT, C0, "c0", DIRECTION,
        .help = "towards the file's 0 degree plane; by default +x, but up for IES types A and B"),
    KEY(LIGHT, WATTS, "watts", NUMBER, FROM(0),
        .help = "the power that each light takes; by default as in its file"),

    KEY(GROUP, DIM, "dim", NUMBER, FROM(0), .fallback = "1",
        .help = "scales all lights of the group; 0 is off"),

    KEY(SUN, DIRECTION, "direction", DIRECTION, .required = true,
        .alternative = "latitude, longitude and time", .help = "towards the sun; or give place and time"),
    KEY(SUN, LATITUDE, "latitude", NUMBER, FROM(-90), TO(90), .required = true,
        .alternative = "direction", .help = "degrees north of the equator; a [weather] gives it"),
    KEY(SUN, LONGITUDE, "longitude", NUMBER, FROM(-180), TO(180), .required = true,
        .alternative = "direction", .help = "degrees east of Greenwich; a [weather] gives it"),
    KEY(SUN, TIME, "time", TIME, .required = true, .alternative = "direction",
        .help = "the date and the time on a local clock, with its offset from UTC"),
    KEY(SUN, ILLUMINANCE, "illuminance", NUMBER, FROM(0), .fallback = "100000",
        .help = "lx on a surface that faces the sun"),
    KEY(SUN, COLOR, "color", TINT, FROM(0), .fallback = "1",
        .help = "tints the sun without changing its lux"),

    KEY(SKY, MODEL, "model", CHOICE, .fallback = "overcast",
        .keywords = {"overcast", "uniform", "cie1", "cie2", "cie3", "cie4", "cie5", "cie6", "cie7",
                     "cie8", "cie9", "cie10", "cie11", "cie12", "cie13", "cie14", "cie15"},
        .keyword_summary = "overcast, uniform or cie1 to cie15",
        .help = "overcast is three times as bright overhead as at the horizon; cie12 is clear"),
    KEY(SKY, ILLUMINANCE, "illuminance", NUMBER, FROM(0), .fallback = "10000",
        .help = "lx on open level ground, without the [sun]; an image has its own by default"),
    KEY(SKY, COLOR, "color", TINT, FROM(0), .fallback = "1",
        .help = "tints the sky without changing its lux"),
    KEY(SKY, GROUND_REFLECTANCE, "ground_reflectance", COLOR, FROM(0), BELOW(1), .fallback = "0.2",
        .help = "of the unshaded ground below the horizon; if given, it covers an image's"),
    KEY(SKY, TEMPERATURE, "temperature", NUMBER, FROM(0), TO(1e6),
        .help = "for heat: kelvin of the black surroundings, above and below the horizon"),
    KEY(SKY, IMAGE, "image", PATH, .alternative = "model",
        .help = "an equirectangular .hdr or .exr of the surroundings; its centre faces east"),
    KEY(SKY, ROTATION, "rotation", NUMBER, .fallback = "0",
        .help = "degrees by which the image turns, counter-clockwise from above"),

    KEY(WEATHER, FILE, "file", PATH, .required = true,
        .help = "an EPW or WEA file, which gives the place, and the sun and sky at the [sun]'s time"),
    KEY(WEATHER, OCCUPIED, "occupied", HOURS, .fallback = "8 18",
        .help = "the hours of each day that a year's metrics count, in standard time"),
    KEY(WEATHER, TARGET, "target", NUMBER, ABOVE(0), .fallback = "300",
        .help = "lx that daylight autonomy asks for"),

    KEY(BLINDS, GLASS, "glass", NAME,
        .help = "the material or object whose glass they cover; by default the section's name"),
    KEY(BLINDS, MATERIAL, "material", NAME,
        .help = "of the closed blinds; by default a fabric that passes 5 % diffusely and reflects 50 %"),

    KEY(CAMERA, POSITION, "position", VECTOR, .help = "by default where it frames the scene"),
    KEY(CAMERA, TARGET, "target", VECTOR,
        .help = "the point in the middle of the picture; by default the scene's middle"),
    KEY(CAMERA, FOV, "fov", NUMBER, ABOVE(0), TO(360), .fallback = "45",
        .help = "vertical field of view, below 180 degrees; across a fisheye's circle, by default 180"),
    KEY(CAMERA, WIDTH, "width", WHOLE, FROM(1), TO(16384), .fallback = "1280", .help = "pixels"),
    KEY(CAMERA, HEIGHT, "height", WHOLE, FROM(1), TO(16384), .fallback = "720", .help = "pixels"),
    KEY(CAMERA, NEAR, "near", NUMBER, FROM(0), .fallback = "0",
        .help = "cuts away what is closer than this many metres"),
    KEY(CAMERA, EXPOSURE, "exposure", NUMBER, FROM(-30), TO(30), .fallback = "0", .alternative = "white",
        .help = "stops brighter than the automatic exposure"),
    KEY(CAMERA, WHITE, "white", NUMBER, ABOVE(0), .alternative = "exposure",
        .help = "cd/m2 shown as white, instead of automatic exposure"),
    KEY(CAMERA, PROJECTION, "projection", CHOICE,
        .keywords = {"perspective", "orthographic", "fisheye"},
        .help = "by default orthographic if there is a view_height, else perspective"),
    KEY(CAMERA, VIEW_HEIGHT, "view_height", NUMBER, ABOVE(0),
        .help = "metres that an orthographic picture is high; by default it holds the scene"),
    KEY(CAMERA, WHITE_BALANCE, "white_balance", NUMBER, FROM(1500), TO(25000),
        .help = "kelvin of the light that a .png, a .jpg or the viewer shows as neutral"),

    KEY(SENSORS, FILE, "file", PATH, .required = true, .alternative = "corner",
        .help = "a list of points, \"x y z nx ny nz\" a line; or give a grid"),
    KEY(SENSORS, CORNER, "corner", VECTOR, .alternative = "file", .help = "where a grid's edges start"),
    KEY(SENSORS, EDGE1, "edge1", DIRECTION, .help = "the edge along which sensors count first"),
    KEY(SENSORS, EDGE2, "edge2", DIRECTION, .help = "the other edge; sensors face edge1 x edge2"),
    KEY(SENSORS, SPACING, "spacing", NUMBER, ABOVE(0),
        .help = "the most metres between sensors; by default that of EN 12464-1"),
};
/* clang-format on */

key_id key_find(section_kind section, const char *name) {
    key_id key = 0;
    while (key < KEY_COUNT &&
           (key_specs[key].section != section || !text_equal_nocase(key_specs[key].name, name)))
        key++;
    return key;
}

bool lambert_scene_key(size_t index, lambert_key *key) {
    if (index >= KEY_COUNT)
        return false;
    const key_spec *spec = &key_specs[index];
    *key = (lambert_key){.section = section_specs[spec->section].name,
                         .name = spec->name,
                         .help = spec->help,
                         .fallback = spec->fallback};
    value_describe(spec, key->accepts, sizeof key->accepts);
    return true;
}
