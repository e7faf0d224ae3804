//! Decodes values from a scanned document. The scanner has checked everything, so nothing here can be malformed.

use super::{Tape, text};
use crate::{Arena, Entry, Result, Value, object};

/// Objects of up to this many entries are sorted by counting, which has no branches to mispredict.
const SMALL_OBJECT: usize = 32;

/// A document's tokens. A value is named by the number of its first token.
pub(super) struct Tokens<'t, 'a> {
    input: &'a [u8],
    kinds: &'t [u8],
    starts: &'t [u32],
    closers: &'t [u32],
    is_utf8: bool,
    /// Every string is its own source text.
    is_verbatim: bool,
    pub(super) arena: &'a Arena,
}

impl<'t, 'a> Tokens<'t, 'a> {
    pub(super) const ROOT: usize = 0;

    #[inline]
    pub(super) fn scan(input: &'a [u8], tape: &'t mut Tape, arena: &'a Arena) -> Result<Self> {
        tape.scan(input)?;
        let is_utf8 = !tape.has_non_ascii || simdutf8::basic::from_utf8(input).is_ok();
        let is_verbatim = is_utf8 && !tape.has_escapes;
        let Tape { kinds, starts, closers, .. } = tape;
        Ok(Self { input, kinds, starts, closers, is_utf8, is_verbatim, arena })
    }

    #[inline(always)]
    pub(super) fn kind(&self, token: usize) -> u8 {
        self.kinds[token]
    }

    /// The last token of a value.
    #[inline(always)]
    fn last(&self, value: usize) -> usize {
        if matches!(self.kind(value), b'{' | b'[') { self.closers[value] as usize } else { value }
    }

    /// The values in a container, each of which comes `gap` tokens after a comma or the opening bracket.
    #[inline(always)]
    pub(super) fn members(&self, container: usize, gap: usize) -> impl Iterator<Item = usize> {
        let (mut next, end) = (container + gap, self.closers[container] as usize);
        std::iter::from_fn(move || {
            let member = next;
            (member < end).then(|| next = self.last(member) + 1 + gap)?;
            Some(member)
        })
    }

    /// An object's keys, each with its value.
    #[inline(always)]
    pub(super) fn entries(&self, object: usize) -> impl Iterator<Item = (usize, usize)> {
        self.members(object, 3).map(|value| (value - 2, value))
    }

    /// The byte after a string's opening quote.
    #[inline(always)]
    pub(super) fn initial(&self, string: usize) -> u8 {
        self.input[self.starts[string] as usize + 1]
    }

    #[inline(always)]
    pub(super) fn source(&self, token: usize) -> &'a [u8] {
        let mut source = &self.input[self.starts[token] as usize..self.starts[token + 1] as usize];
        while let [rest @ .., ..=b' '] = source {
            source = rest;
        }
        source
    }

    #[inline(always)]
    pub(super) fn string(&self, token: usize) -> &'a [u8] {
        let [_, raw @ .., _] = self.source(token) else { return b"" };
        if self.is_verbatim { raw } else { text::decode(raw, self.is_utf8, self.arena) }
    }

    /// Decodes a value, unless it would take the arena past its limit.
    #[inline(always)]
    pub(super) fn decode(&self, value: usize) -> Result<Value<'a>> {
        let tokens = self.last(value) - value;
        if tokens > 0 {
            // The densest case is an array, with an item and a comma for each value.
            self.arena.reserve(tokens / 2 * size_of::<Value>())?;
        }
        Ok(self.value(value))
    }

    #[inline(always)]
    fn value(&self, token: usize) -> Value<'a> {
        match self.kind(token) {
            b'"' => Value::String(self.string(token)),
            ..=b'9' => Value::Number(self.source(token)),
            b'{' => Value::Object(self.object(token)),
            b'[' => Value::Array(self.array(token)),
            b'n' => Value::Null,
            kind => Value::Bool(kind == b't'),
        }
    }

    fn array(&self, array: usize) -> &'a [Value<'a>] {
        let items = self.arena.filled(self.members(array, 1).count(), Value::Null);
        for (item, token) in items.iter_mut().zip(self.members(array, 1)) {
            *item = self.value(token);
        }
        items
    }

    /// Ranks the keys by their first bytes, so that each entry is written straight to its sorted place.
    fn object(&self, object: usize) -> &'a [Entry<'a>] {
        let mut prefixes = [0; SMALL_OBJECT];
        let mut len = 0;
        for (key, _) in self.entries(object) {
            let Some(prefix) = prefixes.get_mut(len) else { return self.large_object(object) };
            *prefix = object::prefix(self.string(key));
            len += 1;
        }
        let prefixes = &prefixes[..len];
        let entries = self.arena.filled(len, Entry::new(b"", Value::Null));
        let (mut taken, mut has_ties) = (0u64, false);
        for ((key, value), prefix) in self.entries(object).zip(prefixes) {
            let rank = prefixes.iter().filter(|&other| other < prefix).count();
            let place = rank + (taken >> rank).trailing_ones() as usize;
            has_ties |= place != rank;
            taken |= 1 << place;
            entries[place] = Entry::new(self.string(key), self.value(value));
        }
        if has_ties { object::normalize(entries) } else { entries }
    }

    #[inline(never)]
    fn large_object(&self, object: usize) -> &'a [Entry<'a>] {
        let mut entries = self.arena.vec(self.members(object, 3).count());
        entries
            .extend(self.entries(object).map(|(key, value)| Entry::new(self.string(key), self.value(value))));
        object::normalize(entries.into_bump_slice_mut())
    }
}
