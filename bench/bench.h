/* The parts of the benchmark. Each adds its figures to a report. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include "bench/options.h"
#include "bench/timing.h"
#include "solution/solution.h"

/* The stages of a solve for the cameras, up to the patches. */
lambert_status lay_patches(job *j, const lambert_scene *scene, simulation *s);

/* Sets the scene's patch size by trial so that it has `patches` or a few more; 0 changes nothing.
 * Also gives the time that the kernels took to compile. */
lambert_status set_patch_count(lambert_device *device, lambert_scene **scene, size_t patches,
                               double *compile_s, lambert_error *error);

/* The size of a solve and the time of its stages. */
void report_solve(report *r, const timed_job *t);

/* The engine's sweep, the classic one, and a copy. Fails if the two sweeps disagree. */
lambert_status bench_sweeps(job *j, const simulation *s, workspace *memory, report *r);

/* The engine's traversal and Embree's, on the same diffuse rays. */
lambert_status bench_rays(job *j, const simulation *s, workspace *memory, report *r);

/* Jumps of the first lamp, or else the sun: the time to settle, without a frame and with a full
 * one. */
lambert_status bench_relight(lambert_device *device, const lambert_scene *scene, report *r,
                             lambert_error *error);

/* A preview of a moving light, at the viewer's pace. */
lambert_status bench_preview(lambert_device *device, const lambert_scene *scene, report *r,
                             lambert_error *error);

/* An animation of a moving light in 100 frames, against stills of the same scene. */
lambert_status bench_frames(lambert_device *device, const lambert_scene *scene, report *r,
                            lambert_error *error);

/* The matrix of an office's sensors by its lamps, and edits that dim them. */
lambert_status bench_shares(lambert_device *device, const bench_options *given, report *r,
                            lambert_error *error);

/* A folder like those of tests/cases: its picture if it has one, else its sensors. */
lambert_status bench_case(lambert_device *device, const char *folder,
                          const lambert_scene_options *options, size_t runs, report *r,
                          lambert_error *error);

/* The view factors of the street or the office. */
lambert_status bench_factors(lambert_device *device, const bench_options *given, report *r,
                             lambert_error *error);

/* How time and memory grow with the job. Forks, so call it before any thread or device starts. */
lambert_status bench_scaling(const bench_options *given, report *r, lambert_error *error);

/* Refuses what bench/peers cannot pass on, such as textures, glass and spot lights. */
lambert_status export_scene(const lambert_scene *scene, const char *path, lambert_error *error);

#endif
