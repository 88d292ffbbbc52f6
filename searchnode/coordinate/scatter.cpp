#include "searchnode/coordinate/scatter.h"

#include <algorithm>
#include <bitset>

#include "searchnode/coordinate/embed_queries.h"
#include "searchnode/coordinate/failover.h"
#include "searchnode/coordinate/side_table_wait.h"
#include "searchnode/coordinate/speculation.h"

namespace freshet::coordinate {
namespace {

constexpr std::size_t kUsualBodyBytes = 4 << 10;

double in_milliseconds(Duration duration) {
  return static_cast<double>(std::chrono::ceil<std::chrono::microseconds>(duration).count()) / 1000;
}

class ScatterGather : public std::enable_shared_from_this<ScatterGather> {
 public:
  using Done = std::function<void(Outcome<Gathered>)>;

  ScatterGather(const cluster::Supervisor& supervisor, cluster::Reactor& reactor, ScatterTask task, TimePoint began,
                Done done)
      : supervisor_(supervisor), reactor_(reactor), task_(std::move(task)), began_(began), done_(std::move(done)) {}

  void start() {
    const std::shared_ptr<const cluster::Topology> topology = supervisor_.topology();
    if (!topology->serving) {
      const std::shared_ptr<const cluster::NodeReport> report = supervisor_.report();
      return finish(Failure{.detail = report->obstacle, .cause = report->searchdb.problem});
    }
    try {
      read_request(topology->serving);
      if (const auto& layout = layout_in(*topology); layout != result_.layout) read_request(layout);
    } catch (const std::exception&) {
      return finish(Failure::of_current_exception());
    }
    if (std::ranges::any_of(vectors_, &parse::QueryVector::is_pending)) {
      return embed_queries(reactor_, vectors_, began_ + read_options().timeout / 2,
                           [self = shared_from_this()] { self->start(); });
    }
    result_.lacks_embedding = std::ranges::any_of(vectors_, [](const parse::QueryVector& one) { return !one.vector; });
    result_.freshness = {.as_of = WallTime::max(), .began = began_};
    if (task_.budget->deadline() == TimePoint::max()) task_.budget->set_deadline(began_ + read_options().timeout);
    make_need();
    consider_speculating();
    ++reactor_.turn;
    need_side_tables(true);
  }

 private:
  const parse::ReadOptions& read_options() const { return result_.read_options; }

  void read_request(const std::shared_ptr<const cluster::Layout>& layout) {
    result_.layout = layout;
    side_ = read_side_tables(*layout);
    context_ = {.catalog = layout->catalog,
                .scope = task_.scope,
                .now = wall_now(),
                .side_rows = side_.rows,
                .vectors = &vectors_};
    operation_ = task_.start(context_);
    result_.read_options = operation_->read_options();
  }

  /// The request was read with this node's synonyms and rules. If they are too old for it, it is read again.
  void need_side_tables(bool may_wait) {
    const cluster::Layout& layout = *result_.layout;
    const replica::Need need = need_of_side_tables(*layout.catalog, read_options(), need_);
    if (need.collections.empty()) return advance();
    const WallTime now = wall_now();
    if (shortfall_of(side_.watermark.get(), need, now) == replica::Shortfall::none) {
      note_side_tables(side_, need, now, result_.freshness);
      if (task_.keep_dependencies) depend_on_side_tables(side_, need, result_);
      return advance();
    }
    const auto again = [self = shared_from_this()] {
      try {
        self->read_request(self->result_.layout);
      } catch (const std::exception&) {
        return self->finish(Failure::of_current_exception());
      }
      self->need_side_tables(false);
    };
    if (may_wait && await_side_tables(reactor_.loop, layout, need, *task_.budget, again)) return;
    if (!restart_if_superseded()) finish(explain_side_tables(layout, side_, need, now));
  }

  bool restart_if_superseded() {
    if (layout_in(*supervisor_.topology())->catalog == result_.layout->catalog) return false;
    std::make_shared<ScatterGather>(supervisor_, reactor_, std::move(task_), began_, std::exchange(done_, nullptr))
        ->start();
    return true;
  }

  void make_need() {
    const parse::ReadOptions& wanted = read_options();
    need_ = {wanted.collections, wanted.after_xids, wanted.max_lag, wanted.after_now && !task_.is_refresh};
    if (need_.awaits_commits() && !task_.is_refresh) sync_ = supervisor_.syncs().add_to(need_);
  }

  // A live search watches its rounds apart, since a change of statistics is less urgent than one of hits.
  void consider_speculating() {
    const Generation& generation = result_.layout->generation();
    if (generation.columns == 1 || read_options().only_column || task_.keep_dependencies) return;
    speculation_.emplace(supervisor_.seen_stats(), generation, operation_, [this] { return task_.start(context_); });
  }

  // A generation that is no longer fed will never see the transaction, or, after a restore, saw another of that id.
  const std::shared_ptr<const cluster::Layout>& layout_in(const cluster::Topology& topology) const {
    const bool awaits_commits = read_options().after_now || !read_options().after_xids.empty();
    return awaits_commits && topology.current ? topology.current : topology.serving;
  }

  void advance() {
    reactor_.pool.run(
        reactor_.loop, task_.budget, [this](execute::Deadline deadline) { digest(deadline); },
        [self = shared_from_this()](std::optional<Failure> failure) {
          if (failure) return self->finish(std::move(*failure));
          self->request_ ? self->scatter() : self->finish(std::move(self->result_));
        });
  }

  /// Turns a round's responses into the next request, or into the answer. It may run on any thread.
  void digest(execute::Deadline deadline) {
    if (speculation_) {
      request_ = speculation_->advance(responses_, deadline);
    } else {
      if (!responses_.empty()) operation_->receive(responses_, deadline);
      request_ = operation_->next_request();
    }
    responses_.clear();
    if (request_) return;
    // An operation that needed no column, such as an empty list of searches, shows nothing that could be stale.
    if (result_.freshness.as_of == WallTime::max()) result_.freshness.as_of = wall_now();
    result_.body.reserve(kUsualBodyBytes);
    operation_->write(result_.body, result_.freshness, deadline);
    operation_.reset();
    task_.budget->keep_only(result_.body.size());
  }

  void scatter() {
    if (task_.budget->is_cancelled()) return finish(Failure{.detail = "the client has gone"});
    const std::uint32_t columns = result_.layout->generation().columns;
    const std::optional<Column> only = read_options().only_column;
    asked_ = pending_ = only ? 1 : columns;
    responses_.resize(asked_);
    if (only) return ask(*only);
    // This node's own column comes last, so that the others work meanwhile.
    const std::uint32_t own = result_.layout->replica ? raw(result_.layout->replica->column()) : 0;
    for (std::uint32_t i = 1; i <= columns && done_; ++i) ask(Column{(own + i) % columns});
  }

  void ask(Column column) {
    if (missing_[raw(column)]) return gather(column, nullptr);
    const parse::ReadOptions& wanted = read_options();
    cluster::ColumnJob job{result_.layout, column, request_, need_, task_.budget};
    if (speculation_) job.guess = speculation_->guess_for(column);
    ask_column(reactor_, std::move(job), wanted.allow_partial,
               [self = shared_from_this(), column](Outcome<cluster::ColumnAnswer> outcome) {
                 if (!self->done_) return;
                 auto* answer = std::get_if<cluster::ColumnAnswer>(&outcome);
                 answer != nullptr ? self->on_answer(column, std::move(*answer))
                                   : self->on_failure(column, std::get<Failure>(std::move(outcome)));
               });
  }

  void on_answer(Column column, cluster::ColumnAnswer answer) {
    Freshness& freshness = result_.freshness;
    freshness.as_of = std::min(freshness.as_of, answer.as_of);
    freshness.lag_ms = std::max(freshness.lag_ms, in_milliseconds(answer.lag));
    if (task_.keep_dependencies) {
      result_.dependencies.push_back({column, with_last_hits(*request_, *answer.response), answer.next});
    }
    gather(column, std::move(answer.response));
  }

  void on_failure(Column column, Failure failure) {
    if (failure.kind != Failure::Kind::refused && restart_if_superseded()) return;
    missing_.set(raw(column));
    if (failure.kind != Failure::Kind::unavailable || !read_options().allow_partial || missing_.count() >= asked_) {
      finish(std::move(failure));
      return task_.budget->cancel();  // The other columns need not go on.
    }
    result_.freshness.partial = true;
    gather(column, nullptr);
  }

  void gather(Column column, ColumnResponsePtr response) {
    responses_[read_options().only_column ? 0 : raw(column)] = std::move(response);
    if (--pending_ == 0) advance();
  }

  void finish(Outcome<Gathered> outcome) { std::exchange(done_, nullptr)(std::move(outcome)); }

  const cluster::Supervisor& supervisor_;
  cluster::Reactor& reactor_;
  ScatterTask task_;
  const TimePoint began_;
  Done done_;
  parse::QueryVectors vectors_;
  parse::RequestContext context_;
  std::unique_ptr<Operation> operation_;
  std::optional<Speculation> speculation_;
  Gathered result_;
  cluster::SideTableFollower::State side_;
  replica::Need need_;
  cluster::SyncSender::Pending sync_;
  std::bitset<kMaxColumns> missing_;
  // The present round.
  ColumnRequestPtr request_;
  std::vector<ColumnResponsePtr> responses_;  ///< by column
  std::size_t asked_ = 0;
  std::size_t pending_ = 0;
};

}  // namespace

void scatter_gather(const cluster::Supervisor& supervisor, cluster::Reactor& reactor, ScatterTask task,
                    std::function<void(Outcome<Gathered>)> done) {
  std::make_shared<ScatterGather>(supervisor, reactor, std::move(task), Clock::now(), std::move(done))->start();
}

}  // namespace freshet::coordinate
