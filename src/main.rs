//! The `byline` command.

/// glibc's allocator does not reuse the aligned buffers that zlib takes for each git object, so its heap grows with them.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // In milliseconds. Freed pages otherwise stay for a second, which adds a fifth to the peak of a large run.
    // With no delay at all, every run is a tenth slower.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 5);
    byline::run()
}
