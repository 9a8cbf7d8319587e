//! Runs the library's work for one call from Python.
//!
//! The work goes to a background thread. The calling thread waits without the GIL, and wakes to
//! look for Ctrl-C. It also does each run of a Python solver, so that such a solver stays on the
//! thread where signals, debuggers and NumPy's settings apply.

use std::cell::Cell;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use conebench::{Bench, Cancellation, Error, Observer, Registry};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::errors::{guarded, refusal};
use crate::method::PythonMethod;

/// The calling thread looks for Ctrl-C this often.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
/// After Ctrl-C it waits this long for the work to end. What cannot be interrupted, such as
/// reading a file, then ends in the background, and the thread's next call waits for it.
const LONGEST_WIND_DOWN: Duration = Duration::from_millis(500);
/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

type Job = Box<dyn FnOnce() + Send>;

/// What the background thread sends to the calling one.
enum Message {
    /// A run of a Python solver.
    Job(Job),
    Warning(String),
    Progress {
        done: u64,
        total: u64,
        next: String,
    },
    Done,
}

/// A Python solver's link to the call that it runs in.
#[derive(Clone)]
pub(crate) struct Caller {
    messages: Sender<Message>,
    cancellation: Cancellation,
    /// The exception that ends the call, such as `KeyboardInterrupt`.
    interruption: Arc<Mutex<Option<PyErr>>>,
}

impl Caller {
    /// Has the calling thread do this job. If that has stopped waiting, the job is dropped.
    pub fn hand_over(&self, job: Job) {
        _ = self.messages.send(Message::Job(job));
    }

    /// Cancels the work, and has the call raise this exception.
    pub fn interrupt(&self, exception: PyErr) {
        self.cancellation.cancel();
        let slot = self.interruption.lock();
        *slot.unwrap_or_else(PoisonError::into_inner) = Some(exception);
    }

    fn take_interruption(&self) -> Option<PyErr> {
        let slot = self.interruption.lock();
        slot.unwrap_or_else(PoisonError::into_inner).take()
    }
}

struct Messenger {
    messages: Sender<Message>,
    /// Each message wakes the calling thread, which would disturb the time of a short solve.
    sends_progress: bool,
}

impl Observer for Messenger {
    fn progress(&self, done: u64, total: u64, next: &str) {
        if self.sends_progress {
            let next = next.to_owned();
            _ = self.messages.send(Message::Progress { done, total, next });
        }
    }

    fn warn(&self, message: &str) {
        _ = self.messages.send(Message::Warning(message.to_owned()));
    }

    fn skip(&self, error: &Error) {
        self.warn(&format!("skipped {error}"));
    }
}

/// The solvers that one call adds to the built-in ones, and who hears of its work.
#[pyclass(frozen, module = "conebench._native")]
#[derive(Default)]
pub(crate) struct Call {
    methods: Vec<Arc<PythonMethod>>,
    /// The name and the command of each solver that is a program.
    externals: Vec<(String, String)>,
    on_warning: Option<Py<PyAny>>,
    on_progress: Option<Py<PyAny>>,
}

#[pymethods]
impl Call {
    #[new]
    fn new(
        methods: Vec<PythonMethod>,
        externals: Vec<(String, String)>,
        on_warning: Option<Py<PyAny>>,
        on_progress: Option<Py<PyAny>>,
    ) -> Self {
        Self {
            methods: methods.into_iter().map(Arc::new).collect(),
            externals,
            on_warning,
            on_progress,
        }
    }
}

impl Call {
    /// Does `work` on a bench with this call's solvers.
    pub fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Bench) -> conebench::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let (messages, mut inbox) = mpsc::channel();
        let caller = Caller {
            messages: messages.clone(),
            cancellation: Cancellation::default(),
            interruption: Arc::default(),
        };
        let bench = self.bench(&caller).map_err(refusal)?;
        let (result_sender, result) = mpsc::channel();

        let background = BackgroundThread::take()?;
        background.begin(Box::new(move || {
            _ = result_sender.send(guarded(|| work(&bench)));
            _ = messages.send(Message::Done);
        }));
        let served = self.serve(py, &caller, &mut inbox);
        if served.is_err() {
            caller.cancellation.cancel();
            py.detach(move || wind_down(&inbox));
        }
        background.put_back();
        served?;
        result
            .try_recv()
            .map_err(|error| PyRuntimeError::new_err(error.to_string()))?
    }

    fn bench(&self, caller: &Caller) -> conebench::Result<Bench> {
        let mut registry = Registry::standard();
        for method in &self.methods {
            registry.add(method.for_registry(caller))?;
        }
        let messenger = Messenger {
            messages: caller.messages.clone(),
            sends_progress: self.on_progress.is_some(),
        };
        let mut bench = Bench::new(registry)
            .with_observer(Arc::new(messenger))
            .with_cancellation(caller.cancellation.clone());
        for (name, command) in &self.externals {
            bench.add_external(name, command)?;
        }
        Ok(bench)
    }

    /// Acts on the messages until the work is done. It fails if the work must be given up.
    fn serve(
        &self,
        py: Python<'_>,
        caller: &Caller,
        inbox: &mut Receiver<Message>,
    ) -> PyResult<()> {
        loop {
            let waiting = &mut *inbox;
            match py.detach(move || waiting.recv_timeout(SIGNAL_INTERVAL)) {
                Ok(Message::Job(job)) => py.detach(|| {
                    guarded(|| {
                        job();
                        Ok(())
                    })
                })?,
                Ok(Message::Warning(text)) => {
                    if let Some(listener) = &self.on_warning {
                        listener.call1(py, (text,))?;
                    }
                }
                Ok(Message::Progress { done, total, next }) => {
                    if let Some(listener) = &self.on_progress {
                        listener.call1(py, (done, total, next))?;
                    }
                }
                Ok(Message::Done) | Err(RecvTimeoutError::Disconnected) => return Ok(()),
                Err(RecvTimeoutError::Timeout) => {}
            }
            if let Some(exception) = caller.take_interruption() {
                return Err(exception);
            }
            py.check_signals()?;
        }
    }
}

/// Waits a short while for cancelled work to end, and drops the jobs that it still sends.
fn wind_down(inbox: &Receiver<Message>) {
    let deadline = Instant::now() + LONGEST_WIND_DOWN;
    loop {
        let left = deadline.saturating_duration_since(Instant::now());
        if let Ok(Message::Done) | Err(_) = inbox.recv_timeout(left) {
            return;
        }
    }
}

/// A thread that does one Python thread's calls in turn, and keeps its thread pools between them.
struct BackgroundThread {
    jobs: Sender<Job>,
    /// A forked process has a copy of this struct, but not the thread.
    process: u32,
}

thread_local! {
    /// It is empty during a call, so a solver that calls the bench itself gets another thread.
    static IDLE_THREAD: Cell<Option<BackgroundThread>> = const { Cell::new(None) };
}

impl BackgroundThread {
    fn take() -> std::io::Result<Self> {
        match IDLE_THREAD.take() {
            Some(idle) if idle.process == std::process::id() => return Ok(idle),
            // Dropping it would take the channel's lock, which the parent's thread may have held.
            inherited => std::mem::forget(inherited),
        }
        let (jobs, queue) = mpsc::channel::<Job>();
        std::thread::Builder::new()
            .name("conebench".to_owned())
            .stack_size(STACK_BYTES)
            .spawn(move || queue.into_iter().for_each(|job| job()))?;
        let process = std::process::id();
        Ok(Self { jobs, process })
    }

    fn begin(&self, job: Job) {
        // The thread ends only when this sender is dropped.
        _ = self.jobs.send(job);
    }

    fn put_back(self) {
        IDLE_THREAD.set(Some(self));
    }
}
