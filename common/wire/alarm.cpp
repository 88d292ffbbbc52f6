#include "common/wire/alarm.h"

#include <poll.h>
#include <sys/timerfd.h>

#include <algorithm>
#include <array>

namespace freshet::wire {

Alarm::Alarm() : timer_(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC), "cannot create a timer") {}

void Alarm::set(TimePoint time) {
  // The steady clock is CLOCK_MONOTONIC. Zero would disarm the timer.
  const auto nanoseconds = std::max<std::int64_t>(std::chrono::nanoseconds(time.time_since_epoch()).count(), 1);
  const itimerspec setting{.it_value = {nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000}};
  timerfd_settime(timer_.get(), TFD_TIMER_ABSTIME, &setting, nullptr);
}

void Alarm::wait(const UdpSocket& socket) const {
  std::array<pollfd, 2> watched = {{{socket.descriptor(), POLLIN}, {timer_.get(), POLLIN}}};
  poll(watched.data(), watched.size(), -1);
}

}  // namespace freshet::wire
