//! Times ferritas beside its peers. All that does not depend on ferritas is in the `peers` crate,
//! so that a change to ferritas rebuilds only this one.

mod baselines;
mod frames;
mod library;
mod places;
mod plain;
mod prefabs;
mod reactive;
mod rewind;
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
    let groups = [
        workloads::all(),
        baselines::all().into(),
        frames::all(),
        rewind::all().into(),
        trees::all().into(),
        prefabs::all().into(),
        places::all().into(),
    ];
    let workloads: Vec<_> = groups.into_iter().flatten().collect();
    cli::main(&workloads, &libraries)
}
