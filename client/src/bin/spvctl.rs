//! The thin client of spvd.

fn main() -> std::process::ExitCode {
    spvd_client::cli::spvctl::main()
}
