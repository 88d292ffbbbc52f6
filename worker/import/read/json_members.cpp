#include "worker/import/read/json_members.h"

#include <fmt/core.h>

#include <optional>
#include <utility>

#include "common/json/json_events.h"
#include "common/json/json_writer.h"
#include "common/runtime/error.h"
#include "worker/import/read/import_error.h"

namespace freshet::importing {
namespace {

constexpr std::size_t kMaxMemberDepth = 200;

/// Builds no tree: a nested value goes straight back into text.
class MemberCollector final : public JsonVisitor {
 public:
  using Kind = JsonValue::Kind;

  std::vector<JsonMember> take() { return std::move(members_); }

  void begin(Kind kind) override {
    if (++depth_ == 2) nested_.emplace(members_.emplace_back(JsonMember{name_, {Cell::Kind::exact}}).value.text);
    if (depth_ > 1) kind == Kind::object ? nested_->begin_object() : nested_->begin_array();
  }

  void end(Kind kind) override {
    if (depth_-- > 1) kind == Kind::object ? nested_->end_object() : nested_->end_array();
  }

  void key(std::string name) override {
    if (depth_ > 1) {
      nested_->key(name);
    } else {
      name_ = std::move(name);
    }
  }

  void scalar(Kind kind, std::string text) override {
    if (kind == Kind::null) text = "null";
    if (depth_ > 1) {
      kind == Kind::string ? nested_->string(text) : nested_->raw(text);
    } else if (kind == Kind::null) {
      members_.push_back({name_, {Cell::Kind::null, std::move(text)}});
    } else {
      members_.push_back({name_, {kind == Kind::string ? Cell::Kind::string : Cell::Kind::exact, std::move(text)}});
    }
  }

 private:
  std::vector<JsonMember> members_;
  int depth_ = 0;
  std::string name_;
  std::optional<JsonWriter> nested_;  ///< writes the last member's value
};

}  // namespace

std::vector<JsonMember> json_members(std::string_view json) {
  MemberCollector collector;
  try {
    visit_json(json, kMaxMemberDepth, collector);
  } catch (const FormatError& error) {
    throw BadValue(fmt::format("is not JSON: {}", error.what()));
  }
  return collector.take();
}

}  // namespace freshet::importing
