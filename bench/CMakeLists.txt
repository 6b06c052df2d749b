add_executable(bare_publisher bare_publisher.cpp)
postrider_compile_options(bare_publisher)
target_include_directories(bare_publisher PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(bare_publisher PRIVATE postrider::rabbitmq PkgConfig::RABBITMQ fmt::fmt)
