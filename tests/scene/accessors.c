/* glTF's accessors, sound and damaged. */
#include "tests/scene/fixture.h"

#include <stdio.h>

#define FLOATS "'componentType':5126,'type':'VEC3'"
#define SPARSE(indices, values)                                                                    \
    FLOATS ",'sparse':{'count':1,'indices':{'componentType':5125" indices "},'values':{" values "}}"
#define SOUND_SPARSE SPARSE(",'bufferView':1", "'bufferView':1,'byteOffset':4")

/* The triangle (0 0 0), (1 0 0), (0 1 0). View 1 has an index of 0 and the position (-1 0 0). */
static void write_model(const char *accessor, const char *view, const char *node,
                        const char *document) {
    char json[1024];
    snprintf(json, sizeof json,
             "{'asset':{'version':'2.0'},'scenes':[{'nodes':[0,1]}],'nodes':[{'mesh':0%s},{}],"
             "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}],"
             "'accessors':[{'bufferView':0,'count':3,%s}],'bufferViews':["
             "{'buffer':0,'byteLength':52%s},{'buffer':0,'byteOffset':36,'byteLength':16}],"
             "'buffers':[{'uri':'model.bin','byteLength':52}]%s}",
             node, accessor, view, document);
    write_json("model.gltf", json);
    write_bytes("model.bin", (const float[]){0, 0, 0, 1, 0, 0, 0, 1, 0, 0, -1, 0, 0}, 52);
}

static void refuse_model(fixture *f, const char *accessor, const char *view, const char *message) {
    write_model(accessor, view, "", "");
    refuse_file(f, "model.gltf", NULL, message);
}

static void a_sparse_accessor_moves_a_corner(void **state) {
    write_model(SOUND_SPARSE, "", "", "");
    assert_near(total_area(load_file(*state, "model.gltf", NULL)), 1, 1e-12);
    write_model(SOUND_SPARSE, ",'byteStride':16", "", ""); /* (-1 0 0), (0 0 0), (0 0 -1) */
    assert_vec(area_vector(load_file(*state, "model.gltf", NULL), 0), 0, 0.5, 0, 1e-12);
}

static void a_sparse_accessor_must_lie_in_its_views(void **state) {
    static const char *const damaged[] = {
        FLOATS ",'sparse':{}",
        SPARSE("", "'bufferView':1"),
        SPARSE(",'bufferView':1", ""),
        SPARSE(",'bufferView':1,'byteOffset':100000", "'bufferView':1"),
        SPARSE(",'bufferView':1", "'bufferView':1,'byteOffset':8"),
    };
    for (size_t i = 0; i < COUNT_OF(damaged); i++)
        refuse_model(*state, damaged[i], "", "model.gltf: sparse accessor 0 lacks");
}

static void positions_must_have_three_components_in_their_view(void **state) {
    refuse_model(*state, "'componentType':5126,'type':'VEC2'", "", "but POSITION needs 3");
    refuse_model(*state, "'componentType':5000,'type':'VEC3'", "", "accessor 0 has no usable");
    refuse_model(*state, FLOATS ",'byteOffset':20", "", "accessor 0 does not fit");
    refuse_model(*state, FLOATS, ",'byteStride':8", "accessor 0 does not fit");
    refuse_model(*state, FLOATS, ",'byteOffset':4", "buffer view 0 ends past its buffer");
}

static void skins_and_animations_leave_the_rest_pose(void **state) {
    write_model(FLOATS, "", ",'skin':0",
                ",'skins':[{'joints':[1]}],'animations':[{'samplers':[{'input':9}],"
                "'channels':[{'sampler':0,'target':{'node':0,'path':'scale'}}]}]");
    assert_near(total_area(load_file(*state, "model.gltf", NULL)), 0.5, 1e-12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sparse_accessor_moves_a_corner),
        cmocka_unit_test(a_sparse_accessor_must_lie_in_its_views),
        cmocka_unit_test(positions_must_have_three_components_in_their_view),
        cmocka_unit_test(skins_and_animations_leave_the_rest_pose),
    };
    return RUN_WITH_FIXTURE(tests);
}
