#pragma once

#include <curl/curl.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include <postrider/transport.hpp>

#include "transports/webhook/target.hpp"

namespace postrider::webhook {

/// One request, which runs in `multi` for as long as it lives.
class Post {
 public:
  /// Throws Error if libcurl refuses it.
  Post(CURLM* multi, const Target& target, const std::string& url, Parcel parcel);
  Post(const Post&) = delete;
  Post& operator=(const Post&) = delete;
  ~Post();

  [[nodiscard]] CURL* handle() const { return easy_.get(); }

  /// Once libcurl has finished with `result`.
  [[nodiscard]] Receipt receipt(CURLcode result) const;

 private:
  template <class Setting>
  void set(CURLoption option, Setting setting);
  void set_headers();
  void add_header_line(const std::string& line);
  [[nodiscard]] Outcome outcome(CURLcode result) const;
  static std::size_t discard(char* bytes, std::size_t size, std::size_t count, void* post);

  CURLM* multi_;
  const Target& target_;
  Parcel parcel_;
  std::size_t response_bytes_ = 0;
  std::array<char, CURL_ERROR_SIZE> error_{};
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, void (*)(CURL*)> easy_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace postrider::webhook
