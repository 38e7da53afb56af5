//! `cuesta-editor`: the editor for a desktop's shortcuts and file types. On Windows it opens no console.

#![windows_subsystem = "windows"]

fn main() -> std::process::ExitCode {
    cuesta::__editor_main(std::env::args_os().nth(1).as_deref().map(std::path::Path::new)).into()
}
