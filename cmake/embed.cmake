# Compiles the .sql files under the current folder into TARGET. `sql/read_log.sql` becomes the
# constant NAMESPACE::read_log, in the header HEADER.
function(postrider_embed_sql target header namespace)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS *.sql)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(declarations "")
  set(definitions "")
  foreach(path IN LISTS files)
    get_filename_component(name ${path} NAME_WE)
    file(READ ${path} text)
    string(APPEND declarations "extern const char* const ${name};\n")
    string(APPEND definitions "const char* const ${name} = R\"sql(${text})sql\";\n")
  endforeach()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/generated)
  file(CONFIGURE OUTPUT ${folder}/${header} @ONLY
       CONTENT "#pragma once\nnamespace @namespace@ {\n@declarations@}\n")
  file(CONFIGURE OUTPUT ${folder}/embedded_sql.cpp @ONLY
       CONTENT "#include \"@header@\"\nnamespace @namespace@ {\n@definitions@}\n")
  target_sources(${target} PRIVATE ${folder}/embedded_sql.cpp)
  target_include_directories(${target} PRIVATE ${folder})
endfunction()

# Compiles the text files of FOLDER into TARGET, as the array NAMESPACE::files in the header HEADER.
function(postrider_embed_folder target folder header namespace)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(entries "")
  foreach(path IN LISTS files)
    get_filename_component(name ${path} NAME)
    file(READ ${path} text)
    string(APPEND entries "{\"/${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()

  set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
  file(CONFIGURE OUTPUT ${generated}/${header} @ONLY CONTENT "#pragma once
#include <string_view>
namespace @namespace@ {
struct File { std::string_view path; std::string_view text; };
inline constexpr File files[] = {
@entries@};
}
")
  target_include_directories(${target} PRIVATE ${generated})
endfunction()
