# The tree-sitter runtime and grammars. Distributions ship too old a runtime, so the C sources come
# from the makers' npm packages, pinned by hash in grammars/package-lock.json. No script runs.
set(UW_GRAMMARS_DIR "${PROJECT_BINARY_DIR}/grammars" CACHE PATH "Where the grammars are unpacked")

set(pins "${CMAKE_CURRENT_LIST_DIR}/grammars")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${pins}/package-lock.json")
file(SHA256 "${pins}/package-lock.json" digest)
set(stamp "${UW_GRAMMARS_DIR}/node_modules/.${digest}")
if(NOT EXISTS "${stamp}")
  find_program(NPM npm REQUIRED)
  file(COPY "${pins}/package.json" "${pins}/package-lock.json" DESTINATION "${UW_GRAMMARS_DIR}")
  execute_process(COMMAND "${NPM}" ci --ignore-scripts --legacy-peer-deps --no-audit --no-fund
    WORKING_DIRECTORY "${UW_GRAMMARS_DIR}" COMMAND_ERROR_IS_FATAL ANY)
  file(TOUCH "${stamp}")
endif()

set(modules "${UW_GRAMMARS_DIR}/node_modules")
set(runtime "${modules}/tree-sitter/vendor/tree-sitter/lib")
add_library(uw_grammars STATIC "${runtime}/src/lib.c")
target_include_directories(uw_grammars SYSTEM PUBLIC "${runtime}/include")
target_compile_options(uw_grammars PRIVATE -O2 -g0 -w)
set_source_files_properties("${runtime}/src/lib.c" PROPERTIES INCLUDE_DIRECTORIES "${runtime}/src")

foreach(grammar
    @tree-sitter-grammars/tree-sitter-kotlin
    @tree-sitter-grammars/tree-sitter-toml
    tree-sitter-go
    tree-sitter-java
    tree-sitter-javascript
    tree-sitter-python
    tree-sitter-ruby
    tree-sitter-rust
    tree-sitter-typescript/tsx
    tree-sitter-typescript/typescript)
  file(GLOB files "${modules}/${grammar}/src/*.c")
  target_sources(uw_grammars PRIVATE ${files})
  set_source_files_properties(${files} PROPERTIES INCLUDE_DIRECTORIES "${modules}/${grammar}/src")
endforeach()
