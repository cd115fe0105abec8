#pragma once

#include <chrono>
#include <list>
#include <memory>
#include <string>
#include <thread>

#include "server/shm/connections.h"
#include "server/shm/regions.h"

namespace ocula::server {

// Takes regions from callers at a Unix socket, one for each connection, on a thread of its own.
// Destroying it closes those connections. It passes on those that ask to carry calls.
class RegionListener {
 public:
  // Both must outlive it, and nothing else may change the regions.
  static absl::StatusOr<std::unique_ptr<RegionListener>> Start(Regions& regions,
                                                               ShmConnections& calls);

  RegionListener(Regions& regions, ShmConnections& calls, FileDescriptor socket,
                 FileDescriptor stopper);
  RegionListener(const RegionListener&) = delete;
  RegionListener& operator=(const RegionListener&) = delete;
  ~RegionListener();

 private:
  struct Connection {
    FileDescriptor socket;
    std::chrono::steady_clock::time_point start;
    std::string handle;  // Empty until it has sent its region.
  };

  void Serve();
  void DropStale();
  void Accept();
  // Answers what the connection has sent. False if it should be let go.
  bool Hear(Connection& connection);
  absl::Status PassOn(FileDescriptor& socket, const std::string& handle);

  Regions& regions_;
  ShmConnections& calls_;
  const FileDescriptor socket_;
  const FileDescriptor stopper_;
  std::list<Connection> connections_;
  std::thread thread_;
};

}  // namespace ocula::server
