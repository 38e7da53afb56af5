//! `cuesta build` for many seeds, files and rows.

use serde_json::Value as Json;

use super::*;

fn export(source: &str, path: &str) -> String {
    format!(r#""out_{source}": (kind: "export", inputs: {{"field": "{source}"}}, params: {{"path": "{path}"}}),"#)
}

#[test]
fn each_seed_gives_what_it_gives_alone_and_what_they_share_runs_once() {
    let folder = folder();
    let locked = NOISE.replace("land", "kept").replace("params", "lock_seed: 9, params");
    stored(&folder, &[NOISE, &locked, &export("land", "h_{seed}.r32"), &export("kept", "k.r32")].concat());
    cuesta(&folder, "build g.ron --seeds 2..4 --report r.json", 0);
    cuesta(&folder, "build g.ron --seed 4 --out alone", 0);
    let file = |name: &str| contents(&folder, name);
    assert!(file("out/h_4.r32") == file("alone/h_4.r32") && file("out/h_2.r32") != file("out/h_3.r32"));
    assert!(file("out/seed_2/k.r32") == file("out/seed_3/k.r32"));
    let report: Json = serde_json::from_slice(&file("r.json")).unwrap();
    let runs = |name: &str| {
        report["nodes"].as_array().unwrap().iter().filter(|row| row["name"] == name && row["status"] == "ran").count()
    };
    assert_eq!((runs("land"), runs("kept"), report["builds"].as_array().unwrap().len()), (3, 1, 3));
    let sheet = Picture::read(&folder.path().join("out/contact_sheet.png"));
    assert!(sheet.pixels.iter().collect::<std::collections::HashSet<_>>().len() > 500);
}

#[test]
fn a_batch_goes_on_past_a_failure_and_then_exits_with_1() {
    let folder = folder();
    for (name, level) in [("in/a", 1.0), ("in/c", 3.0)] {
        Map::from_fn(3, 3, |_, _| level).import(&folder, name);
    }
    write(&folder, "in/b.r32", "no map");
    stored(
        &folder,
        &[r#""file": (kind: "import", params: {"path": "in/a.r32"}),"#, &export("file", "{name}_h.r32")].concat(),
    );
    assert_mentions(&cuesta(&folder, "build g.ron --each file.path=in/*.r32", 1).1, &["b.r32", "1 of 3 builds failed"]);
    assert_eq!(["a", "c"].map(|name| floats(&contents(&folder, &format!("out/{name}_h.r32")))[0]), [1.0, 3.0]);
    assert_mentions(&cuesta(&folder, "build g.ron --each file.path=in/*.tif", 1).1, &["*.tif", "no file matches"]);
}

#[test]
fn no_build_of_a_batch_writes_over_what_another_reads_or_wrote() {
    let folder = folder();
    for name in ["in/a", "in/a_e"] {
        Map::from_fn(3, 3, |_, _| name.len() as f32).import(&folder, name);
    }
    stored(
        &folder,
        &[r#""file": (kind: "import", params: {"path": "in/a.r32"}),"#, &export("file", "{name}_e.r32")].concat(),
    );
    assert_mentions(&cuesta(&folder, "build g.ron --each file.path=in/*.r32 --out in", 1).1, &["a_e.r32 is an input"]);
    assert_eq!(floats(&contents(&folder, "in/a_e.r32")), [6.0; 9]);
    write(&folder, "v.csv", "name,seed\na1,1\na,11\n");
    let line = "build g.ron --vars v.csv --set out_file.path={name}{seed}.r32";
    assert_mentions(&cuesta(&folder, line, 1).1, &["an earlier build", "a11.r32"]);
}

#[test]
fn rows_come_from_a_spreadsheet_or_from_json_and_their_names_stay_in_the_output_folder() {
    let folder = folder();
    stored(&folder, &[r#""level": (kind: "constant"),"#, &export("level", "h.r32")].concat());
    let files = [
        ("v.csv", "name,level.value\nlow,1.5\n../high,2\n"),
        ("excel.csv", "\u{feff}sep=;\r\nName;level.value\r\nlow;1,5\r\n\"../high\";2\r\n;\r\n"),
        ("v.json", r#"[{"name": "low", "seed": null, "level.value": 1.5}, {"name": "..\/high", "level.value": 2}]"#),
    ];
    for (index, (name, text)) in files.into_iter().enumerate() {
        write(&folder, name, text);
        cuesta(&folder, &format!("build g.ron --vars {name} --out {index}"), 0);
        let level = |row: &str| floats(&contents(&folder, &format!("{index}/{row}/h.r32")))[0];
        assert_eq!([level("low"), level("_high")], [1.5, 2.0], "{name}");
    }
    let faults: [(&str, &[&str]); _] = [
        ("name,levle.value\na,1\n", &["v.csv:1", "levle", "level"]),
        ("name,level.value\na,1\nb,1,2\n", &["v.csv:3", "no name"]),
        ("level.value;name\n1,500;a\n", &["1,500", "thousands"]),
        ("name,level.value\n", &["no rows"]),
        ("level.value;name\n1.500;a\n", &["1.500", "thousands"]),
        ("name,notes\na,\"open\nb,shut\n", &["v.csv:2", "never closed"]),
    ];
    for (text, parts) in faults {
        write(&folder, "v.csv", text);
        assert_mentions(&cuesta(&folder, "build g.ron --vars v.csv", 1).1, parts);
    }
    assert_mentions(&cuesta(&folder, "build g.ron --seeds 5..1", 2).1, &["lower first"]);
    assert_mentions(&cuesta(&folder, "build g.ron --seeds 0..18446744073709551615", 1).1, &["limit"]);
}

#[test]
fn a_table_is_read_as_spreadsheets_save_it() {
    let folder = folder();
    stored(&folder, &[NOISE, &export("land", "h.r32")].concat());
    cuesta(&folder, "build g.ron --seed 3 --set land.height=900.5 --out alone", 0);
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    let tables: [(Vec<u8>, &str); 6] = [
        ("NAME,Seed,LAND.HEIGHT\na,3.0,900.5\n".into(), ""),
        ("Hills; second try,,\n,,\nSeed\n\nname,seed,land.height\n,,\na,3,900.5\n\n".into(), ""),
        ("Hills, v2.0\r\n;name;seed;land.height\r\n;a;3,00;900,5\r\n".into(), ""),
        (utf16("name\tseed\tland.height\r\na\t3\t900.5\r\n"), ""),
        ("name,Remarks,seed,land.height\na,\"steep, é\",3,900.5\n,check it,,\n".into(), "\"Remarks\""),
        (r#"[{"Name": "a", "SEED": 3.0, "Land.Height": 900.5, "date": "May"}]"#.into(), "\"date\""),
    ];
    for (index, (bytes, ignored)) in tables.into_iter().enumerate() {
        write(&folder, "v.csv", bytes);
        let said = cuesta(&folder, &format!("build g.ron --vars v.csv --out {index}"), 0).1;
        assert!(said.contains(ignored) && said.contains("ignored") != ignored.is_empty(), "{said}");
        assert_mentions(&said, &["1 of 1"]);
        assert!(contents(&folder, &format!("{index}/a/h.r32")) == contents(&folder, "alone/h.r32"), "{index}");
    }
    let faults: [(&[u8], &[&str]); 10] = [
        (b"name,sead\na,3\n", &["v.csv:1", "did you mean \"seed\""]),
        (b"Title\n\nname,LAND.HIEGHT\na,3\n", &["v.csv:3", "did you mean \"height\""]),
        (b"name,Height (m)\na,3\n", &["did you mean \"land.height\""]),
        (b"name,land height\na,3\n", &["did you mean \"land.height\""]),
        (b"name,seed,SEED\na,3,4\n", &["twice"]),
        (b"name,seed\n\n\na,3.5\n", &["v.csv:4", "not a whole number"]),
        (b"name;seed\na;3.000\n", &["thousands"]),
        (b"north,3\nsouth,4\n", &["v.csv:1", "no column"]),
        (b"name,seed\ncaf\xe9,3\n", &["save it as UTF-8"]),
        (b"\n,,\n", &["no rows"]),
    ];
    for (bytes, parts) in faults {
        write(&folder, "v.csv", bytes);
        assert_mentions(&cuesta(&folder, "build g.ron --vars v.csv", 1).1, parts);
    }
}
