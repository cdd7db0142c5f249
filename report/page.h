/* What all reports share: the page's file, head and style, and its materials and settings. */
#ifndef REPORT_PAGE_H
#define REPORT_PAGE_H

#include "report/markup.h"
#include "scene/scene.h"

struct mesh;

/* These limits keep a report small, whatever the scene. */
enum { MAX_ROWS = 500, MAX_PLOTS = 100, MAX_LISTED_POINTS = 60 };

typedef lambert_status page_writer(FILE *out, void *subject);

/* Runs a writer in the C locale, ends its page, and replaces the file atomically. */
lambert_status page_save(const char *path, page_writer *write, void *subject, lambert_error *error);

/* Begins a page of some `kind`, whose title is the name of the scene's file. `detail` is HTML that
 * follows the kind in the header. */
lambert_status write_head(FILE *out, const lambert_scene *scene, const char *kind,
                          const char *detail, arena *scratch, lambert_error *error);
void write_style(FILE *out);

/* Writes a headline figure, within a <div class=tiles>. `name` may be NULL. */
void write_headline(FILE *out, const char *value, const char *unit, const char *label,
                    const char *name);

/* Name one of the scene's grids, after its key on the plans: to begin a table's row, or a card. */
void write_grid_cells(FILE *out, const lambert_scene *scene, size_t index);
void write_grid_heading(FILE *out, const lambert_scene *scene, size_t index);

/* Begins a table's row for a list's point: its label, or else its number from 1, and its position.
 */
void write_point_cells(FILE *out, const scene_sensor *sensor, size_t number);

/* Writes the fact "Place". `name` may be empty. */
void write_place(FILE *out, const char *name, double latitude, double longitude);

lambert_status write_materials(FILE *out, const lambert_scene *scene, const struct mesh *m,
                               arena *scratch, lambert_error *error);

/* Writes the facts on the solver's settings, the files and the program. `device` may be NULL. */
void write_solver(FILE *out, const lambert_scene *scene);
void write_origin(FILE *out, const lambert_scene *scene, const lambert_device *device);

#endif
