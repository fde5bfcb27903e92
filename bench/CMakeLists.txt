# Each bench/*.c is a driver for bench/run.py. Weft's side is built as a user's program would be.
# bench/peers/NAME.c, if there is one, is its peer in plain OpenMP, with the compiler's best flags.
# A long driver has the rest of its files in bench/NAME/.
file(GLOB bench_sources CONFIGURE_DEPENDS *.c)
add_custom_target(benchmarks)
foreach(source ${bench_sources})
  get_filename_component(name ${source} NAME_WE)
  file(GLOB parts CONFIGURE_DEPENDS ${name}/*.c)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source} ${parts})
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

# hypre, the peer of bench/multigrid.py, is a program of its own under mpirun.
find_package(MPI QUIET COMPONENTS C)
find_path(WEFT_HYPRE_INCLUDE HYPRE.h PATH_SUFFIXES hypre)
find_library(WEFT_HYPRE_LIBRARY HYPRE)
if(MPI_C_FOUND AND WEFT_HYPRE_INCLUDE AND WEFT_HYPRE_LIBRARY)
  add_executable(hypre_peer EXCLUDE_FROM_ALL peers/hypre.c)
  target_compile_definitions(hypre_peer PRIVATE _GNU_SOURCE)
  target_include_directories(hypre_peer SYSTEM PRIVATE ${WEFT_HYPRE_INCLUDE})
  target_link_libraries(hypre_peer PRIVATE weft MPI::MPI_C ${WEFT_HYPRE_LIBRARY})
  add_dependencies(bench_multigrid hypre_peer)
endif()

# The peers that need nvcc. They are built for the GPU of the machine that builds them.
find_program(WEFT_NVCC nvcc HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES bin)
if(WEFT_NVCC)
  set(flags -O3 -arch=native -I${PROJECT_SOURCE_DIR}/include)
  add_custom_target(cuda_peers
    COMMAND ${WEFT_NVCC} ${flags} ${CMAKE_CURRENT_SOURCE_DIR}/peers/textures.cu -o textures_cuda
    COMMAND ${WEFT_NVCC} ${flags} $<TARGET_OBJECTS:bench_multiply>
            ${CMAKE_CURRENT_SOURCE_DIR}/peers/multiply_cusparse.cu -L${PROJECT_BINARY_DIR}
            -Xlinker -rpath=${PROJECT_BINARY_DIR} -lweft -lcusparse -o multiply_cusparse
    DEPENDS bench_multiply VERBATIM)
endif()
