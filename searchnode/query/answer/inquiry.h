#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "common/expression/token_stream.h"
#include "common/json/json_writer.h"
#include "searchnode/query/exchange/messages.h"
#include "searchnode/query/query_error.h"

namespace freshet::query {

inline constexpr std::size_t kMaxInquiries = 100;

/// One question of a request, such as a search, with the way its answer is written. An operation has one or several,
/// which share its rounds.
class Inquiry {
 public:
  virtual ~Inquiry() = default;

  /// What to ask of every column now. Null once the answer is complete.
  virtual TaskPtr next_task() = 0;
  /// Takes the replies to that task, one for each column that answered, and may empty them.
  virtual void accept(std::span<Reply> replies) = 0;
  /// Writes members of an object, which the operation ends with the freshness.
  virtual void write(JsonWriter& json, const Freshness& freshness) const = 0;
};

using InquiryPtr = std::unique_ptr<Inquiry>;

// Both keep the context's catalog alive for their inquiries.

/// Answers with the inquiry's own object.
std::unique_ptr<Operation> operation_of(const Context& context, Demands demands, InquiryPtr inquiry);
/// Answers with `{"results": […]}`.
std::unique_ptr<Operation> operation_of(const Context& context, Demands demands, std::vector<InquiryPtr> inquiries);

/// Calls `work`, and makes a `QueryError` of every fault of the client's that it throws, with `prefix` before it.
template <typename Work>
auto refusing(std::string_view prefix, Work work) {
  try {
    return work();
  } catch (const QueryError& error) {
    throw QueryError(std::string(prefix) + error.what(), error.status());
  } catch (const expression::ExpressionError& error) {
    throw QueryError(std::string(prefix) + error.what());
  } catch (const TextLimitError& error) {
    throw QueryError(std::string(prefix) + error.what());
  }
}

}  // namespace freshet::query
