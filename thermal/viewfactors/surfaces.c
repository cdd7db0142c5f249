/* Panels, gathered into the surfaces that a user asks about. */
#include "sim/geometry/groups.h"
#include "thermal/viewfactors/panels.h"

static lambert_status group_by_face(const lambert_scene *scene, panel_list *list,
                                    lambert_radiator **surfaces, arena *owner,
                                    lambert_error *error) {
    uint32_t faces = scene->triangles[scene->triangle_count - 1].face + 1;
    uint *rows, count = 0;
    TRY(ALLOCATE(owner, rows, faces, error));
    TRY(ALLOCATE(owner, *surfaces, faces, error));
    for (uint32_t i = 0; i < faces; i++) {
        scene_face face = scene_face_of(scene, i);
        if (face.role == FACE_OBSTRUCTS)
            continue;
        rows[i] = face.joins == i ? count++ : rows[face.joins];
        if (face.joins == i)
            (*surfaces)[rows[i]] = (lambert_radiator){.name = face.name, .face = i + 1};
    }
    for (panel *p = list->panels; p < list->panels + list->count; p++)
        if (p->element != NONE)
            p->element = rows[scene->triangles[p->triangle].face];
    list->element_count = count;
    return LAMBERT_OK;
}

/* Groups are made of a mesh's triangles, so each panel that radiates stands in for one. */
static lambert_status group_by_name(const lambert_scene *scene, lambert_grouping by,
                                    panel_list *list, lambert_radiator **surfaces, arena *owner,
                                    lambert_error *error) {
    mesh stand_ins = {0};
    size_t *panels;
    TRY(ALLOCATE(owner, stand_ins.triangles, list->count, error));
    TRY(ALLOCATE(owner, panels, list->count, error));
    for (size_t i = 0; i < list->count; i++)
        if (list->panels[i].element != NONE) {
            panels[stand_ins.count] = i;
            stand_ins.triangles[stand_ins.count++].source = list->panels[i].triangle;
        }
    triangle_groups groups;
    TRY(groups_build(scene, &stand_ins, by, &groups, owner, error));
    TRY(ALLOCATE(owner, *surfaces, groups.count, error));
    for (size_t group = 0; group < groups.count; group++) {
        (*surfaces)[group].name = groups.surfaces[group].name;
        for (size_t i = groups.starts[group]; i < groups.starts[group + 1]; i++)
            list->panels[panels[groups.members[i].value]].element = (uint)group;
    }
    list->element_count = groups.count;
    return LAMBERT_OK;
}

/* A running mean by area, which stays exact where all its terms agree. */
static void add_to_mean(double mean[3], vec3 term, double share) {
    vec_store(vec_step(vec_load(mean), vec_sub(term, vec_load(mean)), share), mean);
}

static void add_triangle(lambert_radiator *surface, double emissivity, vec3 a, vec3 b, vec3 c) {
    vec3 doubled = vec_cross(vec_sub(b, a), vec_sub(c, a));
    double area_m2 = vec_length(doubled) / 2;
    if (area_m2 == 0)
        return;
    surface->area_m2 += area_m2;
    double share = area_m2 / surface->area_m2;
    surface->emissivity += (emissivity - surface->emissivity) * share;
    add_to_mean(surface->centre, vec_step(a, vec_add(vec_sub(b, a), vec_sub(c, a)), 1.0 / 3),
                share);
    add_to_mean(surface->normal, vec_unit(doubled), share);
}

lambert_status panels_group(const lambert_scene *scene, lambert_grouping by, panel_list *list,
                            lambert_radiator **surfaces, arena *owner, lambert_error *error) {
    TRY(by == LAMBERT_BY_FACE ? group_by_face(scene, list, surfaces, owner, error)
                              : group_by_name(scene, by, list, surfaces, owner, error));
    for (const panel *p = list->panels; p < list->panels + list->count; p++)
        for (int i = 2; i < p->corner_count && p->element != NONE; i++)
            add_triangle(
                &(*surfaces)[p->element],
                scene->materials[scene->triangles[p->triangle].material].thermal.emissivity,
                p->corner[0], p->corner[i - 1], p->corner[i]);
    return LAMBERT_OK;
}
