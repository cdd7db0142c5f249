/* The surface model on the device, against a quadrature of its definition in double precision. */
#include "scene/material/surface.h"
#include "tests/kernels/fixture.h"
#include "tests/material_model.h"

#include <stdio.h>

#define BSDF_FEATURES (FEATURE_TEXTURES | FEATURE_SPECULAR | FEATURE_TRANSLUCENCY)

enum { SAMPLES = 1 << 13 };

static const float cosines[] = {0.002F, 0.02F, 0.07F, 0.15F, 0.3F, 0.5F, 0.75F, 0.93F, 1};

typedef struct albedos {
    float4 reflected, transmitted, sampled, integrated;
} albedos;

static const albedos *find_albedos(fixture *f, uint samples) {
    const geometry *g = &f->simulation.geometry;
    device_buffer *found = UPLOAD(f, float4, 4 * COUNT_OF(cosines), NULL);
    device_launch launch = ray_launch(g, "expose_bsdf", COUNT_OF(cosines), 1);
    launch.features = BSDF_FEATURES;
    LAUNCH_ARGS(&launch, g->materials, UPLOAD(f, float, COUNT_OF(cosines), cosines),
                VALUE(uint, samples), found);
    run_exposed(f, &launch);
    return (const albedos *)DOWNLOAD(f, float4, 4 * COUNT_OF(cosines), found);
}

static const albedos *albedos_of(fixture *f, const char *members, uint32_t first, uint32_t second) {
    write_material_model(members, first, second);
    upload_file(f, "model.gltf");
    return find_albedos(f, SAMPLES);
}

static double masking(double alpha, double cosine) {
    return 2 / (1 + sqrt(1 + alpha * alpha * (1 / (cosine * cosine) - 1)));
}

/* The lobe's albedo is f0 times `of_f0`, plus f90 times `of_f90`. */
typedef struct split_albedo {
    double of_f0, of_f90;
} split_albedo;

/* Integrates over the microfacets' slopes, which are alpha tan(t) with a density of sin 2t. */
static split_albedo integrate_lobe(double roughness, double cosine) {
    enum { STEPS = 192 };
    double alpha = roughness * roughness;
    vec3 viewer = {sqrt(1 - cosine * cosine), 0, cosine};
    split_albedo sum = {0};
    for (int i = 0; i < STEPS; i++) {
        double t = (i + 0.5) / STEPS * PI / 2, slope = alpha * tan(t);
        for (int k = 0; k < STEPS; k++) {
            double turn = (k + fmod(i * 0.618034, 1)) / STEPS * PI;
            vec3 facet = vec_unit((vec3){slope * cos(turn), slope * sin(turn), 1});
            double facing = vec_dot(facet, viewer), lit = 2 * facing * facet.z - cosine;
            if (lit <= 0)
                continue;
            double weight = masking(alpha, cosine) * masking(alpha, lit) * facing /
                            (cosine * facet.z) * sin(2 * t) * PI / (2 * STEPS * STEPS);
            sum.of_f90 += weight * pow(1 - facing, 5);
            sum.of_f0 += weight * (1 - pow(1 - facing, 5));
        }
    }
    return sum;
}

static double red_sum(const albedos *a) {
    return a->reflected.x + a->transmitted.x + a->sampled.x;
}

/* The lightest material that a model can have absorbs 0.5 %, of even light and of a beam. */
static void no_surface_gains_energy_in_a_furnace(void **state) {
    fixture *f = *state;
    albedos_of(f, PBR("'baseColorFactor':[0.995,0.995,0.995,1]"), 0, 0);
    scene_material *m = f->scene->materials;
    for (int step = 0; step <= 22; step++) {
        split_albedo lobe[COUNT_OF(cosines)];
        m->roughness = step / 22.0;
        for (size_t i = 0; i < COUNT_OF(cosines); i++)
            lobe[i] = integrate_lobe(m->roughness, cosines[i]);
        for (int kind = 0; kind < 4; kind++) {
            m->metallic = kind == 3 ? 0 : kind / 2.0;
            m->translucency = kind == 3 ? 0.6 : 0;
            m->diffuse_transmittance = vec_scale(m->reflectance, m->translucency);
            assert_stage(f, materials_update_colors(&f->job, f->scene, &f->simulation.geometry));
            const albedos *found = find_albedos(f, SAMPLES);
            double f0 = 0.04 + (0.995 - 0.04) * m->metallic;
            for (size_t i = 0; i < COUNT_OF(cosines); i++) {
                double specular = f0 * lobe[i].of_f0 + lobe[i].of_f90;
                double sum = found[i].reflected.x + found[i].transmitted.x + specular;
                assert_near(found[i].sampled.x, specular, 0.004);
                assert_true(sum < 1.0005);
                assert_near(sum, 0.995, cosines[i] > 0.05 ? 0.006 : 0.025);
                double of_beam = found[i].reflected.w * found[i].transmitted.w + specular;
                assert_true(of_beam < 1.0005);
                assert_true(of_beam > (m->metallic < 1 ? 0.97 : 0.85));
            }
        }
    }
}

static void samples_follow_the_response(void **state) {
    for (int step = 5; step <= 10; step++) {
        char members[128];
        snprintf(members, sizeof members,
                 PBR("'baseColorFactor':[0.9,0.5,0.1,1],'roughnessFactor':%de-1"), step);
        const albedos *a = albedos_of(*state, members, 0, 0);
        for (size_t i = 3; i < COUNT_OF(cosines); i++) {
            assert_near(a[i].sampled.x, a[i].integrated.x, 0.004);
            assert_near(a[i].sampled.z, a[i].integrated.z, 0.004);
            assert_near(a[i].sampled.w, a[i].integrated.w, 0.004);
        }
    }
}

/* Compares the green channel with surface_sample's definition. */
static void assert_as_on_host(fixture *f, const albedos *found) {
    surface_sample s = surface_at(f->scene, 0, 0.3, 0.3);
    for (size_t i = 2; i < COUNT_OF(cosines); i++) {
        split_albedo lobe = integrate_lobe(s.roughness, cosines[i]);
        double whole = lobe.of_f0 + lobe.of_f90, dielectric = 1 - s.metallic;
        double f0 = s.specular.y * dielectric + s.reflectance.y * s.metallic;
        double f90 = s.is_layered ? s.grazing * dielectric + s.metallic : f0;
        double entering =
            s.is_layered
                ? dielectric * (1 - vec_largest(s.specular) * lobe.of_f0 - s.grazing * lobe.of_f90)
                : 1;
        assert_near(found[i].sampled.y, f0 * lobe.of_f0 + f90 * lobe.of_f90, 0.002);
        assert_near(found[i].transmitted.y, s.diffuse_transmittance.y * entering, 0.002);
        assert_near(found[i].reflected.y,
                    s.reflectance.y * (entering * (1 - s.translucency) + s.metallic * (1 - whole)),
                    0.003);
        assert_true(red_sum(&found[i]) < 1);
    }
}

static void maps_act_as_on_the_host(void **state) {
    static const char *const materials[] = {
        PBR(MAP("baseColor", 1) "," MAP("metallicRoughness", 0)),
        PBR("'metallicFactor':0.2,'roughnessFactor':0.4")
            EXTENSIONS(KHR("specular", "'specularColorFactor':[9,9,9]," MAP("specular", 0) "," MAP(
                                           "specularColor", 1))),
        PBR("'metallicFactor':0," MAP("metallicRoughness", 1))
            EXTENSIONS(KHR("diffuse_transmission",
                           "'diffuseTransmissionFactor':1," MAP("diffuseTransmission", 0) "," MAP(
                               "diffuseTransmissionColor", 1))),
        PBR("") EXTENSIONS(KHR("pbrSpecularGlossiness", MAP("specularGlossiness", 0))),
        PBR("'metallicFactor':0," MAP("baseColor", 1))
            EXTENSIONS(KHR("transmission", "'transmissionFactor':1," MAP("transmission", 0))),
    };
    for (size_t i = 0; i < COUNT_OF(materials); i++)
        assert_as_on_host(*state, albedos_of(*state, materials[i], 0xc0704099, 0xffd08055));

    static const char obj[] =
        "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n";
    static const char mtl[] = "newmtl a\nKd 0.8\nNs 60\nmap_Ks 0.png\nmap_Ns 1.png\n";
    lambert_error error;
    assert_ok(lambert_write_file("a.obj", obj, sizeof obj - 1, &error));
    assert_ok(lambert_write_file("a.mtl", mtl, sizeof mtl - 1, &error));
    upload_file(*state, "a.obj");
    assert_as_on_host(*state, find_albedos(*state, SAMPLES));
}

static void the_hosts_means_are_those_of_diffuse_light(void **state) {
    (void)state;
    enum { STEPS = 16 };
    for (int step = 0; step <= 4; step++) {
        scene_material m = {.reflectance = {0.6, 0.6, 0.6},
                            .specular = {0.04, 0.04, 0.04},
                            .roughness = step / 4.0,
                            .is_layered = true,
                            .grazing = 1,
                            .metallic = 0.25};
        double specular = 0, diffuse = 0;
        for (int i = 0; i < STEPS; i++) {
            double cosine = (i + 0.5) / STEPS, weight = 2 * cosine / STEPS;
            split_albedo lobe = integrate_lobe(m.roughness, cosine);
            specular += weight * (0.18 * lobe.of_f0 + lobe.of_f90);
            diffuse += weight * 0.6 * (1 - 0.28 * lobe.of_f0 - lobe.of_f90);
        }
        assert_near(material_mean_specular(&m).x, specular, 0.002);
        assert_near(material_mean_reflectance(&m).x, diffuse, 0.002);
    }
}

static void assert_mapped_normal(fixture *f, const char *members, vec3 expected) {
    write_material_model(members, 0xcc99e6ff, 0); /* 0.6, 0.2 and 0.804 */
    const geometry *g = &upload_file(f, "model.gltf")->geometry;
    device_buffer *found = UPLOAD(f, xyz, 2, NULL);
    device_launch launch = ray_launch(g, "expose_mapped_normal", 2, 1);
    launch.features = BSDF_FEATURES;
    LAUNCH_ARGS(&launch, found);
    run_exposed(f, &launch);
    const xyz *normals = DOWNLOAD(f, xyz, 2, found);
    assert_near(vec_length(vec_sub(unpack(normals[0]), vec_unit(expected))), 0, 0.003);
    assert_near(vec_length(vec_add(unpack(normals[1]), vec_unit(expected))), 0, 0.003);
}

#define NORMALS(members) "'normalTexture':{'index':0," members "}"
#define PLACED(transform) NORMALS("'extensions':{'KHR_texture_transform':{" transform "}}")

static void a_normal_map_turns_with_its_image(void **state) {
    assert_mapped_normal(*state, NORMALS("'scale':1"), (vec3){0.6, 0.2, 0.804});
    assert_mapped_normal(*state, NORMALS("'scale':0.5"), (vec3){0.3, 0.1, 0.804});
    assert_mapped_normal(*state, PLACED("'scale':[-3,1]"), (vec3){-0.6, 0.2, 0.804});
    assert_mapped_normal(*state, PLACED("'scale':[1,-1]") "," PBR(MAP("baseColor", 1)),
                         (vec3){0.6, -0.2, 0.804});
    assert_mapped_normal(*state, PLACED("'scale':[0,0]"), (vec3){0, 0, 1});
    assert_mapped_normal(*state, PBR(MAP("baseColor", 0)), (vec3){0, 0, 1});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        kernel_test(no_surface_gains_energy_in_a_furnace),
        kernel_test(samples_follow_the_response),
        kernel_test(maps_act_as_on_the_host),
        kernel_test(the_hosts_means_are_those_of_diffuse_light),
        kernel_test(a_normal_map_turns_with_its_image),
    };
    return RUN_KERNEL_TESTS(tests);
}
