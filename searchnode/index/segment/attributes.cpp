#include "searchnode/index/segment/attributes.h"

#include <boost/json/basic_parser_impl.hpp>
#include <charconv>
#include <cmath>
#include <string>

namespace freshet::index {
namespace {

/// A handler for Boost.JSON's event parser, which unlike its tree keeps the digits of a number as they were written.
class MemberHandler {
 public:
  using Text = boost::json::string_view;
  using Error = boost::json::error_code;
  static constexpr std::size_t max_object_size = SIZE_MAX;
  static constexpr std::size_t max_array_size = SIZE_MAX;
  static constexpr std::size_t max_key_size = SIZE_MAX;
  static constexpr std::size_t max_string_size = SIZE_MAX;

  explicit MemberHandler(const MemberVisitor& visit) : visit_(visit) {}

  bool on_object_begin(Error&) { return open('{'); }
  bool on_array_begin(Error&) {
    if (nesting_ == "{") {
      visit_(member_, std::nullopt);
    }
    return open('[');
  }
  bool on_object_end(std::size_t, Error&) { return close(); }
  bool on_array_end(std::size_t, Error&) { return close(); }

  bool on_key(Text text, std::size_t, Error&) {
    add(text);
    if (nesting_ == "{") {
      member_ = text_;
    }
    text_.clear();
    return true;
  }
  bool on_string(Text text, std::size_t, Error&) { return scalar(text); }
  bool on_int64(std::int64_t, Text text, Error&) { return scalar(text); }
  bool on_uint64(std::uint64_t, Text text, Error&) { return scalar(text); }
  bool on_double(double, Text text, Error&) { return scalar(text); }
  bool on_bool(bool value, Error&) { return scalar(value ? "true" : "false"); }
  bool on_key_part(Text text, std::size_t, Error&) { return add(text); }
  bool on_string_part(Text text, std::size_t, Error&) { return add(text); }
  bool on_number_part(Text text, Error&) { return add(text); }

  static bool on_null(Error&) { return true; }
  static bool on_document_begin(Error&) { return true; }
  static bool on_document_end(Error&) { return true; }
  static bool on_comment_part(Text, Error&) { return true; }
  static bool on_comment(Text, Error&) { return true; }

 private:
  bool open(char bracket) {
    nesting_.push_back(bracket);
    return true;
  }
  bool close() {
    nesting_.pop_back();
    return true;
  }
  bool add(Text part) {
    text_.append(part.data(), part.size());
    return true;
  }
  bool scalar(Text last_part) {
    add(last_part);
    if (nesting_ == "{" || nesting_ == "{[") {
      visit_(member_, text_);
    }
    text_.clear();
    return true;
  }

  const MemberVisitor& visit_;
  std::string nesting_;  ///< the open brackets
  std::string member_;
  std::string text_;
};

}  // namespace

void for_each_member(std::string_view json, const MemberVisitor& visit) {
  boost::json::parse_options options;
  options.max_depth = 1000;
  options.allow_invalid_utf8 = true;
  boost::json::basic_parser<MemberHandler> parser(options, visit);
  boost::json::error_code error;  // the members before an error count, and the document is stored whole
  parser.write_some(false, json.data(), json.size(), error);
}

std::optional<double> member_number(std::string_view value) {
  double number = 0;
  const auto [end, error] = std::from_chars(value.begin(), value.end(), number);
  return error == std::errc{} && end == value.end() && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

}  // namespace freshet::index
