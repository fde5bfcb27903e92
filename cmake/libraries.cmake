# What users link against. Each shared library gets a version, a static twin made of the same
# objects, names under Weft::, and a pkg-config file for this build tree.

# Before 1.0 each minor version may change the ABI.
set(weft_abi ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# Replaces imported targets by their files, so that users need not find those packages themselves.
function(weft_library_files result)
  set(files "")
  foreach(item ${ARGN})
    if(TARGET ${item})
      get_property(file TARGET ${item} PROPERTY LOCATION)
      get_property(needs TARGET ${item} PROPERTY INTERFACE_LINK_LIBRARIES)
      weft_library_files(needs ${needs})
      list(APPEND files ${file} ${needs})
    else()
      list(APPEND files ${item})
    endif()
  endforeach()
  set(${result} ${files} PARENT_SCOPE)
endfunction()

function(weft_link_flags result)
  set(flags "")
  foreach(item ${ARGN})
    if(item MATCHES "^(.*)/lib([^/]+)\\.(a|so)$")
      if(NOT CMAKE_MATCH_1 IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
        list(APPEND flags -L${CMAKE_MATCH_1})
      endif()
      list(APPEND flags -l${CMAKE_MATCH_2})
    elseif(item MATCHES "^[-/]")
      list(APPEND flags ${item})
    else()
      list(APPEND flags -l${item})
    endif()
  endforeach()
  list(JOIN flags " " flags)
  set(${result} ${flags} PARENT_SCOPE)
endfunction()

# `base` is the library of Weft's that this one needs, if any.
function(weft_offer_library name base)
  get_target_property(needs ${name} LINK_LIBRARIES)
  list(REMOVE_ITEM needs "${base}")
  weft_library_files(needs ${needs})

  add_library(${name}_static STATIC $<TARGET_OBJECTS:${name}>)
  add_dependencies(${name}_static ${name})
  target_include_directories(${name}_static INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  if(base)
    target_link_libraries(${name}_static INTERFACE ${base}_static)
  endif()
  target_link_libraries(${name}_static INTERFACE ${needs})
  set_target_properties(${name}_static PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE C)
  set_target_properties(${name} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${weft_abi})
  add_library(Weft::${name} ALIAS ${name})
  add_library(Weft::${name}_static ALIAS ${name}_static)

  weft_link_flags(private_flags ${needs})
  string(REPLACE _ - package ${name})
  set(prefix ${PROJECT_SOURCE_DIR})
  set(includedir "\${prefix}/include")
  set(libdir ${PROJECT_BINARY_DIR})
  set(fortran "\${prefix}/fortran/weft.f90")
  configure_file(${PROJECT_SOURCE_DIR}/cmake/weft.pc.in ${package}.pc @ONLY)

  # The installed file finds its prefix from its own place, so the prefix may be moved.
  file(RELATIVE_PATH up ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  string(REGEX REPLACE "/$" "" prefix "\${pcfiledir}/${up}")
  foreach(folder includedir libdir)
    string(TOUPPER ${folder} upper)
    set(${folder} "\${prefix}")
    cmake_path(APPEND ${folder} ${CMAKE_INSTALL_${upper}})
  endforeach()
  set(fortran "\${includedir}/weft/weft.f90")
  configure_file(${PROJECT_SOURCE_DIR}/cmake/weft.pc.in install/${package}.pc @ONLY)
endfunction()

weft_offer_library(weft "")

# A compiled Fortran module suits only the compiler that made it, so users compile its source.
add_library(weft_fortran INTERFACE)
target_sources(weft_fortran INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/fortran/weft.f90>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/weft/weft.f90>)
target_link_libraries(weft_fortran INTERFACE weft)
add_library(Weft::weft_fortran ALIAS weft_fortran)
