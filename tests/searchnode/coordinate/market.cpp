#include "tests/searchnode/coordinate/market.h"

#include <algorithm>
#include <cmath>

namespace freshet::testing {
namespace {

constexpr FieldIndex kEndsAt = 7;
constexpr FieldIndex kSpecifics = 8;

Cell random_cell(Dice& dice, const std::string& field, int values) {
  if (dice.one_in(7)) {
    return std::nullopt;
  }
  std::vector<Atom> atoms(values);
  std::ranges::generate(atoms, [&] { return dice.value_of(field); });
  return atoms;
}

Row random_row(Dice& dice, std::int64_t id) {
  Row row{{"_id", std::vector<Atom>{static_cast<double>(id)}}};
  for (const char* field : {"price", "bids", "rating", "seller", "category", "ends_at", "specifics.size"}) {
    row[field] = random_cell(dice, field, 1);
  }
  row["title"] = random_cell(dice, "title", 1 + dice.below(6));
  row["tags"] = random_cell(dice, "tags", dice.below(4));
  row["specifics.colour"] = random_cell(dice, "specifics.colour", 1 + dice.below(2));
  return row;
}

std::vector<std::string> texts_of(const Cell& cell) {
  std::vector<std::string> texts;
  for (const Atom& atom : *cell) {
    texts.push_back(std::get<std::string>(atom));
  }
  return texts;
}

std::string joined(const Cell& cell, const std::string& separator) {
  std::string text;
  for (const std::string& part : texts_of(cell)) {
    text += (text.empty() ? "" : separator) + part;
  }
  return text;
}

Value stored_value(const Field& field, const Row& row) {
  if (field.type == FieldType::attributes) {
    const Cell& size = row.at("specifics.size");
    const Cell& colour = row.at("specifics.colour");
    return "{\"size\": " + (size ? '"' + joined(size, "") + '"' : "null") +
           (colour ? ", \"colour\": [\"" + joined(colour, "\", \"") + "\"]}" : "}");
  }
  const Cell& cell = row.at(field.name);
  if (!cell) {
    return {};
  }
  if (field.array) {
    return texts_of(cell);
  }
  const double* number = std::get_if<double>(cell->data());
  if (number == nullptr) {
    return joined(cell, " ");
  }
  const double units = field.type == FieldType::timestamp ? 1e6 : std::pow(10, field.scale);
  return field.type == FieldType::floating ? Value(*number) : Value(std::int64_t{std::llround(*number * units)});
}

}  // namespace

Atom Dice::value_of(const std::string& field) {
  static const std::map<std::string, std::vector<std::string>> kTexts{
      {"title", {"lamp", "lamp", "lamp", "brass", "brass", "desk", "oak", "clock", "radio", "violin", "zebra"}},
      {"tags", {"rare", "boxed", "signed", "o'clock", "été"}},
      {"category",
       {"Art", "Art > Oil", "Art > Oil > Small", "Art > Ink", "Artefacts", "Home > Oil", "Home > Bed > Big"}},
      {"specifics.size", {"S", "M", "L", "XL"}},
      {"specifics.colour", {"red", "green", "blue"}}};
  if (const auto texts = kTexts.find(field); texts != kTexts.end()) {
    return one_of(texts->second);
  }
  if (field == "seller") {
    return "s" + std::to_string(below(1 + below(40)));
  }
  return field == "price"     ? below(200) * 0.25
         : field == "rating"  ? below(9) * 0.5 - 1
         : field == "ends_at" ? kMarketNow - 2 + below(30)
         : field == "_id"     ? below(400) - 20
                              : below(6);
}

Collection market_collection() {
  return {.name = "items",
          .key = {KeyType::integer},
          .fields = {{.name = "title", .language = "en"},
                     {.name = "price", .type = FieldType::decimal, .scale = 2},
                     {.name = "bids", .type = FieldType::integer},
                     {.name = "rating", .type = FieldType::floating},
                     {.name = "seller", .type = FieldType::keyword},
                     {.name = "tags", .type = FieldType::keyword, .array = true},
                     {.name = "category", .type = FieldType::path},
                     {.name = "ends_at", .type = FieldType::timestamp},
                     {.name = "specifics", .type = FieldType::attributes}},
          .expires = kEndsAt};
}

Update put_of(std::int64_t id, const Row& row) {
  static const Collection collection = market_collection();
  Update put{.key = integer_key(id)};
  for (FieldIndex field = 0; field < collection.fields.size(); ++field) {
    if (Value value = stored_value(collection.fields[field], row); value != Value{}) {
      put.values.push_back({field, std::move(value)});
    }
  }
  return put;
}

std::vector<Update> churn(Rows& rows, Dice& dice, int changes, int first, int last) {
  static const Collection collection = market_collection();
  std::vector<Update> updates;
  while (std::ssize(updates) < changes) {
    const std::int64_t id = first + dice.below(last - first);
    if (!rows.contains(id) || dice.one_in(5)) {
      updates.push_back(put_of(id, rows[id] = random_row(dice, id)));
    } else if (dice.one_in(4)) {
      rows.erase(id);
      updates.push_back({.kind = Update::Kind::erase, .key = integer_key(id)});
    } else {
      const FieldIndex index = dice.below(kSpecifics);
      const Field& field = collection.fields[index];
      rows[id][field.name] = random_row(dice, id)[field.name];
      updates.push_back(
          {.kind = Update::Kind::patch, .key = integer_key(id), .values = {{index, stored_value(field, rows[id])}}});
    }
  }
  return updates;
}

}  // namespace freshet::testing
