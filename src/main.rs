//! The `conebench` program.

fn main() -> std::process::ExitCode {
    conebench::cli::main(conebench::Registry::standard())
}
