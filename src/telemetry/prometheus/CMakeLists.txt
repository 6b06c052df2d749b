pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET GLOBAL prometheus-cpp-core)
postrider_library(prometheus PUBLIC postrider::core PRIVATE PkgConfig::prometheus)
