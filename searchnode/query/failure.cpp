#include "searchnode/query/failure.h"

#include "common/runtime/log.h"

namespace freshet::inline query {

Failure Failure::of_current_exception() {
  try {
    throw;
  } catch (const QueryError& error) {
    const Kind kind = error.problem() == Problem::overloaded ? Kind::overloaded : Kind::refused;
    return {.kind = kind, .detail = error.what(), .precisely = error.problem()};
  } catch (const DeadlineExceeded& error) {
    return {.kind = Kind::timed_out, .detail = error.what()};
  } catch (const std::exception& error) {
    log::error("a search failed: {}", error.what());
    return {.kind = Kind::broken, .detail = "the search failed", .cause = error.what()};
  }
}

Problem Failure::problem() const {
  if (precisely) {
    return *precisely;
  }
  switch (kind) {
    case Kind::overloaded:
      return Problem::overloaded;
    case Kind::too_stale:
      return Problem::too_stale;
    case Kind::timed_out:
      return Problem::timeout;
    case Kind::broken:
      return Problem::internal_error;
    case Kind::refused:
      return Problem::invalid_parameter;
    default:
      return Problem::unavailable;
  }
}

}  // namespace freshet::inline query
