#include "searchnode/coordinate/search.h"

#include <algorithm>
#include <utility>

#include "searchnode/coordinate/aggregate_merge.h"
#include "searchnode/coordinate/facet_bounds.h"
#include "searchnode/coordinate/facet_merge.h"
#include "searchnode/coordinate/group_details.h"
#include "searchnode/coordinate/hit_merge.h"
#include "searchnode/parse/language/conditions.h"
#include "searchnode/query/groups.h"

namespace freshet::coordinate {
namespace {

/// Up to here, reading the documents that an offset passes over costs less than another round.
constexpr std::uint32_t kShallowOffset = 100;

TaskPtr query_task(ColumnQuery query) {
  return std::make_shared<const Task>(Task{.query = std::move(query)});
}

/// Passes the documents that do not share this value of the collection's `distinct`.
Filter outside_group(const Collection& collection, const Value& group) {
  const parse::NamedField field{&collection, collection.distinct};
  Filter same{.kind = Filter::Kind::in, .field = parse::ref_of(field)};
  if (const auto* number = std::get_if<std::int64_t>(&group)) {
    same.values.emplace_back(*number);
  } else if (const auto* text = std::get_if<std::string>(&group)) {
    same.values.push_back(parse::place(field, {parse::Literal::Kind::string, *text}).value);
  }
  return parse::disjunction(parse::negation(std::move(same)), parse::is_null(field));
}

void drop_details(Grouping& grouping) {
  grouping.hits = 0;
  grouping.facets.clear();
}

}  // namespace

TaskPtr term_stats_task(ColumnQuery scope, const TermStatsRequest& stats_request) {
  return std::make_shared<const Task>(Task{std::move(scope), stats_request});
}

TermStats merge_term_stats(const TermStatsRequest& stats_request, std::span<TaskResult> replies) {
  if (replies.empty()) {
    return {.fields = std::vector<FieldSize>(stats_request.fields.size())};
  }
  for (TaskResult& reply : replies.subspan(1)) {
    replies[0].stats.merge(std::move(reply.stats));
  }
  return std::move(replies[0].stats);
}

Search::Search(const parse::ScopedCollection& scoped, parse::SearchSpec spec)
    : scoped_(scoped), spec_(std::move(spec)), limit_(spec_.query.limit) {
  if (spec_.like) {
    spec_.query.filter =
        parse::conjunction(std::move(spec_.query.filter), parse::negation(parse::has_key(*spec_.like)));
  }
  if (spec_.like && (!spec_.plan || is_distinct() || uses_meaning())) {
    std::vector<FieldIndex> fields = spec_.text.fields;
    if (uses_meaning()) {
      fields.push_back(spec_.meaning->nearest.field);
    }
    if (is_distinct()) {
      fields.push_back(*scoped_.collection().distinct);
    }
    stage_ = Stage::reading_liked;
    asked_ = query_task(scoped_.only(*spec_.like, std::move(fields)));
  } else if (spec_.plan && (!spec_.wants_notes || spec_.like || spec_.text.q.empty())) {
    start_with(std::move(*spec_.plan));
  } else if (spec_.text.q.empty() || uses_only_meaning()) {
    start_with({});
  } else {
    planner_.emplace(scoped_.collection(), scoped_.synonyms(), spec_.text);
    continue_planning();
  }
}

bool Search::is_distinct() const {
  return spec_.query.group_by && spec_.query.group_by->field.field == scoped_.collection().distinct;
}

TaskPtr Search::next_task() {
  return stage_ == Stage::done ? nullptr : asked_;
}

void Search::accept(std::span<TaskResult> replies, execute::Deadline& deadline) {
  switch (stage_) {
    case Stage::reading_liked:
      return accept_liked(replies);
    case Stage::weighing_liked:
      return start_with(like_planner_->plan(merge_term_stats(*asked_->stats_request, replies)));
    case Stage::planning:
      planner_->accept(merge_term_stats(*asked_->stats_request, replies));
      return continue_planning();
    case Stage::trying:
      if (std::ranges::any_of(replies, [](const TaskResult& reply) { return !reply.result.hits.empty(); })) {
        return start_with_planned();
      }
      planner_->relax();
      return continue_planning();
    case Stage::weighing_words:
      return accept_best_words(replies);
    case Stage::finding_near:
      return accept_neighbours(replies);
    case Stage::seeking:
    case Stage::paging:
      return accept_hits(replies, deadline);
    case Stage::describing:
      stage_ = Stage::done;
      return merge_group_details(asked_->query, replies, result_.hits, deadline);
    case Stage::done:
      return;
  }
}

void Search::accept_liked(std::span<TaskResult> replies) {
  const auto owner = std::ranges::find_if(replies, [](const TaskResult& reply) { return !reply.result.hits.empty(); });
  if (owner != replies.end() && is_distinct()) {
    spec_.query.filter = parse::conjunction(std::move(spec_.query.filter),
                                            outside_group(scoped_.collection(), owner->result.hits[0].values.back()));
  }
  // A later page by words does without the liked document, which need not have lived to see it.
  if (owner == replies.end() && (!spec_.plan || uses_meaning())) {
    parse::fail_no_document(scoped_.collection(), key_to_id(scoped_.collection().key, *spec_.like));
  }
  if (uses_meaning()) {
    take_liked_vector(owner->result.hits[0].values.at(spec_.text.fields.size()));
  }
  if (spec_.plan || uses_only_meaning()) {
    return start_with(spec_.plan ? std::move(*spec_.plan) : TextPlan{});
  }
  std::vector<FieldValue> document;
  document.reserve(spec_.text.fields.size());
  for (std::size_t i = 0; i < spec_.text.fields.size(); ++i) {
    document.push_back({spec_.text.fields[i], std::move(owner->result.hits[0].values.at(i))});
  }
  like_planner_.emplace(scoped_.collection(), spec_.text.fields, document, spec_.text.weights);
  stage_ = Stage::weighing_liked;
  asked_ = term_stats_task(scoped_.everything(), like_planner_->stats_request());
}

void Search::continue_planning() {
  if (const TermStatsRequest* stats_request = planner_->stats_request()) {
    asked_ = term_stats_task(scoped_.everything(), *stats_request);
  } else if (planner_->is_on_trial()) {
    const ColumnQuery& query = spec_.query;
    ColumnQuery any_hit{
        .collection = query.collection, .filter = query.filter, .refines = query.refines, .now = query.now};
    any_hit.text = planner_->plan();
    any_hit.sort = {SortKey{}};
    any_hit.limit = 1;
    any_hit.count = false;
    stage_ = Stage::trying;
    asked_ = query_task(std::move(any_hit));
  } else {
    start_with_planned();
  }
}

void Search::start_with_planned() {
  result_.interpretation = planner_->interpretation();
  if (spec_.wants_notes) {
    result_.notes = planner_->notes();
  }
  start_with(spec_.plan ? std::move(*spec_.plan) : planner_->plan());
}

void Search::start_with(TextPlan plan) {
  spec_.query.text = std::move(plan);
  if (!uses_meaning()) {
    return start_matching();
  }
  spec_.meaning->is_scaled ? start_finding_near() : start_weighing_words();
}

void Search::start_matching() {
  ColumnQuery& query = spec_.query;
  if (query.probe) {
    query.probe->text = query.text;
  }
  facets_ = with_ticked_values(std::exchange(query.facets, {}), query.refines);
  if (query.group_by) {
    query.group_by->list = scoped_.columns() > 1 && !is_distinct();  // Those lie in one column each.
    details_ = *query.group_by;
    if (query.group_by->list) {
      drop_details(*query.group_by);
    }
  }
  for (Aggregate& aggregate : query.aggregates) {
    aggregate.list = aggregate.function == Aggregate::Function::count_distinct && scoped_.columns() > 1 &&
                     aggregate.field->field != scoped_.collection().distinct;
  }
  if (limit_ > 0 && spec_.offset > kShallowOffset) {
    start_seeking();
  } else {
    start_paging();
  }
}

void Search::start_seeking() {
  ColumnQuery query = spec_.query;
  query.limit = spec_.offset;
  query.fields.clear();
  query.probe.reset();
  query.count = false;
  query.aggregates.clear();
  if (query.group_by) {
    drop_details(*query.group_by);
  }
  stage_ = Stage::seeking;
  asked_ = query_task(std::move(query));
}

void Search::start_paging() {
  ColumnQuery& query = spec_.query;
  query.limit = limit_ == 0 ? 0 : spec_.offset + limit_ + 1;  // One more tells whether there is a next page.
  query.facets = facets_to_ask(facets_, query.refines, scoped_.columns());
  if (scoped_.columns() > 1 && !lists_groups(query)) {
    bound_facets(query.facets, facets_to_ask(facets_, query.refines, 1));
  }
  stage_ = Stage::paging;
  asked_ = query_task(std::move(query));
}

void Search::accept_hits(std::span<TaskResult> replies, execute::Deadline& deadline) {
  const ColumnQuery& query = asked_->query;
  const MergedGroups groups(replies, deadline);
  if (groups.crowd_out_hits(query, replies)) {
    ColumnQuery again = query;
    again.group_by->skip = groups.passed(query.group_by->skip);
    asked_ = query_task(std::move(again));
    return;
  }
  if (std::optional<ColumnQuery> again = with_doubtful_facets_whole(query, replies, deadline)) {
    asked_ = query_task(std::move(*again));
    return;
  }
  std::vector<Hit> hits = merge_hits(query, groups, replies);
  if (stage_ == Stage::seeking) {
    if (!hits.empty()) {
      spec_.query.after = std::move(hits.back().position);
    }
    spec_.offset = 0;
    return start_paging();
  }
  hits.erase(hits.begin(), hits.begin() + std::min<std::size_t>(spec_.offset, hits.size()));
  result_.more = hits.size() > limit_;
  hits.resize(std::min<std::size_t>(limit_, hits.size()));
  result_.hits = std::move(hits);
  result_.total = merge_total(query, groups, replies);
  result_.facets = merge_facets(facets_, query, groups, replies, deadline);
  result_.aggregates = merge_aggregates(query.aggregates, replies, deadline);
  paged_ = asked_;
  stage_ = Stage::done;
  if (!details_.has_details() || result_.hits.empty()) {
    return;
  }
  details_.list ? start_describing() : finish_group_details(query, result_.hits, deadline);
}

void Search::start_describing() {
  ColumnQuery whole = paged_->query;
  whole.group_by = details_;
  ColumnQuery query = whole;
  query.filter = parse::conjunction(std::move(query.filter), in_groups_of(details_, result_.hits));
  query.after.reset();
  query.limit = result_.hits.size();
  query.count = false;
  query.facets.clear();
  query.aggregates.clear();
  query.group_by->list = false;
  paged_ = query_task(std::move(whole));
  stage_ = Stage::describing;
  asked_ = query_task(std::move(query));
}

}  // namespace freshet::coordinate
