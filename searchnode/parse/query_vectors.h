#pragma once

#include <memory>
#include <string>
#include <vector>

namespace freshet::parse {

/// A text of a request that needs embedding. Reading the request notes it; once the embedder has answered, the request
/// is read again.
struct QueryVector {
  // As in `Field`.
  std::string embedder;
  std::string model;
  std::size_t dimensions = 0;

  std::string text;
  std::shared_ptr<const std::vector<float>> vector = {};
  std::string problem = {};  ///< why there is no vector, for the client

  bool is_pending() const { return !vector && problem.empty(); }
};

using QueryVectors = std::vector<QueryVector>;

}  // namespace freshet::parse
