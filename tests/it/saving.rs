//! Saving changes only the lines that were edited.

use cuesta::Graph;
use tempfile::TempDir;

use crate::support::*;

/// Written by hand: out of order, with comments everywhere, few parameters, no layout and no final newline.
const HAND_WRITTEN: &str = r#"// A hill.
Graph(
	version: 1,
	world: (resolution: 33, size: (1e3, 1000.0)), /* small */

	nodes: {
		// The result.
		"out": (kind: "export", inputs: {"field": "kept"}, params: {"path": r"h.r32"}),
		"kept": (kind: "freeze", inputs: {"field": "land"}), // Approved.

		"land": (
			kind: "noise",
			params: {
				"wavelength": 5e2, // Half the world.
				"height": /* metres */ 900.0
			},
		),
	},
)"#;

/// The ways in which text editors store a text.
const ENCODINGS: [fn(&str) -> Vec<u8>; 4] = [
    |text| text.into(),
    |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
    |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect(),
    |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
];

#[track_caller]
fn assert_file(folder: &TempDir, name: &str, expected: impl AsRef<[u8]>) {
    let found = contents(folder, name);
    assert!(found == expected.as_ref(), "{name} is:\n{}", String::from_utf8_lossy(&found).replace('\0', ""));
}

#[test]
fn the_library_keeps_encodings_and_line_endings() {
    let folder = folder();
    for encode in ENCODINGS {
        let file = write(&folder, "g.ron", encode(HAND_WRITTEN));
        let mut graph = Graph::load(&file).unwrap();
        graph.save(&file).unwrap();
        assert_file(&folder, "g.ron", encode(HAND_WRITTEN));
        graph.set("land.base", 5).unwrap();
        graph.save(&file).unwrap();
        assert_file(&folder, "g.ron", encode(&HAND_WRITTEN.replace("900.0", "900.0,\n\t\t\t\t\"base\": 5")));
    }
}

#[test]
fn a_graph_that_could_not_be_opened_again_is_not_saved() {
    let folder = folder();
    let file = write(&folder, "g.ron", HAND_WRITTEN);
    let mut graph = Graph::load(&file).unwrap();
    graph.set("land.height", f64::NAN).unwrap();
    assert_mentions(&graph.save(&file).unwrap_err().to_string(), &["could not be opened again", "height", "finite"]);
    assert_file(&folder, "g.ron", HAND_WRITTEN);
}

#[test]
fn freeze_adds_only_the_path() {
    let (folder, encode) = (folder(), ENCODINGS[2]);
    write(&folder, "g.ron", encode(HAND_WRITTEN));
    cuesta(&folder, "freeze g.ron --set land.height=5", 0);
    let frozen = HAND_WRITTEN.replace(r#""land"})"#, r#""land"}, params: {"path": "g.frozen/kept.exr"})"#);
    assert_file(&folder, "g.ron", encode(&frozen));
}

#[test]
fn pack_changes_only_the_paths_that_lead_outside_the_folder() {
    let (folder, encode) = (folder(), ENCODINGS[1]);
    for name in ["work/files/near", "far/near"] {
        Map::from_fn(3, 3, |x, _| (x * name.len()) as f32).import(&folder, name);
    }
    let recipe = r#"Graph(version: 1, world: (size: (1e2, 1e2), resolution: 3), // A recipe.
        parameters: {
            "z": (default: 1.0), // First.
            "file": (default: "../../far/near.r32"),
        },
        nodes: {
            "result": (kind: "output", inputs: {"field": "read"}),
            "read": (kind: "import", params: {"size": (3, 3), "path": "$file"}), /* Far away. */
        })"#;
    let nodes = r#""near": (kind: "import", params: {"size": (3.0, 3.0), "path": "./files/near.r32"}), // Stays.
        "mine": (kind: "parts/mine.ron"),
        "theirs": (kind: /* Moves. */ "../far/theirs.ron"),"#;
    let (graph, theirs) = (graph_text(nodes), recipe.replace("../../far/", ""));
    write(&folder, "work/g.ron", encode(&graph));
    write(&folder, "work/parts/mine.ron", ENCODINGS[3](recipe));
    write(&folder, "far/theirs.ron", &theirs);
    cuesta(&folder, "pack work/g.ron --out pack", 0);

    assert_file(&folder, "pack/g.ron", encode(&graph.replace("../far/theirs", "nodes/theirs")));
    assert_file(&folder, "pack/parts/mine.ron", ENCODINGS[3](&recipe.replace("../../far/", "../files_2/")));
    assert_file(&folder, "pack/nodes/theirs.ron", theirs.replace("near.r32", "../files_2/near.r32"));
    assert_file(&folder, "pack/files/near.r32", contents(&folder, "work/files/near.r32"));
    assert_file(&folder, "pack/files_2/near.r32", contents(&folder, "far/near.r32"));
}

#[cfg(feature = "editor")]
mod in_the_editor {
    use egui::{Key, vec2};

    use super::*;
    use crate::editor::driver::User;

    #[test]
    fn one_setting_changes_one_value_and_undo_restores_the_bytes() {
        let (folder, encode) = (folder(), ENCODINGS[2]);
        write(&folder, "g.ron", encode(HAND_WRITTEN));
        let mut user = User::start(&folder, Some("g.ron"));
        user.click("Node land");
        user.fill("height", "750");
        user.control(Key::S);
        assert_file(&folder, "g.ron", encode(&HAND_WRITTEN.replace("900.0", "750")));
        user.control(Key::Z);
        user.control(Key::S);
        assert_file(&folder, "g.ron", encode(HAND_WRITTEN));
    }

    #[test]
    fn positions_are_written_once_a_node_is_moved() {
        let folder = folder();
        write(&folder, "g.ron", HAND_WRITTEN);
        let mut user = User::start(&folder, Some("g.ron"));
        let start = user.at("Node land");
        user.drag(start, start + vec2(0.0, 60.0));
        user.control(Key::S);
        let saved = std::fs::read_to_string(&user.file).unwrap();
        let layout = saved.strip_prefix(HAND_WRITTEN.strip_suffix(')').unwrap()).expect(&saved);
        assert_mentions(layout, &["\tlayout: {\n\t\t\"out\": (", "),\n\t\t\"kept\": (", "),\n\t\t\"land\": ("]);
        user.control(Key::Z);
        user.control(Key::S);
        assert_file(&folder, "g.ron", HAND_WRITTEN);
    }

    #[test]
    fn a_comment_added_by_another_program_survives_the_next_save() {
        let folder = folder();
        write(&folder, "g.ron", HAND_WRITTEN);
        let mut user = User::start(&folder, Some("g.ron"));
        let commented = HAND_WRITTEN.replace("Approved.", "Approved twice.");
        write(&folder, "g.ron", &commented);
        user.wait_until(|user| user.sees("Reloaded"));
        user.fill("seed", "77");
        user.control(Key::S);
        assert_file(&folder, "g.ron", commented.replace("resolution: 33,", "resolution: 33, seed: 77,"));
    }

    #[test]
    fn an_entered_recipe_keeps_its_own_world() {
        let folder = folder();
        let nodes =
            r#""land": (kind: "noise", params: {"height": 9e2}), "out": (kind: "output", inputs: {"field": "land"})"#;
        let recipe = graph_text(nodes).replace("1000", "50");
        write(&folder, "r.ron", &recipe);
        let mut user = User::with_nodes(&folder, r#""use": (kind: "r.ron"),"#);
        user.click("Node use");
        user.click("Enter the recipe");
        user.settle();
        user.click("Node land");
        user.fill("height", "750");
        user.control(Key::S);
        assert_file(&folder, "r.ron", recipe.replace("9e2", "750"));
    }

    #[test]
    fn recovered_work_keeps_its_comments_and_encoding() {
        let (folder, encode) = (folder(), ENCODINGS[2]);
        write(&folder, "g.ron", encode(HAND_WRITTEN));
        let mut first = User::start(&folder, Some("g.ron"));
        first.fill("seed", "77");
        drop(first);
        let mut second = User::start(&folder, None);
        second.click("Recover");
        second.control(Key::S);
        assert_file(&folder, "g.ron", encode(&HAND_WRITTEN.replace("resolution: 33,", "resolution: 33, seed: 77,")));
    }
}
