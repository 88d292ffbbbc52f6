#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "searchnode/parse/meaning.h"
#include "searchnode/query/messages.h"

/// How words and meaning make one score. Each is scaled to what its best document gets, and they are added by their
/// shares, in the units of the words' scores. Meaning counts from the similarity of the last neighbour up, so it fades
/// to nothing where the neighbours end, and no other match needs its vector read.
namespace freshet::coordinate {

/// The nearest of all columns, the most similar first.
std::vector<Neighbour> merge_neighbours(const NearestRequest& request, std::span<TaskResult> replies);

/// Sets `floor` and `scale`, and returns the most that meaning can then add. `best_words` is the highest score by
/// words, and there is a neighbour.
double scale_blend(parse::Blend& blend, std::span<const Neighbour> nearest_first, double best_words);

/// Gives them their scores, and orders them by key.
void score_neighbours(const parse::Blend& blend, bool has_words, std::vector<Neighbour>& neighbours);

/// A bonus for each word of `q` that looks like a model number, where a document has it just as it was typed. It is so
/// large that no document without it gets ahead by its meaning.
std::vector<TextPlan::Clause> model_number_bonuses(const TextPlan& plan, std::string_view q, double most_meaning,
                                                   double best_words);

}  // namespace freshet::coordinate
