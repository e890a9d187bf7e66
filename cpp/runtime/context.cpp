#include "runtime/context.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <vector>

namespace interlign {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kPollInterval{50};

// A sleeping core can take longer to wake than a short loop takes, so a waiter spins first.
template <class Condition>
void spin_briefly(const Condition& is_met) {
  const auto until = Clock::now() + std::chrono::microseconds{200};
  while (!is_met() && Clock::now() < until) std::this_thread::yield();
}

}  // namespace

// Threads that stay for all the loops of a call. Each joins a loop if it wakes while that is open.
class Context::Team {
 public:
  ~Team() {
    publish(nullptr, 0, true);
    for (std::thread& thread : threads_) thread.join();
  }

  // Runs work(0) here and work(1) to work(size - 1) on whichever helpers get to it in time.
  void run(int size, const std::function<void(int)>& work, const std::function<void()>& waiting) {
    publish(&work, size, false);
    try {
      while (static_cast<int>(threads_.size()) + 1 < size) {
        threads_.emplace_back(&Team::serve, this, static_cast<int>(threads_.size()) + 1);
      }
    } catch (const std::exception&) {
      // Fewer threads give the same result.
    }
    work(0);

    std::unique_lock lock(mutex_);
    size_ = 0;
    lock.unlock();
    const auto all_done = [&] { return working_ == 0; };
    spin_briefly(all_done);
    lock.lock();
    while (!finished_.wait_for(lock, kPollInterval, all_done)) {
      lock.unlock();
      waiting();
      lock.lock();
    }
  }

 private:
  void publish(const std::function<void(int)>* work, int size, bool closing) {
    {
      const std::lock_guard lock(mutex_);
      work_ = work;
      size_ = size;
      closing_ = closing;
      ++loop_;
    }
    started_.notify_all();
  }

  void serve(int worker) {
    int64_t seen = 0;
    const auto has_news = [&] { return loop_ != seen; };
    while (true) {
      spin_briefly(has_news);
      std::unique_lock lock(mutex_);
      started_.wait(lock, has_news);
      if (closing_) return;
      seen = loop_;
      if (worker >= size_) continue;
      ++working_;
      const auto& work = *work_;
      lock.unlock();
      work(worker);
      lock.lock();
      if (--working_ == 0) finished_.notify_one();
    }
  }

  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable started_, finished_;
  const std::function<void(int)>* work_ = nullptr;
  int size_ = 0;
  bool closing_ = false;
  std::atomic<int64_t> loop_ = 0;
  std::atomic<int> working_ = 0;
};

Context::Context(int threads, std::function<bool()> interrupted)
    : threads_(std::max(threads, 1)),
      interrupted_(std::move(interrupted)),
      next_poll_(Clock::now() + kPollInterval) {}

Context::~Context() = default;

void Context::poll() {
  if (!stopped_ && interrupted_ && std::this_thread::get_id() == owner_) {
    const auto now = Clock::now();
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
  std::exception_ptr error;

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

  const auto size = static_cast<int>(std::min<int64_t>(threads_, count));
  // A loop inside another's task stays on that task's thread.
  if (size <= 1 || in_loop_.exchange(true)) {
    work(0);
  } else {
    if (!team_) team_ = std::make_unique<Team>();
    // Keep answering Ctrl-C while the last tasks run.
    team_->run(size, work, [&] { guarded([&] { poll(); }); });
    in_loop_ = false;
  }
  if (error) std::rethrow_exception(error);
}

void Context::parallel_tiles(int64_t count, int64_t tile,
                             const std::function<void(int64_t, int64_t, int)>& task) {
  parallel_for((count + tile - 1) / tile, [&](int64_t index, int worker) {
    task(index * tile, std::min(count, (index + 1) * tile), worker);
  });
}

}  // namespace interlign
