#include "common/json/json_value.h"

#include <algorithm>
#include <utility>

#include "common/json/json_events.h"
#include "common/runtime/error.h"

namespace freshet {
namespace {

class JsonTreeBuilder final : public JsonVisitor {
 public:
  JsonValue take() { return std::move(open_.front().items.front()); }

  void begin(JsonValue::Kind kind) override { open_.push_back(make(kind, {})); }
  void end(JsonValue::Kind) override {
    open_[open_.size() - 2].items.push_back(std::move(open_.back()));
    open_.pop_back();
  }
  void key(std::string name) override { name_ = std::move(name); }
  void scalar(JsonValue::Kind kind, std::string text) override {
    open_.back().items.push_back(make(kind, std::move(text)));
  }

 private:
  JsonValue make(JsonValue::Kind kind, std::string text) {
    if (++values_ > kMaxJsonValues) {
      throw FormatError("more than " + std::to_string(kMaxJsonValues) + " values");
    }
    return {.kind = kind, .text = std::move(text), .name = std::exchange(name_, {})};
  }

  std::vector<JsonValue> open_ = std::vector<JsonValue>(1);  ///< a holder for the root, then the unclosed values
  std::string name_;
  std::size_t values_ = 0;
};

}  // namespace

const JsonValue* JsonValue::find(std::string_view member) const {
  const auto found = std::ranges::find(items, member, &JsonValue::name);
  return is_object() && found != items.end() ? &*found : nullptr;
}

JsonValue parse_json(std::string_view text) {
  JsonTreeBuilder builder;
  visit_json(text, kMaxJsonDepth, builder);
  return builder.take();
}

}  // namespace freshet
