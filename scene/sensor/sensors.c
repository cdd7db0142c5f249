/* Builds the sensors of grids and lists, groups grids into zones by name, and sums up readings. */
#include "scene/build.h"

#include <string.h>

/* The most levels of a name such as "site/floor/office/desk" that make zones. */
enum { MAX_ZONE_LEVELS = 8 };

/* Lengths and ratios as people type them may lie this far beside a whole number. */
#define TOLERANCE 1e-6

/* The widest spacing that EN 12464-1 allows: by the longer side, but by the shorter of a strip. */
static double standard_spacing(double length1, double length2) {
    double longer = greater(length1, length2), shorter = lesser(length1, length2);
    double side = longer / shorter >= 2 - TOLERANCE ? shorter : longer;
    return lesser(0.2 * pow(5, log10(side)), 10);
}

static lambert_status check_keys(const config_section *section, lambert_error *error) {
    bool is_list = config_given(section, SENSORS_FILE);
    for (key_id key = SENSORS_CORNER; key <= SENSORS_SPACING; key++) {
        if (is_list && config_given(section, key))
            return FAIL_AT(error, config_place_of(section, key),
                           "%s belongs to a grid, but these sensors come from a file",
                           key_specs[key].name);
        if (!is_list && key != SENSORS_SPACING && !config_given(section, key))
            return FAIL_AT(error, section->place, "the grid \"%.100s\" needs %s", section->name,
                           key_specs[key].name);
    }
    return LAMBERT_OK;
}

/* Checks a [sensors] section and, if it is a grid, lays it out with at most `capacity` sensors. */
static lambert_status lay_out_grid(const config_section *section, size_t capacity, scene_grid *grid,
                                   lambert_error *error) {
    *grid = (scene_grid){.name = section->name};
    TRY(check_keys(section, error));
    if (config_given(section, SENSORS_FILE))
        return LAMBERT_OK;
    grid->corner = config_vector(section, SENSORS_CORNER);
    grid->edge1 = config_vector(section, SENSORS_EDGE1);
    grid->edge2 = config_vector(section, SENSORS_EDGE2);
    if (vec_parallel(grid->edge1, grid->edge2))
        return FAIL_AT(error, config_place_of(section, SENSORS_EDGE2),
                       "edge1 and edge2 are parallel, so the grid has no area");

    double length1 = vec_length(grid->edge1), length2 = vec_length(grid->edge2);
    double spacing = config_given(section, SENSORS_SPACING)
                         ? config_number(section, SENSORS_SPACING)
                         : standard_spacing(length1, length2);
    double columns = greater(ceil(length1 / spacing - TOLERANCE), 1);
    double rows = greater(ceil(length2 / spacing - TOLERANCE), 1);
    if (columns * rows > (double)capacity)
        return FAIL_AT(error, config_place_of(section, SENSORS_SPACING),
                       "a grid of %.8g x %.8g goes past the limit of %d sensors; widen its spacing",
                       columns, rows, MAX_SENSORS);
    grid->columns = (size_t)columns;
    grid->rows = (size_t)rows;
    grid->count = grid->columns * grid->rows;
    return LAMBERT_OK;
}

static void grid_fill(const scene_grid *grid, scene_sensor *sensors) {
    vec3 normal = vec_unit(vec_cross(vec_unit(grid->edge1), vec_unit(grid->edge2)));
    double cell_m2 = vec_length(vec_cross(grid->edge1, grid->edge2)) / (double)grid->count;
    for (size_t row = 0; row < grid->rows; row++) {
        vec3 start = vec_madd(grid->corner, grid->edge2, ((double)row + 0.5) / (double)grid->rows);
        for (size_t column = 0; column < grid->columns; column++) {
            double along = ((double)column + 0.5) / (double)grid->columns;
            *sensors++ = (scene_sensor){vec_madd(start, grid->edge1, along), normal,
                                        .name = grid->name, .area_m2 = cell_m2};
        }
    }
}

/* ---- Zones ---- */

/* Adds a grid to the zone that a prefix of its name gives. `names` holds sections and zones. */
static lambert_status join_zone(scene_builder *builder, name_table *names, size_t member,
                                size_t name_length) {
    lambert_scene *scene = builder->scene;
    lambert_error *error = builder->error;
    buffer prefix = {0};
    TRY(buffer_append(&scene->memory, &prefix, scene->grids[member].name, name_length, error));
    const char *name = text_trim(prefix.bytes);
    size_t index = names_find(names, name);
    if (index >= NAME_AMBIGUOUS) {
        index = scene->grid_count++;
        TRY(RESERVE(&scene->memory, scene->grids, scene->grid_count, error));
        scene->grids[index] = (scene_grid){.name = name};
        TRY(names_add(&builder->scratch, names, name, index, error));
    }
    scene_grid *zone = &scene->grids[index];
    if (zone->count > 0) {
        report_warning(
            builder->listener,
            "%s: \"%.100s\" is not summed up as \"%.100s\": other sensors have that name",
            scene->path, scene->grids[member].name, name);
        return LAMBERT_OK;
    }
    return APPEND(&scene->memory, zone->members, zone->member_count, error, member);
}

lambert_status zones_build(scene_builder *builder) {
    const lambert_scene *scene = builder->scene;
    size_t sections = scene->grid_count;
    name_table names = {0};
    for (size_t i = 0; i < sections; i++)
        TRY(names_add(&builder->scratch, &names, scene->grids[i].name, i, builder->error));
    for (size_t i = 0; i < sections; i++) {
        const char *name = scene->grids[i].name, *slash = name;
        bool has_areas =
            scene->grids[i].count > 0 && scene->sensors[scene->grids[i].first].area_m2 > 0;
        for (int level = 0;
             has_areas && level < MAX_ZONE_LEVELS && (slash = strchr(slash + 1, '/')); level++)
            TRY(join_zone(builder, &names, i, (size_t)(slash - name)));
    }
    return LAMBERT_OK;
}

/* ---- All sections, in their order ---- */

/* Reads a section's list of points. The scene may grow to `limit` sensors. */
static lambert_status add_list(scene_builder *builder, const config_section *section,
                               size_t limit) {
    const char *path = config_text(section, SENSORS_FILE);
    line_reader lines;
    TRY(blame(config_place_of(section, SENSORS_FILE),
              lines_open(&builder->scratch, path, &lines, builder->error), builder->error));
    return points_read(builder->scene, &lines, section->name, limit, builder->error);
}

static lambert_status add_grid(lambert_scene *scene, const scene_grid *grid, lambert_error *error) {
    scene->sensor_count += grid->count;
    TRY(RESERVE(&scene->memory, scene->sensors, scene->sensor_count, error));
    grid_fill(grid, scene->sensors + grid->first);
    return LAMBERT_OK;
}

/* Lays out all grids before any sensor is made. `capacity` receives the number left for lists. */
static lambert_status plan_grids(lambert_scene *scene, size_t *capacity, lambert_error *error) {
    *capacity = MAX_SENSORS - min_size(scene->sensor_count, MAX_SENSORS);
    FOR_SECTIONS (section, scene->config, SECTION_SENSORS) {
        TRY(RESERVE(&scene->memory, scene->grids, scene->grid_count + 1, error));
        TRY(lay_out_grid(section, *capacity, &scene->grids[scene->grid_count], error));
        *capacity -= scene->grids[scene->grid_count++].count;
    }
    return LAMBERT_OK;
}

static lambert_status count_lists(const scene_config *config, size_t capacity,
                                  lambert_error *error) {
    FOR_SECTIONS (section, config, SECTION_SENSORS)
        if (config_given(section, SENSORS_FILE))
            TRY(blame(config_place_of(section, SENSORS_FILE),
                      points_precount(config_text(section, SENSORS_FILE), &capacity, error),
                      error));
    return LAMBERT_OK;
}

lambert_status sensors_build(scene_builder *builder) {
    lambert_scene *scene = builder->scene;
    size_t limit, next = scene->grid_count; /* a scene of arrays brings sensors of its own */
    TRY(plan_grids(scene, &limit, builder->error));
    TRY(count_lists(scene->config, limit, builder->error));
    limit += scene->sensor_count;
    FOR_SECTIONS (section, scene->config, SECTION_SENSORS) {
        scene_grid *grid = &scene->grids[next++];
        grid->first = scene->sensor_count;
        limit += grid->count;
        TRY(grid->columns > 0 ? add_grid(scene, grid, builder->error)
                              : add_list(builder, section, limit));
        grid->count = scene->sensor_count - grid->first;
    }
    return LAMBERT_OK;
}

/* ---- The grids of models ---- */

/* A name that an earlier grid has is followed by the grid's number among all. */
static lambert_status name_grid(scene_builder *builder, const char *own, const char **name) {
    lambert_scene *scene = builder->scene;
    buffer unique = {0};
    TRY(buffer_print(&scene->memory, &unique, builder->error, "%s", own));
    while (names_find_exact(&builder->grid_names, unique.bytes) != NAME_MISSING)
        TRY(buffer_print(&scene->memory, &unique, builder->error, " %zu", scene->grid_count + 1));
    *name = unique.bytes;
    return names_add(&builder->scratch, &builder->grid_names, *name, scene->grid_count,
                     builder->error);
}

static lambert_status add_model_grid(scene_builder *builder, const model_grid *own,
                                     const transform *to_scene) {
    lambert_scene *scene = builder->scene;
    lambert_error *error = builder->error;
    scene_grid grid = {.first = scene->sensor_count, .count = own->count};
    if (grid.first + grid.count > MAX_SENSORS)
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "the grid \"%.100s\" goes past the limit of %d sensors", own->name,
                    MAX_SENSORS);
    TRY(name_grid(builder, own->name, &grid.name));
    TRY(RESERVE(&scene->memory, scene->sensors, grid.first + grid.count, error));
    transform for_normals = transform_cofactors(to_scene);
    double side = transform_determinant(to_scene) < 0 ? -1 : 1;
    for (const model_sensor *from = own->sensors; from < own->sensors + own->count; from++) {
        vec3 position = transform_point(to_scene, from->position);
        vec3 normal = vec_scale(transform_vector(&for_normals, from->normal), side);
        if (!(vec_length(position) <= MAX_MAGNITUDE && vec_length(normal) > 0))
            return FAIL(error, LAMBERT_BAD_INPUT,
                        "the grid \"%.100s\" is scaled to nothing, or lands past %g m", own->name,
                        MAX_MAGNITUDE);
        scene->sensors[scene->sensor_count++] = (scene_sensor){
            position, vec_unit(normal), grid.name, .area_m2 = from->area * vec_length(normal)};
    }
    return APPEND(&scene->memory, scene->grids, scene->grid_count, error, grid);
}

lambert_status sensors_add_model(scene_builder *builder, const config_section *section,
                                 const model *source, const transform *to_scene) {
    const name_table *sections = &builder->scene->config->names[SECTION_SENSORS];
    for (size_t i = 0; i < source->grid_count; i++)
        if (names_find(sections, source->grids[i].name) == NAME_MISSING)
            TRY(blame(config_place_of(section, MODEL_FILE),
                      add_model_grid(builder, &source->grids[i], to_scene), builder->error));
    return LAMBERT_OK;
}

/* ---- Queries ---- */

size_t lambert_scene_sensor_count(const lambert_scene *scene) {
    return scene->sensor_count;
}

const char *lambert_scene_sensor_name(const lambert_scene *scene, size_t index) {
    return index < scene->sensor_count ? scene->sensors[index].label : NULL;
}

/* ---- Summaries ---- */

bool lambert_scene_grid(const lambert_scene *scene, size_t index, lambert_grid *grid) {
    if (index >= scene->grid_count)
        return false;
    const scene_grid *own = &scene->grids[index];
    *grid = (lambert_grid){.name = own->name,
                           .first = own->first,
                           .count = own->count,
                           .columns = own->columns,
                           .rows = own->rows};
    vec_store(own->corner, grid->corner);
    vec_store(own->edge1, grid->edge1);
    vec_store(own->edge2, grid->edge2);
    return true;
}

typedef struct running_summary {
    lambert_summary summary;
    double weight;
    double error_percent, error_weight; /* a mean that is also weighted by light */
} running_summary;

/* Adds a grid's or list's readings to a summary. Points are weighted by their areas, if known. */
static void add_readings(const lambert_scene *scene, const scene_grid *grid,
                         const lambert_reading *readings, running_summary *r) {
    const double dark_lux = 1e-30; /* gives the errors a weight where all readings are 0 */
    lambert_summary *sum = &r->summary;
    for (size_t i = grid->first; i < grid->first + grid->count; i++) {
        double lux = readings[i].lux, area_m2 = scene->sensors[i].area_m2;
        double each = area_m2 > 0 ? area_m2 : 1;
        if (readings[i].buried)
            continue;
        sum->min_lux = sum->points++ ? lesser(sum->min_lux, lux) : lux;
        sum->max_lux = greater(sum->max_lux, lux);
        r->weight += each;
        sum->mean_lux += (lux - sum->mean_lux) * (each / r->weight);
        double light = each * greater(lux, dark_lux);
        r->error_weight += light;
        r->error_percent +=
            (readings[i].error_percent - r->error_percent) * (light / r->error_weight);
    }
}

static running_summary summarize(const lambert_scene *scene, size_t grid,
                                 const lambert_reading *readings) {
    running_summary r = {0};
    if (grid >= scene->grid_count)
        return r;
    const scene_grid *own = &scene->grids[grid];
    add_readings(scene, own, readings, &r);
    for (size_t i = 0; i < own->member_count; i++)
        add_readings(scene, &scene->grids[own->members[i]], readings, &r);
    return r;
}

lambert_summary lambert_summarize(const lambert_scene *scene, size_t grid,
                                  const lambert_reading *readings) {
    lambert_summary sum = summarize(scene, grid, readings).summary;
    sum.uniformity = sum.mean_lux > 0 ? sum.min_lux / sum.mean_lux : 0;
    return sum;
}

double lambert_grid_error_percent(const lambert_scene *scene, size_t grid,
                                  const lambert_reading *readings) {
    return summarize(scene, grid, readings).error_percent;
}
