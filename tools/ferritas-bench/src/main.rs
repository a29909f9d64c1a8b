//! Times ferritas beside its peers. All that does not depend on ferritas is in the `peers` crate,
//! so that a change to ferritas rebuilds only this one.

mod baselines;
mod frames;
mod library;
mod packing;
mod places;
mod plain;
mod prefabs;
mod reactive;
mod rewind;
mod size;
mod trees;
mod whole_state;
mod world;

use std::process::ExitCode;

use ferritas_bench_peers::{CountingAllocator, Library, cli, libraries, workloads};

use library::Ferritas;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

fn main() -> ExitCode {
    let ours = [false, true].map(|portable| Box::new(Ferritas { portable }) as Box<dyn Library>);
    let libraries: Vec<_> = ours.into_iter().chain(libraries::all()).collect();
    let mut workloads = workloads::all();
    workloads.extend(baselines::all());
    workloads.extend(frames::all());
    workloads.extend(rewind::all());
    workloads.extend(size::all());
    workloads.extend(trees::all());
    workloads.extend(prefabs::all());
    workloads.extend(places::all());
    cli::main(&workloads, &libraries)
}
