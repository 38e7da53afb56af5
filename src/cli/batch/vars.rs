//! The file of `--vars`: a table as CSV, or objects as JSON or RON.

use std::path::Path;

use super::Variant;
use crate::build::Label;
use crate::error::unknown;
use crate::{Error, Fault, Graph, Result, Value, syntax};

/// Each name with its value as `--set` takes it, and the line that they are on.
type Row = (Vec<(String, String)>, u32);

fn table(text: &str) -> Result<Vec<Row>, Fault> {
    // Excel may name the separator in a line of its own.
    let (skipped, text) = match text.split_once('\n') {
        Some((first, rest)) if first.trim_matches('"').starts_with("sep=") => (1, rest),
        _ => (0, text),
    };
    let header = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let separator = [b'\t', b';'].into_iter().find(|mark| header.as_bytes().contains(mark)).unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .trim(csv::Trim::All)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut records = reader.records().flatten().filter(|record| record.iter().any(|cell| !cell.is_empty()));
    let names = records.next().unwrap_or_default();
    if let Some((_, name)) = names
        .iter()
        .enumerate()
        .find(|(index, name)| !name.is_empty() && names.iter().take(*index).any(|other| other == *name))
    {
        return Err(Fault::new(format!("the column \"{name}\" is there twice")));
    }
    let row = |record: csv::StringRecord| {
        let line = record.position().map_or(0, |position| position.line() as u32) + skipped;
        let cell = |(index, cell): (usize, &str)| match names.get(index).filter(|name| !name.is_empty()) {
            Some(name) => Ok((name.to_owned(), cell.to_owned())),
            None => Err(Fault {
                line: Some(line),
                ..Fault::new(format!("the value {cell} is in a column with no name; a value with a comma needs quotes"))
            }),
        };
        Ok((record.iter().enumerate().filter(|(_, cell)| !cell.is_empty()).map(cell).collect::<Result<_, _>>()?, line))
    };
    records.map(row).collect()
}

/// Also says whether they stand in a list.
fn objects(text: &str) -> Result<(Vec<Row>, bool), Vec<Fault>> {
    // JSON has escapes that RON lacks, and null, which like an empty cell sets nothing.
    let plain = serde_json::from_str::<serde_json::Value>(text)
        .ok()
        .filter(|_| ["\\u", "\\/", "null"].iter().any(|mark| text.contains(mark)))
        .map(|mut json| {
            let rows = json.as_array_mut().into_iter().flatten().filter_map(|row| row.as_object_mut());
            rows.for_each(|row| row.retain(|_, value| !value.is_null()));
            format!("{json:#}")
        });
    let (root, mut reader) =
        (syntax::parse(plain.as_deref().unwrap_or(text)).map_err(|fault| vec![fault])?, syntax::Reader::new(None));
    let is_list = text.trim_start().starts_with('[');
    let mut rows = Vec::new();
    for item in if is_list { reader.items(Some(&root)) } else { std::slice::from_ref(&root) } {
        let text = |value: Value| value.text().map_or_else(|| value.to_string(), str::to_owned);
        let entries = reader
            .entries(item)
            .into_iter()
            .filter_map(|(name, item)| Some((name.to_owned(), text(reader.value(item)?))));
        rows.push((entries.collect(), item.line));
    }
    if reader.faults.is_empty() { Ok((rows, is_list)) } else { Err(reader.faults) }
}

/// `name` and `seed` are the build's own, and also set graph parameters that are so named.
fn variant((cells, line): Row, number: Option<usize>, file: &Path, graph: &Graph) -> Result<Variant, Fault> {
    let fault = |message| Fault { line: Some(line), ..Fault::new(message) };
    let mut variant =
        Variant { label: Label { name: number.map(|number| number.to_string()), seed: None }, ..Variant::default() };
    for (name, text) in cells {
        let (is_parameter, node) = (graph.parameters.contains_key(&name), name.split_once('.').map(|(node, _)| node));
        match name.to_lowercase().as_str() {
            "name" => variant.label.name = Some(text.clone()),
            _ if is_parameter || node.is_some_and(|node| graph.nodes.contains_key(node)) => {}
            "seed" => {
                variant.seed = Some(text.parse().map_err(|_| fault(format!("the seed {text} is not a whole number")))?)
            }
            _ if let Some(node) = node => return Err(fault(unknown("node", node, graph.nodes.keys()))),
            _ => {
                return Err(fault(unknown(
                    "graph parameter",
                    &name,
                    graph.parameters.keys().map(String::as_str).chain(["name", "seed"]),
                )));
            }
        }
        if is_parameter || node.is_some() {
            // A spreadsheet writes its truths in capitals, and in many lands a comma for the point.
            let number = Some(text.replacen(',', ".", 1))
                .filter(|number| graph.takes_number(&name) && number.parse::<f64>().is_ok());
            let truth = ["TRUE", "FALSE"].contains(&text.as_str()).then(|| text.to_lowercase());
            if number.is_some()
                && text
                    .split_once(',')
                    .is_some_and(|(whole, rest)| rest.len() == 3 && whole.trim_start_matches('-') != "0")
            {
                return Err(fault(format!("{text} may hold thousands or decimals; write it without a comma")));
            }
            variant.settings.push((name, number.or(truth).unwrap_or(text), super::folder_of(file)));
        }
    }
    Ok(variant)
}

pub fn read(file: &Path, graph: &Graph) -> Result<Vec<Variant>> {
    let text = syntax::read_text(file)?;
    let in_file = |faults: Vec<Fault>| {
        Error::Faults(faults.into_iter().map(|fault| Fault { file: Some(file.to_owned()), ..fault }).collect())
    };
    let read = if text.trim_start().starts_with(['[', '{', '(']) {
        objects(&text)
    } else {
        table(&text).map(|rows| (rows, true)).map_err(|fault| vec![fault])
    };
    let (rows, is_list) = read.map_err(in_file)?;
    if rows.is_empty() {
        return Err(Fault::in_file(
            file,
            "it has no rows; a table's first line names the parameters, and each other is a build",
        )
        .into());
    }
    let variants = rows.into_iter().zip(1..).map(|(row, number)| variant(row, is_list.then_some(number), file, graph));
    variants.collect::<Result<_, _>>().map_err(|fault| in_file(vec![fault]))
}
