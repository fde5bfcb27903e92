# find_package(Weft) gives Weft::weft, Weft::weft_static, Weft::weft_fortran and Weft::weft_cli.
include(${CMAKE_CURRENT_LIST_DIR}/WeftTargets.cmake)

# With COMPONENTS mpi it also gives Weft::weft_mpi, Weft::weft_mpi_static and Weft::weft_mpi_cli.
if("mpi" IN_LIST Weft_FIND_COMPONENTS)
  include(CMakeFindDependencyMacro)
  find_dependency(MPI COMPONENTS C)
  include(${CMAKE_CURRENT_LIST_DIR}/WeftMpiTargets.cmake OPTIONAL RESULT_VARIABLE Weft_mpi_FOUND)
  if(NOT Weft_mpi_FOUND AND Weft_FIND_REQUIRED_mpi)
    set(Weft_FOUND FALSE)
    set(Weft_NOT_FOUND_MESSAGE "this Weft was built without MPI")
  endif()
endif()
