#pragma once

#include "common/runtime/descriptor.h"
#include "common/runtime/time.h"
#include "common/wire/udp_socket.h"

namespace freshet::wire {

/// Ends a thread's wait for datagrams at a time that other threads can move without waking it. Thread-safe.
class Alarm {
 public:
  Alarm();

  /// It rings from then until it is set again.
  void set(TimePoint time);
  /// Until the socket has something, or the alarm rings.
  void wait(const UdpSocket& socket) const;

 private:
  Descriptor timer_;
};

}  // namespace freshet::wire
