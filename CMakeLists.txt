cmake_minimum_required(VERSION 3.21)
project(Weft VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Kernels in C for CPUs and GPUs, with sparse solvers")

option(WEFT_WERROR "Treat warnings as errors" OFF)
option(WEFT_INSTALL "Install Weft with this build" ${PROJECT_IS_TOP_LEVEL})
if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
elseif(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  add_compile_options(-O2) # for Weft alone: the build type is the enclosing project's to set
endif()
set(CMAKE_C_STANDARD 11)
if(CMAKE_C_FLAGS_RELEASE STREQUAL "-O3 -DNDEBUG") # CMake's default. Kernels ask for -O3 themselves.
  set(CMAKE_C_FLAGS_RELEASE -O2)
endif()
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})
include(GNUInstallDirs)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    $<$<BOOL:${WEFT_WERROR}>:-Werror>)

find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

find_path(WEFT_NVTX_DIR nvtx3/nvToolsExt.h HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
if(NOT WEFT_NVTX_DIR)
  message(STATUS "Weft: NVTX ranges are off (nvtx3/nvToolsExt.h was not found)")
endif()

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER library_sources EXCLUDE REGEX "/src/(cli|mpi|mpi/cli)/[^/]*$")
add_library(weft SHARED ${library_sources})
target_include_directories(weft PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           PRIVATE src ${PROJECT_BINARY_DIR}/generated)
target_compile_definitions(weft PRIVATE _GNU_SOURCE)
target_compile_options(weft PRIVATE -fvisibility=hidden -fno-semantic-interposition -fno-math-errno)
target_link_libraries(weft PUBLIC m
                      PRIVATE OpenMP::OpenMP_C Threads::Threads ZLIB::ZLIB ${CMAKE_DL_LIBS})
if(WEFT_NVTX_DIR)
  set_source_files_properties(src/runtime/tools/profile.c PROPERTIES
    COMPILE_DEFINITIONS WEFT_HAVE_NVTX=1 COMPILE_OPTIONS "-isystem${WEFT_NVTX_DIR}")
endif()

# The library carries the kernel language's headers, for devices to compile at run time.
file(GLOB_RECURSE own_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include
     include/weft/kernel/*.h)
list(APPEND own_headers weft/kernel.h weft/status.h weft/heap.h weft/texture.h weft/weft.h)
list(TRANSFORM own_headers REPLACE ".+" "OWN_HEADER(\"\\0\")\n" OUTPUT_VARIABLE own_header_lines)
string(JOIN "" own_header_lines ${own_header_lines})
file(CONFIGURE OUTPUT generated/own_headers.inc CONTENT "${own_header_lines}")
list(TRANSFORM own_headers PREPEND ${PROJECT_SOURCE_DIR}/include/)
set_source_files_properties(src/runtime/module/includes.c PROPERTIES
  OBJECT_DEPENDS "${own_headers}"
  COMPILE_DEFINITIONS WEFT_INCLUDE_DIR="${PROJECT_SOURCE_DIR}/include")

include(cmake/direct.cmake)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(weft_cli ${cli_sources})
set_target_properties(weft_cli PROPERTIES OUTPUT_NAME weft)
target_compile_definitions(weft_cli PRIVATE _GNU_SOURCE WEFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(weft_cli PRIVATE weft ${CMAKE_DL_LIBS})

include(cmake/libraries.cmake)
if(WEFT_INSTALL)
  include(cmake/install.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(examples)
  add_subdirectory(bench)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/mpi.cmake)
