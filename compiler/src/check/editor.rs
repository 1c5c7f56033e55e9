//! Notes uses of names in the [`Index`](crate::index::Index), and what fits at the cursor. Without one, it does nothing.

use ludic_syntax::Span;
use ludic_syntax::ast::{Arg, Name};

use super::Checker;
use super::names::Symbol;
use super::paths::OF_EVERY_PROPERTY;
use crate::index::{ActiveCall, Offer};
use crate::ir::{PropertyId, Type};

impl Checker<'_> {
    pub(super) fn refer(&mut self, used: Span, declared: Span) {
        if let Some(index) = &mut self.index {
            index.references.push((used, declared));
        }
    }

    /// A namespace that shares a type's name counts as that type, so that the two are renamed together.
    pub(super) fn refer_to_namespace(&mut self, name: &Name) {
        if self.index.is_some() {
            let is_type = |symbol| !matches!(symbol, Symbol::Function(_) | Symbol::Value(_));
            let namespace = self.names.namespaces.get(name.text.as_str()).map(|namespace| namespace.span);
            if let Some(declared) = self.find_in("", &name.text, is_type).map(|found| found.span).or(namespace) {
                self.refer(name.span, declared);
            }
        }
    }

    /// Offers what `list` gives, if the cursor is on `name`.
    pub(super) fn offer(&mut self, name: &Name, list: impl FnOnce(&Self) -> Vec<Offer>) {
        if self.holds_cursor(name.span) {
            let offers = list(self);
            self.index.iter_mut().for_each(|index| index.offers.extend(offers.iter().cloned()));
        }
    }

    pub(super) fn offer_values(&mut self, name: &Name, hint: Option<&Type>) {
        if self.holds_cursor(name.span) {
            self.index.iter_mut().for_each(|index| index.in_expression = true);
        }
        self.offer(name, |this| {
            let mut offers: Vec<_> =
                this.body.bound.iter().rev().map(|bound| declared(bound.name, bound.span)).collect();
            if let Some(&Type::Enum(id)) = hint {
                let variants = this.enums[id.0].variants.values();
                offers.extend(
                    variants.map(|(name, _)| declared(&format!("{}.{}", this.program[id].name, name.text), name.span)),
                );
            }
            for namespace in [this.body.scope.namespace, ""] {
                offers.extend(this.offers_in(namespace, |symbol| !matches!(symbol, Symbol::Event(_))));
            }
            let usable =
                |namespace: &str| namespace != OF_EVERY_PROPERTY && this.members(namespace, |_| true).next().is_some();
            let namespaces = this.names.namespaces.iter().filter(|(name, _)| usable(name));
            offers.extend(namespaces.map(|(name, namespace)| declared(name, namespace.span)));
            offers
        });
    }

    /// What may follow `owner.`, where `owner` names a namespace or `symbol`.
    pub(super) fn offer_members(&mut self, owner: &str, symbol: Option<Symbol>, member: &Name) {
        self.offer(member, |this| {
            let mut offers = this.offers_in(owner, |_| true);
            match symbol {
                Some(Symbol::Enum(id)) => {
                    offers.extend(this.enums[id.0].variants.values().map(|(name, _)| declared(&name.text, name.span)))
                }
                Some(Symbol::Property(_)) => offers.extend(this.offers_in(OF_EVERY_PROPERTY, |_| true)),
                _ => {}
            }
            offers
        });
    }

    pub(super) fn offer_fields(&mut self, property: PropertyId, name: &Name) {
        self.offer(name, |this| {
            this.visible_fields(property)
                .iter()
                .map(|&(name, field)| declared(name, this.program[field].span))
                .collect()
        });
    }

    pub(super) fn offers_in(&self, namespace: &str, wanted: impl Fn(Symbol) -> bool) -> Vec<Offer> {
        let offer = |name| Some(declared(name, self.find_in(namespace, name, &wanted)?.span));
        self.members(namespace, &wanted).filter_map(offer).collect()
    }

    pub(super) fn note_call(&mut self, callee: Span, args: &[Arg], span: Span) {
        let Some(cursor) = self.cursor.filter(|_| self.holds_cursor(span)).map(|cursor| cursor.start) else { return };
        let text = self.source(span);
        let opened = text.find('(').is_some_and(|open| cursor > span.start + open as u32);
        if opened && (cursor < span.end || !text.ends_with(')')) {
            let passed = |arg: &&Arg| {
                arg.value.span.end <= cursor
                    && self.source(Span { start: arg.value.span.end, end: cursor, ..span }).contains(',')
            };
            let position = args.iter().take_while(passed).count();
            let name = args.get(position).and_then(|arg| Some(arg.name.as_ref()?.text.clone()));
            if let Some(index) = &mut self.index {
                index.call = Some(ActiveCall { callee, position, name });
            }
        }
    }

    fn holds_cursor(&self, span: Span) -> bool {
        self.cursor.is_some_and(|cursor| cursor.file == span.file && (span.start..=span.end).contains(&cursor.start))
    }
}

pub fn declared(text: &str, span: Span) -> Offer {
    Offer { text: text.to_owned(), declared: Some(span) }
}

pub fn words<T: ToString>(words: impl IntoIterator<Item = T>) -> Vec<Offer> {
    words.into_iter().map(|word| Offer { text: word.to_string(), declared: None }).collect()
}
