//! Times ferritas beside its peers. All that does not depend on ferritas is in the `peers` crate,
//! so that a change to ferritas rebuilds only this one.

use std::process::ExitCode;

use ferritas_bench_peers::{CountingAllocator, cli, libraries, workloads};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

fn main() -> ExitCode {
    cli::main(&workloads::all(), &libraries::all())
}
