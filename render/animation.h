/* Pictures of an animation. While the camera stands, a frame is the sum of two: one of the sources
 * that never change, taken once, and one of the others, whose probes keep their rays. So noise
 * stands still too. */
#ifndef RENDER_ANIMATION_H
#define RENDER_ANIMATION_H

#include "sim/relight/animation.h"

/* Of the solution's present frame. The image is to be destroyed on failure too. */
lambert_status reel_render(lambert_solution *solution, lambert_render_options options,
                           lambert_image **image, lambert_error *error);

#endif
