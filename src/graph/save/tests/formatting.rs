//! Texts for the property test, with a record of which entries each line and comment belongs to.

use crate::Value;

/// The keys that lead to an entry from the top of the file. An item of a list has its index as its key.
pub type KeyPath = Vec<String>;

/// A SplitMix64 generator.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % limit.max(1) as u64) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Clone>(&mut self, options: impl IntoIterator<Item = T>) -> Option<T> {
        let options: Vec<_> = options.into_iter().collect();
        options.get(self.below(options.len())).cloned()
    }
}

/// A line may change only if one of its entries does.
#[derive(Default)]
pub struct Line {
    pub text: String,
    /// Entries whose value is on the line.
    pub values: Vec<KeyPath>,
    /// Entries of which the line has only a key, a bracket or a comment.
    pub parts: Vec<KeyPath>,
}

#[derive(Default)]
pub struct Formatted {
    pub lines: Vec<Line>,
    pub comments: Vec<(String, KeyPath)>,
}

impl Formatted {
    pub fn text(&self) -> String {
        self.lines.iter().map(|line| line.text.as_str()).collect()
    }

    /// One of the project's own files, where the indentation shows which entry a line belongs to.
    pub fn of_file(text: &str) -> Self {
        let (mut formatted, mut path, mut waiting) = (Self::default(), KeyPath::new(), Vec::new());
        for text in text.split_inclusive('\n') {
            let (code, mut line) = (text.trim(), Line { text: text.to_owned(), ..Line::default() });
            let key = code.split(':').next().unwrap().trim_matches('"').to_owned();
            match text.len() - text.trim_start().len() {
                _ if code.starts_with("//") || code.is_empty() => {
                    waiting.push(line);
                    continue;
                }
                0 if code == ")" => path.clear(),
                4 if code.contains(':') => path = vec![key],
                4 => path.truncate(1),
                8 if code.starts_with('"') => path = vec![path[0].clone(), key],
                _ => {}
            }
            let is_bracket = path.is_empty() || (path.len() == 1 && (code.ends_with('{') || code == "},"));
            if is_bracket { &mut line.parts } else { &mut line.values }.push(path.clone());
            for comment in waiting.drain(..) {
                formatted.comments.push((comment.text.trim().to_owned(), path.clone()));
                formatted.lines.push(Line { parts: vec![path.clone()], ..comment });
            }
            formatted.lines.push(line);
        }
        formatted.lines.extend(waiting);
        formatted
    }

    /// The text of `root` with random order, brackets, spelling, line breaks, line endings and comments.
    pub fn randomly(root: &Value, random: &mut Random) -> Self {
        let step = random.pick(["  ", "    ", "\t", ""]).unwrap();
        let endings = random.pick([["\n"; 2], ["\r\n"; 2], ["\n", "\r\n"]]).unwrap();
        let mut writer = Writer { formatted: Self::default(), random, step, endings };
        writer.formatted.lines.push(Line::default());
        let start = writer.random.pick(["", "\u{feff}", "/* ( */ "]).unwrap();
        writer.push(start);
        writer.value(root, &KeyPath::new(), true);
        if writer.random.one_in(2) {
            writer.newline(0);
        }
        writer.formatted
    }
}

struct Writer<'a> {
    formatted: Formatted,
    random: &'a mut Random,
    step: &'static str,
    endings: [&'static str; 2],
}

impl Writer<'_> {
    fn line(&mut self) -> &mut Line {
        self.formatted.lines.last_mut().unwrap()
    }

    fn push(&mut self, text: &str) {
        self.line().text += text;
    }

    fn newline(&mut self, depth: usize) {
        let ending = self.random.pick(self.endings).unwrap();
        self.push(ending);
        self.formatted.lines.push(Line { text: self.step.repeat(depth), ..Line::default() });
    }

    fn comment(&mut self, path: &KeyPath, may_end_line: bool) {
        let text = format!("é{}, \"({{", self.formatted.comments.len());
        let is_block = !may_end_line || self.random.one_in(3);
        let comment = if is_block { format!("/* {text} /* // */ */") } else { format!("// {text} /*") };
        self.push(&format!(" {comment}"));
        self.line().parts.push(path.clone());
        self.formatted.comments.push((comment, path.clone()));
    }

    fn value(&mut self, value: &Value, path: &KeyPath, may_break: bool) {
        let mut entries: Vec<(String, &Value)> = match value {
            Value::Map(entries) => entries.iter().map(|(key, value)| (key.clone(), value)).collect(),
            Value::List(items) => items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
            scalar => {
                let text = match (scalar, self.random.below(3)) {
                    (Value::Number(number), 0) => format!("{number:e}"),
                    (Value::Number(number), 1) => format!("{number:?}"),
                    (Value::Text(text), 0) if !text.contains('\n') => format!("r##\"{text}\"##"),
                    _ => scalar.to_string(),
                };
                self.push(&text);
                return self.line().values.push(path.clone());
            }
        };
        let (has_keys, depth) = (matches!(value, Value::Map(_)), path.len());
        for index in (1..entries.len()).filter(|_| has_keys) {
            entries.swap(index, self.random.below(index + 1));
        }
        let is_round = !entries.is_empty() && self.random.one_in(2);
        let brackets = if is_round { "()" } else { ["[]", "{}"][usize::from(has_keys)] };
        let breaks = may_break && !entries.is_empty() && self.random.below(12) > depth * 2;
        if is_round && path.is_empty() {
            self.push("Graph ");
        }
        self.push(&brackets[..1]);
        if breaks { &mut self.line().parts } else { &mut self.line().values }.push(path.clone());
        for (index, (key, entry)) in entries.iter().enumerate() {
            let own = [&path[..], std::slice::from_ref(key)].concat();
            if breaks {
                self.lines_before(path, &own);
            } else {
                self.push(" ");
            }
            if self.random.one_in(12) {
                self.comment(&own, false);
            }
            if has_keys {
                self.push(&if is_round { format!("r#{key} : ") } else { format!("{key:?}:") });
            }
            self.value(entry, &own, breaks);
            if self.random.one_in(12) {
                self.comment(&own, false);
            }
            if index + 1 < entries.len() || self.random.one_in(2) {
                self.push(",");
            } else {
                // This line needs a comma if a sibling is added.
                self.line().values.push(path.clone());
            }
            if breaks && self.random.one_in(5) {
                self.comment(&own, true);
            }
        }
        if breaks {
            self.newline(depth);
            self.line().parts.push(path.clone());
        }
        self.push(&brackets[1..]);
    }

    /// Starts the line of the entry `own`, perhaps after a heading and a comment.
    fn lines_before(&mut self, parent: &KeyPath, own: &KeyPath) {
        if self.random.one_in(10) {
            self.newline(own.len());
            self.comment(parent, true);
            self.newline(0);
            self.line().parts.push(parent.clone());
        }
        self.newline(own.len());
        if self.random.one_in(5) {
            self.comment(own, true);
            self.newline(own.len());
        }
        self.line().parts.push(own.clone());
    }
}
