pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET GLOBAL prometheus-cpp-core)
postrider_library(prometheus PUBLIC postrider::core PRIVATE PkgConfig::prometheus)
target_compile_definitions(postrider_prometheus PRIVATE POSTRIDER_VERSION="${PROJECT_VERSION}")
