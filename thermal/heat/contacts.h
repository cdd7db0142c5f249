/* Contacts between a polygon and other faces: the lines on which walls stand, found by slicing, and
 * what lies against its back, found by test rays. Points are relative to the mesh's centre. */
#ifndef THERMAL_HEAT_CONTACTS_H
#define THERMAL_HEAT_CONTACTS_H

#include "thermal/viewfactors/coplanar.h"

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
