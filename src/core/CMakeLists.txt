postrider_library(core PUBLIC Threads::Threads nlohmann_json::nlohmann_json PRIVATE OpenSSL::Crypto)
