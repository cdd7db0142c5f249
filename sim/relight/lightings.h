/* A scene's light as a sum of unit lightings, each times a factor. The components of the light are
 * the channels of its sources' colours, or their luminances in a grey scene. Components that have
 * so far changed in proportion form one lighting: hundreds of lamps, of which one is dimmed, make
 * two. An edit that fits no factors splits the lightings that it touches. */
#ifndef SIM_RELIGHT_LIGHTINGS_H
#define SIM_RELIGHT_LIGHTINGS_H

#include "scene/sources.h"

typedef struct light_component {
    double unit; /* its value in its lighting; 0 if it has none yet */
    uint32_t lighting;
} light_component;

typedef struct scaled_lighting {
    size_t first;   /* of its components */
    double factor;  /* in the scene that was last fitted */
    bool is_solved; /* the caller sets it, and a split clears it */
} scaled_lighting;

/* Zeroed, it is empty and ready. The scenes that it is given differ only in brightness. */
typedef struct lighting_set {
    arena memory;
    size_t channels; /* components for each colour: 1 or 3 */
    size_t component_count, count;
    light_component *components;
    scaled_lighting *items;
} lighting_set;

void lightings_release(lighting_set *set);

/* Sets the factors that give a scene's light. False if there are none. */
bool lightings_fit(lighting_set *set, const lambert_scene *scene);

/* Adds and splits lightings until they fit the scene. */
lambert_status lightings_take_up(lighting_set *set, const lambert_scene *scene,
                                 lambert_error *error);

/* Takes up a scene, and leaves no lighting with more than one source. With `for_edits`, any later
 * dimming, tinting or switching of a source fits too. */
lambert_status lightings_split_by_source(lighting_set *set, const lambert_scene *scene,
                                         const source_list *sources, bool for_edits,
                                         lambert_error *error);

/* The variant of a scene that has one lighting alone, with `factor`. That brings its values into
 * the range of single precision, however far it was dimmed. */
lambert_status lightings_make_scene(const lighting_set *set, size_t index,
                                    const lambert_scene *scene, lambert_scene **variant,
                                    double *factor, lambert_error *error);

static inline bool lighting_is_of(const lighting_set *set, size_t index,
                                  const light_source *source) {
    return set->items[index].first / set->channels - source->first < source->count;
}

#endif
