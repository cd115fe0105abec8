#pragma once

#include <poll.h>

#include <span>

#include "absl/time/time.h"

namespace ocula {

// Precedes a wait that is likely to be short. It returns when one of `waits` is ready, or after a
// few milliseconds and no more than `longest`.
//
// A core that has slept for a millisecond does its next work at about half speed. Short sleeps keep
// it as quick as spinning does, for a few percent of its time. One thread of a process polls at a
// time, and for others this returns at once, since many callers keep cores awake anyway.
// Thread-safe.
void PollBriefly(std::span<pollfd> waits, absl::Duration longest = absl::InfiniteDuration());

}  // namespace ocula
