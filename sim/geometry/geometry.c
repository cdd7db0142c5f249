#include "sim/geometry/geometry.h"

#include <string.h>

#include "scene/material/surface.h"
#include "sim/geometry/bvh.h"

extern const device_source sim_kernels;

unsigned features_of(const lambert_scene *scene) {
    unsigned features = 0;
    for (size_t i = 0; i < scene->material_count; i++) {
        const scene_material *m = &scene->materials[i];
        features |= material_is_textured(m) ? FEATURE_TEXTURES : 0;
        features |= material_has_alpha(m) ? FEATURE_ALPHA : 0;
        features |= material_is_glass(m) || material_is_tinted(m) ? FEATURE_GLASS : 0;
        features |= material_is_specular(m) || m->maps[MAP_NORMAL].image ? FEATURE_SPECULAR : 0;
        features |= material_is_mirror(m) ? FEATURE_MIRRORS : 0;
        features |= material_is_translucent(m) ? FEATURE_TRANSLUCENCY : 0;
    }
    /* The lights add this feature themselves, but by then a CPU would have to build twice. */
    for (size_t i = 0; i < scene->light_count; i++)
        features |= scene->lights[i].luminaire ? FEATURE_LUMINAIRES : 0;
    features |= scene_has_fisheye(scene) ? FEATURE_FISHEYE : 0;
    return features | (scene->sky_image ? FEATURE_SKY_IMAGE : 0);
}

device_launch ray_launch(const geometry *g, const char *kernel, size_t items,
                         double rays_per_item) {
    device_launch launch = {
        .kernel = kernel, .features = g->features, .items = items, .rays_per_item = rays_per_item};
    LAUNCH_ARGS(&launch, g->nodes, g->leaves, g->attributes, g->mappings, g->textures, g->texels,
                device_ray_counters(g->memory.device.device));
    return launch;
}

lambert_status geometry_update_attributes(const job *j, const geometry *g) {
    return buffer_write(g->attributes, 0, g->mesh.count, g->mesh.attributes, j->error);
}

lambert_status geometry_normals(job *j, const lambert_scene *scene, const geometry *g,
                                device_pool *pool, device_buffer **normals) {
    *normals = g->normals;
    if (*normals)
        return LAMBERT_OK;
    const mesh *m = &g->mesh;
    size_t count = scene->normals ? m->count : 0;
    smooth_triangle *triangles;
    TRY(ALLOCATE(&j->scratch.host, triangles, count, j->error));
    for (size_t i = 0; i < count; i++) {
        const uint32_t *vertex = scene->triangles[m->triangles[i].source].vertex;
        for (int corner = 0; corner < 3; corner++) {
            triangles[i].corner[corner] = pack(mesh_corner(m, i, corner));
            triangles[i].normal[corner] = pack(scene->normals[vertex[corner]]);
        }
    }
    return BUFFER_CREATE(pool, normals, smooth_triangle, count, triangles, j->error);
}

/* Marks the sides that a coplanar face may hide, so that only hits on those search for the face. */
static lambert_status mark_coplanar(job *j, geometry *g) {
    mesh *m = &g->mesh;
    device_buffer *found;
    uint *losses;
    TRY(BUFFER_CREATE(&j->scratch.device, &found, uint, m->count, NULL, j->error));
    TRY(ALLOCATE(&j->scratch.host, losses, m->count, j->error));
    device_launch launch = ray_launch(g, "find_coplanar", BVH_LEAF_SIZE * g->leaves->count, 8);
    LAUNCH_ARGS(&launch, VALUE(uint, (uint)launch.items), found);
    TRY(device_run(j->device, &launch, j->error));
    TRY(buffer_read(found, 0, m->count, losses, j->error));
    for (size_t i = 0; i < m->count; i++)
        m->attributes[i].hidden_sides = (uint8_t)losses[i];
    return geometry_update_attributes(j, g);
}

/* See sky_layout. */
static lambert_status upload_sky_image(const job *j, const sky_image *sky, geometry *g) {
    TRY(BUFFER_CREATE(&g->memory.device, &g->sky_image, uint, sky_image_bytes(sky) / sizeof(uint),
                      NULL, j->error));
    if (!sky)
        return LAMBERT_OK;
    size_t words = 4 * sky_cell_count(sky), sun_words = 4 * sun_cell_count(sky);
    size_t texels = sky->width * sky->height;
    TRY(buffer_write(g->sky_image, 0, words, sky->whole.cells, j->error));
    TRY(buffer_write(g->sky_image, words, words, sky->without_sun.cells, j->error));
    TRY(buffer_write(g->sky_image, 2 * words, sun_words, sky->sun.cells, j->error));
    return buffer_write(g->sky_image, 2 * words + sun_words, texels, sky->texels, j->error);
}

lambert_status geometry_build(job *j, const lambert_scene *scene, geometry *g) {
    *g = (geometry){.memory = workspace_on(j->device),
                    .features = features_of(scene),
                    .checked = scene_retain(scene),
                    .material_pool = {.device = j->device}};
    TRY(device_prepare(j->device, &sim_kernels, g->features, j->error));
    mesh *m = &g->mesh;
    arena *scratch = &j->scratch.host;
    TRY(mesh_build(scene, m, &g->memory.host, scratch, j->error));
    arena_release(scratch);
    TRY(upload_sky_image(j, scene->sky_image, g));
    mirrors_find(scene, m, &g->mirrors);
    TRY(materials_upload(j, scene, g));
    arena_release(scratch);

    bvh tree;
    device_pool *pool = &g->memory.device;
    TRY(bvh_build(m, &tree, scratch, j->error));
    TRY(ALLOCATE(&g->memory.host, g->findings.items, LAMBERT_MAX_FINDINGS, j->error));
    scene_check brief = {scene, &(host_bvh){m, tree}, &g->findings, .is_brief = true};
    TRY(check_geometry(&brief, scratch, j->error));
    TRY(BUFFER_CREATE(pool, &g->nodes, bvh_node, tree.node_count, tree.nodes, j->error));
    TRY(BUFFER_CREATE(pool, &g->leaves, bvh_leaf, tree.leaf_count, tree.leaves, j->error));
    TRY(BUFFER_CREATE(pool, &g->attributes, triangle_attributes, m->count, m->attributes,
                      j->error));
    if (g->features & FEATURE_SPECULAR && scene->normals)
        TRY(geometry_normals(j, scene, g, pool, &g->normals));
    return mark_coplanar(j, g);
}

void geometry_release(geometry *g) {
    pool_release(&g->material_pool);
    workspace_release(&g->memory);
    scene_release(&g->checked);
}

static lambert_status read_tree(const job *j, geometry *g) {
    bvh tree = {.node_count = g->nodes->count, .leaf_count = g->leaves->count};
    TRY(ALLOCATE_UNSET(&g->memory.host, tree.nodes, tree.node_count, j->error));
    TRY(ALLOCATE_UNSET(&g->memory.host, tree.leaves, tree.leaf_count, j->error));
    TRY(buffer_read(g->nodes, 0, tree.node_count, tree.nodes, j->error));
    TRY(buffer_read(g->leaves, 0, tree.leaf_count, tree.leaves, j->error));
    g->tree = tree;
    return LAMBERT_OK;
}

static bool is_listed(const finding_list *list, const lambert_finding *finding) {
    bool found = false;
    for (const lambert_finding *f = list->items; f < list->items + list->count; f++)
        found |= strcmp(f->kind, finding->kind) == 0 && strcmp(f->where, finding->where) == 0;
    return found;
}

lambert_status geometry_check_moves(const job *j, const lambert_scene *scene, unsigned results,
                                    geometry *g) {
    if (has_moves(scene, g->checked)) {
        if (!g->tree.nodes)
            TRY(read_tree(j, g));
        lambert_finding items[LAMBERT_MAX_FINDINGS];
        finding_list now = {0, items};
        check_placement(&(scene_check){scene, &(host_bvh){&g->mesh, g->tree}, &now,
                                       .is_brief = true, .before = g->checked});
        for (lambert_finding *f = items; f < items + now.count; f++)
            if (!is_listed(&g->findings, f))
                warn_of_findings(scene, &(finding_list){1, f}, results, &j->listener);
        memcpy(g->findings.items, items, now.count * sizeof *items);
        g->findings.count = now.count;
    }
    scene_retain(scene);
    scene_release(&g->checked);
    g->checked = scene;
    return LAMBERT_OK;
}
