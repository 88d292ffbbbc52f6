#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "feeder/capture/derive/join_graph.h"

namespace freshet::derive {

/// A set of values that are equal, and not null.
using ClassId = std::size_t;

/// A column whose value is in a class; or, for an array, one of whose elements is.
struct ClassMember {
  OccurrenceId occurrence = 0;
  const TableAttribute* attribute = nullptr;
  ClassId of = 0;
  bool element = false;
};

struct KeyPart {
  ClassId of = 0;
  /// The classes whose values spell it: its own as a rule, or those that are concatenated.
  std::vector<ClassId> terms = {};
  bool concatenated = false;
  std::optional<OccurrenceId> source = {};  ///< whose column it is read from
  const Type* type = nullptr;
};

/// What holds whenever a row of one occurrence bears on a document: rows of other tables exist, and columns of theirs,
/// of that row and of the document's key are equal.
struct Links {
  std::vector<ClassMember> members;  ///< by occurrence, then by column name
  std::map<ClassId, std::string> literals;
  std::vector<KeyPart> key;
  /// The branches of a union that one of those values comes from. Assuming each in turn tells more.
  std::vector<ScopeId> undecided;
};

/// The links of `start` under each choice of branches, until `suffices` asks for no further choice. One of them holds.
/// Empty if there would be more than 64.
std::vector<Links> cases_of(const JoinGraph& graph, OccurrenceId start,
                            const std::function<bool(const Links&)>& suffices);

}  // namespace freshet::derive
