/* The surface model that links, gather rays, photons and pictures share: a Lambertian lobe on
 * either side, and a specular one. That is GGX (Walter and others, 2007) with separable Smith
 * masking and one scattering, and a mirror at a width of 0. Directions point away from the surface.
 */

/* The specular lobe above a layered surface's diffuse ones, as if it were white; else all 0. */
typedef struct top_layer {
    float specular, grazing, roughness;
} top_layer;

typedef struct bsdf {
    float3 reflectance, transmittance; /* diffuse, for one view and even light */
    float3 specular, grazing;          /* Schlick's reflectance at 0 and at 90 degrees */
    float alpha;                       /* the lobe's width: roughness squared */
    top_layer top;
} bsdf;

static inline bool is_specular(const world *w, uint triangle) {
    return HAS(FEATURE_SPECULAR) && w->attributes[triangle].lobes & LOBE_SPECULAR;
}

static inline bool is_translucent(const world *w, uint triangle) {
    return HAS(FEATURE_TRANSLUCENCY) && w->attributes[triangle].lobes & LOBE_TRANSMISSION;
}

/* ---- The specular lobe's albedo ---- */

#define ALBEDO_STEPS 15

/* Thousandths, by roughness and then by cosine (1 + alpha) / (cosine + alpha). The first table is
 * the albedo without a Fresnel term. The second is the albedo under the term (1 - cosine)^5, less
 * that of a mirror. Both are fitted for bilinear interpolation, which never falls so far below the
 * integral that the lightest surface would gain energy. */
__constant short ALBEDOS[2][ALBEDO_STEPS + 1][ALBEDO_STEPS + 1] = {
    {
        {936, 930, 922, 913, 904, 894, 886, 881, 883, 892, 911, 937, 966, 987, 999, 1000},
        {936, 930, 922, 913, 904, 894, 886, 881, 882, 891, 910, 935, 963, 986, 999, 1000},
        {936, 930, 922, 913, 904, 895, 887, 881, 882, 890, 907, 932, 959, 982, 997, 1000},
        {935, 929, 921, 913, 904, 895, 887, 881, 880, 886, 901, 923, 952, 976, 993, 999},
        {933, 927, 919, 911, 902, 893, 885, 879, 876, 881, 892, 913, 939, 965, 985, 995},
        {928, 922, 915, 907, 899, 889, 881, 873, 871, 872, 881, 897, 921, 947, 971, 987},
        {920, 914, 906, 899, 890, 881, 872, 865, 861, 859, 865, 877, 897, 922, 948, 970},
        {907, 901, 893, 885, 877, 867, 858, 851, 844, 842, 842, 851, 865, 887, 913, 939},
        {889, 882, 874, 866, 857, 847, 838, 829, 821, 815, 814, 817, 825, 842, 865, 892},
        {866, 858, 849, 839, 830, 819, 809, 799, 789, 782, 776, 774, 778, 786, 803, 825},
        {836, 826, 816, 806, 795, 783, 772, 760, 749, 739, 730, 724, 720, 722, 729, 744},
        {800, 789, 777, 765, 752, 739, 726, 713, 700, 687, 675, 664, 655, 649, 647, 650},
        {759, 746, 732, 718, 703, 689, 674, 658, 643, 628, 613, 598, 585, 572, 562, 555},
        {714, 698, 682, 666, 649, 632, 615, 598, 581, 563, 546, 528, 511, 494, 477, 462},
        {665, 647, 628, 610, 591, 573, 554, 535, 515, 496, 477, 457, 437, 418, 398, 378},
        {614, 593, 573, 552, 532, 511, 491, 470, 450, 429, 409, 388, 368, 347, 326, 306},
    },
    {
        {-40, -48, -57, -68, -79, -90, -99, -106, -106, -99, -82, -58, -32, -9, -1, 0},
        {-147, -149, -152, -155, -158, -162, -164, -162, -154, -138, -114, -83, -48, -24, -1, 0},
        {-299, -293, -287, -280, -273, -265, -254, -240, -219, -191, -156, -114, -67, -34, 0, 0},
        {-446, -432, -416, -399, -381, -360, -336, -308, -274, -233, -184, -131, -75, -31, 1, 0},
        {-575, -551, -525, -497, -467, -433, -395, -353, -305, -251, -191, -128, -67, -18, 3, 0},
        {-679, -645, -608, -568, -525, -478, -427, -372, -312, -247, -179, -111, -51, -8, 3, 0},
        {-761, -715, -665, -613, -557, -498, -435, -368, -299, -227, -155, -89, -36, -2, 3, 0},
        {-823, -764, -702, -637, -568, -498, -424, -349, -273, -199, -130, -68, -24, 0, 2, 0},
        {-868, -796, -721, -644, -564, -484, -402, -321, -243, -170, -105, -52, -16, 1, 2, 0},
        {-902, -816, -728, -639, -550, -462, -373, -292, -214, -144, -85, -39, -11, 1, 1, 0},
        {-926, -826, -727, -628, -530, -436, -346, -262, -186, -122, -68, -30, -8, 1, 1, 0},
        {-944, -831, -720, -612, -508, -409, -318, -235, -163, -101, -56, -23, -6, 0, 1, 0},
        {-957, -832, -710, -594, -486, -383, -291, -209, -141, -88, -45, -20, -4, 1, 0, 0},
        {-967, -830, -699, -576, -462, -360, -269, -190, -126, -73, -39, -15, -4, 0, 0, 0},
        {-975, -826, -687, -557, -441, -337, -247, -171, -109, -64, -33, -13, -3, 0, 0, 0},
        {-980, -820, -675, -540, -420, -317, -227, -155, -98, -58, -27, -11, -2, 0, 0, 0},
    }};

static inline float2 albedo_entry(int row, int column) {
    return (float2)(ALBEDOS[0][row][column], ALBEDOS[1][row][column]);
}

static inline float schlick_weight(float cosine) {
    float rest = 1 - saturate(cosine);
    return square(square(rest)) * rest;
}

/* The lobe's albedo is x times its reflectance at 0 degrees, plus y times that at 90. */
static inline float2 ggx_albedo(float roughness, float cosine) {
    float alpha = square(roughness), seen = GREATER(cosine, 1e-9F);
    float x = ALBEDO_STEPS * saturate(seen * (1 + alpha) / (seen + alpha));
    float y = ALBEDO_STEPS * roughness;
    int column = min((int)x, ALBEDO_STEPS - 1), row = min((int)y, ALBEDO_STEPS - 1);
    float2 a = albedo_entry(row, column), b = albedo_entry(row + 1, column);
    a += (albedo_entry(row, column + 1) - a) * (x - column);
    b += (albedo_entry(row + 1, column + 1) - b) * (x - column);
    float2 entry = (a + (b - a) * (y - row)) * 0.001F;
    float of_grazing = LESSER(positive(entry.y + schlick_weight(cosine)), entry.x);
    return (float2)(entry.x - of_grazing, of_grazing);
}

/* The cosine-weighted mean of ggx_albedo, within 0.002. */
static inline float2 mean_ggx_albedo(float r) {
    float whole = LESSER(1 + r * r * (0.234F + r * (-1.96F + r * (0.974F + r * 0.13F))), 1.0F);
    float of_grazing = 1.0F / 21 + r * r * (-0.114F + r * (-0.241F + r * (0.641F - r * 0.332F)));
    return (float2)(whole - of_grazing, of_grazing);
}

/* Less of even light enters a smooth metal, and the fit's error would be much of that. */
#define MIN_ENTERING 0.02F

/* What the diffuse lobes get of a beam at this `cosine`, relative to even light. With this factor
 * they are reciprocal, and no beam gains energy (Kelemen and Szirmay-Kalos, 2001). */
static inline float beam_factor(top_layer top, float cosine) {
    if (!HAS(FEATURE_SPECULAR) || top.specular + top.grazing == 0)
        return 1;
    float2 ends = (float2)(top.specular, top.grazing);
    return positive(1 - dot(ends, ggx_albedo(top.roughness, cosine))) /
           GREATER(1 - dot(ends, mean_ggx_albedo(top.roughness)), MIN_ENTERING);
}

/* ---- The lobes at a point ---- */

/* A material's values at a point; see surface_sample in scene/material/surface.h. */
typedef struct lobe_values {
    float3 specular, transmittance;
    float roughness, grazing, metallic, translucency;
} lobe_values;

/* Multiplies the values by their maps. Two maps in one image share a lookup. */
OUT_OF_LINE void apply_lobe_maps(const world *w, __global const texture_mapping *p, float3 point,
                                 float width, lobe_values *v) {
    float2 bary = barycentrics_of(p, point);
    float relative = LESSER(relative_width(p, width), MAX_FILTER_WIDTH);
    float3 texel = 1;
    for (uint rest = w->textures[p->material].lobe_maps; rest; rest &= rest - 1) {
        int map = lowest_bit(rest);
        __global const texture_map *t = map_of(w, p, map);
        if (!t->repeats_texels || is_uniform(t, p, map))
            texel = sample_map(w, p, map, bary, relative);
        float number = t->channel == 3 ? texel.z : t->channel == 2 ? texel.y : texel.x;
        if (map == ROUGHNESS_MAP) {
            v->roughness *= number;
        } else if (map == METALLIC_MAP) {
            v->metallic *= number;
        } else if (map == SPECULAR_MAP) {
            v->specular = final_reflectance(unpack(w->materials[p->material].specular), texel);
        } else if (map == GRAZING_MAP) {
            v->specular *= number;
            v->grazing *= number;
        } else if (map == DIFFUSE_TRANSMITTANCE_MAP) {
            v->transmittance =
                final_reflectance(unpack(w->materials[p->material].diffuse_transmittance), texel);
        } else {
            v->transmittance *= number;
            v->translucency *= number;
        }
    }
}

/* glTF's mix of a metal and a dielectric. The diffuse lobes get the light that the specular one
 * does not return to the viewer (albedo scaling, as in OpenPBR). */
static inline bsdf layered_bsdf(const lobe_values *v, float3 color, float cosine) {
    float2 albedo = ggx_albedo(v->roughness, cosine);
    float dielectric = 1 - v->metallic;
    float entering =
        dielectric * positive(1 - largest(v->specular) * albedo.x - v->grazing * albedo.y);
    float masked = v->metallic * positive(1 - albedo.x - albedo.y);
    top_layer top = {largest(v->specular) * dielectric + v->metallic,
                     v->grazing * dielectric + v->metallic, v->roughness};
    return (bsdf){color * (entering * (1 - v->translucency) + masked),
                  v->transmittance * entering,
                  v->specular * dielectric + color * v->metallic,
                  (float3)(top.grazing),
                  square(v->roughness),
                  top};
}

/* As bsdf_at, for a caller that has filtered the base `color` of reflectance_at itself. */
static inline bsdf bsdf_with_color(const world *w, uint side, float3 point, float width,
                                   float cosine, float3 color) {
    __global const triangle_attributes *f = w->attributes + side / 2;
    __global const material *m = w->materials + f->material;
    lobe_values v = {final_reflectance(unpack(m->specular), 1),
                     final_reflectance(unpack(m->diffuse_transmittance), 1),
                     m->roughness,
                     m->grazing,
                     m->metallic,
                     m->translucency};
    if (is_textured(f) && w->textures[f->material].lobe_maps)
        apply_lobe_maps(w, w->mappings + f->mapping, point, width, &v);
    if (m->is_layered)
        return layered_bsdf(&v, color, cosine);
    float sum = largest(color + v.specular + v.transmittance);
    float scale = m->albedo_limit > 0 && sum > m->albedo_limit ? m->albedo_limit / sum : 1;
    return (bsdf){color * scale, v.transmittance * scale, v.specular * scale, v.specular * scale,
                  square(v.roughness)};
}

/* The lobes at a point, filtered over about `width` metres, for a viewer at this `cosine` from the
 * normal. Their albedos add up to less than 1. */
static inline bsdf bsdf_at(const world *w, uint side, float3 point, float width, float cosine) {
    return bsdf_with_color(w, side, point, width, cosine, reflectance_at(w, side, point, width));
}

/* Tilts a side's shading `normal` by its normal map, filtered over about `width` metres. The
 * tangent follows the triangle's texture coordinates, and the back has the front's normal reversed.
 */
static inline float3 mapped_normal(const world *w, uint side, float3 point, float width,
                                   float3 normal) {
    __global const triangle_attributes *f = w->attributes + side / 2;
    if (!HAS(FEATURE_SPECULAR) || !is_textured(f))
        return normal;
    __global const texture_mapping *p = w->mappings + f->mapping;
    __global const texture_map *t = map_of(w, p, NORMAL_MAP);
    if (is_uniform(t, p, NORMAL_MAP))
        return normal;
    __global const float *uv = p->uv[t->layout];
    float3 towards_u = unpack(p->gradient[0]) * uv[2] + unpack(p->gradient[1]) * uv[4];
    float3 towards_v = unpack(p->gradient[0]) * uv[3] + unpack(p->gradient[1]) * uv[5];
    float3 tangent = cross(towards_v, normal);
    float handedness = dot(tangent, towards_u);
    if (!(fabs(handedness) > 1e-18F))
        return normal;
    tangent = unit(tangent);
    float3 texel = sample_map(w, p, NORMAL_MAP, barycentrics_of(p, point),
                              LESSER(relative_width(p, width), MAX_FILTER_WIDTH)) *
                       2 -
                   1;
    float3 slope =
        tangent * (handedness > 0 ? texel.x : -texel.x) + cross(tangent, normal) * texel.y;
    float scale = w->textures[f->material].normal_scale;
    return unit(normal * GREATER(texel.z, 1e-3F) + slope * (side & 1 ? -scale : scale));
}

/* ---- The specular lobe ---- */

static inline float3 fresnel(const bsdf *b, float cosine) {
    return b->specular + (b->grazing - b->specular) * schlick_weight(cosine);
}

/* Smith's masking over twice the cosine, which stays finite at grazing angles. */
static inline float ggx_visibility(float alpha, float cosine) {
    return 1 / (cosine + sqrt(square(alpha) + (1 - square(alpha)) * square(cosine)) + FLT_MIN);
}

/* The density of microfacet normals. The sine comes from a cross product, which stays precise at
 * the peak of a narrow lobe. */
static inline float ggx_distribution(float alpha, float3 normal, float3 facet) {
    float3 aside = cross(normal, facet);
    return M_1_PI_F * square(alpha / (dot(aside, aside) + square(alpha * dot(normal, facet))));
}

/* The specular lobe's cd/m2 towards the viewer for each lx from the light. `alpha` is above 0. */
static inline float3 specular_response(const bsdf *b, float3 normal, float3 to_viewer,
                                       float3 to_light) {
    float seen = dot(normal, to_viewer), lit = dot(normal, to_light);
    if (!(seen > 0 && lit > 0))
        return 0;
    float3 facet = unit(to_viewer + to_light);
    return fresnel(b, dot(facet, to_light)) * ggx_distribution(b->alpha, normal, facet) *
           ggx_visibility(b->alpha, seen) * ggx_visibility(b->alpha, lit);
}

/* Reflects a direction at a microfacet drawn from those that it sees (Dupuy and Benyoub, 2023).
 * `weight` is the fraction of light that goes on, at most 1, and 0 into the surface. */
static inline float3 sample_specular(const bsdf *b, float3 normal, float3 from, float2 u,
                                     float3 *weight) {
    float3 rise = normal * positive(dot(normal, from));
    float3 stretched = unit((from - rise) * b->alpha + rise + normal * 1e-9F);
    float z = (1 - u.x) * (1 + dot(stretched, normal)) - dot(stretched, normal);
    float3 sum =
        stretched + normal * z + across(normal, on_circle(u.y) * sqrt(positive(1 - z * z)));
    float height = dot(sum, normal);
    float3 facet = unit((sum - normal * height) * b->alpha + normal * GREATER(height, 1e-9F));
    float3 to = facet * (2 * dot(facet, from)) - from;
    float cosine = positive(dot(normal, to));
    *weight = fresnel(b, dot(facet, from)) * (2 * cosine * ggx_visibility(b->alpha, cosine));
    return to;
}
