/* Where other faces meet a flat shape. Points count from the mesh's centre. */
#ifndef THERMAL_HEAT_CONTACTS_H
#define THERMAL_HEAT_CONTACTS_H

#include "thermal/viewfactors/shape/covers.h"

/* A line in the shape's plane on which a wall stands, or where a face on its back ends. */
typedef struct contact {
    vec3 from, to;
    bool is_behind;
} contact;

typedef struct contact_list {
    size_t count;
    contact *contacts;
} contact_list;

/* In lifts: a contact this near to an edge runs along it. */
#define CONTACT_MARGIN 16

/* Replaces the list's contents, and reuses its memory. */
lambert_status contacts_find(const layered_scene *layers, const convex *shape, double ray_offset,
                             contact_list *list, arena *owner, lambert_error *error);

/* What lies on the back of a shape, at its middle. */
typedef enum backing {
    BACKING_NONE,
    BACKING_FACE,    /* a face that looks the other way, as on a sheet with two sides */
    BACKING_PRESSED, /* such a face too, but it is where a solid stands on something */
} backing;

backing backing_of(const layered_scene *layers, const convex *shape, double ray_offset);

#endif
