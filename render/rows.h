/* The gather rays of a pass's cache records, kept so that another lighting needs no rays. */
#ifndef RENDER_ROWS_H
#define RENDER_ROWS_H

#include "render/picture.h"

/* Records that follow each other and have as many batches. */
typedef struct row_run {
    row_range records;
    uint batches;
    device_buffer *entries;
} row_run;

/* Its memory is the pass's. */
typedef struct kept_rows {
    size_t run_count;
    row_run *runs;
} kept_rows;

lambert_status rows_record(job *j, const world *w, render_pass *pass, kept_rows *rows);

/* Gives those records the world's light, on the device. */
lambert_status rows_replay(const job *j, const world *w, const render_pass *pass,
                           const kept_rows *rows);

#endif
