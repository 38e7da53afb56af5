//! Describes the shader compiler's errors in the terms of a formula's expression.

use std::error::Error;

use naga::valid::{CallError, ExpressionError, FunctionError, ValidationError};
use naga::{BinaryOperator, ScalarKind, TypeInner};

use crate::catalog::formula::POWER;

pub fn describe(error: &ValidationError) -> String {
    let in_function = if let ValidationError::Function { source, .. } = error { Some(source) } else { None };
    match in_function {
        Some(FunctionError::Expression {
            source: ExpressionError::InvalidBinaryOperandTypes { op, lhs_type, rhs_type, .. },
            ..
        }) => wrong_operands(*op, lhs_type, rhs_type),
        Some(FunctionError::InvalidCall { error: CallError::ArgumentCount { required, seen }, .. }) => {
            format!("a function requires {required} arguments, but is given {seen}")
        }
        // The causes before the last only name the compiler's internal tables.
        _ => {
            let causes = std::iter::successors(Some(error as &dyn Error), |cause| (*cause).source());
            causes.last().map(ToString::to_string).unwrap_or_default()
        }
    }
}

fn wrong_operands(operator: BinaryOperator, left: &TypeInner, right: &TypeInner) -> String {
    let sign = match operator {
        BinaryOperator::ExclusiveOr => return POWER.to_owned(),
        BinaryOperator::Add => "+",
        BinaryOperator::Subtract => "-",
        BinaryOperator::Multiply => "*",
        BinaryOperator::Divide => "/",
        BinaryOperator::Modulo => "%",
        BinaryOperator::Equal => "==",
        BinaryOperator::NotEqual => "!=",
        BinaryOperator::Less => "<",
        BinaryOperator::LessEqual => "<=",
        BinaryOperator::Greater => ">",
        BinaryOperator::GreaterEqual => ">=",
        BinaryOperator::And => "&",
        BinaryOperator::InclusiveOr => "|",
        BinaryOperator::LogicalAnd => "&&",
        BinaryOperator::LogicalOr => "||",
        BinaryOperator::ShiftLeft => "<<",
        BinaryOperator::ShiftRight => ">>",
    };
    let can_convert = |operand: &TypeInner| matches!(operand, TypeInner::Scalar(it) if it.kind != ScalarKind::Float);
    let advice = if can_convert(left) || can_convert(right) { "; f32(…) converts a value to a number" } else { "" };
    format!("{sign} does not work between {} and {}{advice}", name_of(left), name_of(right))
}

fn name_of(operand: &TypeInner) -> String {
    match operand {
        TypeInner::Scalar(scalar) => match scalar.kind {
            ScalarKind::Bool => "a condition".to_owned(),
            ScalarKind::Sint | ScalarKind::AbstractInt => "an integer".to_owned(),
            ScalarKind::Uint => "an unsigned integer".to_owned(),
            ScalarKind::Float | ScalarKind::AbstractFloat => "a number".to_owned(),
        },
        TypeInner::Vector { size, .. } => format!("a vector of {} values", *size as u8),
        TypeInner::Matrix { .. } => "a matrix".to_owned(),
        _ => "a value of another type".to_owned(),
    }
}
