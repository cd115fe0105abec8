#include "tests/support/support.h"

#include <sys/mman.h>
#include <cmath>
#include <cstdlib>

#include "absl/strings/match.h"

namespace ocula::test {
namespace {

template <typename T>
Tensor Narrowed(const Shape& shape, const std::vector<double>& values) {
  return Must(Tensor::FromVector(shape, std::vector<T>(values.begin(), values.end())));
}

size_t CountOf(const Shape& shape) { return TensorSpec{ElementType::kUint8, shape}.bytes(); }

}  // namespace

testing::AssertionResult Fails(const absl::Status& status, absl::StatusCode code,
                               const std::string& text) {
  if (status.code() == code && absl::StrContains(status.message(), text)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "got " << status << ", not " << code << " with: " << text;
}

testing::AssertionResult Same(const Tensor& actual, const Tensor& expected) {
  if (actual.spec() != expected.spec()) {
    return testing::AssertionFailure()
           << actual.spec().ToString() << " is not " << expected.spec().ToString();
  }
  if (actual.ToBytes() == expected.ToBytes()) return testing::AssertionSuccess();
  const std::vector<double> got = actual.ToVector<double>();
  const std::vector<double> wanted = expected.ToVector<double>();
  const int64_t row = actual.spec().row_elements();
  for (int64_t i = 0; i < std::ssize(got); ++i) {
    if (got[i] == wanted[i] || (std::isnan(got[i]) && std::isnan(wanted[i]))) continue;
    return testing::AssertionFailure()
           << "row " << i / row << ", element " << i % row << " of " << actual.spec().ToString()
           << " is " << got[i] << ", not " << wanted[i];
  }
  return testing::AssertionSuccess();
}

Tensor MakeTensor(ElementType type, const Shape& shape, const std::vector<double>& values) {
  if (type == ElementType::kUint8) return Narrowed<uint8_t>(shape, values);
  if (type == ElementType::kUint16) return Narrowed<uint16_t>(shape, values);
  if (type == ElementType::kInt16) return Narrowed<int16_t>(shape, values);
  if (type == ElementType::kInt32) return Narrowed<int32_t>(shape, values);
  if (type == ElementType::kInt64) return Narrowed<int64_t>(shape, values);
  if (type == ElementType::kFloat32) return Narrowed<float>(shape, values);
  return Narrowed<double>(shape, values);
}

Tensor Placeholder(ElementType type, const Shape& shape) {
  const TensorSpec spec{type, shape};
  const auto size = static_cast<size_t>(spec.bytes());
  // Pages that are only read take no memory.
  const size_t mapped = size + sizeof(float);
  void* const zeros = mmap(nullptr, mapped, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (zeros == MAP_FAILED || mprotect(zeros, sizeof(float), PROT_READ | PROT_WRITE) != 0)
    throw std::runtime_error("cannot map " + spec.ToString());
  // Enough for a planner to see that a float frame is not faint.
  *static_cast<float*>(zeros) = 255;
  return Must(
      Tensor::View(spec, {static_cast<const std::byte*>(zeros), size}, 0,
                   std::shared_ptr<void>(zeros, [mapped](void* at) { munmap(at, mapped); })));
}

Tensor Random::Integers(ElementType type, const Shape& shape, int least, int most) {
  std::vector<double> values(CountOf(shape));
  for (double& value : values) value = Between(least, most);
  return MakeTensor(type, shape, values);
}

Tensor Random::Image(ElementType type, const Shape& shape) {
  if (type == ElementType::kUint8) return Integers(type, shape, 0, 255);
  if (type == ElementType::kUint16) return Integers(type, shape, 0, 65535);
  if (type == ElementType::kInt16) return Integers(type, shape, -32768, 32767);
  std::vector<double> values(CountOf(shape));
  for (double& value : values) value = Real(-1000, 1000);
  return MakeTensor(type, shape, values);
}

TemporaryFolder::TemporaryFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "ocula-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path BinFolder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

std::filesystem::path KernelCache() {
  const char* folder = std::getenv("OCULA_TEST_CACHE");
  return folder != nullptr ? folder : BinFolder().parent_path() / "kernel-cache";
}

std::string TestDevices() {
  const char* devices = std::getenv("OCULA_TEST_DEVICES");
  return devices != nullptr ? devices : "auto";
}

}  // namespace ocula::test
