/* Input that is just past a limit is refused without being taken into memory. The time that each
 * refusal took is printed, for docs/limits.md. */
#include <stdio.h>
#include <sys/resource.h>
#include <zlib.h>

#include "tests/app/program.h"

#define TOO_MANY_TRIANGLES "past the limit of 50000000 triangles"
#define TOO_MANY_SENSORS "past the limit of 10000000 sensors"
#define GRID "edge1 = 30 0 0\nedge2 = 0 30 0\nspacing = 0.01\n"
#define SQUARE_OBJ "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"

enum { MOST_KIB = 200 << 10, TRIANGLES = 50000001, QUADS = TRIANGLES / 2 + 1 };

/* ---- Large files ---- */

static FILE *begin(const char *path, const char *text) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    fputs(text, file);
    return file;
}

static void end(FILE *file, const char *text) {
    fputs(text, file);
    assert_false(ferror(file));
    assert_int_equal(fclose(file), 0);
}

static void repeat(FILE *file, const void *bytes, size_t size, size_t times) {
    static char block[1 << 16];
    size_t per_block = sizeof block / size;
    for (size_t i = 0; i < per_block; i++)
        memcpy(block + i * size, bytes, size);
    for (size_t part; (part = times < per_block ? times : per_block) > 0; times -= part)
        fwrite(block, size, part, file);
}

static void write_lines(const char *path, const char *head, const char *line, size_t times) {
    FILE *file = begin(path, head);
    repeat(file, line, strlen(line), times);
    end(file, "");
}

/* The low byte first. */
static void put_uint(FILE *file, uint64_t value, size_t bytes) {
    for (size_t i = 0; i < bytes; i++)
        fputc((int)(value >> 8 * i & 0xff), file);
}

/* ---- Running ---- */

static double seconds_in(const struct rusage *used) {
    return (double)(used->ru_utime.tv_sec + used->ru_stime.tv_sec) +
           (double)(used->ru_utime.tv_usec + used->ru_stime.tv_usec) / 1e6;
}

/* The system keeps one peak for all children, so the first that fails is the one at fault. */
static void assert_refused(const char *scene, const char *large_file, const char *cause) {
    struct rusage before, after;
    getrusage(RUSAGE_CHILDREN, &before);
    outcome result = RUN("render", scene);
    getrusage(RUSAGE_CHILDREN, &after);
    remove(large_file);
    assert_failure(result, 2, cause);
    print_message("%.2f s; at most %ld MiB\n", seconds_in(&after) - seconds_in(&before),
                  after.ru_maxrss >> 10);
    assert_in_range(after.ru_maxrss, 1, MOST_KIB);
}

static void assert_scene_refused(const char *text, const char *large_file, const char *cause) {
    write_text("scene.ini", text);
    assert_refused("scene.ini", large_file, cause);
}

static void assert_model_refused(const char *path) {
    assert_refused(path, path, TOO_MANY_TRIANGLES);
}

/* ---- Scene files, lights, sensors and pictures ---- */

static void a_scene_file_of_a_gibibyte(void **state) {
    (void)state;
    write_text("scene.ini", "[scene]\n");
    assert_int_equal(truncate("scene.ini", 1 << 30), 0);
    assert_refused("scene.ini", "scene.ini", "past the limit of 16 MiB");
}

static void an_array_of_lights(void **state) {
    (void)state;
    assert_scene_refused("[light]\nposition = 0 0 0\nintensity = 1\ncount = 1000 1000 1000\n"
                         "spacing = 1 1 1\n",
                         "scene.ini", "past the limit of 100000");
}

static void a_section_for_each_light(void **state) {
    (void)state;
    FILE *file = begin("scene.ini", "");
    for (int i = 0; i <= 100000; i++)
        fprintf(file, "[light l%d]\nposition = %d 0 0\nintensity = 1\ncolor = 1 1 0.5\n", i, i);
    end(file, "");
    assert_refused("scene.ini", "scene.ini", "past the limit of 100000");
}

static void grids_that_add_up(void **state) {
    (void)state;
    assert_scene_refused("[sensors a]\ncorner = 0 0 0\n" GRID "[sensors b]\ncorner = 0 0 1\n" GRID,
                         "scene.ini", TOO_MANY_SENSORS);
}

static void lists_of_points_that_add_up(void **state) {
    (void)state;
    write_lines("half.pts", "", "1.25 0.8 3.75 0 1 0\n", 5000001);
    assert_scene_refused("[sensors a]\nfile = half.pts\n[sensors b]\nfile = half.pts\n", "half.pts",
                         TOO_MANY_SENSORS);
}

static void too_much_weather(void **state) {
    (void)state;
    write_text("year.epw", "LOCATION\n");
    assert_int_equal(truncate("year.epw", 1 << 30), 0);
    assert_scene_refused("[weather]\nfile = year.epw\n", "year.epw", "past the limit of 128 MiB");
    write_lines("year.wea", "latitude 0\nlongitude 0\ntime_zone 0\nweather_data_file_units 1\n",
                "1 1 0.5 0 0\n", 527041);
    assert_scene_refused("[weather]\nfile = year.wea\n", "year.wea",
                         "past the limit of 527040 rows");
}

static void a_wide_picture(void **state) {
    (void)state;
    assert_scene_refused("[camera]\nwidth = 16385\n", "scene.ini", "from 1 to 16384");
}

static void a_wide_texture(void **state) {
    (void)state;
    enum { SIDE = 16385, TRUE_COLOR = 2 };
    FILE *file = begin("wide.tga", "");
    put_uint(file, TRUE_COLOR << 16, 8);
    put_uint(file, 0, 4);
    put_uint(file, (uint64_t)SIDE << 16 | SIDE, 4);
    put_uint(file, 24, 2);
    end(file, "");
    assert_int_equal(truncate("wide.tga", 18 + 3L * SIDE * SIDE), 0);
    assert_scene_refused("[box]\nmin = 0 0 0\nmax = 1 1 1\nmaterial = a\n"
                         "[material a]\ntexture = wide.tga\n",
                         "wide.tga", "past the limit of 16384");
}

/* ---- Triangles ---- */

static void quads_in_obj(void **state) {
    (void)state;
    write_lines("many.obj", SQUARE_OBJ, "f 1 2 3 4\n", QUADS);
    assert_model_refused("many.obj");
}

static void sections_that_add_up(void **state) {
    (void)state;
    write_lines("part.obj", SQUARE_OBJ, "f 1 2 3 4\n", 5000001);
    assert_scene_refused("[model a]\nfile = part.obj\n[model b]\nfile = part.obj\n"
                         "[model c]\nfile = part.obj\n[model d]\nfile = part.obj\n"
                         "[model e]\nfile = part.obj\n",
                         "part.obj", "scene.ini:10: part.obj: with it, the scene is past");
}

#define PLY_HEAD(format)                                                                           \
    "ply\nformat " format " 1.0\nelement vertex 4\nproperty uchar x\nproperty uchar y\n"           \
    "property uchar z\nelement face 25000001\nproperty list uchar uchar vertex_indices\n"          \
    "end_header\n"

static void quads_in_text_ply(void **state) {
    (void)state;
    write_lines("many.ply", PLY_HEAD("ascii") "1 1 1\n2 1 1\n2 2 1\n1 2 1\n", "4 0 1 2 3\n", QUADS);
    assert_model_refused("many.ply");
}

static void quads_in_binary_ply(void **state) {
    (void)state;
    FILE *file = begin("many.ply", PLY_HEAD("binary_little_endian") "\1\1\1\2\1\1\2\2\1\1\2\1");
    repeat(file, "\4\0\1\2\3", 5, QUADS);
    end(file, "");
    assert_model_refused("many.ply");
}

static void a_strip_in_ply(void **state) {
    (void)state;
    FILE *file =
        begin("many.ply", "ply\nformat binary_little_endian 1.0\nelement vertex 3\n"
                          "property uchar x\nproperty uchar y\nelement tristrips 1\n"
                          "property list int uchar vertex_indices\nend_header\n\1\1\2\1\1\2");
    put_uint(file, TRIANGLES + 3, 4);
    repeat(file, "\0\1\2", 3, TRIANGLES / 3 + 1);
    end(file, "");
    assert_model_refused("many.ply");
}

static void binary_stl(void **state) {
    (void)state;
    FILE *file = begin("many.stl", "");
    repeat(file, "", 1, 80);
    put_uint(file, TRIANGLES, 4);
    end(file, "");
    assert_int_equal(truncate("many.stl", 84 + 50L * TRIANGLES), 0);
    assert_model_refused("many.stl");
}

static void instances_in_gltf(void **state) {
    (void)state;
    FILE *file = begin(
        "many.gltf", "{\"asset\":{\"version\":\"2.0\"},\"scenes\":[{\"nodes\":[0,1]}],"
                     "\"nodes\":[{\"mesh\":0},{\"mesh\":0}],"
                     "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0}}]}],"
                     "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"type\":\"VEC3\",");
    fprintf(file,
            "\"count\":%d}],\"bufferViews\":[{\"buffer\":0,\"byteLength\":%d}],"
            "\"buffers\":[{\"uri\":\"many.bin\",\"byteLength\":%d}]}",
            3 * QUADS, 36 * QUADS, 36 * QUADS);
    end(file, "");
    write_text("many.bin", "");
    assert_int_equal(truncate("many.bin", 36L * QUADS), 0);
    assert_refused("many.gltf", "many.bin", TOO_MANY_TRIANGLES);
}

static void instances_in_text_fbx(void **state) {
    (void)state;
    enum { FACES = 500000, INSTANCES = 101 };
    FILE *file = begin("many.fbx", "FBXHeaderExtension: {\nFBXVersion: 7400\n}\nObjects: {\n"
                                   "Geometry: 1, \"Geometry::\", \"Mesh\" {\n"
                                   "Vertices: *9 {\na: 0,0,0,2,0,0,0,3,0\n}\n"
                                   "PolygonVertexIndex: *1500000 {\na: ");
    repeat(file, "0,1,-3,", 7, FACES - 1);
    fputs("0,1,-3\n}\n}\n", file);
    for (int i = 2; i < 2 + INSTANCES; i++)
        fprintf(file, "Model: %d, \"Model::a\", \"Mesh\" {\nVersion: 232\n}\n", i);
    fputs("}\nConnections: {\n", file);
    for (int i = 2; i < 2 + INSTANCES; i++)
        fprintf(file, "C: \"OO\",%d,0\nC: \"OO\",1,%d\n", i, i);
    end(file, "}\n");
    assert_model_refused("many.fbx");
}

/* `bytes` counts its values, and `inner_bytes` the records within it. */
static void begin_record(FILE *file, const char *name, size_t values, size_t bytes,
                         size_t inner_bytes) {
    put_uint(file, (size_t)ftell(file) + 13 + strlen(name) + bytes + inner_bytes, 4);
    put_uint(file, values, 4);
    put_uint(file, bytes, 4);
    fprintf(file, "%c%s", (int)strlen(name), name);
}

static void packed_instances_in_binary_fbx(void **state) {
    (void)state;
    enum { FACES = 50000, INSTANCES = 1001, LINK_BYTES = 25 };
    static unsigned char corners[FACES][12], packed[1 << 16];
    for (size_t i = 0; i < FACES; i++)
        memcpy(corners[i], "\0\0\0\0\1\0\0\0\xfd\xff\xff\xff", sizeof corners[i]);
    uLongf size = sizeof packed;
    assert_int_equal(compress(packed, &size, *corners, sizeof corners), Z_OK);
    size_t list_bytes = 13 + strlen("PolygonVertexIndex") + 13 + size;

    FILE *file = begin("many.fbx", "Kaydara FBX Binary  ");
    put_uint(file, 0x1a00 | 7400ULL << 24, 7);
    begin_record(file, "Objects", 0, 0, 13 + strlen("Geometry") + 9 + list_bytes);
    begin_record(file, "Geometry", 1, 9, list_bytes);
    fputc('L', file);
    put_uint(file, 1, 8);
    begin_record(file, "PolygonVertexIndex", 1, 13 + size, 0);
    fputc('i', file);
    put_uint(file, 3ULL * FACES | 1ULL << 32, 8); /* their number, and that they are packed */
    put_uint(file, size, 4);
    fwrite(packed, 1, size, file);
    begin_record(file, "Connections", 0, 0, (size_t)INSTANCES * (14 + LINK_BYTES));
    for (uint64_t model = 2; model < 2 + INSTANCES; model++) {
        begin_record(file, "C", 3, LINK_BYTES, 0);
        fwrite("S\2\0\0\0OOL\1\0\0\0\0\0\0\0L", 1, 17, file);
        put_uint(file, model, 8);
    }
    end(file, "");
    assert_model_refused("many.fbx");
}

static void put_chunk(FILE *file, unsigned id, size_t content_bytes) {
    put_uint(file, id, 2);
    put_uint(file, 6 + content_bytes, 4);
}

static void objects_in_3ds(void **state) {
    (void)state;
    enum { FACES = 65535, LIST_BYTES = 2 + 8 * FACES, OBJECTS = TRIANGLES / FACES + 1 };
    size_t object_bytes = 2 + 12 + LIST_BYTES, all_bytes = OBJECTS * (6 + object_bytes);
    FILE *file = begin("many.3ds", "");
    put_chunk(file, 0x4D4D, 6 + all_bytes);
    put_chunk(file, 0x3D3D, all_bytes);
    for (size_t i = 0; i < OBJECTS; i++) {
        put_chunk(file, 0x4000, object_bytes);
        put_uint(file, 'a', 2);
        put_chunk(file, 0x4100, 6 + LIST_BYTES);
        put_chunk(file, 0x4120, LIST_BYTES);
        put_uint(file, FACES, 2);
        fseek(file, 8L * FACES - 1, SEEK_CUR);
        fputc(0, file);
    }
    end(file, "");
    assert_model_refused("many.3ds");
}

static void faces_in_collada(void **state) {
    (void)state;
    enum { LISTS = 51 };
    FILE *file = begin("many.dae", "<COLLADA><library_geometries><geometry><mesh>");
    for (int i = 0; i < LISTS; i++)
        fputs("<triangles material=\"a\" count=\"1000000\"><p>0 1 2</p></triangles>\n", file);
    fseek(file, 6000000L * LISTS, SEEK_CUR); /* the file must be able to hold what it counts */
    end(file, "</mesh>");
    assert_model_refused("many.dae");
}

static void surfaces_in_vs3(void **state) {
    (void)state;
    write_lines("part.vs3", "F 3\nV 1 0 0 0\nV 2 1 0 0\nV 3 1 1 0\nV 4 0 1 0\n",
                "S 1 1 2 3 4 0 0 0.9 a\n", 5000001);
    assert_scene_refused("[model a]\nfile = part.vs3\n[model b]\nfile = part.vs3\n"
                         "[model c]\nfile = part.vs3\n[model d]\nfile = part.vs3\n"
                         "[model e]\nfile = part.vs3\n",
                         "part.vs3", TOO_MANY_TRIANGLES);
}

static void arrays_in_rad(void **state) {
    (void)state;
    write_text("ball.rad", "void plastic a 0 0 5 .5 .5 .5 0 0\na sphere b 0 0 4 0 0 0 1\n");
    write_text("row.rad", "!xform -a 230 -t 3 0 0 ball.rad\n");
    write_text("many.rad", "!xform -a 230 -t 0 3 0 row.rad\n");
    assert_model_refused("many.rad");
}

static void a_large_hbjson(void **state) {
    (void)state;
    FILE *file = begin("large.hbjson", "{");
    fseek(file, 512L << 20, SEEK_CUR);
    end(file, "}");
    assert_refused("large.hbjson", "large.hbjson", "past the limit of 512 MiB");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scene_file_of_a_gibibyte),
        cmocka_unit_test(an_array_of_lights),
        cmocka_unit_test(grids_that_add_up),
        cmocka_unit_test(lists_of_points_that_add_up),
        cmocka_unit_test(too_much_weather),
        cmocka_unit_test(a_wide_picture),
        cmocka_unit_test(a_wide_texture),
        cmocka_unit_test(quads_in_obj),
        cmocka_unit_test(sections_that_add_up),
        cmocka_unit_test(quads_in_text_ply),
        cmocka_unit_test(quads_in_binary_ply),
        cmocka_unit_test(a_strip_in_ply),
        cmocka_unit_test(binary_stl),
        cmocka_unit_test(instances_in_gltf),
        cmocka_unit_test(instances_in_text_fbx),
        cmocka_unit_test(packed_instances_in_binary_fbx),
        cmocka_unit_test(objects_in_3ds),
        cmocka_unit_test(faces_in_collada),
        cmocka_unit_test(surfaces_in_vs3),
        cmocka_unit_test(arrays_in_rad),
        cmocka_unit_test(a_large_hbjson),
        cmocka_unit_test(a_section_for_each_light),
    };
    return cmocka_run_group_tests(tests, hide_drivers, NULL);
}
