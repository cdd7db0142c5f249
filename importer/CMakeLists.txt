# The program in which the library runs Assimp, Draco and tinyexr, and builds kernels. It lies
# beside the library, and compiles the few files that it shares without OpenMP.
add_executable(lambert-import
  main.c draco.cpp exr.c kernels.c meshes.c model.c
  ../base/sort.c ../image/image.c ../scene/model/fbx.c
  ../sim/device/opencl.c ../sim/device/selection.c)
target_link_libraries(lambert-import PRIVATE lambert_import_formats lambert_utilities
  PkgConfig::DRACO ${TINYEXR_LIBRARY} OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(lambert-import PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:liblambert>)
add_dependencies(lambert_image lambert-import)
add_dependencies(lambert_scene lambert-import)

# The part that a fuzz target shares.
add_library(lambert_import_formats OBJECT
  3ds.c holes.c materials.c
  collada/amend.c collada/correct.c collada/upgrade.c collada/xml.c
  fbx/correct.c fbx/objects.c fbx/upgrade.c)
target_include_directories(lambert_import_formats PUBLIC
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(lambert_import_formats PUBLIC PkgConfig::ASSIMP PkgConfig::ZLIB)
