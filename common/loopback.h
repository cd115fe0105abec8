#pragma once

#include <sys/socket.h>

namespace ocula {

// Stops a TCP socket from pacing what it sends, if `address` is a loopback one. BBR, the default of
// many clouds, does so with timers, although there is no link to protect. A listening socket passes
// this on to its connections. Thread-safe.
void UnpaceIfLoopback(int socket, const sockaddr_storage& address);

}  // namespace ocula
