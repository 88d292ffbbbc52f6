#include "searchnode/query/failure.h"

#include "common/runtime/log.h"
#include "searchnode/query/query_error.h"

namespace freshet::inline query {

Failure Failure::of_current_exception() {
  try {
    throw;
  } catch (const QueryError& error) {
    return {.kind = Kind::refused, .detail = error.what(), .refusal = static_cast<int>(error.status())};
  } catch (const std::exception& error) {
    log::error("a search failed: {}", error.what());
    return {.kind = Kind::broken, .detail = "the search failed", .cause = error.what()};
  }
}

int Failure::http_status() const {
  switch (kind) {
    case Kind::timed_out:
      return 504;
    case Kind::broken:
      return 500;
    case Kind::refused:
      return refusal;
    default:
      return 503;
  }
}

}  // namespace freshet::inline query
