#pragma once

#include <optional>
#include <string>
#include <variant>

#include "searchnode/query/query_error.h"

namespace freshet::inline query {

/// Why there is no answer.
struct Failure {
  /// Where replicas fail in different ways, the later kind is the one reported. The numbers go from node to node.
  enum class Kind {
    unavailable,  ///< no node holds the data, or none is reachable
    overloaded,
    too_stale,
    timed_out,
    broken,   ///< our own fault
    refused,  ///< the request's fault: no other replica need be asked
  };

  Kind kind = Kind::unavailable;
  std::string detail = {};                ///< for anybody
  std::string cause = {};                 ///< for operators only: it may name addresses, tables and hidden fields
  std::optional<Problem> precisely = {};  ///< where the kind does not say it all

  /// The failure that stands for the exception being handled.
  static Failure of_current_exception();
  Problem problem() const;
};

template <typename Value>
using Outcome = std::variant<Value, Failure>;

}  // namespace freshet::inline query
