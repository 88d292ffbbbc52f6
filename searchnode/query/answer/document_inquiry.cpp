#include <utility>

#include "searchnode/query/answer/inquiries.h"
#include "searchnode/query/answer/values.h"
#include "searchnode/query/language/facet_parser.h"

namespace freshet::query {
namespace {

/// A query, rather than a lookup by key, so that the scope's filter applies.
class DocumentInquiry final : public Inquiry {
 public:
  DocumentInquiry(const Collection& collection, const Key& key, ColumnQuery query)
      : collection_(collection),
        id_(key_to_id(collection.key, key)),
        task_(std::make_shared<const Task>(Task{.query = std::move(query)})) {}

  TaskPtr next_task() override { return values_ ? nullptr : task_; }

  void accept(std::span<Reply> replies) override {
    for (Reply& reply : replies) {
      if (!reply.result.hits.empty()) {
        values_ = std::move(reply.result.hits[0].values);
        return;
      }
    }
    fail_no_document(collection_, id_);
  }

  void write(JsonWriter& json, const Freshness&) const override {
    json.key("id").string(id_).key("doc").begin_object();
    write_fields(json, collection_, task_->query.fields, *values_);
    json.end_object();
  }

 private:
  const Collection& collection_;
  std::string id_;
  TaskPtr task_;
  std::optional<std::vector<Value>> values_;
};

}  // namespace

InquiryPtr document_inquiry(const Access& access, const Key& key, const Parameters& parameters) {
  const std::string fields = parameters.comma_list("fields").value_or("*");
  return std::make_unique<DocumentInquiry>(access.collection(), key,
                                           access.only(key, parse_field_list("fields", fields, access.names())));
}

}  // namespace freshet::query
