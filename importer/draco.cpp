/* Decodes a Draco mesh for the glTF reader. Draco's only interface is C++. */
extern "C" {
#define _Noreturn // NOLINT(bugprone-reserved-identifier): a keyword of C alone
#include "scene/model/gltf/draco.h"
#include "scene/model/gltf/constants.h"
}

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

namespace {

/* Reads the counts by which the decoder sizes its tables, before it has seen any data for them.
 * They are varints from version 2.2 of the stream on, which glTF prescribes. */
lambert_status check_counts(draco::DecoderBuffer stream, size_t max_triangles,
                            lambert_error *error) {
    draco::DracoHeader header{};
    draco::GeometryMetadata metadata;
    if (!draco::PointCloudDecoder::DecodeHeader(&stream, &header).ok())
        return FAIL(error, LAMBERT_BAD_INPUT, "it has no Draco header");
    if (DRACO_BITSTREAM_VERSION(header.version_major, header.version_minor) <
        DRACO_BITSTREAM_VERSION(2, 2))
        return LAMBERT_OK;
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

/* 0 for a type that glTF lacks. Draco and OpenGL list their integers in the same order. */
uint16_t gl_type(draco::DataType type) {
    if (type >= draco::DT_INT8 && type <= draco::DT_UINT32)
        return static_cast<uint16_t>(GL_BYTE + (type - draco::DT_INT8));
    return type == draco::DT_FLOAT32 ? GL_FLOAT : 0;
}

void send_attribute(const draco::PointAttribute &attribute, uint32_t vertices) {
    uint16_t type = gl_type(attribute.data_type());
    draco_layout layout = {attribute.unique_id(), type, attribute.num_components()};
    child_send(&layout, sizeof layout);
    for (draco::PointIndex i(0); type != 0 && i < vertices; ++i)
        child_send(attribute.GetAddressOfMappedIndex(i),
                   static_cast<size_t>(attribute.byte_stride()));
}

lambert_status decode(buffer request, lambert_error *error) {
    size_t max_triangles = 0;
    draco::DecoderBuffer stream;
    stream.Init(request.bytes, request.size);
    stream.Decode(&max_triangles);
    TRY(check_counts(stream, max_triangles, error));
    draco::Mesh mesh;
    draco::Status status = draco::Decoder().DecodeBufferToGeometry(&stream, &mesh);
    if (!status.ok())
        return FAIL(error, LAMBERT_BAD_INPUT, "%s", status.error_msg());

    draco_counts counts = {mesh.num_points(), mesh.num_faces(),
                           static_cast<uint32_t>(mesh.num_attributes())};
    child_send(&counts, sizeof counts);
    for (draco::FaceIndex i(0); i < counts.triangles; ++i)
        child_send(mesh.face(i).data(), sizeof(uint32_t[3]));
    for (int i = 0; i < mesh.num_attributes(); i++)
        send_attribute(*mesh.attribute(i), counts.vertices);
    return LAMBERT_OK;
}

} // namespace

lambert_status answer_draco(buffer request, arena * /*memory*/, lambert_error *error) {
    try {
        return decode(request, error);
    } catch (const std::bad_alloc &) {
        return OUT_OF_MEMORY(error);
    }
}
