/* The parts of the benchmark. Each adds its figures to a report. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include "bench/request.h"
#include "bench/trial.h"
#include "solution/solution.h"

/* The stages of a solve for the cameras, up to the patches. */
lambert_status lay_patches(job *j, const lambert_scene *scene, simulation *s);

/* Replaces the scene with one that has `patches` or a few more; 0 leaves it as it is. It lays
 * patches to find out, and tells how long the kernels took to compile. */
lambert_status size_patches(lambert_device *device, lambert_scene **scene, size_t patches,
                            double *compile_s, lambert_error *error);

/* The size of a solve and the time of its stages. */
void report_solve(report *r, const trial *t);

/* The engine's sweep, the classic one, and a copy. Fails if the two sweeps disagree. */
lambert_status bench_sweeps(job *j, const simulation *s, workspace *memory, report *r);

/* The engine's traversal and Embree's, on the same diffuse rays. */
lambert_status bench_rays(job *j, const simulation *s, workspace *memory, report *r);

/* These three move the first lamp, or else the sun. Jumps, without a frame and with a full one: */
lambert_status bench_relight(lambert_device *device, const lambert_scene *scene, report *r,
                             lambert_error *error);

/* A preview at the viewer's pace: */
lambert_status bench_preview(lambert_device *device, const lambert_scene *scene, report *r,
                             lambert_error *error);

/* 100 frames, against stills of the same scene: */
lambert_status bench_frames(lambert_device *device, const lambert_scene *scene, report *r,
                            lambert_error *error);

/* A folder like those of tests/cases: its picture if it has one, else its sensors. */
lambert_status bench_case(lambert_device *device, const char *folder,
                          const lambert_scene_options *options, size_t runs, report *r,
                          lambert_error *error);

/* The view factors of the street or the office. */
lambert_status bench_factors(lambert_device *device, const request *asked, report *r,
                             lambert_error *error);

#endif
