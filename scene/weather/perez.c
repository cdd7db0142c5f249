/* The efficacies are those of Perez, Ineichen, Seals, Michalsky and Stewart, Solar Energy 44(5),
 * 1990, and the sky is that of Perez, Seals and Michalsky, Solar Energy 50(3), 1993. The limits on
 * brightness and the fixed amount of water follow Radiance, so that results can be compared. */
#include "scene/weather/perez.h"

#define SOLAR_CONSTANT_W_M2 1367.0
#define WATER_CM 2.0 /* precipitable; a file's dew point would change a year by under 1 % */

typedef struct clearness_bin {
    double from;                  /* the least clearness */
    double diffuse[4], direct[4]; /* of the efficacies */
    double a[4], b[4], c[4], d[4], e[4];
} clearness_bin;

/* clang-format off */
static const clearness_bin bins[] = {
    {1,     {97.24, -0.46, 12.00, -8.91},   {57.20, -4.55, -2.98, 117.12},
     {1.3525, -0.2576, -0.2690, -1.4366},   {-0.7670, 0.0007, 1.2734, -0.1233},
     {2.8000, 0.6004, 1.2375, 1.0000},      {1.8734, 0.6297, 0.9738, 0.2809},
     {0.0356, -0.1246, -0.5718, 0.9938}},
    {1.065, {107.22, 1.15, 0.59, -3.95},    {98.99, -3.46, -1.21, 12.38},
     {-1.2219, -0.7730, 1.4148, 1.1016},    {-0.2054, 0.0367, -3.9128, 0.9156},
     {6.9750, 0.1774, 6.4477, -0.1239},     {-1.5798, -0.5081, -1.7812, 0.1080},
     {0.2624, 0.0672, -0.2190, -0.4285}},
    {1.23,  {104.97, 2.96, -5.53, -8.77},   {109.83, -4.90, -1.71, -8.81},
     {-1.1000, -0.2515, 0.8952, 0.0156},    {0.2782, -0.1812, -4.5000, 1.1766},
     {24.7219, -13.0812, -37.7000, 34.8438}, {-5.0000, 1.5218, 3.9229, -2.6204},
     {-0.0156, 0.1597, 0.4199, -0.5562}},
    {1.5,   {102.39, 5.59, -13.95, -13.90}, {110.34, -5.84, -1.99, -4.56},
     {-0.5484, -0.6654, -0.2672, 0.7117},   {0.7234, -0.6219, -5.6812, 2.6297},
     {33.3389, -18.3000, -62.2500, 52.0781}, {-3.5000, 0.0016, 1.1477, 0.1062},
     {0.4659, -0.3296, -0.0876, -0.0329}},
    {1.95,  {100.71, 5.94, -22.75, -23.74}, {106.36, -3.97, -1.75, -6.16},
     {-0.6000, -0.3566, -2.5000, 2.3250},   {0.2937, 0.0496, -5.6812, 1.8415},
     {21.0000, -4.7656, -21.5906, 7.2492},  {-3.5000, -0.1554, 1.4062, 0.3988},
     {0.0032, 0.0766, -0.0656, -0.1294}},
    {2.8,   {106.42, 3.83, -36.15, -28.83}, {107.19, -1.25, -1.51, -26.73},
     {-1.0156, -0.3670, 1.0078, 1.4051},    {0.2875, -0.5328, -3.8500, 3.3750},
     {14.0000, -0.9999, -7.1406, 7.5469},   {-3.4000, -0.1078, -1.0750, 1.5702},
     {-0.0672, 0.4016, 0.3017, -0.4844}},
    {4.5,   {141.88, 1.90, -53.24, -14.03}, {105.75, 0.77, -1.26, -34.44},
     {-1.0000, 0.0211, 0.5025, -0.5119},    {-0.3000, 0.1922, 0.7023, -1.6317},
     {19.0000, -5.0000, 1.2438, -1.9094},   {-4.0000, 0.0250, 0.3844, 0.2656},
     {1.0468, -0.3788, -2.4517, 1.4656}},
    {6.2,   {152.23, 0.35, -45.27, -7.98},  {101.18, 1.58, -1.10, -8.29},
     {-1.0500, 0.0289, 0.4260, 0.3590},     {-0.3250, 0.1156, 0.7781, 0.0025},
     {31.0625, -14.5000, -46.1148, 55.3750}, {-7.2312, 0.4050, 13.3500, 0.6234},
     {1.5000, -0.6426, 1.8564, 0.5636}},
};
/* clang-format on */

typedef struct sky_condition {
    double zenith; /* the sun's zenith angle in radians, at most a right angle */
    double brightness;
    const clearness_bin *bin;
} sky_condition;

/* Spencer's series for the inverse square of the earth's distance from the sun. */
static double extraterrestrial_w_m2(int day_of_year) {
    double t = 2 * PI * (day_of_year - 1) / 365;
    return SOLAR_CONSTANT_W_M2 * (1.00011 + 0.034221 * cos(t) + 0.00128 * sin(t) +
                                  0.000719 * cos(2 * t) + 0.000077 * sin(2 * t));
}

/* Kasten's formula. */
static double air_mass(double zenith) {
    return 1 / (cos(zenith) + 0.15 * pow(93.885 - degrees(zenith), -1.253));
}

static sky_condition condition_of(const weather_step *step, double sun_height) {
    double zenith = acos(clamp(sun_height, 0, 1));
    double clearness = 1 + step->direct_w_m2 / greater(step->diffuse_w_m2, 1e-9) /
                               (1 + 1.041 * zenith * zenith * zenith);
    double brightness =
        step->diffuse_w_m2 * air_mass(zenith) / extraterrestrial_w_m2(step->day_of_year);
    const clearness_bin *bin = &bins[sizeof bins / sizeof *bins - 1];
    while (clearness < bin->from)
        bin--;
    return (sky_condition){zenith, clamp(brightness, 0.01, 0.6), bin};
}

/* ---- Efficacies, in lm/W ---- */

static double diffuse_efficacy(sky_condition sky) {
    const double *k = sky.bin->diffuse;
    return k[0] + k[1] * WATER_CM + k[2] * cos(sky.zenith) + k[3] * log(sky.brightness);
}

static double direct_efficacy(sky_condition sky) {
    const double *k = sky.bin->direct;
    return greater(
        k[0] + k[1] * WATER_CM + k[2] * exp(5.73 * sky.zenith - 5) + k[3] * sky.brightness, 0);
}

/* ---- The sky's luminance ---- */

static double coefficient(const double k[4], sky_condition sky) {
    return k[0] + k[1] * sky.zenith + sky.brightness * (k[2] + k[3] * sky.zenith);
}

static void set_coefficients(weather_step *step, sky_condition sky) {
    const clearness_bin *bin = sky.bin;
    if (bin->from > 1 && bin->from < 2.8)
        sky.brightness = greater(sky.brightness, 0.2);
    step->a = coefficient(bin->a, sky);
    step->b = coefficient(bin->b, sky);
    step->c = coefficient(bin->c, sky);
    step->d = coefficient(bin->d, sky);
    step->e = coefficient(bin->e, sky);
    if (bin == bins) {
        const double *c = bin->c, *d = bin->d;
        step->c = exp(pow(sky.brightness * (c[0] + c[1] * sky.zenith), c[2])) - c[3];
        step->d = -exp(sky.brightness * (d[0] + d[1] * sky.zenith)) + d[2] + sky.brightness * d[3];
    }
    /* Outside the skies that the model was fitted to, a term may turn negative or grow without
     * bound. That term is left out. */
    if (step->b >= 0 || step->a * exp(step->b) <= -1)
        step->a = step->b = 0;
    if (step->c < 0 || step->d >= 0)
        step->c = step->d = 0;
}

void perez_from_irradiance(weather_step *step, double sun_height) {
    sky_condition sky = condition_of(step, sun_height);
    step->direct_lux = step->direct_w_m2 * direct_efficacy(sky);
    step->diffuse_lux = step->diffuse_w_m2 * diffuse_efficacy(sky);
    if (step->diffuse_lux > 0)
        set_coefficients(step, sky);
}

/* The efficacies depend only weakly on the W/m2, so a fixed-point iteration finds both. */
void perez_from_illuminance(weather_step *step, double sun_height) {
    enum { ITERATIONS = 6 };
    const double least_lm_w = 10; /* the model gives 0 for a sun on the horizon */
    double direct_lm_w = 100, diffuse_lm_w = 120;
    sky_condition sky;
    for (int i = 0; i < ITERATIONS; i++) {
        step->direct_w_m2 = lesser(step->direct_lux / direct_lm_w, MAX_SUNLIGHT_W_M2);
        step->diffuse_w_m2 = step->diffuse_lux / diffuse_lm_w;
        sky = condition_of(step, sun_height);
        direct_lm_w = greater(direct_efficacy(sky), least_lm_w);
        diffuse_lm_w = diffuse_efficacy(sky);
    }
    if (step->diffuse_lux > 0)
        set_coefficients(step, sky);
}
