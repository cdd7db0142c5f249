lambert_layer(lambert_render
  camera.c frame_cache.c irradiance_cache.c picture.c placement.c reflections.c
  preview/frame.c preview/framebuffer.c preview/live_sensors.c preview/preview.c
  preview/tone_mapping.c)

set(shared ${LAMBERT_KERNEL_LIBRARY} render/kernels/types.h render/kernels/camera.cl
  render/kernels/openings.cl render/kernels/highlights.cl)
lambert_embed(lambert_render render_kernels ${shared}
  render/kernels/irradiance_cache.cl render/kernels/upsampling.cl
  render/kernels/placement.cl render/kernels/shaft.cl
  render/kernels/shadows.cl render/kernels/edges.cl
  render/kernels/shading.cl render/kernels/corners.cl render/kernels/pixels.cl)
lambert_embed(lambert_render reflection_kernels ${shared} render/kernels/irradiance_cache.cl
  render/kernels/scattering.cl render/kernels/camera_paths.cl
  render/kernels/reflected_gbuffer.cl render/kernels/reflections.cl
  render/kernels/reflection_filter.cl)
lambert_embed(lambert_render preview_kernels ${shared} image/curve.h
  render/kernels/blend.cl render/kernels/framebuffer.cl render/kernels/inspector.cl
  render/kernels/tone_mapping.cl)
