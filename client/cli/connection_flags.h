#pragma once

#include "client/cli/command_line.h"

namespace ocula::cli {

// The options that every command shares. `options` must outlive the parsing.
inline void DefineConnection(const Command& root, ClientOptions& options) {
  root.Add(
      "--server", options.address,
      "HOST:PORT, unix:PATH or a list of replicas; $OCULA_SERVER or 127.0.0.1:50051 by default");
  root.Add("--timeout", options.timeout, "How long to allow each call, with its retries");
  root.Add("--retries", options.retries,
           "How often to repeat a call that a busy, starting or stopping server refused");
  root.AddFlag("--tls", options.tls, "Use TLS, trusting the system's authorities; or $OCULA_TLS=1");
  root.Add("--server_ca", options.server_ca,
           "Use TLS, trusting the authorities in this PEM file; or $OCULA_SERVER_CA");
  root.Add("--client_cert", options.client_cert,
           "The certificate for mutual TLS, a PEM file; or $OCULA_CLIENT_CERT");
  root.Add("--client_key", options.client_key, "Its private key, a PEM file; or $OCULA_CLIENT_KEY");
  root.Add("--token", options.token,
           "A bearer token; or $OCULA_TOKEN, which other users cannot see");
  root.Add("--shm_socket", options.shm_socket,
           "off, to use no shared memory; or the server's --shm_socket, from another container");
  root.Add("--log_id", options.log_id, "Names the calls in the server's log, as x-request-id");
}

}  // namespace ocula::cli
