#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

struct MHD_Daemon;

// As much of an HTTP server as the example needs, on libmicrohttpd.
namespace orders::http {

struct Request {
  std::string method;
  std::string path;
  std::map<std::string, std::string> query;
  std::string traceparent;
  std::string tracestate;
  std::string body;
};

struct Response {
  unsigned status = 200;
  std::string body;
  std::string content_type = "application/json";
  std::map<std::string, std::string> headers{};
};

/// An RFC 9457 problem document.
Response problem(unsigned status, std::string_view detail);

/// Called on many threads at once. An exception is logged, and answered with 500.
using Handler = std::function<Response(const Request&)>;

class Server {
 public:
  /// Listens on `address`, which is `IPV4:PORT`. Port 0 takes a free one.
  Server(const std::string& address, Handler handler);
  /// Stops accepting, and gives the open requests a few seconds to get their answers.
  ~Server();

  [[nodiscard]] const std::string& url() const { return url_; }

 private:
  struct Callbacks;

  Handler handler_;
  std::atomic<int> open_requests_ = 0;
  std::string url_;
  std::unique_ptr<MHD_Daemon, void (*)(MHD_Daemon*)> daemon_;
};

}  // namespace orders::http
