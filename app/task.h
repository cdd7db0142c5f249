/* The steps that commands share: load a scene, open a device, solve, and write --stats. */
#ifndef APP_TASK_H
#define APP_TASK_H

#include <limits.h>
#include <pthread.h>

#include "app/command.h"
#include "app/ranks.h"

/* A device that opens on another thread while the scene loads, since a GPU's driver takes half a
 * second to start. A zeroed request is safe to wait for; a started one must not move. */
typedef struct device_request {
    const char *choice;
    const lambert_crew *crew;
    pthread_t thread;
    bool is_running;
    lambert_device *device;
    lambert_status status;
    lambert_error error;
} device_request;

/* The device's work, as --stats reports it. */
typedef struct run_stats {
    lambert_device_info device;
    lambert_stats solver;
    bool has_frames, has_closure, has_balance, has_error;
    double frames_per_second, error_percent;
    lambert_closure closure;
    lambert_balance balance;
} run_stats;

typedef struct command_task {
    const arguments *args;
    console terminal;
    lambert_scene_options scene_options; /* includes --set and --quality */
    const char **settings;
    char quality[32];
    lambert_scene *scene;
    ranks ranks;
    device_request device_request;
    lambert_device *device;
    lambert_solution *solution;
    lambert_heat *heat;
    lambert_year *year;
    run_stats stats;
    double load_seconds, write_seconds, total_seconds;
    bool has_busy_threads; /* threads still run, so exit handlers are unsafe */
} command_task;

/* A command's own work: it checks its flags, solves, and writes its results. */
typedef lambert_status task_work(command_task *task, lambert_error *error);

/* Loads the scene, does the work, writes --stats and reports any failure. task_run also starts
 * opening the device while the scene loads. */
exit_status task_run(const arguments *args, task_work *work);
exit_status task_run_without_device(const arguments *args, task_work *work);

/* As task_run, for work that needs no lights: a dark scene gets no warning. */
exit_status task_run_unlit(const arguments *args, task_work *work);
exit_status task_run_unlit_without_device(const arguments *args, task_work *work);

/* Waits for the device that --device chooses, and prints its name. */
lambert_status task_open_device(command_task *task, lambert_error *error);

/* Opens the device and solves the scene on it. */
lambert_status task_solve(command_task *task, lambert_focus focus, lambert_error *error);

/* Keeps the statistics of the solution, if there is one, and destroys it. */
void task_end_solution(command_task *task);

/* Prints "label: text" on standard error, unless --quiet was given. */
void task_note(command_task *task, const char *label, const char *text);

extern const flag surface_kind_flag;

/* The grouping that --by asks for; by default by face for a .vs3 file, else by material. */
lambert_grouping chosen_grouping(const command_task *task);

/* Opens the device, solves the radiant heat and prints the energy balance. */
lambert_status task_solve_heat(command_task *task, bool only_sky_view, lambert_error *error);

/* ---- --frames: the range of an animation's frames, and the names of their files ---- */

/* Without --frames there is one frame, which has no number: the scene as it was loaded. */
typedef struct frame_range {
    bool numbered;
    long first, step;
    size_t count;
} frame_range;

lambert_status frames_parse(const arguments *args, frame_range *frames, lambert_error *error);

static inline long frame_number(const frame_range *frames, size_t index) {
    return frames->first + (long)index * frames->step;
}

/* Moves a solution to the frame at `index` in the range. */
lambert_status frame_seek(const frame_range *frames, size_t index, lambert_solution *solution,
                          lambert_error *error);

/* Writes the frame's number, padded with zeros, over the last run of # in the file's name. Fails if
 * several frames would get one name. */
lambert_status frame_path(const frame_range *frames, size_t index, const char *pattern,
                          char path[PATH_MAX], lambert_error *error);

#endif
