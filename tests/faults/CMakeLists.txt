# One program that fails each allocation in turn, and solves in long loops and on many threads. It
# links the static library, so that the linker can put its functions in front of the allocators.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(test_faults EXCLUDE_FROM_ALL ${sources})
add_dependencies(test_faults test_support)
add_dependencies(tests test_faults)
target_include_directories(test_faults PRIVATE .. ${CMOCKA_INCLUDE_DIR})
target_compile_definitions(test_faults PRIVATE _GNU_SOURCE)
target_link_libraries(test_faults PRIVATE $<TARGET_FILE:test_support> weft_static
                      ${CMOCKA_LIBRARY} OpenMP::OpenMP_C)
set(wrapped malloc calloc realloc reallocarray aligned_alloc posix_memalign strdup vasprintf free
    inflateInit2_ deflateInit2_ weft_pool_take)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
target_link_options(test_faults PRIVATE ${wrapped})

foreach(backend cpu cuda)
  add_weft_test(${backend} faults test_on_device ${backend} $<TARGET_FILE:test_faults>)
  # Or each trial that checks a module would wait for OpenCL's compiler too.
  set_property(TEST ${backend}.faults APPEND PROPERTY ENVIRONMENT OCL_ICD_VENDORS=/nonexistent
               OCL_ICD_FILENAMES=)
endforeach()
