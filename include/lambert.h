/* lambert: a radiosity engine. It traces a scene once, then answers with every bounce of light.
 *
 *     lambert_error error;
 *     lambert_scene *scene = NULL;
 *     lambert_device *device = NULL;
 *     lambert_solution *solution = NULL;
 *     lambert_image *image = NULL;
 *     if (lambert_scene_load("room.ini", NULL, &scene, &error) ||
 *         lambert_device_open(NULL, &device, &error) ||
 *         lambert_solve(device, scene, NULL, &solution, &error) ||
 *         lambert_render(solution, NULL, &image, &error) ||
 *         lambert_image_save(image, "room.png", &error))
 *         fprintf(stderr, "%s\n", error.message);
 *     lambert_image_destroy(&image);
 *     lambert_solution_destroy(&solution);
 *     lambert_device_destroy(&device);
 *     lambert_scene_destroy(&scene);
 *
 * These rules hold throughout:
 * - Units are metres, lux and cd/m2; colours are linear sRGB.
 * - A function that can fail returns a status and, on failure, fills `error`. A pointer may be NULL
 *   only where that is said.
 * - Options start from their `_defaults` function, for which NULL also stands, and are borrowed for
 *   the call. Later releases add to their end, and go by `struct_size` to serve older programs.
 * - A destroy function takes the handle's address, accepts a NULL handle and leaves NULL behind.
 * - The library never prints or exits and keeps nothing between calls but in handles. A scene may
 *   be shared between threads; a device and its solutions belong to one thread at a time. */
#ifndef LAMBERT_H
#define LAMBERT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The library's version, such as "1.0.0". */
const char *lambert_version(void);

/* Releases a list or text that the library made. Accepts NULL. */
void lambert_free(void *memory);

/* Defines a `_defaults` function: all zeros, but for the struct's size in the caller's header. */
#define LAMBERT_DEFAULTS(type, function)                                                           \
    static inline type function(void) {                                                            \
        type options;                                                                              \
        memset(&options, 0, sizeof options);                                                       \
        options.struct_size = sizeof options;                                                      \
        return options;                                                                            \
    }

/* ---- Errors and messages ---- */

typedef enum lambert_status {
    LAMBERT_OK,
    LAMBERT_BAD_INPUT,     /* a file, setting or argument is wrong, or past a limit */
    LAMBERT_DEVICE_FAILED, /* no such device, or its driver reported an error */
    LAMBERT_OUT_OF_MEMORY, /* on the host or on the device */
    LAMBERT_WRITE_FAILED,  /* an output could not be written; an older file is left whole */
    LAMBERT_CANCELLED,     /* the listener asked to cancel */
} lambert_status;

typedef struct lambert_error {
    char message[4096]; /* "file:line: cause", or the kernel and the driver's log */
} lambert_error;

/* Callbacks for warnings, progress and cancellation, on the calling thread. Any may be NULL. */
typedef struct lambert_listener {
    void (*warning)(void *user, const char *message);
    void (*progress)(void *user, const char *stage, double fraction); /* of that stage, 0 to 1 */
    bool (*cancelled)(void *user); /* polled every few hundredths of a second of a device's work */
    void *user;
} lambert_listener;

/* ---- Scenes ---- */

typedef struct lambert_scene lambert_scene;

/* The largest magnitude of a frame number, as in the key "position@48". */
enum { LAMBERT_MAX_FRAME = 1000000000 };

typedef struct lambert_scene_options {
    size_t struct_size;
    const char *const *settings; /* "section.key=value"; overrides the file and earlier settings */
    size_t setting_count;
    bool needs_no_light; /* for view factors or heat: a dark scene gets no warning */
    lambert_listener listener;
} lambert_scene_options;

LAMBERT_DEFAULTS(lambert_scene_options, lambert_scene_defaults)

/* Reads an .ini scene or a bare model. FBX, 3DS and Collada are read by the child process
 * lambert-import, so the program may see SIGCHLD. */
lambert_status lambert_scene_load(const char *path, const lambert_scene_options *options,
                                  lambert_scene **scene, lambert_error *error);
void lambert_scene_destroy(lambert_scene **scene);

/* Triangles and sensors in memory, which the scene copies. Triangle i becomes face i + 1. */
typedef struct lambert_arrays {
    size_t struct_size;
    size_t vertex_count;
    const double *positions; /* x y z for each vertex */
    const double *normals;   /* x y z for each vertex, to shade pictures; or NULL */
    const double *uvs;       /* u v, from an image's top left corner; or NULL */
    size_t triangle_count;
    const uint32_t *corners;   /* three vertices a triangle, counter-clockwise from the front */
    const uint32_t *materials; /* each triangle's index into the names; NULL means all 0 */
    size_t material_count;
    const char *const *material_names; /* for settings such as "material oak.reflectance=0.3" */
    size_t sensor_count;
    const double *sensors; /* x y z nx ny nz a sensor; they precede those of settings */
} lambert_arrays;

LAMBERT_DEFAULTS(lambert_arrays, lambert_arrays_defaults)

/* Makes a scene without a scene file. The options' settings give all that `arrays` does not. */
lambert_status lambert_scene_create(const lambert_arrays *arrays,
                                    const lambert_scene_options *options, lambert_scene **scene,
                                    lambert_error *error);

size_t lambert_scene_sensor_count(const lambert_scene *scene);

/* A sensor's cell in the column `name` of its list, which lives as long as the scene; or NULL. */
const char *lambert_scene_sensor_name(const lambert_scene *scene, size_t index);

/* The path of each model, .mtl, buffer, image, luminaire, sensor list and weather file; NULL past
 * the last. */
const char *lambert_scene_file(const lambert_scene *scene, size_t index);

/* Finds a camera by name; NULL names the first. */
lambert_status lambert_scene_find_camera(const lambert_scene *scene, const char *name,
                                         size_t *camera, lambert_error *error);

/* Copies a scene with other lights, materials, daylight, weather, north, cameras or solver
 * settings. The copy shares the geometry, so it is quick to make, and either scene may be destroyed
 * first. An edit is a setting, or a minus and a section to remove: "-light desk". A removed section
 * that a later edit of the same call sets again starts empty, in its old place; a model's light
 * starts as the model has it. Names need no quotes. A setting without a frame ends its key's
 * animation. A material that the scene does not have is an error, and so is a key that the weather
 * replaces. */
lambert_status lambert_scene_edit(const lambert_scene *scene, const char *const *edits,
                                  size_t edit_count, lambert_scene **edited, lambert_error *error);

/* Writes an .ini that loads as this scene, with its settings and edits, and with `camera` first. It
 * never replaces the file that the scene was loaded from, or one that the scene names. A scene from
 * lambert_scene_create cannot be saved. */
lambert_status lambert_scene_save(const lambert_scene *scene, size_t camera, const char *path,
                                  lambert_error *error);

/* Reads the value in effect for "section.key": as given, from a model, or by default. A single
 * number fills all three elements, and so does a keyword's index in its list. False for names and
 * paths, for a missing section or unused material, and for a key that was not given if it has no
 * fixed default or its alternative was given. A sun placed by location and time does have a
 * direction, and its time is the seconds since 1970 in UTC, then the offset in seconds, then 0. */
bool lambert_scene_value(const lambert_scene *scene, const char *key, double value[3]);

/* The names in lambert_light and lambert_camera live as long as the scene. */
typedef struct lambert_light {
    const char *name;  /* of its section, which the lights of an array share */
    const char *group; /* the group that switches and dims it; or NULL */
    double position[3], direction[3];
    double c0[3];        /* a luminaire's C0 direction, across `direction`; else zero */
    double intensity[3]; /* cd on the axis, or at a luminaire's peak; tinted and dimmed */
    double cone_degrees; /* full width; 360 for a point light */
} lambert_light;

typedef struct lambert_camera {
    const char *name;
    double position[3], right[3], up[3], forward[3];
    double target_distance; /* along `forward`: to its target, else to the scene's middle */
    double fov_degrees;     /* vertical, or across a fisheye's circle */
    double view_height;     /* metres in view if the camera is orthographic; else 0 */
    size_t width, height;
} lambert_camera;

/* Describe the light or the camera number `index`; false past the last one. */
bool lambert_scene_light(const lambert_scene *scene, size_t index, lambert_light *light);
bool lambert_scene_camera(const lambert_scene *scene, size_t index, lambert_camera *camera);

/* One key of the scene file, for help texts. The strings are static. */
typedef struct lambert_key {
    const char *section, *name, *help;
    char accepts[96];     /* such as "1 or 3 numbers from 0 to below 1" */
    const char *fallback; /* the default as it would be typed, or NULL */
} lambert_key;

/* Describes key number `index`, in the order of the sections; false past the last one. */
bool lambert_scene_key(size_t index, lambert_key *key);

/* Makes the text of a commented scene file for a model. From the model's folder or the working one,
 * the file loads as the bare model does. Release the text with lambert_free. `listener` may be
 * NULL. */
lambert_status lambert_model_template(const char *path, const lambert_listener *listener,
                                      char **text, lambert_error *error);

/* ---- Checks ---- */

typedef struct lambert_material {
    const char *name;                            /* lives as long as the scene */
    double area_m2, reflectance[3], emission[3]; /* with each texture's mean, and any gloss */
    double transmittance[3];                     /* clear, at normal incidence, and diffuse */
} lambert_material;

/* One kind of fault in a scene. `where` and `position` are those of its first occurrence. */
typedef struct lambert_finding {
    const char *kind; /* static, such as "repeated_faces" */
    size_t count;
    double position[3];
    char where[320], advice[256];
} lambert_finding;

/* Estimates of the patches and device memory that lambert_stats will report. */
typedef struct lambert_cost {
    double patches, device_bytes;
} lambert_cost;

enum { LAMBERT_MAX_FINDINGS = 32 };

/* A check result: a summary of the scene, the estimated cost of a run, and the faults found. */
typedef struct lambert_checkup {
    double min[3], max[3];
    size_t triangles;
    size_t overlays; /* faces that lie in larger ones by design, as a rug does in a floor */
    lambert_cost render, measure; /* `measure` is zero without sensors */
    size_t material_count, finding_count;
    lambert_material *materials;
    lambert_finding findings[LAMBERT_MAX_FINDINGS];
} lambert_checkup;

/* Checks a scene, without a device. Release the result with lambert_free. */
lambert_status lambert_check(const lambert_scene *scene, lambert_checkup **checkup,
                             lambert_error *error);

/* ---- Devices ---- */

typedef struct lambert_device lambert_device;

typedef struct lambert_device_info {
    char name[256], platform[256], driver[128];
    const char *type; /* "cpu", "gpu" or "other" */
    unsigned number;  /* what lambert_device_open takes */
    unsigned compute_units;
    uint64_t memory_bytes, max_buffer_bytes;
    bool is_default;
} lambert_device_info;

/* Describes the first `capacity` OpenCL devices and counts all. Finding none is an error. */
lambert_status lambert_device_list(lambert_device_info *devices, size_t capacity, size_t *count,
                                   lambert_error *error);

/* `choice` is "cpu", "gpu", a number or part of a name; NULL takes the best GPU, else the CPU. */
lambert_status lambert_device_open(const char *choice, lambert_device **device,
                                   lambert_error *error);
void lambert_device_destroy(lambert_device **device);

const lambert_device_info *lambert_device_describe(const lambert_device *device);

/* A crew is a communicator, in MPI's terms: the ranks that share each job, on devices of one model.
 * All ranks make the same calls with the same scenes and get the same results, but only rank 0
 * writes baked models and reports. When a call fails in one rank, the others may wait for ever, and
 * the caller must end them. */
typedef struct lambert_crew {
    size_t struct_size;
    unsigned rank, size;
    unsigned seat; /* the local rank on this host; local ranks take like devices in turn */

    /* An all-gather in place, as by MPI_Allgatherv. Rank r supplies the elements from starts[r] to
     * before starts[r + 1]. False on failure. */
    bool (*gather)(void *user, void *elements, size_t element_bytes, const size_t *starts);
    void *user;
} lambert_crew;

LAMBERT_DEFAULTS(lambert_crew, lambert_crew_defaults)

/* As lambert_device_open, for one rank of a communicator. Previews cannot use such a device. */
lambert_status lambert_device_open_in_crew(const char *choice, const lambert_crew *crew,
                                           lambert_device **device, lambert_error *error);

/* ---- Solutions ---- */

typedef struct lambert_solution lambert_solution;

/* What a solve refines for. Patches are finest on the surfaces that the focus sees, directly or
 * through bounces, and coarser elsewhere. */
typedef enum lambert_focus {
    LAMBERT_FOCUS_ALL,
    LAMBERT_FOCUS_CAMERAS,
    LAMBERT_FOCUS_SENSORS,
    LAMBERT_FOCUS_SURFACES, /* every surface's front, for a bake or surface averages */
} lambert_focus;

typedef struct lambert_solve_options {
    size_t struct_size;
    lambert_focus focus;
    bool lit_once; /* the solution keeps a fifth less memory, but lambert_relight starts afresh */
    lambert_listener listener; /* kept by the solution, for measuring and rendering too */
    /* A folder that keeps the links (form factors) between runs; or NULL. It is created if need be,
     * and may be shared by several processes. Results are the same without it, so a failure to
     * write there is only a warning. */
    const char *cache_folder;
} lambert_solve_options;

LAMBERT_DEFAULTS(lambert_solve_options, lambert_solve_defaults)

/* Finds the light on every surface, and warns of those findings of lambert_check that change the
 * results in focus. The device must outlive the solution. */
lambert_status lambert_solve(lambert_device *device, const lambert_scene *scene,
                             const lambert_solve_options *options, lambert_solution **solution,
                             lambert_error *error);
void lambert_solution_destroy(lambert_solution **solution);

/* Makes `*solution` the solution of another scene, with the same options but no cache. Any scene
 * will do, but after an edit of a still's lights or materials the traced geometry is reused. An
 * edit that only dims, tints or switches sources casts no ray here: later calls find what they
 * need. If the call fails or is cancelled, the solution is destroyed. */
lambert_status lambert_relight(lambert_solution **solution, const lambert_scene *scene,
                               lambert_error *error);

/* Moves an animated scene's solution to a frame; a new solution is at the scene's own frame. What
 * is measured or rendered there does not depend on the frames before. A still scene never changes.
 */
lambert_status lambert_solution_seek(lambert_solution *solution, long frame, lambert_error *error);

typedef struct lambert_reading {
    const char *sensor; /* the name of its section; lives as long as the scene */
    double position[3], normal[3];
    double lux;
    bool buried; /* the sensor is inside a solid, such as a piece of furniture */

    /* The whole error of `lux`, as a bound that holds for 19 readings in 20. It is relative to at
     * least 1/300 of the mean reading. */
    float error_percent;
} lambert_reading;

/* Reads the scene's sensors, in order, into lambert_scene_sensor_count() readings. */
lambert_status lambert_measure(lambert_solution *solution, lambert_reading *readings,
                               lambert_error *error);

typedef struct lambert_share {
    double lux;           /* from one light, with its bounces */
    double error_percent; /* as in lambert_reading, for that light alone */
} lambert_share;

/* The matrix of sensors by lights. The lights are the [light] sections, the emitting materials, and
 * "sun", "sky" and "ground", as far as the scene has them. */
typedef struct lambert_shares {
    size_t light_count;
    const char **names;    /* by light */
    lambert_share *shares; /* light_count for each sensor, which add up to its reading */
} lambert_shares;

/* As lambert_measure, and gives each light's share; release `shares` with lambert_free. This takes
 * a solve for each light. Afterwards, lambert_relight and measuring cast no ray for an edit that
 * only dims, tints or switches those lights. That takes three solves for each light in a scene with
 * colours, which a solution that is `lit_once` saves. */
lambert_status lambert_measure_by_light(lambert_solution *solution, lambert_reading *readings,
                                        lambert_shares **shares, lambert_error *error);

/* A [sensors] section, or a zone: "office" stands for the grids "office/a" and "office/b". */
typedef struct lambert_grid {
    const char *name;     /* lives as long as the scene */
    size_t first, count;  /* its readings; a zone has none of its own */
    size_t columns, rows; /* its cells along edge1, which runs fastest, and edge2; 0 for a list */
    double corner[3], edge1[3], edge2[3];
} lambert_grid;

/* Describes grid number `index`: the sections in order, then the zones. False past the last one. */
bool lambert_scene_grid(const lambert_scene *scene, size_t index, lambert_grid *grid);

/* Statistics of a grid's points that are not inside solids; all zero if there are none. A zone's
 * mean is weighted by area. */
typedef struct lambert_summary {
    size_t points;
    double mean_lux, min_lux, max_lux;
    double uniformity; /* min over mean; 0 in the dark */
} lambert_summary;

/* Summarises grid number `grid`. `readings` are those of all the scene's sensors. */
lambert_summary lambert_summarize(const lambert_scene *scene, size_t grid,
                                  const lambert_reading *readings);

/* A bound on the error of that summary's mean: the mean of the readings' errors, weighted by their
 * light. Neighbours share their bias, so no part of the error is assumed to average out. */
double lambert_grid_error_percent(const lambert_scene *scene, size_t grid,
                                  const lambert_reading *readings);

typedef enum lambert_grouping {
    LAMBERT_BY_MATERIAL,
    LAMBERT_BY_OBJECT,
    LAMBERT_BY_FACE,
} lambert_grouping;

typedef struct lambert_surface {
    const char *name;         /* of a material, an object or a .vs3 face; lives with the scene */
    size_t face;              /* the number of a face, from 1; else 0 */
    double area_m2, mean_lux; /* of its front */
} lambert_surface;

/* Lists the surfaces that have some area, in the scene's order; release the list with lambert_free.
 * Solve with LAMBERT_FOCUS_SURFACES. A mean that misses the quality's promised error gets a
 * warning. */
lambert_status lambert_measure_surfaces(lambert_solution *solution, lambert_grouping by,
                                        lambert_surface **surfaces, size_t *count,
                                        lambert_error *error);

/* Further figures of a lambert_surface. */
typedef struct lambert_surface_detail {
    double back_mean_lux; /* of its back, over the same area */
    double error_percent; /* of `mean_lux`, as in lambert_reading */
} lambert_surface_detail;

/* As lambert_measure_surfaces, with a second list of the same length; release both. */
lambert_status lambert_measure_surface_details(lambert_solution *solution, lambert_grouping by,
                                               lambert_surface **surfaces,
                                               lambert_surface_detail **details, size_t *count,
                                               lambert_error *error);

/* The denominator of daylight factors: the sky's lux on open ground, at the current frame, with any
 * sun in its image. Negative if anything else gives light, or under the sky of a weather. */
double lambert_solution_sky_lux(const lambert_solution *solution);

typedef struct lambert_report_options {
    size_t struct_size;
    const lambert_reading *readings; /* from lambert_measure; may be NULL without sensors */
    const lambert_surface *surfaces; /* from lambert_measure_surfaces, for a table; or NULL */
    size_t surface_count;
    size_t camera; /* of the picture; from lambert_scene_find_camera */
    const lambert_surface_detail *surface_details; /* for more columns of that table; or NULL */
} lambert_report_options;

LAMBERT_DEFAULTS(lambert_report_options, lambert_report_defaults)

/* Writes a lighting report of the present frame, as one page of HTML that needs no other file. It
 * renders two pictures. */
lambert_status lambert_write_report(lambert_solution *solution,
                                    const lambert_report_options *options, const char *path,
                                    lambert_error *error);

typedef struct lambert_stage {
    const char *name; /* static */
    double seconds;   /* by the wall clock */
    uint64_t rays;
} lambert_stage;

enum { LAMBERT_MAX_STAGES = 32 };

typedef struct lambert_stats {
    uint64_t triangles, patches, links, sweeps;
    uint64_t probes; /* irradiance cache records of the last picture */
    double residual; /* bound on the relative error that the sweeps leave in a patch */
    double interactions_per_second; /* links followed, over the device's time in sweeps */
    uint64_t device_bytes;          /* at the peak */
    uint64_t link_bytes; /* with several ranks, both byte counts and the rays are one rank's */
    size_t stage_count;
    lambert_stage stages[LAMBERT_MAX_STAGES];
} lambert_stats;

/* The work done so far: solving, and any measuring and rendering since. */
lambert_stats lambert_solution_stats(const lambert_solution *solution);

/* The estimated error of the last picture or bake, or NaN before the first: a bound in percent that
 * holds for 19 in 20 pixels or texels of average noise. */
double lambert_solution_error_percent(const lambert_solution *solution);

/* ---- Pictures ---- */

typedef struct lambert_image lambert_image;

typedef enum lambert_show {
    LAMBERT_SHOW_LIT,
    LAMBERT_SHOW_DIRECT,      /* emission, and the light of lamps, sun and sky reflected once */
    LAMBERT_SHOW_INDIRECT,    /* lit less direct */
    LAMBERT_SHOW_PATCHES,     /* the solver's own values, constant over each patch */
    LAMBERT_SHOW_ILLUMINANCE, /* the light that falls on each surface, in lx instead of cd/m2 */
    LAMBERT_SHOW_LUMINANCE,   /* lit, without its colour */
} lambert_show;

typedef struct lambert_render_options {
    size_t struct_size;
    lambert_show show;
    size_t camera; /* from lambert_scene_find_camera */
} lambert_render_options;

LAMBERT_DEFAULTS(lambert_render_options, lambert_render_defaults)

lambert_status lambert_render(lambert_solution *solution, const lambert_render_options *options,
                              lambert_image **image, lambert_error *error);
void lambert_image_destroy(lambert_image **image);

/* An image's pixels: rows from the top, three floats a pixel, in cd/m2. The image owns them. */
const float *lambert_image_pixels(const lambert_image *image, size_t *width, size_t *height);

/* Saves an image. The extension chooses the format: .png and .jpg are exposed, white balanced and
 * tone mapped; .exr, .pfm and .hdr are not. A .png or .jpg of illuminance or luminance is in false
 * colour, with isolines and a legend. */
lambert_status lambert_image_save(const lambert_image *image, const char *path,
                                  lambert_error *error);

/* Loads an image, but not a JPEG. An .exr is read by the child process lambert-import. */
lambert_status lambert_image_load(const char *path, lambert_image **image, lambert_error *error);

/* Fails if lambert_image_save would not know the format: a check to make before a long render. */
lambert_status lambert_image_check_name(const char *path, lambert_error *error);

typedef struct lambert_difference {
    double mean_percent, p95_percent; /* of the pixels' relative errors */
    double energy_percent;            /* of the sum over the picture */
} lambert_difference;

/* Compares an image with a reference. `picture` receives a map of the errors, or may be NULL. */
lambert_status lambert_image_compare(const lambert_image *image, const lambert_image *reference,
                                     lambert_difference *difference, lambert_image **picture,
                                     lambert_error *error);

/* ---- A year of daylight ---- */

typedef struct lambert_year lambert_year;

typedef struct lambert_year_options {
    size_t struct_size;
    lambert_listener listener;
    /* As in lambert_solve_options, but for the daylight coefficients. They serve any weather and
     * any north. */
    const char *cache_folder;
    /* A .npy file for the lx of every sensor (rows) in every step of the weather; or NULL. Only
     * rank 0 writes it. */
    const char *hours_path;
} lambert_year_options;

LAMBERT_DEFAULTS(lambert_year_options, lambert_year_defaults)

/* Finds the daylight at the scene's sensors in each step of its [weather], and operates its
 * [blinds]. Lamps and emission are left out. The result does not need the device. */
lambert_status lambert_solve_year(lambert_device *device, const lambert_scene *scene,
                                  const lambert_year_options *options, lambert_year **year,
                                  lambert_error *error);
void lambert_year_destroy(lambert_year **year);

typedef struct lambert_year_metrics {
    /* Over the occupied hours, with blinds operated */
    double mean_lux;
    double da_percent, cda_percent;                        /* daylight autonomy, and continuous */
    double udi_low_percent, udi_percent, udi_high_percent; /* below 100 lx, to 3000 lx, above */

    double kwh_m2; /* the irradiation in all hours, with blinds operated */

    /* Without blinds */
    double sun_hours;         /* occupied ones with over 1000 lx straight from the sun */
    double median_lux;        /* of EN 17037's daylight hours */
    double equinox_sun_hours; /* in which the sun is in view on a cloudless 21 March */

    double error_percent;      /* of `mean_lux`, as in lambert_reading */
    double error_points;       /* the most by which that error moves one of the percentages */
    double hour_error_percent; /* the same bound as the first for one occupied step with sun */
} lambert_year_metrics;

typedef struct lambert_year_reading {
    const char *sensor; /* as in lambert_reading */
    double position[3], normal[3];
    bool buried;
    lambert_year_metrics metrics;
} lambert_year_reading;

/* The lambert_scene_sensor_count() readings, which the year owns. */
const lambert_year_reading *lambert_year_readings(const lambert_year *year);

/* Of a grid's points that are not inside solids, by area; all zero if there are none. */
typedef struct lambert_year_summary {
    size_t points;
    double area_m2;                                    /* 0 for a list of points */
    double sda_percent, sda_error_points, ase_percent; /* after IES LM-83 */
    int en17037_level;     /* 0 for none, then 1 to 3 for minimum, medium and high */
    bool is_level_certain; /* the error could not change it */
    lambert_year_metrics mean;
} lambert_year_summary;

/* Summarises the grid that has that number in lambert_scene_grid. */
lambert_year_summary lambert_year_summarize(const lambert_year *year, size_t grid);

lambert_stats lambert_year_stats(const lambert_year *year);

/* How one of the metrics is shown in false colour. */
typedef struct lambert_year_map {
    const char *name, *unit; /* static, in ASCII */
    double least, most;      /* the ends of a scale that suits the year's readings */
    double step;             /* between its ticks; 0 for a logarithmic scale */
} lambert_year_map;

enum { LAMBERT_YEAR_MAPS = 10 };

/* Describes the maps, in the order of the report's plans. */
lambert_status lambert_year_maps(const lambert_year *year, lambert_year_map maps[LAMBERT_YEAR_MAPS],
                                 lambert_error *error);

/* The metric that map number `index` shows; NaN past the last one. */
double lambert_year_map_value(const lambert_year_metrics *metrics, size_t index);

/* Writes a daylight report, as one page of HTML that needs no other file. Of several ranks, one
 * should call it. */
lambert_status lambert_write_year_report(const lambert_year *year, const char *path,
                                         lambert_error *error);

/* ---- Baking ---- */

typedef struct lambert_bake_options {
    size_t struct_size;
    const char *output;   /* a .glb: unlit, and exposed as the first camera's picture is */
    const char *lightmap; /* or NULL. An .exr in lx or a .png; the .glb then keeps its materials */
    lambert_show show;    /* lit or indirect */
    bool keep_uvs;        /* the models' second UV set is the atlas, instead of a new one */
    size_t size;          /* texels a side; 0 chooses a size for the scene */
} lambert_bake_options;

LAMBERT_DEFAULTS(lambert_bake_options, lambert_bake_defaults)

/* Writes the scene with its light baked in. Solve the scene with LAMBERT_FOCUS_SURFACES. */
lambert_status lambert_bake(lambert_solution *solution, const lambert_bake_options *options,
                            lambert_error *error);

/* As lambert_bake, but an .exr holds half floats. In rank 0, `scale` gets the lx of a texel whose
 * linear value is 1, which the .glb also has as "lightmapScale" in its "extras". */
lambert_status lambert_bake_scaled(lambert_solution *solution, const lambert_bake_options *options,
                                   double *scale, lambert_error *error);

/* Fails if the options do not suit the scene: a check to make before a long solve. */
lambert_status lambert_bake_check(const lambert_scene *scene, const lambert_bake_options *options,
                                  lambert_error *error);

typedef struct lambert_probe_options {
    size_t struct_size;
    const char *output; /* a file of JSON */
    lambert_show show;  /* lit or indirect */
    double spacing;     /* the most between two probes; 0 chooses one for the scene */
    bool skip_findings; /* gives no warnings about the scene, as after another solve of it */
    lambert_listener listener;
    const char *cache_folder; /* as in lambert_solve_options */
} lambert_probe_options;

LAMBERT_DEFAULTS(lambert_probe_options, lambert_probe_defaults)

/* Writes a grid of light probes, in the axes of a baked model. The scene is solved for them as for
 * sensors. That work is added to `stats`, unless it is NULL. */
lambert_status lambert_bake_probes(lambert_device *device, const lambert_scene *scene,
                                   const lambert_probe_options *options, lambert_stats *stats,
                                   lambert_error *error);

/* As lambert_bake_check. */
lambert_status lambert_bake_probes_check(const lambert_scene *scene,
                                         const lambert_probe_options *options,
                                         lambert_error *error);

/* ---- View factors ---- */

typedef struct lambert_factors lambert_factors;

typedef struct lambert_factor_options {
    size_t struct_size;
    lambert_grouping by;
    bool for_view3d; /* fail early on more surfaces than lambert_factors_save_view3d takes */
    lambert_listener listener;
} lambert_factor_options;

LAMBERT_DEFAULTS(lambert_factor_options, lambert_factor_defaults)

/* Finds the view factors: the fraction of the radiation leaving each surface's front that reaches
 * each other surface's front. The result needs neither the scene nor the device. */
lambert_status lambert_view_factors(lambert_device *device, const lambert_scene *scene,
                                    const lambert_factor_options *options,
                                    lambert_factors **factors, lambert_error *error);
void lambert_factors_destroy(lambert_factors **factors);

/* A radiating surface: a material, an object or a face, less what coincident faces cover. */
typedef struct lambert_radiator {
    const char *name; /* lives as long as the factors; NULL for a face without one */
    size_t face;      /* the number of a face, from 1; else 0 */
    double area_m2, emissivity;
    double centre[3], normal[3]; /* means by area; only a flat surface's normal has length 1 */
} lambert_radiator;

/* Lists the surfaces in the scene's order. Faces without area are included, and have no factors. */
const lambert_radiator *lambert_factors_surfaces(const lambert_factors *factors, size_t *count);

/* The columns after the surfaces' own: radiation lost to the sky, the ground and back sides. */
enum { LAMBERT_TO_SKY, LAMBERT_TO_GROUND, LAMBERT_TO_BACK, LAMBERT_LOSSES };

typedef struct lambert_factor {
    size_t to;
    double factor;
} lambert_factor;

/* Writes the non-zero factors from one surface, in order of column, and returns their number, which
 * is 0 if `from` is past the last surface. `row` needs room for every column, or is NULL. Several
 * threads may call this at once. */
size_t lambert_factors_row(const lambert_factors *factors, size_t from, lambert_factor *row);

/* The closure error: how far the rows were from adding up to 1 before they were adjusted. */
typedef struct lambert_closure {
    double worst, mean; /* the mean is weighted by area */
    size_t worst_surface;
} lambert_closure;

lambert_closure lambert_factors_closure(const lambert_factors *factors);

/* In these statistics, `patches` counts the surfaces and `links` their non-zero factors. */
lambert_stats lambert_factors_stats(const lambert_factors *factors);

/* Writes the text that View3D would. If the scene has a .vs3 file with `encl`, the rows add up to 1
 * without the last three columns; with `emit`, they hold Hottel's script F. */
lambert_status lambert_factors_save_view3d(const lambert_factors *factors, const char *path,
                                           lambert_error *error);

/* ---- Radiant heat ---- */

typedef struct lambert_heat lambert_heat;

typedef struct lambert_heat_options {
    size_t struct_size;
    bool only_sky_view; /* find only sky view factors, which need no temperatures */
    lambert_listener listener;
} lambert_heat_options;

LAMBERT_DEFAULTS(lambert_heat_options, lambert_heat_defaults)

/* Finds the steady exchange between grey, diffuse surfaces, from the materials' temperatures and
 * fluxes. The result needs neither the scene nor the device. */
lambert_status lambert_solve_heat(lambert_device *device, const lambert_scene *scene,
                                  const lambert_heat_options *options, lambert_heat **heat,
                                  lambert_error *error);
void lambert_heat_destroy(lambert_heat **heat);

/* `name`, `face` and `area_m2` are as in lambert_radiator. */
typedef struct lambert_heat_surface {
    const char *name; /* lives as long as the heat result */
    size_t face;
    double area_m2;
    double temperature_k; /* the mean by area; NaN if no known temperature reaches the surface */
    double heat_flow_w;   /* positive is heat lost */
} lambert_heat_surface;

/* Lists the surfaces as lambert_factors_surfaces does. Release the list with lambert_free. */
lambert_status lambert_heat_surfaces(const lambert_heat *heat, lambert_grouping by,
                                     lambert_heat_surface **surfaces, size_t *count,
                                     lambert_error *error);

/* Lists the error of each of those surfaces' flows, as in lambert_reading; release the list with
 * lambert_free. The solve has warned if a material misses the quality's promised error. `listener`,
 * which may be NULL, is warned of objects and faces that do. */
lambert_status lambert_heat_errors(const lambert_heat *heat, lambert_grouping by,
                                   const lambert_listener *listener, double **percents,
                                   lambert_error *error);

/* The energy balance. lost_w - gained_w - to_surroundings_w is the solver's residual. */
typedef struct lambert_balance {
    double lost_w, gained_w; /* by the materials that lose heat, and by those that gain it */
    double to_surroundings_w;
} lambert_balance;

lambert_balance lambert_heat_balance(const lambert_heat *heat);
lambert_stats lambert_heat_stats(const lambert_heat *heat);

/* Temperature in kelvin, the heat flux that leaves in W/m2, and the fraction of a front's view that
 * is sky. */
typedef enum lambert_thermal {
    LAMBERT_TEMPERATURE,
    LAMBERT_HEAT_FLUX,
    LAMBERT_SKY_VIEW,
} lambert_thermal;

/* Renders a picture whose pixels hold `quantity`. A .png shows it in false colour. */
lambert_status lambert_heat_render(const lambert_heat *heat, size_t camera,
                                   lambert_thermal quantity, lambert_image **image,
                                   lambert_error *error);

/* Writes the front sides' patches with every lambert_thermal quantity, in VTK's legacy format. */
lambert_status lambert_heat_save_vtk(const lambert_heat *heat, const char *path,
                                     lambert_error *error);

/* ---- Previews ----
 * A preview follows a scene while it is edited. Each step does the most urgent piece of work: a
 * quick frame after a change, then ever better ones, and last the picture of lambert_render. */

typedef struct lambert_preview lambert_preview;

/* A spot is a surface hit: the point on a surface that a frame shows at some pixel. */
typedef struct lambert_spot {
    double position[3], normal[3]; /* the normal is that of the side in view */
    double seen_from[3];
    double lux;           /* an estimate; see lambert_preview_measure */
    const char *material; /* lives as long as the frame */
} lambert_spot;

typedef struct lambert_preview_options {
    size_t struct_size;
    size_t camera;
    lambert_show show;          /* illuminance and luminance are shown in false colour */
    bool moving;                /* more changes are coming: make only quick frames */
    bool hold_exposure;         /* freeze the automatic exposure and the false colours' range */
    bool sensors;               /* frames carry readings, up to LAMBERT_MAX_PREVIEW_SENSORS */
    double frame_seconds;       /* what a quick frame should take; 0 stands for 0.045 */
    const lambert_spot *traced; /* shows what the patch there gathers from; or NULL */
} lambert_preview_options;

enum { LAMBERT_MAX_PREVIEW_SENSORS = 100000 };

LAMBERT_DEFAULTS(lambert_preview_options, lambert_preview_defaults)

/* The far end of one of a patch's links. Links that reach the sky are left out. */
typedef struct lambert_link {
    double position[3];
    double lux; /* the illuminance that the link brings */
} lambert_link;

enum { LAMBERT_LEGEND_COLORS = 256 };

/* A picture for the screen. It needs neither preview nor scene, and may go to another thread. */
typedef struct lambert_frame {
    size_t width, height;       /* a quick frame may have fewer pixels than its camera */
    const uint32_t *pixels;     /* rows from the top, sRGB, 0xffRRGGBB */
    const lambert_image *image; /* of a finished frame, what lambert_render gave; else NULL */
    double exposure_stops;      /* the camera's `exposure` at which a render is as bright */

    /* LAMBERT_LEGEND_COLORS false colours, on a logarithmic scale from `least_lux` to `most_lux`
     * (or cd/m2). They are the picture's, or else its readings'; NULL if it has neither. */
    const uint32_t *legend;
    double least_lux, most_lux;

    size_t link_count; /* of the traced patch */
    const lambert_link *links;

    const lambert_scene *scene; /* the scene shown; lives as long as the frame */
    /* The readings of all the scene's sensors; NULL unless asked for, and in the first few frames.
     * They are estimates until the preview is idle, and then measured as by lambert_measure. */
    const lambert_reading *readings;
    bool is_measured;
    double sky_lux; /* as lambert_solution_sky_lux */
} lambert_frame;

void lambert_frame_destroy(lambert_frame **shown);

/* Finds the surface hit at a pixel. `x` and `y` run from 0 to 1, from the top left corner. False
 * where there is no surface. */
bool lambert_frame_pick(const lambert_frame *frame, double x, double y, lambert_spot *spot);

/* The device must outlive the preview. `listener` is kept, and may be NULL. Only the long steps
 * report progress and can be cancelled. */
lambert_status lambert_preview_create(lambert_device *device, const lambert_listener *listener,
                                      lambert_preview **preview, lambert_error *error);
void lambert_preview_destroy(lambert_preview **preview);

/* Sets `made` to a new frame, or to NULL if the step made none. `idle` tells that further steps
 * would do nothing until the scene or the options change. Any scene may be passed, and is borrowed
 * for the call; what it has in common with the last one is reused. A preview may go on after a step
 * was cancelled or failed. */
lambert_status lambert_preview_step(lambert_preview *preview, const lambert_scene *scene,
                                    const lambert_preview_options *options, lambert_frame **made,
                                    bool *idle, lambert_error *error);

/* Measures the lux at a surface hit as a sensor would. Until the last change is solved in full, the
 * result is spot->lux. */
lambert_status lambert_preview_measure(lambert_preview *preview, const lambert_spot *spot,
                                       double *lux, lambert_error *error);

/* Times and rays add up over all steps; the other statistics are those of the last step. */
lambert_stats lambert_preview_stats(const lambert_preview *preview);

/* ---- Files ---- */

/* Replaces a file atomically, so that a failure leaves the old one whole. */
lambert_status lambert_write_file(const char *path, const void *bytes, size_t size,
                                  lambert_error *error);

/* Likewise writes a matrix, which is given row by row, in NumPy's .npy format. */
lambert_status lambert_write_matrix(const char *path, const float *values, size_t rows,
                                    size_t columns, lambert_error *error);

#undef LAMBERT_DEFAULTS

#ifdef __cplusplus
}
#endif
#endif
