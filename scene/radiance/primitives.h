/* The types of Radiance's primitives, and what its materials do to light. Honeybee's modifiers are
 * the same materials. */
#ifndef SCENE_RADIANCE_PRIMITIVES_H
#define SCENE_RADIANCE_PRIMITIVES_H

#include "scene/model/source.h"

typedef enum primitive_kind {
    /* Surfaces. */
    PRIMITIVE_POLYGON,
    PRIMITIVE_SPHERE,
    PRIMITIVE_CYLINDER,
    PRIMITIVE_CONE,
    PRIMITIVE_RING,
    PRIMITIVE_OTHER_SURFACE, /* a distant source, or a compiled file */

    /* Modifiers. Those before PRIMITIVE_OTHER_MATERIAL are materials that are read. */
    PRIMITIVE_PLASTIC,
    PRIMITIVE_METAL,
    PRIMITIVE_TRANS,
    PRIMITIVE_GLASS,
    PRIMITIVE_MIRROR,
    PRIMITIVE_LIGHT,
    PRIMITIVE_OTHER_MATERIAL, /* or a mixture */
    PRIMITIVE_INVISIBLE,      /* a volume, or an illum that has no alternate material */
    PRIMITIVE_PATTERN,        /* or a texture */
    PRIMITIVE_ALIAS,
} primitive_kind;

typedef struct primitive_type {
    const char *name;
    primitive_kind kind;
    size_t reals;        /* the least number of its real arguments */
    bool is_inward;      /* a surface whose front looks at its centre or axis */
    bool is_anisotropic; /* a material with two roughnesses */
} primitive_type;

static inline bool is_surface(const primitive_type *type) {
    return type->kind <= PRIMITIVE_OTHER_SURFACE;
}

/* Finds a type in any letter case; NULL if there is none. */
const primitive_type *primitive_type_named(const char *name);

/* Sets all of a named material from the real arguments of its type, none of which is negative. A
 * type that is not read leaves it grey. */
void primitive_set_material(const primitive_type *type, const double *reals, size_t count,
                            model_material *material);

/* Notes a part of the file that is not read, as `what "name"remark`. */
lambert_status leave_out_named(const model_source *source, const char *what, const char *name,
                               const char *remark);

#define STAYS_GREY " (grey unless set)"

#endif
