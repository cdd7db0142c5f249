/* Fuzzes glTF and GLB. An input is the file, then its buffer "model.bin". A file that loads also
 * has its images copied, as by a bake. */
#include "scene/model/gltf/document.h"
#include "tests/fuzz/scenes.h"

static void copy_images(arena *memory, gltf_document *document) {
    for (size_t i = 0; i < document->images.count; i++) {
        buffer file, copy = {0};
        if (fuzz_succeeded(gltf_read_image(document, document->images.items[i], memory, &file)) &&
            file.size > 0)
            REQUIRE(!buffer_append(memory, &copy, file.bytes, file.size, &fuzz_error));
    }
}

void fuzz_one(arena *memory, fuzz_input input) {
    const char *path = fuzz_write(memory, "model.gltf", fuzz_take_part(&input));
    fuzz_write(memory, "model.bin", input);
    fuzz_allow_large_jobs(1 << 20); /* instances need no data */
    if (!fuzz_load(path))
        return;
    model_source source = {memory, memory, path, &fuzz_listener, .error = &fuzz_error};
    gltf_document document;
    REQUIRE(fuzz_succeeded(gltf_open(&source, &document)));
    copy_images(memory, &document);
    gltf_close(&document);
}
