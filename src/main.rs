use std::process::ExitCode;

/// Training frees and takes back megabytes at each step, which the system's allocator hands to the
/// kernel and faults in again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    misread::internal::main()
}
