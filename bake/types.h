/* The types that host and kernels share for baking. */
#ifndef BAKE_TYPES_H
#define BAKE_TYPES_H

#ifndef __OPENCL_VERSION__
#include "render/kernels/types.h"
#endif

typedef struct texel_face {
    smooth_triangle smooth;
    xyz normal;
    xyz right, down; /* the steps from one texel to the next */
    float ray_offset;
    uint island;
    uint is_flat; /* it is shaded with its own normal */
} texel_face;

typedef struct texel {
    xyz position; /* always on the face, even for a texel in the padding */
    uint face;    /* or NONE */
} texel;

/* A texel's adjacency to a neighbour is the index of a triangle that blocks the line between the
 * two, or one of these values. */
#define ADJACENCY_NONE NONE /* neighbours in the atlas, but not on a smooth surface */
#define ADJACENCY_OPEN (NONE - 1)

/* Neighbours whose shading normals are further apart than this many radians share no light. */
#define MAX_TURN 0.35F

/* The steps in which texel_info holds a value of 1, or of MAX_TURN. */
#define DISTANCE_STEPS 65535.0F
#define BYTE_STEPS 127.0F

typedef struct texel_info {
    uint adjacency[2];               /* to the next texel on the right, and below */
    unsigned short inverse_distance; /* the mean of step / distance to the surroundings */
    unsigned char turn;              /* of the shading normal, from one texel to the next */
    unsigned char back_fraction;
    unsigned char
        covered; /* another surface lies just above the texel, or passes through its point */
    signed char normal[3]; /* for shading */
} texel_info;

/* The atlas is divided into square tiles, this many texels wide. A tile is open if it lies in one
 * flat face or several, with nothing on it or within a texel of it. Its texels then share rays. */
#define TEXEL_TILE 4

/* A square of texels in an open tile, or one texel, that two receivers stand for. */
typedef struct texel_block {
    uint first; /* the top left texel */
    unsigned short side;
    unsigned short samples; /* of each receiver; a power of two */
} texel_block;

/* What the shadow rays from the corners of a texel or an open tile have found. */
typedef struct texel_corners {
    shadows agreed;
    uint unresolved; /* the lights whose shadows may change between the corners */
    uint seen;       /* the lights that any corner sees */
    float lux;       /* the corners' mean, in the brightest colour */
    uint are_clear;  /* of obstacles on the way from the middle */
} texel_corners;

/* The runs of light_texels. */
#define AT_TILE_CORNERS 0U
#define AT_TEXEL_CORNERS 1U
#define WITHIN_TEXELS 2U

/* A triangle side's place among the sides that are coplanar with it at one point. */
typedef struct coplanar_order {
    uint hidden; /* another side has priority */
    uint under;  /* the side next below in priority, or NONE */
} coplanar_order;

#endif
