cmake_minimum_required(VERSION 3.21)
project(Weft VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Kernels in C for CPUs and GPUs, with sparse solvers")

option(WEFT_WERROR "Treat warnings as errors" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    $<$<BOOL:${WEFT_WERROR}>:-Werror>)

find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER library_sources EXCLUDE REGEX "/src/cli/[^/]*$")
add_library(weft SHARED ${library_sources})
target_include_directories(weft PUBLIC include PRIVATE src)
target_compile_definitions(weft PRIVATE _GNU_SOURCE WEFT_VERSION="${PROJECT_VERSION}")
target_compile_options(weft PRIVATE -fvisibility=hidden -fno-semantic-interposition -fno-math-errno)
target_link_libraries(weft PUBLIC m
                      PRIVATE OpenMP::OpenMP_C Threads::Threads ZLIB::ZLIB ${CMAKE_DL_LIBS})

enable_testing()
add_subdirectory(tests)
