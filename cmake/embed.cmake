# The text of sql/PATH.sql, with each `${other/path}` in it replaced by that file's text. Lines that
# are only a comment are left out.
function(postrider_read_statement path result)
  file(READ ${CMAKE_CURRENT_SOURCE_DIR}/sql/${path}.sql text)
  string(REGEX REPLACE "\n *--[^\n]*" "" text "\n${text}")
  string(STRIP "${text}" text)
  while(text MATCHES "\\$\\{([a-z0-9_/]+)\\}")
    set(included ${CMAKE_MATCH_1})
    postrider_read_statement(${included} part)
    string(REPLACE "\${${included}}" "${part}" text "${text}")
  endwhile()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# Compiles the files under sql/ into TARGET, and declares them in the header HEADER. Those of the
# folders that all databases share are found by their path, with NAMESPACE::statement. Any other,
# such as sql/schema/examine.sql, becomes the constant NAMESPACE::examine, just as it is written.
function(postrider_embed_sql target header namespace)
  file(GLOB_RECURSE files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/sql CONFIGURE_DEPENDS sql/*.sql)
  set(declarations "")
  set(definitions "")
  set(statements "")
  foreach(file IN LISTS files)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS sql/${file})
    string(REGEX REPLACE "\\.sql$" "" path ${file})
    get_filename_component(name ${file} NAME_WE)
    if(path MATCHES "^(inbox|ledger|log|migrations|operations|pruning|reports|sagas|writer)/")
      postrider_read_statement(${path} text)
      string(APPEND statements "{\"${path}\", R\"sql(${text})sql\"},\n")
    elseif(NOT path MATCHES "^(parts|routines)/")
      file(READ ${CMAKE_CURRENT_SOURCE_DIR}/sql/${file} text)
      string(APPEND declarations "extern const char* const ${name};\n")
      string(APPEND definitions "const char* const ${name} = R\"sql(${text})sql\";\n")
    endif()
  endforeach()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/generated)
  file(CONFIGURE OUTPUT ${folder}/${header} @ONLY CONTENT [[
#pragma once
#include <string_view>
namespace @namespace@ {
const char* statement(std::string_view path);
@declarations@}
]])
  file(CONFIGURE OUTPUT ${folder}/embedded_sql.cpp @ONLY CONTENT [[
#include "@header@"
#include <initializer_list>
#include <string>
#include <postrider/errors.hpp>
namespace @namespace@ {
@definitions@
const char* statement(std::string_view path) {
  struct Statement { std::string_view path; const char* text; };
  static const std::initializer_list<Statement> all = {
@statements@};
  for (const auto& one : all) {
    if (one.path == path) return one.text;
  }
  throw UsageError("there is no statement " + std::string(path));
}
}
]])
  target_sources(${target} PRIVATE ${folder}/embedded_sql.cpp)
  # PostgreSQL's routines are longer than the 64 KiB that C++ promises. GCC and Clang have no limit.
  set_source_files_properties(${folder}/embedded_sql.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                              COMPILE_OPTIONS -Wno-overlength-strings)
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
