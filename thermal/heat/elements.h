/* The mesh for heat: polygons subdivided into elements, and elements grouped into the patches that
 * each have one radiosity. Elements are cut along walls, as in discontinuity meshing. */
#ifndef THERMAL_HEAT_ELEMENTS_H
#define THERMAL_HEAT_ELEMENTS_H

#include "thermal/viewfactors/polygons.h"

typedef enum element_kind {
    ELEMENT_FRONT,
    ELEMENT_OBSTRUCTION, /* the front of a face that does not radiate; insulated */
    ELEMENT_BACK,        /* a bare back side; insulated, unless it is a shield's */
    /* Rays neither leave nor reach the kinds below. */
    ELEMENT_IN_CONTACT, /* a front where a solid touches something; exchanges nothing */
    ELEMENT_MASKED,     /* a View3D mask, or its base under it; they see only each other */
} element_kind;

typedef struct element {
    polygon polygon; /* its surface is the patch */
    uint source;     /* the polygon that the element was cut from */
    element_kind kind;
    /* The element is a side of a radiation shield, whose back follows its front in the list. */
    bool is_shield;
    float size_m;       /* the target edge length of the element, or of its patch */
    vec3 strips_per_m;  /* if not 0, the element is also cut into strips across this vector */
    bool meets_walls;   /* if so, the element shares no patch, which might cross the wall */
    bool is_at_wall[4]; /* by corner */
} element;

typedef struct element_list {
    size_t count;
    element *items;
    size_t patch_count, exposed_count; /* the exposed patches come first */
} element_list;

static inline uint element_patch(const element *e) {
    return e->polygon.surface;
}

static inline bool is_exposed(const element *e) {
    return e->kind < ELEMENT_IN_CONTACT;
}

/* Whether an element has its material's boundary condition, and is part of a reported surface. */
static inline bool has_condition(const element *e) {
    return e->kind != ELEMENT_OBSTRUCTION && e->kind != ELEMENT_BACK;
}

static inline bool is_shield_back(const element *e) {
    return e->is_shield && e->kind == ELEMENT_BACK;
}

static inline const element *shield_other_side(const element *e) {
    return e->kind == ELEMENT_BACK ? e - 1 : e + 1;
}

static inline double element_area(const element *e) {
    return polygon_area(&e->polygon);
}

static inline vec3 element_normal(const element *e) {
    return vec_unit(polygon_area_vector(&e->polygon));
}

static inline uint32_t element_material(const lambert_scene *scene, const element *e) {
    return scene->triangles[e->polygon.triangle].material;
}

vec3 element_centre(const element *e);
double element_longest_edge(const element *e);

/* Subdivides elements along the walls that stand on them, and down to their sizes and strips. A
 * shield's back is cut as its front is. */
lambert_status elements_subdivide(const scene_geometry *geometry, const element_list *whole,
                                  bool adds_backs, element_list *cut, arena *owner, arena *scratch,
                                  lambert_error *error);

/* Numbers the patches. If there are over `max_patches` elements, small neighbours share a patch. */
lambert_status elements_assign_patches(const lambert_scene *scene, element_list *list,
                                       size_t max_patches, arena *scratch, lambert_error *error);

/* Welds corners, of which corner k of element i is number 4 i + k. For each, finds the first at the
 * same position whose element has the same material and kind, about the same normal and, unless
 * `tags` is NULL, the same tag. */
lambert_status elements_weld(const lambert_scene *scene, const element_list *list,
                             const uint64_t *tags, uint **first, arena *owner,
                             lambert_error *error);

/* ---- Contacts: contacts.c ---- */

/* A segment in a polygon's plane on which a wall stands, or where a face on its back ends. */
typedef struct contact {
    vec3 from, to;
    bool is_behind;
} contact;

typedef struct contact_list {
    size_t count;
    contact *contacts;
} contact_list;

/* A contact within this many ray offsets of an edge runs along that edge. */
#define CONTACT_MARGIN 16

/* Finds a shape's contacts. Replaces the list's contents, and reuses the list's memory. */
lambert_status contacts_find(const scene_geometry *geometry, const convex *shape, double ray_offset,
                             contact_list *list, arena *owner, lambert_error *error);

/* What lies against the back of a shape, at its centre. */
typedef enum back_class {
    BACK_BARE,
    BACK_TWO_SIDED,  /* an opposite face, as on a sheet with two sides */
    BACK_IN_CONTACT, /* an opposite face where a solid touches something */
} back_class;

back_class classify_back(const scene_geometry *geometry, const convex *shape, double ray_offset);

#endif
