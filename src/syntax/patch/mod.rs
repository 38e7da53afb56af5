//! Finds the smallest changes that make a RON text say something new.
//!
//! The comparison is between two [`Form`]s, the old and the new, and not between the text and the new form. So the
//! text keeps whatever the forms cannot tell apart, such as `1e3` for 1000 or a field that repeats its default.

mod entries;

use std::collections::HashMap;
use std::ops::Range;

use super::form::{Entry, Form, Group, Identity, Printer, key_text};
use super::matching::match_items;
use super::parse_value;
use super::spans::{self, Brackets, LineIndex, Span};
use super::tokens::comments;

/// A range of the text, and the text that replaces it.
pub type Splice = (Range<usize>, String);

/// Insertions at the same position keep their order.
pub fn apply(text: &str, mut splices: Vec<Splice>) -> String {
    splices.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut result, mut position) = (String::with_capacity(text.len()), 0);
    for (range, replacement) in splices {
        result += text.get(position..range.start).unwrap_or_default();
        result += &replacement;
        position = position.max(range.end);
    }
    result + &text[position..]
}

/// The changes to a whole file that means `old` and should mean `new`.
pub fn splices(text: &str, old: &Form, new: &Form) -> Vec<Splice> {
    let Some(root) = spans::root(text) else { return Vec::new() };
    let mut patcher = Patcher::new(text, Printer::default().step);
    let first = Brackets::scan(text, root.clone()).and_then(|root| root.entries.first()?.lines_start.map(|_| root));
    if let Some(root) = first {
        let step = patcher.lines.indent(root.entries[0].start).strip_prefix(patcher.lines.indent(root.open));
        patcher.step = step.unwrap_or(patcher.step);
    }
    patcher.value(root, Some(old), new, false);
    patcher.splices
}

/// The text of one value, changed to mean `new`.
pub fn value(text: &str, new: &Form, printer: Printer<'_>) -> String {
    let mut patcher = Patcher::new(text, printer.step);
    patcher.value(0..text.len(), None, new, printer.is_compact);
    apply(text, patcher.splices)
}

struct Patcher<'a> {
    text: &'a str,
    lines: LineIndex<'a>,
    /// One level of the file's indentation.
    step: &'a str,
    splices: Vec<Splice>,
}

/// What happens to the entries between one pair of brackets.
struct Plan<'a> {
    is_kept: Vec<bool>,
    /// Each new entry, with the index of the kept entry that it follows.
    added: Vec<(Option<usize>, &'a Entry)>,
}

impl<'a> Patcher<'a> {
    fn new(text: &'a str, step: &'a str) -> Self {
        Self { text, lines: LineIndex::new(text), step, splices: Vec::new() }
    }

    fn printer(&self, is_compact: bool) -> Printer<'a> {
        Printer { step: self.step, is_compact }
    }

    fn parsed(&self, range: Range<usize>) -> Option<Form> {
        parse_value(&self.text[range]).map(Form::Value)
    }

    /// Patches the value at `range`. Without an `old` form, the value is compared as it is written.
    fn value(&mut self, range: Range<usize>, old: Option<&Form>, new: &Form, is_compact: bool) {
        let parsed = old.is_none().then(|| self.parsed(range.clone())).flatten();
        let old = old.or(parsed.as_ref());
        if old != Some(new) && self.group(range.clone(), old, new, is_compact).is_none() {
            self.replace(range, new, is_compact);
        }
    }

    /// Replaces a whole value. Comments inside the old value move to just before the new one.
    fn replace(&mut self, range: Range<usize>, new: &Form, is_compact: bool) {
        let indent = self.lines.indent(range.start);
        let separated = |comment: &str| match comment.starts_with("//") {
            true => format!("{comment}\n{indent}{}", self.step),
            false => format!("{comment} "),
        };
        let kept: String = comments(self.text, range.clone()).map(separated).collect();
        self.splices.push((range, kept + &self.printer(is_compact).print(new, indent)));
    }

    /// Patches a value entry by entry. Returns `None`, and changes nothing, if it must be replaced as a whole.
    fn group(&mut self, range: Range<usize>, old: Option<&Form>, new: &Form, is_compact: bool) -> Option<()> {
        let (old, new, brackets) = (old?.group()?, new.group()?, Brackets::scan(self.text, range.clone())?);
        // `()` is not a value, so round brackets cannot be emptied.
        let is_emptied = new.entries.is_empty() && brackets.bracket(self.text) == '(';
        let is_blank = self.text[brackets.open + 1..brackets.close].trim_matches(' ').is_empty();
        if brackets.has_keys(self.text) != new.has_keys || old.has_keys != new.has_keys || is_emptied || is_blank {
            return None;
        }
        let plan = if new.has_keys {
            self.keyed(&brackets, &old, &new)
        } else if old.entries.iter().all(|entry| entry.value.is_scalar()) {
            // The old form may be a sorted set, whose order is not the order of the text.
            self.listed(&brackets, &*self.parsed(range)?.group()?, &new)?
        } else {
            self.listed(&brackets, &old, &new)?
        };
        self.remove_entries(&brackets, &plan);
        self.add_entries(&brackets, &plan, &new, is_compact);
        Some(())
    }

    fn entry(&mut self, span: &Span, old: Option<&Form>, new: &Form) {
        self.value(span.value.clone(), old, new, span.lines_start.is_none());
    }

    fn listed<'n>(&mut self, brackets: &Brackets, old: &Group, new: &'n Group) -> Option<Plan<'n>> {
        if old.entries.len() != brackets.entries.len() {
            return None;
        }
        let (mut plan, mut previous) = (Plan { is_kept: vec![false; old.entries.len()], added: Vec::new() }, None);
        for (entry, matched) in new.entries.iter().zip(match_items(&old.entries, &new.entries)) {
            match matched {
                Some(index) => {
                    (plan.is_kept[index], previous) = (true, matched);
                    self.entry(&brackets.entries[index], Some(&old.entries[index].value), &entry.value);
                }
                None => plan.added.push((previous, entry)),
            }
        }
        Some(plan)
    }

    fn keyed<'n>(&mut self, brackets: &Brackets, old: &Group, new: &'n Group) -> Plan<'n> {
        let keys: Vec<_> = brackets.entries.iter().map(|span| span.name(self.text)).collect();
        let old_values: HashMap<_, _> = old.entries.iter().map(|entry| (entry.key.as_str(), &entry.value)).collect();
        let mut unmatched: HashMap<_, _> = keys.iter().map(String::as_str).zip(0..).collect();
        // Renamed entries choose first, because another entry may have taken their old key.
        let renamed = new.entries.iter().map(|entry| match &entry.identity {
            Identity::RenamedFrom(key) => unmatched.remove(key.as_str()),
            _ => None,
        });
        let renamed: Vec<Option<usize>> = renamed.collect();

        let (mut plan, mut previous) = (Plan { is_kept: vec![true; keys.len()], added: Vec::new() }, None);
        for (entry, renamed) in new.entries.iter().zip(renamed) {
            let has_same_key = entry.identity == Identity::SameKey;
            let Some(index) = renamed.or_else(|| has_same_key.then(|| unmatched.remove(entry.key.as_str()))?) else {
                // A field that the text leaves to its default stays unwritten until its value changes.
                let is_unchanged = has_same_key && old_values.get(entry.key.as_str()) == Some(&&entry.value);
                if !is_unchanged || keys.contains(&entry.key) {
                    plan.added.push((previous, entry));
                }
                continue;
            };
            let span = &brackets.entries[index];
            if let Some(key) = span.key.clone().filter(|_| keys[index] != entry.key) {
                self.splices.push((key, key_text(&entry.key, brackets.bracket(self.text))));
            }
            self.entry(span, old_values.get(keys[index].as_str()).copied(), &entry.value);
            previous = Some(index);
        }
        for (key, index) in unmatched {
            if let Some(old) = old_values.get(key) {
                plan.is_kept[index] = new.is_struct() && self.empty_around_comments(&brackets.entries[index], old);
            }
        }
        // A struct's fields have a usual order. New entries of a map go last.
        if !new.is_struct() {
            let last = plan.is_kept.iter().rposition(|is_kept| *is_kept);
            plan.added.iter_mut().for_each(|(previous, _)| *previous = last);
        }
        plan
    }

    /// An optional map or list that has lost all its entries stays, empty, if it contains comments that belong to
    /// none of them. Returns whether it stays.
    fn empty_around_comments(&mut self, span: &Span, old: &Form) -> bool {
        let text = &self.text[span.value.clone()];
        let Some(old) = old.group().filter(|old| !old.is_struct() && text.starts_with(['{', '['])) else {
            return false;
        };
        // A pair, such as a range, has no empty form.
        if old.entries.iter().any(|entry| !old.has_keys && matches!(entry.value, Form::Value(crate::Value::Number(_))))
        {
            return false;
        }
        let empty = Form::Group(Group { entries: Vec::new(), ..old.into_owned() });
        let emptied = value(text, &empty, self.printer(true));
        let has_comments = comments(&emptied, 0..emptied.len()).next().is_some();
        self.splices.extend(has_comments.then(|| (span.value.clone(), emptied)));
        has_comments
    }
}
