/* What a thin pane does to a ray. scene/glass.c has the same on the host. */

static inline __global const glazing *glazing_of(const world *w, uint triangle) {
    return &w->textures[w->attributes[triangle].material].glass;
}

static inline bool is_glass(const world *w, uint triangle) {
    return HAS(FEATURE_GLASS) && glazing_of(w, triangle)->index > 0;
}

typedef struct pane_shares {
    float3 passed, reflected;
} pane_shares;

/* Fresnel's equations for each polarisation, with all reflections between the two surfaces. */
SHARED pane_shares pane_at(const world *w, uint triangle, float3 direction) {
    __global const glazing *g = glazing_of(w, triangle);
    float cosine = fabs(dot(unit(direction), unpack(w->attributes[triangle].normal)));
    cosine = LESSER(GREATER(cosine, 1e-4F), 1.0F);
    float inside = sqrt(1 - (1 - square(cosine)) / square(g->index));
    float s = square((cosine - g->index * inside) / (cosine + g->index * inside));
    float p = square((inside - g->index * cosine) / (inside + g->index * cosine));
    float3 t = exp(-unpack(g->depth) / inside);
    float3 passed_s = square(1 - s) * t / (1 - square(s) * t * t);
    float3 passed_p = square(1 - p) * t / (1 - square(p) * t * t);
    float3 passed = LESSER(0.5F * unpack(g->gain) * (passed_s + passed_p), (float3)(1));
    float3 reflected = 0.5F * (s + p + t * (s * passed_s + p * passed_p));
    return (pane_shares){passed, LESSER(reflected, 1 - passed)};
}

/* How far along a ray, in lengths of its direction, a surface still coincides with a triangle. */
static inline float coincidence(const world *w, uint triangle, float3 direction, float distance) {
    __global const triangle_attributes *f = w->attributes + triangle;
    return 0.5F * f->ray_offset / (fabs(dot(unpack(f->normal), direction)) + FLT_MIN) +
           8 * FLT_EPSILON * distance;
}
