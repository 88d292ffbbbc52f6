#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "common/runtime/metrics.h"

namespace freshet::wire {

/// Copies to Prometheus the counts that protocol logic keeps in a plain struct. Not thread-safe.
template <typename Counts>
class CounterMirror {
 public:
  struct Series {
    std::uint64_t Counts::* count;
    const char* name;
    const char* help;
  };

  CounterMirror(Metrics& metrics, std::initializer_list<Series> all) {
    for (const Series& series : all) {
      links_.push_back({series.count, &metrics.counter(series.name, series.help)});
    }
  }

  void update(const Counts& counts) {
    for (Link& link : links_) {
      if (counts.*link.count != link.copied) {
        link.counter->Increment(static_cast<double>(counts.*link.count - link.copied));
        link.copied = counts.*link.count;
      }
    }
  }

 private:
  struct Link {
    std::uint64_t Counts::* count;
    prometheus::Counter* counter;
    std::uint64_t copied = 0;
  };

  std::vector<Link> links_;
};

}  // namespace freshet::wire
