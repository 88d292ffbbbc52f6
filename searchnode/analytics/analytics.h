#pragma once

#include "searchnode/analytics/reader.h"
#include "searchnode/analytics/recorder.h"

namespace freshet::analytics {

/// What a node has with `[analytics]` in its config.
struct Analytics {
  Analytics(const searchdb::AnalyticsConfig& config, const std::string& searchdb_url, Metrics& metrics)
      : recorder(config, searchdb_url, metrics), reader(config, searchdb_url) {}

  Recorder recorder;
  Reader reader;
};

}  // namespace freshet::analytics
