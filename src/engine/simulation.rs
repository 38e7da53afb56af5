//! A time-stepped node, driven a step at a time by the editor or a game.

use std::borrow::Cow;
use std::fmt;

use super::plan::Step;
use super::{Engine, Evaluation, Policy};
use crate::base::error::unknown;
use crate::gpu::{Buffer, Field, Recorder};
use crate::graph::{Program, Resolved, Wire};
use crate::solvers::stepped::{self, Run, Stepped};
use crate::solvers::{self, NodeContext, Part, journal};
use crate::{Control, Error, Grid, Ledger, Result, Source};

/// A run of `water`, `lava`, `wind`, `snow` or `droplets`, from [`Engine::simulate`].
///
/// Until it is steered, its outputs after `n` steps are those of the node with `steps` set to `n`, bit for
/// bit, however the steps were batched (unless `cell_size` is finer than the build; see `docs/simulations.md`). Only [`Simulation::ledger`], [`Simulation::water_ledger`] and long
/// batches of steps wait for the GPU.
pub struct Simulation {
    /// Holds the node's inputs, and its state since the last change. It computes the outputs from them.
    evaluation: Evaluation<'static>,
    /// The step that a build would run to its end.
    state: Step,
    stepped: &'static Stepped,
    /// The grid of the outputs.
    grid: Grid,
    run: Run,
    /// The buffer that holds the ledgers, and the first word of their record.
    journal: (Buffer, u32),
    /// The error that interrupted a step. After one, the state is meaningless.
    failure: Option<Error>,
}

impl Simulation {
    pub(super) fn start(
        engine: &mut Engine,
        program: &Program,
        index: usize,
        grid: Grid,
        control: &Control,
    ) -> Result<Self> {
        let node = &program.nodes[index];
        let context = NodeContext::new(&program.world, node);
        let not_stepped =
            "only a time-stepped node, such as water or lava, runs in steps, and not while it is bypassed";
        let stepped = stepped::of(node).ok_or_else(|| node.place.with_message(not_stepped))?;
        let state = Step { node: index, part: Part::State, grid: stepped.grid(context), is_stored: false };

        let parts = (0..node.kind.outputs.len()).map(|output| (Part::Output(output), grid));
        let unheld =
            solvers::needs(context, Part::Output(0), grid).into_iter().filter(|need| need.part == Part::Unheld);
        let parts = parts.chain(unheld.map(|need| (need.part, need.grid)));
        let needs =
            parts.chain([(state.part, state.grid)]).flat_map(|(part, grid)| solvers::needs(context, part, grid));
        let inputs: Vec<_> = needs.filter_map(|need| Some((node.inputs[need.input?]?, need.grid))).collect();
        let fields = engine.run(program, &inputs, control)?;
        let own_wire = Wire { node: index, output: 0 };
        let mut evaluation = Evaluation::new(engine, Cow::Owned(program.clone()), [own_wire], Policy::LIVE)?;
        for ((wire, grid), fields) in inputs.into_iter().zip(fields) {
            evaluation.hold(&Step::output(&program.world, wire, grid), fields);
        }
        let (run, journal) = evaluation.with_job(engine, control, state, |job| {
            Ok((stepped.start(job)?, (job.journal.0.clone(), job.journal.1)))
        })?;
        Ok(Self { evaluation, state, stepped, grid, run, journal, failure: None })
    }

    fn context(&self) -> NodeContext<'_> {
        self.state.context(self.evaluation.program())
    }

    fn node(&self) -> &Resolved {
        self.context().node
    }

    /// The steps taken so far.
    pub fn steps(&self) -> u32 {
        self.run.steps
    }

    /// The number of steps in the node's whole run. The simulation can be stepped further.
    pub fn length(&self) -> u32 {
        self.stepped.length(self.context())
    }

    /// The step at which a build stops.
    pub(crate) fn end(&self) -> u32 {
        self.stepped.end(self.context())
    }

    /// The simulated seconds in a step of `water` or `lava`. The other kinds keep no clock.
    pub fn step_seconds(&self) -> Option<f64> {
        self.stepped.pace(self.context()).map(|pace| pace.step_s())
    }

    /// Takes `count` steps on the engine that made this simulation.
    pub fn step(&mut self, engine: &mut Engine, count: u32) -> Result<()> {
        self.change(engine, |gpu, run| (0..count).try_for_each(|_| run.step(gpu)))
    }

    /// Steps until step `goal`, reporting progress to `control`. After a cancellation it can be called again.
    pub fn catch_up(&mut self, engine: &mut Engine, goal: u32, control: &Control) -> Result<()> {
        let (node, resolution) = (self.node().name.clone(), self.state.grid.resolution());
        self.change(engine, |gpu, run| {
            while run.steps < goal && control.check().is_ok() {
                run.step(gpu)?;
                if run.steps % (goal / 100).max(1) == 0 {
                    control.report(&crate::Progress {
                        node: &node,
                        resolution,
                        fraction: run.steps as f32 / goal as f32,
                    });
                }
            }
            Ok(())
        })?;
        control.check()
    }

    /// Raises a round hill by `metres` at its centre, or digs a pit if that is negative. `centre` is in
    /// metres east and north of the world's centre.
    pub fn raise(&mut self, engine: &mut Engine, centre: [f64; 2], radius: f64, metres: f64) -> Result<()> {
        if !(centre.iter().chain([&radius, &metres]).all(|number| number.abs() <= 1e12) && radius >= 1e-9) {
            return Err(self.fault("to raise or dig, the centre and height must be finite, and the radius above 0"));
        }
        if self.stepped.patch(self.context()).is_some() {
            return Err(self.fault("the world is too large to simulate whole, so its ground cannot be raised or dug"));
        }
        self.change(engine, |gpu, run| run.raise(gpu, centre, radius, metres))
    }

    /// The graph's springs or vents, and those added since.
    pub fn sources(&self) -> &[Source] {
        &self.run.sources
    }

    /// Opens a spring of `water` or a vent of `lava`, which flows steadily until it is removed.
    pub fn add_source(&mut self, source: Source) -> Result<()> {
        let pace = self.stepped.pace(self.context());
        let pace = pace.ok_or_else(|| self.fault("only water and lava have sources"))?;
        let all = Source::list_value(&[self.sources(), std::slice::from_ref(&source)].concat());
        Source::list(&all).and_then(|_| pace.check(&source)).map_err(|reason| self.fault(reason))?;
        self.run.sources.push(source);
        Ok(())
    }

    /// Closes a source that equals `source`, and says whether there was one.
    pub fn remove_source(&mut self, source: &Source) -> bool {
        let found = self.sources().iter().position(|known| known == source);
        found.map(|index| self.run.sources.remove(index)).is_some()
    }

    /// Replaces all the sources. The caller has checked the new ones.
    #[cfg(feature = "editor")]
    pub(crate) fn steer(&mut self, sources: Vec<Source>) {
        self.run.sources = sources;
    }

    /// One of the node's outputs as it is now, at the world's resolution. Later steps leave it unchanged.
    pub fn field(&mut self, engine: &mut Engine, output: &str) -> Result<Field> {
        let names = || self.node().kind.outputs.iter().map(|output| &output.name);
        let output =
            names().position(|name| name == output).ok_or_else(|| self.fault(unknown("output", output, names())))?;
        self.check_usable(engine)?;
        if !self.evaluation.is_held(&self.state) {
            let fields = self.record(engine, |gpu, run| run.state(gpu))?;
            self.evaluation.hold(&self.state, fields);
        }
        let (target, mut planes) = ((Wire { node: self.state.node, output }, self.grid), Vec::new());
        self.evaluation.ask(&[vec![target]]).resume(engine, &Control::default(), &mut |_, _, fields| {
            planes = fields;
            Ok(())
        })?;
        Ok(planes.swap_remove(0))
    }

    /// The account of the ground so far: rock, soil, sand, snow and lava, with all that is on the move.
    pub fn ledger(&mut self, engine: &mut Engine) -> Result<Ledger> {
        self.ledgers(engine)?[0].ok_or_else(|| self.fault("the GPU kept no ledger"))
    }

    /// The account of the water so far, if the node is `water`.
    pub fn water_ledger(&mut self, engine: &mut Engine) -> Result<Option<Ledger>> {
        Ok(self.ledgers(engine)?[1])
    }

    fn ledgers(&mut self, engine: &mut Engine) -> Result<journal::Ledgers> {
        let (buffer, first_word) = self.journal.clone();
        let words = self.record(engine, |gpu, run| {
            run.count(gpu, journal::AFTER)?;
            gpu.read_words(&buffer)
        })?;
        Ok(journal::ledgers(&words[first_word as usize..], self.context().world.cell_m(self.state.grid.cells)))
    }

    fn change(
        &mut self,
        engine: &mut Engine,
        work: impl FnOnce(&mut Recorder<'_>, &mut Run) -> Result<()>,
    ) -> Result<()> {
        self.evaluation.release(&self.state);
        self.record(engine, work)
    }

    fn check_usable(&self, engine: &Engine) -> Result<()> {
        if !engine.gpu.pool.owns_buffer(&self.journal.0) {
            return Err(Error::Gpu("this simulation was made by another engine".to_owned()));
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// Sends `work` to the GPU without waiting for it. If it fails, every later call fails too.
    fn record<T>(
        &mut self,
        engine: &mut Engine,
        work: impl FnOnce(&mut Recorder<'_>, &mut Run) -> Result<T>,
    ) -> Result<T> {
        self.check_usable(engine)?;
        let sent = engine
            .record(&Control::default(), |gpu| work(gpu, &mut self.run).and_then(|value| gpu.submit().map(|()| value)));
        sent.map_err(|error| error.at(&self.node().place)).inspect_err(|error| self.failure = Some(error.clone()))
    }

    fn fault(&self, message: impl Into<String>) -> Error {
        self.node().place.with_message(message).into()
    }
}

impl fmt::Debug for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = f.debug_struct("Simulation");
        shown.field("node", &self.node().name).field("steps", &self.steps()).finish_non_exhaustive()
    }
}
