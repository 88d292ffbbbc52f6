#include "searchnode/cluster/search.h"

#include <bitset>

#include "searchnode/cluster/failover.h"
#include "searchnode/cluster/keeper.h"
#include "searchnode/query/exchange/serve.h"

namespace freshet::cluster {
namespace {

double in_milliseconds(Duration duration) {
  return static_cast<double>(std::chrono::ceil<std::chrono::microseconds>(duration).count()) / 1000;
}

class Search : public std::enable_shared_from_this<Search> {
 public:
  using Done = std::function<void(Outcome<SearchResult>)>;

  Search(const Keeper& keeper, Lane& lane, SearchTask task, TimePoint began, Done done)
      : keeper_(keeper), lane_(lane), task_(std::move(task)), began_(began), done_(std::move(done)) {}

  void start() {
    const std::shared_ptr<const Topology> topology = keeper_.topology();
    if (!topology->serving) {
      const std::shared_ptr<const Report> report = keeper_.report();
      return finish(Failure{.detail = report->obstacle, .cause = report->searchdb.problem});
    }
    try {
      read_request(topology->serving);
      if (const auto& layout = layout_in(*topology); layout != result_.layout) read_request(layout);
    } catch (const std::exception&) {
      return finish(Failure::of_current_exception());
    }
    result_.freshness.as_of = WallTime::max();
    ++lane_.turn;
    advance();
  }

 private:
  const query::Demands& demands() const { return result_.operation->demands(); }

  void read_request(const std::shared_ptr<const Layout>& layout) {
    result_.layout = layout;
    result_.operation = task_.start({layout->catalog, task_.scope, wall_now()});
  }

  // A generation that is no longer fed will never see the transaction, or, after a restore, saw another of that id.
  const std::shared_ptr<const Layout>& layout_in(const Topology& topology) const {
    return demands().after_xids.empty() || !topology.current ? topology.serving : topology.current;
  }

  void advance() {
    query::ColumnRequestPtr request;
    try {
      if (!responses_.empty()) result_.operation->receive(responses_);
      responses_.clear();
      request = result_.operation->next_request();
    } catch (const std::exception&) {
      return finish(Failure::of_current_exception());
    }
    request ? scatter(request) : complete();
  }

  void scatter(const query::ColumnRequestPtr& request) {
    request_ = request;
    const std::uint32_t columns = result_.layout->generation().columns;
    const std::optional<Column> only = demands().only_column;
    asked_ = pending_ = only ? 1 : columns;
    if (only) return ask(*only);
    // This node's own column comes last, so that the others work meanwhile.
    const std::uint32_t own = result_.layout->replica ? raw(result_.layout->replica->column()) : 0;
    for (std::uint32_t i = 1; i <= columns && done_; ++i) ask(Column{(own + i) % columns});
  }

  void ask(Column column) {
    if (missing_[raw(column)]) return gather(nullptr);
    const query::Demands& wanted = demands();
    ColumnJob job{result_.layout,
                  column,
                  request_,
                  {wanted.collections, wanted.after_xids, wanted.max_lag},
                  began_ + wanted.timeout};
    ask_column(lane_, std::move(job), wanted.allow_partial,
               [self = shared_from_this(), column](Outcome<ColumnAnswer> outcome) {
                 if (!self->done_) return;
                 auto* answer = std::get_if<ColumnAnswer>(&outcome);
                 answer != nullptr ? self->on_answer(column, std::move(*answer))
                                   : self->on_failure(column, std::get<Failure>(std::move(outcome)));
               });
  }

  void on_answer(Column column, ColumnAnswer answer) {
    query::Freshness& freshness = result_.freshness;
    freshness.as_of = std::min(freshness.as_of, answer.as_of);
    freshness.lag_ms = std::max(freshness.lag_ms, in_milliseconds(answer.lag));
    if (task_.keep_premises) {
      result_.premises.push_back({column, query::watch_for(*request_, *answer.response), answer.next});
    }
    gather(std::move(answer.response));
  }

  void on_failure(Column column, Failure failure) {
    const auto topology = keeper_.topology();
    if (failure.kind != Failure::Kind::refused && layout_in(*topology)->catalog != result_.layout->catalog) {
      return std::make_shared<Search>(keeper_, lane_, std::move(task_), began_, std::exchange(done_, nullptr))->start();
    }
    missing_.set(raw(column));
    if (failure.kind != Failure::Kind::unavailable || !demands().allow_partial || missing_.count() >= asked_) {
      return finish(std::move(failure));
    }
    result_.freshness.partial = true;
    gather(nullptr);
  }

  void gather(query::ColumnResponsePtr response) {
    responses_.push_back(std::move(response));
    if (--pending_ == 0) advance();
  }

  void complete() {
    // An operation that needed no column, such as an empty list of searches, shows nothing that could be stale.
    if (result_.freshness.as_of == WallTime::max()) result_.freshness.as_of = wall_now();
    result_.freshness.took_ms = in_milliseconds(Clock::now() - began_);
    finish(std::move(result_));
  }

  void finish(Outcome<SearchResult> outcome) { std::exchange(done_, nullptr)(std::move(outcome)); }

  const Keeper& keeper_;
  Lane& lane_;
  SearchTask task_;
  const TimePoint began_;
  Done done_;
  SearchResult result_;
  std::bitset<kMaxColumns> missing_;
  // The present round.
  query::ColumnRequestPtr request_;
  std::vector<query::ColumnResponsePtr> responses_;
  std::size_t asked_ = 0;
  std::size_t pending_ = 0;
};

}  // namespace

void run_search(const Keeper& keeper, Lane& lane, SearchTask task, std::function<void(Outcome<SearchResult>)> done) {
  std::make_shared<Search>(keeper, lane, std::move(task), Clock::now(), std::move(done))->start();
}

}  // namespace freshet::cluster
