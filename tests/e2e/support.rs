//! A scratch folder to build configs in, and the processes that tests run there.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// For [`Scratch::capped`]: 1.5 GiB of memory, and processor time that only tells a hang from a refusal.
pub const CAPS: [&str; 2] = ["-d 1572864", "-t 170"];

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub struct Scratch(TempDir);

impl Scratch {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self(tempfile::Builder::new().prefix("pipesmith test ").tempdir().unwrap());
        files.iter().for_each(|(name, text)| scratch.write(name, text));
        scratch
    }

    /// With this config built, for [`Self::built`] to run.
    pub fn having_built(config: &str) -> Self {
        let scratch = Self::with(&[("config.yaml", config)]);
        scratch.build("config.yaml");
        scratch
    }

    /// A copy of a folder of the repository.
    pub fn copy_of(folder: &Path) -> Self {
        let scratch = Self::with(&[]);
        finish(Command::new("cp").arg("-R").arg(folder.join(".")).arg(scratch.path("")), "").succeeded();
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("cannot read {name}: {error}"))
    }

    /// The `pipesmith` command. All tests share one cache, so the runtime is compiled once.
    pub fn pipesmith(&self, args: &[&str]) -> Command {
        self.with_shared_cache(env!("CARGO_BIN_EXE_pipesmith"), args)
    }

    /// A line as a user types it, with `pipesmith` on the path.
    pub fn shell(&self, line: &str) -> Command {
        let installed = Path::new(env!("CARGO_BIN_EXE_pipesmith")).parent().unwrap();
        let mut command = self.with_shared_cache("bash", &["-o", "pipefail", "-c", line]);
        command.env("PATH", format!("{}:{}", installed.display(), std::env::var("PATH").unwrap()));
        command
    }

    fn with_shared_cache(&self, program: &str, args: &[&str]) -> Command {
        let mut command = self.command(program, args);
        if std::env::var_os("PIPESMITH_CACHE").is_none() {
            command.env("PIPESMITH_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        }
        command
    }

    /// Builds a config as quickly as can be, for [`Self::built`] to run.
    pub fn build(&self, config: &str) {
        self.build_with(config, &[]);
    }

    pub fn build_with(&self, config: &str, flags: &[&str]) {
        finish(self.pipesmith(&["build", config, "-o", "built", "--debug"]).args(flags), "").succeeded();
    }

    pub fn built(&self, args: &[&str]) -> Command {
        self.command(self.path("built"), args)
    }

    /// As [`Self::built`], under caps such as `-d 1024`, each as `ulimit` takes it.
    pub fn capped(&self, caps: &[&str], args: &[&str]) -> Command {
        let caps: String = caps.iter().map(|cap| format!("ulimit {cap} && ")).collect();
        let mut command = self.command("bash", &["-c", &format!("{caps}exec ./built \"$@\""), "built"]);
        command.args(args);
        command
    }

    /// Starts a command with its stdout and stderr going to a file.
    pub fn start_writing_to(&self, command: &mut Command, name: &str) -> Running {
        let file = fs::File::create(self.path(name)).unwrap();
        Running::start(command.stdout(file.try_clone().unwrap()).stderr(file))
    }

    /// Waits until the file `log` has `text`, and fails if the process that writes it ends first.
    #[track_caller]
    pub fn await_log(&self, writer: &mut Running, log: &str, text: &str) {
        eventually(&format!("{log} says `{text}`"), || {
            let (has_ended, logged) = (writer.0.try_wait().unwrap().is_some(), self.read(log));
            assert!(logged.contains(text) || !has_ended, "it ended without `{text}`:\n{logged}");
            logged.contains(text)
        });
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).current_dir(self.0.path()).env("TZ", "UTC").env("NO_COLOR", "1");
        command.env_remove("PIPESMITH_DATA_DIR").env_remove("PIPESMITH_BROKER");
        command
    }
}

#[derive(Debug)]
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// Runs a command to its end.
pub fn finish(command: &mut Command, stdin: impl AsRef<[u8]>) -> Finished {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut pipe, stdin) = (child.stdin.take().unwrap(), stdin.as_ref());
    let output = std::thread::scope(|scope| {
        // The command may rightly end before it has read everything.
        scope.spawn(move || drop(pipe.write_all(stdin)));
        child.wait_with_output().unwrap()
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Finished { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

/// Runs `pipesmith check` on this text, as `pipeline.yaml`.
pub fn check(config: &str) -> Finished {
    finish(&mut Scratch::with(&[("pipeline.yaml", config)]).pipesmith(&["check", "pipeline.yaml"]), "")
}

impl Finished {
    /// Its stdout.
    #[track_caller]
    pub fn succeeded(self) -> String {
        assert_eq!(self.code, Some(0), "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    /// Its stderr.
    #[track_caller]
    pub fn failed(self) -> String {
        assert_eq!(self.code, Some(1), "{}{}", self.stdout, self.stderr);
        self.stderr
    }

    /// Cargo's stderr.
    #[track_caller]
    pub fn failed_to_build(self) -> String {
        assert_eq!(self.code, Some(101), "{}{}", self.stdout, self.stderr);
        self.stderr
    }
}

/// A process that ends with its test, however that ends.
pub struct Running(pub Child);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self(command.spawn().unwrap())
    }

    /// `name` is such as `STOP`.
    pub fn signal(&self, name: &str) -> Finished {
        finish(Command::new("sh").args(["-c", &format!("kill -{name} {}", self.0.id())]), "")
    }

    /// Sends SIGTERM and gives the exit code.
    pub fn terminate(&mut self) -> Option<i32> {
        self.signal("TERM").succeeded();
        self.0.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Waits for a condition. The deadline only turns a hang into a failure.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(180);
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Writes `ca.pem`, and what it signs for `localhost` and `127.0.0.1`: `cert.pem` with `key.pem`.
/// They serve for a server or a client.
pub fn write_certificates(scratch: &Scratch) {
    let new_key = "req -x509 -days 30 -nodes -newkey rsa:2048";
    for words in [
        format!("{new_key} -subj /CN=authority -keyout ca-key.pem -out ca.pem"),
        format!(
            "{new_key} -subj /CN=localhost -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca-key.pem \
             -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:localhost,IP:127.0.0.1"
        ),
    ] {
        finish(scratch.command("openssl", &[]).args(words.split_whitespace()), "").succeeded();
    }
}
