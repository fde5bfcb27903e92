# The sparse direct solver. Only SuiteSparse's headers are used here: its libraries are loaded at
# their first use, so that programs that never factorize pay nothing for them or for BLAS.
option(WEFT_SUITESPARSE "Use SuiteSparse for sparse direct solves, if it is found" ON)
find_path(WEFT_SUITESPARSE_DIR umfpack.h PATH_SUFFIXES suitesparse)
find_library(WEFT_UMFPACK_LIBRARY umfpack)
if(NOT WEFT_SUITESPARSE)
  message(STATUS "Weft: sparse direct solves are off (WEFT_SUITESPARSE is OFF)")
elseif(NOT EXISTS ${WEFT_SUITESPARSE_DIR}/cholmod.h OR NOT EXISTS ${WEFT_SUITESPARSE_DIR}/klu.h
       OR NOT WEFT_UMFPACK_LIBRARY)
  message(STATUS "Weft: sparse direct solves are off (SuiteSparse was not found)")
else()
  get_filename_component(suitesparse_libraries ${WEFT_UMFPACK_LIBRARY} DIRECTORY)
  file(GLOB suitesparse_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/solvers/direct/*.c)
  set_source_files_properties(${suitesparse_sources} PROPERTIES
    COMPILE_DEFINITIONS WEFT_SUITESPARSE_LIBRARIES="${suitesparse_libraries}"
    COMPILE_OPTIONS "-idirafter${WEFT_SUITESPARSE_DIR}")
endif()
