/* The lamps on the device, with their light tree and the intensity tables of luminaires. */
#ifndef SIM_LIGHTS_LAMPS_H
#define SIM_LIGHTS_LAMPS_H

#include "sim/lights/lights.h"

/* Creates the lamps' buffers of `l`, and fills in what its header says of lamps and photons. */
lambert_status lamps_upload(job *j, const lambert_scene *scene, const mesh *m, lighting sources,
                            lights *l);

#endif
