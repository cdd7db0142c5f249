/* Fuzzes OBJ. An input is the file, its MTL file, and the model.config and model.sdf of a Gazebo
 * model. */
#include "base/paths.h"
#include "scene/model/model.h"
#include "tests/fuzz/scenes.h"

void fuzz_one(arena *memory, fuzz_input input) {
    const char *path = fuzz_write(memory, "model.obj", fuzz_take_part(&input));
    fuzz_write(memory, "model.mtl", fuzz_take_part(&input));
    fuzz_write(memory, "a.tga", (fuzz_input){(const unsigned char *)FUZZ_TGA, sizeof FUZZ_TGA});
    fuzz_load(path);

    char *mesh;
    bool is_z_up;
    fuzz_write(memory, "model.config", fuzz_take_part(&input));
    fuzz_write(memory, "model.sdf", fuzz_take_part(&input));
    if (path_resolve(memory, path, "meshes/a.obj", &mesh, &fuzz_error) == LAMBERT_OK)
        fuzz_succeeded(is_z_up_by_package(memory, mesh, &is_z_up, &fuzz_error));
}
