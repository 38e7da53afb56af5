//! Files as they were saved with each version of the format. None of them may ever be edited.

use std::collections::BTreeSet;

use cuesta::{BuildOptions, Control, Graph};

use crate::support::*;

/// The name and kind of each node. These files have one to a line.
fn nodes(text: &str) -> Vec<(&str, &str)> {
    let quoted = |line| str::split(line, '"').skip(1).step_by(2);
    text.lines()
        .filter(|line| line.contains("(kind: "))
        .filter_map(|line| quoted(line).next().zip(quoted(line).nth(1)))
        .collect()
}

#[test]
fn version_1_opens_whole_and_builds() {
    let (folder, mut used) = (folder(), BTreeSet::new());
    for name in ["flat", "planet"] {
        let path = project_file(&format!("tests/compat/v1/{name}.ron"));
        let (text, graph) = (std::fs::read_to_string(&path).unwrap(), Graph::load(&path).unwrap());
        let report = with_engine(|engine| {
            engine.build(&graph, &BuildOptions::new(folder.path().join(name)), &Control::default())
        })
        .unwrap();
        assert!(report.files.len() >= 6);
        let shown = program(&folder).arg("pack").arg(&path).args(["--out", &format!("{name}_pack")]).output().unwrap();
        assert!(shown.status.success(), "{shown:?}");
        let saved = String::from_utf8(contents(&folder, &format!("{name}_pack/{name}.ron"))).unwrap();
        for (node, kind) in nodes(&text) {
            assert_mentions(&saved, &[&format!("\"{node}\": (")]);
            used.insert(kind.to_owned());
        }
        // Every parameter is written on a line of its own.
        let params = text
            .lines()
            .filter_map(|line| line.split_once("params: {"))
            .flat_map(|(_, params)| params.split("\": ").skip(1))
            .count();
        assert!(saved.matches("\": ").count() >= params + nodes(&text).len());
    }
    assert!(used.len() == 85, "{}", used.len());
}
