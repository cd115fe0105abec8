// What every test program may use.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <random>
#include <stdexcept>
#include <string>

#include "absl/status/statusor.h"
#include "ocula/tensor.h"

namespace ocula::test {

// Ends the test, with the error's text, if there is no value.
template <typename T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

testing::AssertionResult Fails(const absl::Status& status, absl::StatusCode code,
                               const std::string& text);

inline testing::AssertionResult IsInvalid(const absl::Status& status, const std::string& text) {
  return Fails(status, absl::StatusCode::kInvalidArgument, text);
}

// Equal in type, shape and every element, with NaN equal to NaN.
testing::AssertionResult Same(const Tensor& actual, const Tensor& expected);

// Values must be in the type's range.
Tensor MakeTensor(ElementType type, const Shape& shape, const std::vector<double>& values);

// For planners that never run: zeros that take no memory.
Tensor Placeholder(ElementType type, const Shape& shape);

// A seeded source of test cases.
class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  int Between(int least, int most) { return std::uniform_int_distribution(least, most)(engine_); }
  double Real(double least, double most) {
    return std::uniform_real_distribution(least, most)(engine_);
  }
  bool OneIn(int count) { return Between(1, count) == 1; }

  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Between(0, static_cast<int>(choices.size()) - 1)];
  }

  // Whole numbers in [least, most].
  Tensor Integers(ElementType type, const Shape& shape, int least, int most);
  // Over an integer type's whole range, or floats within ±1000.
  Tensor Image(ElementType type, const Shape& shape);

 private:
  std::mt19937 engine_;
};

// An empty folder that goes when this does.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

// The folder of the built programs, and the kernel cache that tests share, which $OCULA_TEST_CACHE
// may move.
std::filesystem::path BinFolder();
std::filesystem::path KernelCache();
// A --devices value: $OCULA_TEST_DEVICES, or auto.
std::string TestDevices();

}  // namespace ocula::test
