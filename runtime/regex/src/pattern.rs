//! A compiled pattern, with Go's rules for matching.

use std::ops::Range;

use pipesmith_core::{Result, error};
use pipesmith_dialects::regex::{Syntax, parse};
use regex_automata::util::primitives::NonMaxUsize;
use regex_automata::{Input, meta};
use regex_syntax::hir::{Class, Hir, HirKind};

use crate::greedy::Greedy;
use crate::subject::Subject;

/// Where a group starts or ends, if it took part in the match.
pub(crate) type Slot = Option<NonMaxUsize>;

/// Patterns with up to 32 groups are matched without allocating.
const INLINE_SLOTS: usize = 64;
const MAX_COMPILED_BYTES: usize = 128 << 20;

pub struct Pattern {
    engine: meta::Regex,
    greedy: Option<Greedy>,
    /// Whether it matters to this pattern that an invalid byte reads as U+FFFD.
    sees_invalid_bytes: bool,
    names: Vec<Option<String>>,
    /// Each group's name, or else its number, with that number. Sorted; the last of a name wins.
    pub(crate) keys: Vec<(String, usize)>,
}

/// The groups of one match. Group 0 is all of it.
#[derive(Clone, Copy)]
pub struct Groups<'t, 's> {
    text: &'t [u8],
    slots: &'s [Slot],
}

impl<'t> Groups<'t, '_> {
    /// `None` if the group took no part in the match.
    pub fn get(&self, group: usize) -> Option<&'t [u8]> {
        self.range(group).map(|range| &self.text[range])
    }

    pub fn whole(&self) -> Range<usize> {
        self.range(0).unwrap_or_default()
    }

    fn range(&self, group: usize) -> Option<Range<usize>> {
        let [start, end] = *self.slots.as_chunks().0.get(group)?;
        Some(start?.get()..end?.get())
    }
}

/// A pattern and a text to search with it.
pub struct Searcher<'p, 't> {
    engine: &'p meta::Regex,
    subject: Subject<'t>,
}

impl Searcher<'_, '_> {
    /// The first match that starts at or after `start`. Anchors see the text as beginning at `origin`, which is
    /// no later than `start`. All offsets are in the whole text.
    pub fn find_at(&self, origin: usize, start: usize) -> Option<Range<usize>> {
        let subject = &self.subject;
        let (origin, start) = (subject.repaired_offset(origin), subject.repaired_offset(start));
        if start > subject.text.len() {
            return None;
        }
        let found = self.engine.search(&Input::new(&subject.text[origin..]).range(start - origin..))?;
        Some(subject.original_offset(origin + found.start())..subject.original_offset(origin + found.end()))
    }
}

impl Pattern {
    pub fn prepare(pattern: &[u8]) -> Result<Self> {
        let Syntax { hir, names } = parse(pattern)?;
        let config = meta::Config::new().nfa_size_limit(Some(MAX_COMPILED_BYTES));
        let engine = meta::Builder::new().configure(config).build_from_hir(&hir);
        let engine =
            engine.map_err(|_| error!("the regular expression is too large; lower its repeat counts"))?;

        let key = |(group, name): (usize, &Option<String>)| {
            (name.clone().unwrap_or_else(|| group.to_string()), group)
        };
        let mut keys: Vec<_> = names.iter().enumerate().rev().map(key).collect();
        keys.sort_by(|left, right| left.0.cmp(&right.0));
        keys.dedup_by(|later, earlier| later.0 == earlier.0);

        let sees_invalid_bytes = hir.properties().minimum_len() == Some(0) || matches_replacement(&hir);
        Ok(Self { engine, greedy: Greedy::new(&hir), sees_invalid_bytes, names, keys })
    }

    /// The name of each group, from group 0. Names may repeat.
    pub fn names(&self) -> &[Option<String>] {
        &self.names
    }

    pub fn is_match(&self, text: &[u8]) -> bool {
        self.engine.is_match(&*self.subject(text).text)
    }

    /// For many searches of one text, which is looked over for invalid bytes only once.
    pub fn searcher<'t>(&self, text: &'t [u8]) -> Searcher<'_, 't> {
        Searcher { engine: &self.engine, subject: self.subject(text) }
    }

    /// Gives the first match, if there is one, to `read`.
    pub fn first_match<'t, T>(&self, text: &'t [u8], read: impl FnOnce(Groups<'t, '_>) -> T) -> Option<T> {
        with_slots(self.names.len(), |slots| {
            if !self.greedy.as_ref().is_some_and(|greedy| greedy.matches(text, slots)) {
                slots.fill(None);
                self.search(&self.subject(text), 0, slots)?;
            }
            Some(read(Groups { text, slots }))
        })
    }

    /// Visits the matches that don't overlap, in order, finding only their first `groups` groups.
    pub(crate) fn each_match<'t>(
        &self,
        text: &'t [u8],
        groups: usize,
        visit: &mut dyn FnMut(Groups<'t, '_>) -> Result<()>,
    ) -> Result<()> {
        let subject = self.subject(text);
        with_slots(groups.max(1), |slots| {
            let (mut from, mut previous_end) = (0, None);
            while from <= subject.text.len()
                && let Some(end) = self.search(&subject, from, slots)
            {
                // An empty match that touches the one before it doesn't count.
                if previous_end != Some(end) {
                    visit(Groups { text, slots })?;
                }
                previous_end = Some(end);
                from = end.max(from + 1);
            }
            Ok(())
        })
    }

    fn subject<'t>(&self, text: &'t [u8]) -> Subject<'t> {
        if self.sees_invalid_bytes { Subject::repaired(text) } else { Subject::unchanged(text) }
    }

    /// Fills `slots` with offsets in the original text, and gives the match's end in the subject's.
    fn search(&self, subject: &Subject, from: usize, slots: &mut [Slot]) -> Option<usize> {
        self.engine.search_slots(&Input::new(&*subject.text).range(from..), slots)?;
        let end = slots[1]?.get();
        for slot in slots {
            *slot = slot.and_then(|offset| NonMaxUsize::new(subject.original_offset(offset.get())));
        }
        Some(end)
    }
}

fn with_slots<T>(groups: usize, search: impl FnOnce(&mut [Slot]) -> T) -> T {
    let (mut inline, mut spilled) = ([None; INLINE_SLOTS], Vec::new());
    search(inline.get_mut(..groups * 2).unwrap_or_else(|| {
        spilled.resize(groups * 2, None);
        &mut spilled
    }))
}

fn matches_replacement(hir: &Hir) -> bool {
    const REPLACEMENT: char = char::REPLACEMENT_CHARACTER;
    match hir.kind() {
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).contains(REPLACEMENT),
        HirKind::Class(Class::Unicode(class)) => {
            class.ranges().iter().any(|range| (range.start()..=range.end()).contains(&REPLACEMENT))
        }
        other => other.subs().iter().any(matches_replacement),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all<'t>(pattern: &str, text: &'t [u8]) -> Vec<&'t [u8]> {
        let mut found = Vec::new();
        let mut collect = |groups: Groups<'t, '_>| {
            found.extend(groups.get(0));
            Ok(())
        };
        Pattern::prepare(pattern.as_bytes()).unwrap().each_match(text, 1, &mut collect).unwrap();
        found
    }

    #[test]
    fn an_invalid_byte_is_one_character() {
        assert_eq!(all(".", b"a\xff\xe2\x82b"), [b"a", b"\xff", b"\xe2", b"\x82", b"b"]);
        assert_eq!(Pattern::prepare(b"[^a]").unwrap().searcher(b"\xff\xffa\xfe").find_at(0, 2), Some(3..4));
    }

    #[test]
    fn a_search_from_an_origin_is_a_search_of_the_rest() {
        let text = b"a\xff\xffb\n\xfec d\n\xff";
        for source in ["^.", "(?m)^[^a]", r"\b", "$", "b"] {
            let pattern = Pattern::prepare(source.as_bytes()).unwrap();
            let searcher = pattern.searcher(text);
            for origin in 0..=text.len() {
                for start in origin..=text.len() + 1 {
                    let in_rest = pattern.searcher(&text[origin..]).find_at(0, start - origin);
                    let expected = in_rest.map(|found| origin + found.start..origin + found.end);
                    assert_eq!(
                        searcher.find_at(origin, start),
                        expected,
                        "{source} from {origin} at {start}"
                    );
                }
            }
        }
    }

    #[test]
    fn empty_matches_fall_between_characters_and_never_touch_a_match() {
        assert_eq!(all("a*", "baaé".as_bytes()), [&b""[..], b"aa", b""]);
        assert_eq!(all("", "éé".as_bytes()).len(), 3);
    }

    #[test]
    fn the_shortcut_agrees_with_the_engine() {
        let pieces = [r"(\S+)", " ", r"(\d{1,2})", "a*", r"([^a]*)", "^", "$", "é", r"(\w)", "(.+)", "()"];
        let characters: [&[u8]; 7] = [b"a", b"1", b"2", b" ", "é".as_bytes(), b"\xc3", b"\n"];
        let mut random = fastrand::Rng::with_seed(1);
        let mut shortcuts = 0;
        for _ in 0..150 {
            let source: String = (0..3).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let pattern = Pattern::prepare(source.as_bytes()).unwrap();
            for _ in 0..40 {
                let text: Vec<u8> =
                    (0..random.u8(..6)).flat_map(|_| characters[random.usize(..7)]).copied().collect();
                let mut quick = vec![None; pattern.names.len() * 2];
                let mut full = quick.clone();
                if pattern.greedy.as_ref().unwrap().matches(&text, &mut quick) {
                    pattern.search(&pattern.subject(&text), 0, &mut full);
                    assert_eq!(quick, full, "{source} on {text:?}");
                    shortcuts += 1;
                }
            }
        }
        assert!(shortcuts > 200, "{shortcuts}");
    }
}
