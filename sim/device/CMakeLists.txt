lambert_layer(lambert_device
  buffer.c device.c events.c job.c launch.c opencl.c precompile.c program.c ranks.c selection.c
  self_test.c signature.c)
target_link_libraries(lambert_device PUBLIC OpenCL::OpenCL Threads::Threads)
