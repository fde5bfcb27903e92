# cmake --install, the CMake package and the Debian package.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Weft)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(weft_cli PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
install(TARGETS weft weft_static weft_fortran weft_cli EXPORT Weft
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT Weft NAMESPACE Weft:: FILE WeftTargets.cmake DESTINATION ${package_dir})

install(DIRECTORY include/weft TYPE INCLUDE)
install(FILES fortran/weft.f90 DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/weft)
install(DIRECTORY ${PROJECT_BINARY_DIR}/install/ DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
        FILES_MATCHING PATTERN *.pc)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/weft)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/weft)

write_basic_package_version_file(install/WeftConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/WeftConfig.cmake ${PROJECT_BINARY_DIR}/install/WeftConfigVersion.cmake
        DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME weft)
  set(CPACK_PACKAGE_CONTACT "The Weft developers")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  include(CPack)
endif()
