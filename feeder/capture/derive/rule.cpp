#include "feeder/capture/derive/rule.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace freshet::derive {
namespace {

/// Writes a route as SQL.
class AffectsWriter {
 public:
  AffectsWriter(const JoinGraph& graph, const KeyRoute& route) : graph_(graph), route_(route), links_(route.links) {
    for (const KeyPart& part : links_.key) key_classes_.insert(part.terms.begin(), part.terms.end());
  }

  WatchRule write() && {
    rule_.watch.table = graph_.occurrences[route_.start].relation->name;
    if (!note_key()) write_affects();
    Lookup readback{rule_.watch.table};
    for (const TableAttribute* attribute : noted_) {
      rule_.watch.key.push_back(attribute->name);
      readback.columns.push_back(attribute->sql);
    }
    for (const ClassMember& member : members_of(route_.start)) {
      if (links_.literals.contains(member.of)) readback.constant.push_back(member.attribute->sql);
    }
    rule_.lookups.push_back(std::move(readback));
    return std::move(rule_);
  }

 private:
  std::vector<ClassMember> members_of(OccurrenceId occurrence) const {
    std::vector<ClassMember> members;
    std::ranges::copy_if(links_.members, std::back_inserter(members),
                         [&](const ClassMember& member) { return member.occurrence == occurrence; });
    return members;
  }

  /// Whether a join after the first `done` ones compares a column with the class.
  bool is_joined_by(ClassId id, std::size_t done) const {
    return !links_.literals.contains(id) && std::ranges::any_of(links_.members, [&](const ClassMember& member) {
      return member.of == id && std::count(route_.joins.begin() + done, route_.joins.end(), member.occurrence) > 0;
    });
  }

  /// Notes the columns that are the document's key, if the changed row has them all.
  bool note_key() {
    const std::vector<ClassMember> members = members_of(route_.start);
    std::vector<const TableAttribute*> key;
    for (const KeyPart& part : links_.key) {
      const auto holder = std::ranges::find_if(
          members, [&](const ClassMember& member) { return member.of == part.terms.front() && !member.element; });
      if (part.concatenated || holder == members.end() || std::ranges::count(key, holder->attribute) > 0) return false;
      key.push_back(holder->attribute);
    }
    noted_ = std::move(key);
    return true;
  }

  void write_affects() {
    for (const ClassMember& member : members_of(route_.start)) {
      if (member.element || values_.contains(member.of)) continue;
      if (!key_classes_.contains(member.of) && !is_joined_by(member.of, 0)) continue;
      if (std::ranges::count(noted_, member.attribute) == 0) noted_.push_back(member.attribute);
      values_[member.of] = "changed." + member.attribute->sql;
    }
    if (values_.size() == 1 && !key_classes_.contains(values_.begin()->first)) {
      values_.begin()->second.clear();  // the first join can be compared with the array itself
    } else {
      std::vector<std::string> arrays;
      std::vector<std::string> names;
      for (const TableAttribute* attribute : noted_) {
        arrays.push_back(fmt::format("${}::{}[]", arrays.size() + 1, attribute->type->sql));
        names.push_back(attribute->sql);
      }
      from_.push_back(fmt::format("unnest({}) changed({})", fmt::join(arrays, ", "), fmt::join(names, ", ")));
    }
    for (std::size_t i = 0; i < route_.joins.size(); ++i) add_join(i);
    std::vector<std::string> key;
    key.reserve(links_.key.size());
    for (const KeyPart& part : links_.key) key.push_back(key_sql(part));
    rule_.watch.affects = fmt::format("select {} from {}{}{}", fmt::join(key, ", "), fmt::join(from_, ", "),
                                      conditions_.empty() ? "" : " where ", fmt::join(conditions_, " and "));
  }

  void add_join(std::size_t index) {
    const std::string alias = fmt::format("t{}", index + 1);
    Lookup lookup{graph_.occurrences[route_.joins[index]].relation->name};
    from_.push_back(fmt::format("{} {}", lookup.table, alias));
    std::map<ClassId, std::string> learnt;
    for (const ClassMember& member : members_of(route_.joins[index])) {
      const std::string column = fmt::format("{}.{}", alias, member.attribute->sql);
      const auto known = values_.find(member.of);
      if (const auto literal = links_.literals.find(member.of); literal != links_.literals.end()) {
        if (member.element) continue;
        conditions_.push_back(fmt::format("{} = {}", column, literal->second));
        lookup.constant.push_back(member.attribute->sql);
      } else if (known != values_.end()) {
        conditions_.push_back(member.element ? contains(column, member, known->second) : equals(column, known->second));
        if (known->second.empty() && !member.element) learnt[member.of] = column;
        lookup.columns.push_back(member.attribute->sql);
        lookup.in_array = member.element && lookup.columns.size() == 1;
      } else if (!member.element) {
        learnt[member.of] = column;
      } else if (key_classes_.contains(member.of) || is_joined_by(member.of, index + 1)) {
        const std::string element = fmt::format("e{}", from_.size());
        from_.push_back(fmt::format("unnest({}) {}(value)", column, element));
        learnt[member.of] = element + ".value";
      }
    }
    for (auto& [id, sql] : learnt) values_[id] = std::move(sql);
    if (!lookup.columns.empty()) rule_.lookups.push_back(std::move(lookup));
  }

  // An empty `value` stands for any element of the one array of noted values.
  std::string noted_array() const { return fmt::format("$1::{}[]", noted_.front()->type->sql); }

  std::string equals(const std::string& column, const std::string& value) const {
    return value.empty() ? fmt::format("{} = any({})", column, noted_array()) : fmt::format("{} = {}", column, value);
  }

  /// A GIN index serves `&&`, but that needs both arrays to be of one type.
  std::string contains(const std::string& array, const ClassMember& member, const std::string& value) const {
    if (!value.empty()) return fmt::format("{} = any({})", value, array);
    if (member.attribute->type->element == noted_.front()->type->oid)
      return fmt::format("{} && {}", array, noted_array());
    return fmt::format("exists (select from unnest({}) e(value) where {})", array, equals("e.value", value));
  }

  std::string key_sql(const KeyPart& part) const {
    std::vector<std::string> terms;
    for (const ClassId term : part.terms) {
      const auto known = values_.find(term);
      const std::string sql = known == values_.end() ? fmt::format("({})", links_.literals.at(term)) : known->second;
      const bool typed = known != values_.end() && !part.concatenated;
      terms.push_back(typed ? sql : fmt::format("{}::{}", sql, part.type->sql));
    }
    return fmt::format("{}", fmt::join(terms, " || "));
  }

  const JoinGraph& graph_;
  const KeyRoute& route_;
  const Links& links_;
  std::set<ClassId> key_classes_;
  std::vector<const TableAttribute*> noted_;
  std::map<ClassId, std::string> values_;  ///< SQL for the classes that are known so far
  std::vector<std::string> from_;
  std::vector<std::string> conditions_;
  WatchRule rule_;
};

std::vector<std::string> columns_read(const TableOccurrence& occurrence, const std::vector<std::string>& key) {
  if (occurrence.whole_row) return {};
  std::vector<std::string> columns;
  std::ranges::copy_if(occurrence.columns, std::back_inserter(columns),
                       [&](const std::string& column) { return std::ranges::count(key, column) == 0; });
  return columns.empty() ? key : columns;
}

}  // namespace

WatchRule rule_of(const JoinGraph& graph, const KeyRoute& route) {
  WatchRule rule = AffectsWriter(graph, route).write();
  // Most updates of the documents' own table matter, and comparing its columns would cost each of them more than the
  // few others cost by being read back.
  const bool is_own_table = rule.watch.affects.empty() && route.links.key.front().source == route.start;
  if (!is_own_table) rule.watch.columns = columns_read(graph.occurrences[route.start], rule.watch.key);
  return rule;
}

WatchRule rescan_rule(const TableOccurrence& occurrence, std::string cause) {
  return {.watch = {.table = occurrence.relation->name, .columns = columns_read(occurrence, {}), .rescan = true},
          .cause = std::move(cause)};
}

}  // namespace freshet::derive
