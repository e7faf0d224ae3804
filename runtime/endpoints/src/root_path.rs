//! `http.root_path`: a prefix under which every path is served a second time.

use pipesmith_serve::hyper::Uri;
use pipesmith_serve::{Handler, Request, Router, decoded_path};

pub fn also_under(prefix: &str, router: Router) -> impl Handler + use<> {
    let prefix = prefix.trim_end_matches('/').to_owned();
    move |mut request: Request| {
        if let Some(rest) = without_prefix(request.uri(), &prefix, &router) {
            *request.uri_mut() = rest;
        }
        router.handle(request)
    }
}

/// What follows the prefix, if the router has a better answer for that than for the whole.
fn without_prefix(whole: &Uri, prefix: &str, router: &Router) -> Option<Uri> {
    let rest = whole.path_and_query()?.as_str().strip_prefix(prefix).filter(|rest| rest.starts_with('/'))?;
    let precedence = |uri: &Uri| router.precedence(&decoded_path(uri));
    rest.parse().ok().filter(|rest| precedence(rest) > precedence(whole))
}

#[cfg(test)]
mod tests {
    use pipesmith_serve::{StatusCode, empty};

    use super::*;

    #[test]
    fn a_pattern_that_takes_everything_hides_no_path_under_the_prefix() {
        let (router, handler) = (Router::default(), |_: Request| async { empty(StatusCode::OK) });
        router.mount_pattern("/", |_| true, handler).unwrap();
        ["/ping", "/own", "/benthos/own"].into_iter().for_each(|path| router.offer(path, handler));
        let routed = |whole| without_prefix(&Uri::from_static(whole), "/benthos", &router);
        assert_eq!(routed("/benthos/ping?a=1"), Some(Uri::from_static("/ping?a=1")));
        assert_eq!(["/benthos/own", "/benthos/other", "/benthosping"].map(routed), [None, None, None]);
    }
}
