//! The `cuesta` program.

fn main() -> std::process::ExitCode {
    // Outside a desktop, Mesa's device-ordering layer prints errors about Wayland that mean nothing here.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread exists yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    let program = std::env::current_exe().map_or("cuesta".into(), Into::into);
    cuesta::__main(&Vec::from_iter([program].into_iter().chain(std::env::args_os().skip(1)))).into()
}
