//! How does a jq program run without endangering the process?
//!
//! It runs in a child with no environment and with limits on its memory, time and output. The child is this same
//! program under a hidden command. Its errors never quote the input.

use std::ffi::OsString;
use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{OnceLock, mpsc};
use std::time::Duration;

use jaq_core::load::{Arena, File, Loader};
use jaq_core::{Compiler, Ctx, Vars, data::JustLut};
use jaq_json::Val;
use serde_json::Value;
use stillso::ops::JqRunner;
use stillso::{Error, ErrorCode, Result, limits};

/// The hidden command that the child runs.
pub const CHILD: &str = "__jq";

const CPU_SECONDS: u64 = 5;
/// For a child that is stuck without using the processor, and for systems with no limit on that.
const PATIENCE: Duration = Duration::from_secs(if cfg!(unix) { 30 } else { CPU_SECONDS });
const MEMORY: u64 = 1 << 30;

static OWN: OnceLock<JqProcess> = OnceLock::new();

/// Runs each jq program in a limited child process.
#[derive(Clone, Debug)]
pub struct JqProcess {
    program: PathBuf,
    leading: Vec<OsString>,
}

impl JqProcess {
    /// `program`, with `leading` as its first arguments, must run [`child`] when [`CHILD`] follows them.
    /// It gets no environment.
    pub fn new(
        program: impl Into<PathBuf>,
        leading: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Self {
        Self {
            program: program.into(),
            leading: leading.into_iter().map(Into::into).collect(),
        }
    }

    /// Makes this the default of every later [`crate::config::Config`]. The first call counts.
    pub fn make_own(self) {
        drop(OWN.set(self));
    }

    /// The running binary, unless a program that embeds this crate has named another.
    pub(crate) fn own() -> Option<Self> {
        OWN.get().cloned().or_else(|| {
            Some(Self {
                program: std::env::current_exe().ok()?,
                leading: Vec::new(),
            })
        })
    }
}

impl JqRunner for JqProcess {
    fn run(&self, program: &str, input: &str) -> Result<Vec<Value>> {
        let mut command = Command::new(&self.program);
        command.args(&self.leading).arg(CHILD).env_clear();
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command
            .spawn()
            .map_err(|cause| Error::io(&self.program, &cause))?;
        let (stdin, stdout, (sender, receiver)) =
            (child.stdin.take(), child.stdout.take(), mpsc::channel());
        let reply = std::thread::scope(|threads| {
            threads.spawn(move || {
                let job = serde_json::to_vec(&(program, input)).ok()?;
                stdin?.write_all(&job).ok()?;
                let mut reply = Vec::new();
                stdout?
                    .take(4 * limits::TEXT as u64)
                    .read_to_end(&mut reply)
                    .ok()?;
                sender.send(reply).ok()
            });
            let reply = receiver.recv_timeout(PATIENCE);
            drop(child.kill());
            drop(child.wait());
            reply
        });
        reply
            .ok()
            .and_then(|reply| serde_json::from_slice(&reply).ok())
            .unwrap_or_else(|| {
                let message = format!(
                    "the jq program was stopped: it may use {CPU_SECONDS} seconds and 1 GiB"
                );
                Err(Error::new(
                    ErrorCode::TooLarge,
                    message,
                    "Look for a loop or a recursion that never ends.",
                ))
            })
    }
}

/// The child: it reads a program and its input, and writes the outputs or an error.
pub fn child() -> u8 {
    let reply = confine().and_then(|()| {
        let job: serde_json::Result<(String, String)> =
            serde_json::from_reader(std::io::stdin().lock());
        let (program, input) =
            job.map_err(|_| Error::invalid("that is no job", "Use `stillso jq-artifact`."))?;
        evaluate(&program, &input)
    });
    u8::from(
        serde_json::to_writer(std::io::stdout().lock(), &reply).is_err()
            || std::io::stdout().flush().is_err(),
    )
}

fn confine() -> Result<()> {
    #[cfg(unix)]
    for (resource, most) in [
        (rlimit::Resource::CORE, 0),
        (rlimit::Resource::CPU, CPU_SECONDS),
        (rlimit::Resource::DATA, MEMORY),
    ] {
        let set = resource
            .get_hard()
            .and_then(|hard| resource.set(most.min(hard), most.min(hard)));
        // macOS refuses a limit on memory.
        if let (Err(cause), false) = (set, cfg!(target_os = "macos")) {
            return Err(Error::new(
                ErrorCode::Io,
                format!("jq cannot be limited: {cause}"),
                "Allow setrlimit.",
            ));
        }
    }
    Ok(())
}

fn evaluate(program: &str, input: &str) -> Result<Vec<Value>> {
    let wrong = |how: &str| {
        Error::invalid(
            format!("the jq program {how}"),
            "Correct it. It can use no module or file.",
        )
    };
    let arena = Arena::default();
    let loader = Loader::new(
        jaq_core::defs()
            .chain(jaq_std::defs())
            .chain(jaq_json::defs()),
    );
    let modules = loader
        .load(
            &arena,
            File {
                code: program,
                path: (),
            },
        )
        .map_err(|_| wrong("does not parse"))?;
    jaq_core::load::import(&modules, |_| Err(String::new()))
        .map_err(|_| wrong("imports a file"))?;
    let natives = jaq_core::funs()
        .chain(jaq_std::funs())
        .chain(jaq_json::funs())
        .filter(|(name, ..)| *name != "env");
    let filter = Compiler::default()
        .with_funs(natives)
        .compile(modules)
        .map_err(|errors| {
            let names: Vec<_> = errors
                .iter()
                .flat_map(|(_, undefined)| undefined)
                .map(|(name, _)| *name)
                .take(5)
                .collect();
            wrong(&format!("uses what is not defined: {}", names.join(", ")))
        })?;
    let (mut outputs, mut size) = (Vec::new(), 0);
    for value in jaq_json::read::parse_many(input.trim_start_matches('\u{feff}').as_bytes()) {
        let value = value.map_err(|_| {
            Error::invalid("the artifact is not JSON", "Use `grep_artifacts` on text.")
        })?;
        for output in filter
            .id
            .run((Ctx::<JustLut<Val>>::new(&filter.lut, Vars::new([])), value))
        {
            let text = output
                .map_err(|stop| failed(stop.get_err().ok().map(|error| error.to_string())))?
                .to_string();
            size += text.len() + 1;
            if size > limits::TEXT {
                return Err(Error::new(
                    ErrorCode::TooLarge,
                    "the jq program gives over 1 MiB",
                    "Select less.",
                ));
            }
            let json = serde_json::from_str(&text).ok();
            outputs.push(
                json.ok_or_else(|| wrong("gives a value that is not JSON, or is nested too deep"))?,
            );
        }
    }
    Ok(outputs)
}

/// jaq's message quotes values, so only its kind is kept.
fn failed(cause: Option<String>) -> Error {
    let kinds = [
        ("cannot index", "index"),
        ("cannot use", "use"),
        ("cannot calculate", "calculate with"),
    ];
    let kind = kinds
        .iter()
        .find(|(start, _)| cause.as_ref().is_some_and(|cause| cause.starts_with(start)));
    let detail = kind
        .map(|(_, verb)| format!(": it cannot {verb} a value of that type"))
        .unwrap_or_default();
    Error::invalid(
        format!("the jq program failed{detail}"),
        "Look at the data's shape with `type` and `keys`.",
    )
}
