#include "common/wire/interfaces.h"

#include <fmt/core.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <system_error>
#include <utility>
#include <vector>

#include "common/runtime/error.h"
#include "common/runtime/log.h"
#include "common/runtime/stop.h"

namespace freshet::wire {
namespace {

constexpr std::chrono::milliseconds kFirstInterfacePause{50};
constexpr std::chrono::milliseconds kLongestInterfacePause{1000};

struct OwnAddress {
  std::string device;
  Host host;
};

std::vector<OwnAddress> own_addresses() {
  ifaddrs* list = nullptr;
  if (getifaddrs(&list) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot list this host's interfaces");
  }
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(list, freeifaddrs);
  std::vector<OwnAddress> found;
  for (const ifaddrs* entry = list; entry != nullptr; entry = entry->ifa_next) {
    const sockaddr* native = entry->ifa_addr;
    if (native == nullptr || (native->sa_family != AF_INET && native->sa_family != AF_INET6)) continue;
    const Host host = Address::from_native(native).host;
    if (!host.is_link_local()) found.push_back({entry->ifa_name, host});
  }
  return found;
}

std::vector<Host> look_up_name(const std::string& name) {
  const addrinfo hints{.ai_socktype = SOCK_DGRAM};
  addrinfo* list = nullptr;
  if (getaddrinfo(name.c_str(), nullptr, &hints, &list) != 0) return {};
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(list, freeaddrinfo);
  std::vector<Host> hosts;
  for (const addrinfo* entry = list; entry != nullptr; entry = entry->ai_next) {
    hosts.push_back(Address::from_native(entry->ai_addr).host);
  }
  return hosts;
}

std::vector<Host> hosts_meant_by(const std::string& interface) {
  if (const std::optional<Host> literal = parse_host(interface)) {
    if (literal->is_unspecified() || literal->is_link_local() || is_multicast(*literal)) {
      throw UsageError(
          fmt::format("{} is a wildcard, link-local or multicast address; name one by which other hosts "
                      "can reach this one",
                      interface));
    }
    return {*literal};
  }
  if (if_nametoindex(interface.c_str()) == 0) return look_up_name(interface);
  std::vector<Host> hosts;
  for (const auto& [device, host] : own_addresses()) {
    if (device == interface) hosts.push_back(host);
  }
  return hosts;
}

/// The list of addresses does not tell: it has an IPv6 address while that is still being checked for duplicates, and
/// lacks all but one of the loopback network.
bool can_bind(Host host) {
  NativeAddress native = Address{host}.to_native();
  const int probe = socket(native.storage.ss_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  if (probe < 0) return false;
  const bool bound = bind(probe, native.get(), native.size) == 0;
  close(probe);
  return bound;
}

std::optional<Host> best_own(std::vector<Host> hosts, const HostFilter& filter) {
  std::ranges::sort(hosts, {}, [](Host host) { return std::pair(host.is_loopback(), host); });
  const auto found = std::ranges::find_if(hosts, [&](Host host) {
    return !host.is_unspecified() && !host.is_link_local() && (!filter || filter(host)) && can_bind(host);
  });
  return found == hosts.end() ? std::nullopt : std::optional(*found);
}

std::string absence_of(const std::string& interface, const std::vector<Host>& meant) {
  std::string text = fmt::format("this host has no usable address \"{}\"", interface);
  if (!meant.empty() && !parse_host(interface)) {
    text += ", which stands for";
    for (const Host host : meant) text += " " + host.to_string();
  }
  text += "; it has";
  for (const auto& [device, host] : own_addresses()) text += fmt::format(" {} ({})", host.to_string(), device);
  return text;
}

}  // namespace

Host resolve_interface(const std::string& interface) {
  const std::vector<Host> meant = hosts_meant_by(interface);
  if (const std::optional<Host> host = best_own(meant, {})) return *host;
  throw UsageError(absence_of(interface, meant));
}

unsigned device_index(Host host) {
  const std::vector<OwnAddress> own = own_addresses();
  const auto found = std::ranges::find(own, host, &OwnAddress::host);
  return found == own.end() ? 0 : if_nametoindex(found->device.c_str());
}

std::optional<Host> await_interface(const std::string& interface, const std::stop_token& stop,
                                    const HostFilter& filter) {
  std::string logged;
  for (auto pause = kFirstInterfacePause;; pause = std::min(2 * pause, kLongestInterfacePause)) {
    const std::vector<Host> meant = hosts_meant_by(interface);
    if (const std::optional<Host> host = best_own(meant, filter)) {
      if (!logged.empty()) log::info("\"{}\" is there now, as {}", interface, host->to_string());
      return host;
    }
    const std::string absence = absence_of(interface, meant);
    if (std::exchange(logged, absence) != absence) log::warn("waiting: {}", absence);
    if (!sleep_for(stop, pause)) return std::nullopt;
  }
}

std::optional<Endpoint> await_listen_address(const Endpoint& named, const std::stop_token& stop) {
  if (named.address.empty()) return Endpoint{can_bind(Host(0, 0)) ? "::" : "0.0.0.0", named.port};
  if (named.is_wildcard()) return named;
  const std::optional<Host> host = await_interface(named.address, stop);
  return host ? std::optional(Endpoint{host->to_string(), named.port}) : std::nullopt;
}

}  // namespace freshet::wire
