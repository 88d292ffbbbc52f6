set(GENERATED_DIR ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${GENERATED_DIR})

# Compiles the .cpp files of each folder as one unit, since parsing the libraries' headers is most of a build's work.
# File-local names must therefore differ within a folder. Highway's kernels include themselves, and so stay alone.
function(freshet_join_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  list(FILTER sources EXCLUDE REGEX "/kernels\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE relative)
    cmake_path(GET relative PARENT_PATH parent)
    string(MAKE_C_IDENTIFIER ${parent} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Makes the library `folder` from all that is below that folder, linked with the further arguments.
#   x.cpp                  is compiled, unless its name ends in _main.cpp
#   x.proto                gives "folder/x.pb.h"
#   x.sql, x.html, ...     give "folder/x.sql.h", which defines the string_view freshet::embedded::folder_x_sql
function(freshet_folder folder)
  set(root ${PROJECT_SOURCE_DIR})
  file(GLOB_RECURSE files RELATIVE ${root} CONFIGURE_DEPENDS ${root}/${folder}/*)
  set(sources "")
  foreach(file IN LISTS files)
    if(file MATCHES "\\.cpp$" AND NOT file MATCHES "_main\\.cpp$")
      list(APPEND sources ${root}/${file})
    elseif(file MATCHES "^(.*)\\.proto$")
      set(outputs ${GENERATED_DIR}/${CMAKE_MATCH_1}.pb.cc ${GENERATED_DIR}/${CMAKE_MATCH_1}.pb.h)
      add_custom_command(OUTPUT ${outputs} DEPENDS ${root}/${file}
                         COMMAND protobuf::protoc -I ${root} --cpp_out ${GENERATED_DIR} ${root}/${file})
      list(APPEND sources ${outputs})
    elseif(file MATCHES "\\.(sql|html|css|js|json|svg)$")
      set(script ${root}/scripts/cmake/embed.cmake)
      add_custom_command(OUTPUT ${GENERATED_DIR}/${file}.h DEPENDS ${root}/${file} ${script}
                         COMMAND ${CMAKE_COMMAND} -DROOT=${root} -DFILE=${file} -DOUT=${GENERATED_DIR} -P ${script})
      list(APPEND sources ${GENERATED_DIR}/${file}.h)
    endif()
  endforeach()
  add_library(${folder} STATIC ${sources})
  target_link_libraries(${folder} PUBLIC ${ARGN})
  freshet_join_sources(${folder})
endfunction()

function(freshet_program name main library)
  add_executable(${name} ${main})
  target_link_libraries(${name} PRIVATE ${library})
  install(TARGETS ${name})
endfunction()
