#include "searchnode/parse/search_request.h"

#include <xxhash.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "searchnode/parse/language/aggregate_parser.h"
#include "searchnode/parse/language/conditions.h"
#include "searchnode/parse/language/facet_parser.h"
#include "searchnode/parse/language/filter_parser.h"
#include "searchnode/parse/language/ordering.h"
#include "searchnode/parse/meaning_request.h"
#include "searchnode/parse/rule_effects.h"

namespace freshet::parse {
namespace {

using expression::Formula;

bool is_blank(std::string_view text) {
  return text.find_first_not_of(" \t\r\n") == std::string_view::npos;
}

std::uint64_t hash_text(std::string_view text, std::uint64_t seed) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

/// The same whatever the order of an object's members.
std::uint64_t hash_json(const JsonValue& value) {
  std::uint64_t hash = 0;
  for (const JsonValue& item : value.items) {
    hash = (value.is_object() ? hash : hash * 31) + hash_text(item.name, hash_json(item));
  }
  return hash_text(value.text, hash);
}

class SearchReader {
 public:
  SearchReader(const ScopedCollection& scoped, const Parameters& parameters)
      : scoped_(scoped), parameters_(parameters), bindings_{scoped.names(), read_params(), scoped.now()} {
    spec_.query = scoped.everything();
    presentation_.origin.search = scoped.prepared().layout;
    if (!scoped.prepared().earlier.empty() && parameters.filled("cursor")) {
      for (const EarlierSettings& settings : scoped.prepared().earlier) {
        presentation_.origin.earlier.push_back(settings.whole);
      }
    }
  }

  SearchSpec matching(std::optional<std::string_view> words) && {
    read_text();
    if (words) {
      spec_.text = {.q = std::string(*words),
                    .fields = std::move(spec_.text.fields),
                    .typos = rewrite::TypoMode::off,
                    .operators = false};
    }
    read_filters();
    read_rules();
    read_distinct();
    return std::move(spec_);
  }

  SearchRequest search() && {
    read_text();
    read_like();
    read_filters();
    read_rules();
    read_order();
    tie_cursors_to_meaning();
    read_page();
    read_boost();
    presentation_.explain = read_explain(scoped_, parameters_, bindings_, boost_text(), spec_);
    rank_by_rules(scoped_, presentation_.origin.boost_time, spec_);
    explain_rules(scoped_, presentation_.origin.boost_time.value_or(WallTime{}), spec_, presentation_.explain);
    read_facets();
    read_aggregates();
    read_fields();
    read_group_details();
    read_meaning(scoped_, parameters_, presentation_.origin.blend, spec_);
    spec_.counted = parameters_.flag("analytics").value_or(true);
    return {std::move(spec_), std::move(presentation_)};
  }

 private:
  const JsonValue* read_params() {
    const JsonValue* params = parameters_.find("params");
    if (params != nullptr && params->is_string()) {
      params = is_blank(params->text) ? nullptr : &(parsed_params_ = read_json("params", params->text));
    }
    if (params != nullptr && !params->is_object()) {
      throw QueryError("params must be a JSON object, such as {\"seller\": \"acme\"}");
    }
    return params;
  }

  /// Passes on a text that chooses or orders hits, having tied cursors to it.
  std::string_view defining(std::string_view text) {
    presentation_.origin.search = hash_text(text, presentation_.origin.search);
    for (std::uint64_t& hash : presentation_.origin.earlier) {
      hash = hash_text(text, hash);
    }
    return text;
  }

  void tie_cursors_to(std::uint64_t hash) {
    presentation_.origin.search += hash;
    for (std::uint64_t& earlier : presentation_.origin.earlier) {
      earlier += hash;
    }
  }

  void read_text() {
    rewrite::TextRequest& text = spec_.text;
    text.q = defining(parameters_.text("q").value_or(""));
    const std::string fields = parameters_.comma_list("search_fields").value_or("");
    if (is_blank(defining(fields))) {
      text.fields = scoped_.text_fields();
    } else {
      parse_search_fields(fields, scoped_.names(), text);
    }
    text.match = static_cast<rewrite::WordMatch>(parameters_.choice("match", {"all", "any", "relax"}));
    text.typos = static_cast<rewrite::TypoMode>(parameters_.choice("typos", {"fallback", "always", "off"}));
    text.prefix = parameters_.flag("prefix").value_or(false);
    text.operators = parameters_.flag("operators").value_or(true);
    defining(std::string{static_cast<char>(text.match), static_cast<char>(text.typos), text.prefix, text.operators});
  }

  void read_like() {
    const std::string_view id = defining(parameters_.filled("like").value_or(""));
    if (id.empty()) {
      return;
    }
    if (!is_blank(spec_.text.q)) {
      throw QueryError("like takes the place of q; give only one of them");
    }
    spec_.like = key_from_id(scoped_.collection().key, id);
    if (!spec_.like) {
      fail_no_document(scoped_.collection(), id);
    }
  }

  std::vector<std::string_view> conditions(std::string_view name) {
    std::vector<std::string_view> texts = parameters_.texts(name);
    std::erase_if(texts, is_blank);
    if (texts.size() > kMaxFilters) {
      throw QueryError(std::string(name) + " is given more than " + std::to_string(kMaxFilters) + " times");
    }
    return texts;
  }

  void read_filters() {
    ColumnQuery& query = spec_.query;
    for (const std::string_view text : conditions("filter")) {
      query.filter = conjunction(std::move(query.filter), parse_filter(defining(text), bindings_));
    }
    for (const std::string_view text : conditions("refine")) {
      query.refines.push_back(parse_refine(defining(text), bindings_));
    }
    if (bindings_.params != nullptr) {
      tie_cursors_to(hash_json(*bindings_.params));
    }
    if (!parameters_.flag("include_expired").value_or(false) && scoped_.collection().expires) {
      query.now = scoped_.now();
    }
    query.limit = parameters_.count("limit", kMaxLimit, "; cursor gives further pages").value_or(10);
  }

  void read_rules() {
    const std::vector<std::string_view> contexts = conditions("rule_context");
    for (const std::string_view context : contexts) {
      defining(context);
    }
    if (parameters_.flag("rules").value_or(true)) {
      fire_rules(scoped_, contexts, spec_);
    } else {
      defining("no rules");
    }
  }

  void read_distinct() {
    const std::optional<bool> wanted = parameters_.flag("distinct");
    if (wanted.value_or(true)) {
      spec_.query.group_by = scoped_.distinct();
    }
    if (spec_.query.group_by) {
      defining("distinct");
    } else if (wanted == true) {
      throw QueryError("distinct needs a collection that has `distinct` in its config; group_by takes any field");
    }
  }

  void read_order() {
    ColumnQuery& query = spec_.query;
    Sort sort = parse_sort(defining(parameters_.comma_list("sort").value_or("")), bindings_);
    query.sort = std::move(sort.keys);
    if (sort.reads_clock) {
      presentation_.origin.boost_time = scoped_.now();
    }
    if (query.sort.empty()) {
      query.sort.push_back({.by = SortKey::By::score});
    }
    read_distinct();
    if (const std::string_view field = defining(parameters_.text("group_by").value_or("")); !is_blank(field)) {
      const NamedField named = parse_group_by(field, scoped_.names());
      query.group_by = named.index == scoped_.collection().distinct ? scoped_.distinct() : Grouping{ref_of(named)};
    }
    defining(parameters_.text("boost").value_or(""));
  }

  void tie_cursors_to_meaning() {
    for (const std::string_view name : kMeaningParameters) {
      if (const JsonValue* value = parameters_.find(name)) {
        tie_cursors_to(hash_text(name, hash_json(*value)));
      }
    }
  }

  void read_page() {
    spec_.query.count = parameters_.choice("total", {"exact", "none"}) == 0;
    spec_.offset = parameters_.count("offset", kMaxOffset, "; cursor has no depth limit").value_or(0);
    const std::optional<std::string_view> text = parameters_.filled("cursor");
    if (!text) {
      return;
    }
    if (spec_.offset > 0) {
      throw QueryError("cursor takes the place of offset; give only one of them");
    }
    Cursor cursor = decode_cursor(*text, presentation_.origin, scoped_.collection(), spec_.query.sort,
                                  spec_.text.fields, spec_.text.q.size());
    spec_.query.after = std::move(cursor.after);
    spec_.plan = std::move(cursor.plan);
    if (cursor.earlier) {
      earlier_ = &scoped_.prepared().earlier[*cursor.earlier];
    }
    const std::optional<WallTime> first_page = presentation_.origin.boost_time;
    if (first_page && std::ranges::count(spec_.query.sort, SortKey::By::formula, &SortKey::by) > 0) {
      spec_.query.sort =
          parse_sort(*parameters_.comma_list("sort"), {bindings_.names, bindings_.params, *first_page}).keys;
    }
  }

  /// The config's boost, as it was for the first page. It may be put in `room`.
  const Formula* configured_boost(std::optional<Formula>& room) const {
    if (earlier_ == nullptr) {
      return scoped_.boost();
    }
    if (earlier_->boost.empty()) {
      return nullptr;
    }
    room = parse_boost(earlier_->boost, FieldNames(scoped_.collection()));
    return is_visible(*room, scoped_.names()) ? &*room : nullptr;
  }

  void read_boost() {
    const std::string_view text = parameters_.text("boost").value_or("");
    std::optional<Formula> own;
    const Formula* formula = is_blank(text) ? configured_boost(own)
                                            : &own.emplace(parse_boost(text, scoped_.names(), numbers_of(bindings_)));
    if (formula == nullptr) {
      return;
    }
    std::optional<WallTime>& time = presentation_.origin.boost_time;
    if (!time && reads_clock(*formula)) {
      time = scoped_.now();
    }
    spec_.query.boost = bind_boost(*formula, {bindings_.names, bindings_.params, time.value_or(WallTime{})});
  }

  std::string_view boost_text() const {
    const std::string_view own = parameters_.text("boost").value_or("");
    if (!is_blank(own)) {
      return own;
    }
    return earlier_ != nullptr ? earlier_->boost : scoped_.collection().boost;
  }

  void add_facets(std::vector<NamedFacet> facets) {
    for (NamedFacet& facet : facets) {
      presentation_.facet_names.push_back(std::move(facet.name));
      spec_.query.facets.push_back(std::move(facet.query));
    }
  }

  void read_facets() {
    const std::uint64_t limit = parameters_.count("facet_limit", kMaxFacetLimit).value_or(20);
    if (limit == 0) {
      throw QueryError("facet_limit must be from 1 to " + std::to_string(kMaxFacetLimit) + ", not 0");
    }
    if (const std::optional<std::string> facets = parameters_.comma_list("facets")) {
      add_facets(parse_facets(*facets, limit, bindings_));
    }
    for (const std::string_view text : conditions("facet_query")) {
      read_facet_search(text, limit);
    }
    if (const std::optional<std::string> stats = parameters_.comma_list("stats")) {
      add_facets(parse_stats("stats", *stats, scoped_.names()));
    }
  }

  /// `brand:ni`. The facet is added if `facets` has none of that name.
  void read_facet_search(std::string_view text, std::uint32_t limit) {
    const std::size_t colon = text.find(':');
    if (colon == std::string_view::npos) {
      throw QueryError("facet_query takes a facet and what was typed, as in brand:ni, not " + quote(text));
    }
    const std::string name(text.substr(0, colon));
    const std::vector<std::string>& names = presentation_.facet_names;
    const std::size_t place = std::ranges::find(names, name) - names.begin();
    if (place == names.size()) {
      add_facets({{name, values_of(scoped_.names().find(name), limit)}});
    }
    FacetQuery& facet = spec_.query.facets[place];
    if (facet.kind != FacetQuery::Kind::values && facet.kind != FacetQuery::Kind::level) {
      throw QueryError("facet_query needs a facet of single values, which " + quote(name) + " is not");
    }
    if (std::exchange(facet.limit, 0) == 0) {
      throw QueryError("facet_query is given twice for " + quote(name));
    }
    presentation_.facet_searches.push_back({place, std::string(text.substr(colon + 1)), limit});
  }

  void read_aggregates() {
    if (const std::optional<std::string> text = parameters_.comma_list("aggregates")) {
      for (NamedAggregate& aggregate : parse_aggregates(*text, scoped_.names())) {
        presentation_.aggregate_names.push_back(std::move(aggregate.name));
        spec_.query.aggregates.push_back(std::move(aggregate.aggregate));
      }
    }
  }

  void read_group_details() {
    const std::uint32_t hits = parameters_.count("group_hits", kMaxGroupHits).value_or(0);
    std::vector<NamedFacet> facets;
    if (const std::optional<std::string> text = parameters_.comma_list("group_stats")) {
      facets = parse_stats("group_stats", *text, scoped_.names());
    }
    if (const std::optional<std::string> text = parameters_.comma_list("group_values")) {
      std::ranges::move(parse_group_values(*text, scoped_.names()), std::back_inserter(facets));
    }
    std::optional<Grouping>& grouping = spec_.query.group_by;
    if (!grouping) {
      if (hits != 0 || !facets.empty()) {
        throw QueryError("group_hits, group_stats and group_values need group_by, or the collection's distinct");
      }
      return;
    }
    if (hits * spec_.query.limit > kMaxGroupHitsInPage) {
      throw QueryError("limit times group_hits must be at most " + std::to_string(kMaxGroupHitsInPage));
    }
    grouping->hits = hits;
    for (NamedFacet& facet : facets) {
      presentation_.group_facet_names.push_back(std::move(facet.name));
      grouping->facets.push_back(std::move(facet.query));
    }
    if (scoped_.names().visible(grouping->field.field)) {
      presentation_.group = place_among(spec_.query.fields, grouping->field.field);
    }
  }

  void read_fields() {
    std::vector<FieldIndex>& fields = spec_.query.fields;
    const std::optional<std::string> shown = parameters_.comma_list("fields");
    presentation_.shown = shown ? parse_selection(*shown, scoped_.names()) : FieldSelection{scoped_.names().usual()};
    fields = presentation_.shown.fields;
    if (const std::optional<std::string> snippets = parameters_.comma_list("snippet")) {
      presentation_.snippets = parse_snippets(*snippets, scoped_.names(), fields);
    }
    if (const std::optional<std::string> marked = parameters_.comma_list("highlight")) {
      for (const FieldIndex field : parse_text_fields("highlight", *marked, scoped_.names())) {
        presentation_.highlighted.push_back(place_among(fields, field));
      }
    }
  }

  const ScopedCollection& scoped_;
  const Parameters& parameters_;
  JsonValue parsed_params_;
  Bindings bindings_;
  SearchSpec spec_;
  Presentation presentation_;
  const EarlierSettings* earlier_ = nullptr;  ///< those of the cursor, unless they are today's
};

}  // namespace

SearchRequest read_search(const ScopedCollection& scoped, const Parameters& parameters) {
  return SearchReader(scoped, parameters).search();
}

SearchSpec read_matching(const ScopedCollection& scoped, const Parameters& parameters,
                         std::optional<std::string_view> words) {
  return SearchReader(scoped, parameters).matching(words);
}

}  // namespace freshet::parse
