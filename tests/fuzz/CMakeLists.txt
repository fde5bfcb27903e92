# libFuzzer targets, for Clang. Each has its own copy of the code that it explores, built with
# coverage, and takes the rest from the static library.
if(NOT CMAKE_C_COMPILER_ID STREQUAL Clang)
  return()
endif()

function(add_fuzzer name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/src/ OUTPUT_VARIABLE patterns)
  file(GLOB explored CONFIGURE_DEPENDS ${patterns})
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}.c ${explored})
  set_target_properties(fuzz_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # or linted twice
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(fuzz_${name} PRIVATE _GNU_SOURCE)
  target_compile_options(fuzz_${name} PRIVATE -O1 -fsanitize=fuzzer)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${name} PRIVATE weft_static OpenMP::OpenMP_C)
endfunction()

add_fuzzer(files io/binary*.c io/decimal_parse.c io/input.c io/io.c io/market_*.c io/parts.c
           io/petsc.c io/rocalution.c io/text.c sparse/host_*.c)
add_fuzzer(options cli/arguments.c cli/solve_request.c solvers/options.c solvers/choice/replay.c)
