#include "searchnode/query/answer/inquiry.h"

#include <cmath>
#include <utility>

#include "common/runtime/error.h"

namespace freshet::query {
namespace {

void write_freshness(JsonWriter& json, const Freshness& freshness) {
  const auto to_microseconds = [](double ms) { return std::round(ms * 1000) / 1000; };
  json.key("partial").boolean(freshness.partial).key("as_of").time(freshness.as_of);
  json.key("lag_ms").number(to_microseconds(freshness.lag_ms));
  json.key("took_ms").number(to_microseconds(freshness.took_ms));
}

class JointOperation final : public Operation {
 public:
  JointOperation(const Context& context, Demands demands, std::vector<InquiryPtr> inquiries, bool as_list)
      : catalog_(context.catalog), demands_(std::move(demands)), inquiries_(std::move(inquiries)), as_list_(as_list) {}

  const Demands& demands() const override { return demands_; }

  ColumnRequestPtr next_request() override {
    ColumnRequest request;
    asking_.clear();
    for (const InquiryPtr& inquiry : inquiries_) {
      if (TaskPtr task = inquiry->next_task()) {
        request.tasks.push_back(std::move(task));
        asking_.push_back(inquiry.get());
      }
    }
    return asking_.empty() ? nullptr : std::make_shared<const ColumnRequest>(std::move(request));
  }

  void receive(std::span<const ColumnResponsePtr> responses) override {
    for (std::size_t task = 0; task < asking_.size(); ++task) {
      replies_.clear();
      for (const ColumnResponsePtr& response : responses) {
        if (response) {
          check(*response);
          replies_.push_back(std::move(response->replies[task]));
        }
      }
      refusing("", [&] { asking_[task]->accept(replies_); });
    }
  }

  void write(std::string& out, const Freshness& freshness) const override {
    JsonWriter json(out);
    json.begin_object();
    if (as_list_) {
      json.key("results").begin_array();
      for (const InquiryPtr& inquiry : inquiries_) {
        inquiry->write(json.begin_object(), freshness);
        write_freshness(json, freshness);
        json.end_object();
      }
      json.end_array();
    } else {
      inquiries_.front()->write(json, freshness);
    }
    write_freshness(json, freshness);
    json.end_object();
  }

 private:
  void check(const ColumnResponse& response) const {
    if (!response.refusal.empty()) {
      throw QueryError(response.refusal);
    }
    if (response.replies.size() != asking_.size()) {
      throw FormatError("a column's response does not fit the request");
    }
  }

  std::shared_ptr<const Catalog> catalog_;
  Demands demands_;
  std::vector<InquiryPtr> inquiries_;
  bool as_list_;
  std::vector<Inquiry*> asking_;  ///< one for each task of this round
  std::vector<Reply> replies_;
};

}  // namespace

std::unique_ptr<Operation> operation_of(const Context& context, Demands demands, InquiryPtr inquiry) {
  std::vector<InquiryPtr> inquiries;
  inquiries.push_back(std::move(inquiry));
  return std::make_unique<JointOperation>(context, std::move(demands), std::move(inquiries), false);
}

std::unique_ptr<Operation> operation_of(const Context& context, Demands demands, std::vector<InquiryPtr> inquiries) {
  return std::make_unique<JointOperation>(context, std::move(demands), std::move(inquiries), true);
}

}  // namespace freshet::query
