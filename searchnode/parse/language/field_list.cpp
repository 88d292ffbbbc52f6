#include "searchnode/parse/language/field_list.h"

#include <algorithm>
#include <cmath>

#include "searchnode/parse/language/comma_list.h"

namespace freshet::parse {
namespace {

/// One, or all.
std::vector<FieldIndex> take_text_fields(TokenStream& tokens, const FieldNames& names) {
  const expression::Token start = tokens.peek();
  if (tokens.accept("*")) {
    std::vector<FieldIndex> fields = names.all();
    std::erase_if(fields, [&](FieldIndex field) { return !names.collection().fields[field].has_terms(); });
    return fields;
  }
  const NamedField field = names.take(tokens);
  if (field.is_key() || field.member || !field.field().has_terms()) {
    tokens.fail(start, "takes text fields and searchable ones, not " + field.describe());
  }
  return {*field.index};
}

std::size_t take_snippet_words(TokenStream& tokens) {
  if (!tokens.accept(":")) {
    return kDefaultSnippetWords;
  }
  const expression::Token token = tokens.peek();
  const double words = tokens.take_number();
  if (words < 1 || words > kMaxSnippetWords || words != std::floor(words)) {
    tokens.fail(token, "a snippet has from 1 to " + std::to_string(kMaxSnippetWords) + " words");
  }
  return static_cast<std::size_t>(words);
}

std::optional<double> take_field_weight(TokenStream& tokens) {
  if (!tokens.accept("^")) {
    return std::nullopt;
  }
  const expression::Token token = tokens.peek();
  const double weight = tokens.take_number();
  if (!(weight >= 0.001 && weight <= 1000)) {
    tokens.fail(token, "a weight is from 0.001 to 1000");
  }
  return weight;
}

}  // namespace

FieldSelection parse_selection(std::string_view text, const FieldNames& names) {
  TokenStream tokens("fields", text);
  FieldSelection selection;
  const auto add_whole = [&](FieldIndex field) {
    place_among(selection.fields, field);
    selection.members.erase(field);
  };
  take_comma_list(tokens, [&](const expression::Token&) {
    if (tokens.accept("*")) {
      std::ranges::for_each(names.usual(), add_whole);
      return;
    }
    const NamedField field = names.take(tokens);
    if (field.is_key()) {  // Every hit has its id anyway.
      return;
    }
    if (!field.member) {
      add_whole(*field.index);
    } else if (std::ranges::count(selection.fields, *field.index) == 0 || selection.members.contains(*field.index)) {
      place_among(selection.fields, *field.index);
      selection.members[*field.index].push_back(*field.member);
    }
  });
  return selection;
}

std::vector<FieldIndex> parse_text_fields(std::string_view label, std::string_view text, const FieldNames& names) {
  TokenStream tokens(label, text);
  std::vector<FieldIndex> fields;
  take_comma_list(tokens, [&](const expression::Token&) {
    for (const FieldIndex field : take_text_fields(tokens, names)) {
      place_among(fields, field);
    }
  });
  return fields;
}

void parse_search_fields(std::string_view text, const FieldNames& names, rewrite::TextRequest& request) {
  TokenStream tokens("search_fields", text);
  take_comma_list(tokens, [&](const expression::Token&) {
    const std::vector<FieldIndex> fields = take_text_fields(tokens, names);
    const std::optional<double> weight = take_field_weight(tokens);
    for (const FieldIndex field : fields) {
      place_among(request.fields, field);
      if (weight) {
        std::erase_if(request.weights, [&](rewrite::FieldWeight earlier) { return earlier.field == field; });
        request.weights.push_back({field, *weight});
      }
    }
  });
}

std::vector<Snippet> parse_snippets(std::string_view text, const FieldNames& names, std::vector<FieldIndex>& read) {
  TokenStream tokens("snippet", text);
  std::vector<Snippet> snippets;
  take_comma_list(tokens, [&](const expression::Token&) {
    const std::vector<FieldIndex> fields = take_text_fields(tokens, names);
    const std::size_t words = take_snippet_words(tokens);
    for (const FieldIndex field : fields) {
      const std::size_t place = place_among(read, field);
      std::erase_if(snippets, [&](Snippet earlier) { return earlier.place == place; });
      snippets.push_back({place, words});
    }
  });
  return snippets;
}

std::size_t place_among(std::vector<FieldIndex>& fields, FieldIndex field) {
  const std::size_t place = std::ranges::find(fields, field) - fields.begin();
  if (place == fields.size()) {
    fields.push_back(field);
  }
  return place;
}

}  // namespace freshet::parse
