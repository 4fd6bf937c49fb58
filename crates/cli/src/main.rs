fn main() -> std::process::ExitCode {
    transom_cli::run(std::env::args_os()).into()
}
