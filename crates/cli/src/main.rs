/// Fits make and drop many large matrices. This allocator keeps them on huge pages and reuses them, where the
/// system's hands each back to the kernel.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    transom_cli::run(std::env::args_os()).into()
}
