#include "searchnode/api/response/request_handler.h"

#include <cmath>
#include <utility>

#include "common/runtime/error.h"

namespace freshet::api {
namespace {

void write_freshness(JsonWriter& json, const coordinate::Freshness& freshness) {
  const auto to_microseconds = [](double ms) { return std::round(ms * 1000) / 1000; };
  json.key("partial").boolean(freshness.partial).key("as_of").time(freshness.as_of);
  json.key("lag_ms").number(to_microseconds(freshness.lag_ms));
  json.key("took_ms").number(to_microseconds(freshness.took_ms()));
}

class JointOperation final : public coordinate::Operation {
 public:
  JointOperation(const parse::RequestContext& context, parse::ReadOptions read_options,
                 std::vector<HandlerPtr> handlers, bool as_list, Summary summary = {})
      : catalog_(context.catalog),
        read_options_(std::move(read_options)),
        handlers_(std::move(handlers)),
        as_list_(as_list),
        summary_(std::move(summary)) {}

  const parse::ReadOptions& read_options() const override { return read_options_; }

  ColumnRequestPtr next_request() override {
    ColumnRequest request;
    asking_.clear();
    for (const HandlerPtr& handler : handlers_) {
      if (TaskPtr task = handler->next_task()) {
        request.tasks.push_back(std::move(task));
        asking_.push_back(handler.get());
      }
    }
    return asking_.empty() ? nullptr : std::make_shared<const ColumnRequest>(std::move(request));
  }

  void receive(std::span<const ColumnResponsePtr> responses, execute::Deadline deadline) override {
    for (std::size_t task = 0; task < asking_.size(); ++task) {
      replies_.clear();
      for (const ColumnResponsePtr& response : responses) {
        if (response) {
          check(*response);
          replies_.push_back(std::move(response->replies[task]));
        }
      }
      refusing("", [&] { asking_[task]->accept(replies_, deadline); });
    }
  }

  void write(std::string& out, const coordinate::Freshness& freshness, execute::Deadline deadline) const override {
    JsonWriter json(out);
    AnswerMeter meter(out, deadline);
    json.begin_object();
    if (summary_) {
      summary_(json, meter);
    }
    if (as_list_) {
      json.key("results").begin_array();
      for (const HandlerPtr& handler : handlers_) {
        handler->write(json.begin_object(), freshness, meter);
        meter.count();
        write_freshness(json, freshness);
        json.end_object();
      }
      json.end_array();
    } else {
      handlers_.front()->write(json, freshness, meter);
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

  std::shared_ptr<const parse::Catalog> catalog_;
  parse::ReadOptions read_options_;
  std::vector<HandlerPtr> handlers_;
  bool as_list_;
  Summary summary_;
  std::vector<RequestHandler*> asking_;  ///< one for each task of this round
  std::vector<TaskResult> replies_;
};

}  // namespace

std::unique_ptr<coordinate::Operation> operation_of(const parse::RequestContext& context,
                                                    parse::ReadOptions read_options, HandlerPtr handler,
                                                    std::vector<HandlerPtr> helpers) {
  helpers.insert(helpers.begin(), std::move(handler));
  return std::make_unique<JointOperation>(context, std::move(read_options), std::move(helpers), false);
}

std::unique_ptr<coordinate::Operation> operation_of(const parse::RequestContext& context,
                                                    parse::ReadOptions read_options, std::vector<HandlerPtr> handlers,
                                                    Summary summary) {
  return std::make_unique<JointOperation>(context, std::move(read_options), std::move(handlers), true,
                                          std::move(summary));
}

}  // namespace freshet::api
