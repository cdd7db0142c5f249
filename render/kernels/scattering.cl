/* How a path of reflections scatters or ends at one hit. It ends on the solution: where its image
 * is sharp, on an irradiance cache of what the reflections show, and where it is blurred, on the
 * patches. */

typedef struct path_tracer {
    view view;
    reflection_options options;
    __global const smooth_triangle *smooth;
    __global const patch *patches;
    __global const float4 *direct;    /* lx, by patch */
    irradiance_cache sampled, bounce; /* of the reflected G-buffer */

    /* A survey follows only the middle of each narrow lobe, to find where records are needed. */
    bool is_survey;
} path_tracer;

#define PATH_TRACER_ARGS                                                                           \
    WORLD_ARGS, INPUT(smooth_triangle, smooth), INPUT(patch, patches), INPUT(float4, direct),      \
        CACHE_ARGS(sampled), CACHE_ARGS(bounce), view v, reflection_options options
#define PATH_TRACER v, options, smooth, patches, direct, CACHE(sampled), CACHE(bounce)

/* The roughest scattering that a ray has had. */
typedef enum ray_kind { CAMERA_RAY, MIRRORED_RAY, GLOSSY_RAY, DIFFUSE_RAY } ray_kind;

/* A ray that is yet to be cast. */
typedef struct branch {
    float3 origin, direction, weight;
    ray_cone pixel, blur; /* the pixel's footprint, and what the lobes add to it */
    ray_kind kind;
    bool is_first_glossy; /* whether its length tells how much a glossy surface blurs */
    uint sum;             /* of the pixel's, that takes its light */
    uint direct, sky;     /* 1 if the picture shows that light at the ray's end, else 0 */

    /* For multiple importance sampling of emitters: where the ray was drawn, and its density. */
    shading_point from;
    float density; /* 0 from a mirror */
} branch;

#define MAX_BRANCHES 4
#define MAX_PATH_HITS 48

/* A pixel sums the light of its glossy surfaces, to be filtered, apart from all other light. */
#define SHARP_SUM GLOSSY_SURFACES

typedef struct glossy_surface {
    lobe_guide guide; /* of its first sample */
    float3 geometric_normal, normals, albedo;
    float inverse_distance;
    uint material, count;
} glossy_surface;

/* The samples of one pixel. */
typedef struct pixel_paths {
    float2 at;
    float sample_width; /* the fraction of the pixel's width that a sample stands for */
    uint index, seed;   /* of the present sample in the picture's lattice, and the lattice's */
    branch branches[MAX_BRANCHES];
    uint branch_count, hit_count;
    bool has_space;
    float3 light[SHARP_SUM + 1];
    glossy_surface surfaces[GLOSSY_SURFACES];

    uint cached_surface; /* of the last lookup in the caches, which samples share */
    float3 cached_normal;
    float4 cached_lux;

    gbuffer_sample brightest; /* of a survey, with its cd/m2 as the importance */
} pixel_paths;

static inline void begin_pixel(pixel_paths *p, float2 at, uint samples) {
    p->at = at;
    p->sample_width = rsqrt((float)samples);
    p->index = p->seed = 0;
    for (uint i = 0; i <= SHARP_SUM; i++)
        p->light[i] = 0;
    for (uint i = 0; i < GLOSSY_SURFACES; i++)
        p->surfaces[i] = (glossy_surface){0};
    p->has_space = false;
    p->cached_surface = NONE;
    p->brightest.importance = 0;
}

/* A branch's hit. */
typedef struct path_vertex {
    surface_hit hit;
    shading_point point;
    cell cell;
    specular_lobe lobe;
    float curvature; /* 1/m */
    bool is_sharp;   /* the ray's footprint is narrower than the patches there */
} path_vertex;

static inline void add_light(pixel_paths *p, const branch *b, float3 luminance) {
    p->light[b->sum] += b->weight * luminance;
}

static inline bool can_branch(const pixel_paths *p) {
    return p->branch_count < MAX_BRANCHES && p->hit_count < MAX_PATH_HITS;
}

/* Numbers for one use at the present hit. Only the first glossy one is stratified: the same lattice
 * at a later hit would follow from it, in every pixel alike. */
static inline float2 path_numbers(const pixel_paths *p, bool is_stratified, uint use) {
    uint seed = reseed(p->seed, use);
    return is_stratified ? lattice(p->index, seed)
                         : random2(reseed(reseed(seed, p->index), p->hit_count));
}

/* ---- The diffuse lobes at a hit ---- */

/* A ray reads clusters up to this fraction of its footprint wide. */
#define CLUSTER_FRACTION 0.25F

/* A glossy path of less weight reads a patch as it is, even one that is too near or too wide. */
#define STRONG_WEIGHT 0.1F

/* The light of a patch that the picture shows. */
static inline float3 shown_light(const world *w, const path_tracer *t, const branch *b,
                                 uint patch) {
    float3 all = w->illuminance[patch].xyz;
    if (b->direct == t->options.indirect)
        return b->direct ? all : 0;
    float3 direct = t->direct[patch].xyz;
    return b->direct ? direct : GREATER(all - direct, (float3)(0));
}

/* Bilinear between the centres of the four nearest cells. A wall may run through a split cell, so
 * those are left out. */
static inline float3 interpolated_light(const world *w, const path_tracer *t, const branch *b,
                                        const surface_hit *s, cell own) {
    float2 aside = clamp(own.within, 0.0F, 1.0F) - 0.5F;
    float4 sum = 0;
    for (int i = 0; i < 4; i++) {
        float2 is_next = (float2)(i % 2, i / 2), weights = fabs(1 - is_next - fabs(aside));
        uint entry = w->cells[cell_beside(w, *s, own, is_next * (sign(aside) - aside)).index];
        if (!(entry & CELL_SPLIT))
            sum += (float4)(shown_light(w, t, b, entry), 1) * (weights.x * weights.y + 1e-6F);
    }
    return sum.xyz / sum.w;
}

/* The illuminance of the patches at a hit, filtered over the ray's footprint. The fourth component
 * is 0 if there is no patch, or only one that light leaks through. */
OUT_OF_LINE float4 read_patches(world *w, const path_tracer *t, const branch *b,
                                const surface_hit *s, cell c) {
    uint node = find_patch(w, s, c);
    if (node == NONE)
        return 0;
    float is_sound = !(t->options.past_fine && t->patches[node].is_fine);
    float width = b->pixel.width + b->blur.width;
    if (width < c.size && (b->kind != GLOSSY_RAY || largest(b->weight) > STRONG_WEIGHT) &&
        !(w->cells[c.index] & CELL_SPLIT))
        return (float4)(interpolated_light(w, t, b, s, c), is_sound);
    while (b->direct == t->options.indirect &&
           w->parent_links[node].parent_width < CLUSTER_FRACTION * width)
        node = w->parent_links[node].parent;
    return (float4)(shown_light(w, t, b, node), is_sound);
}

/* The illuminance that the caches hold for a hit. The fourth component is 0 if they do not serve
 * it. */
static inline float4 read_reflected_caches(const world *w, const path_tracer *t, pixel_paths *p,
                                           const branch *b, const path_vertex *v) {
    uint surface = surface_id(w, v->hit.side);
    if (surface == p->cached_surface && dot(v->point.normal, p->cached_normal) > MEMOIZED_COSINE)
        return p->cached_lux;
    float4 sum = (float4)(0, 0, 0, t->options.has_records);
    for (uint is_sampled = !t->options.has_bounce;
         is_sampled <= t->options.has_sampled && sum.w > 0; is_sampled++) {
        cache_fit f = interpolate(is_sampled ? t->sampled : t->bounce, &t->view, p->at, &v->point,
                                  b->pixel.width);
        sum = (float4)(sum.xyz + f.lux, f.interpolation_weight >= MIN_CACHE_WEIGHT);
    }
    p->cached_surface = surface;
    p->cached_normal = v->point.normal;
    return p->cached_lux = sum;
}

/* Paths of less weight end where there is no patch. */
#define MIN_PATH_WEIGHT 0.002F

/* Takes exact direct light at a hit, and goes on with a cosine-distributed ray. */
static inline void scatter_diffusely(world *w, const path_tracer *t, pixel_paths *p, branch b,
                                     const path_vertex *v, float3 reflectance) {
    float2 u = path_numbers(p, false, 0);
    b.weight *= reflectance;
    if (b.direct)
        add_light(p, &b, M_1_PI_F * sample_sources(w, &v->point, ~0U, u, whole_tree(0), u));
    b.origin = v->point.position;
    b.direction = above_surface(&v->point, cosine_direction(v->point.normal, u));
    b.blur = (ray_cone){0, 1};
    b.kind = DIFFUSE_RAY;
    b.sky = b.direct;
    b.direct = t->options.indirect;
    p->branches[p->branch_count++] = b;
}

/* A strong reflection needs records all the more where the patches tell nothing. */
static inline void note_survey_hit(pixel_paths *p, const branch *b, const path_vertex *v,
                                   float3 reflectance, float3 lux) {
    float brightness = M_1_PI_F * largest(b->weight * reflectance * lux);
    if (brightness == 0 && largest(b->weight) > STRONG_WEIGHT)
        brightness = 1e30F;
    if (v->is_sharp && brightness > p->brightest.importance)
        p->brightest =
            (gbuffer_sample){oriented_point_of(&v->point), 0, b->pixel.width, brightness};
}

/* Adds the light of a hit's patch, for a diffuse lobe. */
static inline void end_on_patches(world *w, const path_tracer *t, pixel_paths *p, const branch *b,
                                  const path_vertex *v, float3 reflectance) {
    float weight = largest(b->weight * reflectance);
    if (weight <= 0)
        return;
    bool may_scatter = !t->is_survey && weight > MIN_PATH_WEIGHT && can_branch(p);
    bool is_near =
        b->kind == GLOSSY_RAY && v->hit.distance < v->cell.size && weight > STRONG_WEIGHT;
    float4 lux = may_scatter && is_near ? 0 : read_patches(w, t, b, &v->hit, v->cell);
    if (may_scatter && lux.w == 0)
        scatter_diffusely(w, t, p, *b, v, reflectance);
    else
        add_light(p, b, M_1_PI_F * reflectance * lux.xyz);
    if (t->is_survey && (b->kind != CAMERA_RAY || is_glass(w, v->hit.side / 2)))
        note_survey_hit(p, b, v, reflectance, lux.xyz);
}

/* ---- The specular lobe at a hit ---- */

/* Samples are of one surface if their normals and views are this close, and their planes within a
 * pixel. */
#define SAME_SURFACE_COSINE 0.9F
#define SAME_VIEW_COSINE 0.995F

static inline bool is_same_surface(const glossy_surface *s, uint material, const path_vertex *v,
                                   float pixel_width) {
    return s->material == material &&
           dot(unpack(s->guide.to_viewer), v->lobe.to_viewer) > SAME_VIEW_COSINE &&
           dot(s->geometric_normal, v->hit.normal) > SAME_SURFACE_COSINE &&
           fabs(dot(v->point.position - unpack(s->guide.position), v->hit.normal)) < pixel_width;
}

/* Counts a branch's first glossy hit towards one of the pixel's surfaces, and returns that. The
 * last one takes all that the others do not. */
static inline uint add_glossy_sample(const world *w, pixel_paths *p, const branch *b,
                                     const path_vertex *v) {
    const specular_lobe *s = &v->lobe;
    uint material = w->attributes[v->hit.side / 2].material, i = 0;
    while (i + 1 < GLOSSY_SURFACES && p->surfaces[i].count > 0 &&
           !is_same_surface(p->surfaces + i, material, v, b->pixel.width))
        i++;
    glossy_surface *own = p->surfaces + i;
    if (own->count++ == 0) {
        own->guide = (lobe_guide){pack(v->point.position), pack(s->normal), pack(s->to_viewer),
                                  s->bsdf.alpha};
        own->geometric_normal = v->hit.normal;
        own->material = material;
    }
    own->normals += s->normal;
    own->albedo += b->weight * (fresnel(&s->bsdf, dot(s->normal, s->to_viewer)) + 1e-4F);
    return i;
}

/* Picks the portals and lights of the space of a pixel's first glossy hit. */
static inline void enter_space_once(world *w, const path_tracer *t, pixel_paths *p,
                                    const surface_hit *s) {
    if (p->has_space || w->setup->space_count < 2)
        return;
    uint patch = any_patch_of(w, find_cell(w, s));
    enter_space(w, patch == NONE ? 0 : t->patches[patch].space);
    p->has_space = true;
}

/* Queues a ray that a lobe reflects. `density` is the lobe's own for that direction. */
static inline void push_reflection(pixel_paths *p, const branch *b, const path_vertex *v,
                                   float3 direction, float3 weight, float density) {
    if (!(largest(weight) > 0) || !can_branch(p))
        return;
    branch *next = p->branches + p->branch_count++;
    *next = *b;
    next->origin = v->point.position;
    next->direction = above_surface(&v->point, direction);
    next->weight *= weight;
    next->pixel.spread = reflected_spread(b->pixel, v->curvature);
    next->blur.spread = reflected_spread(b->blur, v->curvature) + 2 * v->lobe.bsdf.alpha;
    next->kind = v->lobe.is_mirror ? MIRRORED_RAY : GLOSSY_RAY;
    next->from = v->point;
    next->density = density;
}

/* A guided ray brings about pi times the lobe's density of the pixel's reflection, since guiding
 * follows the light. Russian roulette spares most of those that would bring less than this. */
#define MIN_GUIDED_FRACTION 0.05F

/* Adds a lobe's sampled highlights, and goes on with a ray that is drawn from it. A first glossy
 * lobe also sends a ray to the portals or a sky's bright spots, which its tails would seldom hit.
 * The power heuristic divides the light between the two. */
static inline void scatter_specularly(world *w, const path_tracer *t, pixel_paths *p, branch b,
                                      const path_vertex *v) {
    const specular_lobe *s = &v->lobe;
    bool is_first = b.kind != GLOSSY_RAY && !s->is_mirror && !t->is_survey;
    if (is_first) {
        b.sum = add_glossy_sample(w, p, &b, v);
        enter_space_once(w, t, p, &v->hit);
    }
    if (b.direct && !t->is_survey)
        add_light(p, &b, sample_highlights(w, s, &v->point, path_numbers(p, is_first, 1)));
    guiding_distribution guide;
    guiding_at(w, &v->point,
               is_first && p->branch_count + 1 < MAX_BRANCHES ? t->options.guiding : 0, &guide);
    if (guide.any) {
        float3 direction = guided_direction(w, &v->point, &guide, path_numbers(p, true, 4));
        float own = guided_density(w, &v->point, &guide, direction);
        float density = lobe_density(s, direction);
        float survival = LESSER(M_PI_F * density / MIN_GUIDED_FRACTION, 1.0F);
        if (path_numbers(p, false, 5).x < survival)
            push_reflection(
                p, &b, v, direction,
                specular_response(&s->bsdf, s->normal, s->to_viewer, direction) *
                    (dot(s->normal, direction) / (survival * (own + square(density) / own))),
                density);
    }
    bsdf drawn = s->bsdf;
    drawn.alpha = t->is_survey ? 0 : drawn.alpha;
    float3 weight;
    float3 direction =
        sample_specular(&drawn, s->normal, s->to_viewer, path_numbers(p, is_first, 2), &weight);
    float density = s->is_mirror || t->is_survey ? 0 : lobe_density(s, direction);
    if (guide.any)
        weight /= 1 + square(guided_density(w, &v->point, &guide, direction) / density);
    b.is_first_glossy = is_first;
    push_reflection(p, &b, v, direction, weight, density);
}

/* A lobe is followed in part from this weight for each radian of blur, and wholly from twice that.
 * A narrower blur than the least shows no greater contrast. */
#define FOLLOWED_WEIGHT 0.02F
#define MIN_BLUR_SPREAD 0.1F

/* A wider lobe blurs all but its nearest surroundings, and so needs no records. */
#define MAX_SURVEYED_ALPHA 0.08F

/* The fraction of a lobe that a path follows; the rest counts as diffuse. The direction of a faint
 * and blurred reflection does not show, but its rays would cost as much as any, and add noise. */
static inline float followed_fraction(const path_tracer *t, const pixel_paths *p, const branch *b,
                                      const specular_lobe *s, float3 albedo) {
    float weight = largest(b->weight * albedo);
    if (!can_branch(p) || b->kind == DIFFUSE_RAY ||
        (t->is_survey && s->bsdf.alpha > MAX_SURVEYED_ALPHA))
        return 0;
    float spread = GREATER(b->blur.spread + 2 * s->bsdf.alpha, MIN_BLUR_SPREAD);
    return b->kind == CAMERA_RAY ? 1 : saturate(weight / (FOLLOWED_WEIGHT * spread) - 1);
}
