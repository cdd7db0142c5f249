/* Lights a bare model that does not light itself: with a hazy day, and with a lamp where daylight
 * cannot reach what the camera sees. */
#include "scene/bare/bare.h"

#include "base/sampling.h"
#include "scene/material/surface.h"
#include "scene/shape/triangle_tree.h"

enum { VIEW_RAYS = 256, MAX_POINTS = 64, SKY_RAYS = 8, EMITTER_DRAWS = 1024, EMITTER_POINTS = 16 };

/* A model lights itself if its emitters are this fraction of its subject's area, or light this
 * fraction of what the camera sees, */
#define MIN_EMITTING_FRACTION 0.25
#define MIN_LIT_FRACTION 0.4
/* so that white would have this luminance. Authors see an emission of 1 cd/m2 as white. */
#define MIN_LIT_CD_M2 0.003

/* Where less of the light at the visible points can come from the sky, the view is indoors. */
#define MIN_SKY_FRACTION 0.03
/* What the lamp gives there: enough to hold its own beside a window. */
#define INDOOR_LUX 3000

typedef struct visible_points {
    size_t count;
    model_hit hits[MAX_POINTS];
} visible_points;

static void find_visible_points(const lambert_scene *scene, visible_points *points) {
    const size_t stride = 97; /* prime to VIEW_RAYS, so that any first few rays cover the picture */
    points->count = 0;
    for (size_t i = 0; i < VIEW_RAYS && points->count < MAX_POINTS; i++)
        points->count += model_cast_from(scene, scene->cameras, i * stride % VIEW_RAYS, VIEW_RAYS,
                                         &points->hits[points->count]);
}

static double sky_fraction(const lambert_scene *scene, const visible_points *points) {
    uint64_t random = 0;
    double escaped = 0;
    model_hit hit;
    for (size_t i = 0; i < points->count * SKY_RAYS; i++) {
        const model_hit *from = &points->hits[i / SKY_RAYS];
        escaped +=
            !model_cast(scene, from->position, draw_cosine(from->normal, &random), false, &hit);
    }
    return points->count > 0 ? escaped / (double)(points->count * SKY_RAYS) : 1;
}

/* ---- The model's own emitters ---- */

typedef struct emitter_point {
    vec3 position, normal;
    bool is_two_sided;
} emitter_point;

typedef struct emitter_summary {
    double total_m2, subject_m2;
    double emitting_m2; /* of the subject: a glowing ground lights only undersides */
    double cd;          /* luminance times area */
    emitter_point points[EMITTER_POINTS]; /* drawn by luminance */
} emitter_summary;

/* The luminance of a point that is meant as a source. A glow under half its colour, or a tenth of
 * white, only adds to other light. */
static double source_luminance(const lambert_scene *scene, size_t triangle, double weight1,
                               double weight2) {
    surface_sample sample = surface_at(scene, triangle, weight1, weight2);
    bool is_source =
        vec_largest(sample.emission) >= greater(vec_largest(sample.reflectance), 0.2) / 2;
    return is_source ? luminance(sample.emission) * sample.opacity : 0;
}

static const scene_material *material_of(const lambert_scene *scene, size_t triangle) {
    return &scene->materials[scene->triangles[triangle].material];
}

static bool is_of_subject(const lambert_scene *scene, size_t triangle) {
    bool is_within = true;
    for (int i = 0; i < 3; i++)
        is_within &= box_holds(subject_with_margin(scene), scene_corner(scene, triangle, i));
    return is_within;
}

/* Draws a point of a triangle that stands for `area_m2`, and keeps it by reservoir sampling. */
static void draw_emitter_point(const lambert_scene *scene, size_t triangle, double area_m2,
                               uint64_t *random, emitter_summary *emitters) {
    double root = sqrt(next_random(random)), aside = next_random(random);
    double cd = area_m2 * source_luminance(scene, triangle, root * (1 - aside), root * aside);
    emitters->cd += cd;
    emitters->emitting_m2 += cd > 0 && is_of_subject(scene, triangle) ? area_m2 : 0;
    for (size_t i = 0; i < EMITTER_POINTS; i++)
        if (next_random(random) * emitters->cd < cd)
            emitters->points[i] =
                (emitter_point){scene_point_on(scene, triangle, root * (1 - aside), root * aside),
                                vec_unit(scene_area_vector(scene, triangle)),
                                material_of(scene, triangle)->emits_both_sides};
}

static void summarise_emitters(const lambert_scene *scene, emitter_summary *emitters) {
    double glowing_m2 = 0, owed = 0.5;
    *emitters = (emitter_summary){0};
    for (size_t i = 0; i < scene->triangle_count; i++) {
        double area_m2 = vec_length(scene_area_vector(scene, i));
        emitters->total_m2 += area_m2;
        emitters->subject_m2 += is_of_subject(scene, i) ? area_m2 : 0;
        glowing_m2 += vec_largest(material_of(scene, i)->emission) > 0 ? area_m2 : 0;
    }
    uint64_t random = 0;
    for (size_t i = 0; i < scene->triangle_count && glowing_m2 > 0; i++) {
        if (vec_largest(material_of(scene, i)->emission) > 0)
            owed += EMITTER_DRAWS * vec_length(scene_area_vector(scene, i)) / glowing_m2;
        size_t count = (size_t)owed;
        owed -= (double)count;
        for (size_t k = 0; k < count; k++)
            draw_emitter_point(scene, i, glowing_m2 / EMITTER_DRAWS, &random, emitters);
    }
}

static double direct_lux(const lambert_scene *scene, const emitter_summary *emitters,
                         const model_hit *at) {
    double sum = 0;
    for (const emitter_point *e = emitters->points; e < emitters->points + EMITTER_POINTS; e++) {
        vec3 offset = vec_sub(e->position, at->position), direction = vec_unit(offset);
        double sent = -vec_dot(direction, e->normal), taken = vec_dot(direction, at->normal);
        sent = e->is_two_sided ? fabs(sent) : sent;
        if (sent > 0 && taken > 0 &&
            !ray_is_blocked(scene, at->position, direction, 0.99 * vec_length(offset)))
            sum += sent * taken / vec_dot(offset, offset);
    }
    return sum * emitters->cd / EMITTER_POINTS;
}

static bool lights_itself(const lambert_scene *scene, const visible_points *points,
                          bool is_indoors) {
    emitter_summary emitters;
    summarise_emitters(scene, &emitters);
    if (emitters.cd == 0 || emitters.emitting_m2 > MIN_EMITTING_FRACTION * emitters.subject_m2)
        return emitters.cd > 0;
    /* Indoors no light is lost, however indirect it is. */
    if (is_indoors && emitters.cd >= MIN_LIT_CD_M2 * emitters.total_m2)
        return true;
    double lit = 0;
    for (const model_hit *at = points->hits; at < points->hits + points->count; at++)
        lit += direct_lux(scene, &emitters, at) >= PI * MIN_LIT_CD_M2;
    return lit > MIN_LIT_FRACTION * (double)points->count;
}

/* ---- Default lights ---- */

/* A sun behind the camera's left shoulder, so that the sides in view differ and shadows show. */
static vec3 default_sun_direction(const lambert_scene *scene) {
    const double elevation = radians(50), azimuth = radians(65);
    vec3 right = scene->cameras[0].right;
    vec3 level =
        vec_madd(vec_scale(vec_cross(right, scene->up), cos(azimuth)), right, -sin(azimuth));
    return vec_madd(vec_scale(level, cos(elevation)), scene->up, sin(elevation));
}

/* Adds a hazy day, whose sky is strong enough to show detail in the shade. */
static lambert_status add_daylight(scene_builder *builder) {
    static const struct {
        key_id key;
        vec3 numbers;
    } defaults[] = {
        {SUN_ILLUMINANCE, {50000, 50000, 50000}},
        {SUN_COLOR, {1, 0.94, 0.85}},
        {SKY_MODEL, {SKY_UNIFORM, SKY_UNIFORM, SKY_UNIFORM}},
        {SKY_ILLUMINANCE, {25000, 25000, 25000}},
        {SKY_COLOR, {0.75, 0.86, 1}},
    };
    scene_config *config = builder->scene->config;
    for (size_t i = 0; i < COUNT_OF(defaults); i++) {
        section_kind kind = key_specs[defaults[i].key].section;
        config_section *section = config_first(config, kind);
        if (!section)
            TRY(config_add_section(config, kind, "", (config_place){0}, &section, builder->error));
        TRY(bare_store(builder, section, defaults[i].key, defaults[i].numbers));
    }
    return LAMBERT_OK;
}

/* Moves a point along a direction, by a fraction of the free distance. */
static vec3 advance(const lambert_scene *scene, vec3 point, vec3 direction, double fraction) {
    model_hit hit;
    return model_cast(scene, point, direction, false, &hit)
               ? vec_madd(point, direction, fraction * hit.distance_m)
               : point;
}

/* Hangs a lamp ahead of the camera and towards the sun. Under a wide dome it then acts as the sun.
 */
static lambert_status add_lamp(scene_builder *builder, const visible_points *points) {
    const lambert_scene *scene = builder->scene;
    vec3 position = advance(scene, scene->cameras->position, scene->cameras->forward, 0.3);
    position = advance(scene, position, default_sun_direction(scene), 0.3);
    double log_sum = 0;
    for (const model_hit *at = points->hits; at < points->hits + points->count; at++)
        log_sum += log(vec_length(vec_sub(at->position, position)));
    double distance_m = exp(log_sum / (double)points->count);
    double cd = lesser(INDOOR_LUX * distance_m * distance_m, MAX_MAGNITUDE);
    config_section *section;
    TRY(config_add_section(scene->config, SECTION_LIGHT, "lamp", (config_place){0}, &section,
                           builder->error));
    TRY(bare_store(builder, section, LIGHT_POSITION, position));
    TRY(bare_store(builder, section, LIGHT_INTENSITY, (vec3){cd, cd, cd}));
    TRY(bare_store(builder, section, LIGHT_RADIUS, vec_scale((vec3){1, 1, 1}, distance_m / 20)));
    TRY(lights_build(builder));
    return lights_mount(builder);
}

static lambert_status add_default_lights(scene_builder *builder) {
    lambert_scene *scene = builder->scene;
    visible_points points;
    find_visible_points(scene, &points);
    bool is_indoors = sky_fraction(scene, &points) < MIN_SKY_FRACTION;
    if (lights_itself(scene, &points, is_indoors))
        return LAMBERT_OK;
    /* With a sun that was asked for, or with sensors, the question is how much daylight gets in. */
    bool wants_lamp = is_indoors && !config_first(scene->config, SECTION_SUN) &&
                      scene->sensor_count == 0 && scene->light_count == 0;
    scene->has_default_daylight = true;
    TRY(add_daylight(builder));
    return wants_lamp ? add_lamp(builder, &points) : LAMBERT_OK;
}

lambert_status bare_add_lights(scene_builder *builder, bool has_lamps) {
    /* A setting of the sun adjusts the default daylight; one of sky or weather replaces it. */
    scene_config *config = builder->scene->config;
    if (!has_lamps && !config_first(config, SECTION_SKY) && !builder->scene->weather)
        TRY(add_default_lights(builder));
    config_section *sun = config_first(config, SECTION_SUN);
    if (!sun || config_given(sun, SUN_TIME) || vec_largest(config_vector(sun, SUN_DIRECTION)) > 0)
        return LAMBERT_OK;
    key_value direction = {.numbers = default_sun_direction(builder->scene)};
    return config_store(config, sun, SUN_DIRECTION, direction, sun->place, builder->error);
}

double scene_glow_gain(const lambert_scene *scene) {
    /* Brighter emitters than this were given in real units. */
    const double max_relative_cd_m2 = 16;
    double brightest = max_relative_cd_m2;
    for (size_t i = 0; i < scene->material_count && scene->has_default_daylight; i++)
        brightest = greater(brightest, vec_largest(scene->materials[i].emission));
    double white = luminance(scene->sun.illuminance) / (2 * PI) + luminance(scene->sky.zenith);
    return scene->has_default_daylight ? greater(white * max_relative_cd_m2 / brightest, 1) : 1;
}
