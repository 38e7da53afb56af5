//! The `cuesta` program.

fn main() -> std::process::ExitCode {
    cuesta::__main()
}
