//! The thread that evaluates: a coarse picture at once, then finer ones, and the thumbnails.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, PoisonError, mpsc};
use std::time::{Duration, Instant};

use super::guide::Guides;
use super::{Event, Health, Picture, Request, Running, Shared, thumbnail};
use crate::catalog::ParamType;
use crate::graph::{Program, Wire, node_of};
use crate::solvers::{self, Site};
use crate::view::{Plane, Sources, Subject};
use crate::{Control, Engine, Error, Fault, Field, Result, Status, gpu};

/// A first picture that takes longer than this does not keep up with a slider.
const SLOW: Duration = Duration::from_millis(120);
const QUICK: Duration = Duration::from_millis(20);
/// A draft is the quickest picture that there is, so it is given far longer to arrive.
const DRAFT_SHELTER: Duration = Duration::from_secs(3);
/// Previews finer than this level show it on the way.
const MIDDLE_CELLS: u32 = 1024;

pub struct Worker {
    engine: Engine,
    shared: Arc<Shared>,
    events: mpsc::Sender<(u64, Event)>,
    context: egui::Context,
    software: bool,
    was_slow: bool,
    /// The output whose full picture last came so quickly that a coarse one would only flicker.
    quick: Option<String>,
    guides: Guides,
    document: u64,
    /// The faults found in the last revision, some of them only by running it.
    known: Option<(u64, Health)>,
    /// The field in each node's thumbnail. While it is cached, the same result is the same field.
    drawn: HashMap<String, Field>,
}

/// The work on one request.
struct Job<'a> {
    worker: &'a mut Worker,
    number: u64,
    request: &'a Request,
    control: Control,
    health: Health,
    milliseconds: HashMap<String, f64>,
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
            events,
            context,
            software,
            was_slow: false,
            quick: None,
            guides: Guides::default(),
            document: 0,
            known: None,
            drawn: HashMap::new(),
        }
    }

    pub fn run(mut self) {
        while let Some((number, request, control)) = self.next() {
            if std::mem::replace(&mut self.document, request.document) != request.document {
                self.drawn.clear();
            }
            let (events, context) = (self.events.clone(), self.context.clone());
            // On a software adapter each frame takes time from the work itself.
            let interval = Duration::from_millis(if self.software { 400 } else { 50 });
            let control = control.on_progress(move |progress| {
                let running = Running {
                    node: progress.node.to_owned(),
                    resolution: progress.resolution,
                    fraction: progress.fraction,
                };
                let _ = events.send((number, Event::Running(running)));
                context.request_repaint_after(interval);
            });
            let mut job = Job {
                worker: &mut self,
                number,
                request: &request,
                control,
                health: Health::default(),
                milliseconds: HashMap::new(),
            };
            if catch_unwind(AssertUnwindSafe(|| job.serve())).is_err() {
                let _ = job
                    .note::<()>(Err(
                        Fault::new("the preview failed through a fault in Cuesta; the graph is safe").into()
                    ));
            }
            job.send(Event::Done);
            self.known = Some((request.revision, job.health));
        }
    }

    fn next(&self) -> Option<(u64, Request, Control)> {
        let waited =
            self.shared.posted.wait_while(self.shared.mailbox(), |mailbox| mailbox.next.is_none() && !mailbox.closed);
        let mut mailbox = waited.unwrap_or_else(PoisonError::into_inner);
        let (number, request) = mailbox.next.take().filter(|_| !mailbox.closed)?;
        (mailbox.control, mailbox.sheltered_until) = (Control::default(), Some(Instant::now() + SLOW));
        Some((number, request, mailbox.control.clone()))
    }
}

impl Job<'_> {
    fn send(&self, event: Event) {
        let _ = self.worker.events.send((self.number, event));
        self.worker.context.request_repaint();
    }

    /// Passes on a cancellation. Any other error stops the nodes that it names, and gives nothing.
    fn note<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Ok(value) => return Ok(Some(value)),
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(error) => self.health.add(&self.request.graph, error.into_faults()),
        }
        self.worker.drawn.retain(|name, _| self.health.can_run(name));
        self.send(Event::Checked(self.health.clone()));
        Ok(None)
    }

    /// Ends the shelter of a first picture, and gives way if a request has come meanwhile.
    fn give_way(&self) -> Result<()> {
        let mut mailbox = self.worker.shared.mailbox();
        mailbox.sheltered_until = None;
        if mailbox.next.is_some() { Err(Error::Cancelled) } else { Ok(()) }
    }

    fn serve(&mut self) -> Result<()> {
        let program = self.request.graph.diagnosed();
        let known = self.worker.known.take().filter(|(revision, _)| *revision == self.request.revision);
        self.health = known.map_or_else(|| Health::of(&self.request.graph, &program), |(_, health)| health);
        self.worker.drawn.retain(|name, _| self.health.can_run(name));
        self.send(Event::Checked(self.health.clone()));
        let (software, cells) = (self.worker.software, self.request.cells);
        let coarse = cells.min(if software { 64 } else { 256 });
        let shown = self.request.shown.as_deref().filter(|shown| self.health.can_run(node_of(shown)));
        let mut sources = shown.and_then(|shown| Sources::named(&program, shown).ok());
        let (draft, mut levels) = (program.draft(coarse), vec![cells]);

        // A brush finishes each dab at full size, since only the dab is computed.
        let is_brush = sources.is_some_and(|sources| {
            program.nodes[sources.shown.node].kind.params.iter().any(|param| param.param_type == ParamType::Strokes)
        });
        let is_quick = self.worker.quick.take().is_some_and(|quick| Some(&quick) == self.request.shown.as_ref());
        if let Some(first) =
            sources.filter(|sources| is_quick || (is_brush && !self.simulates(&program, sources.shown, cells)))
        {
            self.worker.shared.mailbox().sheltered_until =
                Some(Instant::now() + if is_brush { DRAFT_SHELTER } else { SLOW });
            self.full_picture(&program, first)?;
            sources = None;
        }
        if let Some(first) = sources.filter(|sources| !self.worker.engine.holds(&program, sources.shown, cells)) {
            let started = Instant::now();
            let drawn = if (software || self.worker.was_slow) && self.simulates(&program, first.shown, cells) {
                self.worker.shared.mailbox().sheltered_until = Some(started + DRAFT_SHELTER);
                self.picture(&draft, first, coarse, true)
            } else if coarse < cells {
                self.picture(&program, first, if software { cells.min(128) } else { coarse }, false)
            } else {
                Ok(true)
            };
            self.worker.was_slow = started.elapsed() > SLOW;
            sources = drawn?.then_some(first);
            levels.splice(..0, (cells > MIDDLE_CELLS).then_some(MIDDLE_CELLS));
        }
        self.give_way()?;
        let guide = self.request.selected.as_ref().and_then(|node| self.worker.guides.of(&program, node));
        self.send(Event::Guide(guide));
        // A real GPU refines at once. A software one takes seconds, so its thumbnails are drafts and come first.
        if software {
            self.give_way()?;
            self.thumbnails(&draft, coarse)?;
        }
        for level in levels {
            let Some(wanted) = sources.filter(|sources| self.health.can_run(&program.nodes[sources.shown.node].name))
            else {
                break;
            };
            if level > coarse {
                self.give_way()?;
            }
            let drawn = if level == cells {
                self.full_picture(&program, wanted)
            } else {
                self.picture(&program, wanted, level, false)
            };
            sources = drawn?.then_some(wanted);
        }
        if !software {
            self.give_way()?;
            self.thumbnails(&program, cells.min(128))?;
        }
        Ok(())
    }

    fn full_picture(&mut self, program: &Program, sources: Sources) -> Result<bool> {
        let (started, drawn) = (Instant::now(), self.picture(program, sources, self.request.cells, false)?);
        // A picture from the cache says nothing of how long a change takes.
        let simulated = self.simulates_at_all(program, sources.shown);
        self.worker.quick = self
            .request
            .shown
            .clone()
            .filter(|_| started.elapsed() < QUICK && !simulated && !self.milliseconds.is_empty());
        Ok(drawn)
    }

    fn simulates_at_all(&self, program: &Program, wire: Wire) -> bool {
        let mut feeding = program.nodes.iter().zip(program.upstream_of([wire.node])).filter(|(_, used)| *used);
        feeding.any(|(node, _)| solvers::for_node(node).own_lattice(Site { world: &program.world, node }).is_some())
    }

    /// Whether a simulation has to run for `wire`.
    fn simulates(&mut self, program: &Program, wire: Wire, cells: u32) -> bool {
        let used = program.upstream_of([wire.node]);
        program.nodes.iter().enumerate().filter(|(index, _)| used[*index]).any(|(index, node)| {
            let output = if index == wire.node { wire.output } else { 0 };
            solvers::for_node(node).own_lattice(Site { world: &program.world, node }).is_some()
                && !self.worker.engine.holds(program, Wire { node: index, output }, cells)
        })
    }

    /// Sends a picture, and says whether it could be made.
    fn picture(&mut self, program: &Program, sources: Sources, cells: u32, is_draft: bool) -> Result<bool> {
        let subject = Subject::evaluate(&mut self.worker.engine, program, sources, cells, &self.control);
        let Some(subject) = self.note(subject)? else { return Ok(false) };
        let ran = if is_draft { Vec::new() } else { self.ran() };
        let input =
            program.nodes[sources.shown.node].inputs.iter().flatten().next().filter(|_| self.request.with_before);
        let before = input.map(|input| {
            Subject::evaluate(&mut self.worker.engine, program, Sources::of(program, *input), cells, &self.control)
        });
        let before = self.note(before.transpose())?.flatten().map(Arc::new);
        self.send(Event::Picture(Picture {
            subject: Arc::new(subject),
            before,
            is_coarse: is_draft || cells < self.request.cells,
        }));
        ran.into_iter().for_each(|(name, ms)| *self.milliseconds.entry(name).or_default() += ms);
        self.send(Event::Times(self.milliseconds.clone()));
        Ok(true)
    }

    /// The name and time of each step that the last evaluation ran.
    fn ran(&self) -> Vec<(String, f64)> {
        let rows = self.worker.engine.report().nodes.iter().filter(|row| row.status == Status::Ran);
        rows.map(|row| (row.name.clone(), row.gpu_ms)).collect()
    }

    fn thumbnails(&mut self, program: &Program, cells: u32) -> Result<()> {
        // Each failure stops at least one more node, and what ran before it is cached.
        let (targets, outputs) = loop {
            let sound = program.nodes.iter().enumerate().filter(|(_, node)| self.health.can_run(&node.name));
            let wire = |(index, node): (usize, &crate::graph::Resolved)| {
                Some((
                    node.name.clone(),
                    if node.kind.is_export() { node.inputs[0]? } else { Wire { node: index, output: 0 } },
                ))
            };
            let targets: Vec<_> = sound.filter_map(wire).collect();
            if targets.is_empty() {
                return Ok(());
            }
            let grids: Vec<_> = targets.iter().map(|(_, wire)| (*wire, program.world.whole(cells))).collect();
            let outputs = self.worker.engine.run(program, &grids, &self.control);
            if let Some(outputs) = self.note(outputs)? {
                break (targets, outputs);
            }
        };
        // What feeds the view is timed at the view's size.
        let graph = &self.request.graph;
        let (timed, mut times) = (graph.upstream(self.request.shown.as_deref().map(node_of)), HashMap::new());
        self.ran()
            .into_iter()
            .filter(|(name, _)| cells == self.request.cells || !timed.contains(name.as_str()))
            .for_each(|(name, ms)| *times.entry(name).or_default() += ms);
        self.send(Event::Times(times));
        for ((name, wire), fields) in targets.into_iter().zip(outputs) {
            if self.worker.drawn.get(&name).is_some_and(|drawn| drawn.is(&fields[0])) {
                continue;
            }
            let planes =
                fields.into_iter().map(|field| Plane::read(&mut self.worker.engine, field, &self.control)).collect();
            let Some::<Vec<_>>(planes) = self.note(planes)? else { break };
            self.send(Event::Thumbnail(
                name.clone(),
                thumbnail::draw(&planes, program.port_type(wire), &program.world),
                planes[0].extremes,
            ));
            self.worker.drawn.insert(name, planes[0].field.clone());
        }
        Ok(())
    }
}
