/* Keeps a transport's links between runs, as one file for each key in a folder. */
#ifndef SIM_TRANSPORT_CACHE_H
#define SIM_TRANSPORT_CACHE_H

#include "sim/transport/transport.h"

/* Fills the allocated links from the key's file. If that is missing or in any way wrong, `found` is
 * false and the links are left zeroed. */
lambert_status cache_load(job *j, const char *folder, digest key, const transport *t, bool *found);

/* A file that cannot be written is only a warning. */
lambert_status cache_store(job *j, const char *folder, digest key, const transport *t);

#endif
