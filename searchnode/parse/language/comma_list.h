#pragma once

#include <optional>
#include <string>

#include "common/expression/token_stream.h"

namespace freshet::parse {

/// Calls `take_item` with the first token of each item. A comma may also follow the last.
template <typename TakeItem>
void take_comma_list(expression::TokenStream& tokens, TakeItem take_item) {
  while (tokens.peek().kind != expression::Token::Kind::end) {
    take_item(expression::Token(tokens.peek()));
    if (!tokens.accept(",")) {
      tokens.expect_end("a comma");
    }
  }
}

/// Reads `AS name`, if that comes next.
inline std::optional<std::string> take_alias(expression::TokenStream& tokens) {
  using Kind = expression::Token::Kind;
  if (!tokens.accept("as")) {
    return std::nullopt;
  }
  if (tokens.peek().kind != Kind::word && tokens.peek().kind != Kind::quoted_name) {
    tokens.fail_expected("a name");
  }
  return tokens.take().text();
}

}  // namespace freshet::parse
