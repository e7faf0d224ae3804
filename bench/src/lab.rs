//! The programs under test, and the folder that they work in.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::data::Data;
use crate::measure::Job;

pub struct Lab {
    pipesmith: PathBuf,
    benthos: PathBuf,
    folder: PathBuf,
}

impl Lab {
    pub fn from_environment() -> Result<Self> {
        let path = |name| {
            std::env::var_os(name)
                .map(PathBuf::from)
                .with_context(|| format!("{name} is unset: use bench/run"))
        };
        let lab =
            Self { pipesmith: path("PIPESMITH")?, benthos: path("BENTHOS")?, folder: path("BENCH_DIR")? };
        lab.empty_folder("run")?;
        Ok(lab)
    }

    pub fn pipesmith(&self) -> Job {
        Job::new(&self.pipesmith)
    }

    pub fn benthos(&self) -> Job {
        Job::new(&self.benthos)
    }

    pub fn benthos_run(&self, config: &Path) -> Job {
        self.benthos().args(["run", "--log.level", "error", "-s", "http.enabled=false"]).arg(config)
    }

    /// A place that no earlier run has left anything in.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join("run").join(name)
    }

    pub fn empty_folder(&self, name: &str) -> Result<PathBuf> {
        let folder = self.folder.join(name);
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(&folder)?;
        Ok(folder)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<PathBuf> {
        fs::write(self.path(name), content)?;
        Ok(self.path(name))
    }

    /// A file that holds `data` this many times over.
    pub fn input(&self, data: &Data, repeats: usize) -> Result<PathBuf> {
        let name = format!("{}.{repeats}", data.name);
        if self.path(&name).exists() { Ok(self.path(&name)) } else { self.write(&name, data.text(repeats)) }
    }

    /// The job that builds `config` into [`Self::path`] of `name`.
    pub fn builder(&self, name: &str, config: &str) -> Result<Job> {
        let source = self.write(&format!("{name}.yaml"), config)?;
        Ok(self.pipesmith().arg("build").arg(source).arg("-o").arg(self.path(name)))
    }

    /// The job that runs `config`, which is built once for each name.
    pub fn executable(&self, name: &str, config: &str) -> Result<Job> {
        if !self.path(name).exists() {
            self.builder(name, config)?.run()?;
        }
        Ok(Job::new(self.path(name)).args(["--log-level", "error"]))
    }

    pub fn megabytes_on_disk(&self, name: &str) -> Result<f64> {
        Ok(fs::metadata(self.path(name))?.len() as f64 / 1e6)
    }
}

pub fn sorted_lines(text: &str) -> Vec<&str> {
    let mut lines: Vec<_> = text.lines().collect();
    lines.sort_unstable();
    lines
}
