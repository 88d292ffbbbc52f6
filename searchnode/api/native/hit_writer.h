#pragma once

#include "common/json/json_writer.h"
#include "searchnode/api/response/answer_meter.h"
#include "searchnode/parse/search_request.h"
#include "searchnode/rewrite/plan_notes.h"

namespace freshet::api {

/// Writes the hits of one search, as Freshet's own routes show them.
struct HitWriter {
  const Collection& collection;
  const parse::Presentation& presentation;
  const ColumnQuery& query;
  JsonWriter& json;
  AnswerMeter& meter;
  const rewrite::PlanNotes& notes;

  /// The members of a hit's object.
  void write(const Hit& hit) const;

 private:
  const Field& field_in(std::size_t place) const { return collection.fields[query.fields[place]]; }
  /// All but what is said of its group.
  void write_document(const Hit& hit) const;
  void write_highlights(const Hit& hit) const;
  void write_snippets(const Hit& hit) const;
  void write_group(const Hit& hit) const;
  void write_group_values(const Hit& hit) const;
};

}  // namespace freshet::api
