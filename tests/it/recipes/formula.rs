//! The `formula` node.

use cuesta::Node;

use super::*;

fn over_a_ramp(folder: &TempDir, node: Node) -> Graph {
    after_import(&Map::from_fn(9, 9, |x, _| x as f32 * CELL_M), folder, node.input("a", "land"))
}

#[test]
fn a_formula_gives_what_the_same_sum_gives_on_the_host() {
    let folder = folder();
    let expression =
        "let twice = 2 * a; // A comment.\nvar sum = twice + p;\nif x > 0 { sum += y; }\nsum /* ; */ + slope";
    let node = Node::new("formula").param("expression", expression).param("p", 3).param("origin", (5, 0));
    let expected =
        Map::from_fn(9, 9, |x, y| 20.0 * x as f32 + 3.0 + if x > 4 { 40.0 - 10.0 * y as f32 } else { 0.0 } + 45.0);
    assert!(evaluate(&over_a_ramp(&folder, node), "it").greatest_difference(&expected) < 0.01);
    let turned = Node::new("formula").param("expression", "y").param("bearing", 90);
    let east = Map::from_fn(9, 9, |x, _| 10.0 * x as f32 - 40.0);
    assert!(evaluate(&over_a_ramp(&folder, turned), "it").greatest_difference(&east) < 0.01);
}

#[test]
fn a_fault_is_told_in_the_words_of_the_expression() {
    let folder = folder();
    let cases: [(&str, &[&str]); 14] = [
        ("a ** 2", &["pow(a, 2.0)"]),
        ("/** A note. */ a + hieght", &["hieght"]),
        ("a + (b > 0.0)", &["+ does not work between a number and a condition", "f32("]),
        ("let k = 2;\na * k", &["* does not work between a number and an integer", "line 2"]),
        ("(here - vec3f(a)).x", &["- does not work between a vector of 2 values and a vector of 3 values"]),
        ("a^2", &["pow(a, 2.0)"]),
        ("a > 0 ? 1 : 0", &["select("]),
        ("noise(here, 5.0)", &["requires 4 arguments"]),
        ("a + hieght", &["hieght"]),
        ("let k = 1.0;\nk * nope(a)", &["nope", "line 2"]),
        ("max(a, 1.0", &["( is never closed"]),
        ("a } fn other() -> f32 { a", &["closes nothing"]),
        ("// Nothing yet.", &["must end with a value"]),
        ("vec2f(a)", &[]),
    ];
    for (expression, parts) in cases {
        let graph = over_a_ramp(&folder, Node::new("formula").param("expression", expression));
        let message = graph.check().unwrap_err().to_string();
        assert_mentions(&message, &[&["\"it\"", "expression"], parts].concat());
        assert!(!message.contains(".wgsl"), "{message}");
    }
    let graph = over_a_ramp(&folder, Node::new("formula").param("expression", "1.0 / a"));
    assert_mentions(
        &with_engine(|engine| engine.evaluate(&graph, "it")).unwrap_err().to_string(),
        &["\"it\"", "finite"],
    );
}

#[test]
fn among_several_formulas_only_the_faulty_one_is_named() {
    let folder = folder();
    for (last, is_valid) in [("a * 7.25", true), ("a * nope", false), ("node(at)", false), ("dpdx(a) * 1.25", false)] {
        let mut graph = over_a_ramp(&folder, Node::new("formula").param("expression", format!("a + {}.5", last.len())));
        graph.add("tint", Node::new("formula").param("type", "color").param("expression", "vec3f(0.125, x, y)"));
        graph.add("last", Node::new("formula").param("expression", last));
        let message = graph.check().err().map(|error| error.to_string());
        assert_eq!(message.is_none(), is_valid, "{message:?}");
        assert!(message.is_none_or(|message| message.contains("\"last\"") && !message.contains("\"it\"")));
    }
}
