//! Links lead to files, and to headings in them.

use std::fs;
use std::path::Path;

use super::page;

#[test]
fn every_link_leads_somewhere() {
    let mut broken = String::new();
    for page in page::all() {
        let text = fs::read_to_string(&page).unwrap();
        // Every other piece is code, in which brackets are no link.
        let prose: String = text.split('`').step_by(2).collect();
        let links = prose.split("](").skip(1).filter_map(|rest| rest.split([')', ' ']).next());
        for link in links.filter(|link| !link.contains(':') && !leads_somewhere(&page, link)) {
            broken += &format!("{} links to {link}\n", page.display());
        }
    }
    assert!(broken.is_empty(), "{broken}");
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    let has_heading = |text: String| text.lines().filter_map(anchor_of).any(|found| found == anchor);
    if anchor.is_empty() { target.exists() } else { fs::read_to_string(target).is_ok_and(has_heading) }
}

/// A heading's anchor, as Git hosts spell it.
fn anchor_of(line: &str) -> Option<String> {
    let heading = line.strip_prefix('#')?.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    Some(heading.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), ""))
}
