//! The authority that vouches for the proxy. It is made for one command, and its key stays in the keeper's memory.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa, KeyPair,
    KeyUsagePurpose, PKCS_ECDSA_P256_SHA256,
};
use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;

use super::{HTTP_1, provider};
use crate::proxy::hosts::lock;

const DAY: Duration = Duration::from_hours(24);
/// Apple takes no certificate that lasts longer than 398 days.
const DAYS: u32 = 365;

pub(super) struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    servers: Mutex<HashMap<String, Arc<ServerConfig>>>,
}

fn params(common_name: &str, hosts: Vec<String>) -> Result<CertificateParams, rcgen::Error> {
    let mut params = CertificateParams::new(hosts)?;
    params.distinguished_name.push(DnType::CommonName, common_name);
    params.not_before = (SystemTime::now() - DAY).into();
    params.not_after = params.not_before + DAY * DAYS;
    Ok(params)
}

impl Authority {
    pub(super) fn new() -> Result<Self, rcgen::Error> {
        let mut params = params("Sayso's sandbox", Vec::new())?;
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign];
        Ok(Self {
            issuer: CertifiedIssuer::self_signed(params, KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256)?)?,
            servers: Mutex::default(),
        })
    }

    /// Its certificate, which is public.
    pub(super) fn pem(&self) -> String {
        self.issuer.pem()
    }

    /// What the proxy needs to answer as `host`.
    pub(super) fn server(&self, host: &str) -> io::Result<Arc<ServerConfig>> {
        let mut servers = lock(&self.servers);
        if let Some(known) = servers.get(host) {
            return Ok(Arc::clone(known));
        }
        let config = Arc::new(self.issue(host).map_err(io::Error::other)?);
        servers.insert(host.to_owned(), Arc::clone(&config));
        Ok(config)
    }

    fn issue(&self, host: &str) -> Result<ServerConfig, Box<dyn std::error::Error + Send + Sync>> {
        let (mut params, key) = (
            params("Sayso's proxy", vec![host.to_owned()])?,
            KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256)?,
        );
        // Python 3.13 and later insist on these.
        params.use_authority_key_identifier_extension = true;
        params.is_ca = IsCa::ExplicitNoCa;
        params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        let chain = vec![params.signed_by(&key, &self.issuer)?.der().clone()];
        let mut config = ServerConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(chain, PrivatePkcs8KeyDer::from(key.serialize_der()).into())?;
        config.alpn_protocols = vec![HTTP_1.to_vec(), b"http/1.0".to_vec()];
        Ok(config)
    }
}
