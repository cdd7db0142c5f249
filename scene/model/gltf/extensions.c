/* Sorts a file's extensions into those that are read, left out with a warning, or refused. */
#include "scene/model/gltf/reader.h"

enum { MAX_NAMED_OMISSIONS = 24 };

static const char *const supported[] = {
    "CESIUM_RTC",
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    LIGHTS_EXTENSION,
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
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
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_volume",
    "KHR_texture_basisu",
    "MSFT_texture_dds",
    NULL,
};

lambert_status gltf_leave_out(gltf_reader *reader, const char *name) {
    const model_source *source = reader->source;
    size_t count = reader->omissions.count;
    if (count > MAX_NAMED_OMISSIONS || names_find_exact(&reader->omissions, name) != NAME_MISSING)
        return LAMBERT_OK;
    TRY(names_add(source->memory, &reader->omissions, name, count, source->error));
    const char *note = strcmp(name, "KHR_texture_basisu") == 0 ? " (KTX2 textures)" : "";
    return buffer_print(source->memory, &reader->warning, source->error, "%s%.60s%s",
                        count > 0 ? ", " : "", count < MAX_NAMED_OMISSIONS ? name : "and more",
                        note);
}

static lambert_status check_list(gltf_reader *reader, const cJSON *names, bool are_required) {
    const cJSON *item;
    cJSON_ArrayForEach(item, names) {
        const char *name = cJSON_GetStringValue(item);
        if (!name || text_in_list(name, supported) || text_in_list(name, irrelevant))
            continue;
        if (are_required && !text_in_list(name, dispensable))
            return FAIL_IN(
                reader->source,
                "it needs the extension %.100s, which is not read; export it without that", name);
        TRY(gltf_leave_out(reader, name));
    }
    return LAMBERT_OK;
}

lambert_status gltf_check_extensions(gltf_reader *reader) {
    TRY(check_list(reader, member(reader->document.root, "extensionsRequired"), true));
    return check_list(reader, member(reader->document.root, "extensionsUsed"), false);
}
