//! Removes entries with their comments and commas, and adds entries in the style of their siblings.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::{Patcher, Plan};
use crate::syntax::form::{Breaks, Entry, Form, Group, Identity};
use crate::syntax::spans::{Brackets, Span};

fn ends_in_comment(entry: &Entry) -> bool {
    matches!(&entry.identity, Identity::Copied(excerpt) if !excerpt.comments_after.is_empty())
}

impl Patcher<'_> {
    fn delete(&mut self, start: usize, end: usize) {
        self.splices.push((start..end, String::new()));
    }

    fn insert(&mut self, position: usize, text: String) {
        self.splices.push((position..position, text));
    }

    /// Comments above and after a line are removed only if no kept entry shares that line.
    pub(super) fn remove_entries(&mut self, brackets: &Brackets, plan: &Plan<'_>) {
        let spans = &brackets.entries;
        let removed: Vec<_> = (0..spans.len()).filter(|index| !plan.is_kept[*index]).collect();
        for run in removed.chunk_by(|a, b| a + 1 == *b && spans[*a].line_end.is_none()) {
            let (first, last) = (&spans[run[0]], &spans[run[run.len() - 1]]);
            let (before, after) = (spans[..run[0]].last(), spans.get(run[0] + run.len()));
            match (first.lines_start, last.line_end, after) {
                (Some(start), Some(end), _) => self.delete(start, end + 1),
                (_, None, Some(after)) => self.delete(first.start, after.start),
                (Some(start), None, None) => {
                    self.delete(start, self.lines.line_start(first.start));
                    self.delete(first.start, last.end);
                }
                (None, ..) => self.delete(before.map_or(first.start, |before| before.end), last.end),
            }
        }
        // `(a, b)` becomes `(a)`. A comma at the end of a line stays, so that the line does not change.
        if let Some(index) = plan.is_kept.iter().rposition(|is_kept| *is_kept)
            && let Some(comma) = spans[index].comma.filter(|_| spans[index].line_end.is_none())
            && spans.last().is_some_and(|last| last.comma.is_none())
            && plan.added.iter().all(|(previous, _)| *previous != Some(index))
        {
            self.delete(comma, comma + 1);
        }
    }

    pub(super) fn add_entries(&mut self, brackets: &Brackets, plan: &Plan<'_>, new: &Group, is_compact: bool) {
        let mut runs: BTreeMap<Option<usize>, Vec<&Entry>> = BTreeMap::new();
        plan.added.iter().for_each(|(previous, entry)| runs.entry(*previous).or_default().push(entry));
        let (spans, last_kept) = (&brackets.entries, plan.is_kept.iter().rposition(|is_kept| *is_kept));
        for (previous, entries) in runs {
            let index = previous.unwrap_or(0);
            let Some(sibling) = spans.get(index) else {
                return self.fill(brackets, &entries, is_compact);
            };
            let is_alone_on_line = match previous {
                Some(_) => sibling.line_end.is_some() || (sibling.lines_start.is_some() && index + 1 == spans.len()),
                None => sibling.lines_start.is_some(),
            };
            let needs_lines = (new.breaks == Breaks::Always && spans.len() == 1)
                || entries.iter().any(|entry| matches!(entry.identity, Identity::Copied(_)));
            let has_lines = is_alone_on_line || needs_lines;
            let indent =
                if has_lines { self.entry_indent(brackets, index) } else { self.lines.indent(sibling.end).into() };
            let separator = if has_lines { format!("\n{indent}") } else { " ".to_owned() };

            // The fields of a struct differ from each other, so only entries of maps and lists imitate a sibling.
            let model = Brackets::scan(self.text, sibling.value.clone()).filter(|_| !new.is_struct());
            let is_compact = model.as_ref().map_or(!is_alone_on_line, |model| !model.is_multiline());
            let ends_in_comma = previous != last_kept || spans[spans.len() - 1].comma.is_some();
            let printed = entries.iter().enumerate().map(|(number, entry)| {
                let comma = if number + 1 < entries.len() || ends_in_comma { "," } else { "" };
                let entry = self.styled_like(entry, model.as_ref());
                self.printer(is_compact).print_entry(&entry, brackets.bracket(self.text), &indent, comma)
            });
            let text = printed.collect::<Vec<_>>().join(&separator);
            let must_end_line = entries.last().is_some_and(|entry| ends_in_comment(entry));
            match (previous, sibling.lines_start) {
                (Some(_), _) => self.insert_after(sibling, &separator, &text, must_end_line),
                (None, Some(start)) => self.insert(start, format!("{indent}{text}\n")),
                (None, None) if last_kept.is_some() || must_end_line => self.insert(sibling.start, text + &separator),
                (None, None) => self.insert(sibling.start, text),
            }
        }
    }

    fn insert_after(&mut self, sibling: &Span, separator: &str, text: &str, must_end_line: bool) {
        if sibling.comma.is_none() {
            self.insert(sibling.end, ",".to_owned());
        }
        match sibling.line_end {
            // Inserting after the line feed leaves the sibling's own line ending in place.
            Some(end) => self.insert(end + 1, format!("{}{text}\n", separator.trim_start_matches('\n'))),
            None => {
                self.insert(sibling.end, format!("{separator}{text}{}", if must_end_line { separator } else { "" }))
            }
        }
    }

    /// Adds entries between brackets that contain only comments or line breaks.
    fn fill(&mut self, brackets: &Brackets, entries: &[&Entry], is_compact: bool) {
        let outer = self.lines.indent(brackets.close);
        let (indent, printer) = (format!("{outer}{}", self.step), self.printer(is_compact));
        let print = |entry: &&Entry| printer.print_entry(entry, brackets.bracket(self.text), &indent, ",");
        let text: String = entries.iter().map(|entry| format!("{indent}{}\n", print(entry))).collect();
        match self.lines.line_start(brackets.close) {
            start if start + outer.len() == brackets.close => self.insert(start, text),
            _ => self.insert(brackets.close, format!("\n{text}{outer}")),
        }
    }

    /// The indentation for a new line next to the entry at `index`: that of the nearest sibling that begins a line.
    fn entry_indent(&self, brackets: &Brackets, index: usize) -> String {
        let (before, after) = brackets.entries.split_at(index + 1);
        match before.iter().rev().chain(after).find(|span| span.lines_start.is_some()) {
            Some(span) => self.lines.indent(span.start).to_owned(),
            None => format!("{}{}", self.lines.indent(brackets.open), self.step),
        }
    }

    /// The entry with the brackets and line breaks of `model`, if the two values are of the same sort.
    fn styled_like<'e>(&self, entry: &'e Entry, model: Option<&Brackets>) -> Cow<'e, Entry> {
        let is_copied = matches!(entry.identity, Identity::Copied(_));
        let Some((model, group)) = model.filter(|_| !is_copied).and_then(|model| Some((model, entry.value.group()?)))
        else {
            return Cow::Borrowed(entry);
        };
        let is_alike = model.has_keys(self.text) == group.has_keys
            && !group.entries.is_empty()
            && (group.has_keys || model.entries.len() == group.entries.len());
        if !is_alike {
            return Cow::Borrowed(entry);
        }
        let breaks = if model.is_multiline() { Breaks::Always } else { group.breaks };
        let group = Group { bracket: model.bracket(self.text), breaks, ..group.into_owned() };
        Cow::Owned(Entry::new(&entry.key, Form::Group(group)))
    }
}
