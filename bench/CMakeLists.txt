# Each bench/*.c is a driver for bench/run.py. Weft's side is built as a user's program would be.
# bench/peers/NAME.c, if there is one, is its peer in plain OpenMP, with the compiler's best flags.
file(GLOB bench_sources CONFIGURE_DEPENDS *.c)
add_custom_target(benchmarks)
foreach(source ${bench_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  target_compile_definitions(bench_${name} PRIVATE _GNU_SOURCE)
  target_link_libraries(bench_${name} PRIVATE weft)
  add_dependencies(benchmarks bench_${name})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/peers/${name}.c)
    target_sources(bench_${name} PRIVATE peers/${name}.c)
    set_source_files_properties(peers/${name}.c PROPERTIES
      COMPILE_OPTIONS "-O3;-march=native;${OpenMP_C_FLAGS};$<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>")
    target_link_libraries(bench_${name} PRIVATE ${OpenMP_C_LIBRARIES})
  endif()
endforeach()
