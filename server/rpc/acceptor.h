#pragma once

#include <sys/types.h>

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "common/file_descriptor.h"

namespace ocula::server {

// Raises the soft limit on open files as far as it goes.
void RaiseFileLimit();
int64_t FileLimit();

// Listens, and takes connections on a thread of its own. gRPC's own listener stops for good the
// first time that it has no descriptor. The const members are thread-safe.
class Acceptor {
 public:
  using OnConnection = std::function<void(int listener, FileDescriptor connection)>;

  // A connection is closed at once if it would leave under `spare_share` of the limit on files.
  static absl::StatusOr<std::unique_ptr<Acceptor>> Listen(const std::vector<std::string>& addresses,
                                                          double spare_share);

  explicit Acceptor(double spare_share);
  Acceptor(const Acceptor&) = delete;
  Acceptor& operator=(const Acceptor&) = delete;
  ~Acceptor() { Stop(); }

  // Until then, callers wait.
  void Start(OnConnection on_connection);
  void Stop();

  // As given, with port 0 replaced by the real one.
  const std::vector<std::string>& addresses() const { return addresses_; }
  // What they came to, in numbers or as unix:PATH.
  const std::vector<std::string>& bound() const { return bound_; }
  int64_t refused() const { return refused_; }
  // Why a new caller could not connect now.
  absl::Status Check() const;

 private:
  struct Socket {
    FileDescriptor descriptor;
    std::string path;  // Of a Unix socket.
    ino_t inode = 0;

    bool IsAtItsPath() const;
  };

  // These return the address.
  absl::StatusOr<std::string> ListenAtPath(const std::string& address);
  absl::StatusOr<std::string> ListenAtPort(const std::string& address);
  bool LeavesEnough(const FileDescriptor& newest) const;
  void Serve(const OnConnection& on_connection);
  void Accept(const Socket& socket, const OnConnection& on_connection);

  const double spare_share_;
  const FileDescriptor stopper_;
  std::vector<Socket> sockets_;
  std::vector<std::string> addresses_;
  std::vector<std::string> bound_;
  std::atomic<int64_t> refused_ = 0;
  bool is_refusing_ = false;
  std::thread thread_;
};

}  // namespace ocula::server
