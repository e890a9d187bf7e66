#include "runtime/context.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <vector>

namespace interlign {
namespace {
constexpr std::chrono::milliseconds kPollInterval{50};
}

Context::Context(int threads, std::function<bool()> interrupted)
    : threads_(std::max(threads, 1)),
      interrupted_(std::move(interrupted)),
      next_poll_(std::chrono::steady_clock::now() + kPollInterval) {}

void Context::poll() {
  if (!stopped_ && interrupted_ && std::this_thread::get_id() == owner_) {
    const auto now = std::chrono::steady_clock::now();
    if (now >= next_poll_) {
      next_poll_ = now + kPollInterval;
      if (interrupted_()) stopped_ = true;
    }
  }
  if (stopped_) throw Cancelled();
}

void Context::parallel_for(int64_t count, const std::function<void(int64_t, int)>& task) {
  std::atomic<int64_t> next = 0;
  std::mutex mutex;
  std::condition_variable finished;
  std::exception_ptr error;
  size_t helpers_done = 0;

  const auto guarded = [&](const auto& step) {
    try {
      step();
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (!error) error = std::current_exception();
      stopped_ = true;
    }
  };
  const auto work = [&](int worker) {
    guarded([&] {
      for (int64_t index = next++; index < count; index = next++) {
        poll();
        task(index, worker);
      }
    });
  };

  std::vector<std::thread> helpers;
  helpers.reserve(threads_);
  for (int worker = 1; worker < std::min<int64_t>(threads_, count); ++worker) {
    try {
      helpers.emplace_back([&, worker] {
        work(worker);
        const std::lock_guard lock(mutex);
        ++helpers_done;
        finished.notify_one();
      });
    } catch (const std::system_error&) {
      break;  // Fewer threads give the same result.
    }
  }
  work(0);

  // Keep answering Ctrl-C while the last tasks run.
  std::unique_lock lock(mutex);
  while (!finished.wait_for(lock, kPollInterval, [&] { return helpers_done == helpers.size(); })) {
    lock.unlock();
    guarded([&] { poll(); });
    lock.lock();
  }
  lock.unlock();
  for (auto& helper : helpers) helper.join();
  if (error) std::rethrow_exception(error);
}

void Context::parallel_tiles(int64_t count, int64_t tile,
                             const std::function<void(int64_t, int64_t, int)>& task) {
  parallel_for((count + tile - 1) / tile, [&](int64_t index, int worker) {
    task(index * tile, std::min(count, (index + 1) * tile), worker);
  });
}

}  // namespace interlign
