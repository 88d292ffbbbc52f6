#pragma once

#include <memory>

#include "common/http/server.h"
#include "searchnode/api/access.h"
#include "searchnode/api/request_metrics.h"
#include "searchnode/query/failure.h"

namespace freshet::api {

/// A request that awaits its answer, which it counts and gives the headers that all answers get. Use it on its
/// exchange's loop, and answer once.
struct Call {
  std::shared_ptr<http::Exchange> exchange;
  RequestMetrics* request_metrics = nullptr;
  TimePoint began{};
  http::Headers cors = {};
  const Route* route = nullptr;
  Grant grant = {};
  std::shared_ptr<const http::Request> unpacked = {};  ///< if the body came gzipped

  const http::Request& request() const { return unpacked ? *unpacked : exchange->request(); }
  void respond(http::Response response) const;
  void begin_stream(std::string_view content_type) const;
  /// With a problem document.
  void refuse(Problem problem, std::string_view detail) const;
  void fail(const Failure& failure) const { refuse(failure.problem(), detail_of(failure)); }
  /// As much of the failure as this caller may know.
  std::string detail_of(const Failure& failure) const;
};

}  // namespace freshet::api
