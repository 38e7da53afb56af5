//! Reads the file of `--vars`: a CSV table, or a list of objects in JSON or RON.

use std::cmp::Reverse;
use std::path::Path;

use super::Variant;
use super::columns::Columns;
use crate::base::text;
use crate::build::Label;
use crate::{Error, Fault, Graph, Result, Value, syntax};

/// The header is looked for in this many rows, since titles may come before it.
const HEADER_ROWS: usize = 50;

/// Each column's header with its value in the syntax of `--set`, and the row's line in the file if that is known.
type Row = (Vec<(String, String)>, Option<u32>);

/// The rows that are not empty.
fn records(text: &str, separator: u8) -> impl Iterator<Item = csv::StringRecord> {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.delimiter(separator).trim(csv::Trim::All).has_headers(false).flexible(true);
    reader
        .from_reader(text.as_bytes())
        .into_records()
        .flatten()
        .filter(|row| row.iter().any(|cell| !cell.trim_matches([',', ';']).is_empty()))
}

/// Returns the separator, and the number of rows above the header. The header is the first row with the most known
/// names, or else with the most cells.
fn find_header(text: &str, columns: &Columns<'_>) -> (u8, usize) {
    let rows = [b',', b';', b'\t'].into_iter().flat_map(|separator| {
        records(text, separator).take(HEADER_ROWS).enumerate().map(move |(index, row)| (separator, index, row))
    });
    let best = rows.min_by_key(|(_, index, row)| {
        let known = row.iter().filter(|cell| columns.is_known(cell)).count();
        let cells = if known == 0 { row.iter().filter(|cell| !cell.is_empty()).count() } else { 0 };
        (Reverse((known, cells)), *index)
    });
    best.map_or((b',', 0), |(separator, index, _)| (separator, index))
}

fn table(text: &str, columns: &mut Columns<'_>) -> Result<Vec<Row>, Fault> {
    let (separator, titles) = find_header(text, columns);
    // A record's position lies before the empty lines that lead up to it.
    let line_of = |record: &csv::StringRecord| {
        let position = record.position()?;
        let empty = text.as_bytes().get(position.byte() as usize..)?.iter().take_while(|byte| **byte == b'\n');
        Some(position.line() as u32 + empty.count() as u32)
    };
    let mut records = records(text, separator).skip(titles);
    let Some(headers) = records.next() else { return Ok(Vec::new()) };
    let fault = |record: &csv::StringRecord, message| Fault { line: line_of(record), ..Fault::new(message) };
    let mut names = Vec::new();
    for header in &headers {
        let name =
            if header.is_empty() { None } else { columns.resolve(header).map_err(|why| fault(&headers, why))? };
        if name.is_some() && names.contains(&name) {
            return Err(fault(&headers, format!("the column \"{header}\" is there twice")));
        }
        names.push(name);
    }
    if names.iter().all(Option::is_none) {
        return Err(fault(
            &headers,
            "no column is named `name`, `seed`, NODE.PARAM or as a graph parameter".to_owned(),
        ));
    }
    let mut rows = Vec::new();
    for record in records.filter(|record| *record != headers) {
        let mut cells = Vec::new();
        for (index, cell) in record.iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
            // An unclosed quote swallows the rest of the file.
            if cell.contains('\n') && text.matches('"').count() % 2 == 1 {
                return Err(fault(&record, "a quote is opened here and never closed".to_owned()));
            }
            // In locales that separate cells with semicolons, a point may be a thousands separator.
            let is_grouped = |(whole, rest): (&str, &str)| {
                rest.len() == 3
                    && rest.parse::<u16>().is_ok()
                    && whole.parse::<i16>().is_ok_and(|whole| (1..1000).contains(&whole.saturating_abs()))
            };
            if separator == b';'
                && names.get(index).is_some_and(|name| name.as_ref().is_some_and(|name| name != "name"))
                && cell.split_once('.').is_some_and(is_grouped)
            {
                return Err(fault(
                    &record,
                    format!(
                        "{cell} could have a thousands separator or decimals; write it without a point, \
                         or with a fourth decimal"
                    ),
                ));
            }
            // A first column with no name holds row numbers.
            if index == 0 && headers[0].is_empty() {
                continue;
            }
            let Some(header) = headers.get(index).filter(|header| !header.is_empty()) else {
                let message =
                    format!("the value {cell} is in a column with no name; a value with a comma needs quotes");
                return Err(fault(&record, message));
            };
            cells.extend(names[index].as_ref().map(|_| (header.to_owned(), cell.to_owned())));
        }
        // A row that has values only in ignored columns is not a build.
        rows.extend((!cells.is_empty()).then(|| (cells, line_of(&record))));
    }
    Ok(rows)
}

/// A spreadsheet may write 3 as `3.0` or `3,00`. Three zeros may be thousands, and are refused.
fn seed(text: &str) -> Result<u64, String> {
    if text.contains(['e', 'E']) {
        // Spreadsheets show few digits in this form, so a large seed would be rounded.
        let number = text
            .replace(',', ".")
            .parse()
            .ok()
            .filter(|number: &f64| number.fract() == 0.0 && (0.0..1000.0).contains(number));
        return number
            .map(|number| number as u64)
            .ok_or_else(|| format!("write the seed {text} as a whole number, with all its digits"));
    }
    let (whole, decimals) = text.split_once(['.', ',']).unwrap_or((text, ""));
    match whole.parse().ok().filter(|_| decimals.bytes().all(|digit| digit == b'0')) {
        Some(_) if decimals.len() == 3 => {
            Err(format!("the seed {text} could have a thousands separator or decimals; write only its digits"))
        }
        Some(seed) => Ok(seed),
        None => Err(format!("the seed {text} is not a whole number")),
    }
}

/// Reads JSON or RON objects, and also returns whether they are in a list.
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
        rows.push((entries.collect(), Some(item.line).filter(|_| plain.is_none())));
    }
    // The lines of rewritten JSON are not those of the file.
    reader.faults.iter_mut().filter(|_| plain.is_some()).for_each(|fault| fault.line = None);
    if reader.faults.is_empty() { Ok((rows, is_list)) } else { Err(reader.faults) }
}

/// The columns `name` and `seed` set the build's name and seed, and also set graph parameters with those names.
fn variant(
    (cells, line): Row,
    number: Option<usize>,
    file: &Path,
    graph: &Graph,
    columns: &mut Columns<'_>,
) -> Result<Variant, Fault> {
    let fault = |message| Fault { line, ..Fault::new(message) };
    let mut variant =
        Variant { label: Label { name: number.map(|number| number.to_string()), seed: None }, ..Variant::default() };
    for (header, text) in cells {
        let Some(name) = columns.resolve(&header).map_err(fault)? else { continue };
        let is_parameter = graph.parameters.contains_key(&name) || name.contains('.');
        if name.eq_ignore_ascii_case("name") {
            variant.label.name = Some(text.clone());
        } else if !is_parameter {
            variant.seed = Some(seed(&text).map_err(fault)?);
        }
        if is_parameter {
            // A spreadsheet writes booleans in capitals, and in many countries a decimal comma.
            let number = Some(text.replacen(',', ".", 1))
                .filter(|number| graph.takes_number(&name) && number.parse::<f64>().is_ok());
            let truth = ["TRUE", "FALSE", "True", "False"].contains(&text.as_str()).then(|| text.to_lowercase());
            if number.is_some()
                && text
                    .split_once(',')
                    .is_some_and(|(whole, rest)| rest.len() == 3 && whole.trim_start_matches('-') != "0")
            {
                return Err(fault(format!(
                    "{text} could have a thousands separator or decimals; write it without a comma"
                )));
            }
            variant.settings.push((name, number.or(truth).unwrap_or(text), super::folder_of(file)));
        }
    }
    Ok(variant)
}

pub fn read(file: &Path, graph: &Graph) -> Result<Vec<Variant>> {
    let (text, mut columns) = (text::read(file)?, Columns::new(graph));
    let in_file = |faults: Vec<Fault>| {
        Error::Faults(faults.into_iter().map(|fault| Fault { file: Some(file.to_owned()), ..fault }).collect())
    };
    // The title of a table may start with a bracket too.
    let is_table = || crate::formats::ending(file) == "csv" && syntax::parse(&text).is_err();
    let read = if text.trim_start().starts_with(['[', '{', '(']) && !is_table() {
        objects(&text)
    } else {
        table(&text, &mut columns).map(|rows| (rows, true)).map_err(|fault| vec![fault])
    };
    let (rows, is_list) = read.map_err(in_file)?;
    if rows.is_empty() {
        return Err(Fault::in_file(
            file,
            "this file has no rows; a table's header names the parameters, and each row below it is a build",
        )
        .into());
    }
    let variants = rows
        .into_iter()
        .zip(1..)
        .map(|(row, number)| variant(row, is_list.then_some(number), file, graph, &mut columns));
    let variants = variants.collect::<Result<_, _>>().map_err(|fault| in_file(vec![fault]))?;
    let ignored = |header| format!("{}: the column \"{header}\" names no parameter, and is ignored", file.display());
    crate::cli::tell_remarks(&[], &columns.ignored().map(ignored).collect::<Vec<_>>());
    Ok(variants)
}
