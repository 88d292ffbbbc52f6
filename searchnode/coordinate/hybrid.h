#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "searchnode/parse/meaning.h"
#include "searchnode/query/messages.h"

/// How words and meaning make one score. Meaning is scaled to the units of the words' scores, and added. It counts from
/// the similarity of the last neighbour up, so it fades to nothing where the neighbours end, and no other match needs
/// its vector read.
namespace freshet::coordinate {

/// The nearest of all columns, the most similar first.
std::vector<Neighbour> merge_neighbours(const NearestRequest& request, std::span<TaskResult> replies);

// The most that meaning may add to a score. `share` is below 1, and `best_words` is the highest score by words.

/// For `like`: words and meaning count by their shares.
double most_meaning_beside_liked(double share, double best_words);
/// For `q`: little where a document has all words of the plan, and the more the less of them the best one has.
double most_meaning_beside_typed(double share, double best_words, const TextPlan& plan);

/// Sets `floor` and `scale`, so that the nearest neighbour gains `most`. There is one.
void scale_blend(parse::Blend& blend, std::span<const Neighbour> nearest_first, double most);

/// Gives them their scores, and orders them by key.
void score_neighbours(const parse::Blend& blend, bool has_words, std::vector<Neighbour>& neighbours);

/// A bonus for each word of `q` that looks like a model number, where a document has it just as it was typed. It is so
/// large that no document without it gets ahead by its meaning.
std::vector<TextPlan::Clause> model_number_bonuses(const TextPlan& plan, std::string_view q, double most_meaning,
                                                   double best_words);

}  // namespace freshet::coordinate
