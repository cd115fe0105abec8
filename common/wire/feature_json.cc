#include "common/wire/feature_json.h"

#include <google/protobuf/util/json_util.h>

#include "common/wire/options.h"

namespace ocula::wire {

std::string ToJson(const FeatureOptions& options) {
  v1::FeatureOptions message;
  WriteOptions(options, {}, message);
  // Even these defaults are spelt out, in case a later version's differ.
  message.set_method(static_cast<v1::FeatureMethod>(options.method));
  message.set_upscale(static_cast<v1::Upscale>(options.upscale));
  message.set_score(static_cast<v1::CornerScore>(options.score));
  google::protobuf::util::JsonPrintOptions style;
  style.preserve_proto_field_names = true;
  std::string json;
  // It cannot fail for a message of numbers.
  static_cast<void>(google::protobuf::util::MessageToJsonString(message, &json, style));
  return json;
}

absl::StatusOr<FeatureOptions> FeatureOptionsFromJson(const std::string& json) {
  v1::FeatureOptions message;
  if (const auto parsed = google::protobuf::util::JsonStringToMessage(json, &message); !parsed.ok())
    return Invalid("features cannot be read: ", std::string(parsed.message()));
  FeatureOptions options;
  OCULA_RETURN_IF_ERROR(ReadOptions(message, {"features."}, options));
  return options;
}

}  // namespace ocula::wire
