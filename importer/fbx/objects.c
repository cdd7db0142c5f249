#include "importer/fbx/objects.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { MAX_DEFLATE_RATIO = 1032 };

/* ---- Properties ---- */

/* A property that neither the object nor the file's template gives has its usual value, or NaN.
 * The other names are those of Maya's standard surface, its Stingray material and 3ds Max's
 * physical material, which have none of the classic ones. */
static const struct {
    const char *name;
    double usual;
    const char *other_names[3];
} properties[PROPERTY_COUNT] = {
    [TRANSLATION] = {"Lcl Translation", .usual = 0},
    [ROTATION] = {"Lcl Rotation", .usual = 0},
    [SCALING] = {"Lcl Scaling", .usual = 1},
    [ROTATION_OFFSET] = {"RotationOffset", .usual = 0},
    [ROTATION_PIVOT] = {"RotationPivot", .usual = 0},
    [SCALING_OFFSET] = {"ScalingOffset", .usual = 0},
    [SCALING_PIVOT] = {"ScalingPivot", .usual = 0},
    [PRE_ROTATION] = {"PreRotation", .usual = 0},
    [POST_ROTATION] = {"PostRotation", .usual = 0},
    [ROTATION_ORDER] = {"RotationOrder", .usual = 0},
    [ROTATION_ACTIVE] = {"RotationActive", .usual = 1},
    [ONLY_FOR_LIMITS] = {"RotationSpaceForLimitOnly", .usual = 0},
    [INHERIT_TYPE] = {"InheritType", .usual = INHERIT_MATRIX},
    [MESH_TRANSLATION] = {"GeometricTranslation", .usual = 0},
    [MESH_ROTATION] = {"GeometricRotation", .usual = 0},
    [MESH_SCALING] = {"GeometricScaling", .usual = 1},
    [VISIBILITY] = {"Visibility", .usual = 1},
    [INHERITS_VISIBILITY] = {"Visibility Inheritance", .usual = 1},
    [SHOW] = {"Show", .usual = 1},
    [DIFFUSE] = {"DiffuseColor", NAN, {"Maya|baseColor", "Maya|base_color"}},
    [DIFFUSE_FACTOR] = {"DiffuseFactor", 1, {"Maya|base"}},
    [EMISSIVE] = {"EmissiveColor", NAN, {"Maya|emissionColor"}},
    [EMISSIVE_FACTOR] = {"EmissiveFactor", 1, {"Maya|emission"}},
    [TRANSPARENT] = {"TransparentColor", 0, {"Maya|transmissionColor"}},
    [TRANSPARENT_FACTOR] = {"TransparencyFactor", 0, {"Maya|transmission"}},
    [OPACITY] = {"Opacity", .usual = NAN},
    [SPECULAR] = {"SpecularColor", 0, {"Maya|specularColor"}},
    [SPECULAR_FACTOR] = {"SpecularFactor", 1, {"Maya|specular"}},
    [EXPONENT] = {"ShininessExponent", 20, {"Shininess"}},
    [REFLECTION_FACTOR] = {"ReflectionFactor", .usual = 0},
    [METALLIC] = {"Maya|metalness",
                  NAN,
                  {"Maya|metallic", "3dsMax|Parameters|metalness", "3dsMax|main|metalness"}},
    [ROUGHNESS] = {"Maya|specularRoughness",
                   NAN,
                   {"Maya|roughness", "3dsMax|Parameters|roughness", "3dsMax|main|roughness"}},
    [IS_GLOSSINESS] = {"3dsMax|Parameters|roughness_inv", 0, {"3dsMax|main|useGlossiness"}},
    [TEXTURE_ROTATION] = {"Rotation", .usual = 0},
    [RIGHT_AXIS] = {"CoordAxis", .usual = 0},
    [RIGHT_SIGN] = {"CoordAxisSign", .usual = 1},
    [UP_AXIS] = {"UpAxis", .usual = 1},
    [UP_SIGN] = {"UpAxisSign", .usual = 1},
    [FRONT_AXIS] = {"FrontAxis", .usual = 2},
    [FRONT_SIGN] = {"FrontAxisSign", .usual = 1},
    [UNIT_CM] = {"UnitScaleFactor", .usual = 1},
};

double fbx_number(fbx_value value) {
    union {
        char text[64];
        double wide;
        float narrow;
    } copy = {""};
    if (value.type)
        memcpy(&copy, value.bytes, min_size(value.size, sizeof copy - 1));
    return value.type == 'T'   ? strtod(copy.text, NULL)
           : value.type == 'D' ? copy.wide
           : value.type == 'F' ? copy.narrow
                               : (double)fbx_integer(value);
}

static vec3 next_vector(fbx_reader *r) {
    double numbers[3];
    for (int i = 0; i < 3; i++)
        numbers[i] = fbx_number(fbx_next_value(r));
    return vec_load(numbers);
}

/* A property has a name, two types, flags, and its numbers. A single number goes into x. */
static void read_property(fbx_reader *r, vec3 values[PROPERTY_COUNT]) {
    fbx_value name = fbx_next_value(r);
    for (int skipped = 0; skipped < 3; skipped++)
        fbx_next_value(r);
    for (int i = 0; i < PROPERTY_COUNT; i++) {
        const char *const *others = properties[i].other_names;
        bool fits = fbx_is_text(name, properties[i].name);
        for (size_t k = 0; k < COUNT_OF(properties[i].other_names) && others[k]; k++)
            fits |= fbx_is_text(name, others[k]);
        if (fits)
            values[i] = next_vector(r);
    }
}

/* ---- Far vertices ----
 * These are moved near the origin, in place, before Assimp rounds them to floats. */

/* The numbers are printed anew, with as many digits as fit into the room of the old ones. */
static lambert_status shift_text(importer *im, fbx_reader r, vec3 *origin) {
    vec3 shift = origin_for(next_vector((fbx_reader[]){r}), im->head.unit_m);
    for (int digits = 9; digits >= 7 && vec_largest(shift) > 0; digits--) {
        buffer text = {0};
        fbx_reader rest = r;
        fbx_value value;
        for (int i = 0; (value = fbx_next_value(&rest)).type; i = (i + 1) % 3)
            TRY(buffer_print(&im->file_memory, &text, im->error, "%s%.*g", text.size ? "," : "",
                             digits, fbx_number(value) - vec_axis(shift, i)));
        size_t room = (size_t)(rest.next - r.next);
        if (!text.bytes || text.size > room)
            continue;
        memcpy(memset((char *)r.next, ' ', room), text.bytes, text.size);
        *origin = shift;
        break;
    }
    return LAMBERT_OK;
}

/* Rounded to floats, the doubles nearly always deflate into the room of the old ones. */
static lambert_status shift_binary(importer *im, fbx_value array, vec3 *origin) {
    Bytef *bytes = (Bytef *)array.bytes, *packed;
    double first[3] = {0}, *numbers;
    uLongf size = array.count * sizeof *numbers, packed_size = array.size;
    if (array.type != 'd' || array.count < 3 ||
        (array.is_deflated ? size / MAX_DEFLATE_RATIO > array.size : size != array.size))
        return LAMBERT_OK;
    if (array.is_deflated)
        uncompress((Bytef *)first, &(uLongf){sizeof first}, bytes, array.size);
    else
        memcpy(first, bytes, sizeof first);
    vec3 shift = origin_for(vec_load(first), im->head.unit_m);
    if (vec_largest(shift) == 0)
        return LAMBERT_OK;
    TRY(ALLOCATE(&im->file_memory, numbers, array.count, im->error));
    TRY(ALLOCATE(&im->file_memory, packed, array.size, im->error));
    if (!array.is_deflated)
        memcpy(numbers, bytes, size);
    else if (uncompress((Bytef *)numbers, &size, bytes, array.size) != Z_OK)
        return LAMBERT_OK;
    for (size_t i = 0; i < array.count; i++)
        numbers[i] = (float)(numbers[i] - vec_axis(shift, (int)(i % 3)));
    if (array.is_deflated && compress(packed, &packed_size, (Bytef *)numbers, size) != Z_OK)
        return LAMBERT_OK;
    memcpy(bytes, array.is_deflated ? (void *)packed : numbers, array.size);
    *origin = shift;
    return LAMBERT_OK;
}

/* ---- Objects and their connections ---- */

/* A name is "Class::name" in a text. A binary file has the name, a NUL, a 1 and the class. */
static lambert_status copy_name(const importer *im, fbx_value name, const char **copy) {
    buffer text = {0};
    TRY(buffer_append(im->memory, &text, name.type ? name.bytes : "", name.size, im->error));
    char *colons = strlen(text.bytes) == text.size ? strstr(text.bytes, "::") : NULL;
    *copy = text_trim(colons ? colons + 2 : text.bytes);
    return LAMBERT_OK;
}

/* Spoils a word of the file, so that Assimp spends no memory on what the word introduces. */
static void conceal(const char *letter) {
    *(char *)letter = '_';
}

bool fbx_is_curved(fbx_value type) {
    return fbx_is_text(type, "NurbsSurface") || fbx_is_text(type, "Nurbs") ||
           fbx_is_text(type, "TrimNurbsSurface") || fbx_is_text(type, "Patch");
}

static lambert_status add_object(const importer *im, fbx_reader *r) {
    notes *n = im->notes;
    static const char *const kinds[KIND_COUNT] = {"",         "Model",   "Geometry",
                                                  "Material", "Texture", "CollectionExclusive"};
    object o = {.id = fbx_integer(fbx_next_value(r))};
    for (object_kind kind = MODEL; kind < KIND_COUNT; kind++)
        o.kind = strcmp(r->name, kinds[kind]) == 0 ? kind : o.kind;
    if (o.kind != OTHER)
        TRY(copy_name(im, fbx_next_value(r), &o.name));
    fbx_value type = fbx_next_value(r);
    o.is_lod_group = fbx_is_text(type, "LodGroup");
    o.has_faces = o.is_curved = fbx_is_curved(type);
    if (o.kind == MODEL || o.kind == MATERIAL || o.kind == LAYER) {
        TRY(ALLOCATE(im->memory, o.values, PROPERTY_COUNT, im->error));
        memcpy(o.values, n->defaults, sizeof n->defaults);
    }
    if (fbx_is_text(type, "Shape") || fbx_is_text(type, "BlendShape")) {
        o.kind = OTHER;
        conceal(type.bytes);
    }
    return APPEND(im->memory, n->objects, n->count, im->error, o);
}

/* Assimp aborts on an image in base64 that it cannot decode. */
static lambert_status check_base64(const importer *im, fbx_reader *r) {
    for (fbx_value part; (part = fbx_next_value(r)).type == 'S';) {
        char *end = (char *)part.bytes + strspn(part.bytes, BASE64_DIGITS);
        size_t padding = strspn(end, "=");
        if (end[padding] != '"' || padding == 3 || padding > 4 || part.size % 4 != 0)
            return REFUSE(im, "an embedded image is cut short, or not in base64");
        if (padding == 4) /* Assimp's own exporter pads what needs none */
            *(char *)memset(end, ' ', padding + 1) = '"';
    }
    return LAMBERT_OK;
}

static lambert_status read_within_object(importer *im, fbx_reader *r, object *o) {
    if (fbx_is_record(r, 4, "P") && o->values) {
        read_property(r, o->values);
    } else if (fbx_is_record(r, 4, "P") && o->kind == TEXTURE) {
        vec3 values[PROPERTY_COUNT] = {0};
        read_property(r, values);
        im->omits[OMITS_TEXTURE_ROTATION] |= values[TEXTURE_ROTATION].z != 0;
    } else if (fbx_is_record(r, 3, "ShadingModel")) {
        fbx_value shading = fbx_next_value(r);
        o->is_lambert = fbx_is_text(shading, "lambert") || fbx_is_text(shading, "Lambert");
    } else if (fbx_is_record(r, 3, "DeformPercent")) {
        im->omits[OMITS_MORPHS] |= fbx_number(fbx_next_value(r)) != 0;
    } else if (fbx_is_record(r, 3, "Smoothness")) {
        im->omits[OMITS_SUBDIVISION] |= fbx_integer(fbx_next_value(r)) > 0;
    } else if (o->kind == TEXTURE &&
               (fbx_is_record(r, 3, "FileName") || fbx_is_record(r, 3, "RelativeFilename"))) {
        fbx_value path = fbx_next_value(r);
        return path.size > 0 ? copy_name(im, path, &o->image) : LAMBERT_OK;
    } else if (fbx_is_record(r, 3, "LayerElementTangent") ||
               fbx_is_record(r, 3, "LayerElementBinormal")) {
        conceal(r->next - 2);
    } else if (fbx_is_record(r, 3, "Content") && !r->width) {
        return check_base64(im, r);
    } else if (fbx_is_record(r, 3, "PolygonVertexIndex") && fbx_enter_array(r)) {
        fbx_value first = fbx_next_value(r);
        o->has_faces = first.type == 'T' || first.count > 0;
    } else if (fbx_is_record(r, 3, "Vertices") && o->kind == GEOMETRY && fbx_enter_array(r)) {
        return r->width ? shift_binary(im, fbx_next_value(r), &o->origin)
                        : shift_text(im, *r, &o->origin);
    }
    return LAMBERT_OK;
}

static int compare_objects(const void *a, const void *b) {
    int64_t one = ((const object *)a)->id, other = ((const object *)b)->id;
    return (one > other) - (one < other);
}

object *find_object(const notes *n, int64_t id) {
    return bsearch(&(object){.id = id}, n->objects, n->count, sizeof(object), compare_objects);
}

static lambert_status connect(const importer *im, fbx_reader *r) {
    bool joins_objects = fbx_is_text(fbx_next_value(r), "OO");
    object *from = find_object(im->notes, fbx_integer(fbx_next_value(r)));
    object *to = find_object(im->notes, fbx_integer(fbx_next_value(r)));
    if (from && to && from->kind == TEXTURE && fbx_is_text(fbx_next_value(r), "DiffuseColor"))
        to->image = from->image;
    if (!from || !to || !joins_objects)
        return LAMBERT_OK;
    if (from->kind == MODEL && to->kind == LAYER && to->values[SHOW].x == 0)
        from->values[SHOW].x = 0;
    else if (from->kind == MODEL)
        TRY(APPEND(im->memory, to->children, to->child_count, im->error, from));
    else if (from->kind == MATERIAL)
        TRY(APPEND(im->memory, to->materials, to->material_count, im->error, from));
    else if (from->kind == GEOMETRY)
        to->geometry = from;
    return LAMBERT_OK;
}

static lambert_status read_records(importer *im, fbx_reader *r, notes *n) {
    char section[sizeof r->name] = "";
    bool has_defaults = false;
    while (fbx_next_record(r) && !fbx_is_record(r, 1, "Connections")) {
        if (r->depth == 1) {
            memcpy(section, r->name, sizeof section);
            im->head.unit_m = n->settings[UNIT_CM].x / 100;
        } else if (fbx_is_record(r, 2, "Creator")) {
            const char *creator;
            TRY(copy_name(im, fbx_next_value(r), &creator));
            n->is_from_blender = text_after(creator, "Blender");
        } else if (strcmp(section, "Objects") == 0) {
            TRY(r->depth == 2 ? add_object(im, r)
                              : read_within_object(im, r, &n->objects[n->count - 1]));
        } else if (fbx_is_record(r, 2, "ObjectType")) {
            fbx_value type = fbx_next_value(r);
            has_defaults = fbx_is_text(type, "Model") || fbx_is_text(type, "Material");
        } else if (fbx_is_record(r, 5, "P") && has_defaults) {
            read_property(r, n->defaults);
        } else if (fbx_is_record(r, 3, "P") && strcmp(section, "GlobalSettings") == 0) {
            read_property(r, n->settings);
        }
    }
    qsort(n->objects, n->count, sizeof(object), compare_objects);
    while (fbx_next_record(r) && r->depth > 1)
        TRY(connect(im, r));
    return LAMBERT_OK;
}

/* Upgrades version 6. A text states its version in its first section. */
static lambert_status check_version(importer *im) {
    fbx_reader r = fbx_open(im->file.bytes, im->file.size);
    if (r.is_big_endian)
        return REFUSE(im, "it is big-endian FBX, which is not read; export it again");
    int64_t version = r.version;
    while (version == 0 && fbx_next_record(&r) && !fbx_is_record(&r, 1, "Objects"))
        version = fbx_is_record(&r, 2, "FBXVersion") ? fbx_integer(fbx_next_value(&r)) : 0;
    if (version / 1000 == 6)
        return fbx_upgrade(im);
    if (version <= 0 || version >= 7100)
        return LAMBERT_OK;
    return REFUSE(
        im,
        "it is FBX version %d.%d, and only version 6 and those from 7.1 (FBX 2011) on are "
        "read; export it again in a newer one",
        (int)version / 1000, (int)version % 1000 / 100);
}

lambert_status fbx_amend(importer *im) {
    TRY(check_version(im));
    fbx_reader r = fbx_open(im->file.bytes, im->file.size);
    notes *n;
    TRY(ALLOCATE(im->memory, n, 1, im->error));
    im->notes = n;
    for (int i = 0; i < PROPERTY_COUNT; i++)
        n->settings[i] = n->defaults[i] = vec_scale(WHITE, properties[i].usual);
    TRY(APPEND(im->memory, n->objects, n->count, im->error, (object){.values = n->defaults}));
    return read_records(im, &r, n);
}
