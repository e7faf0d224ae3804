//! Bloblang's formatting, title casing and HTML methods.

mod format;
mod html;
mod slug;
mod title;

pub use format::format;
pub use html::{escape_html, strip_html, unescape_html};
pub use slug::slug;
pub use title::capitalize;
