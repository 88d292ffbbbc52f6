#include <utility>

#include "searchnode/api/native/handlers.h"
#include "searchnode/api/response/values.h"
#include "searchnode/parse/language/field_list.h"

namespace freshet::api {
namespace {

/// A query, rather than a lookup by key, so that the scope's filter applies.
class DocumentHandler final : public RequestHandler {
 public:
  DocumentHandler(const Collection& collection, const Key& key, parse::FieldSelection shown, ColumnQuery query)
      : collection_(collection),
        id_(key_to_id(collection.key, key)),
        shown_(std::move(shown)),
        task_(std::make_shared<const Task>(Task{.query = std::move(query)})) {}

  TaskPtr next_task() override { return values_ ? nullptr : task_; }

  void accept(std::span<TaskResult> replies, execute::Deadline&) override {
    for (TaskResult& reply : replies) {
      if (!reply.result.hits.empty()) {
        values_ = std::move(reply.result.hits[0].values);
        return;
      }
    }
    parse::fail_no_document(collection_, id_);
  }

  void write(JsonWriter& json, const coordinate::Freshness&, AnswerMeter&) const override {
    json.key("id").string(id_).key("doc").begin_object();
    write_selection(json, collection_, shown_, *values_);
    json.end_object();
  }

 private:
  const Collection& collection_;
  std::string id_;
  parse::FieldSelection shown_;
  TaskPtr task_;
  std::optional<std::vector<Value>> values_;
};

}  // namespace

HandlerPtr document_handler(const parse::ScopedCollection& scoped, const Key& key,
                            const parse::Parameters& parameters) {
  const parse::FieldSelection shown =
      parse::parse_selection(parameters.comma_list("fields").value_or("*"), scoped.names());
  return std::make_unique<DocumentHandler>(scoped.collection(), key, shown, scoped.only(key, shown.fields));
}

}  // namespace freshet::api
