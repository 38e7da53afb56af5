//! Keeps the view and the thumbnails up to date. A worker thread evaluates the graph, and the newest request wins.

mod flight;
mod guide;
mod health;
mod layers;
mod layouts;
mod overview;
mod playback;
mod surroundings;
mod survey;
mod thumbnail;
mod worker;

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::JoinHandle;
use std::time::Instant;

pub use guide::{FoundLine, Guide};
pub use health::Health;
pub use layers::{Change as LayerChange, LayerUses, NodeLayers};
pub use survey::Survey;

use super::changes::Changes;
use super::model::Model;
use super::seeds::Seeds;
use super::transport::{Moment, Watch};
use crate::engine::handover::Handover;
use crate::graph::Edit;
use crate::planet::Scene;
use crate::shapes::Shapes;
use crate::view::{Dressing, Quality, Subject};
use crate::{Control, Engine, Graph, Grid, Viewpoint};

#[derive(Clone)]
struct Request {
    /// Differs between documents.
    document: u64,
    /// Changes whenever the results could change. Choosing another output to show does not change it.
    revision: u64,
    graph: Arc<Graph>,
    shown: Option<String>,
    /// The node whose guide is wanted.
    selected: Option<String>,
    /// Whether the shown node's input is needed too, for comparison.
    with_before: bool,
    watch: Option<Watch>,
    /// Each seed in the grid of seeds, with the edit that would pick it.
    seeds: Vec<(u64, Edit)>,
    seeds_of: Option<Seeds>,
    cells: u32,
    /// A window of the build's grid to show instead of the whole world.
    region: Option<Grid>,
    quality: Quality,
    flight: Option<Flight>,
    /// The windows of finer levels around the camera.
    windows: Vec<Grid>,
}

/// What the view asks for.
pub struct Wanted {
    pub with_before: bool,
    pub cells: u32,
    pub region: Option<Grid>,
    pub quality: Quality,
    pub flight: Option<Flight>,
    pub windows: Vec<Grid>,
}

/// The camera over a planet, and whether the sea is drawn.
#[derive(Clone, Copy, PartialEq)]
pub struct Flight {
    pub view: Viewpoint,
    pub water: bool,
}

impl Request {
    /// Moving nodes on the canvas changes no result.
    fn has_same_results(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.graph, &other.graph);
        let same_graph = Arc::ptr_eq(ours, theirs)
            || (ours.world(), ours.file(), &ours.parameters, &ours.nodes)
                == (theirs.world(), theirs.file(), &theirs.parameters, &theirs.nodes);
        same_graph && (self.cells, self.region, self.quality) == (other.cells, other.region, other.quality)
    }

    /// Whether both ask for the same pictures of the same results, if perhaps from another place.
    fn shows_the_same(&self, other: &Self) -> bool {
        (self.revision, &self.shown, &self.selected, &self.watch, &self.seeds_of, self.with_before)
            == (other.revision, &other.shown, &other.selected, &other.watch, &other.seeds_of, other.with_before)
    }
}

/// What the view is to draw.
pub struct Picture {
    pub subject: Arc<Subject>,
    pub before: Option<Arc<Subject>>,
    /// Whether a finer picture will follow.
    pub is_coarse: bool,
    /// Whether simulations were cut short, so that the land will still change.
    pub is_draft: bool,
    /// Set if the picture shows a time-stepped node.
    pub moment: Option<Moment>,
}

/// The node that the worker is running.
#[derive(Clone)]
pub struct Running {
    pub node: String,
    pub resolution: u32,
    pub fraction: f32,
}

enum Event {
    Checked(Health),
    Layers(LayerUses),
    Running(Running),
    Picture(Picture),
    /// What stands on the last picture, and its finer windows.
    Surroundings(Arc<Dressing>, Vec<Arc<Subject>>),
    DetailFault(String),
    Planet(Arc<Scene>),
    Guide(Option<Arc<Guide>>),
    Shapes(Option<Arc<Shapes>>),
    Survey(Option<Box<Survey>>),
    Layouts(Option<layouts::Layouts<egui::ColorImage>>),
    Thumbnail(String, egui::ColorImage, [f32; 2]),
    Seed(u64, egui::ColorImage),
    Times(HashMap<String, f64>),
    Done,
}

/// What the worker has found out about the document's nodes.
#[derive(Default)]
pub struct Results {
    pub health: Health,
    pub layers: LayerUses,
    pub running: Option<Running>,
    pub thumbnails: HashMap<String, egui::TextureHandle>,
    pub seeds: HashMap<u64, egui::TextureHandle>,
    /// The least and greatest value in each thumbnail.
    pub extremes: HashMap<String, [f32; 2]>,
    /// GPU time when each node last ran.
    pub milliseconds: HashMap<String, f64>,
    pub guide: Option<Arc<Guide>>,
    /// The shapes of the terrain in view, or else of the selected node.
    pub shapes: Option<Arc<Shapes>>,
    /// The guide's whole picture, and its straightened picture.
    pub photo_texture: Option<egui::TextureHandle>,
    pub guide_texture: Option<egui::TextureHandle>,
    pub survey: Option<(Survey, egui::TextureHandle)>,
    pub layouts: Option<layouts::Layouts>,
    pub moment: Option<Moment>,
    /// As much of a planet's surface as has been computed.
    pub planet: Option<Arc<Scene>>,
    /// What the view has yet to add to its picture.
    pub surroundings: Option<(Arc<Dressing>, Vec<Arc<Subject>>)>,
    /// Why a finer window could not be made.
    pub detail_fault: Option<String>,
    pub is_busy: bool,
}

#[derive(Default)]
struct Mailbox {
    /// The next request, with its number.
    next: Option<(u64, Request)>,
    /// Whether the next request should cancel the current work. A camera move alone should not.
    is_urgent: bool,
    /// Cancels the current work.
    control: Control,
    /// Until this time a drag does not cancel the current work. If every move did, no picture would ever arrive.
    protected_until: Option<Instant>,
    has_unseen_picture: bool,
    has_unseen_progress: bool,
    closed: bool,
}

struct Shared {
    /// Renewed after each request, so that it has the files that the engine decoded for that.
    handover: Mutex<Handover>,
    mailbox: Mutex<Mailbox>,
    posted: Condvar,
}

impl Shared {
    fn mailbox(&self) -> MutexGuard<'_, Mailbox> {
        self.mailbox.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Preview {
    shared: Arc<Shared>,
    events: mpsc::Receiver<(u64, Event)>,
    worker: Option<JoinHandle<()>>,
    asked: Option<Request>,
    number: u64,
    /// Events of requests before this one belong to an earlier document.
    first_number: u64,
    changes: Changes,
}

impl Preview {
    pub fn new(engine: Engine, context: &egui::Context) -> Self {
        let shared = Shared { handover: engine.handover().into(), mailbox: Mutex::default(), posted: Condvar::new() };
        let (shared, (sender, events)) = (Arc::new(shared), mpsc::channel());
        let worker = worker::Worker::new(engine, shared.clone(), sender, context.clone());
        let worker = Some(std::thread::spawn(move || worker.run()));
        Self { shared, events, worker, asked: None, number: 0, first_number: 0, changes: Changes::new(context) }
    }

    /// Lets a build start from the preview's results.
    pub fn handover(&self) -> Handover {
        self.shared.handover.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Starts afresh, for another document.
    pub fn restart(&mut self) {
        (self.asked, self.first_number) = (None, self.number + 1);
    }

    /// Applies the worker's events to `model`, and returns the newest picture if one has arrived.
    pub fn receive(&mut self, context: &egui::Context, model: &mut Model) -> Option<Picture> {
        if self.changes.have_settled(context) {
            model.forget_kinds();
            self.asked = None;
        }
        let (results, transport, mut picture) = (&mut model.results, &mut model.transport, None);
        if std::mem::take(&mut self.shared.mailbox().has_unseen_picture) {
            self.shared.posted.notify_one();
        }
        self.shared.mailbox().has_unseen_progress = false;
        for (number, event) in self.events.try_iter().filter(|(number, _)| *number >= self.first_number) {
            match event {
                Event::Checked(health) => {
                    let new = health.files.iter().filter(|file| !results.health.files.contains(*file));
                    // A file that cannot be watched is still read afresh at the next change to the graph.
                    new.for_each(|file| self.changes.watch(file));
                    results.thumbnails.retain(|name, _| health.can_run(name));
                    results.health = health;
                }
                Event::Layers(layers) => results.layers = layers,
                Event::Shapes(shapes) => results.shapes = shapes,
                Event::Running(running) => results.running = Some(running),
                Event::Picture(new) => {
                    results.moment = new.moment.clone();
                    results.running.take_if(|_| transport.watch.is_some());
                    if let Some(moment) = new.moment.as_ref().filter(|_| number == self.number) {
                        transport.pending = None;
                        transport.watch.iter_mut().for_each(|watch| watch.playing &= moment.step < moment.length);
                    }
                    (picture, results.surroundings, results.detail_fault) = (Some(new), None, None);
                }
                Event::Surroundings(dressing, details) => results.surroundings = Some((dressing, details)),
                Event::DetailFault(cause) => results.detail_fault = Some(cause),
                Event::Planet(scene) => (results.planet, results.running) = (Some(scene), None),
                Event::Thumbnail(name, image, extremes) => {
                    results.extremes.insert(name.clone(), extremes);
                    results
                        .thumbnails
                        .insert(name.clone(), context.load_texture(name, image, egui::TextureOptions::LINEAR));
                }
                Event::Guide(guide) => {
                    let images = |guide: &Option<Arc<Guide>>| match guide {
                        Some(guide) => [guide.photo.clone(), guide.picture.as_ref().map(|(image, _)| image.clone())],
                        None => [None, None],
                    };
                    let textures = [&mut results.photo_texture, &mut results.guide_texture];
                    for ((new, old), texture) in images(&guide).into_iter().zip(images(&results.guide)).zip(textures) {
                        if new.as_ref().map(Arc::as_ptr) != old.as_ref().map(Arc::as_ptr) {
                            *texture =
                                new.map(|image| context.load_texture("guide", image, egui::TextureOptions::LINEAR));
                        }
                    }
                    results.guide = guide;
                }
                Event::Survey(survey) => {
                    let texture = |survey: &Survey| {
                        context.load_texture("survey", survey.picture.clone(), egui::TextureOptions::LINEAR)
                    };
                    results.survey = survey.map(|survey| (Survey::clone(&survey), texture(&survey)));
                }
                Event::Layouts(layouts) => results.layouts = layouts.map(|layouts| layouts.upload(context)),
                Event::Seed(seed, image) if number == self.number => {
                    results.seeds.insert(seed, context.load_texture("seed", image, egui::TextureOptions::LINEAR));
                }
                Event::Seed(..) => {}
                Event::Times(times) => results.milliseconds.extend(times),
                Event::Done => (results.running, results.is_busy) = (None, number < self.number),
            }
        }
        picture
    }

    /// Requests the output that `model` shows, unless it has been requested already.
    pub fn request(
        &mut self,
        context: &egui::Context,
        model: &mut Model,
        Wanted { with_before, cells, region, quality, flight, windows }: Wanted,
    ) {
        let mut request = Request {
            revision: self.number + 1,
            selected: model.only_selected().map(str::to_owned),
            document: self.first_number,
            graph: model.graph(),
            shown: model.shown().map(str::to_owned),
            watch: model.watch(),
            seeds: model
                .seeds
                .iter()
                .flat_map(|seeds| seeds.offered().map(|seed| (seed, seeds.pick(model, seed))))
                .collect(),
            seeds_of: model.seeds.clone(),
            with_before,
            cells,
            region,
            quality,
            flight,
            windows,
        };
        if self
            .asked
            .as_ref()
            .is_some_and(|asked| (&asked.seeds_of, &asked.shown) != (&request.seeds_of, &request.shown))
        {
            model.results.seeds.clear();
        }
        let mut mailbox = self.shared.mailbox();
        let alike = self.asked.take().filter(|asked| asked.has_same_results(&request));
        request.revision = alike.as_ref().map_or(request.revision, |asked| asked.revision);
        self.asked = Some(request.clone());
        let has_moved = alike.as_ref().is_some_and(|asked| asked.flight != flight || asked.windows != request.windows);
        let is_new = alike.is_none_or(|asked| !asked.shows_the_same(&request));
        if is_new || has_moved {
            mailbox.is_urgent = is_new || (mailbox.is_urgent && mailbox.next.is_some());
            self.number += 1;
            (mailbox.next, model.results.is_busy) = (Some((self.number, request)), true);
            self.shared.posted.notify_one();
            context.request_repaint();
        }
        if mailbox.next.is_some() && mailbox.is_urgent {
            let protection = mailbox.protected_until.and_then(|until| until.checked_duration_since(Instant::now()));
            match protection.filter(|_| model.document.in_gesture() && context.input(|input| input.pointer.any_down()))
            {
                Some(left) => context.request_repaint_after(left),
                None => mailbox.control.cancel(),
            }
        }
    }
}

impl Drop for Preview {
    fn drop(&mut self) {
        let mut mailbox = self.shared.mailbox();
        mailbox.closed = true;
        mailbox.control.cancel();
        drop(mailbox);
        self.shared.posted.notify_one();
        self.worker.take().map(JoinHandle::join);
    }
}
