// Requests as fuzzers keep them: one line of Protocol Buffers' text format. Thread-safe.
#pragma once

#include <google/protobuf/message.h>

#include <memory>
#include <string>

namespace ocula::fuzz {

// Null if the text is not a request of that method of the service.
std::shared_ptr<google::protobuf::Message> ParseRequest(const std::string& method,
                                                        const std::string& text);

// Changes a few fields, favouring values at the edges of ranges. Changing bytes blindly would
// seldom give a request that parses. Text that does not parse counts as an empty request.
std::string Mutate(const std::string& method, const std::string& text, unsigned seed);

// Repeats each tensor's data until it fills its shape, if that takes at most a few megabytes. So
// a short line can stand for a large image, and a shape can change alone.
void FillTensors(google::protobuf::Message& request);

}  // namespace ocula::fuzz
