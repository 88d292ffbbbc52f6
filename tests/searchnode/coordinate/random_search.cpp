#include <fmt/core.h>

#include <algorithm>

#include "common/json/json_writer.h"
#include "tests/searchnode/coordinate/reference.h"

namespace freshet::testing {
namespace {

const std::vector<std::string> kComparable{"_id",  "price",    "bids",           "rating",          "seller",
                                           "tags", "category", "specifics.size", "specifics.colour"};

std::string spelled(const Atom& atom) {
  if (const double* number = std::get_if<double>(&atom)) {
    return std::to_string(*number);
  }
  std::string text = "'";
  for (const char c : std::get<std::string>(atom)) {
    text.append(c == '\'' ? 2 : 1, c);
  }
  return text + "'";
}

std::string json_string(const std::string& text) {
  std::string json;
  JsonWriter(json).string(text);
  return json;
}

Condition any_element(const std::string& field, const std::string& rest, const std::function<bool(const Atom&)>& test) {
  return {field + " " + rest, [=](const Row& row) -> Truth {
            const Cell& cell = row.at(field);
            return cell ? Truth(std::ranges::any_of(*cell, test)) : std::nullopt;
          }};
}

Condition among(const std::string& field, const std::vector<Atom>& values) {
  std::string list;
  for (const Atom& value : values) {
    list += (list.empty() ? "" : ", ") + spelled(value);
  }
  return any_element(field, "IN (" + list + ")",
                     [=](const Atom& atom) { return std::ranges::count(values, atom) > 0; });
}

Condition under(const std::string& path) {
  return any_element("category", "UNDER " + spelled(path),
                     [=](const Atom& atom) { return (std::get<std::string>(atom) + " > ").starts_with(path + " > "); });
}

Condition random_leaf(Dice& dice, const std::string& field) {
  Atom a = dice.value_of(field);
  const Atom b = dice.value_of(field);
  if (double* number = std::get_if<double>(&a); number != nullptr && dice.one_in(3)) {
    *number += 0.125;  // between two values that the field can hold
  }
  switch (dice.below(8)) {
    case 0:
      return {field + " IS NULL", [=](const Row& row) { return !row.at(field); }};
    case 1:
      return any_element(field, "< " + spelled(a), [=](const Atom& atom) { return atom < a; });
    case 2:
      return any_element(field, ">= " + spelled(a), [=](const Atom& atom) { return atom >= a; });
    case 3:
      return any_element(field, "BETWEEN " + spelled(a) + " AND " + spelled(b),
                         [=](const Atom& atom) { return atom >= a && atom <= b; });
    case 4:
      return under(std::get<std::string>(dice.value_of("category")));
    case 5:
      return dice.one_in(3) ? Condition{field + " = NULL", [](const Row&) { return Truth(); }} : among(field, {a});
    default:
      return among(field, {a, b, dice.value_of(field)});
  }
}

Condition random_condition(Dice& dice, int depth) {
  if (depth == 0 || dice.one_in(3)) {
    return random_leaf(dice, dice.one_of(kComparable));
  }
  const Condition a = random_condition(dice, depth - 1);
  if (dice.one_in(3)) {
    return {"NOT (" + a.text + ")", [=](const Row& row) {
              const Truth inner = a.holds(row);
              return inner ? Truth(!*inner) : inner;
            }};
  }
  const Condition b = random_condition(dice, depth - 1);
  const bool decisive = !dice.one_in(3);
  return {"(" + a.text + (decisive ? " OR " : " AND ") + b.text + ")", [=](const Row& row) -> Truth {
            const Truth left = a.holds(row);
            const Truth right = b.holds(row);
            return left == decisive || right == decisive ? decisive : left && right ? Truth(!decisive) : std::nullopt;
          }};
}

bool title_has(const Row& row, const std::vector<Atom>& phrase) {
  return row.at("title") && !std::ranges::search(*row.at("title"), phrase).empty();
}

Condition random_words(Dice& dice, bool match_any) {
  std::vector<std::vector<Atom>> wanted;
  std::string text;
  for (int count = dice.below(4); count > 0; --count) {
    const std::string word = std::get<std::string>(dice.value_of("title"));
    const std::string next = std::get<std::string>(dice.value_of("title"));
    const bool phrase = !match_any && dice.one_in(5);
    wanted.push_back(phrase ? std::vector<Atom>{word, next} : std::vector<Atom>{word});
    text += phrase ? fmt::format(R"("{} {}" )", word, next) : dice.one_in(5) ? word.substr(0, 3) + "* " : word + " ";
  }
  const std::string unwanted = dice.one_in(5) ? "clock" : "";
  return {text + (unwanted.empty() ? "" : "-" + unwanted), [=](const Row& row) {
            const auto found = std::ranges::count_if(wanted, [&](const auto& words) { return title_has(row, words); });
            return (found == std::ssize(wanted) || (match_any && found > 0)) && !title_has(row, {unwanted});
          }};
}

PlainRefine random_refine(Dice& dice) {
  const std::string field = dice.one_of({"seller", "tags", "bids", "price", "category", "specifics.size"});
  const std::vector<Atom> values{dice.value_of(field), dice.value_of(field), dice.value_of(field)};
  if (field == "category") {
    return {field, {values[0]}, under(std::get<std::string>(values[0]))};
  }
  if (field == "price") {
    return {
        field, {}, any_element(field, "> " + spelled(values[0]), [=](const Atom& atom) { return atom > values[0]; })};
  }
  return {field, values, among(field, values)};
}

std::string spelled(const PlainFacet& facet) {
  std::string arguments = facet.under.empty() ? "" : "under=" + spelled(facet.under);
  for (const double bound : facet.bounds) {
    arguments += (arguments.empty() ? "" : ",") + spelled(bound);
  }
  return facet.field + (arguments.empty() ? "" : "(" + arguments + ")");
}

template <typename T, typename Spell>
std::string json_array(const std::vector<T>& items, Spell spell) {
  std::string json;
  for (const T& item : items) {
    json += (json.empty() ? "" : ",") + json_string(spell(item));
  }
  return "[" + json + "]";
}

}  // namespace

std::string PlainSearch::scoring_json() const {
  return R"("fields":[],"q":)" + json_string(words.text) + R"(,"match":)" + (match_any ? "\"any\"" : "\"all\"") +
         R"(,"typos":"off","boost":)" + json_string(boost);
}

std::string PlainSearch::json() const {
  return scoring_json() + ",\"filter\":" + json_string(filter.text) +
         ",\"refine\":" + json_array(refines, [](const PlainRefine& refine) { return refine.condition.text; }) +
         ",\"include_expired\":" + (include_expired ? "true" : "false") + ",\"sort\":" +
         json_array(sort, [](const PlainOrder& order) { return order.field + (order.descending ? ":desc" : ":asc"); }) +
         ",\"group_by\":" + json_string(group_by) +
         ",\"facets\":" + json_array(facets, [](const PlainFacet& facet) { return spelled(facet); }) +
         R"(,"stats":"price","facet_limit":)" + std::to_string(facet_limit) + ",\"limit\":" + std::to_string(limit);
}

PlainSearch random_search(Dice& dice) {
  PlainSearch search;
  search.match_any = dice.one_in(2);
  search.words = dice.one_in(3) ? Condition{} : random_words(dice, search.match_any);
  search.filter = dice.one_in(3) ? Condition{} : random_condition(dice, 3);
  while (dice.one_in(3)) {
    search.refines.push_back(random_refine(dice));
  }
  search.include_expired = dice.one_in(4);
  search.boost = dice.one_of({"", "", "1 + ln(1 + bids)", "rating"});
  for (int keys = dice.below(3); keys > 0; --keys) {
    search.sort.push_back({dice.one_in(4) ? "_score" : dice.one_of(kComparable), dice.one_in(2)});
  }
  search.group_by = dice.one_of({"", "", "", "seller", "price", "category"});
  for (const PlainFacet& facet : std::vector<PlainFacet>{{"seller"},
                                                         {"tags"},
                                                         {"bids"},
                                                         {"specifics.*"},
                                                         {"category", {}, dice.one_of({"", "Art", "Home > Bed"})},
                                                         {"price", {5, 12.25, 40}}}) {
    if (dice.one_in(2)) {
      search.facets.push_back(facet);
    }
  }
  search.facet_limit = 1 + dice.below(6);
  search.offset = dice.one_in(2) ? 0 : dice.below(1 + dice.below(300));
  search.limit = dice.below(30);
  return search;
}

}  // namespace freshet::testing
