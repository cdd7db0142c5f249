#include "sim/geometry/groups.h"

#include <stdio.h>

#include "base/names.h"

/* An object's key is the first node with its name. An unnamed node takes the key of its root. */
static lambert_status key_by_object(const lambert_scene *scene, const mesh *m, keyed *members,
                                    arena *scratch, lambert_error *error) {
    name_table names = {0};
    size_t *keys;
    TRY(ALLOCATE(scratch, keys, scene->node_count, error));
    for (size_t i = 0, root = 0; i < scene->node_count; i++) {
        root = scene->nodes[i].parent == NO_PARENT ? i : root;
        const char *name = scene->nodes[i].name;
        if (name)
            TRY(names_add(scratch, &names, name, i, error));
        keys[i] = name ? names_find_exact(&names, name) : keys[root];
    }
    for (size_t i = 0, part = 0; i < m->count; i++) {
        while (part + 1 < scene->part_count &&
               scene->parts[part + 1].first_triangle <= m->triangles[i].source)
            part++;
        members[i].key = keys[scene->parts[part].node];
    }
    return LAMBERT_OK;
}

static lambert_surface describe_group(const lambert_scene *scene, lambert_grouping by, size_t key) {
    if (by == LAMBERT_BY_FACE)
        return (lambert_surface){.name = scene_face_of(scene, (uint32_t)key).name, .face = key + 1};
    return (lambert_surface){.name = by == LAMBERT_BY_OBJECT ? scene->nodes[key].name
                                                             : scene->materials[key].name};
}

lambert_status groups_build(const lambert_scene *scene, const mesh *m, lambert_grouping by,
                            triangle_groups *groups, arena *owner, lambert_error *error) {
    keyed *members;
    TRY(ALLOCATE(owner, members, m->count, error));
    for (size_t i = 0; i < m->count; i++) {
        const scene_triangle *source = &scene->triangles[m->triangles[i].source];
        uint32_t face = scene_face_of(scene, source->face).joins;
        members[i] = (keyed){by == LAMBERT_BY_FACE ? face : source->material, (uint)i};
    }
    if (by == LAMBERT_BY_OBJECT)
        TRY(key_by_object(scene, m, members, owner, error));
    TRY(sort_keyed(members, m->count, error));

    *groups = (triangle_groups){.members = members};
    for (size_t i = 0; i < m->count; i++)
        groups->count += i == 0 || members[i].key != members[i - 1].key;
    TRY(ALLOCATE(owner, groups->surfaces, groups->count, error));
    TRY(ALLOCATE(owner, groups->starts, groups->count + 1, error));
    TRY(ALLOCATE(owner, groups->cumulative_area_m2, m->count, error));
    for (size_t group = 0, i = 0; group < groups->count; groups->starts[++group] = i) {
        lambert_surface *surface = &groups->surfaces[group];
        uint64_t key = members[i].key;
        *surface = describe_group(scene, by, key);
        for (; i < m->count && members[i].key == key; i++) {
            surface->area_m2 += m->triangles[members[i].value].area_m2;
            groups->cumulative_area_m2[i] = surface->area_m2;
        }
    }
    return LAMBERT_OK;
}

surface_label surface_label_of(const char *name, size_t face) {
    surface_label label;
    if (name)
        snprintf(label.text, sizeof label.text, "\"%.100s\"", name);
    else
        snprintf(label.text, sizeof label.text, "face %zu", face);
    return label;
}

group_point group_point_at(const triangle_groups *groups, const mesh *m, size_t group, double u,
                           double v) {
    double area_m2 = u * groups->surfaces[group].area_m2;
    size_t low = groups->starts[group], high = groups->starts[group + 1] - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (groups->cumulative_area_m2[middle] > area_m2)
            high = middle;
        else
            low = middle + 1;
    }
    uint triangle = groups->members[low].value;
    double within = (groups->cumulative_area_m2[low] - area_m2) / m->triangles[triangle].area_m2;
    return (group_point){low, clamp(within, 0, 1), v};
}
