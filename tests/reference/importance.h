/* Importance: the score that a lumen goes on to make from a place, learnt from the photons that
 * came by (the weight window generator of Booth and Hendricks 1984). Cells of a hashed grid hold
 * it, and are divided where many photons come. A cell has one material and roughly one normal,
 * which keeps the two sides of a wall apart. */
#ifndef TESTS_REFERENCE_IMPORTANCE_H
#define TESTS_REFERENCE_IMPORTANCE_H

#include "tests/reference/world.h"

enum { IMPORTANCE_LEVELS = 4, IMPORTANCE_CELLS = 1 << 16 };

typedef struct importance_cell {
    uint32_t key; /* 0 while the cell is free */
    float photons, lumens, score;
} importance_cell;

typedef struct importance_estimate {
    bool is_known;
    double score_per_lumen;
    int cell_count;
    importance_cell *cells[IMPORTANCE_LEVELS]; /* around the place, from the widest on */
} importance_estimate;

/* `grid` has IMPORTANCE_CELLS cells. It is written to only if `may_add`. */
importance_estimate importance_find(importance_cell *grid, const world *w, const world_hit *hit,
                                    bool may_add);

/* Records a photon that arrived with `lumens`. `survived` is false if roulette ended it. */
void importance_record(const importance_estimate *place, double lumens, double score,
                       bool survived);

/* Halves the weight of all records, so that later and better photons count more. */
void importance_decay(importance_cell *grid);

#endif
