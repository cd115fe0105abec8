#include "engine/opencl/binary_cache.h"

#include <openssl/sha.h>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "common/file_io.h"

namespace ocula::opencl {
namespace {

std::string Digest(absl::string_view bytes) {
  std::string digest(SHA256_DIGEST_LENGTH, 0);
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return digest;
}

// It covers the key too, so that a file under the wrong name is a miss.
std::string Checksum(absl::string_view key, absl::string_view binary) {
  return Digest(Digest(key) + Digest(binary));
}

}  // namespace

std::filesystem::path BinaryCache::PathOf(absl::string_view key) const {
  return folder_ / absl::StrCat(absl::BytesToHexString(Digest(key)), ".bin");
}

std::optional<std::string> BinaryCache::Load(absl::string_view key) const {
  if (!enabled()) return std::nullopt;
  const absl::StatusOr<std::string> file = ReadFile(PathOf(key));
  if (!file.ok() || file->size() <= SHA256_DIGEST_LENGTH) return std::nullopt;
  std::string binary = file->substr(SHA256_DIGEST_LENGTH);
  if (!file->starts_with(Checksum(key, binary))) return std::nullopt;
  return binary;
}

absl::Status BinaryCache::Store(absl::string_view key, absl::string_view binary) const {
  if (!enabled()) return absl::OkStatus();
  std::error_code reported_by_the_write;
  std::filesystem::create_directories(folder_, reported_by_the_write);
  return WriteFile(PathOf(key), absl::StrCat(Checksum(key, binary), binary));
}

}  // namespace ocula::opencl
