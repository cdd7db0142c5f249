/* --cache: when it is used, that it changes no result, and what it makes of bad files. */
#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "tests/app/program.h"

#define CACHE "deep/er"
#define MEASURE(...) RUN_ON_DEVICE("measure", "room.ini", "--quiet", __VA_ARGS__)
#define CACHED(setting) MEASURE("--cache", CACHE, "--stats", "stats.json", "--set", setting)
#define AS_IT_IS "solver.seed=0"

typedef struct file_name {
    char text[128];
} file_name;

/* Counts the files in the cache folder, hidden ones too, and names the last cache file. */
static size_t list_cache(file_name *last) {
    glob_t found = {0};
    glob(CACHE "/.[!.]*", 0, NULL, &found);
    glob(CACHE "/*", GLOB_APPEND, NULL, &found);
    size_t count = found.gl_pathc;
    if (count > 0)
        snprintf(last->text, sizeof last->text, "%s", found.gl_pathv[count - 1]);
    globfree(&found);
    return count;
}

static int clear_cache(void **state) {
    (void)state;
    for (file_name name; list_cache(&name) > 0;)
        assert_int_equal(remove(name.text), 0);
    rmdir(CACHE);
    rmdir("deep");
    write_text("points.pts", "0.5 0 0.5 0 1 0\n1.9 0.5 0.5 -1 0 0\n");
    write_text("room.ini", "[solver]\nquality = draft\npatch_size = 0.25\n"
                           "[room]\nmin = 0 0 0\nmax = 2 1 1\n"
                           "[box]\nmin = 1 0 0.2\nmax = 1.2 0.4 0.8\n"
                           "[light]\nposition = 0.5 0.5 0.5\nintensity = 100\n"
                           "[sensors]\nfile = points.pts\n");
    return 0;
}

/* Whether a run cast any links. The run must have succeeded without a message. */
static bool cast_links(const outcome *result) {
    assert_status(result, 0);
    assert_string_equal(result->err, "");
    char text[TEXT_BYTES];
    read_text("stats.json", text);
    cJSON *stats = cJSON_Parse(text);
    double rays = number_in(cJSON_GetObjectItem(stats, "rays"), "links");
    cJSON_Delete(stats);
    return rays > 0;
}

static bool misses(const char *setting) {
    outcome result = CACHED(setting);
    return cast_links(&result);
}

static void a_hit_casts_no_links_and_changes_nothing(void **state) {
    (void)state;
    assert_true(misses(AS_IT_IS));
    const char *const settings[] = {"material box.reflectance=0.9 0.1 0.1",
                                    "light.position=0.6 0.5 0.5"};
    for (size_t i = 0; i < 2; i++) {
        outcome hit = CACHED(settings[i]), plain = MEASURE("--set", settings[i]);
        assert_false(cast_links(&hit));
        assert_string_equal(hit.out, plain.out);
    }
}

static void what_links_depend_on_makes_another_file(void **state) {
    (void)state;
    assert_true(misses(AS_IT_IS));
    assert_true(misses("box.max=1.2 0.4001 0.8"));
    assert_true(misses("solver.seed=1"));
    assert_true(misses("material box.transmittance=0.5"));
    assert_true(misses("material box.transmittance=0.51"));
    file_name name;
    assert_int_equal(list_cache(&name), 5);
}

/* Changes a link but keeps it in range, so that only the checksum shows the damage. */
static void change_a_link(const char *path) {
    FILE *file = fopen(path, "r+b");
    assert_non_null(file);
    uint32_t link;
    assert_int_equal(fread(&link, sizeof link, 1, file), 1);
    link = link ? link - 1 : 1;
    rewind(file);
    fwrite(&link, sizeof link, 1, file);
    assert_int_equal(fclose(file), 0);
}

static void truncate_file(const char *path) {
    assert_int_equal(truncate(path, 1000), 0);
}

static void replace_with_another_key(const char *path) {
    assert_int_equal(rename("other.links", path), 0);
}

static void replace_with_a_pipe(const char *path) {
    assert_int_equal(remove(path) || mkfifo(path, 0666), 0);
}

static void replace_with_a_symlink(const char *path) {
    assert_int_equal(remove(path) || symlink("a-note.txt", path), 0);
}

static void a_bad_file_is_replaced_and_others_are_left_alone(void **state) {
    (void)state;
    file_name name;
    assert_true(misses("box.max=1.2 0.4001 0.8"));
    list_cache(&name);
    assert_int_equal(rename(name.text, "other.links"), 0);
    write_text(CACHE "/a-note.txt", "mine");
    outcome first = CACHED(AS_IT_IS);
    list_cache(&name);

    void (*const harms[])(const char *) = {change_a_link, truncate_file, replace_with_another_key,
                                           replace_with_a_pipe, replace_with_a_symlink};
    for (size_t i = 0; i < sizeof harms / sizeof *harms; i++) {
        harms[i](name.text);
        outcome again = CACHED(AS_IT_IS);
        assert_true(cast_links(&again));
        assert_string_equal(again.out, first.out);
    }
    assert_false(misses(AS_IT_IS));
    assert_int_equal(list_cache(&name), 2);
    char text[TEXT_BYTES];
    read_text(CACHE "/a-note.txt", text);
    assert_string_equal(text, "mine");
}

static void runs_at_once_leave_one_good_file(void **state) {
    (void)state;
    pid_t child = fork();
    if (child == 0) {
        const char *folder = "../" CACHE;
        mkdir("beside", 0777);
        _exit(chdir("beside") || RUN_ON_DEVICE("measure", "../room.ini", "--cache", folder).status);
    }
    outcome own = CACHED(AS_IT_IS);
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    char other[TEXT_BYTES];
    read_text("beside/stdout.txt", other);
    assert_string_equal(own.out, other);
    file_name name;
    assert_int_equal(list_cache(&name), 1);
    assert_false(misses(AS_IT_IS));
}

static void a_folder_that_cannot_be_written_costs_no_result(void **state) {
    (void)state;
    outcome result = MEASURE("--cache", "points.pts/cache");
    assert_status(&result, 0);
    assert_contains(result.err, "the links are not cached: points.pts/cache: cannot write");
    assert_contains(result.out, "\nsensors,1.9,");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_hit_casts_no_links_and_changes_nothing, clear_cache),
        cmocka_unit_test_setup(what_links_depend_on_makes_another_file, clear_cache),
        cmocka_unit_test_setup(a_bad_file_is_replaced_and_others_are_left_alone, clear_cache),
        cmocka_unit_test_setup(runs_at_once_leave_one_good_file, clear_cache),
        cmocka_unit_test_setup(a_folder_that_cannot_be_written_costs_no_result, clear_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
