#include "common/wire/address.h"

#include <arpa/inet.h>
#include <endian.h>

#include <array>
#include <bit>
#include <cstring>

#include "common/runtime/endpoint.h"
#include "common/runtime/error.h"

namespace freshet::wire {
namespace {

using Halves = std::array<std::uint64_t, 2>;

Host host_of(const in6_addr& address) {
  const auto [high, low] = std::bit_cast<Halves>(address);
  return {be64toh(high), be64toh(low)};
}

in6_addr native_v6(std::uint64_t high, std::uint64_t low) {
  return std::bit_cast<in6_addr>(Halves{htobe64(high), htobe64(low)});
}

}  // namespace

Host Host::operator+(std::uint32_t steps) const {
  return v6_ ? Host(high_, low_ + steps) : Host(static_cast<std::uint32_t>(low_ + steps));
}

std::string Host::to_string() const {
  const in_addr v4{htonl(low_)};
  const in6_addr v6 = native_v6(high_, low_);
  std::array<char, INET6_ADDRSTRLEN> text{};
  return v6_ ? inet_ntop(AF_INET6, &v6, text.data(), text.size()) : inet_ntop(AF_INET, &v4, text.data(), text.size());
}

std::optional<Host> parse_host(const std::string& text) {
  if (in_addr v4{}; inet_pton(AF_INET, text.c_str(), &v4) == 1) return Host(ntohl(v4.s_addr));
  if (in6_addr v6{}; inet_pton(AF_INET6, text.c_str(), &v6) == 1) return host_of(v6);
  return std::nullopt;
}

std::optional<Address> Address::parse(std::string_view text) {
  try {
    const Endpoint endpoint = Endpoint::parse(text);
    return Address{parse_host(endpoint.address).value(), endpoint.port};
  } catch (const UsageError&) {
    return std::nullopt;
  }
}

std::string Address::to_string() const {
  return Endpoint{host.to_string(), port}.to_string();
}

Address Address::from_native(const sockaddr* native) {
  if (native->sa_family == AF_INET6) {
    sockaddr_in6 v6{};
    std::memcpy(&v6, native, sizeof v6);
    return {host_of(v6.sin6_addr), ntohs(v6.sin6_port)};
  }
  sockaddr_in v4{};
  std::memcpy(&v4, native, sizeof v4);
  return {ntohl(v4.sin_addr.s_addr), ntohs(v4.sin_port)};
}

NativeAddress Address::to_native() const {
  NativeAddress native;
  const auto fill = [&native](const auto& address) {
    std::memcpy(&native.storage, &address, native.size = sizeof address);
  };
  if (host.is_v6()) {
    fill(
        sockaddr_in6{.sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = native_v6(host.high_, host.low_)});
  } else {
    fill(sockaddr_in{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(host.low_)}});
  }
  return native;
}

}  // namespace freshet::wire
