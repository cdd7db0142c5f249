/* Renders the pictures of pictures.txt and compares them with their path-traced references. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "image/image.h"
#include "tests/app/program.h"
#include "tests/reference/reference.h"

#define FOLDER SOURCE_DIR "/tests/regression/"

enum { MAX_PICTURES = 32, PATH_BYTES = 4096 };

/* The accuracy promised for a picture, in percent: of its mean pixel, of 95 % of its pixels, and of
 * its sum. */
static const double MEAN_LIMIT = 2, P95_LIMIT = 6, SUM_LIMIT = 2;

/* The 95th percentile of normal noise's magnitude, over its mean. */
static const double NOISE_P95_PER_MEAN = 2.46;

typedef struct picture {
    char name[64], scene[256], width[8], height[8], stride[8], noise_percent[16], quality[16],
        section[64];
} picture;

static size_t read_pictures(picture pictures[MAX_PICTURES]) {
    char text[TEXT_BYTES], *rest;
    read_text(FOLDER "pictures.txt", text);
    size_t count = 0;
    for (char *line = strtok_r(text, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest)) {
        if (line[0] == '#')
            continue;
        assert_true(count < MAX_PICTURES);
        picture *p = &pictures[count++];
        assert_int_equal(sscanf(line, "%63s %255s %7[0-9]x%7s %7s %*s %15s %15s %63[^\n]", p->name,
                                p->scene, p->width, p->height, p->stride, p->noise_percent,
                                p->quality, p->section),
                         8);
    }
    return count;
}

static void render(const picture *p, const char *output) {
    char scene[PATH_BYTES], width[96], height[96];
    snprintf(scene, sizeof scene, SOURCE_DIR "/%s", p->scene);
    snprintf(width, sizeof width, "%s.width=%s", p->section, p->width);
    snprintf(height, sizeof height, "%s.height=%s", p->section, p->height);
    const char *blank = strrchr(p->section, ' ');
    outcome result = RUN_ON_DEVICE("render", scene, "--quality", p->quality, "--camera",
                                   blank ? blank + 1 : p->section, "--set", width, "--set", height,
                                   "--output", output);
    assert_status(&result, 0);
}

/* Reduces a file to the pixels that a reference with that stride holds. */
static void subsample(const char *path, size_t stride) {
    lambert_error error;
    lambert_image *whole = NULL, *sparse = NULL;
    assert_ok(lambert_image_load(path, &whole, &error));
    assert_ok(image_create(whole->width / stride, whole->height / stride, &sparse, &error));
    for (size_t i = 0; i < sparse->width * sparse->height; i++) {
        size_t x = reference_pixel(i % sparse->width, stride),
               y = reference_pixel(i / sparse->width, stride);
        memcpy(&sparse->pixels[3 * i], &whole->pixels[3 * (y * whole->width + x)],
               3 * sizeof(float));
    }
    assert_ok(lambert_image_save(sparse, path, &error));
    lambert_image_destroy(&sparse);
    lambert_image_destroy(&whole);
}

/* Whether a pixel and one of its four neighbours differ by a factor of two in some channel. */
static bool is_near_edge(const lambert_image *image, size_t x, size_t y) {
    if (x == 0 || y == 0 || x + 1 == image->width || y + 1 == image->height)
        return false;
    const float *pixel = &image->pixels[3 * (y * image->width + x)];
    const float *neighbours[] = {pixel - 3, pixel + 3, pixel - 3 * image->width,
                                 pixel + 3 * image->width};
    for (size_t i = 0; i < 3 * COUNT_OF(neighbours); i++) {
        float own = pixel[i % 3], other = neighbours[i / 3][i % 3];
        if (own > 2 * other || other > 2 * own)
            return true;
    }
    return false;
}

/* The mean error of the pixels near the reference's edges. Light that is upsampled across edges
 * spoils too few pixels to show clearly in the mean of all. */
static double edge_error_percent(const char *path, const char *reference_path) {
    lambert_error error;
    lambert_image *image = NULL, *reference = NULL;
    assert_ok(lambert_image_load(path, &image, &error));
    assert_ok(lambert_image_load(reference_path, &reference, &error));
    size_t count = reference->width * reference->height, near_count = 0;
    for (size_t i = 0; i < count; i++)
        if (is_near_edge(reference, i % reference->width, i / reference->width))
            near_count++;
        else
            memcpy(&image->pixels[3 * i], &reference->pixels[3 * i], 3 * sizeof(float));
    lambert_difference difference;
    assert_ok(lambert_image_compare(image, reference, &difference, NULL, &error));
    lambert_image_destroy(&reference);
    lambert_image_destroy(&image);
    return difference.mean_percent * (double)count / (double)near_count;
}

/* The engine's error and the reference's noise are independent, so their squares add. The noise
 * all but vanishes from the sum. */
static void matches_its_reference(void **state) {
    const picture *p = *state;
    char image[96], map[96], tolerance[16], reference[PATH_BYTES], folder[PATH_BYTES];
    snprintf(image, sizeof image, "%s.exr", p->name);
    snprintf(map, sizeof map, "%s-difference.png", p->name);
    double noise = strtod(p->noise_percent, NULL);
    double p95_limit = hypot(P95_LIMIT, NOISE_P95_PER_MEAN * noise);
    snprintf(tolerance, sizeof tolerance, "%.2f", hypot(MEAN_LIMIT, noise));
    snprintf(reference, sizeof reference, FOLDER "references/%s.exr", p->name);
    render(p, image);
    size_t stride = strtoul(p->stride, NULL, 10);
    subsample(image, stride);
    outcome result =
        RUN("compare", image, reference, "--tolerance", tolerance, "--diff", map, "--json");
    if (result.status != 1)
        assert_status(&result, 0);

    cJSON *found = cJSON_Parse(result.out);
    double sum_percent = number_in(found, "energy_percent");
    double p95_percent = number_in(found, "p95_percent");
    print_message("%s: mean %.2f %% of %s, p95 %.2f %% of %.2f, sum %.2f %% of %g\n", p->name,
                  number_in(found, "mean_percent"), tolerance, p95_percent, p95_limit, sum_percent,
                  SUM_LIMIT);
    cJSON_Delete(found);
    bool keeps_edges = true;
    if (stride > 1) {
        double edge_percent = edge_error_percent(image, reference);
        print_message("%s: mean near edges %.2f %% of %s\n", p->name, edge_percent, tolerance);
        keeps_edges = edge_percent <= hypot(MEAN_LIMIT, noise);
    }
    if (result.status == 1 || !keeps_edges || p95_percent > p95_limit || sum_percent > SUM_LIMIT)
        fail_msg("see %s/%s. If the scene has changed, run scripts/refresh-references %s",
                 getcwd(folder, sizeof folder), map, p->name);
}

static void every_example_has_a_picture(void **state) {
    (void)state;
    char list[TEXT_BYTES];
    read_text(FOLDER "pictures.txt", list);
    glob_t examples;
    assert_int_equal(chdir(SOURCE_DIR), 0); /* the folder's name may hold glob characters */
    assert_int_equal(glob("configs/*.ini", 0, NULL, &examples), 0);
    for (size_t i = 0; i < examples.gl_pathc; i++)
        if (strcmp(examples.gl_pathv[i], "configs/kiln.ini") != 0) /* unlit; see tests/heat */
            assert_contains(list, examples.gl_pathv[i]);
    globfree(&examples);
}

int main(void) {
    picture pictures[MAX_PICTURES];
    struct CMUnitTest tests[MAX_PICTURES + 1];
    size_t count = read_pictures(pictures);
    for (size_t i = 0; i < count; i++)
        tests[i] = (struct CMUnitTest){.name = pictures[i].name,
                                       .test_func = matches_its_reference,
                                       .initial_state = &pictures[i]};
    /* Last, since it leaves the test's folder. */
    tests[count++] = (struct CMUnitTest)cmocka_unit_test(every_example_has_a_picture);
    return _cmocka_run_group_tests("pictures", tests, count, NULL, NULL);
}
