#include "telemetry/otlp/collector.hpp"

#include <postrider/errors.hpp>

namespace postrider::otlp {
namespace {

constexpr int poll_milliseconds = 20;

std::size_t discard(char* /*bytes*/, std::size_t size, std::size_t count, void* /*unused*/) {
  return size * count;
}

}  // namespace

template <class Setting>
void Collector::set(CURLoption option, Setting setting) {
  const CURLcode code = curl_easy_setopt(easy_.get(), option, setting);
  if (code != CURLE_OK) throw Error(curl_easy_strerror(code));
}

Collector::Collector(const Settings& settings) {
  if (!multi_ || !easy_) throw Error("libcurl cannot start");
  add_header_line("Content-Type: application/json");
  add_header_line("Expect:");
  for (const auto& [name, value] : settings.headers) {
    add_header_line(std::string(name).append(": ").append(value));
  }
  set(CURLOPT_HTTPHEADER, headers_.get());
  set(CURLOPT_URL, settings.url.c_str());
  set(CURLOPT_USERAGENT, "postrider/" POSTRIDER_VERSION);
  set(CURLOPT_TIMEOUT_MS, static_cast<long>(settings.timeout.count()));
  set(CURLOPT_WRITEFUNCTION, discard);
  set(CURLOPT_QUICK_EXIT, 1L);  // or giving up waits for a name lookup that hangs
  set(CURLOPT_NOSIGNAL, 1L);
  if (!settings.ca_file.empty()) set(CURLOPT_CAINFO, settings.ca_file.c_str());
}

void Collector::add_header_line(const std::string& line) {
  curl_slist* const first = curl_slist_append(headers_.get(), line.c_str());
  if (first == nullptr) throw std::bad_alloc();
  if (!headers_) headers_.reset(first);
}

std::optional<Collector::Failure> Collector::post(const std::string& body,
                                                  const std::function<bool()>& give_up) {
  set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
  set(CURLOPT_POSTFIELDS, body.data());
  const std::optional<CURLcode> result = transfer(give_up);
  if (!result) return Failure{"no answer before the shutdown"};
  if (*result != CURLE_OK) return Failure{curl_easy_strerror(*result), true};

  long status = 0;
  curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &status);
  if (status / 100 == 2) return std::nullopt;
  return Failure{"HTTP " + std::to_string(status),
                 status == 429 || (status >= 502 && status <= 504)};
}

// The easy interface looks for a reason to give up only once a second.
std::optional<CURLcode> Collector::transfer(const std::function<bool()>& give_up) {
  if (curl_multi_add_handle(multi_.get(), easy_.get()) != CURLM_OK) return CURLE_FAILED_INIT;
  std::optional<CURLcode> result;
  do {
    int count = 0;
    curl_multi_poll(multi_.get(), nullptr, 0, poll_milliseconds, nullptr);
    curl_multi_perform(multi_.get(), &count);
    if (const CURLMsg* const done = curl_multi_info_read(multi_.get(), &count)) {
      result = done->data.result;
    }
  } while (!result && !give_up());
  curl_multi_remove_handle(multi_.get(), easy_.get());
  return result;
}

}  // namespace postrider::otlp
