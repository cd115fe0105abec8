#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ocula/collection.h"
#include "ocula/tensor.h"

namespace ocula {

// What a search looks among: one train image's descriptors, several, or a collection. Each
// converts.
class TrainSet {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  TrainSet(Tensor image) : images_{std::move(image)} {}
  TrainSet(std::vector<Tensor> images) : images_(std::move(images)) {}
  TrainSet(std::initializer_list<Tensor> images) : images_(images) {}
  TrainSet(const Collection& collection) : collection_(collection.name()) {}
  // NOLINTEND(google-explicit-constructor)

  const std::vector<Tensor>& images() const { return images_; }
  const std::optional<std::string>& collection() const { return collection_; }

 private:
  std::vector<Tensor> images_;
  std::optional<std::string> collection_;
};

}  // namespace ocula
