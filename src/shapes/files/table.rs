//! CSV, with a row for each vertex.

use std::io::{self, Write};

use super::rounded;
use crate::shapes::Shapes;

/// A name that a spreadsheet would run as a formula gets an apostrophe, which marks it as text.
fn as_text(name: &str) -> String {
    let is_formula = name.starts_with(['\t', '\r']) || name.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{name}") } else { name.to_owned() }
}

pub fn write(out: &mut dyn Write, shapes: &Shapes) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    table.write_record(["shape", "role", "name", "x", "y", "z", "width"])?;
    for (shape, number) in shapes.list.iter().zip(1u32..) {
        for vertex in &shape.vertices {
            let numbers =
                [vertex.place.x, vertex.place.y, vertex.height, vertex.width].map(|metres| rounded(metres).to_string());
            table.write_record(
                [number.to_string(), shape.role.name().to_owned(), as_text(&shape.name)].iter().chain(&numbers),
            )?;
        }
    }
    table.flush()
}
