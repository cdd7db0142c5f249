/* Corrects Assimp's scene of a Collada file by the notes. */
#include "importer/collada/notes.h"

#include <stdlib.h>
#include <string.h>

static element *element_of(const notes *n, const char *name) {
    char *end;
    size_t number = strtoul(name, &end, 10);
    return &n->elements[*end == NUMBER_END && number < n->count ? number : 0];
}

static lambert_status correct_nodes(importer *im, bool **is_hidden) {
    TRY(ALLOCATE(im->memory, *is_hidden, im->head.node_count + 1, im->error));
    for (size_t i = 1; i <= im->head.node_count; i++) {
        import_node *node = &im->nodes[i];
        const element *noted = element_of(im->notes, node->name);
        const char *number_end = strchr(node->name, NUMBER_END);
        node->name = number_end ? number_end + 1 : node->name;
        node->to_parent = noted->has_other_transform ? node->to_parent : noted->to_parent;
        (*is_hidden)[i] = noted->is_hidden || (*is_hidden)[node->parent];
    }
    return LAMBERT_OK;
}

/* A geometry becomes one mesh for each material. If a later instance binds only some of those anew,
 * Assimp gives them the wrong faces, so all instances take the meshes of the first. */
static void correct_instances(importer *im, const bool *is_hidden) {
    const element *previous = NULL;
    import_instance *all = im->instances;
    for (size_t i = 0, twin = 0; i < im->head.instance_count; i++) {
        element *geometry = element_of(im->notes, im->scene->mMeshes[all[i].mesh]->mName.data);
        if (!geometry->first_instance)
            geometry->first_instance = i + 1;
        size_t first = geometry->first_instance - 1;
        bool continues =
            geometry == previous && all[i].node == all[i - 1].node &&
            all[twin + 1].node == all[first].node &&
            element_of(im->notes, im->scene->mMeshes[all[twin + 1].mesh]->mName.data) == geometry;
        twin = continues ? twin + 1 : first;
        all[i].mesh = all[twin].mesh;
        all[i].to_node = geometry->to_parent;
        all[i].bind_shape =
            element_of(im->notes, im->nodes[all[i].node].from->mName.data)->bind_shape;
        all[i].is_hidden = is_hidden[all[i].node];
        previous = geometry;
    }
}

/* Several exporters write 0 for opaque. Their files have invisible materials, and none that is
 * stated to be opaque. */
static bool looks_inverted(const importer *im) {
    bool has_invisible = false;
    for (const import_instance *i = im->instances; i < im->instances + im->head.instance_count;
         i++) {
        double opacity;
        if (!(im->scene->mMeshes[i->mesh]->mPrimitiveTypes &
              (aiPrimitiveType_TRIANGLE | aiPrimitiveType_POLYGON)) ||
            im->materials[i->material].map_names[MAP_OPACITY] ||
            !get_number(im->scene->mMaterials[i->material], AI_MATKEY_OPACITY, &opacity))
            continue;
        if (opacity == 1)
            return false;
        has_invisible |= opacity == 0;
    }
    return has_invisible;
}

/* Assimp makes up a grey of 0.4 for a missing <specular>, and for one that is a texture. The
 * specification takes a <blinn> shininess of up to 1 for a fraction of 128. SketchUp has no
 * highlights, and 3ds Max's exporters write its default of near white without the level, whose
 * default is 0. */
static void correct_highlight(const notes *n, double shading, import_material *to) {
    external_material *m = &to->record;
    bool is_near_white = lesser(m->specular.x, lesser(m->specular.y, m->specular.z)) > 0.89;
    if (!to->map_names[MAP_SPECULAR] && (n->is_from_google || (n->is_from_max && is_near_white)))
        m->specular = (vec3){0};
    if (same_vec(m->specular, (vec3){0.4F, 0.4F, 0.4F}) &&
        (to->map_names[MAP_SPECULAR] || m->exponent == 10))
        m->specular = to->map_names[MAP_SPECULAR] ? (vec3){1, 1, 1} : (vec3){0};
    if (shading == aiShadingMode_Blinn && m->exponent <= 1)
        m->exponent *= 128;
}

/* An unlit material, as of a scan, has its colour as its emission. */
static void correct_material(const notes *n, const struct aiMaterial *from, bool is_inverted,
                             import_material *to) {
    double shading = 0, opacity;
    if (is_inverted && get_number(from, AI_MATKEY_OPACITY, &opacity))
        to->record.opacity = 1 - opacity;
    get_number(from, AI_MATKEY_SHADING_MODEL, &shading);
    correct_highlight(n, shading, to);
    if (shading != aiShadingMode_NoShading || to->map_names[MAP_COLOR] ||
        vec_largest(to->record.emission) == 0)
        return;
    to->record.color = to->record.emission;
    to->record.emission = (vec3){0};
    to->record.maps[MAP_COLOR] = to->record.maps[MAP_EMISSION];
    to->map_names[MAP_COLOR] = to->map_names[MAP_EMISSION];
    to->map_names[MAP_EMISSION] = NULL;
}

/* Google's SketchUp may wind a triangle's back like its front, and tell them apart only by their
 * normals. */
static void wind_by_normals(const struct aiMesh *mesh) {
    for (size_t i = 0; mesh->mNormals && i < mesh->mNumFaces; i++) {
        unsigned *corners = mesh->mFaces[i].mIndices;
        if (mesh->mFaces[i].mNumIndices != 3)
            continue;
        unsigned a = corners[0], b = corners[1], c = corners[2];
        vec3 start = vec_of(mesh->mVertices[a]);
        vec3 front = vec_cross(vec_sub(vec_of(mesh->mVertices[b]), start),
                               vec_sub(vec_of(mesh->mVertices[c]), start));
        if (vec_dot(front, vec_of(mesh->mNormals[a])) < 0)
            memcpy(corners, (unsigned[]){a, c, b}, sizeof(unsigned[3]));
    }
}

static lambert_status correct(importer *im) {
    const notes *n = im->notes;
    bool *is_hidden, is_inverted = n->has_transparency_inverted || looks_inverted(im);
    TRY(correct_nodes(im, &is_hidden));
    correct_instances(im, is_hidden);
    for (size_t i = 0; i < im->head.material_count; i++)
        correct_material(n, im->scene->mMaterials[i], is_inverted, &im->materials[i]);
    for (size_t i = 0; i < im->scene->mNumMeshes; i++) {
        const struct aiMesh *mesh = im->scene->mMeshes[i];
        if (n->is_from_google)
            wind_by_normals(mesh);
        for (size_t k = 0; n->has_holes && k < mesh->mNumFaces; k++)
            TRY(bridge_holes(im, mesh, &mesh->mFaces[k]));
    }
    return LAMBERT_OK;
}

const import_format collada_format = {".dae", collada_amend, correct, 0};
