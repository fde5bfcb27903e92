# The Python package's extension, which holds all of Weft. pip builds it: see ../pyproject.toml.
cmake_minimum_required(VERSION 3.21)
project(WeftPython LANGUAGES C)

option(WEFT_USE_INSTALLED "Take Weft from find_package instead of compiling it" OFF)
if(WEFT_USE_INSTALLED)
  find_package(Weft ${SKBUILD_PROJECT_VERSION} EXACT REQUIRED)
else()
  add_subdirectory(.. weft EXCLUDE_FROM_ALL)
endif()

find_package(Python REQUIRED COMPONENTS Interpreter Development.SABIModule)
file(GLOB sources CONFIGURE_DEPENDS core/*.c)
python_add_library(_core MODULE USE_SABI 3.11 WITH_SOABI ${sources})
target_compile_options(_core PRIVATE -Wall -Wextra -Wshadow -fvisibility=hidden)
# Kernels that are compiled at run time link against the extension, and may call any of Weft.
target_link_libraries(_core PRIVATE -Wl,--whole-archive Weft::weft_static -Wl,--no-whole-archive)

install(TARGETS _core DESTINATION weft)
install(DIRECTORY ../include DESTINATION weft)
