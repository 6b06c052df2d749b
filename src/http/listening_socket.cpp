#include "http/listening_socket.hpp"

#include <fmt/core.h>
#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <string>
#include <system_error>

#include <postrider/errors.hpp>

namespace postrider::http {

int listen_on(const detail::Address& address) {
  if (address.host.empty() || !address.port) {
    throw ConfigError("an address to listen on needs a host and a port, such as 127.0.0.1:8080");
  }
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  const std::string port = std::to_string(*address.port);
  if (const int code = getaddrinfo(address.host.c_str(), port.c_str(), &hints, &found); code != 0) {
    throw ConfigError(fmt::format("cannot listen on {}: {}", address.text(), gai_strerror(code)));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);

  const int on = 1;
  const int listener = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (listener >= 0 && setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
      bind(listener, found->ai_addr, found->ai_addrlen) == 0 && listen(listener, SOMAXCONN) == 0) {
    return listener;
  }
  const std::string cause = std::generic_category().message(errno);
  if (listener >= 0) close(listener);
  throw Error(fmt::format("cannot listen on {}: {}", address.text(), cause));
}

}  // namespace postrider::http
