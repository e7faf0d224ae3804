//! Emits what lets a run be watched: the meters on its components, the endpoints, and the page.
//!
//! Inputs and outputs are always counted, for the closing summary. All the rest is left out of an
//! executable that has no way to show it.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::node::{self, Place};
use super::{Emitter, optional};
use crate::components::{Kind, operations};
use crate::diagram::Diagram;
use crate::graph::chain::Site;
use crate::graph::{Node, Stream, Value};
use crate::source::Span;

/// What an executable can show of its run.
#[derive(Default)]
pub(super) struct Shown {
    pub metrics: bool,
    pub endpoints: bool,
    pub page: Option<Diagram>,
    /// Pairs of a site and its tally, for the steps that were emitted since they were last taken.
    tallies: Vec<TokenStream>,
}

impl Shown {
    pub fn new(emitter: &Emitter, stream: Option<&Stream>, page: Option<Diagram>) -> Self {
        let endpoints =
            emitter.cx.options.http || page.is_some() || stream.is_some_and(operations::may_listen);
        let metrics = endpoints || stream.is_some_and(operations::may_write_metrics);
        Self { metrics, endpoints, page, tallies: Vec::new() }
    }
}

/// The statement that begins `main`, before the flags are read.
pub(super) fn allow_flags(emitter: &Emitter) -> TokenStream {
    let serves = if emitter.shown.page.is_some() { quote!(EndpointsAndUi) } else { quote!(Endpoints) };
    let allow = quote!(pipesmith::host::flags::allow(pipesmith::host::flags::Serves::#serves););
    if emitter.shown.endpoints { allow } else { quote!() }
}

/// Statements, which may use `?`, for before any component is built.
pub(super) fn start(emitter: &mut Emitter, stream: Option<&Stream>) -> TokenStream {
    if !emitter.shown.metrics {
        return quote!();
    }
    let section = |emitter: &mut Emitter, module, field: crate::components::Field| {
        let (setting, place) = (stream?.root.field(field.name), Place { module, path: field.name });
        Some(node::setting(emitter, setting, field.ty, place))
    };
    let settings = section(emitter, "exporter", operations::METRICS).unwrap_or(quote!(Default::default()));
    let build = emitter.runtime("exporter::build");
    if !emitter.shown.endpoints {
        return quote!(#build(#settings)?;);
    }
    let http = optional(section(emitter, "endpoints", operations::HTTP));
    let is_asked = stream.map_or(quote!(false), |stream| is_asked(emitter, stream));
    let (serve, page) = (emitter.runtime("endpoints::serve"), optional(page(emitter, stream.is_none())));
    quote!(#serve(#http, #is_asked, #build(#settings)?, #page);)
}

/// An expression for whether the config itself asks for the address of its `http` section.
fn is_asked(emitter: &mut Emitter, stream: &Stream) -> TokenStream {
    let (mut is_sure, mut tests) = (stream.root.field("http").written, Vec::new());
    for address in operations::server_addresses(stream) {
        match &address.value {
            Value::Variable(template) => tests.push(emitter.template(template)),
            _ => is_sure |= address.text() == Some(""),
        }
    }
    if is_sure || tests.is_empty() { quote!(#is_sure) } else { quote!(#(#tests?.is_empty())||*) }
}

fn page(emitter: &mut Emitter, has_topics: bool) -> Option<TokenStream> {
    let diagram = emitter.shown.page.as_ref()?;
    let (json, topics) = (diagram.json(), diagram.topics.clone());
    let topics: Vec<_> = topics.iter().map(|name| emitter.template(name)).collect();
    let read_topic = optional(has_topics.then(|| quote!(pipesmith::dataflow::latest_records)));
    let page = emitter.runtime("ui::Page");
    Some(
        quote!(#page { diagram: #json, topics: Vec::from([#(#topics?),*]), read_topic: #read_topic }.mounter()),
    )
}

/// The call of a component's `build`, with the meter that it takes. It may use `?`.
pub(super) fn metered(
    emitter: &mut Emitter,
    node: &Node,
    build: &TokenStream,
    settings: &TokenStream,
) -> TokenStream {
    let (site, path, kind) = (node::site(&Site::of(node)), &node.path, node.component.kind);
    let placed = quote!(.map_err(|error| error.context(#path))?);
    let meter = format_ident!("{}", kind.name());
    if matches!(kind, Kind::Input | Kind::Output) && !node.holds_its_kind() {
        return quote!(pipesmith::pipeline::metered::#meter(#build, #settings, #site) #placed);
    }
    let built = quote!(#build(#settings, #site) #placed);
    let (meter, counted) = match kind {
        _ if !emitter.shown.metrics => return built,
        Kind::Processor if matches!(node.settings.value, Value::Chain(_)) => {
            (quote!(chain), take_tallies(emitter))
        }
        // A resource has its own meter, and what typing has added is no step of the config's.
        _ if node.component.name == "resource" || !node.settings.written => return built,
        Kind::Processor if only_passes_on_errors(node) => (quote!(group), site),
        Kind::Processor | Kind::Buffer | Kind::Cache | Kind::RateLimit => (quote!(#meter), site),
        Kind::Input | Kind::Output | Kind::Scanner => return built,
    };
    quote!(pipesmith::pipeline::metered::#meter(#built, #counted))
}

/// Whether a processor's only failures are those of the processors that it holds.
fn only_passes_on_errors(node: &Node) -> bool {
    let mut has_children = false;
    node.visit(&mut |setting| has_children |= !setting.processors().is_empty());
    has_children && !matches!(node.component.name, "branch" | "workflow")
}

/// Declares the counts of a compiled step, if metrics can be shown.
pub(super) fn tally(emitter: &mut Emitter, site: &Site, span: Span) -> Option<Ident> {
    emitter.shown.metrics.then(|| {
        let (name, ty) = (emitter.name("TALLY", span), emitter.runtime("metrics::tally::Tally"));
        emitter.item(quote!(::std::thread_local!(static #name: #ty = const { #ty::zero() });));
        let site = node::site(site);
        emitter.shown.tallies.push(quote!((#site, &#name)));
        name
    })
}

/// A slice of the tallies that were declared since the last call, each with its site.
pub(super) fn take_tallies(emitter: &mut Emitter) -> TokenStream {
    let tallies = std::mem::take(&mut emitter.shown.tallies);
    quote!(&[#(#tallies),*])
}
