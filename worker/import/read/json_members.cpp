#include "worker/import/read/json_members.h"

#include <fmt/core.h>

#include <boost/json/basic_parser_impl.hpp>
#include <optional>
#include <utility>

#include "common/json/json_writer.h"
#include "worker/import/read/import_error.h"

namespace freshet::importing {
namespace {

/// Boost.JSON's values hold numbers as doubles; only its events give the digits.
class MemberCollector {
 public:
  using Text = boost::json::string_view;
  using Error = boost::system::error_code;

  static constexpr std::size_t max_object_size = SIZE_MAX;
  static constexpr std::size_t max_array_size = SIZE_MAX;
  static constexpr std::size_t max_key_size = SIZE_MAX;
  static constexpr std::size_t max_string_size = SIZE_MAX;

  bool on_document_begin(Error&) { return true; }
  bool on_document_end(Error&) { return true; }
  bool on_comment_part(Text, Error&) { return true; }
  bool on_comment(Text, Error&) { return true; }
  bool on_object_begin(Error&) { return open(&JsonWriter::begin_object); }
  bool on_array_begin(Error&) { return open(&JsonWriter::begin_array); }
  bool on_object_end(std::size_t, Error&) { return close(&JsonWriter::end_object); }
  bool on_array_end(std::size_t, Error&) { return close(&JsonWriter::end_array); }
  bool on_key_part(Text part, std::size_t, Error&) { return gather(part); }
  bool on_string_part(Text part, std::size_t, Error&) { return gather(part); }
  bool on_number_part(Text part, Error&) { return gather(part); }
  bool on_string(Text last, std::size_t, Error&) { return scalar(Cell::Kind::string, last); }
  bool on_int64(std::int64_t, Text last, Error&) { return scalar(Cell::Kind::exact, last); }
  bool on_uint64(std::uint64_t, Text last, Error&) { return scalar(Cell::Kind::exact, last); }
  bool on_double(double, Text last, Error&) { return scalar(Cell::Kind::exact, last); }
  bool on_bool(bool value, Error&) { return scalar(Cell::Kind::exact, value ? "true" : "false"); }
  bool on_null(Error&) { return scalar(Cell::Kind::null, "null"); }

  bool on_key(Text last, std::size_t, Error&) {
    gather(last);
    if (depth_ > 1) {
      nested_->key(std::exchange(text_, {}));
    } else {
      name_ = std::exchange(text_, {});
    }
    return true;
  }

  std::vector<JsonMember> members;

 private:
  using Bracket = JsonWriter& (JsonWriter::*)();

  bool gather(Text part) {
    text_.append(part.data(), part.size());
    return true;
  }

  bool scalar(Cell::Kind kind, Text last) {
    gather(last);
    if (depth_ <= 1) {
      members.push_back({name_, {kind, std::exchange(text_, {})}});
    } else if (kind == Cell::Kind::string) {
      nested_->string(std::exchange(text_, {}));
    } else {
      nested_->raw(std::exchange(text_, {}));
    }
    return true;
  }

  bool open(Bracket bracket) {
    if (++depth_ == 2) {
      nested_.emplace(members.emplace_back(JsonMember{name_, {Cell::Kind::exact}}).value.text);
    }
    if (depth_ > 1) {
      (*nested_.*bracket)();
    }
    return true;
  }

  bool close(Bracket bracket) {
    if (depth_-- > 1) {
      (*nested_.*bracket)();
    }
    return true;
  }

  int depth_ = 0;
  std::string name_;
  std::string text_;
  std::optional<JsonWriter> nested_;  ///< writes the last member's value
};

}  // namespace

std::vector<JsonMember> json_members(std::string_view json) {
  boost::json::parse_options options;
  options.max_depth = 200;
  boost::json::basic_parser<MemberCollector> parser(options);
  boost::system::error_code error;
  const std::size_t used = parser.write_some(false, json.data(), json.size(), error);
  if (error || used < json.size()) {
    throw BadValue(fmt::format("is not JSON: {} at byte {}", error ? error.message() : "more text", used + 1));
  }
  return std::move(parser.handler().members);
}

}  // namespace freshet::importing
