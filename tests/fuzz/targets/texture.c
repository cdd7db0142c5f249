/* Fuzzes PNG, JPEG, WebP, BMP and TGA files, as textures and as height maps. Libraries decode them,
 * but the checks around those are lambert's. */
#include "scene/model/model.h"
#include "scene/texture/decode.h"
#include "tests/fuzz/harness.h"

static void read_terrain(arena *memory, const char *path, bool smooth) {
    model terrain;
    heightmap_options form = {.cell_m = 1, .white_m = 1, .smooth = smooth};
    if (!fuzz_succeeded(heightmap_read(memory, path, form, &terrain, &fuzz_error)))
        return;
    const model_mesh *mesh = terrain.instances->mesh;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        for (int corner = 0; corner < 3; corner++)
            REQUIRE(mesh->triangles[i].vertex[corner] < mesh->vertex_count);
}

void fuzz_one(arena *memory, fuzz_input input) {
    fuzz_allow_large_jobs(1 << 20); /* a plain image packs into next to nothing */
    scene_image image = {.name = "image.tga", .file = input.bytes, .file_size = input.size};
    if (!fuzz_succeeded(image_decode(memory, &image, &fuzz_error)))
        return;
    REQUIRE(image.width > 0 && image.height > 0);
    REQUIRE(image.mean.a >= 0 && image.mean.a <= 1);
    const char *path = fuzz_write(memory, "image.png", input);
    read_terrain(memory, path, false);
    read_terrain(memory, path, true);
}
