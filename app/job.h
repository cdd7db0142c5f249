/* What the commands that solve a scene have in common. */
#ifndef APP_JOB_H
#define APP_JOB_H

#include "app/arguments.h"
#include "app/opener.h"
#include "app/ranks.h"

/* What --stats reports of the device's work. */
typedef struct figures {
    lambert_device_info device;
    lambert_stats stats;
    bool has_frames, has_closure, has_balance;
    double frames_per_second;
    lambert_closure closure;
    lambert_balance balance;
} figures;

typedef struct job {
    const arguments *given;
    console screen;
    lambert_scene_options reading; /* with --set and --quality, in the next two */
    const char **settings;
    char quality[32];
    lambert_scene *scene;
    ranks ranks;
    opener opening;
    lambert_device *device;
    lambert_solution *solution;
    lambert_heat *heat;
    figures figures; /* the solution's, if there is one */
    double load_seconds, write_seconds, total_seconds;
    bool has_busy_threads; /* which exit handlers would pull the ground from under */
} job;

/* Checks its input, calls job_solve, and writes its results. */
typedef lambert_status job_work(job *task, lambert_error *error);

/* Loads the scene, does the work, writes --stats and reports a failure. The first also starts to
 * open the device meanwhile. */
exit_status job_run(const arguments *given, job_work *work);
exit_status job_run_without_device(const arguments *given, job_work *work);

/* The same, for work that needs no light. */
exit_status job_run_unlit(const arguments *given, job_work *work);

/* Opens the device that --device chooses, and names it. */
lambert_status job_open_device(job *task, lambert_error *error);

/* Opens the device and solves the scene on it. */
lambert_status job_solve(job *task, lambert_focus focus, lambert_error *error);

/* Prints "label: text" on standard error, unless --quiet was given. */
void job_note(job *task, const char *label, const char *text);

#endif
