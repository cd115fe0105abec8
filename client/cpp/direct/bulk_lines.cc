#include "client/cpp/direct/bulk_lines.h"

#include <algorithm>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/time/clock.h"
#include "client/cpp/direct/grpc_over_line.h"

namespace ocula {
namespace {

constexpr int kMostLines = 16;
constexpr absl::Duration kLongestWaitToConnect = absl::Seconds(1);
// Nobody reads an idle line, and a server that is stopping waits for its goodbye to be read.
constexpr absl::Duration kLongestIdle = absl::Seconds(2);

}  // namespace

BulkLines::BulkLines(const std::string& address)
    : authority_(address.starts_with("unix:") ? "localhost" : address) {}

BulkLines::~BulkLines() {
  const absl::MutexLock lock(&mutex_);
  closed_ = true;
}

void BulkLines::Learn(absl::string_view peer) {
  const std::optional<Peer> parsed = Peer::Parse(PercentDecode(peer));
  const absl::MutexLock lock(&mutex_);
  peer_ = parsed;
}

std::optional<Ending> BulkLines::Call(const Outgoing& call) {
  {
    const absl::MutexLock lock(&mutex_);
    if (calls_ == kMostLines || call.deadline <= absl::Now()) return std::nullopt;
    ++calls_;
  }
  const absl::Cleanup leave = [this] {
    const absl::MutexLock lock(&mutex_);
    --calls_;
  };
  std::unique_ptr<Http2Line> line = TakeOrOpen(call.deadline);
  if (line == nullptr) return std::nullopt;
  std::optional<Ending> ending = CallOver(*line, authority_, call);
  // Closing one that has timed out is what cancels its call.
  if ((ending && ending->reply.ok()) || line->IsFit()) Keep(std::move(line));
  return ending;
}

std::unique_ptr<Http2Line> BulkLines::TakeOrOpen(absl::Time deadline) {
  absl::ReleasableMutexLock lock(&mutex_);
  while (!idle_.empty()) {
    std::unique_ptr<Http2Line> line = std::move(idle_.back().line);
    idle_.pop_back();
    if (line->IsFit()) return line;
  }
  const std::optional<Peer> peer = peer_;
  lock.Release();
  if (!peer) return nullptr;
  absl::StatusOr<Socket> socket =
      Socket::Connect(*peer, SOCK_STREAM, std::min(deadline, absl::Now() + kLongestWaitToConnect));
  if (socket.ok()) return Http2Line::Over(*std::move(socket));
  const absl::MutexLock forgetting(&mutex_);
  peer_.reset();
  return nullptr;
}

void BulkLines::Keep(std::unique_ptr<Http2Line> line) {
  const absl::MutexLock lock(&mutex_);
  try {
    if (!closer_.joinable()) closer_ = std::jthread([this] { CloseIdleLines(); });
    idle_.push_back({std::move(line), absl::Now()});
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): it is closed at once.
  }
}

void BulkLines::CloseIdleLines() {
  const auto has_work = [this]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return closed_ || !idle_.empty();
  };
  const absl::MutexLock lock(&mutex_);
  while (true) {
    mutex_.Await(absl::Condition(&has_work));
    if (closed_) return;
    mutex_.AwaitWithDeadline(absl::Condition(&closed_), idle_.front().since + kLongestIdle);
    std::erase_if(
        idle_, [now = absl::Now()](const Idle& each) { return each.since + kLongestIdle <= now; });
  }
}

}  // namespace ocula
