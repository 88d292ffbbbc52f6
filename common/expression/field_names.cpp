#include "common/expression/field_names.h"

#include <algorithm>

#include "common/runtime/near_miss.h"

namespace freshet::expression {
namespace {

constexpr std::string_view kKeyName = "_id";

NamedField member_of(NamedField parent, std::string_view member) {
  if (!parent.is(FieldType::attributes)) {
    throw ExpressionError(parent.describe() + " has no members, such as " + quote(member));
  }
  parent.member = member;
  return parent;
}

Token take_name(TokenStream& tokens, std::string_view what) {
  if (tokens.peek().kind != Token::Kind::word && tokens.peek().kind != Token::Kind::quoted_name) {
    tokens.fail_expected(what);
  }
  return tokens.take();
}

}  // namespace

std::string NamedField::name() const {
  if (is_key()) {
    return std::string(kKeyName);
  }
  return member ? field().name + "." + *member : field().name;
}

std::string NamedField::describe() const {
  if (is_key() || member) {
    return (is_key() ? "the key " : "the attribute ") + quote(name());
  }
  return "the " + std::string(name_of(field().type)) + (field().array ? " array " : " field ") + quote(name());
}

FieldNames::FieldNames(const Collection& collection) : collection_(&collection) {}

FieldNames::FieldNames(const Collection& collection, const std::vector<std::string>& visible)
    : collection_(&collection) {
  for (FieldIndex field = 0; field < collection.fields.size(); ++field) {
    hidden_[field] = std::ranges::find(visible, collection.fields[field].name) == visible.end();
  }
}

std::vector<FieldIndex> FieldNames::all() const {
  std::vector<FieldIndex> fields;
  fields.reserve(collection_->fields.size());
  for (FieldIndex field = 0; field < collection_->fields.size(); ++field) {
    if (visible(field)) {
      fields.push_back(field);
    }
  }
  return fields;
}

std::vector<FieldIndex> FieldNames::usual() const {
  std::vector<FieldIndex> fields = all();
  std::erase_if(fields, [&](FieldIndex field) { return collection_->fields[field].type == FieldType::vector; });
  return fields;
}

std::optional<FieldIndex> FieldNames::find_visible(std::string_view name) const {
  const std::optional<FieldIndex> field = collection_->find_field(name);
  return field && visible(*field) ? field : std::nullopt;
}

NamedField FieldNames::find(std::string_view name) const {
  if (const std::optional<FieldIndex> field = find_visible(name); field || name == kKeyName) {
    return {collection_, field};
  }
  const std::string_view head = name.substr(0, name.find('.'));
  if (const std::optional<FieldIndex> parent = find_visible(head)) {
    return member_of({collection_, parent}, name.substr(head.size() + 1));
  }
  std::vector<std::string_view> names{kKeyName};
  for (const FieldIndex field : all()) {
    names.emplace_back(collection_->fields[field].name);
  }
  throw ExpressionError("unknown field " + quote(head) + did_you_mean(head, names));
}

NamedField FieldNames::take(TokenStream& tokens) const {
  const Token token = take_name(tokens, "a field");
  std::string name = token.text();
  if (token.kind == Token::Kind::word && !find_visible(name)) {
    for (const FieldIndex field : all()) {
      if (same_word(token.source, collection_->fields[field].name)) {
        name = collection_->fields[field].name;
      }
    }
  }
  NamedField field = tokens.blaming(token, [&] { return find(name); });
  if (TokenStream ahead = tokens; !ahead.accept(".") || ahead.peek().is("*")) {
    return field;
  }
  tokens.take();
  const std::string member = take_name(tokens, "a member's name, in double quotes unless it is a plain word").text();
  return tokens.blaming(token, [&] { return member_of(field, member); });
}

}  // namespace freshet::expression
