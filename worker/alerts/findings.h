#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace freshet::alerts {

/// What some updates mean for the primary, in the ids that users see. What is gone is forgotten before matches are
/// raised.
struct Findings {
  struct Match {
    std::string search;
    std::string document;
    std::uint64_t poll = 0;
  };
  struct GoneSearch {
    std::string id;
    std::uint64_t poll = 0;  ///< pairs of later polls are those of a new search with this id
  };

  std::vector<Match> matches;
  std::set<std::string> matched_documents;
  std::vector<GoneSearch> gone_searches;
  std::vector<std::string> gone_documents;
  /// Searches that are set aside, with why, and those that no longer are.
  std::map<std::string, std::optional<std::string>> problems;

  std::size_t size() const { return matches.size() + gone_searches.size() + gone_documents.size() + problems.size(); }
};

}  // namespace freshet::alerts
