//! Helpers for the tests.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use assert_cmd::prelude::*;
use cuesta::{Control, Engine, EngineOptions, Graph, Grid, Node, Report, Status, Value, World, wgpu};
use tempfile::TempDir;

/// Whether every sweep and kill loop runs in full. `scripts/test --all` sets the variable.
pub fn is_full_run() -> bool {
    std::env::var_os("CUESTA_TEST_ALL").is_some_and(|value| !value.is_empty())
}

/// `quick` in the default run, and `full` in a full run.
pub fn quick_or_full<T>(quick: T, full: T) -> T {
    if is_full_run() { full } else { quick }
}

/// All of `cases` in a full run. The default run gets one case in `one_in`, rounded up, and the same ones every time.
///
/// The first case is always kept. The rest are picked by multiples of the golden ratio. That spreads them evenly, and
/// unlike a fixed stride it cannot fall in step with an inner loop and miss one of its values.
pub fn sweep<T>(one_in: usize, cases: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut cases: Vec<_> = cases.into_iter().zip(0..).collect();
    cases.sort_by(|one, other| scattered_fraction(one.1).total_cmp(&scattered_fraction(other.1)));
    cases.truncate(cases.len().div_ceil(quick_or_full(one_in, 1)));
    cases.sort_by_key(|(_, index)| *index);
    cases.into_iter().map(|(case, _)| case).collect()
}

/// Every item of `outer` with every item of `inner`.
pub fn pairs<'a, A, B>(outer: &'a [A], inner: &'a [B]) -> impl Iterator<Item = (&'a A, &'a B)> {
    outer.iter().flat_map(move |first| inner.iter().map(move |second| (first, second)))
}

/// A number from 0 to 1. Those of any run of consecutive indices cover that range evenly.
pub fn scattered_fraction(index: u32) -> f64 {
    (f64::from(index) * 0.618_034).fract()
}

/// An engine with a device of its own, which has to compile every shader again. Prefer [`with_engine`].
pub fn new_engine(options: EngineOptions) -> Engine {
    Engine::new(options).expect("the tests need a GPU; a software one will do")
}

/// The engines that no test is using. They keep their compiled shaders for the next test.
///
/// Tests that run at the same time each get their own engine and device, because Mesa's software driver compiles and
/// runs all of a device's work from one thread. No engine is ever dropped here: wgpu needs thread-local storage that an
/// ending thread has lost, and NVIDIA's driver crashes if it is unloaded before that thread is gone.
static IDLE_ENGINES: Mutex<Vec<Engine>> = Mutex::new(Vec::new());

/// Returns its engine to [`IDLE_ENGINES`] when the test's thread ends.
struct BorrowedEngine(Option<Engine>);

impl Drop for BorrowedEngine {
    fn drop(&mut self) {
        IDLE_ENGINES.lock().unwrap().extend(self.0.take());
    }
}

/// Runs `work` on the engine that this test has borrowed. Its cache holds only this test's results.
pub fn with_engine<T>(work: impl FnOnce(&mut Engine) -> T) -> T {
    thread_local!(static ENGINE: RefCell<BorrowedEngine> = const { RefCell::new(BorrowedEngine(None)) });
    let borrow = || {
        let idle = IDLE_ENGINES.lock().unwrap().pop();
        let mut engine = idle.unwrap_or_else(|| new_engine(EngineOptions::default()));
        engine.forget_results();
        engine
    };
    ENGINE.with_borrow_mut(|engine| work(engine.0.get_or_insert_with(borrow)))
}

/// Whether the tests run on a software adapter, which can afford only small grids.
pub fn is_software() -> bool {
    with_engine(|engine| engine.adapter().device_type == wgpu::DeviceType::Cpu)
}

/// A field's samples in host memory, in rows from north to south.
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

    /// The part that starts at `origin` and has `size` columns and rows.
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

    /// The greatest height by which an inner sample is above, or below, all of its neighbours.
    pub fn tallest_spike(&self) -> f32 {
        let spike = |(x, y)| {
            let gaps = || self.neighbours(x, y).map(|(nx, ny)| self.at(x, y) - self.at(nx, ny));
            gaps().fold(f32::MAX, f32::min).max(-gaps().fold(f32::MIN, f32::max))
        };
        self.inner_points().map(spike).fold(0.0, f32::max)
    }

    /// Writes the map as `name.r32` and returns a node that imports it.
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

/// Evaluates `output` on `grid` from an empty cache. A cached result would be reused, or have a window cut from it.
pub fn evaluate_uncached(graph: &Graph, output: &str, grid: Grid) -> Map {
    with_engine(|engine| {
        engine.forget_results();
        read_on(engine, graph, output, grid)
    })
}

pub fn graph<const N: usize>(size: [f64; 2], resolution: u32, nodes: [(&str, Node); N]) -> Graph {
    let mut graph = Graph::new(World::new(size, resolution));
    for (name, node) in nodes {
        graph.add(name, node);
    }
    graph
}

/// Parses a list of curves or strokes. The text is JSON, except that round brackets may stand for square ones.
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

/// A graph with cells of [`CELL_M`] and two nodes: `land` imports the map, and `it` is `node`.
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

/// Checks that the last evaluation reported at least one ledger, and that every ledger balances.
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

/// Exports a colour output as an 8-bit PNG, and reads that back.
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
        // Windows writes a path with backslashes.
        let is_a_path = cfg!(windows) && message.replace('\\', "/").contains(part);
        assert!(message.contains(part) || is_a_path, "expected {part:?} in: {message}");
    }
}

pub fn project_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

/// The path of a file of real data. Mark the calling test `#[ignore]`.
/// `scripts/test` runs it if `CUESTA_SAMPLES` is set.
pub fn sample(name: &str) -> PathBuf {
    Path::new(&std::env::var_os("CUESTA_SAMPLES").expect("CUESTA_SAMPLES names the folder of samples")).join(name)
}

/// A command that runs the program in `folder`, and keeps its result cache and node library there too.
pub fn program(folder: &TempDir) -> std::process::Command {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_cuesta"));
    command.current_dir(folder).env("XDG_CACHE_HOME", folder.path().join("user-cache"));
    command.env("XDG_DATA_HOME", folder.path().join("user-data")).env_remove("CUESTA_PATH");
    // Mesa would follow XDG_CACHE_HOME too, and so compile every shader again for each test.
    command.envs(shader_cache_folder().map(|folder| ("MESA_SHADER_CACHE_DIR", folder)));
    command
}

/// The folder in which Mesa keeps the compiled shaders of this process.
fn shader_cache_folder() -> Option<PathBuf> {
    let chosen = ["MESA_SHADER_CACHE_DIR", "XDG_CACHE_HOME"].into_iter().find_map(std::env::var_os);
    chosen.map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".cache")))
}

/// Runs the program with the arguments in `line`, checks that it exits with `code`, and returns its stdout and stderr.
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
    static KINDS: LazyLock<Vec<serde_json::Value>> =
        LazyLock::new(|| serde_json::from_str(&cuesta(&folder(), "nodes --json", 0).0).unwrap());
    KINDS.clone()
}

/// The name of each numeric parameter of a kind, once with each end of its slider's range.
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
