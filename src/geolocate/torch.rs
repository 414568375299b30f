//! What both networks need of libtorch.

use anyhow::Context;
use tch::CModule;

/// Callers already run one user a core. Both settings belong to the calling thread.
pub(super) fn keep_to_one_thread() {
    thread_local!(static SETTLED: () = {
        tch::set_num_threads(1);
        tch::jit::set_graph_executor_optimize(false);
    });
    SETTLED.with(|()| ());
}

/// The bytes of a TorchScript file. tch saves only by path, and the file's name goes into the archive.
pub(super) fn saved(module: &CModule, file_name: &str) -> anyhow::Result<Vec<u8>> {
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    let path = folder.path().join(file_name);
    module.save(&path)?;
    Ok(std::fs::read(path)?)
}
