cmake_minimum_required(VERSION 3.25)
project(postrider VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A transactional outbox, its relay and an inbox")

option(POSTRIDER_BUILD_PROGRAM "Build the postrider program" ${PROJECT_IS_TOP_LEVEL})
option(POSTRIDER_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(POSTRIDER_BUILD_TESTS "Build the tests and the benchmark" OFF)
option(POSTRIDER_WERROR "Treat warnings as errors" OFF)
set(POSTRIDER_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_CXX_EXTENSIONS OFF)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

include(cmake/targets.cmake)
include(cmake/embed.cmake)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)

function(add_if_present directory)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${directory}/CMakeLists.txt)
    add_subdirectory(${directory})
  endif()
endfunction()
file(GLOB_RECURSE present CONFIGURE_DEPENDS src/CMakeLists.txt app/CMakeLists.txt
     examples/CMakeLists.txt tests/CMakeLists.txt bench/CMakeLists.txt)

foreach(component core http relay consumer stores/postgres stores/sqlite transports/rabbitmq
                  transports/webhook transports/stdout transports/in_process connect
                  telemetry/prometheus telemetry/otlp)
  add_if_present(src/${component})
endforeach()
if(POSTRIDER_BUILD_PROGRAM)
  add_if_present(app)
endif()
if(POSTRIDER_BUILD_EXAMPLES)
  add_if_present(examples/orders)
endif()
if(POSTRIDER_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_if_present(bench)
endif()
