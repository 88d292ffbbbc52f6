#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>

#include <map>
#include <memory>
#include <string>

namespace prometheus {
class Registry;
}

namespace freshet {

/// A process's Prometheus metrics. Thread-safe. Asking again for a name and labels gives the same series, which lives
/// as long as this object; keep the reference on hot paths.
class Metrics {
 public:
  using Labels = std::map<std::string, std::string>;

  Metrics();
  ~Metrics();

  prometheus::Counter& counter(const std::string& name, const std::string& help, const Labels& labels = {});
  prometheus::Gauge& gauge(const std::string& name, const std::string& help, const Labels& labels = {});
  /// In seconds, with buckets from 50 µs to 60 s.
  prometheus::Histogram& latency(const std::string& name, const std::string& help, const Labels& labels = {});

  /// The body of `/metrics`.
  std::string render() const;

 private:
  std::unique_ptr<prometheus::Registry> registry_;
};

}  // namespace freshet
