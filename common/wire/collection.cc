#include "common/wire/collection.h"

#include "common/wire/geometry.h"
#include "common/wire/options.h"

namespace ocula::wire {
namespace {

absl::Time ReadTime(const google::protobuf::Timestamp& message) {
  return absl::FromUnixSeconds(message.seconds()) + absl::Nanoseconds(message.nanos());
}

void WriteTime(absl::Time time, google::protobuf::Timestamp& message) {
  const timespec parts = absl::ToTimespec(time);
  message.set_seconds(parts.tv_sec);
  message.set_nanos(static_cast<int32_t>(parts.tv_nsec));
}

}  // namespace

CollectionInfo ReadCollection(const v1::Collection& message) {
  CollectionInfo collection{.name = message.name(),
                            .length = message.length(),
                            .images = message.images(),
                            .rows = message.rows(),
                            .next_image = message.next_image(),
                            .create_time = ReadTime(message.create_time())};
  if (message.element_type() != v1::ELEMENT_TYPE_UNSPECIFIED) {
    collection.element_type = static_cast<ElementType>(message.element_type());
  }
  if (message.has_expire_time()) collection.expire_time = ReadTime(message.expire_time());
  // A server checks them itself, and a client can do without an option that it does not know.
  if (message.has_features())
    ReadOptions(message.features(), {}, collection.features.emplace()).IgnoreError();
  collection.has_keypoints = message.has_keypoints();
  return collection;
}

void WriteCollection(const CollectionInfo& collection, v1::Collection& message) {
  message.set_name(collection.name);
  if (collection.element_type) {
    message.set_element_type(static_cast<v1::ElementType>(*collection.element_type));
  }
  message.set_length(collection.length);
  message.set_images(collection.images);
  message.set_rows(collection.rows);
  message.set_next_image(collection.next_image);
  WriteTime(collection.create_time, *message.mutable_create_time());
  if (collection.expire_time) WriteTime(*collection.expire_time, *message.mutable_expire_time());
  if (collection.features) WriteOptions(*collection.features, {}, *message.mutable_features());
  message.set_has_keypoints(collection.has_keypoints);
}

ImageInfo ReadImageInfo(const v1::ImageInfo& message) {
  return {message.image(), message.rows(), message.label(), FromWire(message.size())};
}

void WriteImageInfo(const ImageInfo& image, v1::ImageInfo& message) {
  message.set_image(image.image);
  message.set_rows(image.rows);
  message.set_label(image.label);
  if (image.size != Size{}) ToWire(image.size, *message.mutable_size());
}

}  // namespace ocula::wire
