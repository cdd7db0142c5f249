/* View factors as text. The subject of each printer is a lambert_factors. */
#ifndef APP_MATRICES_H
#define APP_MATRICES_H

#include "app/tables.h"

table_printer print_factor_csv, print_matrix_market, print_radiator_csv;

typedef struct number_name {
    char text[24];
} number_name;

/* Its own name, or its face's number in `room`. */
const char *radiator_name(const lambert_radiator *surface, number_name *room);

#endif
