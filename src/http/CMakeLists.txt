pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET GLOBAL libmicrohttpd)
postrider_library(http PUBLIC postrider::core PRIVATE PkgConfig::microhttpd)
