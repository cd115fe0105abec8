// The differential check of wire::ZeroCopyMessage against the generated parser.
#pragma once

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/stubs/logging.h>

#include <memory>
#include <string>

#include "common/wire/zero_copy.h"
#include "tests/fuzz/dry_device.h"

namespace ocula::fuzz {

// Whether `bytes`, arriving in slices of `slice_bytes`, are a message of the prototype's type. It
// throws if the parsers disagree on that, or on any field.
inline bool BothParsersAccept(const wire::Message& prototype, const std::string& bytes,
                              int slice_bytes) {
  const google::protobuf::LogSilencer quiet;
  const std::unique_ptr<wire::Message> expected(prototype.New());
  const bool is_valid = expected->ParseFromString(bytes);
  google::protobuf::io::ArrayInputStream slices(bytes.data(), static_cast<int>(bytes.size()),
                                                slice_bytes);
  const absl::StatusOr<wire::ZeroCopyMessage> payload =
      wire::ZeroCopyMessage::Parse(prototype, slices, std::ssize(bytes));
  Require(payload.ok() == is_valid, "a payload accepts just what the generated parser does");
  Require(payload.ok() ? payload->Serialize().Join() == expected->SerializeAsString()
                       : absl::IsInvalidArgument(payload.status()),
          "a payload is written as the generated message is");
  return is_valid;
}

}  // namespace ocula::fuzz
