lambert_layer(lambert_image bands.c chart.c compare.c exposure.c exr.c exr_writer.c false_color.c
  formats.c hdr.c image.c jpeg.c pfm.c png.c png_writer.c poster.c scale.c tone.c)
target_link_libraries(lambert_image PRIVATE PkgConfig::PNG PkgConfig::STB PkgConfig::ZLIB
  ${TINYEXR_LIBRARY})
