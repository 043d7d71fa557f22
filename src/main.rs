//! The `byline` command.

/// glibc's allocator does not reuse the aligned buffers that zlib takes for each git object, so its heap grows with them.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    byline::run()
}
