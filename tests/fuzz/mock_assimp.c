/* A mock of the Assimp subprocess, through the linker's --wrap. The real one is slow to start and
 * may return anything, so the mock draws its output from bytes of the input. Zeros, or no bytes at
 * all, give a square with a plain material. */
#include "scene/model/imported.h"
#include "tests/fuzz/scenes.h"

#include <float.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the linker chooses this name */
lambert_status __wrap_import_in_subprocess(import_task *tasks, size_t count, size_t *done);

fuzz_input fuzz_assimp_output;

static unsigned draw(unsigned choices) {
    if (fuzz_assimp_output.size == 0)
        return 0;
    fuzz_assimp_output.size--;
    return *fuzz_assimp_output.bytes++ % choices;
}

static size_t draw_count(unsigned usual, unsigned most) {
    return (usual + draw(most + 1)) % (most + 1);
}

static float draw_near(float usual) {
    static const float extremes[] = {NAN, INFINITY, FLT_MAX, -FLT_MAX, 1e11F, 1e-20F, FLT_TRUE_MIN};
    unsigned choice = draw(256), odd = 255 - choice;
    return odd < COUNT_OF(extremes) ? extremes[odd] : usual + (float)((choice + 16) % 32) / 4 - 4;
}

static color4 draw_color(float usual) {
    color4 color = {.r = draw_near(usual)};
    color.g = color.b = draw_near(usual);
    color.a = draw_near(1);
    return color;
}

static const char *draw_name(void) {
    static const char *const names[] = {"a", NULL, SOURCE_UNNAMED, "0\036b", "a.tga", " \037"};
    return names[draw(COUNT_OF(names))];
}

static void *allocate(arena *memory, size_t count, size_t size) {
    void *block = arena_allocate(memory, count, size, &fuzz_error);
    REQUIRE(block);
    return block;
}

/* Draws vectors, usually near the corners of stacked squares. */
static imported_vector *draw_vectors(arena *memory, size_t count) {
    imported_vector *vectors = allocate(memory, count, sizeof *vectors);
    for (size_t i = 0; i < count; i++) {
        vectors[i].x = draw_near((float)((i + 1) >> 1 & 1));
        vectors[i].y = draw_near((float)(i >> 1 & 1));
        vectors[i].z = draw_near((float)(i >> 2));
    }
    return vectors;
}

static void draw_mesh(arena *memory, imported_mesh *mesh) {
    mesh->material = draw(4);
    mesh->face_count = draw_count(1, 3);
    mesh->face_sizes = allocate(memory, mesh->face_count, sizeof *mesh->face_sizes);
    for (size_t i = 0; i < mesh->face_count; i++)
        mesh->corner_count += mesh->face_sizes[i] = (uint32_t)draw_count(4, 12);
    mesh->corner_count += draw(64) == 1;
    mesh->corners = allocate(memory, mesh->corner_count, sizeof *mesh->corners);
    for (size_t i = 0; i < mesh->corner_count; i++)
        mesh->corners[i] = (uint32_t)draw_count((unsigned)i % 4, 12);
    size_t count = mesh->vertex_count = draw_count(4, 12);
    mesh->positions = draw_vectors(memory, count);
    mesh->normals = draw(2) ? draw_vectors(memory, count) : NULL;
    for (int set = 0; set < UV_SETS; set++)
        mesh->uvs[set] = draw(2) ? draw_vectors(memory, count) : NULL;
    color4 *colors = draw(2) ? allocate(memory, count, sizeof *colors) : NULL;
    for (size_t i = 0; colors && i < count; i++)
        colors[i] = draw_color(1);
    mesh->colors = colors;
}

static void draw_map(imported_map *map) {
    map->name = draw_name();
    map->image = draw(2);
    map->uv_set = draw(UV_SETS + 1);
    map->wrap[0] = map->wrap[1] = (int)draw(4);
    map->has_transform = (int)draw(2);
    map->shift.u = map->shift.v = draw_near(0);
    map->scale.u = map->scale.v = draw_near(1);
    map->rotation = draw_near(0);
}

static void draw_material(imported_material *material) {
    material->name = draw_name();
    material->has_color = !draw(2);
    material->alpha_mode = (int)draw(4);
    material->color = draw_color(0.5F);
    material->emission = draw_color(0);
    material->opacity = draw_near(1);
    material->transmission = draw_near(0);
    material->cutoff = draw_near(0.5F);
    for (int kind = 0; kind < MAP_KINDS; kind++)
        if (draw(2))
            draw_map(&material->maps[kind]);
}

static void draw_node(arena *memory, imported_node *node) {
    node->name = draw_name();
    node->parent = draw(4);
    node->mesh_count = draw_count(1, 2);
    unsigned *meshes = allocate(memory, node->mesh_count, sizeof *meshes);
    for (size_t i = 0; i < node->mesh_count; i++)
        meshes[i] = draw(3);
    node->meshes = meshes;
    node->to_parent.x.x = draw_near(1);
    node->to_parent.y.y = draw_near(1);
    node->to_parent.z.z = draw_near(1);
    node->to_parent.z.x = draw_near(0);
    node->to_parent.origin.y = draw_near(0);
}

static void draw_scene(model_source *source, imported_scene *scene) {
    REQUIRE(source->expected_triangles <= MAX_TRIANGLES);
    source->expected_triangles = 0;

    static imported_image image = {"a.tga", FUZZ_TGA, sizeof FUZZ_TGA};
    arena *memory = source->memory;
    *scene = (imported_scene){.image_count = 1, .images = &image};
    scene->material_count = draw_count(1, 3);
    scene->materials = allocate(memory, scene->material_count, sizeof *scene->materials);
    for (size_t i = 0; i < scene->material_count; i++)
        draw_material(&scene->materials[i]);
    scene->mesh_count = draw_count(1, 2);
    scene->meshes = allocate(memory, scene->mesh_count, sizeof *scene->meshes);
    for (size_t i = 0; i < scene->mesh_count; i++)
        draw_mesh(memory, &scene->meshes[i]);
    scene->node_count = draw_count(1, 4);
    scene->nodes = allocate(memory, scene->node_count, sizeof *scene->nodes);
    for (size_t i = 0; i < scene->node_count; i++)
        draw_node(memory, &scene->nodes[i]);
    for (int i = 0; i < 3; i++) {
        scene->axes[i] = draw_near((float)i);
        scene->axis_signs[i] = draw_near(1);
    }
    scene->unit_cm = draw_near(100);
}

lambert_status __wrap_import_in_subprocess(import_task *tasks, size_t count, size_t *done) {
    for (*done = 0; *done < count; ++*done)
        draw_scene(&tasks[*done].source, &tasks[*done].scene);
    return LAMBERT_OK;
}
