/* A bake: islands, their atlas, its light, and the files. */
#include <unistd.h>

#include "bake/atlas/cuts.h"
#include "bake/atlas/islands.h"
#include "bake/atlas/kept.h"
#include "bake/atlas/outskirts.h"
#include "bake/atlas/pack.h"
#include "bake/atlas/sides.h"
#include "bake/gltf/materials.h"
#include "bake/light/light.h"
#include "bake/paint.h"
#include "base/options.h"
#include "base/output.h"
#include "base/paths.h"
#include "image/exposure.h"
#include "render/pass.h"
#include "sim/relight/animation.h"

extern const device_source bake_kernels;

/* A painting of textures has this many times the light's texels a side, up to what viewers take. */
enum { DETAIL_ZOOM = 4, MOST_USUAL_PAINTING = 4096 };

/* The exposure is found from a draft picture of about this many pixels. */
#define METERED_PIXELS 40000.0

/* A white surface that gives the tone curve less than this looks black. */
#define BLACK_INPUT 0.002

/* With the copies of a device that shares the host's memory. */
#define BYTES_PER_TEXEL 200.0
#define BYTES_PER_PIXEL 28.0

typedef struct bakery {
    lambert_bake_options options;
    arena memory;
    sheet sheet;
    texel_map map;
    lambert_error *error;
} bakery;

/* ---- Before the light ---- */

static lambert_status check_name(const char *path, const char *what, const char *extension,
                                 lambert_error *error) {
    if (text_alike(path_extension(path), extension))
        return LAMBERT_OK;
    return FAIL(error, LAMBERT_BAD_INPUT, "%s: the name of %s must end in %s", path, what,
                extension);
}

static lambert_status check_options(const lambert_bake_options *options, lambert_error *error) {
    if (!options->output)
        return FAIL(error, LAMBERT_BAD_INPUT, "a bake needs the name of a .glb to write");
    TRY(check_name(options->output, "a baked model", ".glb", error));
    if (options->lightmap)
        TRY(check_name(options->lightmap, "a lightmap", ".exr", error));
    if (options->show != LAMBERT_SHOW_LIT && options->show != LAMBERT_SHOW_INDIRECT)
        return FAIL(error, LAMBERT_BAD_INPUT, "a bake shows all light or indirect light");
    if (options->size > IMAGE_MAX_SIDE)
        return FAIL(error, LAMBERT_BAD_INPUT, "a size of %zu is past the limit of %d pixels a side",
                    options->size, IMAGE_MAX_SIDE);
    return LAMBERT_OK;
}

static size_t painting_size(const bakery *b) {
    size_t size = b->sheet.size;
    if (b->options.size || !paint_has_detail(&b->sheet))
        return max_size(b->options.size, size);
    return max_size(min_size(DETAIL_ZOOM * size, MOST_USUAL_PAINTING), size);
}

/* A large painting gains in its colours alone: the light stays at the usual size. */
static lambert_status choose_size(bakery *b) {
    sheet *s = &b->sheet;
    s->size = pack_usual_size(s);
    if (b->options.size) {
        bool capped = !b->options.lightmap && !b->options.keep_uvs && paint_has_detail(s);
        s->size = capped ? min_size(b->options.size, s->size) : b->options.size;
    }
    double side = b->options.lightmap ? 0 : (double)painting_size(b);
    double bytes = BYTES_PER_TEXEL * (double)(s->size * s->size) + BYTES_PER_PIXEL * side * side;
    double room = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (bytes > room && room > 0)
        return FAIL(b->error, LAMBERT_OUT_OF_MEMORY,
                    "this bake would take %.1f GiB of the host's %.1f; set --size to %.0f or less",
                    bytes / (1 << 30), room / (1 << 30),
                    exp2(floor(log2(greater(side, (double)s->size) * sqrt(room / bytes)))));
    return b->options.keep_uvs ? LAMBERT_OK : pack_check_size(s, b->error);
}

static lambert_status begin(bakery *b, const lambert_scene *scene) {
    TRY(check_options(&b->options, b->error));
    b->sheet = (sheet){.scene = scene, .memory = &b->memory};
    TRY(sheet_begin(&b->sheet, b->error));
    TRY(b->options.keep_uvs ? kept_places_read(&b->sheet, b->error)
                            : islands_grow(&b->sheet, !b->options.lightmap, b->error));
    return choose_size(b);
}

/* ---- The light ---- */

static lambert_status meter(bakery *b, tone *exposed) {
    scene_camera camera = b->map.solution->scene->cameras[0];
    double gain = 1, zoom = lesser(sqrt(METERED_PIXELS / camera.width / camera.height), 1);
    camera.width = (uint32_t)ceil(camera.width * zoom);
    camera.height = (uint32_t)ceil(camera.height * zoom);
    if (camera.white <= 0) {
        lambert_image *image = NULL;
        lambert_solution *solution = b->map.solution;
        quality_preset full = solution->preset;
        solution->preset = preset_for(&(scene_solver){.quality = QUALITY_DRAFT});
        lambert_status status = shoot_picture(solution, &camera, b->options.show, &image, b->error);
        solution->preset = full;
        if (status == LAMBERT_OK)
            status = automatic_gain(image, &b->memory, &gain, b->error);
        lambert_image_destroy(&image);
        TRY(status);
    }
    *exposed = tone_for(gain, camera.exposure_stops, camera.white);
    return LAMBERT_OK;
}

static lambert_status pack_and_survey(bakery *b) {
    stage step = stage_begin(b->map.solution, "atlas");
    TRY(stage_end(&step, pack_islands(&b->sheet, b->error), b->error));
    return texels_survey(&b->sheet, &b->map, b->error);
}

/* An atlas that is too small for the cut islands keeps the whole ones. */
static bool adopt(bakery *b, const sheet *cut) {
    bool fits = pack_check_size(cut, b->error) == LAMBERT_OK;
    if (!fits || cut->island_count == b->sheet.island_count)
        return false;
    b->sheet = *cut;
    return true;
}

static lambert_status lay_out(bakery *b) {
    if (b->options.keep_uvs) {
        kept_places_scale(&b->sheet);
        return texels_survey(&b->sheet, &b->map, b->error);
    }
    sheet cut;
    TRY(cut_off_outskirts(&b->sheet, &cut, b->error));
    adopt(b, &cut);
    TRY(pack_and_survey(b));
    TRY(cut_at_walls(&b->sheet, &b->map, &cut, b->error));
    return adopt(b, &cut) ? pack_and_survey(b) : LAMBERT_OK;
}

static lambert_status find_light(bakery *b, xyz **lux) {
    TRY(lay_out(b));
    TRY(ALLOCATE(&b->memory, *lux, b->map.count, b->error));
    TRY(texels_light(&b->map, b->options.show == LAMBERT_SHOW_LIT, *lux, b->error));
    workspace_release(&b->map.memory);
    return LAMBERT_OK;
}

/* ---- The files ---- */

/* Without a `png`, the model has its own materials. */
static lambert_status encode_model(bakery *b, const byte_span *png, byte_span *file) {
    const dress **dresses;
    bool kept = b->options.keep_uvs;
    TRY(ALLOCATE(&b->memory, dresses, b->sheet.face_count, b->error));
    glb g = glb_begin(&b->memory, b->error);
    lambert_status status =
        png ? materials_write_unlit(&g, &b->sheet, *png, kept, dresses)
            : materials_write_own(&g, &b->sheet, kept, &b->map.solution->options.listener, dresses);
    if (status == LAMBERT_OK)
        status = meshes_write(&g, &b->sheet, dresses, kept);
    return glb_end(&g, status, file);
}

static lambert_status encode_unlit(bakery *b, const painting *p, byte_span *model) {
    byte_span png;
    TRY(paint_atlas(p, &b->memory, &png, b->error));
    return encode_model(b, &png, model);
}

static lambert_status encode_lightmapped(bakery *b, xyz *lux, byte_span *model,
                                         byte_span *lightmap) {
    lambert_image image = {.width = b->sheet.size, .height = b->sheet.size, .pixels = &lux->x};
    TRY(encode_exr(&image, &b->memory, lightmap, b->error));
    return encode_model(b, NULL, model);
}

/* The end of a stage can fail, so the old files are replaced only after it. */
static lambert_status write_files(bakery *b, const painting *p, xyz *lux) {
    byte_span model = {0}, lightmap = {0};
    stage step = stage_begin(b->map.solution, "files");
    lambert_status status = b->options.lightmap ? encode_lightmapped(b, lux, &model, &lightmap)
                                                : encode_unlit(b, p, &model);
    TRY(stage_end(&step, status, b->error));
    if (!b->options.lightmap)
        return lambert_write_file(b->options.output, model.bytes, model.size, b->error);
    file_contents both[] = {{b->options.lightmap, lightmap.bytes, lightmap.size},
                            {b->options.output, model.bytes, model.size}};
    return files_write(both, COUNT_OF(both), b->error);
}

static lambert_status bake(bakery *b) {
    lambert_solution *solution = b->map.solution;
    stage step = stage_begin(solution, "atlas");
    TRY(stage_end(&step, begin(b, solution->scene), b->error));
    TRY(solution_compile(solution, &bake_kernels, b->error));
    TRY(animation_light(solution, PART_ALL, b->error));
    painting p = {.sheet = &b->sheet, .emission = b->options.show == LAMBERT_SHOW_LIT};
    if (!b->options.lightmap)
        TRY(meter(b, &p.tone));
    if (!b->options.lightmap && !b->options.keep_uvs) {
        TRY(sides_add(&b->sheet, solution, PI * BLACK_INPUT / p.tone.gain, b->error));
        TRY(choose_size(b));
    }
    xyz *lux;
    TRY(find_light(b, &lux));
    if (!is_first_rank(solution->device))
        return LAMBERT_OK;
    p.lux = lux;
    p.size = painting_size(b);
    return write_files(b, &p, lux);
}

lambert_status lambert_bake_check(const lambert_scene *scene, const lambert_bake_options *options,
                                  lambert_error *error) {
    bakery b = {.error = error};
    TRY(TAKE_OPTIONS(&b.options, options, error));
    lambert_status status = begin(&b, scene);
    arena_release(&b.memory);
    return status;
}

lambert_status lambert_bake(lambert_solution *solution, const lambert_bake_options *options,
                            lambert_error *error) {
    bakery b = {.map.solution = solution, .error = error};
    TRY(TAKE_OPTIONS(&b.options, options, error));
    lambert_status status = bake(&b);
    workspace_release(&b.map.memory);
    arena_release(&b.memory);
    return status;
}
