# tests/host/*.c      cmocka programs that need no device
# tests/device/*.c    the conformance suite: cmocka programs, each run on every back end
# tests/scripts/*.py  given the path of `weft`; cli_* and device_* run on every back end, and those
#                     with "build" in their names compile users' programs
# examples/*.c        run on every back end too
# A test whose device or data is missing exits with 77, and CTest lists it as skipped.
find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
  message(STATUS "Weft: tests are off (cmocka was not found)")
  return()
endif()
set(Python3_FIND_UNVERSIONED_NAMES FIRST) # the python3 that the user runs
find_package(Python3 COMPONENTS Interpreter)
set(backends cpu cuda opencl)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC EXCLUDE_FROM_ALL ${support_sources})
target_include_directories(test_support PUBLIC . ${CMOCKA_INCLUDE_DIR})
target_compile_definitions(test_support PUBLIC _GNU_SOURCE)
target_link_libraries(test_support PUBLIC weft ${CMOCKA_LIBRARY} ZLIB::ZLIB Threads::Threads)
add_custom_target(tests)

function(add_test_program name source)
  add_executable(test_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(test_${name} PRIVATE test_support)
  add_dependencies(tests test_${name})
endfunction()

# `label` is the back end, or "host".
function(add_weft_test label name)
  add_test(NAME ${label}.${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${label}.${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 TIMEOUT 600
    ENVIRONMENT "WEFT_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache;OMP_WAIT_POLICY=passive")
endfunction()

file(GLOB host_tests CONFIGURE_DEPENDS host/*.c)
foreach(source ${host_tests})
  get_filename_component(name ${source} NAME_WE)
  add_test_program(${name} ${source})
  add_weft_test(host ${name} test_${name})
endforeach()

# Runs a command with WEFT_DEVICE set, or skips it if that device is not usable.
add_test_program(on_device tools/on_device.c)

file(GLOB device_tests CONFIGURE_DEPENDS device/*.c)
foreach(source ${device_tests})
  get_filename_component(name ${source} NAME_WE)
  add_test_program(${name} ${source})
  foreach(backend ${backends})
    add_weft_test(${backend} ${name} test_on_device ${backend} $<TARGET_FILE:test_${name}>)
  endforeach()
  add_weft_test(nvrtc ${name} test_on_device nvrtc $<TARGET_FILE:test_${name}>)
  # Each also compiles Weft's own modules. The first does so alone, and leaves them in the cache.
  if(first_compiled)
    set_tests_properties(nvrtc.${name} PROPERTIES DEPENDS ${first_compiled})
  else()
    set(first_compiled nvrtc.${name})
  endif()
endforeach()

file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.c)
foreach(source ${examples})
  get_filename_component(name ${source} NAME_WE)
  add_dependencies(tests ${name})
  foreach(backend ${backends})
    add_weft_test(${backend} example_${name} test_on_device ${backend} $<TARGET_FILE:${name}>)
    # Pictures that examples write stay in the build tree.
    set_tests_properties(${backend}.example_${name} PROPERTIES
                         WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  endforeach()
endforeach()

add_test_program(probe tools/probe.c)
if(TARGET weft_cli)
  add_dependencies(tests weft_cli)
endif()

file(GLOB scripts CONFIGURE_DEPENDS scripts/*.py)
list(FILTER scripts EXCLUDE REGEX "(harness|_support)\\.py$")
if(NOT Python3_FOUND)
  message(STATUS "Weft: script tests are off (Python was not found)")
  set(scripts "")
endif()
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  set(command ${Python3_EXECUTABLE} -B ${script} ${PROJECT_BINARY_DIR}/weft)
  if(name MATCHES "^(cli|device)_")
    foreach(backend ${backends})
      add_weft_test(${backend} ${name} test_on_device ${backend} ${command})
    endforeach()
  else()
    add_weft_test(host ${name} ${command})
  endif()
endforeach()

add_subdirectory(faults)
add_subdirectory(fuzz)
