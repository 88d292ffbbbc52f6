#pragma once

#include "common/schema/batch.h"
#include "common/schema/watermark.h"

namespace freshet::replica {

/// Takes one column of one generation. Calls come from the subscription's threads, one at a time. If one throws, the
/// subscription reports it and starts over with `begin_load`.
class Sink {
 public:
  virtual ~Sink() = default;

  /// Start a new, empty index. This comes first unless there is a checkpoint, and again whenever the log no longer
  /// reaches back to the sink's position, or a load broke off. The old index may go on answering until `end_load`.
  virtual void begin_load() = 0;
  /// Documents of the base: puts whose keys all differ. The index means nothing before `end_load`.
  virtual void load(const UpdateList& updates) = 0;
  /// After the base, the log's tail, without gap or overlap. The base may be ahead of the tail's start, so a patch can
  /// name a document that is absent: skip it.
  virtual void load_tail(const Batch& batch) = 0;
  /// The index now holds exactly the updates before `next`.
  virtual void end_load(Sequence next) = 0;

  /// The updates given so far, and until the next call, were logged no later than in this epoch. A checkpoint keeps it
  /// for `SubscriptionOptions::resume_epoch`. In a load it comes just before `end_load`, and is about the new index.
  virtual void enter(Epoch /*epoch*/) {}
  /// The updates that follow, without gap or overlap.
  virtual void apply(const Batch& batch) = 0;
  /// A watermark whose `next` has been applied, and which is newer than any given since the last load.
  virtual void reach(const Watermark& watermark) = 0;
};

}  // namespace freshet::replica
