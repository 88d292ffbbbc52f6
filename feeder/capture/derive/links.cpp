#include "feeder/capture/derive/links.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace freshet::derive {
namespace {

constexpr std::size_t kMaxCases = 64;

/// Works out what follows from a scope having a row. An equality holds only between values that are not null, and a
/// value that is not null shows that its own scope has a row: that is how the conditions of outer joins come in.
class Closure {
 public:
  Closure(const JoinGraph& graph, OccurrenceId start, const std::vector<ScopeId>& assumed)
      : graph_(graph),
        has_row_(graph.scopes.size()),
        around_start_(graph.scopes.size()),
        not_null_(graph.variables.size()),
        source_(graph.variables.size()),
        class_(graph.variables.size()) {
    std::iota(source_.begin(), source_.end(), 0);
    std::iota(class_.begin(), class_.end(), 0);
    mark_around(graph.occurrences[start].scope);
    enter(graph.occurrences[start].scope);
    for (const ScopeId branch : assumed) enter(branch);
    for (const VariableId part : graph.key) require(part);
    while (enter_implied() || follow_origins()) {
    }
  }

  Links links() {
    Links links;
    for (VariableId id = 0; id < graph_.variables.size(); ++id) {
      if (!not_null_[id]) continue;
      const Variable& variable = graph_.variables[id];
      const Variable& column = variable.element_of ? graph_.variables[source_of(*variable.element_of)] : variable;
      if (variable.literal) links.literals.try_emplace(class_of(id), *variable.literal);
      if (column.attribute == nullptr || variable.comparison.type == nullptr) continue;
      links.members.push_back({column.occurrence, column.attribute, class_of(id), variable.element_of.has_value()});
    }
    for (const VariableId id : graph_.key) links.key.push_back(key_part(id, links));
    std::ranges::stable_sort(links.members, {}, [](const ClassMember& member) {
      return std::tie(member.occurrence, member.attribute->name);
    });
    if (!open_.empty()) {
      for (const ValueOrigin& origin : graph_.variables[open_.front()].origins)
        links.undecided.push_back(origin.branch);
    }
    return links;
  }

 private:
  void mark_around(ScopeId scope) {
    around_start_[scope] = true;
    for (const ScopeId parent : graph_.scopes[scope].parents) mark_around(parent);
  }

  void enter(ScopeId scope) {
    if (has_row_[scope]) return;
    has_row_[scope] = true;
    for (const ScopeId parent : graph_.scopes[scope].parents) enter(parent);
    for (const auto& [left, right] : graph_.scopes[scope].equalities) equate(left, right);
  }

  bool enter_implied() {
    bool entered = false;
    for (ScopeId id = 0; id < graph_.scopes.size(); ++id) {
      const JoinScope& scope = graph_.scopes[id];
      if (has_row_[id] || !scope.implied) continue;
      if (!std::ranges::all_of(scope.parents, [this](ScopeId parent) -> bool { return has_row_[parent]; })) continue;
      enter(id);
      entered = true;
    }
    return entered;
  }

  void equate(VariableId left, VariableId right) {
    class_[class_of(left)] = class_of(right);
    require(left);
    require(right);
  }

  void require(VariableId id) {
    if (not_null_[id]) return;
    not_null_[id] = true;
    const Variable& variable = graph_.variables[id];
    enter(variable.scope);
    if (variable.element_of) require(*variable.element_of);
    for (const VariableId part : variable.concatenation) require(part);
    if (variable.origins.size() == 1) enter(variable.origins.front().branch);
    if (!variable.origins.empty()) open_.push_back(id);
  }

  /// Ties one subquery's column to its value in the branch that has the row.
  bool follow_origins() {
    for (auto open = open_.begin(); open != open_.end(); ++open) {
      const VariableId id = *open;
      for (const ValueOrigin& origin : graph_.variables[id].origins) {
        if (!has_row_[origin.branch]) continue;
        open_.erase(open);
        // The output row need not be made of the row that we ask about.
        if (!origin.value || (around_start_[origin.branch] && !origin.transparent)) return true;
        if (graph_.variables[*origin.value].comparison != graph_.variables[id].comparison) return true;
        source_[id] = *origin.value;
        equate(id, *origin.value);
        return true;
      }
    }
    return false;
  }

  KeyPart key_part(VariableId id, Links& links) {
    const Variable& source = graph_.variables[source_of(id)];
    KeyPart part{.of = class_of(id), .concatenated = !source.concatenation.empty(), .type = source.comparison.type};
    if (source.attribute != nullptr) part.source = source.occurrence;
    if (source.comparison.is_exact()) {
      add_terms(id, part.terms);
      return part;
    }
    // An equal value may be spelt otherwise, and so be another key: only the column that it is read from will do.
    part.terms = {graph_.variables.size() + links.key.size()};
    if (source.attribute != nullptr) links.members.push_back({source.occurrence, source.attribute, part.terms.front()});
    return part;
  }

  void add_terms(VariableId id, std::vector<ClassId>& terms) {
    const std::vector<VariableId>& parts = graph_.variables[source_of(id)].concatenation;
    if (parts.empty()) terms.push_back(class_of(id));
    for (const VariableId part : parts) add_terms(part, terms);
  }

  VariableId source_of(VariableId id) const { return source_[id] == id ? id : source_of(source_[id]); }
  ClassId class_of(VariableId id) { return class_[id] == id ? id : class_[id] = class_of(class_[id]); }

  const JoinGraph& graph_;
  std::vector<bool> has_row_;
  std::vector<bool> around_start_;
  std::vector<bool> not_null_;
  std::vector<VariableId> source_;  ///< the value that a subquery's column passes on
  std::vector<ClassId> class_;      ///< a union-find forest
  std::vector<VariableId> open_;    ///< subqueries' columns whose branch is not known yet
};

}  // namespace

std::vector<Links> cases_of(const JoinGraph& graph, OccurrenceId start,
                            const std::function<bool(const Links&)>& suffices) {
  std::vector<Links> cases;
  std::vector<std::vector<ScopeId>> assumptions(1);
  for (std::size_t i = 0; i < assumptions.size(); ++i) {
    Links links = Closure(graph, start, assumptions[i]).links();
    if (links.undecided.empty() || suffices(links)) {
      cases.push_back(std::move(links));
      continue;
    }
    for (const ScopeId branch : links.undecided) {
      std::vector<ScopeId> assumed = assumptions[i];
      assumed.push_back(branch);
      assumptions.push_back(std::move(assumed));
    }
    if (cases.size() + assumptions.size() - i - 1 > kMaxCases) return {};
  }
  return cases;
}

}  // namespace freshet::derive
