// Threads and cancellation for one call into the core.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <thread>

namespace interlign {

// Unwinds a computation whose caller asked it to stop.
struct Cancelled : std::exception {
  const char* what() const noexcept override { return "cancelled"; }
};

class Context {
 public:
  // `interrupted` is only ever called on the constructing thread, a few times a second.
  explicit Context(int threads = 1, std::function<bool()> interrupted = {});
  ~Context();

  int threads() const { return threads_; }

  // Throws Cancelled if the caller was interrupted. Any thread may call it; it reads the clock,
  // so call it once for each tile, not for each element.
  void poll();

  // Runs task(index, worker) for each index in [0, count). `worker` is below threads() and picks
  // scratch space; results must not depend on it. Polls between tasks and rethrows a task's error.
  void parallel_for(int64_t count, const std::function<void(int64_t, int)>& task);

  // The same over [0, count) cut into fixed tiles: task(begin, end, worker).
  void parallel_tiles(int64_t count, int64_t tile,
                      const std::function<void(int64_t, int64_t, int)>& task);

 private:
  class Team;

  int threads_;
  std::function<bool()> interrupted_;
  std::thread::id owner_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point next_poll_;
  std::atomic<bool> stopped_ = false, in_loop_ = false;
  std::unique_ptr<Team> team_;
};

}  // namespace interlign
