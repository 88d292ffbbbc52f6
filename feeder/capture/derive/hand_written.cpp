#include "feeder/capture/derive/hand_written.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "common/pg/sql_text.h"
#include "feeder/capture/derive/route.h"
#include "feeder/capture/source/columns.h"

namespace freshet::derive {
namespace {

constexpr OccurrenceId kChangedRow = 0;

bool never(const Links&) {
  return false;
}

/// With `array[changed.k]` for each parameter, `affects` names the documents of one changed row.
const TreeNode& analyse_entry(Catalogue& catalogue, const Watch& watch, std::size_t key_size) {
  std::vector<std::string> noted;
  noted.reserve(watch.key.size());
  for (const std::string& column : watch.key) noted.push_back("freshet_changed." + pg::quote_identifier(column));
  std::string affects = watch.affects.empty() ? fmt::format("select {}", fmt::join(noted, ", ")) : watch.affects;
  for (std::size_t number = noted.size(); number > 0; --number) {
    const std::string parameter = fmt::format("${}", number);
    const std::string array = fmt::format("(array[{}])", noted[number - 1]);
    for (std::size_t at = 0; (at = affects.find(parameter, at)) != std::string::npos; at += array.size()) {
      affects.replace(at, parameter.size(), array);
    }
  }
  std::vector<std::string> key;
  while (key.size() < key_size) key.push_back(fmt::format("freshet_{}", key.size()));
  const std::string names = fmt::format("{}", fmt::join(key, ", "));
  return catalogue.analyse(names, fmt::format("{} freshet_changed, lateral {} affected({})", watch.table,
                                              capture::subquery(affects), names));
}

/// Looks for a homomorphism from an entry's links into those of `source`: a row of `source`'s joins for each row that
/// the entry joins, under which each of its equalities is one of theirs.
class Homomorphism {
 public:
  Homomorphism(const JoinGraph& entry_graph, const Links& entry, const JoinGraph& graph, const Links& links)
      : entry_graph_(entry_graph), entry_(entry), graph_(graph), links_(links) {}

  bool exists(OccurrenceId start) const {
    Mapping mapping{.occurrences = {{kChangedRow, start}}};
    for (std::size_t i = 0; i < links_.key.size(); ++i) {
      if (!map_class(mapping, entry_.key[i].of, links_.key[i].of)) return false;
    }
    return extends(mapping, entry_.members);
  }

 private:
  struct Mapping {
    std::map<OccurrenceId, OccurrenceId> occurrences;
    std::map<ClassId, ClassId> classes = {};
  };

  bool extends(const Mapping& mapping, std::span<const ClassMember> members) const {
    if (members.empty()) return true;
    const ClassMember& member = members.front();
    // Such a class only says which spelling of a key is meant.
    if (member.of >= entry_graph_.variables.size()) return extends(mapping, members.subspan(1));
    return std::ranges::any_of(links_.members, [&](const ClassMember& image) {
      if (image.attribute->name != member.attribute->name || image.element != member.element) return false;
      Mapping extended = mapping;
      return map_occurrence(extended, member.occurrence, image.occurrence) &&
             map_class(extended, member.of, image.of) && extends(extended, members.subspan(1));
    });
  }

  bool map_occurrence(Mapping& mapping, OccurrenceId from, OccurrenceId to) const {
    const auto [entry, added] = mapping.occurrences.try_emplace(from, to);
    if (!added) return entry->second == to;
    // The changed row is not there to be joined once it is deleted, nor are its old values.
    return to != mapping.occurrences.at(kChangedRow) &&
           std::ranges::count(graph_.occurrences[to].relation->lineage, entry_graph_.occurrences[from].relation->name);
  }

  bool map_class(Mapping& mapping, ClassId from, ClassId to) const {
    if (const auto literal = entry_.literals.find(from); literal != entry_.literals.end()) {
      const auto image = links_.literals.find(to);
      return image != links_.literals.end() && image->second == literal->second;
    }
    return mapping.classes.try_emplace(from, to).first->second == to;
  }

  const JoinGraph& entry_graph_;
  const Links& entry_;
  const JoinGraph& graph_;
  const Links& links_;
};

bool has_computed_key(const Links& links) {
  return std::ranges::any_of(links.key, &KeyPart::concatenated);
}

std::vector<std::string> unwatched_columns(const TableOccurrence& occurrence,
                                           const std::vector<const Watch*>& watches) {
  std::vector<std::string> unwatched;
  for (const auto& [number, attribute] : occurrence.relation->attributes) {
    const std::string& name = attribute.name;
    const auto notices = [&](const Watch* watch) {
      return watch->columns.empty() ||
             std::ranges::count(watch->columns, name) + std::ranges::count(watch->key, name) > 0;
    };
    const bool is_read = occurrence.columns.contains(name) || (occurrence.whole_row && !attribute.generated_by);
    if (is_read && std::ranges::none_of(watches, notices)) unwatched.push_back(attribute.sql);
  }
  return unwatched;
}

}  // namespace

HandWritten::HandWritten(Catalogue& catalogue, const Watch& watch, std::size_t key_size) : watch_(watch) {
  if (watch.rescan) return;
  try {
    graph_ = build_join_graph(catalogue, analyse_entry(catalogue, watch, key_size), key_size);
  } catch (const pg::Error& error) {
    // As where it reads a parameter as an array of another type than the column's.
    if (!error.sqlstate().starts_with("42")) throw;
    return;
  }
  cases_ = cases_of(graph_, kChangedRow, never);
  std::vector<bool> usable(graph_.occurrences.size(), true);
  usable[kChangedRow] = false;
  const auto is_understood = [&](const Links& links) {
    return !has_computed_key(links) && find_route(graph_, kChangedRow, links, usable);
  };
  if (!std::ranges::all_of(cases_, is_understood)) cases_.clear();
}

bool HandWritten::is_for(const Relation& relation) const {
  return std::ranges::count(relation.lineage, watch_.table) > 0;
}

bool HandWritten::follows_from(const JoinGraph& graph, OccurrenceId start, const Links& links) const {
  return cases_.empty() || has_computed_key(links) || std::ranges::any_of(cases_, [&](const Links& asked) {
           return Homomorphism(graph_, asked, graph, links).exists(start);
         });
}

std::optional<std::string> find_omission(const std::vector<HandWritten>& entries, const JoinGraph& graph,
                                         OccurrenceId start, bool has_route) {
  const TableOccurrence& occurrence = graph.occurrences[start];
  const auto watches_for = [&](const Links& links) {
    std::vector<const Watch*> watches;
    for (const HandWritten& entry : entries) {
      if (!entry.is_for(*occurrence.relation)) continue;
      if (!has_route || entry.follows_from(graph, start, links)) watches.push_back(&entry.watch());
    }
    return watches;
  };
  for (const Links& links : cases_of(graph, start, [&](const Links& some) { return !watches_for(some).empty(); })) {
    const std::vector<const Watch*> watches = watches_for(links);
    if (watches.empty()) return "its `key` or `affects` does not lead to the documents that `source` joins a row to";
    const std::vector<std::string> unwatched = unwatched_columns(occurrence, watches);
    if (!unwatched.empty())
      return fmt::format("its `columns` omit {}, which `source` reads", fmt::join(unwatched, ", "));
  }
  return std::nullopt;
}

}  // namespace freshet::derive
