//! Declared types as Bloblang sees them, which is in their JSON form.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use super::{Object, Ty, VACANT};
use crate::bloblang::library::Kinds;
use crate::graph::service::Typed;
use crate::source::Span;
use crate::types::{Declaration, Member, Primitive, Shape, Type};

/// Converts each declaration once, however many others refer to it.
#[derive(Default)]
pub struct Declared {
    /// By their Rust names, which are unique.
    converted: HashMap<String, Ty>,
}

impl Declared {
    /// `span` is the place that gives a value this type.
    pub fn ty(&mut self, ty: &Type, span: Span) -> Ty {
        let converted = match ty {
            Type::Unknown => return Ty::unknown(),
            Type::Null => return Ty::of(Kinds::NULL),
            Type::Option(inner) => {
                return Ty { optional_at: Some(span), ..self.ty(inner, span).join(&Ty::of(Kinds::NULL)) };
            }
            Type::Primitive(primitive) => self.primitive(*primitive, span),
            Type::List(item) => Ty::array(self.ty(item, span)),
            Type::Pair(pair) => Ty::tuple(pair.iter().map(|part| self.ty(part, span)).collect()),
            Type::Named(declaration) => self.named(declaration),
        };
        match ty.resolved() {
            Type::Unknown | Type::Option(_) => converted,
            _ => Ty { declared: Some(Typed { ty: ty.clone(), span }), ..converted },
        }
    }

    fn primitive(&mut self, primitive: Primitive, span: Span) -> Ty {
        match primitive {
            Primitive::Bool => Ty::of(Kinds::BOOL),
            Primitive::String => Ty::of(Kinds::STRING),
            Primitive::Bytes => Ty::array(self.ty(&Type::Primitive(Primitive::U8), span)),
            number => integer_range(number).map_or(Ty::of(Kinds::FLOAT), Ty::integer),
        }
    }

    fn named(&mut self, declaration: &Arc<Declaration>) -> Ty {
        if let Some(known) = self.converted.get(&declaration.rust_name) {
            return known.clone();
        }
        let converted = match &declaration.shape {
            Shape::Alias(target) => self.ty(target, declaration.span),
            Shape::Object(members) => self.object(declaration, members),
            Shape::Enum { variants, tagged: true } => self.tagged(declaration, variants),
            Shape::Enum { variants, tagged: false } => {
                Ty::join_all(variants.iter().map(|variant| self.ty(&variant.ty, variant.span)))
            }
            Shape::Row { .. } | Shape::State { .. } => Ty::unknown(),
        };
        self.converted.insert(declaration.rust_name.clone(), converted.clone());
        converted
    }

    fn object(&mut self, declaration: &Arc<Declaration>, members: &[Member]) -> Ty {
        let fields = members.iter().map(|member| {
            let ty = self.ty(&member.ty, member.span);
            (member.read[0].clone(), ty.replacing(Kinds::NULL, VACANT))
        });
        Object { rest: Ty::unknown(), origin: Some(declaration.clone()), ..Object::of(fields) }.into()
    }

    /// A variant's key is only maybe missing, since a mapping can tell that it is there by ruling out the others.
    fn tagged(&mut self, declaration: &Arc<Declaration>, variants: &[Member]) -> Ty {
        let (units, others): (Vec<_>, Vec<_>) = variants.iter().partition(|variant| variant.ty == Type::Null);
        let mut ty = Ty::default();
        if !others.is_empty() {
            let fields = others.iter().map(|variant| {
                (
                    variant.read[0].clone(),
                    self.ty(&variant.ty, variant.span).join(&Ty::any_of(Kinds::NOTHING)),
                )
            });
            ty = Object { origin: Some(declaration.clone()), ..Object::of(fields) }.into();
        }
        if !units.is_empty() {
            ty.sure = ty.sure.or(Kinds::STRING);
            ty.words = Some(Rc::new(units.iter().map(|variant| variant.read[0].clone()).collect()));
        }
        ty
    }
}

/// The least and the greatest value of an integer type.
pub fn integer_range(primitive: Primitive) -> Option<(i128, i128)> {
    let unsigned = |bits: u32| (0, (1 << bits) - 1);
    let signed = |bits: u32| (-(1 << (bits - 1)), (1 << (bits - 1)) - 1);
    Some(match primitive {
        Primitive::U8 => unsigned(8),
        Primitive::U16 => unsigned(16),
        Primitive::U32 => unsigned(32),
        Primitive::U64 => unsigned(64),
        Primitive::I8 => signed(8),
        Primitive::I16 => signed(16),
        Primitive::I32 => signed(32),
        Primitive::I64 => signed(64),
        Primitive::F32 | Primitive::F64 | Primitive::Bool | Primitive::String | Primitive::Bytes => {
            return None;
        }
    })
}
