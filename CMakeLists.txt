cmake_minimum_required(VERSION 3.22)
project(upwright VERSION 0.1.0 LANGUAGES C)

option(UW_TESTS "Build the tests" OFF)
option(UW_STRICT "Treat warnings as errors" OFF)
option(UW_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(cmake/Grammars.cmake)
include(cmake/Generated.cmake)

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
  glib-2.0>=2.74 jansson libarchive libcmark-gfm libcurl libdeflate libgit2 libseccomp libxml-2.0 sqlite3
  yajl yaml-0.1)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  app/*.c core/*.c ecosystems/*.c fix/*.c impact/*.c notice/*.c pr/*.c verify/*.c)
list(REMOVE_ITEM sources "${PROJECT_SOURCE_DIR}/app/main.c")

add_library(uw STATIC ${sources})
uw_embed_data(uw)
uw_list_ecosystems(uw)
target_include_directories(uw PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(uw PUBLIC uw_grammars PkgConfig::LIBRARIES cmark-gfm-extensions m)
target_compile_definitions(uw PUBLIC
  _GNU_SOURCE
  GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74
  GLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74
  UW_VERSION="${PROJECT_VERSION}")
target_compile_options(uw PUBLIC
  -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla
  -Wno-missing-field-initializers -fstack-protector-strong $<$<BOOL:${UW_STRICT}>:-Werror>)
if(UW_SANITIZE)
  set(sanitize -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_compile_options(uw PUBLIC ${sanitize})
  target_link_options(uw PUBLIC ${sanitize})
endif()
target_link_options(uw PUBLIC -Wl,--as-needed)

add_executable(upwright app/main.c)
target_link_libraries(upwright PRIVATE uw)

install(TARGETS upwright)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs/ TYPE DOC)

if(UW_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
