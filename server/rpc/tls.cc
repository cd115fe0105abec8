#include "server/rpc/tls.h"

#include <openssl/pem.h>
#include <openssl/x509.h>

#include <memory>

#include "common/status.h"

namespace ocula::server {
namespace {

// Null unless the text has one. A key with a passphrase is refused, not prompted for.
template <typename T>
std::shared_ptr<T> ParsePem(const std::string& text, T* (*read)(BIO*, T**, pem_password_cb*, void*),
                            void (*free)(T*)) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> source(
      BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free);
  const auto no_passphrase = [](char*, int, int, void*) { return -1; };
  return {read(source.get(), nullptr, no_passphrase, nullptr), free};
}

}  // namespace

absl::StatusOr<TlsSettings> ReadTls(
    const TlsFiles& files,
    const std::function<absl::StatusOr<std::string>(const std::string& path)>& read) {
  const auto& [certificate, key, client_authority] = files;
  TlsSettings tls;
  if (certificate.empty() || key.empty()) return Invalid("TLS needs both --tls_cert and --tls_key");
  OCULA_ASSIGN_OR_RETURN(tls.certificate, Prefixed("--tls_cert: ", read(certificate)));
  OCULA_ASSIGN_OR_RETURN(tls.key, Prefixed("--tls_key: ", read(key)));
  const auto own = ParsePem(tls.certificate, PEM_read_bio_X509, X509_free);
  if (own == nullptr) return Invalid("--tls_cert: ", certificate, " has no PEM certificate");
  const auto secret = ParsePem(tls.key, PEM_read_bio_PrivateKey, EVP_PKEY_free);
  if (secret == nullptr)
    return Invalid("--tls_key: ", key, " has no PEM private key without a passphrase");
  if (X509_check_private_key(own.get(), secret.get()) != 1) {
    return Invalid("--tls_key: ", key, " is not the key of the first certificate in --tls_cert");
  }
  if (client_authority.empty()) return tls;
  OCULA_ASSIGN_OR_RETURN(tls.client_authority,
                         Prefixed("--tls_client_ca: ", read(client_authority)));
  if (ParsePem(tls.client_authority, PEM_read_bio_X509, X509_free) != nullptr) return tls;
  return Invalid("--tls_client_ca: ", client_authority, " has no PEM certificate");
}

}  // namespace ocula::server
