# Sources that the build writes.

# Embeds every file in a `data` folder. `uw_embedded()` finds one by its path in the project.
function(uw_embed_data target)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
    app/data/* core/*/data/* ecosystems/*/data/* fix/data/* impact/data/* notice/data/* pr/data/*
    verify/data/*)
  set(rows "")
  foreach(file IN LISTS files)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
    file(READ "${file}" hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
    string(APPEND rows "    {\"${file}\", \"${bytes}\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT embedded.c @ONLY CONTENT [[
#include "core/base/embedded.h"
const UwEmbeddedFile uw_embedded_files[] = {
@rows@    {0},
};
]])
  target_sources(${target} PRIVATE "${PROJECT_BINARY_DIR}/embedded.c")
endfunction()

# Lists `uw_ecosystem_NAME` for every `ecosystems/NAME/NAME.c`.
function(uw_list_ecosystems target)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/ecosystems" ecosystems/*/*.c)
  set(declarations "")
  set(rows "")
  foreach(file IN LISTS files)
    cmake_path(GET file PARENT_PATH name)
    if(file STREQUAL "${name}/${name}.c")
      string(APPEND declarations "extern const UwEcosystem uw_ecosystem_${name};\n")
      string(APPEND rows "&uw_ecosystem_${name}, ")
    endif()
  endforeach()
  file(CONFIGURE OUTPUT ecosystems.c @ONLY CONTENT [[
#include "ecosystems/ecosystems.h"
@declarations@
const UwEcosystem *const uw_ecosystems[] = {@rows@NULL};
]])
  target_sources(${target} PRIVATE "${PROJECT_BINARY_DIR}/ecosystems.c")
endfunction()
