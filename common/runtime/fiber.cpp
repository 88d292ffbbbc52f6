#include "common/runtime/fiber.h"

#include <boost/context/detail/fcontext.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <utility>

// GCC and Clang each have their own way to tell.
#ifdef __has_feature
#define FRESHET_HAS_FEATURE(name) __has_feature(name)
#else
#define FRESHET_HAS_FEATURE(name) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || FRESHET_HAS_FEATURE(address_sanitizer)
#define FRESHET_ASAN
#endif
#if defined(__SANITIZE_THREAD__) || FRESHET_HAS_FEATURE(thread_sanitizer)
#define FRESHET_TSAN
#endif

#ifdef FRESHET_ASAN
#include <sanitizer/asan_interface.h>
#endif
#ifdef FRESHET_TSAN
#include <sanitizer/tsan_interface.h>
#endif

namespace freshet {
namespace {

namespace context = boost::context;

/// As much as a thread has. Only the pages that are used take memory.
constexpr std::size_t kFiberStackBytes = 8 << 20;

/// One end of a jump. Boost's own fiber class is not used, since it does not tell the sanitizers of its jumps.
struct JumpTarget {
  context::detail::fcontext_t registers = nullptr;
  const void* stack_bottom = nullptr;
  std::size_t stack_size = 0;
  void* fake_stack = nullptr;
  void* race_detector = nullptr;
};

void land([[maybe_unused]] JumpTarget& here, JumpTarget& from, context::detail::transfer_t transfer) {
  from.registers = transfer.fctx;
#ifdef FRESHET_ASAN
  __sanitizer_finish_switch_fiber(here.fake_stack, &from.stack_bottom, &from.stack_size);
#endif
}

void jump(JumpTarget& here, JumpTarget& there, void* argument = nullptr) {
#ifdef FRESHET_ASAN
  __sanitizer_start_switch_fiber(&here.fake_stack, there.stack_bottom, there.stack_size);
#endif
#ifdef FRESHET_TSAN
  here.race_detector = __tsan_get_current_fiber();
  __tsan_switch_to_fiber(there.race_detector, 0);
#endif
  land(here, there, context::detail::jump_fcontext(there.registers, argument));
}

}  // namespace

/// Runs the bodies of one fiber after another.
struct Fiber::Stack {
  Stack() {
    inside.registers = context::detail::make_fcontext(memory.sp, memory.size, serve);
    inside.stack_bottom = static_cast<char*>(memory.sp) - memory.size;
    inside.stack_size = memory.size;
#ifdef FRESHET_TSAN
    inside.race_detector = __tsan_create_fiber(0);
#endif
  }

  ~Stack() {
#ifdef FRESHET_ASAN
    __asan_unpoison_memory_region(inside.stack_bottom, inside.stack_size);
#endif
#ifdef FRESHET_TSAN
    __tsan_destroy_fiber(inside.race_detector);
#endif
    allocator.deallocate(memory);
  }

  [[noreturn]] static void serve(context::detail::transfer_t transfer) {
    Stack& stack = *static_cast<Stack*>(transfer.data);
    land(stack.inside, stack.outside, transfer);
    while (true) {
      stack.fiber->body_();
      stack.fiber->ended_ = true;
      jump(stack.inside, stack.outside);
    }
  }

  context::protected_fixedsize_stack allocator{kFiberStackBytes};
  context::stack_context memory = allocator.allocate();
  JumpTarget inside;
  JumpTarget outside;
  Fiber* fiber = nullptr;
};

Fiber::Fiber(std::function<void()> body) : body_(std::move(body)) {}

Fiber::~Fiber() = default;

void Fiber::resume() {
  thread_local std::unique_ptr<Stack> spare;
  if (!stack_) {
    stack_ = spare ? std::move(spare) : std::make_unique<Stack>();
    stack_->fiber = this;
  }
  jump(stack_->outside, stack_->inside, stack_.get());
  if (ended_) {
    spare = std::move(stack_);
  }
}

void Fiber::suspend() {
  jump(stack_->inside, stack_->outside);
}

}  // namespace freshet
