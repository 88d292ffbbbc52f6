#include "searchnode/cluster/remote_column.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/runtime/error.h"
#include "searchnode/cluster/calls.pb.h"
#include "searchnode/cluster/local_column.h"
#include "searchnode/query/heap_bytes.h"
#include "searchnode/query/message_codec.h"

namespace freshet::cluster {
namespace {

using std::chrono::microseconds;

/// How long a peer that failed is tried last.
constexpr auto kPeerPenalty = std::chrono::seconds(1);

std::string encode_call(const ColumnJob& job) {
  pb::ColumnCall call;
  call.set_generation(raw(job.layout->generation().id));
  call.set_column(raw(job.column));
  for (const CollectionIndex collection : job.need.collections) call.add_collections(collection);
  for (const Xid xid : job.need.after_xids) call.add_after_xids(raw(xid));
  if (job.need.max_lag) call.set_max_lag_ms(job.need.max_lag->count());
  call.set_after_now(job.need.after_now);
  call.set_sync_node(job.need.sync.value_or(Sync()).node);
  call.set_sync_number(job.need.sync.value_or(Sync()).number);
  call.set_not_before_us(job.need.not_before.time_since_epoch().count());
  call.set_timeout_us(
      std::max(std::chrono::ceil<microseconds>(job.budget->deadline() - Clock::now()), microseconds{}).count());
  call.set_guessed_tasks(job.guess.tasks);
  call.set_guessed_digest(job.guess.digest);
  call.set_request(encode_request(*job.request));
  return call.SerializeAsString();
}

std::string encode_reply(const Outcome<ColumnAnswer>& outcome) {
  pb::ColumnReply reply;
  if (const auto* answer = std::get_if<ColumnAnswer>(&outcome)) {
    reply.set_as_of_us(answer->as_of.time_since_epoch().count());
    reply.set_lag_us(answer->lag.count());
    reply.set_next(raw(answer->next));
    reply.set_knows_after_now(true);
    reply.set_response(encode_response(*answer->response));
  } else {
    const auto& failure = std::get<Failure>(outcome);
    auto& written = *reply.mutable_failure();
    written.set_kind(raw(failure.kind));
    written.set_detail(failure.detail);
    written.set_cause(failure.cause);
    written.set_status(status_of(failure.problem()));
    written.set_code(std::string(code_of(failure.problem())));
  }
  return reply.SerializeAsString();
}

Outcome<ColumnAnswer> decode_reply(const std::string& bytes, bool after_now) {
  pb::ColumnReply reply;
  if (!reply.ParseFromString(bytes)) throw FormatError("a node's reply is damaged");
  if (reply.has_failure()) {
    const auto& failure = reply.failure();
    return Failure{static_cast<Failure::Kind>(failure.kind()), failure.detail(), failure.cause(),
                   http::find_problem(failure.code())};
  }
  if (after_now && !reply.knows_after_now()) {
    return Failure{.detail = "a column has no node that knows after=now", .cause = "upgrade its nodes"};
  }
  return ColumnAnswer{decode_response(reply.response()), WallTime(microseconds(reply.as_of_us())),
                      microseconds(reply.lag_us()), Sequence{reply.next()}};
}

std::string no_node_for(Column column) {
  return fmt::format("column {} has no node that answers", raw(column));
}

void take_reply(Reactor& reactor, const std::shared_ptr<execute::Budget>& budget, bool after_now, std::string bytes,
                OnAnswer done) {
  try {
    budget->take(bytes.size());
  } catch (const QueryError&) {
    return done(Failure::of_current_exception());
  }
  const auto outcome = std::make_shared<Outcome<ColumnAnswer>>();
  reactor.pool.run(
      reactor.loop, budget,
      [outcome, after_now, bytes = std::move(bytes)](execute::Deadline deadline) mutable {
        const std::string encoded = std::move(bytes);
        *outcome = decode_reply(encoded, after_now);
        deadline.release(encoded.size());
        if (const auto* answer = std::get_if<ColumnAnswer>(outcome.get())) deadline.hold(heap_bytes(answer->response));
      },
      [outcome, done = std::move(done)](std::optional<Failure> failure) {
        failure ? done(std::move(*failure)) : done(std::move(*outcome));
      });
}

void give_reply(Reactor& reactor, const std::shared_ptr<execute::Budget>& budget, Outcome<ColumnAnswer> outcome,
                std::function<void(std::string)> reply) {
  const auto bytes = std::make_shared<std::string>();
  reactor.pool.run(
      reactor.loop, budget,
      [bytes, &budget = *budget, outcome = std::move(outcome)](execute::Deadline) mutable {
        *bytes = encode_reply(std::exchange(outcome, {}));
        budget.keep_only(bytes->size());
      },
      [bytes, reply = std::move(reply)](const std::optional<Failure>& failure) {
        reply(failure ? encode_reply(*failure) : std::move(*bytes));
      });
}

}  // namespace

std::function<void()> call_peer(Reactor& reactor, const Layout& layout, const std::shared_ptr<Peer>& peer,
                                http::Request request, TimePoint deadline,
                                std::function<void(Outcome<std::string>)> done) {
  ++peer->calls;
  return reactor.client.send(peer->endpoint, layout.secret, std::move(request), deadline,
                             [peer, deadline, done = std::move(done)](http::Reply reply) {
                               --peer->calls;
                               if (reply.error.empty() && reply.response.status == 200)
                                 return done(std::move(reply.response.body));
                               const bool given_up = reply.timed_out && Clock::now() < deadline;
                               if (!given_up) peer->failing_until = Clock::now() + kPeerPenalty;
                               const std::string& why = reply.error.empty() ? reply.response.body : reply.error;
                               const bool overloaded = reply.error.empty() && reply.response.status == 503;
                               done(Failure{.kind = overloaded ? Failure::Kind::overloaded : Failure::Kind::unavailable,
                                            .cause = fmt::format("{}: {}", peer->endpoint.to_string(), why)});
                             });
}

void serve_remotely(Reactor& reactor, const ColumnJob& job, const std::shared_ptr<Peer>& peer, TimePoint give_up_at,
                    OnAnswer done) {
  std::function<void()> give_up =
      call_peer(reactor, *job.layout, peer, {"POST", std::string(kColumnPath), {}, encode_call(job)}, give_up_at,
                [&reactor, budget = job.budget, column = job.column, after_now = job.need.after_now,
                 done = std::move(done)](Outcome<std::string> outcome) {
                  if (auto* body = std::get_if<std::string>(&outcome)) {
                    return take_reply(reactor, budget, after_now, std::move(*body), done);
                  }
                  auto& failure = std::get<Failure>(outcome);
                  failure.detail = failure.kind == Failure::Kind::overloaded
                                       ? fmt::format("overloaded: column {} takes no more searches", raw(column))
                                       : no_node_for(column);
                  done(std::move(failure));
                });
  job.budget->on_cancel(std::move(give_up));
}

ColumnJob read_column_call(const std::string& bytes, const Topology& topology, execute::Capacity& capacity) {
  pb::ColumnCall call;
  if (!call.ParseFromString(bytes)) throw FormatError("the call is damaged");
  ColumnJob job{topology.find(GenerationId{call.generation()}), Column{call.column()}, decode_request(call.request())};
  job.need.collections.assign(call.collections().begin(), call.collections().end());
  for (const std::uint64_t xid : call.after_xids()) job.need.after_xids.push_back(Xid{xid});
  if (call.has_max_lag_ms()) job.need.max_lag = std::chrono::milliseconds(call.max_lag_ms());
  job.need.after_now = call.after_now();
  if (call.sync_number() > 0) job.need.sync = {call.sync_node(), call.sync_number()};
  job.need.not_before = WallTime(microseconds(call.not_before_us()));
  job.guess = {call.guessed_tasks(), call.guessed_digest()};
  job.budget = std::make_shared<execute::Budget>(capacity);
  job.budget->set_deadline(Clock::now() + microseconds(call.timeout_us()));
  return job;
}

void answer_column_call(Reactor& reactor, const ColumnJob& job, std::function<void(std::string)> reply) {
  if (!job.layout) {
    return reply(encode_reply(Failure{.detail = no_node_for(job.column), .cause = "its node has another generation"}));
  }
  serve_locally(reactor, job, [&reactor, budget = job.budget, reply = std::move(reply)](Outcome<ColumnAnswer> outcome) {
    give_reply(reactor, budget, std::move(outcome), reply);
  });
}

}  // namespace freshet::cluster
