set(GENERATED_DIR ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${GENERATED_DIR})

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
  if(sources MATCHES "\\.cpp")
    add_library(${folder} STATIC ${sources})
    target_link_libraries(${folder} PUBLIC ${ARGN})
  else()
    add_library(${folder} INTERFACE)
    target_link_libraries(${folder} INTERFACE ${ARGN})
  endif()
endfunction()

function(freshet_program name main library)
  file(GLOB found CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${main})
  if(found)
    add_executable(${name} ${found})
    target_link_libraries(${name} PRIVATE ${library})
    install(TARGETS ${name})
  endif()
endfunction()
