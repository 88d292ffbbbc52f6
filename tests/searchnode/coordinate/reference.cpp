#include "tests/searchnode/coordinate/reference.h"

#include <algorithm>
#include <set>

namespace freshet::testing {
namespace {

using Matches = std::vector<const Row*>;

std::string shown(const Atom& atom) {
  const double* number = std::get_if<double>(&atom);
  return number != nullptr ? std::to_string(*number) : std::get<std::string>(atom);
}

std::string shown(const JsonValue& value) {
  return value.kind == JsonValue::Kind::number ? shown(std::stod(value.text)) : value.is_null() ? "null" : value.text;
}

std::int64_t id_of(const Row& row) {
  return static_cast<std::int64_t>(std::get<double>(row.at("_id")->front()));
}

class PlainSearcher {
 public:
  PlainSearcher(const PlainSearch& search, const Rows& rows, const std::map<std::int64_t, double>& scores)
      : search_(search), rows_(rows), scores_(scores) {}

  Outcome outcome() const {
    Outcome outcome;
    const std::vector<std::string> hits = all_hits();
    outcome.total = std::to_string(hits.size());
    for (std::size_t i = search_.offset; i < hits.size() && outcome.hits.size() < search_.limit; ++i) {
      outcome.hits.push_back(hits[i]);
    }
    for (const PlainFacet& facet : search_.facets) {
      if (facet.field != "specifics.*") {
        outcome.facets[facet.field] = facet.bounds.empty() ? value_counts(facet) : range_counts(facet);
        continue;
      }
      for (const char* member : {"specifics.size", "specifics.colour"}) {
        if (const std::string counts = value_counts({member}); !counts.empty()) {
          outcome.facets[member] = counts;
        }
      }
    }
    outcome.facets["stats"] = extremes("price");
    return outcome;
  }

 private:
  Matches matches(const std::string& ignored_refine) const {
    Matches found;
    for (const auto& [id, row] : rows_) {
      const bool expired = row.at("ends_at") && row.at("ends_at")->front() <= Atom(kMarketNow);
      const bool refined = std::ranges::all_of(search_.refines, [&, &one = row](const PlainRefine& refine) {
        return refine.field == ignored_refine || refine.condition.holds(one) == true;
      });
      if ((search_.include_expired || !expired) && refined && search_.words.holds(row) == true &&
          search_.filter.holds(row) == true) {
        found.push_back(&row);
      }
    }
    return found;
  }

  std::optional<Atom> sort_value(const Row& row, const PlainOrder& order) const {
    if (order.field == "_score") {
      return scores_.at(id_of(row));
    }
    const Cell& cell = row.at(order.field);
    if (!cell || cell->empty()) {
      return std::nullopt;
    }
    return order.descending ? std::ranges::max(*cell) : std::ranges::min(*cell);
  }

  bool comes_before(const Row& a, const Row& b) const {
    for (const PlainOrder& order : search_.sort.empty() ? std::vector<PlainOrder>{{"_score", true}} : search_.sort) {
      const std::optional<Atom> left = sort_value(a, order);
      const std::optional<Atom> right = sort_value(b, order);
      if (left != right) {
        return left && right ? (left < right) != order.descending : left.has_value();
      }
    }
    return id_of(a) < id_of(b);
  }

  /// What totals and facets count.
  const Cell& unit_of(const Row& row) const { return row.at(search_.group_by.empty() ? "_id" : search_.group_by); }

  std::vector<std::string> all_hits() const {
    Matches found = matches("");
    std::ranges::sort(found, [&](const Row* a, const Row* b) { return comes_before(*a, *b); });
    std::map<Cell, int> sizes;
    for (const Row* row : found) {
      ++sizes[unit_of(*row)];
    }
    std::vector<std::string> hits;
    for (const Row* row : found) {
      if (const auto group = sizes.extract(unit_of(*row))) {
        hits.push_back(std::to_string(id_of(*row)) +
                       (search_.group_by.empty() ? "" : "x" + std::to_string(group.mapped())));
      }
    }
    return hits;
  }

  static std::optional<Atom> bucket_of(const Atom& atom, const PlainFacet& facet) {
    if (facet.field != "category") {
      return atom;
    }
    const auto& path = std::get<std::string>(atom);
    const std::string parent = facet.under.empty() ? "" : facet.under + " > ";
    return path.starts_with(parent) ? std::optional<Atom>(path.substr(0, path.find(" > ", parent.size())))
                                    : std::nullopt;
  }

  std::string value_counts(const PlainFacet& facet) const {
    std::map<Atom, std::set<Cell>> units;
    for (const Row* row : matches(facet.field)) {
      for (const Atom& atom : row->at(facet.field).value_or(std::vector<Atom>{})) {
        if (const std::optional<Atom> bucket = bucket_of(atom, facet)) {
          units[*bucket].insert(unit_of(*row));
        }
      }
    }
    std::set<Atom> ticked;
    for (const PlainRefine& refine : search_.refines) {
      for (const Atom& atom : refine.field == facet.field ? refine.ticked : std::vector<Atom>{}) {
        if (const std::optional<Atom> bucket = bucket_of(atom, facet)) {
          units[*ticked.insert(*bucket).first];
        }
      }
    }
    std::set<std::pair<std::ptrdiff_t, Atom>> ranked;
    for (const auto& [value, counted] : units) {
      ranked.emplace(-std::ssize(counted), value);
    }
    std::string text;
    std::size_t rank = 0;
    for (const auto& [minus_count, value] : ranked) {
      if (rank++ < search_.facet_limit || ticked.contains(value)) {
        text += shown(value) + "=" + std::to_string(-minus_count) + " ";
      }
    }
    return text;
  }

  std::string range_counts(const PlainFacet& facet) const {
    std::vector<std::set<Cell>> units(facet.bounds.size() + 1);
    for (const Row* row : matches(facet.field)) {
      if (const Cell& cell = row->at(facet.field)) {
        units[std::ranges::count_if(facet.bounds, [&](double bound) { return cell->front() >= Atom(bound); })].insert(
            unit_of(*row));
      }
    }
    std::string text;
    for (std::size_t i = 0; i < units.size(); ++i) {
      text += (i == 0 ? "null" : shown(facet.bounds[i - 1])) + "=" + std::to_string(units[i].size()) + " ";
    }
    return text;
  }

  std::string extremes(const std::string& field) const {
    std::set<Atom> values;
    for (const Row* row : matches(field)) {
      if (const Cell& cell = row->at(field)) {
        values.insert(cell->front());
      }
    }
    return values.empty() ? "null null" : shown(*values.begin()) + " " + shown(*values.rbegin());
  }

  const PlainSearch& search_;
  const Rows& rows_;
  const std::map<std::int64_t, double>& scores_;
};

}  // namespace

std::string Outcome::text() const {
  std::string lines = "total: " + total + "\nhits:";
  for (const std::string& hit : hits) {
    lines += " " + hit;
  }
  for (const auto& [name, counts] : facets) {
    lines.append("\n").append(name).append(": ").append(counts);
  }
  return lines;
}

Outcome outcome_of(const JsonValue& answer) {
  Outcome outcome{.total = answer.find("total")->text};
  for (const JsonValue& hit : answer.find("hits")->items) {
    const JsonValue* size = hit.find("group_count");
    outcome.hits.push_back(hit.find("id")->text + (size == nullptr ? "" : "x" + size->text));
  }
  for (const JsonValue& facet : answer.find("facets")->items) {
    std::string& counts = outcome.facets[facet.name];
    for (const JsonValue& bucket : facet.items) {
      counts += shown(bucket.items.front()) + "=" + bucket.find("count")->text + " ";
    }
  }
  if (const JsonValue* stats = answer.find("stats")) {
    outcome.facets["stats"] = shown(*stats->items[0].find("min")) + " " + shown(*stats->items[0].find("max"));
  }
  return outcome;
}

Outcome plain_outcome(const PlainSearch& search, const Rows& rows, const std::map<std::int64_t, double>& scores) {
  return PlainSearcher(search, rows, scores).outcome();
}

}  // namespace freshet::testing
