#include "common/wire/content_hash.h"

#include <openssl/evp.h>

#include <bit>
#include <memory>
#include <new>

namespace ocula::wire {
namespace {

class Hasher {
 public:
  Hasher() {
    if (EVP_DigestInit(context_.get(), EVP_sha256()) != 1) throw std::bad_alloc();
  }

  void Add(const void* bytes, size_t count) { EVP_DigestUpdate(context_.get(), bytes, count); }

  std::string Finish() {
    std::string hash(kHashBytes, '\0');
    EVP_DigestFinal(context_.get(), reinterpret_cast<unsigned char*>(hash.data()), nullptr);
    return hash;
  }

 private:
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(),
                                                                         EVP_MD_CTX_free};
};

}  // namespace

std::string Sha256(absl::string_view bytes) {
  Hasher hasher;
  hasher.Add(bytes.data(), bytes.size());
  return hasher.Finish();
}

std::string HashOf(const Tensor& tensor) {
  static_assert(std::endian::native == std::endian::little);
  const TensorSpec& spec = tensor.spec();
  std::vector<int64_t> header = {static_cast<int64_t>(spec.type), std::ssize(spec.shape)};
  header.insert(header.end(), spec.shape.begin(), spec.shape.end());
  Hasher hasher;
  hasher.Add(header.data(), header.size() * sizeof header[0]);
  const bool is_packed = tensor.row_stride() == spec.row_bytes();
  for (int64_t row = 0; !tensor.empty() && row < (is_packed ? 1 : spec.rows()); ++row)
    hasher.Add(tensor.row(row), is_packed ? spec.bytes() : spec.row_bytes());
  return hasher.Finish();
}

}  // namespace ocula::wire
