# find_package(Weft) gives Weft::weft, Weft::weft_static, Weft::weft_fortran and Weft::weft_cli.
include(${CMAKE_CURRENT_LIST_DIR}/WeftTargets.cmake)
