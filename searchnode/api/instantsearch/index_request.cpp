#include "searchnode/api/instantsearch/index_request.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <utility>

#include "searchnode/api/instantsearch/attribute.h"
#include "searchnode/api/instantsearch/filters.h"
#include "searchnode/api/instantsearch/geo.h"
#include "searchnode/api/instantsearch/supported.h"
#include "searchnode/parse/language/facet_parser.h"
#include "searchnode/parse/language/ordering.h"
#include "searchnode/parse/meaning_request.h"
#include "searchnode/parse/rule_effects.h"
#include "searchnode/parse/search_request.h"

namespace freshet::api::instantsearch {
namespace {

using parse::quote;

constexpr std::uint32_t kMaxValuesPerFacet = 1000;
constexpr std::size_t kMaxTagBytes = 256;

bool is_markable(const Field& field) {
  return field.type != FieldType::geo && field.type != FieldType::json && field.type != FieldType::vector;
}

class IndexRequestReader {
 public:
  IndexRequestReader(const parse::ScopedCollection& scoped, const parse::Parameters& parameters)
      : scoped_(scoped), parameters_(parameters) {
    spec_.query = scoped.everything();
    spec_.query.now = scoped.now();
  }

  IndexRequest read(std::string_view index, std::optional<std::string_view> facet) && {
    format_.index = index;
    read_text();
    read_filters();
    read_order(split_index_name(index).sort);
    read_rules();
    read_distinct();
    read_tags();
    if (facet) {
      read_facet_search(*facet);
    } else {
      read_page();
      read_facets();
      read_attributes();
      read_analytics();
    }
    parse::read_meaning(scoped_, parameters_, std::nullopt, spec_);
    return {std::move(spec_), std::move(format_)};
  }

 private:
  /// Version 4 of the client sends an array as JSON within a string.
  std::optional<JsonValue> array_or_string(std::string_view name) const {
    const JsonValue* value = parameters_.find(name);
    if (value == nullptr) {
      return std::nullopt;
    }
    return value->is_string() && value->text.starts_with('[') ? parse::read_json(name, value->text) : *value;
  }

  /// An array of names, or one string with commas.
  std::optional<std::vector<std::string>> names_in(std::string_view name) const {
    const std::optional<JsonValue> list = array_or_string(name);
    if (!list) {
      return std::nullopt;
    }
    std::vector<std::string> names;
    for (const JsonValue& item : list->items) {
      names.push_back(item.text);
    }
    for (std::size_t begin = 0; begin < list->text.size(); begin += names.back().size() + 1) {
      names.push_back(list->text.substr(begin, list->text.find(',', begin) - begin));
    }
    return names;
  }

  /// The fields that an entry such as `title`, `specifics.size` or `*` stands for.
  std::vector<FieldIndex> fields_named(std::string_view name) const {
    if (name == "*") {
      return scoped_.names().usual();
    }
    const std::optional<FieldIndex> field = find_attribute(scoped_.names(), name).field.index;
    return field ? std::vector{*field} : std::vector<FieldIndex>{};
  }

  void read_text() {
    rewrite::TextRequest& text = spec_.text;
    format_.query = text.q = parameters_.text("query").value_or("");
    text.prefix = parameters_.choice("queryType", {"prefixLast", "prefixNone"}) == 0;
    text.operators = parameters_.flag("advancedSyntax").value_or(false);
    const bool exact = parameters_.choice("typoTolerance", {"true", "false", "min", "strict"}) == 1;
    text.typos = exact ? rewrite::TypoMode::off : rewrite::TypoMode::fallback;
    // After the first, these are in the order of `DropOrder`.
    const auto removal =
        parameters_.choice("removeWordsIfNoResults", {"none", "lastWords", "firstWords", "allOptional"});
    text.match = removal == 0 ? rewrite::WordMatch::all : rewrite::WordMatch::relax;
    text.drop_order = static_cast<rewrite::DropOrder>(removal);
    for (const std::string& name : names_in("restrictSearchableAttributes").value_or(std::vector<std::string>{})) {
      const parse::NamedField field = scoped_.names().find(name);
      if (field.is_key() || field.member || !field.field().has_terms()) {
        throw QueryError("restrictSearchableAttributes takes text fields and searchable ones, not " + field.describe());
      }
      parse::place_among(text.fields, *field.index);
    }
    if (text.fields.empty()) {
      text.fields = scoped_.text_fields();
    }
  }

  void read_analytics() {
    spec_.counted = parameters_.flag("analytics").value_or(true);
    const std::optional<std::string_view> user = parameters_.filled("userToken");
    spec_.visitor = user ? std::hash<std::string_view>()(*user) : 0;
  }

  void require(Filter filter) {
    spec_.query.filter = parse::conjunction(std::move(spec_.query.filter), std::move(filter));
  }

  void read_filters() {
    require(read_filter_text(parameters_.text("filters").value_or(""), scoped_.names()));
    if (const std::optional<JsonValue> filters = array_or_string("facetFilters")) {
      require(read_facet_filters(*filters, scoped_.names()));
    }
    if (const std::optional<JsonValue> filters = array_or_string("numericFilters")) {
      require(read_numeric_filters(*filters, scoped_.names()));
    }
    if (const std::optional<JsonValue> boxes = array_or_string("insideBoundingBox")) {
      require(read_bounding_boxes(*boxes, scoped_.names()));
    }
  }

  void read_order(std::string_view sort) {
    std::vector<SortKey>& keys = spec_.query.sort;
    keys = parse::parse_sort(sort, {.names = scoped_.names(), .now = scoped_.now()}).keys;
    const bool by_relevance = keys.empty();
    if (const std::optional<std::string_view> centre = parameters_.filled("aroundLatLng")) {
      keys.push_back(read_surroundings(*centre));
    }
    if (by_relevance) {
      keys.push_back({.by = SortKey::By::score});
    }
    if (const expression::Formula* boost = scoped_.boost()) {
      spec_.query.boost = parse::bind_boost(*boost, scoped_.now());
    }
  }

  void read_rules() {
    if (!parameters_.flag("enableRules").value_or(true)) {
      return;
    }
    const std::vector<std::string> names = names_in("ruleContexts").value_or(std::vector<std::string>{});
    parse::fire_rules(scoped_, std::vector<std::string_view>(names.begin(), names.end()), spec_);
    std::optional<WallTime> now = scoped_.now();
    parse::rank_by_rules(scoped_, now, spec_);
  }

  /// Keeps to `aroundRadius`, and gives the order by distance.
  SortKey read_surroundings(std::string_view centre_text) {
    expression::TokenStream tokens("aroundLatLng", centre_text);
    const GeoPoint centre = expression::take_point(tokens);
    tokens.expect_end("nothing more");
    const parse::NamedField field = only_geo_field("aroundLatLng", scoped_.names());
    if (parameters_.filled("aroundRadius").value_or("all") != "all") {
      require(parse::is_within(field, static_cast<double>(*parameters_.count("aroundRadius", UINT64_MAX)), centre));
    }
    return {.by = SortKey::By::distance, .descending = false, .field = parse::ref_of(field), .origin = centre};
  }

  /// `distinct` is a boolean, or how many hits each group gives.
  void read_distinct() {
    const std::string_view text = parameters_.filled("distinct").value_or("");
    const bool is_flag = text.empty() || std::isalpha(static_cast<unsigned char>(text[0])) != 0;
    const std::uint32_t hits =
        is_flag ? std::uint32_t{parameters_.flag("distinct").value_or(scoped_.collection().distinct.has_value())}
                : *parameters_.count("distinct", parse::kMaxGroupHitsInPage / parse::kMaxLimit);
    if (hits == 0) {
      return;
    }
    std::optional<Grouping>& grouping = spec_.query.group_by = scoped_.distinct();
    if (!grouping) {
      throw QueryError("the parameter \"distinct\" needs a collection that has `distinct` in its config");
    }
    grouping->hits = hits > 1 ? hits : 0;
    grouping->facets_count_documents = !parameters_.flag("facetingAfterDistinct").value_or(false);
  }

  void read_tags() {
    for (const auto& [name, tag] : {std::pair{"highlightPreTag", &format_.tags.open},
                                    {"highlightPostTag", &format_.tags.close},
                                    {"snippetEllipsisText", &format_.tags.ellipsis}}) {
      if (const std::optional<std::string_view> text = parameters_.text(name)) {
        *tag = *text;
      }
      if (tag->size() > kMaxTagBytes) {
        throw QueryError(std::string(name) + " is longer than " + std::to_string(kMaxTagBytes) + " bytes");
      }
    }
  }

  void read_page() {
    format_.length = parameters_.count("hitsPerPage", parse::kMaxLimit).value_or(20);
    if (const auto offset = parameters_.count("offset", parse::kMaxOffset)) {
      format_.offset = *offset;
      format_.length = parameters_.count("length", parse::kMaxLimit).value_or(format_.length);
    } else {
      format_.page = parameters_.count("page", parse::kMaxOffset / std::max(format_.length, 1U)).value_or(0);
      format_.offset = *format_.page * format_.length;
    }
    spec_.offset = format_.offset;
    spec_.query.limit = format_.length;
  }

  FacetQuery facet_of(const Attribute& attribute, std::uint32_t limit) const {
    FacetQuery facet = parse::values_of(attribute.field, limit);
    facet.kind = attribute.depth > 0 ? FacetQuery::Kind::level : FacetQuery::Kind::values;
    facet.depth = attribute.depth;
    return facet;
  }

  void add_facet(const std::string& name, FacetQuery facet) {
    if (spec_.query.facets.size() == 2 * parse::kMaxFacets) {
      throw QueryError("more than " + std::to_string(parse::kMaxFacets) + " facets");
    }
    if (std::ranges::count(spec_.query.facets, facet) == 0) {
      format_.facet_names.push_back(name);
      spec_.query.facets.push_back(std::move(facet));
    }
  }

  void add_attribute_facets(const std::string& name, const Attribute& attribute) {
    const std::uint32_t limit = format_.alphabetical ? 0 : format_.values_per_facet;
    const FieldRef field = parse::ref_of(attribute.field);
    if (attribute.field.is(FieldType::attributes)) {
      return add_facet(name, {.kind = FacetQuery::Kind::members, .field = field, .limit = limit});
    }
    add_facet(name, facet_of(attribute, limit));
    if (parse::has_stats(attribute.field)) {
      add_facet(name, {.kind = FacetQuery::Kind::stats, .field = field});
    }
  }

  void read_facets() {
    format_.values_per_facet = parameters_.count("maxValuesPerFacet", kMaxValuesPerFacet).value_or(100);
    format_.alphabetical = parameters_.choice("sortFacetValuesBy", {"count", "alpha"}) == 1;
    for (const std::string& name : names_in("facets").value_or(std::vector<std::string>{})) {
      if (name != "*") {
        add_attribute_facets(name, find_attribute(scoped_.names(), name));
        continue;
      }
      for (const FieldIndex index : scoped_.names().all()) {
        const parse::NamedField field{&scoped_.collection(), index};
        if (parse::has_plain_values(field) || field.is(FieldType::attributes)) {
          add_attribute_facets(field.name(), {field});
        }
      }
    }
  }

  void read_facet_search(std::string_view facet) {
    format_.values_per_facet = parameters_.count("maxFacetHits", kMaxValuesPerFacet).value_or(10);
    format_.alphabetical = parameters_.choice("sortFacetValuesBy", {"count", "alpha"}) == 1;
    format_.facet_query = plan_of_beginnings("facetQuery", parameters_.text("facetQuery").value_or(""));
    add_facet(std::string(facet), facet_of(find_attribute(scoped_.names(), facet), 0));
    spec_.query.limit = 0;
    spec_.query.count = false;
  }

  void read_attributes() {
    std::vector<FieldIndex>& fields = spec_.query.fields;
    const std::vector<std::string> every{"*"};
    for (const std::string& name : names_in("attributesToRetrieve").value_or(every)) {
      const bool dropped = name.starts_with('-');
      for (const FieldIndex field : fields_named(std::string_view(name).substr(dropped ? 1 : 0))) {
        dropped ? std::erase(fields, field) : parse::place_among(fields, field);
      }
    }
    format_.shown_fields = fields.size();
    const std::optional<std::vector<std::string>> highlighted = names_in("attributesToHighlight");
    for (const std::string& name : highlighted.value_or(every)) {
      for (const FieldIndex field : fields_named(name)) {
        if (is_markable(scoped_.collection().fields[field]) && (highlighted || std::ranges::count(fields, field) > 0)) {
          const std::size_t place = parse::place_among(fields, field);
          std::erase(format_.highlighted, place);
          format_.highlighted.push_back(place);
        }
      }
    }
    for (const std::string& entry : names_in("attributesToSnippet").value_or(std::vector<std::string>{})) {
      read_snippet(entry);
    }
  }

  /// `description`, or with a number of words, `description:20`.
  void read_snippet(std::string_view entry) {
    const std::string_view name = entry.substr(0, entry.find(':'));
    std::size_t words = 10;
    const char* end = entry.data() + entry.size();
    if (name.size() < entry.size() && std::from_chars(name.data() + name.size() + 1, end, words).ptr != end) {
      throw QueryError("attributesToSnippet takes attribute:words, not " + quote(entry));
    }
    for (const FieldIndex field : fields_named(name)) {
      if (is_markable(scoped_.collection().fields[field])) {
        const std::size_t place = parse::place_among(spec_.query.fields, field);
        std::erase_if(format_.snippets, [&](parse::Snippet snippet) { return snippet.place == place; });
        format_.snippets.push_back({place, words});
      }
    }
  }

  const parse::ScopedCollection& scoped_;
  const parse::Parameters& parameters_;
  parse::SearchSpec spec_;
  ResultFormat format_;
};

}  // namespace

IndexName split_index_name(std::string_view name) {
  const std::size_t colon = name.find(':');
  return {name.substr(0, colon), colon == std::string_view::npos ? "" : name.substr(colon + 1)};
}

IndexRequest read_index_request(const parse::ScopedCollection& scoped, std::string_view index,
                                std::optional<std::string_view> facet, const parse::Parameters& parameters) {
  check_supported(parameters);
  return IndexRequestReader(scoped, parameters).read(index, facet);
}

}  // namespace freshet::api::instantsearch
