/* One job under mpirun. */
#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>

#include "tests/app/program.h"

/* --quiet keeps back mpirun's own remarks on a failed job, and --timeout turns a hang into one. */
#define MPIRUN                                                                                     \
    MPIEXEC, "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--quiet",             \
        "--timeout", "600"
#define START(...) start_program(0, 0, (const char *[]){MPIRUN, __VA_ARGS__, NULL})
#define RUN_RANKS(count, ...) finish_program(START("-n", count, PROGRAM, __VA_ARGS__))

static int set_up(void **state) {
    (void)state;
    write_text("room.ini",
               "[scene]\nup = z\n[solver]\nquality = draft\n[room]\nmin = 0 0 0\nmax = 4 3 2.5\n"
               "floor = warm\nwalls = cold\nceiling = cold\n[material warm]\ntemperature = 320\n"
               "[material cold]\ntemperature = 290\nreflectance = 0.7\n"
               "[opening]\nmin = 1 0 1\nmax = 2 0 2\n[box]\nmin = 2 1 0\nmax = 3 2 0.8\n"
               "[sky]\ntemperature = 270\n[sun]\ndirection = 0.2 -1 1\n"
               "[light]\nposition = 1 2 2\nintensity = 500\n"
               "[camera]\nposition = 0.2 2.8 1.5\ntarget = 3 0 1\nwidth = 64\nheight = 48\n"
               "[sensors]\ncorner = 0 0 1\nedge1 = 4 0 0\nedge2 = 0 3 0\nspacing = 0.5\n");
    return 0;
}

static double stat_of(const char *key) {
    char text[TEXT_BYTES];
    read_text("stats.json", text);
    cJSON *stats = cJSON_Parse(text);
    double value = number_in(stats, key);
    cJSON_Delete(stats);
    return value;
}

static void one_two_and_three_ranks_read_the_same_from_their_own_rows(void **state) {
    (void)state;
    outcome alone = RUN("measure", "room.ini", "--stats", "stats.json");
    assert_status(&alone, 0);
    double link_bytes = stat_of("link_bytes");
    assert_near(link_bytes, 4 * stat_of("links"), 32 * 512);
    const char *counts[] = {"1", "2", "3"};
    for (int i = 0; i < 3; i++) {
        outcome shared = RUN_RANKS(counts[i], "measure", "room.ini", "--stats", "stats.json");
        assert_status(&shared, 0);
        assert_string_equal(shared.out, alone.out);
        assert_string_equal(shared.err, alone.err);
        assert_near(stat_of("link_bytes"), link_bytes / (i + 1), 256 * 512);
    }
}

#define ASSERT_SAME_OUTPUT(count, name, ...)                                                       \
    do {                                                                                           \
        outcome result = RUN(__VA_ARGS__, "--output", name);                                       \
        assert_status(&result, 0);                                                                 \
        assert_int_equal(rename(name, "alone"), 0);                                                \
        result = RUN_RANKS(count, __VA_ARGS__, "--output", name);                                  \
        assert_status(&result, 0);                                                                 \
        assert_true(are_same_files("alone", name));                                                \
    } while (0)

static void shares_and_their_mixes_are_those_of_one_process(void **state) {
    (void)state;
    ASSERT_SAME_OUTPUT("2", "made.csv", "measure", "room.ini", "--by", "light");
    ASSERT_SAME_OUTPUT("2", "made.csv", "measure", "room.ini", "--set", "light.dim@0=0", "--set",
                       "light.dim@9=1", "--frames", "3:4");
}

static void pictures_and_bakes_are_those_of_one_process(void **state) {
    (void)state;
    ASSERT_SAME_OUTPUT("3", "made.pfm", "render", "room.ini");
    ASSERT_SAME_OUTPUT("2", "made.pfm", "render", "room.ini", "--set", "light.dim@0=0", "--set",
                       "light.dim@4=1", "--frames", "3");
    ASSERT_SAME_OUTPUT("2", "made.pfm", "render", "room.ini", "--set", "material warm.specular=0.2",
                       "--set", "material warm.roughness=0.1", "--set",
                       "material warm.diffuse_transmittance=0.1");
    ASSERT_SAME_OUTPUT("2", "made.glb", "bake", "room.ini", "--size", "64");
    outcome alone = RUN("bake", "room.ini", "--probes", "alone", "--spacing", "2");
    outcome shared = RUN_RANKS("2", "bake", "room.ini", "--probes", "made.json", "--spacing", "2");
    assert_true(alone.status == 0 && shared.status == 0 && are_same_files("alone", "made.json"));
}

static void view_factors_and_heat_are_those_of_one_process(void **state) {
    (void)state;
    ASSERT_SAME_OUTPUT("2", "made.csv", "viewfactors", "room.ini");
    ASSERT_SAME_OUTPUT("3", "made.csv", "heat", "room.ini");
}

static void a_year_is_that_of_one_process(void **state) {
    (void)state;
    write_text("day.wea", "place test\nlatitude 45\nlongitude 0\ntime_zone 0\nsite_elevation 0\n"
                          "weather_data_file_units 1\n"
                          "3 21 10.5 700 100\n3 21 11.5 800 100\n3 21 12.5 0 300\n");
#define YEAR "annual", "room.ini", "--set", "weather.file=day.wea"
    outcome alone = RUN(YEAR, "--hours", "alone.npy", "--report", "alone.html");
    outcome shared = RUN_RANKS("2", YEAR, "--hours", "made.npy", "--report", "made.html");
    assert_status(&alone, 0);
    assert_status(&shared, 0);
    assert_string_equal(shared.out, alone.out);
    assert_true(are_same_files("alone.npy", "made.npy"));
    assert_true(are_same_files("alone.html", "made.html"));
}

static void each_rank_caches_its_own_rows(void **state) {
    (void)state;
    outcome alone = RUN("measure", "room.ini", "--cache", "cache");
    for (int run = 0; run < 2; run++) {
        outcome shared = RUN_RANKS("2", "measure", "room.ini", "--cache", "cache");
        assert_string_equal(shared.out, alone.out);
    }
}

static void rank_0_decides_which_frames_are_skipped(void **state) {
    (void)state;
    write_text("kept-1.pfm", "kept");
    remove("kept-2.pfm");
    outcome result = RUN_RANKS("2", "render", "room.ini", "--frames", "1:2", "--skip-existing",
                               "--output", "kept-#.pfm");
    assert_status(&result, 0);
    assert_null(strstr(result.err, "kept-1"));
    assert_contains(result.err, "wrote: kept-2.pfm");
}

static void bad_input_gives_one_message(void **state) {
    (void)state;
    assert_failure(RUN_RANKS("3", "render", "room.ini", "--set", "sun.colour=1"), 2, "colour");
    assert_failure(RUN_RANKS("3", "render", "room.ini", "--outptu", "a.png"), 2, "--output");
    assert_failure(RUN_RANKS("2", "render", "room.ini", "--output", "no/a.png"), 2, "no folder");
    assert_failure(RUN_RANKS("2", "render", "room.ini", "--device", "none"), 3, "no device");
}

static void other_commands_run_once(void **state) {
    (void)state;
    outcome alone = RUN("check", "room.ini"), shared = RUN_RANKS("2", "check", "room.ini");
    assert_status(&shared, 0);
    assert_string_equal(shared.out, alone.out);
}

/* Each rank runs a shell script, in which $0 is the program and $rank its number. */
#define RUN_SCRIPT(script)                                                                         \
    finish_program(START("-n", "2", "sh", "-c", ("rank=$OMPI_COMM_WORLD_RANK; " script), PROGRAM))

static void a_rank_that_fails_alone_ends_the_job(void **state) {
    (void)state;
    assert_failure(RUN_SCRIPT("[ $rank = 0 ] || cd /; exec \"$0\" measure room.ini"), 2,
                   "rank 1: room.ini");
    /* A rank fails before it has joined the others. */
    assert_failure(RUN_SCRIPT("exec \"$0\" measure room.ini $([ $rank = 0 ] || echo --by)"), 2,
                   "rank 1: --by");
    /* A rank fails while the other waits in an all-gather. */
    remove("full-0.html");
    assert_int_equal(symlink("/dev/full", "full-0.html"), 0);
    assert_failure(RUN_RANKS("2", "measure", "room.ini", "--frames", "0:1", "--report",
                             "full-#.html", "--output", "full.csv", "--quiet"),
                   3, "rank 0: full-0.html");
}

static void ranks_with_different_jobs_are_refused(void **state) {
    (void)state;
    assert_failure(RUN_SCRIPT("exec \"$0\" render room.ini --frames $rank"), 2, "command differs");
    assert_failure(RUN_SCRIPT("mkdir -p own-$rank; cd own-$rank; "
                              "sed s/0.2\\ -1/$rank\\ -1/ ../room.ini > room.ini; "
                              "exec \"$0\" measure room.ini --quiet"),
                   2, "another scene");
}

static void a_script_can_run_separate_jobs(void **state) {
    (void)state;
    remove("own-1.csv");
    outcome result = RUN_SCRIPT("unset OMPI_COMM_WORLD_SIZE; "
                                "exec \"$0\" measure room.ini --output own-$rank.csv");
    assert_status(&result, 0);
    assert_true(are_same_files("own-0.csv", "own-1.csv"));
}

/* mpirun is a PMIx server too, so only Slurm's own variables are made up. */
static void tasks_of_srun_with_pmix_share_a_job(void **state) {
    (void)state;
    assert_failure(RUN_SCRIPT("unset OMPI_COMM_WORLD_SIZE OMPI_COMM_WORLD_RANK; "
                              "export SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=$rank; "
                              "exec \"$0\" measure room.ini --output own-$rank.csv"),
                   2, "ranks share one job");
}

static void ranks_that_mpi_cannot_join_are_refused(void **state) {
    (void)state;
    const char *words[] = {"/usr/bin/env", "PMI_SIZE=2", "PMI_RANK=0", PROGRAM,
                           "measure",      "room.ini",   NULL};
    assert_failure(finish_program(start_program(0, 0, words)), 2, "MPI finds only one");
}

/* The error message tells how much memory there is. Only PoCL reads this limit, in GiB. */
static void all_ranks_plan_with_the_least_memory(void **state) {
    (void)state;
#define TOO_FINE "exec \"$0\" measure room.ini --quiet --set solver.patch_size=0.0001"
    outcome both = RUN_SCRIPT("export POCL_MEMORY_LIMIT=1; " TOO_FINE);
    assert_failure(both, 3, "room for");
    assert_failure(RUN_SCRIPT("export POCL_MEMORY_LIMIT=$((2 - rank)); " TOO_FINE), 3, both.err);
}

static void wait_for(const char *path) {
    for (int naps = 0; access(path, F_OK); naps++) {
        assert_true(naps < 60000);
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    }
}

static void a_killed_rank_ends_the_job_and_leaves_whole_files(void **state) {
    (void)state;
    remove("frame-1.pfm");
    const char *render = "echo $$ > rank-$OMPI_COMM_WORLD_RANK; exec \"$0\" render room.ini "
                         "--frames 0:9999 --output frame-#.pfm --quiet";
    pid_t job = START("-n", "2", "sh", "-c", render, PROGRAM);
    wait_for("frame-1.pfm");
    char text[TEXT_BYTES];
    read_text("rank-1", text);
    assert_int_equal(kill((pid_t)strtol(text, NULL, 10), SIGKILL), 0);
    assert_int_equal(finish_program(job).status, 128 + SIGKILL);

    DIR *folder = opendir(".");
    assert_non_null(folder);
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (strncmp(entry->d_name, "frame-", 6) == 0)
            assert_true(are_same_files(entry->d_name, "frame-1.pfm"));
    closedir(folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_two_and_three_ranks_read_the_same_from_their_own_rows),
        cmocka_unit_test(shares_and_their_mixes_are_those_of_one_process),
        cmocka_unit_test(pictures_and_bakes_are_those_of_one_process),
        cmocka_unit_test(view_factors_and_heat_are_those_of_one_process),
        cmocka_unit_test(a_year_is_that_of_one_process),
        cmocka_unit_test(each_rank_caches_its_own_rows),
        cmocka_unit_test(rank_0_decides_which_frames_are_skipped),
        cmocka_unit_test(bad_input_gives_one_message),
        cmocka_unit_test(other_commands_run_once),
        cmocka_unit_test(a_rank_that_fails_alone_ends_the_job),
        cmocka_unit_test(ranks_with_different_jobs_are_refused),
        cmocka_unit_test(a_script_can_run_separate_jobs),
        cmocka_unit_test(tasks_of_srun_with_pmix_share_a_job),
        cmocka_unit_test(ranks_that_mpi_cannot_join_are_refused),
        cmocka_unit_test(all_ranks_plan_with_the_least_memory),
        cmocka_unit_test(a_killed_rank_ends_the_job_and_leaves_whole_files),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
