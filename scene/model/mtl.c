/* Reads Wavefront MTL files (Ramey, Rose and Tyerman 1995), with the habits of their exporters. */
#include "scene/model/wavefront.h"

#include "base/paths.h"
#include "base/srgb.h"

/* A material's statements. The numbers are negative where it has none. */
typedef struct mtl_entry {
    size_t material;
    double dissolve, tr, illum;                    /* d, Tr and illum */
    vec3 filter, specular;                         /* Tf and Ks */
    double ambient, exponent, roughness, metallic; /* Ka, Ns, Pr and Pm */
    bool has_roughness_map;                        /* map_Pr, which prevails over map_Ns */
    bool has_ambient_map; /* the colour map is map_Ka, which counts only without Kd */
    double gains[MAP_KINDS];
} mtl_entry;

typedef struct mtl_file {
    mtl_libraries *libraries;
    line_reader lines;
    mtl_entry *entries;
    size_t entry_count;
    bool is_from_blender;
} mtl_file;

/* ---- Texture maps: options, then a file name that may have blanks ---- */

/* Cuts up to three numbers off the text, but never its last word. */
static texcoord take_numbers(char **text, texcoord fallback) {
    float values[3] = {fallback.u, fallback.v};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        size_t length = strcspn(*text, BLANKS);
        char *end = *text + length, separator = *end;
        *end = '\0';
        number_field field = number_parse(*text);
        *end = separator;
        if (!field_has_value(field) || !separator)
            break;
        values[i] = (float)clamp(field.value, -1e30, 1e30);
        text_take_word(text);
    }
    return (texcoord){values[0], values[1]};
}

/* Parses a map's options, and leaves the file name in `*text`. Of "-mm base gain", which gives a
 * texel the value base + gain * its own, `*gain` gets the value of white. `*channel` gets the
 * word after "-imfchan". */
static scene_texture take_options(char **text, double *gain, const char **channel) {
    static const char *const of_numbers[] = {"-boost", "-t", "-texres", NULL};
    static const char *const of_words[] = {"-blendu",     "-blendv", "-cc",
                                           "-colorspace", "-type",   NULL};
    scene_texture layout = PLAIN_TEXTURE;
    texcoord shift = {0, 0}, scale = {1, 1}, range = {0, 1}, bump = {1, 1};
    while (**text == '-' && strpbrk(*text, BLANKS)) {
        char *start = *text, *blank = strpbrk(start, BLANKS), separator = *blank;
        const char *option = text_take_word(text);
        if (text_equal_nocase(option, "-o")) {
            shift = take_numbers(text, shift);
        } else if (text_equal_nocase(option, "-s")) {
            scale = take_numbers(text, scale);
        } else if (text_equal_nocase(option, "-mm")) {
            range = take_numbers(text, range);
        } else if (text_equal_nocase(option, "-bm")) {
            bump = take_numbers(text, bump);
        } else if (text_equal_nocase(option, "-clamp")) {
            bool clamps = text_equal_nocase(text_take_word(text), "on");
            layout.wrap[0] = layout.wrap[1] = clamps ? WRAP_CLAMP : WRAP_REPEAT;
        } else if (text_equal_nocase(option, "-imfchan")) {
            *channel = text_take_word(text);
        } else if (text_in_list(option, of_numbers)) {
            take_numbers(text, shift);
        } else if (text_in_list(option, of_words)) {
            text_take_word(text);
        } else { /* the file's name starts with a dash */
            *blank = separator;
            *text = start;
            break;
        }
    }
    texture_set_bottom_up_transform(&layout, shift, scale);
    layout.scale = (float)clamp(bump.u, -1e6, 1e6);
    *gain = clamp(range.u + range.v, 0, 1e6);
    return layout;
}

/* Blender writes a dot for an image that has no file. */
static lambert_status read_map(const mtl_file *file, char *text, map_kind kind, mtl_entry *e) {
    static const char *const color_channels[] = {"r", "g", "b", NULL};
    const model_source *source = file->libraries->source;
    model_map *map = &file->libraries->result->materials[e->material].maps[kind];
    const char *channel = "";
    map->layout = take_options(&text, &e->gains[kind], &channel);
    if (kind == MAP_NORMAL)
        map_set_linear(map, CHANNEL_ALL);
    else if (kind == MAP_ROUGHNESS || kind == MAP_METALLIC)
        map_set_linear(map, *channel == 'm'   ? CHANNEL_ALPHA
                            : *channel == 'b' ? CHANNEL_BLUE
                            : *channel == 'r' ? CHANNEL_RED
                                              : CHANNEL_GREEN);
    text = text_unquote(text);
    if (!*text || strcmp(text, ".") == 0)
        return LAMBERT_OK;
    if (kind == MAP_OPACITY && (e->gains[kind] != 1 || text_in_list(channel, color_channels)))
        TRY(source_leave_out(source, "-imfchan and -mm of map_d"));
    return source_add_image(source, file->lines.path, text, &map->source);
}

/* ---- Statements ---- */

/* Reads "r g b", a grey level, or "xyz x y z". A spectrum, which lies in a file, reads as grey. */
static lambert_status read_color(const mtl_file *file, const obj_statement *s, vec3 *color) {
    const model_source *source = file->libraries->source;
    const char *text = statement_numbers(s), *xyz = text_after(text, "xyz");
    if (text_after(text, "spectral")) {
        report_warning(source->listener, "%s:%zu: a spectrum is not read; it counts as grey",
                       file->lines.path, file->lines.number);
        text = "0.5";
    }
    vec3 c;
    TRY(source_read_triple(&file->lines, xyz ? xyz : text, true, &c, source->error));
    if (vec_largest(c) > MAX_COLOR)
        return FAIL_ON_LINE(source->error, &file->lines, "a colour cannot be above %g", MAX_COLOR);
    *color = xyz ? xyz_to_linear(c) : c;
    return LAMBERT_OK;
}

/* A halo makes the opacity rise towards grazing angles; the value is that of a head-on view. */
static lambert_status read_fraction(const mtl_file *file, const obj_statement *s, double *value) {
    const char *text = statement_numbers(s), *halo = text_after(text, "-halo");
    vec3 given;
    TRY(source_read_triple(&file->lines, halo ? halo : text, true, &given,
                           file->libraries->source->error));
    *value = lesser(given.x, 1);
    return LAMBERT_OK;
}

/* A misspelt "newmtl" gives one material's colour to the previous one. */
static void warn_of_second_color(const mtl_file *file, const char *material) {
    if (!file->libraries->warned_of_second_color)
        report_warning(file->libraries->source->listener,
                       "%s:%zu: material \"%.100s\" gets a second Kd; is a \"newmtl\" missing?",
                       file->lines.path, file->lines.number, material);
    file->libraries->warned_of_second_color = true;
}

/* The kind of map that a statement names, or MAP_KINDS. Exporters write normal maps as bump maps.
 */
static map_kind take_map_keyword(const obj_statement *s, mtl_entry *e, model_material *material) {
    static const struct {
        const char *keyword;
        map_kind kind;
    } maps[] = {{"map_kd", MAP_COLOR},    {"map_ke", MAP_EMISSION},  {"map_d", MAP_OPACITY},
                {"map_ks", MAP_SPECULAR}, {"map_pr", MAP_ROUGHNESS}, {"map_pm", MAP_METALLIC},
                {"norm", MAP_NORMAL},     {"map_kn", MAP_NORMAL}};
    if (statement_is(s, "map_ns"))
        return e->has_roughness_map ? MAP_KINDS : MAP_ROUGHNESS;
    if (statement_is(s, "map_ka") && !material->maps[MAP_COLOR].source) {
        e->has_ambient_map = true;
        return MAP_COLOR;
    }
    if ((statement_is(s, "bump") || statement_is(s, "map_bump")) &&
        !material->maps[MAP_NORMAL].source) {
        material->may_be_height_map = true;
        return MAP_NORMAL;
    }
    for (size_t i = 0; i < COUNT_OF(maps); i++) {
        if (strcmp(s->keyword, maps[i].keyword) != 0)
            continue;
        e->has_roughness_map |= maps[i].kind == MAP_ROUGHNESS;
        e->has_ambient_map &= maps[i].kind != MAP_COLOR;
        material->may_be_height_map &= maps[i].kind != MAP_NORMAL;
        return maps[i].kind;
    }
    return MAP_KINDS;
}

static lambert_status read_statement(const mtl_file *file, const obj_statement *s, mtl_entry *e) {
    static const char *const unread_maps[] = {"map_Tr", "map_Tf", "map_opacity", "decal"};
    model_material *material = &file->libraries->result->materials[e->material];
    if (statement_is(s, "kd")) {
        if (material->has_color)
            warn_of_second_color(file, material->name);
        material->has_color = true;
        return read_color(file, s, &material->reflectance);
    }
    if (statement_is(s, "ke"))
        return read_color(file, s, &material->emission);
    if (statement_is(s, "d") && *s->rest)
        return read_fraction(file, s, &e->dissolve);
    map_kind kind = take_map_keyword(s, e, material);
    if (kind < MAP_KINDS)
        return read_map(file, statement_text(s), kind, e);
    for (size_t i = 0; i < COUNT_OF(unread_maps); i++)
        if (text_equal_nocase(s->keyword, unread_maps[i]) && *s->rest)
            return source_leave_out(file->libraries->source, unread_maps[i]);

    /* A material can do without the rest, so one that cannot be read is no error. */
    lambert_error ignored;
    vec3 value;
    if (source_read_triple(&file->lines, statement_numbers(s), true, &value, &ignored) !=
        LAMBERT_OK)
        return LAMBERT_OK;
    if (statement_is(s, "tr"))
        e->tr = lesser(value.x, 1);
    else if (statement_is(s, "illum"))
        e->illum = value.x;
    else if (statement_is(s, "tf"))
        e->filter = color_clamped(value);
    else if (statement_is(s, "ks"))
        e->specular = value;
    else if (statement_is(s, "ns"))
        e->exponent = value.x;
    else if (statement_is(s, "ka"))
        e->ambient = value.x;
    else if (statement_is(s, "pr"))
        e->roughness = value.x;
    else if (statement_is(s, "pm"))
        e->metallic = value.x;
    return LAMBERT_OK;
}

/* ---- Materials ---- */

/* Tr is a transparency to most exporters, but an opacity to MeshLab, CloudCompare and OpenMVS of
 * many years. Those write it for every material, and mostly as 1, which would else be invisible. */
static bool tr_is_opacity(const mtl_file *file) {
    bool has_one = false;
    for (size_t i = 0; i < file->entry_count; i++) {
        if (file->entries[i].tr <= 0)
            return false;
        has_one |= file->entries[i].tr == 1;
    }
    return has_one;
}

/* Where there is a d, Tr and Tf repeat it in either sense. Maya writes only Tf, as an opacity, and
 * always "illum 4". An opacity map overrides all three. */
static double transparency_of(const mtl_entry *e, const model_material *material,
                              bool is_inverted) {
    if (material->maps[MAP_OPACITY].source)
        return 0;
    if (e->dissolve >= 0)
        return 1 - e->dissolve;
    if (e->tr >= 0)
        return is_inverted ? 1 - e->tr : e->tr;
    bool is_maya = e->illum == 4 && e->filter.x >= 0;
    return is_maya ? 1 - (e->filter.x + e->filter.y + e->filter.z) / 3 : 0;
}

/* A missing or black colour counts as white under a map. */
static vec3 factor_of_map(const model_map *map, vec3 color, double gain) {
    return !map->source ? color : vec_scale(vec_largest(color) > 0 ? color : (vec3){1, 1, 1}, gain);
}

/* Blender writes its principled material into the classic statements: Ns is 1000 (1 - roughness)^2,
 * map_Ns is the roughness, and under illum 3 Ka is the metalness. */
static void restate_blender(mtl_entry *e, const model_material *material) {
    e->has_roughness_map = material->maps[MAP_ROUGHNESS].source;
    if (e->roughness < 0)
        e->roughness = 1 - sqrt(clamp(e->exponent / 1000, 0, 1));
    if (e->metallic < 0 && e->illum == 3)
        e->metallic = e->ambient;
}

/* The PBR extension's Ks is Disney's specular level, at which 0.5 reflects 4 %. Of the classic
 * illumination models, 0 and 1 have no highlight, and 5 and 7 have Fresnel's term. */
static void set_lobes(const mtl_entry *e, model_material *to) {
    model_map *maps = to->maps;
    bool is_pbr =
        e->roughness >= 0 || e->metallic >= 0 || e->has_roughness_map || maps[MAP_METALLIC].source;
    bool is_matte = e->illum == 0 || e->illum == 1;
    if (is_matte)
        maps[MAP_SPECULAR].source = NULL;
    double fallback = maps[MAP_SPECULAR].source ? 1 : is_pbr ? 0.5 : 0;
    vec3 specular = is_matte             ? (vec3){0}
                    : e->specular.x >= 0 ? e->specular
                                         : (vec3){fallback, fallback, fallback};
    if (e->has_roughness_map || e->roughness >= 0) {
        maps[MAP_ROUGHNESS].source = e->has_roughness_map ? maps[MAP_ROUGHNESS].source : NULL;
        to->roughness = maps[MAP_ROUGHNESS].source || e->roughness < 0 ? 1 : e->roughness;
    } else {
        material_set_phong(to, specular, e->exponent);
    }
    if (is_pbr)
        material_set_layers(to, vec_scale(specular, 2 * reflectance_of_index(USUAL_INDEX)),
                            vec_largest(specular) > 0, maps[MAP_METALLIC].source ? 1 : e->metallic,
                            to->roughness);
    else if (e->illum == 5 || e->illum == 7)
        material_set_layers(to, specular, vec_largest(specular) > 0, 0, to->roughness);
}

static void finish_material(const mtl_entry *e, model_material *to, bool is_inverted) {
    to->transparency = transparency_of(e, to, is_inverted);
    to->emission = factor_of_map(&to->maps[MAP_EMISSION], to->emission, e->gains[MAP_EMISSION]);
    if (e->has_ambient_map && to->has_color)
        to->maps[MAP_COLOR].source = NULL;
    if (to->maps[MAP_COLOR].source)
        to->has_color = vec_largest(to->reflectance) > 0 || e->gains[MAP_COLOR] != 1;
    if (to->has_color)
        to->reflectance = factor_of_map(&to->maps[MAP_COLOR], to->reflectance, e->gains[MAP_COLOR]);

    /* These illumination models are glass, through which Tf of the light passes. */
    bool is_glass = e->illum == 6 || e->illum == 7 || e->illum == 9;
    if (is_glass && to->transparency == 0 && e->filter.x + e->filter.y + e->filter.z > 0) {
        to->has_color = true;
        to->reflectance = e->filter;
        to->transmission = 1;
    } else {
        set_lobes(e, to);
    }
}

static lambert_status add_material(mtl_libraries *libraries, const char *name, size_t *index) {
    const model_source *source = libraries->source;
    model *result = libraries->result;
    *index = result->material_count;
    TRY(text_own(source->owner, &name, source->error));
    TRY(names_add(source->memory, &libraries->materials, name, *index, source->error));
    return APPEND(source->owner, result->materials, result->material_count, source->error,
                  (model_material){.name = name});
}

/* Starts a material. The first definition counts, so a repeated name gives a NULL `*entry`. */
static lambert_status begin_entry(mtl_file *file, const char *name, mtl_entry **entry) {
    mtl_libraries *libraries = file->libraries;
    const model_source *source = libraries->source;
    *entry = NULL;
    if (!*name)
        return LAMBERT_OK;
    if (names_find_exact(&libraries->materials, name) != NAME_MISSING) {
        if (!libraries->warned_of_repeat)
            report_warning(source->listener,
                           "%s:%zu: material \"%.100s\" is defined again; the first one counts",
                           file->lines.path, file->lines.number, name);
        libraries->warned_of_repeat = true;
        return LAMBERT_OK;
    }
    mtl_entry fresh = {.dissolve = -1,
                       .tr = -1,
                       .illum = -1,
                       .filter = {-1, -1, -1},
                       .specular = {-1, -1, -1},
                       .exponent = -1,
                       .roughness = -1,
                       .metallic = -1};
    TRY(add_material(libraries, name, &fresh.material));
    TRY(APPEND(source->memory, file->entries, file->entry_count, source->error, fresh));
    *entry = &file->entries[file->entry_count - 1];
    return LAMBERT_OK;
}

/* ---- Libraries ---- */

static lambert_status read_library(mtl_libraries *libraries, const char *path) {
    const model_source *source = libraries->source;
    model *result = libraries->result;
    if (names_find_exact(&libraries->paths, path) != NAME_MISSING)
        return LAMBERT_OK;
    TRY(names_add(source->memory, &libraries->paths, path, 0, source->error));
    mtl_file file = {.libraries = libraries};
    TRY(lines_open_unicode(source->memory, path, &file.lines, source->error));
    TRY(path_list_add(source->owner, &result->dependencies, path, source->error));
    file.is_from_blender = text_after(file.lines.rest, "# Blender");
    mtl_entry *entry = NULL;
    for (obj_statement s; statement_next(&file.lines, &s);) {
        if (statement_is(&s, "newmtl"))
            TRY(begin_entry(&file, statement_name(&s), &entry));
        else if (entry)
            TRY(read_statement(&file, &s, entry));
    }
    libraries->defined_count = result->material_count;
    bool is_inverted = tr_is_opacity(&file);
    for (mtl_entry *e = file.entries; e && e < file.entries + file.entry_count; e++) {
        if (file.is_from_blender)
            restate_blender(e, &result->materials[e->material]);
        finish_material(e, &result->materials[e->material], is_inverted);
    }
    return LAMBERT_OK;
}

static lambert_status add_library(mtl_libraries *libraries, const char *name, size_t line) {
    const model_source *source = libraries->source;
    if (names_find_exact(&libraries->named, name) != NAME_MISSING)
        return LAMBERT_OK;
    TRY(text_own(source->memory, &name, source->error));
    TRY(names_add(source->memory, &libraries->named, name, 0, source->error));
    char *path, *fallback;
    TRY(search_beside(source->memory, source->path, name, &path, source->error));
    if (path)
        return read_library(libraries, path);

    /* A model renamed with its library still names the old one, so try the model's own name. */
    TRY(text_copy(source->memory, source->path, &fallback, source->error));
    memcpy(fallback + strlen(fallback) - strlen("mtl"), "mtl", sizeof "mtl");
    bool has_fallback = path_correct_case(fallback);
    libraries->warned_of_grey |= !has_fallback;
    report_warning(source->listener, "%s:%zu: \"%.200s\" is missing; %s%s", source->path, line,
                   name, has_fallback ? "using " : "its materials are grey and give no light",
                   has_fallback ? fallback : "");
    return has_fallback ? read_library(libraries, fallback) : LAMBERT_OK;
}

#define LIBRARY_GAPS BLANKS "\"',;"

/* The end of a library's name. Blanks both separate libraries and occur in names, so a name runs to
 * a double quote, or to the end of the first word that ends in .mtl. */
static char *end_of_name(char *name) {
    for (; *name && *name != '"'; name++) {
        const char *rest = text_after(name, ".mtl");
        if (rest && strchr(LIBRARY_GAPS, *rest))
            return name + strlen(".mtl");
    }
    return name;
}

lambert_status mtl_add_libraries(mtl_libraries *libraries, char *names, size_t line) {
    while (*(names += strspn(names, LIBRARY_GAPS)) && (*names != '#' || is_digit(names[1]))) {
        char *name = names, *end = end_of_name(name);
        names = end + (*end != '\0');
        *end = '\0';
        TRY(add_library(libraries, name, line));
    }
    return LAMBERT_OK;
}

/* A file without a library leaves its materials to the config, so that is worth no warning. */
lambert_status mtl_find(mtl_libraries *libraries, const char *name, size_t line, size_t *material) {
    const model_source *source = libraries->source;
    size_t similar = names_find(&libraries->materials, name);
    *material = !*name ? 0
                : similar < libraries->defined_count
                    ? similar
                    : names_find_exact(&libraries->materials, name);
    if (*material != NAME_MISSING)
        return LAMBERT_OK;
    if (libraries->named.count > 0 && !libraries->warned_of_grey)
        report_warning(source->listener, "%s:%zu: no .mtl file defines material \"%.100s\"",
                       source->path, line, name);
    libraries->warned_of_grey = true;
    return add_material(libraries, name, material);
}
