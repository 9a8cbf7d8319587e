//! The `conebench` program.

fn main() -> std::process::ExitCode {
    #[cfg(target_os = "linux")]
    restart_without_display_probing();
    conebench::cli::main(conebench::Registry::standard())
}

/// Mesa's device-selection layer looks for a display, and prints errors on a machine that has none.
/// Only the environment turns it off, and a process cannot safely change its own.
#[cfg(target_os = "linux")]
fn restart_without_display_probing() {
    use std::os::unix::process::CommandExt;

    let is_unset = |name: &str| std::env::var_os(name).is_none();
    if is_unset("XDG_RUNTIME_DIR")
        && is_unset("NODEVICE_SELECT")
        && let Ok(program) = std::env::current_exe()
    {
        // It returns only on failure, and then the errors are merely printed.
        _ = std::process::Command::new(program)
            .args(std::env::args_os().skip(1))
            .env("NODEVICE_SELECT", "1")
            .exec();
    }
}
