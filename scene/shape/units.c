/* Guesses a model's units from its smallest extent, usually its height: ground has any width. */
#include "scene/shape/units.h"

#include "base/locale.h"
#include "scene/shape/outline.h"

/* The usual range of a room's or building's smallest extent. */
#define LOWEST_ROOM_M 2
#define TALLEST_BUILDING_M 80

/* Few scenes are smaller than this in every direction. */
#define SMALLEST_SCENE_M 0.02

static const double unit_in_metres[] = {
    [UNITS_M] = 1, [UNITS_CM] = 0.01, [UNITS_MM] = 0.001, [UNITS_IN] = 0.0254, [UNITS_FT] = 0.3048};

double unit_of_model(const config_section *section, const model *source) {
    return config_given(section, MODEL_UNITS) ? unit_in_metres[config_choice(section, MODEL_UNITS)]
                                              : source->unit_m;
}

static double least_extent(box3 box) {
    vec3 size = box_size(box);
    return lesser(size.x, lesser(size.y, size.z));
}

void update_main_object(lambert_scene *scene, const config_section *section, const model *source,
                        size_t first_vertex) {
    box3 bounds = box_empty();
    for (size_t i = first_vertex; i < scene->vertex_count; i++)
        bounds = box_include(bounds, scene->positions[i]);
    bool is_model =
        section->kind == SECTION_MODEL && config_file(section); /* arrays are in metres */
    if ((!is_model && section->kind != SECTION_ROOM) ||
        (scene->main_object.name &&
         least_extent(bounds) <= least_extent(scene->main_object.bounds)))
        return;
    scene->main_object = (scene_main_object){
        .name = section->name,
        .bounds = bounds,
        .unit_m = is_model ? unit_of_model(section, source) : 1,
        .is_model = is_model,
        .is_sized = config_given(section, MODEL_UNITS) || config_given(section, MODEL_SCALE)};
}

/* The smallest unit in which the object is as high as a room; else metres. */
static int likely_units(const scene_main_object *object) {
    static const int ascending[] = {UNITS_MM, UNITS_CM, UNITS_IN};
    for (size_t i = 0; i < COUNT_OF(ascending); i++)
        if (least_extent(object->bounds) / object->unit_m * unit_in_metres[ascending[i]] >=
            LOWEST_ROOM_M)
            return ascending[i];
    return UNITS_M;
}

static void advise_on_model(const scene_main_object *object, bool too_large,
                            units_warning *warning) {
    const char *const *keywords = key_specs[MODEL_UNITS].keywords;
    int units = likely_units(object), smaller = units == UNITS_IN ? UNITS_CM : UNITS_MM;
    double factor = unit_in_metres[units] / object->unit_m;
    if (too_large ? factor >= 1 : factor <= 1) {
        plain_print(warning->advice, sizeof warning->advice, "Set its scale if that is wrong.");
        return;
    }
    vec3 size = vec_scale(box_size(object->bounds), factor);
    char other[48] = "";
    if (too_large && units != smaller)
        plain_print(other, sizeof other, "; for a small object, try %s", keywords[smaller]);
    warning->units = keywords[units];
    plain_print(warning->advice, sizeof warning->advice,
                "With units = %s it would be %.3g x %.3g x %.3g m%s.%s", warning->units, size.x,
                size.y, size.z, other,
                too_large ? " If the size is right, say so with scale = 1." : "");
}

bool units_look_wrong(const lambert_scene *scene, units_warning *warning) {
    const scene_main_object *object = &scene->main_object;
    bool too_large = !object->is_sized && least_extent(object->bounds) > TALLEST_BUILDING_M;
    bool too_small = vec_largest(box_size(scene->outline->bounds)) < SMALLEST_SCENE_M;
    if (!object->name || !(too_large || too_small))
        return false;
    *warning =
        (units_warning){.advice = "Give min and max in metres, as every length in a scene file."};
    vec3 size = box_size(object->bounds);
    plain_print(warning->reason, sizeof warning->reason, "%s \"%.100s\" is %.6g x %.6g x %.6g m",
                object->is_model ? "model" : "room", object->name, size.x, size.y, size.z);
    if (object->is_model)
        advise_on_model(object, too_large, warning);
    return true;
}

void warn_of_units(const lambert_scene *scene, const lambert_listener *listener) {
    units_warning warning;
    if (units_look_wrong(scene, &warning))
        report_warning(listener, "%s: wrong_units: %s. %s", scene->path, warning.reason,
                       warning.advice);
}
