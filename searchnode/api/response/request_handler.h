#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "common/expression/token_stream.h"
#include "common/json/json_writer.h"
#include "searchnode/api/response/answer_meter.h"
#include "searchnode/coordinate/operation.h"
#include "searchnode/query/messages.h"
#include "searchnode/query/query_error.h"

namespace freshet::api {

inline constexpr std::size_t kMaxHandlers = 100;

/// One question of a request, such as a search, with the way its answer is written. An operation has one or several,
/// which share its rounds.
class RequestHandler {
 public:
  virtual ~RequestHandler() = default;

  /// What to ask of every column now. Null once the answer is complete.
  virtual TaskPtr next_task() = 0;
  /// Takes the replies to that task, one for each column that answered, and may empty them.
  virtual void accept(std::span<TaskResult> replies, execute::Deadline& deadline) = 0;
  /// Writes members of an object, which the operation ends with the freshness.
  virtual void write(JsonWriter& json, const coordinate::Freshness& freshness, AnswerMeter& meter) const = 0;
};

using HandlerPtr = std::unique_ptr<RequestHandler>;

/// Writes members of an answer that draw on several of its handlers.
using Summary = std::function<void(JsonWriter& json, AnswerMeter& meter)>;

// Both keep the context's catalog alive for their handlers.

/// Answers with the handler's own object. `helpers` share its rounds, and write nothing.
std::unique_ptr<coordinate::Operation> operation_of(const parse::RequestContext& context,
                                                    parse::ReadOptions read_options, HandlerPtr handler,
                                                    std::vector<HandlerPtr> helpers = {});
/// Answers with `{"results": […]}`.
std::unique_ptr<coordinate::Operation> operation_of(const parse::RequestContext& context,
                                                    parse::ReadOptions read_options, std::vector<HandlerPtr> handlers,
                                                    Summary summary = {});

/// Calls `work`, and makes a `QueryError` of every fault of the client's that it throws, with `prefix` before it.
template <typename Work>
auto refusing(std::string_view prefix, Work work) {
  try {
    return work();
  } catch (const QueryError& error) {
    throw QueryError(std::string(prefix) + error.what(), error.problem());
  } catch (const expression::ExpressionError& error) {
    throw QueryError(std::string(prefix) + error.what());
  } catch (const TextLimitError& error) {
    throw QueryError(std::string(prefix) + error.what());
  }
}

}  // namespace freshet::api
