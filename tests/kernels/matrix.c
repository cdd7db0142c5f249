#include "tests/kernels/matrix.h"

#include <string.h>

/* Undoes the interleave of sim/kernels/links.cl, in place. */
static void deinterleave_tile(uint *tile) {
    uint stored[LINKS_PER_ROW / 4][TILE_ROWS][4];
    memcpy(stored, tile, sizeof stored);
    for (size_t row = 0; row < TILE_ROWS; row++)
        for (size_t link = 0; link < LINKS_PER_ROW; link++)
            *tile++ = stored[link / 4][row][link % 4];
}

lambert_status matrix_read(const transport *t, arena *memory, uint **links, lambert_error *error) {
    size_t total = stored_links((index_range){0, t->patch_count});
    TRY(ALLOCATE(memory, *links, total, error));
    for (size_t i = 0; i < t->block_count; i++) {
        const link_block *block = &t->blocks[i];
        TRY(buffer_read(block->links, 0, stored_links(block->rows),
                        *links + (size_t)block->rows.first * LINKS_PER_ROW, error));
    }
    if (device_is_gpu(t->memory.device.device))
        for (size_t first = 0; first < total; first += TILE_ROWS * LINKS_PER_ROW)
            deinterleave_tile(*links + first);
    return LAMBERT_OK;
}
