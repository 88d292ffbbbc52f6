#include "common/runtime/endpoint.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "common/runtime/error.h"

namespace freshet {
namespace {

bool is_address_of(int family, const std::string& text) {
  in6_addr address{};
  return inet_pton(family, text.c_str(), &address) == 1;
}

/// With a letter in it, so that a mistyped address is not waited for as a name.
bool is_host_name(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char c) { return std::isalpha(c) != 0; }) &&
         std::ranges::all_of(text,
                             [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '.' || c == '_'; });
}

}  // namespace

Endpoint Endpoint::parse_named(std::string_view text) {
  const std::size_t colon = std::min(text.rfind(':'), text.size());
  std::string_view host = text.substr(0, colon);
  const std::string_view port = text.substr(std::min(colon + 1, text.size()));
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);

  Endpoint endpoint{std::string(host == "localhost" ? "127.0.0.1" : host)};
  const auto [end, error] = std::from_chars(port.data(), port.data() + port.size(), endpoint.port);
  const bool host_is_sound =
      is_address_of(AF_INET, endpoint.address) ||
      (bracketed ? is_address_of(AF_INET6, endpoint.address) : host.empty() || is_host_name(host));
  if (error != std::errc{} || end != port.data() + port.size() || !host_is_sound) {
    throw UsageError(
        fmt::format("\"{}\" is not a host and a port, such as 127.0.0.1:7480, [::1]:7480 or search1:7480", text));
  }
  return endpoint;
}

Endpoint Endpoint::parse(std::string_view text) {
  Endpoint endpoint = parse_named(text);
  if (!endpoint.is_numeric()) throw UsageError(fmt::format("\"{}\" is not an IP address and a port", text));
  return endpoint;
}

std::string Endpoint::to_string() const {
  const bool v6 = address.find(':') != std::string::npos;
  return v6 ? fmt::format("[{}]:{}", address, port) : fmt::format("{}:{}", address, port);
}

bool Endpoint::is_numeric() const {
  return is_address_of(AF_INET, address) || is_address_of(AF_INET6, address);
}

bool Endpoint::is_loopback() const {
  return (address.starts_with("127.") && is_numeric()) || address == "::1";
}

bool Endpoint::is_wildcard() const {
  return address.empty() || address == "0.0.0.0" || address == "::";
}

}  // namespace freshet
