/* Writes the elements and their results as an unstructured grid, in VTK's legacy text format. */
#include "base/numbers.h"
#include "base/output.h"
#include "base/text.h"
#include "thermal/heat/heat.h"

enum { VTK_TRIANGLE = 5, VTK_QUAD = 9 };
enum { PAGE_BYTES = 1 << 16 };

typedef struct grid_writer {
    const lambert_heat *heat;
    arena memory;
    buffer text; /* not yet written */
    atomic_file file;
    lambert_error *error;
    size_t cell_count, point_count;
    const element **cells;
} grid_writer;

static lambert_status flush(grid_writer *w) {
    size_t size = w->text.size;
    w->text.size = 0;
    return atomic_file_append(&w->file, w->text.bytes, size, w->error);
}

/* `status` is that of the last append to the text. */
static lambert_status flush_if_full(grid_writer *w, lambert_status status) {
    return status == LAMBERT_OK && w->text.size >= PAGE_BYTES ? flush(w) : status;
}

#define PRINT(w, ...)                                                                              \
    flush_if_full(w, buffer_print(&(w)->memory, &(w)->text, (w)->error, __VA_ARGS__))

/* Leaves out backs, which would hide their fronts, and NaNs, which the text format lacks. */
static lambert_status choose_cells(grid_writer *w) {
    const element_list *list = &w->heat->elements;
    TRY(ALLOCATE(&w->memory, w->cells, list->count, w->error));
    for (const element *e = list->items; e < list->items + list->count; e++)
        if (has_condition(e) && !isnan(w->heat->patches[element_patch(e)].temperature_k)) {
            w->cells[w->cell_count++] = e;
            w->point_count += (size_t)e->polygon.corner_count;
        }
    return LAMBERT_OK;
}

/* Cells have points of their own, so that no filter blends values across a wall or an edge. */
static lambert_status write_cells(grid_writer *w) {
    TRY(PRINT(w, "POINTS %zu double\n", w->point_count));
    for (size_t i = 0; i < w->cell_count; i++)
        for (int k = 0; k < w->cells[i]->polygon.corner_count; k++) {
            vec3 at = w->cells[i]->polygon.corner[k];
            TRY(PRINT(w, "%s %s %s\n", number_round(at.x, 12).text, number_round(at.y, 12).text,
                      number_round(at.z, 12).text));
        }
    TRY(PRINT(w, "CELLS %zu %zu\n", w->cell_count, w->cell_count + w->point_count));
    for (size_t i = 0, point = 0; i < w->cell_count; i++) {
        int corners = w->cells[i]->polygon.corner_count;
        TRY(PRINT(w, "%d", corners));
        for (int k = 0; k < corners; k++)
            TRY(PRINT(w, k + 1 < corners ? " %zu" : " %zu\n", point++));
    }
    TRY(PRINT(w, "CELL_TYPES %zu\n", w->cell_count));
    for (size_t i = 0; i < w->cell_count; i++)
        TRY(PRINT(w, "%d\n", w->cells[i]->polygon.corner_count == 3 ? VTK_TRIANGLE : VTK_QUAD));
    return LAMBERT_OK;
}

static lambert_status write_quantity(grid_writer *w, lambert_thermal quantity) {
    for (size_t i = 0; i < w->cell_count; i++) {
        double value = element_value(w->heat, w->cells[i], quantity);
        TRY(PRINT(w, "%s\n", number_round(value, 9).text));
    }
    return LAMBERT_OK;
}

/* VTK's reader takes only the first SCALARS unless told otherwise, but every array of a FIELD. */
static lambert_status write_cell_data(grid_writer *w) {
    const lambert_scene *scene = w->heat->scene;
    TRY(PRINT(w, "CELL_DATA %zu\nSCALARS temperature double 1\nLOOKUP_TABLE default\n",
              w->cell_count));
    TRY(write_quantity(w, LAMBERT_TEMPERATURE));
    TRY(PRINT(w, "FIELD values 3\nheat_flux 1 %zu double\n", w->cell_count));
    TRY(write_quantity(w, LAMBERT_HEAT_FLUX));
    TRY(PRINT(w, "sky_view 1 %zu double\n", w->cell_count));
    TRY(write_quantity(w, LAMBERT_SKY_VIEW));
    TRY(PRINT(w, "face 1 %zu int\n", w->cell_count));
    for (size_t i = 0; i < w->cell_count; i++) {
        uint32_t face = scene->triangles[w->cells[i]->polygon.triangle].face;
        TRY(PRINT(w, "%u\n", scene_face_of(scene, face).joins + 1));
    }
    return LAMBERT_OK;
}

static lambert_status write_dataset(grid_writer *w) {
    TRY(PRINT(w, "# vtk DataFile Version 3.0\nlambert heat: K, W/m2 and sky view factor\nASCII\n"
                 "DATASET UNSTRUCTURED_GRID\n"));
    TRY(write_cells(w));
    TRY(write_cell_data(w));
    return flush(w);
}

static lambert_status write_grid(grid_writer *w, const char *path) {
    TRY(heat_check_solved(w->heat, w->error));
    TRY(choose_cells(w));
    TRY(atomic_file_begin_output(&w->file, path, w->error));
    return atomic_file_end(&w->file, write_dataset(w), w->error);
}

lambert_status lambert_heat_save_vtk(const lambert_heat *heat, const char *path,
                                     lambert_error *error) {
    grid_writer w = {.heat = heat, .error = error};
    lambert_status status = write_grid(&w, path);
    arena_release(&w.memory);
    return status;
}
