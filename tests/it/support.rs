//! Helpers for the tests.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use assert_cmd::prelude::*;
use cuesta::{Control, Engine, EngineOptions, Graph, Grid, Node, Report, Status, Value, World};
use tempfile::TempDir;

pub fn new_engine(options: EngineOptions) -> Engine {
    Engine::new(options).expect("the tests need a GPU; a software one will do")
}

/// The engines of tests that have ended. A thread that is ending can drop none: wgpu needs its
/// thread-local storage, and NVIDIA's driver crashes if it is unloaded before the thread is gone.
static SPENT: Mutex<Vec<Engine>> = Mutex::new(Vec::new());

struct TestEngine(Option<Engine>);

impl Drop for TestEngine {
    fn drop(&mut self) {
        SPENT.lock().unwrap().extend(self.0.take());
    }
}

/// Runs `work` on this test's own engine.
pub fn with_engine<T>(work: impl FnOnce(&mut Engine) -> T) -> T {
    thread_local!(static ENGINE: RefCell<TestEngine> = const { RefCell::new(TestEngine(None)) });
    ENGINE.with_borrow_mut(|engine| {
        let engine = engine.0.get_or_insert_with(|| new_engine(EngineOptions::default()));
        SPENT.lock().unwrap().clear();
        work(engine)
    })
}

/// A field on the host.
#[derive(Debug, Clone, PartialEq)]
pub struct Map {
    pub width: usize,
    pub height: usize,
    pub values: Vec<f32>,
}

impl Map {
    pub fn from_fn(width: usize, height: usize, sample: impl Fn(usize, usize) -> f32) -> Self {
        Self { width, height, values: (0..width * height).map(|index| sample(index % width, index / width)).collect() }
    }

    pub fn at(&self, x: usize, y: usize) -> f32 {
        self.values[y * self.width + x]
    }

    pub fn points(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let width = self.width;
        (0..self.values.len()).map(move |index| (index % width, index / width))
    }

    pub fn on_border(&self, x: usize, y: usize) -> bool {
        x == 0 || y == 0 || x + 1 == self.width || y + 1 == self.height
    }

    /// The points with neighbours on all sides.
    pub fn inner_points(&self) -> impl Iterator<Item = (usize, usize)> {
        self.points().filter(|&(x, y)| !self.on_border(x, y))
    }

    pub fn neighbours(&self, x: usize, y: usize) -> impl Iterator<Item = (usize, usize)> + use<> {
        let (columns, rows) =
            (x.saturating_sub(1)..(x + 2).min(self.width), y.saturating_sub(1)..(y + 2).min(self.height));
        rows.flat_map(move |row| columns.clone().map(move |column| (column, row))).filter(move |&other| other != (x, y))
    }

    pub fn min(&self) -> f32 {
        self.values.iter().copied().fold(f32::MAX, f32::min)
    }

    pub fn max(&self) -> f32 {
        self.values.iter().copied().fold(f32::MIN, f32::max)
    }

    pub fn mean(&self) -> f64 {
        self.values.iter().map(|&value| f64::from(value)).sum::<f64>() / self.values.len() as f64
    }

    pub fn minus(&self, other: &Self) -> Self {
        assert_eq!((self.width, self.height), (other.width, other.height));
        Self::from_fn(self.width, self.height, |x, y| self.at(x, y) - other.at(x, y))
    }

    pub fn rms(&self) -> f32 {
        Self::from_fn(self.width, self.height, |x, y| self.at(x, y).powi(2)).mean().sqrt() as f32
    }

    pub fn greatest_difference(&self, other: &Self) -> f32 {
        let difference = self.minus(other);
        difference.max().max(-difference.min())
    }

    /// `size` columns and rows from `origin`.
    pub fn window(&self, origin: [u32; 2], size: [u32; 2]) -> Self {
        Self::from_fn(size[0] as usize, size[1] as usize, |x, y| {
            self.at(x + origin[0] as usize, y + origin[1] as usize)
        })
    }

    /// Every `step`th column and row.
    pub fn thinned(&self, step: usize) -> Self {
        Self::from_fn(self.width.div_ceil(step), self.height.div_ceil(step), |x, y| self.at(x * step, y * step))
    }

    pub fn bits(&self) -> Vec<u32> {
        self.values.iter().map(|value| value.to_bits()).collect()
    }

    /// The most by which an inner sample stands above or below all of its neighbours.
    pub fn tallest_spike(&self) -> f32 {
        let spike = |(x, y)| {
            let gaps = || self.neighbours(x, y).map(|(nx, ny)| self.at(x, y) - self.at(nx, ny));
            gaps().fold(f32::MAX, f32::min).max(-gaps().fold(f32::MIN, f32::max))
        };
        self.inner_points().map(spike).fold(0.0, f32::max)
    }

    /// Writes the map as `name.r32` and gives the node that imports it.
    pub fn import(&self, folder: &TempDir, name: &str) -> Node {
        let path = write(folder, &format!("{name}.r32"), bytemuck::cast_slice::<f32, u8>(&self.values));
        import(&path).param("size", (self.width as u32, self.height as u32))
    }
}

pub fn import(path: &Path) -> Node {
    Node::new("import").param("path", path.to_str().unwrap())
}

pub fn read_on(engine: &mut Engine, graph: &Graph, output: &str, grid: Grid) -> Map {
    let field = engine
        .evaluate_on(graph, output, grid, &Control::default())
        .unwrap_or_else(|error| panic!("{output}: {error}"));
    let [width, height] = field.grid().size().map(|side| side as usize);
    Map { width, height, values: engine.read(&field).unwrap() }
}

pub fn read(engine: &mut Engine, graph: &Graph, output: &str) -> Map {
    read_on(engine, graph, output, graph.world().grid(graph.world().resolution))
}

pub fn evaluate(graph: &Graph, output: &str) -> Map {
    with_engine(|engine| read(engine, graph, output))
}

pub fn graph<const N: usize>(size: [f64; 2], resolution: u32, nodes: [(&str, Node); N]) -> Graph {
    let mut graph = Graph::new(World::new(size, resolution));
    for (name, node) in nodes {
        graph.add(name, node);
    }
    graph
}

/// Curves or strokes, from text that is both JSON and RON but for its round brackets.
pub fn list(text: &str) -> Value {
    fn value(json: &serde_json::Value) -> Value {
        match json {
            serde_json::Value::Array(items) => Value::List(items.iter().map(value).collect()),
            serde_json::Value::Object(entries) => {
                Value::Map(entries.iter().map(|(name, entry)| (name.clone(), value(entry))).collect())
            }
            other => other
                .as_f64()
                .map(Value::from)
                .or(other.as_bool().map(Value::from))
                .unwrap_or_else(|| other.as_str().unwrap().into()),
        }
    }
    value(&serde_json::from_str(&text.replace('(', "[").replace(')', "]")).unwrap())
}

pub const CELL_M: f32 = 10.0;

/// A graph of `land`, on cells of [`CELL_M`], as the node `land`, and of `node` as `it`.
pub fn after_import(land: &Map, folder: &TempDir, node: Node) -> Graph {
    let size = [land.width, land.height].map(|side| (side - 1) as f64 * f64::from(CELL_M));
    graph(size, land.width.max(land.height) as u32, [("land", land.import(folder, "land")), ("it", node)])
}

/// The names of the nodes that ran.
pub fn ran(report: &Report) -> Vec<&str> {
    let names: BTreeSet<_> =
        report.nodes.iter().filter(|row| row.status == Status::Ran).map(|row| row.name.as_str()).collect();
    names.into_iter().collect()
}

/// Checks that the last evaluation kept at least one ledger, and that each balances.
pub fn assert_balanced(context: &str) {
    let rows = with_engine(|engine| engine.report().nodes.clone());
    let ledgers: Vec<_> = rows.iter().flat_map(|row| [row.ledger, row.water_ledger]).flatten().collect();
    assert!(!ledgers.is_empty(), "{context}: no ledger");
    for ledger in ledgers {
        assert_eq!(ledger.before + ledger.added, ledger.after + ledger.left, "{context}: {ledger:?}");
    }
}

pub fn folder() -> TempDir {
    tempfile::tempdir().unwrap()
}

pub fn write(folder: &TempDir, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.path().join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, contents).unwrap();
    path
}

/// An 8-bit RGB picture.
#[derive(PartialEq)]
pub struct Picture {
    pub width: usize,
    pub pixels: Vec<[u8; 3]>,
}

impl Picture {
    pub fn read(path: &Path) -> Self {
        let mut reader = png::Decoder::new(std::io::Cursor::new(std::fs::read(path).unwrap())).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut bytes).unwrap();
        assert_eq!((frame.color_type, frame.bit_depth), (png::ColorType::Rgb, png::BitDepth::Eight));
        Self { width: frame.width as usize, pixels: bytes.as_chunks().0.to_vec() }
    }

    pub fn at(&self, x: usize, y: usize) -> [u8; 3] {
        self.pixels[y * self.width + x]
    }

    pub fn brightness(&self, x: usize, y: usize) -> i32 {
        self.at(x, y).iter().map(|&channel| i32::from(channel)).sum::<i32>() / 3
    }
}

/// A colour output as an 8-bit export writes it.
pub fn exported(graph: &Graph, output: &str) -> Picture {
    let (mut graph, folder) = (graph.clone(), folder());
    graph.add("picture", Node::new("export").input("field", output).param("path", "c.png").param("bits", 8));
    let options = cuesta::BuildOptions::new(folder.path()).only("picture");
    with_engine(|engine| engine.build(&graph, &options, &Control::default())).unwrap_or_else(|error| panic!("{error}"));
    Picture::read(&folder.path().join("c.png"))
}

/// The text of a graph file whose first node is on line 5.
pub fn graph_text(nodes: &str) -> String {
    format!("Graph(\n version: 1,\n world: (size: (1000, 1000), resolution: 33),\n nodes: {{\n{nodes}\n }},\n)\n")
}

pub fn assert_mentions(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "expected {part:?} in: {message}");
    }
}

pub fn project_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

/// A file of real data. The tests that call this are ignored unless `scripts/test` finds the folder.
pub fn sample(name: &str) -> PathBuf {
    Path::new(&std::env::var_os("CUESTA_SAMPLES").expect("CUESTA_SAMPLES names the folder of samples")).join(name)
}

/// The program, run in `folder` with its cache and its library there too.
pub fn program(folder: &TempDir) -> std::process::Command {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_cuesta"));
    command.current_dir(folder).env("XDG_CACHE_HOME", folder.path().join("user-cache"));
    command.env("XDG_DATA_HOME", folder.path().join("user-data")).env_remove("CUESTA_PATH");
    // The software driver would compile every shader again for each test.
    command.env("MESA_SHADER_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")));
    command
}

/// What the program prints and tells, once it has ended with `code`.
pub fn cuesta(folder: &TempDir, line: &str, code: i32) -> (String, String) {
    let output = program(folder).args(line.split(' ')).assert().code(code).get_output().clone();
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

pub fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
}

pub fn contents(folder: &TempDir, name: &str) -> Vec<u8> {
    std::fs::read(folder.path().join(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}

/// Every kind, as `cuesta nodes --json` lists it.
pub fn kinds() -> Vec<serde_json::Value> {
    serde_json::from_slice(&program(&folder()).args(["nodes", "--json"]).output().unwrap().stdout).unwrap()
}

/// Each parameter of a kind at each end of its slider.
pub fn slider_ends(kind: &str) -> Vec<(String, f64)> {
    let kind = kinds().into_iter().find(|known| known["name"] == kind).unwrap();
    let sliders = kind["params"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|param| param["type"] == "number" || param["type"] == "integer");
    sliders
        .flat_map(|param| {
            [0, 1].map(|end| (param["name"].as_str().unwrap().to_owned(), param["range"][end].as_f64().unwrap()))
        })
        .collect()
}
