#include "common/runtime/endpoint.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <charconv>

#include "common/runtime/error.h"

namespace freshet {

Endpoint Endpoint::parse(std::string_view text) {
  const std::size_t colon = std::min(text.rfind(':'), text.size());
  std::string_view host = text.substr(0, colon);
  const std::string_view port = text.substr(std::min(colon + 1, text.size()));
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);

  Endpoint endpoint{std::string(host == "localhost" ? "127.0.0.1" : host)};
  const auto [end, error] = std::from_chars(port.data(), port.data() + port.size(), endpoint.port);
  in6_addr address{};
  if (error != std::errc{} || end != port.data() + port.size() ||
      inet_pton(bracketed ? AF_INET6 : AF_INET, endpoint.address.c_str(), &address) != 1) {
    throw UsageError(fmt::format("\"{}\" is not an IP address and a port, such as 127.0.0.1:7480", text));
  }
  return endpoint;
}

std::string Endpoint::to_string() const {
  const bool v6 = address.find(':') != std::string::npos;
  return v6 ? fmt::format("[{}]:{}", address, port) : fmt::format("{}:{}", address, port);
}

bool Endpoint::is_loopback() const {
  return address.starts_with("127.") || address == "::1";
}

}  // namespace freshet
