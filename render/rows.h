/* The hits of a field's probes, kept so that another lighting needs no rays. */
#ifndef RENDER_ROWS_H
#define RENDER_ROWS_H

#include "render/pass.h"

/* Probes that follow each other and have as many batches. */
typedef struct row_run {
    row_range records;
    uint batches;
    device_buffer *entries;
} row_run;

/* Its memory is the studio's. */
typedef struct kept_rows {
    size_t run_count;
    row_run *runs;
} kept_rows;

/* For the shoot's bounce probes, with the solution's present aims. */
lambert_status rows_record(kept_rows *rows, shoot *s, lambert_error *error);

/* Gives those probes the solution's present light, on the device. `direct` is by patch, in lx. */
lambert_status rows_replay(const kept_rows *rows, const shoot *s, const device_buffer *direct,
                           lambert_error *error);

#endif
