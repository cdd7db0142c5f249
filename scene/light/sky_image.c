#include "scene/light/sky_image.h"

#include "base/paths.h"
#include "base/threads.h"
#include "image/exposure.h"
#include "scene/config/keys.h"

/* A cell is then 0.35 degrees wide: less than the sun, and so finer than any shadow. */
enum { MAX_COLUMNS = 1024, MAX_ROWS = 512 };

/* ---- The projection ---- */

/* Through the centre of a pixel. */
static vec3 pixel_direction(size_t x, size_t y, size_t width, size_t height) {
    double bearing = 2 * PI * ((double)x + 0.5) / (double)width - PI;
    double polar = PI * ((double)y + 0.5) / (double)height;
    return (vec3){sin(polar) * cos(bearing), sin(polar) * sin(bearing), cos(polar)};
}

/* The solid angle of the band between two fractions of the picture's height. */
static double band_steradians(double top, double bottom) {
    return 2 * PI * (cos(PI * top) - cos(PI * bottom));
}

static double row_steradians(size_t row, size_t rows) {
    return band_steradians((double)row / (double)rows, (double)(row + 1) / (double)rows);
}

static vec3 color_of(const sky_cell *cell) {
    return (vec3){cell->color[0], cell->color[1], cell->color[2]};
}

vec3 sky_map_sun(const sky_map *map, vec3 up) {
    vec3 own = map->image->sun.direction;
    return vec_madd(vec_madd(vec_scale(map->centre, own.x), vec_cross(map->centre, up), own.y), up,
                    own.z);
}

vec3 sky_map_at(const sky_map *map, vec3 direction, vec3 up) {
    double rise = clamp(vec_dot(direction, up), -1, 1);
    if (!map->image || (map->has_ground && rise < 0))
        return (vec3){1, 1, 1};
    size_t columns = map->image->columns, rows = map->image->rows;
    double bearing =
        atan2(vec_dot(direction, vec_cross(map->centre, up)), vec_dot(direction, map->centre));
    size_t column = (size_t)((bearing / (2 * PI) + 0.5) * (double)columns) % columns;
    size_t row = min_size((size_t)(acos(rise) / PI * (double)rows), rows - 1);
    return color_of(&sky_map_table(map)->cells[row * columns + column]);
}

/* ---- The picture ---- */

enum { MANTISSA_BITS = 9, MAX_MANTISSA = 511, MAX_EXPONENT = 31 };

static uint32_t encode_texel(vec3 steps) {
    int exponent;
    frexp(vec_largest(steps) / (MAX_MANTISSA + 0.5), &exponent);
    uint32_t texel = (uint32_t)clamp(exponent, 0, MAX_EXPONENT);
    double scale = 1 / (double)(1U << texel);
    for (int axis = 2; axis >= 0; axis--)
        texel = texel << MANTISSA_BITS | (uint32_t)(vec_axis(steps, axis) * scale + 0.5);
    return texel;
}

/* Sets the mean and the texels, and gives the index of the brightest pixel. */
static lambert_status encode_picture(arena *owner, const lambert_image *picture, sky_image *sky,
                                     size_t *brightest, lambert_error *error) {
    size_t width = sky->width, count = width * sky->height;
    double peak = 0, peak_luminance = 0, sum = 0;
    for (size_t y = 0; y < sky->height; y++) {
        double row = 0;
        for (size_t i = y * width; i < (y + 1) * width; i++) {
            vec3 color = pixel_color(picture, i);
            if (vec_largest(color) > MAX_MAGNITUDE)
                return FAIL_IN_FILE(error, sky->path, 0,
                                    "the pixel in column %zu, row %zu is above %g cd/m2",
                                    i % width + 1, y + 1, MAX_MAGNITUDE);
            *brightest = luminance(color) > peak_luminance ? i : *brightest;
            peak_luminance = greater(peak_luminance, luminance(color));
            peak = greater(peak, vec_largest(color));
            row += luminance(color);
        }
        sum += row / (double)width * row_steradians(y, sky->height);
    }
    if (sum == 0)
        return FAIL_IN_FILE(error, sky->path, 0, "the picture is black");
    sky->mean_cd_m2 = sum / (4 * PI);
    double unit_cd_m2 = ldexp(peak / MAX_MANTISSA, -MAX_EXPONENT);
    sky->texel_unit = unit_cd_m2 / sky->mean_cd_m2;
    TRY(ALLOCATE_UNSET(owner, sky->texels, count, error));
    IN_PARALLEL(count)
    for (size_t i = 0; i < count; i++)
        sky->texels[i] = encode_texel(vec_scale(pixel_color(picture, i), 1 / unit_cd_m2));
    digest_add(&sky->digest, &sky->width, sizeof sky->width);
    digest_add(&sky->digest, picture->pixels, 3 * count * sizeof(float));
    return LAMBERT_OK;
}

/* ---- Tables ---- */

/* Guiding takes half of the rays. It pays if the mean square of the luminance is this many times
 * the square of the mean. */
#define GUIDED_CONTRAST 3

/* The integral of the picture over a cell, whose borders may cut through pixels. */
static vec3 integrate_cell(const lambert_image *picture, const sky_image *sky, size_t column,
                           size_t row) {
    size_t width = sky->width, height = sky->height, columns = sky->columns, rows = sky->rows;
    vec3 sum = {0};
    for (size_t y = row * height / rows; y * rows < (row + 1) * height; y++) {
        double top = (double)max_size(y * rows, row * height) / (double)(rows * height);
        double bottom =
            (double)min_size((y + 1) * rows, (row + 1) * height) / (double)(rows * height);
        double steradians = band_steradians(top, bottom) / (double)(columns * width);
        for (size_t x = column * width / columns; x * columns < (column + 1) * width; x++) {
            size_t overlap = min_size((x + 1) * columns, (column + 1) * width) -
                             max_size(x * columns, column * width);
            sum = vec_madd(sum, pixel_color(picture, y * width + x), (double)overlap * steradians);
        }
    }
    return sum;
}

/* Turns weights into a cumulative distribution, and returns their sum. */
static double accumulate(sky_cell *cells, size_t count) {
    double total = 0, sum = 0;
    for (size_t i = 0; i < count; i++)
        total += cells[i].cumulative;
    for (size_t i = 0; i < count && total > 0; i++)
        cells[i].cumulative = (float)((sum += cells[i].cumulative) / total);
    return total;
}

static void build_distribution(const sky_image *sky, sky_table *table) {
    size_t columns = sky->columns, rows = sky->rows;
    double mean = 0, mean_square = 0;
    for (size_t y = 0; y < rows; y++) {
        double fraction = row_steradians(y, rows) / (4 * PI * (double)columns);
        for (size_t i = y * columns; i < (y + 1) * columns; i++) {
            double value = luminance(color_of(&table->cells[i]));
            mean += fraction * value;
            mean_square += fraction * value * value;
        }
    }
    sky_cell *by_row = table->cells + rows * columns;
    for (size_t y = 0; y < rows; y++) {
        sky_cell *row = table->cells + y * columns;
        for (size_t x = 0; x < columns; x++)
            row[x].cumulative = (float)greater(luminance(color_of(&row[x])) - mean, 0);
        by_row[y].cumulative =
            (float)(accumulate(row, columns) * row_steradians(y, rows) / (double)columns);
    }
    table->mean = mean;
    table->excess = mean_square > GUIDED_CONTRAST * mean * mean ? accumulate(by_row, rows) : 0;
}

static lambert_status build_table(arena *owner, const lambert_image *picture, const sky_image *sky,
                                  sky_table *table, lambert_error *error) {
    TRY(ALLOCATE(owner, table->cells, sky_cell_count(sky), error));
    IN_PARALLEL(sky->width * sky->height)
    for (size_t y = 0; y < sky->rows; y++) {
        double scale = (double)sky->columns / row_steradians(y, sky->rows) / sky->mean_cd_m2;
        for (size_t x = 0; x < sky->columns; x++) {
            vec3 c = vec_scale(integrate_cell(picture, sky, x, y), scale);
            table->cells[y * sky->columns + x] =
                (sky_cell){.color = {(float)c.x, (float)c.y, (float)c.z}};
        }
    }
    build_distribution(sky, table);
    return LAMBERT_OK;
}

/* A cap of the sky gives level ground pi sin^2 of its radius, up to the horizon. */
static vec3 integrate_level_ground(const sky_image *sky) {
    vec3 sum = {0};
    for (size_t y = 0; 2 * y < sky->rows; y++) {
        double top = sin(PI * (double)y / (double)sky->rows);
        double bottom = sin(PI * lesser((double)(y + 1) / (double)sky->rows, 0.5));
        for (size_t x = 0; x < sky->columns; x++)
            sum = vec_madd(sum, color_of(&sky->whole.cells[y * sky->columns + x]),
                           PI * (bottom * bottom - top * top) / (double)sky->columns);
    }
    return sum;
}

/* ---- The sun ----
 * Around the brightest point, the light above that of a surrounding ring is the sun's. A source
 * that is wider than the ring leaves no such light. */

/* A wider source casts soft shadows, for which guided rays suffice. */
#define SUN_REACH_DEGREES 3

/* A sun with less of the sky's whole flux than this casts no visible shadow. */
#define LEAST_SUN_FRACTION 0.005

/* Light beyond this many radii of the disc is a halo, and stays in the sky. */
#define HALO_RADII 1.5

/* Each pixel stands for so many points a side, since the whole sun may lie in one. */
enum { PIXEL_POINTS = 4 };

/* The light above a luminance, in the pixels whose centres lie between two angles from an axis. */
typedef struct sky_region {
    vec3 axis;
    double inner, outer, ceiling;
} sky_region;

typedef struct region_sums {
    double peak;   /* luminance */
    vec3 flux;     /* by colour */
    vec3 vector;   /* luminous flux times its direction */
    double spread; /* luminous flux times its distance from the axis */
} region_sums;

static void add_pixel(const lambert_image *picture, size_t x, size_t y, vec3 color, vec3 axis,
                      region_sums *sums) {
    size_t columns = PIXEL_POINTS * picture->width, rows = PIXEL_POINTS * picture->height;
    for (size_t row = PIXEL_POINTS * y; row < PIXEL_POINTS * (y + 1); row++) {
        vec3 flux = vec_scale(color, row_steradians(row, rows) / (double)columns);
        for (size_t column = PIXEL_POINTS * x; column < PIXEL_POINTS * (x + 1); column++) {
            vec3 direction = pixel_direction(column, row, columns, rows);
            sums->flux = vec_add(sums->flux, flux);
            sums->vector = vec_madd(sums->vector, direction, luminance(flux));
            sums->spread += luminance(flux) * vec_length(vec_sub(direction, axis));
        }
    }
}

/* The rows of pixels that a region touches. */
static void find_rows(const lambert_image *picture, sky_region r, size_t *top, size_t *end) {
    double polar = acos(clamp(r.axis.z, -1, 1)), height = (double)picture->height;
    *top = (size_t)(greater(polar - r.outer, 0) / PI * height);
    *end = (size_t)ceil(lesser((polar + r.outer) / PI, 1) * height);
}

/* The fraction of a pixel's light that belongs to a region. */
static double fraction_in(const lambert_image *picture, sky_region r, size_t x, size_t y) {
    double value = luminance(pixel_color(picture, y * picture->width + x));
    if (value <= r.ceiling)
        return 0;
    vec3 direction = pixel_direction(x, y, picture->width, picture->height);
    double cosine = lesser(vec_dot(direction, r.axis), 1);
    return cosine > cos(r.outer) && cosine <= cos(r.inner) ? 1 - r.ceiling / value : 0;
}

static region_sums sum_region(const lambert_image *picture, sky_region r) {
    size_t width = picture->width, top, end;
    find_rows(picture, r, &top, &end);
    region_sums sums = {0};
    for (size_t i = top * width; i < end * width; i++) {
        double fraction = fraction_in(picture, r, i % width, i / width);
        if (fraction == 0)
            continue;
        vec3 color = pixel_color(picture, i);
        sums.peak = greater(sums.peak, luminance(color));
        add_pixel(picture, i % width, i / width, vec_scale(color, fraction), r.axis, &sums);
    }
    return sums;
}

/* A disc's light lies at 2/3 of its radius on average. */
static double disc_radius(region_sums sums) {
    return 1.5 * sums.spread / luminance(sums.flux);
}

/* Sets the sun's window to the pixels around a region: all columns if that holds a pole. */
static void frame_sun(const lambert_image *picture, sky_region r, sky_sun *sun) {
    double width = (double)picture->width, level = hypot(r.axis.x, r.axis.y);
    double half_turns = level > sin(r.outer) ? asin(sin(r.outer) / level) / (2 * PI) : 0.5;
    double middle_turns = atan2(r.axis.y, r.axis.x) / (2 * PI) + 0.5;
    size_t end;
    find_rows(picture, r, &sun->top, &end);
    sun->rows = end - sun->top;
    sun->left = (size_t)((1 + middle_turns - half_turns) * width) % picture->width;
    sun->columns = min_size((size_t)(2 * half_turns * width) + 2, picture->width);
}

/* Moves a region's light from the picture into the sun's cells. */
static lambert_status take_sun(arena *owner, lambert_image *picture, sky_region r, sky_image *sky,
                               lambert_error *error) {
    sky_sun *sun = &sky->sun;
    frame_sun(picture, r, sun);
    TRY(ALLOCATE(owner, sun->cells, sun_cell_count(sky), error));
    sky_cell *by_row = sun->cells + sun->rows * sun->columns;
    double half_diagonal = hypot(PI / (double)sky->width, PI / 2 / (double)sky->height);
    for (size_t y = sun->top; y < sun->top + sun->rows; y++) {
        sky_cell *row = sun->cells + (y - sun->top) * sun->columns;
        for (size_t column = 0; column < sun->columns; column++) {
            size_t x = (sun->left + column) % sky->width, i = y * sky->width + x;
            double fraction = fraction_in(picture, r, x, y);
            if (fraction == 0)
                continue;
            row[column].cumulative = (float)(fraction * luminance(pixel_color(picture, i)));
            for (size_t k = 3 * i; k < 3 * i + 3; k++)
                picture->pixels[k] = (float)(picture->pixels[k] * (1 - fraction));
            vec3 offset = vec_sub(pixel_direction(x, y, sky->width, sky->height), sun->direction);
            sun->extent = greater(vec_length(offset) + half_diagonal, sun->extent);
        }
        by_row[y - sun->top].cumulative =
            (float)(accumulate(row, sun->columns) * row_steradians(y, sky->height));
    }
    accumulate(by_row, sun->rows);
    return LAMBERT_OK;
}

/* Moves the sun out of the picture, if there is one. Its illuminance is the source's vector of
 * flux, which is right for any plane. */
static lambert_status extract_sun(arena *owner, lambert_image *picture, size_t brightest,
                                  sky_image *sky, lambert_error *error) {
    size_t width = picture->width, height = picture->height;
    double reach = radians(SUN_REACH_DEGREES);
    double pixel = PI / lesser((double)width / 2, (double)height);
    if (pixel > reach)
        return LAMBERT_OK;
    double half_peak = luminance(pixel_color(picture, brightest)) / 2;
    vec3 axis = pixel_direction(brightest % width, brightest / width, width, height);
    axis = vec_unit(sum_region(picture, (sky_region){axis, 0, 2 * reach, half_peak}).vector);
    double ceiling = sum_region(picture, (sky_region){axis, reach, 2 * reach, 0}).peak;

    sky_region core = {axis, 0, reach, ceiling};
    region_sums sums = sum_region(picture, core);
    if (ceiling > half_peak || luminance(sums.flux) < LEAST_SUN_FRACTION * 4 * PI * sky->mean_cd_m2)
        return LAMBERT_OK;
    core.outer = lesser(HALO_RADII * disc_radius(sums), reach);
    sums = sum_region(picture, core);
    if (sums.peak == 0)
        return LAMBERT_OK;
    double scale = vec_length(sums.vector) / luminance(sums.flux) / sky->mean_cd_m2;
    vec3 direction = vec_unit(sums.vector);
    sky->sun = (sky_sun){direction, vec_scale(sums.flux, scale),
                         core.outer + vec_length(vec_sub(direction, axis)) + 1.5 * pixel,
                         .radius = disc_radius(sums)};
    return take_sun(owner, picture, core, sky, error);
}

/* ---- Reading ---- */

static lambert_status prepare(arena *owner, lambert_image *picture, sky_image *sky,
                              lambert_error *error) {
    size_t brightest = 0;
    sky->width = picture->width;
    sky->height = picture->height;
    sky->columns = min_size(sky->width, MAX_COLUMNS);
    sky->rows = min_size(sky->height, MAX_ROWS);
    TRY(encode_picture(owner, picture, sky, &brightest, error));
    TRY(build_table(owner, picture, sky, &sky->whole, error));
    sky->level_illuminance = integrate_level_ground(sky);
    TRY(extract_sun(owner, picture, brightest, sky, error));
    sky->without_sun = sky->whole;
    return sky->sun.radius > 0 ? build_table(owner, picture, sky, &sky->without_sun, error)
                               : LAMBERT_OK;
}

lambert_status sky_image_read(arena *owner, const char *path, sky_image *sky,
                              lambert_error *error) {
    *sky = (sky_image){.path = path};
    if (!path_has_extension(path, ".hdr") && !path_has_extension(path, ".exr") &&
        !path_has_extension(path, ".pfm"))
        return FAIL_IN_FILE(error, path, 0,
                            "a sky needs a picture of high dynamic range: .hdr, .exr or .pfm");
    lambert_image *picture;
    TRY(lambert_image_load(path, &picture, error));
    lambert_status status = prepare(owner, picture, sky, error);
    lambert_image_destroy(&picture);
    return status;
}
