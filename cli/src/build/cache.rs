//! The build cache: the unpacked libraries, recent projects and one Cargo target for all of them.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};

/// How many configs stay ready to run without a build.
const PROJECTS_KEPT: usize = 32;
/// How many releases' libraries stay.
const SDKS_KEPT: usize = 3;
/// A copy of an executable that is older than this was left by a command that was killed.
const COPY_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

/// A folder's name is one of these, and then a hash.
pub const PROJECT_PREFIX: &str = "flow_";
pub const SDK_PREFIX: &str = "sdk-";

const PROJECTS: &str = "projects";
/// No project's own builds go here, wherever the user puts the cache.
const TARGET: &str = "pipesmith-target";
/// Where earlier releases built. It is Cargo's usual name, so it may be the user's folder instead.
const OLD_TARGET: &str = "target";

/// The cache, for this process alone.
pub struct Cache {
    root: PathBuf,
    /// The folder that an earlier release built in, which stays in use until the cache is cleared.
    old_target: Option<PathBuf>,
    _lock: File,
}

impl Cache {
    pub fn lock() -> Result<Self> {
        let root = std::path::absolute(location()?)?;
        let lock = fs::create_dir_all(&root)
            .and_then(|()| File::options().create(true).append(true).open(root.join("lock")))
            .with_context(|| {
                format!(
                    "cannot use {} as the build cache; set PIPESMITH_CACHE to another folder",
                    root.display()
                )
            })?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            eprintln!("Waiting for another build to finish");
        }
        lock.lock().context("cannot lock the build cache")?;
        Ok(Self { old_target: old_target(&root), root, _lock: lock })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn target(&self) -> PathBuf {
        self.old_target.clone().unwrap_or_else(|| self.root.join(TARGET))
    }

    pub fn projects(&self) -> PathBuf {
        self.root.join(PROJECTS)
    }

    /// For the copies of executables that a command runs while the cache is unlocked.
    pub fn copies(&self) -> PathBuf {
        self.target().join("copies")
    }

    pub fn size(&self) -> u64 {
        self.contents().map(|path| size_of(&path)).sum()
    }

    pub fn clear(&self) -> Result<()> {
        self.contents().try_for_each(|path| {
            fs::remove_dir_all(&path).with_context(|| format!("cannot remove {}", path.display()))
        })
    }

    /// Only what we put there: the user may have chosen a folder that holds other things.
    fn contents(&self) -> impl Iterator<Item = PathBuf> {
        // The old target goes first, since it is known by the projects.
        let targets = self.old_target.clone().into_iter().chain([self.root.join(TARGET)]);
        targets
            .filter(|path| path.exists())
            .chain(hashed(&self.projects(), PROJECT_PREFIX))
            .chain(self.sdks())
    }

    fn sdks(&self) -> impl Iterator<Item = PathBuf> {
        hashed(&self.root, SDK_PREFIX)
    }

    /// Removes what was used longest ago. A failure here costs only disk space.
    pub fn evict(&self, current_project: &str) {
        for sdk in all_but_newest(self.sdks(), SDKS_KEPT) {
            let _ = fs::remove_dir_all(sdk);
        }
        for copy in children(&self.copies()).filter(|copy| age(copy).is_some_and(|age| age > COPY_LIFETIME)) {
            let _ = fs::remove_file(copy);
        }
        let others = hashed(&self.projects(), PROJECT_PREFIX).filter(|path| name_of(path) != current_project);
        for project in all_but_newest(others, PROJECTS_KEPT - 1) {
            for path in self.artifacts_of(name_of(&project)).chain([project.clone()]) {
                let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
            }
        }
    }

    /// What Cargo has made of a project, for this platform and for any other.
    fn artifacts_of(&self, project: &str) -> impl Iterator<Item = PathBuf> {
        let profiles = children(&self.target()).chain([self.target()]).map(|at| at.join("release"));
        let folders =
            profiles.flat_map(|at| ["deps", ".fingerprint", "incremental", ""].map(|name| at.join(name)));
        folders.flat_map(|folder| children(&folder)).filter(move |path| name_of(path).starts_with(project))
    }
}

/// Marks a file or folder of the cache as just used.
pub fn touch(path: &Path) -> std::io::Result<()> {
    File::open(path)?.set_modified(SystemTime::now())
}

fn location() -> Result<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let under_home = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    let user_cache = || variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(under_home)));
    variable("PIPESMITH_CACHE")
        .or_else(|| Some(user_cache()?.join("pipesmith")))
        .context("there is no home folder to keep the build cache in; set PIPESMITH_CACHE")
}

/// The folder `target`, if our projects are beside it and there is no sign of any other's builds.
fn old_target(root: &Path) -> Option<PathBuf> {
    let target = root.join(OLD_TARGET);
    let is_ours = target.symlink_metadata().is_ok_and(|found| found.is_dir())
        && !root.join("Cargo.toml").exists()
        && hashed(&root.join(PROJECTS), PROJECT_PREFIX).next().is_some()
        && holds_only_our_builds(&target);
    is_ours.then_some(target)
}

/// We build only releases of our projects, for this platform or in a folder named after another.
fn holds_only_our_builds(target: &Path) -> bool {
    const IN_RELEASE: [&str; 4] = ["build", "deps", "examples", "incremental"];
    let is_cargos_record = |name: &str| name.starts_with('.') || name == "CACHEDIR.TAG";
    children(target).all(|child| match name_of(&child) {
        "release" => children(&child).all(|made| {
            let name = name_of(&made);
            is_cargos_record(name) || IN_RELEASE.contains(&name) || name.starts_with(PROJECT_PREFIX)
        }),
        "copies" => true,
        name => is_cargos_record(name) || child.join("release").is_dir() && holds_only_our_builds(&child),
    })
}

fn all_but_newest(paths: impl Iterator<Item = PathBuf>, kept: usize) -> impl Iterator<Item = PathBuf> {
    let mut paths: Vec<_> = paths.collect();
    paths.sort_by_cached_key(|path| modified(path));
    paths.into_iter().rev().skip(kept)
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

fn age(path: &Path) -> Option<Duration> {
    modified(path)?.elapsed().ok()
}

/// The children whose name is `prefix` and a hash.
fn hashed(folder: &Path, prefix: &'static str) -> impl Iterator<Item = PathBuf> + use<> {
    let is_hash = |text: &str| text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    children(folder).filter(move |path| name_of(path).strip_prefix(prefix).is_some_and(is_hash))
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn size_of(path: &Path) -> u64 {
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_dir() => children(path).map(|child| size_of(&child)).sum(),
        Ok(metadata) => metadata.len(),
        Err(_) => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_projects_and_forgotten_copies_are_evicted() {
        let root = tempfile::tempdir().unwrap();
        let cache =
            Cache { root: root.path().to_owned(), old_target: None, _lock: tempfile::tempfile().unwrap() };
        let make = |path: PathBuf, modified: SystemTime| {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            File::create(&path).unwrap().set_modified(modified).unwrap();
            path
        };
        let (long_ago, now) = (SystemTime::UNIX_EPOCH, SystemTime::now());
        let name = |number: usize| format!("{PROJECT_PREFIX}{number:016x}");
        let project = |number, modified| {
            let artifacts = ["release", "other-platform/release/deps"].map(|at| cache.target().join(at));
            let folders = artifacts.into_iter().chain([cache.projects()]);
            folders.map(|folder| make(folder.join(name(number)), modified)).collect::<Vec<_>>()
        };
        let mut stale = project(0, long_ago);
        stale.push(make(cache.copies().join("forgotten"), long_ago));
        let mut kept: Vec<_> = (1..=PROJECTS_KEPT).flat_map(|number| project(number, now)).collect();
        kept.push(make(cache.copies().join("in-use"), now));
        cache.evict(&name(1));
        assert!(stale.iter().all(|path| !path.exists()));
        assert!(kept.iter().all(|path| path.exists()));
    }
}
