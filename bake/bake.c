/* Lightmap baking: unwrap the scene into an atlas, light the texels, and write a GLB. */
#include <unistd.h>

#include "bake/atlas/atlas.h"
#include "bake/baked_texture.h"
#include "bake/gltf/model.h"
#include "bake/light/light.h"
#include "bake/lightmap_file.h"
#include "base/api.h"
#include "base/output.h"
#include "base/paths.h"
#include "image/exposure.h"
#include "scene/material/surface.h"
#include "solution/solution.h"

extern const device_source bake_kernels;

/* For a textured scene, the baked texture has this many times the lightmap's texels a side, up to a
 * size that viewers accept. */
enum { TEXTURE_SCALE = 4, MAX_DEFAULT_TEXTURE_SIZE = 4096 };

/* The exposure is found from a draft picture of about this many pixels. */
#define METERED_PIXELS 40000.0

/* A white surface looks black below this input to the tone curve. */
#define BLACK_INPUT 0.002

/* Peak host memory, counting the buffers of a device that shares the host's memory. */
#define BYTES_PER_TEXEL 150.0
#define BYTES_PER_PIXEL 28.0

typedef struct bake_job {
    job job;
    world world;
    lambert_bake_options options;
    arena memory;
    lightmap_mesh mesh;
    texel_map map;
    lightmap_file lightmap;
} bake_job;

/* ---- Options and sizes ---- */

static lambert_status check_options(const lambert_bake_options *options, lambert_error *error) {
    if (!options->output)
        return FAIL(error, LAMBERT_BAD_INPUT, "a bake needs the name of a .glb to write");
    if (!path_has_extension(options->output, ".glb"))
        return FAIL(error, LAMBERT_BAD_INPUT, "%s: the name of a baked model must end in .glb",
                    options->output);
    if (options->lightmap && !path_has_extension(options->lightmap, ".exr") &&
        !path_has_extension(options->lightmap, ".png"))
        return FAIL(error, LAMBERT_BAD_INPUT, "%s: the name of a lightmap must end in .exr or .png",
                    options->lightmap);
    if (options->show != LAMBERT_SHOW_LIT && options->show != LAMBERT_SHOW_INDIRECT)
        return FAIL(error, LAMBERT_BAD_INPUT, "a bake shows all light or indirect light");
    if (options->size > IMAGE_MAX_SIDE)
        return FAIL(error, LAMBERT_BAD_INPUT, "a size of %zu is past the limit of %d pixels a side",
                    options->size, IMAGE_MAX_SIDE);
    return LAMBERT_OK;
}

static size_t texture_size(const bake_job *b) {
    size_t size = b->mesh.size;
    if (b->options.size || !has_textured_faces(&b->mesh))
        return max_size(b->options.size, size);
    return max_size(min_size(TEXTURE_SCALE * size, MAX_DEFAULT_TEXTURE_SIZE), size);
}

/* A large baked texture gains only in colour detail: its lightmap stays at the default size. */
static lambert_status choose_size(bake_job *b) {
    lightmap_mesh *lm = &b->mesh;
    lm->size = pack_default_size(lm);
    if (b->options.size) {
        bool capped = !b->options.lightmap && !b->options.keep_uvs && has_textured_faces(lm);
        lm->size = capped ? min_size(b->options.size, lm->size) : b->options.size;
    }
    double side = b->options.lightmap ? 0 : (double)texture_size(b);
    double bytes = BYTES_PER_TEXEL * (double)(lm->size * lm->size) + BYTES_PER_PIXEL * side * side;
    double host_bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (bytes > host_bytes && host_bytes > 0)
        return FAIL(b->job.error, LAMBERT_OUT_OF_MEMORY,
                    "this bake would take %.1f GiB of the host's %.1f; set --size to %.0f or less",
                    bytes / (1 << 30), host_bytes / (1 << 30),
                    exp2(floor(log2(greater(side, (double)lm->size) * sqrt(host_bytes / bytes)))));
    return b->options.keep_uvs ? LAMBERT_OK : pack_check_size(lm, b->job.error);
}

/* Whether the bake has a face for each side that can be seen, and so need not choose one. */
static bool has_both_sides(const bake_job *b) {
    return !b->options.lightmap && !b->options.keep_uvs;
}

/* A check has no world, and leaves the faces as they are. */
static lambert_status unwrap(bake_job *b, const lambert_scene *scene) {
    TRY(check_options(&b->options, b->job.error));
    b->mesh = (lightmap_mesh){.scene = scene, .memory = &b->memory};
    TRY(lightmap_mesh_init(&b->mesh, b->job.error));
    if (b->world.geometry && !has_both_sides(b))
        TRY(faces_orient(&b->job, &b->world, &b->mesh));
    if (b->world.geometry && !b->options.keep_uvs)
        TRY(faces_cull(&b->job, &b->world, !b->options.lightmap, &b->mesh));
    TRY(b->options.keep_uvs ? existing_uvs_read(&b->mesh, b->job.error)
                            : islands_grow(&b->mesh, !b->options.lightmap, b->job.error));
    return choose_size(b);
}

/* ---- Exposure, atlas and light ---- */

static lambert_status find_exposure(bake_job *b, tone *exposure) {
    scene_camera camera = b->world.scene->cameras[0];
    double gain = 1, scale = lesser(sqrt(METERED_PIXELS / camera.width / camera.height), 1);
    camera.width = (uint32_t)ceil(camera.width * scale);
    camera.height = (uint32_t)ceil(camera.height * scale);
    if (camera.white <= 0) {
        lambert_image *image = NULL;
        world draft = b->world;
        draft.preset = preset_for(&(scene_solver){.quality = QUALITY_DRAFT});
        lambert_status status = render_pixels(&b->job, &draft, &camera, b->options.show, &image);
        if (status == LAMBERT_OK)
            status = automatic_gain(image, &b->memory, &gain, b->job.error);
        lambert_image_destroy(&image);
        TRY(status);
    }
    *exposure = tone_for(gain, camera.exposure_stops, camera.white, camera.balance_k);
    return LAMBERT_OK;
}

static lambert_status map_texels(bake_job *b, const lightmap_mesh *lm) {
    return STAGE(&b->job, "atlas", texel_map_build(&b->job, &b->world, lm, &b->map));
}

static lambert_status pack_and_map(bake_job *b) {
    TRY(STAGE(&b->job, "atlas", pack_islands(&b->mesh, b->job.error)));
    return map_texels(b, &b->mesh);
}

/* Replaces the mesh by a split one, unless nothing was split or the new islands would not fit. */
static bool accept_split(bake_job *b, const lightmap_mesh *split) {
    bool fits = pack_check_size(split, b->job.error) == LAMBERT_OK;
    if (!fits || split->island_count == b->mesh.island_count)
        return false;
    b->mesh = *split;
    return true;
}

static lambert_status build_atlas(bake_job *b) {
    if (b->options.keep_uvs) {
        existing_uvs_scale(&b->mesh);
        return map_texels(b, &b->mesh);
    }
    lightmap_mesh split;
    TRY(split_oversized_islands(&b->mesh, &split, b->job.error));
    accept_split(b, &split);
    TRY(pack_and_map(b));
    TRY(split_at_walls(&b->mesh, &b->map, &split, b->job.error));
    return accept_split(b, &split) ? pack_and_map(b) : LAMBERT_OK;
}

static lambert_status light_texels(bake_job *b, xyz **lux, double *error_percent) {
    TRY(ALLOCATE(&b->memory, *lux, b->map.count, b->job.error));
    TRY(STAGE(
        &b->job, "texels",
        texels_light(&b->job, &b->map, b->options.show == LAMBERT_SHOW_LIT, *lux, error_percent)));
    workspace_release(&b->map.memory);
    return LAMBERT_OK;
}

/* Lights the other sides of the translucent faces, in the same places of the atlas. */
static lambert_status light_from_behind(bake_job *b, xyz **lux) {
    const lightmap_mesh *lm = &b->mesh;
    lightmap_mesh sheets = {lm->scene, lm->memory, .size = lm->size};
    for (const face *f = lm->faces; f < lm->faces + lm->face_count; f++)
        if (material_is_translucent(face_material(lm, f))) {
            TRY(APPEND(sheets.memory, sheets.faces, sheets.face_count, b->job.error, *f));
            sheets.faces[sheets.face_count - 1].back = !f->back;
        }
    if (sheets.face_count == 0)
        return LAMBERT_OK;
    TRY(map_texels(b, &sheets));
    return light_texels(b, lux, &(double){0});
}

/* ---- The files ---- */

/* With a `png` the model is unlit; without, it keeps the scene's materials. */
static lambert_status encode_model(bake_job *b, const byte_span *png, byte_span *file) {
    const output_material **materials;
    bool keep_uvs = b->options.keep_uvs;
    if (!keep_uvs)
        TRY(junctions_remove(&b->mesh, b->job.error));
    TRY(ALLOCATE(&b->memory, materials, b->mesh.face_count, b->job.error));
    glb g = glb_begin(&b->memory, b->job.error);
    if (!png)
        glb_number(&g, glb_object(&g, g.root, "extras"), "lightmapScale", b->lightmap.scale_lux);
    lambert_status status =
        png ? materials_write_unlit(&g, &b->mesh, *png, keep_uvs, materials)
            : materials_write_scene(&g, &b->mesh, keep_uvs, &b->job.listener, materials);
    if (status == LAMBERT_OK)
        status = meshes_write(&g, &b->mesh, materials, keep_uvs);
    return glb_end(&g, status, file);
}

static lambert_status encode_lightmap(bake_job *b, xyz *lux) {
    lambert_image image = {.width = b->mesh.size, .height = b->mesh.size, .pixels = &lux->x};
    if (path_has_extension(b->options.lightmap, ".png"))
        b->lightmap.format = LIGHTMAP_SRGB8;
    TRY(lightmap_file_encode(&image, &b->memory, &b->lightmap, b->job.error));
    if (b->lightmap.error > b->world.preset.picture_promise)
        report_warning(
            &b->job.listener,
            "%s: the light has too wide a range for 8 bits, which add an error of %.2g %%; "
            "use half floats, or bake only the indirect light",
            b->options.lightmap, 100 * b->lightmap.error);
    return LAMBERT_OK;
}

static lambert_status encode_files(bake_job *b, const baked_texture *texture, xyz *lux,
                                   byte_span *model) {
    if (b->options.lightmap) {
        TRY(encode_lightmap(b, lux));
        return encode_model(b, NULL, model);
    }
    byte_span png;
    TRY(baked_texture_encode(texture, &b->memory, &png, b->job.error));
    return encode_model(b, &png, model);
}

/* The end of a stage can fail, so the old files are replaced only after it. */
static lambert_status write_files(bake_job *b, const baked_texture *texture, xyz *lux) {
    byte_span model = {0};
    TRY(STAGE(&b->job, "files", encode_files(b, texture, lux, &model)));
    if (!b->options.lightmap)
        return lambert_write_file(b->options.output, model.bytes, model.size, b->job.error);
    byte_span lightmap = b->lightmap.contents;
    file_contents both[] = {{b->options.lightmap, lightmap.bytes, lightmap.size},
                            {b->options.output, model.bytes, model.size}};
    return files_write(both, COUNT_OF(both), b->job.error);
}

static lambert_status bake(bake_job *b, lambert_solution *solution) {
    job *j = &b->job;
    TRY(solution_world(j, solution, &b->world));
    TRY(STAGE(j, "atlas", unwrap(b, solution_scene(solution))));
    TRY(STAGE(j, "compile",
              device_prepare(j->device, &bake_kernels, b->world.geometry->features, j->error)));
    baked_texture texture = {.mesh = &b->mesh, .emission = b->options.show == LAMBERT_SHOW_LIT};
    if (!b->options.lightmap)
        TRY(find_exposure(b, &texture.tone));
    if (has_both_sides(b)) {
        TRY(STAGE(j, "atlas",
                  sides_add(j, &b->world, PI * BLACK_INPUT / texture.tone.gain, &b->mesh)));
        TRY(choose_size(b));
    }
    xyz *lux, *lux_behind = NULL;
    double error_percent;
    TRY(build_atlas(b));
    TRY(light_texels(b, &lux, &error_percent));
    if (!b->options.lightmap)
        TRY(light_from_behind(b, &lux_behind));
    solution_set_error(solution, error_percent);
    if (!is_first_rank(j->device))
        return LAMBERT_OK;
    texture.lux = lux;
    texture.lux_behind = lux_behind;
    texture.size = texture_size(b);
    return write_files(b, &texture, lux);
}

lambert_status lambert_bake_check(const lambert_scene *scene, const lambert_bake_options *options,
                                  lambert_error *error) {
    bake_job b = {.job.error = error};
    TRY(TAKE_OPTIONS(&b.options, options, error));
    lambert_status status = unwrap(&b, scene);
    arena_release(&b.memory);
    return status;
}

static lambert_status bake_as(lightmap_format exr_format, lambert_solution *solution,
                              const lambert_bake_options *options, double *scale_lux,
                              lambert_error *error) {
    bake_job b = {.job = solution_job(solution, error), .lightmap = {exr_format, .scale_lux = 1}};
    TRY(TAKE_OPTIONS(&b.options, options, error));
    lambert_status status = bake(&b, solution);
    *scale_lux = b.lightmap.scale_lux;
    workspace_release(&b.map.memory);
    arena_release(&b.memory);
    return status;
}

lambert_status lambert_bake(lambert_solution *solution, const lambert_bake_options *options,
                            lambert_error *error) {
    return bake_as(LIGHTMAP_FLOAT, solution, options, &(double){0}, error);
}

lambert_status lambert_bake_scaled(lambert_solution *solution, const lambert_bake_options *options,
                                   double *scale, lambert_error *error) {
    return bake_as(LIGHTMAP_HALF, solution, options, scale, error);
}
