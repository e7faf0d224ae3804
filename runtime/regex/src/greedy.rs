//! A shortcut for patterns that are a row of literals and repeated classes, as log formats are.
//!
//! Taking as much as possible at every step is the first thing that a leftmost-first engine would
//! try. So if that succeeds at the start of the text it is the match, found with no automaton. If
//! it fails, nothing is known, and the full engine decides.

use regex_automata::util::primitives::NonMaxUsize;
use regex_syntax::hir::{Class, Hir, HirKind, Look};

use crate::pattern::Slot;

pub(crate) struct Greedy(Vec<Step>);

enum Step {
    Byte(u8),
    Run { members: Box<[bool; 256]>, least: usize, most: usize },
    Mark { slot: usize },
    Start,
    End,
}

impl Greedy {
    pub fn new(hir: &Hir) -> Option<Self> {
        let mut steps = vec![Step::Mark { slot: 0 }];
        flatten(hir, &mut steps)?;
        steps.push(Step::Mark { slot: 1 });
        Some(Self(steps))
    }

    /// Whether the greedy path matches at the start of `text`. If so, every slot is filled.
    pub fn matches(&self, text: &[u8], slots: &mut [Slot]) -> bool {
        let mut at = 0;
        for step in &self.0 {
            match step {
                Step::Byte(byte) if text.get(at) == Some(byte) => at += 1,
                Step::Run { members, least, most } => {
                    let window = &text[at..][..(text.len() - at).min(*most)];
                    let length =
                        window.iter().position(|&byte| !members[usize::from(byte)]).unwrap_or(window.len());
                    if length < *least {
                        return false;
                    }
                    at += length;
                }
                Step::Mark { slot } => slots[*slot] = NonMaxUsize::new(at),
                Step::Start if at == 0 => {}
                Step::End if at == text.len() => {}
                Step::Byte(_) | Step::Start | Step::End => return false,
            }
        }
        true
    }
}

fn flatten(hir: &Hir, steps: &mut Vec<Step>) -> Option<()> {
    match hir.kind() {
        HirKind::Empty => {}
        HirKind::Literal(literal) => steps.extend(literal.0.iter().copied().map(Step::Byte)),
        HirKind::Look(Look::Start) => steps.push(Step::Start),
        HirKind::Look(Look::End) => steps.push(Step::End),
        HirKind::Class(_) => steps.push(run(hir, 1, Some(1))?),
        HirKind::Repetition(repeated) if repeated.greedy => {
            steps.push(run(&repeated.sub, repeated.min, repeated.max)?);
        }
        HirKind::Capture(group) => {
            let slot = group.index as usize * 2;
            steps.push(Step::Mark { slot });
            flatten(&group.sub, steps)?;
            steps.push(Step::Mark { slot: slot + 1 });
        }
        HirKind::Concat(parts) => parts.iter().try_for_each(|part| flatten(part, steps))?,
        _ => return None,
    }
    Some(())
}

/// Bytes can stand for characters if a class has nothing beyond ASCII, or has all of it and the
/// characters needn't be counted.
fn run(class: &Hir, least: u32, most: Option<u32>) -> Option<Step> {
    let mut members = Box::new([false; 256]);
    match class.kind() {
        HirKind::Literal(literal) if literal.0.len() == 1 => members[usize::from(literal.0[0])] = true,
        HirKind::Class(Class::Unicode(class)) => {
            for range in class.ranges() {
                let uncounted = least <= 1 && most.is_none();
                let end = match range.end() {
                    end if end.is_ascii() => end as usize,
                    char::MAX if range.start() <= '\u{80}' && uncounted => 255,
                    _ => return None,
                };
                members[range.start() as usize..=end].fill(true);
            }
        }
        _ => return None,
    }
    Some(Step::Run { members, least: least as usize, most: most.map_or(usize::MAX, |most| most as usize) })
}
