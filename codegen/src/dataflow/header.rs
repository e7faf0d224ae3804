//! What dataflows and packages both begin with: `apiVersion` and `meta`.

use crate::Compilation;
use crate::graph::service::Version;
use crate::yaml::Section;

pub(super) struct Header {
    pub version: Version,
    pub namespace: String,
    pub name: String,
}

impl Header {
    /// What is wrong is reported and guessed, so that the rest of the file can be checked.
    pub fn read(root: &Section, cx: &mut Compilation) -> Self {
        let versions = [("0.6.0", Version::V6), ("0.5.0", Version::V5), ("0.4.0", Version::V4)];
        let version =
            root.require("apiVersion", "0.6.0", cx).and_then(|_| root.choice("apiVersion", &versions, cx));
        let meta = root
            .require("meta", "{name: my-flow, version: 0.1.0, namespace: my-team}", cx)
            .and_then(|_| root.section("meta", "`meta`", &["name", "version", "namespace"], cx));
        let fields = [("name", "my-flow"), ("version", "0.1.0"), ("namespace", "my-team")];
        let [name, _, namespace] = fields.map(|(key, example)| {
            let text = meta?.required_text(key, example, cx)?;
            if text.as_str().is_empty() {
                cx.error(text.span(), format!("`{key}` can't be empty"));
            }
            Some(text.to_string())
        });
        Self {
            version: version.unwrap_or(Version::V6),
            namespace: namespace.unwrap_or_default(),
            name: name.unwrap_or_default(),
        }
    }

    pub fn full_name(&self) -> String {
        format!("{}/{}", self.namespace, self.name)
    }
}
