/* Reads a baked GLB and its lightmap by the glTF specification, with none of the writer's code. */
#ifndef TESTS_BAKE_READER_H
#define TESTS_BAKE_READER_H

#include <cJSON.h>

#include "tests/engine/fixture.h"

enum { READ_SETS = 3 };

/* From glTF's axes to those with z up, and back. */
static inline vec3 z_up(vec3 v) {
    return (vec3){v.x, -v.z, v.y};
}

static inline vec3 y_up(vec3 v) {
    return (vec3){v.x, v.z, -v.y};
}

/* A triangle in world coordinates, turned so that z is up. */
typedef struct baked_triangle {
    vec3 corner[3]; /* counter-clockwise from the front */
    vec3 uv[READ_SETS][3];
    const cJSON *material;
} baked_triangle;

typedef struct baked {
    char *bytes;
    cJSON *json;
    const char *binary;
    size_t count;
    baked_triangle *triangles;

    int set; /* the UV set of the atlas */
    size_t size;
    float *texels; /* RGBA: lx, or the linear colours of an unlit model */
} baked;

/* Solves the latest scene, bakes it as "baked.glb" and reads that. */
baked bake_and_read(fixture *f, lambert_bake_options options);
void baked_release(baked *b);

/* Bakes the latest solution with a lightmap in half floats or 8 bits. The texels are in lx. */
baked bake_scaled_and_read(fixture *f, lambert_bake_options options);

/* Replaces the texels by their next mipmap. */
void baked_halve(baked *b);

/* Bakes the latest scene's probes as "probes.json", and reads that. */
cJSON *bake_probes_and_read(fixture *f, lambert_probe_options options);

/* A probe's position, and its illuminance by the file's documented basis; in glTF's axes. */
vec3 probe_position(const cJSON *file, int index);
vec3 probe_lux(const cJSON *file, int index, vec3 normal);
vec3 harmonics_lux(const cJSON *sh, vec3 n);

/* Writes the model, with any change to its JSON, as a .gltf and "baked.bin". */
void baked_save(baked *b, const char *path);

#define LIGHTMAP(...) ((lambert_bake_options){.lightmap = "baked.exr", __VA_ARGS__})

/* Follows a path of names and numbers, such as "nodes/0/name"; NULL if it leads nowhere. */
const cJSON *json_at(const cJSON *from, const char *path);

static inline double number_at(const cJSON *from, const char *path) {
    return cJSON_GetNumberValue(json_at(from, path));
}

/* The item of a top-level array that an index in the document means. */
const cJSON *baked_item(const baked *b, const char *table, const cJSON *index);

/* The file of a texture's image. */
const char *baked_image(const baked *b, const cJSON *texture, size_t *size);

typedef struct baked_sample {
    const baked_triangle *triangle;
    vec3 uv[READ_SETS];
    vec3 value; /* filtered bilinearly */
    double alpha;
} baked_sample;

/* Samples the first front face that is seen from `point` plus 2 mm times `normal`. */
baked_sample baked_at(const baked *b, vec3 point, vec3 normal);

static inline double baked_lux(const baked *b, vec3 point, vec3 normal) {
    return luminance(baked_at(b, point, normal).value);
}

/* The fraction of the atlas that triangles cover. Fails the test if any two overlap. */
double baked_fill(const baked *b);

#endif
