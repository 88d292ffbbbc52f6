#include "common/wire/address.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <ifaddrs.h>
#include <net/if.h>

#include <charconv>
#include <memory>
#include <system_error>

#include "common/runtime/error.h"

namespace freshet::wire {
namespace {

std::string host_text(Host host) {
  return fmt::format("{}.{}.{}.{}", host >> 24, host >> 16 & 255, host >> 8 & 255, host & 255);
}

Host host_in(const sockaddr* address) {
  return ntohl(reinterpret_cast<const sockaddr_in*>(address)->sin_addr.s_addr);
}

}  // namespace

std::optional<Host> parse_host(const std::string& text) {
  in_addr address{};
  return inet_pton(AF_INET, text.c_str(), &address) == 1 ? std::optional(ntohl(address.s_addr)) : std::nullopt;
}

Host resolve_interface(const std::string& interface) {
  ifaddrs* list = nullptr;
  if (getifaddrs(&list) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot list this host's interfaces");
  }
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(list, freeifaddrs);
  const std::optional<Host> wanted = parse_host(interface);
  std::string known;
  for (const ifaddrs* entry = list; entry != nullptr; entry = entry->ifa_next) {
    if (entry->ifa_addr == nullptr || entry->ifa_addr->sa_family != AF_INET) {
      continue;
    }
    const Host host = host_in(entry->ifa_addr);
    // A loopback device answers for its whole network.
    const Host mask = (entry->ifa_flags & IFF_LOOPBACK) != 0 ? host_in(entry->ifa_netmask) : ~Host{0};
    if (wanted ? (*wanted & mask) == (host & mask) : interface == entry->ifa_name) {
      return wanted.value_or(host);
    }
    known += fmt::format(" {} ({})", host_text(host), entry->ifa_name);
  }
  throw UsageError(fmt::format("this host has no interface \"{}\"; set cluster.interface or --interface to one of:{}",
                               interface, known));
}

std::optional<Address> Address::parse(std::string_view text) {
  const std::size_t colon = text.find(':');
  const std::optional<Host> host = parse_host(std::string(text.substr(0, colon)));
  if (!host || colon == std::string_view::npos) {
    return std::nullopt;
  }
  Address address{*host};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(&text[colon] + 1, end, address.port);
  return error == std::errc() && stop == end ? std::optional(address) : std::nullopt;
}

std::string Address::to_string() const {
  return fmt::format("{}:{}", host_text(host), port);
}

}  // namespace freshet::wire
