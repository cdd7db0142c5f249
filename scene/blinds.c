#include "scene/blinds.h"

#include "base/sampling.h"
#include "scene/build.h"
#include "scene/material/surface.h"
#include "scene/variants.h"

/* The glass that blinds cover. */
typedef struct covered_glass {
    uint32_t *groups; /* by triangle of the scene: one more than its group, or 0 */
    size_t count;
    uint32_t *triangles;
    triangle_tree *tree;
} covered_glass;

/* ---- Loading ---- */

/* LM-83's blind of unknown fabric passes 5 %, diffusely. */
#define FABRIC_TRANSMITTANCE 0.05
#define FABRIC_REFLECTANCE 0.5

static lambert_status find_fabric(scene_builder *builder, const config_section *section,
                                  uint32_t *slot) {
    model_material unknown = {.name = "(blinds)",
                              .has_color = true,
                              .reflectance = vec_scale(WHITE, FABRIC_REFLECTANCE),
                              .diffuse_transmittance = vec_scale(WHITE, FABRIC_TRANSMITTANCE)};
    return config_given(section, BLINDS_MATERIAL)
               ? material_reference(builder, section, BLINDS_MATERIAL, section->name, slot)
               : material_define(builder, &unknown, slot);
}

lambert_status blinds_begin(scene_builder *builder) {
    lambert_scene *scene = builder->scene;
    FOR_SECTIONS (section, scene->config, SECTION_BLINDS) {
        scene_blinds blinds = {.name = section->name};
        TRY(find_fabric(builder, section, &blinds.material));
        TRY(APPEND(&scene->memory, scene->blinds, scene->blinds_count, builder->error, blinds));
    }
    return LAMBERT_OK;
}

/* The group that names a material or a node, or NO_BLINDS. */
static size_t group_naming(const name_table *names, const char *name) {
    size_t group = name ? names_find(names, name) : NAME_MISSING;
    return group < NAME_AMBIGUOUS ? group : NO_BLINDS;
}

/* A group that names the triangle's object wins over those that name a parent or its material. */
static size_t group_covering(const lambert_scene *scene, const name_table *names, size_t triangle) {
    const scene_material *material = &scene->materials[scene->triangles[triangle].material];
    size_t group = NO_BLINDS;
    if (!material_is_clear(material))
        return NO_BLINDS;
    for (size_t node = scene_part_of(scene, triangle)->node;
         node != NO_PARENT && group == NO_BLINDS; node = scene->nodes[node].parent)
        group = group_naming(names, scene->nodes[node].name);
    return group == NO_BLINDS ? group_naming(names, material->name) : group;
}

static const char *glass_named_by(const config_section *section) {
    return config_given(section, BLINDS_GLASS) ? config_text(section, BLINDS_GLASS) : section->name;
}

static lambert_status fail_uncovering(const scene_builder *builder, const config_section *section) {
    const lambert_scene *scene = builder->scene;
    nearest_name nearest = {.wanted = glass_named_by(section)};
    for (size_t i = 0; i < scene->material_count; i++)
        if (material_is_clear(&scene->materials[i]))
            nearest_consider(&nearest, scene->materials[i].name);
    for (size_t i = 0; i < scene->node_count; i++)
        if (scene->nodes[i].name && strcmp(scene->nodes[i].name, nearest.wanted) != 0)
            nearest_consider(&nearest, scene->nodes[i].name);
    return FAIL_AT(
        builder->error, config_place_of(section, BLINDS_GLASS),
        "the blinds cover nothing: no material or object \"%.100s\" has clear glass that "
        "other blinds leave free%s",
        nearest.wanted, nearest.hint);
}

lambert_status blinds_finish(scene_builder *builder) {
    lambert_scene *scene = builder->scene;
    if (scene->blinds_count == 0)
        return LAMBERT_OK;
    name_table names = {0};
    size_t group = 0;
    bool *covers;
    FOR_SECTIONS (section, scene->config, SECTION_BLINDS)
        TRY(names_add(&builder->scratch, &names, glass_named_by(section), group++, builder->error));
    TRY(ALLOCATE(&builder->scratch, covers, scene->blinds_count, builder->error));
    TRY(ALLOCATE(&scene->memory, scene->covered_glass, 1, builder->error));
    covered_glass *glass = scene->covered_glass;
    TRY(ALLOCATE(&scene->memory, glass->groups, scene->triangle_count, builder->error));
    for (uint32_t i = 0; i < scene->triangle_count; i++) {
        if ((group = group_covering(scene, &names, i)) == NO_BLINDS)
            continue;
        covers[group] = true;
        glass->groups[i] = (uint32_t)group + 1;
        TRY(APPEND(&scene->memory, glass->triangles, glass->count, builder->error, i));
    }
    FOR_SECTIONS (section, scene->config, SECTION_BLINDS)
        if (!*covers++)
            return fail_uncovering(builder, section);
    return triangle_tree_of(scene, glass->triangles, glass->count, &scene->memory, &glass->tree,
                            builder->error);
}

size_t first_blinds_crossed(const lambert_scene *scene, vec3 origin, vec3 direction,
                            double length_m) {
    const covered_glass *glass = scene->covered_glass;
    size_t group = NO_BLINDS;
    for (tree_search s = search_along(scene, glass->tree, origin, direction, length_m);
         next_crossing(&s);) {
        if (s.distance_m == 0)
            continue;
        s.length_m = s.distance_m;
        group = glass->groups[s.triangle] - 1;
    }
    return group;
}

/* ---- Closing ---- */

enum { SIDE_RAYS = 64 };

/* The inside of a pane is the side from which fewer rays escape. */
static vec3 inward_normal(const lambert_scene *scene, size_t triangle, vec3 centre) {
    vec3 front = vec_unit(scene_area_vector(scene, triangle));
    int enclosure = 0; /* of the front, less that of the back */
    for (int i = 0; i < SIDE_RAYS; i++) {
        vec3 direction = cone_direction(front, sqrt((i + 0.5) / SIDE_RAYS), i * GOLDEN_TURN);
        enclosure += ray_is_blocked(scene, centre, direction, HUGE_VAL) -
                     ray_is_blocked(scene, centre, vec_scale(direction, -1), HUGE_VAL);
    }
    return vec_scale(front, enclosure < 0 ? -1 : 1);
}

/* Panes within this distance of each other are one window, which has one blind. */
#define GLAZING_DEPTH_M 0.3

/* A sheet hangs so close to its glass that next to no light passes its edges. */
#define SHEET_GAP_M (4 * MAX_RAY_OFFSET_BY_SIZE_M)

/* Replaces an array that the variant shares, if there is one, by a copy with room for `more`. */
#define EXTEND(scene, array, count, more, error)                                                   \
    extend(&(scene)->memory, &(scene)->array, sizeof *(scene)->array, count, more, error)

static lambert_status extend(arena *memory, void *pointer, size_t size, size_t count, size_t more,
                             lambert_error *error) {
    char *shared, *own;
    memcpy(&shared, pointer, sizeof shared);
    if (!shared)
        return LAMBERT_OK;
    TRY(ALLOCATE(memory, own, (count + more) * size, error));
    memcpy(own, shared, count * size);
    memcpy(pointer, &own, sizeof own);
    return LAMBERT_OK;
}

static uint32_t copy_vertex(lambert_scene *scene, uint32_t from, vec3 shift) {
    size_t to = scene->vertex_count++;
    scene->positions[to] = vec_add(scene->positions[from], shift);
    for (size_t i = 0; i < UV_SETS; i++)
        if (scene->uvs[i])
            scene->uvs[i][to] = scene->uvs[i][from];
    if (scene->colors)
        scene->colors[to] = scene->colors[from];
    return (uint32_t)to;
}

static void add_sheet(lambert_scene *scene, uint32_t pane, size_t group) {
    vec3 centre = scene_point_on(scene, pane, 1.0 / 3, 1.0 / 3);
    vec3 inward = inward_normal(scene, pane, centre);
    if (first_blinds_crossed(scene, centre, inward, GLAZING_DEPTH_M) == group)
        return;
    scene_triangle sheet = scene->triangles[pane];
    double gap_m = greater(SHEET_GAP_M, 4.0 * RAY_OFFSET_PER_ROUNDING * sheet.rounding_m);
    for (int i = 0; i < 3; i++)
        sheet.vertex[i] = copy_vertex(scene, sheet.vertex[i], vec_scale(inward, gap_m));
    sheet.material = scene->blinds[group].material;
    sheet.face = scene->triangles[scene->triangle_count - 1].face + 1;
    scene->triangles[scene->triangle_count++] = sheet;
}

static lambert_status add_sheets(lambert_scene *scene, const bool *closed, lambert_error *error) {
    const covered_glass *glass = scene->covered_glass;
    size_t vertices = scene->vertex_count, corners = 3 * glass->count;
    TRY(EXTEND(scene, triangles, scene->triangle_count, glass->count, error));
    TRY(EXTEND(scene, exit_sides, scene->triangle_count, glass->count, error));
    TRY(EXTEND(scene, positions, vertices, corners, error));
    TRY(EXTEND(scene, normals, vertices, corners, error));
    TRY(EXTEND(scene, colors, vertices, corners, error));
    for (size_t i = 0; i < UV_SETS; i++)
        TRY(EXTEND(scene, uvs[i], vertices, corners, error));
    for (const uint32_t *pane = glass->triangles; pane < glass->triangles + glass->count; pane++)
        if (closed[glass->groups[*pane] - 1])
            add_sheet(scene, *pane, glass->groups[*pane] - 1);
    return LAMBERT_OK;
}

lambert_status scene_with_blinds(const lambert_scene *scene, const bool *closed,
                                 lambert_scene **variant, lambert_error *error) {
    TRY(variant_create(scene, variant, error));
    lambert_status status = add_sheets(*variant, closed, error);
    if (status != LAMBERT_OK)
        lambert_scene_destroy(variant);
    return status;
}
