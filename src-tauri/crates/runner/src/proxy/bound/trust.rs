//! Whom the proxy trusts to vouch for a real host, and the files through which a command trusts the proxy.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use sayso_policy::Platform;

use super::{HTTP_1, provider};

/// Debian and Arch, Fedora, SUSE, then Alpine and macOS.
const SYSTEM_BUNDLES: [&str; 4] = [
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
];
/// Each names a file that takes the place of a program's own list.
const OF_CURL: &[&str] = &["SSL_CERT_FILE", "CURL_CA_BUNDLE"];
const OF_OTHERS: &[&str] = &["REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO"];
/// So does each of these, but its program obeys one of the above unless this is set.
const OVERRULING: &[&str] =
    &["npm_config_cafile", "NPM_CONFIG_CAFILE", "PIP_CERT", "CARGO_HTTP_CAINFO", "NIX_SSL_CERT_FILE"];
/// Each names a file that adds to a program's own list, and that it reads whenever it starts.
const ADDING: &[&str] = &["NODE_EXTRA_CA_CERTS", "DENO_CERT"];
const MAX_FILE_BYTES: u64 = 16 << 20;
const BEGIN: &str = "-----BEGIN CERTIFICATE-----";
const END: &str = "-----END CERTIFICATE-----";

/// A file of certificates for the command.
pub(crate) struct Bundle {
    pub text: String,
    /// They must name the file.
    pub variables: Vec<&'static str>,
}

pub(in crate::proxy) struct Trust {
    system: String,
    /// What curl would trust besides.
    own: String,
    folders: Vec<PathBuf>,
    /// What the person has had other programs trust.
    replacing: String,
    adding: String,
    overruling: Vec<&'static str>,
    client: OnceLock<Result<Arc<ClientConfig>, String>>,
}

/// Only the certificates, since such a file may hold a key too.
fn certificates_in(file: &Path) -> String {
    let text = sayso_store::read_bytes(file, MAX_FILE_BYTES).unwrap_or_default();
    let text = String::from_utf8_lossy(&text);
    let bodies = text.split(BEGIN).skip(1).filter_map(|rest| Some(rest.split_once(END)?.0));
    bodies.flat_map(|body| [BEGIN, body, END, "\n"]).collect()
}

fn system_file() -> Option<&'static Path> {
    SYSTEM_BUNDLES.into_iter().map(Path::new).find(|file| file.is_file())
}

fn parsed(text: &str) -> impl Iterator<Item = CertificateDer<'static>> {
    CertificateDer::pem_slice_iter(text.as_bytes()).flatten()
}

impl Trust {
    /// `variables` is the environment that the command would have had outside. The files are read before the command
    /// can change one. `configured` are the files that programs' settings name, each with the variable that overrules that.
    pub(in crate::proxy) fn read(
        variables: &BTreeMap<OsString, OsString>,
        configured: &[(&'static str, PathBuf)],
    ) -> Self {
        let system = system_file();
        let files = |name: &str| -> Vec<&Path> {
            let by_settings =
                configured.iter().filter(|(own, _)| *own == name).map(|(_, file)| file.as_path());
            by_settings.chain(variables.get(OsStr::new(name)).map(Path::new)).collect()
        };
        let named = |names: &[&str]| -> String {
            let all: BTreeSet<&Path> = names.iter().flat_map(|name| files(name)).collect();
            all.into_iter().filter(|file| Some(*file) != system).map(certificates_in).collect()
        };
        let folders = variables.get(OsStr::new("SSL_CERT_DIR")).into_iter().flat_map(std::env::split_paths);
        Self {
            system: system.map(certificates_in).unwrap_or_default(),
            own: named(OF_CURL),
            folders: folders.collect(),
            replacing: named(&[OF_OTHERS, OVERRULING].concat()),
            adding: named(ADDING),
            overruling: OVERRULING.iter().copied().filter(|name| !files(name).is_empty()).collect(),
            client: OnceLock::new(),
        }
    }

    /// What the command trusted before, and `authority`.
    pub(super) fn bundles(&self, authority: &str) -> [Bundle; 2] {
        let whole = [authority, &self.own, &self.replacing, &self.system].concat();
        [
            Bundle { text: whole, variables: [OF_CURL, OF_OTHERS, &self.overruling].concat() },
            Bundle { text: [authority, &self.adding].concat(), variables: ADDING.to_vec() },
        ]
    }

    /// Where the system's list really is, and that list with `authority`.
    #[cfg(target_os = "linux")]
    pub(super) fn system_bundle(&self, authority: &str) -> Option<(PathBuf, String)> {
        let file = system_file().filter(|_| !self.system.is_empty())?;
        Some((sayso_store::resolve(file), [authority, &self.system].concat()))
    }

    /// For a connection to a real host.
    pub(in crate::proxy) fn client(&self) -> io::Result<Arc<ClientConfig>> {
        let made =
            self.client.get_or_init(|| self.make_client().map(Arc::new).map_err(|error| error.to_string()));
        made.clone().map_err(io::Error::other)
    }

    fn make_client(&self) -> Result<ClientConfig, Box<dyn std::error::Error>> {
        let mut trusted: Vec<_> = parsed(&self.system).chain(parsed(&self.own)).collect();
        for folder in &self.folders {
            trusted.extend(rustls_native_certs::load_certs_from_paths(None, Some(folder)).certs);
        }
        // A Mac keeps what the person has added in the Keychain.
        if Platform::HOST == Platform::MacOs || self.system.is_empty() {
            trusted.extend(rustls_native_certs::load_native_certs().certs);
        }
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(trusted.iter().cloned());
        let usual = WebPkiServerVerifier::builder_with_provider(Arc::new(roots), provider()).build()?;
        let mut config = ClientConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(Verifier { usual, trusted }))
            .with_no_client_auth();
        config.alpn_protocols = vec![HTTP_1.to_vec()];
        Ok(config)
    }
}

/// The usual check, and one case that curl takes too: a server that shows the very certificate which is trusted,
/// although that is marked as an authority's. `openssl req -x509` makes such a one.
#[derive(Debug)]
struct Verifier {
    usual: Arc<WebPkiServerVerifier>,
    trusted: Vec<CertificateDer<'static>>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        shown: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        match self.usual.verify_server_cert(shown, intermediates, name, ocsp, now) {
            // webpki looks at the dates before it finds this.
            Err(Error::InvalidCertificate(CertificateError::Other(other)))
                if matches!(other.0.downcast_ref(), Some(webpki::Error::CaUsedAsEndEntity)) =>
            {
                if !self.trusted.iter().any(|own| own == shown) {
                    return Err(CertificateError::UnknownIssuer.into());
                }
                verify_server_name(&ParsedCertificate::try_from(shown)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            result => result,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.usual.verify_tls12_signature(message, shown, signed)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.usual.verify_tls13_signature(message, shown, signed)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.usual.supported_verify_schemes()
    }
}

#[cfg(test)]
mod tests {
    use rcgen::{BasicConstraints, CertificateParams, IsCa, KeyPair, date_time_ymd};

    use super::*;

    #[test]
    fn a_self_signed_server_must_be_trusted_in_date_and_of_that_name() {
        let made = || {
            let mut params = CertificateParams::new(["a.test".to_owned()]).unwrap();
            params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
            (params.not_before, params.not_after) = (date_time_ymd(2000, 1, 1), date_time_ymd(2010, 1, 1));
            params.self_signed(&KeyPair::generate().unwrap()).unwrap().der().clone()
        };
        let (own, other, mut roots) = (made(), made(), RootCertStore::empty());
        roots.add(own.clone()).unwrap();
        let usual = WebPkiServerVerifier::builder_with_provider(Arc::new(roots), provider()).build().unwrap();
        let verifier = Verifier { usual, trusted: vec![own.clone()] };
        for (shown, name, year, passes) in [
            (&own, "a.test", 2005, true),
            (&own, "b.test", 2005, false),
            (&own, "a.test", 1995, false),
            (&own, "a.test", 2015, false),
            (&other, "a.test", 2005, false),
        ] {
            let now = UnixTime::since_unix_epoch(std::time::Duration::from_hours((year - 1970) * 365 * 24));
            let result = verifier.verify_server_cert(shown, &[], &name.try_into().unwrap(), &[], now);
            assert_eq!(result.is_ok(), passes, "{name} in {year}");
        }
    }
}
