#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/schema/schema.h"

namespace freshet::inline query {

/// The text of a query, with every statistic worked in, so that a document's score depends on that document alone:
///
///   alternative = weight * tf / (tf + k1 * (1 - b + b * length / average_length))
///   clause      = the sum, over fields, of its best alternative in that field
///   score       = the sum of the clauses
///
/// A document matches if it has all required clauses, no excluded one and, where none is required, at least one of the
/// optional ones. With neither required nor optional clauses, every document that is not excluded matches and scores 1.
struct TextPlan {
  /// A place in a phrase.
  struct Slot {
    std::vector<std::string> terms = {};  ///< any of these, all different
    bool prefix = false;                  ///< or any term that begins with one of them
    std::uint32_t offset = 0;             ///< positions after the first slot
    std::uint32_t slack = 0;              ///< how many positions it may stand before or after that

    bool operator==(const Slot&) const = default;
  };

  /// A word or a phrase in one field. Its tf is the number of places at which it begins.
  struct Alternative {
    FieldIndex field = 0;
    std::vector<Slot> slots = {};
    float weight = 1;       ///< not negative: the idf, the field's weight and any discount
    bool constant = false;  ///< scores `weight` whatever tf and length are; a lone prefix always does

    bool operator==(const Alternative&) const = default;
  };

  enum class Role {
    required,
    optional,
    excluded,
    bonus,  ///< only adds to the score of what matches anyway, such as a phrase of two neighbouring words
  };

  /// Met by any of its alternatives; with none, by no document.
  struct Clause {
    Role role = Role::required;
    std::vector<Alternative> alternatives = {};

    bool operator==(const Clause&) const = default;
  };

  struct FieldScoring {
    /// With this `b`, any tf counts as 1. It is no member of its own, since older nodes would refuse that.
    static constexpr float kCountOnce = 1;

    FieldIndex field = 0;
    float average_length = 1;
    float k1 = 1.2F;
    float b = 0.75F;

    bool operator==(const FieldScoring&) const = default;
  };

  std::vector<Clause> clauses = {};
  std::vector<FieldScoring> fields = {};  ///< a field that is not listed gets the defaults

  bool operator==(const TextPlan&) const = default;
};

}  // namespace freshet::inline query
