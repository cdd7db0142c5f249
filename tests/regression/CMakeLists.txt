lambert_test(regression_pictures SOURCES test_pictures.c ../app/program.c
  LINK lambert_image lambert_base PkgConfig::CJSON m SLOW)
target_include_directories(test_regression_pictures PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(test_regression_pictures PRIVATE PROGRAM="$<TARGET_FILE:lambert>")
add_dependencies(test_regression_pictures lambert)
