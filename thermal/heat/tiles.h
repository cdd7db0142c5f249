/* Panels cut into tiles, and tiles joined into the patches that heat is solved for. */
#ifndef THERMAL_HEAT_TILES_H
#define THERMAL_HEAT_TILES_H

#include "thermal/viewfactors/panels.h"
#include "thermal/viewfactors/shape/covers.h"

typedef enum tile_kind {
    TILE_FRONT,
    TILE_OBSTRUCTION, /* the front of a face that does not radiate; it is insulated */
    TILE_BACK,        /* insulated too */
    /* Rays neither leave nor reach the rest. */
    TILE_PRESSED, /* a front where a solid stands on something: it exchanges nothing */
    TILE_MASKED,  /* a mask or what it covers: the two exchange with each other alone */
} tile_kind;

typedef struct tile {
    panel panel; /* its element is the patch */
    uint source; /* the panel that it is part of */
    tile_kind kind;
    float size_m;       /* that it is to be cut to, or that patches around it have */
    bool meets_walls;   /* so it joins no other tile, which might lie beyond one */
    bool is_at_wall[4]; /* by corner */
} tile;

typedef struct tile_list {
    size_t count;
    tile *tiles;
    size_t patch_count, open_count; /* the patches that rays reach come first */
} tile_list;

static inline bool is_open(const tile *t) {
    return t->kind < TILE_PRESSED;
}

/* Whether it has its material's condition, and is part of a listed surface. */
static inline bool is_listed(const tile *t) {
    return t->kind != TILE_OBSTRUCTION && t->kind != TILE_BACK;
}

static inline double tile_area(const tile *t) {
    return vec_length(panel_area_vector(&t->panel));
}

static inline vec3 tile_normal(const tile *t) {
    return vec_unit(panel_area_vector(&t->panel));
}

vec3 tile_middle(const tile *t);
double tile_longest_edge(const tile *t);

/* ---- tiles.c ---- */

/* Cuts tiles until no edge is longer than their size, and along the walls that stand on them. */
lambert_status tiles_cut(const layered_scene *layers, const tile_list *whole, bool adds_backs,
                         tile_list *cut, arena *owner, lambert_error *error);

/* ---- joining.c ---- */

/* Numbers the patches. If there are over `most` tiles, small neighbours share one. */
lambert_status tiles_join(const lambert_scene *scene, tile_list *list, size_t most,
                          lambert_error *error);

/* Corner k of tile i is number 4 i + k. For each, finds the first in the same place whose tile has
 * the same material and kind, about the same normal and, unless they are NULL, the same tag. */
lambert_status tiles_weld(const lambert_scene *scene, const tile_list *list, const uint64_t *tags,
                          uint **first, arena *owner, lambert_error *error);

#endif
