# One cmocka program on four ranks, which also runs its tests on the first one, two and three.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_test_program(mpi "${sources}")
target_link_libraries(test_mpi PRIVATE weft_mpi ${CMAKE_DL_LIBS})
target_include_directories(test_mpi PRIVATE ${PROJECT_SOURCE_DIR}/src)
add_dependencies(tests weft_mpi_cli)

# Open MPI is told that it may run as root, and on fewer cores than ranks. It leaks by design.
set(settings OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMP_NUM_THREADS=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_hwloc_base_binding_policy=none
    ASAN_OPTIONS=detect_leaks=0)

function(add_mpi_test backend name)
  add_weft_test(${backend} ${name} test_on_device ${backend} ${ARGN})
  set_property(TEST ${backend}.${name} APPEND PROPERTY ENVIRONMENT ${settings})
  set_property(TEST ${backend}.${name} PROPERTY PROCESSORS 2)
endfunction()

set(run ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG})
foreach(backend cpu cuda opencl)
  add_mpi_test(${backend} mpi ${run} 4 $<TARGET_FILE:test_mpi>)
  foreach(source ${mpi_examples})
    get_filename_component(name ${source} NAME_WE)
    add_dependencies(tests ${name})
    add_mpi_test(${backend} mpi_example_${name} ${run} 3 $<TARGET_FILE:${name}>)
  endforeach()
endforeach()
add_mpi_test(nvrtc mpi $<TARGET_FILE:test_mpi>)
set_property(TEST nvrtc.mpi PROPERTY DEPENDS nvrtc.solvers) # which leaves most modules in the cache

find_package(Python3 COMPONENTS Interpreter)
if(Python3_FOUND)
  add_mpi_test(cpu mpi_cli ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/cli.py
               ${PROJECT_BINARY_DIR}/weft ${MPIEXEC_EXECUTABLE})
  set_property(TEST cpu.mpi_cli APPEND PROPERTY ENVIRONMENT
               PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/scripts)
endif()
