#include "scene/radiance/primitives.h"

#include "scene/material/surface.h"

/* Radiance's luminous efficacy, which is only a unit. */
#define LUMENS_PER_WATT 179

/* Radiance gives a smooth surface a Fresnel term from this specularity on. */
#define MIN_FRESNEL_SPECULARITY 0.018
#define MAX_SMOOTH_ROUGHNESS 1e-3

/* What a perfect mirror or diffuser returns here, since the solver needs some absorption. */
#define MAX_ALBEDO 0.99

/* clang-format off */
#define TYPE(called, of_kind, ...) {.name = (called), .kind = PRIMITIVE_##of_kind, __VA_ARGS__}

static const primitive_type types[] = {
    TYPE("polygon", POLYGON, .reals = 9),
    TYPE("sphere", SPHERE, .reals = 4),     TYPE("bubble", SPHERE, .reals = 4, .is_inward = true),
    TYPE("cylinder", CYLINDER, .reals = 7), TYPE("tube", CYLINDER, .reals = 7, .is_inward = true),
    TYPE("cone", CONE, .reals = 8),         TYPE("cup", CONE, .reals = 8, .is_inward = true),
    TYPE("ring", RING, .reals = 8),
    TYPE("source", OTHER_SURFACE, ), TYPE("instance", OTHER_SURFACE, ), TYPE("mesh", OTHER_SURFACE, ),

    TYPE("plastic", PLASTIC, .reals = 5), TYPE("plastic2", PLASTIC, .reals = 6, .is_anisotropic = true),
    TYPE("metal", METAL, .reals = 5),     TYPE("metal2", METAL, .reals = 6, .is_anisotropic = true),
    TYPE("trans", TRANS, .reals = 7),     TYPE("trans2", TRANS, .reals = 8, .is_anisotropic = true),
    TYPE("glass", GLASS, .reals = 3),     TYPE("mirror", MIRROR, .reals = 3),
    TYPE("light", LIGHT, .reals = 3),     TYPE("glow", LIGHT, .reals = 3),
    TYPE("illum", INVISIBLE, ), TYPE("mist", INVISIBLE, ), TYPE("antimatter", INVISIBLE, ),
    TYPE("alias", ALIAS, ),

#define OTHER(called) TYPE(called, OTHER_MATERIAL, )
    OTHER("BSDF"), OTHER("aBSDF"), OTHER("BRTDfunc"), OTHER("WGMDfunc"), OTHER("ashik2"),
    OTHER("dielectric"), OTHER("interface"), OTHER("prism1"), OTHER("prism2"), OTHER("spotlight"),
    OTHER("plasfunc"), OTHER("metfunc"), OTHER("transfunc"),
    OTHER("plasdata"), OTHER("metdata"), OTHER("transdata"),
    OTHER("mixfunc"), OTHER("mixdata"), OTHER("mixpict"), OTHER("mixtext"),

#define PATTERN(called) TYPE(called, PATTERN, )
    PATTERN("brightfunc"), PATTERN("brightdata"), PATTERN("brighttext"),
    PATTERN("colorfunc"), PATTERN("colordata"), PATTERN("colortext"), PATTERN("colorpict"),
    PATTERN("spectrum"), PATTERN("specfile"), PATTERN("specfunc"), PATTERN("specdata"),
    PATTERN("specpict"), PATTERN("texfunc"), PATTERN("texdata"),
};
/* clang-format on */

const primitive_type *primitive_type_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (text_equal_nocase(types[i].name, name))
            return &types[i];
    return NULL;
}

/* What a pane passes at normal incidence, with all reflections between its two surfaces. */
static double pane_transmittance(double transmissivity, double index) {
    double r = reflectance_of_index(greater(index, 1)), t = lesser(transmissivity, 1 / (1 - r));
    return t * r < 1 ? (1 - r) * (1 - r) * t / (1 - r * r * t * t) : 0;
}

static void set_glass(vec3 transmissivity, double index, model_material *m) {
    m->transmission = 1;
    m->reflectance = (vec3){pane_transmittance(transmissivity.x, index),
                            pane_transmittance(transmissivity.y, index),
                            pane_transmittance(transmissivity.z, index)};
}

/* Of what a trans does not mirror, the share `passed` is transmitted, and `clear` of that straight.
 * The straight light becomes a partial opacity, and the lobes are those of the opaque rest. */
static void set_trans(vec3 color, double passed, double clear, model_material *m) {
    double specularity = m->specular.x;
    m->transparency = lesser(luminance(color) * (1 - specularity) * passed * clear, 1);
    double opacity = greater(1 - m->transparency, 1e-9);
    m->specular = color_limited(vec_scale(m->specular, 1 / opacity), MAX_ALBEDO);
    double diffuse = (1 - specularity) * (1 - passed * clear);
    vec3 scattered = color_limited(vec_scale(color, diffuse / opacity), MAX_ALBEDO - m->specular.x);
    double through = diffuse > 0 ? passed * (1 - clear) / (1 - passed * clear) : 0;
    m->diffuse_transmittance = vec_scale(scattered, through);
    m->reflectance = vec_scale(scattered, 1 - through);
}

/* Radiance's roughness is the facets' RMS slope, which is close to GGX's alpha. Its Fresnel term,
 * exp(-5.85 cos), is close to Schlick's, which a layered material has. */
static void set_lobes(const primitive_type *type, const double *reals, model_material *m) {
    const double *rest = reals + 5 + type->is_anisotropic;
    double specularity = lesser(reals[3], 1), slope = lesser((reals[4] + rest[-1]) / 2, 1);
    bool is_metal = type->kind == PRIMITIVE_METAL;
    vec3 color = color_limited(vec_load(reals), is_metal ? MAX_ALBEDO : 1);
    m->specular = vec_scale(is_metal ? color : WHITE, specularity);
    m->reflectance = vec_scale(color, 1 - specularity);
    m->roughness = sqrt(slope);
    if (type->kind == PRIMITIVE_TRANS) {
        set_trans(color, lesser(rest[0], 1), lesser(rest[1], 1), m);
    } else if (slope <= MAX_SMOOTH_ROUGHNESS && specularity >= MIN_FRESNEL_SPECULARITY) {
        m->specular = color_limited(m->specular, MAX_ALBEDO);
        m->reflectance = vec_scale(m->reflectance, 1 / (1 - vec_largest(m->specular)));
        material_set_layers(m, m->specular, 1, 0, 0);
    }
}

void primitive_set_material(const primitive_type *type, const double *reals, size_t count,
                            model_material *m) {
    m->has_color = type->kind < PRIMITIVE_OTHER_MATERIAL;
    if (type->kind == PRIMITIVE_GLASS)
        set_glass(vec_load(reals), count > 3 ? reals[3] : GLASS_INDEX, m);
    else if (type->kind == PRIMITIVE_MIRROR)
        m->specular = color_limited(vec_load(reals), MAX_ALBEDO);
    else if (type->kind == PRIMITIVE_LIGHT)
        m->emission = vec_scale(vec_load(reals), LUMENS_PER_WATT);
    else if (m->has_color)
        set_lobes(type, reals, m);
}

lambert_status leave_out_named(const model_source *source, const char *what, const char *name,
                               const char *remark) {
    buffer text = {0};
    TRY(buffer_print(source->memory, &text, source->error, "%s \"%.60s\"%s", what, name, remark));
    return source_leave_out_one(source, what, text.bytes);
}
