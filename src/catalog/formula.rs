//! Turns a `formula` node's expression into a shader, and so into a kind of its own.

use super::{Body, Kind, PortType};
use crate::Fault;

/// The line of `shaders/formula.wgsl` that the expression replaces.
const SLOT: &str = "    EXPRESSION";

/// The message for `a ** 2` and `a ^ 2`, which are powers in other languages.
pub const POWER: &str = "a power is written pow(a, 2.0)";

fn without_comments(expression: &str) -> String {
    let mut code =
        expression.lines().map(|line| line.split("//").next().unwrap_or_default()).collect::<Vec<_>>().join("\n");
    while let Some((start, length)) = code.find("/*").and_then(|start| Some((start, code[start + 2..].find("*/")? + 4)))
    {
        let lines = "\n".repeat(code[start..start + length].matches('\n').count());
        code.replace_range(start..start + length, &format!(" {lines}"));
    }
    code
}

/// Finds the mistakes that the shader compiler would report in the template instead of in the expression.
pub fn check(expression: &str) -> Result<(), String> {
    let (code, mut open) = (without_comments(expression), Vec::new());
    for letter in code.chars() {
        match letter {
            '(' | '[' | '{' => open.push(letter),
            ')' | ']' | '}'
                if !matches!((open.pop(), letter), (Some('('), ')') | (Some('['), ']') | (Some('{'), '}')) =>
            {
                return Err(format!("a {letter} closes nothing of its kind"));
            }
            _ => {}
        }
    }
    match open.pop() {
        Some(bracket) => Err(format!("a {bracket} is never closed")),
        None if parts(&code).1.trim().is_empty() => Err("it must end with a value, as in a * 2 + b".to_owned()),
        None if code.trim_end().ends_with(['+', '-', '*', '/', ',', '<', '>']) => {
            Err("it ends in the middle of a sum".to_owned())
        }
        None if code.contains('?') => Err("a choice is written select(if_false, if_true, condition)".to_owned()),
        None => Ok(()),
    }
}

/// Splits the code into its statements and the final value.
fn parts(code: &str) -> (&str, &str) {
    let code = code.trim_end().trim_end_matches(';');
    code.split_at(code.rfind([';', '}']).map_or(0, |end| end + 1))
}

impl Kind {
    pub(super) fn with_expression(&mut self, expression: &str) {
        let Body::Shader { text, .. } = &mut self.body else { return };
        let result = if self.outputs[0].port_type == PortType::Color { "vec3f" } else { "f32" };
        let code = without_comments(expression);
        let (statements, value) = parts(&code);
        let value = value.replacen("return ", "", 1);
        *text = text.replace("RESULT", result).replace(SLOT, &format!("{statements} return {result}({value});"));
        // It is now a user's shader, and is checked as one.
        (self.hash, self.built_in) = (blake3::hash(text.as_bytes()), false);
    }
}

/// The message for a fault in a formula's shader, with the line of the expression.
pub fn reworded(fault: &Fault, expression: &str) -> String {
    let template = crate::base::embedded::shader("formula.wgsl").unwrap_or_default();
    let before = template.lines().position(|line| line == SLOT).unwrap_or(0) as u32;
    let number = fault.line.and_then(|line| line.checked_sub(before + 1)).filter(|_| expression.trim().contains('\n'));
    let cause = if without_comments(expression).contains("**") { POWER } else { &fault.message };
    match number.and_then(|number| Some((number + 1, expression.lines().nth(number as usize)?))) {
        Some((number, line)) => format!("{cause}, in line {number}: {}", line.trim()),
        None => cause.to_owned(),
    }
}
