#include "server/convert/operation.h"

#include "common/status.h"
#include "ocula/v1/service.pb.h"
#include "server/convert/conversions.h"

namespace ocula::server {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

template <typename Request>
Operation Unary(const char* name, const char* method,
                absl::StatusOr<Conversion> (*convert)(const std::shared_ptr<const Request>&)) {
  return {name, ServiceMethod(method),
          [convert](const std::shared_ptr<const Message>& request) -> absl::StatusOr<Conversion> {
            OCULA_RETURN_IF_ERROR(CheckFieldsAreKnown(*request));
            return convert(std::static_pointer_cast<const Request>(request));
          }};
}

}  // namespace

const std::vector<Operation>& Operations() {
  static const std::vector<Operation> operations = {
      Unary("flow", "Flow", ConvertFlow),
      Unary("block_flow", "BlockFlow", ConvertBlockFlow),
      Unary("morphology", "Morphology", ConvertMorphology),
      Unary("integral", "Integral", ConvertIntegral),
  };
  return operations;
}

const google::protobuf::MethodDescriptor* ServiceMethod(const std::string& name) {
  return v1::GetServerInfoRequest::descriptor()->file()->service(0)->FindMethodByName(name);
}

absl::Status CheckFieldsAreKnown(const Message& message) {
  std::vector<const Message*> pending = {&message};
  while (!pending.empty()) {
    const Message& part = *pending.back();
    pending.pop_back();
    const google::protobuf::Reflection& reflection = *part.GetReflection();
    if (const auto& unknown = reflection.GetUnknownFields(part); !unknown.empty()) {
      return absl::UnimplementedError(absl::StrCat(
          "the request sets field ", unknown.field(0).number(), " of ", part.GetTypeName(),
          ", which this server (" OCULA_VERSION ") does not know"));
    }
    std::vector<const FieldDescriptor*> fields;
    reflection.ListFields(part, &fields);
    for (const FieldDescriptor* field : fields) {
      if (field->cpp_type() != FieldDescriptor::CPPTYPE_MESSAGE) continue;
      if (!field->is_repeated()) pending.push_back(&reflection.GetMessage(part, field));
      for (int i = 0; field->is_repeated() && i < reflection.FieldSize(part, field); ++i) {
        pending.push_back(&reflection.GetRepeatedMessage(part, field, i));
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace ocula::server
