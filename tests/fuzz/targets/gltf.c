/* Fuzzes glTF and GLB. An input is the file, then the bytes for the mock of Assimp. A file that
 * loads also has its images copied, as by a bake. */
#include "scene/model/gltf.h"
#include "tests/fuzz/scenes.h"

static void copy_images(arena *memory, const gltf_document *document) {
    for (size_t i = 0; i < document->images.count; i++) {
        buffer file, copy = {0};
        if (fuzz_succeeded(gltf_read_image(document, document->images.items[i], &file)) &&
            file.size > 0)
            REQUIRE(!buffer_append(memory, &copy, file.bytes, file.size, &fuzz_error));
    }
}

void fuzz_one(arena *memory, fuzz_input input) {
    const char *path = fuzz_write(memory, "model.gltf", fuzz_take_part(&input));
    if (!fuzz_load_model(path, input))
        return;
    gltf_document document = {
        .source = {
            .memory = memory, .path = path, .listener = &fuzz_listener, .error = &fuzz_error}};
    REQUIRE(fuzz_succeeded(gltf_open(&document)));
    copy_images(memory, &document);
    gltf_close(&document);
}
