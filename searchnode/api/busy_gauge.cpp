#include "searchnode/api/busy_gauge.h"

#include <ctime>

namespace freshet::api {

bool BusyGauge::is_busy(TimePoint now) {
  constexpr auto kWindow = std::chrono::milliseconds(250);
  constexpr int kBusyShare = 4;  // a quarter: a saturated loop may be sharing its core
  if (now - sampled_at_ < kWindow) return busy_;
  timespec cpu{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
  const Duration used = std::chrono::seconds(cpu.tv_sec) + std::chrono::nanoseconds(cpu.tv_nsec);
  busy_ = (used - used_) * kBusyShare > now - sampled_at_;
  sampled_at_ = now;
  used_ = used;
  return busy_;
}

}  // namespace freshet::api
