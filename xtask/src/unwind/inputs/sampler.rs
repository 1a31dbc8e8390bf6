/// Samples the program that this is appended to, and unwinds from each sample that falls in assembly.
///
/// `ASSEMBLY` holds the offsets at which the assembly starts and ends. At the exit it prints how many samples reached
/// `main`, stopped and went astray.
mod sampler {
    use std::ffi::{c_int, c_void};
    use std::sync::OnceLock;
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    const REACHED: usize = 0;
    const STOPPED: usize = 1;
    const ASTRAY: usize = 2;
    const GO_ON: c_int = 0;
    const END_OF_STACK: c_int = 5;

    static COUNTS: [AtomicUsize; 3] = [const { AtomicUsize::new(0) }; 3];
    static ASSEMBLY: OnceLock<Vec<usize>> = OnceLock::new();

    #[used]
    #[unsafe(link_section = ".init_array")]
    static START: extern "C" fn() = start;

    unsafe extern "C" {
        static __executable_start: u8;
        static etext: u8;
        fn _Unwind_Backtrace(frame: extern "C" fn(*mut c_void, &mut Walk) -> c_int, walk: &mut Walk) -> c_int;
        fn _Unwind_GetIP(context: *mut c_void) -> usize;
        fn _Unwind_GetRegionStart(context: *mut c_void) -> usize;
    }

    #[repr(C)]
    struct Walk {
        depth: usize,
        outcome: usize,
    }

    extern "C" fn frame(context: *mut c_void, walk: &mut Walk) -> c_int {
        let (address, function) = unsafe { (_Unwind_GetIP(context), _Unwind_GetRegionStart(context)) };
        let code = &raw const __executable_start as usize..&raw const etext as usize;
        walk.depth += 1;
        // The first two are the handler and the signal's frame. An address of zero is a marked end.
        if walk.depth > 2 && address != 0 && !code.contains(&address) {
            walk.outcome = ASTRAY;
        } else if function == super::main as *const () as usize {
            walk.outcome = REACHED;
        }
        if walk.outcome == STOPPED { GO_ON } else { END_OF_STACK }
    }

    extern "C" fn sample(_: c_int, _: *mut libc::siginfo_t, context: &libc::ucontext_t) {
        let address = context.uc_mcontext.gregs[libc::REG_RIP as usize] as usize;
        let offset = address.wrapping_sub(&raw const __executable_start as usize);
        if ASSEMBLY.get().unwrap().partition_point(|&bound| bound <= offset) % 2 == 1 {
            let mut walk = Walk { depth: 0, outcome: STOPPED };
            unsafe { _Unwind_Backtrace(frame, &mut walk) };
            COUNTS[walk.outcome].fetch_add(1, Relaxed);
        }
    }

    extern "C" fn report() {
        println!("{}", COUNTS.each_ref().map(|count| count.load(Relaxed).to_string()).join(" "));
    }

    extern "C" fn start() {
        let bounds = std::fs::read_to_string(std::env::var("ASSEMBLY").unwrap()).unwrap();
        ASSEMBLY.get_or_init(|| bounds.split_whitespace().map(|bound| bound.parse().unwrap()).collect());
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            (action.sa_sigaction, action.sa_flags) = (sample as *const () as usize, libc::SA_SIGINFO | libc::SA_RESTART);
            libc::sigaction(libc::SIGALRM, &action, std::ptr::null_mut());
            let interval = libc::timeval { tv_sec: 0, tv_usec: 100 };
            let timer = libc::itimerval { it_interval: interval, it_value: interval };
            libc::syscall(libc::SYS_setitimer, libc::ITIMER_REAL, &timer, 0);
            libc::atexit(report);
        }
    }
}
