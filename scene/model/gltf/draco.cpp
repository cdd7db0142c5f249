#include "scene/model/gltf/draco.h"
#include "scene/model/gltf/constants.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

namespace {

template <typename T>
lambert_status allocate(arena *owner, T *&array, size_t count, lambert_error *error) {
    array = static_cast<T *>(arena_allocate(owner, count, sizeof(T), error));
    return array ? LAMBERT_OK : LAMBERT_OUT_OF_MEMORY;
}

/* Reads the counts by which the decoder sizes its tables, before it has seen any data for them.
 * glTF prescribes version 2.2 of the stream, in which they are varints. */
lambert_status check_counts(draco::DecoderBuffer stream, size_t max_triangles,
                            lambert_error *error) {
    draco::DracoHeader header{};
    draco::GeometryMetadata metadata;
    if (!draco::PointCloudDecoder::DecodeHeader(&stream, &header).ok())
        return FAIL(error, LAMBERT_BAD_INPUT, "it has no Draco header");
    if (header.version_major != 2 || header.version_minor != 2)
        return FAIL(error, LAMBERT_BAD_INPUT, "it is of version %d.%d, and glTF takes only 2.2",
                    header.version_major, header.version_minor);
    bool is_edgebreaker = header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING;
    uint8_t traversal = 0;
    uint32_t triangles = 0, vertices = 0;
    if (((header.flags & METADATA_FLAG_MASK) &&
         !draco::MetadataDecoder().DecodeGeometryMetadata(&stream, &metadata)) ||
        (is_edgebreaker && !stream.Decode(&traversal)) ||
        !draco::DecodeVarint(is_edgebreaker ? &vertices : &triangles, &stream) ||
        !draco::DecodeVarint(is_edgebreaker ? &triangles : &vertices, &stream))
        return FAIL(error, LAMBERT_BAD_INPUT, "it is cut short");
    if (triangles > max_triangles || vertices / 3 > max_triangles)
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "it has %u triangles and %u vertices, far more than its accessors say",
                    triangles, vertices);
    return LAMBERT_OK;
}

int gl_type(draco::DataType type) {
    if (type >= draco::DT_INT8 && type <= draco::DT_UINT32) /* both list these in the same order */
        return GL_BYTE + (type - draco::DT_INT8);
    return type == draco::DT_FLOAT32 ? GL_FLOAT : 0;
}

lambert_status copy_attribute(arena *owner, const draco::PointAttribute &from, size_t count,
                              draco_attribute *to, lambert_error *error) {
    *to = {from.unique_id(), gl_type(from.data_type()), from.num_components(), nullptr};
    auto stride = static_cast<size_t>(from.byte_stride());
    TRY(allocate(owner, to->values, count * stride, error));
    for (uint32_t i = 0; i < count; i++) {
        draco::AttributeValueIndex value = from.mapped_index(draco::PointIndex(i));
        if (value.value() < from.size())
            from.GetValue(value, to->values + i * stride);
    }
    return LAMBERT_OK;
}

lambert_status decode(arena *owner, const char *bytes, size_t size, size_t max_triangles,
                      draco_mesh *to, lambert_error *error) {
    draco::DecoderBuffer stream;
    stream.Init(bytes, size);
    TRY(check_counts(stream, max_triangles, error));
    draco::Mesh mesh;
    draco::Status status = draco::Decoder().DecodeBufferToGeometry(&stream, &mesh);
    if (!status.ok())
        return FAIL(error, LAMBERT_BAD_INPUT, "%s", status.error_msg());

    to->vertex_count = mesh.num_points();
    to->corner_count = 3 * static_cast<size_t>(mesh.num_faces());
    to->attribute_count = static_cast<size_t>(mesh.num_attributes());
    TRY(allocate(owner, to->corners, to->corner_count, error));
    TRY(allocate(owner, to->attributes, to->attribute_count, error));
    for (uint32_t i = 0; i < to->corner_count; i++)
        to->corners[i] = mesh.face(draco::FaceIndex(i / 3))[i % 3].value();
    for (int i = 0; i < mesh.num_attributes(); i++)
        TRY(copy_attribute(owner, *mesh.attribute(i), to->vertex_count, &to->attributes[i], error));
    return LAMBERT_OK;
}

} // namespace

lambert_status draco_decode(arena *owner, const char *bytes, size_t size, size_t max_triangles,
                            draco_mesh *mesh, lambert_error *error) {
    try {
        return decode(owner, bytes, size, max_triangles, mesh, error);
    } catch (const std::bad_alloc &) {
        return OUT_OF_MEMORY(error);
    } catch (const std::exception &failure) {
        return FAIL(error, LAMBERT_BAD_INPUT, "%s", failure.what());
    }
}
