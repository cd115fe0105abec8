#pragma once

#include <grpcpp/security/server_credentials.h>

#include <memory>

#include "server/rpc/credentials.h"

namespace ocula::server {

// Each new connection gets the TLS settings that are then in force. There is no TLS if
// `credentials` is null or has none.
std::shared_ptr<grpc::ServerCredentials> ServerCredentialsFor(
    std::shared_ptr<const Credentials> credentials);

}  // namespace ocula::server
