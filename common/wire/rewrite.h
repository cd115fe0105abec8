// Copying a serialised message while replacing its tensors' bytes, which is how they get into and
// out of a message without passing through its generated class.
#pragma once

#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/coded_stream.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "common/bulk_copy.h"

namespace ocula::wire {

// Bytes that stay unchanged for as long as `owner` is held.
struct Piece {
  std::span<const std::byte> bytes;
  std::shared_ptr<const void> owner;
};

// Bytes, of which the large runs are referred to and not copied. Not thread-safe.
class Rope {
 public:
  void AppendVarint(uint64_t value);
  // Returns where to write them.
  char* AppendRoom(size_t count);
  void Append(Piece piece);
  void Append(Rope other);

  int64_t size() const { return size_; }
  std::vector<Piece> TakePieces() &&;
  std::string Join() &&;

 private:
  std::string text_;
  std::vector<std::pair<size_t, Piece>> splices_;  // Each with its place in the text.
  int64_t size_ = 0;
};

// Passes over enough of the input to fill `target`, and adds those bytes to `copy`.
bool Gather(google::protobuf::io::CodedInputStream& input, std::span<std::byte> target,
            BulkCopy& copy);

// Reads a Tensor's `data` or `encoded`, of `count` bytes, and appends what takes its place.
using Replacer =
    absl::FunctionRef<bool(google::protobuf::io::CodedInputStream& input, int count, Rope& output)>;

// Copies a message of `type`, up to the input's limit. It judges only the framing, and accepts just
// what the generated parser does, which must judge the rest.
bool Rewrite(google::protobuf::io::CodedInputStream& input,
             const google::protobuf::Descriptor& type, Replacer replace, Rope& output);

}  // namespace ocula::wire
