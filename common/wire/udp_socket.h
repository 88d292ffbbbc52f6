#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <system_error>
#include <vector>

#include "common/runtime/descriptor.h"
#include "common/wire/address.h"

namespace freshet::wire {

/// A UDP socket that never blocks. One thread may send while another receives. Setting it up throws `UsageError`.
class UdpSocket {
 public:
  struct Received {
    std::string_view bytes;
    Address from;
  };

  /// Port 0 is any free one. Several sockets may bind the same multicast group, and each hears that group alone.
  explicit UdpSocket(Address local);

  /// Receives the group that it is bound to, through this interface.
  void join(Host interface);
  /// Sends multicast through the interface that it is bound to.
  void set_multicast_ttl(std::uint32_t ttl);

  Address address() const { return address_; }
  int descriptor() const { return descriptor_.get(); }

  /// Hands a run of equal datagrams to the kernel in one piece (GSO) where it can. Gives the error that lost any.
  std::error_code send(Address to, std::span<const std::string_view> datagrams);
  /// What has arrived, or the first part of it. Valid until the next call.
  std::span<const Received> receive();

 private:
  std::error_code send_run(Address to, std::span<const std::string_view> run);

  Descriptor descriptor_;
  Address address_;
  bool segments_ = false;  ///< GSO is not known to fail
  std::unique_ptr<char[]> buffers_;
  std::vector<Received> received_;
};

}  // namespace freshet::wire
