//! The config's `http` section and the flags `--http` and `--ui`: which addresses are opened, and
//! what stands before their paths.

mod auth;
mod health;
mod root_path;

use std::sync::Arc;

pub use auth::{Algorithm, BasicAuth};
use pipesmith_core::{Result, bail};
use pipesmith_exporter::Exporter;
use pipesmith_host::{flags, log_info};
use pipesmith_metrics::{Detail, run};
pub use pipesmith_serve::Cors;
use pipesmith_serve::{Identity, Router, bind, is_loopback};

/// Where `--ui` goes if nothing else is served.
const LOOPBACK: &str = "127.0.0.1:4195";
/// Where it goes if the config's own address can be reached from elsewhere.
const SECOND_LOOPBACK: &str = "127.0.0.1:4196";

pub struct Settings {
    pub enabled: bool,
    pub address: String,
    pub root_path: String,
    pub cert_file: String,
    pub key_file: String,
    pub cors: Cors,
    pub basic_auth: BasicAuth,
}

/// Mounts the page of `--ui` on a router that is served at this address.
pub type MountUi = Box<dyn FnOnce(&Router, &str) + Send>;

/// Arranges to open what the config and the flags ask for, which may be nothing. It must be called
/// before any component is built, and the ports open once all have been.
///
/// `is_asked` says whether the config wants the section's address, by having one or an `http_server`.
pub fn serve(
    section: Option<Settings>,
    is_asked: bool,
    exporter: Option<Arc<Exporter>>,
    ui: Option<MountUi>,
) {
    let (settings, flags) = (section.unwrap_or_default(), flags::current());
    let ui = ui.filter(|_| flags.ui);
    let asked = flags.http.clone().or((is_asked && settings.enabled).then(|| settings.address.clone()));
    let Some(address) = asked.or(ui.as_ref().map(|_| LOOPBACK.to_owned())) else { return };
    let detail = if ui.is_some() { Detail::Records } else { Detail::Metrics };
    detail.ask_for();
    run::at_start(move || {
        let shared = Router::shared();
        health::mount(shared, exporter);
        let is_beside = flags.http.is_some() || is_loopback(&address);
        let (page, page_address) =
            if is_beside { (shared.clone(), &*address) } else { (Router::default(), SECOND_LOOPBACK) };
        let has_page = ui.map(|mount| mount(&page, page_address)).is_some();
        let url = settings.open(&address, shared)?;
        log_info!("listening on {url}");
        if has_page {
            let url = if is_beside { url } else { settings.open(page_address, &page)? };
            log_info!("the graph is at {url}/ui");
        }
        Ok(())
    });
}

impl Settings {
    /// Gives the URL, with the port that the system chose if the address asks for 0.
    fn open(&self, address: &str, router: &Router) -> Result<String> {
        let (cert_file, key_file) = (self.cert_file.clone(), self.key_file.clone());
        if cert_file.is_empty() != key_file.is_empty() {
            bail!("http.cert_file and http.key_file go together; give both or neither");
        }
        let identity =
            (!cert_file.is_empty()).then(|| Identity { cert_file, key_file, ..Identity::default() });
        let paths = root_path::also_under(&self.root_path, router.clone());
        let bound = bind(address, identity.as_ref(), self.cors.wrap(self.basic_auth.wrap(paths)?)?)?;
        Ok(format!("{}://{bound}", if identity.is_some() { "https" } else { "http" }))
    }
}

/// That of a config with no `http` section.
impl Default for Settings {
    fn default() -> Self {
        Self {
            enabled: false,
            address: String::new(),
            root_path: "/benthos".to_owned(),
            cert_file: String::new(),
            key_file: String::new(),
            cors: Cors::default(),
            basic_auth: BasicAuth::default(),
        }
    }
}
