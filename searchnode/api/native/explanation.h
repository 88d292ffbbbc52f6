#pragma once

#include <span>

#include "common/json/json_writer.h"
#include "searchnode/parse/explain_request.h"
#include "searchnode/rewrite/plan_notes.h"

namespace freshet::api {

/// Puts what a probe found in a document together with the notes on the plan.
struct ExplanationWriter {
  const Collection& collection;
  const parse::ExplainRequest& request;
  const TextPlan& plan;
  const rewrite::PlanNotes& notes;
  JsonWriter& json;
  bool by_meaning = false;
  const Neighbour* neighbour = nullptr;  ///< the document, if it is one

  /// The tree of a hit's `explain`.
  void write_tree(const Key& key, double score, std::span<const Finding> findings) const;
  /// The answer's `why_not`. `document` is null if the scope shows none with that id.
  void write_why_not(const Hit* document) const;

 private:
  std::optional<std::size_t> place_among_pins(const Key& key) const;
  void write_factors(std::span<const Finding> findings) const;
  /// Null with `like`, or if the plan is a cursor's and the words would now be planned differently.
  const rewrite::ClauseNote* note_on(std::size_t clause) const;
  double text_score(std::span<const Finding> findings) const;
  void write_words(std::size_t clause) const;
  void write_clause(std::size_t clause, std::span<const Finding> findings) const;
  void write_match(const Finding& match) const;
  // Both return how many reasons they wrote.
  std::size_t write_word_reasons(std::span<const Finding> findings) const;
  std::size_t write_failures(std::span<const Finding> findings) const;
};

/// The answer's `rules`, if it explains anything and any fired.
void write_fired_rules(JsonWriter& json, const parse::ExplainRequest& request);

}  // namespace freshet::api
