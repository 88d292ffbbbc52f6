#include "common/wire/udp_socket.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/udp.h>
#include <sys/socket.h>

#include <array>
#include <cstring>

#include "common/runtime/error.h"
#include "common/runtime/log.h"
#include "common/wire/interfaces.h"

namespace freshet::wire {
namespace {

/// The kernel's limits for one segmented send.
constexpr std::size_t kMaxRun = 64;
constexpr std::size_t kMaxRunBytes = 65'000;
/// A run may also arrive in one piece (GRO).
constexpr std::size_t kReceiveBytes = 65'536;
constexpr std::size_t kReceivesAtOnce = 16;
/// The kernel grants no more than net.core.rmem_max and wmem_max.
constexpr int kKernelBufferBytes = 8 << 20;

struct alignas(cmsghdr) Control {
  char bytes[CMSG_SPACE(sizeof(int))];
};

in_addr native_v4(Host host) {
  sockaddr_in address{};
  const NativeAddress native = Address{host}.to_native();
  std::memcpy(&address, &native.storage, sizeof address);
  return address.sin_addr;
}

std::error_code last_error() {
  return {errno, std::generic_category()};
}

template <typename T>
bool set_option(const Descriptor& socket, int level, int name, const T& value) {
  return setsockopt(socket.get(), level, name, &value, sizeof value) == 0;
}

[[noreturn]] void fail_multicast(Address address) {
  const std::error_code error = last_error();
  throw UsageError(fmt::format("cannot use multicast at {}: {}; set cluster.transport = \"unicast\"",
                               address.to_string(), error.message()));
}

/// How many of the datagrams can go as one: all of one size, but for a shorter last.
std::size_t run_length(std::span<const std::string_view> datagrams) {
  const std::size_t size = datagrams[0].size();
  std::size_t count = 1;
  while (count < std::min(datagrams.size(), kMaxRun) && (count + 1) * size <= kMaxRunBytes &&
         datagrams[count - 1].size() == size && datagrams[count].size() <= size) {
    ++count;
  }
  return count;
}

bool send_segmented(int socket, msghdr message, std::uint16_t segment_bytes) {
  Control control{};
  message.msg_control = &control;
  message.msg_controllen = CMSG_SPACE(sizeof segment_bytes);
  cmsghdr* header = CMSG_FIRSTHDR(&message);
  header->cmsg_level = SOL_UDP;
  header->cmsg_type = UDP_SEGMENT;
  header->cmsg_len = CMSG_LEN(sizeof segment_bytes);
  std::memcpy(CMSG_DATA(header), &segment_bytes, sizeof segment_bytes);
  return sendmsg(socket, &message, 0) >= 0;
}

/// Sends each of the message's vectors as a datagram.
std::error_code send_each(int socket, const msghdr& message) {
  std::array<mmsghdr, kMaxRun> messages;
  for (std::size_t i = 0; i < message.msg_iovlen; ++i) {
    messages[i] = {message};
    messages[i].msg_hdr.msg_iov += i;
    messages[i].msg_hdr.msg_iovlen = 1;
  }
  std::error_code error;
  for (std::size_t done = 0; done < message.msg_iovlen;) {
    const int sent = sendmmsg(socket, &messages[done], message.msg_iovlen - done, 0);
    error = sent < 0 ? last_error() : error;
    done += std::max(sent, 1);
  }
  return error;
}

std::size_t segment_size(const mmsghdr& message) {
  const cmsghdr* header = CMSG_FIRSTHDR(&message.msg_hdr);
  int size = 0;
  if (header != nullptr && header->cmsg_level == SOL_UDP && header->cmsg_type == UDP_GRO) {
    std::memcpy(&size, CMSG_DATA(header), sizeof size);
  }
  return size > 0 ? size : message.msg_len;
}

}  // namespace

UdpSocket::UdpSocket(Address local)
    : descriptor_(socket(local.host.is_v6() ? AF_INET6 : AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0),
                  "cannot open a UDP socket"),
      segments_(set_option(descriptor_, SOL_UDP, UDP_SEGMENT, 0)),
      buffers_(std::make_unique_for_overwrite<char[]>(kReceivesAtOnce * kReceiveBytes)) {
  set_option(descriptor_, SOL_SOCKET, SO_REUSEADDR, int{is_multicast(local.host)});
  set_option(descriptor_, SOL_SOCKET, SO_RCVBUF, kKernelBufferBytes);
  set_option(descriptor_, SOL_SOCKET, SO_SNDBUF, kKernelBufferBytes);
  set_option(descriptor_, IPPROTO_IP, IP_MULTICAST_ALL, 0);
  set_option(descriptor_, SOL_UDP, UDP_GRO, 1);
  NativeAddress native = local.to_native();
  if (bind(descriptor(), native.get(), native.size) != 0 ||
      getsockname(descriptor(), native.get(), &native.size) != 0) {
    const std::error_code error = last_error();
    throw UsageError(fmt::format("cannot take the UDP address {}: {}; see cluster.port and cluster.feeder_port",
                                 local.to_string(), error.message()));
  }
  address_ = Address::from_native(native.get());
}

void UdpSocket::join(Host interface) {
  const group_req request{device_index(interface), address_.to_native().storage};
  const bool joined = interface.is_v6() ? set_option(descriptor_, IPPROTO_IPV6, MCAST_JOIN_GROUP, request)
                                        : set_option(descriptor_, IPPROTO_IP, IP_ADD_MEMBERSHIP,
                                                     ip_mreq{native_v4(address_.host), native_v4(interface)});
  if (!joined) {
    fail_multicast(address_);
  }
}

void UdpSocket::set_multicast_ttl(std::uint32_t ttl) {
  const Host own = address_.host;
  const bool done = own.is_v6() ? set_option(descriptor_, IPPROTO_IPV6, IPV6_MULTICAST_IF, device_index(own)) &&
                                      set_option(descriptor_, IPPROTO_IPV6, IPV6_MULTICAST_HOPS, ttl)
                                : set_option(descriptor_, IPPROTO_IP, IP_MULTICAST_IF, native_v4(own)) &&
                                      set_option(descriptor_, IPPROTO_IP, IP_MULTICAST_TTL, ttl);
  if (!done) {
    fail_multicast(address_);
  }
}

std::error_code UdpSocket::send(Address to, std::span<const std::string_view> datagrams) {
  std::error_code result;
  while (!datagrams.empty()) {
    const std::size_t count = run_length(datagrams);
    if (const std::error_code error = send_run(to, datagrams.first(count))) {
      result = error;
    }
    datagrams = datagrams.subspan(count);
  }
  return result;
}

std::error_code UdpSocket::send_run(Address to, std::span<const std::string_view> run) {
  NativeAddress native = to.to_native();
  std::array<iovec, kMaxRun> vectors;
  for (std::size_t i = 0; i < run.size(); ++i) {
    vectors[i] = {const_cast<char*>(run[i].data()), run[i].size()};
  }
  const msghdr message{
      .msg_name = native.get(), .msg_namelen = native.size, .msg_iov = vectors.data(), .msg_iovlen = run.size()};
  if (!segments_ || run.size() == 1) {
    return send_each(descriptor(), message);
  }
  if (send_segmented(descriptor(), message, run[0].size())) {
    return {};
  }
  // These say that the device computes no checksums, or that a datagram exceeds its MTU; unless sending singly fails
  // too.
  const std::error_code refusal = last_error();
  if (refusal != std::errc::io_error && refusal != std::errc::invalid_argument && refusal != std::errc::message_size) {
    return refusal;
  }
  const std::error_code error = send_each(descriptor(), message);
  if (!error) {
    segments_ = false;
    log::warn(
        "sending without UDP segmentation offload ({}); is cluster.datagram_bytes + 28 (48 with IPv6) above the MTU?",
        refusal.message());
  }
  return error;
}

std::span<const UdpSocket::Received> UdpSocket::receive() {
  std::array<mmsghdr, kReceivesAtOnce> messages;
  std::array<iovec, kReceivesAtOnce> vectors;
  std::array<sockaddr_in6, kReceivesAtOnce> senders;
  std::array<Control, kReceivesAtOnce> controls;
  for (std::size_t i = 0; i < kReceivesAtOnce; ++i) {
    vectors[i] = {&buffers_[i * kReceiveBytes], kReceiveBytes};
    messages[i] = {{.msg_name = &senders[i],
                    .msg_namelen = sizeof senders[i],
                    .msg_iov = &vectors[i],
                    .msg_iovlen = 1,
                    .msg_control = &controls[i],
                    .msg_controllen = sizeof controls[i]}};
  }
  received_.clear();
  const int count = recvmmsg(descriptor(), messages.data(), messages.size(), 0, nullptr);
  for (int i = 0; i < count; ++i) {
    const std::string_view run(&buffers_[i * kReceiveBytes], messages[i].msg_len);
    const std::size_t size = segment_size(messages[i]);
    const Address from = Address::from_native(reinterpret_cast<const sockaddr*>(&senders[i]));
    std::size_t at = 0;
    do {
      received_.push_back({run.substr(at, size), from});
    } while ((at += size) < run.size());
  }
  return received_;
}

}  // namespace freshet::wire
