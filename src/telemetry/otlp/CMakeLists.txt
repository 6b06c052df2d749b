pkg_check_modules(curl REQUIRED IMPORTED_TARGET GLOBAL libcurl>=7.87)
postrider_library(otlp PUBLIC postrider::core PRIVATE PkgConfig::curl OpenSSL::Crypto)
target_compile_definitions(postrider_otlp PRIVATE POSTRIDER_VERSION="${PROJECT_VERSION}")
