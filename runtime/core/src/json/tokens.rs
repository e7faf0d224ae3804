//! Decodes values from a scanned document. The scanner has checked everything, so nothing here can be malformed.

use std::cell::OnceCell;

use super::order::{self, Orders};
use super::{Tape, text};
use crate::{Arena, Entry, Result, Value, object};

/// A document's tokens. A value is named by the number of its first token.
pub(super) struct Tokens<'t, 'a> {
    input: &'a [u8],
    kinds: &'t [u8],
    starts: &'t [u32],
    closers: &'t [u32],
    orders: &'t OnceCell<Box<Orders>>,
    is_utf8: bool,
    /// Every string is its own source text.
    pub(super) is_verbatim: bool,
    pub(super) arena: &'a Arena,
}

impl<'t, 'a> Tokens<'t, 'a> {
    pub(super) const ROOT: usize = 0;

    #[inline(always)]
    pub(super) fn scan(input: &'a [u8], tape: &'t mut Tape, arena: &'a Arena) -> Result<Self> {
        tape.scan(input)?;
        let is_utf8 = !tape.has_non_ascii || simdutf8::basic::from_utf8(input).is_ok();
        let is_verbatim = is_utf8 && !tape.has_escapes;
        let Tape { kinds, starts, closers, orders, .. } = tape;
        Ok(Self { input, kinds, starts, closers, orders, is_utf8, is_verbatim, arena })
    }

    #[inline(always)]
    pub(super) fn kind(&self, token: usize) -> u8 {
        self.kinds[token]
    }

    #[inline(always)]
    pub(super) fn is_container(&self, token: usize) -> bool {
        matches!(self.kind(token), b'{' | b'[')
    }

    /// The last token of a value.
    #[inline(always)]
    pub(super) fn last(&self, value: usize) -> usize {
        if self.is_container(value) { self.closers[value] as usize } else { value }
    }

    /// The values in a container, each of which comes `gap` tokens after a comma or the opening bracket.
    #[inline(always)]
    fn members(&self, container: usize, gap: usize) -> impl Iterator<Item = usize> {
        let (mut next, end) = (container + gap, self.closers[container] as usize);
        std::iter::from_fn(move || {
            let member = next;
            (member < end).then(|| next = self.last(member) + 1 + gap)?;
            Some(member)
        })
    }

    /// An array's items.
    #[inline(always)]
    pub(super) fn items(&self, array: usize) -> impl Iterator<Item = usize> {
        self.members(array, 1)
    }

    /// An object's keys, each with its value.
    #[inline(always)]
    pub(super) fn entries(&self, object: usize) -> impl Iterator<Item = (usize, usize)> {
        // A key and a colon come before each value.
        self.members(object, 3).map(|value| (value - 2, value))
    }

    /// The byte after a string's opening quote.
    #[inline(always)]
    pub(super) fn initial(&self, string: usize) -> u8 {
        self.input[self.starts[string] as usize + 1]
    }

    #[inline(always)]
    pub(super) fn width(&self, token: usize) -> usize {
        (self.starts[token + 1] - self.starts[token]) as usize
    }

    /// The input from a token on.
    #[inline(always)]
    pub(super) fn rest(&self, token: usize) -> &'a [u8] {
        &self.input[self.starts[token] as usize..]
    }

    #[inline(always)]
    pub(super) fn source(&self, token: usize) -> &'a [u8] {
        let (end, start) = (self.starts[token + 1] as usize, self.starts[token] as usize);
        let mut source = &self.input[start..end];
        while let [rest @ .., ..=b' '] = source {
            source = rest;
        }
        source
    }

    #[inline(always)]
    pub(super) fn string(&self, token: usize) -> &'a [u8] {
        let (end, start) = (self.starts[token + 1] as usize, self.starts[token] as usize);
        match self.input.get(start + 1..end) {
            Some([text @ .., b'"']) if self.is_verbatim => text,
            _ => self.any_string(token),
        }
    }

    #[inline(never)]
    fn any_string(&self, token: usize) -> &'a [u8] {
        let [_, raw @ .., _] = self.source(token) else { return b"" };
        if self.is_verbatim { raw } else { text::decode(raw, self.is_utf8, self.arena) }
    }

    /// Fails if decoding a value would take the arena past its limit.
    #[inline(always)]
    pub(super) fn reserve(&self, value: usize) -> Result<()> {
        match self.last(value) - value {
            0 => Ok(()),
            // The densest case is an array, with an item and a comma for each value.
            tokens => self.arena.reserve(tokens / 2 * size_of::<Value>()),
        }
    }

    #[inline(always)]
    pub(super) fn decode(&self, value: usize) -> Result<Value<'a>> {
        self.reserve(value)?;
        Ok(self.value(value))
    }

    /// Decodes a scalar, and gives the text of an array or object as `Value::Bytes`.
    #[inline(always)]
    pub(super) fn defer(&self, value: usize) -> Value<'a> {
        if self.is_container(value) {
            Value::Bytes(&self.input[self.starts[value] as usize..=self.starts[self.last(value)] as usize])
        } else {
            self.value(value)
        }
    }

    #[inline(always)]
    pub(super) fn value(&self, token: usize) -> Value<'a> {
        match self.kind(token) {
            b'"' => Value::String(self.string(token)),
            ..=b'9' => Value::Number(self.source(token)),
            b'{' => Value::Object(self.object(token)),
            b'[' => Value::Array(self.array(token)),
            b'n' => Value::Null,
            kind => Value::Bool(kind == b't'),
        }
    }

    #[inline(never)]
    fn array(&self, array: usize) -> &'a [Value<'a>] {
        let items = self.arena.filled(self.items(array).count(), Value::Null);
        for (item, token) in items.iter_mut().zip(self.items(array)) {
            *item = self.value(token);
        }
        items
    }

    /// Decodes the entries in the order that sorted the last such object, and sorts them only if that was wrong.
    #[inline(never)]
    fn object(&self, object: usize) -> &'a [Entry<'a>] {
        let (mut keys, mut len) = ([0; order::MAX_ENTRIES], 0);
        for (key, _) in self.entries(object) {
            let Some(place) = keys.get_mut(len) else { return self.large_object(object) };
            *place = key as u32;
            len += 1;
        }
        if len == 0 {
            return &[];
        }
        let remembered = self.orders.get_or_init(Box::default).of(len, self.string(object + 1));
        let mut order = remembered.get();
        let entries = self.arena.filled(len, Entry::new(b"", Value::Null));
        let (mut previous, mut is_plainly_sorted) = (0, true);
        for (entry, source) in entries.iter_mut().zip(&order.sources) {
            let key = keys[usize::from(*source)] as usize;
            entry.key = self.string(key);
            let prefix = object::prefix(entry.key);
            is_plainly_sorted &= std::mem::replace(&mut previous, prefix) < prefix;
            entry.value = self.value(key + 2);
        }
        if is_plainly_sorted || object::is_normal(entries) {
            return entries;
        }
        order.correct(entries);
        remembered.set(order);
        object::normalize(entries)
    }

    #[inline(never)]
    fn large_object(&self, object: usize) -> &'a [Entry<'a>] {
        let mut entries = self.arena.vec(self.entries(object).count());
        entries
            .extend(self.entries(object).map(|(key, value)| Entry::new(self.string(key), self.value(value))));
        object::normalize(entries.into_bump_slice_mut())
    }
}
