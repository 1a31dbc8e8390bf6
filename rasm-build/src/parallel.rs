//! Spreads work over as many threads as Cargo has job tokens for.

#[cfg(not(feature = "parallel"))]
pub(crate) fn run(_most_threads: usize, work: &(dyn Fn() + Sync)) {
    work();
}

/// Calls `work` on this thread, and on one more for each token that turns up before that call returns.
#[cfg(feature = "parallel")]
pub(crate) fn run(most_threads: usize, work: &(dyn Fn() + Sync)) {
    use std::{env, thread};

    let jobs = env::var("NUM_JOBS").ok().and_then(|jobs| jobs.parse().ok());
    let jobs = jobs.unwrap_or_else(|| thread::available_parallelism().map_or(1, usize::from));
    let extra_threads = jobs.min(most_threads).saturating_sub(1);
    if extra_threads == 0 {
        return work();
    }
    let Some(client) = cargo_job_server().or_else(|| jobserver::Client::new(extra_threads).ok()) else {
        return work();
    };
    let (sender, tokens) = std::sync::mpsc::channel();
    let Ok(requests) = client.into_helper_thread(move |token| drop(sender.send(token))) else { return work() };
    (0..extra_threads).for_each(|_| requests.request_token());
    thread::scope(|scope| {
        scope.spawn(move || {
            for token in tokens.into_iter().flatten() {
                scope.spawn(move || {
                    work();
                    drop(token);
                });
            }
        });
        work();
        // This closes the channel, which ends the wait for tokens.
        drop(requests);
    });
}

#[cfg(feature = "parallel")]
#[allow(unsafe_code, reason = "there is no safe way to inherit a job server")]
fn cargo_job_server() -> Option<jobserver::Client> {
    static CLIENT: std::sync::OnceLock<Option<jobserver::Client>> = std::sync::OnceLock::new();
    // SAFETY: Cargo keeps the descriptors that it names open for a build script, and they are checked to be pipes.
    CLIENT.get_or_init(|| unsafe { jobserver::Client::from_env_ext(true) }.client.ok()).clone()
}
