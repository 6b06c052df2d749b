#include "transports/webhook/post.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include <postrider/errors.hpp>

#include "transports/webhook/http_headers.hpp"

namespace postrider::webhook {
namespace {

using Kind = Outcome::Kind;

// A response is read only so that its connection can be used again.
constexpr std::size_t max_response_bytes = std::size_t{128} * 1024;
constexpr curl_off_t max_retry_after_seconds = 3600;

Kind kind_of(long status) {
  const auto is_one_of = [status](auto... codes) { return ((status == codes) || ...); };
  if (status / 100 == 2) return Kind::delivered;
  if (is_one_of(400, 413, 415, 422)) return Kind::rejected;
  if (status / 100 == 3 || is_one_of(401, 403, 404, 405, 407, 408, 410, 429, 502, 503, 504)) {
    return Kind::unavailable;
  }
  return Kind::failed;
}

/// A route, a firewall or a crash behind a proxy can give these for one message alone.
bool is_ambiguous(long status) {
  return status / 100 == 3 || status == 403 || status == 404 || status == 405 || status == 410 ||
         status == 502 || status == 504;
}

template <class Fact>
Fact ask(CURL* easy, CURLINFO question) {
  Fact fact{};
  curl_easy_getinfo(easy, question, &fact);
  return fact;
}

}  // namespace

template <class Setting>
void Post::set(CURLoption option, Setting setting) {
  if (const CURLcode code = curl_easy_setopt(easy_.get(), option, setting); code != CURLE_OK) {
    throw Error(fmt::format("libcurl refuses an option: {}", curl_easy_strerror(code)));
  }
}

Post::Post(CURLM* multi, const Target& target, const std::string& url, Parcel parcel)
    : multi_(multi), target_(target), parcel_(std::move(parcel)) {
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(parcel_.message->payload.size()));
  set(CURLOPT_POSTFIELDS, parcel_.message->payload.data());
  // On a shared HTTP/2 connection, a message that breaks it would take the others with it.
  set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
  set(CURLOPT_TIMEOUT_MS, static_cast<long>(target.options.timeout.count()));
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_QUICK_EXIT, 1L);  // or ending a request waits for a name lookup that hangs
  set(CURLOPT_TCP_KEEPALIVE, 1L);
  set(CURLOPT_USERAGENT, "postrider");
  set(CURLOPT_ERRORBUFFER, error_.data());
  set(CURLOPT_WRITEFUNCTION, &Post::discard);
  set(CURLOPT_WRITEDATA, this);
  set(CURLOPT_HEADERFUNCTION, &Post::discard);
  set(CURLOPT_HEADERDATA, this);
  if (!target.options.ca_file.empty()) {
    set(CURLOPT_CAINFO, target.options.ca_file.c_str());
    set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }
  if (target.url.user) {
    set(CURLOPT_USERNAME, target.url.user->c_str());
    set(CURLOPT_PASSWORD, target.url.password.value_or("").c_str());
  }
  set_headers();
  if (const CURLMcode code = curl_multi_add_handle(multi_, handle()); code != CURLM_OK) {
    throw Error(fmt::format("libcurl refuses a request: {}", curl_multi_strerror(code)));
  }
}

Post::~Post() { curl_multi_remove_handle(multi_, handle()); }

void Post::set_headers() {
  const Message& message = *parcel_.message;
  Headers headers = to_http_headers(message);
  const std::string& timestamp = headers[timestamp_header] = std::to_string(unix_time().count());
  if (target_.signer) {
    headers[signature_header] =
        target_.signer->sign({headers[id_header], timestamp, message.payload});
  }
  // To libcurl, "name;" is an empty header, and "name:" removes one that it would add.
  for (const auto& [name, value] : headers) {
    add_header_line(value.empty() ? name + ";" : fmt::format("{}: {}", name, value));
  }
  add_header_line("Expect:");
  if (message.content_type.empty()) add_header_line("Content-Type:");
  set(CURLOPT_HTTPHEADER, headers_.get());
}

void Post::add_header_line(const std::string& line) {
  curl_slist* const head = curl_slist_append(headers_.get(), line.c_str());
  if (head == nullptr) throw Error("libcurl is out of memory");
  if (!headers_) headers_.reset(head);
}

std::size_t Post::discard(char* /*bytes*/, std::size_t size, std::size_t count, void* post) {
  const std::size_t total = static_cast<Post*>(post)->response_bytes_ += size * count;
  return total <= max_response_bytes ? size * count : 0;
}

Receipt Post::receipt(CURLcode result) const {
  Outcome found = outcome(result);
  if (found.kind != Kind::delivered) {
    found.reason = fmt::format("{}: {}", target_.url.redacted(), found.reason);
  }
  return {parcel_.ticket, std::move(found)};
}

Outcome Post::outcome(CURLcode result) const {
  // The status is the answer, whatever became of the body behind it.
  if (const auto status = ask<long>(handle(), CURLINFO_RESPONSE_CODE); status >= 200) {
    if (kind_of(status) == Kind::delivered) return {Kind::delivered};
    const auto seconds = ask<curl_off_t>(handle(), CURLINFO_RETRY_AFTER);
    return {kind_of(status),
            fmt::format("HTTP {}{}", status,
                        status / 100 == 3 ? ", and redirects are not followed" : ""),
            std::chrono::seconds(std::clamp<curl_off_t>(seconds, 0, max_retry_after_seconds)),
            is_ambiguous(status)};
  }
  // When a kept connection turns out to be dead, libcurl has sent once and connects again.
  const bool sent = ask<long>(handle(), CURLINFO_REQUEST_SIZE) > 0 &&
                    result != CURLE_COULDNT_CONNECT && result != CURLE_COULDNT_RESOLVE_HOST &&
                    result != CURLE_SSL_CONNECT_ERROR && result != CURLE_PEER_FAILED_VERIFICATION;
  // Once the server has spoken, the detailed error might quote it.
  if (sent) return {Kind::unanswered, fmt::format("no answer: {}", curl_easy_strerror(result))};
  return {Kind::unavailable, error_[0] != '\0' ? error_.data() : curl_easy_strerror(result)};
}

}  // namespace postrider::webhook
