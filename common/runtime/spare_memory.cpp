#include "common/runtime/spare_memory.h"

#include <malloc.h>

#include "common/runtime/stop.h"

namespace freshet {

void limit_spare_memory() {
  mallopt(M_TRIM_THRESHOLD, 2 << 20);
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
}

std::jthread keep_trimming_memory() {
  return std::jthread([](const std::stop_token& stop) {
    while (sleep_for(stop, std::chrono::seconds(3))) malloc_trim(0);
  });
}

}  // namespace freshet
