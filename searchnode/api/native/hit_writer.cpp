#include "searchnode/api/native/hit_writer.h"

#include <algorithm>

#include "searchnode/api/native/count_writer.h"
#include "searchnode/api/native/explanation.h"
#include "searchnode/api/response/highlighter.h"
#include "searchnode/api/response/marked_text.h"
#include "searchnode/api/response/values.h"

namespace freshet::api {

void HitWriter::write(const Hit& hit) const {
  write_document(hit);
  if (query.group_by) {
    write_group(hit);
  }
}

void HitWriter::write_document(const Hit& hit) const {
  json.key("id").string(key_to_id(collection.key, hit.position.key));
  json.key("score").number(hit.score).key("doc").begin_object();
  write_selection(json, collection, presentation.shown, hit.values);
  json.end_object();
  if (!presentation.highlighted.empty()) {
    write_highlights(hit);
  }
  if (!presentation.snippets.empty()) {
    write_snippets(hit);
  }
  const auto distance = std::ranges::find(query.sort, SortKey::By::distance, &SortKey::by);
  if (distance != query.sort.end()) {
    write_scalar(json.key("distance_m"), collection.fields[distance->field.field],
                 hit.position.values.at(distance - query.sort.begin()));
  }
  const Neighbour* neighbour = query.neighbours ? find_neighbour(*query.neighbours, hit.position.key) : nullptr;
  if (query.neighbours) {
    neighbour != nullptr ? json.key("similarity").number(neighbour->similarity) : json.key("similarity").null();
  }
  if (query.probe) {
    ExplanationWriter{collection,          presentation.explain,         query.text, notes,
                      json.key("explain"), query.neighbours.has_value(), neighbour}
        .write_tree(hit.position.key, hit.score, hit.findings);
  }
  meter.count();
}

void HitWriter::write_highlights(const Hit& hit) const {
  std::string marked;
  json.key("highlight").begin_object();
  for (const std::size_t place : presentation.highlighted) {
    json.key(field_in(place).name);
    const auto write_marked = [&](std::string_view text) {
      marked.clear();
      highlight(query.text, field_in(place), text, {}, marked, meter.deadline());
      json.string(marked);
    };
    if (!write_each_string(json, field_in(place), hit.values.at(place), std::cref(write_marked))) {
      json.null();
    }
  }
  json.end_object();
}

void HitWriter::write_snippets(const Hit& hit) const {
  const Tags tags{"<mark>", "</mark>"};
  json.key("snippet").begin_object();
  for (const parse::Snippet& snippet : presentation.snippets) {
    json.key(field_in(snippet.place).name);
    const auto write_passage = [&](std::string_view text) {
      json.string(MarkedText(query.text, field_in(snippet.place), text, tags, meter.deadline()).snippet(snippet.words));
    };
    if (!write_each_string(json, field_in(snippet.place), hit.values.at(snippet.place), std::cref(write_passage))) {
      json.null();
    }
  }
  json.end_object();
}

void HitWriter::write_group(const Hit& hit) const {
  if (presentation.group) {
    write_value(json.key("group"), field_in(*presentation.group), hit.values.at(*presentation.group));
  }
  json.key("group_count").integer(hit.group_count);
  if (query.group_by->hits != 0) {
    json.key("group_hits").begin_array();
    for (const Hit& member : hit.group_hits) {
      json.begin_object();
      write_document(member);
      json.end_object();
    }
    json.end_array();
  }
  write_stats(json, "group_stats", collection, presentation.group_facet_names, query.group_by->facets,
              hit.group_facets);
  write_group_values(hit);
}

void HitWriter::write_group_values(const Hit& hit) const {
  const std::vector<FacetQuery>& facets = query.group_by->facets;
  if (std::ranges::count(facets, FacetQuery::Kind::values, &FacetQuery::kind) == 0) {
    return;
  }
  json.key("group_values").begin_object();
  for (std::size_t i = 0; i < facets.size(); ++i) {
    if (facets[i].kind == FacetQuery::Kind::values) {
      json.key(presentation.group_facet_names[i]).begin_array();
      for (const FacetBucket& bucket : hit.group_facets.at(i).buckets) {
        write_scalar(json, collection.fields[facets[i].field.field], bucket.value);
      }
      json.end_array();
    }
  }
  json.end_object();
}

}  // namespace freshet::api
