#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>

#include "common/http/message.h"

namespace freshet::http {

/// A message that is malformed or too large.
class ParseError : public std::runtime_error {
 public:
  ParseError(Problem problem, const std::string& detail) : std::runtime_error(detail), problem_(problem) {}
  Problem problem() const { return problem_; }

 private:
  Problem problem_;
};

/// Buffers the bytes of one connection and reads `Request`s or `Response`s from them, with Beast. It holds no socket.
template <typename Message>
class Parser {
 public:
  Parser(std::size_t header_limit, std::size_t body_limit);
  ~Parser();

  /// Where to put the next bytes, and then how many came.
  std::span<char> space();
  void received(std::size_t count);

  /// True once `message` is whole. Throws `ParseError`.
  bool parse();
  Message& message();
  /// Forgets the message, and keeps the bytes that follow it.
  void next();

  /// Whether any byte of the present message has come.
  bool started() const;
  /// Whether the header is whole, and its sender waits for "100 Continue".
  bool expects_continue() const;
  bool keep_alive() const;

 private:
  class Events;
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace freshet::http
