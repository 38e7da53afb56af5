//! The whole check of a graph: its document, its users' shaders, its simulations, the files that it reads, and its exports.

use std::collections::HashSet;

use super::{Common, Tile, paths, plan, tiled};
use crate::graph::{Program, Resolved};
use crate::solvers::{Site, stepped};
use crate::{Error, Graph, Result, solvers};

/// Plans an export as a build would. Its last tile is as large as any.
fn check_export(program: &Program, node: &Resolved, tiles: Option<[u32; 2]>) -> Result<()> {
    let tile = tiles.filter(|_| tiled::is_tiled(node)).and_then(|count| Tile::all(count).last()).unwrap_or(Tile::WHOLE);
    let common = Common::default();
    plan(program, node, tile, &common)?.is_spooled(&program.world).map(drop)
}

impl Graph {
    /// Lists every fault that can be found without a GPU: unknown names, wrong types, values out
    /// of range, cycles, missing or damaged files, broken shaders, and exports that clash or pass a limit.
    pub fn check(&self) -> Result<()> {
        self.check_for(None)
    }

    /// The same for a build in so many `tiles`, whose exports may be larger.
    pub(crate) fn check_for(&self, tiles: Option<[u32; 2]>) -> Result<()> {
        let mut program = self.diagnosed();
        let mut faults = std::mem::take(&mut program.faults);
        let is_sound =
            |node: &&Resolved| faults.iter().all(|fault| fault.node.is_some() && fault.node != node.place.node);
        let sites = program.nodes.iter().filter(is_sound).map(|node| Site { world: &program.world, node });
        let damaged: Vec<_> =
            sites.filter_map(|site| solvers::check_files(site).err()).flat_map(Error::into_faults).collect();
        faults.extend(damaged);
        Error::unless(faults, ())?;
        paths::Label::default().apply(self, &mut program)?;
        if tiles.is_some() {
            program.world.check_can_be_tiled()?;
        }
        let exports = program.nodes.iter().filter(|node| node.is_written());
        let faults = exports.filter_map(|node| check_export(&program, node, tiles).err()).flat_map(Error::into_faults);
        Error::unless(faults.collect(), ())
    }

    /// The program, unless it has a fault that shows without decoding a file. A build finds the others as it goes.
    pub(crate) fn checked(&self) -> Result<Program> {
        let mut program = self.diagnosed();
        Error::unless(std::mem::take(&mut program.faults), program)
    }

    /// The program with all its faults. Nodes that depend on none of them can still be run.
    pub(crate) fn diagnosed(&self) -> Program {
        let mut program = self.resolve();
        let mut faults = std::mem::take(&mut program.faults);
        let world_is_sound = faults.iter().all(|fault| fault.node.is_some() || fault.parameter.is_some());
        let mut compiled = HashSet::new();
        for node in program.nodes.iter().filter(|node| !node.bypassed && compiled.insert(node.kind.hash)) {
            faults.extend(solvers::check_shader(node).err().into_iter().flat_map(Error::into_faults));
        }
        for site in program.nodes.iter().map(|node| Site { world: &program.world, node }).filter(|_| world_is_sound) {
            match solvers::planet_fault(site) {
                Some(fault) => faults.push(fault),
                None => faults.extend(stepped::of(site.node).into_iter().flat_map(|stepped| stepped.faults(site))),
            }
        }
        faults.extend(paths::check(&program));
        Program { faults, ..program }
    }
}
