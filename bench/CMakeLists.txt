add_executable(lambert-bench case.c csr.c edits.c export.c factors.c frames.c main.c models.c
  options.c preview.c rays.c report.c scaling.c shares.c solve.c sweeps.c timing.c ../app/saver.c)
lambert_embed(lambert-bench bench_kernels ${LAMBERT_KERNEL_LIBRARY} bench/csr.cl bench/workloads.cl)
target_compile_definitions(lambert-bench PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(lambert-bench PRIVATE
  case_list factor_reference matrix_reader preview_reader ray_oracle lambert_internal PkgConfig::CJSON Threads::Threads)
set_target_properties(lambert-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# That each mode runs to its last figure, and that the rivals agree; the times are not judged.
function(bench_test name last_key)
  add_test(NAME ${name} COMMAND lambert-bench --json --runs 1 --set solver.quality=draft ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS slow PASS_REGULAR_EXPRESSION "\"${last_key}\":")
endfunction()

set(office ${PROJECT_SOURCE_DIR}/tests/cases/office-sun/scene.ini)
set(tiny --set solver.patch_size=1 --set camera.width=16 --set camera.height=12)
bench_test(bench relight_with_frame_ms ${office} --patches 2000)
bench_test(bench_case worst_error_percent --case ${PROJECT_SOURCE_DIR}/tests/cases/office-lamps)
bench_test(bench_scaling patches_process_memory_ratio --scaling patches --patches 1000)
bench_test(bench_preview shown_relight_ms --preview ${office} ${tiny})
bench_test(bench_frames frame_vs_still_percent --frames ${office} ${tiny})
bench_test(bench_shares share_vs_alone_percent --shares 2)
bench_test(bench_street group_error --street street.obj --patches 400)
