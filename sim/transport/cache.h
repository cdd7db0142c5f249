/* Keeps a solution's links between runs, as one file a key in the options' cache folder. */
#ifndef SIM_TRANSPORT_CACHE_H
#define SIM_TRANSPORT_CACHE_H

#include "sim/solution.h"

/* Fills the allocated links from the key's file. If that is missing or in any way wrong, `found` is
 * false and the links are left zeroed. */
lambert_status cache_load(const lambert_solution *solution, digest key, arena *scratch, bool *found,
                          lambert_error *error);

/* A file that cannot be written is only a warning. */
lambert_status cache_store(const lambert_solution *solution, digest key, arena *scratch,
                           lambert_error *error);

#endif
