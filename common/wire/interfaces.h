#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>

#include "common/runtime/endpoint.h"
#include "common/wire/address.h"

/// This host's own addresses. One may be given as itself, as the name of its device, or as a host name. Where that
/// means several, IPv4 goes before IPv6 and loopback comes last; a link-local IPv6 address is never taken.
namespace freshet::wire {

/// Which addresses will do.
using HostFilter = std::function<bool(Host)>;

/// Throws `UsageError` if this host has no such address.
Host resolve_interface(const std::string& interface);
/// The index of the device that has the address, or 0.
unsigned device_index(Host host);

/// Waits until this host has such an address, and logs why it does. Empty after a stop.
std::optional<Host> await_interface(const std::string& interface, const std::stop_token& stop,
                                    const HostFilter& filter = {});
/// The same for the value of `--listen`. A wildcard needs no wait, and no host at all means every address.
std::optional<Endpoint> await_listen_address(const Endpoint& named, const std::stop_token& stop);

}  // namespace freshet::wire
