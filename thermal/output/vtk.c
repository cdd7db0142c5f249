/* The patches as an unstructured grid, in VTK's legacy text format. */

#include "base/numbers.h"
#include "base/output.h"
#include "base/text.h"
#include "thermal/heat/heat.h"

enum { VTK_TRIANGLE = 5, VTK_QUAD = 9 };
enum { PAGE_BYTES = 1 << 16 };

typedef struct grid_writer {
    const lambert_heat *heat;
    arena memory;
    buffer text; /* that waits to be written */
    atomic_file file;
    lambert_error *error;
    size_t cell_count, point_count;
    const tile **cells;
} grid_writer;

static lambert_status flush(grid_writer *w) {
    size_t size = w->text.size;
    w->text.size = 0;
    return atomic_file_append(&w->file, w->text.bytes, size, w->error);
}

/* Takes the status of what was just added to the text. */
static lambert_status flush_if_full(grid_writer *w, lambert_status status) {
    return status == LAMBERT_OK && w->text.size >= PAGE_BYTES ? flush(w) : status;
}

#define PUT(w, ...)                                                                                \
    flush_if_full(w, buffer_print(&(w)->memory, &(w)->text, (w)->error, __VA_ARGS__))

/* Backs would hide their fronts, and the text format has no value for "unknown". */
static lambert_status choose_cells(grid_writer *w) {
    const tile_list *list = &w->heat->tiles;
    TRY(ALLOCATE(&w->memory, w->cells, list->count, w->error));
    for (const tile *t = list->tiles; t < list->tiles + list->count; t++)
        if (is_listed(t) && !isnan(w->heat->patches[t->panel.element].temperature_k)) {
            w->cells[w->cell_count++] = t;
            w->point_count += (size_t)t->panel.corner_count;
        }
    return LAMBERT_OK;
}

/* Cells have points of their own, so that no filter blends values across a wall or an edge. */
static lambert_status put_shapes(grid_writer *w) {
    TRY(PUT(w, "POINTS %zu double\n", w->point_count));
    for (size_t i = 0; i < w->cell_count; i++)
        for (int k = 0; k < w->cells[i]->panel.corner_count; k++) {
            vec3 at = w->cells[i]->panel.corner[k];
            TRY(PUT(w, "%s %s %s\n", number_round(at.x, 12).text, number_round(at.y, 12).text,
                    number_round(at.z, 12).text));
        }
    TRY(PUT(w, "CELLS %zu %zu\n", w->cell_count, w->cell_count + w->point_count));
    for (size_t i = 0, point = 0; i < w->cell_count; i++) {
        int corners = w->cells[i]->panel.corner_count;
        TRY(PUT(w, "%d", corners));
        for (int k = 0; k < corners; k++)
            TRY(PUT(w, k + 1 < corners ? " %zu" : " %zu\n", point++));
    }
    TRY(PUT(w, "CELL_TYPES %zu\n", w->cell_count));
    for (size_t i = 0; i < w->cell_count; i++)
        TRY(PUT(w, "%d\n", w->cells[i]->panel.corner_count == 3 ? VTK_TRIANGLE : VTK_QUAD));
    return LAMBERT_OK;
}

static lambert_status put_amounts(grid_writer *w, lambert_thermal quantity) {
    for (size_t i = 0; i < w->cell_count; i++) {
        double amount = patch_amount(&w->heat->patches[w->cells[i]->panel.element], quantity);
        TRY(PUT(w, "%s\n", number_round(amount, 9).text));
    }
    return LAMBERT_OK;
}

/* VTK's reader takes only the first SCALARS unless told otherwise, but every array of a FIELD. */
static lambert_status put_values(grid_writer *w) {
    const lambert_scene *scene = w->heat->scene;
    TRY(PUT(w, "CELL_DATA %zu\nSCALARS temperature double 1\nLOOKUP_TABLE default\n",
            w->cell_count));
    TRY(put_amounts(w, LAMBERT_TEMPERATURE));
    TRY(PUT(w, "FIELD values 3\nheat_flux 1 %zu double\n", w->cell_count));
    TRY(put_amounts(w, LAMBERT_HEAT_FLUX));
    TRY(PUT(w, "sky_view 1 %zu double\n", w->cell_count));
    TRY(put_amounts(w, LAMBERT_SKY_VIEW));
    TRY(PUT(w, "face 1 %zu int\n", w->cell_count));
    for (size_t i = 0; i < w->cell_count; i++) {
        uint32_t face = scene->triangles[w->cells[i]->panel.triangle].face;
        TRY(PUT(w, "%u\n", scene_face_of(scene, face).joins + 1));
    }
    return LAMBERT_OK;
}

static lambert_status put_grid(grid_writer *w) {
    TRY(PUT(w, "# vtk DataFile Version 3.0\nlambert heat: K, W/m2 and sky view factor\nASCII\n"
               "DATASET UNSTRUCTURED_GRID\n"));
    TRY(put_shapes(w));
    TRY(put_values(w));
    return flush(w);
}

static lambert_status write_grid(grid_writer *w, const char *path) {
    TRY(heat_check_solved(w->heat, w->error));
    TRY(choose_cells(w));
    TRY(atomic_file_begin_output(&w->file, path, w->error));
    return atomic_file_end(&w->file, put_grid(w), w->error);
}

lambert_status lambert_heat_save_vtk(const lambert_heat *heat, const char *path,
                                     lambert_error *error) {
    grid_writer w = {.heat = heat, .error = error};
    lambert_status status = write_grid(&w, path);
    arena_release(&w.memory);
    return status;
}
