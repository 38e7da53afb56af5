//! The preview's worker thread. It computes a coarse picture at once, then finer ones and the thumbnails.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, PoisonError, mpsc};
use std::time::{Duration, Instant};

use super::flight::PlanetPreview;
use super::guide::Guides;
use super::playback::{self, Playback};
use super::surroundings::Surroundings;
use super::{Event, Health, LayerUses, Picture, Request, Running, Shared};
use crate::capture::Sources;
use crate::catalog::ParamType;
use crate::editor::transport::Moment;
use crate::graph::{Program, Wire, node_of};
use crate::solvers::{self, NodeContext, stepped};
use crate::view::{Quality, Subject};
use crate::{Control, Engine, Error, Fault, Field, Result, Status, gpu};

/// A first picture that takes longer than this does not keep up with a slider, so the next change gets a draft.
const SLOW: Duration = Duration::from_millis(70);
/// A drag waits this long for any first picture before cancelling it.
const PROTECTION: Duration = Duration::from_millis(120);
/// A full picture that takes less than this needs no coarse one before it.
const QUICK: Duration = Duration::from_millis(20);
/// A draft or a brush dab is the quickest picture possible, so a drag waits this long before cancelling it.
pub const LONG_PROTECTION: Duration = Duration::from_secs(3);
const DRAFT_CELLS: u32 = 128;
/// A preview that is finer than this level shows this level first.
const MIDDLE_CELLS: u32 = 1024;

pub struct Worker {
    pub engine: Engine,
    pub(super) shared: Arc<Shared>,
    pub playback: Playback,
    pub planet_preview: Option<PlanetPreview>,
    pub surroundings: Option<Surroundings>,
    /// The last request, if all its pictures were sent.
    finished: Option<Request>,
    events: mpsc::Sender<(u64, Event)>,
    context: egui::Context,
    pub software: bool,
    was_slow: bool,
    /// The output whose full picture last came so quickly that a coarse one would only flicker.
    quick: Option<String>,
    guides: Guides,
    document: u64,
    /// The faults found in the last revision, some of them only by running it.
    last_health: Option<(u64, Health)>,
    /// The field behind each node's thumbnail. If the cache returns the same field, the thumbnail need not be redrawn.
    pub drawn: HashMap<String, Field>,
}

/// The work on one request.
pub(super) struct Job<'a> {
    pub worker: &'a mut Worker,
    number: u64,
    pub request: &'a Request,
    pub control: Control,
    pub health: Health,
    milliseconds: HashMap<String, f64>,
    /// If the shown node is time-stepped, the step at which a build stops it.
    built_moment: Option<Moment>,
    /// The picture at the preview's full resolution, once it has been sent.
    full: Option<Arc<Subject>>,
}

impl Worker {
    pub fn new(
        engine: Engine,
        shared: Arc<Shared>,
        events: mpsc::Sender<(u64, Event)>,
        context: egui::Context,
    ) -> Self {
        let software = gpu::is_software(engine.adapter());
        Self {
            engine,
            shared,
            playback: Playback::default(),
            planet_preview: None,
            surroundings: None,
            finished: None,
            events,
            context,
            software,
            was_slow: false,
            quick: None,
            guides: Guides::default(),
            document: 0,
            last_health: None,
            drawn: HashMap::new(),
        }
    }

    pub fn run(mut self) {
        while let Some((number, request, control)) = self.next() {
            if std::mem::replace(&mut self.document, request.document) != request.document {
                self.drawn.clear();
            }
            self.planet_preview.take_if(|_| request.flight.is_none());
            if request.watch.is_none() {
                self.playback = Playback::default();
            }
            let (events, context, shared) = (self.events.clone(), self.context.clone(), self.shared.clone());
            // On a software adapter each frame takes time from the work itself.
            let interval = Duration::from_millis(if self.software { 400 } else { 50 });
            let control = control.on_progress(move |progress| {
                let running = Running {
                    node: outermost(progress.node).to_owned(),
                    resolution: progress.resolution,
                    fraction: progress.fraction,
                };
                let _ = events.send((number, Event::Running(running)));
                // Asking for a frame waits while egui is busy with one, so each frame is asked for only once.
                let was_asked = std::mem::replace(&mut shared.mailbox().has_unseen_progress, true);
                if !was_asked {
                    context.request_repaint_after(interval);
                }
            });
            let mut job = Job {
                worker: &mut self,
                number,
                request: &request,
                control,
                health: Health::default(),
                milliseconds: HashMap::new(),
                built_moment: None,
                full: None,
            };
            if catch_unwind(AssertUnwindSafe(|| job.handle_request())).is_err() {
                let _ = job.record_faults::<()>(Err(Fault::new(
                    "the preview failed because of a bug in Cuesta; the graph is safe",
                )
                .into()));
            }
            *job.worker.shared.handover.lock().unwrap_or_else(PoisonError::into_inner) = job.worker.engine.handover();
            job.send(Event::Done);
            self.last_health = Some((request.revision, job.health));
        }
    }

    fn next(&self) -> Option<(u64, Request, Control)> {
        let waited =
            self.shared.posted.wait_while(self.shared.mailbox(), |mailbox| mailbox.next.is_none() && !mailbox.closed);
        let mut mailbox = waited.unwrap_or_else(PoisonError::into_inner);
        let (number, request) = mailbox.next.take().filter(|_| !mailbox.closed)?;
        (mailbox.control, mailbox.protected_until) = (Control::default(), Some(Instant::now() + PROTECTION));
        Some((number, request, mailbox.control.clone()))
    }
}

/// The node of the graph that contains the node `name`, which may be inside a recipe.
pub fn outermost(name: &str) -> &str {
    name.split('/').next().unwrap_or(name)
}

/// The simulations that `wire` depends on.
fn simulations(program: &Program, wire: Wire) -> impl Iterator<Item = usize> {
    let used = program.upstream_of([program.real(wire).node]);
    let context = |node: usize| NodeContext::new(&program.world, &program.nodes[node]);
    (0..used.len())
        .filter(move |&node| used[node] && solvers::for_node(context(node).node).own_lattice(context(node)).is_some())
}

impl Job<'_> {
    pub fn send(&self, event: Event) {
        let _ = self.worker.events.send((self.number, event));
        self.worker.context.request_repaint();
    }

    /// Returns a cancellation as an error. Any other error is recorded, stops the nodes that it names, and yields
    /// `None`.
    pub fn record_faults<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Ok(value) => return Ok(Some(value)),
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(error) => self.health.add(&self.request.graph, error.into_faults()),
        }
        self.worker.drawn.retain(|name, _| self.health.can_run(name));
        self.send(Event::Checked(self.health.clone()));
        Ok(None)
    }

    /// Lets the preview be cancelled from now on, and cancels it if another request has come meanwhile.
    pub fn allow_cancel(&self) -> Result<()> {
        let mut mailbox = self.worker.shared.mailbox();
        mailbox.protected_until = None;
        if mailbox.next.is_some() || mailbox.closed { Err(Error::Cancelled) } else { Ok(()) }
    }

    fn handle_request(&mut self) -> Result<()> {
        let mut program = crate::build::diagnosed(&self.request.graph);
        if program.world.is_planet() {
            // On a planet the resolution only sets how finely it is eroded, so the preview's size takes its place.
            program.world.resolution = self.request.cells + 1;
        }
        let known = self.worker.last_health.take().filter(|(revision, _)| *revision == self.request.revision);
        self.health = known.map_or_else(|| Health::of(&self.request.graph, &program), |(_, health)| health);
        let shown = self.request.shown.as_deref().filter(|shown| self.health.can_run(node_of(shown)));
        let sources = shown
            .and_then(|shown| Sources::named(&program, shown).ok())
            .map(|sources| sources.at(self.request.quality));
        self.worker
            .finished
            .take_if(|finished| !finished.shows_the_same(self.request) || self.request.flight.is_some());
        if self.worker.finished.is_none() {
            self.pictures(&program, shown, sources)?;
            self.worker.finished = Some(self.request.clone());
        }
        sources.map_or(Ok(()), |sources| self.refine_around(&program, sources))
    }

    fn pictures(&mut self, program: &Program, shown: Option<&str>, sources: Option<Sources>) -> Result<()> {
        self.worker.drawn.retain(|name, _| self.health.can_run(name));
        self.send(Event::Checked(self.health.clone()));
        self.send(Event::Layers(LayerUses::of(program)));
        self.built_moment = sources.and_then(|sources| playback::moment(program, sources.shown.node, None));
        let levels = match (sources, &self.request.watch) {
            (Some(sources), _) if let Some(flight) = self.request.flight => {
                let planet_preview = self.fly(program, sources, flight);
                self.record_faults(planet_preview).map(|_| Vec::new())?
            }
            (Some(sources), Some(watch)) if stepped::of(&program.nodes[sources.shown.node]).is_some() => {
                let watched = self.watch(program, sources, watch);
                self.record_faults(watched).map(|_| Vec::new())?
            }
            (Some(_), _) if self.request.region.is_some() => vec![self.request.cells],
            (Some(sources), _) => self.first_picture(program, sources)?,
            (None, _) => Vec::new(),
        };
        if !self.worker.software {
            self.shapes(program, sources)?;
        }
        self.allow_cancel()?;
        let guide = self.request.selected.as_ref().and_then(|node| self.worker.guides.of(program, node));
        self.send(Event::Guide(guide));
        let import =
            program.nodes.iter().find(|node| Some(&node.name) == self.request.selected.as_ref() && node.is_import());
        let import = import.map(|node| NodeContext::new(&program.world, node));
        let survey = import.and_then(super::survey::of).map(Box::new);
        self.send(Event::Layouts(import.filter(|_| survey.is_none()).and_then(super::layouts::Layouts::of)));
        self.send(Event::Survey(survey));
        // A real GPU refines at once. A software one takes seconds, so its thumbnails are drafts and come first.
        if self.worker.software {
            self.thumbnails(&program.draft(self.coarse_cells()), self.coarse_cells())?;
        }
        for (cells, sources) in levels.into_iter().zip(sources.into_iter().cycle()) {
            self.allow_cancel()?;
            if self.health.can_run(&program.nodes[sources.shown.node].name) {
                self.picture(program, sources, cells, false)?;
            }
        }
        self.allow_cancel()?;
        if self.worker.software {
            self.shapes(program, sources)?;
        } else {
            self.thumbnails(program, self.request.cells.min(128))?;
        }
        self.allow_cancel()?;
        match self.full.take().zip(sources).filter(|_| self.request.region.is_none()) {
            Some((subject, sources)) => self.dress(program, sources, &subject)?,
            None => self.worker.surroundings = None,
        }
        sources.and(shown).map_or(Ok(()), |shown| self.seeds(shown))
    }

    pub fn coarse_cells(&self) -> u32 {
        self.request.cells.min(if self.worker.software { 64 } else { 256 })
    }

    /// Sends the quickest picture worth showing, and returns the finer levels, in cells, that are still to be shown.
    fn first_picture(&mut self, program: &Program, sources: Sources) -> Result<Vec<u32>> {
        let (cells, software, started) = (self.request.cells, self.worker.software, Instant::now());
        let protect = |job: &Self| job.worker.shared.mailbox().protected_until = Some(started + LONG_PROTECTION);
        let params = &program.nodes[sources.shown.node].kind.params;
        let is_brush = params.iter().any(|param| param.param_type == ParamType::Strokes);
        let was_quick = self.worker.quick.take().is_some_and(|quick| Some(&quick) == self.request.shown.as_ref());
        let finer_than = |first: u32| {
            let finer = [MIDDLE_CELLS].into_iter().filter(|middle| *middle < cells).chain([cells]);
            finer.filter(move |level| *level > first)
        };
        let wants_draft = software || self.worker.was_slow;
        let must_simulate = (is_brush || wants_draft) && self.must_simulate(program, sources.shown);
        let first = if is_brush && !must_simulate {
            // Only the dab is computed, so full size is as quick as any.
            protect(self);
            cells
        } else if was_quick || self.worker.engine.is_cached(program, sources.shown, cells) {
            cells
        } else {
            if wants_draft && must_simulate {
                protect(self);
                let cells = self.coarse_cells().min(DRAFT_CELLS);
                self.picture(&program.draft(cells), sources, cells, true)?;
                if software {
                    return Ok(finer_than(0).collect());
                }
                self.allow_cancel()?;
            }
            cells.min(if software { 128 } else { self.coarse_cells() })
        };
        let started = Instant::now();
        let drawn = self.picture(program, sources, first, false);
        // A picture that was cancelled early says nothing of how long it would have taken.
        self.worker.was_slow = started.elapsed() > SLOW || (self.worker.was_slow && drawn.is_err());
        drawn.map(|()| finer_than(first).collect())
    }

    /// Whether a simulation that `wire` depends on is not cached.
    fn must_simulate(&mut self, program: &Program, wire: Wire) -> bool {
        simulations(program, wire).any(|node| {
            let output = if node == wire.node { wire.output } else { 0 };
            !self.worker.engine.is_cached(program, Wire { node, output }, self.request.cells)
        })
    }

    fn subject(&mut self, program: &Program, sources: Sources, cells: u32) -> Result<Subject> {
        let (engine, control) = (&mut self.worker.engine, &self.control);
        match self.request.region.filter(|_| self.request.watch.is_none()) {
            Some(region) => crate::capture::region(engine, program, sources, region, control),
            None => crate::capture::evaluate(engine, program, sources, cells, control),
        }
    }

    /// Sends a picture, or else the faults that prevent it.
    fn picture(&mut self, program: &Program, sources: Sources, cells: u32, is_draft: bool) -> Result<()> {
        let started = Instant::now();
        // A picture that is about to be replaced can do without the masks of its materials.
        let is_coarse = is_draft || cells < self.request.cells;
        let subject = self.subject(program, if is_coarse { sources.at(Quality::Low) } else { sources }, cells);
        let Some(subject) = self.record_faults(subject)? else { return Ok(()) };
        let ran = if is_draft { Vec::new() } else { self.ran() };
        let before = self.before(program, sources, cells)?;
        let subject = Arc::new(subject);
        self.full = Some(subject.clone()).filter(|_| !is_coarse);
        self.send(Event::Picture(Picture { subject, before, is_coarse, is_draft, moment: self.built_moment.clone() }));
        if self.full.is_some() {
            self.resend_surroundings();
        }
        // A picture that came from the cache, or after a cached simulation, does not show how long a change takes.
        let is_representative =
            cells == self.request.cells && !ran.is_empty() && simulations(program, sources.shown).next().is_none();
        self.worker.quick = self.request.shown.clone().filter(|_| is_representative && started.elapsed() < QUICK);
        self.add_times(ran);
        Ok(())
    }

    pub fn add_times(&mut self, ran: Vec<(String, f64)>) {
        ran.into_iter().for_each(|(name, ms)| *self.milliseconds.entry(name).or_default() += ms);
        self.send(Event::Times(self.milliseconds.clone()));
    }

    /// The shown node's input, if the view wants to compare with it.
    pub fn before(&mut self, program: &Program, sources: Sources, cells: u32) -> Result<Option<Arc<Subject>>> {
        let input =
            program.nodes[sources.shown.node].written.iter().flatten().next().filter(|_| self.request.with_before);
        let before =
            input.map(|input| self.subject(program, Sources::of(program, *input).at(self.request.quality), cells));
        Ok(self.record_faults(before.transpose())?.flatten().map(Arc::new))
    }

    /// The name and time of each step that the last evaluation ran.
    pub fn ran(&self) -> Vec<(String, f64)> {
        let rows = self.worker.engine.report().nodes.iter().filter(|row| row.status == Status::Ran);
        rows.map(|row| (outermost(&row.name).to_owned(), row.gpu_ms)).collect()
    }
}
