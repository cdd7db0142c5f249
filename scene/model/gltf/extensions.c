/* Sorts a file's extensions into those that are read, left out with a warning, or refused. */
#include "scene/model/gltf/reader.h"

static const char *const supported[] = {
    "CESIUM_RTC",
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    LIGHTS_EXTENSION,
    COMMON_EXTENSION,
    "KHR_materials_diffuse_transmission",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_technique_webgl",
    TRANSFORM_EXTENSION,
    NULL,
};

/* Metadata, behaviour, and alternatives to a default: none changes the light of a model at rest. */
static const char *const irrelevant[] = {
    "AGI_articulations",
    "AGI_stk_metadata",
    "CESIUM_primitive_outline",
    "EXT_instance_features",
    "EXT_mesh_features",
    "EXT_mesh_manifold",
    "EXT_mesh_primitive_edge_visibility",
    "EXT_mesh_primitive_restart",
    "EXT_structural_metadata",
    "FB_geometry_metadata",
    "FB_ngon_encoding",
    "GODOT_single_root",
    "GRIFFEL_bim_data",
    "KHR_animation_pointer",
    "KHR_interactivity",
    "KHR_materials_variants",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_xmp",
    "KHR_xmp_json_ld",
    "MSFT_lod",
    NULL,
};

/* Image formats and finishes, without which a material still has its factors. */
static const char *const dispensable[] = {
    "EXT_texture_astc",
    "EXT_texture_avif",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_dispersion",
    "KHR_materials_iridescence",
    "KHR_materials_sheen",
    "KHR_materials_volume",
    "KHR_texture_basisu",
    "MSFT_texture_dds",
    NULL,
};

static lambert_status check_list(const model_source *source, const cJSON *names,
                                 bool are_required) {
    const cJSON *item;
    cJSON_ArrayForEach(item, names) {
        const char *name = cJSON_GetStringValue(item);
        if (!name || text_in_list(name, supported) || text_in_list(name, irrelevant))
            continue;
        if (are_required && !text_in_list(name, dispensable))
            return FAIL_IN(
                source, "it needs the extension %.100s, which is not read; export it without that",
                name);
        bool is_ktx2 = strcmp(name, "KHR_texture_basisu") == 0;
        TRY(source_leave_out(source, is_ktx2 ? "KHR_texture_basisu (KTX2 textures)" : name));
    }
    return LAMBERT_OK;
}

lambert_status gltf_check_extensions(const gltf_document *document) {
    TRY(check_list(document->source, member(document->root, "extensionsRequired"), true));
    return check_list(document->source, member(document->root, "extensionsUsed"), false);
}
