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
