#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace postrider::detail {

/// 64 hex digits, in lower case.
std::string sha256_hex(std::string_view bytes);

/// The first four bytes of a SHA-256, as a big-endian number. Setting one up costs several times
/// as much as hashing a key.
class ShortSha256 {
 public:
  ShortSha256();
  std::uint32_t operator()(std::string_view bytes);

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

}  // namespace postrider::detail
